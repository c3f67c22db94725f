//! `plywood replay`

use std::path::PathBuf;

use plywood_game::{Game, Record};
use plywood_games::Library;

use crate::arguments::{GameArgs, Need, PositionArgs, split_moves};
use crate::failure::{Failure, Result};
use crate::input;
use crate::output::{describe_status, print, state_object};

#[derive(clap::Args)]
pub struct Replay {
    #[command(flatten)]
    pub game: GameArgs,
    /// A file with one move a line, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    positions: PositionArgs,
}

impl Replay {
    pub fn run(&self, library: &Library) -> Result {
        let loaded = self.game.load(library, Need::Glance, &self.positions)?;
        let game = loaded.game();
        let lines = input::significant_lines(&input::read_text(&self.file)?, |_| false);
        self.positions.for_each_record(game, |mut record| {
            self.print_state(game, &record, "start")?;
            let steps =
                lines.iter().flat_map(|(line, text)| split_moves(text).into_iter().map(move |name| (line, name)));
            for (index, (line, name)) in steps.enumerate() {
                let played = record.play_named(game, &name);
                played.map_err(|error| Failure::input(format!("{}, line {line}: {error}", input::name(&self.file))))?;
                self.print_state(game, &record, &format!("{}. {name}", index + 1))?;
            }
            Ok(())
        })
    }

    fn print_state(&self, game: &dyn Game, record: &Record, heading: &str) -> Result {
        if self.game.json {
            return print(state_object(game, record)?);
        }
        print(format_args!("{heading}\n{}\n{}\n", game.diagram(record.state()), describe_status(game, record)?))
    }
}
