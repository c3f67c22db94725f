//! What the long-running processes have in common: logs, signals, and ending with their parent.

use tracing::Level;

use crate::failure::Result;
use crate::interrupt::Interrupt;

/// For the journal and looking up names.
const MOST_HELPER_THREADS: usize = 8;

#[derive(clap::Args)]
pub struct ServiceArgs {
    /// Part of a local cluster: log only errors, and exit when standard input closes
    #[arg(long, hide = true)]
    pub child: bool,
}

/// One thread carries all of a process's messages, which leaves the cores to the search.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().max_blocking_threads(MOST_HELPER_THREADS).enable_all().build()?)
}

impl ServiceArgs {
    /// Gives the signal to stop.
    pub fn start(&self) -> Result<Interrupt> {
        let level = if self.child { Level::ERROR } else { Level::INFO };
        tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).with_target(false).init();
        if self.child {
            std::thread::spawn(|| {
                let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                std::process::exit(0);
            });
        }
        Ok(Interrupt::catch()?)
    }
}
