//! A sliding puzzle: on one line, as in Richard Korf's list with its index and lengths, or a row a line.

use plywood_game::{InputError, StateBuf};

use super::cells::{integer, is_digits, is_gap};
use super::entry::Entry;
use super::syntax::{Syntax, quoted, refuse};

/// How many lines have had their tiles first, and how many after an index.
#[derive(Clone, Copy, Default)]
pub struct Votes([usize; 2]);

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|symbol| is_gap(symbol) || "/[](){}".contains(symbol)).filter(|word| !word.is_empty());
    let mut words: Vec<&str> = words.collect();
    if words.len() > 1 && !words.contains(&"0") {
        words.iter_mut().filter(|word| ["_", ".", "x", "X"].contains(word)).for_each(|blank| *blank = "0");
    }
    words
}

/// Refuses a goal that a file gives beside a position, unless it is the one that will be searched for.
pub fn check_goal(syntax: Syntax<'_>, text: &str) -> Result<(), InputError> {
    let is_other = |goal: StateBuf| goal.as_state().ending().is_none();
    if syntax.rules.is_some_and(|it| it.target().is_some()) && syntax.game.parse_position(text).is_ok_and(is_other) {
        return refuse(format!("this position has another goal than the puzzle: add --goal \"{text}\""));
    }
    Ok(())
}

fn permutation(words: &[&str]) -> Option<Vec<usize>> {
    let tiles: Vec<usize> = words.iter().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    (0..tiles.len()).all(|tile| tiles.contains(&tile)).then_some(tiles)
}

pub fn read(syntax: Syntax<'_>, text: &str, votes: &mut Votes) -> Result<Entry, InputError> {
    let size = syntax.size;
    let is_compact = |word: &str| (2..=10).contains(&size) && word.len() == size && is_digits(word);
    let mut words = words(text);
    let is_board = |word: &&str| is_compact(word) && ('0'..='9').take(size).all(|tile| word.contains(tile));
    while let Some(place) = words.iter().take(2).position(|word| is_compact(word)).or(words.iter().position(is_board)) {
        let word = words[place];
        words.splice(place..=place, (0..size).map(|digit| &word[digit..=digit]));
    }
    let has_tiles = |start: usize| words.get(start..start + size).and_then(permutation).is_some();
    if let Some(start) = (0..2).find(|&start| has_tiles(start) && has_tiles(start + size)) {
        check_goal(syntax, &words.drain(start + size..start + 2 * size).collect::<Vec<_>>().join(" "))?;
    }
    if words.len() <= size {
        return Ok(Entry::at(if words.len() == size { words.join(" ") } else { text.to_owned() }));
    }
    let tiles_at = |start: usize| permutation(words.get(start..start + size)?);
    // The tiles may fill a cell of their own.
    let is_cell = |start: usize| {
        let tiles = &words[start..start + size];
        let cut = [&['\t', ';', '|', '"', '[', ']', '(', ')'][..], &[','], &[' ']];
        cut.iter().any(|cut| text.split(*cut).any(|cell| self::words(cell) == tiles))
            || text.split("  ").any(|cell| self::words(cell) == tiles)
            || text.contains(&tiles.concat())
    };
    let start = match (tiles_at(0), tiles_at(1)) {
        // The index equals the last tile, or the length equals the first.
        (Some(_), Some(_)) => match votes.0.map(|count| count > 0) {
            [false, true] => 1,
            [true, false] => 0,
            _ if is_cell(0) != is_cell(1) => is_cell(1).into(),
            _ => {
                return refuse(format!(
                    "either the first number, {}, is an index, or the one after the tiles is a length: put a tab \
                     between the tiles and the other columns",
                    quoted(words[0])
                ));
            }
        },
        _ => {
            let is_label = |start: &usize| words[..*start].iter().filter(|word| is_digits(word)).count() <= 1;
            let found = (0..=words.len() - size).take_while(is_label).find(|&start| tiles_at(start).is_some());
            let Some(start) = found else {
                return refuse(format!(
                    "a position is {size} tiles, each of 0 to {} once, but these {} words have no such run",
                    size - 1,
                    words.len()
                ));
            };
            votes.0[start.min(1)] += 1;
            start
        }
    };
    let mut entry = Entry::at(words[start..start + size].join(" "));
    let mut after = words[start + size..].to_vec();
    // Korf's table has the Manhattan distance, then the length, then the nodes.
    let estimate = tiles_at(start).and_then(|tiles| manhattan(syntax, &tiles));
    let numbers: Vec<i32> = after.iter().map_while(|word| integer(word)).collect();
    let place = match numbers[..] {
        [first, second, ..] if Some(first) == estimate && (first..first + 3 * size as i32).contains(&second) => {
            usize::from((second - first) % 2 == 0)
        }
        _ => 0,
    };
    if let Some(&length) = numbers.get(place) {
        entry.expected.plies = Some(length);
        after.remove(place);
        entry.unused.extend(after.drain(..).map(str::to_owned));
    }
    Ok(entry.with_columns([words[..start].join(" "), after.join(" ")]))
}

fn manhattan(syntax: Syntax<'_>, tiles: &[usize]) -> Option<i32> {
    let (rules, width) = (syntax.rules?, syntax.columns);
    let target = rules.target()?;
    let goal: Vec<usize> = rules.geometry().reading_order().map(|field| target[field.index()].index()).collect();
    let distances = tiles.iter().enumerate().filter(|(_, tile)| **tile != 0).map(|(place, tile)| {
        let home = goal.iter().position(|other| other == tile)?;
        Some(((home / width).abs_diff(place / width) + (home % width).abs_diff(place % width)) as i32)
    });
    distances.sum()
}

/// A board that is being read a row at a time.
pub struct Rows {
    pub line: usize,
    /// A number on a line of its own above the board.
    label: Option<String>,
    tiles: Vec<String>,
    /// Whether an empty line or a comment has come since the last row.
    pub has_gap: bool,
}

/// The tiles on a line that has too few for a position.
pub fn row(syntax: Syntax<'_>, text: &str) -> Option<Vec<String>> {
    let words = words(text);
    let is_short = (1..syntax.size).contains(&words.len());
    let are_tiles = words.iter().all(|word| is_digits(word) && word.len() < 4);
    (is_short && are_tiles).then(|| words.into_iter().map(str::to_owned).collect())
}

impl Rows {
    pub fn start(syntax: Syntax<'_>, line: usize, mut row: Vec<String>) -> Option<Self> {
        let label = if row.len() == 1 && syntax.columns > 1 { row.pop() } else { None };
        row.len().is_multiple_of(syntax.columns).then_some(Self { line, label, tiles: row, has_gap: false })
    }

    /// Adds a row, unless it starts the next board.
    pub fn add(&mut self, syntax: Syntax<'_>, row: &[String]) -> bool {
        // A row such as `120` looks like a label, until a second one follows.
        let is_compact = |word: &String| syntax.size <= 10 && word.len() == syntax.columns && word.len() > 1;
        let spelled = |word: &String| word.chars().map(String::from).collect::<Vec<_>>();
        if let [word] = row
            && is_compact(word)
        {
            if self.tiles.is_empty() {
                self.tiles.extend(self.label.take_if(|label| is_compact(label)).iter().flat_map(spelled));
            }
            return self.add(syntax, &spelled(word));
        }
        let is_next = self.has_gap && row.iter().any(|tile| self.tiles.contains(tile));
        let fits = !is_next
            && (row.len() > 1 || syntax.columns == 1)
            && self.tiles.len() + row.len() < syntax.size + syntax.columns;
        if fits {
            self.tiles.extend_from_slice(row);
            self.has_gap = false;
        }
        fits
    }

    pub fn is_complete(&self, syntax: Syntax<'_>) -> bool {
        self.tiles.len() >= syntax.size
    }

    pub fn finish(self) -> Entry {
        match self.label {
            Some(label) if self.tiles.is_empty() => Entry::at(label),
            id => Entry { id, ..Entry::at(self.tiles.join(" ")) },
        }
    }
}
