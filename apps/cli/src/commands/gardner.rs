//! `plywood gardner`

use plywood_arena::Movement;

use crate::failure::{Failure, Result};
use crate::output::print;

#[derive(Clone, Copy, clap::ValueEnum)]
enum MovementName {
    /// Counters stay where they are put
    None,
    /// One step along a row or a column
    Orthogonal,
    /// One step in any direction
    Diagonal,
    /// To any empty cell
    Anywhere,
}

#[derive(clap::Args)]
pub struct Gardner {
    /// The variant to start from, by name or number. The flags change it
    #[arg(default_value = "standard")]
    variant: String,
    /// List the named variants
    #[arg(long, exclusive = true)]
    list: bool,
    /// The cells along each edge
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// 2 for a square, 3 for a cube
    #[arg(long, value_name = "N")]
    dimensions: Option<usize>,
    /// The counters in a line [default: the variant's, or the size if that was a whole edge]
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    /// The counters of each player
    #[arg(long, value_name = "N")]
    counters: Option<usize>,
    /// How counters move once all are down
    #[arg(long, value_name = "HOW", ignore_case = true)]
    movement: Option<MovementName>,
    /// Bar the first move from the centre
    #[arg(long, alias = "bar-center", value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    bar_centre: Option<bool>,
    /// Four counters in a square count as a line, as in Teeko
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    square: Option<bool>,
    /// Draw after this many moves [default where counters move: 40]
    #[arg(long, value_name = "N")]
    move_limit: Option<usize>,
    /// A line loses
    #[arg(long)]
    misere: bool,
}

impl Gardner {
    pub fn run(&self) -> Result {
        let mut named = plywood_arena::Gardner::NAMED.into_iter().zip(1..);
        if self.list {
            return named.try_for_each(|((name, _), number)| print(format_args!("{number:>2}  {name}")));
        }
        let found = named.find(|((name, _), number)| {
            name.eq_ignore_ascii_case(&self.variant) || self.variant.parse() == Ok(*number)
        });
        let unknown = || Failure::input(format!("there is no variant `{}`: see --list", self.variant.escape_debug()));
        let ((_, mut game), _) = found.ok_or_else(unknown)?;
        game.line = self.line.or(self.size.filter(|_| game.line == game.size)).unwrap_or(game.line);
        (game.size, game.dimensions) = (self.size.unwrap_or(game.size), self.dimensions.unwrap_or(game.dimensions));
        (game.counters, game.move_limit) = (self.counters.or(game.counters), self.move_limit);
        game.bars_centre = self.bar_centre.unwrap_or(game.bars_centre && game.size % 2 == 1);
        (game.has_squares, game.is_misere) = (self.square.unwrap_or(game.has_squares), game.is_misere || self.misere);
        game.movement = match self.movement {
            None => game.movement,
            Some(MovementName::None) => Movement::Fixed,
            Some(MovementName::Orthogonal) => Movement::Orthogonal,
            Some(MovementName::Diagonal) => Movement::Adjacent,
            Some(MovementName::Anywhere) => Movement::Anywhere,
        };
        print(game.rules()?)
    }
}
