//! What the long-running processes have in common: logs, a runtime, and ending with their parent.

use tracing::Level;

use crate::failure::Result;

#[derive(clap::Args)]
pub struct ServiceArgs {
    /// Part of a local cluster: log only warnings, and exit when standard input closes
    #[arg(long, hide = true)]
    child: bool,
}

/// One thread carries all of a process's messages, which leaves the cores to the search.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}

impl ServiceArgs {
    pub fn run<T>(&self, service: impl Future<Output = T>) -> Result<T> {
        let level = if self.child { Level::WARN } else { Level::INFO };
        tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).with_target(false).init();
        if self.child {
            std::thread::spawn(|| {
                let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                std::process::exit(0);
            });
        }
        Ok(runtime()?.block_on(service))
    }
}
