//! The threads that drive a [`Machine`].
//!
//! Invariants: the machine is only touched under its lock, and a thread holds that for a check-in, never while it
//! searches. Actions are handed on before the lock is released, which keeps messages in order. A thread that sleeps, or
//! has not been started, is woken when there is a job for it, or when the machine's deadline has moved closer. Once
//! anything has unwound under the lock, the machine is never used again.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use plywood_limits::{StopToken, Stopped};
use plywood_search::{Action, Machine, PeerId, Processor};
use plywood_table::Table;

use crate::throttle::{CpuLimits, Throttle};

/// Why work cannot go on.
#[derive(Clone, Debug)]
pub(crate) enum Breakdown {
    /// It would be the same on any machine.
    Job(String),
    /// This machine lacks something.
    Machine(String),
    /// Nobody wants the work any more.
    Cancelled,
}

/// What all of a process's searches have in common.
pub(crate) struct Hardware {
    pub table: Arc<Table>,
    pub processors: NonZero<usize>,
    pub limits: CpuLimits,
    /// By index: those whose threads have ended. They have trees and rates that the next search may use.
    resting: Mutex<BTreeMap<usize, Processor>>,
}

struct Guarded {
    machine: Machine,
    /// The deadline that the sleeping threads know of.
    alarm: Option<Duration>,
    /// For each thread.
    asleep: Vec<bool>,
    handles: Vec<Option<JoinHandle<()>>>,
    stopping: bool,
}

struct Shared {
    guarded: Mutex<Guarded>,
    /// For each thread.
    wake: Vec<Condvar>,
    epoch: Instant,
    hardware: Arc<Hardware>,
    stop: Option<StopToken>,
    breakdown: OnceLock<Breakdown>,
    carry_out: Box<dyn Fn(Action) + Send + Sync>,
}

pub(crate) struct Threads(Arc<Shared>);

impl Breakdown {
    /// Does work that may be stopped, or may panic.
    pub fn catch<T>(stop: Option<&StopToken>, work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        let work = || match stop {
            Some(stop) => stop.run(work),
            None => Ok(work()),
        };
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(Stopped::Cancelled)) => Err(Self::Cancelled),
            Ok(Err(cause)) => Err(Self::Machine(cause.to_string())),
            Err(_) => Err(Self::Job("a thread has panicked".to_owned())),
        }
    }

    pub fn no_thread(error: std::io::Error) -> Self {
        Self::Machine(format!("it has too little memory, or too many threads, to start another: {error}"))
    }
}

impl Hardware {
    pub fn new(table: Table, processors: NonZero<usize>, limits: CpuLimits) -> Arc<Self> {
        Arc::new(Self { table: Arc::new(table), processors, limits, resting: Mutex::default() })
    }
}

impl Threads {
    /// `carry_out` is called under the lock, so it must not block. `stop` ends even what runs under the lock.
    pub fn new(
        me: PeerId,
        hardware: Arc<Hardware>,
        stop: Option<StopToken>,
        carry_out: impl Fn(Action) + Send + Sync + 'static,
    ) -> Self {
        let count = hardware.processors.get();
        let guarded = Guarded {
            machine: Machine::new(me, hardware.table.clone(), count),
            alarm: None,
            asleep: vec![true; count],
            handles: (0..count).map(|_| None).collect(),
            stopping: false,
        };
        Self(Arc::new(Shared {
            guarded: Mutex::new(guarded),
            wake: (0..count).map(|_| Condvar::new()).collect(),
            epoch: Instant::now(),
            breakdown: OnceLock::new(),
            carry_out: Box::new(carry_out),
            hardware,
            stop,
        }))
    }

    /// Starts every thread now, and not when it is first needed.
    pub fn start_all(&self) -> std::io::Result<()> {
        let mut guarded = self.0.guarded.lock().unwrap_or_else(PoisonError::into_inner);
        (0..guarded.handles.len()).try_for_each(|index| self.0.wake(index, &mut guarded))
    }

    /// Gives the machine an event, with the time.
    pub fn tell<T>(&self, event: impl FnOnce(&mut Machine, Duration) -> T) -> Result<T, Breakdown> {
        if let Some(breakdown) = self.breakdown() {
            return Err(breakdown.clone());
        }
        let told = || {
            // A thread that has unwound under the lock is about to say why.
            let mut guarded = self.0.guarded.lock().map_err(drop).map_err(|()| self.0.breakdown.wait().clone())?;
            let answer = event(&mut guarded.machine, self.0.epoch.elapsed());
            self.0.follow_up(&mut guarded).map(|()| answer)
        };
        Breakdown::catch(self.0.stop.as_ref(), told).inspect_err(|cause| _ = self.0.breakdown.set(cause.clone()))
    }

    /// Why a thread has ended, if one has.
    pub fn breakdown(&self) -> Option<&Breakdown> {
        self.0.breakdown.get()
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        let mut guarded = self.0.guarded.lock().unwrap_or_else(PoisonError::into_inner);
        // That stops the slices that are under way.
        guarded.machine.abandon();
        guarded.stopping = true;
        let handles = std::mem::take(&mut guarded.handles);
        drop(guarded);
        self.0.wake.iter().for_each(Condvar::notify_one);
        handles.into_iter().flatten().for_each(|handle| drop(handle.join()));
    }
}

impl Shared {
    fn follow_up(self: &Arc<Self>, guarded: &mut Guarded) -> Result<(), Breakdown> {
        guarded.machine.take_actions().into_iter().for_each(&self.carry_out);
        let sooner = guarded.machine.deadline().filter(|&deadline| guarded.alarm.is_none_or(|alarm| deadline < alarm));
        guarded.alarm = sooner.or(guarded.alarm);
        let timekeeper = || sooner.and_then(|_| guarded.asleep.iter().position(|&asleep| asleep));
        match guarded.machine.processor_to_wake().or_else(timekeeper).filter(|&index| guarded.asleep[index]) {
            Some(index) => self.wake(index, guarded).map_err(Breakdown::no_thread),
            None => Ok(()),
        }
    }

    fn wake(self: &Arc<Self>, index: usize, guarded: &mut Guarded) -> std::io::Result<()> {
        guarded.asleep[index] = false;
        self.wake[index].notify_one();
        if guarded.handles[index].is_none() {
            let (shared, thread) = (self.clone(), std::thread::Builder::new().name(format!("search-{index}")));
            guarded.handles[index] = Some(thread.spawn(move || shared.run(index))?);
        }
        Ok(())
    }

    fn run(self: Arc<Self>, index: usize) {
        let resting = || self.hardware.resting.lock().unwrap_or_else(PoisonError::into_inner);
        let mut processor = resting().remove(&index).unwrap_or_else(|| Processor::new(index));
        match Breakdown::catch(self.stop.as_ref(), || self.search(index, &mut processor)) {
            Ok(()) => {
                processor.leave();
                let _earlier = resting().insert(index, processor);
            }
            Err(breakdown) => _ = self.breakdown.set(breakdown),
        }
    }

    fn search(self: &Arc<Self>, index: usize, processor: &mut Processor) -> Result<(), Breakdown> {
        let (mut throttle, mut paused_at, mut lock) =
            (Throttle::start(self.hardware.limits), None, self.guarded.lock());
        while let Ok(mut guarded) = lock
            && !guarded.stopping
        {
            guarded.asleep[index] = false;
            let now = self.epoch.elapsed();
            let is_busy = guarded.machine.check_in(processor, now);
            if !is_busy {
                guarded.alarm = guarded.machine.deadline();
            }
            self.follow_up(&mut guarded)?;
            guarded.machine.charge(paused_at.take().as_ref().map(Instant::elapsed).unwrap_or_default());
            lock = if is_busy {
                drop(guarded);
                throttle.run(|| _ = processor.run());
                paused_at = Some(Instant::now());
                self.guarded.lock()
            } else if guarded.machine.processor_to_wake() == Some(index) {
                Ok(guarded)
            } else {
                guarded.asleep[index] = true;
                let time = guarded.alarm.map_or(Duration::MAX, |alarm| alarm.saturating_sub(now));
                let Ok((guarded, _)) = self.wake[index].wait_timeout(guarded, time) else { break };
                Ok(guarded)
            };
        }
        Ok(())
    }
}
