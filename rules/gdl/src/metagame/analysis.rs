//! Runs each analysis, and keeps what they find.

use std::fmt;

use plywood_game::{Fault, GoalSum, Signature};

use super::relevance::{Class, Relevance};
use super::stages::{self, Stage};
use super::sum::SumProver;
use super::{structure, symmetry};
use crate::compile::{Propnet, plain_propnet};
use crate::term::{Term, Terms};
use crate::theory::Theory;

/// The prover's steps that grounding may take.
const MOST_STEPS: u64 = 4_000_000;

/// What metagaming found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metagame {
    /// The parts that share no fact and no move, apart from facts that change whatever is played.
    pub subgames: usize,
    /// Those that bear on the end of the game or its goals.
    pub relevant_subgames: usize,
    /// The parts that follow one another, after each of which only its result counts.
    pub stages: usize,
    /// The facts that bear on nothing.
    pub irrelevant_facts: usize,
    /// The moves that are left out, because they change nothing relevant or do the same as another.
    pub irrelevant_moves: usize,
    /// The ways to mirror a position, the identity included.
    pub symmetries: usize,
    /// The first and last fact of the longest chain that advances at every step.
    pub step_counter: Option<(String, String)>,
    /// The steps after which that counter ends the game.
    pub most_steps: Option<usize>,
    /// The facts that stay true once they are, or stay false.
    pub latches: usize,
}

impl fmt::Display for Metagame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end =
            self.most_steps.map(|steps| format!(", which ends the game within {steps} steps")).unwrap_or_default();
        let counter =
            self.step_counter.as_ref().map_or("none".to_owned(), |(first, last)| format!("{first} to {last}{end}"));
        writeln!(f, "independent subgames: {}, of which relevant: {}", self.subgames, self.relevant_subgames)?;
        writeln!(f, "stages: {}", self.stages)?;
        writeln!(f, "irrelevant facts: {}\nirrelevant moves: {}", self.irrelevant_facts, self.irrelevant_moves)?;
        writeln!(f, "symmetries: {}\nstep counter: {counter}", self.symmetries)?;
        write!(f, "facts that never change back: {}", self.latches)
    }
}

/// The findings, in the form that search uses.
pub(crate) struct Analysis {
    pub report: Metagame,
    pub(super) propnet: Propnet,
    sums: SumProver,
    /// By term: its place among the facts.
    places: Vec<Option<usize>>,
    /// By fact and then by symmetry: the key of its image, or nothing if it is irrelevant.
    pub(super) keys: Vec<Vec<Signature>>,
    /// By agent and term.
    pub(super) classes: Vec<Vec<Option<Class>>>,
    pub(super) stages: Vec<Stage>,
    pub(super) keeps_lengths: bool,
}

impl Analysis {
    /// `None` if grounding fails or takes too long.
    pub fn of(theory: &Theory) -> Option<Self> {
        // The numbers of terms steer the prover, and those of a theory in use depend on what it has been asked.
        let fresh = Theory::new(theory.rules.clone()).ok()?;
        let (terms, universe, mut propnet) = plain_propnet(&fresh, MOST_STEPS).ok()?;
        let relevance = Relevance::of(&mut propnet, fresh.roles.len());
        let clocks = structure::clocks(&propnet);
        let images = symmetry::images(&propnet, &relevance, &clocks);
        let stages = stages::find(&propnet, &relevance);
        let (subgames, relevant_subgames) = structure::subgames(&propnet, &relevance, &clocks);
        let starts = (0..universe.facts.len()).filter(|&fact| fresh.initial.contains(&universe.facts[fact]));
        let counter = structure::step_counter(&propnet, starts.clone());
        let text = |fact: &usize| terms.text(universe.facts[*fact]);
        let report = Metagame {
            subgames,
            relevant_subgames,
            stages: stages.len() + 1,
            irrelevant_facts: relevance.facts.iter().filter(|&&matters| !matters).count(),
            irrelevant_moves: relevance.moves_left_out(),
            symmetries: images.len(),
            step_counter: counter.first().map(text).zip(counter.last().map(text)),
            most_steps: structure::last_step(&propnet, &counter),
            latches: structure::latches(&propnet, &clocks),
        };
        let mut own = theory.terms.clone();
        let key =
            |fact: usize| if relevance.facts[fact] { fresh.key(&terms, universe.facts[fact]) } else { Signature(0) };
        let plain: Vec<_> = (0..universe.facts.len()).map(key).collect();
        let each_agent = universe.moves.iter().zip(&relevance.classes);
        Some(Self {
            places: by_term(&mut own, &terms, &universe.facts, 0..).ok()?,
            keys: (0..plain.len()).map(|fact| images.iter().map(|image| plain[image[fact]]).collect()).collect(),
            classes: each_agent
                .map(|(moves, classes)| by_term(&mut own, &terms, moves, classes.iter().copied()).ok())
                .collect::<Option<_>>()?,
            keeps_lengths: fresh.roles.len() == 1 || !relevance.classes.concat().contains(&Class::IDLE),
            sums: SumProver::new(&terms, &universe.facts, starts.collect()),
            propnet,
            stages,
            report,
        })
    }

    pub fn saves_work(&self) -> bool {
        self.folds() || self.report.irrelevant_moves > 0
    }

    pub(super) fn folds(&self) -> bool {
        self.report.symmetries > 1 || self.report.irrelevant_facts > 0 || !self.stages.is_empty()
    }

    pub(super) fn place(&self, fact: Term) -> Option<usize> {
        self.places.get(fact.index()).copied().flatten()
    }

    /// What the goals of a game of two add up to, from the state with these facts on.
    pub fn goal_sum(&self, facts: &[Term]) -> GoalSum {
        let places: Option<Vec<_>> = facts.iter().map(|&fact| self.place(fact)).collect();
        places.map_or(GoalSum::Unknown, |mut places| {
            places.sort_unstable();
            self.sums.sum_from(&self.propnet, places.into())
        })
    }

    /// Whether the findings hold for a state with these facts.
    pub fn covers(&self, facts: &[Term]) -> bool {
        facts.iter().all(|&fact| self.place(fact).is_some())
    }
}

/// A table from the numbers that `own` has for some foreign terms.
fn by_term<T: Clone>(
    own: &mut Terms,
    foreign: &Terms,
    terms: &[Term],
    values: impl Iterator<Item = T>,
) -> Result<Vec<Option<T>>, Fault> {
    let mut table = Vec::new();
    for (&term, value) in terms.iter().zip(values) {
        let index = adopt(own, foreign, term)?.index();
        table.resize(table.len().max(index + 1), None);
        table[index] = Some(value);
    }
    Ok(table)
}

fn adopt(own: &mut Terms, foreign: &Terms, term: Term) -> Result<Term, Fault> {
    let name = if term == Term::ANY { term } else { own.constant(foreign.spelling(foreign.name(term)))? };
    if foreign.name(term) == term {
        return Ok(name);
    }
    let parts = foreign.arguments(term).iter().map(|&part| crate::stack::deeper(|| adopt(own, foreign, part)));
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    own.compound(name, &parts)
}
