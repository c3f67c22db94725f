//! A Boolean circuit that simplifies itself as it is built.
//!
//! Constants fold, equal gates are one gate, and sums are factored. An agent makes exactly one move, so what depends
//! on its move alone is a set of moves: "any move that leaves this cell alone" is the complement of a short list.

use std::ops::Not;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::graph::reachable;
use crate::program::Agent;

/// A node's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn inverted_if(self, inverts: bool) -> Self {
        Self(self.0 ^ u32::from(inverts))
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

/// Wires that must all be true.
pub(crate) type Product = SmallVec<[Wire; 4]>;

/// A node comes after those that it reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    False,
    /// By its place in the universe.
    Fact(usize),
    /// The agent makes one of these moves, which are in order and at most half of all.
    Moves(Agent, Box<[u32]>),
    /// By its place in [`Circuit::loops`].
    Loop(usize),
    And(Product),
}

/// Where a recursion is cut. Its value is the least fixed point of its definition.
#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub wire: Wire,
    pub definition: Wire,
    /// From 1. Loops of one level are iterated together, once all lower ones are at rest.
    pub level: usize,
}

/// What becomes of a sum of products.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sums {
    Factored,
    /// Factoring breaks ties, and with them symmetries.
    Plain,
}

pub(crate) struct Circuit {
    sums: Sums,
    pub nodes: IndexSet<Node, FxBuildHasher>,
    pub loops: Vec<Loop>,
    /// By agent.
    pub move_counts: Vec<usize>,
    /// The inputs of all nodes together.
    pub edges: usize,
}

impl Circuit {
    pub fn new(move_counts: Vec<usize>, sums: Sums) -> Self {
        Self { sums, nodes: [Node::False].into_iter().collect(), loops: Vec::new(), move_counts, edges: 0 }
    }

    pub fn bytes(&self) -> usize {
        64 * self.nodes.len() + 4 * self.edges
    }

    pub fn add(&mut self, node: Node) -> Wire {
        let edges = match &node {
            Node::Moves(_, moves) => moves.len(),
            Node::And(inputs) => inputs.len(),
            _ => 0,
        };
        let (index, is_new) = self.nodes.insert_full(node);
        self.edges += if is_new { edges } else { 0 };
        Wire::of(index)
    }

    /// A wire to be defined later, through [`Circuit::loops`].
    pub fn add_loop(&mut self) -> usize {
        let wire = self.add(Node::Loop(self.loops.len()));
        self.loops.push(Loop { wire, definition: Wire::FALSE, level: 0 });
        self.loops.len() - 1
    }

    /// `moves` is in order.
    pub fn moves(&mut self, agent: Agent, moves: Vec<u32>) -> Wire {
        let count = self.move_counts[agent.0];
        if moves.is_empty() {
            Wire::FALSE
        } else if 2 * moves.len() > count || (2 * moves.len() == count && moves[0] == 0) {
            let mut listed = moves.into_iter().peekable();
            !self.moves(agent, (0..count as u32).filter(|index| listed.next_if_eq(index).is_none()).collect())
        } else {
            self.add(Node::Moves(agent, moves.into()))
        }
    }

    pub fn agent_of(&self, wire: Wire) -> Option<Agent> {
        if let Node::Moves(agent, _) = self.nodes[wire.node()] { Some(agent) } else { None }
    }

    fn listed(&self, wire: Wire) -> &[u32] {
        if let Node::Moves(_, moves) = &self.nodes[wire.node()] { moves } else { &[] }
    }

    fn intersect(&mut self, agent: Agent, sets: &[Wire]) -> Wire {
        let has = |set: Wire, index: &u32| self.listed(set).binary_search(index).is_ok() != set.is_inverted();
        if let Some(&shortest) = sets.iter().filter(|set| !set.is_inverted()).min_by_key(|&&set| self.listed(set).len())
        {
            let common = self.listed(shortest).iter().filter(|index| sets.iter().all(|&set| has(set, index)));
            return self.moves(agent, common.copied().collect());
        }
        let mut barred: Vec<_> = sets.iter().flat_map(|&set| self.listed(set)).copied().collect();
        barred.sort_unstable();
        barred.dedup();
        !self.moves(agent, barred)
    }

    /// Sorts a product, and leaves it at most one set of moves for each agent. It says whether the product can be true.
    fn tidy(&mut self, product: &mut Product) -> bool {
        product.sort_unstable();
        product.dedup();
        let mut sets: SmallVec<[_; 4]> =
            product.iter().filter_map(|&wire| Some((self.agent_of(wire)?, wire))).collect();
        if sets.len() > 1 {
            sets.sort_unstable();
            product.retain(|wire| self.agent_of(*wire).is_none());
            for run in sets.chunk_by(|one, other| one.0 == other.0) {
                product.push(self.intersect(run[0].0, &run.iter().map(|set| set.1).collect::<Product>()));
            }
            product.sort_unstable();
        }
        product.retain(|wire| *wire != Wire::TRUE);
        product.first() != Some(&Wire::FALSE) && !product.windows(2).any(|pair| pair[0] == !pair[1])
    }

    pub fn and(&mut self, inputs: impl IntoIterator<Item = Wire>) -> Wire {
        let mut product = inputs.into_iter().collect();
        match (self.tidy(&mut product), &product[..]) {
            (false, _) => Wire::FALSE,
            (_, []) => Wire::TRUE,
            (_, [only]) => *only,
            _ => self.add(Node::And(product)),
        }
    }

    pub fn or(&mut self, inputs: impl IntoIterator<Item = Wire>) -> Wire {
        !self.and(inputs.into_iter().map(Wire::not))
    }

    /// True if any of the products is.
    pub fn sum(&mut self, mut products: Vec<Product>) -> Wire {
        products.retain_mut(|product| self.tidy(product));
        let mut agents: Vec<_> = products.iter().flatten().filter_map(|&wire| self.agent_of(wire)).collect();
        agents.sort_unstable();
        agents.dedup();
        for agent in agents {
            if products.len() > 1 {
                products = self.unite_moves(agent, products);
            }
        }
        products.sort_unstable();
        products.dedup();
        if self.sums == Sums::Plain {
            let each: Vec<_> = products.into_iter().map(|product| self.and(product)).collect();
            return self.or(each);
        }
        self.factor(products)
    }

    /// Makes one product of those that differ only in an agent's moves.
    fn unite_moves(&mut self, agent: Agent, products: Vec<Product>) -> Vec<Product> {
        let mut parted: Vec<(Product, Wire)> = Vec::with_capacity(products.len());
        for mut product in products {
            let set = product.iter().position(|&wire| self.agent_of(wire) == Some(agent)).map(|at| product.remove(at));
            parted.push((product, set.unwrap_or(Wire::TRUE)));
        }
        parted.sort_unstable();
        let united = parted.chunk_by(|one, other| one.0 == other.0).filter_map(|run| {
            let mut product = run[0].0.clone();
            product.push(self.or(run.iter().map(|part| part.1)));
            self.tidy(&mut product).then_some(product)
        });
        united.collect()
    }

    /// Takes out of each product the wire that most others have too.
    fn factor(&mut self, products: Vec<Product>) -> Wire {
        if products.len() == 1 || products.iter().any(Product::is_empty) {
            return self.and(products.into_iter().min_by_key(Product::len).unwrap_or_default());
        }
        let mut counts = FxHashMap::<Wire, usize>::default();
        products.iter().flatten().for_each(|&wire| *counts.entry(wire).or_default() += 1);
        let mut parted: Vec<(Wire, Product)> = Vec::with_capacity(products.len());
        for mut product in products {
            let commonest = (0..product.len()).rev().max_by_key(|&at| counts[&product[at]]).unwrap_or(0);
            parted.push((product.remove(commonest), product));
        }
        parted.sort_unstable();
        let mut parts = Vec::new();
        for run in parted.chunk_by(|one, other| one.0 == other.0) {
            let mut rest = run[0].1.clone();
            if run.len() > 1 {
                let factored = crate::stack::deeper(|| self.factor(run.iter().map(|part| part.1.clone()).collect()));
                rest = [factored][..].into();
            }
            parts.push(self.and(rest.into_iter().chain([run[0].0])));
        }
        self.or(parts)
    }

    pub fn inputs(&self, node: usize) -> &[Wire] {
        match &self.nodes[node] {
            Node::And(inputs) => inputs,
            Node::Loop(index) => std::slice::from_ref(&self.loops[*index].definition),
            _ => &[],
        }
    }

    /// The nodes that some outputs depend on, in order.
    pub fn cone(&self, outputs: impl IntoIterator<Item = Wire>) -> Vec<usize> {
        let inputs = |node| self.inputs(node).iter().map(|wire| wire.node());
        let is_needed = reachable(self.nodes.len(), outputs.into_iter().map(Wire::node), inputs);
        (0..self.nodes.len()).filter(|&node| is_needed[node]).collect()
    }

    /// Gives the loops their levels, once all are defined.
    pub fn level_loops(&mut self) {
        let cone = self.cone(self.loops.iter().map(|each| each.wire));
        let edges =
            cone.iter().flat_map(|&node| self.inputs(node).iter().map(move |wire| (node as u32, wire.node() as u32)));
        let mut levels = vec![0; self.nodes.len()];
        for members in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)) {
            let nodes = || members.iter().map(|member| member.index());
            let below = nodes().flat_map(|node| self.inputs(node)).map(|wire| levels[wire.node()]).max().unwrap_or(0);
            let level = below + usize::from(nodes().any(|node| matches!(self.nodes[node], Node::Loop(_))));
            nodes().for_each(|node| levels[node] = level);
        }
        self.loops.iter_mut().for_each(|each| each.level = levels[each.wire.node()]);
    }
}
