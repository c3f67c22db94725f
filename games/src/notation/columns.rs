//! Connect Four: a position is the columns played, and a move is a column.

use plywood_game::InputError;
use plywood_multigame::{Notation, Position, Rules, Setup, Trace};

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

    fn move_name(&self, rules: &Rules, _before: &Position, trace: &Trace) -> String {
        let column = trace.route().last().map(|&field| rules.geometry().column(field) + 1);
        column.map_or_else(|| trace.generic_name(rules), |column| column.to_string())
    }

    fn move_aliases(&self, rules: &Rules, _before: &Position, trace: &Trace) -> Vec<String> {
        let field = trace.generic_name(rules);
        vec![field.chars().take(1).collect(), field]
    }
}
