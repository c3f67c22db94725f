//! The facts and moves that bear on the end of the game.
//!
//! A fact is relevant if the end, a goal, the control or the next value of a relevant fact depends on it. Moves with the
//! same effect on those form a class, of which one legal move will do. Whether a class has one is relevant too.

use rustc_hash::FxHashMap;

use super::simplifier::{Simplifier, is_never_true};
use crate::compile::{Node, Propnet, Wire};

/// This many of the largest classes are tried for being idle.
const MOST_TRIED: usize = 3;

/// Moves of one agent that do the same to all that is relevant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class(pub u32);

impl Class {
    /// Those that change nothing relevant, and are never needed.
    pub const IDLE: Self = Self(u32::MAX);
}

pub(super) struct Relevance {
    /// By fact.
    pub facts: Vec<bool>,
    /// By agent and move.
    pub classes: Vec<Vec<Class>>,
    /// By agent and class: whether one of its moves is legal.
    pub legal: Vec<Vec<Wire>>,
}

impl Relevance {
    pub fn of(propnet: &mut Propnet, roles: usize) -> Self {
        // Where all move at once, an idle move only lets the others go on.
        let bold = (propnet.legal.len() == 1).then(|| Self::close(propnet, true));
        bold.filter(|bold| bold.may_drop_idle(propnet, roles)).unwrap_or_else(|| Self::close(propnet, false))
    }

    pub fn moves_left_out(&self) -> usize {
        self.classes.iter().zip(&self.legal).map(|(moves, classes)| moves.len() - classes.len()).sum()
    }

    fn close(propnet: &mut Propnet, drops_idle: bool) -> Self {
        let mut relevance = Self { facts: vec![false; propnet.next.len()], classes: Vec::new(), legal: Vec::new() };
        let (mut is_seen, mut due) = (Vec::new(), propnet.results().collect::<Vec<_>>());
        loop {
            is_seen.resize(propnet.circuit.nodes.len(), false);
            let mut has_grown = relevance.classes.is_empty();
            while let Some(wire) = due.pop() {
                if !std::mem::replace(&mut is_seen[wire.node()], true) {
                    due.extend(propnet.circuit.inputs(wire.node()));
                    if let Node::Fact(fact) = propnet.circuit.nodes[wire.node()] {
                        (relevance.facts[fact], has_grown) = (true, true);
                        due.push(propnet.next[fact]);
                    }
                }
            }
            if !has_grown {
                return relevance;
            }
            (relevance.classes, relevance.legal) = (Vec::new(), Vec::new());
            for agent in 0..propnet.legal.len() {
                let mut groups = group_moves(propnet, agent, &is_seen);
                let idle = drops_idle.then(|| relevance.find_idle(propnet, &groups)).flatten();
                idle.into_iter().for_each(|idle| drop(groups.remove(idle)));
                let mut classes = vec![Class::IDLE; propnet.legal[agent].len()];
                let legal = groups.iter().zip(0..).map(|(group, class)| {
                    group.iter().for_each(|&index| classes[index as usize] = Class(class));
                    propnet.circuit.or(group.iter().map(|&index| propnet.legal[agent][index as usize]))
                });
                relevance.legal.push(legal.collect());
                relevance.classes.push(classes);
            }
            due.extend(relevance.legal.iter().flatten());
        }
    }

    fn find_idle(&self, propnet: &Propnet, groups: &[Vec<u32>]) -> Option<usize> {
        let mut largest: Vec<_> = (0..groups.len()).collect();
        largest.sort_by_key(|&group| std::cmp::Reverse(groups[group].len()));
        largest.into_iter().take(MOST_TRIED).find(|&group| {
            let mut simplifier = Simplifier::new(&propnet.circuit, &[], &groups[group..=group]);
            let mut relevant = (0..self.facts.len()).filter(|&fact| self.facts[fact]);
            relevant.all(|fact| simplifier.value(propnet.next[fact]) == propnet.fact_wire(fact))
        })
    }

    /// A role with only idle moves left changes nothing any more, and the reduced game ends there.
    ///
    /// With an opponent that has the right goals if idle moves run out, which also keeps a role from stalling for ever.
    /// In a puzzle their number would count too, so it must never come to that.
    fn may_drop_idle(&self, propnet: &mut Propnet, roles: usize) -> bool {
        let members =
            |class| (0..self.classes[0].len() as u32).filter(move |&at| self.classes[0][at as usize] == class);
        let idle = [members(Class::IDLE).collect::<Vec<_>>()];
        if roles > 1 || idle[0].is_empty() {
            return idle[0].iter().all(|&index| is_used_up(propnet, index, &idle));
        }
        let stuck = propnet.circuit.and(self.legal[0].iter().map(|&legal| !legal).chain([!propnet.terminal]));
        let mut work = 0;
        let never_leads_there = |class: u32| {
            let played = [members(Class(class)).collect()];
            let mut simplifier = Simplifier::new(&propnet.circuit, &[], &played);
            let certain = (0..self.facts.len()).filter(|&fact| self.facts[fact]).filter_map(|fact| {
                let value = simplifier.value(propnet.next[fact]);
                (value.node() == 0).then(|| propnet.fact_wire(fact).inverted_if(value == Wire::FALSE))
            });
            let certain = certain.collect();
            work += simplifier.work();
            is_never_true(&propnet.circuit, stuck, certain, &mut work)
        };
        is_never_true(&propnet.circuit, stuck, Vec::new(), &mut 0)
            || (0..self.legal[0].len() as u32).all(never_leads_there)
    }
}

/// An agent's moves, grouped by the sets of moves among the `is_seen` nodes that have them.
fn group_moves(propnet: &Propnet, agent: usize, is_seen: &[bool]) -> Vec<Vec<u32>> {
    let mut sets = vec![Vec::new(); propnet.legal[agent].len()];
    for (index, node) in propnet.circuit.nodes.iter().enumerate().filter(|node| is_seen.get(node.0) == Some(&true)) {
        if let Node::Moves(owner, listed) = node
            && owner.0 == agent
        {
            listed.iter().for_each(|&listed| sets[listed as usize].push(index));
        }
    }
    let (mut places, mut groups) = (FxHashMap::default(), Vec::<Vec<u32>>::new());
    for (sets, index) in sets.into_iter().zip(0..) {
        let place = *places.entry(sets).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(index);
    }
    groups
}

/// Whether the only agent's move brings about something that bars it for as long as only `idle` moves follow.
fn is_used_up(propnet: &Propnet, index: u32, idle: &[Vec<u32>]) -> bool {
    let (circuit, legal, played) = (&propnet.circuit, propnet.legal[0][index as usize], [vec![index]]);
    [legal].iter().chain(circuit.inputs(legal.node())).any(|&needed| {
        let Node::Fact(fact) = circuit.nodes[needed.node()] else { return false };
        let (lost, stays_lost) = (!needed, !propnet.next[fact].inverted_if(needed.is_inverted()));
        let mut afterwards = Simplifier::new(circuit, &[lost], idle);
        (afterwards.value(legal), afterwards.value(stays_lost)) == (Wire::FALSE, Wire::TRUE)
            && Simplifier::new(circuit, &[needed], &played).value(stays_lost) == Wire::TRUE
    })
}
