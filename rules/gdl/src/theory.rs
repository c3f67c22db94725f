//! What both back ends start from: the lowered rules, the roles and the initial facts.

use std::sync::Arc;

use plywood_diagnostic::{Problem, Span};
use plywood_game::{Digest, Fault, Goal, MAX_FACTS, MAX_ROLES, Role, Signature};

use crate::lower::Lowerer;
use crate::program::{Agent, Program, Relation};
use crate::prover::{Call, Prover};
use crate::split::{Splitting, split};
use crate::term::{Term, Terms};
use crate::{Notation, Rules};

pub(crate) struct Theory {
    pub rules: Rules,
    pub digest: Digest,
    pub terms: Terms,
    pub program: Arc<Program>,
    pub roles: Vec<Term>,
    /// The first argument of `legal` and `does`, for each agent.
    pub agents: Vec<Term>,
    pub initial: Vec<Term>,
}

impl Theory {
    pub fn new(rules: Rules) -> Result<Self, Problem> {
        let mut terms = Terms::new(rules.notation());
        let program = Arc::new(split(&Lowerer::read(rules.sheet(), &mut terms)?.finish(), Splitting::IndependentParts));
        terms.close_text();
        let mut prover = Prover::new(program.clone(), terms);
        let mut list = |relation: Relation, what: &str, most: usize| {
            let span = program[relation].rules.first().map_or(Span::default(), |rule| rule.span);
            let problem = |why: String| Problem::new(span, why, format!("look at the rules for the {what}"));
            let found = prover.column(&Call::new(relation, 0, 1), &[]);
            let found = found.map_err(|halt| problem(format!("the {what} cannot be found: {}", Fault::from(halt))))?;
            match found.len() {
                0 if relation == program.role => Err(problem("the game has no roles".to_owned())),
                count if count > most => Err(problem(format!("there are {count} {what}, and the limit is {most}"))),
                _ => Ok(found),
            }
        };
        let (roles, initial) =
            (list(program.role, "roles", MAX_ROLES)?, list(program.init, "initial facts", MAX_FACTS)?);
        let agents = if rules.notation() == Notation::Epilog { vec![Term::ANY] } else { roles.clone() };
        Ok(Self { digest: Digest::of(rules.text()), rules, terms: prover.terms, program, roles, agents, initial })
    }

    /// Whether one role is in control at a time, where otherwise all move at every step.
    pub fn takes_turns(&self) -> bool {
        self.rules.notation() == Notation::Epilog
    }

    pub fn agents(&self) -> impl Iterator<Item = Agent> + use<> {
        (0..self.agents.len()).map(Agent)
    }

    /// Who is in control, given the first answer to `control`. A puzzle need not say.
    pub fn role_in_control(&self, answer: Option<Term>) -> Option<Role> {
        let named = self.roles.iter().position(|&role| Some(role) == answer);
        named.or((self.roles.len() == 1).then_some(0)).map(|role| Role(role as u8))
    }

    pub fn key(&self, terms: &Terms, fact: Term) -> Signature {
        self.digest.key(terms.canonical_text(fact).as_bytes())
    }
}

/// The goal that a term stands for. Epilog can compute a fraction, which is rounded.
pub(crate) fn goal_of(terms: &Terms, term: Term) -> Result<Goal, Fault> {
    let points = terms.number(term).filter(|points| *points >= 0.0).ok_or(Fault::BadGoal)?;
    Goal::new(points.round() as u8).ok_or(Fault::BadGoal)
}
