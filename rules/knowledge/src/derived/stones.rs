//! The board of a positional game.

use plywood_game::State;
use plywood_multigame::{Board, Lines, Multigame, Piece, Selection};

use crate::bitboards::{fields, mover, select};

pub(super) struct Stones {
    board: Board,
    pieces: [Selection; 2],
    /// Any other pieces. They never move.
    walls: Option<Selection>,
    pub fields: u64,
}

impl Stones {
    pub fn new(game: &Multigame, lines: &Lines) -> Self {
        let walls =
            Vec::from_iter((1..=game.rules().piece_count() as u8).map(Piece).filter(|it| !lines.pieces.contains(it)));
        Self {
            board: game.board().clone(),
            pieces: lines.pieces.map(|piece| select(game, [piece])),
            walls: (!walls.is_empty()).then(|| select(game, walls)),
            fields: fields(game),
        }
    }

    #[inline(always)]
    pub fn of_player(&self, state: State<'_>, player: usize) -> u64 {
        self.board.bitboard(state, &self.pieces[player])
    }

    /// The mover's, the opponent's, and the empty fields.
    #[inline(always)]
    pub fn of(&self, state: State<'_>) -> [u64; 3] {
        let (own, other) = (self.of_player(state, mover(state)), self.of_player(state, 1 - mover(state)));
        let walls = self.walls.as_ref().map_or(0, |walls| self.board.bitboard(state, walls));
        [own, other, self.fields & !(own | other | walls)]
    }

    /// The bit of the field that a move takes.
    #[inline(always)]
    pub fn taken(&self, parent: State<'_>, child: State<'_>) -> u64 {
        self.of_player(parent, mover(parent)) ^ self.of_player(child, mover(parent))
    }
}
