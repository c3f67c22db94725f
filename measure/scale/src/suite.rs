//! Seeded positions for any game.

use std::ops::ControlFlow;
use std::sync::Arc;

use plywood_game::{Advisor, Fault, Kind, Knowledge, Move, Playouts, Record, RoleMoves, Ruleset};
use plywood_search::{Options, Search, SearchError, search_sequentially};
use plywood_table::Table;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// A game's first moves are random, and the rest are a shallow search's, so that positions are like those of real play.
const RANDOM_OPENING: usize = 4;
const NODES_FOR_A_MOVE: u64 = 2_000;
/// A position that this many nodes solve is too easy, unless the game has no others.
const NODES_OF_AN_EASY_POSITION: u64 = 20_000;
/// An endgame is the earliest position of its game that this many nodes solve.
const NODES_OF_AN_ENDGAME: u64 = 1_000_000;
const LONGEST_OPENING: usize = 40;
const LONGEST_GAME: usize = 400;
const ATTEMPTS_PER_POSITION: usize = 5;

/// The part of the game that a suite comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// About a third of the way in. A puzzle is scrambled by random moves.
    Middle,
    /// Late enough to be solved.
    End,
}

struct Generator<'a> {
    game: &'a Arc<dyn Ruleset>,
    knowledge: &'a Arc<dyn Knowledge>,
    table: &'a Arc<Table>,
    random: SmallRng,
}

/// Up to `count` different unfinished positions, the same for the same seed. A small game may have fewer.
/// It settles for those that it has once `watch` breaks.
pub fn generate_suite(
    game: &Arc<dyn Ruleset>,
    knowledge: &Arc<dyn Knowledge>,
    table: &Arc<Table>,
    (phase, count, seed): (Phase, usize, u64),
    watch: &dyn Fn() -> ControlFlow<()>,
) -> Result<Vec<String>, SearchError> {
    let mut generator = Generator { game, knowledge, table, random: SmallRng::seed_from_u64(seed) };
    let opening = generator.third_of_a_game(seed)?;
    let (mut hard, mut easy) = (Vec::new(), Vec::new());
    for _ in 0..count * ATTEMPTS_PER_POSITION {
        let Some(record) = generator.position(phase, opening)? else { continue };
        let text = game.position_text(record.state());
        if !hard.contains(&text) && !easy.contains(&text) {
            let is_easy = generator.solves(&record, NODES_OF_AN_EASY_POSITION)?;
            if is_easy { easy.push(text) } else { hard.push(text) }
        }
        if hard.len() == count || watch().is_break() {
            break;
        }
    }
    Ok(hard.into_iter().chain(easy).take(count).collect())
}

impl Generator<'_> {
    fn is_puzzle(&self) -> bool {
        self.game.profile().kind == Kind::Puzzle
    }

    fn third_of_a_game(&self, seed: u64) -> Result<usize, Fault> {
        const SAMPLES: u32 = 8;
        let (mut playouts, start) = (Playouts::new(&**self.game, seed), Record::new(self.game.initial()));
        let steps: u32 = (0..SAMPLES).map(|_| Ok(playouts.play(&start)?.steps)).sum::<Result<_, Fault>>()?;
        Ok(((steps / SAMPLES / 3) as usize).clamp(1, if self.is_puzzle() { LONGEST_GAME } else { LONGEST_OPENING }))
    }

    fn position(&mut self, phase: Phase, opening: usize) -> Result<Option<Record>, SearchError> {
        if phase == Phase::Middle || self.is_puzzle() {
            let plies = self.random.random_range(opening - opening / 2..=opening);
            return Ok(self.play(plies)?.pop());
        }
        let (mut played, mut earliest) = (self.play(LONGEST_GAME)?, None);
        while let Some(record) = played.pop() {
            if !self.solves(&record, NODES_OF_AN_ENDGAME)? {
                break;
            }
            earliest = Some(record);
        }
        Ok(earliest)
    }

    /// The unfinished positions of one game, each without its history.
    fn play(&mut self, plies: usize) -> Result<Vec<Record>, SearchError> {
        let (mut record, mut played) = (Record::new(self.game.initial()), Vec::new());
        while played.len() <= plies && record.end(&**self.game)?.is_none() {
            played.push(Record::new(record.state().to_buf()));
            let is_random = self.is_puzzle() || played.len() <= RANDOM_OPENING;
            let step = if is_random { None } else { self.good_move(&record)? };
            let mut lists = RoleMoves::default();
            self.game.role_moves(record.state(), &mut lists)?;
            let any = lists.random_step(&mut self.random);
            record.play(&**self.game, step.or(any).ok_or(Fault::IllegalMove)?)?;
        }
        Ok(played)
    }

    fn good_move(&self, record: &Record) -> Result<Option<Move>, SearchError> {
        let line = self.search(record, false, NODES_FOR_A_MOVE)?.line;
        Ok(line.first().and_then(|name| self.game.parse_move(record.state(), name).ok()))
    }

    fn solves(&self, record: &Record, nodes: u64) -> Result<bool, SearchError> {
        Ok(self.search(record, true, nodes)?.outcome.is_some())
    }

    fn search(&self, record: &Record, solve: bool, nodes: u64) -> Result<plywood_search::Verdict, SearchError> {
        let mut options = Options::default();
        (options.solve, options.limits.nodes) = (solve, Some(nodes));
        let advisor = Advisor::new(self.knowledge.clone(), "suite");
        let search = Arc::new(Search::new(self.game.clone(), advisor, record.clone(), options)?);
        self.table.clear();
        Ok(search_sequentially(&search, self.table, || Some(Default::default()))?.report()?.verdict)
    }
}
