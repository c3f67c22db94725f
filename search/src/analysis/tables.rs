//! What an analysis stores, shares and fetches: table entries and history.

use std::time::Duration;

use plywood_game::{Signature, StateBuf};

use super::{Analysis, Site};
use crate::history::History;
use crate::node::{Node, Task};
use crate::proof::keys_around;
use crate::{Depth, JobId, Keyed, Message, PeerId, SearchMessage, TableMessage, TableStrategy};

/// Children that take this long are worth a message to ask for their entries.
const WORTH_FETCHING: Duration = Duration::from_millis(1);
const LONGEST_LINE: usize = 32;
/// History matters most while there is little of it, so the interval starts short and doubles.
const FIRST_HISTORY_INTERVAL: Duration = Duration::from_millis(20);
const LONGEST_HISTORY_INTERVAL: Duration = Duration::from_secs(1);
/// In a large cluster, each exchange goes to only this many, in turn.
const HISTORY_RECEIVERS: usize = 8;

/// What this machine's processors have gained since it last told its peers.
pub(super) struct UnsentHistory {
    pub gains: History,
    interval: Duration,
    due: Duration,
    turn: usize,
}

impl UnsentHistory {
    pub fn new(me: PeerId, now: Duration) -> Self {
        let interval = FIRST_HISTORY_INTERVAL;
        Self { gains: History::default(), interval, due: now + interval, turn: me.0 as usize }
    }
}

impl Analysis {
    pub(super) fn store(&mut self, node: &Node, site: &Site) {
        if let Some((step, _)) = node.tally.best.filter(|_| self.context.options.history) {
            self.history.reward(step, node.depth);
        }
        for (key, entry) in self.context.options.table.map(|_| node.entries(&self.context)).unwrap_or_default() {
            site.table.store(key, entry);
            if self.worth_sharing().is_some_and(|time| node.nodes >= self.pace.nodes_in(time)) {
                self.sharing.add([(key, entry.pack())]);
            }
        }
    }

    /// How long a subtree must take for this machine to share its entry, if it shares any.
    pub(super) fn worth_sharing(&self) -> Option<Duration> {
        let has_company = !(self.peers.workers.is_empty() && self.peers.table_servers.is_empty());
        (has_company && self.home().is_some() && self.has_shared_table()).then(|| self.sharing.worth_sharing())
    }

    fn has_shared_table(&self) -> bool {
        self.context.options.table.is_some_and(|table| table != TableStrategy::Private)
    }

    fn fetches(&self) -> bool {
        self.context.options.table == Some(TableStrategy::Partitioned) && self.worth_sharing().is_some()
    }

    pub fn receive_entries(&mut self, from: PeerId, message: TableMessage, site: &mut Site) {
        let answer = self.sharing.receive(&site.table, from, message);
        self.send_to_tables(answer.map(|answer| (from, answer)), site);
    }

    pub(super) fn send_to_tables(
        &mut self,
        messages: impl IntoIterator<Item = (PeerId, TableMessage)>,
        site: &mut Site,
    ) {
        for (to, message) in messages {
            self.post(to, Message::Table(self.id, message), site);
        }
    }

    /// The entries along a task's best line, or in a proof those of its children. They travel with a job and with its
    /// result, because they are needed at once, and a batch would come too late or leave the small ones out.
    pub(super) fn entries_along(&self, task: &Task, site: &Site) -> Vec<Keyed> {
        let (context, mut entries) = (&*self.context, Vec::new());
        if context.proves() {
            let keys = keys_around(context, task).into_iter();
            return keys.filter_map(|key| Some((key, site.table.probe(key)?.pack()))).collect();
        }
        let (mut state, mut trail, mut depth): (StateBuf, _, Depth) =
            (task.state.clone(), task.trail.clone(), task.depth);
        while self.has_shared_table() && depth.plies() > 0 && entries.len() < LONGEST_LINE {
            let mut keys =
                [depth, depth.less_one()].map(|depth| context.locate(state.as_state(), &trail, depth)).into_iter();
            let Some((key, entry)) = keys.find_map(|key| Some((key, site.table.probe(key.signature)?))) else { break };
            entries.push((key.signature, entry.pack()));
            let mut moves = Vec::new();
            // A fault in the rules is left for the search to report.
            let step = context
                .game
                .moves(state.as_state(), &mut moves)
                .ok()
                .and_then(|()| moves.get(usize::from(key.best(entry)?)));
            let Some(next) = step.and_then(|&step| context.game.successor(state.as_state(), step).ok()) else { break };
            trail.push(state.as_state().signature());
            (state, depth) = (next, depth.less_one());
        }
        entries
    }

    /// Asks the owners for the entries of a node's waiting children, once they have turned out to be large.
    pub(super) fn prefetch_children(&mut self, id: JobId, site: &mut Site) {
        if !self.fetches() {
            return;
        }
        let Some(node) = self.tree.take_prefetch(id, self.pace.nodes_in(WORTH_FETCHING)) else { return };
        let tasks = node.waiting.iter().filter_map(|attempt| node.child(&self.context, &mut attempt.clone()).ok());
        let keys = tasks.map(|task| self.context.key(task.state.as_state(), &task.trail, task.depth)).collect();
        self.send_to_tables(self.sharing.fetches(keys), site);
    }

    /// Asks the owners for the entries of a stolen task's children.
    pub(super) fn prefetch_under(&mut self, task: &Task, site: &mut Site) {
        let (game, state, mut moves) = (&*self.context.game, task.state.as_state(), Vec::new());
        if !self.fetches() || game.moves(state, &mut moves).is_err() {
            return;
        }
        if self.context.proves() {
            return self.send_to_tables(self.sharing.fetches(keys_around(&self.context, task)), site);
        }
        let trail = [&task.trail[..], &[state.signature()]].concat();
        let children = moves.into_iter().filter_map(|step| game.successor(state, step).ok());
        let keys: Vec<Signature> =
            children.map(|child| self.context.key(child.as_state(), &trail, task.depth.less_one())).collect();
        self.send_to_tables(self.sharing.fetches(keys), site);
    }

    pub(super) fn share_history(&mut self, site: &mut Site) {
        let unsent = &mut self.unsent_history;
        if site.now < unsent.due {
            return;
        }
        unsent.interval = LONGEST_HISTORY_INTERVAL.min(2 * unsent.interval);
        unsent.due = site.now + unsent.interval;
        let (gains, victims) =
            (std::mem::take(&mut unsent.gains).gains_since(&History::default()), &self.peers.victims);
        let count = if gains.is_empty() { 0 } else { victims.len().min(HISTORY_RECEIVERS) };
        let receivers: Vec<_> = (0..count).map(|offset| victims[(unsent.turn + offset) % victims.len()]).collect();
        unsent.turn += count;
        for peer in receivers {
            self.send(peer, SearchMessage::History(gains.clone()), site);
        }
    }
}
