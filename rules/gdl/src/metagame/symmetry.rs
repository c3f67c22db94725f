//! Symmetries: the ways to permute facts and moves that leave the circuit, and each role's goals, as they are.
//!
//! They are automorphisms of a graph, found by refining colours and singling out vertices. Colours are hashes, so each
//! is checked edge by edge before it counts.

use plywood_game::Signature;
use rustc_hash::{FxHashMap, FxHashSet};

use super::relevance::{Class, Relevance};
use crate::compile::{Node, Propnet, Wire};

/// As many as a cube has. Each costs every look at the table a little.
const MOST_IMAGES: usize = 48;
/// The vertices and edges that refining may visit.
const MOST_WORK: usize = 30_000_000;

type Colours = Vec<u64>;
type Permutation = Vec<usize>;

#[derive(Default)]
struct Graph {
    colours: Colours,
    /// From, to, and whether it inverts.
    edges: FxHashSet<(usize, usize, bool)>,
    work: usize,
}

fn mix(colour: u64, with: u64) -> u64 {
    Signature(Signature(colour).scrambled().0.wrapping_add(with)).scrambled().0
}

/// Where each symmetry sends each fact. The identity is first.
pub(super) fn images(propnet: &Propnet, relevance: &Relevance, clocks: &[bool]) -> Vec<Permutation> {
    let facts = 0..propnet.next.len();
    let (mut graph, vertices) = Graph::of(propnet, relevance, clocks);
    let vertex_of: Vec<_> = facts.clone().map(|fact| vertices.get(&propnet.fact_wire(fact).node()).copied()).collect();
    let fact_at: FxHashMap<_, _> = facts.clone().filter_map(|fact| Some((vertex_of[fact]?, fact))).collect();
    let (mut group, mut generators) = (vec![facts.clone().collect::<Permutation>()], Vec::new());
    let mut colours = graph.refined(graph.colours.clone());
    while let Some(cell) = largest_cell(&colours, vertex_of.iter().flatten().copied())
        .filter(|_| graph.work < MOST_WORK && 2 * group.len() <= MOST_IMAGES)
    {
        let fixed = graph.singled_out(&colours, cell[0]);
        for &other in &cell[1..] {
            if graph.work >= MOST_WORK {
                break;
            }
            let moved = graph.singled_out(&colours, other);
            let Some(found) = graph.matching(fixed.clone(), moved) else { continue };
            let image: Permutation =
                facts.clone().map(|fact| vertex_of[fact].map_or(fact, |vertex| fact_at[&found[vertex]])).collect();
            if !group.contains(&image) {
                generators.push(image);
                match closure(&group[0], &generators) {
                    Some(larger) => group = larger,
                    None => drop(generators.pop()),
                }
            }
        }
        colours = fixed;
    }
    group
}

/// All products of the generators, unless they are too many.
fn closure(identity: &Permutation, generators: &[Permutation]) -> Option<Vec<Permutation>> {
    let (mut group, mut at) = (indexmap::IndexSet::from([identity.clone()]), 0);
    while let Some(element) = group.get_index(at).cloned() {
        group.extend(generators.iter().map(|generator| element.iter().map(|&fact| generator[fact]).collect()));
        (group.len() <= MOST_IMAGES).then_some(())?;
        at += 1;
    }
    Some(group.into_iter().collect())
}

fn sorted(colours: &Colours) -> Vec<(u64, usize)> {
    let mut pairs: Vec<_> = colours.iter().copied().zip(0..).collect();
    pairs.sort_unstable();
    pairs
}

/// Those of some vertices that have the commonest colour, if several do. The board's own symmetries move the most.
fn largest_cell(colours: &Colours, vertices: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
    let mut pairs: Vec<_> = vertices.filter_map(|vertex| Some((*colours.get(vertex)?, vertex))).collect();
    pairs.sort_unstable();
    let cell = pairs.chunk_by(|one, other| one.0 == other.0).max_by_key(|cell| cell.len())?;
    (cell.len() > 1).then(|| cell.iter().map(|pair| pair.1).collect())
}

impl Graph {
    /// Also gives each relevant node's vertex. The classes of moves come before those.
    fn of(propnet: &Propnet, relevance: &Relevance, clocks: &[bool]) -> (Self, FxHashMap<usize, usize>) {
        let (circuit, mut graph) = (&propnet.circuit, Self::default());
        let relevant = || (0..clocks.len()).filter(|&fact| relevance.facts[fact]);
        let facts = relevant().flat_map(|fact| [propnet.fact_wire(fact), propnet.next[fact]]);
        let nodes = circuit.cone(propnet.results().chain(relevance.legal.concat()).chain(facts));
        let first_class = |agent: usize| relevance.legal[..agent].iter().map(Vec::len).sum::<usize>();
        let vertices: FxHashMap<_, _> = nodes.iter().copied().zip(first_class(relevance.legal.len())..).collect();
        let edge = |from: usize, to: Wire| (from, vertices[&to.node()], to.is_inverted());
        for (agent, classes) in relevance.legal.iter().enumerate() {
            graph.edges.extend(classes.iter().zip(graph.colours.len()..).map(|(&legal, class)| edge(class, legal)));
            graph.colours.extend(classes.iter().map(|_| mix(0, agent as u64)));
        }
        for node in nodes {
            let vertex = graph.colours.len();
            graph.edges.extend(circuit.inputs(node).iter().map(|&input| edge(vertex, input)));
            graph.colours.push(match &circuit.nodes[node] {
                Node::False => 1,
                Node::And(_) => 2,
                Node::Loop(_) => 3,
                &Node::Fact(fact) => {
                    graph.edges.insert(edge(vertex, propnet.next[fact]));
                    if clocks[fact] { mix(4, fact as u64) } else { 5 }
                }
                Node::Moves(agent, listed) => {
                    let classes = listed.iter().map(|&index| relevance.classes[agent.0][index as usize]);
                    let kept = classes.filter(|&class| class != Class::IDLE);
                    graph.edges.extend(kept.map(|class| (vertex, first_class(agent.0) + class.0 as usize, false)));
                    6
                }
            });
        }
        for (result, number) in propnet.results().zip(0..) {
            let colour = &mut graph.colours[vertices[&result.node()]];
            *colour = mix(*colour, number);
        }
        (graph, vertices)
    }

    /// Mixes each vertex's colour with its neighbours', until that tells no more of them apart.
    fn refined(&mut self, mut colours: Colours) -> Colours {
        let mut count = 0;
        while self.work < MOST_WORK {
            self.work += 4 * colours.len() + self.edges.len();
            let mut sums = vec![0u64; colours.len()];
            for &(from, to, inverts) in &self.edges {
                sums[from] = sums[from].wrapping_add(mix(colours[to], inverts.into()));
                sums[to] = sums[to].wrapping_add(mix(colours[from], 2 + u64::from(inverts)));
            }
            colours.iter_mut().zip(sums).for_each(|(colour, sum)| *colour = mix(*colour, sum));
            if std::mem::replace(&mut count, colours.iter().collect::<FxHashSet<_>>().len()) == count {
                break;
            }
        }
        colours
    }

    fn singled_out(&mut self, colours: &Colours, vertex: usize) -> Colours {
        if self.work >= MOST_WORK {
            return Vec::new();
        }
        let mut colours = colours.clone();
        colours[vertex] = mix(colours[vertex], 7);
        self.refined(colours)
    }

    /// An automorphism that takes each vertex to one of its colour in `to`. It never goes back on a choice.
    fn matching(&mut self, mut from: Colours, mut to: Colours) -> Option<Permutation> {
        while let Some(cell) = largest_cell(&from, 0..from.len()) {
            let same = (to.get(cell[0]) == Some(&from[cell[0]])).then_some(cell[0]);
            let partner = same.or_else(|| to.iter().position(|&colour| colour == from[cell[0]]))?;
            (from, to) = (self.singled_out(&from, cell[0]), self.singled_out(&to, partner));
        }
        (from.len() == self.colours.len() && to.len() == from.len()).then_some(())?;
        let mut found = vec![0; from.len()];
        sorted(&from).into_iter().zip(sorted(&to)).for_each(|(one, other)| found[one.1] = other.1);
        let keeps_colours = (0..found.len()).all(|vertex| self.colours[vertex] == self.colours[found[vertex]]);
        let keeps =
            |&(from, to, inverts): &(usize, usize, bool)| self.edges.contains(&(found[from], found[to], inverts));
        (keeps_colours && self.edges.iter().all(keeps)).then_some(found)
    }
}
