//! The root of one analysis, with a machine and a thread of its own, since every event may run its rules.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use plywood_mesh::Links;
use plywood_proto::Request;
use plywood_search::{
    Action, Admission, AnalysisId, Checkpoint, Direction, Machine, Message, News, PeerId, PeerKind, Progress, Search,
    SearchError, SearchMessage,
};

use crate::budget::Budget;

pub enum Event {
    Message(PeerId, Message),
    Direction(Direction),
    Linked(PeerId, PeerKind),
    Lost(PeerId),
    /// The worker takes no further part.
    Absent(PeerId),
}

pub struct Root {
    id: AnalysisId,
    machine: Machine,
    request: Request,
    links: Links,
    budget: Budget,
    epoch: Instant,
    invited: BTreeSet<PeerId>,
    absent: BTreeSet<PeerId>,
}

impl Root {
    pub fn new(id: AnalysisId, machine: Machine, (request, budget): (Request, Budget), links: Links) -> Self {
        let (invited, absent) = Default::default();
        Self { id, machine, request, links, budget, epoch: Instant::now(), invited, absent }
    }

    /// Searches to the end. `tell` hears all the news but the last.
    pub fn run(
        mut self,
        (admission, search, past): (Admission, Search, Vec<Checkpoint>),
        events: &Receiver<Event>,
        tell: impl Fn(News),
    ) -> Result<Progress, SearchError> {
        let (budget, epoch) = (self.budget.clone(), self.epoch);
        let mut stepped = budget.step(|| self.machine.hold(admission, Ok(search), past, epoch.elapsed()));
        let reason = loop {
            if let Err(status) = stepped {
                break status.message().to_owned();
            }
            for action in self.machine.take_actions() {
                match action {
                    Action::Send(to, message) => self.links.send(to, message),
                    Action::Invite(invitation) => {
                        self.invited.insert(invitation.to);
                        self.links.send_open(invitation, &self.request);
                    }
                    Action::News(_, _, News::Finished(result)) => return result,
                    Action::News(_, _, news) => tell(news),
                    Action::Direct(..) => {}
                }
            }
            let wait = self.machine.deadline().map_or(Duration::MAX, |due| due.saturating_sub(epoch.elapsed()));
            stepped = match events.recv_timeout(wait) {
                Ok(event) => budget.step(|| self.take(event, epoch.elapsed())),
                Err(RecvTimeoutError::Timeout) => budget.step(|| self.machine.tick(epoch.elapsed())),
                Err(RecvTimeoutError::Disconnected) => break "the coordinator is ending".to_owned(),
            };
        };
        self.invited.iter().for_each(|&member| self.dismiss(member));
        Err(SearchError::Remote(reason))
    }

    fn take(&mut self, event: Event, now: Duration) {
        match event {
            Event::Message(from, _) if self.absent.contains(&from) => {}
            Event::Message(from, message) => self.machine.receive(from, message, now),
            Event::Direction(direction) => self.machine.follow(self.id, direction, now),
            Event::Linked(peer, kind) => self.machine.peer_linked(peer, kind, now),
            Event::Lost(peer) => self.machine.peer_lost(peer, now),
            Event::Absent(worker) => {
                self.absent.insert(worker);
                if self.invited.remove(&worker) {
                    self.dismiss(worker);
                    self.invited.iter().for_each(|&member| self.links.send_absence(member, self.id, worker));
                }
                self.machine.peer_lost(worker, now);
            }
        }
    }

    fn dismiss(&self, member: PeerId) {
        self.links.send(member, Message::Search(self.id, SearchMessage::Close(Duration::ZERO)));
    }
}
