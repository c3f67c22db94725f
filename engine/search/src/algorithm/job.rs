//! A subtree to search, and what a search of it found.

use plywood_game::{Fault, Fingerprint, Signature, StateBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A value of one of an algorithm's own types, in the form in which it is queued, sent and journalled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payload(pub Vec<u8>);

impl Payload {
    /// Encodes a value.
    pub fn of(value: &impl Serialize) -> Self {
        Self(postcard::to_stdvec(value).expect("plain data can be encoded"))
    }

    pub(crate) fn signature(&self) -> Signature {
        Signature(xxh3_64(&self.0))
    }

    /// Decodes it.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        postcard::from_bytes(&self.0).map_err(|_| Fault::Garbled)
    }
}

/// A subtree to search.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub state: StateBuf,
    /// The positions above it that it could repeat, ending with its parent.
    pub trail: Vec<Signature>,
    /// What is asked about it, such as a depth and a window.
    pub query: Payload,
}

impl Task {
    pub fn at_root(state: StateBuf, query: &impl Serialize) -> Self {
        Self { state, trail: Vec::new(), query: Payload::of(query) }
    }
}

/// A searched subtree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Solved {
    /// The answer to the task's query.
    pub value: Payload,
    /// The best line, if the query asked for one. Each move is the state that it leads to.
    pub line: Vec<Fingerprint>,
    /// The size of the subtree.
    pub nodes: u64,
    /// Those of its nodes that had to be searched one after another.
    pub critical_path: u64,
}

impl Solved {
    pub(crate) fn new(value: &impl Serialize, line: Vec<Fingerprint>, nodes: u64) -> Self {
        Self { value: Payload::of(value), line, nodes, critical_path: nodes }
    }

    /// Stands for the result of a pass that has used up its budget.
    pub(crate) fn given_up(nodes: u64) -> Self {
        Self { nodes, ..Self::default() }
    }

    pub(crate) fn is_given_up(&self) -> bool {
        self.value.0.is_empty()
    }
}
