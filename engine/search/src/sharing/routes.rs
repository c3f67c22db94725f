//! Whom a machine sends entries to.

use crate::crew::Peers;
use crate::{Audience, PeerId, PeerKind};

/// Up to this many workers, each sends to all the others, since a relay would double the delay.
const MOST_IN_ONE_ROW: usize = 12;

/// The machines that get this one's replicas, and whom each passes them on to.
pub(super) fn replica_routes(me: PeerId, kind: PeerKind, peers: &Peers) -> Vec<(PeerId, Audience)> {
    let server_of = |worker: PeerId, servers: &[PeerId]| servers[(worker.0 % servers.len() as u64) as usize];
    if kind == PeerKind::TableServer {
        let (servers, _) = with(me, &peers.table_servers);
        let members = peers.workers.iter().filter(|&&worker| server_of(worker, &servers) == me);
        let others = peers.table_servers.iter().map(|&server| (server, Audience::Group));
        return others.chain(members.map(|&member| (member, Audience::Receiver))).collect();
    }
    if !peers.table_servers.is_empty() {
        return vec![(server_of(me, &peers.table_servers), Audience::Everyone)];
    }
    let (workers, place) = with(me, &peers.workers);
    let width = if workers.len() <= MOST_IN_ONE_ROW { workers.len() } else { (workers.len() - 1).isqrt() + 1 };
    let mut routes = Vec::new();
    for (number, row) in workers.chunks(width).enumerate() {
        if number == place / width {
            routes.extend(row.iter().filter(|&&other| other != me).map(|&other| (other, Audience::Receiver)));
        } else {
            routes.push((row[place % width % row.len()], Audience::Group));
        }
    }
    // Each starts with the machine after itself, so that they do not all send to one port at once.
    let later = routes.partition_point(|route| route.0 < me);
    routes.rotate_left(later);
    routes
}

/// The machines that hold the partitions of a table, which may include this one.
pub(super) fn owners(me: PeerId, peers: &Peers) -> Vec<PeerId> {
    if peers.table_servers.is_empty() { with(me, &peers.workers).0 } else { peers.table_servers.clone() }
}

/// A machine among the others, in order, and its place there.
fn with(me: PeerId, others: &[PeerId]) -> (Vec<PeerId>, usize) {
    let place = others.partition_point(|&other| other < me);
    ([&others[..place], &[me], &others[place..]].concat(), place)
}
