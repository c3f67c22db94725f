//! What a simulated cluster is like, and what happens to it in one run.

use std::fmt;
use std::num::NonZero;
use std::str::FromStr;
use std::time::Duration;

/// The rate of a machine's network port, each way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bandwidth {
    bits_per_second: f64,
}

const PREFIXES: [(&str, f64); 4] = [("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0)];

impl Bandwidth {
    pub(crate) fn time_for(self, bytes: usize) -> Duration {
        Duration::from_secs_f64(8.0 * bytes as f64 / self.bits_per_second)
    }
}

impl FromStr for Bandwidth {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let amount = ["bit/s", "bit", "bps"].iter().find_map(|unit| text.strip_suffix(unit));
        let rate = PREFIXES.iter().find_map(|(prefix, scale)| {
            Some(amount?.strip_suffix(&prefix.to_lowercase())?.trim().parse::<f64>().ok()? * scale)
        });
        let bits_per_second = rate.filter(|rate| (1e6..=1e15).contains(rate));
        bits_per_second
            .map(|bits_per_second| Self { bits_per_second })
            .ok_or("give a rate of 1Mbit/s or more, such as 10Gbit/s")
    }
}

impl fmt::Display for Bandwidth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, scale) =
            PREFIXES.into_iter().find(|(_, scale)| self.bits_per_second >= *scale).unwrap_or(("", 1.0));
        write!(f, "{}{prefix}bit/s", self.bits_per_second / scale)
    }
}

/// How fast a machine is, where 1 is the one that the costs were measured on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speed(f64);

impl Speed {
    /// The measured machine's.
    pub const USUAL: Self = Self(1.0);

    /// A speed from 0.001 to 1,000.
    pub fn new(factor: f64) -> Option<Self> {
        (0.001..=1000.0).contains(&factor).then_some(Self(factor))
    }

    /// The factor.
    pub fn get(self) -> f64 {
        self.0
    }

    pub(crate) fn time_for(self, usual: Duration) -> Duration {
        if self == Self::USUAL { usual } else { usual.div_f64(self.0) }
    }
}

impl FromStr for Speed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().parse().ok().and_then(Self::new).ok_or("give speeds from 0.001 to 1000, such as 1,1,0.25")
    }
}

/// The machines and their network.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// A message's time on the wire, one way.
    pub latency: Duration,
    /// The most that a message is delayed beyond that. The mean is a ninth of it.
    pub jitter: Duration,
    /// Each machine's port.
    pub bandwidth: Bandwidth,
    /// The processor time for a message, at each end.
    pub message_time: Duration,
    /// The processor time for each table entry in a message, at each end.
    pub entry_time: Duration,
    /// The processor time for a node.
    pub node_time: Duration,
    /// The processor time for a check-in.
    pub check_in_time: Duration,
    /// How long an idle processor takes to wake.
    pub wake_time: Duration,
    /// The workers' speeds. The list repeats.
    pub speeds: Vec<Speed>,
    /// The processors in each worker. They share a table, which is that many times as large.
    pub processors_per_machine: NonZero<usize>,
    /// The table servers, each on a machine of its own.
    pub table_servers: usize,
    /// Their speed.
    pub server_speed: Speed,
    /// The messages that can wait at a table server. Further ones are dropped.
    pub server_queue: usize,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            latency: Duration::from_micros(100),
            jitter: Duration::from_micros(20),
            bandwidth: Bandwidth { bits_per_second: 1e9 },
            message_time: Duration::from_micros(17),
            entry_time: Duration::from_nanos(12),
            node_time: Duration::from_nanos(200),
            check_in_time: Duration::from_nanos(1600),
            wake_time: Duration::from_micros(29),
            speeds: vec![Speed::USUAL],
            processors_per_machine: NonZero::<usize>::MIN,
            table_servers: 0,
            server_speed: Speed::USUAL,
            server_queue: 512,
        }
    }
}

/// Something that goes wrong. The coordinator is machine 0, the workers count from 1, and the table servers follow.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// A machine stops and loses its table. The others find out within a few milliseconds. A coordinator may lose its last checkpoints.
    Crash {
        /// Which.
        machine: usize,
        /// How long until it is back, if it ever is.
        downtime: Option<Duration>,
    },
    /// A machine does nothing for a while, too short for its links to break.
    Pause {
        /// Which.
        machine: usize,
        /// For how long.
        length: Duration,
    },
    /// The links between two sets of machines break, and what is on them is lost.
    Partition {
        /// The sets.
        sides: [Vec<usize>; 2],
        /// How long until it heals.
        length: Duration,
    },
}

/// One run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// The processors that search.
    pub processors: NonZero<usize>,
    /// Picks the delays.
    pub seed: u64,
    /// What goes wrong, and when.
    pub failures: Vec<(Duration, Failure)>,
}

impl Schedule {
    /// A run in which nothing goes wrong.
    pub fn new(processors: NonZero<usize>, seed: u64) -> Self {
        Self { processors, seed, failures: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bandwidth_reads_back() {
        for (text, expected) in [("1Gbit/s", "1Gbit/s"), ("2500 mbps", "2.5Gbit/s"), ("100Mbit", "100Mbit/s")] {
            assert_eq!(text.parse::<Bandwidth>().unwrap().to_string(), expected);
        }
        assert!(["", "1G", "0bit/s", "NaNGbit/s", "infbit"].iter().all(|text| text.parse::<Bandwidth>().is_err()));
    }
}
