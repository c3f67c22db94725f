//! How a built-in player uses its clocks.

use super::control::SearchControl;
use super::engine::Engines;
use super::view::MatchView;
use crate::{ArenaError, Turn};

pub(super) trait Strategy {
    fn prepare(&mut self, context: &mut Context<'_>) -> Result<(), ArenaError>;

    fn choose(&mut self, context: &mut Context<'_>, turn: &Turn) -> Result<(), ArenaError>;
}

/// What a strategy works with while one clock runs.
pub(super) struct Context<'a> {
    pub view: &'a MatchView,
    pub engine: &'a mut Engines,
    pub control: &'a SearchControl,
}
