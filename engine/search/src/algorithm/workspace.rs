//! What a kernel reads and writes besides its own stack.

use std::sync::Arc;

use plywood_game::{Signature, State};
use plywood_table::{Entry, Keyed, Table};

use crate::Work;
use crate::context::Context;
use crate::history::History;

pub(crate) struct Workspace {
    pub context: Arc<Context>,
    pub table: Option<Arc<Table>>,
    pub history: History,
    pub work: Work,
    /// An entry whose subtree has this many nodes is worth a message, or a place in the journal.
    pub worth_sharing: u64,
    pub to_share: Vec<Keyed>,
}

impl Workspace {
    pub fn new(context: Arc<Context>, table: &Arc<Table>) -> Self {
        let table = context.options.table.map(|_| table.clone());
        let (history, work, to_share) = Default::default();
        Self { context, table, history, work, worth_sharing: u64::MAX, to_share }
    }

    #[inline]
    pub fn prefetch(&self, key: Signature) {
        self.table.iter().for_each(|table| table.prefetch(key));
    }

    #[inline]
    pub fn probe(&mut self, key: Signature, state: State<'_>) -> Option<Entry> {
        let table = self.table.as_ref()?;
        self.work.table_probes += 1;
        let entry = self.context.look_up(table, key, state)?;
        self.work.table_hits += 1;
        self.work.shared_hits += u64::from(entry.foreign);
        Some(entry)
    }

    #[inline]
    pub fn store(&mut self, key: Signature, state: State<'_>, entry: Entry, nodes: u64) {
        if let Some(table) = &self.table {
            self.context.store(table, (key, state), entry, |key, entry| {
                if nodes >= self.worth_sharing {
                    self.to_share.push((key, entry.pack()));
                }
            });
        }
    }
}
