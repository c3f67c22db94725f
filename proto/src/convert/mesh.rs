//! The messages between machines.

use std::time::Duration;

use plywood_game::{Fault, Fingerprint, Signature};
use plywood_search::{
    AnalysisId, Audience, Bound, Depth, Heuristic, JobId, JobOrder, JobResult, Keyed, Lease, Message, PeerId, Score,
    SearchMessage, Summary, TableMessage, Timeline, Value, Window,
};
use plywood_table::PackedEntry;
use tonic::Status;

use super::analysis::{decode, encode, prospect_from_wire, prospect_to_wire, work_from_wire, work_to_wire};
use super::samples;
use crate::wire::envelope::Content;
use crate::wire::table_entries::Audience as WireAudience;
use crate::wire::{self, Envelope, Signal};

const FAULTS: [(Fault, wire::Fault); 8] = [
    (Fault::IllegalMove, wire::Fault::IllegalMove),
    (Fault::Endless, wire::Fault::Endless),
    (Fault::TooManyMoves, wire::Fault::TooManyMoves),
    (Fault::TermTooLarge, wire::Fault::TermTooLarge),
    (Fault::TooManyFacts, wire::Fault::TooManyFacts),
    (Fault::Unstratified, wire::Fault::Unstratified),
    (Fault::BadGoal, wire::Fault::BadGoal),
    (Fault::OtherSum, wire::Fault::OtherSum),
];

pub(crate) fn message_to_wire(message: Message) -> Envelope {
    let (analysis, content) = match message {
        Message::Search(id, message) => (id, search_to_wire(message)),
        Message::Table(id, TableMessage::Store { entries, audience }) => {
            let audience = match audience {
                Audience::Receiver => WireAudience::Receiver,
                Audience::Group => WireAudience::Group,
                Audience::Everyone => WireAudience::Everyone,
            };
            (id, Content::Store(wire::TableEntries { entries: entries_to_wire(entries), audience: audience.into() }))
        }
        Message::Table(id, TableMessage::Fetch(keys)) => {
            (id, Content::Fetch(wire::TableKeys { keys: keys.into_iter().map(|key| key.0).collect() }))
        }
    };
    Envelope { analysis: analysis.0, far_end: 0, content: Some(content) }
}

fn search_to_wire(message: SearchMessage) -> Content {
    let window =
        |window: Window| Some(wire::Window { alpha: window.alpha.get().into(), beta: window.beta.get().into() });
    let bound = |bound: Bound| {
        Some(wire::Bound { score: bound.score.get().into(), proven: bound.proven, reach: bound.reach.into() })
    };
    match message {
        SearchMessage::Steal(leases) => Content::Steal(leases_to_wire(leases)),
        SearchMessage::Grant(order) => Content::Grant(wire::JobOrder {
            job: order.job.0,
            state: order.state,
            trail: order.trail.into_iter().map(|signature| signature.0).collect(),
            depth: order.depth.plies().into(),
            window: window(order.window),
            is_guided: order.heuristic == Heuristic::Guide,
            entries: entries_to_wire(order.entries),
            leases: Some(leases_to_wire(order.leases)),
            microseconds_on_offer: microseconds(order.on_offer),
        }),
        SearchMessage::Refuse => Content::Refuse(Signal {}),

        SearchMessage::Decline(job) => Content::Decline(job.0),
        SearchMessage::Result(result) => Content::Result(wire::JobResult {
            job: result.job.0,
            floor: bound(result.value.floor),
            ceiling: bound(result.value.ceiling),
            line: result.line.into_iter().map(|fingerprint| fingerprint.0).collect(),
            nodes: result.nodes,
            prospect: result.prospect.map(prospect_to_wire),
            entries: entries_to_wire(result.entries),
            leases: Some(leases_to_wire(result.leases)),
        }),
        SearchMessage::Cancel(job) => Content::Cancel(job.0),
        SearchMessage::Retarget(job, new) => Content::Retarget(wire::Retarget { job: job.0, window: window(new) }),
        SearchMessage::History(gains) => {
            let (slots, gains) = gains.into_iter().map(|(slot, gain)| (u32::from(slot), gain)).unzip();
            Content::History(wire::HistoryGains { slots, gains })
        }
        SearchMessage::Work { work, timelines } => Content::Work(wire::WorkReport {
            work: Some(work_to_wire(work)),
            is_last: timelines.is_some(),
            timelines: timelines.into_iter().flatten().map(|timeline| timeline.0).collect(),
        }),
        SearchMessage::Counts(arms) => Content::Counts(samples::to_wire(Summary { arms, ..Summary::default() })),
        SearchMessage::Summary(summary) => Content::Summary(samples::to_wire(summary)),
        SearchMessage::Paused(is_paused) => Content::Paused(is_paused),
        SearchMessage::Close(elapsed) => Content::Close(elapsed.as_nanos().try_into().unwrap_or(u64::MAX)),
        SearchMessage::Fault(fault) => Content::Fault(encode(FAULTS, fault)),
        SearchMessage::Failed(reason) => Content::Failed(reason),
    }
}

pub(crate) fn message_from_wire(id: AnalysisId, content: Option<Content>) -> Result<Message, Status> {
    let signatures = |keys: Vec<u64>| keys.into_iter().map(Signature);
    let message = match content {
        Some(Content::Store(batch)) => {
            let audience = match batch.audience() {
                WireAudience::Receiver => Audience::Receiver,
                WireAudience::Group => Audience::Group,
                WireAudience::Everyone => Audience::Everyone,
            };
            return Ok(Message::Table(
                id,
                TableMessage::Store { entries: entries_from_wire(&batch.entries), audience },
            ));
        }
        Some(Content::Fetch(wanted)) => {
            return Ok(Message::Table(id, TableMessage::Fetch(signatures(wanted.keys).collect())));
        }
        Some(Content::Steal(leases)) => SearchMessage::Steal(leases_from_wire(leases)),
        Some(Content::Grant(order)) => SearchMessage::Grant(JobOrder {
            job: JobId(order.job),
            state: order.state,
            trail: signatures(order.trail).collect(),
            depth: Depth::new(order.depth),
            window: window_from_wire(order.window)?,
            heuristic: if order.is_guided { Heuristic::Guide } else { Heuristic::Admissible },
            entries: entries_from_wire(&order.entries),
            leases: leases_from_wire(order.leases.unwrap_or_default()),
            on_offer: Duration::from_micros(order.microseconds_on_offer.into()),
        }),
        Some(Content::Refuse(_)) => SearchMessage::Refuse,

        Some(Content::Decline(job)) => SearchMessage::Decline(JobId(job)),
        Some(Content::Result(result)) => SearchMessage::Result(JobResult {
            job: JobId(result.job),
            value: Value { floor: bound_from_wire(result.floor)?, ceiling: bound_from_wire(result.ceiling)? },
            line: result.line.into_iter().map(Fingerprint).collect(),
            nodes: result.nodes,
            prospect: result
                .prospect
                .map(|given| {
                    prospect_from_wire(given).ok_or_else(|| Status::invalid_argument("a result's goals are not valid"))
                })
                .transpose()?,
            entries: entries_from_wire(&result.entries),
            leases: leases_from_wire(result.leases.unwrap_or_default()),
        }),
        Some(Content::Cancel(job)) => SearchMessage::Cancel(JobId(job)),
        Some(Content::Retarget(retarget)) => {
            SearchMessage::Retarget(JobId(retarget.job), window_from_wire(retarget.window)?)
        }
        Some(Content::History(history)) => {
            SearchMessage::History(history.slots.into_iter().map(|slot| slot as u16).zip(history.gains).collect())
        }
        Some(Content::Work(report)) => SearchMessage::Work {
            work: work_from_wire(report.work),
            timelines: report.is_last.then(|| report.timelines.into_iter().map(Timeline).collect()),
        },
        Some(Content::Counts(counts)) => SearchMessage::Counts(samples::from_wire(counts).arms),
        Some(Content::Summary(summary)) => SearchMessage::Summary(samples::from_wire(summary)),
        Some(Content::Paused(is_paused)) => SearchMessage::Paused(is_paused),
        Some(Content::Close(nanoseconds)) => SearchMessage::Close(Duration::from_nanos(nanoseconds)),
        Some(Content::Fault(fault)) => SearchMessage::Fault(decode(FAULTS, fault).unwrap_or(Fault::IllegalMove)),
        Some(Content::Failed(reason)) => SearchMessage::Failed(reason),
        Some(
            Content::Hello(_)
            | Content::Welcome(_)
            | Content::Open(_)
            | Content::Tunnel(_)
            | Content::Left(_)
            | Content::Vitals(_),
        )
        | None => {
            return Err(Status::invalid_argument("it has no place here"));
        }
    };
    Ok(Message::Search(id, message))
}

fn microseconds(time: Duration) -> u32 {
    time.as_micros().try_into().unwrap_or(u32::MAX)
}

fn leases_to_wire(leases: Vec<Lease>) -> wire::Leases {
    wire::Leases {
        thieves: leases.iter().map(|lease| lease.thief.0).collect(),
        microseconds: leases.iter().map(|lease| microseconds(lease.time)).collect(),
        node_nanoseconds: leases.iter().map(|lease| lease.node_time.as_nanos() as u64).collect(),
    }
}

fn leases_from_wire(given: wire::Leases) -> Vec<Lease> {
    let each = given.thieves.into_iter().zip(given.microseconds).zip(given.node_nanoseconds);
    let lease = |((thief, time), node_time): ((u64, u32), u64)| Lease {
        thief: PeerId(thief),
        time: Duration::from_micros(time.into()),
        node_time: Duration::from_nanos(node_time),
    };
    each.map(lease).collect()
}

fn entries_to_wire(entries: Vec<Keyed>) -> Vec<u64> {
    entries.into_iter().flat_map(|(key, entry)| [key.0, entry.0]).collect()
}

fn entries_from_wire(words: &[u64]) -> Vec<Keyed> {
    words.as_chunks().0.iter().map(|&[key, entry]| (Signature(key), PackedEntry(entry))).collect()
}

fn window_from_wire(given: Option<wire::Window>) -> Result<Window, Status> {
    let window = given.map(|given| Window { alpha: Score::new(given.alpha), beta: Score::new(given.beta) });
    window
        .filter(|window| window.alpha < window.beta)
        .ok_or_else(|| Status::invalid_argument("a window is missing or empty"))
}

fn bound_from_wire(given: Option<wire::Bound>) -> Result<Bound, Status> {
    let given = given.ok_or_else(|| Status::invalid_argument("a bound is missing"))?;
    Ok(Bound { score: Score::new(given.score), proven: given.proven, reach: given.reach.try_into().unwrap_or(u8::MAX) })
}
