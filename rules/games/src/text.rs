//! Text as people really save it.

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

const LARGEST_FILE: u64 = 256 << 20;
const LONGEST_LINE: usize = 8 << 20;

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
    let (mut bytes, mut last) = (BufReader::new(decoded(bytes)).bytes(), 0);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        for byte in bytes.by_ref() {
            match byte.map(|byte| (std::mem::replace(&mut last, byte), byte)) {
                Err(error) => return Some(Err(error)),
                Ok((b'\r', b'\n')) => {}
                Ok((_, b'\r' | b'\n')) => return Some(Ok(tidy(&String::from_utf8_lossy(&line)))),
                Ok(_) if line.len() == LONGEST_LINE => {
                    let limit = LONGEST_LINE >> 20;
                    return Some(Err(io::Error::other(format!(
                        "a line is longer than {limit} MiB, which is the limit"
                    ))));
                }
                Ok((_, byte)) => line.push(byte),
            }
        }
        Some(tidy(&String::from_utf8_lossy(&line))).filter(|line| !line.is_empty()).map(Ok)
    })
}

/// Files that were joined have a byte order mark wherever one began, and DOS ends a file with Ctrl-Z.
fn tidy(text: &str) -> String {
    text.trim_end_matches('\u{1a}').replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n")
}
