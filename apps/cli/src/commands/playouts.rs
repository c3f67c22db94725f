//! `plywood playouts`

use std::num::NonZero;
use std::time::{Duration, Instant};

use plywood_game::{Batch, Fault, MAX_PLAYOUT_STEPS, Outcomes, Record, Ruleset};
use plywood_games::Library;
use serde_json::json;

use crate::arguments::{GameArgs, Need};
use crate::failure::Result;
use crate::output::{print_either, throughput};
use crate::positions::{PositionArgs, with_id};
use crate::quantities::{parse_count, parse_time};

/// A round of games doubles until it takes this share of the time, so the clock is seldom read and lanes stay full.
const ROUNDS: u32 = 32;

#[derive(clap::Args)]
pub struct Playouts {
    #[command(flatten)]
    pub game: GameArgs,
    #[command(flatten)]
    positions: PositionArgs,
    /// How long to play
    #[arg(long, default_value = "3s", value_parser = parse_time)]
    time: Duration,
    /// Play this many games, however long it takes
    #[arg(long, value_name = "N", conflicts_with = "time")]
    games: Option<NonZero<u64>>,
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

impl Playouts {
    pub fn run(&self, library: &Library) -> Result {
        let loaded = self.game.load(library, Need::Speed, &self.positions)?;
        let (game, roles) = (loaded.game(), &loaded.game().profile().roles);
        let is_batched = self.batch(game, 0).is_some();
        self.positions.for_each_record(&loaded.game, |entry, record| {
            let (started, mut total) = (Instant::now(), Outcomes::new(roles.len()));
            for outcomes in super::on_threads(self.threads, |thread| self.play(game, &record, thread as u64, started)) {
                total += &outcomes?;
            }
            let seconds = started.elapsed().as_secs_f64();
            let Outcomes { finished: playouts, unfinished, steps: states, wins, losses, points } = total;
            let draws = playouts - wins - losses;
            let means: Vec<_> = points.iter().map(|&sum| sum as f64 / playouts as f64).collect();
            let object = json!({
                "playouts": playouts, "states": states, "seconds": seconds, "compile_seconds": loaded.compile_seconds,
                "wins": wins, "draws": draws, "losses": losses, "unfinished": unfinished, "goals": means,
                "compiled": loaded.is_compiled(), "batched": is_batched,
            });
            let mut text =
                format!("{}\n{}\n", throughput(playouts, "playouts", seconds), throughput(states, "states", seconds));
            text += &format!("{}: {wins} wins, {draws} draws, {losses} losses", roles[0]);
            if loaded.game.gdl().is_some() && playouts > 0 {
                let each: Vec<_> = roles.iter().zip(means).map(|(role, mean)| format!("{role} {mean:.2}")).collect();
                text += &format!("\nmean goals: {}", each.join(", "));
            }
            if unfinished > 0 {
                text += &format!("\n{unfinished} more were given up after {MAX_PLAYOUT_STEPS} moves");
            }
            print_either(self.game.json, with_id(object, entry), text)
        })
    }

    fn batch(&self, game: &dyn Ruleset, seed: u64) -> Option<Box<dyn Batch>> {
        (!self.no_batch).then(|| game.batch(seed))?
    }

    fn play(
        &self,
        game: &dyn Ruleset,
        start: &Record,
        thread: u64,
        started: Instant,
    ) -> std::result::Result<Outcomes, Fault> {
        let (seed, mut outcomes) = (self.seed ^ thread << 48, [Outcomes::new(game.profile().roles.len())]);
        let (mut batch, mut playouts) = (self.batch(game, seed), plywood_game::Playouts::new(game, seed));
        let mut round = batch.as_ref().map_or(1, |batch| batch.lanes() as u64);
        let mut play = |games| match &mut batch {
            Some(batch) => batch.play(&[start.state()], games, &mut outcomes),
            None => (0..games).try_for_each(|_| playouts.count(start, &mut outcomes[0])),
        };
        if let Some(games) = self.games {
            play(games.get().saturating_sub(thread).div_ceil(self.threads.get() as u64))?;
        }
        while self.games.is_none() && started.elapsed() < self.time {
            let began = Instant::now();
            play(round)?;
            round *= if began.elapsed() < self.time / ROUNDS / 2 { 2 } else { 1 };
        }
        let [outcomes] = outcomes;
        Ok(outcomes)
    }
}
