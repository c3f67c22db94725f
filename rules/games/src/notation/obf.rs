//! Othello's board format: the fields from a1, b1 to h8, then the side to move.

use plywood_game::{InputError, Role};
use plywood_multigame::{Notation, Position, Rules, Setup};

use super::common::{has_pieces, piece, refuse};

struct Obf;

pub fn fitting(rules: &Rules) -> Option<Box<dyn Notation>> {
    has_pieces(rules, "XO").then(|| Box::new(Obf) as _)
}

impl Notation for Obf {
    fn read(&self, rules: &Rules, text: &str) -> Result<Setup, InputError> {
        let size = rules.geometry().size();
        let before_tail = text.split(';').next().unwrap_or_default();
        // Rows with `/` between them and `.` in them are the generic notation, which has the last row first.
        let is_gap =
            |symbol: char| symbol.is_whitespace() || symbol == ',' || symbol == '/' && !before_tail.contains('.');
        let mut words: Vec<&str> = before_tail.split(is_gap).filter(|word| !word.is_empty()).collect();
        if let [_, .., side] = &mut words[..] {
            // After rows, a number is the generic notation's. Elsewhere it may be an id, or counted from 0.
            let is_named = |role: usize| {
                [&rules.players()[role], ["b", "w"][role]].iter().any(|it| it.eq_ignore_ascii_case(side))
                    || before_tail.contains('/') && *side == ["1", "2"][role]
            };
            *side = (0..2).find(|&role| is_named(role)).map_or(*side, |role| ["X", "O"][role]);
        }
        let symbols: Vec<char> = words.concat().chars().collect();
        let mut position = Position::empty(rules);
        for (index, symbol) in symbols.iter().enumerate() {
            let found = match symbol.to_ascii_uppercase() {
                'X' | '*' => 'X',
                'O' => 'O',
                '-' | '.' => '.',
                _ => return refuse(format!("`{}`, character {}, is not X, O or -", symbol.escape_debug(), index + 1)),
            };
            match position.cells.get_mut(index) {
                Some(cell) => *cell = piece(rules, found),
                None if found == '.' && symbols.len() == size + 1 => {
                    return refuse("the side to move is `-`, not X or O");
                }
                None => position.mover = Role((found == 'O').into()),
            }
        }
        let found = symbols.len();
        if found != size + 1 {
            return refuse(format!(
                "a position is {size} fields and then the side to move, but this has {found} characters"
            ));
        }
        Ok(Setup::Board(position))
    }

    fn write(&self, rules: &Rules, position: &Position) -> Option<String> {
        let fields: String = position.cells.iter().map(|&piece| rules.symbol(piece)).collect();
        Some(format!("{} {}", fields.replace('.', "-"), ['X', 'O'][position.mover.index()]))
    }

    fn draws_first_row_on_top(&self) -> bool {
        true
    }
}
