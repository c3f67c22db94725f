//! IDA* with a sweeper against IDA* without.

use std::sync::Arc;

use plywood_game::{Estimate, Fault, Knowledge, State};
use plywood_games::{Backend, Registry, Source, load};
use plywood_search::Depth;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::support::{Subject, options, table};

const TORUS: &str = r#"dimensions (4, 3)  pieces { tile "123456789AB" }
    layout { "1.23" "4567" "89AB" }  target { ".123" "4567" "89AB" }
    main = find any tile, pickup, orthogonal, try step else [rotate 180, repeat step, not step], points at empty, putdown."#;
const DEAD_ENDS: &str = r##"dimensions (4, 3)  pieces { tile "123456789A" }
    layout { "#1.2" "3456" "789A" }  target { "#.12" "3456" "789A" }
    main = find any tile, pickup, orthogonal, step, points at empty, putdown."##;

/// The same estimates, and nothing else.
struct Unswept(Arc<dyn Knowledge>);

impl Knowledge for Unswept {
    fn is_admissible(&self) -> bool {
        true
    }

    fn estimate(&self, state: State<'_>) -> Result<Estimate, Fault> {
        self.0.estimate(state)
    }
}

#[test]
fn a_sweep_changes_neither_bounds_nor_node_counts() {
    let cases = [
        ("15-puzzle", "manhattan"),
        ("24-puzzle", "linear-conflict"),
        ("8-puzzle", "pdb"),
        (TORUS, "pdb"),
        (DEAD_ENDS, "pdb"),
    ];
    for (rules, name) in cases {
        let source = Source::bundled(rules).unwrap_or(Source { name: "test.mg".to_owned(), text: rules.to_owned() });
        let loaded = load(&source, Backend::Compiler).unwrap();
        let knowledge = Registry::default().knowledge(&loaded, Some(name)).unwrap().advisor.knowledge;
        assert!(knowledge.sweeper().is_some());
        let plain = Subject::with(loaded.game().clone(), Arc::new(Unswept(knowledge.clone())));
        let swept = Subject::with(loaded.game().clone(), knowledge);
        for seed in 0..10 {
            let record = plain.random_record(20 + 15 * seed, &mut SmallRng::seed_from_u64(seed as u64));
            let depth = Depth::new(u32::from(plain.advisor.knowledge.estimate(record.state()).unwrap().moves) + 6);
            let with_table = options(|options| options.limits.depth = Some(depth));
            let without =
                options(|options| (options.table, options.history, options.limits.depth) = (None, false, Some(depth)));
            let [expected, found] = [&plain, &swept].map(|subject| subject.search(&record, without, &table()));
            assert_eq!(
                (&found.verdict, found.work().nodes),
                (&expected.verdict, expected.work().nodes),
                "{name} {seed}"
            );
            assert_eq!(swept.search(&record, with_table, &table()).verdict.plies, expected.verdict.plies);
        }
    }
}
