//! `plywood replay`

use std::path::{Path, PathBuf};

use plywood_game::{Record, Ruleset};
use plywood_games::{Backend, Library, suites};
use plywood_present::{describe_status, state_object};

use crate::arguments::{GameArgs, Need};
use crate::failure::{Failure, Result};
use crate::input;
use crate::output::print;
use crate::positions::PositionArgs;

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
        let loaded = self.game.load(library, Need::Little, &self.positions)?;
        let game = loaded.game();
        let bad = |line, error| Failure::input(format!("{}, line {line}: {error}", input::name(file)));
        let steps =
            suites::read_move_list(&loaded.game, &input::read_text(file)?).map_err(|it| bad(it.line, it.cause))?;
        self.positions.for_each_record(&loaded.game, |_, mut record| {
            self.print_state(game, &record, "start")?;
            let mut count = 0;
            for (line, written) in &steps {
                let names = suites::play_written(&loaded.game, &mut record.clone(), written);
                for name in names.map_err(|error| bad(*line, error))? {
                    record.play_recorded(game, &name)?;
                    count += 1;
                    self.print_state(game, &record, &format!("{count}. {name}"))?;
                }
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

    fn print_state(&self, game: &dyn Ruleset, record: &Record, heading: &str) -> Result {
        if self.game.json {
            return print(state_object(game, record)?);
        }
        print(format_args!("{heading}\n{}\n{}\n", game.diagram(record.state()), describe_status(game, record)?))
    }
}
