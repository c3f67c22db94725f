//! Finds, by playing seeded random games, the mistakes that reading the rules cannot.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use plywood_diagnostic::{Diagnostic, Problem, Severity, Span};
use plywood_game::{Fault, MAX_PLAYOUT_STEPS, Role, RoleMoves, State, StateBuf};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rustc_hash::FxHashMap;

use crate::game::Gdl;

const GAMES: usize = 200;

/// Slow games get fewer tries.
const TIME: Duration = Duration::from_secs(3);

/// A report lists this many steps.
const MOST_LISTED: usize = 500;

/// The first of each kind is not enough to go by: the one with the fewest steps is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mistake {
    /// With the keyword whose rules are likely to be at fault.
    Fault(&'static str),
    NoStart,
    NoMove,
    NoGoal,
    NoEnd,
}

fn suspect(fault: Fault) -> &'static str {
    match fault {
        Fault::BadGoal => "goal",
        Fault::TooManyMoves => "legal",
        Fault::TermTooLarge | Fault::TooManyFacts => "next",
        _ => "",
    }
}

impl Gdl {
    /// Plays some random games, and reports roles with no move, ends with no goal and games that do not end, each with
    /// the steps that lead there.
    pub fn try_out(&self) -> Vec<Diagnostic> {
        let (mut random, deadline) = (SmallRng::seed_from_u64(0), Instant::now() + TIME);
        let mut found = BTreeMap::<Mistake, (String, Vec<String>)>::new();
        for _ in (0..GAMES).take_while(|_| Instant::now() < deadline) {
            let mut steps = Vec::new();
            let outcome = self.try_game(&mut random, deadline, &mut steps);
            let Some((mistake, message)) =
                outcome.unwrap_or_else(|fault| Some((Mistake::Fault(suspect(fault)), fault.to_string())))
            else {
                continue;
            };
            let is_endless = steps.len() > MOST_LISTED;
            if found.get(&mistake).is_none_or(|known| steps.len() < known.1.len()) {
                found.insert(mistake, (message, steps));
            }
            if is_endless {
                break;
            }
        }
        found.into_iter().map(|(mistake, (message, steps))| self.report(mistake, message, &steps)).collect()
    }

    fn try_game(
        &self,
        random: &mut SmallRng,
        deadline: Instant,
        steps: &mut Vec<String>,
    ) -> Result<Option<(Mistake, String)>, Fault> {
        let (game, mut lists, mut seen) = (&**self.game(), RoleMoves::default(), FxHashMap::default());
        let mut state: StateBuf = game.initial();
        while Instant::now() < deadline {
            game.role_moves(state.as_state(), &mut lists)?;
            if steps.is_empty() && self.is_terminal(state.as_state())? {
                return Ok(Some((Mistake::NoStart, "the game is over before it begins".to_owned())));
            }
            let Some(step) = lists.random_step(random) else { return self.check_end(state.as_state()) };
            if let Some(earlier) = seen.insert(state.as_state().signature(), steps.len()) {
                let message =
                    format!("the game need not end: step {} brings back the state after step {earlier}", steps.len());
                return Ok(Some((Mistake::NoEnd, message)));
            }
            if steps.len() >= MAX_PLAYOUT_STEPS as usize {
                let message = format!("a random game had not ended after {MAX_PLAYOUT_STEPS} steps");
                return Ok(Some((Mistake::NoEnd, message)));
            }
            steps.push(game.step_name(state.as_state(), step)?);
            state = game.successor(state.as_state(), step)?;
        }
        Ok(None)
    }

    fn check_end(&self, state: State<'_>) -> Result<Option<(Mistake, String)>, Fault> {
        let (game, theory) = (&**self.game(), &self.machine.theory);
        let names = &game.profile().roles;
        if let Some(role) = self.machine.stuck_roles(state)?.unwrap_or_default().first() {
            let who = if theory.takes_turns() && state.mover().is_none() {
                "no role is in control".to_owned()
            } else {
                format!("{} has no legal move", names[role.index()])
            };
            return Ok(Some((Mistake::NoMove, format!("{who} in a state that is not terminal"))));
        }
        for (role, name) in (0..).map(Role).zip(names) {
            if game.goal(state, role)?.is_none() {
                return Ok(Some((Mistake::NoGoal, format!("{name} has no goal, or several, in a terminal state"))));
            }
        }
        Ok(None)
    }

    fn report(&self, mistake: Mistake, message: String, steps: &[String]) -> Diagnostic {
        let (keyword, severity, result) = match mistake {
            Mistake::Fault(keyword) => (keyword, Severity::Error, "play stops there"),
            Mistake::NoStart => ("terminal", Severity::Warning, "`plywood query GAME terminal --explain` says why"),
            Mistake::NoMove => ("legal", Severity::Warning, "the game ends there"),
            Mistake::NoGoal => ("goal", Severity::Warning, "that counts as 0"),
            Mistake::NoEnd => {
                ("terminal", Severity::Warning, "look for a move that changes nothing, or add a step counter")
            }
        };
        let listed = steps[..steps.len().min(MOST_LISTED)].join(" ");
        let place = match steps.len() {
            0 => "in the initial state".to_owned(),
            1..=MOST_LISTED => format!("after --moves '{listed}'"),
            count => format!("after {count} steps, which begin with --moves '{listed}'"),
        };
        let sheet = self.rules().sheet();
        let mut heads = sheet.sentences.iter().map(|sentence| sentence.head());
        let span =
            heads.find(|head| sheet.notation.fold(head.name()) == keyword).map_or(Span::default(), |head| head.span);
        self.rules().locate(Problem::new(span, message, format!("{result}; it happens {place}")), severity)
    }
}
