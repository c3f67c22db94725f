//! Checks the declarations: the board, players, pieces, regions and variables.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use plywood_diagnostic::{Problem, Span};
use plywood_game::Role;

use crate::geometry::{Field, Fields, Geometry};
use crate::limits::{BOARD_SIDE, PIECES, VARIABLE_BITS, VARIABLE_VALUES};
use crate::rules::{Piece, PieceInfo, Spanned, Symmetry, Variable};
use crate::syntax::ast::{File, Name, Number, Text};
use crate::syntax::is_reserved;

const HOLE: char = '#';
const PATTERN_WORDS: [&str; 8] = ["piece", "field", "empty", "misplaced", "own", "opponent", "any", "directed"];

pub struct Declarations {
    pub geometry: Geometry,
    pub players: Vec<String>,
    pub pieces: Vec<PieceInfo>,
    pub layout: Vec<Piece>,
    pub target: Option<Vec<Piece>>,
    /// For each player, or once for both.
    pub regions: BTreeMap<String, Vec<Arc<Fields>>>,
    pub variables: Vec<Variable>,
    pub symmetries: Vec<Spanned<Symmetry>>,
}

pub fn within(number: &Number, least: i64, most: i64) -> Result<i64, Problem> {
    if (least..=most).contains(&number.value) {
        return Ok(number.value);
    }
    let hint = format!("it goes from {least} to {most}");
    Err(Problem::new(number.span, format!("{} is out of range", number.value), hint))
}

fn missing(declaration: &str, example: &str) -> Problem {
    Problem::new(Span::default(), format!("the file does not declare its {declaration}"), format!("add `{example}`"))
}

impl Declarations {
    pub fn of(file: &File) -> Result<Self, Problem> {
        let (columns, rows) = file.dimensions.as_ref().ok_or_else(|| missing("dimensions", "dimensions (8, 8)"))?;
        let side = |number| within(number, 1, BOARD_SIDE.into()).map(|side| side as u8);
        let geometry = Geometry::new(side(columns)?, side(rows)?);
        let players = match (&file.players, &file.target) {
            (Some(players), Some(target)) if players.value.len() == 2 => {
                return Err(Problem::new(target.span, "only a puzzle has a target", "end the game with `win` instead"));
            }
            (Some(players), _) => players.value.clone(),
            (None, Some(_)) => vec!["player".to_owned()],
            (None, None) => vec!["first".to_owned(), "second".to_owned()],
        };
        let mut declared = Self {
            geometry,
            players,
            pieces: vec![PieceInfo { kind: String::new(), symbol: '.', owner: None }],
            layout: vec![Piece::NONE; geometry.size()],
            target: None,
            regions: BTreeMap::new(),
            variables: Vec::new(),
            symmetries: Vec::new(),
        };
        declared.declare_pieces(file)?;
        declared.declare_pictures(file)?;
        declared.declare_regions(file)?;
        declared.declare_variables(file)?;
        declared.declare_symmetries(file)?;
        Ok(declared)
    }

    pub fn is_kind(&self, name: &str) -> bool {
        self.pieces.iter().any(|piece| piece.kind == name)
    }

    /// Pieces, regions and remembered fields all stand in patterns, so they cannot share a name.
    pub fn require_new_pattern_name(&self, name: &Name) -> Result<(), Problem> {
        let word = name.value.as_str();
        if PATTERN_WORDS.contains(&word) || self.is_kind(word) || self.regions.contains_key(word) {
            return Err(Problem::new(name.span, format!("`{word}` already means something"), "choose another name"));
        }
        Ok(())
    }

    pub fn field(&self, name: &Name) -> Result<Field, Problem> {
        let last = self.geometry.name(Field(self.geometry.size() as u16 - 1));
        let message = format!("`{}` is not a field of this board", name.value);
        let hint = format!("fields go from a1 to {last}");
        self.geometry.named(&name.value).ok_or_else(|| Problem::new(name.span, message, hint))
    }

    fn declare_pieces(&mut self, file: &File) -> Result<(), Problem> {
        for kind in file.pieces.as_ref().ok_or_else(|| missing("pieces", "pieces { mark 'X' 'O' }"))? {
            self.require_new_pattern_name(&kind.name)?;
            if let Some(extra) = kind.symbols.get(self.players.len()) {
                let hint = "give one quoted text a player; several symbols in one text are pieces that share a name";
                return Err(Problem::new(extra.span, "there are more symbols than players", hint));
            }
            for (role, symbols) in kind.symbols.iter().enumerate() {
                let owner = (kind.symbols.len() == self.players.len()).then_some(Role(role as u8));
                if symbols.value.is_empty() {
                    let hint = "put one character in the quotes";
                    return Err(Problem::new(symbols.span, "a piece needs a symbol", hint));
                }
                for symbol in symbols.value.chars() {
                    self.require_new_symbol(symbol, symbols.span)?;
                    self.pieces.push(PieceInfo { kind: kind.name.value.clone(), symbol, owner });
                }
            }
        }
        Ok(())
    }

    fn require_new_symbol(&self, symbol: char, span: Span) -> Result<(), Problem> {
        let (message, hint) = if symbol.is_whitespace() || symbol.is_control() || ['.', '/', HOLE].contains(&symbol) {
            let hint = "`.`, `/`, `#` and spaces draw the board";
            (format!("`{}` cannot be a piece's symbol", symbol.escape_debug()), hint)
        } else if self.pieces.iter().any(|piece| piece.symbol == symbol) {
            (format!("two pieces have the symbol `{symbol}`"), "give each its own")
        } else if self.pieces.len() > PIECES {
            (format!("there are more than {PIECES} different pieces, which is the limit"), "keep the rest in variables")
        } else {
            return Ok(());
        };
        Err(Problem::new(span, message, hint))
    }

    fn declare_pictures(&mut self, file: &File) -> Result<(), Problem> {
        if let Some(layout) = &file.layout {
            (self.layout, self.geometry.playable) = self.picture(layout)?;
            if self.geometry.playable.len() == 0 {
                return Err(Problem::new(layout.span, "the board is all holes", "write `.` for an empty field"));
            }
        }
        if let Some(target) = &file.target {
            let (cells, playable) = self.picture(target)?;
            if playable != self.geometry.playable {
                let hint = "put `#` in the same places";
                return Err(Problem::new(target.span, "the target's holes are not the layout's", hint));
            }
            self.target = Some(cells);
        }
        Ok(())
    }

    /// The piece on each field, and the fields that are not holes.
    fn picture(&self, rows: &Spanned<Vec<Text>>) -> Result<(Vec<Piece>, Fields), Problem> {
        let hint = "`dimensions` gives the columns first, then the rows";
        if rows.value.len() != self.geometry.rows() {
            let message = format!("this has {} rows, and the board has {}", rows.value.len(), self.geometry.rows());
            return Err(Problem::new(rows.span, message, hint));
        }
        let mut cells = vec![Piece::NONE; self.geometry.size()];
        let mut playable = Vec::new();
        for (row, text) in rows.value.iter().rev().enumerate() {
            let symbols: Vec<char> = text.value.chars().filter(|symbol| !symbol.is_whitespace()).collect();
            let (found, columns) = (symbols.len(), self.geometry.columns());
            if found != columns {
                let message = format!("this row has {found} fields, and the board has {columns} columns");
                return Err(Problem::new(text.span, message, hint));
            }
            for (column, symbol) in symbols.into_iter().enumerate().filter(|&(_, symbol)| symbol != HOLE) {
                let Some(piece) = self.pieces.iter().position(|piece| piece.symbol == symbol) else {
                    let hint = "use a symbol from `pieces`, `.` for an empty field or `#` for a hole";
                    let message = format!("`{}` is not a piece's symbol", symbol.escape_debug());
                    return Err(Problem::new(text.span, message, hint));
                };
                let field = self.geometry.field(column, row);
                cells[field.index()] = Piece(piece as u8);
                playable.push(field);
            }
        }
        Ok((cells, playable.into_iter().collect()))
    }

    fn declare_regions(&mut self, file: &File) -> Result<(), Problem> {
        for region in file.regions.iter().flatten() {
            self.require_new_pattern_name(&region.name)?;
            if region.areas.len() > self.players.len() {
                let hint = "give one list for all players, or one for each";
                return Err(Problem::new(region.name.span, "this region has more lists than there are players", hint));
            }
            let areas = region.areas.iter().map(|rectangles| self.area(rectangles).map(Arc::new));
            let areas = areas.collect::<Result<_, _>>()?;
            self.regions.insert(region.name.value.clone(), areas);
        }
        Ok(())
    }

    fn area(&self, rectangles: &[(Name, Name)]) -> Result<Fields, Problem> {
        let board = &self.geometry;
        let mut fields = HashSet::new();
        for (corner, opposite) in rectangles {
            let (corner, opposite) = (self.field(corner)?, self.field(opposite)?);
            let between = |line: fn(&Geometry, Field) -> usize, field| {
                let (one, other) = (line(board, corner), line(board, opposite));
                (one.min(other)..=one.max(other)).contains(&line(board, field))
            };
            fields.extend(board.playable.iter().filter(|&f| between(Geometry::column, f) && between(Geometry::row, f)));
        }
        Ok(fields.into_iter().collect())
    }

    fn declare_variables(&mut self, file: &File) -> Result<(), Problem> {
        for variable in file.variables.iter().flatten() {
            let (name, span) = (&variable.name.value, variable.name.span);
            if is_reserved(name) || name == "clock" || self.variables.iter().any(|other| other.name == *name) {
                return Err(Problem::new(span, format!("`{name}` already means something"), "choose another name"));
            }
            let least = variable.least.value;
            let most = within(&variable.most, least + 1, least + VARIABLE_VALUES - 1)?;
            let initial = variable.initial.as_ref().map_or(Ok(0.clamp(least, most)), |n| within(n, least, most))?;
            let copies = if variable.per_player { self.players.len() } else { 1 };
            self.variables.extend(vec![Variable { name: name.clone(), least, most, initial }; copies]);
            if self.variables.iter().map(Variable::bits).sum::<u32>() > VARIABLE_BITS {
                let message = format!("the variables need more than {VARIABLE_BITS} bits, which is the limit");
                return Err(Problem::new(span, message, "narrow their ranges, or keep some on spare fields as pieces"));
            }
        }
        Ok(())
    }

    fn declare_symmetries(&mut self, file: &File) -> Result<(), Problem> {
        let known = [("columns", Symmetry::Columns), ("rows", Symmetry::Rows), ("diagonal", Symmetry::Diagonal)];
        for name in file.symmetries.iter().flatten() {
            let Some(&(_, symmetry)) = known.iter().find(|(word, _)| *word == name.value) else {
                let advice = "name `columns`, `rows` or `diagonal`";
                return Err(Problem::unknown(name.span, "a symmetry", &name.value, known.iter().map(|k| k.0), advice));
            };
            if symmetry == Symmetry::Diagonal && self.geometry.columns() != self.geometry.rows() {
                return Err(Problem::new(name.span, "only a square board has a diagonal symmetry", "remove it"));
            }
            self.symmetries.push(Spanned { value: symmetry, span: name.span });
        }
        Ok(())
    }
}
