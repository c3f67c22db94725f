//! Works out, once for a position, which changes to the board could give a threat a way.
//!
//! A way that is new after a move follows an old attempt up to some field that did not match a pattern, and now does.
//! Most moves only empty fields or put the mover's pieces on them. For those, the attempt must also be able to succeed
//! if every later pattern for such things matched. For a king, that leaves its own moves, and those of the nearest piece
//! on each line that has an enemy slider on it.

use std::collections::BTreeMap;

use plywood_game::Role;

use super::code::{Code, Word};
use super::function::{Bits, Function};
use super::queries::Flow;
use super::registers::{Registers, Write};
use crate::geometry::Direction;
use crate::rules::{Op, Pattern, Piece, PieceSet, Stmt};

pub struct Exposure {
    pub threat: Stmt,
    /// Not zero if the threat has a way already.
    stands: Word,
    /// What the mover's moves mostly put on fields.
    usual: PieceSet,
    /// For each set of pieces that the threat looks for, the fields where one could help it.
    watched: BTreeMap<PieceSet, Bits>,
}

impl Function<'_, '_> {
    pub fn exposure(&mut self, threat: &Stmt, mover: Role, registers: &Registers) -> Exposure {
        let own = self.rules.anything().iter().filter(|piece| self.rules.pieces[piece.index()].owner == Some(mover));
        let usual = own.chain([Piece::NONE]).collect();
        let mut exposure = Exposure { threat: threat.clone(), stands: Word::ZERO, usual, watched: BTreeMap::new() };
        let finger = self.forward_from_finger(&Stmt::nothing(), Direction::NORTH, registers);
        let ends = self.watch(threat, &[], finger, &mut exposure, registers);
        let ends = self.union(&ends);
        exposure.stands = self.any(&ends);
        self.code.pin(&exposure.watched.values().flatten().copied().chain([exposure.stands]).collect::<Vec<_>>());
        exposure
    }

    /// Zero only if the threat has no way after the writes.
    pub fn may_threaten(&mut self, exposure: &Exposure, writes: &[Write]) -> Word {
        let mut doubt = exposure.stands;
        for write in writes {
            for (_, fields) in exposure.watched.iter().filter(|(pieces, _)| pieces.meets(write.new)) {
                let disturbed = self.combine(fields, Code::and, &write.fields);
                let disturbed = self.any(&disturbed);
                doubt = self.code.or(doubt, disturbed);
            }
        }
        doubt
    }

    /// Runs the statement forward, and notes where it looks. A way that helps the threat goes on through `rest`.
    fn watch(
        &mut self,
        statement: &Stmt,
        rest: &[Stmt],
        flow: Flow,
        exposure: &mut Exposure,
        registers: &Registers,
    ) -> Flow {
        match statement.op() {
            Op::Sequence(parts) => {
                return parts.iter().enumerate().fold(flow, |flow, (index, part)| {
                    self.watch(part, &[&parts[index + 1..], rest].concat(), flow, exposure, registers)
                });
            }
            Op::Either(choices) => {
                return choices.iter().fold(Flow::new(), |all, choice| {
                    let ends = self.watch(choice, rest, flow.clone(), exposure, registers);
                    self.merge(all, ends)
                });
            }
            Op::Test(body) => drop(self.watch(body, &[], flow.clone(), exposure, registers)),
            Op::Repeat { body, most, .. } if *most != Some(0) => {
                let others = Stmt::from(Op::Repeat { body: body.clone(), least: 0, most: most.map(|most| most - 1) });
                let reached = self.forward(&others, flow.clone(), registers);
                self.watch(body, &[&[others], rest].concat(), reached, exposure, registers);
            }
            Op::Find(Pattern::Pieces(pieces)) => drop(exposure.watched.insert(*pieces, self.all_fields())),
            _ if let Some(pieces) = self.wanted_under_the_finger(statement) => {
                let helpful = if pieces.meets(exposure.usual) {
                    let rest = self.at_best(&Stmt::sequence(rest.to_vec()), exposure.usual);
                    self.starts_in(&rest, flow.clone(), registers)
                } else {
                    // The fields noted for other patterns count on there being no more of these.
                    self.all_fields()
                };
                let before = exposure.watched.remove(&pieces).unwrap_or_else(|| self.no_fields());
                let either =
                    if helpful == self.all_fields() { helpful } else { self.combine(&before, Code::or, &helpful) };
                exposure.watched.insert(pieces, either);
            }
            _ => {}
        }
        self.forward(statement, flow, registers)
    }

    /// The statement, with every pattern that allows one of `pieces` matching everywhere.
    fn at_best(&self, statement: &Stmt, pieces: PieceSet) -> Stmt {
        let each = |parts: &[Stmt]| parts.iter().map(|part| self.at_best(part, pieces)).collect::<Vec<_>>();
        match statement.op() {
            Op::Sequence(parts) => Stmt::sequence(each(parts)),
            Op::Either(choices) => Op::Either(each(choices)).into(),
            Op::Test(body) => Op::Test(self.at_best(body, pieces)).into(),
            Op::Repeat { body, least, most } => {
                Op::Repeat { body: self.at_best(body, pieces), least: *least, most: *most }.into()
            }
            Op::Find(Pattern::Pieces(_)) => Op::Find(Pattern::Pieces(self.rules.anything())).into(),
            _ if self.wanted_under_the_finger(statement).is_some_and(|wanted| wanted.meets(pieces)) => Stmt::nothing(),
            _ => statement.clone(),
        }
    }

    fn wanted_under_the_finger(&self, statement: &Stmt) -> Option<PieceSet> {
        match statement.op() {
            Op::PointsAt(Pattern::Pieces(pieces)) => Some(*pieces),
            Op::Not(body) if let Op::PointsAt(Pattern::Pieces(pieces)) = body.op() => {
                Some(PieceSet(self.rules.anything().0 & !pieces.0))
            }
            _ => None,
        }
    }
}
