//! Picks the search for a general game, and changes it if the sample turns out to have misled.

use plywood_game::{Fault, Goal, GoalSum};

use super::contest::Contest;
use super::puzzle::Puzzle;
use super::question::Stakes;
use super::rivalry::Rivalry;
use super::sample::Sample;
use super::view::goals;
use super::{Answer, Plan, Subject};
use crate::node::{Solved, Task};
use crate::{Algorithm, Claim};

/// A position where the game is over.
struct Ended(Answer);

/// A game of two that seems to be one of turns with a constant sum. Max-n takes over if it is not.
enum Duel {
    /// With what max-n would claim.
    Hoping(Box<Contest>, Subject, Claim),
    Fallen(Box<Rivalry>),
}

pub(super) fn plan(subject: Subject, sample: &Sample) -> Result<Box<dyn Plan>, Fault> {
    let (rules, roles, options) = (&*subject.view.rules, subject.view.roles(), subject.context.options);
    let (guaranteed, max_n) = (sample.strengthen(Claim::Guaranteed), sample.strengthen(Claim::MaxN));
    if subject.ask(super::Question::MaxN)?.as_state().has_ended() {
        let claim = match options.algorithm {
            _ if roles == 1 => Claim::Shortest,
            Algorithm::Paranoid => Claim::Guaranteed,
            Algorithm::Auto | Algorithm::MaxN | Algorithm::MonteCarlo => max_n,
            _ => guaranteed,
        };
        let mut answer = Answer { plies: (roles == 1).then_some(0), ..Answer::default() };
        answer.prove(goals(rules, subject.position.as_state())?, subject.role, claim);
        if options.outcome_only && roles == 2 && options.algorithm != Algorithm::MaxN {
            answer.score = answer.outcome.map_or(0, |outcome| outcome.sign());
        }
        return Ok(Box::new(Ended(answer)));
    }
    let (role, sum, usual_sum) = (subject.role, sample.constant_sum().filter(|_| roles == 2), Goal::BEST.points());
    let stakes = |sum: Option<u8>| {
        let is_won_or_lost = sample.takes_turns && sample.is_won_or_lost() && sum.is_none_or(|sum| sum == usual_sum);
        Stakes { role, sum, is_won_or_lost, insists_on_sum: false }
    };
    Ok(match options.algorithm {
        _ if roles == 1 => Box::new(Puzzle::new(subject, sample)?),
        Algorithm::MaxN => Box::new(Rivalry::new(subject, Answer::default(), max_n)?),
        Algorithm::Paranoid => Box::new(Contest::new(subject, stakes(None), Some(Claim::Guaranteed))?),
        Algorithm::ProofNumber => Box::new(Contest::new(subject, stakes(sum.or(Some(usual_sum))), Some(guaranteed))?),
        Algorithm::Auto if sample.takes_turns && sum.is_some() && sample.shows_rivalry() => {
            // Which ends a search meets depends on its processors, and a reproducible result must not.
            let stakes =
                Stakes { insists_on_sum: sample.sum == GoalSum::Unknown && !options.reproducible, ..stakes(sum) };
            Box::new(Duel::Hoping(Box::new(Contest::new(subject.clone(), stakes, Some(guaranteed))?), subject, max_n))
        }
        Algorithm::Auto if sample.takes_turns => Box::new(Rivalry::new(subject, Answer::default(), max_n)?),
        _ if sum.is_some() => Box::new(Contest::new(subject, stakes(sum), Some(guaranteed))?),
        // The others may have better things to do than to harm the role, so its bounds are not the value.
        _ => Box::new(Contest::new(subject, stakes(None), None)?),
    })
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

impl Plan for Duel {
    fn task(&self) -> Option<Task> {
        match self {
            Self::Hoping(contest, ..) => contest.task(),
            Self::Fallen(rivalry) => rivalry.task(),
        }
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let contest = match self {
            Self::Hoping(contest, ..) => contest,
            Self::Fallen(rivalry) => return rivalry.absorb(solved),
        };
        let ends_iteration = contest.absorb(solved)?;
        if contest.has_gap() {
            self.change_to_max_n()?;
        }
        Ok(ends_iteration)
    }

    fn change_to_max_n(&mut self) -> Result<bool, Fault> {
        let Self::Hoping(contest, subject, claim) = self else { return Ok(false) };
        *self = Self::Fallen(Box::new(Rivalry::new(subject.clone(), contest.answer(), *claim)?));
        Ok(true)
    }

    fn answer(&self) -> Answer {
        match self {
            Self::Hoping(contest, ..) => contest.answer(),
            Self::Fallen(rivalry) => rivalry.answer(),
        }
    }
}
