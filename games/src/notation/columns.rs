//! Connect Four: a position is the columns played, and a move is a column.

use plywood_game::InputError;
use plywood_multigame::{Field, Notation, Piece, Position, Rules, Setup, Trace};

use super::refuse;

struct Columns;

pub fn fitting(rules: &Rules) -> Option<Box<dyn Notation>> {
    (rules.geometry().columns() <= 9).then(|| Box::new(Columns) as _)
}

impl Notation for Columns {
    fn read(&self, rules: &Rules, text: &str) -> Result<Setup, InputError> {
        let last = rules.geometry().columns() as u32;
        let each = text.chars().filter(|&symbol| !symbol.is_whitespace() && symbol != ',').map(|symbol| {
            match symbol.to_digit(10) {
                Some(column) if (1..=last).contains(&column) => Ok(symbol.to_string()),
                _ => refuse(format!(
                    "`{}` is not a column: a position is the columns played, 1 to {last}",
                    symbol.escape_debug()
                )),
            }
        });
        each.collect::<Result<_, _>>().map(Setup::Moves)
    }

    fn validate(&self, rules: &Rules, position: &Position, _successors: &[Position]) -> Result<(), InputError> {
        let board = rules.geometry();
        let floating = |position: &Position| {
            let is_empty = |field: Field| position.cells[field.index()] == Piece::NONE;
            board.reading_order().filter(|&field| !is_empty(field)).find(|&field| {
                let under = board.row(field).checked_sub(1).map(|row| board.field(board.column(field), row));
                under.is_some_and(|under| is_empty(under) && !board.is_hole(under))
            })
        };
        // Rules that start with a piece in the air have other ideas of gravity.
        floating(position).filter(|_| floating(&Position::initial(rules)).is_none()).map_or(Ok(()), |field| {
            refuse(format!(
                "the disc on {} has an empty field under it: rows are written from the top",
                board.name(field)
            ))
        })
    }

    fn move_name(&self, rules: &Rules, _before: &Position, trace: &Trace) -> String {
        let column = trace.route().last().map(|&field| rules.geometry().column(field) + 1);
        column.map_or_else(|| trace.generic_name(rules), |column| column.to_string())
    }

    fn move_aliases(&self, rules: &Rules, _before: &Position, trace: &Trace) -> Vec<String> {
        let field = trace.generic_name(rules);
        vec![field.chars().take(1).collect(), field]
    }
}
