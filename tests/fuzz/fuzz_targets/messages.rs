//! Anything that a peer or a client sends is decoded, or refused.
#![no_main]

use std::sync::LazyLock;

use plywood_games::{Backend, LoadedGame, Source, load};
use plywood_proto::wire::envelope::Content;
use plywood_proto::{Request, message_from_wire, message_to_wire, report_from_wire, wire};
use plywood_search::{AnalysisId, Checkpoint};
use prost::Message;

static GAMES: LazyLock<[LoadedGame; 3]> = LazyLock::new(|| {
    ["chess", "8-puzzle", "tic-tac-toe-kif"]
        .map(|name| load(&Source::bundled(name).unwrap(), Backend::Interpreter).unwrap())
});

fn decode(content: Option<Content>) {
    if let Ok(message) = message_from_wire(AnalysisId(1), content) {
        let again = message_from_wire(AnalysisId(1), message_to_wire(message.clone()).content);
        assert_eq!(again.ok(), Some(message));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&kind, bytes)) = bytes.split_first() else { return };
    match kind % 9 {
        0 => decode(wire::Envelope::decode(bytes).unwrap_or_default().content),
        1 => decode(Some(Content::Search(bytes.to_vec()))),
        2 => decode(Some(Content::Trials(bytes.to_vec()))),
        3 => drop(wire::AnalyzeRequest::decode(bytes).map(Request::try_from)),
        4 => drop(wire::Report::decode(bytes).map(report_from_wire)),
        5 => drop(wire::Checkpoint::decode(bytes).map(Checkpoint::from)),
        game => drop(GAMES[usize::from(game) - 6].game().decode(bytes)),
    }
});
