//! Writes GDL for the variants of Tic Tac Toe that Martin Gardner described, as Michael Genesereth's course lists them.

use plywood_game::MAX_FACTS;

use crate::error::ArenaError;

const MOST_DIMENSIONS: usize = 5;
const LARGEST_SIZE: usize = 26;
const MOST_MOVES: usize = 10_000;
/// Counters that move could do so for ever, and a GDL game must end.
const USUAL_MOVE_LIMIT: usize = 40;

/// Where a counter may go, once all of its owner's are down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
    /// Nowhere.
    Fixed,
    /// To a neighbour along a row or a column.
    Orthogonal,
    /// To any neighbour, diagonal ones too.
    Adjacent,
    /// To any empty cell.
    Anywhere,
}

/// A member of the family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gardner {
    /// The cells along each edge.
    pub size: usize,
    /// Two for a square, three for a cube.
    pub dimensions: usize,
    /// The counters in a line.
    pub line: usize,
    /// Each player's counters, if they are limited.
    pub counters: Option<usize>,
    /// How they move.
    pub movement: Movement,
    /// The first move may not be in the centre.
    pub bars_centre: bool,
    /// Four counters in a square count as a line.
    pub has_squares: bool,
    /// The moves of both players after which the game is drawn. Where counters move, it is 40 unless given.
    pub move_limit: Option<usize>,
    /// A line loses.
    pub is_misere: bool,
}

const STANDARD: Gardner = Gardner {
    size: 3,
    dimensions: 2,
    line: 3,
    counters: None,
    movement: Movement::Fixed,
    bars_centre: false,
    has_squares: false,
    move_limit: None,
    is_misere: false,
};
const MOVING: Gardner = Gardner { counters: Some(3), movement: Movement::Orthogonal, bars_centre: true, ..STANDARD };
const FOUR_MOVING: Gardner = Gardner { size: 4, line: 4, counters: Some(4), bars_centre: false, ..MOVING };

impl Gardner {
    /// The named variants, in the order of the course.
    pub const NAMED: [(&str, Self); 12] = [
        ("standard", STANDARD),
        ("three-counters", MOVING),
        ("three-counters-diagonal", Self { movement: Movement::Adjacent, ..MOVING }),
        ("les-pendus", Self { movement: Movement::Anywhere, ..MOVING }),
        ("four-counters", FOUR_MOVING),
        ("teeko", Self { size: 5, movement: Movement::Adjacent, bars_centre: true, has_squares: true, ..FOUR_MOVING }),
        ("misere", Self { is_misere: true, ..STANDARD }),
        ("cube-3", Self { dimensions: 3, ..STANDARD }),
        ("cube-4", Self { size: 4, line: 4, dimensions: 3, ..STANDARD }),
        ("hypercube-4", Self { size: 4, line: 4, dimensions: 4, ..STANDARD }),
        ("hypercube-5", Self { size: 5, line: 5, dimensions: 4, ..STANDARD }),
        ("gobang", Self { size: 19, line: 5, ..STANDARD }),
    ];

    fn check(&self) -> Result<(), String> {
        let cells = || self.size.pow(self.dimensions as u32);
        Err(match *self {
            _ if !(2..=LARGEST_SIZE).contains(&self.size) => format!("the size is from 2 to {LARGEST_SIZE}"),
            _ if !(1..=MOST_DIMENSIONS).contains(&self.dimensions) => {
                format!("there are 1 to {MOST_DIMENSIONS} dimensions")
            }
            _ if cells() > MAX_FACTS / 2 => {
                format!("the board has {} cells, and the limit is {}", cells(), MAX_FACTS / 2)
            }
            _ if !(2..=self.size).contains(&self.line) => format!("a line has from 2 to {} counters here", self.size),
            Self { counters: Some(counters), .. } if !(1..=cells()).contains(&counters) => {
                format!("a player has from 1 to {} counters here", cells())
            }
            Self { counters: None, movement, .. } if movement != Movement::Fixed => {
                "counters move once all are down, so their number must be limited".to_owned()
            }
            _ if self.bars_centre && self.size.is_multiple_of(2) => {
                "a board of even size has no centre to bar".to_owned()
            }
            _ if self.has_squares && self.dimensions < 2 => "a square needs two dimensions".to_owned(),
            Self { move_limit: Some(limit), .. } if !(1..=MOST_MOVES).contains(&limit) => {
                format!("the move limit is from 1 to {MOST_MOVES}")
            }
            _ => return Ok(()),
        })
    }

    /// The rulesheet, in KIF.
    pub fn rules(&self) -> Result<String, ArenaError> {
        self.check().map_err(ArenaError::Input)?;
        let parts = [self.board(), self.placing(), self.moving(), self.shapes(), self.ending()];
        Ok(parts.iter().filter(|part| !part.is_empty()).map(|part| part.join("\n")).collect::<Vec<_>>().join("\n\n"))
    }

    /// A word for each axis.
    fn each_axis(&self, word: impl Fn(usize) -> String) -> String {
        (0..self.dimensions).map(word).collect::<Vec<_>>().join(" ")
    }

    /// The variables of a cell.
    fn cell(&self, number: usize) -> String {
        self.each_axis(|axis| variable(axis, number))
    }

    fn limit(&self) -> Option<usize> {
        self.move_limit.or((self.movement != Movement::Fixed).then_some(USUAL_MOVE_LIMIT))
    }

    fn board(&self) -> Vec<String> {
        let (at, indices) = (self.cell(0), self.each_axis(|axis| format!("(index {})", variable(axis, 0))));
        vec![
            "(role x) (role o) (other x o) (other o x)".to_owned(),
            "(init (control x))".to_owned(),
            "(<= (next (control ?s)) (true (control ?r)) (other ?r ?s))".to_owned(),
            "(<= (legal ?r noop) (role ?r) (not (true (control ?r))))".to_owned(),
            (1..=self.size).map(|index| format!("(index {index})")).collect::<Vec<_>>().join(" "),
            chain("succ", 1, self.size),
            format!("(<= (taken {at}) (true (cell {at} ?r)))"),
            format!("(<= (empty {at}) {indices} (not (taken {at})))"),
        ]
    }

    fn placing(&self) -> Vec<String> {
        let (at, mut rules, mut conditions) = (self.cell(0), Vec::new(), String::new());
        if let Some(counters) = self.counters {
            conditions += &format!(" (not (true (placed ?r {counters})))");
            rules.extend([
                chain("more", 0, counters),
                "(<= (init (placed ?r 0)) (role ?r))".to_owned(),
                format!("(<= (places ?r) (does ?r (mark {at})))"),
                "(<= (next (placed ?r ?n)) (true (placed ?r ?m)) (places ?r) (more ?m ?n))".to_owned(),
                "(<= (next (placed ?r ?n)) (true (placed ?r ?n)) (not (places ?r)))".to_owned(),
            ]);
        }
        if self.bars_centre {
            conditions += &format!(" (not (barred {at}))");
            let centre = self.each_axis(|_| self.size.div_ceil(2).to_string());
            rules.extend(["(init opening)".to_owned(), format!("(<= (barred {centre}) (true opening))")]);
        }
        let stays = if self.movement == Movement::Fixed { String::new() } else { format!(" (not (left {at}))") };
        rules.extend([
            format!("(<= (legal ?r (mark {at})) (true (control ?r)) (empty {at}){conditions})"),
            format!("(<= (next (cell {at} ?r)) (does ?r (mark {at})))"),
            format!("(<= (next (cell {at} ?r)) (true (cell {at} ?r)){stays})"),
        ]);
        rules
    }

    fn moving(&self) -> Vec<String> {
        let Some(counters) = self.counters.filter(|_| self.movement != Movement::Fixed) else { return Vec::new() };
        let (from, to) = (self.cell(0), self.cell(1));
        let link = |name: &str, axis| format!("({name} {} {})", variable(axis, 0), variable(axis, 1));
        let ways: Vec<_> = match self.movement {
            Movement::Orthogonal => (0..self.dimensions)
                .map(|along| self.each_axis(|axis| link(if axis == along { "near" } else { "alike" }, axis)))
                .collect(),
            Movement::Adjacent => vec![self.each_axis(|axis| link("near", axis))],
            _ => vec![self.each_axis(|axis| format!("(index {}) (index {})", variable(axis, 0), variable(axis, 1)))],
        };
        let mut rules = vec![
            "(<= (alike ?a ?a) (index ?a))".to_owned(),
            "(<= (near ?a ?b) (or (alike ?a ?b) (succ ?a ?b) (succ ?b ?a)))".to_owned(),
        ];
        rules.extend(ways.iter().map(|way| format!("(<= (reaches {from} {to}) {way})")));
        rules.extend([
            format!("(<= (may_move ?r {from} {to}) (true (cell {from} ?r)) (reaches {from} {to}) (empty {to}))"),
            format!("(<= (mobile ?r) (may_move ?r {from} {to}))"),
            format!("(<= (legal ?r (move {from} {to})) (true (control ?r)) (true (placed ?r {counters})) (may_move ?r {from} {to}))"),
            format!("(<= (legal ?r noop) (true (placed ?r {counters})) (not (mobile ?r)))"),
            format!("(<= (left {from}) (does ?r (move {from} {to})))"),
            format!("(<= (next (cell {to} ?r)) (does ?r (move {from} {to})))"),
        ]);
        rules
    }

    /// A rule for each direction of a line, and for each plane of a square.
    fn shapes(&self) -> Vec<String> {
        let direction =
            |code: usize| (0..self.dimensions).map(|axis| code / 3usize.pow(axis as u32) % 3).collect::<Vec<_>>();
        let directions = (0..3usize.pow(self.dimensions as u32)).map(direction);
        let lines =
            directions.filter(|direction| direction.iter().find(|&&way| way != 0) == Some(&1)).map(|direction| {
                let place = |at: usize| direction.iter().map(|way| [0, at, self.line - 1 - at][*way]).collect();
                (0..self.line).map(place).collect()
            });
        let planes = (0..self.dimensions).flat_map(|other| (0..other).map(move |one| (one, other)));
        let squares = planes.filter(|_| self.has_squares).map(|(one, other)| {
            let offset = |corner: usize, axis| {
                if axis == one {
                    corner % 2
                } else if axis == other {
                    corner / 2
                } else {
                    0
                }
            };
            (0..4).map(|corner| (0..self.dimensions).map(|axis| offset(corner, axis)).collect()).collect()
        });
        let rule = |cells: Vec<Vec<usize>>| {
            let mut body = String::new();
            for axis in 0..self.dimensions {
                for at in 0..cells.iter().map(|cell| cell[axis]).max().unwrap_or(0) {
                    body += &format!(" (succ {} {})", variable(axis, at), variable(axis, at + 1));
                }
            }
            let held = cells
                .iter()
                .map(|cell| format!("(true (cell {} ?r))", self.each_axis(|axis| variable(axis, cell[axis]))));
            format!("(<= (line ?r){body}\n    {})", held.collect::<Vec<_>>().join(" "))
        };
        lines.chain(squares).map(rule).collect()
    }

    fn ending(&self) -> Vec<String> {
        let (maker, other) = if self.is_misere { (0, 100) } else { (100, 0) };
        let mut rules = vec![
            "(<= decided (line ?r))".to_owned(),
            format!("(<= open (empty {}))", self.cell(0)),
            "(<= terminal decided)".to_owned(),
            "(<= terminal (not open))".to_owned(),
        ];
        let fixed_counters = self.counters.filter(|_| self.movement == Movement::Fixed);
        rules.extend(fixed_counters.map(|counters| format!("(<= terminal (true (placed o {counters})))")));
        if let Some(limit) = self.limit() {
            rules.extend([
                format!("(<= terminal (true (step {limit})))"),
                "(init (step 0))".to_owned(),
                "(<= (next (step ?n)) (true (step ?m)) (tick ?m ?n))".to_owned(),
                chain("tick", 0, limit),
            ]);
        }
        rules.extend([
            format!("(<= (goal ?r {maker}) (line ?r))"),
            format!("(<= (goal ?r {other}) (other ?r ?s) (line ?s))"),
            "(<= (goal ?r 50) (role ?r) (not decided))".to_owned(),
        ]);
        rules
    }
}

fn variable(axis: usize, number: usize) -> String {
    format!("?{}{number}", char::from(b'a' + axis as u8))
}

/// A successor relation, some facts a line.
fn chain(name: &str, first: usize, last: usize) -> String {
    let facts: Vec<_> = (first..last).map(|number| format!("({name} {number} {})", number + 1)).collect();
    facts.chunks(8).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n")
}
