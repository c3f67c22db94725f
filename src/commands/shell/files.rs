//! A position in a file, which `--positions` reads too.

use std::path::Path;

use plywood_game::Game;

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

pub fn load(path: &Path, game: &dyn Game) -> Result<String> {
    match &input::position_lines(&input::read_text(path)?, game)[..] {
        [(_, position)] => Ok(position.clone()),
        lines => Err(Failure::input(format!("{} has {} positions, and not one", path.display(), lines.len()))),
    }
}
