//! The compiler: checked rules to native bitboard code, through Cranelift.
//!
//! 1. [`lower`] specialises the rules on the player, the direction and the hand, which gives a [`graph`].
//! 2. [`lookahead`] turns tests that change the board into ones that only look.
//! 3. [`plan`] splits the ways through `main` into shapes whose moves can be listed as sets.
//! 4. [`entries`] generates the functions, from [`queries`] for sets, [`straight`] code for single ways and
//!    [`backtrack`]ing for the rest.
//! 5. [`native`] calls them.

mod abi;
mod backtrack;
mod code;
mod effects;
mod entries;
mod expressions;
mod function;
mod graph;
mod lookahead;
mod lower;
mod moves;
mod native;
mod plan;
mod queries;
mod reach;
mod registers;
mod sets;
mod straight;
mod unit;

use std::sync::Arc;

use plywood_game::Move;

use crate::layout::Layout;
use crate::rules::{Op, Rules, Stmt};
use lower::{Goal, Lowering};
pub use native::Native;
use native::{EntryPoints, SpecialMoves};
use plan::{Planner, Shape};
use unit::Unit;

#[derive(Debug)]
pub enum CompileError {
    TooLarge,
    Backend(String),
}

pub fn compile(rules: &Rules, layout: &Arc<Layout>) -> Result<Native, CompileError> {
    let mut lowering = Lowering::new(rules);
    let each_side = rules.sides.iter().map(|side| {
        let dead_position = Op::Test(side.dead_position.clone().unwrap_or_else(Stmt::never)).into();
        [&side.main, &side.no_moves, &dead_position].map(|rule| lowering.entry(rule, Goal::Done))
    });
    let entries: Vec<_> = each_side.collect();
    let mut graph = lowering.finish()?;
    lookahead::simplify_probes(&mut graph);

    let mut shapes = Vec::new();
    let planned = rules
        .roles()
        .zip(&entries)
        .map(|(mover, [main, ..])| Planner::plan(&graph, &mut shapes, mover, rules.anything(), *main));
    let plans: Vec<_> = planned.collect();
    let lists_exactly = shapes.iter().all(|shape| !shape.needs_check);
    // The rules for having no move and for dead positions run as moves that are never listed.
    let special = rules.roles().zip(&entries).map(|(mover, &[_, no_moves, dead])| {
        let [no_moves, dead_position] = [(no_moves, false), (dead, true)].map(|(rest, needs_check)| {
            shapes.push(Shape { mover, script: Vec::new(), rest, needs_check });
            Move(shapes.len() as u64 - 1)
        });
        SpecialMoves { no_moves, dead_position }
    });
    let special = special.collect();

    let mut unit = Unit::new(rules, layout, &graph)?;
    let count =
        lists_exactly.then(|| unit.define(false, |f, [state, ..]| f.list_function(&plans, &shapes, state, None)));
    let functions = EntryPoints {
        count: count.transpose()?,
        list: unit.define(false, |f, [state, list, _]| f.list_function(&plans, &shapes, state, Some(list)))?,
        ways: unit.define(false, |f, [state, step, _]| f.ways_function(&shapes, state, step))?,
        play: unit.define(true, |f, [state, step, next]| f.play_function(&shapes, state, step, next))?,
        evaluate: unit.define(false, |f, [state, role, mobility]| f.evaluate_function(state, role, mobility))?,
    };
    Ok(Native::new(unit.link()?, &functions, special, layout.clone()))
}
