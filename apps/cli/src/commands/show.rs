//! `plywood show`

use plywood_games::Library;
use plywood_present::state_object;

use crate::arguments::{GameArgs, Need};
use crate::failure::Result;
use crate::output::{print, print_moves, print_position};
use crate::positions::{PositionArgs, with_id};

#[derive(clap::Args)]
pub struct Show {
    #[command(flatten)]
    pub game: GameArgs,
    #[command(flatten)]
    positions: PositionArgs,
}

impl Show {
    pub fn run(&self, library: &Library) -> Result {
        let loaded = self.game.load(library, Need::Little, &self.positions)?;
        let game = loaded.game();
        self.positions.for_each_record(&loaded.game, |entry, record| {
            if self.game.json {
                return print(with_id(state_object(game, &record)?, entry));
            }
            entry.id.iter().try_for_each(|id| print(format_args!("id: {id}")))?;
            print_position(game, &record)?;
            print_moves(game, &record)
        })
    }
}
