//! The argument of `position`.

use plywood_game::{EndReason, Game, Record, Role};
use plywood_games::{Backend, Library, Source};
use plywood_proto::Request;

use crate::arguments::user_name;
use crate::failure::{Failure, Result};

#[derive(Clone)]
pub struct Position {
    /// Its moves begin after the last irreversible one, since every process of a cluster plays them through.
    pub request: Request,
    pub is_white: bool,
    pub legal: Vec<String>,
    /// As they were given, without `moves`.
    words: Vec<String>,
    record: Record,
}

impl Position {
    /// A program repeats the whole game before each move, so what `previous` has played is not played again.
    pub fn read(library: &Library, words: &[&str], previous: Option<Self>) -> Result<Self> {
        let source = Source::bundled("chess").expect("chess is bundled");
        let loaded = library.load(&source, Backend::Compiler)?;
        let (start, moves) = words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
        let (game, start) = (&**loaded.game(), start.join(" "));
        let words: Vec<_> =
            [start.as_str()].into_iter().chain(moves.iter().skip(1).copied()).map(String::from).collect();
        let mut position = match previous.filter(|previous| words.starts_with(&previous.words)) {
            Some(previous) => previous,
            None => Self::begin(game, source, start)?,
        };
        for name in &words[position.words.len()..] {
            position.record.play(game, game.parse_move(position.record.state(), name)?)?;
            position.request.moves.push(name.clone());
            position.forget_the_past(game)?;
        }
        let legal = game.named_moves(position.record.state())?.into_iter().map(|named| named.1).collect();
        Ok(Self { is_white: position.record.state().mover() == Some(Role(0)), legal, words, ..position })
    }

    fn begin(game: &dyn Game, source: Source, start: String) -> Result<Self> {
        let mut request = Request::new(source);
        (request.user, request.position) = match start.split_once(' ') {
            None if start == "startpos" => (user_name(), None),
            Some(("fen", fen)) => (user_name(), Some(fen.to_owned())),
            _ => return Err(Failure::input("write `position startpos` or `position fen FEN`, and then `moves`")),
        };
        let record = Record::read(game, request.position.as_deref(), &[])?;
        let mut position = Self { request, is_white: true, legal: Vec::new(), words: vec![start], record };
        position.forget_the_past(game).map(|()| position)
    }

    /// Begins afresh where the past cannot matter. Also where a repetition or the fiftieth move has ended the game, as they
    /// do in Plywood's chess: others let it go on unless a player claims the draw.
    fn forget_the_past(&mut self, game: &dyn Game) -> Result {
        let is_afresh = match self.record.end(game)? {
            None => self.record.state().clock() == 0,
            Some(reason) => reason != EndReason::Rules,
        };
        if is_afresh {
            let fen = game.position_text(self.record.state()).split(' ').take(4).collect::<Vec<_>>().join(" ");
            self.record = Record::read(game, Some(&fen), &[])?;
            (self.request.position, self.request.moves) = (Some(fen), Vec::new());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_read_move_by_move_is_the_game_read_at_once_and_keeps_its_rights() {
        let library = Library::new(plywood_games::Registry::default());
        let words: Vec<_> = "startpos moves e2e4 g8f6 e4e5 d7d5 g1f3 h8g8 f3g1".split(' ').collect();
        let read = |count: usize, previous| Position::read(&library, &words[..count], previous).unwrap();
        let mut previous = None;
        for count in (1..=words.len()).chain([6]) {
            let (continued, whole) = (read(count, previous), read(count, None));
            assert_eq!((&continued.request.moves, &continued.legal), (&whole.request.moves, &whole.legal));
            previous = Some(continued);
        }
        assert!(read(6, None).legal.contains(&"e5d6".to_owned()));
        assert_eq!(read(9, None).request.moves, ["g1f3", "h8g8", "f3g1"]);
    }
}
