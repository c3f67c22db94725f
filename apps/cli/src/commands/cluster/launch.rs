//! `plywood cluster up` and `down`

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use plywood_client::Connection;
use plywood_deploy::{Launcher, Outcome, Plan, slurm, ssh};

use crate::destination::security_of;
use crate::failure::{Failure, Result, note};
use crate::output::print;

const JOIN_PATIENCE: Duration = Duration::from_secs(20);

/// Prints each outcome as it comes.
#[derive(Default)]
struct Outcomes {
    members: AtomicUsize,
    failures: AtomicUsize,
}

impl Outcomes {
    fn take(&self, Outcome { place, members, result }: Outcome) {
        match result {
            Ok(done) => {
                self.members.fetch_add(members, Relaxed);
                // The launch goes on even if nobody reads of it.
                let _ = print(format_args!("{place}: {done}"));
            }
            Err(error) => {
                self.failures.fetch_add(1, Relaxed);
                note(format_args!("error: {place}: {error}"));
            }
        }
    }

    fn verdict(&self, advice: &str) -> Result {
        match self.failures.load(Relaxed) {
            0 => Ok(()),
            failures => Err(Failure::other(format!("that failed in {failures} of the places named above: {advice}"))),
        }
    }
}

pub fn up(plan: &Plan) -> Result {
    let (security, outcomes) = (security_of(plan)?, Outcomes::default());
    let launched = match plan.launcher {
        Launcher::Ssh => ssh::up(plan, &|outcome| outcomes.take(outcome)),
        Launcher::Slurm => slurm::up(plan, &|outcome| outcomes.take(outcome)),
    };
    launched.map_err(Failure::other)?;
    let (connection, expected, since) =
        (Connection::open(&plan.address(), security)?, outcomes.members.load(Relaxed), Instant::now());
    while connection.members()?.len() < expected && since.elapsed() < JOIN_PATIENCE {
        std::thread::sleep(Duration::from_millis(100));
    }
    let joined = connection.members()?.len();
    print(format_args!("{joined} of {expected} members have joined"))?;
    print(format_args!(
        "use it from its folder, or with: --cluster {} --credentials {}",
        plan.address(),
        plan.credentials().display()
    ))?;
    if joined < expected {
        note(
            "warning: the others join when they can: they may be in Slurm's queue, or unable to reach the coordinator, which `plywood cluster doctor` finds out",
        );
    }
    outcomes.verdict("the rest is running, and `up` is safe to repeat")
}

pub fn down(plan: &Plan) -> Result {
    let outcomes = Outcomes::default();
    match plan.launcher {
        Launcher::Ssh => ssh::down(plan, &|outcome| outcomes.take(outcome)),
        Launcher::Slurm => outcomes.take(Outcome {
            place: "Slurm".to_owned(),
            members: 0,
            result: slurm::down(plan).map(|()| "removed".to_owned()),
        }),
    }
    outcomes.verdict("`down` is safe to repeat")
}
