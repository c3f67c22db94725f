//! `plywood perft`

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use plywood_game::{Fault, Leaves, Ruleset, State, StateBuf, perft};
use plywood_games::Library;
use plywood_present::natural_order;
use serde_json::json;

use crate::arguments::{GameArgs, Need};
use crate::failure::{Failure, Result};
use crate::output::{print_either, throughput};
use crate::positions::{PositionArgs, with_id};
use crate::quantities::parse_count;

/// Threads share out the subtrees at the first ply that has this many for each.
const SUBTREES_PER_THREAD: usize = 32;

#[derive(clap::Args)]
pub struct Perft {
    #[command(flatten)]
    pub game: GameArgs,
    /// The number of moves
    depth: u8,
    #[command(flatten)]
    positions: PositionArgs,
    /// Build every leaf state, instead of counting the last moves
    #[arg(long)]
    no_bulk: bool,
    /// Give the count under each first move too
    #[arg(long)]
    divide: bool,
    /// The number of threads
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    threads: NonZero<usize>,
}

impl Perft {
    pub fn run(&self, library: &Library) -> Result {
        let loaded =
            self.game.load(library, if self.depth > 1 { Need::Speed } else { Need::Little }, &self.positions)?;
        let game = loaded.game();
        self.positions.for_each_record(&loaded.game, |entry, record| {
            let is_divided = self.divide && self.depth > 0;
            let mut moves = if is_divided { game.named_moves(record.state())? } else { Vec::new() };
            moves.sort_by_cached_key(|(_, name)| natural_order(name));
            let started = Instant::now();
            let mut divided = Vec::new();
            for (step, name) in moves {
                divided
                    .push((name, self.count(game, game.successor(record.state(), step)?.as_state(), self.depth - 1)?));
            }
            let leaves = if is_divided {
                divided.iter().map(|each| each.1).fold(0, u64::saturating_add)
            } else {
                self.count(game, record.state(), self.depth)?
            };
            if leaves == u64::MAX {
                return Err(Failure::input("the count does not fit in 64 bits"));
            }
            let seconds = started.elapsed().as_secs_f64();

            let lines: String = divided.iter().map(|(name, leaves)| format!("{name}: {leaves}\n")).collect();
            let mut object = json!({
                "leaves": leaves, "seconds": seconds, "compile_seconds": loaded.compile_seconds, "compiled": loaded.is_compiled(),
            });
            if self.divide {
                object["divide"] = divided.into_iter().collect();
            }
            print_either(self.game.json, with_id(object, entry), lines + &throughput(leaves, "leaves", seconds))
        })
    }

    fn count(&self, game: &dyn Ruleset, state: State<'_>, mut depth: u8) -> std::result::Result<u64, Fault> {
        let leaves = if self.no_bulk { Leaves::Built } else { Leaves::Counted };
        let mut subtrees = vec![state.to_buf()];
        while self.threads.get() > 1 && depth > 1 && subtrees.len() < SUBTREES_PER_THREAD * self.threads.get() {
            subtrees = children(game, &subtrees)?;
            depth -= 1;
        }
        let next = AtomicUsize::new(0);
        let add = |total: u64, count: std::result::Result<u64, Fault>| Ok(total.saturating_add(count?));
        let share = || {
            std::iter::from_fn(|| subtrees.get(next.fetch_add(1, Ordering::Relaxed)))
                .map(|state| perft(game, state.as_state(), depth, leaves))
                .try_fold(0, add)
        };
        super::on_threads(self.threads, |_| share()).into_iter().try_fold(0, add)
    }
}

fn children(game: &dyn Ruleset, parents: &[StateBuf]) -> std::result::Result<Vec<StateBuf>, Fault> {
    let (mut moves, mut children) = (Vec::new(), Vec::new());
    for parent in parents {
        game.moves(parent.as_state(), &mut moves)?;
        for step in moves.drain(..) {
            children.push(game.successor(parent.as_state(), step)?);
        }
    }
    Ok(children)
}
