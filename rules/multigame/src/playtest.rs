//! Finds, by playing seeded random games, the mistakes that reading the rules cannot.

use plywood_diagnostic::{Diagnostic, Problem, Severity};
use plywood_game::{Fault, MAX_PLAYOUT_STEPS, Playouts, Record};

use crate::game::Multigame;

const GAMES: u64 = 20;

impl Multigame {
    /// Plays some random games, and reports rules that do not finish, games that do not end and unproven symmetries.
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
                    let hint = "add `draw by repetition 3 times` or a move clock, or draws cannot be proven";
                    problems.push(warning(message, hint));
                }
                break;
            }
        }
        problems.extend(self.unproven.iter().map(|doubt| (Severity::Warning, doubt.clone())));
        Ok(problems)
    }
}
