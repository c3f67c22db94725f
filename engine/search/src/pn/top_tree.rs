//! The top of a parallel proof: a best-first tree whose leaves are jobs (after Wu's job-level search).
//!
//! Young Brothers Wait does not suit a proof, which must be free to leave any child that turns out hard. So each job is
//! a depth-first search of one leaf, with a budget, and reports how the leaf stands. A leaf's budget doubles with each
//! visit, until it is worth having children. Jobs that are out make their branch look dearer, which spreads the others.

use std::ops::Range;
use std::sync::Arc;

use plywood_game::{Fault, Fingerprint, Move, Signature, StateBuf};
use plywood_table::{Entry, Table};

use super::branches::{Branch, Expander, most_promising, principal, total};
use super::job::{Query, Target};
use super::numbers::{ProofNumber, ProofNumbers};
use crate::algorithm::{LeafId as VertexId, Task, TopTree, Workspace};
use crate::context::Context;
use crate::{Payload, Solved};

/// With this many vertices the tree stops growing, and the budgets grow instead. That is under 64 MiB.
const MOST_VERTICES: usize = 1 << 19;
const LEAST_BUDGET: u64 = 1 << 12;
/// Budgets grow by the least one for each so many vertices, so that a long proof gets by with the same tree.
const VERTICES_PER_BUDGET: usize = 1 << 10;
/// A leaf gets children once it has had this many first budgets.
const BUDGETS_PER_LEAF: u64 = 8;
/// So many jobs under a branch make it look twice as dear.
const JOBS_PER_DOUBLING: u32 = 4;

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
    target: Target,
}

pub(super) struct ProofTree {
    root: Task,
    query: Query,
    vertices: Vec<Vertex>,
    space: Workspace,
    expander: Expander,
}

impl Vertex {
    fn new(branch: Branch, parent: Option<VertexId>) -> Self {
        Self { branch, parent, children: 0..0, jobs: 0, nodes: 1 << branch.work >> 1, line: Vec::new() }
    }

    fn is_open(&self) -> bool {
        self.branch.numbers.answer().is_none()
    }
}

impl ProofTree {
    pub fn new(context: Arc<Context>, table: &Arc<Table>, root: Task) -> Result<Self, Fault> {
        let (mut expander, query) = (Expander::default(), root.query.read::<Query>()?);
        let ending = expander.ending(&context, root.state.as_state(), &root.trail, query.target)?;
        let numbers = ending.unwrap_or(ProofNumbers::open(ProofNumber(1), ProofNumber(1)));
        let vertices = vec![Vertex::new(Branch { step: Move(0), flips: false, numbers, work: 0 }, None)];
        let mut tree = Self { root, query, vertices, space: Workspace::new(context, table), expander };
        if ending.is_none() {
            tree.look_below(ROOT)?;
        }
        Ok(tree)
    }

    fn line(&mut self) -> Result<Vec<Fingerprint>, Fault> {
        let (mut id, mut line) = (ROOT, Vec::new());
        while self.vertices[id.0].line.is_empty()
            && let children = &self.vertices[id.0].children.clone().collect::<Vec<_>>()
            && let Some(&child) = principal(children, |&child| self.vertices[child].branch)
        {
            id = VertexId(child);
            line.push(self.place(id)?.0.state.as_state().fingerprint());
        }
        let rest = self.vertices[id.0].line.clone();
        line.extend(if rest.is_empty() { self.line_from_table(id)? } else { rest });
        Ok(line)
    }

    fn line_from_table(&mut self, id: VertexId) -> Result<Vec<Fingerprint>, Fault> {
        let ((Place { state, target }, mut trail), mut branches) = (self.place(id)?, Vec::new());
        let state = state.as_state();
        if self.expander.ending(&self.space.context, state, &trail, target)?.is_none() {
            trail.push(state.signature());
            self.expander.branches(&mut self.space, (state, &trail), target, &mut branches)?;
        }
        self.expander.line(&mut self.space, (state, &trail), target, &branches)
    }

    fn most_proving(&self) -> VertexId {
        let mut id = ROOT;
        let cost = |&child: &usize| {
            let vertex = &self.vertices[child];
            u64::from(vertex.branch.numbers.to_prove.0) * u64::from(JOBS_PER_DOUBLING + vertex.jobs)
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
        let ((Place { state, target }, mut trail), mut branches) = (self.place(id)?, Vec::new());
        trail.push(state.as_state().signature());
        self.expander.branches(&mut self.space, (state.as_state(), &trail), target, &mut branches)?;
        if self.vertices[id.0].children.is_empty() {
            self.vertices[id.0].children = self.vertices.len()..self.vertices.len() + branches.len();
            self.vertices.extend(branches.into_iter().map(|branch| Vertex::new(branch, Some(id))));
        } else {
            let children = self.vertices[id.0].children.clone();
            for (child, branch) in self.vertices[children].iter_mut().zip(branches) {
                let knows_more =
                    branch.numbers.answer().is_some() || (child.children.is_empty() && branch.work > child.branch.work);
                if child.is_open() && knows_more {
                    child.branch = branch;
                }
            }
        }
        self.back_up(id, self.total(id))
    }

    /// Sets how a vertex stands for its own mover, and all that follows for the open vertices above it. What the jobs
    /// add up to goes into the table, for transpositions and for the next round.
    fn back_up(&mut self, id: VertexId, numbers: ProofNumbers) -> Result<(), Fault> {
        let mut own = Some(numbers);
        for (id, Place { state, target }) in self.lineage(id).into_iter().zip(self.places(id)?.into_iter().rev()) {
            if own.is_none() && !self.vertices[id.0].is_open() {
                break;
            }
            let numbers = own.take().unwrap_or_else(|| self.total(id));
            let Vertex { branch, children, nodes, .. } = &mut self.vertices[id.0];
            branch.numbers = numbers.flipped(branch.flips);
            if let Some(entry) = numbers.to_entry(*nodes).filter(|_| children.start < children.end) {
                self.space.store(target.key(&self.space.context, state.as_state()), state.as_state(), entry, *nodes);
            }
        }
        Ok(())
    }

    fn total(&self, id: VertexId) -> ProofNumbers {
        total(self.vertices[self.vertices[id.0].children.clone()].iter().map(|child| child.branch.numbers))
    }

    /// The vertex and those above it.
    fn lineage(&self, id: VertexId) -> Vec<VertexId> {
        std::iter::successors(Some(id), |id| self.vertices[id.0].parent).collect()
    }

    /// Those from the root down to a vertex.
    fn places(&self, id: VertexId) -> Result<Vec<Place>, Fault> {
        let mut places = vec![Place { state: self.root.state.clone(), target: self.query.target }];
        for id in self.lineage(id).into_iter().rev().skip(1) {
            let (Branch { step, flips, .. }, Place { state, target }) =
                (self.vertices[id.0].branch, &places[places.len() - 1]);
            let state = self.space.context.game.successor(state.as_state(), step)?;
            places.push(Place { state, target: target.for_child(flips) });
        }
        Ok(places)
    }

    /// With its trail, which ends with the parent.
    fn place(&self, id: VertexId) -> Result<(Place, Vec<Signature>), Fault> {
        let mut above = self.places(id)?;
        let place = above.pop().expect("the root is always there");
        Ok((
            place,
            self.root.trail.iter().copied().chain(above.iter().map(|it| it.state.as_state().signature())).collect(),
        ))
    }

    fn has_room(&self) -> bool {
        self.vertices.len() < MOST_VERTICES
    }

    fn first_budget(&self) -> u64 {
        LEAST_BUDGET * (1 + self.vertices.len() / VERTICES_PER_BUDGET) as u64
    }
}

impl TopTree for ProofTree {
    fn next_job(&mut self) -> Result<Option<(VertexId, Task)>, Fault> {
        while self.needs(ROOT) {
            let id = self.most_proving();
            // The table may have learnt of it by way of a transposition.
            if let Some(parent) = self.vertices[id.0].parent {
                self.look_below(parent)?;
                if !self.needs(id) {
                    continue;
                }
            }
            let vertex = &self.vertices[id.0];
            if self.has_room() && (vertex.jobs > 0 || vertex.nodes >= BUDGETS_PER_LEAF * self.first_budget()) {
                self.look_below(id)?;
                continue;
            }
            let budget = 1 << vertex.nodes.max(self.first_budget()).ilog2();
            self.lineage(id).into_iter().for_each(|id| self.vertices[id.0].jobs += 1);
            let (Place { state, target }, trail) = self.place(id)?;
            let trail = self.space.context.repeatable(state.as_state(), &trail).to_vec();
            return Ok(Some((id, Task { state, trail, query: Payload::of(&Query { target, budget }) })));
        }
        Ok(None)
    }

    fn release(&mut self, id: VertexId) {
        self.lineage(id).into_iter().for_each(|id| self.vertices[id.0].jobs -= 1);
    }

    /// The table here has the entries of the job's children.
    fn absorb(&mut self, id: VertexId, solved: Solved) -> Result<(), Fault> {
        for id in self.lineage(id) {
            let vertex = &mut self.vertices[id.0];
            vertex.nodes = vertex.nodes.saturating_add(solved.nodes);
            vertex.branch.work = Entry::work_of(vertex.nodes);
        }
        let (numbers, vertex) = (solved.value.read::<ProofNumbers>()?, &mut self.vertices[id.0]);
        if !vertex.is_open() {
            return Ok(());
        }
        if numbers.answer().is_some() || vertex.children.is_empty() {
            vertex.line = if numbers.answer().is_some() { solved.line } else { Vec::new() };
            self.back_up(id, numbers)?;
        }
        let vertex = &self.vertices[id.0];
        let is_ripe = self.has_room() && vertex.nodes >= BUDGETS_PER_LEAF * self.first_budget();
        if vertex.is_open() && (is_ripe || !vertex.children.is_empty()) { self.look_below(id) } else { Ok(()) }
    }

    fn needs(&self, id: VertexId) -> bool {
        self.vertices[ROOT.0].nodes < self.query.budget
            && self.lineage(id).into_iter().all(|id| self.vertices[id.0].is_open())
    }

    fn result(&mut self) -> Result<Option<Solved>, Fault> {
        if self.needs(ROOT) {
            return Ok(None);
        }
        let root = &self.vertices[ROOT.0];
        let (value, nodes, children) = (root.branch.numbers, root.nodes, root.children.clone());
        let line = match most_promising(self.vertices[children].iter().map(|child| child.branch)) {
            Some(step) if root.is_open() => {
                vec![self.space.context.game.successor(self.root.state.as_state(), step)?.as_state().fingerprint()]
            }
            _ => self.line()?,
        };
        Ok(Some(Solved::new(&value, line, nodes)))
    }
}
