//! The solver's shortcuts against the search without them: endgame knowledge, and folded symmetries.

use std::sync::Arc;

use plywood_game::{NoKnowledge, Record};
use plywood_games::Source;
use plywood_search::{Algorithm, Depth, Options, Report};
use plywood_table::Table;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::support::schedules::Schedules;
use crate::support::{Subject, options};

fn solving() -> Options {
    options(|options| options.solve = true)
}

fn search(subject: &Subject, record: &Record, options: Options) -> Report {
    subject.search(record, options, &Arc::new(Table::new(4 << 20).unwrap()))
}

/// Plain alpha-beta to the end.
fn plain_score(subject: &Subject, record: &Record) -> i32 {
    let blind = Subject::with(subject.game.clone(), Arc::new(NoKnowledge));
    let mut plain = solving();
    (plain.algorithm, plain.deepening) = (Algorithm::ALPHA_BETA, false);
    search(&blind, record, plain).verdict.score
}

#[test]
fn endgame_knowledge_changes_no_value() {
    for (game, plies, seeds) in [
        ("connect-four", [22, 23], 150),
        ("connect-four", [17, 18], 10),
        ("othello", [48, 49], 15),
        ("othello", [55, 56], 200),
    ] {
        let subject = Subject::new(game);
        let derived = subject.advisor.derivation.as_ref().unwrap().derive(subject.game.initial().as_state());
        assert!(subject.advisor.knowledge.endgame().is_some() || derived.endgame.is_some());
        for seed in 0..seeds {
            let record = subject.careful_record(plies[seed as usize % 2], &mut SmallRng::seed_from_u64(seed));
            assert_eq!(
                search(&subject, &record, solving()).verdict.score,
                plain_score(&subject, &record),
                "{game}, seed {seed}"
            );
        }
    }
}

#[test]
fn endgame_knowledge_is_for_the_very_rules_that_it_is_true_of() {
    let rules = Source::bundled("othello").unwrap().text;
    let has_facts = |rules: String| Subject::new(&rules).advisor.knowledge.endgame().is_some();
    assert!(has_facts(rules.replace("bracket", "sandwich").replace("disc", "counter")));
    assert!(!has_facts(rules.replace("repeat 1 or more", "repeat 2 or more")));
}

#[test]
fn bounds_from_lines_are_not_used_where_discs_float_or_a_line_is_complete() {
    let subject = Subject::new(&Source::bundled("connect-four").unwrap().text.replace("notation \"columns\"", ""));
    for position in
        ["XXX..../......./OXOXOXO/OXOXOXO/XOXOXOX/XOXOOOX red", "......./......./......./......./OO.OO../XXXX... red"]
    {
        let derived = subject.advisor.derivation.as_ref().unwrap().derive(subject.record(position, "").state());
        assert!(derived.endgame.is_none(), "{position}");
    }
}

#[test]
fn folding_saves_nodes_and_changes_no_value() {
    let rules = "dimensions (5, 4) pieces { disc 'X' 'O' } symmetries { columns }
        main = find empty field, not [south, step, points at empty field], replace by own disc, try [test line, win].
        line = find own disc, either north or northeast or east or southeast, repeat 3 times [step, points at own disc].
        no moves = draw.";
    let rules = |line: &str| rules.replace("3 times", line);
    for (rules, depth) in [(rules("3 times"), 20), (rules("2 times"), 20)] {
        let [folded, plain] = [&rules, &rules.replace("symmetries { columns }", "")].map(|rules| Subject::new(rules));
        let options = options(|options| options.limits.depth = Some(Depth::new(depth)));
        let [with, without] =
            [&folded, &plain].map(|subject| search(subject, &Record::new(subject.game.initial()), options));
        assert_eq!((with.verdict.score, with.verdict.outcome), (without.verdict.score, without.verdict.outcome));
        assert!(with.work().nodes < without.work().nodes);
        let context = folded.set_up(&Record::new(folded.game.initial()), options);
        let spread = Schedules::default().analyze(&context, &mut SmallRng::seed_from_u64(1));
        assert_eq!(spread.verdict.score, without.verdict.score);
    }
}
