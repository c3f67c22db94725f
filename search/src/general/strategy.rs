//! Picks the search for a general game, and changes it if the sample turns out to have misled.

use plywood_game::{Fault, Goal};

use super::contest::{Aim, Contest};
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
    Hoping(Box<Contest>, Subject),
    Fallen(Box<Rivalry>),
}

pub(super) fn plan(subject: Subject, sample: &Sample) -> Result<Box<dyn Plan>, Fault> {
    let (rules, roles, algorithm) = (&*subject.view.rules, subject.view.roles(), subject.context.options.algorithm);
    if subject.ask(super::Question::MaxN)?.as_state().has_ended() {
        let mut answer = Answer { plies: (roles == 1).then_some(0), ..Answer::default() };
        answer.prove(
            goals(rules, subject.position.as_state())?,
            subject.role,
            if roles == 1 { Claim::Shortest } else { Claim::MaxN },
        );
        if subject.context.options.outcome_only && roles == 2 && algorithm != Algorithm::MaxN {
            answer.score = answer.outcome.map_or(0, |outcome| outcome.sign());
        }
        return Ok(Box::new(Ended(answer)));
    }
    let (role, sum, usual_sum) = (subject.role, sample.constant_sum().filter(|_| roles == 2), Goal::BEST.points());
    let stakes = |sum: Option<u8>| {
        let is_won_or_lost = sample.takes_turns && sample.is_won_or_lost() && sum.is_none_or(|sum| sum == usual_sum);
        Stakes { role, sum, is_won_or_lost }
    };
    let even = Answer { score: Goal::EVEN.points().into(), ..Answer::default() };
    Ok(match algorithm {
        _ if roles == 1 => Box::new(Puzzle::new(subject, sample)?),
        Algorithm::MaxN => Box::new(Rivalry::new(subject, even)?),
        Algorithm::Paranoid => Box::new(Contest::new(subject, stakes(None), Aim::Value)?),
        Algorithm::ProofNumber => Box::new(Contest::new(subject, stakes(sum.or(Some(usual_sum))), Aim::Value)?),
        Algorithm::Auto if sample.takes_turns && sum.is_some() && sample.shows_rivalry() => {
            Box::new(Duel::Hoping(Box::new(Contest::new(subject.clone(), stakes(sum), Aim::Value)?), subject))
        }
        Algorithm::Auto if sample.takes_turns => Box::new(Rivalry::new(subject, even)?),
        _ if sum.is_some() => Box::new(Contest::new(subject, stakes(sum), Aim::Value)?),
        _ => Box::new(Contest::new(subject, stakes(None), Aim::Bounds)?),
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
            Self::Hoping(contest, _) => contest.task(),
            Self::Fallen(rivalry) => rivalry.task(),
        }
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let (contest, subject) = match self {
            Self::Hoping(contest, subject) => (contest, subject),
            Self::Fallen(rivalry) => return rivalry.absorb(solved),
        };
        let ends_iteration = contest.absorb(solved)?;
        if contest.has_gap() {
            *self = Self::Fallen(Box::new(Rivalry::new(subject.clone(), contest.answer())?));
        }
        Ok(ends_iteration)
    }

    fn answer(&self) -> Answer {
        match self {
            Self::Hoping(contest, _) => contest.answer(),
            Self::Fallen(rivalry) => rivalry.answer(),
        }
    }
}
