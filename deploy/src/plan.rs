//! The cluster file.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use serde::Deserialize;

use crate::outcome::DeployError;

const VERSION: i64 = 1;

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

    /// The file of credentials.
    pub fn credentials(&self) -> PathBuf {
        self.folder.join(&self.credentials)
    }

    /// Where the coordinator is reached.
    pub fn address(&self) -> String {
        let name = &self.coordinator.address.as_ref().unwrap_or(&self.coordinator.host).0;
        let (host, port) = (name.rsplit('@').next().unwrap_or(name), self.coordinator.port);
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    pub(crate) fn coordinator_service(&self, journal: &str) -> Service {
        // A machine's own name often stands for loopback there, so it listens on every interface.
        let interfaces = match self.address() {
            address if address.starts_with("localhost:") => "127.0.0.1",
            address if address.starts_with('[') => "[::]",
            _ => "0.0.0.0",
        };
        let arguments =
            ["coordinator", "--listen", &format!("{interfaces}:{}", self.coordinator.port), "--data", journal];
        Service { name: "coordinator".to_owned(), arguments: arguments.map(str::to_owned).to_vec() }
    }

    /// The table servers, and then the workers.
    pub(crate) fn member_services(&self) -> impl Iterator<Item = (&Group, Service)> {
        let kinds = [("ttserver", &self.table_servers), ("worker", &self.workers)];
        kinds.into_iter().flat_map(move |(command, groups)| {
            groups.iter().zip(1..).map(move |(group, number)| {
                let mut arguments = vec![command.to_owned(), format!("--join={}", self.address())];
                arguments.extend(group.threads.map(|threads| format!("--threads={threads}")));
                arguments.extend(group.table_size.as_ref().map(|size| format!("--table-size={}B", size.0.as_u64())));
                (group, Service { name: format!("{command}-{number}"), arguments })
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
            _ if self.workers.is_empty() => "there are no [[workers]]",
            _ if self.table_servers.iter().any(|group| group.threads.is_some()) => "a table server has no `threads`",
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
        let mistakes = [
            ("[\"localhost\"]", "[\"lab1; reboot\"]", "is not a name"),
            ("[\"localhost\"]", "[\"-oProxyCommand=x\"]", "is not a name"),
            ("[\"localhost\"]", "[\"lab1\"]", "cannot reach a coordinator at localhost"),
            ("host = \"localhost", "host = \"lab1:22", "without a port"),
            ("table_size", "tablesize", "unknown field"),
            ("256MiB", "256", "with its unit"),
            ("version = 1", "version = 2\nnew = 1", "format 2"),
            ("launcher = \"ssh", "launcher = \"slurm", "need a `count`"),
        ];
        for (from, to, reason) in mistakes {
            assert!(parse(from, to).unwrap_err().to_string().contains(reason), "{to}");
        }
    }
}
