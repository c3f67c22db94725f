//! Reads text files as people really save them.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use plywood_arena::MatchRecord;

use crate::failure::{Failure, Result};

const LARGEST_FILE: u64 = 256 << 20;

/// What a path is called in messages.
pub fn name(path: &Path) -> String {
    if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// UTF-8, or what a byte order mark says. A byte that is neither becomes U+FFFD.
fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes)
}

/// Reads a file, or standard input for `-`. Line ends become `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> =
            if is_standard_input(path) { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        std::io::read_to_string(decoded(source).take(LARGEST_FILE + 1))
    };
    let text = read().map_err(|error| Failure::input(format!("cannot read {}: {error}", name(path))))?;
    if text.len() as u64 > LARGEST_FILE {
        return Err(Failure::input(format!(
            "{} is larger than {} MiB, which is the limit",
            name(path),
            LARGEST_FILE >> 20
        )));
    }
    Ok(tidy(&text))
}

pub fn read_record(path: &Path) -> Result<MatchRecord> {
    MatchRecord::parse(&read_text(path)?).map_err(|error| Failure::input(format!("{}: {error}", name(path))))
}

/// The lines of standard input as they come, with any spaces and tabs at their ends.
pub fn untrimmed_lines() -> impl Iterator<Item = std::io::Result<String>> {
    let mut input = BufReader::new(decoded(std::io::stdin()));
    let pieces = std::iter::from_fn(move || {
        let mut text = String::new();
        (&mut input).take(LARGEST_FILE).read_line(&mut text).map(|count| (count > 0).then(|| tidy(&text))).transpose()
    });
    pieces.flat_map(|piece| match piece {
        Ok(text) => text.lines().map(|line| Ok(line.to_owned())).collect(),
        Err(error) => vec![Err(error)],
    })
}

/// The lines of standard input as they come.
pub fn lines_of_standard_input() -> impl Iterator<Item = std::io::Result<String>> {
    untrimmed_lines().map(|line| Ok(line?.trim().to_owned()))
}

/// Files that were joined have a byte order mark wherever one began, and DOS ends a file with Ctrl-Z.
fn tidy(text: &str) -> String {
    text.trim_end_matches('\u{1a}').replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n")
}
