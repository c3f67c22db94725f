//! Keeps the lanes full: starts games in free lanes, steps them all, and scores those that have ended.

use std::sync::Arc;

use plywood_game::{Batch, Fault, Goal, MAX_PLAYOUT_STEPS, Outcomes, State};

use super::machine::Executable;
use super::sliced::Sliced;
use super::vector::{LANES, Vector, VectorRng, WORDS};
use crate::backend::{Lane, LaneStep};
use crate::compile::{each_bit, tape};

/// Scoring and refilling cost about as much as a step, so they wait until this many lanes are free.
const FEWEST_TO_REFILL: u64 = LANES as u64 / 4;
const STEPS_BETWEEN_CHECKPOINTS: u64 = 64;

/// The bits of a lane's step count.
const STEP_BITS: usize = MAX_PLAYOUT_STEPS.ilog2() as usize + 1;

/// Games from one start that are running.
struct Group {
    start: usize,
    lanes: Vector,
    /// The words of `lanes` that are not zero.
    words: std::ops::Range<usize>,
    /// The step at which they began.
    since: u64,
}

pub(in crate::compile) struct Playouts {
    code: Arc<Sliced>,
    cells: Vec<Vector>,
    random: VectorRng,
    /// How many steps each lane's game has had, lowest bit first.
    steps: [Vector; STEP_BITS],
    groups: Vec<Group>,
    processor: pulp::Arch,
}

/// One call of [`Batch::play`], in a form that is compiled once for each kind of processor.
struct Job<'a> {
    playouts: &'a mut Playouts,
    starts: &'a [State<'a>],
    games: u64,
    outcomes: &'a mut [Outcomes],
}

impl pulp::WithSimd for Job<'_> {
    type Output = Result<(), Fault>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let Self { playouts, starts, games, outcomes } = self;
        let (mut next, mut unstarted, mut running, mut time) = (0, games, Vector::ZEROS, 0);
        playouts.groups.clear();
        loop {
            let mut free = !running;
            if next < starts.len() {
                playouts.cells[..playouts.code.facts].iter_mut().for_each(|fact| *fact = *fact & running);
                playouts.steps.iter_mut().for_each(|bit| *bit = *bit & running);
            }
            while next < starts.len() && free.any() {
                unstarted -= playouts.start(next, starts[next], take(&mut free, unstarted), time);
                (next, unstarted) = if unstarted == 0 { (next + 1, games) } else { (next, unstarted) };
            }
            running = !free;
            let Some(oldest) = playouts.groups.first().map(|group| group.since) else { return Ok(()) };
            let enough = if next < starts.len() { FEWEST_TO_REFILL } else { running.count() };
            let over = loop {
                let over = playouts.step() & running;
                time += 1;
                if time.is_multiple_of(STEPS_BETWEEN_CHECKPOINTS) {
                    plywood_limits::checkpoint();
                }
                if over.count() >= enough || time - oldest >= MAX_PLAYOUT_STEPS.into() {
                    break over;
                }
            };
            running = playouts.score(over, time, outcomes)?;
        }
    }
}

/// Takes the lowest lanes, and no more than `most`.
#[inline(always)]
fn take(free: &mut Vector, mut most: u64) -> Vector {
    let mut taken = Vector::ZEROS;
    for (free, taken) in free.0.iter_mut().zip(&mut taken.0) {
        let mut left = if u64::from(free.count_ones()) <= most { 0 } else { *free };
        (0..most.min(left.count_ones().into())).for_each(|_| left &= left - 1);
        (*taken, *free) = (*free ^ left, left);
        most -= u64::from(taken.count_ones());
    }
    taken
}

impl Playouts {
    pub fn new(code: Arc<Sliced>, seed: u64) -> Self {
        let mut cells = vec![Vector::ZEROS; code.slots];
        cells[code.ones.index()] = Vector::ONES;
        let steps = [Vector::ZEROS; STEP_BITS];
        Self { code, cells, random: VectorRng::new(seed), steps, groups: Vec::new(), processor: pulp::Arch::new() }
    }

    /// Copies a state into empty lanes, and gives their number.
    #[inline(always)]
    fn start(&mut self, start: usize, state: State<'_>, lanes: Vector, since: u64) -> u64 {
        let used = || lanes.0.iter().map(|&word| word != 0);
        let words = used().position(|it| it).unwrap_or(0)..used().rposition(|it| it).map_or(0, |last| last + 1);
        for (&word, facts) in state.words()[State::HEADER_WORDS..].iter().zip(self.code.fact_at.as_chunks::<64>().0) {
            if words.len() == 1 {
                let (at, lanes) = (words.start % WORDS, lanes.0[words.start % WORDS]);
                each_bit(word, |bit| self.cells[facts[bit] as usize].0[at] |= lanes);
            } else {
                each_bit(word, |bit| self.cells[facts[bit] as usize] = self.cells[facts[bit] as usize] | lanes);
            }
        }
        self.groups.push(Group { start, lanes, words, since });
        lanes.count()
    }

    /// Plays a step in each lane that has one, and gives the others.
    #[inline(always)]
    fn step(&mut self) -> Vector {
        tape::run(&self.code.count, &mut self.cells, Executable::run);
        for draw in &self.code.draws {
            let (last, rank) = self.cells[draw.clone()].split_at_mut(draw.len() / 2);
            self.random.draw(last, rank);
        }
        tape::run(&self.code.advance, &mut self.cells, Executable::run);
        let over = self.cells[self.code.over.index()];
        self.steps.iter_mut().fold(!over, |carry, bit| std::mem::replace(bit, *bit ^ carry) & carry);
        over
    }

    /// Counts the games that are over or too long, and gives the lanes that go on.
    #[inline(always)]
    fn score(&mut self, over: Vector, time: u64, outcomes: &mut [Outcomes]) -> Result<Vector, Fault> {
        tape::run(&self.code.score, &mut self.cells, Executable::run);
        let step_bits = self.steps.iter().rposition(|bit| bit.any()).map_or(0, |top| top + 1);
        let mut running = Vector::ZEROS;
        for group in &mut self.groups {
            let finished = group.lanes & over;
            let leaving = if time - group.since >= MAX_PLAYOUT_STEPS.into() { group.lanes } else { finished };
            group.lanes = group.lanes ^ leaving;
            running = running | group.lanes;
            if !leaving.any() {
                continue;
            }
            let common = |one: &Vector, other: &Vector| -> u64 {
                group.words.clone().map(|at| u64::from((one.0[at % WORDS] & other.0[at % WORDS]).count_ones())).sum()
            };
            let (outcome, games) = (&mut outcomes[group.start], common(&finished, &finished));
            outcome.finished += games;
            outcome.unfinished += common(&leaving, &leaving) - games;
            outcome.steps += (0..step_bits).map(|bit| common(&self.steps[bit], &leaving) << bit).sum::<u64>();
            for (role, goals) in self.code.goals.iter().enumerate() {
                let mut unscored = games;
                for (goal, slot) in goals {
                    let count = common(&self.cells[slot.index()], &finished);
                    if count > 0 {
                        outcome.score(role, (*goal)?, count);
                        unscored -= count;
                    }
                }
                outcome.score(role, Goal::WORST, unscored);
            }
        }
        self.groups.retain(|group| group.lanes.any());
        Ok(running)
    }

    /// Plays a game from each start, in lanes all over the vector, for at most `steps` steps, and reads the lanes out.
    pub fn trace(&mut self, starts: &[State<'_>], steps: usize) -> Result<Vec<Lane>, Fault> {
        let mut lanes = Vec::new();
        for (index, &start) in starts.iter().take(LANES).enumerate() {
            let (mut lane, place) = (Vector::ZEROS, index * 67 % LANES);
            lane.0[place / 64] = 1 << (place % 64);
            self.start(index, start, lane, 0);
            lanes.push(Lane { steps: Vec::new(), points: None });
        }
        let mut over = Vector::ZEROS;
        for _ in 0..steps {
            over = self.step();
            for group in self.groups.iter().filter(|group| !(group.lanes & over).any()) {
                let is_set = |cell: &Vector| (*cell & group.lanes).any();
                let number =
                    |bits: &[Vector]| bits.iter().rfold(0, |number, bit| 2 * number + usize::from(is_set(bit)));
                let each = self.code.draws.iter().map(|draw| self.cells[draw.clone()].split_at(draw.len() / 2));
                let choices = each.map(|(last, rank)| (number(rank), number(last) + 1)).collect();
                let facts = (0..self.code.facts).filter(|&fact| is_set(&self.cells[fact])).collect();
                lanes[group.start].steps.push(LaneStep { choices, facts });
            }
        }
        let mut outcomes = vec![Outcomes::new(self.code.goals.len()); lanes.len()];
        self.score(over, 0, &mut outcomes)?;
        lanes.iter_mut().zip(outcomes).for_each(|(lane, it)| lane.points = (it.finished == 1).then_some(it.points));
        Ok(lanes)
    }
}

impl Batch for Playouts {
    fn lanes(&self) -> usize {
        LANES
    }

    fn play(&mut self, starts: &[State<'_>], games: u64, outcomes: &mut [Outcomes]) -> Result<(), Fault> {
        let starts = if games == 0 { &[] } else { starts };
        self.processor.dispatch(Job { playouts: self, starts, games, outcomes })
    }
}
