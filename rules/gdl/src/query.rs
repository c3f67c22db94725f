//! Questions about a position, and the proofs of their answers.

use std::sync::Arc;

use plywood_game::{Fault, InputError, Move, State};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::check_goal;
use crate::lower::Lowerer;
use crate::program::{Aggregate, Claim, Pattern, Relation};
use crate::prover::{Call, Prover, Row, build};
use crate::syntax::{Notation, read_goal};
use crate::term::{Term, Terms};
use crate::{Gdl, text};

/// A proof is followed through this many rules, one under another.
const DEEPEST_PROOF: usize = 200;

/// One answer to a query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// Each variable of the goal, as it is written there, with its value.
    pub bindings: Vec<(String, String)>,
    /// If proofs were asked for, one for each part of the goal.
    pub proofs: Vec<Proof>,
}

/// Why something holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// What holds, in the rulesheet's notation.
    pub claim: String,
    /// The line of the fact or the rule that says so. The state, the step, negations and built-ins have none.
    pub line: Option<usize>,
    /// What the rule needs.
    pub premises: Vec<Proof>,
    /// Whether the premises are left out, because they stand earlier in this proof or lie too deep.
    pub is_abridged: bool,
}

impl Gdl {
    /// What may not be as it was meant in a goal, such as a relation that is not defined. An unsafe goal is an error.
    pub fn doubts_about(&self, goal: &str) -> Result<Vec<String>, InputError> {
        let unreadable = |problem| text::unreadable("goal", goal, &problem);
        let findings = check_goal(self.rules().sheet(), read_goal(goal, self.rules().notation()).map_err(unreadable)?);
        let each = findings.warnings.into_iter().map(|doubt| format!("{}; {}", doubt.message, doubt.hint));
        findings.errors.into_iter().next().map_or(Ok(each.collect()), |error| Err(InputError::new(error.message)))
    }

    /// The answers to `goal` in a state, in the order of their terms. With a `step`, GDL's `does` and `next` have some too.
    pub fn query(
        &self,
        state: State<'_>,
        step: Option<Move>,
        goal: &str,
        explain: bool,
    ) -> Result<Vec<Answer>, InputError> {
        let (theory, notation) = (&self.machine.theory, self.rules().notation());
        let mut terms = theory.terms.clone();
        let unreadable = |problem| text::unreadable("goal", goal, &problem);
        let mut lowerer = Lowerer::read(self.rules().sheet(), &mut terms).map_err(unreadable)?;
        let (relation, names) =
            lowerer.add_query(&read_goal(goal, notation).map_err(unreadable)?).map_err(unreadable)?;
        self.doubts_about(goal)?;
        let mut prover = Prover::new(Arc::new(lowerer.finish()), terms);
        let mut facts = self.machine.backend.facts(state);
        facts.sort_unstable();
        prover.set_facts(&facts);
        if let Some(step) = step {
            let moves = theory.agents.iter().zip(self.machine.moves_of(state, step)?);
            prover.set_moves(&moves.flat_map(|(&agent, term)| [agent, term]).collect::<Vec<_>>());
        }
        let call = Call::new(relation, 0, names.len());
        if notation != Notation::Epilog && !prover.is_safe(&call) {
            return Err(InputError::new(
                "the goal is unsafe: it leaves open a variable that a rule's caller must bind",
            ));
        }
        let mut rows: Vec<_> = prover.ask(&call, &[]).map_err(Fault::from)?.map(Row::from_slice).collect();
        rows.sort_by(|one, other| {
            let each = one.iter().zip(other).map(|(&one, &other)| prover.terms.compare(one, other));
            each.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
        });
        let line_ends = self.rules().text().match_indices('\n').map(|found| found.0).collect();
        let mut explainer =
            Explainer { prover, line_ends, supports: FxHashMap::default(), shown: FxHashSet::default() };
        let mark = if notation == Notation::Kif { "?" } else { "" };
        let answer = |row: Row| {
            let values = row.iter().map(|&term| explainer.prover.terms.text(term));
            let bindings = names.iter().map(|name| format!("{mark}{name}")).zip(values).collect();
            let proofs =
                if explain { explainer.explain(Ground { claim: Claim::Holds(relation), row })? } else { Vec::new() };
            Ok(Answer { bindings, proofs })
        };
        rows.into_iter().map(answer).collect()
    }
}

/// A ground literal.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Ground {
    claim: Claim,
    row: Row,
}

/// A ground rule's body.
#[derive(Clone)]
struct Support {
    line: usize,
    body: Vec<Ground>,
}

struct Explainer {
    prover: Prover,
    line_ends: Vec<usize>,
    /// For each atom, a rule whose body was proven before it.
    supports: FxHashMap<Ground, Support>,
    shown: FxHashSet<Ground>,
}

impl Explainer {
    fn explain(&mut self, goal: Ground) -> Result<Vec<Proof>, Fault> {
        self.support(&goal)?;
        self.shown.clear();
        self.proofs(&goal, 0)
    }

    fn is_derived(literal: &Ground) -> Option<Relation> {
        match literal.claim {
            Claim::Holds(relation) if ![Relation::TRUE, Relation::DOES].contains(&relation) => Some(relation),
            _ => None,
        }
    }

    fn instances(&mut self, atom: &Ground) -> Result<Vec<Support>, Fault> {
        let (Some(relation), program) = (Self::is_derived(atom), self.prover.program.clone()) else {
            return Ok(vec![]);
        };
        let mut found = Vec::new();
        for (index, rule) in program[relation].rules.iter().enumerate() {
            for values in self.prover.instances(relation, index, &atom.row)? {
                let mut body = Vec::new();
                for literal in &rule.body {
                    let mut row = Row::new();
                    build(&mut self.prover.terms, &literal.arguments, &values, &mut row)?;
                    body.push(Ground { claim: literal.claim, row });
                }
                found.push(Support { line: 1 + self.line_ends.partition_point(|&end| end < rule.span.start), body });
            }
        }
        Ok(found)
    }

    /// Explores breadth first, and gives an atom its support only once its whole body has one, so no proof is circular.
    fn support(&mut self, goal: &Ground) -> Result<(), Fault> {
        let (mut queue, mut seen) = (std::collections::VecDeque::from([goal.clone()]), FxHashSet::default());
        let mut waiting = FxHashMap::<Ground, Vec<(Ground, Support)>>::default();
        while let Some(atom) = queue.pop_front().filter(|_| !self.supports.contains_key(goal)) {
            let mut due: Vec<_> = self.instances(&atom)?.into_iter().rev().map(|body| (atom.clone(), body)).collect();
            while let Some((head, support)) = due.pop() {
                let is_open = |part: &&Ground| Self::is_derived(part).is_some() && !self.supports.contains_key(part);
                if self.supports.contains_key(&head) {
                    continue;
                }
                queue.extend(support.body.iter().filter(is_open).filter(|part| seen.insert((*part).clone())).cloned());
                if let Some(open) = support.body.iter().find(is_open) {
                    waiting.entry(open.clone()).or_default().push((head, support));
                } else {
                    due.extend(waiting.remove(&head).unwrap_or_default());
                    self.supports.insert(head, support);
                }
            }
        }
        Ok(())
    }

    /// A helper relation has no proof of its own: those of its body take its place.
    fn proofs(&mut self, literal: &Ground, depth: usize) -> Result<Vec<Proof>, Fault> {
        let (support, claim) = (self.supports.get(literal).cloned(), self.claim(literal)?);
        let has_body = support.as_ref().is_some_and(|support| !support.body.is_empty());
        let is_abridged =
            has_body && claim.is_some() && (depth >= DEEPEST_PROOF || !self.shown.insert(literal.clone()));
        let mut premises = Vec::new();
        for part in support.iter().filter(|_| !is_abridged).flat_map(|support| &support.body) {
            premises.extend(crate::stack::deeper(|| self.proofs(part, depth + usize::from(claim.is_some())))?);
        }
        let line = support.map(|support| support.line);
        Ok(match claim {
            Some(claim) => vec![Proof { claim, line, premises, is_abridged }],
            None => premises,
        })
    }

    /// `None` for a helper that holds.
    fn claim(&mut self, Ground { claim, row }: &Ground) -> Result<Option<String>, Fault> {
        let (program, terms) = (self.prover.program.clone(), &mut self.prover.terms);
        let is_epilog = terms.notation() == Notation::Epilog;
        let name = match *claim {
            Claim::Holds(Relation::TRUE) if is_epilog => return Ok(Some(terms.text(row[0]))),
            Claim::Holds(Relation::DOES) if is_epilog => return sentence(terms, "does", &row[1..]).map(Some),
            Claim::Holds(relation) => match program[relation].name {
                Some(name) => terms.spelling(name).to_owned(),
                None => return Ok(None),
            },
            Claim::Fails(relation) => {
                let is_kif = terms.notation() == Notation::Kif;
                let denied = self.claim(&Ground { claim: Claim::Holds(relation), row: row.clone() })?;
                let denied = denied.map_or_else(|| self.describe_helper(relation, row), Ok)?;
                return Ok(Some(if is_kif { format!("(not {denied})") } else { format!("~{denied}") }));
            }
            Claim::Same | Claim::Aggregate(Aggregate::First, _) => return Ok(None),
            Claim::Aggregate(Aggregate::Count, _) => "countofall".to_owned(),
            Claim::Aggregate(Aggregate::List, _) => "setofall".to_owned(),
            Claim::Member => "member".to_owned(),
            Claim::Test(test) => test.name(row.len()).to_owned(),
            Claim::Apply(function) => function.name().to_owned(),
        };
        sentence(terms, &name, row).map(Some)
    }

    /// What a helper with no proof stands for. Its own variables show as `_`.
    fn describe_helper(&mut self, helper: Relation, row: &[Term]) -> Result<String, Fault> {
        let (program, is_kif) = (self.prover.program.clone(), self.prover.terms.notation() == Notation::Kif);
        let join = |parts: Vec<String>, word: &str, sign: &str| match &parts[..] {
            [only] => only.clone(),
            _ if is_kif => format!("({word} {})", parts.join(" ")),
            _ => format!("({})", parts.join(sign)),
        };
        let mut alternatives = Vec::new();
        for rule in &program[helper].rules {
            let mut values = vec![Term::ANY; rule.registers()];
            for (pattern, &term) in rule.head.arguments.iter().zip(row) {
                if let Pattern::Variable(variable) = pattern {
                    values[variable.index()] = term;
                }
            }
            let mut parts = Vec::new();
            for literal in &rule.body {
                let mut row = Row::new();
                build(&mut self.prover.terms, &literal.arguments, &values, &mut row)?;
                parts.push(self.claim(&Ground { claim: literal.claim, row })?.unwrap_or_else(|| "...".to_owned()));
            }
            alternatives.push(join(parts, "and", " & "));
        }
        Ok(join(alternatives, "or", " | "))
    }
}

fn sentence(terms: &mut Terms, name: &str, arguments: &[Term]) -> Result<String, Fault> {
    let name = terms.constant(name)?;
    let whole = if arguments.is_empty() { name } else { terms.compound(name, arguments)? };
    Ok(terms.text(whole))
}
