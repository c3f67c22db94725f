//! Takes the outermost list off a message or a step, and leaves what is in it as text.

/// The items between the parentheses of a KIF list.
pub fn kif_items(text: &str) -> Option<Vec<&str>> {
    split(text.trim().strip_prefix('(')?.strip_suffix(')')?, ';', char::is_whitespace)
}

/// The items of the one list that a text has, apart from comments.
pub fn kif_message(text: &str) -> Option<Vec<&str>> {
    let [list] = split(text, ';', char::is_whitespace)?[..] else { return None };
    kif_items(list)
}

/// The name and the arguments of an infix term. A list has no name.
pub fn infix_items(text: &str) -> Option<(&str, Vec<&str>)> {
    let text = text.trim();
    let (name, inside) = match text.strip_prefix('[') {
        Some(rest) => ("", rest.strip_suffix(']')?),
        None => text.strip_suffix(')')?.split_once('(')?,
    };
    Some((name.trim(), split(inside, '%', |symbol| symbol == ',')?))
}

/// Each role's move in a step of KIF or infix GDL.
pub fn joint_move(step: &str) -> Option<Vec<&str>> {
    if step.starts_with('[') { Some(infix_items(step)?.1) } else { kif_items(step) }
}

/// `None` unless the brackets balance. A comment's own do not count, and outside KIF neither do those in quotes.
fn split(text: &str, comment: char, is_gap: fn(char) -> bool) -> Option<Vec<&str>> {
    let (mut items, mut start, mut depth, mut awaited) = (Vec::new(), 0, 0usize, None);
    let is_kif = comment == ';';
    for (at, symbol) in text.char_indices() {
        let (mut cut, next) = (None, at + symbol.len_utf8());
        match symbol {
            _ if awaited.is_some() => {
                awaited = awaited.filter(|&end| end != symbol);
                start = if is_kif && depth == 0 { next } else { start };
            }
            _ if symbol == comment => (awaited, cut) = (Some('\n'), (is_kif && depth == 0).then_some((at, next))),
            '"' if !is_kif => awaited = Some('"'),
            '(' | '[' if symbol == '(' || !is_kif => {
                cut = (is_kif && depth == 0).then_some((at, at));
                depth += 1;
            }
            ')' | ']' if symbol == ')' || !is_kif => {
                depth = depth.checked_sub(1)?;
                cut = (is_kif && depth == 0).then_some((next, next));
            }
            _ if depth == 0 && is_gap(symbol) => cut = Some((at, next)),
            _ => {}
        }
        if let Some((end, resume)) = cut {
            items.push(text[std::mem::replace(&mut start, resume)..end].trim());
        }
    }
    items.push(text[start..].trim());
    items.retain(|item| !item.is_empty());
    (depth == 0).then_some(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_end_at_gaps_and_brackets_but_not_in_comments_or_quotes() {
        assert_eq!(kif_items("( a(b c)(d ; )\n) ; (\n e)"), Some(vec!["a", "(b c)", "(d ; )\n)", "e"]));
        assert_eq!(infix_items("f(a, g(b,[c]),\",)\")"), Some(("f", vec!["a", "g(b,[c])", "\",)\""])));
        assert_eq!((kif_items("(a))"), kif_items("((a)"), infix_items("f(a))")), (None, None, None));
    }
}
