//! Knowledge by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use plywood_game::{Knowledge, NoKnowledge};
use plywood_multigame::RuleErrors;

use crate::LoadedGame;
use crate::knowledge::{self, HEURISTICS, PDB};

const NONE: &str = "none";
const RULES: &str = "rules";

type Factory = dyn Fn(&LoadedGame) -> Result<Arc<dyn Knowledge>, String> + Send + Sync;

/// The knowledge that a process can search with. The default has all that is bundled.
#[derive(Clone)]
pub struct Registry {
    factories: BTreeMap<String, Arc<Factory>>,
}

/// Knowledge for one game.
#[derive(Clone)]
pub struct NamedKnowledge {
    /// The name that asks for this same knowledge on any machine.
    pub name: String,
    /// The knowledge.
    pub knowledge: Arc<dyn Knowledge>,
}

/// Why some knowledge cannot be had.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KnowledgeError {
    /// No knowledge has the name.
    #[error("there is no knowledge called `{}`; this game has {offered}", name.escape_debug())]
    Unknown {
        /// The name asked for.
        name: String,
        /// The names that would do.
        offered: String,
    },
    /// The knowledge is for another game.
    #[error("the knowledge `{name}` does not fit this game: it needs {needs}")]
    Unfit {
        /// The name asked for.
        name: String,
        /// What the game lacks.
        needs: String,
    },
    /// The rule file declares knowledge that is unknown, or for another game.
    #[error(transparent)]
    Declared(RuleErrors),
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { factories: BTreeMap::new() };
        registry.add(NONE, |_| Ok(Arc::new(NoKnowledge)));
        registry.add(RULES, |game| {
            let from_rules = game.multigame().and_then(|multigame| multigame.knowledge().cloned());
            from_rules.ok_or_else(|| "an `evaluate` in the rule file".to_owned())
        });
        knowledge::add_bundled(&mut registry);
        registry
    }
}

impl Registry {
    /// Adds knowledge, or replaces what has the name. For a game it does not fit, `factory` says what it needs.
    pub fn add(
        &mut self,
        name: &str,
        factory: impl Fn(&LoadedGame) -> Result<Arc<dyn Knowledge>, String> + Send + Sync + 'static,
    ) {
        self.factories.insert(name.to_ascii_lowercase(), Arc::new(factory));
    }

    /// The names of the knowledge that a game's rules declare, contain or give rise to. The first is the default.
    pub fn names_for(game: &LoadedGame) -> Vec<String> {
        let declared = game.multigame().into_iter().flat_map(|multigame| multigame.rules().knowledge());
        let evaluates = game.multigame().is_some_and(|multigame| multigame.knowledge().is_some());
        let mut names: Vec<_> = declared.chain(evaluates.then_some(RULES)).map(str::to_ascii_lowercase).collect();
        if !names.iter().any(|name| name == PDB) && game.abstraction().is_some_and(|it| it.puzzle().is_ok()) {
            names.push(PDB.to_owned());
        }
        names.push(NONE.to_owned());
        // These slow a search down, and make its score depend on the moves that metagaming leaves out.
        names.extend(HEURISTICS.iter().filter(|it| game.heuristic(it.0).is_some()).map(|it| it.0.to_owned()));
        names
    }

    /// Makes sure that all the knowledge that a game offers can be had.
    pub fn check(&self, game: &LoadedGame) -> Result<(), KnowledgeError> {
        Self::names_for(game).iter().try_for_each(|name| self.knowledge(game, Some(name)).map(drop))
    }

    pub(crate) fn name_or_strongest(game: &LoadedGame, name: Option<&str>) -> String {
        name.map_or_else(|| Self::names_for(game).swap_remove(0), str::to_ascii_lowercase)
    }

    /// The knowledge with this name, or else the strongest that the game has.
    pub fn knowledge(&self, game: &LoadedGame, name: Option<&str>) -> Result<NamedKnowledge, KnowledgeError> {
        let name = Self::name_or_strongest(game, name);
        self.named(game, name.clone()).map_err(|error| {
            let hint = "remove it, or run a program whose registry has it";
            let declared =
                game.multigame().and_then(|game| game.rules().knowledge_error(&name, &error.to_string(), hint));
            declared.map_or(error, KnowledgeError::Declared)
        })
    }

    fn named(&self, game: &LoadedGame, name: String) -> Result<NamedKnowledge, KnowledgeError> {
        let Some(factory) = self.factories.get(&name) else {
            let mut offered = Self::names_for(game);
            offered.retain(|other| self.factories.contains_key(other));
            return Err(KnowledgeError::Unknown { name, offered: offered.join(", ") });
        };
        match factory(game) {
            Ok(knowledge) => Ok(NamedKnowledge { name, knowledge }),
            Err(needs) => Err(KnowledgeError::Unfit { name, needs }),
        }
    }
}
