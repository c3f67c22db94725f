//! Reads text files as people really save them.

use std::fs::File;
use std::path::Path;

use plywood_arena::MatchRecord;
use plywood_games::text;

use crate::failure::{Failure, Result};

pub type Lines = Box<dyn Iterator<Item = std::io::Result<String>> + Send>;

/// What a path is called in messages.
pub fn name(path: &Path) -> String {
    if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads a file, or standard input for `-`. Line ends become `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let text =
        if is_standard_input(path) { text::read(std::io::stdin()) } else { File::open(path).and_then(text::read) };
    text.map_err(|error| unreadable(path, &error))
}

/// The same, a line at a time.
pub fn lines(path: &Path) -> Result<Lines> {
    if is_standard_input(path) {
        return Ok(Box::new(text::lines(std::io::stdin())));
    }
    Ok(Box::new(text::lines(File::open(path).map_err(|error| unreadable(path, &error))?)))
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::input(format!("cannot read {}: {error}", name(path)))
}

pub fn read_record(path: &Path) -> Result<MatchRecord> {
    MatchRecord::parse(&read_text(path)?).map_err(|error| Failure::input(format!("{}: {error}", name(path))))
}

/// The lines of standard input as they come.
pub fn lines_of_standard_input() -> impl Iterator<Item = std::io::Result<String>> {
    text::lines(std::io::stdin()).map(|line| Ok(line?.trim().to_owned()))
}
