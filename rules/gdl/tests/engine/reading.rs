//! The parsers on any text, and conversions between the notations.

use plywood_game::{Leaves, Role, perft};
use plywood_gdl::{Gdl, Notation, Rules};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::load;

const TIC_TAC_TOE: [&str; 3] = [
    include_str!("../../../games/rules/tic-tac-toe-kif.kif"),
    include_str!("../../../games/rules/tic-tac-toe-infix.gdl"),
    include_str!("../../../games/rules/tic-tac-toe-epilog.hrf"),
];

pub fn leaves(text: &str, depth: u8) -> u64 {
    let gdl = load(text);
    perft(&**gdl.game(), gdl.game().initial().as_state(), depth, Leaves::Counted).unwrap()
}

#[test]
fn every_conversion_is_the_same_game_and_prints_as_itself() {
    for rules in TIC_TAC_TOE.map(|text| Rules::parse("test", text).unwrap()) {
        for (to, scramble) in
            [Notation::Kif, Notation::Infix, rules.notation()].into_iter().zip([None, Some(1), Some(2)])
        {
            let conversion = rules.convert(to, scramble).unwrap();
            let (text, converted) = (conversion.text(), load(conversion.text()));
            assert_eq!((converted.rules().notation(), leaves(text, 6)), (to, 54_720), "{text}");
            assert_eq!(text.contains("mark"), scramble.is_none(), "{text}");
            assert_eq!(converted.rules().convert(to, None).unwrap().text(), text);
            let original = Gdl::new(rules.clone()).unwrap();
            let [before, after] =
                [original, converted].map(|it| it.game().choices(it.game().initial().as_state(), Role(0)).unwrap());
            for name in before {
                let translated = conversion.translate(&name).unwrap();
                assert!(after.contains(&translated));
                assert_eq!(conversion.restore(&translated), Some(name));
            }
        }
    }
}

#[test]
fn names_that_a_notation_lacks_stay_distinct() {
    let kif = "(role R) (<= (legal r ?a-b) (m ?A-B)) (m a-b) (m a_b) (m A_B) (m +) (m \"+\") (m (a_b)) (m 007) (m 7)";
    let infix = "role(r) legal(r,p(Ab,AB)) :- m(Ab,_) & m(AB,_)  m(aB,1) m(ab,2) m(\"a b\",3) m(rOLE,4)";
    for (text, to, moves) in [(kif, Notation::Infix, 7), (infix, Notation::Kif, 16)] {
        let conversion = Rules::parse("test", text).unwrap().convert(to, None).unwrap();
        assert_eq!((leaves(text, 1), leaves(conversion.text(), 1)), (moves, moves), "{}", conversion.text());
    }
}

/// Text is read and plays, or is refused at a place in it.
fn read(text: &str) {
    match Rules::parse("any", text).and_then(Gdl::new) {
        Err(errors) => assert!(errors.0.iter().all(|error| error.line <= 1 + text.matches('\n').count())),
        Ok(gdl) => {
            let printed = gdl.rules().convert(gdl.rules().notation(), None).unwrap_or_else(|it| panic!("{it}\n{text}"));
            let count = |gdl: &Gdl| perft(&**gdl.game(), gdl.game().initial().as_state(), 2, Leaves::Counted);
            assert_eq!(count(&gdl), count(&load(printed.text())), "{text}");
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_read_or_refused(text in r"(\(|\)| |\n|<=|\?x|role|not|or|:-|::|==>|&|~|\||,|X|a|1|\[|\]|!|if\(|evaluate\(|:=|;|%|é|\PC){0,40}") {
        read(&text);
    }

    #[test]
    fn a_damaged_rulesheet_is_read_or_refused(
        notation in 0..3usize,
        edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index, bool)>(), 1..4),
    ) {
        let mut words: Vec<_> = TIC_TAC_TOE[notation].split_inclusive([' ', '\n', ',', '(', ')']).collect();
        for (place, other, removes) in edits {
            let place = place.index(words.len());
            words[place] = if removes { "" } else { words[other.index(words.len())] };
        }
        read(&words.concat());
    }
}
