//! `plywood playouts`

use std::num::NonZero;
use std::time::{Duration, Instant};

use plywood_game::{Fault, Game, MAX_PLAYOUT_STEPS, Payoff, Record};
use plywood_games::Library;
use serde_json::json;

use crate::arguments::{GameArgs, PositionArgs, parse_count, parse_time};
use crate::failure::Result;
use crate::output::{print_either, throughput};

/// The clock is read after about this many states, since reading it costs as much as a few.
const STATES_BETWEEN_LOOKS: u64 = 500;

#[derive(clap::Args)]
pub struct Playouts {
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    positions: PositionArgs,
    /// How long to play
    #[arg(long, default_value = "3s", value_parser = parse_time)]
    time: Duration,
    /// The number of threads
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    threads: NonZero<usize>,
    /// Step one state at a time, as Multigame games always do
    #[arg(long)]
    no_batch: bool,
    /// The seed of the random moves
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// The outcomes are the first player's.
#[derive(Default)]
struct Counts {
    states: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    unfinished: u64,
}

impl Playouts {
    pub fn run(self, library: &Library) -> Result {
        let loaded = self.game.load(library)?;
        let game = loaded.game();
        self.positions.for_each_record(game, |record| {
            let started = Instant::now();
            let each = super::on_threads(self.threads, |thread| self.play(game, &record, thread, started));
            let each = each.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
            let seconds = started.elapsed().as_secs_f64();
            let total = |count: fn(&Counts) -> u64| each.iter().map(count).sum::<u64>();
            let (states, wins, draws, losses) =
                (total(|c| c.states), total(|c| c.wins), total(|c| c.draws), total(|c| c.losses));
            let (playouts, unfinished) = (wins + draws + losses, total(|c| c.unfinished));
            let object = json!({
                "playouts": playouts, "states": states, "seconds": seconds, "compile_seconds": loaded.compile_seconds,
                "wins": wins, "draws": draws, "losses": losses, "unfinished": unfinished,
            });
            let mut text =
                format!("{}\n{}\n", throughput(playouts, "playouts", seconds), throughput(states, "states", seconds));
            text += &format!("{}: {wins} wins, {draws} draws, {losses} losses", game.profile().roles[0]);
            if unfinished > 0 {
                text += &format!("\n{unfinished} more were given up after {MAX_PLAYOUT_STEPS} moves");
            }
            print_either(self.game.json, object, text)
        })
    }

    fn play(
        &self,
        game: &dyn Game,
        start: &Record,
        thread: usize,
        started: Instant,
    ) -> std::result::Result<Counts, Fault> {
        let mut playouts = plywood_game::Playouts::new(game, self.seed ^ (thread as u64) << 48);
        let (mut counts, mut since_look) = (Counts::default(), 0);
        while since_look != 0 || started.elapsed() < self.time {
            let playout = playouts.play(start)?;
            counts.states += u64::from(playout.steps);
            *match playout.payoff {
                Some(Payoff::Win | Payoff::Points(1..)) => &mut counts.wins,
                Some(Payoff::Loss | Payoff::Points(..=-1)) => &mut counts.losses,
                Some(_) => &mut counts.draws,
                None => &mut counts.unfinished,
            } += 1;
            since_look += u64::from(playout.steps) + 1;
            if since_look >= STATES_BETWEEN_LOOKS {
                since_look = 0;
            }
        }
        Ok(counts)
    }
}
