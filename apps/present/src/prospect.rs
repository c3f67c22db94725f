//! How far a search has got.

use plywood_proto::wire::Verdict;
use plywood_search::{Prospect, Report, Score};

/// A time to the precision of an estimate, such as `40 s`, `12 min` or `3 days`.
pub fn rough_time(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3_600.0, "h"), (60.0, "min")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "s"));
    format!("{:.0} {unit}", (seconds / size).max(1.0))
}

/// Such as `about 40% done and 3 min left, with 2 of 7 moves settled in this pass`.
pub fn describe_prospect(report: &Report) -> Option<String> {
    let Prospect { time_left, moves, settled_moves, .. } = report.prospect?;
    let left = rough_time(time_left.as_secs_f64());
    let estimate = match report.share_done() {
        Some(share) => format!("about {}% done and {left} left", (100.0 * share).floor()),
        None => format!("about {left} left of this iteration, and more may follow"),
    };
    Some(format!("{estimate}, with {settled_moves} of {moves} moves settled in this pass"))
}

/// The proven bounds in a few words that need no rules, such as `0 to win in 9`.
pub fn describe_score_range(verdict: &Verdict) -> String {
    let words = |score: i32| match Score::new(score).distance() {
        Some(plies) => format!("{} in {plies}", if score > 0 { "win" } else { "loss" }),
        None => score.to_string(),
    };
    match [verdict.least_score, verdict.most_score].map(|score| score.map(words)) {
        [Some(least), Some(most)] => format!("{least} to {most}"),
        [Some(least), None] => format!("{least} or better"),
        [None, Some(most)] => format!("{most} or worse"),
        [None, None] => verdict.least_plies.map(|moves| format!("{moves} moves or more")).unwrap_or_default(),
    }
}
