//! `plywood learn`

use std::io::Write;
use std::num::NonZero;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use plywood_game::{Fault, State};
use plywood_games::{Learned, Library, Network};
use serde_json::json;

use super::on_threads;
use crate::arguments::{GameArgs, all_cores};
use crate::failure::{Failure, Result, note};
use crate::interrupt::Interrupt;
use crate::knowledge;
use crate::output::print_either;
use crate::quantities::{parse_count, parse_time};

/// The file is written, and the progress is shown, so many times.
const STAGES: u32 = 10;
/// Between looks at the clock.
const POSITIONS_AT_A_TIME: u64 = 1 << 14;
/// The pace of learning falls from 1 to this.
const LAST_PACE: f32 = 0.02;
/// A measure takes a pair of games for so many that were learned from, within these limits.
const MOST_PAIRS: u64 = 500;
const LEAST_PAIRS: u64 = 50;
const GAMES_PER_PAIR: u64 = 200;

#[derive(clap::Args)]
pub struct Learn {
    #[command(flatten)]
    pub game: GameArgs,
    /// How long to learn
    #[arg(long, value_parser = parse_time, default_value = "1m")]
    time: Duration,
    /// The file to write, for --knowledge
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Go on from what this file knows
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The number of threads [default: one a core]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    threads: Option<NonZero<usize>>,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
}

impl Learn {
    pub fn run(&self, library: &Library) -> Result {
        let source = self.game.source()?;
        let loaded = library.load(&source, self.game.backend())?;
        let (school, start) = (loaded.school().map_err(Failure::input)?, loaded.game().initial());
        let earlier = self.from.as_deref().map(knowledge::read).transpose()?;
        let before = earlier.map_or_else(|| Ok(school.novice()), |it| school.graduate(&it));
        let before = before.map_err(|error| Failure::input(format!("--from: {error}")))?;
        if self.out.metadata().is_ok_and(|it| it.len() > 0) && knowledge::read(&self.out).is_err() {
            return Err(Failure::input(format!("{} exists, and is not learned knowledge", self.out.display())));
        }
        if loaded.game().is_over(start.as_state(), &mut Vec::new())? {
            return Err(Failure::input("there is nothing to learn: the game is over at the start"));
        }
        self.draft()?;

        let (network, interrupt, started) = (before.snapshot(), Interrupt::catch()?, Instant::now());
        let (mut games, mut gain, mut pairs, mut halfway) = (0, 50.0, 0, before.clone());
        for stage in (1..=STAGES).take_while(|_| !interrupt.is_raised()) {
            games += self.practise(&network, start.as_state(), (started, stage), &interrupt)?;
            self.write(&Learned::of(&network, &source.name))?;
            pairs = (games / GAMES_PER_PAIR).min(MOST_PAIRS).max(games.min(LEAST_PAIRS)).max(1) as u32;
            gain = network.score_against(&before, pairs)?;
            if stage <= STAGES / 2 {
                halfway = network.snapshot();
            }
            if !self.quiet {
                let seconds = started.elapsed().as_secs_f64();
                note(format_args!("{seconds:.1} s, {} games: {gain:.1} points of 100", HumanCount(games)));
            }
        }
        let (late_gain, seconds) = (network.score_against(&halfway, pairs)?, started.elapsed().as_secs_f64());
        let object = json!({
            "file": self.out.to_string_lossy(), "games": games, "seconds": seconds, "test_games": 2 * pairs,
            "score_against_start": gain, "score_against_halfway": late_gain, "interrupted": interrupt.is_raised(),
        });
        let text = format!(
            "learned from {} games in {seconds:.1} s, and wrote {}\n\
            in {} games each, looking one move ahead, it scores {gain:.1} of 100 against what it knew at the start, and \
            {late_gain:.1} against what it knew halfway",
            HumanCount(games),
            self.out.display(),
            2 * pairs,
        );
        print_either(self.game.json, object, text)
    }

    /// Until the stage is over. Gives the number of games.
    fn practise(
        &self,
        network: &Network,
        start: State<'_>,
        (started, stage): (Instant, u32),
        interrupt: &Interrupt,
    ) -> Result<u64> {
        let pace = LAST_PACE.powf((stage - 1) as f32 / (STAGES - 1) as f32);
        let each = on_threads(self.threads.unwrap_or_else(all_cores), |thread| {
            let (mut games, first_seed) = (0, u64::from(stage) << 56 | (thread as u64) << 40);
            while let Some(left) =
                (self.time / STAGES * stage).checked_sub(started.elapsed()).filter(|_| !interrupt.is_raised())
            {
                let practice = || network.practise(start, POSITIONS_AT_A_TIME, first_seed + games, pace);
                games += plywood_limits::within(left, practice).map_or(Ok(0), |it| it.map(|it| it.games))?;
            }
            Ok::<_, Fault>(games)
        });
        Ok(each.into_iter().sum::<std::result::Result<u64, _>>()?)
    }

    fn draft(&self) -> Result<tempfile::NamedTempFile> {
        let folder = self.out.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder);
        // The library's own error names the draft.
        folder.metadata().and(draft).map_err(|error| self.cannot_write(error))
    }

    fn write(&self, learned: &Learned) -> Result {
        let mut draft = self.draft()?;
        draft.write_all(learned.bytes()).map_err(|error| self.cannot_write(error))?;
        draft.persist(&self.out).map(drop).map_err(|error| self.cannot_write(error.error))
    }

    fn cannot_write(&self, why: std::io::Error) -> Failure {
        Failure::input(format!("cannot write {}: {why}", self.out.display()))
    }
}
