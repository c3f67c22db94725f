//! Compiled code against the prover, and batched playouts against exact probabilities.

use std::time::Duration;

use plywood_game::{Goal, MAX_PLAYOUT_STEPS, Outcomes, Role, Ruleset, State};
use plywood_gdl::{Budget, Gdl, NotCompiled, Vectors};

use crate::{generated, load};

const TIC_TAC_TOE: &str = include_str!("../../../games/rules/tic-tac-toe-kif.kif");

/// The game on each path that this processor has.
fn compiled(prover: &Gdl) -> Vec<Gdl> {
    let paths =
        [Vectors::Avx512, Vectors::Avx2, Vectors::Portable].into_iter().filter(|vectors| vectors.is_available());
    paths
        .map(|vectors| prover.compile(&Budget { vectors, time: Duration::MAX, ..Budget::default() }).unwrap())
        .collect()
}

fn play(gdl: &Gdl, starts: &[State<'_>], games: u64) -> Vec<Outcomes> {
    let mut outcomes = vec![Outcomes::new(gdl.game().profile().roles.len()); starts.len()];
    gdl.game().batch(7).unwrap().play(starts, games, &mut outcomes).unwrap();
    outcomes
}

#[test]
fn every_path_plays_generated_games_as_the_prover_does() {
    let mut steps = 0;
    for seed in 0..std::env::var("PLYWOOD_PROGRAMS").map_or(300, |count| count.parse().unwrap()) {
        let (text, mut results) = (generated::rulesheet(seed), Vec::new());
        let prover = load(&text);
        for gdl in compiled(&prover) {
            let initial = gdl.game().initial();
            steps +=
                gdl.audit(&prover, &[initial.as_state(); 4], 8, seed).unwrap_or_else(|error| panic!("{error}\n{text}"));
            results.push(play(&gdl, &[initial.as_state()], 1500));
        }
        assert!(results.iter().all(|outcomes| *outcomes == results[0]), "the paths differ on\n{text}");
    }
    assert!(steps > 1000, "the games are too short to test much: {steps} steps");
}

#[test]
fn epilog_turns_and_first_answers_compile() {
    let prover = load(
        "role(a) role(b) init(control(a)) init(left(5)) less1(1,0) less1(2,1) less1(3,2) less1(4,3) less1(5,4)
        legal(take) :- ~left(0)   legal(again) :- ~left(0)
        take :: drop & (control(R) & role(S) & distinct(R,S) ==> ~control(R) & control(S))
        again :: drop
        drop :: left(N) & less1(N,M) ==> ~left(N) & left(M)
        terminal :- left(0)   goal(R,80) :- control(R)   goal(a,10)",
    );
    for gdl in compiled(&prover) {
        assert_eq!(gdl.audit(&prover, &[gdl.game().initial().as_state(); 32], 10, 0), Ok(32 * 5));
    }
}

/// The chances of a win and of a loss for the first role, and the mean length, under uniform play.
fn exact(game: &dyn Ruleset, state: State<'_>) -> [f64; 3] {
    let mut steps = Vec::new();
    game.moves(state, &mut steps).unwrap();
    if steps.is_empty() {
        let goal = game.goal(state, Role(0)).unwrap();
        return [f64::from(goal == Some(Goal::BEST)), f64::from(goal == Some(Goal::WORST)), 0.0];
    }
    let children = steps.iter().map(|&step| exact(game, game.successor(state, step).unwrap().as_state()));
    children.fold([0.0, 0.0, 1.0], |sum, child| std::array::from_fn(|at| sum[at] + child[at] / steps.len() as f64))
}

#[test]
fn tic_tac_toe_has_its_exact_frequencies_from_each_start() {
    const GAMES: u64 = 200_003;
    let gdl = load(TIC_TAC_TOE).compile(&Budget::default()).unwrap();
    let game = &**gdl.game();
    let mut starts = vec![game.initial()];
    while let Some(step) = game.named_moves(starts[starts.len() - 1].as_state()).unwrap().pop() {
        starts.push(game.successor(starts[starts.len() - 1].as_state(), step.0).unwrap());
    }
    let starts: Vec<_> = starts.iter().map(|start| start.as_state()).collect();
    assert!((exact(game, starts[0])[0] - 737.0 / 1260.0).abs() < 1e-12);
    for (&start, outcomes) in starts.iter().zip(play(&gdl, &starts, GAMES)) {
        assert_eq!((outcomes.finished, outcomes.points.iter().sum::<u64>()), (GAMES, 100 * GAMES));
        let found = [outcomes.wins, outcomes.losses, outcomes.steps].map(|count| count as f64 / GAMES as f64);
        // Four standard errors: a share's deviation is at most 0.5, and a length's 2.
        for ((found, exact), deviation) in found.into_iter().zip(exact(game, start)).zip([0.5, 0.5, 2.0]) {
            assert!((found - exact).abs() < 4.0 * deviation / (GAMES as f64).sqrt(), "{found} is not {exact}");
        }
    }
}

#[test]
fn each_of_many_moves_is_as_likely_as_the_others() {
    // 101 of 200 moves are legal, and each ends the game with its own goal.
    let moves: String = (0..=100).map(|n| format!("(init (open m{n})) (worth m{n} {n}) (spare s{n}) ")).collect();
    let gdl = load(&format!(
        "(role r) {moves} (<= (legal r ?m) (true (open ?m))) (<= (next (open ?s)) (spare ?s))
        (<= (next (got ?n)) (does r ?m) (worth ?m ?n)) (<= terminal (true (got ?n))) (<= (goal r ?n) (true (got ?n)))"
    ));
    let gdl = gdl.compile(&Budget::default()).unwrap();
    let mut counts = [0.0; 101];
    for outcomes in play(&gdl, &vec![gdl.game().initial().as_state(); 101 * 500], 1) {
        counts[outcomes.points[0] as usize] += 1.0;
    }
    let chi_squared: f64 = counts.iter().map(|count| (count - 500.0) * (count - 500.0) / 500.0).sum();
    assert!((55.0..160.0).contains(&chi_squared), "{chi_squared} with 100 degrees of freedom");
}

#[test]
fn a_game_without_end_is_given_up() {
    let gdl = load("(role r) (legal r wait) (init on) (<= (next on) (true on)) (<= terminal (true off)) (goal r 0)");
    let gdl = gdl.compile(&Budget::default()).unwrap();
    let outcomes = play(&gdl, &[gdl.game().initial().as_state()], 600).remove(0);
    assert_eq!((outcomes.finished, outcomes.unfinished, outcomes.steps), (0, 600, 600 * u64::from(MAX_PLAYOUT_STEPS)));
}

#[test]
fn grounding_stops_at_its_budget() {
    let indices: String = (0..40).map(|index| format!("(index {index}) ")).collect();
    let explosive = load(&format!(
        "(role r) {indices} (init (at 0)) (legal r go) (<= (next (at ?a)) (index ?a)) (goal r 0)
        (<= (big ?a ?b ?c ?d ?e ?f) (true (at ?a)) (true (at ?b)) (true (at ?c)) (true (at ?d)) (true (at ?e)) (true (at ?f)))
        (<= terminal (big ?a ?b ?c ?d ?e ?f) (not (big ?b ?c ?d ?e ?f ?a)))"
    ));
    let refusal = |time, bytes| explosive.compile(&Budget { time, bytes, ..Budget::default() }).err();
    assert!(matches!(refusal(Duration::MAX, 32 << 20), Some(NotCompiled::OutOfMemory(_))));
    assert!(matches!(refusal(Duration::from_millis(20), u64::MAX), Some(NotCompiled::OutOfTime(_))));
}

#[test]
fn a_position_outside_the_grounding_is_refused_by_name() {
    let prover = load(TIC_TAC_TOE);
    let error = prover.compile(&Budget::default()).unwrap().game().parse_position("(mark 1 1)").unwrap_err();
    assert!(error.to_string().contains("`(mark 1 1)` is never true"), "{error}");
    assert!(prover.game().parse_position("(mark 1 1)").is_ok());
}
