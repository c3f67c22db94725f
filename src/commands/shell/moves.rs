//! Moves in words: `king from a4 to b4`.

use plywood_game::{Cell, Record, Role};
use plywood_games::LoadedGame;

use crate::failure::{Failure, Result};

/// The name of the move that a sentence describes. Any other text is a name already.
pub fn name_of(loaded: &LoadedGame, record: &Record, text: &str) -> Result<String> {
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.split_whitespace().filter(|word| !["the", "my", "from", "on"].contains(word)).collect();
    let (piece, from, to) = match words[..] {
        [piece, from, "to", to] => (Some(piece), from, to),
        [from, "to", to] => (None, from, to),
        _ => return Ok(text.to_owned()),
    };
    let (picture, roles) = (loaded.picture(record.state()), loaded.game().profile().roles.len() as u8);
    let cells: Vec<_> = picture.grids.iter().flat_map(|grid| grid.cells.iter().map(move |cell| (grid, cell))).collect();
    let is_called = |cell: &Cell, name: &str| cell.name.replace(' ', "").eq_ignore_ascii_case(name);
    let Some((grid, start)) = cells.iter().find(|(_, cell)| is_called(cell, from)) else {
        return Err(Failure::input(format!("the board has no field `{}`", from.escape_debug())));
    };
    let standing: Vec<_> = start.marks.iter().map(|&mark| grid.marks[mark].kind.to_lowercase()).collect();
    if let Some(piece) = piece.filter(|piece| *piece != "piece" && !standing.iter().any(|kind| kind.ends_with(piece))) {
        let instead = standing.first().map_or("nothing".to_owned(), |kind| format!("a {kind}"));
        return Err(Failure::input(format!("there is no {} on {from}, but {instead}", piece.escape_debug())));
    }
    let mut names = Vec::new();
    for role in (0..roles).map(Role) {
        let mut routes = loaded.routes(record.state(), role)?;
        routes.retain(|route| {
            let ends = route.cells.first().zip(route.cells.last());
            ends.is_some_and(|(first, last)| is_called(cells[first.0].1, from) && is_called(cells[last.0].1, to))
        });
        names.extend(routes.into_iter().map(|route| route.name));
    }
    match &names[..] {
        // Castling goes on to the rook. Otherwise this name is not legal, and the game then lists those that are.
        [] => Ok(format!("{from}{to}")),
        [only] => Ok(only.clone()),
        _ => Err(Failure::input(format!("that could be any of {}", names.join(" ")))),
    }
}
