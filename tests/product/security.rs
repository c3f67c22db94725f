//! Mutual TLS, and the files that `cluster init` writes.

use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

use crate::FFO_1;
use crate::processes::Cluster;
use crate::support::{Run, plywood, results, run};

/// A new cluster's folder, and the flag for its credentials.
fn init() -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run("cluster init", &[folder.path().to_str().unwrap()], "").status, Some(0));
    let flag = format!("--credentials {}", folder.path().join("credentials.pem").display());
    (folder, flag)
}

#[test]
fn only_the_clusters_own_credentials_get_in() {
    let ((ours, own), (theirs, foreign)) = (init(), init());
    // It trusts the cluster, so the handshake fails only if the cluster checks its certificate.
    let blocks = |folder: &TempDir| {
        let text = std::fs::read_to_string(folder.path().join("credentials.pem")).unwrap();
        text.split_inclusive("-----\n").map(str::to_owned).collect::<Vec<_>>()
    };
    let trusting = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&trusting, [&blocks(&theirs)[..4], &blocks(&ours)[4..]].concat().concat()).unwrap();
    let trusting = format!("--credentials {}", trusting.path().display());

    let mut cluster = Cluster::start_with("", &own);
    let _members = [cluster.add("worker --threads 1"), cluster.add("ttserver"), cluster.add("worker --threads 1")];
    assert_eq!(results(&cluster.line("analyze othello --solve"), &[FFO_1])[0]["score"], 18);
    let worker = cluster.ask("cluster status")[0]["workers"][0]["address"].as_str().unwrap().to_owned();
    for (flags, address) in
        ["", &foreign, &trusting].into_iter().flat_map(|flags| [(flags, &cluster.address), (flags, &worker)])
    {
        for command in ["jobs list --cluster", "worker --table-size 1MiB --join"] {
            let run = run(&format!("{command} {address} {flags}"), &[], "");
            assert!(
                run.status == Some(1) && run.stdout.is_empty() && run.stderr.contains("credentials"),
                "{command} {flags}: {}",
                run.stderr
            );
        }
    }
    assert_eq!(cluster.ask("cluster status")[0]["workers"].as_array().unwrap().len(), 2);
}

#[test]
fn a_user_is_known_by_their_certificate_and_changes_only_their_own_jobs() {
    let (lab, own) = init();
    let mut cluster = Cluster::start_with("", &own);
    let _worker = cluster.add("worker --threads 1");
    let (file, port) = (lab.path().join("cluster.toml"), cluster.address.rsplit(':').next().unwrap());
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("7300", port)).unwrap();
    let within = |folder: &str, line: &str| {
        Run::from(plywood(line, &[]).current_dir(lab.path().join(folder)).env("USER", "claimed").output().unwrap())
    };
    for user in ["ada", "bo"] {
        assert_eq!(within(".", &format!("cluster add-user {user}")).status, Some(0));
        assert_eq!(within(user, "analyze chess --solve --detach").status, Some(0));
    }
    assert_eq!(within(".", "analyze tic-tac-toe --solve --json").objects()[0]["workers"][0]["name"], "worker-1");
    let users = within("bo", "jobs list --json").objects().into_iter().map(|mut job| job["user"].take());
    assert_eq!(Vec::from_iter(users), ["ada", "bo", "claimed"]);
    for action in ["cancel 1", "remove 3"] {
        let refused = within("bo", &format!("jobs {action}"));
        assert!(refused.status == Some(1) && refused.stderr.contains("whoever runs the cluster"), "{}", refused.stderr);
    }
    assert_eq!(within("bo", "jobs remove --older-than 1ms").stdout, "removed 0 jobs\n");
    assert_eq!(within(".", "jobs cancel 2 --json --cluster bo").objects()[0]["state"], "cancelled");
    assert_eq!(within(".", "jobs cancel 1 --json").objects()[0]["state"], "cancelled");
    let machine = within("bo", &format!("worker --table-size 1MiB --credentials . --join {}", cluster.address));
    assert!(machine.status == Some(1) && machine.stderr.contains("of the user bo"), "{}", machine.stderr);
    assert_eq!(within(".", "cluster add-user bo").status, Some(2));
}

#[test]
fn keys_are_private_and_never_overwritten() {
    let (folder, flag) = init();
    let read = || {
        ["credentials.pem", "authority.pem", "cluster.toml"]
            .map(|name| std::fs::read(folder.path().join(name)).unwrap())
    };
    let before = read();
    assert_eq!(run("cluster init", &[folder.path().to_str().unwrap()], "").status, Some(0));
    assert_eq!(read(), before);
    for name in ["credentials.pem", "authority.pem"] {
        let path = folder.path().join(name);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o644)).unwrap();
    }
    let refused = run(&format!("coordinator --listen 127.0.0.1:0 {flag}"), &[], "");
    assert!(refused.status == Some(2) && refused.stderr.contains("chmod 600"), "{}", refused.stderr);
}
