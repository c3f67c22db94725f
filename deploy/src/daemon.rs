//! Processes that outlive whoever starts them, known by the files in one folder.
//!
//! Invariant: a process has its `.pid` file as its standard input, and holds a lock on it, for as long as it lives. The
//! folder may be shared, so neither the id nor the lock shows that it is on this machine. A signal goes only to a process
//! whose input is that very file.

use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::outcome::{DeployError, failed};
use crate::tool::{last_lines, this_host};

/// A process that cannot start has ended by then.
const PROBATION: Duration = Duration::from_millis(700);
const STOP_PATIENCE: Duration = Duration::from_secs(5);

const HOST_FILE: &str = "host";

/// Fails if the folder's processes were started on another machine, where they may be running still.
pub fn check_host(folder: &Path) -> Result<(), DeployError> {
    let (path, here) = (folder.join(HOST_FILE), this_host());
    std::fs::read_to_string(&path).ok().filter(|host| *host != here && !host.is_empty()).map_or(Ok(()), |host| {
        Err(DeployError(format!(
            "the processes were started on {host}, and this is {here}: run the command there, or if they have ended, delete {}",
            path.display()
        )))
    })
}

fn is_locked(file: &File) -> std::io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Starts this binary with these arguments, unless it runs under that name already. Says which.
pub fn start(folder: &Path, name: &str, arguments: &[String]) -> Result<String, DeployError> {
    let [pid_path, log_path] = ["pid", "log"].map(|extension| folder.join(format!("{name}.{extension}")));
    check_host(folder)?;
    let attempt = || {
        let pid_file = File::options().read(true).append(true).create(true).open(&pid_path)?;
        if is_locked(&pid_file)? {
            return Ok(format!("{name} was running"));
        }
        std::fs::write(folder.join(HOST_FILE), this_host())?;
        let log = File::options().append(true).create(true).open(&log_path)?;
        let earlier_log = log.metadata()?.len() as usize;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(arguments).current_dir(folder).process_group(0);
        let mut child = command.stdin(pid_file).stdout(log.try_clone()?).stderr(log).spawn()?;
        std::fs::write(&pid_path, child.id().to_string())?;
        std::thread::sleep(PROBATION);
        if child.try_wait()?.is_some() {
            let log = std::fs::read(&log_path)?;
            return Err(std::io::Error::other(last_lines(log.get(earlier_log..).unwrap_or_default())));
        }
        Ok(format!("{name} started"))
    };
    attempt().map_err(failed(format_args!("start {name}")))
}

/// Stops every process that was started in a folder.
pub fn stop_all(folder: &Path) -> Result<(), DeployError> {
    check_host(folder)?;
    let attempt = || {
        for entry in std::fs::read_dir(folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "pid") {
                stop(&path)?;
            }
        }
        Ok(())
    };
    attempt().map_err(failed(format_args!("stop the processes of {}", folder.display())))
}

fn stop(pid_path: &Path) -> std::io::Result<()> {
    let (file, pid) = (File::options().read(true).write(true).open(pid_path)?, std::fs::read_to_string(pid_path)?);
    let identity = |about: std::fs::Metadata| (about.dev(), about.ino());
    for signal in [Signal::TERM, Signal::KILL] {
        if let Some(pid) = pid.parse().ok().filter(|&pid| pid > 0).and_then(Pid::from_raw)
            && std::fs::metadata(format!("/proc/{pid}/fd/0")).ok().map(identity) == Some(identity(file.metadata()?))
        {
            // It may end at any moment, and the lock says when it has.
            let (_, since) = (kill_process(pid, signal), Instant::now());
            while is_locked(&file)? && since.elapsed() < STOP_PATIENCE {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
    if is_locked(&file)? {
        Err(std::io::Error::other(format!("process {pid} does not end, or is on another machine")))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_merely_has_the_saved_id_is_left_alone() {
        let (folder, mut bystander) = (tempfile::tempdir().unwrap(), Command::new("sleep").arg("600").spawn().unwrap());
        let path = folder.path().join("coordinator.pid");
        std::fs::write(&path, bystander.id().to_string()).unwrap();
        // On a shared file system, this is how a process on another machine looks.
        let elsewhere = File::open(&path).unwrap();
        elsewhere.lock().unwrap();
        let unknown = stop_all(folder.path()).unwrap_err().to_string();
        std::fs::write(folder.path().join(HOST_FILE), "login-2").unwrap();
        let known = stop_all(folder.path()).unwrap_err().to_string();
        let is_alive = bystander.try_wait().unwrap().is_none();
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
        assert!(
            is_alive && unknown.contains("another machine") && known.contains("started on login-2"),
            "{unknown}\n{known}"
        );
    }
}
