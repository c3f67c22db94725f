//! `plywood convert`

use std::path::PathBuf;

use plywood_games::{Language, LoadError};
use plywood_gdl::{Notation, Rules};

use crate::arguments::read_source;
use crate::failure::{Failure, Result};
use crate::output::print;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Target {
    /// (<= (legal ?r noop) (role ?r))
    Kif,
    /// legal(R,noop) :- role(R). An Epilog game keeps its operations
    Infix,
}

impl Target {
    pub fn notation(self, given: Notation) -> Notation {
        match (self, given) {
            (Self::Kif, _) => Notation::Kif,
            (Self::Infix, Notation::Epilog) => Notation::Epilog,
            (Self::Infix, _) => Notation::Infix,
        }
    }
}

#[derive(clap::Args)]
pub struct Convert {
    /// A bundled GDL game, or the path of a rulesheet
    game: PathBuf,
    /// The notation to print [default: the one it has]
    #[arg(long, value_name = "NOTATION", ignore_case = true)]
    to: Option<Target>,
    /// Replace every name but the keywords and numbers with a nonsense word
    #[arg(long)]
    scramble: bool,
    /// The seed of the nonsense words
    #[arg(long, default_value_t = 0, requires = "scramble")]
    seed: u64,
}

impl Convert {
    pub fn run(&self) -> Result {
        let source = read_source(&self.game)?;
        if source.language() != Language::Gdl {
            return Err(Failure::input(format!("{} is written in Multigame, and only GDL converts", source.name)));
        }
        let rules = Rules::parse(&source.name, &source.text).map_err(LoadError::Rules)?;
        let notation = self.to.map_or(rules.notation(), |to| to.notation(rules.notation()));
        let conversion = rules.convert(notation, self.scramble.then_some(self.seed)).map_err(LoadError::Rules)?;
        print(conversion.text().trim_end())
    }
}
