//! The wires: each machine has one port, which carries one message at a time each way.

use std::collections::HashMap;
use std::time::Duration;

use plywood_search::PeerId;
use rand::Rng;
use rand::rngs::SmallRng;

use crate::Model;

/// The headers of TCP, IP and Ethernet.
const PACKET_BYTES: usize = 90;
const PACKET_PAYLOAD: usize = 1448;

#[derive(Clone, Copy, Default)]
struct Port {
    sending_until: Duration,
    receiving_until: Duration,
}

#[derive(Default)]
pub(crate) struct Network {
    ports: HashMap<PeerId, Port>,
    /// When the last message on each link arrives, since none may overtake it.
    last_arrivals: HashMap<(PeerId, PeerId), Duration>,
}

fn wire_time(model: &Model, bytes: usize) -> Duration {
    model.bandwidth.time_for(bytes + PACKET_BYTES * bytes.div_ceil(PACKET_PAYLOAD))
}

impl Network {
    /// Sends a message that is ready at some time. Gives the time at which it reaches the receiver's port.
    pub fn send(
        &mut self,
        model: &Model,
        link: (PeerId, PeerId),
        bytes: usize,
        ready: Duration,
        random: &mut SmallRng,
    ) -> Duration {
        let port = self.ports.entry(link.0).or_default();
        port.sending_until = port.sending_until.max(ready) + wire_time(model, bytes);
        // Most messages are hardly delayed, and a few a lot.
        let rarity = (0..3).fold(random.random::<f64>(), |power, _| power * power);
        let last = self.last_arrivals.entry(link).or_default();
        *last = (*last).max(port.sending_until + model.latency + model.jitter.mul_f64(rarity));
        *last
    }

    /// Gives the time at which a message is through the receiver's port, behind those from other senders.
    pub fn receive(&mut self, model: &Model, receiver: PeerId, bytes: usize, now: Duration) -> Duration {
        let port = self.ports.entry(receiver).or_default();
        port.receiving_until = now.max(port.receiving_until + wire_time(model, bytes));
        port.receiving_until
    }
}
