//! Generates the search for a motif, such as four in a row, over the whole board.

use std::collections::BTreeSet;

use super::code::{Code, Word};
use super::function::{Bits, Function};
use super::registers::{Descent, Registers, Write};
use crate::geometry::Offset;
use crate::rules::{Motif, Piece, PieceSet};

/// A field of a motif that must hold something.
type Cell = (Offset, PieceSet);

fn demands(motif: &Motif) -> Vec<Cell> {
    motif.0.iter().filter_map(|&(offset, pieces)| Some((offset, pieces?))).collect()
}

fn is_translation(one: &[Cell], other: &[Cell]) -> bool {
    let distance = other[0].0.minus(one[0].0);
    one.iter().zip(other).all(|(one, other)| (one.0.plus(distance), one.1) == *other)
}

impl Function<'_, '_> {
    /// Not zero if the board shows one of the motifs.
    pub fn has_motif(&mut self, motifs: &BTreeSet<Motif>, registers: &Registers) -> Word {
        let takes_no_part = |old: PieceSet| !motifs.iter().flat_map(demands).any(|cell| cell.1.meets(old));
        if let Some(Descent { parent, writes }) = &registers.descent
            && let [Write { fields, is_one_field: true, old, new }] = &writes[..]
            && let Some(piece) = new.only()
            && takes_no_part(*old)
        {
            // All but the last operation is the same for every child, so Cranelift lifts it out of their loop.
            let parent = Registers { planes: parent.clone(), descent: None, ..registers.clone() };
            let (already, completing) = (self.has_motif(motifs, &parent), self.completing(motifs, piece, &parent));
            let everywhere = self.only_if(already, &self.all_fields());
            let decisive = self.combine(&completing, Code::or, &everywhere);
            let hit = self.combine(&decisive, Code::and, fields);
            return self.any(&hit);
        }
        motifs.iter().fold(Word::ZERO, |any, motif| {
            let cells = demands(motif);
            let (found, room) = (self.placements(&cells, cells[0].0, registers), self.room_for(motif, cells[0].0));
            let found = self.combine(&found, Code::and, &room);
            let found = self.any(&found);
            self.code.or(any, found)
        })
    }

    /// The fields where `piece` is all that one of the motifs lacks.
    fn completing(&mut self, motifs: &BTreeSet<Motif>, piece: Piece, registers: &Registers) -> Bits {
        let mut completing = self.no_fields();
        for motif in motifs {
            let cells = demands(motif);
            for (index, &(gap, _)) in cells.iter().enumerate().filter(|(_, cell)| cell.1.contains(piece)) {
                let sides = [&cells[..index], &cells[index + 1..]].into_iter().filter(|side| !side.is_empty());
                let gaps = sides.fold(self.room_for(motif, gap), |gaps, side| {
                    let found = self.placements(side, gap, registers);
                    self.combine(&gaps, Code::and, &found)
                });
                completing = self.combine(&completing, Code::or, &gaps);
            }
        }
        completing
    }

    /// The fields that are at `anchor` when all the cells match, with no regard for the edges of the board.
    fn placements(&mut self, cells: &[Cell], anchor: Offset, registers: &Registers) -> Bits {
        let first = cells[0].0;
        let found = if let [(_, pieces)] = cells {
            self.holding(*pieces, &self.all_fields(), registers)
        } else {
            // The halves of a row are the same set at two distances, and Cranelift works it out once.
            let half = cells.len() / 2;
            let is_doubled = cells.len().is_multiple_of(2) && is_translation(&cells[..half], &cells[half..]);
            let (front, back) = cells.split_at(if is_doubled { half } else { cells.len() - 1 });
            let [front, back] = [front, back].map(|part| self.placements(part, first, registers));
            self.combine(&front, Code::and, &back)
        };
        self.shifted(&found, anchor.minus(first))
    }

    /// The fields that can be at `anchor` with the whole motif on the board.
    fn room_for(&mut self, motif: &Motif, anchor: Offset) -> Bits {
        motif.0.iter().fold(self.all_fields(), |room, (offset, _)| {
            self.combine(&room, Code::and, &self.departures(offset.minus(anchor)))
        })
    }
}
