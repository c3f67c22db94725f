//! `plywood replay`

use std::path::{Path, PathBuf};

use plywood_game::{Game, Record};
use plywood_games::{Backend, Library};
use plywood_present::{describe_status, state_object};

use crate::arguments::{GameArgs, Need};
use crate::failure::{Failure, Result};
use crate::input;
use crate::output::print;
use crate::positions::{PositionArgs, split_moves};

#[derive(clap::Args)]
pub struct Replay {
    #[command(flatten)]
    pub game: GameArgs,
    /// A file with one move a line, or - for standard input. Without it, GAME is a match record
    file: Option<PathBuf>,
    #[command(flatten)]
    positions: PositionArgs,
}

impl Replay {
    pub fn run(&self, library: &Library) -> Result {
        let Some(file) = &self.file else { return self.replay_match(library) };
        let loaded = self.game.load(library, Need::Glance, &self.positions)?;
        let game = loaded.game();
        let lines = input::significant_lines(&input::read_text(file)?, |_| false);
        self.positions.for_each_record(game, |mut record| {
            self.print_state(game, &record, "start")?;
            let steps =
                lines.iter().flat_map(|(line, text)| split_moves(text).into_iter().map(move |name| (line, name)));
            for (index, (line, name)) in steps.enumerate() {
                let played = record.play_named(game, &name);
                played.map_err(|error| Failure::input(format!("{}, line {line}: {error}", input::name(file))))?;
                self.print_state(game, &record, &format!("{}. {name}", index + 1))?;
            }
            Ok(())
        })
    }

    fn replay_match(&self, library: &Library) -> Result {
        if !self.game.game.is_file() && self.game.game != Path::new("-") || self.positions.are_given() {
            return Err(Failure::input("give a game and a file of moves, or else a match record alone"));
        }
        let saved = input::read_record(&self.game.game)?;
        let loaded = library.load(&saved.source(), Backend::Interpreter)?;
        let steps = saved.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {}", step.step));
        let mut states = saved.replay(&**loaded.game())?.into_iter().zip(["start".to_owned()].into_iter().chain(steps));
        states.try_for_each(|(record, heading)| self.print_state(&**loaded.game(), &record, &heading))
    }

    fn print_state(&self, game: &dyn Game, record: &Record, heading: &str) -> Result {
        if self.game.json {
            return print(state_object(game, record)?);
        }
        print(format_args!("{heading}\n{}\n{}\n", game.diagram(record.state()), describe_status(game, record)?))
    }
}
