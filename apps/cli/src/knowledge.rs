//! Knowledge as the command line names it: by its name, or by the path of a file that `plywood learn` wrote.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use plywood_games::{Learned, Library, LoadedGame};
use plywood_proto::Request;

use crate::failure::{Failure, Result};

/// What was learned, if the text is a path. A name goes before a file of that name.
pub fn learned(text: &str, library: &Library) -> Result<Option<Learned>> {
    let is_path = !library.registry().has(text) && (text.contains(['/', '.']) || Path::new(text).exists());
    is_path.then(|| read(Path::new(text))).transpose()
}

pub fn read(path: &Path) -> Result<Learned> {
    let refuse = |why: String| Failure::input(format!("cannot read the knowledge in {}: {why}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(Learned::MOST_BYTES).read_to_end(&mut bytes))
        .map_err(|it| refuse(it.to_string()))?;
    Learned::read(&bytes).map_err(|error| refuse(error.to_string()))
}

/// Without a text, the game's strongest.
pub fn choose(request: &mut Request, text: Option<&str>, game: &LoadedGame, library: &Library) -> Result {
    request.learned = text.map(|text| learned(text, library)).transpose()?.flatten();
    request.knowledge = Some(library.knowledge(game, text, request.learned.as_ref())?.name);
    Ok(())
}
