//! The argument of `position`.

use plywood_game::{EndReason, Record, Role};
use plywood_games::{Backend, Library, Source};
use plywood_proto::Request;

use crate::arguments::user_name;
use crate::failure::{Failure, Result};

#[derive(Clone)]
pub struct Position {
    pub request: Request,
    pub is_white: bool,
    pub legal: Vec<String>,
}

impl Position {
    /// In Plywood's chess a repetition or the fiftieth move ends the game, where others let it go on unless a player claims
    /// the draw. So the game begins afresh at each such point.
    pub fn read(library: &Library, words: &[&str]) -> Result<Self> {
        let (start, moves) = words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
        let mut request = Request::new(Source::bundled("chess").expect("chess is bundled"));
        (request.user, request.position) = match start {
            ["startpos"] => (user_name(), None),
            ["fen", fields @ ..] => (user_name(), Some(fields.join(" "))),
            _ => return Err(Failure::input("write `position startpos` or `position fen FEN`, and then `moves`")),
        };
        let loaded = library.load(&request.source, Backend::Compiler)?;
        let (game, mut moves) = (&**loaded.game(), moves.iter().skip(1));
        let mut record = Record::read(game, request.position.as_deref(), &[])?;
        loop {
            if record.end(game)?.is_some_and(|reason| reason != EndReason::Rules) {
                let fen = game.position_text(record.state()).split(' ').take(4).collect::<Vec<_>>().join(" ");
                record = Record::read(game, Some(&fen), &[])?;
                (request.position, request.moves) = (Some(fen), Vec::new());
            }
            let Some(&name) = moves.next() else { break };
            record.play(game, game.parse_move(record.state(), name)?)?;
            request.moves.push(name.to_owned());
        }
        let legal = game.named_moves(record.state())?.into_iter().map(|named| named.1).collect();
        Ok(Self { request, is_white: record.state().mover() == Some(Role(0)), legal })
    }
}
