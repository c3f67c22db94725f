//! What a few seeded random games suggest about a game, and what its rules prove about the sum of its goals. The games
//! pick the search, but a claim holds whatever they missed.

use plywood_game::{Fault, Game, Goal, GoalSum, Move, RoleMoves, Signature, State};

use super::view::goals;
use crate::{Claim, Limits};

/// The root waits for these, and a step on the prover can take milliseconds.
const MOST_STEPS: usize = 512;
const MOST_GAMES: usize = 32;
/// In fewer games than this, a sum other than the usual one is likely to be the same by chance.
const LEAST_FOR_ANY_SUM: usize = 8;

pub(crate) struct Ending {
    pub steps: Vec<Move>,
    pub goals: Vec<Goal>,
}

pub(crate) struct Sample {
    pub endings: Vec<Ending>,
    /// No two roles had a choice at once.
    pub takes_turns: bool,
    /// This is certain.
    pub sum: GoalSum,
}

impl Ending {
    fn sum(&self) -> u8 {
        self.goals.iter().fold(0, |sum: u8, goal| sum.saturating_add(goal.points()))
    }
}

impl Sample {
    pub fn new(
        rules: &dyn Game,
        start: State<'_>,
        limits: &Limits,
        prove_sum: impl FnOnce() -> GoalSum,
    ) -> Result<Self, Fault> {
        let mut sample = Self { endings: Vec::new(), takes_turns: true, sum: GoalSum::Unknown };
        limits.cut_short(|| sample.play(rules, start))?;
        if sample.endings.windows(2).any(|pair| pair[0].sum() != pair[1].sum()) {
            sample.sum = GoalSum::Varies;
        } else if rules.profile().roles.len() == 2 {
            sample.sum = prove_sum();
        }
        Ok(sample)
    }

    fn play(&mut self, rules: &dyn Game, start: State<'_>) -> Result<(), Fault> {
        let (mut state, mut steps, mut lists, mut draws) = (start.to_buf(), Vec::new(), RoleMoves::default(), 0);
        for _ in 0..MOST_STEPS {
            rules.role_moves(state.as_state(), &mut lists)?;
            if lists.is_empty() {
                let goals = goals(rules, state.as_state())?;
                self.endings.push(Ending { steps: std::mem::take(&mut steps), goals });
                if self.endings.len() == MOST_GAMES {
                    break;
                }
                state = start.to_buf();
                continue;
            }
            self.takes_turns &= lists.iter().filter(|(_, moves)| moves.len() > 1).count() <= 1;
            let step = lists.iter().fold(Move::NONE, |step, (_, moves)| {
                draws += 1;
                step.join(moves[(Signature(draws).scrambled().scrambled().0 % moves.len() as u64) as usize])
            });
            state = rules.successor(state.as_state(), step)?;
            steps.push(step);
        }
        Ok(())
    }

    /// The claim of a proof that would otherwise be this one. With a constant sum, they all come to the same.
    pub fn strengthen(&self, claim: Claim) -> Claim {
        if matches!(self.sum, GoalSum::Constant(_)) { Claim::Minimax } else { claim }
    }

    /// What the goals of a game of two added up to, if that was always the same. With no ending, it is the usual sum.
    pub fn constant_sum(&self) -> Option<u8> {
        if let GoalSum::Constant(sum) = self.sum {
            return Some(sum);
        }
        let first = self.endings.first().map_or(Goal::BEST.points(), Ending::sum);
        let is_likely = first == Goal::BEST.points() || self.endings.len() >= LEAST_FOR_ANY_SUM;
        (is_likely && self.endings.iter().all(|ending| ending.sum() == first)).then_some(first)
    }

    /// Whether the roles seem to be rivals. Two who always got the same unusual goals more likely failed to cooperate.
    pub fn seems_competitive(&self) -> bool {
        let has_changes = self.endings.windows(2).any(|pair| pair[0].goals != pair[1].goals);
        match self.sum {
            GoalSum::Constant(_) => true,
            GoalSum::Varies => false,
            GoalSum::Unknown => self.constant_sum().is_some_and(|sum| sum == Goal::BEST.points() || has_changes),
        }
    }

    /// Whether every goal was a win, a draw or a loss.
    pub fn is_won_or_lost(&self) -> bool {
        let mut goals = self.endings.iter().flat_map(|ending| &ending.goals);
        goals.all(|goal| [Goal::WORST, Goal::EVEN, Goal::BEST].contains(goal))
    }
}
