//! General games: any number of roles, which may move at once, with goals that need not add up to a constant.
//!
//! Kernels search a [view](view::View) of such a game, whose states carry a [question](question::Question). At the root,
//! a [plan](plan::Plan) decides which questions to ask. So stealing, the tables and the journal need to know nothing of it.

mod answer;
mod plan;
mod preference;
mod question;
mod sample;
mod setup;
mod strides;
mod view;

pub(crate) use answer::Answer;
pub(crate) use plan::{Plan, Viewpoint};
pub(crate) use preference::{preference, takes_all};
pub(crate) use question::{BEST, Question, Scoring, Side, puzzle_score};
pub(crate) use setup::GeneralGame;
pub(crate) use strides::Strides;
pub(crate) use view::{View, goal, goals, is_simultaneous, position};
