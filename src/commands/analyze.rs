//! `plywood analyze`

use std::time::Duration;

use plywood_games::{Budget, Library};
use plywood_present::Aim;
use plywood_proto::{Request, wire};
use plywood_search::Context;

use crate::arguments::{GameArgs, Need, user_name};
use crate::databases;
use crate::display::Display;
use crate::engine::{Engine, EngineArgs};
use crate::failure::{Failure, Result, note};
use crate::interrupt::Interrupt;
use crate::output::{print, print_either};
use crate::positions::{Given, PositionArgs};
use crate::results::Analysed;
use crate::search_arguments::{SearchArgs, needs_limit};

const DEFAULT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Analyze {
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    positions: PositionArgs,
    /// Print only the results: no board, iterations or progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten, next_help_heading = "Search")]
    search: SearchArgs,
    #[command(flatten, next_help_heading = "Where to search")]
    engine: EngineArgs,
    /// With --cluster, queue the positions as one job, print its id and leave. See `plywood jobs`
    #[arg(long, requires = "cluster", conflicts_with_all = ["local", "threads"])]
    detach: bool,
}

impl Analyze {
    pub fn budget(&self) -> Budget {
        self.game.compile.budget_for(self.search.time.filter(|_| !self.positions.are_many()))
    }

    pub fn run(&self, library: &Library) -> Result {
        let (budget, idle) = (library.budget(), library.without_search());
        let (library, need) =
            if self.engine.is_in_process() { (library, Need::Speed) } else { (&idle, Need::Elsewhere) };
        let loaded = self.game.load(library, need, &self.positions)?;
        let game = loaded.game();
        let mut request = Request::new(loaded.source.clone());
        let [options] = self.search.variants(game)?[..] else {
            return Err(Failure::input(
                "`analyze` takes one algorithm and one table strategy: `scale` compares several",
            ));
        };
        (request.backend, request.options) = (loaded.backend, options);
        if !self.search.has_goal() && needs_limit(game, &options) {
            request.options.limits.time = Some(DEFAULT_TIME);
        }
        request.knowledge = Some(library.registry().knowledge(&loaded.game, self.search.knowledge.as_deref())?.name);
        Context::check(game, &request.options)?;
        let positions = self.positions.read(game)?;
        request.user = user_name();
        if self.detach {
            return self.detach(request, &positions, library);
        }

        let (interrupt, aim) = (Interrupt::catch()?, Aim::of(&request.options));
        let mut display = Display::new(game, positions.len(), aim, self.quiet, self.game.json);
        // It is started for the first position that is in order, so that bad input is reported at once.
        let (mut engine, mut compile_seconds) = (None::<Engine>, loaded.compile_seconds);
        self.positions.for_each(&positions, |given| {
            if interrupt.is_raised() {
                return Err(Failure::other(format!(
                    "interrupted after {} of {} positions",
                    display.positions_begun(),
                    positions.len()
                )));
            }
            (request.position, request.moves) = (given.position.clone(), given.moves.clone());
            if engine.is_none() && self.engine.is_here() && request.prepare(library).is_ok() {
                compile_seconds += databases::build(&request, library, self.quiet, &interrupt)?;
            }
            let showing = display.next_position();
            let context = request.prepare(library)?;
            let engine = self.engine.ensure(&mut engine, budget, &showing, &interrupt)?;
            showing.begin(context.record())?;
            let report = engine.analyze(&request, &context, &showing, &interrupt)?;
            drop(showing);
            let outcome = Analysed {
                game,
                given,
                record: context.record(),
                report: &report,
                aim,
                interrupted: interrupt.is_raised(),
            };
            if self.game.json { print(outcome.json(compile_seconds)) } else { print(outcome.text()?) }
        })
    }

    /// Queues the positions that are in order.
    fn detach(&self, mut request: Request, positions: &[Given], library: &Library) -> Result {
        let mut good = Vec::new();
        let bad_lines = self.positions.for_each(positions, |given| {
            (request.position, request.moves) = (given.position.clone(), given.moves.clone());
            request.prepare(library)?;
            good.push(wire::Position { text: given.position.clone(), line: given.line.map(|line| line as u32) });
            Ok(())
        });
        if !good.is_empty() {
            let connection = self.engine.connect()?;
            let accepted = connection.runtime.block_on(connection.client.submit(&request, good))?;
            if !accepted.durable {
                note("warning: the coordinator has no --data folder, so this job and its results end with it");
            }
            print_either(self.game.json, serde_json::json!({ "id": accepted.id }), accepted.id)?;
        }
        bad_lines
    }
}
