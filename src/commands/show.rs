//! `plywood show`

use plywood_games::Library;

use crate::arguments::{GameArgs, PositionArgs};
use crate::failure::Result;
use crate::output::{describe_status, natural_order, print, state_object};

#[derive(clap::Args)]
pub struct Show {
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    positions: PositionArgs,
}

impl Show {
    pub fn run(self, library: &Library) -> Result {
        let loaded = self.game.load(library)?;
        let game = loaded.game();
        self.positions.for_each_record(game, |record| {
            if self.game.json {
                return print(state_object(game, &record)?);
            }
            let (state, status) = (record.state(), describe_status(game, &record)?);
            let mut names: Vec<_> = game.named_moves(state)?.into_iter().map(|(_, name)| name).collect();
            names.sort_by_cached_key(|name| natural_order(name));
            print(format_args!("{}\n\nposition: {}\n{status}", game.diagram(state), game.position_text(state)))?;
            if let Some(obstacle) = game.obstacle(state) {
                print(format_args!("it cannot be solved: {obstacle}"))?;
            }
            match (record.end(game)?, names.len()) {
                (Some(_), _) => Ok(()),
                (None, 1) => print(format_args!("1 legal move: {}", names[0])),
                (None, count) => print(format_args!("{count} legal moves: {}", names.join(" "))),
            }
        })
    }
}
