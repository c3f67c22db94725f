//! The tutorial's rule files do what it says.

use serde_json::json;

use crate::support::run;

#[test]
fn the_tutorials_games_check_and_solve() {
    let tutorial = include_str!("../../docs/tutorial.md");
    let games: Vec<&str> = tutorial.split("```mg\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(games.len(), 4);
    for rules in &games {
        assert_eq!(run("check - --json", &[], rules).objects()[0]["diagnostics"], json!([]), "{rules}");
    }
    assert!(tutorial.contains(&run("show -", &[], games[0]).stdout));
    let solve = |rules| run("analyze - --solve --threads 1 --table-size 1MiB", &[], rules).stdout;
    assert!(tutorial.contains(solve(games[1]).lines().next().unwrap()));
    assert!(solve(games[3]).contains("solved in 15 moves"));
}
