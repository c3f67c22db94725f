//! Checked rules: what the interpreter runs and the compiler translates.
//!
//! Every rule exists once for each player, with `own`, `opponent` and `forward` already resolved. Calls are written
//! out in place, unless they are recursive.

mod expression;
mod facts;
mod likeness;
mod motif;
mod statement;

use plywood_game::{Digest, DrawRules, MAX_POINTS, Payoff, Role};

pub(crate) use expression::{Comparison, Expr, Operator};
pub(crate) use motif::{Motif, motifs};
pub(crate) use statement::{Action, Op, Pattern, Stmt};

use crate::geometry::{Geometry, set_bits};
use crate::syntax::ast::Spanned;
use plywood_diagnostic::{Diagnostic, Problem, RuleErrors, Severity, Span};

/// A piece, by its place in the `pieces` declaration from 1, counting each symbol. 0 is no piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Piece(pub u8);

impl Piece {
    /// What an empty field holds.
    pub const NONE: Self = Self(0);

    /// The piece's number.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// What a piece is.
#[derive(Clone, Debug)]
pub(crate) struct PieceInfo {
    pub kind: String,
    pub symbol: char,
    pub owner: Option<Role>,
}

/// A set of pieces, which may include [`Piece::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PieceSet(pub u64);

impl PieceSet {
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, piece: Piece) -> bool {
        self.0 >> piece.0 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Piece> {
        set_bits(self.0).map(|bit| Piece(bit as u8))
    }

    /// The set's member, if it has exactly one.
    pub fn only(self) -> Option<Piece> {
        self.iter().next().filter(|_| self.0.is_power_of_two())
    }
}

impl FromIterator<Piece> for PieceSet {
    fn from_iter<T: IntoIterator<Item = Piece>>(pieces: T) -> Self {
        Self(pieces.into_iter().fold(0, |set, piece| set | 1 << piece.0))
    }
}

/// One integer of the state. A variable declared with `each` is two of these, the first player's first.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub least: i64,
    pub most: i64,
    pub initial: i64,
}

impl Variable {
    pub fn bits(&self) -> u32 {
        u64::BITS - ((self.most - self.least) as u64).leading_zeros()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct VariableId(pub usize);

/// A name given to `remember`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark(pub usize);

/// A recursive rule, as one of the players runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RuleId(pub usize);

/// How a move ended the game: the first player's points, or one of three marks outside their range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Ending(pub i16);

impl Ending {
    pub const DRAW: Self = Self(i16::MIN);

    pub fn won_by(role: Role) -> Self {
        Self(if role.0 == 0 { i16::MAX } else { -i16::MAX })
    }

    pub fn points(role: Role, points: i64) -> Self {
        let points = points.clamp((-MAX_POINTS).into(), MAX_POINTS.into()) as i16;
        Self(if role.0 == 0 { points } else { -points })
    }

    pub fn payoff(self, role: Role) -> Payoff {
        if self == Self::DRAW {
            return Payoff::Draw;
        }
        match if role.0 == 0 { self.0 } else { -self.0 } {
            i16::MAX => Payoff::Win,
            points if points == -i16::MAX => Payoff::Loss,
            points => Payoff::Points(points),
        }
    }
}

/// A reflection of the board that the rules claim to be blind to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symmetry {
    Columns,
    Rows,
    Diagonal,
}

/// The rules as one player runs them.
#[derive(Clone, Debug)]
pub(crate) struct Side {
    pub main: Stmt,
    /// Has exactly one way, and declares how the game ends.
    pub no_moves: Stmt,
    pub dead_position: Option<Stmt>,
    pub evaluate: Option<Expr>,
}

/// A rule file that has been parsed and checked.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(crate) file: String,
    pub(crate) source: String,
    pub(crate) digest: Digest,
    pub(crate) geometry: Geometry,
    pub(crate) players: Vec<String>,
    /// Indexed by [`Piece`], so the first entry is the empty field.
    pub(crate) pieces: Vec<PieceInfo>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) marks: usize,
    pub(crate) layout: Vec<Piece>,
    pub(crate) target: Option<Vec<Piece>>,
    pub(crate) sides: Vec<Side>,
    pub(crate) recursive: Vec<Stmt>,
    pub(crate) draws: DrawRules,
    pub(crate) merge_duplicates: bool,
    pub(crate) declares_admissible: bool,
    pub(crate) has_points: bool,
    pub(crate) symmetries: Vec<Spanned<Symmetry>>,
    pub(crate) notation: Option<Spanned<String>>,
    pub(crate) knowledge: Vec<Spanned<String>>,
    pub(crate) main_span: Span,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Rules {
    /// Parses and checks rule text. `file` is the name that diagnostics give it.
    pub fn parse(file: &str, source: &str) -> Result<Self, RuleErrors> {
        crate::on_deep_stack(|| crate::check::check(file, source))
    }

    /// What looks wrong without stopping the rules from loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The board.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The players' names.
    pub fn players(&self) -> &[String] {
        &self.players
    }

    /// The piece that is drawn as `symbol`.
    pub fn piece(&self, symbol: char) -> Option<Piece> {
        self.pieces.iter().position(|piece| piece.symbol == symbol).map(|index| Piece(index as u8))
    }

    /// The number of different pieces.
    pub fn piece_count(&self) -> usize {
        self.pieces.len() - 1
    }

    /// How a piece is drawn. [`Piece::NONE`] is `.`.
    pub fn symbol(&self, piece: Piece) -> char {
        self.pieces[piece.index()].symbol
    }

    /// The piece on each field when a puzzle is solved.
    pub fn target(&self) -> Option<&[Piece]> {
        self.target.as_deref()
    }

    /// A variable's place in [`crate::Position::variables`]. If each player has one, the second player's is the next.
    pub fn variable(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// The name in the `notation` declaration.
    pub fn notation(&self) -> Option<&str> {
        self.notation.as_ref().map(|name| name.value.as_str())
    }

    /// The names in the `knowledge` declaration, the strongest first.
    pub fn knowledge(&self) -> impl Iterator<Item = &str> {
        self.knowledge.iter().map(|name| name.value.as_str())
    }

    /// An error that points at a name in the `knowledge` declaration, if it is there.
    pub fn knowledge_error(&self, name: &str, message: &str, hint: &str) -> Option<RuleErrors> {
        let declared = self.knowledge.iter().find(|declared| declared.value.eq_ignore_ascii_case(name))?;
        Some(self.error(Problem::new(declared.span, message, hint)))
    }

    /// An error that points at the `notation` declaration.
    pub fn notation_error(&self, message: &str, hint: &str) -> RuleErrors {
        self.error(Problem::new(self.notation.as_ref().map_or(self.main_span, |name| name.span), message, hint))
    }

    pub(crate) fn error(&self, problem: Problem) -> RuleErrors {
        RuleErrors(vec![problem.locate(&self.file, &self.source, Severity::Error)])
    }

    pub(crate) fn roles(&self) -> impl Iterator<Item = Role> + use<> {
        (0..self.players.len() as u8).map(Role)
    }

    /// Who moves after `role`, unless the move says otherwise.
    pub(crate) fn after(&self, role: Role) -> Role {
        Role((role.0 + 1) % self.players.len() as u8)
    }

    /// Every piece, and the empty field.
    pub(crate) fn anything(&self) -> PieceSet {
        PieceSet(u64::MAX >> (64 - self.pieces.len()))
    }
}
