//! Results on standard output, and numbers as people read them.

use std::fmt::Display;
use std::io::Write;

use indicatif::HumanCount;
use plywood_game::{EndReason, Game, Kind, Payoff, Record, Role, State};

use crate::failure::Result;

pub fn print(line: impl Display) -> Result {
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

/// Prints the JSON object if that was asked for, and otherwise the text.
pub fn print_either(json: bool, object: serde_json::Value, text: impl Display) -> Result {
    if json { print(object) } else { print(text) }
}

/// A table. Its cells may come from other users, so control characters are escaped.
pub fn columns<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let escape = |cell: String| {
        cell.chars()
            .map(|symbol| if symbol.is_control() { symbol.escape_debug().to_string() } else { symbol.into() })
            .collect()
    };
    let rows: Vec<[String; N]> =
        [headings.map(str::to_owned)].into_iter().chain(rows.map(|row| row.map(escape))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line =
        |row: &[String; N]| row.iter().zip(widths).map(|(cell, width)| format!("{cell:<width$}  ")).collect::<String>();
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

/// Such as `1,200 nodes in 0.50 s (2.4 k/s)`.
pub fn throughput(count: u64, unit: &str, seconds: f64) -> String {
    let per_second = count as f64 / seconds.max(1e-9);
    let (scale, prefix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(scale, _)| per_second >= *scale).unwrap_or((1.0, ""));
    format!("{} {unit} in {seconds:.2} s ({:.1} {prefix}/s)", HumanCount(count), per_second / scale)
}

pub fn describe_kind(game: &dyn Game) -> &'static str {
    match game.profile().kind {
        Kind::Puzzle => "puzzle",
        Kind::ZeroSum => "two-player zero-sum",
        Kind::General if game.profile().roles.len() == 1 => "puzzle",
        Kind::General => "general",
    }
}

/// Whose move it is, or how the game has ended.
pub fn describe_status(game: &dyn Game, record: &Record) -> Result<String> {
    let roles = &game.profile().roles;
    let Some(reason) = record.end(game)? else {
        let mover = record.state().mover().or((roles.len() == 1).then_some(Role(0)));
        return Ok(format!("{} to move", mover.map_or("all", |role| &roles[role.index()])));
    };
    if game.profile().kind == Kind::General {
        let each = (0..).map(Role).zip(roles).map(|(role, name)| {
            Ok(game
                .goal(record.state(), role)?
                .map_or(format!("{name} has no goal"), |goal| format!("{name} has {}", goal.points())))
        });
        return Ok(format!("the game is over: {}", each.collect::<Result<Vec<_>>>()?.join(", ")));
    }
    let result = match (reason, record.payoff(game, Role(0))?, &roles[..]) {
        (EndReason::Repetition, ..) => "drawn by repetition".to_owned(),
        (EndReason::MoveClock, ..) => "drawn by the move clock".to_owned(),
        (EndReason::DeadPosition, ..) => "drawn in a dead position".to_owned(),
        (_, Some(Payoff::Win), [_]) => "solved".to_owned(),
        (_, _, [_]) => "not solved".to_owned(),
        (_, Some(Payoff::Win), [winner, _]) | (_, Some(Payoff::Loss), [_, winner]) => format!("{winner} has won"),
        (_, Some(Payoff::Points(points @ 1..)), [winner, _]) => format!("{winner} has won by {points}"),
        (_, Some(Payoff::Points(points @ ..=-1)), [_, winner]) => format!("{winner} has won by {}", -points),
        _ => "drawn".to_owned(),
    };
    Ok(format!("the game is over: {result}"))
}

pub fn sorted_choices(game: &dyn Game, state: State<'_>, role: Role) -> Result<Vec<String>> {
    let mut names = game.choices(state, role)?;
    names.sort_by_cached_key(|name| natural_order(name));
    Ok(names)
}

/// The JSON fields that `show` and `replay` have in common. A win is worth 100, a draw 50 and a loss 0.
pub fn state_object(game: &dyn Game, record: &Record) -> Result<serde_json::Value> {
    let terminal = record.end(game)?.is_some();
    let (mut legal, mut goals) = (Vec::new(), Vec::new());
    for role in (0..game.profile().roles.len() as u8).map(Role) {
        legal.push(if terminal { Vec::new() } else { sorted_choices(game, record.state(), role)? });
        if game.profile().kind == Kind::General {
            let goal = if terminal { game.goal(record.state(), role)? } else { None };
            goals.push(goal.map(|goal| goal.points().into()));
            continue;
        }
        goals.push(record.payoff(game, role)?.map(|payoff| match payoff {
            Payoff::Win => 100,
            Payoff::Draw => 50,
            Payoff::Loss => 0,
            Payoff::Points(points) => points,
        }));
    }
    Ok(
        serde_json::json!({ "position": game.position_text(record.state()), "legal": legal, "terminal": terminal, "goals": goals }),
    )
}

/// A key that sorts `9-13` before `10-14`, and `a2` before `a10`.
pub fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|one, other| one.is_ascii_digit() && other.is_ascii_digit());
    runs.map(|run| (run.len(), run.to_vec())).collect()
}
