//! Chess `perft --no-bulk` against the cozy-chess crate, which runs in this process.

use std::hint::black_box;
use std::time::Instant;

use cozy_chess::Board;

use crate::error::{Error, Result};
use crate::harness::Harness;
use crate::run::Run;
use crate::table::{Measure, Table};

const MEASURE: Measure = Measure::Rate("leaves");

/// Kiwipete is Peter McKenzie's position.
const POSITIONS: [(&str, &str, u8); 2] = [
    ("initial position", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 6),
    ("Kiwipete", "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 5),
];

#[derive(clap::Args)]
pub struct Chess {
    #[command(flatten)]
    harness: Harness,
}

impl Chess {
    pub fn run(&self) -> Result<Table> {
        let rows = POSITIONS.into_iter().map(|(name, fen, depth)| {
            self.harness.compare(
                format!("{name}, depth {depth}"),
                MEASURE,
                |plywood| plywood.perft("chess", depth, Some(fen)),
                || timed_perft(fen, depth),
            )
        });
        Ok(Table { peer: "cozy-chess", measure: MEASURE, rows: rows.collect::<Result<_>>()? })
    }
}

fn timed_perft(fen: &str, depth: u8) -> Result<Run> {
    let board = Board::from_fen(fen, false)
        .map_err(|error| Error::Output { program: "cozy-chess".into(), problem: error.to_string() })?;
    let started = Instant::now();
    let leaves = perft(&board, depth);
    Ok(Run::perft(leaves, started.elapsed().as_secs_f64()))
}

fn perft(board: &Board, depth: u8) -> u64 {
    let mut leaves = 0;
    board.generate_moves(|moves| {
        for played in moves {
            let mut child = board.clone();
            child.play_unchecked(played);
            // Or the optimiser could skip building a leaf that nobody reads.
            black_box(&child);
            leaves += if depth > 1 { perft(&child, depth - 1) } else { 1 };
        }
        false
    });
    leaves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_published_leaves() {
        let counts = POSITIONS.map(|(_, fen, _)| timed_perft(fen, 3).unwrap().count);
        assert_eq!(counts, [Some(8_902), Some(97_862)]);
    }
}
