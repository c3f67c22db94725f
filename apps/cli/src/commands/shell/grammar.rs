//! What can be said to the shell. The sentences of the Multigame paper are other ways to say the same.

use crate::failure::{Failure, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Show,
    Moves,
    Move,
    Undo,
    Hint,
    Play,
    Engine,
    Set,
    Settings,
    Statistics,
    New,
    Position,
    Load,
    Save,
    Connect,
    Disconnect,
    Help,
    Quit,
}

pub struct Entry {
    pub verb: Verb,
    /// The first is its name. Words that [`FILLERS`] has are left out.
    pub phrases: &'static [&'static str],
    pub arguments: &'static str,
    pub help: &'static str,
}

const fn entry(verb: Verb, phrases: &'static [&'static str], arguments: &'static str, help: &'static str) -> Entry {
    Entry { verb, phrases, arguments, help }
}

pub const COMMANDS: [Entry; 18] = [
    entry(
        Verb::Show,
        &["show", "board", "show board", "show position", "print", "print board"],
        "",
        "Draw the position",
    ),
    entry(Verb::Moves, &["moves", "show moves", "print moves"], "", "List the legal moves"),
    entry(Verb::Move, &["move"], "MOVE", "Play a move, such as `e2e4` or `king from a4 to b4`"),
    entry(Verb::Undo, &["undo", "take back"], "[N]", "Take moves back"),
    entry(
        Verb::Hint,
        &["hint", "give hint", "analyze", "analyse"],
        "",
        "Search, and say what is best. Ctrl-C stops it",
    ),
    entry(
        Verb::Play,
        &["play", "go", "let engine play"],
        "[N|out]",
        "Let the engine play a move, N moves, or to the end",
    ),
    entry(Verb::Engine, &["engine"], "ROLE|off", "Let the engine answer for a role"),
    entry(Verb::Set, &["set"], "NAME VALUE", "Set depth, time, nodes, algorithm, knowledge, threads or table"),
    entry(Verb::Settings, &["settings", "show settings", "print settings"], "", "Print those"),
    entry(
        Verb::Statistics,
        &[
            "statistics",
            "stats",
            "table",
            "table statistics",
            "print statistics",
            "show statistics",
            "print table statistics",
            "show table statistics",
        ],
        "",
        "Print the transposition table's statistics",
    ),
    entry(Verb::New, &["new", "new game"], "", "Go back to the initial position"),
    entry(Verb::Position, &["position", "set position"], "TEXT", "Set up a position"),
    entry(Verb::Load, &["load"], "FILE", "Read a position from a file"),
    entry(Verb::Save, &["save"], "FILE", "Write the position to a file"),
    entry(Verb::Connect, &["connect", "connect to"], "HOST:PORT", "Search on a cluster"),
    entry(Verb::Disconnect, &["disconnect"], "", "Search in this process again"),
    entry(Verb::Help, &["help", "?"], "[COMMAND]", "List the commands, or explain one"),
    entry(Verb::Quit, &["quit", "exit"], "", "Leave"),
];

const FILLERS: [&str; 5] = ["the", "me", "a", "transposition", "search"];

/// What follows a phrase, if the text begins with it.
pub fn after<'t>(mut text: &'t str, phrase: &str) -> Option<&'t str> {
    for wanted in phrase.split(' ') {
        loop {
            let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
            text = rest;
            if word.eq_ignore_ascii_case(wanted) {
                break;
            }
            FILLERS.iter().find(|filler| filler.eq_ignore_ascii_case(word))?;
        }
    }
    Some(text.trim())
}

/// A comment is a whole line, or begins with a `#` that stands alone. A board may have that mark in it.
pub fn without_comment(line: &str) -> &str {
    let stands_alone = |&at: &usize| {
        line[..at].ends_with(char::is_whitespace) && !line[at + 1..].starts_with(|it: char| !it.is_whitespace())
    };
    let start =
        line.match_indices('#').map(|found| found.0).find(|at| line[..*at].trim().is_empty() || stands_alone(at));
    line[..start.unwrap_or(line.len())].trim()
}

/// The known word that is most like a mistyped one.
pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    let word = word.to_lowercase().chars().take(40).collect::<String>();
    known.min_by_key(|other| (!other.starts_with(&word), strsim::damerau_levenshtein(&word, other))).unwrap_or_default()
}

/// No command has a digit or a bracket in its first word.
pub fn looks_like_a_move(line: &str) -> bool {
    line.split_whitespace()
        .next()
        .is_some_and(|word| word.contains(|it: char| it.is_ascii_digit() || "([".contains(it)))
}

/// The command with the longest phrase that fits, and its argument.
pub fn parse(line: &str) -> Result<(&'static Entry, &str)> {
    let phrases = || COMMANDS.iter().flat_map(|entry| entry.phrases.iter().map(move |&phrase| (entry, phrase)));
    let fitting = phrases().filter_map(|(entry, phrase)| Some((entry, after(line, phrase)?)));
    let found = fitting
        .min_by_key(|(_, rest)| rest.len())
        .filter(|(entry, rest)| rest.is_empty() || !entry.arguments.is_empty());
    let Some((entry, rest)) = found else {
        let words: Vec<_> = line.split_whitespace().filter(|word| !FILLERS.contains(word)).take(3).collect();
        let likeness = |(entry, phrase): &(&Entry, &str)| {
            let count =
                if entry.arguments.is_empty() { words.len() } else { phrase.split(' ').count().min(words.len()) };
            let said: String = words[..count].join(" ").to_lowercase().chars().take(60).collect();
            (1000.0 * strsim::normalized_damerau_levenshtein(&said, phrase)) as u32
                + 200 * u32::from(phrase.starts_with(&said))
        };
        let guess = phrases().rev().max_by_key(likeness).map_or("help", |it| it.1);
        return Err(Failure::input(format!(
            "there is no command `{:.60}`: did you mean `{guess}`?",
            line.escape_debug().to_string()
        )));
    };
    if rest.is_empty() && !entry.arguments.is_empty() && !entry.arguments.starts_with('[') {
        return Err(Failure::input(format!("write `{} {}`", entry.phrases[0], entry.arguments)));
    }
    Ok((entry, rest))
}

/// `settings` is what `set` takes.
pub fn help(topic: &str, settings: &str) -> Result<String> {
    let line = |entry: &Entry| format!("{:<20}{}", format!("{} {}", entry.phrases[0], entry.arguments), entry.help);
    if topic.is_empty() {
        return Ok(COMMANDS.iter().map(line).collect::<Vec<_>>().join("\n"));
    }
    let named = COMMANDS.iter().find(|entry| entry.phrases.iter().any(|phrase| after(topic, phrase) == Some("")));
    let entry = named.map_or_else(|| parse(topic).map(|found| found.0), Ok)?;
    let others = (entry.phrases.len() > 1).then(|| format!("\nalso: {}", entry.phrases[1..].join(", ")));
    let values = (entry.verb == Verb::Set).then(|| format!("\n{settings}"));
    Ok(line(entry) + &others.or(values).unwrap_or_default())
}
