//! The parts of one line: its cells, numbers and comment.

/// What may stand between cells, the least ambiguous first.
pub const DELIMITERS: [char; 4] = ['\t', ';', ',', '|'];

pub fn is_gap(symbol: char) -> bool {
    symbol.is_whitespace() || DELIMITERS.contains(&symbol) || symbol == '"'
}

pub fn words(text: &str) -> Vec<&str> {
    text.split(is_gap).filter(|word| !word.is_empty()).collect()
}

/// The cells of one CSV record.
pub fn split(text: &str, delimiter: char) -> Vec<String> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).delimiter(delimiter as u8).buffer_capacity(text.len() + 1);
    let record = builder.from_reader(text.as_bytes()).into_records().next().and_then(Result::ok).unwrap_or_default();
    // A quote that follows a space is not CSV's, but people type it.
    record.iter().map(|cell| unquoted(cell.trim()).to_owned()).collect()
}

/// The cells that say something, with whichever delimiter the text has.
pub fn filled(text: &str) -> Vec<String> {
    let delimiter = DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter)).unwrap_or(',');
    split(text, delimiter).into_iter().filter(|cell| !cell.is_empty()).collect()
}

pub fn unquoted(text: &str) -> &str {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).map_or(text, str::trim)
}

/// The characters that are not between quotes, with their places.
pub fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    text.char_indices().filter(move |&(_, symbol)| {
        is_quoted ^= symbol == '"';
        !is_quoted
    })
}

/// A line and the comment that ends it, which starts at a `#` or `%` after a space. EPD's `bm #3` is a mate.
pub fn split_comment(line: &str) -> (&str, Option<&str>) {
    let starts_comment = |&(at, symbol): &(usize, char)| {
        let (before, after) = line.split_at(at);
        matches!(symbol, '#' | '%')
            && before.ends_with(char::is_whitespace)
            && !(before.trim_end().to_ascii_lowercase().ends_with("bm")
                && after[1..].starts_with(|next: char| next == '-' || next.is_ascii_digit()))
    };
    match outside_quotes(line).find(starts_comment) {
        Some((at, _)) => (line[..at].trim_end(), Some(line[at + 1..].trim_matches(is_gap))),
        None => (line, None),
    }
}

/// A line without what a spreadsheet adds: empty cells, and quotes around the only cell.
pub fn bare(line: &str) -> String {
    let line = line.trim_matches(|symbol: char| is_gap(symbol) && symbol != '"');
    let inner = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner.filter(|inner| !inner.replace("\"\"", "").contains('"')) {
        Some(_) => split(line, ',').concat(),
        None => line.to_owned(),
    }
}

/// A whole number, also as `+18`, `−6` or `24.0`.
pub fn integer(text: &str) -> Option<i32> {
    let (whole, fraction) = text.trim().split_once(['.', ',']).unwrap_or((text.trim(), "0"));
    let is_whole = matches!(fraction, "0" | "00");
    whole.replace(['\u{2212}', '\u{2013}'], "-").parse().ok().filter(|_| is_whole)
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
