//! Picks the search for a general game, and changes it if the sample turns out to have misled.

use std::sync::Arc;

use plywood_game::{Fault, Goal, GoalSum};

use super::paranoid::Paranoid;
use super::solitaire::Solitaire;
use crate::algorithm::Task;
use crate::general::{Answer, GeneralGame, Plan, Question, Scoring, Viewpoint, goals};
use crate::maxn::MaxNDeepening;
use crate::zero_sum::ZeroSum;
use crate::{Claim, Solved};

/// What the user's choice of algorithm means in a general game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preference {
    /// Whatever suits the sample.
    Auto,
    /// A game of two with a constant sum, where the sample shows one.
    Minimax,
    /// A game of two with a constant sum in any case.
    Proof,
    MaxN,
    Paranoid,
}

pub(super) struct Chooser {
    pub preference: Preference,
    pub two_player: Arc<dyn ZeroSum>,
}

/// A position where the game is over.
struct Ended(Answer);

/// A game of two that seems to be one of turns with a constant sum. Max-n takes over if it is not.
enum Tentative {
    /// With what max-n would claim.
    Minimax(Box<Paranoid>, Viewpoint, Claim),
    MaxN(Box<MaxNDeepening>),
}

impl Chooser {
    pub fn plan(&self, viewpoint: Viewpoint, game: &GeneralGame) -> Result<Box<dyn Plan>, Fault> {
        let sample = game.sample()?;
        let (rules, roles, options) = (&*viewpoint.view.rules, viewpoint.view.roles(), viewpoint.options);
        let (guaranteed, max_n) = (sample.strengthen(Claim::Guaranteed), sample.strengthen(Claim::MaxN));
        if viewpoint.ask(Question::MaxN)?.as_state().has_ended() {
            let claim = match self.preference {
                _ if roles == 1 => Claim::Shortest,
                Preference::Paranoid => Claim::Guaranteed,
                Preference::Auto | Preference::MaxN => max_n,
                _ => guaranteed,
            };
            let mut answer = Answer { plies: (roles == 1).then_some(0), ..Answer::default() };
            answer.prove(goals(rules, viewpoint.position.as_state())?, viewpoint.role, claim);
            if options.outcome_only && roles == 2 && self.preference != Preference::MaxN {
                answer.score = answer.outcome.map_or(0, |outcome| outcome.sign());
            }
            return Ok(Box::new(Ended(answer)));
        }
        let (role, sum, usual_sum) =
            (viewpoint.role, sample.constant_sum().filter(|_| roles == 2), Goal::BEST.points());
        let scoring = |sum: Option<u8>| {
            let is_won_or_lost =
                sample.takes_turns && sample.is_won_or_lost() && sum.is_none_or(|sum| sum == usual_sum);
            Scoring { role, sum, is_won_or_lost, insists_on_sum: false }
        };
        let length = sample.endings.iter().map(|ending| ending.steps.len() as u16).max();
        let paranoid = |viewpoint, scoring, claim| {
            Paranoid::new(self.two_player.clone(), viewpoint, scoring, claim, length).map(Box::new)
        };
        Ok(match self.preference {
            _ if roles == 1 => Box::new(Solitaire::new(viewpoint, game)?),
            Preference::MaxN => Box::new(MaxNDeepening::new(viewpoint, Answer::default(), max_n)?),
            Preference::Paranoid => paranoid(viewpoint, scoring(None), Some(Claim::Guaranteed))?,
            Preference::Proof => paranoid(viewpoint, scoring(sum.or(Some(usual_sum))), Some(guaranteed))?,
            Preference::Auto if sample.takes_turns && sum.is_some() && sample.seems_competitive() => {
                // Which ends a search meets depends on its processors, and a reproducible result must not.
                let scoring =
                    Scoring { insists_on_sum: sample.sum == GoalSum::Unknown && !options.reproducible, ..scoring(sum) };
                Box::new(Tentative::Minimax(paranoid(viewpoint.clone(), scoring, Some(guaranteed))?, viewpoint, max_n))
            }
            Preference::Auto if sample.takes_turns => {
                Box::new(MaxNDeepening::new(viewpoint, Answer::default(), max_n)?)
            }
            _ if sum.is_some() => paranoid(viewpoint, scoring(sum), Some(guaranteed))?,
            // The others may have better things to do than to harm the role, so its bounds are not the value.
            _ => paranoid(viewpoint, scoring(None), None)?,
        })
    }
}

impl Plan for Ended {
    fn task(&self) -> Option<Task> {
        None
    }

    fn absorb(&mut self, _solved: Solved) -> Result<bool, Fault> {
        Ok(false)
    }

    fn answer(&self) -> Answer {
        self.0.clone()
    }
}

impl Plan for Tentative {
    fn task(&self) -> Option<Task> {
        match self {
            Self::Minimax(paranoid, ..) => paranoid.task(),
            Self::MaxN(max_n) => max_n.task(),
        }
    }

    fn node_budget(&self) -> Option<u64> {
        if let Self::Minimax(paranoid, ..) = self { paranoid.node_budget() } else { None }
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let paranoid = match self {
            Self::Minimax(paranoid, ..) => paranoid,
            Self::MaxN(max_n) => return max_n.absorb(solved),
        };
        let ends_iteration = paranoid.absorb(solved)?;
        if paranoid.has_gap() {
            self.change_to_max_n()?;
        }
        Ok(ends_iteration)
    }

    fn change_to_max_n(&mut self) -> Result<bool, Fault> {
        let Self::Minimax(paranoid, viewpoint, claim) = self else { return Ok(false) };
        *self = Self::MaxN(Box::new(MaxNDeepening::new(viewpoint.clone(), paranoid.answer(), *claim)?));
        Ok(true)
    }

    fn answer(&self) -> Answer {
        match self {
            Self::Minimax(paranoid, ..) => paranoid.answer(),
            Self::MaxN(max_n) => max_n.answer(),
        }
    }
}
