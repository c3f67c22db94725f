//! The threads that drive a [`Machine`].
//!
//! Invariants: the machine is only touched under its lock, and a thread holds that for a check-in, never while it
//! searches. Actions are handed on before the lock is released, which keeps messages in order. A thread that sleeps is
//! woken when there is a job for it, or when the machine's deadline has moved closer.

use std::num::NonZero;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use plywood_search::{Action, Machine, PeerId, Processor};
use plywood_table::Table;

use crate::throttle::{CpuLimits, Throttle};

const POISONED: &str = "a search thread has panicked";

struct Guarded {
    machine: Machine,
    /// The deadline that the sleeping threads know of.
    alarm: Option<Duration>,
    /// For each thread.
    asleep: Vec<bool>,
    stopping: bool,
}

struct Shared {
    guarded: Mutex<Guarded>,
    /// For each thread.
    wake: Vec<Condvar>,
    epoch: Instant,
    carry_out: Box<dyn Fn(Action) + Send + Sync>,
}

pub(crate) struct Threads {
    shared: Arc<Shared>,
    handles: Vec<JoinHandle<()>>,
}

impl Threads {
    /// `carry_out` is called under the lock, so it must not block.
    pub fn start(
        me: PeerId,
        table: Table,
        count: NonZero<usize>,
        limits: CpuLimits,
        carry_out: impl Fn(Action) + Send + Sync + 'static,
    ) -> std::io::Result<Self> {
        let guarded = Guarded {
            machine: Machine::new(me, Arc::new(table), count.get()),
            alarm: None,
            asleep: vec![false; count.get()],
            stopping: false,
        };
        let shared = Shared {
            guarded: Mutex::new(guarded),
            wake: (0..count.get()).map(|_| Condvar::new()).collect(),
            epoch: Instant::now(),
            carry_out: Box::new(carry_out),
        };
        let mut threads = Self { shared: Arc::new(shared), handles: Vec::new() };
        for index in 0..count.get() {
            let shared = threads.shared.clone();
            threads.handles.push(
                std::thread::Builder::new()
                    .name(format!("search-{index}"))
                    .spawn(move || shared.search(index, limits))?,
            );
        }
        Ok(threads)
    }

    /// Gives the machine an event, with the time.
    pub fn tell<T>(&self, event: impl FnOnce(&mut Machine, Duration) -> T) -> T {
        let mut guarded = self.shared.lock();
        let answer = event(&mut guarded.machine, self.shared.epoch.elapsed());
        self.shared.follow_up(&mut guarded);
        answer
    }

    /// Whether a thread has panicked, so that an analysis may never end.
    pub fn has_died(&self) -> bool {
        self.handles.iter().any(JoinHandle::is_finished)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        if let Ok(mut guarded) = self.shared.guarded.lock() {
            guarded.stopping = true;
        }
        self.shared.wake.iter().for_each(Condvar::notify_one);
        self.handles.drain(..).for_each(|handle| drop(handle.join()));
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Guarded> {
        self.guarded.lock().expect(POISONED)
    }

    fn follow_up(&self, guarded: &mut Guarded) {
        guarded.machine.take_actions().into_iter().for_each(&self.carry_out);
        let sooner = guarded.machine.deadline().filter(|&deadline| guarded.alarm.is_none_or(|alarm| deadline < alarm));
        guarded.alarm = sooner.or(guarded.alarm);
        let timekeeper = || sooner.and_then(|_| guarded.asleep.iter().position(|&asleep| asleep));
        if let Some(index) = guarded.machine.processor_to_wake().or_else(timekeeper)
            && std::mem::take(&mut guarded.asleep[index])
        {
            self.wake[index].notify_one();
        }
    }

    fn search(&self, index: usize, limits: CpuLimits) {
        let (mut processor, mut throttle) = (Processor::new(index), Throttle::start(limits));
        let (mut guarded, mut paused_at) = (self.lock(), None);
        while !guarded.stopping {
            let now = self.epoch.elapsed();
            let is_busy = guarded.machine.check_in(&mut processor, now);
            if !is_busy {
                guarded.alarm = guarded.machine.deadline();
            }
            self.follow_up(&mut guarded);
            guarded.machine.charge(paused_at.take().as_ref().map(Instant::elapsed).unwrap_or_default());
            if is_busy {
                drop(guarded);
                throttle.run(|| _ = processor.run());
                paused_at = Some(Instant::now());
                guarded = self.lock();
            } else if guarded.machine.processor_to_wake() != Some(index) {
                guarded.asleep[index] = true;
                guarded = match guarded.alarm {
                    Some(alarm) => self.wake[index].wait_timeout(guarded, alarm.saturating_sub(now)).expect(POISONED).0,
                    None => self.wake[index].wait(guarded).expect(POISONED),
                };
                guarded.asleep[index] = false;
            }
        }
    }
}
