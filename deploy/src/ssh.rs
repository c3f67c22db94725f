//! Launching through the user's own OpenSSH client.
//!
//! Each host gets a private folder with the binary, the credentials and the logs. The remote commands are fixed
//! one-line scripts, which any login shell can pass to `sh`, and all else is their quoted arguments. The journal comes
//! home with `down` and goes out again with `up`, so nothing is left behind and nothing is lost.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use crate::outcome::{DeployError, Outcome, failed};
use crate::plan::{Name, Plan, Service};
use crate::tool;

const HOSTS_AT_ONCE: usize = 16;
const DEFAULT_FOLDER: &str = ".plywood";
const JOURNAL_ARCHIVE: &str = "journal.tar";
/// They come after the user's, and ssh takes the first value that it is given.
const OPTIONS: [&str; 5] =
    ["-oBatchMode=yes", "-oConnectTimeout=10", "-oServerAliveInterval=5", "-oServerAliveCountMax=3", "-T"];

/// These run in the host's folder.
const INSPECT: &str = r#"cat digest 2>/dev/null; test -d journal && echo " journal"; echo " surveyed""#;
const PUT_BINARY: &str = r#"cat >plywood.part && chmod 700 plywood.part && { ./plywood.part --version || { echo "the binary cannot run there, on $(uname -sm)" >&2; exit 1; }; } && mv plywood.part plywood && echo "$1" >digest"#;
const PUT_CREDENTIALS: &str = "cat >credentials.part && mv credentials.part credentials.pem";
const PUT_JOURNAL: &str =
    "rm -rf incoming && mkdir incoming && (cd incoming && tar xf -) && mv incoming/journal journal";
const START: &str = r#"./plywood cluster start-process -- "$@" --credentials credentials.pem"#;
const STOP: &str = "if test -f plywood; then ./plywood cluster stop-processes; fi";
const GET_JOURNAL: &str = "tar cf journal.tar journal && printf 'archive\\n' && cat journal.tar";
const REMOVE: &str = r#"here=$PWD && cd .. && rm -rf "$here" && above=$PWD && cd .. && { rmdir "$above" && test "$1" = default && rmdir "$PWD"; true; } 2>/dev/null"#;

struct Host<'a> {
    plan: &'a Plan,
    name: &'a Name,
    services: Vec<Service>,
}

/// Starts what is not running. `report` hears of each host as it is done.
pub fn up(plan: &Plan, report: &(dyn Fn(Outcome) + Sync)) -> Result<(), DeployError> {
    let binary = std::env::current_exe().map_err(failed("find this binary"))?;
    let digest = xxhash_rust::xxh3::xxh3_128(&std::fs::read(&binary).map_err(failed("read this binary"))?);
    on_every_host(plan, report, |host| host.up(&binary, &format!("{digest:032x}")));
    Ok(())
}

/// Stops everything and removes its files. `report` hears of each host as it is done.
pub fn down(plan: &Plan, report: &(dyn Fn(Outcome) + Sync)) {
    on_every_host(plan, report, Host::down);
}

fn on_every_host<'a>(
    plan: &'a Plan,
    report: &(dyn Fn(Outcome) + Sync),
    work: impl Fn(&Host<'a>) -> Result<String, DeployError> + Sync,
) {
    let mut hosts =
        vec![Host { plan, name: &plan.coordinator.host, services: vec![plan.coordinator_service("journal")] }];
    for (group, service) in plan.member_services() {
        for name in &group.hosts {
            let place = hosts.iter().position(|host| host.name == name).unwrap_or(hosts.len());
            hosts.extend((place == hosts.len()).then(|| Host { plan, name, services: Vec::new() }));
            if hosts[place].services.iter().all(|other| other.name != service.name) {
                hosts[place].services.push(service.clone());
            }
        }
    }
    let waiting = Mutex::new(hosts.iter());
    std::thread::scope(|scope| {
        for _ in 0..HOSTS_AT_ONCE.min(hosts.len()) {
            scope.spawn(|| {
                while let Some(host) = waiting.lock().ok().and_then(|mut waiting| waiting.next()) {
                    let members = host.services.len() - usize::from(host.has_coordinator());
                    report(Outcome { place: host.name.0.clone(), members, result: work(host) });
                }
            });
        }
    });
}

impl Host<'_> {
    fn has_coordinator(&self) -> bool {
        *self.name == self.plan.coordinator.host
    }

    fn archive(&self) -> PathBuf {
        self.plan.folder.join(JOURNAL_ARCHIVE)
    }

    fn up(&self, binary: &Path, digest: &str) -> Result<String, DeployError> {
        let found = self.run(INSPECT, &[], None)?;
        if !found.contains(digest) {
            self.run(PUT_BINARY, &[digest], Some(binary))?;
        }
        self.run(PUT_CREDENTIALS, &[], Some(&self.plan.credentials()))?;
        if self.has_coordinator() && !found.contains(" journal") && self.archive().exists() {
            self.run(PUT_JOURNAL, &[], Some(&self.archive()))?;
        }
        let started = self.services.iter().map(|service| {
            let arguments: Vec<_> = [&service.name].into_iter().chain(&service.arguments).map(String::as_str).collect();
            // A login script may have printed something first.
            self.run(START, &arguments, None).map(|said| said.lines().last().unwrap_or_default().to_owned())
        });
        Ok(started.collect::<Result<Vec<_>, _>>()?.join(", "))
    }

    fn down(&self) -> Result<String, DeployError> {
        let has_journal = self.run(&format!("{STOP} && {{ {INSPECT}; }}"), &[], None)?.contains(" journal");
        if has_journal {
            self.fetch_journal()?;
        }
        // A folder of the user's own choice may be one that they keep.
        let is_default = self.plan.ssh.folder.as_deref().is_none_or(|folder| folder == DEFAULT_FOLDER);
        self.run(REMOVE, &[if is_default { "default" } else { "chosen" }], None)?;
        Ok(if has_journal {
            format!("removed; its journal is in {}", self.archive().display())
        } else {
            "removed".to_owned()
        })
    }

    fn fetch_journal(&self) -> Result<(), DeployError> {
        let keep = |error| failed(format_args!("write {}", self.archive().display()))(error);
        let received = tempfile::tempfile_in(&self.plan.folder).map_err(keep)?;
        tool::run(self.command(GET_JOURNAL, &[])?.stdout(received.try_clone().map_err(keep)?))?;
        let store = || {
            let (mut reader, mut line) = (BufReader::new(&received), Vec::new());
            reader.rewind()?;
            // A login script may have printed something first.
            while !line.ends_with(b"archive\n") {
                if reader.read_until(b'\n', &mut line)? == 0 {
                    return Err(std::io::Error::other("no archive came"));
                }
            }
            let mut draft = tempfile::NamedTempFile::new_in(&self.plan.folder)?;
            std::io::copy(&mut reader, &mut draft)?;
            draft.as_file().sync_all()?;
            // The host's journal may have been damaged, or not be the one that went out.
            if self.archive().exists() {
                std::fs::rename(self.archive(), self.archive().with_extension("previous.tar"))?;
            }
            draft.persist(self.archive()).map(drop).map_err(|error| error.error)
        };
        store().map_err(keep)
    }

    fn run(&self, script: &str, arguments: &[&str], input: Option<&Path>) -> Result<String, DeployError> {
        let input =
            input.map(|path| File::open(path).map_err(failed(format_args!("read {}", path.display())))).transpose()?;
        tool::run(self.command(script, arguments)?.stdin(input.map_or(Stdio::null(), Stdio::from)))
    }

    fn command(&self, script: &str, arguments: &[&str]) -> Result<Command, DeployError> {
        // Hosts may share a home folder.
        let base = self.plan.ssh.folder.as_deref().unwrap_or(DEFAULT_FOLDER);
        let folder =
            Path::new(".").join(base.strip_prefix("~/").unwrap_or(base)).join(&self.plan.name.0).join(&self.name.0);
        let script = format!(r#"umask 077 && mkdir -p "$1" && cd "$1" && shift && {{ {script}; }}"#);
        let folder = folder.to_string_lossy();
        let words = ["sh", "-c", &script, "sh", &folder].into_iter().chain(arguments.iter().copied());
        let remote = shlex::try_join(words).map_err(|error| DeployError(error.to_string()))?;
        let mut command = Command::new("ssh");
        command.current_dir(&self.plan.folder).args(&self.plan.ssh.options).args(OPTIONS);
        command.args(["--", &self.name.0, &remote]);
        Ok(command)
    }
}
