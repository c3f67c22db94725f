//! A Connect Four line: the columns played, and perhaps an index before them and Pascal Pons's score after them.

use plywood_game::{InputError, Payoff};

use super::cells::{self, integer, is_digits, is_gap};
use super::entry::Entry;
use super::syntax::{Syntax, quoted, refuse};

/// How many lines have shown each way of writing. These decide a line such as `4 3`, which fits several.
#[derive(Clone, Copy, Default)]
pub struct Votes {
    /// `4453 2`
    scored: usize,
    /// `4 4 5 3`
    spaced: usize,
    /// `4 4 5 3 -2`
    spaced_and_scored: usize,
    /// `17 445362`
    indexed: usize,
    /// `445362` first
    unindexed: usize,
}

/// A win scores one more than the winner has stones left after it, a loss the negative, and a draw 0.
pub fn set_score(syntax: Syntax<'_>, entry: &mut Entry, score: i32) {
    let played = match &entry.position {
        Some(board) => board.split(' ').next().unwrap_or_default().chars().filter(|it| !"./-_".contains(*it)).count(),
        None => entry.moves.len(),
    };
    let most = (syntax.size as i32 + 2 - played as i32).saturating_sub(score.saturating_abs().saturating_mul(2));
    // The side to move wins after an odd number of plies, and loses after an even number.
    let plies = most.saturating_sub(((most.rem_euclid(2) == 1) != (score > 0)).into());
    (entry.expected.outcome, entry.expected.plies) = match score {
        0 => (Some(Payoff::Draw), None),
        1.. => (Some(Payoff::Win), Some(plies)),
        _ => (Some(Payoff::Loss), Some(plies)),
    };
}

/// The words of a line. Where it has gaps of two kinds, as in `4 4 5 3,2`, the commoner one is within the moves.
fn grouped(text: &str) -> Vec<String> {
    let words = cells::words(text);
    let gaps = text.trim_matches(is_gap).split(|symbol| !is_gap(symbol)).filter(|gap| !gap.is_empty());
    let gaps: Vec<String> = gaps.map(|gap| gap.replace(|it: char| it.is_whitespace() && it != '\t', "")).collect();
    let is_between_columns = |place: usize| words[place..=place + 1].iter().all(|it| it.len() == 1 && is_digits(it));
    let count = |kind: &&str| (0..gaps.len()).filter(|&at| gaps[at] == *kind && is_between_columns(at)).count();
    let inner = ["\t", ";", ",", ""].into_iter().max_by_key(count).filter(|kind| count(kind) > 0);
    let inner = inner.filter(|kind| gaps.iter().any(|gap| gap != kind));
    let mut groups: Vec<String> = Vec::new();
    for (place, word) in words.iter().enumerate() {
        match groups.last_mut() {
            Some(last) if inner == Some(&gaps[place - 1]) && is_between_columns(place - 1) => last.push_str(word),
            _ => groups.push((*word).to_owned()),
        }
    }
    groups
}

pub fn read(syntax: Syntax<'_>, text: &str, votes: &mut Votes) -> Result<Entry, InputError> {
    let words = grouped(text);
    let score = |word: &str| integer(word).filter(|score| score.unsigned_abs() as usize <= syntax.size.div_ceil(2));
    let is_column = |symbol: char| symbol.to_digit(10).is_some_and(|it| (1..=syntax.columns).contains(&(it as usize)));
    let singles = words.iter().take_while(|word| word.len() == 1 && is_digits(word)).count();
    let has_cells = text.contains(cells::DELIMITERS);
    let Some(last) = words.last() else { return Ok(Entry::default()) };
    let is_indexed = votes.indexed > votes.unindexed;

    let moves = if singles + 1 >= words.len() && words.len() > 2 && !is_indexed {
        let ends_in_score = last.len() > 1 || !last.chars().all(|symbol| symbol == '0' || is_column(symbol));
        *if ends_in_score { &mut votes.spaced_and_scored } else { &mut votes.spaced } += 1;
        if ends_in_score && score(last).is_none() {
            return refuse(format!("{} is neither a column nor a score", quoted(last)));
        }
        // One stray line among many is a mistake, and no convention.
        let is_scored = ends_in_score || votes.spaced_and_scored * 10 > votes.spaced;
        0..words.len() - usize::from(is_scored)
    } else if singles == 2 && words.len() == 2 && !is_indexed {
        let is_scored = votes.scored + votes.spaced_and_scored > 0;
        if is_scored && votes.spaced > 0 && votes.spaced_and_scored == 0 {
            return refuse(format!(
                "{} could be two moves, or a move and its score: other lines have both forms",
                quoted(text)
            ));
        }
        0..if is_scored || votes.spaced == 0 && !last.chars().all(is_column) { 1 } else { 2 }
    } else {
        let first = words.iter().position(|word| is_digits(word));
        let Some(first) = first.filter(|&first| are_labels(&words[..first], &words[first], has_cells)) else {
            // The notation says which character is wrong.
            return Ok(Entry::at(words[0].clone()));
        };
        let (word, next) = (&words[first], words.get(first + 1).filter(|next| is_digits(next)));
        let next_is_moves = next.is_some_and(|next| score(next).is_none() && next.chars().all(is_column));
        let shows_index = next.is_some_and(|next| score(next).is_none() && next.len() > word.len() + 2);
        votes.indexed += usize::from(shows_index);
        votes.unindexed += usize::from(!shows_index && (word.len() > 4 || next.is_none()));
        let has_index = shows_index || is_indexed && next.is_some() && word.len() <= 4;
        if !has_index && next_is_moves && (!has_cells || next.is_some_and(|next| next.len() >= word.len())) {
            return refuse(format!(
                "{} could be more moves or another column: write the moves as one word, and name other columns in a heading",
                quoted(&words[first + 1])
            ));
        }
        let place = first + usize::from(has_index);
        votes.scored += usize::from(words.get(place + 1).is_some_and(|word| score(word).is_some()));
        place..place + 1
    };

    let mut entry =
        Entry { moves: words[moves.clone()].concat().chars().map(String::from).collect(), ..Entry::default() };
    let mut after = &words[moves.end..];
    // Pons's solver can also print the score of every column.
    let is_each_column = after.len() == syntax.columns && after.iter().all(|word| integer(word).is_some());
    let has_score = after.first().is_some_and(|word| score(word).is_some());
    let are_moves = after.iter().all(|word| word.chars().all(is_column))
        && (is_each_column || has_score && after.len() > 1 && after.iter().all(|word| word.len() == 1));
    if are_moves && !has_cells {
        return refuse("the moves are partly one word and partly spaced: write them all in one way");
    }
    if is_each_column {
        after.iter().filter_map(|word| score(word)).max().into_iter().for_each(|it| set_score(syntax, &mut entry, it));
        after = &[];
    } else if let Some(score) = after.first().and_then(|word| score(word)) {
        set_score(syntax, &mut entry, score);
        entry.unused.extend_from_slice(&after[1..]);
        after = &[];
    }
    Ok(entry.with_columns([words[..moves.start].join(" ")]).with_columns(after))
}

/// Whether the words before the first number name the position, and are not mistyped moves or a title.
fn are_labels(labels: &[String], number: &str, has_cells: bool) -> bool {
    let is_label = |word: &String| {
        let digits = word.chars().filter(char::is_ascii_digit).count();
        word.strip_suffix(['.', ':', ')']).is_some_and(is_digits)
            || word.starts_with(char::is_alphabetic) && (number.len() > 4 || has_cells && digits < 4)
    };
    labels.iter().all(is_label)
}
