//! Proof and disproof numbers, and how they fit into a result and into a table entry.

use plywood_table::Entry;

use crate::context::entry;
use crate::{Bound, Depth, Score, Value};

/// About how many positions must still be settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Effort(pub u32);

impl Effort {
    pub const NONE: Self = Self(0);
    /// Finite efforts stop growing here.
    pub const LARGEST: Self = Self(1 << 30);
    pub const ENDLESS: Self = Self(u32::MAX);
    const MANTISSA_BITS: u32 = 10;

    #[inline]
    pub fn finite(amount: u64) -> Self {
        Self(amount.clamp(1, Self::LARGEST.0.into()) as u32)
    }

    /// A floating-point number of 15 bits.
    #[inline]
    fn packed(self) -> Score {
        let exponent = self.0.max(1).ilog2().saturating_sub(Self::MANTISSA_BITS);
        Score::new(((exponent << Self::MANTISSA_BITS) + (self.0 >> exponent)) as i32)
    }

    #[inline]
    fn unpacked(packed: i16) -> Self {
        let packed = u64::from(packed.unsigned_abs());
        let exponent = (packed >> Self::MANTISSA_BITS).saturating_sub(1);
        Self::finite((packed - (exponent << Self::MANTISSA_BITS)) << exponent)
    }
}

/// How near the side to move is to reaching its goal, and to missing it for certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Standing {
    pub to_prove: Effort,
    pub to_refute: Effort,
    /// False if the answer counts a line as drawn only because it was too long to follow.
    pub is_sure: bool,
    /// As [`Bound::reach`].
    pub reach: u8,
}

impl Standing {
    #[inline]
    pub fn open(to_prove: Effort, to_refute: Effort) -> Self {
        Self { to_prove, to_refute, is_sure: true, reach: 0 }
    }

    #[inline]
    pub fn answered(yes: bool) -> Self {
        Self::open(Effort::NONE, Effort::ENDLESS).flipped(!yes)
    }

    /// The answer that a score gives to a question.
    #[inline]
    pub fn from_bound(bound: Bound, least: Score) -> Self {
        // A reach that was cut to fit cannot be counted down.
        Self {
            is_sure: bound.proven && bound.reach < u8::MAX,
            reach: bound.reach,
            ..Self::answered(bound.score >= least)
        }
    }

    /// Whether the goal is reached, once that is known.
    #[inline]
    pub fn answer(self) -> Option<bool> {
        (self.to_prove == Effort::NONE || self.to_refute == Effort::NONE).then_some(self.to_prove == Effort::NONE)
    }

    #[inline]
    pub fn flipped(self, flips: bool) -> Self {
        if flips { Self { to_prove: self.to_refute, to_refute: self.to_prove, ..self } } else { self }
    }

    /// As a job's result: the floor is minus the effort to prove, and the ceiling the effort to refute.
    #[inline]
    pub fn to_value(self) -> Value {
        let answer = Bound { score: Score::default(), proven: self.is_sure, reach: self.reach };
        match self.answer() {
            Some(true) => Value::at_least(answer),
            Some(false) => Value::at_most(answer),
            None => Value {
                floor: Bound::guessed(-self.to_prove.packed()),
                ceiling: Bound::guessed(self.to_refute.packed()),
            },
        }
    }

    pub fn from_value(Value { floor, ceiling }: Value) -> Self {
        let answered = |bound: Bound, yes| Self { is_sure: bound.proven, reach: bound.reach, ..Self::answered(yes) };
        match (floor.score.get(), ceiling.score.get()) {
            (0, _) => answered(floor, true),
            (_, 0) => answered(ceiling, false),
            (floor, ceiling) => Self::open(Effort::unpacked(floor), Effort::unpacked(ceiling)),
        }
    }

    /// The same in the table, where the entry that took more nodes counts as the deeper. `None` for an answer that
    /// does not hold on every path.
    #[inline]
    pub fn to_entry(self, nodes: u64) -> Option<Entry> {
        (self.is_sure && self.reach == 0).then(|| entry(self.to_value(), Depth::new(nodes.max(1).ilog2()), None, nodes))
    }

    #[inline]
    pub fn from_entry(Entry { floor, ceiling, .. }: Entry) -> Option<Self> {
        match (floor, ceiling) {
            (Some(floor), _) if floor.proven => Some(Self::answered(true)),
            (_, Some(ceiling)) if ceiling.proven => Some(Self::answered(false)),
            _ => Some(Self::open(Effort::unpacked(floor?.score), Effort::unpacked(ceiling?.score))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_effort_keeps_ten_bits_and_never_passes_for_an_answer() {
        for amount in (1..5_000).chain((13..=30).flat_map(|bits| [(1 << bits) - 1, 1 << bits])) {
            let standing = Standing::open(Effort(amount), Effort(1));
            let kept = Standing::from_entry(standing.to_entry(1).unwrap().pack().unpack()).unwrap();
            assert_eq!(kept, Standing::from_value(standing.to_value()));
            assert!(
                kept.answer().is_none() && (amount - amount / 1024..=amount).contains(&kept.to_prove.0),
                "{amount}"
            );
        }
    }

    #[test]
    fn an_answer_that_rests_on_the_path_is_reported_and_not_stored() {
        for yes in [false, true] {
            for standing in [
                Standing { reach: 2, ..Standing::answered(yes) },
                Standing { is_sure: false, ..Standing::answered(yes) },
            ] {
                assert_eq!((Standing::from_value(standing.to_value()), standing.to_entry(1)), (standing, None));
            }
        }
    }
}
