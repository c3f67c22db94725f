//! How an active job stands, which its watchers and the list of jobs see.

use plywood_limits::StopToken;
use plywood_proto::report_from_wire;
use plywood_proto::wire::analyze_event::Event;
use plywood_proto::wire::{self, AnalyzeEvent};
use tokio::time::Instant;

pub struct Standing {
    pub positions: u32,
    /// The first that is unfinished.
    pub place: u32,
    /// That position's iterations, and then its result if that cannot be stored.
    pub events: Vec<AnalyzeEvent>,
    /// Its latest progress.
    pub progress: Option<AnalyzeEvent>,
    pub is_cancelled: bool,
    /// For whatever runs its rules.
    pub stop: StopToken,
    /// When the job was taken up, and the results that it had then.
    since: (Instant, u32),
    /// Those that have finished since.
    results: u32,
}

impl Standing {
    pub fn new(place: u32, positions: u32) -> Self {
        let (events, since) = (Vec::new(), (Instant::now(), place));
        Self {
            positions,
            place,
            events,
            progress: None,
            is_cancelled: false,
            stop: StopToken::default(),
            since,
            results: 0,
        }
    }

    /// Takes in that results have been stored, and which position is now the first unfinished one.
    pub fn count(&mut self, results: usize, place: u32) {
        self.results += results as u32;
        if place != self.place {
            (self.place, self.events, self.progress) = (place, Vec::new(), None);
        }
    }

    /// Takes in results that were stored before the job was taken up, behind its first unfinished position.
    pub fn count_earlier(&mut self, results: usize) {
        self.since.1 += results as u32;
    }

    /// Fills in a job's estimates. The positions to come are taken to be like those so far.
    pub fn describe(&self, job: &mut wire::Job) {
        if let Some(AnalyzeEvent { event: Some(Event::Progress(report)), .. }) = &self.progress {
            job.progress = Some(wire::Report { workers: Vec::new(), ..report.clone() });
        }
        let first = job.progress.clone().map(report_from_wire);
        let share = first.as_ref().and_then(|first| first.share_done());
        let done = f64::from(self.results) + share.unwrap_or(0.0);
        let left = (f64::from(self.positions - self.since.1) - done).max(0.0);
        job.seconds_left = first.and_then(|first| Some(first.prospect?.time_left.as_secs_f64()));
        if done == 0.0 {
            return;
        }
        let own = job.seconds_left.unwrap_or(0.0);
        let elapsed = self.since.0.elapsed().as_secs_f64();
        let rest = if self.positions - self.since.1 > 1 { elapsed * left / done } else { 0.0 };
        // One hard position can outweigh all the others.
        let by_count = 1.0 - left / f64::from(self.positions);
        job.share_done = Some(share.filter(|_| own > rest).map_or(by_count, |share| share.min(by_count)));
        job.seconds_left = Some(rest.max(own));
    }
}
