//! Files that release 0.1 wrote. Those in `tests/stored` must never be written again by a later release.

#[path = "../support/stored.rs"]
mod files;

use std::path::Path;

use files::{copy_of, open_all, succeeded};
use serde_json::{Value, json};

use crate::support::plywood;

#[test]
fn every_format_opens_whole() {
    let results = open_all(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored")));
    let summary = results.iter().map(|it| json!([it["outcome"], it["score"], it["moves"].as_array().unwrap().len()]));
    assert_eq!(Value::from_iter(summary), json!([["draw", 0, 9], ["win", 18, 0]]));
}

#[test]
fn a_pattern_cache_is_used_as_it_is() {
    let cache = copy_of(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/cache")));
    let solved = plywood("analyze tiles.mg", &[]).current_dir(cache.path()).env("PLYWOOD_CACHE", ".").output().unwrap();
    let solved = succeeded(solved.into());
    assert!(
        solved.stdout.contains("solved in 55 moves, proven") && !solved.stderr.contains("building"),
        "{}",
        solved.stderr
    );
}
