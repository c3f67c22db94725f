//! Generated rulesheets whose goals add up to 100 at all but a few ends, against backward induction.

use std::cmp::Reverse;

use plywood_game::{GoalSum, Record, Role};
use plywood_search::{Algorithm, Claim, Verdict};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::failures::for_each_seed;
use crate::support::{Subject, options, table};

const RULES: &str = "(role p0) (role p1) (init (at 0))
    (<= (legal ?r (go ?k)) (true (at ?n)) (turn ?n ?r) (edge ?n ?k))
    (<= (legal ?r wait) (role ?r) (true (at ?n)) (not (turn ?n ?r)))
    (<= (next (at ?k)) (does ?r (go ?k)))
    (<= terminal (true (at ?n)) (pays ?n ?a ?b))
    (<= (goal p0 ?a) (true (at ?n)) (pays ?n ?a ?b))
    (<= (goal p1 ?b) (true (at ?n)) (pays ?n ?a ?b))";

enum Node {
    End([u8; 2]),
    Turn(usize, Vec<usize>),
}

/// A long line with ways out at each step, so that random games seldom get to its last end.
struct Ladder(Vec<Node>);

impl Ladder {
    fn new(last: [u8; 2], random: &mut SmallRng) -> Self {
        let (steps, mut nodes) = (random.random_range(8..14), Vec::new());
        for step in 0..steps {
            nodes.push(Node::Turn(random.random_range(0..2), (1..=3).map(|child| 3 * step + child).collect()));
            nodes.extend([(); 2].map(|()| 10 * random.random_range(2..=8)).map(|own| Node::End([own, 100 - own])));
        }
        nodes.push(Node::End(last));
        Self(nodes)
    }

    fn rulesheet(&self) -> String {
        let facts = self.0.iter().enumerate().map(|(index, node)| match node {
            Node::End([first, second]) => format!("(pays {index} {first} {second})"),
            Node::Turn(role, children) => children
                .iter()
                .fold(format!("(turn {index} p{role})"), |text, child| format!("{text} (edge {index} {child})")),
        });
        facts.chain([RULES.to_owned()]).collect::<Vec<_>>().join("\n")
    }

    fn end<Key: Ord>(&self, node: usize, appeal: &impl Fn(usize, [u8; 2]) -> Key) -> [u8; 2] {
        match &self.0[node] {
            Node::End(goals) => *goals,
            Node::Turn(role, children) => {
                children.iter().map(|&child| self.end(child, appeal)).max_by_key(|&goals| appeal(*role, goals)).unwrap()
            }
        }
    }

    fn max_n(&self) -> Vec<u8> {
        self.end(0, &|role, goals| (goals[role], Reverse(goals[1 - role]))).to_vec()
    }

    /// The most of `worth` that the first role can make sure of.
    fn guarantee(&self, worth: fn([u8; 2]) -> i32) -> i32 {
        worth(self.end(0, &|role, goals| if role == 0 { worth(goals) } else { -worth(goals) }))
    }
}

fn goals(verdict: &Verdict) -> Option<Vec<u8>> {
    verdict.goals.as_ref().map(|goals| goals.iter().map(|goal| goal.points()).collect())
}

#[test]
fn every_algorithm_proves_what_it_claims() {
    for_each_seed(24, |seed, random, schedules| {
        let last = [[90, 90], [70, 30], [100, 85], [10, 5]][seed % 4];
        let (ladder, is_constant) = (Ladder::new(last, random), last[0] + last[1] == 100);
        let subject = Subject::new(&ladder.rulesheet());
        let record = Record::new(subject.game.initial());
        for algorithm in [
            Algorithm::AUTO,
            Algorithm::ALPHA_BETA,
            Algorithm::MTDF,
            Algorithm::MAX_N,
            Algorithm::PARANOID,
            Algorithm::PROOF_NUMBER,
            Algorithm::MONTE_CARLO,
        ] {
            let options = options(|it| (it.algorithm, it.role, it.solve) = (algorithm, Some(Role(0)), true));
            let verdict = schedules.analyze(&subject.set_up(&record, options), random).verdict;
            let expected = match algorithm {
                Algorithm::PARANOID => Claim::Guaranteed,
                _ if is_constant => Claim::Minimax,
                Algorithm::AUTO | Algorithm::MAX_N | Algorithm::MONTE_CARLO => Claim::MaxN,
                _ if verdict.outcome.is_none() => {
                    assert_eq!(verdict.claim, None);
                    continue;
                }
                _ => Claim::Guaranteed,
            };
            assert_eq!(verdict.claim, Some(expected), "{algorithm:?}");
            if algorithm == Algorithm::PROOF_NUMBER {
                assert_eq!(verdict.score, ladder.guarantee(|[own, other]| i32::from(own) - i32::from(other)).signum());
            } else if expected == Claim::Guaranteed {
                assert_eq!(verdict.score, ladder.guarantee(|goals| goals[0].into()), "{algorithm:?}");
            } else {
                assert_eq!(goals(&verdict), Some(ladder.max_n()), "{algorithm:?}");
            }
        }
    });
}

/// Whoever leaves the line gets less than by going on, so every search has to go to its last end.
#[test]
fn auto_changes_to_max_n_when_it_meets_another_sum() {
    for_each_seed(60, |seed, random, schedules| {
        let mut ladder = Ladder::new([60, 50], random);
        for step in 0..ladder.0.len() / 3 {
            let Node::Turn(role, _) = ladder.0[3 * step] else { unreachable!() };
            (1..=2).for_each(|exit| ladder.0[3 * step + exit] = Node::End([[20, 80], [80, 20]][role]));
        }
        let subject = Subject::new(&ladder.rulesheet());
        let (record, table) = (Record::new(subject.game.initial()), table());
        let solving = |algorithm| {
            options(|it| (it.algorithm, it.solve, it.prove_sum, it.all_moves) = (algorithm, true, false, seed % 3 == 0))
        };
        // Neither its own entries nor those of a search that went past the end may hide it.
        subject.search(&record, solving(Algorithm::ALPHA_BETA), &table);
        let alone = [(); 2].map(|()| subject.search(&record, solving(Algorithm::AUTO), &table).verdict);
        let shared = schedules.analyze(&subject.set_up(&record, solving(Algorithm::AUTO)), random).verdict;
        for verdict in alone.into_iter().chain([shared]) {
            assert_eq!((verdict.claim, goals(&verdict)), (Some(Claim::MaxN), Some(vec![60, 50])));
        }
    });
}

/// Too many states to visit, so only induction can prove the sum. Each flaw gives some end another.
#[test]
fn induction_proves_a_sum_only_where_it_is_constant() {
    let sheet = plywood_games::Source::bundled("connect-four-kif").unwrap().text;
    let sum = |more: &str| {
        let game = Subject::new(&format!("{sheet} {more}")).game;
        game.goal_sum(game.initial().as_state())
    };
    assert_eq!(sum(""), GoalSum::Constant(100));
    let rare = "(<= rare (true (cell 1 6 red)) (true (cell 2 6 red)) (true (cell 6 6 yellow)) (true (cell 7 6 yellow))
        (not (filled 3 1)) (not (filled 4 1)) (not (filled 5 1)))";
    assert_eq!(sum(&format!("{rare} (<= terminal rare)")), GoalSum::Constant(100));
    for flaw in [
        "(<= terminal rare) (<= (goal red 70) rare)",
        "(<= (line red) rare) (<= (line yellow) rare)",
        "(<= (next (control ?role)) (role ?role) rare)",
    ] {
        assert_eq!(sum(&format!("{rare} {flaw}")), GoalSum::Unknown, "{flaw}");
    }
}

/// Play from the start never gives both roles control. From here it does, and both can complete a line at once.
#[test]
fn a_position_that_breaks_an_invariant_is_not_covered_by_its_proof() {
    let subject = Subject::new("tic-tac-toe-kif");
    let board = "(cell 1 1 x) (cell 1 2 x) (cell 1 3 b) (cell 2 1 o) (cell 2 2 o) (cell 2 3 b) (control x)";
    let sum = |position: &str| subject.game.goal_sum(subject.record(position, "").state());
    assert_eq!((sum(board), sum(&format!("{board} (control o)"))), (GoalSum::Constant(100), GoalSum::Varies));
    let record = subject.random_record(1, &mut SmallRng::seed_from_u64(0));
    assert_eq!(subject.search(&record, options(|it| it.solve = true), &table()).verdict.claim, Some(Claim::Minimax));
}
