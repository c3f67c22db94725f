//! Generated code beside large tables. It is a process of its own, since it rearranges the address space.

use memmap2::MmapOptions;
use plywood_games::{Backend, Source, load};

#[test]
fn rules_compile_where_the_free_pages_are_further_apart_than_a_call_can_reach() {
    const PAGE: usize = 4096;
    let map = |bytes| MmapOptions::new().len(bytes).no_reserve_swap().map_anon().unwrap();
    let _filling: Vec<_> = (0..40_000).map(|_| map(PAGE)).collect();
    let (gaps, _tables): (Vec<_>, Vec<_>) = (0..16).map(|_| (map(4 * PAGE), map((3 << 30) + PAGE))).unzip();
    drop(gaps);
    let chess = load(&Source::bundled("chess").unwrap(), Backend::Compiler).unwrap();
    assert_eq!(chess.game().count_moves(chess.game().initial().as_state(), &mut Vec::new()), Ok(20));
}
