//! Gives each fact a bit of the state, so that neighbours on a board are a fixed distance apart.
//!
//! Facts of one name and arity form an array with an axis for each argument. An axis is ordered by a successor relation
//! of the rules, if one covers it, so names play no part.

use rustc_hash::FxHashMap;

use crate::program::{Pattern, Program};
use crate::term::{Term, Terms};

const WORD_BITS: usize = 64;

/// Only one layout is tried for a circuit with more gates than this.
const MOST_GATES_TO_RETRY: usize = 300_000;

/// The place of each term in a line or along an axis.
type Places = FxHashMap<Term, usize>;

/// Which axes vary within a word.
#[derive(Clone, Copy)]
enum Inner {
    First,
    Longest,
    Last,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Layout {
    /// By fact.
    pub bits: Vec<usize>,
    pub words: usize,
}

/// For each line of successors in the rules' tables, the place of each term in it.
fn successions(program: &Program) -> Vec<Places> {
    let mut lines = Vec::new();
    for definition in program.definitions.iter().filter(|definition| (2..=4).contains(&definition.arity)) {
        let constant = |pattern: &Pattern| if let Pattern::Constant(term) = pattern { Some(*term) } else { None };
        let facts = definition.rules.iter().filter(|rule| rule.body.is_empty());
        let rows: Vec<Vec<_>> = facts.filter_map(|rule| rule.head.arguments.iter().map(constant).collect()).collect();
        for (from, to) in (1..definition.arity).flat_map(|to| (0..to).map(move |from| (from, to))) {
            let others =
                |row: &[Term]| (0..row.len()).filter(|at| ![from, to].contains(at)).map(|at| row[at]).collect();
            let mut links: Vec<(Vec<_>, _, _)> = rows.iter().map(|row| (others(row), row[from], row[to])).collect();
            links.sort();
            let runs = links.chunk_by(|one, other| one.0 == other.0).filter(|run| run.len() > 1);
            lines.extend(runs.filter_map(|run| line(&run.iter().map(|link| (link.1, link.2)).collect::<Vec<_>>())));
        }
    }
    lines
}

/// The places of the terms, if the links make one line or one ring.
fn line(links: &[(Term, Term)]) -> Option<Places> {
    let (after, before): (FxHashMap<_, _>, FxHashMap<_, _>) =
        links.iter().map(|&(from, to)| ((from, to), (to, from))).unzip();
    let start = links.iter().map(|link| link.0).find(|term| !before.contains_key(term)).unwrap_or(links[0].0);
    let walk = std::iter::successors(Some(start), |term| after.get(term).copied().filter(|&next| next != start));
    let places: FxHashMap<_, _> = walk.take(links.len() + 1).zip(0..).collect();
    (places.len() >= links.len() && before.len() == links.len()).then_some(places)
}

impl Layout {
    /// The different layouts that are worth trying. `facts` is in the order of terms.
    pub fn candidates(program: &Program, terms: &Terms, facts: &[Term], gates: usize) -> Vec<Self> {
        let (successions, mut layouts) = (successions(program), Vec::new());
        let tries = if gates > MOST_GATES_TO_RETRY { 1 } else { 3 };
        for inner in [Inner::Longest, Inner::First, Inner::Last].into_iter().take(tries) {
            let layout = Self::new(terms, facts, &successions, inner);
            layouts.extend((!layouts.contains(&layout)).then_some(layout));
        }
        layouts
    }

    fn new(terms: &Terms, facts: &[Term], successions: &[Places], inner: Inner) -> Self {
        let shape = |&fact: &Term| (terms.name(fact), terms.arguments(fact).len());
        let mut families = FxHashMap::<_, Vec<usize>>::default();
        facts.iter().enumerate().for_each(|(index, fact)| families.entry(shape(fact)).or_default().push(index));
        let mut families: Vec<_> = families.into_values().collect();
        families.sort();
        let (mut layout, mut gaps) =
            (Self { bits: vec![0; facts.len()], words: 0 }, Vec::<std::ops::Range<usize>>::new());
        for members in families {
            let rows: Vec<_> = members.iter().map(|&index| terms.arguments(facts[index])).collect();
            let offsets = array(terms, &rows, successions, inner).unwrap_or_else(|| (0..rows.len()).collect());
            let length = offsets.iter().max().map_or(0, |last| last + 1);
            let start = if let Some(gap) = gaps.iter_mut().find(|gap| gap.len() >= length) {
                gap.start += length;
                gap.start - length
            } else {
                let start = layout.words * WORD_BITS;
                layout.words += length.div_ceil(WORD_BITS);
                gaps.retain(|gap| !gap.is_empty());
                gaps.push(start + length..layout.words * WORD_BITS);
                start
            };
            members.iter().zip(offsets).for_each(|(&index, offset)| layout.bits[index] = start + offset);
        }
        layout
    }
}

/// Each row's bit in an array, unless that would be mostly empty.
fn array(terms: &Terms, rows: &[&[Term]], successions: &[Places], inner: Inner) -> Option<Vec<usize>> {
    let mut axes: Vec<_> = (0..rows[0].len()).map(|column| (column, axis(terms, rows, column, successions))).collect();
    match inner {
        Inner::First => {}
        Inner::Longest => axes.sort_by_key(|(_, places)| std::cmp::Reverse(places.len())),
        Inner::Last => axes.reverse(),
    }
    let (mut offsets, mut size, most) = (vec![0; rows.len()], 1, 4 * rows.len() + 2 * WORD_BITS);
    for (column, places) in axes {
        // A slice never straddles two words.
        let (stride, slices) =
            if size <= WORD_BITS { (WORD_BITS, WORD_BITS / size) } else { (size.next_multiple_of(WORD_BITS), 1) };
        let start = |place: usize| place / slices * stride + place % slices * size;
        offsets.iter_mut().zip(rows).for_each(|(offset, row)| *offset += start(places[&row[column]]));
        size += start(places.len() - 1);
        if size > most {
            return None;
        }
    }
    Some(offsets)
}

fn axis(terms: &Terms, rows: &[&[Term]], column: usize, successions: &[Places]) -> Places {
    let mut values: Vec<_> = rows.iter().map(|row| row[column]).collect();
    terms.sort(&mut values);
    values.dedup();
    let covering = successions.iter().filter(|line| values.iter().all(|value| line.contains_key(value)));
    if let Some(line) = covering.min_by_key(|line| line.len()) {
        values.sort_by_key(|value| line[value]);
    } else {
        values.sort_by(|&one, &other| {
            terms.number(one).unwrap_or(f64::MAX).total_cmp(&terms.number(other).unwrap_or(f64::MAX))
        });
    }
    values.into_iter().zip(0..).collect()
}
