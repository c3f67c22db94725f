//! Whom an idle machine asks for work, and when.
//!
//! It has one request out at a time, and asks its victims in turn. After an empty round it backs off. A victim
//! remembers whom it refused and tells them when it has work, so the back-off costs no delay. A victim that does not
//! answer in time is passed over until it does.

use std::collections::VecDeque;
use std::time::Duration;

use crate::PeerId;

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// In a large cluster, a round asks only this many.
const LONGEST_ROUND: usize = 8;
const PATIENCE: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(crate) struct Thief {
    /// The victim whose answer is awaited, and until when.
    asked: Option<(PeerId, Duration)>,
    /// Victims whose answer is overdue.
    silent: Vec<PeerId>,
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
        if let Some((victim, _)) = self.asked.take_if(|(_, due)| now >= *due) {
            self.silent.push(victim);
        }
        self.tips.retain(|tip| !self.silent.contains(tip));
        if self.asked.is_some() || (self.tips.is_empty() && now < self.resume_at) {
            return None;
        }
        let mut in_turn = (0..victims.len()).map(|_| {
            self.turn = (self.turn + 1) % victims.len();
            victims[self.turn]
        });
        let victim = self.tips.pop_front().or_else(|| in_turn.find(|victim| !self.silent.contains(victim)));
        self.asked = victim.map(|victim| (victim, now + PATIENCE));
        if victim.is_none() {
            self.resume_at = now + LONGEST_PAUSE;
        }
        victim
    }

    /// When [`Thief::ask`] will next give a victim.
    pub fn resume_at(&self) -> Duration {
        self.asked.map_or(self.resume_at, |(_, due)| due)
    }

    pub fn tip(&mut self, victim: PeerId) {
        self.tips.retain(|&other| other != victim);
        self.tips.push_front(victim);
    }

    pub fn granted(&mut self, victim: PeerId) {
        self.answered(victim);
        (self.refusals, self.pause, self.resume_at) = Default::default();
    }

    pub fn refused(&mut self, victim: PeerId, victims: usize, now: Duration) {
        self.answered(victim);
        self.refusals += 1;
        if self.refusals >= victims.min(LONGEST_ROUND) {
            self.pause = (2 * self.pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            (self.refusals, self.resume_at) = (0, now + self.pause);
        }
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.answered(peer);
        self.tips.retain(|&other| other != peer);
    }

    fn answered(&mut self, victim: PeerId) {
        self.asked = self.asked.filter(|&(asked, _)| asked != victim);
        self.silent.retain(|&other| other != victim);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_victim_is_passed_over_until_it_answers() {
        let (mut thief, victims) = (Thief::new(PeerId(1)), [PeerId(0), PeerId(2)]);
        thief.tip(PeerId(2));
        assert_eq!(thief.ask(&victims, Duration::ZERO), Some(PeerId(2)));
        assert_eq!(thief.ask(&victims, PATIENCE / 2), None);
        for _ in 0..3 {
            assert_eq!(thief.ask(&victims, PATIENCE), Some(PeerId(0)));
            thief.granted(PeerId(0));
        }
        thief.granted(PeerId(2));
        assert_eq!(thief.ask(&victims, PATIENCE), Some(PeerId(2)));
    }
}
