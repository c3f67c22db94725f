//! The messages about an analysis.

use super::{Analysis, Role, Site};
use crate::node::Solved;
use crate::sharing::adopt;
use crate::{JobResult, PeerId, SearchError, SearchMessage, Searcher};

impl Analysis {
    pub fn receive(&mut self, from: PeerId, message: SearchMessage, site: &mut Site) {
        match message {
            SearchMessage::Steal(leases) => self.hold(leases, site),
            SearchMessage::Grant(order) => self.accept(from, order, site),
            SearchMessage::Refuse => self.thief.refused(from, site.now),
            SearchMessage::Decline(job) if self.tree.is_stolen_by(job, from) => self.tree.take_back(job),
            SearchMessage::Decline(_) => {}
            SearchMessage::Result(JobResult { job, value, line, nodes, prospect, entries, leases }) => {
                self.hold(leases, site);
                if self.tree.is_stolen_by(job, from) {
                    adopt(&site.table, &entries);
                    let solved = Solved { value, line, nodes, prospect };
                    if let Some(child) = self.tree.fingerprint(job) {
                        self.record(Some(child), &solved, site);
                    }
                    self.tree.finish(job, solved);
                }
            }
            SearchMessage::Cancel(job) => {
                self.tree.stolen_from(from, job).into_iter().for_each(|job| self.tree.cancel(job))
            }
            SearchMessage::Retarget(job, window) => {
                self.tree.stolen_from(from, job).into_iter().for_each(|job| self.tree.retarget(job, window));
            }
            SearchMessage::History(gains) => self.history.add(&gains),
            SearchMessage::Counts(news) => self.take_counts(news),
            SearchMessage::Summary(summary) => self.take_summary(Searcher::Peer(from), summary, site),
            SearchMessage::Work { work, timelines } => {
                if let Role::Home(home) = &mut self.role {
                    home.take_report(from, work, timelines, site.now);
                }
            }
            SearchMessage::Paused(is_paused) if self.home() == Some(from) => self.set_paused(is_paused, site),
            SearchMessage::Paused(_) => {}
            SearchMessage::Close(elapsed) => {
                if self.home() == Some(from) {
                    self.send_summary(site);
                    let timelines = self.ledger.close(elapsed, site.now);
                    self.report(Some(timelines), site);
                    self.is_over = true;
                }
            }
            SearchMessage::Fault(fault) => self.fail(fault.into(), site),
            SearchMessage::Failed(reason) => self.fail(SearchError::Remote(reason), site),
        }
    }
}
