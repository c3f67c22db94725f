//! Whom an idle machine asks for work, and when.
//!
//! It has one request out at a time, and asks its victims in turn. After an empty round it backs off. A victim
//! remembers whom it refused and tells them when it has work, so the back-off costs no delay.

use std::collections::VecDeque;
use std::time::Duration;

use crate::PeerId;

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// In a large cluster, a round asks only this many.
const LONGEST_ROUND: usize = 8;

#[derive(Default)]
pub(crate) struct Thief {
    asked: Option<PeerId>,
    /// Victims that are known or likely to have work.
    tips: VecDeque<PeerId>,
    turn: usize,
    refusals: usize,
    pause: Duration,
    resume_at: Duration,
}

impl Thief {
    /// Different machines start their rounds at different victims.
    pub fn new(me: PeerId) -> Self {
        Self { turn: me.0 as usize, ..Self::default() }
    }

    /// The victim to ask now, if it is time to ask.
    pub fn ask(&mut self, victims: &[PeerId], now: Duration) -> Option<PeerId> {
        if self.asked.is_some() || victims.is_empty() {
            return None;
        }
        self.asked = self.tips.pop_front().or_else(|| {
            (now >= self.resume_at).then(|| {
                self.turn = (self.turn + 1) % victims.len();
                victims[self.turn]
            })
        });
        self.asked
    }

    /// When [`Thief::ask`] will next give a victim, unless it is waiting for an answer.
    pub fn resume_at(&self) -> Option<Duration> {
        self.asked.is_none().then_some(self.resume_at)
    }

    pub fn tip(&mut self, victim: PeerId) {
        self.tips.retain(|&other| other != victim);
        self.tips.push_front(victim);
    }

    pub fn granted(&mut self) {
        (self.asked, self.refusals, self.pause, self.resume_at) = Default::default();
    }

    pub fn refused(&mut self, victims: usize, now: Duration) {
        self.asked = None;
        self.refusals += 1;
        if self.refusals >= victims.min(LONGEST_ROUND) {
            self.pause = (2 * self.pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            (self.refusals, self.resume_at) = (0, now + self.pause);
        }
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.asked = self.asked.filter(|&asked| asked != peer);
        self.tips.retain(|&other| other != peer);
    }
}
