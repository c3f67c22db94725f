//! What the search tests share.

pub mod boards;
pub mod lab;
pub mod maze;
pub mod minimax;
pub mod schedules;

use std::sync::Arc;
use std::time::Duration;

use plywood_game::{Advisor, Knowledge, Record, Ruleset};
use plywood_games::{Backend, Registry, Source, load};
use plywood_search::{Options, Report, Search, search_sequentially};
use plywood_table::Table;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

pub struct Subject {
    pub game: Arc<dyn Ruleset>,
    pub advisor: Advisor,
}

impl Subject {
    /// A bundled game by its name, or else a game by its rules.
    pub fn new(name_or_rules: &str) -> Self {
        let source = Source::bundled(name_or_rules)
            .unwrap_or(Source { name: "test".to_owned(), text: name_or_rules.to_owned() });
        let loaded = load(&source, Backend::Compiler).unwrap_or_else(|error| panic!("{error}"));
        Self { game: loaded.game().clone(), advisor: Registry::default().knowledge(&loaded, None).unwrap().advisor }
    }

    pub fn with(game: Arc<dyn Ruleset>, knowledge: Arc<dyn Knowledge>) -> Self {
        Self { game, advisor: Advisor::new(knowledge, "given") }
    }

    pub fn record(&self, position: &str, moves: &str) -> Record {
        Record::read(&*self.game, Some(position), &moves.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
            .unwrap()
    }

    /// An unfinished game after this many random moves.
    pub fn random_record(&self, plies: usize, random: &mut SmallRng) -> Record {
        loop {
            let mut record = Record::new(self.game.initial());
            for _ in 0..plies {
                let mut moves = Vec::new();
                self.game.moves(record.state(), &mut moves).unwrap();
                let Some(&step) = moves.choose(random).filter(|_| record.end(&*self.game) == Ok(None)) else { break };
                record.play(&*self.game, step).unwrap();
            }
            if record.end(&*self.game) == Ok(None) {
                return record;
            }
        }
    }

    /// The same, but with moves that do not lose at once and do not win, so that the game is still open.
    pub fn careful_record(&self, plies: usize, random: &mut SmallRng) -> Record {
        let after = |record: &Record| {
            let mut moves = Vec::new();
            self.game.moves(record.state(), &mut moves).unwrap();
            let played = moves.into_iter().map(|step| {
                let mut child = record.clone();
                child.play(&*self.game, step).unwrap();
                child
            });
            played.collect::<Vec<_>>()
        };
        let is_open = |record: &Record| record.end(&*self.game) == Ok(None);
        loop {
            let reached = (0..plies).try_fold(Record::new(self.game.initial()), |record, _| {
                let mut children = after(&record);
                children.retain(|child| is_open(child) && after(child).iter().all(is_open));
                children.choose(random).cloned()
            });
            if let Some(record) = reached {
                return record;
            }
        }
    }

    pub fn set_up(&self, record: &Record, options: Options) -> Search {
        Search::new(self.game.clone(), self.advisor.clone(), record.clone(), options).unwrap()
    }

    pub fn search(&self, record: &Record, options: Options, table: &Arc<Table>) -> Report {
        let search = self.set_up(record, options);
        search_sequentially(&search, table, || Some(Duration::ZERO)).unwrap().report().unwrap()
    }
}

pub fn table() -> Arc<Table> {
    Arc::new(Table::new(1 << 18).unwrap())
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}
