//! `plywood cluster`

mod init;
mod launch;
mod status;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plywood_deploy::{Plan, daemon, systemd};
use plywood_mesh::{Credentials, Security};

use crate::failure::{Failure, Result};
use crate::input;
use crate::output::print;

#[derive(clap::Subcommand)]
pub enum Cluster {
    /// Write a cluster file and credentials
    Init(init::Init),
    /// Start whatever of the cluster is not running
    Up(FileArgs),
    /// Stop the cluster and remove its files. Its journal is kept here
    Down(FileArgs),
    /// Show the members and the queue
    Status(status::Status),
    /// Print systemd units for permanent workers and table servers
    Systemd(Systemd),
    /// What `up` runs on a host
    #[command(hide = true)]
    StartProcess { name: String, arguments: Vec<String> },
    /// What `down` runs on a host
    #[command(hide = true)]
    StopProcesses,
}

#[derive(clap::Args)]
pub struct FileArgs {
    /// The cluster file, or its folder
    #[arg(default_value = Plan::FILE)]
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Systemd {
    #[command(flatten)]
    file: FileArgs,
    /// The binary's path on the machines that run the units [default: this one's]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The credentials' path there [default: the one here]
    #[arg(long, value_name = "PATH")]
    credentials: Option<PathBuf>,
}

impl FileArgs {
    fn plan(&self) -> Result<Plan> {
        let path = if self.file.is_dir() { self.file.join(Plan::FILE) } else { self.file.clone() };
        if !path.exists() {
            return Err(Failure::input(format!("there is no {}: `plywood cluster init` writes one", path.display())));
        }
        Plan::parse(&input::read_text(&path)?, &path).map_err(Failure::input)
    }
}

fn security(plan: &Plan) -> Result<Security> {
    Ok(Security::Mutual(Arc::new(Credentials::read(plan.credentials())?)))
}

impl Cluster {
    pub fn run(self) -> Result {
        match self {
            Self::Init(command) => command.run(),
            Self::Up(file) => launch::up(&file.plan()?),
            Self::Down(file) => launch::down(&file.plan()?),
            Self::Status(command) => command.run(),
            Self::Systemd(command) => command.run(),
            Self::StartProcess { name, arguments } => {
                print(daemon::start(Path::new("."), &name, &arguments).map_err(Failure::other)?)
            }
            Self::StopProcesses => daemon::stop_all(Path::new(".")).map_err(Failure::other),
        }
    }
}

impl Systemd {
    fn run(self) -> Result {
        let (plan, binary) = (self.file.plan()?, self.binary.map_or_else(std::env::current_exe, Ok)?);
        let units = systemd::units(
            &plan,
            &std::path::absolute(binary)?,
            &self.credentials.map_or_else(|| Ok(plan.credentials()), std::path::absolute)?,
        );
        units.into_iter().try_for_each(|(name, unit)| print(format_args!("# {name}\n{unit}")))
    }
}
