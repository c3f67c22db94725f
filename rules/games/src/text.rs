//! Text as people really save it.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

const LARGEST_FILE: u64 = 256 << 20;

/// UTF-8, or what a byte order mark says. A byte that is neither becomes U+FFFD.
fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes)
}

/// Reads a whole text. Line ends become `\n`.
pub fn read(bytes: impl Read) -> io::Result<String> {
    let text = io::read_to_string(decoded(bytes).take(LARGEST_FILE + 1))?;
    if text.len() as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB, which is the limit", LARGEST_FILE >> 20)));
    }
    Ok(tidy(&text))
}

/// The lines of a text as they come, with any spaces and tabs at their ends.
pub fn lines(bytes: impl Read) -> impl Iterator<Item = io::Result<String>> {
    let mut input = BufReader::new(decoded(bytes));
    let pieces = std::iter::from_fn(move || {
        let mut text = String::new();
        (&mut input).take(LARGEST_FILE).read_line(&mut text).map(|count| (count > 0).then(|| tidy(&text))).transpose()
    });
    pieces.flat_map(|piece| match piece {
        Ok(text) => text.lines().map(|line| Ok(line.to_owned())).collect(),
        Err(error) => vec![Err(error)],
    })
}

/// Files that were joined have a byte order mark wherever one began, and DOS ends a file with Ctrl-Z.
fn tidy(text: &str) -> String {
    text.trim_end_matches('\u{1a}').replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n")
}
