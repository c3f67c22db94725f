//! How long a game can last: a measure of the board that every move lowers.

use plywood_game::Role;

use super::{Ground, Obstacle};
use crate::geometry::Field;
use crate::ground::{Atom, Effect, Formula, MOST_PIECES, Term};
use crate::rules::Piece;

type Weights = [[u16; 64]; MOST_PIECES];

/// What every move uses up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Empty fields.
    EmptyFields,
    /// Pieces.
    Pieces,
    /// The steps that pieces have left, since none can come back to a field.
    Steps,
}

/// The moves that are left are at most the sum of the weights, divided by `per_move`, plus `spare`.
#[derive(Clone, Debug)]
pub struct Length {
    /// What the weights measure.
    pub measure: Measure,
    /// A piece, some fields, and what it weighs on each of them.
    pub weights: Vec<(Piece, u64, u16)>,
    /// The least by which a move lowers the sum.
    pub per_move: u16,
    /// One, if a move that ends the game need not lower it.
    pub spare: u16,
    /// There can also be passes, though never two in a row.
    pub has_passes: bool,
}

pub(super) fn find(ground: &mut Ground<'_>) -> Result<Length, Obstacle> {
    let has_passes = ground.sides.iter().any(|side| side.ways.keys().any(is_pass));
    super::require(!has_passes || passes_end(ground), "the players may be able to pass for ever")?;
    let each_piece = |weight: fn(usize) -> bool| Some(std::array::from_fn(|piece| [weight(piece).into(); 64]));
    let measures = [
        (Measure::EmptyFields, each_piece(|piece| piece == 0)),
        (Measure::Pieces, each_piece(|piece| piece != 0)),
        (Measure::Steps, steps(ground)),
    ];
    let length = measures.into_iter().find_map(|(measure, weights)| {
        let weights = weights?;
        let (going_on, ending) = (least_fall(ground, &weights, false), least_fall(ground, &weights, true));
        let per_move = going_on.unwrap_or(1);
        let spare = ending.is_some_and(|fall| fall < per_move).into();
        let per_move = u16::try_from(per_move).ok().filter(|&fall| fall > 0)?;
        Some(Length { measure, weights: grouped(ground, &weights), per_move, spare, has_passes })
    });
    length.ok_or(Obstacle("not every move fills a field, or removes a piece, or takes one where it cannot return from"))
}

fn is_pass(effect: &Effect) -> bool {
    effect.cells.is_empty() && effect.end.is_none()
}

/// Whether a pass hands the turn to a player who cannot pass.
fn passes_end(Ground { algebra, sides, .. }: &mut Ground<'_>) -> bool {
    let passes = |role: usize| sides[role].ways.iter().filter(|(effect, _)| is_pass(effect));
    let hands_over = |role: usize| passes(role).all(|(it, _)| it.variables.is_empty() && it.next != Role(role as u8));
    let [first, second] = [0, 1].map(|role| algebra.any(passes(role).map(|(_, &when)| when)));
    let (first, second) = (algebra.terms(first), algebra.terms(second));
    let mut denied: Vec<&Atom> = first.first().map_or(Vec::new(), |term| term.atoms.iter().collect());
    denied.retain(|atom| first.iter().all(|term| term.atoms.contains(atom)));
    let mut contradicts = |atom: &Atom| match *atom {
        Atom::Not(denied) => second.iter().all(|term| algebra.covers(&algebra.terms(denied), term)),
        Atom::Compare(..) => false,
    };
    hands_over(0)
        && hands_over(1)
        && (first.is_empty() || second.is_empty() || denied.into_iter().any(&mut contradicts))
}

/// The least by which the moves that end the game, or else the others, lower the sum of the weights.
fn least_fall(Ground { algebra, sides, .. }: &Ground<'_>, weights: &Weights, is_ending: bool) -> Option<i32> {
    let can_follow =
        |field, before, holds: Formula| algebra.terms(holds).iter().any(|it| it.cube.allows(field, before));
    let fall = |effect: &Effect, term: &Term| {
        let each = effect.cells.iter().map(|(&field, cell)| {
            let weight = |piece: Piece| i32::from(weights[piece.index()][field.index()]);
            let falls = term.cube.allowed(field, algebra.anything).iter().flat_map(|before| {
                let after = algebra.anything.iter().filter(move |it| can_follow(field, before, cell.0[it.index()]));
                after.map(move |after| weight(before) - weight(after))
            });
            falls.min().unwrap_or(0)
        });
        each.sum::<i32>()
    };
    let ways = sides.iter().flat_map(|side| &side.ways).filter(|(it, _)| it.end.is_some() == is_ending && !is_pass(it));
    ways.filter_map(|(effect, &when)| algebra.terms(when).iter().map(|term| fall(effect, term)).min()).min()
}

/// For each piece and field, the most moves that can take the piece on from there. `None` if there is no most.
fn steps(Ground { algebra, sides, rules }: &Ground<'_>) -> Option<Weights> {
    let mut edges: Vec<[(Piece, Field); 2]> = Vec::new();
    for (effect, &when) in sides.iter().flat_map(|side| &side.ways).filter(|(effect, _)| effect.end.is_none()) {
        let cells =
            effect.cells.iter().map(|(&field, cell)| Some((cell.piece()?, field))).collect::<Option<Vec<_>>>()?;
        let (emptied, filled): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| cell.0 == Piece::NONE);
        for (&to, term) in filled.iter().flat_map(|to| algebra.terms(when).to_vec().into_iter().map(move |it| (to, it)))
        {
            let lifted =
                emptied.iter().filter_map(|&(_, from)| Some((term.cube.allowed(from, algebra.anything).only()?, from)));
            let owner = |piece: Piece| rules.pieces[piece.index()].owner;
            edges.extend(lifted.filter(|from| owner(from.0) == owner(to.0)).map(|from| [from, to]));
        }
    }
    edges.sort_unstable();
    edges.dedup();
    let mut weights: Weights = [[0; 64]; MOST_PIECES];
    for _ in 0..=64 * MOST_PIECES {
        let before = weights;
        for &[(piece, from), (moved, to)] in &edges {
            let weight = &mut weights[piece.index()][from.index()];
            *weight = (*weight).max(before[moved.index()][to.index()] + 1);
        }
        if weights == before {
            return Some(weights);
        }
    }
    None
}

fn grouped(Ground { rules, algebra, .. }: &Ground<'_>, weights: &Weights) -> Vec<(Piece, u64, u16)> {
    let each = algebra.anything.iter().flat_map(|piece| (0..u16::BITS).map(move |bit| (piece, 1 << bit)));
    let fields = |piece: Piece, weight: u16| {
        let heavy = rules.geometry.playable.iter().filter(|it| weights[piece.index()][it.index()] & weight != 0);
        heavy.map(|field| 1u64 << field.0).sum()
    };
    each.map(|(piece, weight)| (piece, fields(piece, weight), weight)).filter(|it| it.1 != 0).collect()
}
