//! Sliding puzzles: the tiles row by row with 0 for the blank, and a move is the tile moved.

use plywood_game::InputError;
use plywood_multigame::{Notation, Piece, Position, Rules, Setup, Trace};

use super::refuse;

struct Tiles;

/// Whether the target has one empty field and each piece once. A tile's number is then its [`Piece`].
pub fn is_sliding_puzzle(rules: &Rules) -> bool {
    let mut tiles = rules.target().unwrap_or_default().to_vec();
    tiles.sort();
    tiles.len() == rules.piece_count() + 1 && tiles.iter().enumerate().all(|(number, tile)| tile.index() == number)
}

pub fn fitting(rules: &Rules) -> Option<Box<dyn Notation>> {
    is_sliding_puzzle(rules).then(|| Box::new(Tiles) as _)
}

/// Each slide swaps two cells and moves the blank one field, so the sum of the two parities never changes.
fn parity(rules: &Rules, cells: &[Piece]) -> usize {
    let inversions: usize = cells
        .iter()
        .enumerate()
        .map(|(index, tile)| cells[..index].iter().filter(|&earlier| earlier > tile).count())
        .sum();
    let (blank, columns) =
        (cells.iter().position(|&cell| cell == Piece::NONE).unwrap_or(0), rules.geometry().columns());
    (inversions + blank / columns + blank % columns) % 2
}

impl Notation for Tiles {
    fn read(&self, rules: &Rules, text: &str) -> Result<Setup, InputError> {
        let board = rules.geometry();
        let numbers: Vec<&str> = text
            .split(|symbol: char| symbol.is_whitespace() || ",;/[]()".contains(symbol))
            .filter(|word| !word.is_empty())
            .collect();
        if numbers.len() != board.size() {
            return refuse(format!(
                "a position is {} tiles, with 0 for the blank, but this has {}",
                board.size(),
                numbers.len()
            ));
        }
        let mut position = Position::empty(rules);
        for (field, number) in board.reading_order().zip(numbers) {
            match number.parse::<u8>() {
                Ok(tile) if usize::from(tile) < board.size() => position.cells[field.index()] = Piece(tile),
                _ => {
                    return refuse(format!("`{}` is not a tile from 0 to {}", number.escape_debug(), board.size() - 1));
                }
            }
        }
        Ok(Setup::Board(position))
    }

    fn write(&self, rules: &Rules, position: &Position) -> Option<String> {
        Some(
            rules
                .geometry()
                .reading_order()
                .map(|field| position.cells[field.index()].0.to_string())
                .collect::<Vec<_>>()
                .join(" "),
        )
    }

    fn validate(&self, _rules: &Rules, position: &Position, _successors: &[Position]) -> Result<(), InputError> {
        let times = |tile: &u8| position.cells.iter().filter(|&&cell| cell == Piece(*tile)).count();
        let tiles = || 0..position.cells.len() as u8;
        match (tiles().find(|tile| times(tile) > 1), tiles().find(|tile| times(tile) == 0)) {
            (Some(twice), Some(missing)) => {
                refuse(format!("tile {twice} is there more than once, and tile {missing} is missing"))
            }
            _ => Ok(()),
        }
    }

    fn move_name(&self, rules: &Rules, before: &Position, trace: &Trace) -> String {
        trace
            .route()
            .first()
            .map_or_else(|| trace.generic_name(rules), |field| before.cells[field.index()].0.to_string())
    }

    fn piece_label(&self, _rules: &Rules, piece: Piece) -> String {
        if piece == Piece::NONE { ".".to_owned() } else { piece.0.to_string() }
    }

    fn obstacle(&self, rules: &Rules, position: &Position) -> Option<String> {
        let reason = "its parity is not the goal's, and no slide changes that (swapping two tiles would)";
        (parity(rules, &position.cells) != parity(rules, rules.target()?)).then(|| reason.to_owned())
    }
}
