//! A whole cluster on loopback, made of child processes of this one.
//!
//! Each child ends when its standard input closes, so none outlives this process, even if this one is killed. Each is
//! in a process group of its own, so Ctrl-C reaches only this process, which still needs them for the result.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use plywood_games::Budget;
use plywood_table::Table;
use plywood_worker::CoreShare;

use crate::failure::{Failure, Result};

/// The most workers, and the most table servers.
pub const MOST_LOCAL_PROCESSES: i64 = 128;

pub struct LocalPlan {
    pub workers: usize,
    /// Of each worker.
    pub threads: NonZero<usize>,
    pub share: CoreShare,
    pub table_servers: usize,
    /// Of each process.
    pub table_bytes: u64,
    /// Of each worker.
    pub budget: Budget,
    /// The folder of the coordinator's journal, if it is to outlast the cluster.
    pub journal: Option<PathBuf>,
}

impl LocalPlan {
    /// Workers of one thread each, and nothing else.
    pub fn new(workers: usize, table_bytes: u64, budget: Budget) -> Self {
        let (threads, share) = (NonZero::<usize>::MIN, CoreShare::WHOLE);
        Self { workers, threads, share, table_servers: 0, table_bytes, budget, journal: None }
    }
}

pub struct LocalCluster {
    pub address: String,
    /// The coordinator, then the workers, then the table servers.
    children: Vec<Child>,
    workers: usize,
}

impl LocalCluster {
    pub fn start(plan: LocalPlan) -> Result<Self> {
        let LocalPlan { workers, threads, share, table_servers, table_bytes, budget, journal } = plan;
        Table::require_room(table_bytes.saturating_mul((workers + table_servers) as u64))?;
        let mut cluster = Self { address: String::new(), children: Vec::new(), workers };
        let data = journal.iter().flat_map(|folder| ["--data".as_ref(), folder.as_os_str()]);
        let coordinator =
            cluster.spawn(["coordinator", "--listen", "127.0.0.1:0"].map(OsStr::new).into_iter().chain(data))?;
        let greeting =
            coordinator.stdout.take().and_then(|output| BufReader::new(output).lines().next()).transpose()?;
        let address = greeting.as_deref().and_then(|line| line.rsplit(' ').next());
        let address = address.ok_or_else(|| Failure::other("the local coordinator did not start"))?.to_owned();
        let (size, threads, share) = (format!("{table_bytes}B"), threads.to_string(), share.get().to_string());
        let [time, memory, vectors] = crate::compile_arguments::flags(&budget);
        for _ in 0..workers {
            cluster.spawn([
                "worker",
                "--join",
                &address,
                "--table-size",
                &size,
                "--threads",
                &threads,
                "--throttle",
                &share,
                "--nice",
                "0",
                &time,
                &memory,
                &vectors,
            ])?;
        }
        for _ in 0..table_servers {
            cluster.spawn(["ttserver", "--join", &address, "--table-size", &size])?;
        }
        cluster.address = address;
        Ok(cluster)
    }

    /// The number of workers and table servers.
    pub fn members(&self) -> usize {
        self.children.len() - 1
    }

    pub fn is_whole(&mut self) -> bool {
        self.children.iter_mut().all(is_running)
    }

    pub fn has_workers(&mut self) -> bool {
        self.children[1..=self.workers].iter_mut().any(is_running)
    }

    fn spawn(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<&mut Child> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(arguments).arg("--child").stdin(Stdio::piped()).stdout(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child =
            command.spawn().map_err(|error| Failure::other(format!("cannot start a local cluster: {error}")))?;
        Ok(self.children.push_mut(child))
    }
}

fn is_running(child: &mut Child) -> bool {
    matches!(child.try_wait(), Ok(None))
}

impl Drop for LocalCluster {
    fn drop(&mut self) {
        // The coordinator goes last, so that no member complains of losing it. A child that is gone needs no killing.
        for child in self.children.iter_mut().rev() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
