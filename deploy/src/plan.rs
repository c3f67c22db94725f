//! The cluster file.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use serde::Deserialize;

use crate::outcome::DeployError;

const VERSION: i64 = 1;
const USUAL_TABLE: ByteSize = ByteSize::mib(256);
/// What a member needs beside its table: for itself and for each thread, and a worker for compiling and for databases.
const PROCESS_MEMORY: ByteSize = ByteSize::mib(128);
const THREAD_MEMORY: ByteSize = ByteSize::mib(64);
const PREPARING_MEMORY: ByteSize = ByteSize::gib(1);

/// What starts the processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Launcher {
    /// The user's OpenSSH client.
    Ssh,
    /// `sbatch` and `srun`.
    Slurm,
}

/// A cluster, as its file describes it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    #[serde(rename = "version")]
    _version: i64,
    pub(crate) name: Name,
    /// What starts the processes.
    pub launcher: Launcher,
    credentials: PathBuf,
    pub(crate) coordinator: Coordinator,
    #[serde(default)]
    workers: Vec<Group>,
    #[serde(default)]
    table_servers: Vec<Group>,
    #[serde(default)]
    pub(crate) ssh: Ssh,
    #[serde(default)]
    pub(crate) slurm: Slurm,
    /// The one that the file is in.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
}

/// A name that is safe in a path, in a list for Slurm, and where ssh puts it into a `ProxyCommand`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Name(pub String);

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Size(ByteSize);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Coordinator {
    pub host: Name,
    port: NonZero<u16>,
    address: Option<Name>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Group {
    #[serde(default)]
    pub hosts: Vec<Name>,
    pub count: Option<NonZero<u16>>,
    pub threads: Option<NonZero<u16>>,
    table_size: Option<Size>,
    nice: Option<u8>,
    throttle: Option<f64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ssh {
    #[serde(default)]
    pub options: Vec<String>,
    pub folder: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Slurm {
    #[serde(default)]
    pub options: Vec<String>,
}

/// One kind of process: its name, and its arguments but for the credentials.
#[derive(Clone)]
pub(crate) struct Service {
    pub name: String,
    pub arguments: Vec<String>,
    pub needs: Needs,
}

/// What some processes need of their machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// They do not start without this.
    pub table_bytes: u64,
    /// With less, a worker sits some jobs out.
    pub bytes: u64,
    /// Those that the file names.
    pub threads: usize,
}

impl std::iter::Sum for Needs {
    fn sum<I: Iterator<Item = Self>>(each: I) -> Self {
        each.fold(Self::default(), |all, it| Self {
            table_bytes: all.table_bytes.saturating_add(it.table_bytes),
            bytes: all.bytes.saturating_add(it.bytes),
            threads: all.threads + it.threads,
        })
    }
}

impl Group {
    fn needs(&self, searches: bool) -> Needs {
        let (table, threads) =
            (self.table_size.as_ref().map_or(USUAL_TABLE, |size| size.0), self.threads.map_or(0, u16::from));
        let work = if searches { PREPARING_MEMORY + THREAD_MEMORY * threads.max(1) } else { ByteSize(0) };
        Needs {
            table_bytes: table.0,
            bytes: table.0.saturating_add((PROCESS_MEMORY + work).0),
            threads: threads.into(),
        }
    }
}

impl Name {
    /// Without the user that ssh logs in as.
    pub fn host(&self) -> &str {
        self.0.rsplit('@').next().unwrap_or(&self.0)
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_plain = text.chars().all(|symbol| symbol.is_ascii_alphanumeric() || "._-@:".contains(symbol));
        if is_plain && text.len() <= 200 && !text.starts_with(['-', '.']) && !text.is_empty() {
            return Ok(Self(text));
        }
        let text = text.escape_debug();
        Err(format!("`{text}` is not a name: use letters, digits and `._-@:`, and start with none of `.-`"))
    }
}

impl TryFrom<String> for Size {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let size = text.parse().ok().filter(|&size| size >= ByteSize::kib(1) && text.ends_with(char::is_alphabetic));
        size.map(Self).ok_or("give a size of 1KiB or more with its unit, such as 256MiB")
    }
}

impl Plan {
    /// The usual name of the file.
    pub const FILE: &str = "cluster.toml";

    /// A commented file for a new cluster, whose name is made from a number that others are unlikely to have.
    pub fn template(number: u32) -> String {
        include_str!("template.toml").replace("NAME", &format!("lab-{number:08x}"))
    }

    /// Reads the text of the file at this path.
    pub fn parse(text: &str, path: &Path) -> Result<Self, DeployError> {
        let unfit = |reason: &dyn std::fmt::Display| DeployError(format!("{}: {reason}", path.display()));
        let table: toml::Table = text.parse().map_err(|error| unfit(&error))?;
        let version = table.get("version").and_then(toml::Value::as_integer);
        if let Some(other) = version.filter(|&version| version != VERSION) {
            return Err(unfit(&format_args!("it has format {other}, and this release reads format {VERSION}")));
        }
        let mut plan: Self = toml::from_str(text).map_err(|error| unfit(&error))?;
        plan.folder = std::path::absolute(path).map_err(|error| unfit(&error))?.with_file_name("");
        plan.check().map_err(|reason| unfit(&reason))?;
        Ok(plan)
    }

    /// The text of a file that says no more than where the coordinator is, and names these credentials.
    pub fn for_clients(&self, credentials: &str) -> String {
        let Coordinator { host, port, address } = &self.coordinator;
        let (name, host) = (&self.name.0, address.as_ref().unwrap_or(host).host());
        let launcher = if self.launcher == Launcher::Ssh { "ssh" } else { "slurm" };
        format!(
            "version = {VERSION}\nname = \"{name}\"\nlauncher = \"{launcher}\"\ncredentials = \"{credentials}\"\n\n\
             [coordinator]\nhost = \"{host}\"\nport = {port}\n"
        )
    }

    /// The workers and table servers that it launches.
    pub fn member_count(&self) -> usize {
        let count = |group: &Group| {
            group.count.map_or(BTreeSet::from_iter(group.hosts.iter().map(|it| &it.0)).len(), |it| it.get().into())
        };
        self.workers.iter().chain(&self.table_servers).map(count).sum()
    }

    /// Whether it has anything to launch. A user's copy does not.
    pub fn has_workers(&self) -> bool {
        !self.workers.is_empty()
    }

    /// The file of credentials.
    pub fn credentials(&self) -> PathBuf {
        self.folder.join(&self.credentials)
    }

    /// Where the coordinator is reached.
    pub fn address(&self) -> String {
        let (host, port) =
            (self.coordinator.address.as_ref().unwrap_or(&self.coordinator.host).host(), self.coordinator.port);
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    pub(crate) fn coordinator_service(&self, journal: &str) -> Service {
        let arguments =
            ["coordinator", "--listen", &self.listening_address(), "--data", journal].map(str::to_owned).to_vec();
        Service { name: "coordinator".to_owned(), arguments, needs: Needs::default() }
    }

    /// What listens in the coordinator's place before that runs, so that the way to it can be tried.
    pub(crate) fn stand_in_service(&self) -> Service {
        let arguments = ["cluster", "stand-in", "--listen", &self.listening_address()].map(str::to_owned).to_vec();
        Service { name: "stand-in".to_owned(), arguments, needs: Needs::default() }
    }

    /// A machine's own name often stands for loopback there, so the coordinator listens on every interface.
    fn listening_address(&self) -> String {
        let interfaces = match self.address() {
            address if address.starts_with("localhost:") => "127.0.0.1",
            address if address.starts_with('[') => "[::]",
            _ => "0.0.0.0",
        };
        format!("{interfaces}:{}", self.coordinator.port)
    }

    /// The table servers, and then the workers.
    pub(crate) fn member_services(&self) -> impl Iterator<Item = (&Group, Service)> {
        let kinds = [("ttserver", &self.table_servers), ("worker", &self.workers)];
        kinds.into_iter().flat_map(move |(command, groups)| {
            groups.iter().zip(1..).map(move |(group, number)| {
                let mut arguments = vec![command.to_owned(), format!("--join={}", self.address())];
                arguments.extend(group.threads.map(|threads| format!("--threads={threads}")));
                arguments.extend(group.table_size.as_ref().map(|size| format!("--table-size={}B", size.0.as_u64())));
                arguments.extend(group.nice.map(|nice| format!("--nice={nice}")));
                arguments.extend(group.throttle.map(|share| format!("--throttle={share}")));
                (
                    group,
                    Service { name: format!("{command}-{number}"), arguments, needs: group.needs(command == "worker") },
                )
            })
        })
    }

    fn check(&self) -> Result<(), &'static str> {
        let mut groups = self.workers.iter().chain(&self.table_servers);
        let hosts = || self.workers.iter().chain(&self.table_servers).flat_map(|group| &group.hosts);
        let has_port = self.address().matches(':').count() == 2;
        Err(match self.launcher {
            _ if has_port => {
                "the coordinator's host or address must be without a port: its own is `port`, and ssh's goes in your ssh config"
            }
            _ if self.address().starts_with("localhost:") && hosts().any(|host| *host != self.coordinator.host) => {
                "other machines cannot reach a coordinator at localhost: set its `host` or its `address`"
            }
            _ if self
                .table_servers
                .iter()
                .any(|it| it.threads.is_some() || it.nice.is_some() || it.throttle.is_some()) =>
            {
                "a table server has no `threads`, `nice` or `throttle`"
            }
            _ if self.workers.iter().any(|group| group.nice > Some(19)) => "`nice` runs from 0 to 19",
            _ if self.workers.iter().filter_map(|group| group.throttle).any(|share| !(0.01..=1.0).contains(&share)) => {
                "`throttle` is a share of a core, from 0.01 to 1"
            }
            Launcher::Ssh if groups.any(|group| group.hosts.is_empty() || group.count.is_some()) => {
                "with ssh, workers and table servers need `hosts`, and no `count`"
            }
            Launcher::Slurm if groups.any(|group| group.count.is_none() || !group.hosts.is_empty()) => {
                "with Slurm, workers and table servers need a `count`, and no `hosts`"
            }
            _ => return Ok(()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_is_a_cluster_and_mistakes_in_it_are_named() {
        let parse = |from, to| Plan::parse(&Plan::template(7).replace(from, to), Path::new("cluster.toml"));
        assert_eq!(parse("host = \"localhost", "host = \"me@lab1").unwrap().address(), "lab1:7300");
        let polite = parse("# throttle", "nice = 19\nthrottle").unwrap().member_services().next().unwrap().1;
        assert!(polite.arguments.ends_with(&["--nice=19", "--throttle=0.5"].map(str::to_owned)));
        let mistakes = [
            ("[\"localhost\"]", "[\"lab1; reboot\"]", "is not a name"),
            ("[\"localhost\"]", "[\"-oProxyCommand=x\"]", "is not a name"),
            ("[\"localhost\"]", "[\"lab1\"]", "cannot reach a coordinator at localhost"),
            ("host = \"localhost", "host = \"lab1:22", "without a port"),
            ("table_size", "tablesize", "unknown field"),
            ("# nice = 10", "nice = 20", "from 0 to 19"),
            ("# throttle = 0.5", "throttle = 50", "from 0.01 to 1"),
            ("256MiB", "256", "with its unit"),
            ("version = 1", "version = 2\nnew = 1", "format 2"),
            ("launcher = \"ssh", "launcher = \"slurm", "need a `count`"),
        ];
        for (from, to, reason) in mistakes {
            assert!(parse(from, to).unwrap_err().to_string().contains(reason), "{to}");
        }
    }
}
