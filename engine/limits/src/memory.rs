//! How much memory this process can still get. A system grants more than it has, and then kills the process.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Resource, getrlimit};
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Less than this is not worth asking the system about.
const SMALL_BYTES: usize = 4 << 20;
/// This is left for the rest of the process.
const SPARE_BYTES: u64 = 32 << 20;
const LOOK_INTERVAL: Duration = Duration::from_millis(10);

/// In bytes, under the limits of the machine, of the process's control group, and of `ulimit -v`.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// What the process could get if it were alone.
    pub total: u64,
    /// What it can get now, without swapping.
    pub free: u64,
    /// What it can map now, if it leaves most of that untouched.
    pub address_space: u64,
}

impl Room {
    /// Asks the system. What that does not say counts as no limit.
    pub fn now() -> Self {
        let Ok(mut system) = System::new() else {
            return Self { total: u64::MAX, free: u64::MAX, address_space: u64::MAX };
        };
        let me = sysinfo::Pid::from_u32(std::process::id());
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[me]), false, wanted);
        let (process, known) = (system.process(me), |bytes: u64| if bytes == 0 { u64::MAX } else { bytes });
        let most_mapped = getrlimit(Resource::As).current.unwrap_or(u64::MAX);
        let address_space = most_mapped.saturating_sub(process.map_or(0, sysinfo::Process::virtual_memory));
        // A group's `free_memory` leaves out cached files, which the system would give up.
        let group = process.and_then(sysinfo::Process::cgroup_limits);
        let (total, free) =
            group.map_or((u64::MAX, u64::MAX), |it| (it.total_memory, it.total_memory.saturating_sub(it.rss)));
        Self {
            total: total.min(known(system.total_memory())).min(most_mapped),
            free: free.min(known(system.available_memory())).min(address_space),
            address_space,
        }
    }
}

/// Whether something of this size could move to a place twice as large, as a vector does when it grows.
pub fn can_double(bytes: usize) -> bool {
    static LAST_LOOK: Mutex<Option<(Instant, u64)>> = Mutex::new(None);
    if bytes < SMALL_BYTES {
        return true;
    }
    let mut last = LAST_LOOK.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|(when, _)| when.elapsed() >= LOOK_INTERVAL);
    last.get_or_insert_with(|| (Instant::now(), Room::now().free)).1 >= 2 * bytes as u64 + SPARE_BYTES
}
