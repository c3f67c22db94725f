//! Rule text, and the rule files that are built in.

macro_rules! rule_files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../rules/", $name, ".mg")))),*]
    };
}

const BUNDLED: [(&str, &str); 13] = rule_files!(
    "tic-tac-toe",
    "connect-four",
    "othello",
    "checkers",
    "chess",
    "breakthrough",
    "gomoku",
    "lines-of-action",
    "amazons",
    "8-puzzle",
    "15-puzzle",
    "24-puzzle",
    "pocket-cube"
);

/// A game's rules as text: the form in which a game travels between machines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// A bundled game's name, or a file's. It appears in messages, and does not change the game.
    pub name: String,
    /// The rules.
    pub text: String,
}

impl Source {
    /// The bundled game with this name, in either case.
    pub fn bundled(name: &str) -> Option<Self> {
        Self::all_bundled().find(|source| source.name.eq_ignore_ascii_case(name))
    }

    /// Every bundled game.
    pub fn all_bundled() -> impl Iterator<Item = Self> {
        BUNDLED.into_iter().map(|(name, text)| Self { name: name.to_owned(), text: text.to_owned() })
    }
}
