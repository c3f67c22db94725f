//! The compiler: checked rules to native bitboard code, through Cranelift.
//!
//! 1. [`lower`] specialises the rules on the player, the direction and the hand, which gives a [`graph`].
//! 2. [`lookahead`] turns tests that change the board into ones that only look.
//! 3. [`plan`] splits the ways through `main` into shapes whose moves can be listed as sets.
//! 4. [`listing`] and [`entries`] generate the functions, from [`queries`] for sets, [`straight`] code for single ways
//!    and [`backtrack`]ing for the rest.
//! 5. [`native`] calls them.

mod abi;
mod backtrack;
mod code;
mod effects;
mod entries;
mod exposure;
mod expressions;
mod findings;
mod function;
mod graph;
mod groups;
mod listing;
mod lookahead;
mod lower;
mod motifs;
mod moves;
mod native;
mod plan;
mod queries;
mod reach;
mod registers;
mod sets;
mod shortcut;
mod straight;
mod unit;

use std::sync::Arc;

use cranelift_module::FuncId;
use plywood_game::Signing;

use crate::layout::Layout;
use crate::rules::{Op, Rules, Stmt};
pub use findings::{Findings, Slowness};
use function::Upkeep;
use graph::{Graph, NodeId};
use listing::{Moves, Purpose};
use lower::{Goal, Lowering};
pub use native::Native;
use native::{EntryPoints, Variants};
use plan::{FEW_FORKS, MOST_FORKS, Planner};
use unit::Unit;

/// Rules whose necessary functions have more instructions than this get no further copies of them.
const MOST_INSTRUCTIONS_TO_COPY: usize = 40_000;

#[derive(Debug)]
pub enum CompileError {
    TooLarge,
    Backend(String),
}

/// Where one player's rules start in the graph.
struct Entries {
    main: NodeId,
    no_moves: NodeId,
    dead_position: NodeId,
}

pub fn compile(rules: &Rules, layout: &Arc<Layout>) -> Result<(Native, Findings), CompileError> {
    let mut lowering = Lowering::new(rules);
    let each_side = rules.sides.iter().map(|side| {
        let dead_position = Op::Test(side.dead_position.clone().unwrap_or_else(Stmt::never)).into();
        let [main, no_moves, dead_position] =
            [&side.main, &side.no_moves, &dead_position].map(|rule| lowering.entry(rule, Goal::Done));
        Entries { main, no_moves, dead_position }
    });
    let entries: Vec<_> = each_side.collect();
    let mut graph = lowering.finish()?;
    lookahead::simplify_probes(&mut graph);
    match generate(rules, layout, &graph, &entries, MOST_FORKS) {
        Err(CompileError::TooLarge) => generate(rules, layout, &graph, &entries, FEW_FORKS),
        result => result,
    }
}

fn generate(
    rules: &Rules,
    layout: &Arc<Layout>,
    graph: &Graph,
    entries: &[Entries],
    forks: usize,
) -> Result<(Native, Findings), CompileError> {
    let mut shapes = Vec::new();
    let plan =
        |(mover, side): (_, &Entries)| Planner::plan(graph, &mut shapes, mover, rules.anything(), side.main, forks);
    let plans: Vec<_> = rules.roles().zip(entries).map(plan).collect();
    let (no_moves, dead_position): (Vec<_>, Vec<_>) =
        entries.iter().map(|side| (side.no_moves, side.dead_position)).unzip();

    let mut unit = Unit::new(rules, layout, graph)?;
    let ways = unit.define(Upkeep::Board, |f, [state, step, _]| f.ways_function(&shapes, state, step))?;
    let moves = Moves { plans: &plans, shapes: &shapes, ways };
    let play = define_play(&mut unit, &moves, Upkeep::Signature)?;
    let mut functions = EntryPoints {
        list: unit.define(Upkeep::Board, |f, [state, list, _]| {
            f.listing_function(&moves, state, Purpose::List { moves: list })
        })?,
        play: [play; 2],
        ending: unit.define(Upkeep::Status, |f, [state, ..]| f.ending_function(&no_moves, state))?,
        is_dead: unit.define(Upkeep::Board, |f, [state, ..]| f.test_function(&dead_position, state))?,
        evaluate: unit
            .define(Upkeep::Board, |f, [state, role, mobility]| f.evaluate_function(state, role, mobility))?,
        variants: None,
    };
    unit.define_backtracking()?;
    if unit.instructions() <= MOST_INSTRUCTIONS_TO_COPY {
        let mut expand = [define_expand(&mut unit, &moves, play, Upkeep::Signature)?; 2];
        // Where positions can repeat, a search needs every signature anyway.
        if rules.draws.repetitions.is_none() {
            let unsigned = Signing::Unsigned as usize;
            functions.play[unsigned] = define_play(&mut unit, &moves, Upkeep::Status)?;
            expand[unsigned] = define_expand(&mut unit, &moves, functions.play[unsigned], Upkeep::Status)?;
        }
        let [any, count] = [Purpose::Any, Purpose::Count]
            .map(|purpose| unit.define(Upkeep::Board, |f, [state, ..]| f.listing_function(&moves, state, purpose)));
        functions.variants = Some(Variants { any: any?, count: count?, expand });
    }
    let mut slow = findings::slow_parts(graph, &plans, &shapes, rules.main_span);
    slow.append(&mut unit.loops);
    let exact_shapes = shapes.iter().filter(|shape| !shape.needs_check).count();
    let findings = Findings { shapes: shapes.len(), exact_shapes, instructions: unit.instructions(), slow };
    Ok((Native::new(unit.link()?, &functions, layout.clone()), findings))
}

fn define_play(unit: &mut Unit<'_>, moves: &Moves<'_>, upkeep: Upkeep) -> Result<FuncId, CompileError> {
    unit.define(upkeep, |f, [state, step, next]| f.play_function(moves.shapes, state, step, next))
}

fn define_expand(unit: &mut Unit<'_>, moves: &Moves<'_>, play: FuncId, upkeep: Upkeep) -> Result<FuncId, CompileError> {
    unit.define(Upkeep::Board, |f, [state, list, children]| {
        f.listing_function(moves, state, Purpose::Expand { moves: list, children, play, upkeep });
    })
}
