//! The patterns in which a move wins at once.

use std::collections::BTreeMap;

use plywood_game::Role;

use super::{Ground, Obstacle, require};
use crate::ground::End;
use crate::rules::Ending;

/// Looking through more for every move costs more than the search that it saves.
const MOST_LOOKS: usize = 256;

/// An arrangement of pieces, and where on the board it wins.
#[derive(Clone, Debug)]
pub struct WinningPattern {
    /// The fields where its first field can be.
    pub anchors: u64,
    /// For each of its fields: how many after the first it is, and the set of the pieces that may be there, by number.
    pub fields: Vec<(u32, u8)>,
}

/// Wins that rest on a count, a variable or a long `not` are left out.
pub(super) fn find(Ground { algebra, sides, .. }: &mut Ground<'_>) -> Result<[Vec<WinningPattern>; 2], Obstacle> {
    let mut can_win = false;
    let patterns = [Role(0), Role(1)].map(|role| {
        let ways = sides[role.index()].ways.iter().filter(|(it, _)| it.end == Some(End::Fixed(Ending::won_by(role))));
        let (wins, mut anchors) = (algebra.any(ways.map(|(_, &when)| when)), BTreeMap::<_, u64>::new());
        can_win |= !algebra.terms(wins).is_empty();
        for term in algebra.terms(wins).iter().filter(|term| term.atoms.is_empty()) {
            let first = term.cube.support().trailing_zeros() % 64;
            let each =
                term.cube.fields().map(|it| (u32::from(it.0) - first, term.cube.allowed(it, algebra.anything).0 as u8));
            *anchors.entry(Vec::from_iter(each)).or_default() |= 1 << first;
        }
        Vec::from_iter(anchors.into_iter().map(|(fields, anchors)| WinningPattern { anchors, fields }))
    });
    let looks = patterns.iter().map(|each| each.iter().map(|it| it.fields.len().max(1)).sum()).max().unwrap_or(0);
    require(can_win, "no move says `win`")?;
    require(looks > 0, "every win depends on a count, a variable, or something that must not be there")?;
    require(looks <= MOST_LOOKS, "there are too many patterns that win")?;
    Ok(patterns)
}
