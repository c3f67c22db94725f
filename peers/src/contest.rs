//! Rounds in which Plywood and a peer take turns.

use std::io::Write;
use std::num::NonZero;

use crate::error::{Error, Result};
use crate::plywood::Plywood;
use crate::run::Run;
use crate::table::{Measure, Row};

#[derive(clap::Args)]
pub struct Contest {
    #[command(flatten)]
    plywood: Plywood,
    /// How often to run each program; its best round counts
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZero<u32>,
}

impl Contest {
    /// Taking turns spreads a spell of load on the machine over both programs.
    pub fn hold(
        &self,
        work: String,
        measure: Measure,
        plywood: impl Fn(&Plywood) -> Result<Run>,
        peer: impl Fn() -> Result<Run>,
    ) -> Result<Row> {
        let round = |number: u32| {
            let (plywood, peer) = (plywood(&self.plywood)?, peer()?);
            if !plywood.answer.agrees_with(&peer.answer) {
                return Err(Error::Mismatch { work: work.clone(), plywood: plywood.answer, peer: peer.answer });
            }
            if plywood.seconds <= 0.0 || peer.seconds <= 0.0 {
                return Err(Error::TooShort { work: work.clone() });
            }
            let (ours, theirs) = (measure.text(&plywood), measure.text(&peer));
            let _ = writeln!(std::io::stderr(), "{work}, round {number}: Plywood {ours}, peer {theirs}");
            Ok((plywood, peer))
        };
        let mut best = round(1)?;
        for number in 2..=self.rounds.get() {
            let (plywood, peer) = round(number)?;
            best = (measure.better(best.0, plywood), measure.better(best.1, peer));
        }
        Ok(Row { work, plywood: best.0, peer: best.1 })
    }
}
