//! What machines say to each other. Nothing here depends on a back end's layout.

use std::time::Duration;

use plywood_game::{Fault, Signature};
use plywood_table::Keyed;
use serde::{Deserialize, Serialize};

use crate::{
    AnalysisId, Crew, Doubt, Forecast, JobId, LeaseId, NodeType, Payload, PeerId, Solved, Timeline, TrialMessage, Work,
};

/// A request for work for one idle processor, which can be passed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    /// The machine that asks.
    pub thief: PeerId,
    /// Which of its requests this is.
    pub id: LeaseId,
    /// How long it will wait.
    pub time: Duration,
    /// How long a node takes it, or zero if it does not know yet.
    pub node_time: Duration,
}

/// A subtree for a thief to search.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobOrder {
    /// The owner's id for it.
    pub job: JobId,
    /// The state, in the game's canonical form.
    pub state: Vec<u8>,
    /// The positions above it since the last irreversible move.
    pub trail: Vec<Signature>,
    /// What is asked about it.
    pub query: Payload,
    /// What the owner expects it to turn out as.
    pub expects: NodeType,
    /// How likely it is to be needed.
    pub doubt: Doubt,
    /// The owner's entries along its best line.
    pub entries: Vec<Keyed>,
    /// The thief's lease that it answers, unless it answers a bid.
    pub lease: Option<LeaseId>,
    /// Idle processors that can help with it.
    pub leases: Vec<Lease>,
    /// How long the owner has had work to give.
    pub on_offer: Duration,
}

/// What a thief found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobResult {
    /// The owner's id for the job.
    pub job: JobId,
    /// What it found.
    pub solved: Solved,
    /// The thief's entries along the best line.
    pub entries: Vec<Keyed>,
    /// Processors that are idle now that it is done.
    pub leases: Vec<Lease>,
}

/// A message about one analysis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SearchMessage {
    /// These processors are idle. A job for one comes as a `Grant`.
    Steal(Vec<Lease>),
    /// The sender is busy, but would rather have a job whose doubt is less than this. If there is none, nothing is answered.
    Bid(Doubt),
    /// Here is a job.
    Grant(JobOrder),
    /// The sender has no job and expects none, so these leases of the receiver's are over.
    Refuse(Vec<LeaseId>),
    /// The sender has left the crew with jobs that it cannot search, so the receiver should steal from it next.
    Offer,
    /// The thief gives a job back unsearched.
    Decline(JobId),
    /// The thief has finished a job.
    Result(JobResult),
    /// The owner no longer needs a job.
    Cancel(JobId),
    /// The owner has a new query for a job, such as a narrower window.
    Retarget(JobId, Payload),
    /// The owner's new doubts about these jobs.
    Doubts(Vec<(JobId, Doubt)>),
    /// For these jobs of the receiver's, how many children were expected to cut them off and have not.
    Failures(Vec<(JobId, u8)>),
    /// How these jobs of the receiver's stand.
    Forecasts(Vec<(JobId, Forecast)>),
    /// Entries from the top of the tree: for the root's machine to journal, or from it to a new member of the crew.
    Top(Vec<Keyed>),
    /// Credit for the history heuristic, by slot.
    History(Vec<(u16, u32)>),
    /// In Monte Carlo search: what the sender has counted since it last said.
    Counts(Payload),
    /// In Monte Carlo search: how things stand on each processor of a worker.
    Summaries(Vec<Payload>),
    /// A worker's work so far. Its first says that it is ready, and its last answers `Close`.
    Work {
        /// The totals.
        work: Work,
        /// Each processor's timeline, in the last report only.
        timelines: Option<Vec<Timeline>>,
    },
    /// The processors that search from now on. With none, the analysis waits where it is.
    Crew(Crew),
    /// The analysis is over, after this much search time.
    Close(Duration),
    /// The rules misbehaved in the sender's part of the search.
    Fault(Fault),
    /// The sender cannot do its part, for this reason.
    Failed(String),
}

/// Whom a batch of entries is for. Each relay narrows it, so nothing goes round in circles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// The receiver alone.
    Receiver,
    /// The receiver, and the other workers of its row or its table server.
    Group,
    /// Every table.
    Everyone,
}

/// A message between tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableMessage {
    /// Entries to keep.
    Store {
        /// Each with its key.
        entries: Vec<Keyed>,
        /// Whom they are for.
        audience: Audience,
    },
    /// Keys to look up. What is found comes back as a `Store`.
    Fetch(Vec<Signature>),
}

/// Anything that one machine sends another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    /// About an analysis.
    Search(AnalysisId, SearchMessage),
    /// Between tables, on behalf of an analysis.
    Table(AnalysisId, TableMessage),
    /// About the trials of a batch.
    Trials(AnalysisId, TrialMessage),
}

impl Message {
    /// What a machine says to this if it has not joined the analysis, or has left it.
    pub fn answer_as_outsider(&self) -> Option<Self> {
        let answer = match self {
            Self::Search(_, SearchMessage::Grant(order)) => SearchMessage::Decline(order.job),
            Self::Search(_, SearchMessage::Close(_)) => {
                SearchMessage::Work { work: Work::default(), timelines: Some(Vec::new()) }
            }
            _ => return None,
        };
        Some(Self::Search(self.id(), answer))
    }

    /// What it is about.
    pub fn id(&self) -> AnalysisId {
        let (Self::Search(id, _) | Self::Table(id, _) | Self::Trials(id, _)) = *self;
        id
    }

    /// The number of table entries and keys that it carries.
    pub fn entries(&self) -> usize {
        match self {
            Self::Table(_, TableMessage::Store { entries, .. })
            | Self::Search(_, SearchMessage::Top(entries) | SearchMessage::Grant(JobOrder { entries, .. }))
            | Self::Search(_, SearchMessage::Result(JobResult { entries, .. })) => entries.len(),
            Self::Table(_, TableMessage::Fetch(keys)) => keys.len(),
            Self::Search(..) | Self::Trials(..) => 0,
        }
    }

    /// About how long it is on a link, with the framing of gRPC and HTTP/2.
    pub fn bytes(&self) -> usize {
        const FRAMED_ENVELOPE: usize = 20;
        let content = match self {
            Self::Table(_, TableMessage::Fetch(keys)) => return FRAMED_ENVELOPE + 8 * keys.len(),
            Self::Search(_, SearchMessage::Grant(order)) => {
                24 + 12 * order.leases.len() + order.state.len() + 8 * order.trail.len()
            }
            Self::Search(_, SearchMessage::Result(result)) => {
                20 + 12 * result.leases.len() + 8 * result.solved.line.len()
            }
            Self::Search(_, SearchMessage::Steal(leases)) => 12 * leases.len(),
            Self::Search(_, SearchMessage::Counts(counts)) => counts.0.len(),
            Self::Search(_, SearchMessage::Summaries(each)) => each.iter().map(|summary| summary.0.len()).sum(),
            Self::Search(_, SearchMessage::Retarget(..)) => 10,
            Self::Search(_, SearchMessage::Refuse(leases)) => 4 * leases.len(),
            Self::Search(_, SearchMessage::Forecasts(each)) => 12 * each.len(),
            Self::Search(_, SearchMessage::Crew(crew)) => 3 * crew.iter().len(),
            Self::Trials(_, message) => Payload::of(message).0.len(),
            Self::Search(_, SearchMessage::History(gains)) => 5 * gains.len(),
            Self::Search(_, SearchMessage::Work { timelines, .. }) => {
                40 + timelines.iter().flatten().map(|timeline| timeline.0.len()).sum::<usize>()
            }
            _ => 0,
        };
        FRAMED_ENVELOPE + content + 16 * self.entries()
    }
}
