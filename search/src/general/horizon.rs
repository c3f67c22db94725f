//! A general game's knowledge, as the kernels ask for it.

use std::sync::Arc;

use plywood_game::{Fault, Knowledge, State};

use super::View;

pub(crate) struct Horizon(pub Arc<View>);

impl Knowledge for Horizon {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        self.0.evaluate(state)
    }

    fn has_ranks(&self) -> bool {
        false
    }
}
