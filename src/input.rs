//! Reads text files as people really save them.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use plywood_arena::MatchRecord;
use plywood_game::{Game, Kind};

use crate::failure::{Failure, Result};

const LARGEST_FILE: u64 = 256 << 20;

/// What a path is called in messages.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// Reads a file, or standard input for `-`. Line ends become `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> =
            if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(LARGEST_FILE + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().map_err(|error| Failure::input(format!("cannot read {}: {error}", name(path))))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Failure::input(format!(
            "{} is larger than {} MiB, which is the limit",
            name(path),
            LARGEST_FILE >> 20
        )));
    }
    Ok(unify_line_ends(&decode(bytes)))
}

pub fn read_record(path: &Path) -> Result<MatchRecord> {
    MatchRecord::parse(&read_text(path)?).map_err(|error| Failure::input(format!("{}: {error}", name(path))))
}

/// The lines of standard input as they come. Only UTF-16 is read to its end first.
pub fn lines_of_standard_input() -> impl Iterator<Item = std::io::Result<String>> {
    let mut input = BufReader::new(std::io::stdin());
    let is_utf16 = matches!(input.fill_buf(), Ok([0xff, 0xfe, ..] | [0xfe, 0xff, ..]));
    let pieces = std::iter::from_fn(move || {
        let (mut bytes, mut rest) = (Vec::new(), (&mut input).take(LARGEST_FILE));
        let read = if is_utf16 { rest.read_to_end(&mut bytes) } else { rest.read_until(b'\n', &mut bytes) };
        read.map(|count| (count > 0).then(|| unify_line_ends(&decode(bytes)))).transpose()
    });
    pieces.flat_map(|piece| match piece {
        Ok(text) => text.lines().map(|line| Ok(line.trim().to_owned())).collect(),
        Err(error) => vec![Err(error)],
    })
}

fn unify_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// UTF-16 with a byte order mark, or UTF-8, or else Latin-1.
fn decode(bytes: Vec<u8>) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => {
            String::from_utf8(bytes).unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect())
        }
    };
    // Files that were joined have a mark wherever one began, and DOS ends a file with Ctrl-Z.
    text.replace('\u{feff}', "").trim_end_matches('\u{1a}').to_owned()
}

fn comment_start(line: &str) -> Option<usize> {
    line.match_indices('#').map(|found| found.0).find(|&at| line[..at].ends_with(char::is_whitespace))
}

/// The comment that follows something else on a line.
pub fn remark(line: &str) -> Option<&str> {
    let line = line.trim();
    Some(line[comment_start(line)? + 1..].trim_end_matches([',', ';', '"']).trim())
}

/// The lines of a file of positions. A board can begin with `#`, but in GDL any words make a position.
pub fn position_lines(text: &str, game: &dyn Game) -> Vec<(usize, String)> {
    significant_lines(text, |line| game.profile().kind != Kind::General && game.parse_position(line).is_ok())
}

/// The lines that say something, with their numbers from 1. `#` starts a comment, at the start of a line or after a
/// space, unless `is_data` claims the line.
pub fn significant_lines(text: &str, is_data: impl Fn(&str) -> bool) -> Vec<(usize, String)> {
    let each = text.lines().zip(1..).filter_map(|(line, number)| {
        let line = line.trim();
        // A spreadsheet quotes a cell that has a comma, and pads a row with empty cells.
        let line = line[..comment_start(line).unwrap_or(line.len())]
            .trim_end_matches(|symbol: char| symbol == ',' || symbol == ';' || symbol.is_whitespace());
        let line = line
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .filter(|inner| !inner.contains('"'))
            .unwrap_or(line);
        (!line.is_empty() && (!line.starts_with('#') || is_data(line))).then(|| (number, line.to_owned()))
    });
    each.collect()
}
