//! The lock that keeps the processes which share a cache from building the same database.
//!
//! It only saves work. Its holder keeps changing the lock's file, and is not waited for once that stops.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::progress::{BuildError, Progress, Watch, tell};

const RETRY_INTERVAL: Duration = Duration::from_millis(20);
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_SILENCE: Duration = Duration::from_secs(3);

pub(crate) struct Lock {
    file: File,
    heartbeats: u64,
    beaten_at: Instant,
}

impl Lock {
    /// Waits until the holder has let go, has died, or has fallen silent.
    pub fn take(path: &Path, watch: &mut Watch<'_>) -> Result<io::Result<Self>, BuildError> {
        let file = match File::options().write(true).create(true).truncate(false).open(path) {
            Ok(file) => file,
            Err(error) => return Ok(Err(error)),
        };
        let (mut heard, mut heard_at) = (None, Instant::now());
        // A file system without locks is no reason to stop.
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && heard_at.elapsed() < LONGEST_SILENCE {
            tell(watch, Progress::Waiting)?;
            std::thread::sleep(RETRY_INTERVAL);
            // NFS shows another machine's writes to whoever opens the file anew.
            let heartbeats = fs::read(path).ok();
            if heartbeats != heard {
                (heard, heard_at) = (heartbeats, Instant::now());
            }
        }
        Ok(Ok(Self { file, heartbeats: 0, beaten_at: Instant::now() }))
    }

    /// Shows that the work goes on. If that fails, another process merely does it too.
    pub fn beat(&mut self) {
        if self.beaten_at.elapsed() >= HEARTBEAT_INTERVAL {
            (self.heartbeats, self.beaten_at) = (self.heartbeats + 1, Instant::now());
            let _ = self.file.write_all_at(&self.heartbeats.to_le_bytes(), 0).and_then(|()| self.file.sync_data());
        }
    }
}
