//! The machines that run one batch's trials, and the positions that wait for them.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::host::Host;
use crate::{AnalysisId, Crew, Message, Payload, PeerId, Place, TrialMessage};

/// A tester is sent about this much work ahead, so that it does not wait for the network between quick positions.
const LEAD: Duration = Duration::from_millis(8);
const MOST_AHEAD: usize = 128;

#[derive(Default)]
struct Tester {
    /// It has compiled the game.
    is_ready: bool,
    seats: usize,
    out: BTreeMap<Place, Payload>,
    /// The seats and the patience that it knows of.
    told: (usize, Duration),
}

pub(super) struct Testers {
    pub id: AnalysisId,
    pub unstarted: BTreeMap<Place, Payload>,
    /// How long a trial may last.
    pub patience: Duration,
    testers: BTreeMap<PeerId, Tester>,
    /// Of the last few trials.
    mean_time: Option<Duration>,
}

impl Testers {
    pub fn new(id: AnalysisId) -> Self {
        let (unstarted, testers) = Default::default();
        Self { id, unstarted, patience: Duration::ZERO, testers, mean_time: None }
    }

    pub fn out(&self) -> impl Iterator<Item = Place> {
        self.testers.values().flat_map(|tester| tester.out.keys().copied())
    }

    /// The seats that are in use.
    pub fn crew(&self) -> Crew {
        self.testers.iter().map(|(&peer, tester)| (peer, tester.seats.min(tester.out.len()))).collect()
    }

    /// Gives the machines that have to be invited.
    pub fn seat(&mut self, crew: &Crew, host: &mut Host) -> Vec<PeerId> {
        let newcomers = Vec::from_iter(crew.iter().map(|it| it.0).filter(|peer| !self.testers.contains_key(peer)));
        self.testers.extend(newcomers.iter().map(|&peer| (peer, Tester::default())));
        self.testers.iter_mut().for_each(|(&peer, tester)| tester.seats = crew.on(peer));
        Vec::from_iter(self.testers.keys().copied()).into_iter().for_each(|peer| self.top_up(peer, host));
        newcomers
    }

    /// Takes a position back from its tester. `None` if it is not that tester's.
    pub fn take_back(&mut self, from: PeerId, place: Place) -> Option<Payload> {
        self.testers.get_mut(&from)?.out.remove(&place)
    }

    pub fn observe(&mut self, time: Duration) {
        self.mean_time = Some(self.mean_time.map_or(time, |mean| (mean * 31 + time) / 32));
    }

    pub fn hear_from(&mut self, peer: PeerId, host: &mut Host) {
        self.testers.get_mut(&peer).into_iter().for_each(|tester| tester.is_ready = true);
        self.top_up(peer, host);
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.unstarted.extend(self.testers.remove(&peer).into_iter().flat_map(|tester| tester.out));
    }

    /// Drops every position but one.
    pub fn keep_only(&mut self, kept: Option<Place>) {
        let each = self.testers.values_mut().map(|tester| &mut tester.out).chain([&mut self.unstarted]);
        each.for_each(|positions| positions.retain(|&place, _| Some(place) == kept));
    }

    /// Ends the trials. Those that were under way are unstarted again.
    pub fn dismiss(&mut self, host: &mut Host) {
        while let Some(&peer) = self.testers.keys().next() {
            self.release(peer, host);
        }
    }

    /// The same for one machine.
    pub fn release(&mut self, peer: PeerId, host: &mut Host) {
        host.send(peer, Message::Trials(self.id, TrialMessage::Close));
        self.forget(peer);
    }

    fn top_up(&mut self, peer: PeerId, host: &mut Host) {
        let seats: usize = self.testers.values().map(|tester| tester.seats).sum();
        let Some(tester) = self.testers.get_mut(&peer).filter(|tester| tester.is_ready) else { return };
        // Toward the end, a position that waits on one machine could have started on another.
        let fair = self.unstarted.len() / (2 * seats.max(1));
        let ahead = self.mean_time.map_or(0, |mean| LEAD.div_duration_f64(mean) as usize).min(MOST_AHEAD).min(fair);
        let lacking = (tester.seats * (1 + ahead)).saturating_sub(tester.out.len());
        let positions = Vec::from_iter(std::iter::from_fn(|| self.unstarted.pop_first()).take(lacking));
        tester.out.extend(positions.iter().cloned());
        let (seats, patience) = (tester.seats, self.patience);
        if !positions.is_empty() || (tester.told != (seats, patience) && !tester.out.is_empty()) {
            tester.told = (seats, patience);
            host.send(peer, Message::Trials(self.id, TrialMessage::Positions { seats, patience, positions }));
        }
    }
}
