//! `plywood analyze`

use std::time::Duration;

use plywood_client::{Analysis, Engine};
use plywood_games::suites::Entry;
use plywood_games::{Budget, Library};
use plywood_proto::{Request, wire};
use plywood_search::{Aim, Search};

use crate::arguments::{GameArgs, Need};
use crate::databases;
use crate::display::Display;
use crate::engine::EngineArgs;
use crate::failure::{Failure, Result, note};
use crate::interrupt::Interrupt;
use crate::output::{print, print_either};
use crate::positions::{Entries, PositionArgs};
use crate::results::Analysed;
use crate::review::{Review, ReviewArgs};
use crate::search_arguments::{SearchArgs, needs_limit};

const DEFAULT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Analyze {
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    positions: PositionArgs,
    #[command(flatten)]
    review: ReviewArgs,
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
        Search::check(game, &request.options)?;
        let mut positions = self.positions.read(&loaded.game)?;
        if self.detach {
            return self.detach(request, positions, library);
        }

        let (interrupt, aim) = (Interrupt::catch()?, Aim::of(&request.options));
        let total = positions.total(|entry, more| self.review.count(entry.moves.len() + more.len()));
        let mut display = Display::new(game, total, aim, self.quiet, self.game.json);
        let (mut review, all_moves) = (Review::new(&self.review), request.options.all_moves);
        // It is started for the first position that is in order, so that bad input is reported at once.
        let (mut engine, mut compile_seconds) = (None::<Engine>, loaded.compile_seconds);
        let mut analyze = |given: &Entry, played: Option<&str>| {
            if interrupt.is_raised() {
                let all = total.map(|all| format!(" of {all}")).unwrap_or_default();
                return Err(Failure::other(format!("interrupted after {}{all} positions", display.positions_begun())));
            }
            (request.position, request.moves) = (given.position.clone(), given.moves.clone());
            request.options.all_moves = all_moves || played.is_some();
            if engine.is_none() && self.engine.is_here() && request.prepare(library).is_ok() {
                compile_seconds += databases::build(&request, library, self.quiet, &interrupt)?;
            }
            let showing = display.next_position();
            let analysis = Analysis::new(&request, library)?;
            let engine = self.engine.ensure(&mut engine, budget, &|it| showing.say(it), &interrupt)?;
            showing.begin(analysis.search.record())?;
            let mut report = analysis.run(engine, &mut interrupt.watch(|update| showing.hear(update)))?;
            drop(showing);
            let (record, interrupted) = (analysis.search.record(), interrupt.is_raised());
            let remarks =
                review.remarks(&Analysed { game, given, record, report: &report, aim, interrupted }, played)?;
            report.moves.retain(|_| all_moves);
            let result = Analysed { game, given, record, report: &report, aim, interrupted };
            if !self.game.json {
                return print(result.text()? + &remarks.text);
            }
            let mut object = result.json(compile_seconds);
            remarks.fields.into_iter().for_each(|(name, value)| object[name] = value);
            print(object)
        };
        let read =
            positions.for_each(|game| self.review.positions(game).try_for_each(|(it, played)| analyze(&it, played)));
        // Bad input decides the status, but the differences are listed all the same.
        match (read, review.finish()) {
            (Err(bad_input), Err(Failure::Other(differences))) => {
                note(differences);
                Err(bad_input)
            }
            (read, checked) => read.and(checked),
        }
    }

    /// Queues the positions that are in order.
    fn detach(&self, mut request: Request, positions: Entries<'_>, library: &Library) -> Result {
        let mut good = Vec::new();
        let bad_lines = positions.for_each(|Entry { position, moves, line, id, .. }| {
            (request.position, request.moves) = (position.clone(), moves.clone());
            request.prepare(library)?;
            let (text, moves, line) = (request.position.take(), std::mem::take(&mut request.moves), *line);
            good.push(wire::Position { text, moves, line: line.map(|line| line as u32), id: id.clone() });
            Ok(())
        });
        if !good.is_empty() {
            (request.position, request.moves) = (None, Vec::new());
            let connection = self.engine.connect()?;
            let accepted = connection.ask(async |client| client.submit(&request, good).await)?;
            if !accepted.durable {
                note("warning: the coordinator has no --data folder, so this job and its results end with it");
            }
            print_either(self.game.json, serde_json::json!({ "id": accepted.id }), accepted.id)?;
        }
        bad_lines
    }
}
