//! Straight-line code over an array of slots, and the loops around it. Words and vectors share this form.

use std::ops::BitOr;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A place in the array that code works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Slot(pub u32);

impl Slot {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Hands out slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots(pub usize);

impl Slots {
    pub fn take(&mut self) -> Slot {
        self.0 += 1;
        Slot(self.0 as u32 - 1)
    }
}

/// A place in a [`Flow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source<Op> {
    Input(Slot),
    Computed(Op, SmallVec<[Value; 3]>),
}

impl<Op> Source<Op> {
    pub fn operands(&self) -> &[Value] {
        if let Self::Computed(_, operands) = self { operands } else { &[] }
    }
}

/// An input that starts at zero, and takes in its definition until that adds nothing.
#[derive(Clone, Copy)]
pub(super) struct Feedback {
    pub variable: Slot,
    pub definition: Value,
    /// Where the definition is written.
    pub fresh: Slot,
    pub level: usize,
}

/// Values, each after its operands.
pub(super) struct Flow<Op> {
    pub values: Vec<Source<Op>>,
    pub feedback: Vec<Feedback>,
}

#[derive(Clone, Copy)]
pub(super) enum Instruction {
    Compute(Value),
    Store(Slot, Value),
}

impl<Op> Flow<Op> {
    pub fn reads<'a>(&'a self, instruction: &'a Instruction) -> &'a [Value] {
        match instruction {
            Instruction::Compute(value) => self.values[value.index()].operands(),
            Instruction::Store(_, value) => std::slice::from_ref(value),
        }
    }
}

/// Code that runs once, or with feedback until it is at rest.
pub(super) struct Stage<Code> {
    pub code: Code,
    /// Each variable, and the slot of its definition.
    pub feedback: Vec<(Slot, Slot)>,
}

impl<Code> Stage<Code> {
    pub fn with<Other>(&self, code: Other) -> Stage<Other> {
        Stage { code, feedback: self.feedback.clone() }
    }
}

/// Runs stages in order.
#[inline(always)]
pub(super) fn run<Code, Cell>(stages: &[Stage<Code>], cells: &mut [Cell], mut execute: impl FnMut(&Code, &mut [Cell]))
where
    Cell: Copy + Default + PartialEq + BitOr<Output = Cell>,
{
    for Stage { code, feedback } in stages {
        feedback.iter().for_each(|(variable, _)| cells[variable.index()] = Cell::default());
        loop {
            execute(code, cells);
            let mut has_grown = false;
            for (variable, fresh) in feedback {
                let grown = cells[variable.index()] | cells[fresh.index()];
                has_grown |= std::mem::replace(&mut cells[variable.index()], grown) != grown;
            }
            if !has_grown {
                break;
            }
        }
    }
}

/// Puts a flow's values in order, depth first, so that few are alive at once.
pub(super) struct Scheduler<'a, Op> {
    flow: &'a Flow<Op>,
    /// For each value, the highest level of feedback that it reads.
    levels: Vec<usize>,
    feedback_of: FxHashMap<Slot, Feedback>,
    is_done: Vec<bool>,
}

impl<'a, Op> Scheduler<'a, Op> {
    pub fn new(flow: &'a Flow<Op>) -> Self {
        let feedback_of: FxHashMap<_, _> = flow.feedback.iter().map(|each| (each.variable, *each)).collect();
        let mut levels = Vec::with_capacity(flow.values.len());
        for source in &flow.values {
            levels.push(match source {
                Source::Input(slot) => feedback_of.get(slot).map_or(0, |each| each.level),
                Source::Computed(_, operands) => operands.iter().map(|value| levels[value.index()]).max().unwrap_or(0),
            });
        }
        Self { flow, levels, feedback_of, is_done: vec![false; flow.values.len()] }
    }

    /// The stages that write `outputs`. They rely on what the stages of earlier calls computed.
    ///
    /// An output may replace an input, if no output is itself an input that another replaces.
    pub fn stages(&mut self, outputs: &[(Slot, Value)]) -> Vec<Stage<Vec<Instruction>>> {
        let mut stages = Vec::new();
        for level in self.needed_feedback(outputs).chunk_by(|one, other| one.level == other.level) {
            let definitions: Vec<_> = level.iter().map(|each| (each.fresh, each.definition)).collect();
            let order = self.order(&definitions);
            let (inside, before): (Vec<_>, Vec<_>) =
                order.iter().partition(|v| self.levels[v.index()] == level[0].level);
            stages.push(Stage { code: before.into_iter().map(Instruction::Compute).collect(), feedback: Vec::new() });
            let feedback = level.iter().map(|each| (each.variable, each.fresh)).collect();
            stages.push(Stage { code: self.with_stores(&inside, &definitions), feedback });
        }
        let order = self.order(outputs);
        stages.push(Stage { code: self.with_stores(&order, outputs), feedback: Vec::new() });
        stages.retain(|stage| !stage.code.is_empty());
        stages
    }

    fn needed_feedback(&mut self, outputs: &[(Slot, Value)]) -> Vec<Feedback> {
        let mut due: Vec<_> = outputs.iter().filter(|_| !self.feedback_of.is_empty()).map(|output| output.1).collect();
        let (mut needed, mut is_seen) = (Vec::new(), vec![false; self.flow.values.len()]);
        while let Some(value) = due.pop() {
            if self.levels[value.index()] == 0 || std::mem::replace(&mut is_seen[value.index()], true) {
                continue;
            }
            match &self.flow.values[value.index()] {
                Source::Input(slot) => needed.extend(self.feedback_of.remove(slot).inspect(|f| due.push(f.definition))),
                Source::Computed(_, operands) => due.extend(operands),
            }
        }
        needed.sort_by_key(|each| (each.level, each.definition));
        needed
    }

    fn order(&mut self, outputs: &[(Slot, Value)]) -> Vec<Value> {
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for &(_, output) in outputs {
            path.push(output);
            while let Some(&value) = path.last() {
                let source = &self.flow.values[value.index()];
                if let Some(&operand) = source.operands().iter().find(|operand| !self.is_done[operand.index()]) {
                    path.push(operand);
                    continue;
                }
                let is_new = !std::mem::replace(&mut self.is_done[value.index()], true);
                order.extend(path.pop().filter(|_| is_new && matches!(source, Source::Computed(..))));
            }
        }
        order
    }

    /// Stores each output as soon as it is known and the input in its slot has had its last use.
    fn with_stores(&self, order: &[Value], outputs: &[(Slot, Value)]) -> Vec<Instruction> {
        let (mut ready, mut free) = (FxHashMap::default(), FxHashMap::default());
        outputs.iter().for_each(|&(_, value)| _ = ready.insert(value, 0));
        for (value, after) in order.iter().zip(1..) {
            ready.entry(*value).and_modify(|ready| *ready = after);
            for operand in self.flow.values[value.index()].operands() {
                if let Source::Input(slot) = self.flow.values[operand.index()] {
                    free.insert(slot, after);
                }
            }
        }
        let place =
            |&(slot, value): &(Slot, Value)| (ready[&value].max(free.get(&slot).copied().unwrap_or(0)), slot, value);
        let mut stores: Vec<_> = outputs.iter().map(place).collect();
        stores.sort_unstable();
        let (mut stores, mut code) = (stores.into_iter().peekable(), Vec::with_capacity(order.len() + outputs.len()));
        for done in 0..=order.len() {
            while let Some((_, slot, value)) = stores.next_if(|store| store.0 == done) {
                code.push(Instruction::Store(slot, value));
            }
            code.extend(order.get(done).copied().map(Instruction::Compute));
        }
        code
    }
}
