//! How a move ended the game.

use plywood_game::{MAX_POINTS, Payoff, Role};

/// How a move ended the game: the first player's points, or one of three marks outside their range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Ending(pub i16);

impl Ending {
    pub const DRAW: Self = Self(i16::MIN);

    pub fn won_by(role: Role) -> Self {
        Self(if role.0 == 0 { i16::MAX } else { -i16::MAX })
    }

    pub fn points(role: Role, points: i64) -> Self {
        let points = points.clamp((-MAX_POINTS).into(), MAX_POINTS.into()) as i16;
        Self(if role.0 == 0 { points } else { -points })
    }

    pub fn payoff(self, role: Role) -> Payoff {
        if self == Self::DRAW {
            return Payoff::Draw;
        }
        match if role.0 == 0 { self.0 } else { -self.0 } {
            i16::MAX => Payoff::Win,
            points if points == -i16::MAX => Payoff::Loss,
            points => Payoff::Points(points),
        }
    }
}
