//! A bit for each lane, and random numbers in that form.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

pub(super) const WORDS: usize = 8;

/// The games that are played at once.
pub(crate) const LANES: usize = 64 * WORDS;

/// The most bits that a rank can have.
const RANK_BITS: usize = 32;

#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(C, align(64))]
pub(super) struct Vector(pub [u64; WORDS]);

impl Vector {
    pub const ZEROS: Self = Self([0; WORDS]);
    pub const ONES: Self = Self([!0; WORDS]);

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.into_iter().fold(0, |any, word| any | word) != 0
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.into_iter().map(|word| u64::from(word.count_ones())).sum()
    }

    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

impl PartialEq for Vector {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        !(*self ^ *other).any()
    }
}

macro_rules! bitwise {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    )*};
}

bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Vector {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ONES
    }
}

/// Eight of Blackman and Vigna's xoshiro256++ generators, side by side.
pub(super) struct VectorRng([Vector; 4]);

impl VectorRng {
    pub fn new(seed: u64) -> Self {
        let mut seeds = SmallRng::seed_from_u64(seed);
        Self(from_fn(|_| Vector(seeds.random())))
    }

    #[inline(always)]
    fn roll(&mut self) -> Vector {
        let [a, b, c, d] = self.0;
        let (mixed_c, mixed_d) = (c ^ a, d ^ b);
        self.0 = [
            a ^ mixed_d,
            b ^ mixed_c,
            mixed_c.zip(b, |c, b| c ^ b << 17),
            mixed_d.zip(mixed_d, |d, _| d.rotate_left(45)),
        ];
        a.zip(d, |a, d| a.wrapping_add(d).rotate_left(23).wrapping_add(a))
    }

    /// Draws in each lane a rank from 0 to `last`, exactly uniformly: a lane whose number is too high draws again.
    #[inline(always)]
    pub fn draw(&mut self, last: &[Vector], rank: &mut [Vector]) {
        let bits = last.iter().rposition(|bit| bit.any()).map_or(0, |top| top + 1).min(RANK_BITS);
        rank.fill(Vector::ZEROS);
        let mut again = if bits == 0 { Vector::ZEROS } else { Vector::ONES };
        while again.any() {
            let (mut is_used, mut is_level, mut is_over) = (Vector::ZEROS, again, Vector::ZEROS);
            for (rank, &last) in rank[..bits].iter_mut().zip(last).rev() {
                is_used = is_used | last;
                let drawn = self.roll() & is_used;
                *rank = (*rank & !again) | (drawn & again);
                is_over = is_over | (is_level & drawn & !last);
                is_level = is_level & !(drawn ^ last);
            }
            again = is_over;
        }
    }
}
