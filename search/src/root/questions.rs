//! The root of a proof-number search: does the side to move win, and if not, does it at least draw?

use super::{Certainty, Driver, Finding};
use crate::node::Solved;
use crate::proof::{Budget, Goal, Standing};
use crate::{Depth, Score, Window};

#[derive(Default)]
pub(super) enum Questions {
    #[default]
    Win,
    Draw {
        surely_no_win: bool,
    },
    Done,
}

impl Driver for Questions {
    fn pass(&self) -> Option<(Depth, Window)> {
        let goal = match self {
            Self::Win => Goal::Win,
            Self::Draw { .. } => Goal::AtLeastDraw,
            Self::Done => return None,
        };
        Some((Budget::UNLIMITED, goal.window()))
    }

    fn absorb(&mut self, Solved { value, mut line, .. }: Solved) -> Option<Finding> {
        let standing = Standing::from_value(value);
        let (score, certainty) = match (&*self, standing.answer()?) {
            (Self::Win, true) => (1, Certainty::Outcome),
            (Self::Win, false) => {
                *self = Self::Draw { surely_no_win: standing.is_sure };
                return None;
            }
            (&Self::Draw { surely_no_win }, true) => {
                // After its first move, the line may be one that the opponent loses.
                line.truncate(1);
                (0, if surely_no_win && standing.is_sure { Certainty::Exact } else { Certainty::Guess })
            }
            _ => (-1, Certainty::Outcome),
        };
        *self = Self::Done;
        Some(Finding { depth: Depth::new(line.len() as u32), score: Score::points(score), certainty, line })
    }
}
