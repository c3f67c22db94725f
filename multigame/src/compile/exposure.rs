//! Works out, once for a position, which changes to the board could give a threat a way.
//!
//! A way that is new after a move follows an old attempt up to some field that did not match a pattern, and now does.
//! For a king, that leaves its own moves and those of the pieces that are nearest to it on each line.

use std::collections::BTreeMap;

use super::code::{Code, Word};
use super::function::{Bits, Function};
use super::queries::Flow;
use super::registers::{Registers, Write};
use crate::geometry::Direction;
use crate::rules::{Op, Pattern, PieceSet, Stmt};

/// For each set of pieces that a threat looks for, the fields where it looks.
type Watched = BTreeMap<PieceSet, Bits>;

pub struct Exposure {
    pub threat: Stmt,
    /// Not zero if the threat has a way already.
    stands: Word,
    watched: Watched,
}

impl Function<'_, '_> {
    pub fn exposure(&mut self, threat: &Stmt, registers: &Registers) -> Exposure {
        let (finger, mut watched) =
            (self.forward_from_finger(&Stmt::nothing(), Direction::NORTH, registers), Watched::new());
        let ends = self.watch(threat, finger, &mut watched, registers);
        let ends = self.union(&ends);
        let stands = self.any(&ends);
        self.code.pin(&watched.values().flatten().copied().chain([stands]).collect::<Vec<_>>());
        Exposure { threat: threat.clone(), stands, watched }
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

    /// Runs the statement forward, and notes where it looks.
    fn watch(&mut self, statement: &Stmt, flow: Flow, watched: &mut Watched, registers: &Registers) -> Flow {
        match statement.op() {
            Op::Sequence(parts) => {
                return parts.iter().fold(flow, |flow, part| self.watch(part, flow, watched, registers));
            }
            Op::Either(choices) => {
                return choices.iter().fold(Flow::new(), |all, choice| {
                    let ends = self.watch(choice, flow.clone(), watched, registers);
                    self.merge(all, ends)
                });
            }
            Op::Test(body) => drop(self.watch(body, flow.clone(), watched, registers)),
            Op::Repeat { body, most, .. } if *most != Some(0) => {
                let earlier_rounds = Op::Repeat { body: body.clone(), least: 0, most: most.map(|most| most - 1) };
                let reached = self.forward(&earlier_rounds.into(), flow.clone(), registers);
                self.watch(body, reached, watched, registers);
            }
            Op::Find(Pattern::Pieces(pieces)) => drop(watched.insert(*pieces, self.all_fields())),
            Op::PointsAt(Pattern::Pieces(pieces)) => self.note_look(*pieces, &flow, watched),
            Op::Not(body) if let Op::PointsAt(Pattern::Pieces(pieces)) = body.op() => {
                self.note_look(PieceSet(!pieces.0), &flow, watched);
            }
            _ => {}
        }
        self.forward(statement, flow, registers)
    }

    fn note_look(&mut self, pieces: PieceSet, flow: &Flow, watched: &mut Watched) {
        let (fields, before) = (self.union(flow), watched.remove(&pieces).unwrap_or_else(|| self.no_fields()));
        watched.insert(pieces, self.combine(&before, Code::or, &fields));
    }
}
