//! A reflection of the board, with or without an exchange of the players.

use std::fmt;

use super::reflection::Reflection;
use crate::geometry::Field;
use crate::rules::{Piece, Rules, Symmetry};

/// A way of laying a game on itself. The default leaves it as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Image {
    /// The players exchange their pieces and the turn.
    pub(crate) swaps_players: bool,
    pub(crate) reflection: Reflection,
}

impl Image {
    /// Those that keep the holes in place, and give every piece a counterpart.
    pub(crate) fn all(rules: &Rules) -> Vec<Self> {
        let board = &rules.geometry;
        let symmetries = [Symmetry::Columns, Symmetry::Rows, Symmetry::Diagonal];
        let mut reflections = Reflection::generated_by(&symmetries[..2 + usize::from(board.columns() == board.rows())]);
        reflections.retain(|it| board.playable.iter().all(|field| !board.is_hole(it.field(board, field))));
        reflections.insert(0, Reflection::default());
        let can_swap = rules.variables.is_empty() && rules.anything().iter().all(|it| counterpart(rules, it).is_some());
        let swaps = [false, true].into_iter().filter(|&swaps| can_swap || !swaps);
        swaps
            .flat_map(|swaps_players| reflections.iter().map(move |&reflection| Self { swaps_players, reflection }))
            .collect()
    }

    pub(crate) fn then(self, other: Self) -> Self {
        Self {
            swaps_players: self.swaps_players != other.swaps_players,
            reflection: self.reflection.then(other.reflection),
        }
    }

    pub(crate) fn field(self, rules: &Rules, field: Field) -> Field {
        self.reflection.field(&rules.geometry, field)
    }

    pub(crate) fn piece(self, rules: &Rules, piece: Piece) -> Piece {
        if self.swaps_players { counterpart(rules, piece).unwrap_or(piece) } else { piece }
    }
}

/// The other player's piece of the same kind, or the piece itself if it is nobody's.
fn counterpart(rules: &Rules, piece: Piece) -> Option<Piece> {
    let info = &rules.pieces[piece.index()];
    let Some(owner) = info.owner else { return Some(piece) };
    let of = |role| {
        let is_alike = move |it: &Piece| {
            rules.pieces[it.index()].kind == info.kind && rules.pieces[it.index()].owner == Some(role)
        };
        rules.anything().iter().filter(is_alike)
    };
    of(rules.after(owner)).nth(of(owner).position(|it| it == piece)?)
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.reflection.name(), self.swaps_players) {
            (Some(name), true) => write!(f, "{name} with the players swapped"),
            (None, true) => f.write_str("the players swapped"),
            (name, false) => f.write_str(name.unwrap_or("the game as it is")),
        }
    }
}
