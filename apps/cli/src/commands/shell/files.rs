//! A position in a file, which `--positions` reads too.

use std::path::Path;

use plywood_games::LoadedGame;
use plywood_games::suites::{self, Entry};

use crate::failure::{Failure, Result};
use crate::input;

const HEADING: &str = "# Plywood position";
const FORMAT: u32 = 1;

/// It replaces no file but a saved position.
pub fn save(path: &Path, position: &str) -> Result {
    let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    if has_content && !input::read_text(path).is_ok_and(|text| text.starts_with(HEADING)) {
        return Err(Failure::input(format!("{} is there already, and is not a saved position", path.display())));
    }
    std::fs::write(path, format!("{HEADING}, format {FORMAT}\n{position}\n"))
        .map_err(|error| Failure::input(format!("cannot write {}: {error}", path.display())))
}

pub fn load(path: &Path, game: &LoadedGame) -> Result<Entry> {
    let (text, bad) = (input::read_text(path)?, |cause| Failure::input(format!("{}: {cause}", path.display())));
    let entries: std::result::Result<Vec<_>, _> = suites::read_file(game, &text)?.collect();
    match <[Entry; 1]>::try_from(entries.map_err(|line| bad(line.to_string()))?) {
        Ok([entry]) => Ok(entry),
        Err(entries) => Err(bad(format!("it has {} positions, and not one", entries.len()))),
    }
}
