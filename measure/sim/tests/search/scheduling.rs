//! Many positions and several users on one cluster. Every time here is virtual.

use std::time::Duration;

use plywood_search::{Options, Report, Search};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::support::lab::{Lab, NODE_TIME};
use crate::support::{Subject, options};

fn othello(seed: u64, options: Options) -> Search {
    let subject = Subject::new("othello");
    subject.set_up(&subject.random_record(20, &mut SmallRng::seed_from_u64(seed)), options)
}

fn searchers(report: &Report) -> usize {
    report.workers.iter().filter(|(_, work)| work.nodes > 0).count()
}

#[test]
fn a_batch_keeps_the_cluster_busy_and_its_long_position_gets_help() {
    let (subject, mut random) = (Subject::new("othello"), SmallRng::seed_from_u64(1));
    let empties = (0..300).map(|place| if place == 150 { 18 } else { 6 + place % 5 });
    let records = empties.map(|empties| subject.random_record(60 - empties, &mut random));
    let batch = Vec::from_iter(records.map(|record| subject.set_up(&record, Options::solving())));
    let results = Lab::default().run([8, 2], &[&batch]);
    let (nodes, end) = (results.iter().map(|it| it.0.work().nodes).sum::<u64>(), results.iter().map(|it| it.1).max());
    let busy = (NODE_TIME * nodes as u32).div_duration_f64(16 * end.unwrap());
    assert!(busy > 0.7, "{busy}");
    let (helpers, alone) = (searchers(&results[150].0), results.iter().filter(|it| searchers(&it.0) == 1).count());
    assert!(helpers > 2 && alone > 250, "{helpers} {alone}");
}

#[test]
fn users_search_at_once_on_their_own_machines() {
    let [first, second] = [1, 2].map(|seed| [othello(seed, Options::for_time(Duration::from_secs(2)))]);
    for (report, at) in Lab::default().run([4, 2], &[&first, &second]) {
        assert!(at < Duration::from_millis(2100) && searchers(&report) == 2, "{at:?} {:?}", report.workers);
    }
}

#[test]
fn a_time_limit_leaves_out_the_time_without_a_processor() {
    let limit = Duration::from_secs(2);
    let [first, second, third] = [1, 2, 3].map(|seed| [othello(seed, Options::for_time(limit))]);
    for (report, at) in Lab::default().run([1, 1], &[&first, &second, &third]) {
        let searched = NODE_TIME * report.work().nodes as u32;
        assert!(at > 2 * limit && searched > limit * 9 / 10 && searched < limit * 11 / 10, "{at:?} {searched:?}");
    }
}

#[test]
fn each_position_with_a_time_limit_gets_the_whole_cluster() {
    let batch = [1, 2, 3].map(|seed| othello(seed, Options::for_time(Duration::from_secs(1))));
    assert!(Lab::default().run([3, 1], &[&batch]).iter().all(|(report, _)| searchers(report) == 3));
}

#[test]
fn a_machine_that_leaves_a_crew_hands_its_jobs_to_those_that_stay() {
    let exact = options(|it| (*it, it.reproducible) = (Options::to_depth(9), true));
    let searches = [1, 2, 3].map(|seed| [othello(seed, exact)]);
    let mut lab = Lab::default();
    let results = lab.run([4, 1], &searches.each_ref().map(|it| &it[..]));
    for ([search], (report, _)) in searches.iter().zip(&results) {
        assert_eq!(report.verdict.score, Lab::default().run_one([1, 1], search).0.verdict.score);
    }
    assert!(lab.offers > 0);
}

#[test]
fn machines_that_a_search_cannot_use_stay_out_of_its_way() {
    let search = othello(1, Options::to_depth(7));
    let [few, many] = [64, 512].map(|machines| Lab::default().run_one([machines, 1], &search).0);
    assert!(many.elapsed < few.elapsed * 5 / 4 && searchers(&many) <= 128, "{:?} {:?}", few.elapsed, many.elapsed);
    assert_eq!(many.timelines.len(), 512);
}
