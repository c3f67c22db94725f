//! Runs users' rules, each time on a thread of its own, and only for so long.
//!
//! Invariant: no rules run on the thread that carries the messages, on the journal's, or under the cluster's lock.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use plywood_limits::{StopToken, Stopped, within};
use plywood_search::Limits;
use tokio::sync::{Semaphore, oneshot};
use tonic::Status;

/// The processor time for one step, such as setting a search up or naming its moves.
const LONGEST_STEP: Duration = Duration::from_secs(600);
/// Under a time limit, a step of a search that is set up may take twice that, or this.
const LEAST_STEP: Duration = Duration::from_secs(2);
const SETUPS_FOR_A_USER: usize = 16;
const LOOK_INTERVAL: Duration = Duration::from_millis(50);

/// What one job's rules may use.
#[derive(Clone)]
pub struct Budget {
    pub stop: StopToken,
    step: Duration,
    setups: Arc<Semaphore>,
}

/// The setups that each user has under way.
#[derive(Default)]
pub struct Budgets(Mutex<BTreeMap<String, Weak<Semaphore>>>);

impl Budgets {
    pub fn open(&self, user: &str, limits: &Limits, stop: StopToken) -> Budget {
        let mut users = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        users.retain(|_, setups| setups.strong_count() > 0);
        let setups =
            users.get(user).and_then(Weak::upgrade).unwrap_or_else(|| Semaphore::new(SETUPS_FOR_A_USER).into());
        users.insert(user.to_owned(), Arc::downgrade(&setups));
        let step = limits.time.map_or(LONGEST_STEP, |time| time.saturating_mul(2).clamp(LEAST_STEP, LONGEST_STEP));
        Budget { stop, step, setups }
    }
}

impl Budget {
    /// Loads rules, or sets a search up. That can wait for another job's thread, so a stop does not wait for it.
    pub async fn set_up<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
        let budget = Self { step: LONGEST_STEP, ..self.clone() };
        let done = async {
            let permit = self.setups.clone().acquire_owned().await;
            on_a_thread(move || budget.step(work).inspect(|_| drop(permit))).await?
        };
        let stopped = async {
            loop {
                tokio::time::sleep(LOOK_INTERVAL).await;
                if self.stop.is_stopped() {
                    return Err(Status::aborted(Stopped::Cancelled.to_string()));
                }
            }
        };
        tokio::select! { done = done => done, stopped = stopped => stopped }
    }

    /// Takes a step on this thread.
    pub fn step<T>(&self, work: impl FnOnce() -> T) -> Result<T, Status> {
        let guarded = std::panic::AssertUnwindSafe(|| self.stop.run(|| within(self.step, work)).flatten());
        let done = std::panic::catch_unwind(guarded)
            .map_err(|_| Status::aborted("a thread of the coordinator has panicked"))?;
        done.map_err(|cause| match cause {
            Stopped::Cancelled => Status::aborted(cause.to_string()),
            Stopped::OutOfMemory => Status::aborted(format!("at the coordinator, {cause}")),
            Stopped::OutOfTime => Status::invalid_argument(format!(
                "the rules are too slow: the coordinator gave up after {:?} on one step at the root",
                self.step
            )),
        })
    }
}

/// A pool would let some jobs' rules keep others waiting, and the process from ending.
pub async fn on_a_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
    let (sender, outcome) = oneshot::channel();
    std::thread::Builder::new().name("rules".to_owned()).spawn(|| drop(sender.send(work()))).map_err(no_thread)?;
    outcome.await.map_err(|error| Status::internal(error.to_string()))
}

pub fn no_thread(error: std::io::Error) -> Status {
    Status::aborted(format!("the coordinator cannot start a thread: {error}"))
}
