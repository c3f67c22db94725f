//! The messages between machines.

use plywood_game::Signature;
use plywood_search::{AnalysisId, Audience, Message, Payload, TableMessage};
use plywood_table::PackedEntry;
use tonic::Status;

use super::analysis::{decode, encode};
use crate::wire::envelope::Content;
use crate::wire::table_entries::Audience as WireAudience;
use crate::wire::{Envelope, TableEntries, TableKeys};

const AUDIENCES: [(Audience, WireAudience); 3] = [
    (Audience::Receiver, WireAudience::Receiver),
    (Audience::Group, WireAudience::Group),
    (Audience::Everyone, WireAudience::Everyone),
];

/// A message in its wire form.
pub fn message_to_wire(message: Message) -> Envelope {
    let (Message::Search(id, _) | Message::Table(id, _)) = message;
    let content = match message {
        Message::Search(_, message) => Content::Search(Payload::of(&message).0),
        Message::Table(_, TableMessage::Store { entries, audience }) => {
            let entries = entries.into_iter().flat_map(|(key, entry)| [key.0, entry.0]).collect();
            Content::Store(TableEntries { entries, audience: encode(AUDIENCES, audience) })
        }
        Message::Table(_, TableMessage::Fetch(keys)) => {
            Content::Fetch(TableKeys { keys: keys.iter().map(|it| it.0).collect() })
        }
    };
    Envelope { analysis: id.0, far_end: 0, content: Some(content) }
}

/// A message about an analysis, from its wire form.
pub fn message_from_wire(id: AnalysisId, content: Option<Content>) -> Result<Message, Status> {
    let table_message = match content {
        Some(Content::Search(bytes)) => {
            let message = Payload(bytes).read().map_err(|_| Status::invalid_argument("it cannot be decoded"))?;
            return Ok(Message::Search(id, message));
        }
        Some(Content::Store(TableEntries { entries, audience })) => TableMessage::Store {
            entries: entries.as_chunks().0.iter().map(|&[key, entry]| (Signature(key), PackedEntry(entry))).collect(),
            audience: decode(AUDIENCES, audience).unwrap_or(Audience::Receiver),
        },
        Some(Content::Fetch(wanted)) => TableMessage::Fetch(wanted.keys.into_iter().map(Signature).collect()),
        _ => return Err(Status::invalid_argument("it has no place here")),
    };
    Ok(Message::Table(id, table_message))
}
