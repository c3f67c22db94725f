//! Real machines on a pretend network, whose delays and speeds a seed picks.
//!
//! Nodes are made to look slow, so that even a small search is split, stolen, cancelled and retargeted many times.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use plywood_search::{Action, AnalysisId, Context, Machine, Message, PeerId, PeerKind, Processor, Report};
use rand::Rng;
use rand::rngs::SmallRng;

const ANALYSIS: AnalysisId = AnalysisId(1);
const MOST_EVENTS: usize = 20_000_000;

enum Event {
    Deliver(usize, Message),
    CheckIn(usize),
    Tick,
    Lose(usize),
}

struct Node {
    machine: Machine,
    /// Each with whether it has a check-in coming.
    processors: Vec<(Processor, bool)>,
    time_per_node: Duration,
    tick_at: Option<Duration>,
}

pub struct Network<'r> {
    random: &'r mut SmallRng,
    /// The coordinator comes first. A machine that has crashed is `None`.
    nodes: Vec<Option<Node>>,
    events: BTreeMap<(Duration, usize), (usize, Event)>,
    scheduled: usize,
    /// When the last message on each link arrives, since none may overtake it.
    link_busy_until: HashMap<(usize, usize), Duration>,
    /// The kinds of message that were sent.
    pub seen: HashSet<String>,
}

impl<'r> Network<'r> {
    pub fn new(workers: usize, threads: usize, random: &'r mut SmallRng) -> Self {
        let each = (0..=workers).map(|index| {
            let processors = if index == 0 { 0 } else { threads };
            let mut machine = Machine::new(PeerId(index as u64), super::table(), processors);
            for other in (0..=workers).filter(|&other| other != index) {
                machine.peer_linked(
                    PeerId(other as u64),
                    if other == 0 { PeerKind::Coordinator } else { PeerKind::Worker },
                    Duration::ZERO,
                );
            }
            let processors = (0..processors).map(|index| (Processor::new(index), false)).collect();
            Some(Node {
                machine,
                processors,
                time_per_node: Duration::from_micros(random.random_range(5..100)),
                tick_at: None,
            })
        });
        let nodes = each.collect();
        Self {
            random,
            nodes,
            events: BTreeMap::new(),
            scheduled: 0,
            link_busy_until: HashMap::new(),
            seen: HashSet::new(),
        }
    }

    /// Crashes a worker at some time. The others each find out a little later.
    pub fn crash(&mut self, worker: usize, at: Duration) {
        for node in 0..self.nodes.len() {
            let delay = if node == worker { 0 } else { self.random.random_range(1..5_000) };
            self.schedule(at + Duration::from_micros(delay), node, Event::Lose(worker));
        }
    }

    pub fn analyze(&mut self, context: &Arc<Context>) -> Report {
        for index in 0..self.nodes.len() {
            let machine = &mut self.nodes[index].as_mut().unwrap().machine;
            if index == 0 {
                machine.submit(ANALYSIS, context.clone(), Duration::ZERO);
            } else {
                machine.join(ANALYSIS, context.clone(), PeerId(0), Duration::ZERO);
            }
            self.schedule(Duration::ZERO, index, Event::Tick);
        }
        let mut lost = HashSet::new();
        for _ in 0..MOST_EVENTS {
            let ((now, _), (index, event)) = self.events.pop_first().expect("the search has stalled");
            let Some(mut node) = self.nodes[index].take() else { continue };
            match event {
                Event::Lose(peer) if peer == index => continue,
                Event::Lose(peer) => {
                    lost.insert((peer, index));
                    node.machine.peer_lost(PeerId(peer as u64), now);
                }
                Event::Deliver(from, _) if lost.contains(&(from, index)) => {}
                Event::Deliver(from, message) => node.machine.receive(PeerId(from as u64), message, now),
                Event::Tick => node.machine.tick(now),
                Event::CheckIn(number) => {
                    let (processor, is_due) = &mut node.processors[number];
                    *is_due = node.machine.check_in(processor, now);
                    if *is_due {
                        let time = node.time_per_node * processor.run() as u32;
                        self.schedule(now + time, index, Event::CheckIn(number));
                    }
                }
            }
            if let Some(progress) = self.follow_up(index, &mut node, now) {
                return progress.report(context).unwrap();
            }
            self.nodes[index] = Some(node);
        }
        panic!("the search does not end");
    }

    fn follow_up(&mut self, index: usize, node: &mut Node, now: Duration) -> Option<plywood_search::Progress> {
        for action in node.machine.take_actions() {
            match action {
                Action::Finished(_, result) => return Some(result.unwrap()),
                Action::Iteration(..) => {}
                Action::Send(to, message) => {
                    if let Message::Search(_, message) = &message {
                        self.seen
                            .insert(format!("{message:?}").chars().take_while(char::is_ascii_alphabetic).collect());
                    }
                    let longest = if self.random.random_bool(0.05) { 20_000 } else { 300 };
                    let arrival = now + Duration::from_micros(self.random.random_range(1..longest));
                    let busy_until = self.link_busy_until.entry((index, to.0 as usize)).or_default();
                    *busy_until = arrival.max(*busy_until);
                    let arrival = *busy_until;
                    self.schedule(arrival, to.0 as usize, Event::Deliver(index, message));
                }
            }
        }
        if let Some(idle) =
            node.processors.iter().position(|processor| !processor.1).filter(|_| node.machine.has_work())
        {
            node.processors[idle].1 = true;
            let delay = Duration::from_micros(self.random.random_range(0..200));
            self.schedule(now + delay, index, Event::CheckIn(idle));
        }
        if let Some(deadline) =
            node.machine.deadline().filter(|&deadline| deadline > now && node.tick_at != Some(deadline))
        {
            node.tick_at = Some(deadline);
            self.schedule(deadline, index, Event::Tick);
        }
        None
    }

    fn schedule(&mut self, at: Duration, node: usize, event: Event) {
        self.scheduled += 1;
        self.events.insert((at, self.scheduled), (node, event));
    }
}
