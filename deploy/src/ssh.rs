//! Launching through the user's own OpenSSH client.
//!
//! Each host gets a private folder with the binary, the credentials and the logs. The remote commands are fixed
//! one-line scripts, which any login shell can pass to `sh`, and all else is their quoted arguments. The journal comes
//! home with `down` and goes out again with `up`, so nothing is left behind and nothing is lost.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use crate::outcome::{DeployError, Outcome, Visit, failed};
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
const RUN: &str = r#"./plywood "$@" --credentials credentials.pem"#;
const STOP: &str = "if test -f plywood; then ./plywood cluster stop-processes; fi";
const GET_JOURNAL: &str = "tar cf journal.tar journal && printf 'archive\\n' && cat journal.tar";
const REMOVE: &str = r#"here=$PWD && cd .. && rm -rf "$here" && above=$PWD && cd .. && { rmdir "$above" && test "$1" = default && rmdir "$PWD"; true; } 2>/dev/null"#;

struct Host<'a> {
    plan: &'a Plan,
    name: &'a Name,
    services: Vec<Service>,
    /// What its folder's name ends in.
    suffix: &'static str,
}

/// Starts what is not running. `report` hears of each host as it is done.
pub fn up(plan: &Plan, report: &(dyn Fn(Outcome) + Sync)) -> Result<(), DeployError> {
    let binary = tool::this_binary()?;
    let digest = xxhash_rust::xxh3::xxh3_128(&std::fs::read(&binary).map_err(failed("read this binary"))?);
    side_by_side(&hosts(plan, ""), |host| report(host.outcome(host.up(&binary, &format!("{digest:032x}")))));
    Ok(())
}

/// Stops everything and removes its files. `report` hears of each host as it is done.
pub fn down(plan: &Plan, report: &(dyn Fn(Outcome) + Sync)) {
    side_by_side(&hosts(plan, ""), |host| report(host.outcome(host.down())));
}

/// Runs the binary with these arguments on each host in turn, in a folder that is removed afterwards. With `stands_in`,
/// something answers in the coordinator's place meanwhile, and while `also` is called.
pub fn visit(plan: &Plan, stands_in: bool, arguments: &[&str], also: impl FnOnce()) -> Result<Vec<Visit>, DeployError> {
    let (binary, hosts, unfit) = (tool::this_binary()?, hosts(plan, "+visit"), Mutex::new(BTreeMap::new()));
    side_by_side(&hosts, |host| {
        if let Err(error) = host.furnish(&binary)
            && let Ok(mut unfit) = unfit.lock()
        {
            unfit.insert(host.name.0.clone(), error);
        }
    });
    let mut unfit = unfit.into_inner().unwrap_or_default();
    if stands_in
        && !unfit.contains_key(&hosts[0].name.0)
        && let Err(error) = hosts[0].start(&plan.stand_in_service())
    {
        unfit.insert(
            hosts[0].name.0.clone(),
            error.explained("the coordinator could not listen", "free its `port`, or choose another"),
        );
    }
    also();
    // They would disturb each other's timings.
    let visits = Vec::from_iter(hosts.iter().map(|host| Visit {
        place: host.name.0.clone(),
        needs: host.services.iter().map(|service| service.needs).sum(),
        result: Some(
            unfit.remove(&host.name.0).map_or_else(|| host.run(RUN, arguments, None).map(tool::last_line), Err),
        ),
    }));
    // A host that cannot be reached has been named already.
    side_by_side(&hosts, |host| drop(host.down()));
    Ok(visits)
}

/// The coordinator's comes first.
fn hosts<'a>(plan: &'a Plan, suffix: &'static str) -> Vec<Host<'a>> {
    let services = vec![plan.coordinator_service("journal")];
    let mut hosts = vec![Host { plan, name: &plan.coordinator.host, services, suffix }];
    for (group, service) in plan.member_services() {
        for name in &group.hosts {
            let place = hosts.iter().position(|host| host.name == name).unwrap_or(hosts.len());
            hosts.extend((place == hosts.len()).then(|| Host { plan, name, services: Vec::new(), suffix }));
            if hosts[place].services.iter().all(|other| other.name != service.name) {
                hosts[place].services.push(service.clone());
            }
        }
    }
    hosts
}

fn side_by_side(hosts: &[Host<'_>], work: impl Fn(&Host<'_>) + Sync) {
    let waiting = Mutex::new(hosts.iter());
    std::thread::scope(|scope| {
        for _ in 0..HOSTS_AT_ONCE.min(hosts.len()) {
            scope.spawn(|| std::iter::from_fn(|| waiting.lock().ok()?.next()).for_each(&work));
        }
    });
}

/// One word for sh, csh or fish, whichever the login shell is. Within quotes, csh still reads `!` and fish a backslash.
fn quote(word: &str) -> Result<String, DeployError> {
    if word.contains(char::is_control) {
        return Err(DeployError(format!(
            "`{}` cannot be passed to every shell: it has a control character",
            word.escape_debug()
        )));
    }
    let each = word.chars().map(|it| if "'!\\".contains(it) { format!("'\\{it}'") } else { it.to_string() });
    Ok(format!("'{}'", each.collect::<String>()))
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
        Ok(self.services.iter().map(|service| self.start(service)).collect::<Result<Vec<_>, _>>()?.join(", "))
    }

    fn start(&self, service: &Service) -> Result<String, DeployError> {
        let mut arguments = vec!["cluster", "start-process", "--", &service.name];
        arguments.extend(service.arguments.iter().map(String::as_str));
        self.run(RUN, &arguments, None).map(tool::last_line)
    }

    /// Puts the binary and the credentials there, and starts nothing.
    fn furnish(&self, binary: &Path) -> Result<(), DeployError> {
        let advice =
            format!("`ssh {} true` must work without a password, and its home folder be writable", self.name.0);
        self.run(PUT_CREDENTIALS, &[], Some(&self.plan.credentials()))
            .map_err(|it| it.explained("cannot log in", &advice))?;
        let advice = "build it for that machine's processor and C library, or set `ssh.folder` to a disk with room that allows programs";
        self.run(PUT_BINARY, &[""], Some(binary))
            .map(drop)
            .map_err(|it| it.explained("the binary does not run", advice))
    }

    fn outcome(&self, result: Result<String, DeployError>) -> Outcome {
        Outcome {
            place: self.name.0.clone(),
            members: self.services.len() - usize::from(self.has_coordinator()),
            result,
        }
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
        let folder = Path::new(".")
            .join(base.strip_prefix("~/").unwrap_or(base))
            .join(&self.plan.name.0)
            .join(self.name.0.clone() + self.suffix);
        let script = format!(r#"umask 077 && mkdir -p "$1" && cd "$1" && shift && {{ {script}; }}"#);
        let folder = folder.to_string_lossy();
        let words = ["sh", "-c", &script, "sh", &folder].into_iter().chain(arguments.iter().copied());
        let remote = words.map(quote).collect::<Result<Vec<_>, _>>()?.join(" ");
        let mut command = Command::new("ssh");
        command.current_dir(&self.plan.folder).args(&self.plan.ssh.options).args(OPTIONS);
        command.args(["--", &self.name.0, &remote]);
        Ok(command)
    }
}
