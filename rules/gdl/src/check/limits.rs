//! Bounds on one sentence, which keep checking and planning it quick.

use rustc_hash::FxHashSet;

use super::findings::Findings;
use crate::syntax::Sheet;

const MOST_LITERALS: usize = 256;
const MOST_VARIABLES: usize = 256;
const MOST_ARGUMENTS: usize = 256;
const MOST_SYMBOLS: usize = 4096;
const LONGEST_NAME: usize = 256;

pub(super) fn check(sheet: &Sheet, findings: &mut Findings) {
    for sentence in &sheet.sentences {
        let trees = sentence.trees();
        let (mut symbols, mut arguments, mut longest, mut anonymous) = (0, 0, 0, 0);
        let mut named = FxHashSet::default();
        for part in trees.iter().flat_map(|tree| tree.parts()) {
            symbols += 1;
            arguments = part.arguments().len().max(arguments);
            longest = part.name().len().max(longest);
            if part.is_variable() && sheet.notation.is_anonymous(part.name()) {
                anonymous += 1;
            } else if part.is_variable() {
                named.insert(sheet.notation.fold(part.name()));
            }
        }
        let counts = [
            (trees.len() - 1, MOST_LITERALS, "literals"),
            (named.len() + anonymous, MOST_VARIABLES, "variables"),
            (arguments, MOST_ARGUMENTS, "arguments in one term"),
            (symbols, MOST_SYMBOLS, "symbols"),
            (longest, LONGEST_NAME, "bytes in one name"),
        ];
        if let Some((count, most, what)) = counts.into_iter().find(|(count, most, _)| count > most) {
            let message = format!("this sentence has {count} {what}, and the limit is {most}");
            findings.error(sentence.head().span, message, "split it, or shorten it");
        }
    }
}
