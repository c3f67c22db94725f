//! `plywood cluster`

mod add_user;
mod doctor;
mod init;
mod launch;
mod probe;
mod status;

use std::path::{Path, PathBuf};

use plywood_deploy::{Plan, daemon, systemd};

use crate::destination::read_plan;
use crate::failure::{Failure, Result};
use crate::output::print;

#[derive(clap::Subcommand)]
pub enum Cluster {
    /// Write a cluster file and credentials
    Init(init::Init),
    /// Check the machines and the network, before or after `up`, and say what to do
    Doctor(doctor::Doctor),
    /// Write credentials of their own for a user
    AddUser(add_user::AddUser),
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
    /// What `doctor` runs on a host
    #[command(hide = true)]
    Probe(probe::Probe),
    /// What `doctor` runs in the coordinator's place
    #[command(hide = true)]
    StandIn(probe::StandIn),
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
        read_plan(&self.file)
    }

    fn launchable_plan(&self) -> Result<Plan> {
        let lack = || Failure::input(format!("{}: there are no [[workers]]", self.file.display()));
        Some(self.plan()?).filter(Plan::has_workers).ok_or_else(lack)
    }
}

impl Cluster {
    pub fn run(self) -> Result {
        match self {
            Self::Init(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::AddUser(command) => command.run(),
            Self::Probe(command) => command.run(),
            Self::StandIn(command) => command.run(),
            Self::Up(file) => launch::up(&file.launchable_plan()?),
            Self::Down(file) => launch::down(&file.launchable_plan()?),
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
        let (plan, binary) = (self.file.launchable_plan()?, self.binary.map_or_else(std::env::current_exe, Ok)?);
        let units = systemd::units(
            &plan,
            &std::path::absolute(binary)?,
            &self.credentials.map_or_else(|| Ok(plan.credentials()), std::path::absolute)?,
        );
        units.into_iter().try_for_each(|(name, unit)| print(format_args!("# {name}\n{unit}")))
    }
}
