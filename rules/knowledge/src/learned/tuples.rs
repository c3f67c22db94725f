//! The small sets of fields that a network looks at, and the number of what stands on each.
//!
//! Stored weights go by these, so a change here needs a new version of their [file](super::file).

use plywood_game::State;
use plywood_multigame::{Field, Geometry, Multigame};

use crate::bitboards::Bitboards;

/// Tuples come in blocks of so many, to fill vectors. Those that pad the last have no fields.
pub(super) const LANES: usize = 16;
/// With more of them to a tuple, a network learns more, but too slowly for a solve of seconds.
const USUAL_ARRANGEMENTS: usize = 729;

const SHORTEST_LINE: usize = 4;

type Numbers = [u16; LANES];

pub(super) struct Tuples {
    boards: Bitboards,
    kinds: usize,
    bytes: usize,
    /// For each block of tuples, each piece, each byte of its bitboard and each value of that: what it adds to their numbers.
    tables: Vec<[Numbers; 256]>,
    /// Every tuple's number is less than this.
    arrangements: usize,
}

/// Every small rectangle, and the ends of every straight line, of about so many fields.
fn choose(board: &Geometry, size: usize) -> Vec<Vec<Field>> {
    let (columns, rows) = (board.columns() as isize, board.rows() as isize);
    let field = |(column, row): (isize, isize)| {
        ((0..columns).contains(&column) && (0..rows).contains(&row)).then(|| board.field(column as usize, row as usize))
    };
    let everywhere = || (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row)));
    let mut tuples: Vec<Vec<Field>> = Vec::new();
    let shapes: &[(isize, isize)] = match size {
        9.. => &[(3, 3)],
        6.. => &[(2, 3), (3, 2)],
        _ => &[(2, 2)],
    };
    for (&(width, height), (left, bottom)) in
        shapes.iter().flat_map(|shape| everywhere().map(move |corner| (shape, corner)))
    {
        let each = (0..width.min(columns))
            .flat_map(|east| (0..height.min(rows)).map(move |north| (left + east, bottom + north)));
        tuples.extend(each.map(field).collect::<Option<Vec<_>>>());
    }
    for ((east, north), (column, row)) in
        [(1, 0), (0, 1), (1, 1), (1, -1)].into_iter().flat_map(|it| everywhere().map(move |start| (it, start)))
    {
        if field((column - east, row - north)).is_none() {
            let line = Vec::from_iter((0..).map_while(|steps| field((column + steps * east, row + steps * north))));
            let ends = [&line[..size.min(line.len())], &line[line.len().saturating_sub(size)..]];
            tuples.extend(ends.into_iter().filter(|_| line.len() >= SHORTEST_LINE).map(<[_]>::to_vec));
        }
    }
    tuples.iter_mut().for_each(|tuple| tuple.retain(|&field| !board.is_hole(field)));
    tuples.retain(|tuple| !tuple.is_empty());
    tuples.sort();
    tuples.dedup();
    tuples
}

impl Tuples {
    pub fn new(game: &Multigame) -> Self {
        let (board, kinds) = (game.board().geometry(), game.rules().piece_count());
        let size = USUAL_ARRANGEMENTS.ilog(kinds + 1) as usize;
        let (tuples, bytes) = (choose(board, size), board.size().div_ceil(8));
        let mut tables = Vec::new();
        for (block, piece, byte) in tuples
            .chunks(LANES)
            .flat_map(|it| (1..=kinds).flat_map(move |piece| (0..bytes).map(move |byte| (it, piece, byte))))
        {
            let digit = |lane: usize, field: usize| {
                let place = block.get(lane).and_then(|tuple| tuple.iter().position(|it| it.index() == field));
                place.map_or(0, |place| (piece * (kinds + 1).pow(place as u32)) as u16)
            };
            let digits: [Numbers; 8] =
                std::array::from_fn(|bit| std::array::from_fn(|lane| digit(lane, 8 * byte + bit)));
            let mut table = [[0; LANES]; 256];
            for bits in 1..256usize {
                table[bits] = add(table[bits & (bits - 1)], digits[bits.trailing_zeros() as usize]);
            }
            tables.push(table);
        }
        let longest = tuples.iter().map(Vec::len).max().unwrap_or(0);
        Self { boards: Bitboards::new(game), kinds, bytes, tables, arrangements: (kinds + 1).pow(longest as u32) }
    }

    /// The weights of one block of tuples.
    pub fn block_size(&self) -> usize {
        LANES * self.arrangements
    }

    pub fn blocks(&self) -> usize {
        self.tables.len() / (self.kinds * self.bytes).max(1)
    }

    /// Shows each block, and for each of its tuples the place in the block of the weight of what stands on it.
    #[inline(always)]
    pub fn each(&self, state: State<'_>, mut visit: impl FnMut(usize, Numbers)) {
        let (boards, mut tables, mut block) = (self.boards.of(state), &self.tables[..], 0);
        let starts: Numbers = std::array::from_fn(|lane| (lane * self.arrangements) as u16);
        while !tables.is_empty() {
            let mut numbers = starts;
            for &board in &boards[1..=self.kinds] {
                let (mut bits, own) = (board, tables.split_off(..self.bytes).unwrap_or_default());
                for table in own {
                    numbers = add(numbers, table[usize::from(bits as u8)]);
                    bits >>= 8;
                }
            }
            visit(block, numbers);
            block += 1;
        }
    }
}

#[inline(always)]
fn add(one: Numbers, other: Numbers) -> Numbers {
    std::array::from_fn(|lane| one[lane].wrapping_add(other[lane]))
}
