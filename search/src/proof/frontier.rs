//! The top of a parallel proof: a best-first tree whose leaves are jobs (after Wu's job-level search).
//!
//! Young Brothers Wait does not suit a proof, which must be free to leave any child that turns out hard. So each job is
//! a depth-first search of one leaf, with a budget, and reports how the leaf stands. A leaf's budget doubles with each
//! visit, until it is worth having children. Jobs that are out make their branch look dearer, which spreads the others.

use std::ops::Range;
use std::sync::Arc;

use plywood_game::{Fault, Fingerprint, Move, Signature, StateBuf};
use plywood_table::Table;

use super::branches::telling;
use super::{Branch, Budget, Effort, Examiner, Goal, Standing, most_promising, total};
use crate::Context;
use crate::context::work_bits;
use crate::kernel::Surroundings;
use crate::node::{Solved, Task};

/// With this many vertices the tree stops growing, and the budgets grow instead. That is under 64 MiB.
const MOST_VERTICES: usize = 1 << 19;
const LEAST_BUDGET: u64 = 1 << 12;
/// Budgets grow by the least one for each so many vertices, so that a long proof gets by with the same tree.
const VERTICES_PER_BUDGET: usize = 1 << 10;
/// A leaf gets children once it has had this many first budgets.
const BUDGETS_PER_LEAF: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VertexId(usize);

const ROOT: VertexId = VertexId(0);

struct Vertex {
    /// The way here. The root's is a move that does not flip.
    branch: Branch,
    parent: Option<VertexId>,
    children: Range<usize>,
    /// The jobs that are out, here and below.
    jobs: u32,
    nodes: u64,
    /// From here on, if a job answered it.
    line: Vec<Fingerprint>,
}

/// A vertex as a position.
struct Place {
    state: StateBuf,
    /// It ends with the parent.
    trail: Vec<Signature>,
    goal: Goal,
}

pub(crate) struct Frontier {
    root: Task,
    vertices: Vec<Vertex>,
    around: Surroundings,
    examiner: Examiner,
}

impl Vertex {
    fn new(branch: Branch, parent: Option<VertexId>) -> Self {
        Self { branch, parent, children: 0..0, jobs: 0, nodes: 1 << branch.work >> 1, line: Vec::new() }
    }

    fn is_open(&self) -> bool {
        self.branch.standing.answer().is_none()
    }
}

impl Frontier {
    pub fn new(context: Arc<Context>, table: &Arc<Table>, root: Task) -> Result<Self, Fault> {
        let mut examiner = Examiner::default();
        let ending = examiner.ending(&context, root.state.as_state(), &root.trail, Goal::of(&root))?;
        let standing = ending.unwrap_or(Standing::open(Effort(1), Effort(1)));
        let vertices = vec![Vertex::new(Branch { step: Move(0), flips: false, standing, work: 0 }, None)];
        let mut frontier = Self { root, vertices, around: Surroundings::new(context, table), examiner };
        if ending.is_none() {
            frontier.look_below(ROOT)?;
        }
        Ok(frontier)
    }

    /// The job to do next. There is one until the root is answered, or its budget is spent.
    pub fn next_job(&mut self) -> Result<Option<(VertexId, Task)>, Fault> {
        while self.needs(ROOT) {
            let id = self.most_proving();
            let vertex = &self.vertices[id.0];
            if self.has_room() && (vertex.jobs > 0 || vertex.nodes >= BUDGETS_PER_LEAF * self.first_budget()) {
                self.look_below(id)?;
                continue;
            }
            let depth = Budget(vertex.nodes.max(self.first_budget())).as_depth();
            self.lineage(id).into_iter().for_each(|id| self.vertices[id.0].jobs += 1);
            let Place { state, trail, goal } = self.place(id)?;
            let trail = self.around.context.repeatable(state.as_state(), &trail).to_vec();
            return Ok(Some((id, Task { trail, ..Task::new(state, depth, goal.window()) })));
        }
        Ok(None)
    }

    /// A job is no longer out, with or without a result.
    pub fn release(&mut self, id: VertexId) {
        self.lineage(id).into_iter().for_each(|id| self.vertices[id.0].jobs -= 1);
    }

    /// Takes in a job's result. The table here has the entries of its children.
    pub fn absorb(&mut self, id: VertexId, solved: Solved) -> Result<(), Fault> {
        for id in self.lineage(id) {
            let vertex = &mut self.vertices[id.0];
            vertex.nodes = vertex.nodes.saturating_add(solved.nodes);
            vertex.branch.work = work_bits(vertex.nodes).min(63);
        }
        let (standing, vertex) = (Standing::from_value(solved.value), &mut self.vertices[id.0]);
        if !vertex.is_open() {
            return Ok(());
        }
        if standing.answer().is_some() || vertex.children.is_empty() {
            vertex.line = if standing.answer().is_some() { solved.line } else { Vec::new() };
            self.back_up(id, standing);
        }
        let vertex = &self.vertices[id.0];
        let is_ripe = self.has_room() && vertex.nodes >= BUDGETS_PER_LEAF * self.first_budget();
        if vertex.is_open() && (is_ripe || !vertex.children.is_empty()) { self.look_below(id) } else { Ok(()) }
    }

    /// Whether a job's result could still matter.
    pub fn needs(&self, id: VertexId) -> bool {
        self.vertices[ROOT.0].nodes < Budget::of(&self.root).0
            && self.lineage(id).into_iter().all(|id| self.vertices[id.0].is_open())
    }

    /// The root's task and its result, once no more jobs are needed.
    pub fn result(&mut self) -> Result<Option<(Task, Solved)>, Fault> {
        if self.needs(ROOT) {
            return Ok(None);
        }
        let root = &self.vertices[ROOT.0];
        let (value, nodes, children) = (root.branch.standing.to_value(), root.nodes, root.children.clone());
        let line = match most_promising(self.vertices[children].iter().map(|child| child.branch)) {
            Some(step) if root.is_open() => {
                vec![self.around.context.game.successor(self.root.state.as_state(), step)?.as_state().fingerprint()]
            }
            _ => self.line()?,
        };
        Ok(Some((self.root.clone(), Solved::new(value, line, nodes))))
    }

    fn line(&mut self) -> Result<Vec<Fingerprint>, Fault> {
        let (mut id, mut line) = (ROOT, Vec::new());
        while self.vertices[id.0].line.is_empty()
            && let children = &self.vertices[id.0].children.clone().collect::<Vec<_>>()
            && let Some(&child) = telling(children, |&child| self.vertices[child].branch)
        {
            id = VertexId(child);
            line.push(self.place(id)?.state.as_state().fingerprint());
        }
        let rest = self.vertices[id.0].line.clone();
        line.extend(if rest.is_empty() { self.line_from_table(id)? } else { rest });
        Ok(line)
    }

    fn line_from_table(&mut self, id: VertexId) -> Result<Vec<Fingerprint>, Fault> {
        let (Place { state, mut trail, goal }, mut branches) = (self.place(id)?, Vec::new());
        let state = state.as_state();
        if self.examiner.ending(&self.around.context, state, &trail, goal)?.is_none() {
            trail.push(state.signature());
            self.examiner.branches(&mut self.around, (state, &trail), goal, &mut branches)?;
        }
        self.examiner.line(&mut self.around, (state, &trail), goal, &branches)
    }

    fn most_proving(&self) -> VertexId {
        let mut id = ROOT;
        let cost = |&child: &usize| {
            let vertex = &self.vertices[child];
            u64::from(vertex.branch.standing.to_prove.0) * u64::from(1 + vertex.jobs)
        };
        while let Some(child) =
            self.vertices[id.0].children.clone().filter(|&child| self.vertices[child].is_open()).min_by_key(cost)
        {
            id = VertexId(child);
        }
        id
    }

    /// Gives an open vertex its children, or brings them up to date with the table.
    fn look_below(&mut self, id: VertexId) -> Result<(), Fault> {
        let (Place { state, mut trail, goal }, mut branches) = (self.place(id)?, Vec::new());
        trail.push(state.as_state().signature());
        self.examiner.branches(&mut self.around, (state.as_state(), &trail), goal, &mut branches)?;
        if self.vertices[id.0].children.is_empty() {
            self.vertices[id.0].children = self.vertices.len()..self.vertices.len() + branches.len();
            self.vertices.extend(branches.into_iter().map(|branch| Vertex::new(branch, Some(id))));
        } else {
            let children = self.vertices[id.0].children.clone();
            for (child, branch) in self.vertices[children].iter_mut().zip(branches) {
                let knows_more = branch.standing.answer().is_some()
                    || (child.children.is_empty() && branch.work > child.branch.work);
                if child.is_open() && knows_more {
                    child.branch = branch;
                }
            }
        }
        self.back_up(id, self.total(id));
        Ok(())
    }

    /// Sets how a vertex stands for its own mover, and all that follows for the open vertices above it.
    fn back_up(&mut self, mut id: VertexId, mut standing: Standing) {
        loop {
            let branch = &mut self.vertices[id.0].branch;
            branch.standing = standing.flipped(branch.flips);
            let Some(parent) = self.vertices[id.0].parent.filter(|parent| self.vertices[parent.0].is_open()) else {
                return;
            };
            (id, standing) = (parent, self.total(parent));
        }
    }

    fn total(&self, id: VertexId) -> Standing {
        total(self.vertices[self.vertices[id.0].children.clone()].iter().map(|child| child.branch.standing))
    }

    /// The vertex and those above it.
    fn lineage(&self, id: VertexId) -> Vec<VertexId> {
        std::iter::successors(Some(id), |id| self.vertices[id.0].parent).collect()
    }

    fn place(&self, id: VertexId) -> Result<Place, Fault> {
        let mut place =
            Place { state: self.root.state.clone(), trail: self.root.trail.clone(), goal: Goal::of(&self.root) };
        for id in self.lineage(id).into_iter().rev().skip(1) {
            let Branch { step, flips, .. } = self.vertices[id.0].branch;
            place.trail.push(place.state.as_state().signature());
            place.state = self.around.context.game.successor(place.state.as_state(), step)?;
            place.goal = place.goal.for_child(flips);
        }
        Ok(place)
    }

    fn has_room(&self) -> bool {
        self.vertices.len() < MOST_VERTICES
    }

    fn first_budget(&self) -> u64 {
        LEAST_BUDGET * (1 + self.vertices.len() / VERTICES_PER_BUDGET) as u64
    }
}
