//! Finds every fact and move that a game could have, by letting all that could be true be true at once.
//!
//! Each rule for `legal` or `next` runs again when something that it reads has grown. The one that has cost least so
//! far goes first, so a step counter runs to its end before the board is looked at twice.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::budget::{Compiled, Meter, NotCompiled};
use crate::program::{Relation, Sources};
use crate::prover::{Call, Prover, Scope};
use crate::term::Term;
use crate::theory::Theory;

/// The most facts and moves that a circuit may have. Beyond that, the prover is the faster.
const MOST_FACTS: usize = 1 << 17;
const MOST_MOVES: usize = 1 << 18;

/// In the order of terms.
pub(crate) struct Universe {
    pub facts: Vec<Term>,
    /// By agent.
    pub moves: Vec<Vec<Term>>,
}

struct Source {
    call: Call,
    /// For `legal`.
    agent: Option<Term>,
    reads: Sources,
    cost: u64,
    is_due: bool,
}

/// Leaves the relaxed prover with all of the universe given.
pub(crate) fn explore(theory: &Theory, prover: &mut Prover, meter: Meter) -> Compiled<Universe> {
    let program = prover.program.clone();
    let mut sources = Vec::new();
    let agents = theory.agents.iter().map(|&agent| (Relation::LEGAL, Some(agent)));
    for (relation, agent) in agents.chain([(Relation::NEXT, None)]) {
        for (index, rule) in program[relation].rules.iter().enumerate() {
            let call = Call::new(relation, agent.iter().count(), 1).within(Scope::Rule(index));
            sources.push(Source { call, agent, reads: program.sources_of_rule(rule), cost: 0, is_due: true });
        }
    }
    let mut due: BinaryHeap<_> = (0..sources.len()).map(|index| Reverse((0, index))).collect();
    let (mut facts, mut moves) = (theory.initial.iter().copied().collect::<BTreeSet<_>>(), BTreeSet::new());
    let mut unseen = Sources::STATE;
    while let Some(Reverse((_, index))) = due.pop() {
        let source = &mut sources[index];
        if source.reads.meets(unseen) {
            show(prover, &facts, &moves, std::mem::take(&mut unseen));
        }
        let steps_before = prover.steps;
        meter.check_steps(steps_before)?;
        let found = prover.column(&source.call, source.agent.as_slice()).map_err(|halt| meter.explain(halt))?;
        (source.cost, source.is_due) = (source.cost + prover.steps - steps_before, false);
        let grown = found.into_iter().fold(Sources::NONE, |grown, term| match source.agent {
            Some(agent) if moves.insert([agent, term]) => grown | Sources::STEP,
            None if facts.insert(term) => grown | Sources::family(prover.terms.name(term)),
            _ => grown,
        });
        if grown.is_static() {
            continue;
        }
        meter.check(0)?;
        if facts.len() > MOST_FACTS || moves.len() > MOST_MOVES {
            return Err(NotCompiled::Unsupported("grounding finds more than 131,072 facts or 262,144 moves"));
        }
        unseen = unseen | grown;
        for (index, source) in sources.iter_mut().enumerate().filter(|(_, source)| source.reads.meets(grown)) {
            due.extend((!std::mem::replace(&mut source.is_due, true)).then_some(Reverse((source.cost, index))));
        }
    }
    show(prover, &facts, &moves, unseen);
    let sorted = |mut terms: Vec<Term>| {
        prover.terms.sort(&mut terms);
        terms
    };
    let of_agent = |&agent: &Term| sorted(moves.iter().filter(|row| row[0] == agent).map(|row| row[1]).collect());
    Ok(Universe { moves: theory.agents.iter().map(of_agent).collect(), facts: sorted(facts.into_iter().collect()) })
}

fn show(prover: &mut Prover, facts: &BTreeSet<Term>, moves: &BTreeSet<[Term; 2]>, unseen: Sources) {
    if unseen.meets(Sources::STATE) {
        prover.set_facts(&facts.iter().copied().collect::<Vec<_>>());
    }
    if unseen.meets(Sources::STEP) {
        prover.set_moves(&moves.iter().flatten().copied().collect::<Vec<_>>());
    }
}
