//! Positional games: the players take turns to put a piece on an empty field, and the first to fill a line wins.

use std::collections::BTreeMap;

use plywood_game::{Payoff, Role};

use super::{Ground, Obstacle, require};
use crate::geometry::Field;
use crate::ground::{Atom, Cube, End, Formula, Term};
use crate::rules::{Ending, Piece, PieceSet};

const NOT_A_PLACEMENT: &str = "a move does something other than put the player's one kind of piece on one empty field";
const NOT_A_LINE: &str = "a win depends on something other than a set of fields that all have the player's piece";
const OTHER_END: &str = "a move can end the game other than by a win, or by a draw when it fills the board";
const NOT_FREE: &str = "whether a field can be played depends on more than whether it and the one under it are empty";

/// A positional game. It assumes that no line is complete unless the game has ended.
#[derive(Clone, Debug)]
pub struct Lines {
    /// What each player puts down.
    pub pieces: [Piece; 2],
    /// For each player, the sets of fields that win. They can have any shape, and none contains another.
    pub lines: [Vec<u64>; 2],
    /// Present if some fields must wait for others.
    pub gravity: Option<Gravity>,
    /// The result of a full board with no line.
    pub when_full: WhenFull,
}

/// What is known of the result of a full board with no line, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WhenFull {
    /// It is a draw.
    Draw,
    /// It depends only on who has filled it.
    Fixed,
    /// It depends on where the pieces are.
    Varies,
}

impl Lines {
    /// Whether each line of one player shares a field with each of the other's, so that only one can ever have a line.
    pub fn all_cross(&self) -> bool {
        self.lines[0].iter().all(|one| self.lines[1].iter().all(|other| one & other != 0))
    }
}

/// Some fields can be played only once the field under them is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gravity {
    /// Those fields.
    pub resting: u64,
    /// The rotation to the left that takes a field to the one above it.
    pub up: u32,
}

/// One player's moves.
struct Placements {
    piece: Piece,
    lines: Vec<u64>,
    /// For each field, the one that must be filled first.
    supports: BTreeMap<Field, Option<Field>>,
    /// If this player fills the board.
    when_full: WhenFull,
}

pub(super) fn find(ground: &mut Ground<'_>) -> Result<Lines, Obstacle> {
    let (first, second) = (placements(ground, Role(0))?, placements(ground, Role(1))?);
    require(first.piece != second.piece, "both players put down the same piece")?;
    require(first.supports == second.supports, "the players do not have the same fields to choose from")?;
    require(!first.lines.is_empty() || !second.lines.is_empty(), "no move says `win`")?;
    let mut gravity: Option<Gravity> = None;
    for (field, under) in first.supports.iter().filter_map(|(field, under)| Some((field.0, (*under)?.0))) {
        let step = i32::from(field) - i32::from(under);
        let gravity = gravity.get_or_insert(Gravity { resting: 0, up: step.rem_euclid(64) as u32 });
        require((u32::from(under) + gravity.up) % 64 == field.into() && step.abs() < 32, NOT_FREE)?;
        gravity.resting |= 1 << field;
    }
    let when_full = first.when_full.max(second.when_full);
    Ok(Lines { pieces: [first.piece, second.piece], lines: [first.lines, second.lines], gravity, when_full })
}

fn placements(ground: &mut Ground<'_>, role: Role) -> Result<Placements, Obstacle> {
    // For each field, when playing it goes on with the game, when it wins, and when it draws.
    let ends = [None, Some(End::Fixed(Ending::won_by(role))), Some(End::Fixed(Ending::DRAW))];
    let (mut fields, mut own) = (BTreeMap::<Field, [Formula; 3]>::new(), None);
    for (effect, &when) in &ground.sides[role.index()].ways {
        ground.require_plain(role, effect)?;
        let [(&field, cell)] = Vec::from_iter(&effect.cells)[..] else { return Err(Obstacle(NOT_A_PLACEMENT)) };
        let piece = cell.piece().filter(|&piece| piece != Piece::NONE).ok_or(Obstacle(NOT_A_PLACEMENT))?;
        require(*own.get_or_insert(piece) == piece, NOT_A_PLACEMENT)?;
        let end = ends.iter().position(|&end| end == effect.end).ok_or(Obstacle(OTHER_END))?;
        let known = &mut fields.entry(field).or_insert([Formula::FALSE; 3])[end];
        *known = ground.algebra.any([*known, when]);
    }
    require(fields.keys().copied().eq(ground.rules.geometry.playable.iter()), "some fields can never be played")?;
    let (piece, algebra) = (own.ok_or(Obstacle(NOT_A_PLACEMENT))?, &mut ground.algebra);
    let (mut supports, mut completions, mut lines) = (BTreeMap::new(), Vec::new(), Vec::new());
    let (board, mut last_draws) = (&ground.rules.geometry, Vec::new());
    for (field, [goes_on, wins, draws]) in fields {
        let [term] = &algebra.terms(goes_on)[..] else { return Err(Obstacle(NOT_FREE)) };
        require(term.cube.allowed(field, algebra.anything).only() == Some(Piece::NONE), NOT_A_PLACEMENT)?;
        let others = term.cube.without(1 << field.0);
        let under = others.fields().next();
        require(others == under.map_or(Cube::default(), |under| Cube::excluding(under, PieceSet(1))), NOT_FREE)?;
        supports.insert(field, under);
        let filled =
            board.playable.iter().filter(|&other| other != field).map(|other| Cube::excluding(other, PieceSet(1)));
        let is_last =
            algebra.any_term(vec![Term::new(filled.fold(Cube::default(), |all, it| all.and(&it)), Vec::new())]);
        let (last, atoms): (Vec<Atom>, Vec<Atom>) = term.atoms.iter().partition(|&&atom| atom == Atom::Not(is_last));
        let does_not_win = algebra.any_term(vec![Term::new(term.cube, atoms.clone())]);
        require(draws == if last.is_empty() { Formula::FALSE } else { algebra.and(does_not_win, is_last) }, OTHER_END)?;
        last_draws.push(!last.is_empty());
        let completes = match atoms[..] {
            [] => Formula::FALSE,
            [Atom::Not(completes)] => completes,
            _ => return Err(Obstacle(NOT_A_LINE)),
        };
        let is_open = algebra.any_term(vec![Term::new(term.cube, Vec::new())]);
        require(algebra.and(is_open, completes) == wins, NOT_A_LINE)?;
        let is_line = |it: &Term| it.atoms.is_empty() && it.cube.all_holding(piece, algebra.anything).is_some();
        let completes = algebra.terms(completes);
        require(completes.iter().all(|it| is_line(it) && it.cube.support() >> field.0 & 1 == 0), NOT_A_LINE)?;
        lines.extend(algebra.product(&completes, &algebra.holding(field, PieceSet(1 << piece.0))));
        completions.push((field, completes));
    }
    let lines = algebra.absorb(lines);
    for (field, completes) in completions {
        let mut through = lines.iter().filter(|line| line.cube.support() >> field.0 & 1 != 0);
        let always_wins =
            through.all(|it| algebra.covers(&completes, &Term::new(it.cube.without(1 << field.0), Vec::new())));
        require(always_wins, "whether a line wins depends on which of its fields is filled last")?;
    }
    let result = ground.end_without_moves(ground.rules.after(role)).map(|ending| ending.payoff(role));
    let when_full = match result {
        _ if !last_draws.contains(&false) => WhenFull::Draw,
        Some(Payoff::Draw | Payoff::Points(0)) => WhenFull::Draw,
        Some(_) => WhenFull::Fixed,
        None => WhenFull::Varies,
    };
    require(when_full == WhenFull::Draw || !last_draws.contains(&true), OTHER_END)?;
    Ok(Placements { piece, lines: lines.iter().map(|line| line.cube.support()).collect(), supports, when_full })
}
