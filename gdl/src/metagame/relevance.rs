//! The facts and moves that bear on the end of the game.
//!
//! A fact is relevant if the end, a goal, the control or the next value of a relevant fact depends on it. Moves with the
//! same effect on those form a class, of which one legal move will do. Whether a class has one is relevant too.

use rustc_hash::FxHashMap;

use super::structure::fact_wire;
use super::supposing::{Supposing, is_never_true};
use crate::compile::Network;
use crate::compile::circuit::{Node, Wire};

/// This many of the largest classes are tried for being idle.
const MOST_TRIED: usize = 3;

/// Moves of one seat that do the same to all that is relevant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class(pub u32);

impl Class {
    /// Those that change nothing relevant, and are never needed.
    pub const IDLE: Self = Self(u32::MAX);
}

pub(super) struct Relevance {
    /// By fact.
    pub facts: Vec<bool>,
    /// By seat and move.
    pub classes: Vec<Vec<Class>>,
    /// By seat and class: whether one of its moves is legal.
    pub legal: Vec<Vec<Wire>>,
}

impl Relevance {
    pub fn of(network: &mut Network, roles: usize) -> Self {
        // Where all move at once, an idle move only lets the others go on.
        let bold = (network.legal.len() == 1).then(|| Self::close(network, true));
        bold.filter(|bold| bold.may_drop_idle(network, roles)).unwrap_or_else(|| Self::close(network, false))
    }

    pub fn moves_left_out(&self) -> usize {
        self.classes.iter().zip(&self.legal).map(|(moves, classes)| moves.len() - classes.len()).sum()
    }

    /// The end, the goals and the control.
    pub fn results(network: &Network) -> impl Iterator<Item = Wire> {
        let goals = network.goals.iter().flatten().map(|goal| goal.1);
        goals.chain(network.controls.iter().map(|control| control.1)).chain([network.terminal])
    }

    fn close(network: &mut Network, drops_idle: bool) -> Self {
        let mut relevance = Self { facts: vec![false; network.next.len()], classes: Vec::new(), legal: Vec::new() };
        let (mut is_seen, mut due) = (Vec::new(), Self::results(network).collect::<Vec<_>>());
        loop {
            is_seen.resize(network.circuit.nodes.len(), false);
            let mut has_grown = relevance.classes.is_empty();
            while let Some(wire) = due.pop() {
                if !std::mem::replace(&mut is_seen[wire.node()], true) {
                    due.extend(network.circuit.inputs(wire.node()));
                    if let Node::Fact(fact) = network.circuit.nodes[wire.node()] {
                        (relevance.facts[fact], has_grown) = (true, true);
                        due.push(network.next[fact]);
                    }
                }
            }
            if !has_grown {
                return relevance;
            }
            (relevance.classes, relevance.legal) = (Vec::new(), Vec::new());
            for seat in 0..network.legal.len() {
                let mut groups = group_moves(network, seat, &is_seen);
                let idle = drops_idle.then(|| relevance.find_idle(network, &groups)).flatten();
                idle.into_iter().for_each(|idle| drop(groups.remove(idle)));
                let mut classes = vec![Class::IDLE; network.legal[seat].len()];
                let legal = groups.iter().zip(0..).map(|(group, class)| {
                    group.iter().for_each(|&index| classes[index as usize] = Class(class));
                    network.circuit.or(group.iter().map(|&index| network.legal[seat][index as usize]))
                });
                relevance.legal.push(legal.collect());
                relevance.classes.push(classes);
            }
            due.extend(relevance.legal.iter().flatten());
        }
    }

    fn find_idle(&self, network: &Network, groups: &[Vec<u32>]) -> Option<usize> {
        let mut largest: Vec<_> = (0..groups.len()).collect();
        largest.sort_by_key(|&group| std::cmp::Reverse(groups[group].len()));
        largest.into_iter().take(MOST_TRIED).find(|&group| {
            let mut supposing = Supposing::new(&network.circuit, &[], &groups[group..=group]);
            let mut relevant = (0..self.facts.len()).filter(|&fact| self.facts[fact]);
            relevant.all(|fact| supposing.value(network.next[fact]) == fact_wire(network, fact))
        })
    }

    /// A role with only idle moves left changes nothing any more, and the reduced game ends there.
    ///
    /// With an opponent that has the right goals if idle moves run out, which also keeps a role from stalling for ever.
    /// In a puzzle their number would count too, so it must never come to that.
    fn may_drop_idle(&self, network: &mut Network, roles: usize) -> bool {
        let members =
            |class| (0..self.classes[0].len() as u32).filter(move |&at| self.classes[0][at as usize] == class);
        let idle = [members(Class::IDLE).collect::<Vec<_>>()];
        if roles > 1 || idle[0].is_empty() {
            return idle[0].iter().all(|&index| is_used_up(network, index, &idle));
        }
        let stuck = network.circuit.and(self.legal[0].iter().map(|&legal| !legal).chain([!network.terminal]));
        let mut work = 0;
        let never_leads_there = |class: u32| {
            let played = [members(Class(class)).collect()];
            let mut supposing = Supposing::new(&network.circuit, &[], &played);
            let certain = (0..self.facts.len()).filter(|&fact| self.facts[fact]).filter_map(|fact| {
                let value = supposing.value(network.next[fact]);
                (value.node() == 0).then(|| fact_wire(network, fact).inverted_if(value == Wire::FALSE))
            });
            let certain = certain.collect();
            work += supposing.work();
            is_never_true(&network.circuit, stuck, certain, &mut work)
        };
        is_never_true(&network.circuit, stuck, Vec::new(), &mut 0)
            || (0..self.legal[0].len() as u32).all(never_leads_there)
    }
}

/// A seat's moves, grouped by the sets of moves among the `is_seen` nodes that have them.
fn group_moves(network: &Network, seat: usize, is_seen: &[bool]) -> Vec<Vec<u32>> {
    let mut sets = vec![Vec::new(); network.legal[seat].len()];
    for (index, node) in network.circuit.nodes.iter().enumerate().filter(|node| is_seen.get(node.0) == Some(&true)) {
        if let Node::Moves(owner, listed) = node
            && owner.0 == seat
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

/// Whether the only seat's move brings about something that bars it for as long as only `idle` moves follow.
fn is_used_up(network: &Network, index: u32, idle: &[Vec<u32>]) -> bool {
    let (circuit, legal, played) = (&network.circuit, network.legal[0][index as usize], [vec![index]]);
    [legal].iter().chain(circuit.inputs(legal.node())).any(|&needed| {
        let Node::Fact(fact) = circuit.nodes[needed.node()] else { return false };
        let (lost, stays_lost) = (!needed, !network.next[fact].inverted_if(needed.is_inverted()));
        let mut afterwards = Supposing::new(circuit, &[lost], idle);
        (afterwards.value(legal), afterwards.value(stays_lost)) == (Wire::FALSE, Wire::TRUE)
            && Supposing::new(circuit, &[needed], &played).value(stays_lost) == Wire::TRUE
    })
}
