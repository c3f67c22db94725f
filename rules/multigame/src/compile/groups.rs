//! Compares the size of each field's group, as connection games do, with one flood for a group and not one for a field.

use super::code::{Code, Word};
use super::expressions::Compare;
use super::function::{Bits, Function};
use super::registers::Registers;
use crate::geometry::{Direction, Directions};
use crate::rules::{Expr, Op, Stmt};

/// A comparison of `count [repeat [directions, step, tests]]` with a value that is the same on every field. Each of
/// the directions has its opposite among them, so fields that pass the tests and reach each other have one count.
pub struct Groups<'e> {
    compare: Compare<'e>,
    flood: &'e Stmt,
    membership: Stmt,
    other: &'e Expr,
    is_on_the_left: bool,
}

impl<'e> Groups<'e> {
    pub fn compared(compare: Compare<'e>) -> Option<Self> {
        let [left, right] = compare.sides;
        let is_on_the_left = left.reads_finger();
        let (size, other) = if is_on_the_left { (left, right) } else { (right, left) };
        let Expr::Count { query: flood, directed: false } = size else { return None };
        let Op::Repeat { body, least: 0, most: None } = flood.op() else { return None };
        let (turn, advance) = body.parts().split_at(body.parts().iter().take_while(|part| only_turns(part)).count());
        let [turn, advance] = [turn, advance].map(|parts| Stmt::sequence(parts.to_vec()));
        let membership = Stmt::sequence(filters_after_a_step(&advance)?.to_vec());
        let directions = turn.exits(Direction::NORTH.into());
        let goes_both_ways = directions.iter().all(|one| directions.iter().any(|other| other == one.rotated(4)));
        let ignores_direction = turn.sets_direction() && !turn.reads_direction() && !membership.reads_direction();
        let groups = Self { compare, flood, membership, other, is_on_the_left };
        (goes_both_ways && ignores_direction && !other.reads_finger()).then_some(groups)
    }
}

fn only_turns(statement: &Stmt) -> bool {
    match statement.op() {
        Op::Sequence(parts) | Op::Either(parts) => parts.iter().all(only_turns),
        op => matches!(op, Op::Face(_) | Op::Rotate(_)),
    }
}

impl Function<'_, '_> {
    /// The fields of `within` where the comparison holds.
    pub fn compare_group_by_group(&mut self, groups: &Groups<'_>, within: &Bits, registers: &Registers) -> Bits {
        let Compare { comparison, direction, .. } = groups.compare;
        let members = self.starts(&groups.membership, direction, &self.all_fields(), registers);
        let other = self.expression(groups.other, direction, registers);
        let (unsettled, passing) = (self.set_variable(within), self.set_variable(&self.no_fields()));
        let settle_one = |f: &mut Self| {
            f.take_step();
            let fields = f.get_set(&unsettled);
            let finger = f.lowest_field(&fields);
            let group = f.ends(groups.flood, direction, Directions::ALL, &Registers { finger, ..registers.clone() });
            let size = f.size(&group);
            let (left, right) = if groups.is_on_the_left { (size, other) } else { (other, size) };
            let holds = f.code.compare(comparison, left, right);
            // A field that fails the tests can reach a group without belonging to it.
            let is_member = f.contains(&members, finger);
            let (fellows, itself) = (f.only_if(is_member, &group), f.just(finger));
            let settled = f.combine(&fellows, Code::or, &itself);
            let passed = f.only_if(holds, &settled);
            f.update_set(&passing, Code::or, &passed);
            f.update_set(&unsettled, Code::and_not, &settled);
            let left = f.get_set(&unsettled);
            f.any(&left)
        };
        let any = self.any(within);
        self.when(any, |f| f.repeat_while(settle_one), |_| {});
        let passing = self.get_set(&passing);
        self.combine(within, Code::and, &passing)
    }

    /// The number of the first field of a set that is not empty.
    fn lowest_field(&mut self, set: &Bits) -> Word {
        let each = set.iter().enumerate().rev().fold(None, |later, (index, &word)| {
            let bit = self.code.lowest_bit(word);
            let field = self.code.add_constant(bit, 64 * index as i64);
            Some(later.map_or(field, |later| self.code.select(word, field, later)))
        });
        each.unwrap_or(Word::ZERO)
    }
}

/// What follows the step, in a statement that steps once and then only looks.
pub fn filters_after_a_step(statement: &Stmt) -> Option<&[Stmt]> {
    let (first, rest) = statement.parts().split_first()?;
    (matches!(first.op(), Op::Step) && rest.iter().all(Stmt::is_filter)).then_some(rest)
}
