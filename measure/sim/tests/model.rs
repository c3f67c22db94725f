//! The model's parameters do what they say. All times here are virtual.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::Duration;

use plywood_game::Record;
use plywood_games::{Backend, Registry, Source, load};
use plywood_search::{Depth, Options, Report, Search, Timeline};
use plywood_sim::{Failure, Model, Schedule, SimulationError, Simulator, Speed};

/// The 15-puzzle below its solution, whose work hardly depends on the schedule.
fn simulate(schedule: &Schedule, change: impl FnOnce(&mut Model)) -> Result<Report, SimulationError> {
    let loaded = load(&Source::bundled("15-puzzle").unwrap(), Backend::Compiler).unwrap();
    let knowledge = Registry::default().knowledge(&loaded, Some("manhattan")).unwrap().advisor;
    let record = Record::read(&**loaded.game(), Some("13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6"), &[]).unwrap();
    let (mut options, mut model) = (Options::default(), Model::default());
    (options.limits.depth, model.node_time) = (Some(Depth::new(51)), Duration::from_micros(2));
    change(&mut model);
    let search = Search::new(loaded.game().clone(), knowledge, record, options).unwrap();
    Simulator::new(model, 1 << 18).analyze(&search, schedule, &mut |_| ControlFlow::Continue(()))
}

fn on(processors: usize, seed: u64) -> Schedule {
    Schedule::new(NonZero::new(processors).unwrap(), seed)
}

#[test]
fn a_seed_replays_its_run() {
    let run = |seed| simulate(&on(8, seed), |model| model.table_servers = 1).unwrap();
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn every_cost_shows_in_the_virtual_time() {
    let elapsed = |change: fn(&mut Model)| simulate(&on(8, 1), change).unwrap().elapsed;
    let usual = elapsed(|_| {});
    let dearer: [fn(&mut Model); 6] = [
        |model| model.latency *= 50,
        |model| model.jitter *= 2000,
        |model| model.bandwidth = "1Mbit/s".parse().unwrap(),
        |model| model.message_time *= 20,
        |model| model.entry_time *= 10_000,
        |model| model.speeds = vec![Speed::new(0.5).unwrap()],
    ];
    for (index, change) in dearer.into_iter().enumerate() {
        assert!(elapsed(change) > usual.mul_f64(1.3), "change {index}");
    }
}

#[test]
fn a_table_server_that_cannot_keep_up_drops_entries() {
    let shared_hits = |speed| {
        let change = |model: &mut Model| {
            (model.table_servers, model.server_speed, model.server_queue) = (1, Speed::new(speed).unwrap(), 1)
        };
        simulate(&on(8, 1), change).unwrap().work().shared_hits
    };
    assert!(2 * shared_hits(0.001) < shared_hits(1.0));
}

#[test]
fn a_worker_at_a_quarter_of_the_speed_still_helps() {
    let elapsed = |processors| {
        let speeds = [1.0, 1.0, 0.25].map(|speed| Speed::new(speed).unwrap()).to_vec();
        simulate(&on(processors, 1), |model| model.speeds = speeds).unwrap().elapsed
    };
    assert!(elapsed(3) < elapsed(2));
}

#[test]
fn the_time_is_accounted_for() {
    let report = simulate(&on(7, 1), |model| model.processors_per_machine = NonZero::new(3).unwrap()).unwrap();
    let (work, all) = (report.work(), report.elapsed * 7);
    assert_eq!((report.workers.len(), report.timelines.len()), (3, 7));
    assert!(work.busy >= Duration::from_micros(2 * work.nodes) && work.busy + work.synchronising <= all);
    let percents: u32 =
        report.timelines.iter().flat_map(|timeline| &timeline.0).map(|&percent| u32::from(percent)).sum();
    let drawn = f64::from(percents) / f64::from(100 * 7 * Timeline::SLICES);
    assert!((drawn - work.busy.div_duration_f64(all)).abs() < 0.02);
}

#[test]
fn a_restarted_coordinator_does_not_search_finished_work_again() {
    let usual = simulate(&on(2, 1), |_| {}).unwrap();
    let mut schedule = on(2, 1);
    schedule
        .failures
        .push((usual.elapsed.mul_f64(0.9), Failure::Crash { machine: 0, downtime: Some(Duration::from_secs(1)) }));
    let resumed = simulate(&schedule, |_| {}).unwrap();
    assert_eq!((resumed.verdict, &resumed.workers.last().unwrap().0[..]), (usual.verdict.clone(), "before-restart"));
    assert!(resumed.workers.iter().rev().skip(1).map(|worker| worker.1.nodes).sum::<u64>() < usual.work().nodes / 2);
}

#[test]
fn with_every_worker_gone_the_run_ends_in_an_error() {
    let mut schedule = on(1, 1);
    schedule.failures.push((Duration::from_millis(3), Failure::Crash { machine: 1, downtime: None }));
    assert!(matches!(simulate(&schedule, |_| {}), Err(SimulationError::Stalled)));
}

#[test]
fn a_check_in_waits_for_its_machines_lock() {
    let elapsed = |each: usize| {
        let change = |model: &mut Model| {
            (model.processors_per_machine, model.check_in_time) =
                (NonZero::new(each).unwrap(), Duration::from_micros(500))
        };
        simulate(&on(8, 1), change).unwrap().elapsed
    };
    assert!(elapsed(8) > elapsed(1).mul_f64(1.5), "{:?}, {:?}", elapsed(8), elapsed(1));
}

#[test]
fn no_run_is_shorter_than_its_critical_path() {
    for (processors, each) in [(2, 1), (16, 1), (32, 32)] {
        let change = |model: &mut Model| model.processors_per_machine = NonZero::new(each).unwrap();
        let report = simulate(&on(processors, 1), change).unwrap();
        let path = report.critical_path.unwrap();
        assert!(Duration::from_micros(2 * path) <= report.elapsed, "{processors} processors");
        assert!(path > 51 && 16 * path < report.work().nodes, "{processors} processors: {path}");
    }
}
