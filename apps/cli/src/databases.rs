//! Gets the pattern databases that a search in this process needs, with a progress bar.

use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use plywood_games::{Library, Progress};
use plywood_proto::Request;

use crate::failure::{Failure, Result, note};
use crate::interrupt::Interrupt;

const BAR_STEPS: u64 = 1000;

/// Gives the seconds that it took. Knowledge without databases takes none.
pub fn build(request: &Request, library: &Library, quiet: bool, interrupt: &Interrupt) -> Result<f64> {
    let (started, game) = (Instant::now(), library.load(&request.source, request.backend)?);
    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(BAR_STEPS) };
    let style = ProgressStyle::with_template("{bar:30} {percent}% {elapsed}");
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let mut last_said = "";
    let mut say_once = |line| {
        if !quiet && std::mem::replace(&mut last_said, line) != line {
            bar.suspend(|| note(line));
        }
    };
    let built = library.build_databases(&game, request.knowledge.as_deref(), &mut |progress| {
        match progress {
            Progress::Building(share) => {
                say_once("building pattern databases");
                bar.set_position((share * BAR_STEPS as f64) as u64);
            }
            Progress::Waiting => say_once("waiting for another process to build a pattern database"),
            Progress::Warning(warning) => bar.suspend(|| note(format_args!("warning: {warning}"))),
        }
        interrupt.flow()
    });
    bar.finish_and_clear();
    built.map(|()| started.elapsed().as_secs_f64()).map_err(Failure::from)
}
