//! Pattern databases as knowledge by name.
//!
//! Only a process that searches needs them built. Until [`Abstraction::build`] has been called, each name gives tiny
//! databases, which are as sound and take no time: enough to check a request, and for a coordinator's root.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use plywood_game::Knowledge;
use plywood_knowledge::{BuildError, Cache, Puzzle, Size, Supply, Watch};
use plywood_multigame::{Multigame, NoSkeleton};

pub const PDB: &str = "pdb";
pub const SIZES: [(&str, Size); 2] = [(PDB, Size::Usual), ("pdb-large", Size::Large)];

/// What has been derived from one game's rules so far.
pub struct Abstraction {
    game: Multigame,
    puzzle: OnceLock<Result<Puzzle, NoSkeleton>>,
    tiny: OnceLock<Result<Arc<dyn Knowledge>, BuildError>>,
    usual: OnceLock<Arc<dyn Knowledge>>,
    large: OnceLock<Arc<dyn Knowledge>>,
}

impl Abstraction {
    pub fn new(game: Multigame) -> Self {
        Self { game, puzzle: OnceLock::new(), tiny: OnceLock::new(), usual: OnceLock::new(), large: OnceLock::new() }
    }

    pub fn puzzle(&self) -> Result<&Puzzle, NoSkeleton> {
        self.puzzle.get_or_init(|| Puzzle::new(&self.game)).as_ref().map_err(|&reason| reason)
    }

    pub fn knowledge(&self, size: Size) -> Result<Arc<dyn Knowledge>, String> {
        let puzzle = self.puzzle().map_err(|needs| needs.to_string())?;
        let tiny = || puzzle.databases(Size::Tiny, &Supply::new(Cache::none()), &mut |_| ControlFlow::Continue(()));
        let built = self.built(size).get().cloned();
        built.map_or_else(|| self.tiny.get_or_init(tiny).clone(), Ok).map_err(|error| format!("memory: {error}"))
    }

    /// Whether the game can have these databases, and they are not built yet.
    pub fn lacks(&self, size: Size) -> bool {
        self.built(size).get().is_none() && self.puzzle().is_ok()
    }

    pub fn build(&self, size: Size, supply: &Supply, watch: &mut Watch<'_>) -> Result<(), BuildError> {
        if let Ok(puzzle) = self.puzzle() {
            let knowledge = puzzle.databases(size, supply, watch)?;
            self.built(size).get_or_init(|| knowledge);
        }
        Ok(())
    }

    fn built(&self, size: Size) -> &OnceLock<Arc<dyn Knowledge>> {
        if size == Size::Large { &self.large } else { &self.usual }
    }
}
