//! Translates a circuit to the vector code that counts moves, plays them and scores.

use std::ops::Range;

use plywood_game::{Fault, Goal};

use super::choice::Choice;
use super::logic::{Gate, Logic, width};
use super::machine::Executable;
use super::mapping::{Constants, Mapping};
use super::registers;
use crate::compile::budget::{Compiled, Meter};
use crate::compile::layout::Layout;
use crate::compile::tape::{Feedback, Instruction, Scheduler, Slot, Slots, Stage};
use crate::compile::{Circuit, Node, Propnet, Vectors, Wire};

/// About the memory that each two-input gate takes on its way to code.
const BYTES_PER_GATE: usize = 150;

/// A game's rules over 512 states. Fact `n` of the universe is in slot `n`.
pub(crate) struct Sliced {
    /// Finds the lanes whose games are over, and each agent's highest rank in the others.
    pub(super) count: Vec<Stage<Executable>>,
    /// Plays the moves of the drawn ranks. Games that are over stay as they are. It must follow `count`.
    pub(super) advance: Vec<Stage<Executable>>,
    pub(super) score: Vec<Stage<Executable>>,
    pub(super) slots: usize,
    pub(super) ones: Slot,
    pub(super) over: Slot,
    /// The slots of each agent's choice: the highest rank, and straight after it the rank that was drawn.
    pub(super) draws: Vec<Range<usize>>,
    /// By role.
    pub(super) goals: Vec<Vec<(Result<Goal, Fault>, Slot)>>,
    /// For each bit of a state, its fact.
    pub(super) fact_at: Vec<u32>,
    pub(super) facts: usize,
    /// The operations of one step.
    pub operations: usize,
}

/// Carries a circuit over to two-input gates.
struct Translator<'a> {
    circuit: &'a Circuit,
    logic: Logic,
    wires: Vec<Option<Wire>>,
    choices: Vec<Choice>,
    /// Each loop that is in use, with its slot.
    loops: Vec<(usize, Slot)>,
    slots: Slots,
    meter: Meter,
}

impl Translator<'_> {
    fn translate(&mut self, outputs: &[Wire]) -> Compiled<Vec<Wire>> {
        for node in self.circuit.cone(outputs.iter().copied()) {
            if self.wires[node].is_some() {
                continue;
            }
            self.meter.tick(node, || BYTES_PER_GATE * self.logic.gates.len())?;
            self.wires[node] = Some(match &self.circuit.nodes[node] {
                Node::False => Wire::FALSE,
                Node::Fact(fact) => self.logic.add(Gate::Input(Slot(*fact as u32))),
                Node::Moves(agent, moves) => {
                    self.choices.get(agent.0).map_or(Wire::FALSE, |it| it.is_among(&mut self.logic, moves))
                }
                Node::Loop(index) => {
                    let slot = self.slots.take();
                    self.loops.push((*index, slot));
                    self.logic.add(Gate::Input(slot))
                }
                Node::And(inputs) => {
                    inputs.iter().fold(Wire::TRUE, |all, &input| self.logic.and(all, self.wire(input)))
                }
            });
        }
        Ok(outputs.iter().map(|&output| self.wire(output)).collect())
    }

    fn wire(&self, wire: Wire) -> Wire {
        self.wires[wire.node()].expect("inputs come first").inverted_if(wire.is_inverted())
    }
}

impl Sliced {
    pub fn new(propnet: &Propnet, layout: &Layout, vectors: Vectors, meter: Meter) -> Compiled<Self> {
        let (circuit, facts) = (&propnet.circuit, propnet.next.len());
        let (wires, logic) = (vec![None; circuit.nodes.len()], Logic::new());
        let mut to = Translator { circuit, logic, wires, choices: vec![], loops: vec![], slots: Slots(facts), meter };
        let (constants, over_slot) = (Constants { zeros: to.slots.take(), ones: to.slots.take() }, to.slots.take());

        let mut over = to.translate(&[propnet.terminal])?[0];
        if propnet.needs_control() {
            let controls = to.translate(&propnet.controls.iter().map(|control| control.1).collect::<Vec<_>>())?;
            let has_mover = to.logic.any(controls);
            over = to.logic.or(over, !has_mover);
        }
        let (mut draws, mut lasts, mut choices) = (Vec::new(), Vec::new(), Vec::new());
        for legal in &propnet.legal {
            let (legal, bits, start) = (to.translate(legal)?, width(legal.len().saturating_sub(1)), to.slots.0);
            let slots: Vec<_> = (0..2 * bits).map(|_| to.slots.take()).collect();
            let rank: Vec<_> = slots[bits..].iter().map(|&slot| to.logic.add(Gate::Input(slot))).collect();
            let choice = Choice::new(&mut to.logic, &legal, &rank);
            let (last, has_no_move) = to.logic.minus(&choice.count, &[Wire::TRUE]);
            over = to.logic.or(over, has_no_move);
            lasts.extend(slots[..bits].iter().copied().zip(last));
            draws.push(start..start + 2 * bits);
            choices.push(choice);
        }
        to.choices = choices;
        let mut counted: Vec<_> = lasts.into_iter().map(|(slot, bit)| (slot, to.logic.and(bit, !over))).collect();
        counted.push((over_slot, over));
        let mut advanced = Vec::new();
        for (slot, next) in (0..).map(Slot).zip(to.translate(&propnet.next)?) {
            let now = to.logic.add(Gate::Input(slot));
            advanced.extend((next != now).then(|| (slot, to.logic.select(over, now, next))));
        }
        let (mut goals, mut scored) = (Vec::new(), Vec::new());
        for of_role in &propnet.goals {
            let wires = to.translate(&of_role.iter().map(|goal| goal.1).collect::<Vec<_>>())?;
            let slots: Vec<_> = wires.iter().map(|_| to.slots.take()).collect();
            goals.push(of_role.iter().map(|goal| goal.0).zip(slots.iter().copied()).collect());
            scored.extend(slots.into_iter().zip(wires));
        }

        let definitions: Vec<_> = to.loops.iter().map(|&(index, _)| to.wire(circuit.loops[index].definition)).collect();
        let outputs = [counted, advanced, scored];
        let all = outputs.iter().flatten().map(|output| output.1).chain(definitions.iter().copied());
        meter.check(BYTES_PER_GATE * to.logic.gates.len())?;
        let (mut mapping, mut slots) = (Mapping::new(&to.logic, all, constants, vectors == Vectors::Avx512), to.slots);
        for (&(index, variable), definition) in to.loops.iter().zip(definitions) {
            let (definition, level) = (mapping.value(definition), circuit.loops[index].level);
            mapping.flow.feedback.push(Feedback { variable, definition, fresh: slots.take(), level });
        }
        let [counted, advanced, scored] = outputs
            .map(|outputs| outputs.into_iter().map(|(slot, wire)| (slot, mapping.value(wire))).collect::<Vec<_>>());

        let mut scheduler = Scheduler::new(&mapping.flow);
        let mut step = scheduler.stages(&counted);
        let counting_stages = step.len();
        step.extend(scheduler.stages(&advanced));
        let mut assemble = |stages: &[Stage<Vec<Instruction>>]| {
            meter.check(0)?;
            let stages = registers::allocate(&mapping.flow, stages, vectors.registers(), &mut slots).into_iter();
            let each =
                stages.map(|Stage { code, feedback }| Ok(Stage { code: Executable::new(code, vectors)?, feedback }));
            each.collect::<Compiled<Vec<_>>>()
        };
        let (mut count, score) = (assemble(&step)?, assemble(&Scheduler::new(&mapping.flow).stages(&scored))?);
        let advance = count.split_off(counting_stages);
        let mut fact_at = vec![0; 64 * layout.words];
        layout.bits.iter().zip(0..).for_each(|(&bit, fact)| fact_at[bit] = fact);
        let operations = step.iter().map(|stage| stage.code.len()).sum();
        Ok(Self {
            count,
            advance,
            score,
            slots: slots.0,
            ones: constants.ones,
            over: over_slot,
            draws,
            goals,
            fact_at,
            facts,
            operations,
        })
    }
}
