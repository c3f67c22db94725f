//! What a person means by a move: one in words, such as `king from a4 to b4`, or their half of a step.

use plywood_game::{Cell, Move, Record, Role, RoleMoves, Ruleset, State};
use plywood_games::LoadedGame;

use crate::failure::{Failure, Result};

/// The name of the move that a sentence describes. Any other text is a name already.
pub fn name_of(loaded: &LoadedGame, record: &Record, text: &str) -> Result<String> {
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.split_whitespace().filter(|word| !["the", "my", "from", "on"].contains(word)).collect();
    let (piece, from, to) = match words[..] {
        [piece, from, "to", to] => (Some(piece), from, to),
        [from, "to", to] => (None, from, to),
        _ => {
            let term = format!("({text})");
            let is_term = loaded.gdl().is_some() && words.len() > 1 && !text.contains(['(', '[']);
            let fits = is_term && loaded.game().parse_move(record.state(), &term).is_ok();
            return Ok(if fits { term } else { text.to_owned() });
        }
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

/// A person's move in a step where they and the engine, and no others, have a choice.
pub struct Half {
    lists: RoleMoves,
    person: Role,
    engine: Role,
    chosen: Move,
}

impl Half {
    pub fn read(game: &dyn Ruleset, state: State<'_>, engine: Role, text: &str) -> Option<Self> {
        let mut lists = RoleMoves::default();
        game.role_moves(state, &mut lists).ok()?;
        let choosers: Vec<_> = lists.iter().filter(|(_, moves)| moves.len() > 1).map(|(role, _)| role).collect();
        let person =
            *choosers.iter().find(|&&role| role != engine && choosers.len() == 2 && choosers.contains(&engine))?;
        Some(Self { chosen: game.parse_choice(state, person, text).ok()?, lists, person, engine })
    }

    /// The step that the engine foresaw, but with the person's real move in it.
    pub fn complete(&self, foreseen: Move) -> Move {
        let forced =
            self.lists.iter().filter(|(_, moves)| moves.len() == 1).fold(Move::NONE, |step, it| step.join(it.1[0]));
        let mut others = self.lists.of(self.engine).iter().map(|&part| forced.join(part));
        let found = others.find(|step| self.lists.of(self.person).iter().any(|&part| step.join(part) == foreseen));
        found.expect("a step is made of its roles' moves").join(self.chosen)
    }
}
