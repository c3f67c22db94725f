//! Operations on sets of fields in generated code.

use super::code::{Code, Word};
use super::function::{Bits, Function};
use super::registers::Registers;
use crate::geometry::{Field, Fields, Offset};
use crate::rules::{Comparison, Pattern, PieceSet};

pub fn is_empty(set: &Bits) -> bool {
    set.iter().all(|&word| word == Word::ZERO)
}

impl<'f> Function<'f, '_> {
    pub fn constant(&self, fields: &Fields) -> Bits {
        fields.0[..self.layout.words_per_plane].iter().map(|&word| Word::Known(word)).collect()
    }

    pub fn no_fields(&self) -> Bits {
        self.constant(&Fields::default())
    }

    pub fn all_fields(&self) -> Bits {
        self.constant(&self.rules.geometry.playable)
    }

    pub fn combine(&mut self, a: &Bits, operation: fn(&mut Code<'f>, Word, Word) -> Word, b: &Bits) -> Bits {
        a.iter().zip(b).map(|(&a, &b)| operation(&mut self.code, a, b)).collect()
    }

    /// A word that is zero exactly when the set is empty.
    pub fn any(&mut self, set: &Bits) -> Word {
        set.iter().fold(Word::ZERO, |all, &word| self.code.or(all, word))
    }

    pub fn size(&mut self, set: &Bits) -> Word {
        set.iter().fold(Word::ZERO, |sum, &word| {
            let count = self.code.count_ones(word);
            self.code.add(sum, count)
        })
    }

    /// The set if the condition is not zero, and otherwise no fields.
    pub fn only_if(&mut self, condition: Word, set: &Bits) -> Bits {
        set.iter().map(|&word| self.code.select(condition, word, Word::ZERO)).collect()
    }

    /// The set that holds just this field.
    pub fn just(&mut self, field: Word) -> Bits {
        let bit = self.code.shift_left(Word::Known(1), field);
        let everywhere = self.all_fields();
        if let [all] = everywhere[..] {
            return vec![bit.within(all.may_be_set())];
        }
        let word = self.code.shift(field, -6);
        let each = everywhere.iter().zip(0..).map(|(all, index)| {
            let is_here = self.code.compare(Comparison::Equal, word, Word::Known(index));
            self.code.select(is_here, bit, Word::ZERO).within(all.may_be_set())
        });
        each.collect()
    }

    /// 1 if the set holds the field, and otherwise 0.
    pub fn contains(&mut self, set: &Bits, field: Word) -> Word {
        let index = self.code.shift(field, -6);
        let word = set.iter().zip(0..).skip(1).fold(set[0], |chosen, (&word, at)| {
            let is_here = self.code.compare(Comparison::Equal, index, Word::Known(at));
            self.code.select(is_here, word, chosen)
        });
        let shifted = self.code.shift_right(word, field);
        self.code.and(shifted, Word::Known(1))
    }

    /// How far an offset moves a field's number.
    pub fn distance(&self, offset: Offset) -> i32 {
        offset.east + offset.north * self.rules.geometry.columns() as i32
    }

    /// Shifts the bits, with no regard for the edges of the board.
    pub fn shifted(&mut self, set: &Bits, offset: Offset) -> Bits {
        let distance = self.distance(offset);
        let each = (0..set.len() as i32).map(|to| {
            set.iter().zip(0..).fold(Word::ZERO, |all, (&word, from)| {
                let part = self.code.shift(word, distance + 64 * (from - to));
                self.code.or(all, part)
            })
        });
        each.collect()
    }

    /// Moves each field by an offset, and drops those that leave the board.
    pub fn moved(&mut self, set: &Bits, offset: Offset) -> Bits {
        let board = &self.rules.geometry;
        let arrivals = self.constant(&board.playable.iter().filter_map(|field| board.moved(field, offset)).collect());
        let shifted = self.shifted(set, offset);
        self.combine(&shifted, Code::and, &arrivals)
    }

    /// Extends the fields by whole strides through `open`, doubling the distance at each stage (Kogge and Stone).
    pub fn slide(&mut self, mut fields: Bits, mut open: Bits, stride: Offset) -> Bits {
        let board = &self.rules.geometry;
        let room = |side: usize, step: i32| (side as i32 - 1).checked_div(step.abs());
        let longest =
            [room(board.columns(), stride.east), room(board.rows(), stride.north)].into_iter().flatten().min();
        for length in (0..).map(|stage| 1 << stage).take_while(|&length| length <= longest.unwrap_or(0)) {
            let (further, open_behind) =
                (self.shifted(&fields, stride.times(length)), self.shifted(&open, stride.times(length)));
            let further = self.combine(&further, Code::and, &open);
            fields = self.combine(&fields, Code::or, &further);
            open = self.combine(&open, Code::and, &open_behind);
        }
        fields
    }

    /// The fields reached from field `start` by whole strides through `open`, on a board that fits in a word. From 64
    /// there are none.
    pub fn ray(&mut self, start: Word, open: Word, stride: Offset) -> Word {
        let (board, distance) = (&self.rules.geometry, self.distance(stride));
        let ray_from = |field| {
            std::iter::successors(Some(field), |&field| board.moved(field, stride)).skip(1).collect::<Fields>().0[0]
        };
        let rays: Vec<u64> =
            (0..=64).map(Field).map(|field| if field.index() < board.size() { ray_from(field) } else { 0 }).collect();
        let reachable = rays.iter().fold(0, |all, ray| all | ray);
        let ray = self.look_up_in(rays, start).within(reachable);
        let blockers = self.code.and_not(ray, open);
        let blocked = if distance > 0 {
            let negated = self.code.subtract(Word::ZERO, blockers);
            self.code.or(negated, blockers)
        } else {
            let zeros = self.code.leading_zeros(blockers);
            let below = self.code.shift_right(Word::Known(u64::MAX), zeros);
            self.code.select(blockers, below, Word::ZERO)
        };
        self.code.and_not(ray, blocked)
    }

    /// The fields of `within` that match a pattern.
    pub fn matching(&mut self, pattern: &Pattern, within: &Bits, registers: &Registers) -> Bits {
        let matches = match pattern {
            Pattern::Pieces(pieces) => return self.holding(*pieces, within, registers),
            Pattern::Region(fields) => self.constant(fields),
            Pattern::Mark(mark) => self.just(registers.marks[mark.0]),
            Pattern::Misplaced => {
                let different = self.off_target(registers);
                self.holding(PieceSet(self.rules.anything().0 & !1), &different, registers)
            }
        };
        self.combine(within, Code::and, &matches)
    }

    /// The fields that do not hold what a puzzle's target has there.
    pub fn off_target(&mut self, registers: &Registers) -> Bits {
        let target = self.rules.target().unwrap_or_default();
        registers.planes.iter().enumerate().fold(self.no_fields(), |all, (index, plane)| {
            let wanted = self.constant(&self.layout.plane_of(target, index));
            let different = self.combine(plane, Code::xor, &wanted);
            self.combine(&all, Code::or, &different)
        })
    }

    /// The set of the pieces is built apart from `within`, so that its uses share it.
    fn holding(&mut self, pieces: PieceSet, within: &Bits, registers: &Registers) -> Bits {
        let formula = self.layout.formula(pieces);
        let mut union = self.no_fields();
        for term in formula.terms {
            let planes = |wanted: u8| (0..self.layout.planes).filter(move |plane| wanted >> plane & 1 != 0);
            let (set, clear) = (planes(term.value), planes(term.care & !term.value));
            let with =
                set.fold(self.all_fields(), |all, plane| self.combine(&all, Code::and, &registers.planes[plane]));
            let matches = clear.fold(with, |all, plane| self.combine(&all, Code::and_not, &registers.planes[plane]));
            union = self.combine(&union, Code::or, &matches);
        }
        self.combine(within, if formula.negated { Code::and_not } else { Code::and }, &union)
    }
}
