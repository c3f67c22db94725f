//! `plywood show`

use plywood_game::Role;
use plywood_games::Library;

use crate::arguments::{GameArgs, Need, PositionArgs};
use crate::failure::Result;
use crate::output::{describe_status, print, sorted_choices, state_object};

#[derive(clap::Args)]
pub struct Show {
    #[command(flatten)]
    pub game: GameArgs,
    #[command(flatten)]
    positions: PositionArgs,
}

impl Show {
    pub fn run(&self, library: &Library) -> Result {
        let loaded = self.game.load(library, Need::Glance, &self.positions)?;
        let game = loaded.game();
        self.positions.for_each_record(game, |record| {
            if self.game.json {
                return print(state_object(game, &record)?);
            }
            let (state, status) = (record.state(), describe_status(game, &record)?);
            print(format_args!("{}\n\nposition: {}\n{status}", game.diagram(state), game.position_text(state)))?;
            if let Some(obstacle) = game.obstacle(state) {
                print(format_args!("it cannot be solved: {obstacle}"))?;
            }
            let roles = &game.profile().roles;
            for (role, name) in (0..).map(Role).zip(roles).filter(|_| matches!(record.end(game), Ok(None))) {
                let names = sorted_choices(game, state, role)?;
                let whose =
                    if state.mover().is_none() && roles.len() > 1 { format!(" for {name}") } else { String::new() };
                match names.len() {
                    0 => {}
                    1 => print(format_args!("1 legal move{whose}: {}", names[0]))?,
                    count => print(format_args!("{count} legal moves{whose}: {}", names.join(" ")))?,
                }
            }
            Ok(())
        })
    }
}
