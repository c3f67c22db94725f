//! The bundled knowledge. None of it decides what is legal: it only judges positions.

mod checkers;
mod chess;
mod connect_four;
mod databases;
mod eight_by_eight;
mod general;
mod linear_conflict;
mod manhattan;
mod othello;
mod standard;

use std::sync::Arc;

use plywood_game::{Knowledge, State};
use plywood_multigame::Multigame;

use crate::Registry;
pub use databases::{Abstraction, PDB, SIZES};
pub use general::{Fitted, HEURISTICS};

pub fn add_bundled(registry: &mut Registry) {
    add(registry, "checkers", "an 8 x 8 board and the pieces b, w, B and W", checkers::Checkers::new);
    add(registry, "chess", "an 8 x 8 board and the pieces of chess", chess::Chess::new);
    add(registry, "connect-four", "the pieces X and O on a board of about 7 x 6", connect_four::ConnectFour::new);
    add(registry, "othello", "an 8 x 8 board and the pieces X and O", othello::Othello::new);
    let needs = "a sliding puzzle whose tiles move one step along a row or a column";
    registry.add("manhattan", move |game| fitted(manhattan::Manhattan::new(game), needs));
    let needs = "a sliding puzzle of at most 5 x 5 whose tiles move one step along a row or a column";
    registry.add("linear-conflict", move |game| fitted(linear_conflict::LinearConflict::new(game), needs));
    for (name, _) in HEURISTICS {
        registry.add(name, move |game| game.heuristic(name).ok_or_else(|| "a GDL game of several roles".to_owned()));
    }
    for (name, size) in SIZES {
        registry.add(name, move |game| game.abstraction().ok_or("a puzzle written in Multigame")?.knowledge(size));
    }
}

fn add<K: Knowledge + 'static>(
    registry: &mut Registry,
    name: &str,
    needs: &'static str,
    new: fn(&Multigame) -> Option<K>,
) {
    registry.add(name, move |game| fitted(game.multigame().and_then(new), needs));
}

fn fitted(knowledge: Option<impl Knowledge + 'static>, needs: &str) -> Result<Arc<dyn Knowledge>, String> {
    knowledge.map(|knowledge| Arc::new(knowledge) as _).ok_or_else(|| needs.to_owned())
}

/// 0 if the first player is to move, and 1 if the second is.
#[inline]
fn mover(state: State<'_>) -> usize {
    state.mover().map_or(0, |role| role.index() & 1)
}

#[inline]
fn count(fields: u64) -> i32 {
    fields.count_ones() as i32
}
