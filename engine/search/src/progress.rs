//! An analysis so far.

use plywood_game::Fault;

use crate::Report;
use crate::algorithm::Findings;

/// An analysis so far. Naming its moves is slow, so that is left to [`Progress::report`].
pub struct Progress {
    pub(crate) findings: Findings,
    /// All but the verdicts and the depth.
    pub(crate) figures: Report,
}

impl Progress {
    /// Names the moves.
    pub fn report(self) -> Result<Report, Fault> {
        let Report { verdict, moves, depth, .. } = (self.findings)()?;
        Ok(Report { verdict, moves, depth, ..self.figures })
    }
}

impl From<Report> for Progress {
    fn from(report: Report) -> Self {
        Self { figures: report.clone(), findings: Box::new(|| Ok(report)) }
    }
}
