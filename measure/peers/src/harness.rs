//! Rounds in which Plywood and a peer take turns.

use std::io::Write;
use std::num::NonZero;

use crate::error::{Error, Result};
use crate::plywood::Plywood;
use crate::run::Run;
use crate::table::{Measure, Row};

#[derive(clap::Args)]
pub struct Harness {
    #[command(flatten)]
    plywood: Plywood,
    /// How often to run each program; its best round counts
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZero<u32>,
}

impl Harness {
    /// Taking turns spreads a spell of load on the machine over both programs.
    pub fn compare(
        &self,
        work: String,
        measure: Measure,
        plywood: impl Fn(&Plywood) -> Result<Run>,
        peer: impl Fn() -> Result<Run>,
    ) -> Result<Row> {
        let (plywood, peer) = self.best_of_rounds(
            |ours, number| {
                let (plywood, peer) = (plywood(ours)?, peer()?);
                check_round(&work, number, measure, &plywood, &peer)?;
                Ok((plywood, peer))
            },
            |one, other| (measure.better(one.0, other.0), measure.better(one.1, other.1)),
        )?;
        Ok(Row { work, plywood, peer })
    }

    /// Gives `round` its number, from 1.
    pub fn best_of_rounds<T>(
        &self,
        round: impl Fn(&Plywood, u32) -> Result<T>,
        better: impl Fn(T, T) -> T,
    ) -> Result<T> {
        (2..=self.rounds.get())
            .try_fold(round(&self.plywood, 1)?, |best, number| Ok(better(best, round(&self.plywood, number)?)))
    }
}

/// Checks that the two runs of a round can be compared, and tells of the progress.
pub fn check_round(work: &str, round: u32, measure: Measure, plywood: &Run, peer: &Run) -> Result<()> {
    if !plywood.answer.agrees_with(&peer.answer) {
        let (plywood, peer) = (plywood.answer.clone(), peer.answer.clone());
        return Err(Error::Mismatch { work: work.to_owned(), plywood, peer });
    }
    if plywood.seconds <= 0.0 || peer.seconds <= 0.0 {
        return Err(Error::TooShort { work: work.to_owned() });
    }
    let (ours, theirs) = (measure.text(plywood), measure.text(peer));
    let _ = writeln!(std::io::stderr(), "{work}, round {round}: Plywood {ours}, peer {theirs}");
    Ok(())
}
