//! Finds, by playing seeded random games, the mistakes that reading the rules cannot.

use plywood_game::{Fault, MAX_PLAYOUT_STEPS, Playouts, Record, StateBuf};

use crate::diagnostic::{Diagnostic, Problem, Severity};
use crate::game::Multigame;
use crate::geometry::{Field, Geometry};
use crate::interpreter::Interpreter;
use crate::position::Position;
use crate::rules::{Rules, Symmetry};

const GAMES: u64 = 20;
/// Symmetries are tried on the interpreter, which is slow.
const SYMMETRY_PLIES: u64 = 60;

impl Multigame {
    /// Plays some random games, and reports rules that do not finish, games that do not end and false symmetries.
    pub fn try_out(&self) -> Vec<Diagnostic> {
        let rules = self.rules();
        let found = self.find_problems().unwrap_or_else(|fault| {
            let hint = "`plywood show` and `plywood perft --divide` help to find the position";
            vec![(Severity::Error, Problem::new(rules.main_span, fault.to_string(), hint))]
        });
        found.into_iter().map(|(severity, problem)| problem.locate(&rules.file, &rules.source, severity)).collect()
    }

    fn find_problems(&self) -> Result<Vec<(Severity, Problem)>, Fault> {
        let (rules, game) = (self.rules(), &**self.game());
        let start = Record::new(game.initial());
        let warning = |message: String, hint| (Severity::Warning, Problem::new(rules.main_span, message, hint));
        let mut problems = Vec::new();
        if start.end(game)?.is_some() {
            problems.push(warning("the game is over in its initial position".into(), "check `layout` and `main`"));
        }
        game.named_moves(start.state())?;
        let mut playouts = Playouts::new(game, 0);
        for _ in 0..GAMES {
            if playouts.play(&start)?.payoff.is_none() {
                if rules.players.len() == 2 {
                    let message = format!("a random game had not ended after {MAX_PLAYOUT_STEPS} moves");
                    problems.push(warning(
                        message,
                        "add `draw by repetition 3 times` or a move clock, or draws cannot be proven",
                    ));
                }
                break;
            }
        }
        for symmetry in &rules.symmetries {
            if let Some(state) = self.counterexample(symmetry.value)? {
                let message =
                    format!("the rules are not symmetric this way in `{}`", game.position_text(state.as_state()));
                problems.push((Severity::Error, Problem::new(symmetry.span, message, "remove this symmetry")));
            }
        }
        Ok(problems)
    }

    /// A position whose mirror image does not have the mirror images of its moves.
    fn counterexample(&self, symmetry: Symmetry) -> Result<Option<StateBuf>, Fault> {
        let rules = self.rules();
        let successors = |position: &Position| {
            Ok::<Vec<_>, Fault>(Interpreter::new(rules).moves(position)?.into_iter().map(|way| way.position).collect())
        };
        let sorted = |positions: &mut dyn Iterator<Item = Position>| {
            let mut encoded: Vec<_> = positions.map(|position| position.encode(rules)).collect();
            encoded.sort();
            encoded
        };
        let mut position = Position::initial(rules);
        for ply in 0..SYMMETRY_PLIES {
            let mut next = successors(&position)?;
            let of_mirror = successors(&mirrored(rules, &position, symmetry))?;
            if sorted(&mut next.iter().map(|after| mirrored(rules, after, symmetry)))
                != sorted(&mut of_mirror.into_iter())
            {
                return Ok(self.game().decode(&position.encode(rules)).ok());
            }
            let choice = rules.digest.key(&ply.to_le_bytes()).0 as usize;
            position = if next.is_empty() { Position::initial(rules) } else { next.swap_remove(choice % next.len()) };
        }
        Ok(None)
    }
}

fn mirrored(rules: &Rules, position: &Position, symmetry: Symmetry) -> Position {
    let board: &Geometry = &rules.geometry;
    let source = |field| {
        let (column, row) = (board.column(field), board.row(field));
        match symmetry {
            Symmetry::Columns => board.field(board.columns() - 1 - column, row),
            Symmetry::Rows => board.field(column, board.rows() - 1 - row),
            Symmetry::Diagonal => board.field(row, column),
        }
    };
    Position {
        cells: (0..board.size() as u16).map(|field| position.cells[source(Field(field)).index()]).collect(),
        ..position.clone()
    }
}
