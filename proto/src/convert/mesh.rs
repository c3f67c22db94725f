//! The messages between machines.

use plywood_game::{Fault, Fingerprint, Signature};
use plywood_search::{
    AnalysisId, Bound, Depth, JobId, JobOrder, JobResult, Message, Score, SearchMessage, TableMessage, Value, Window,
};
use plywood_table::PackedEntry;
use tonic::Status;

use super::analysis::{work_from_wire, work_to_wire};
use crate::wire::envelope::Content;
use crate::wire::{self, Envelope, Signal};

pub(crate) fn message_to_wire(message: Message) -> Envelope {
    let (analysis, content) = match message {
        Message::Search(id, message) => (id, search_to_wire(message)),
        Message::Table(id, TableMessage::Store { entries, relay }) => {
            let (keys, entries) = entries.into_iter().map(|(key, entry)| (key.0, entry.0)).unzip();
            (id, Content::Store(wire::TableEntries { keys, entries, relay }))
        }
        Message::Table(id, TableMessage::Fetch(keys)) => {
            (id, Content::Fetch(wire::TableKeys { keys: keys.into_iter().map(|key| key.0).collect() }))
        }
    };
    Envelope { analysis: analysis.0, content: Some(content) }
}

fn search_to_wire(message: SearchMessage) -> Content {
    let window =
        |window: Window| Some(wire::Window { alpha: window.alpha.get().into(), beta: window.beta.get().into() });
    let bound = |bound: Bound| {
        Some(wire::Bound { score: bound.score.get().into(), proven: bound.proven, reach: bound.reach.into() })
    };
    match message {
        SearchMessage::Steal => Content::Steal(Signal {}),
        SearchMessage::Grant(order) => Content::Grant(wire::JobOrder {
            job: order.job.0,
            state: order.state,
            trail: order.trail.into_iter().map(|signature| signature.0).collect(),
            depth: order.depth.plies().into(),
            window: window(order.window),
        }),
        SearchMessage::Refuse => Content::Refuse(Signal {}),
        SearchMessage::Offer => Content::Offer(Signal {}),
        SearchMessage::Decline(job) => Content::Decline(job.0),
        SearchMessage::Result(result) => Content::Result(wire::JobResult {
            job: result.job.0,
            floor: bound(result.value.floor),
            ceiling: bound(result.value.ceiling),
            line: result.line.into_iter().map(|fingerprint| fingerprint.0).collect(),
            nodes: result.nodes,
        }),
        SearchMessage::Cancel(job) => Content::Cancel(job.0),
        SearchMessage::Retarget(job, new) => Content::Retarget(wire::Retarget { job: job.0, window: window(new) }),
        SearchMessage::History(gains) => {
            let (slots, gains) = gains.into_iter().map(|(slot, gain)| (u32::from(slot), gain)).unzip();
            Content::History(wire::HistoryGains { slots, gains })
        }
        SearchMessage::Work { work, is_last } => {
            Content::Work(wire::WorkReport { work: Some(work_to_wire(work)), is_last })
        }
        SearchMessage::Close => Content::Close(Signal {}),
        SearchMessage::Fault(Fault::Endless) => Content::Fault(wire::Fault::Endless.into()),
        SearchMessage::Fault(Fault::TooManyMoves) => Content::Fault(wire::Fault::TooManyMoves.into()),
        SearchMessage::Fault(_) => Content::Fault(wire::Fault::IllegalMove.into()),
        SearchMessage::Failed(reason) => Content::Failed(reason),
    }
}

pub(crate) fn message_from_wire(id: AnalysisId, content: Option<Content>) -> Result<Message, Status> {
    let signatures = |keys: Vec<u64>| keys.into_iter().map(Signature);
    let message = match content {
        Some(Content::Store(wire::TableEntries { keys, entries, relay })) => {
            let entries = signatures(keys).zip(entries.into_iter().map(PackedEntry)).collect();
            return Ok(Message::Table(id, TableMessage::Store { entries, relay }));
        }
        Some(Content::Fetch(wanted)) => {
            return Ok(Message::Table(id, TableMessage::Fetch(signatures(wanted.keys).collect())));
        }
        Some(Content::Steal(_)) => SearchMessage::Steal,
        Some(Content::Grant(order)) => SearchMessage::Grant(JobOrder {
            job: JobId(order.job),
            state: order.state,
            trail: signatures(order.trail).collect(),
            depth: Depth::new(order.depth),
            window: window_from_wire(order.window)?,
        }),
        Some(Content::Refuse(_)) => SearchMessage::Refuse,
        Some(Content::Offer(_)) => SearchMessage::Offer,
        Some(Content::Decline(job)) => SearchMessage::Decline(JobId(job)),
        Some(Content::Result(result)) => SearchMessage::Result(JobResult {
            job: JobId(result.job),
            value: Value { floor: bound_from_wire(result.floor)?, ceiling: bound_from_wire(result.ceiling)? },
            line: result.line.into_iter().map(Fingerprint).collect(),
            nodes: result.nodes,
        }),
        Some(Content::Cancel(job)) => SearchMessage::Cancel(JobId(job)),
        Some(Content::Retarget(retarget)) => {
            SearchMessage::Retarget(JobId(retarget.job), window_from_wire(retarget.window)?)
        }
        Some(Content::History(history)) => {
            SearchMessage::History(history.slots.into_iter().map(|slot| slot as u16).zip(history.gains).collect())
        }
        Some(Content::Work(report)) => {
            SearchMessage::Work { work: work_from_wire(report.work), is_last: report.is_last }
        }
        Some(Content::Close(_)) => SearchMessage::Close,
        Some(Content::Fault(fault)) => SearchMessage::Fault(match wire::Fault::try_from(fault) {
            Ok(wire::Fault::Endless) => Fault::Endless,
            Ok(wire::Fault::TooManyMoves) => Fault::TooManyMoves,
            _ => Fault::IllegalMove,
        }),
        Some(Content::Failed(reason)) => SearchMessage::Failed(reason),
        Some(Content::Hello(_) | Content::Welcome(_) | Content::Open(_)) | None => {
            return Err(Status::invalid_argument("it has no place here"));
        }
    };
    Ok(Message::Search(id, message))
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
