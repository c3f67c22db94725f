//! How a worker or a table server joins a cluster: one link to the coordinator, and one to each other member.
//!
//! The later of two members to join calls the earlier, so they never call each other at once. A member that loses the
//! coordinator drops everything and joins again, under a new id.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plywood_proto::wire::mesh_client::MeshClient;
use plywood_proto::wire::{Hello, Member, ProbeRequest, Welcome, member};
use plywood_proto::{COORDINATOR, vitals_to_wire};
use plywood_search::{PeerId, PeerKind, Vitals};
use tonic::service::Routes;
use tonic::transport::Channel;
use tonic::transport::server::TcpIncoming;

use crate::{Callee, ClusterError, Handler, Link, Links, MeshService, Security, listen, serve};

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// A coordinator that is ending can look like one that refuses, but not this often running.
const MOST_REFUSALS: u32 = 3;
const VITALS_INTERVAL: Duration = Duration::from_secs(1);
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// Where a member joins, and where it can be reached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemberConfig {
    /// The coordinator's address.
    pub join: String,
    /// The address to listen on. By default, any port of the interface that reaches the coordinator, or on the
    /// coordinator's own machine, of those that it listens on.
    pub listen: Option<String>,
    /// The address that other members are to use. By default, the one listened on.
    pub advertise: Option<String>,
    /// Where traffic may go.
    pub security: Security,
}

impl MemberConfig {
    /// Joins the coordinator at this address, with the defaults.
    pub fn new(join: String) -> Self {
        Self { join, listen: None, advertise: None, security: Security::default() }
    }
}

/// What a worker or a table server does beyond handling its links.
pub trait MemberHandler: Handler {
    /// It has joined, and all that it knew of the cluster is void.
    fn joined(&self, me: PeerId);

    /// How it is doing.
    fn vitals(&self) -> Vitals;

    /// This is called many times a second.
    fn tick(&self) {}
}

/// Pauses that double.
#[derive(Default)]
struct Backoff(Duration);

impl Backoff {
    fn next(&mut self) -> Duration {
        self.0 = (2 * self.0).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.0
    }
}

/// Serves as a worker with this many threads or, with none, as a table server, until `watch` breaks. It waits for a
/// coordinator that is not there, and fails only if it is turned away without ever having joined.
pub fn serve_as_member(
    config: &MemberConfig,
    threads: usize,
    links: &Links,
    handler: Arc<dyn MemberHandler>,
    watch: &dyn Fn() -> ControlFlow<()>,
) -> Result<(), ClusterError> {
    let (mut backoff, mut pause, mut refusals, mut complaint) = (Backoff::default(), Duration::ZERO, 0, String::new());
    let mut has_joined = false;
    loop {
        // Each membership has a runtime of its own, so that ending it closes every socket and task.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| ClusterError::Failed(error.to_string()))?;
        let take_part = async {
            tokio::time::sleep(pause).await;
            match Membership::join(config, threads).await {
                Ok(membership) => membership.serve(links, handler.clone()).await,
                Err(error) => error,
            }
        };
        let until_stopped = async {
            while watch().is_continue() {
                handler.tick();
                tokio::time::sleep(WATCH_INTERVAL).await;
            }
        };
        let ended = runtime.block_on(async {
            tokio::select! {
                error = take_part => ControlFlow::Continue(error),
                () = until_stopped => ControlFlow::Break(()),
            }
        });
        drop(runtime);
        links.reset();
        handler.lost(COORDINATOR);
        let ControlFlow::Continue(error) = ended else { return Ok(()) };
        refusals = if matches!(error, ClusterError::Refused { .. }) { refusals + 1 } else { 0 };
        match error {
            ClusterError::Lost { .. } => (backoff, has_joined) = (Backoff::default(), true),
            ClusterError::Unreachable { .. } => {}
            ClusterError::Refused { .. } if has_joined || refusals < MOST_REFUSALS => {}
            _ => return Err(error),
        }
        if !(1..MOST_REFUSALS).contains(&refusals) && std::mem::replace(&mut complaint, error.to_string()) != complaint
        {
            tracing::warn!("{error}; trying again until it answers");
        }
        pause = backoff.next();
    }
}

/// A process that the coordinator has welcomed.
struct Membership {
    config: MemberConfig,
    me: Member,
    welcome: Welcome,
    coordinator: Link,
    bound: SocketAddr,
    incoming: TcpIncoming,
}

/// The local address that traffic to `remote` leaves from. Connecting a UDP socket finds it and sends nothing.
fn interface_toward(remote: SocketAddr) -> std::io::Result<IpAddr> {
    let probe = UdpSocket::bind(if remote.is_ipv4() { "0.0.0.0:0" } else { "[::]:0" })?;
    probe.connect(remote)?;
    Ok(probe.local_addr()?.ip())
}

/// Where a member of the coordinator's own machine must listen, if that takes calls from other machines.
async fn interfaces_of(channel: Channel) -> Option<IpAddr> {
    let reply = MeshClient::new(channel).probe(ProbeRequest::default()).await.ok()?.into_inner();
    Some(reply.bound.parse::<SocketAddr>().ok()?.ip()).filter(IpAddr::is_unspecified)
}

impl Membership {
    async fn join(config: &MemberConfig, threads: usize) -> Result<Self, ClusterError> {
        let callee = Callee { what: "the coordinator", address: &config.join, security: &config.security };
        let (channel, remote) = callee.connect().await?;
        let mut interface = interface_toward(remote)
            .map_err(|error| ClusterError::Listen { address: "this machine".to_owned(), cause: error.to_string() })?;
        if interface.is_loopback() && !matches!(config.security, Security::LoopbackOnly) {
            let shared = callee.first_answer(async { Ok(interfaces_of(channel.clone()).await) }).await?;
            interface = shared.unwrap_or(interface);
        }
        let wanted = config.listen.clone().unwrap_or_else(|| SocketAddr::new(interface, 0).to_string());
        let (bound, incoming) = listen(&wanted, &config.security).await?;
        let reachable = SocketAddr::new(if bound.ip().is_unspecified() { interface } else { bound.ip() }, bound.port());
        let mut me = Member {
            kind: if threads == 0 { member::Kind::TableServer } else { member::Kind::Worker }.into(),
            address: config.advertise.clone().unwrap_or_else(|| reachable.to_string()),
            threads: threads as u32,
            cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
            ..Member::default()
        };
        let hello = Hello { member: Some(me.clone()), ..Hello::default() };
        let (coordinator, mut welcome) = callee.first_answer(Link::dial(channel, hello)).await?;
        if welcome.callee != COORDINATOR.0 {
            return Err(callee.refused("that is a worker or a table server".to_owned()));
        }
        me.id = welcome.id;
        welcome.members = welcome.members.into_iter().map(|member| member.seen_from(remote.ip())).collect();
        tracing::info!("joined {} as {}, listening on {bound}", config.join, me.name());
        Ok(Self { config: config.clone(), me, welcome, coordinator, bound, incoming })
    }

    /// Links to the other members, and serves until the coordinator is lost.
    async fn serve(self, links: &Links, handler: Arc<dyn MemberHandler>) -> ClusterError {
        let Self { config, me, welcome, coordinator, bound, incoming } = self;
        handler.joined(PeerId(me.id));
        let mesh = Arc::new(Mesh {
            me,
            epoch: welcome.epoch,
            security: config.security.clone(),
            links: links.clone(),
            handler,
        });
        welcome.members.into_iter().for_each(|peer| drop(tokio::spawn(mesh.clone().keep_linked(peer))));
        tokio::spawn(mesh.clone().report_vitals());
        let handler = mesh.handler.clone();
        let service = MeshService::server(bound, move |hello, kind, link| {
            drop(tokio::spawn(mesh.clone().accept(hello, kind, link)))
        });
        tokio::select! {
            biased;
            cause = links.run(COORDINATOR, PeerKind::Coordinator, coordinator, handler) => ClusterError::Lost { address: config.join.clone(), cause },
            Err(error) = serve(Routes::new(service), incoming, &config.security) => error,
        }
    }
}

/// A member's side of its links to the other members.
struct Mesh {
    me: Member,
    epoch: u64,
    security: Security,
    links: Links,
    handler: Arc<dyn MemberHandler>,
}

impl Mesh {
    async fn report_vitals(self: Arc<Self>) {
        let mut earlier = (self.handler.vitals().work, Instant::now());
        loop {
            tokio::time::sleep(VITALS_INTERVAL).await;
            let vitals = self.handler.vitals();
            let (work, since) = std::mem::replace(&mut earlier, (vitals.work, Instant::now()));
            self.links.send_vitals(vitals_to_wire(vitals, work, since.elapsed(), self.me.threads));
        }
    }

    async fn accept(self: Arc<Self>, hello: Hello, kind: PeerKind, link: Link) {
        link.welcome(Welcome { callee: self.me.id, epoch: self.epoch, ..Welcome::default() });
        let caller = PeerId(hello.member.unwrap_or_default().id);
        if caller != COORDINATOR && (hello.callee, hello.epoch) == (self.me.id, self.epoch) {
            self.links.run(caller, kind, link, self.handler.clone()).await;
        }
    }

    /// Calls an earlier member until it leaves. While that fails, their messages go through the coordinator.
    async fn keep_linked(self: Arc<Self>, peer: Member) {
        let (id, mut backoff, mut has_complained) = (PeerId(peer.id), Backoff::default(), false);
        let Some(kind) = peer.peer_kind() else { return };
        while !self.links.has_departed(id) {
            match self.dial(&peer).await {
                Ok(link) => {
                    let reason = self.links.run(id, kind, link, self.handler.clone()).await;
                    tracing::debug!("the link to {} is down: {reason}", peer.name());
                    (backoff, has_complained) = Default::default();
                }
                Err(_) if self.links.has_departed(id) => {}
                Err(error) => {
                    if !std::mem::replace(&mut has_complained, true) {
                        tracing::warn!("{error}; going through the coordinator (it may need --advertise)");
                    }
                    self.links.tunnel(&self.me, id, kind, &*self.handler);
                }
            }
            tokio::time::sleep(backoff.next()).await;
        }
    }

    async fn dial(&self, peer: &Member) -> Result<Link, ClusterError> {
        let callee = Callee { what: "a member", address: &peer.address, security: &self.security };
        let hello = Hello { member: Some(self.me.clone()), callee: peer.id, epoch: self.epoch, ..Hello::default() };
        let (link, welcome) = callee.first_answer(Link::dial(callee.connect().await?.0, hello)).await?;
        let is_it = (welcome.callee, welcome.epoch) == (peer.id, self.epoch);
        if is_it { Ok(link) } else { Err(callee.refused("another process listens there".to_owned())) }
    }
}
