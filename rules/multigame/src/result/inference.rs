//! The result of a board, from every move that could have led to it.

use plywood_game::{Fault, Role};

use super::outline::{Outline, split};
use crate::geometry::{Direction, Field};
use crate::interpreter::Interpreter;
use crate::position::Position;
use crate::rules::{Ending, Piece, Rules, Stmt};

/// Taking back one piece's move can give more boards than are worth trying.
const MOST_PREDECESSORS: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Inferred {
    /// `None` is a game that goes on.
    Certain(Option<Ending>),
    /// It depends on the last move.
    Ambiguous,
}

/// The positions that the moves from a position lead to.
pub(crate) type Successors<'a> = &'a dyn Fn(&Position) -> Vec<Position>;

/// The result that a board has if its text states none.
pub(crate) fn infer(rules: &Rules, position: &Position, successors: Successors<'_>) -> Result<Inferred, Fault> {
    let position = unended(rules, position);
    if position.ending.is_some() || position == Position::initial(rules) {
        return Ok(Inferred::Certain(position.ending));
    }
    let (mover, other) = (position.mover, rules.after(position.mover));
    let by = |role: Role| {
        Outline::of(rules, &rules.sides[role.index()].main).map(|outline| LastMove { rules, role, outline })
    };
    let after_other = by(other).map_or(Ok(Inferred::Certain(None)), |last| last.result(&position, successors))?;
    let Some(own) = by(mover).filter(|_| mover != other) else { return Ok(after_other) };
    let after_own = own.result(&position, successors)?;
    Ok(match after_own {
        // People often give the winner as the side to move.
        Inferred::Certain(Some(ending))
            if after_other == Inferred::Certain(None)
                && (own.outline.may_move_again || ending == Ending::won_by(mover))
                && own.has_surely_ended(&position, ending)? =>
        {
            after_own
        }
        _ if own.outline.may_move_again && after_own != after_other => Inferred::Ambiguous,
        _ => after_other,
    })
}

/// What release 0.1 took a board's result to be: the first ending that a piece gives as the last to have moved.
pub(crate) fn stored_result(rules: &Rules, position: &Position) -> Result<Option<Ending>, Fault> {
    let position = unended(rules, position);
    let by = |role: Role| {
        let closing = Stmt::sequence(split(&rules.sides[role.index()].main, Stmt::changes_board).1.to_vec());
        let owner = |field: &Field| rules.pieces[position.cells[field.index()].index()].owner;
        let owns_pieces = rules.pieces.iter().any(|piece| piece.owner == Some(role));
        let fingers = rules.geometry.playable.iter().filter(|field| !owns_pieces || owner(field) == Some(role));
        let mut each = fingers.map(|it| Interpreter::new(rules).ending(&closing, &position, it, Direction::NORTH));
        each.find_map(Result::transpose).transpose()
    };
    if position.ending.is_some() || position == Position::initial(rules) {
        return Ok(position.ending);
    }
    Ok(by(rules.after(position.mover))?.or(by(position.mover)?.filter(|&it| it == Ending::won_by(position.mover))))
}

fn unended(rules: &Rules, position: &Position) -> Position {
    let mut position = Position { ending: None, ..position.clone() };
    position.end_at_target(rules);
    position
}

/// The moves of a role that may have moved last.
struct LastMove<'r> {
    rules: &'r Rules,
    role: Role,
    outline: Outline,
}

impl LastMove<'_> {
    fn result(&self, position: &Position, successors: Successors<'_>) -> Result<Inferred, Fault> {
        if !self.outline.ends_early {
            let mut results = Vec::new();
            let count = if self.outline.reads_finger { usize::MAX } else { 1 };
            for finger in self.fingers(position).take(count) {
                results.extend(self.closed_from(position, finger)?);
                results.dedup();
            }
            match results.iter().flatten().next() {
                None => return Ok(Inferred::Certain(None)),
                Some(&ending) if results.len() == 1 || self.has_surely_ended(position, ending)? => {
                    return Ok(Inferred::Certain(Some(ending)));
                }
                Some(_) => {}
            }
        }
        Ok(match self.results_by_taking_back(position, successors).as_deref() {
            Some([]) => Inferred::Certain(None),
            Some(&[only]) => Inferred::Certain(only),
            _ => Inferred::Ambiguous,
        })
    }

    fn fingers(&self, position: &Position) -> impl Iterator<Item = Field> {
        self.rules.geometry.playable.iter().filter(|field| self.outline.under.contains(position.cells[field.index()]))
    }

    /// What each closing makes of the board, with the finger on this field.
    fn closed_from(&self, position: &Position, finger: Field) -> Result<Vec<Option<Ending>>, Fault> {
        let starts = self.outline.closings.iter().flat_map(|it| self.outline.directions.iter().map(move |to| (it, to)));
        starts.map(|(closing, to)| Interpreter::new(self.rules).ending(closing, position, finger, to)).collect()
    }

    /// Whether the board has a pattern, such as a line, that ended the game whichever of its pieces came last.
    fn has_surely_ended(&self, position: &Position, ending: Ending) -> Result<bool, Fault> {
        let ends = |board: &Position, finger: Field| {
            let is_finger = self.outline.under.contains(board.cells[finger.index()]);
            Ok::<_, Fault>(is_finger && self.closed_from(board, finger)?.iter().all(|&it| it == Some(ending)))
        };
        let with = |board: &Position, field: Field, piece: Piece| {
            let mut board = board.clone();
            board.cells[field.index()] = piece;
            board
        };
        let mut fingers = self.fingers(position).filter(|&finger| ends(position, finger) == Ok(true));
        let Some(finger) = fingers.next().filter(|_| !self.outline.changes.places_elsewhere) else { return Ok(false) };
        let (mut pattern, fields) = (position.clone(), self.rules.geometry.playable);
        for field in fields.iter() {
            let without = with(&pattern, field, Piece::NONE);
            if without != pattern && ends(&without, finger)? {
                pattern = without;
            }
        }
        let mut is_new = false;
        for field in fields.iter() {
            let piece = pattern.cells[field.index()];
            if piece != Piece::NONE {
                is_new |= self.rules.layout[field.index()] != piece;
                if !ends(&pattern, field)? {
                    return Ok(false);
                }
            } else if self.outline.changes.removes {
                // A pattern that a piece can spoil is also completed when that piece leaves.
                for piece in self.rules.anything().iter() {
                    if !ends(&with(&pattern, field, piece), finger)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(is_new)
    }

    /// The different results of the moves that lead to this board, where a move changes two fields at most.
    fn results_by_taking_back(&self, position: &Position, successors: Successors<'_>) -> Option<Vec<Option<Ending>>> {
        let (rules, changes) = (self.rules, self.outline.changes);
        let (fields, kinds) = (rules.geometry.playable, rules.anything().iter().count());
        let sources: Vec<_> = fields.iter().filter(|field| position.cells[field.index()] == Piece::NONE).collect();
        let is_simple = !changes.places_elsewhere && changes.emptied < 2 && rules.variables.is_empty();
        if !is_simple {
            return None;
        }
        let made: Vec<_> = rules.sides.iter().filter_map(|side| Outline::of(rules, &side.main)).collect();
        let count = |cells: &[Piece], piece: Piece| cells.iter().filter(|&&cell| cell == piece).count();
        // There is no second king to have been taken.
        let is_possible = |board: &Position, piece: Piece| {
            piece == Piece::NONE
                || made.iter().any(|outline| outline.changes.made.contains(piece))
                || count(&board.cells, piece) <= count(&rules.layout, piece).max(count(&position.cells, piece))
        };
        let (mut results, mut tries) = (Vec::new(), 0);
        for (field, was) in self.last_fields(position).flat_map(|it| (0..kinds as u8).map(move |was| (it, Piece(was))))
        {
            let mut board = Position { mover: self.role, clock: 0, ..position.clone() };
            let now = std::mem::replace(&mut board.cells[field.index()], was);
            // A piece that was made may have been another before it moved.
            let moved = rules.anything().iter().filter(|&it| it == now || changes.made.contains(now));
            let lifted = moved.flat_map(|piece| sources.iter().map(move |&source| (source, piece)));
            let lifted =
                lifted.filter(|&(source, piece)| changes.emptied > 0 && source != field && piece != Piece::NONE);
            for lifted in lifted.map(Some).chain([None]) {
                let mut before = board.clone();
                lifted.into_iter().for_each(|(source, piece)| before.cells[source.index()] = piece);
                if is_possible(&before, was) && lifted.is_none_or(|(_, piece)| is_possible(&before, piece)) {
                    tries += 1;
                    (tries < MOST_PREDECESSORS).then_some(())?;
                    for after in successors(&before).iter().filter(|after| after.cells == position.cells) {
                        results.extend((!results.contains(&after.ending)).then_some(after.ending));
                    }
                }
            }
        }
        Some(results)
    }

    /// The fields where the last change may have been.
    fn last_fields(&self, position: &Position) -> impl Iterator<Item = Field> {
        let may_be_empty = self.outline.changes.made.contains(Piece::NONE) || self.outline.changes.emptied == 0;
        self.rules.geometry.playable.iter().filter(move |it| may_be_empty || position.cells[it.index()] != Piece::NONE)
    }
}
