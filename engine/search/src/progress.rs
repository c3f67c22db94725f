//! An analysis so far.

use std::time::Duration;

use plywood_game::Fault;

use crate::algorithm::Findings;
use crate::work::Searcher;
use crate::{Report, Timeline, Work};

/// An analysis so far. Naming its moves is slow, so that is left to [`Progress::report`].
pub struct Progress {
    pub(crate) findings: Findings,
    pub(crate) searchers: Vec<(Searcher, Work)>,
    pub(crate) timelines: Vec<Timeline>,
    pub(crate) elapsed: Duration,
    pub(crate) critical_path: Option<u64>,
}

impl Progress {
    /// Names the moves.
    pub fn report(self) -> Result<Report, Fault> {
        let workers = self.searchers.iter().map(|&(searcher, work)| (searcher.to_string(), work)).collect();
        let Self { elapsed, timelines, critical_path, findings, .. } = self;
        Ok(Report { elapsed, timelines, workers, critical_path, ..findings()? })
    }
}
