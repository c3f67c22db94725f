//! The messages between machines.

use plywood_game::Signature;
use plywood_games::DatabaseKey;
use plywood_search::{AnalysisId, Audience, Message, Payload, TableMessage};
use plywood_table::{Keyed, PackedEntry};
use tonic::Status;

use super::analysis::{decode, encode};
use crate::wire::envelope::Content;
use crate::wire::table_entries::Audience as WireAudience;
use crate::wire::{Envelope, Loan, TableEntries, TableKeys, loan};

const AUDIENCES: [(Audience, WireAudience); 3] = [
    (Audience::Receiver, WireAudience::Receiver),
    (Audience::Group, WireAudience::Group),
    (Audience::Everyone, WireAudience::Everyone),
];

impl Loan {
    /// A step in the loan of a database.
    pub fn new(DatabaseKey(key): DatabaseKey, step: loan::Step) -> Self {
        Self { high: (key >> 64) as u64, low: key as u64, step: Some(step) }
    }

    /// The database.
    pub fn key(&self) -> DatabaseKey {
        DatabaseKey(u128::from(self.high) << 64 | u128::from(self.low))
    }
}

pub(super) fn entries_to_wire(entries: Vec<Keyed>) -> Vec<u64> {
    entries.into_iter().flat_map(|(key, entry)| [key.0, entry.0]).collect()
}

pub(super) fn entries_from_wire(words: &[u64]) -> Vec<Keyed> {
    words.as_chunks().0.iter().map(|&[key, entry]| (Signature(key), PackedEntry(entry))).collect()
}

/// A message in its wire form.
pub fn message_to_wire(message: Message) -> Envelope {
    let id = message.id();
    let content = match message {
        Message::Search(_, message) => Content::Search(Payload::of(&message).0),
        Message::Trials(_, message) => Content::Trials(Payload::of(&message).0),
        Message::Table(_, TableMessage::Store { entries, audience }) => {
            Content::Store(TableEntries { entries: entries_to_wire(entries), audience: encode(AUDIENCES, audience) })
        }
        Message::Table(_, TableMessage::Fetch(keys)) => {
            Content::Fetch(TableKeys { keys: keys.iter().map(|it| it.0).collect() })
        }
    };
    Envelope { analysis: id.0, far_end: 0, content: Some(content) }
}

/// A message about an analysis, from its wire form.
pub fn message_from_wire(id: AnalysisId, content: Option<Content>) -> Result<Message, Status> {
    let garbled = |_| Status::invalid_argument("it cannot be decoded");
    let table_message = match content {
        Some(Content::Search(bytes)) => return Ok(Message::Search(id, Payload(bytes).read().map_err(garbled)?)),
        Some(Content::Trials(bytes)) => return Ok(Message::Trials(id, Payload(bytes).read().map_err(garbled)?)),
        Some(Content::Store(TableEntries { entries, audience })) => TableMessage::Store {
            entries: entries_from_wire(&entries),
            audience: decode(AUDIENCES, audience).unwrap_or(Audience::Receiver),
        },
        Some(Content::Fetch(wanted)) => TableMessage::Fetch(wanted.keys.into_iter().map(Signature).collect()),
        _ => return Err(Status::invalid_argument("it has no place here")),
    };
    Ok(Message::Table(id, table_message))
}
