//! A position.

use plywood_game::{EndReason, Fault, Kind, Payoff, Record, Role, RoleMoves, Ruleset, State};

/// Whose move it is, or how the game has ended.
pub fn describe_status(game: &dyn Ruleset, record: &Record) -> Result<String, Fault> {
    let roles = &game.profile().roles;
    let Some(reason) = record.end(game)? else {
        return Ok(format!("{} to move", describe_movers(game, record.state())?));
    };
    if game.profile().kind == Kind::General {
        let each = (0..).map(Role).zip(roles).map(|(role, name)| {
            Ok(game
                .goal(record.state(), role)?
                .map_or(format!("{name} has no goal"), |goal| format!("{name} has {}", goal.points())))
        });
        return Ok(format!("the game is over: {}", each.collect::<Result<Vec<_>, Fault>>()?.join(", ")));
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

/// In KIF every role moves at every step, but mostly only one has a choice.
fn describe_movers(game: &dyn Ruleset, state: State<'_>) -> Result<String, Fault> {
    let (roles, mut lists) = (&game.profile().roles, RoleMoves::default());
    if let Some(mover) = state.mover().or((roles.len() == 1).then_some(Role(0))) {
        return Ok(roles[mover.index()].clone());
    }
    game.role_moves(state, &mut lists)?;
    let choosers: Vec<_> = lists.iter().filter(|it| it.1.len() > 1).map(|it| roles[it.0.index()].as_str()).collect();
    Ok(if choosers.is_empty() || choosers.len() == roles.len() { "all".to_owned() } else { choosers.join(" and ") })
}

/// The names of a role's moves, in [`natural_order`].
pub fn sorted_choices(game: &dyn Ruleset, state: State<'_>, role: Role) -> Result<Vec<String>, Fault> {
    let mut names = game.choices(state, role)?;
    names.sort_by_cached_key(|name| natural_order(name));
    Ok(names)
}

/// The JSON fields that `show` and `replay` have in common. A goal is the final score, or else 100, 50 or 0.
pub fn state_object(game: &dyn Ruleset, record: &Record) -> Result<serde_json::Value, Fault> {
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
