//! How a worker or a table server joins a cluster: one link to the coordinator, and one to each other member.
//!
//! The later of two members to join calls the earlier, so they never call each other at once.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use plywood_search::{PeerId, PeerKind};
use tonic::transport::server::TcpIncoming;

use crate::network::{connect, first_answer};
use crate::wire::{Member, member};
use crate::{COORDINATOR, ClusterError, Handler, Link, Links, MeshService, Security, listen, server};

const THE_COORDINATOR: &str = "the coordinator";
/// A member that is started together with its coordinator may be up first.
const JOIN_ATTEMPTS: u32 = 20;
const JOIN_PAUSE: Duration = Duration::from_millis(100);

/// Where a member joins, and where it can be reached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemberConfig {
    /// The coordinator's address.
    pub join: String,
    /// The address to listen on. By default, any port of the interface that reaches the coordinator.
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

/// A process that the coordinator has welcomed.
pub struct Membership {
    config: MemberConfig,
    me: Member,
    earlier: Vec<Member>,
    coordinator: Link,
    incoming: TcpIncoming,
}

/// The local address that traffic to `remote` leaves from. Connecting a UDP socket finds it and sends nothing.
fn interface_toward(remote: SocketAddr) -> std::io::Result<IpAddr> {
    let probe = UdpSocket::bind(if remote.is_ipv4() { "0.0.0.0:0" } else { "[::]:0" })?;
    probe.connect(remote)?;
    Ok(probe.local_addr()?.ip())
}

impl Membership {
    /// Joins as a worker with this many threads or, with none, as a table server.
    pub async fn join(config: MemberConfig, threads: usize) -> Result<Self, ClusterError> {
        let mut connection = connect(THE_COORDINATOR, &config.join, config.security).await;
        for _ in 1..JOIN_ATTEMPTS {
            if !matches!(&connection, Err(ClusterError::Unreachable { cause, .. }) if cause.contains("refused")) {
                break;
            }
            tokio::time::sleep(JOIN_PAUSE).await;
            connection = connect(THE_COORDINATOR, &config.join, config.security).await;
        }
        let (channel, remote) = connection?;
        let interface = interface_toward(remote)
            .map_err(|error| ClusterError::Listen { address: "this machine".to_owned(), cause: error.to_string() })?;
        let wanted = config.listen.clone().unwrap_or_else(|| SocketAddr::new(interface, 0).to_string());
        let (bound, incoming) = listen(&wanted, config.security).await?;
        let reachable = SocketAddr::new(if bound.ip().is_unspecified() { interface } else { bound.ip() }, bound.port());
        let mut me = Member {
            id: 0,
            kind: if threads == 0 { member::Kind::TableServer } else { member::Kind::Worker }.into(),
            address: config.advertise.clone().unwrap_or_else(|| reachable.to_string()),
            threads: threads as u32,
            cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
        };
        let (coordinator, welcome) =
            first_answer(THE_COORDINATOR, &config.join, Link::dial(channel, me.clone())).await?;
        if welcome.id == COORDINATOR.0 {
            let cause = "that is a worker or a table server".to_owned();
            return Err(ClusterError::Unreachable { what: THE_COORDINATOR, address: config.join, cause });
        }
        me.id = welcome.id;
        tracing::info!("joined {} as {}, listening on {bound}", config.join, me.name());
        Ok(Self { config, me, earlier: welcome.members, coordinator, incoming })
    }

    /// The id that the coordinator gave.
    pub fn id(&self) -> PeerId {
        PeerId(self.me.id)
    }

    /// Links to the other members, and serves until the coordinator is lost.
    pub async fn serve(self, links: Links, handler: Arc<dyn Handler>) -> ClusterError {
        let run_link = {
            let (links, handler) = (links.clone(), handler.clone());
            move |peer: Member, kind: PeerKind, link: Link| {
                let (links, handler) = (links.clone(), handler.clone());
                tokio::spawn(async move {
                    let reason = links.run(PeerId(peer.id), kind, link, handler).await;
                    tracing::debug!("the link to {} is down: {reason}", peer.name());
                });
            }
        };
        for (kind, peer) in self.earlier.into_iter().filter_map(|peer| Some((peer.peer_kind()?, peer))) {
            let (me, security, run_link) = (self.me.clone(), self.config.security, run_link.clone());
            tokio::spawn(async move {
                let dial = async {
                    first_answer(
                        "a member",
                        &peer.address,
                        Link::dial(connect("a member", &peer.address, security).await?.0, me),
                    )
                    .await
                };
                match dial.await {
                    Ok((link, _)) => run_link(peer, kind, link),
                    Err(error) => tracing::warn!("{error}; going on without it (it may need --advertise)"),
                }
            });
        }
        let accept = move |peer: Member, kind, link: Link| {
            link.welcome(COORDINATOR, Vec::new());
            if peer.id != COORDINATOR.0 {
                run_link(peer, kind, link);
            }
        };
        tokio::spawn(server().add_service(MeshService::server(accept)).serve_with_incoming(self.incoming));
        let cause = links.run(COORDINATOR, PeerKind::Coordinator, self.coordinator, handler).await;
        ClusterError::Lost { address: self.config.join, cause }
    }
}

impl Member {
    /// The name that reports give it, such as `worker-2`.
    pub fn name(&self) -> String {
        format!("{}-{}", if self.kind() == member::Kind::TableServer { "ttserver" } else { "worker" }, self.id)
    }

    /// What it does, if it says.
    pub fn peer_kind(&self) -> Option<PeerKind> {
        match self.kind() {
            member::Kind::Worker => Some(PeerKind::Worker),
            member::Kind::TableServer => Some(PeerKind::TableServer),
            member::Kind::Unspecified => None,
        }
    }
}
