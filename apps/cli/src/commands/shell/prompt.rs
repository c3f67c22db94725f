//! The shell at a terminal: line editing, history and completion.

use std::ops::ControlFlow;
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, highlight, hint, validate};

use super::grammar::{COMMANDS, after};
use super::session::Session;
use super::settings::NAMES;
use crate::failure::{Failure, Result};
use crate::output::print;

/// Every whole line that could be typed now.
struct Sentences(Vec<String>);

impl Completer for Sentences {
    type Candidate = String;

    fn complete(&self, line: &str, at: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        if after(line, "load").or(after(line, "save")).is_some() && line.contains(' ') {
            let (start, paths) = FilenameCompleter::new().complete_path(line, at)?;
            return Ok((start, paths.into_iter().map(|path| path.replacement).collect()));
        }
        let start = line[..at].rfind(' ').map_or(0, |space| space + 1);
        let fitting = self.0.iter().filter(|sentence| sentence.starts_with(&line[..at]));
        let mut words: Vec<_> =
            fitting.filter_map(|it| it[start..].split_inclusive(' ').next()).map(str::to_owned).collect();
        words.sort();
        words.dedup();
        Ok((start, words))
    }
}

impl hint::Hinter for Sentences {
    type Hint = String;
}

impl highlight::Highlighter for Sentences {}
impl validate::Validator for Sentences {}
impl Helper for Sentences {}

fn sentences(session: &Session<'_>) -> Sentences {
    let commands = COMMANDS.iter().flat_map(|entry| {
        let name = entry.phrases[0];
        [format!("{name}{}", if entry.arguments.is_empty() { "" } else { " " }), format!("help {name}")]
    });
    let settings = NAMES.iter().flat_map(|(name, values)| {
        let words = values.split('|').map(|value| if value.chars().all(char::is_lowercase) { value } else { "" });
        words.map(move |value| format!("set {name} {value}"))
    });
    let moves = session.choices().into_iter().map(|name| format!("move {name}"));
    let roles = session.roles().iter().map(|role| format!("engine {role}"));
    let papers = ["give me a hint", "print transposition table statistics"].map(str::to_owned);
    Sentences(commands.chain(settings).chain(moves).chain(roles).chain(papers).collect())
}

fn history_file() -> Option<PathBuf> {
    let home = || Some(std::env::home_dir()?.join(".local/state"));
    let folder = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).or_else(home)?.join("plywood");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

pub fn converse(session: &mut Session<'_>) -> Result {
    let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
    let mut editor = Editor::<Sentences, DefaultHistory>::with_config(config).map_err(Failure::other)?;
    // The shell is of use without its history.
    let history = history_file();
    history.iter().for_each(|path| drop(editor.load_history(path)));
    print("`help` lists the commands, and Tab completes them.")?;
    let mut drawn = None;
    loop {
        if drawn.replace(session.signature()) != Some(session.signature()) {
            let _ = session.obey("show")?;
        }
        editor.set_helper(Some(sentences(session)));
        let line = match editor.readline("plywood> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(Failure::other(error)),
        };
        history.iter().for_each(|path| drop(editor.append_history(path)));
        match session.obey(&line) {
            Ok(ControlFlow::Break(())) => return Ok(()),
            Err(Failure::OutputClosed) => return Err(Failure::OutputClosed),
            Err(failure) => drop(failure.exit()),
            Ok(ControlFlow::Continue(())) => {}
        }
    }
}
