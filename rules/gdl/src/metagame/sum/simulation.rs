//! Runs the ground circuit on 64 states at a time. Its work is counted in wires read, and so is the same on any back end.

use indexmap::IndexSet;
use plywood_game::{Goal, GoalSum, Signature};
use rustc_hash::FxBuildHasher;

use crate::compile::{Node, Propnet, Wire, each_bit};

/// The places of the facts that are true, in order.
pub(super) type Facts = Box<[usize]>;

const LANES: usize = u64::BITS as usize;
/// Some hundredths of a second.
const MOST_WORK: usize = 12_000_000;
/// What it counts as to store a state, besides its facts.
const WORK_PER_STATE: usize = 100;
const MOST_RANDOM_STEPS: u64 = 200;

enum Situation {
    /// With the sum of the goals, unless one is not a number from 0 to 100.
    Ended(Option<u8>),
    /// With each agent's legal moves.
    Open(Vec<Vec<usize>>),
}

/// A state, and each agent's move in it.
type Step<'a> = (&'a Facts, Vec<usize>);

pub(super) struct Simulation<'a> {
    propnet: &'a Propnet,
    /// The nodes that tell a state's situation, and those that give the next state.
    cones: [Vec<usize>; 2],
    values: Vec<u64>,
    work: usize,
}

/// A bit for each of the first lanes.
fn first_lanes(count: usize) -> u64 {
    u64::MAX.unbounded_shr((LANES - count) as u32)
}

impl<'a> Simulation<'a> {
    pub fn new(propnet: &'a Propnet) -> Self {
        let circuit = &propnet.circuit;
        let cones = [circuit.cone(propnet.state_outputs()), circuit.cone(propnet.next.iter().copied())];
        Self { propnet, cones, values: vec![0; circuit.nodes.len()], work: 0 }
    }

    pub fn is_open(&mut self, state: &Facts) -> bool {
        matches!(self.situations(&[state]).as_deref(), Some([Situation::Open(_)]))
    }

    /// Visits every state that can be reached, unless the work runs out first.
    pub fn visit_all(&mut self, start: Facts) -> Option<GoalSum> {
        let mut states: IndexSet<Facts, FxBuildHasher> = [start].into_iter().collect();
        let (mut visited, mut sum) = (0, None);
        while visited < states.len() {
            let batch: Vec<_> = states[visited..].iter().take(LANES).collect();
            visited += batch.len();
            let mut steps = Vec::new();
            for (&state, situation) in batch.iter().zip(self.situations(&batch)?) {
                match situation {
                    Situation::Ended(own) if *sum.get_or_insert(own?) != own? => return Some(GoalSum::Varies),
                    Situation::Ended(_) => {}
                    Situation::Open(legal) => {
                        let count = legal.iter().try_fold(1, |count: usize, moves| count.checked_mul(moves.len()))?;
                        self.spend(count.saturating_mul(WORK_PER_STATE))?;
                        steps.extend((0..count).map(|number| (state, joint_move(&legal, number))));
                    }
                }
            }
            let successors: Vec<_> = steps.chunks(LANES).map(|steps| self.successors(steps)).collect::<Option<_>>()?;
            states.extend(successors.into_iter().flatten());
        }
        sum.map(GoalSum::Constant)
    }

    /// Plays seeded random games. Gives their one sum, or the usual one if none ended, and the states on the way.
    pub fn play(&mut self, start: &Facts) -> Option<(u8, Vec<Facts>)> {
        let (mut states, mut seen) = (vec![start.clone(); LANES], vec![start.clone()]);
        let (mut sum, mut draws) = (None, 0);
        for _ in 0..MOST_RANDOM_STEPS {
            let Some(situations) = self.situations(&states.iter().collect::<Vec<_>>()) else { break };
            let mut steps = Vec::new();
            for (state, situation) in states.iter().zip(situations) {
                match situation {
                    Situation::Ended(own) if *sum.get_or_insert(own?) != own? => return None,
                    Situation::Ended(_) => {}
                    Situation::Open(legal) => {
                        draws += 1;
                        steps.push((state, joint_move(&legal, Signature(draws).scrambled().scrambled().0 as usize)));
                    }
                }
            }
            let Some(next) = self.successors(&steps) else { break };
            seen.extend(next.iter().cloned());
            states = next;
            states.resize(LANES, start.clone());
        }
        Some((sum.unwrap_or(Goal::BEST.points()), seen))
    }

    fn situations(&mut self, states: &[&Facts]) -> Option<Vec<Situation>> {
        let propnet = self.propnet;
        self.evaluate(0, &states.iter().map(|&state| (state, Vec::new())).collect::<Vec<_>>())?;
        let mut legal = vec![vec![Vec::new(); propnet.legal.len()]; states.len()];
        for (agent, wires) in propnet.legal.iter().enumerate() {
            for (index, &wire) in wires.iter().enumerate() {
                each_bit(self.value(wire) & first_lanes(states.len()), |lane| legal[lane][agent].push(index));
            }
        }
        let (wires, moves) = (propnet.legal.iter().map(Vec::len), legal.iter().flatten().map(Vec::len));
        self.spend(wires.chain(moves).sum())?;
        let situation = |(lane, legal): (usize, Vec<Vec<usize>>)| {
            let holds = |wire| self.value(wire) >> lane & 1 == 1;
            let has_control = !propnet.needs_control() || propnet.controls.iter().any(|control| holds(control.1));
            if has_control && !holds(propnet.terminal) && !legal.iter().any(Vec::is_empty) {
                return Situation::Open(legal);
            }
            let goals = propnet.goals.iter().filter_map(|goals| goals.iter().find(|goal| holds(goal.1)));
            Situation::Ended(goals.map(|goal| goal.0.ok().map(Goal::points)).sum())
        };
        Some(legal.into_iter().enumerate().map(situation).collect())
    }

    fn successors(&mut self, steps: &[Step<'_>]) -> Option<Vec<Facts>> {
        self.evaluate(1, steps)?;
        let mut states = vec![Vec::new(); steps.len()];
        for (fact, &wire) in self.propnet.next.iter().enumerate() {
            each_bit(self.value(wire) & first_lanes(steps.len()), |lane| states[lane].push(fact));
        }
        self.spend(self.propnet.next.len() + 4 * states.iter().map(Vec::len).sum::<usize>())?;
        Some(states.into_iter().map(Into::into).collect())
    }

    fn evaluate(&mut self, cone: usize, steps: &[Step<'_>]) -> Option<()> {
        let circuit = &self.propnet.circuit;
        let (mut facts, mut loops) = (vec![0; self.propnet.next.len()], vec![0; circuit.loops.len()]);
        let mut moves: Vec<_> = circuit.move_counts.iter().map(|&count| vec![0; count]).collect();
        for (lane, (state, step)) in steps.iter().enumerate() {
            state.iter().for_each(|&fact| facts[fact] |= 1 << lane);
            step.iter().enumerate().for_each(|(agent, &index)| moves[agent][index] |= 1 << lane);
        }
        loop {
            let (mut work, mut restless) = (1, Vec::new());
            for place in 0..self.cones[cone].len() {
                let node = self.cones[cone][place];
                let (value, reads) = match &circuit.nodes[node] {
                    Node::False => (0, 0),
                    Node::Fact(fact) => (facts[*fact], 1),
                    Node::Loop(index) => {
                        restless.push(*index);
                        (loops[*index], 1)
                    }
                    Node::Moves(agent, listed) => {
                        (listed.iter().fold(0, |any, &index| any | moves[agent.0][index as usize]), listed.len())
                    }
                    Node::And(inputs) => (inputs.iter().fold(!0, |all, &wire| all & self.value(wire)), inputs.len()),
                };
                (self.values[node], work) = (value, work + reads + 1);
            }
            self.spend(work)?;
            // A level of loops moves only once all lower ones are at rest.
            restless.retain(|&index| self.value(circuit.loops[index].definition) != loops[index]);
            let Some(level) = restless.iter().map(|&index| circuit.loops[index].level).min() else { return Some(()) };
            for index in restless.into_iter().filter(|&index| circuit.loops[index].level == level) {
                loops[index] = self.value(circuit.loops[index].definition);
            }
        }
    }

    fn value(&self, wire: Wire) -> u64 {
        if wire.is_inverted() { !self.values[wire.node()] } else { self.values[wire.node()] }
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work = self.work.saturating_add(work);
        (self.work <= MOST_WORK).then_some(())
    }
}

/// Numbers up to the product of the lists' lengths give every joint move once.
fn joint_move(legal: &[Vec<usize>], mut number: usize) -> Vec<usize> {
    let pick = |moves: &Vec<usize>| {
        let place = number % moves.len();
        number /= moves.len();
        moves[place]
    };
    legal.iter().map(pick).collect()
}
