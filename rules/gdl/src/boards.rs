//! Finds the families of facts that form a board, from the states of some seeded random games.

use std::ops::Range;

use plywood_game::{Fault, RoleMoves, Ruleset};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rustc_hash::FxHashSet;

use crate::backend::Backend;
use crate::state_machine::StateMachine;
use crate::term::{Term, Terms};

/// Random games stop after this many steps, or once their states have had this many facts.
const MOST_STEPS: usize = 1000;
const MOST_FACTS: usize = 30_000;
const MOST_CELLS: usize = 4096;
const MOST_MARKS: usize = 100;

/// Facts of one name and arity. The last two coordinates are a column and a row, and any before them pick a grid.
pub(crate) struct Board {
    pub name: Term,
    /// The arguments that say what stands on a cell, such as a colour and a piece. Without any, the fact itself does.
    pub mark_at: Range<usize>,
    pub marks: Vec<Vec<Term>>,
    /// The values of each other argument, in order.
    pub axes: Vec<Vec<Term>>,
}

impl Board {
    pub fn cells(&self) -> usize {
        self.axes.iter().map(Vec::len).fold(1, usize::saturating_mul)
    }

    /// In reading order, with the last row on top.
    pub fn place(&self, coordinates: &[Term]) -> Option<usize> {
        let each = self.axes.iter().zip(coordinates).map(|(axis, value)| axis.iter().position(|other| other == value));
        let places = each.collect::<Option<Vec<_>>>().filter(|places| places.len() == self.axes.len())?;
        let (layer, &[column, row]) = places.split_last_chunk()?;
        let [columns, rows] = self.axes.last_chunk()?.each_ref().map(Vec::len);
        let grid = layer.iter().zip(&self.axes).fold(0, |grid, (place, axis)| grid * axis.len() + place);
        Some((grid * rows + rows - 1 - row) * columns + column)
    }

    /// The reverse of [`Board::place`].
    pub fn coordinates(&self, mut place: usize) -> Vec<Term> {
        let (count, mut found) = (self.axes.len(), vec![Term::ANY; self.axes.len()]);
        for axis in [count - 2, count - 1].into_iter().chain((0..count - 2).rev()) {
            let (values, digit) = (&self.axes[axis], place % self.axes[axis].len());
            found[axis] = values[if axis == count - 1 { values.len() - 1 - digit } else { digit }];
            place /= values.len();
        }
        found
    }

    /// A fact's cell and mark.
    pub fn locate(&self, terms: &Terms, fact: Term) -> Option<(usize, usize)> {
        let mut arguments = terms.open(fact, self.name, self.axes.len() + self.mark_at.len())?.to_vec();
        let mark: Vec<_> = arguments.drain(self.mark_at.clone()).collect();
        Some((self.place(&arguments)?, self.marks.iter().position(|other| *other == mark)?))
    }

    /// `states` has the arguments of the family's facts, state by state.
    fn of(terms: &Terms, roles: &[Term], name: Term, states: &[Vec<&[Term]>]) -> Option<Self> {
        let arity = states.iter().flatten().next()?.len();
        let tuples = |at: Range<usize>| {
            let found: FxHashSet<_> = states.iter().flatten().map(|row| row[at.clone()].to_vec()).collect();
            let mut found: Vec<_> = found.into_iter().collect();
            let order = |&term: &Term| (terms.text(term).len(), terms.text(term));
            found.sort_by_cached_key(|tuple| tuple.iter().map(order).collect::<Vec<_>>());
            found
        };
        let values = |at: usize| tuples(at..at + 1).concat();
        let is_determined = |at: &Range<usize>| {
            let rest = |row: &&[Term]| [&row[..at.start], &row[at.end..]].concat();
            states.iter().all(|rows| rows.iter().map(rest).collect::<FxHashSet<_>>().len() == rows.len())
        };
        let is_named =
            |at: &Range<usize>| at.clone().all(|at| values(at).iter().any(|&value| terms.number(value).is_none()));
        let (pair, last) = (arity - 2..arity, arity - 1..arity);
        let ends: Vec<_> = [last.clone(), 0..1].into_iter().filter(is_determined).collect();
        let mark_at = match arity {
            2 => 0..0,
            4.. if is_named(&pair) && is_determined(&pair) => pair,
            _ => ends.iter().find(|at| is_named(at)).or(ends.first()).cloned().unwrap_or(last),
        };
        let axes: Vec<_> = (0..arity).filter(|at| !mark_at.contains(at)).map(values).collect();
        let is_axis =
            |axis: &Vec<Term>| axis.len() >= if arity > 2 { 2 } else { 3 } && !axis.iter().all(|it| roles.contains(it));
        let board = Self { name, marks: tuples(mark_at.clone()), mark_at, axes };
        // Facts that are seldom there, such as a check, read better in a list.
        let is_usual = 2 * states.iter().filter(|rows| !rows.is_empty()).count() >= states.len();
        let fits = is_usual && board.cells() <= MOST_CELLS && board.marks.len() <= MOST_MARKS;
        (fits && board.axes.last_chunk::<2>()?.iter().all(is_axis)).then_some(board)
    }
}

/// Rules that misbehave give what was seen before they did.
pub(crate) fn find_boards(game: &dyn Ruleset, machine: &StateMachine<dyn Backend>) -> Vec<Board> {
    let mut states = Vec::new();
    let _ = play_randomly(game, &*machine.backend, &mut states);
    let mut terms = machine.terms();
    states.iter().flatten().for_each(|&fact| terms.know(fact));
    let shape = |&fact: &Term| (terms.name(fact), terms.arguments(fact).len());
    let mut shapes: Vec<_> = states.iter().flatten().map(shape).filter(|shape| shape.1 >= 2).collect();
    shapes.sort();
    shapes.dedup();
    let each = shapes.into_iter().filter_map(|(name, arity)| {
        let rows = |facts: &Vec<Term>| facts.iter().filter_map(|&fact| terms.open(fact, name, arity)).collect();
        Board::of(&terms, &machine.theory.roles, name, &states.iter().map(rows).collect::<Vec<_>>())
    });
    each.collect()
}

fn play_randomly(game: &dyn Ruleset, backend: &dyn Backend, states: &mut Vec<Vec<Term>>) -> Result<(), Fault> {
    let (mut state, mut lists, mut random, mut facts) =
        (game.initial(), RoleMoves::default(), SmallRng::seed_from_u64(0), 0);
    while states.len() < MOST_STEPS && facts < MOST_FACTS {
        facts += states.push_mut(backend.facts(state.as_state())).len();
        game.role_moves(state.as_state(), &mut lists)?;
        let step = lists.random_step(&mut random);
        state = step.map_or(Ok(game.initial()), |step| game.successor(state.as_state(), step))?;
    }
    Ok(())
}
