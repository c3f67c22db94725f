//! The prover against answers worked out otherwise, and compiled code against the prover.

mod builtins;
mod checks;
mod compiled;
mod generated;
mod kif;
mod prover;
mod reading;

use plywood_gdl::{Gdl, Rules};

fn load(text: &str) -> Gdl {
    Rules::parse("test", text).and_then(Gdl::new).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}
