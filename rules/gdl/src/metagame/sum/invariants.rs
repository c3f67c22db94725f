//! Guesses at what holds in every state, such as that one role has control and a cell has at most one mark.

use indexmap::IndexMap;

use super::simulation::Facts;
use crate::term::{Term, Terms};

/// With more arguments than this, facts are grouped only by all but one of them, or by none.
const MOST_ARGUMENTS: usize = 4;

/// Groups of facts that differ in the same places of their terms.
pub(super) type Groups = Vec<Facts>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Count {
    AtMostOne,
    AtLeastOne,
}

/// How many facts of a group are true.
#[derive(Clone)]
pub(super) struct Invariant {
    pub facts: Facts,
    pub count: Count,
}

impl Invariant {
    pub fn holds(&self, is_true: impl Fn(usize) -> bool) -> bool {
        let mut true_ones = self.facts.iter().filter(|&&fact| is_true(fact));
        match self.count {
            Count::AtMostOne => true_ones.nth(1).is_none(),
            Count::AtLeastOne => true_ones.next().is_some(),
        }
    }
}

/// The families of groups, those of the fewest facts first.
pub(super) fn families(terms: &Terms, facts: &[Term]) -> Vec<Groups> {
    let mut families = IndexMap::<_, IndexMap<Vec<Term>, Vec<usize>>>::new();
    for (index, &fact) in facts.iter().enumerate() {
        let arguments = terms.arguments(fact);
        let arity = arguments.len();
        let mut add = |name, free: Vec<bool>| {
            let shared = arguments.iter().zip(&free).filter(|place| !place.1).map(|place| *place.0).collect();
            families.entry((name, free)).or_default().entry(shared).or_default().push(index);
        };
        let name = Some(terms.name(fact));
        if arity <= MOST_ARGUMENTS {
            (1..1 << arity).for_each(|bits: u32| add(name, (0..arity).map(|place| bits >> place & 1 == 1).collect()));
        } else {
            (0..arity).for_each(|only| add(name, (0..arity).map(|place| place == only).collect()));
            add(name, vec![true; arity]);
        }
        add(None, vec![false; arity]);
    }
    let mut families: Vec<Groups> =
        families.into_values().map(|groups| groups.into_values().map(Into::into).collect()).collect();
    families.sort_by_key(|groups| groups.iter().map(|group| group.len()).sum::<usize>());
    families
}

/// By family, the invariants that hold in all these states.
pub(super) fn candidates(families: &[Groups], fact_count: usize, states: &[Facts]) -> Vec<Vec<Invariant>> {
    let each_count = |groups: &Groups| {
        [Count::AtMostOne, Count::AtLeastOne].map(|count| {
            let telling = groups.iter().filter(|group| group.len() > 1 || count == Count::AtLeastOne);
            telling.map(|group| Invariant { facts: group.clone(), count }).collect::<Vec<_>>()
        })
    };
    let mut candidates: Vec<_> = families.iter().flat_map(each_count).collect();
    for batch in states.chunks(u64::BITS as usize) {
        let (mut lanes, all) = (vec![0u64; fact_count], u64::MAX >> (u64::BITS as usize - batch.len()));
        batch.iter().enumerate().for_each(|(lane, state)| state.iter().for_each(|&fact| lanes[fact] |= 1 << lane));
        let holds = |invariant: &Invariant| {
            let each = invariant.facts.iter().map(|&fact| lanes[fact]);
            let (one, two) = each.fold((0, 0), |(one, two), lanes| (one | lanes, two | one & lanes));
            if invariant.count == Count::AtMostOne { two == 0 } else { one == all }
        };
        candidates.iter_mut().for_each(|family| family.retain(holds));
    }
    candidates
}
