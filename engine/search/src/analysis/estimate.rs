//! The time that an analysis has left.

use std::time::Duration;

use crate::algorithm::Root;
use crate::{Forecast, Prospect};

/// The weight of each new figure. Forecasts jump when a move fails or cuts off.
const WEIGHT: f64 = 0.35;
/// A search is not thought to have less than this share of its nodes so far left.
const LEAST_SHARE_LEFT: f64 = 0.02;

#[derive(Default)]
pub(super) struct Estimate {
    /// The analysis's nodes when the pass began.
    pass_began_at: u64,
    /// The search time and the nodes at the last survey.
    surveyed: (Duration, u64),
    nodes_a_second: Option<f64>,
    nodes_left: Option<f64>,
    moves: u16,
    open_moves: u16,
}

impl Estimate {
    pub fn begin_pass(&mut self, nodes: u64, moves: usize) {
        (self.pass_began_at, self.moves, self.open_moves) = (nodes, moves as u16, moves as u16);
    }

    /// Without a forecast, a search is likely to last as long again.
    pub fn update(&mut self, root: &dyn Root, forecast: Option<Forecast>, (elapsed, nodes): (Duration, u64)) {
        let (time, searched) = (elapsed.saturating_sub(self.surveyed.0), nodes.saturating_sub(self.surveyed.1) as f64);
        if time.is_zero() || searched == 0.0 {
            return;
        }
        self.surveyed = (elapsed, nodes);
        let rate = searched / time.as_secs_f64();
        self.nodes_a_second = Some(self.nodes_a_second.map_or(rate, |mean| mean + WEIGHT * (rate - mean)));
        let (done, forecast) = (nodes.saturating_sub(self.pass_began_at) as f64, forecast.filter(|it| it.done > 0));
        self.open_moves = forecast.map_or(self.moves, |forecast| forecast.open_moves);
        // A forecast does not know of the jobs that were cancelled.
        let left = forecast.map_or(nodes as f64, |it| root.nodes_left(done, done * it.left as f64 / it.done as f64));
        let [left, before] =
            [left, self.nodes_left.unwrap_or(left)].map(|left| left.max(LEAST_SHARE_LEFT * nodes as f64));
        self.nodes_left = Some(before * (left / before).powf(WEIGHT));
    }

    /// There is none until something has been searched.
    pub fn prospect(&self, root: &dyn Root) -> Option<Prospect> {
        (self.moves > 0).then_some(Prospect {
            time_left: Duration::from_secs_f64((self.nodes_left? / self.nodes_a_second?).min(u32::MAX.into())),
            is_open_ended: root.is_open_ended(),
            moves: self.moves,
            settled_moves: self.moves.saturating_sub(self.open_moves),
        })
    }
}
