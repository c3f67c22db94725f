//! Long-lived links between machines.
//!
//! Invariants: there is at most one link between two machines, so messages arrive in the order sent. Sending never
//! blocks, and may be done from a search thread. A queue that fills up loses table traffic first, which is only a
//! cache, and then the link itself, which the search recovers from.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use plywood_search::{AnalysisId, Crew, Message, PeerId, PeerKind};
use tokio::sync::{Notify, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::Channel;
use tonic::{Status, Streaming};

use crate::convert::{message_from_wire, message_to_wire};
use crate::network::{CONNECT_TIMEOUT, MESSAGE_BYTES, root_cause};
use crate::wire::envelope::Content;
use crate::wire::mesh_client::MeshClient;
use crate::wire::mesh_server::{Mesh, MeshServer};
use crate::wire::{Envelope, Hello, Member, Open, Welcome};
use crate::{PROTOCOL_VERSION, Request};

const QUEUED_MESSAGES: usize = 1024;

/// What a process does with the events on its links. Only `open` may take long.
pub trait Handler: Send + Sync + 'static {
    /// A link is up.
    fn linked(&self, peer: PeerId, kind: PeerKind);
    /// A link is down.
    fn lost(&self, peer: PeerId);
    /// A message has arrived.
    fn receive(&self, from: PeerId, message: Message);
    /// The coordinator asks this process to take part in an analysis.
    fn open(&self, _id: AnalysisId, _request: Request, _crew: Crew) {}
}

/// A link whose greetings are done or under way.
pub struct Link {
    outbound: mpsc::Sender<Envelope>,
    inbound: Streaming<Envelope>,
}

fn envelope(content: Content) -> Envelope {
    Envelope { analysis: 0, content: Some(content) }
}

impl Link {
    /// Calls another machine, and waits for its welcome.
    pub(crate) async fn dial(channel: Channel, me: Member) -> Result<(Self, Welcome), Status> {
        let (outbound, queue) = mpsc::channel(QUEUED_MESSAGES);
        let _ = outbound.try_send(envelope(Content::Hello(Hello { version: PROTOCOL_VERSION, member: Some(me) })));
        let mut client = MeshClient::new(channel).max_decoding_message_size(MESSAGE_BYTES);
        let mut inbound = client.link(ReceiverStream::new(queue)).await?.into_inner();
        match inbound.message().await?.and_then(|envelope| envelope.content) {
            Some(Content::Welcome(welcome)) => Ok((Self { outbound, inbound }, welcome)),
            _ => Err(Status::aborted("it closed the link")),
        }
    }

    /// Answers a caller. This must be the first thing sent.
    pub fn welcome(&self, id: PeerId, members: Vec<Member>) {
        let _ = self.outbound.try_send(envelope(Content::Welcome(Welcome { id: id.0, members })));
    }
}

struct Outlet {
    queue: mpsc::Sender<Envelope>,
    overflowed: Arc<Notify>,
}

/// The sending ends of a process's links.
#[derive(Clone, Default)]
pub struct Links(Arc<RwLock<HashMap<PeerId, Outlet>>>);

impl Links {
    /// Sends a message, if the link is still up.
    pub fn send(&self, to: PeerId, message: Message) {
        let is_expendable = matches!(message, Message::Table(..));
        self.send_envelope(to, message_to_wire(message), is_expendable);
    }

    /// Asks a member to take part in an analysis.
    pub fn send_open(&self, to: PeerId, id: AnalysisId, request: &Request, crew: Crew) {
        let open = Open {
            request: Some(request.into()),
            last_worker: crew.last.0,
            processors_on_last: crew.processors_on_last as u64,
        };
        self.send_envelope(to, Envelope { analysis: id.0, content: Some(Content::Open(open)) }, false);
    }

    /// Puts a link to use, and hands what arrives on it to the handler until it breaks. Gives the reason.
    pub async fn run(&self, peer: PeerId, kind: PeerKind, link: Link, handler: Arc<dyn Handler>) -> String {
        let overflowed = Arc::new(Notify::new());
        {
            let mut outlets = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if outlets.contains_key(&peer) {
                return "there is a link to it already".to_owned();
            }
            outlets.insert(peer, Outlet { queue: link.outbound, overflowed: overflowed.clone() });
        }
        handler.linked(peer, kind);
        let reason = tokio::select! {
            reason = read(peer, kind, link.inbound, &handler) => reason,
            () = overflowed.notified() => "it stopped reading".to_owned(),
        };
        handler.lost(peer);
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&peer);
        reason
    }

    fn send_envelope(&self, to: PeerId, envelope: Envelope, is_expendable: bool) {
        let outlets = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let Some(outlet) = outlets.get(&to) else { return };
        if !(is_expendable && outlet.queue.capacity() < QUEUED_MESSAGES / 2) && outlet.queue.try_send(envelope).is_err()
        {
            outlet.overflowed.notify_one();
        }
    }
}

async fn read(peer: PeerId, kind: PeerKind, mut inbound: Streaming<Envelope>, handler: &Arc<dyn Handler>) -> String {
    loop {
        let envelope = match inbound.message().await {
            Ok(Some(envelope)) => envelope,
            Ok(None) => return "it closed the connection".to_owned(),
            Err(status) => return root_cause(&status),
        };
        let id = AnalysisId(envelope.analysis);
        let handled = match envelope.content {
            // Compiling takes a while, and what follows on this link must wait for it.
            Some(Content::Open(open)) if kind == PeerKind::Coordinator => {
                match Request::try_from(open.request.unwrap_or_default()) {
                    Ok(request) => {
                        let handler = handler.clone();
                        let crew = Crew {
                            last: PeerId(open.last_worker),
                            processors_on_last: open.processors_on_last as usize,
                        };
                        tokio::task::spawn_blocking(move || handler.open(id, request, crew))
                            .await
                            .map_err(|error| Status::internal(error.to_string()))
                    }
                    Err(status) => Err(status),
                }
            }
            content => message_from_wire(id, content).map(|message| handler.receive(peer, message)),
        };
        if let Err(status) = handled {
            return format!("it sent a bad message: {}", status.message());
        }
    }
}

/// Takes calls from other machines, and hands each one whose greeting is in order to a function.
pub struct MeshService(Box<dyn Fn(Member, PeerKind, Link) + Send + Sync>);

impl MeshService {
    /// The service. `accept` must [`Link::welcome`] the caller.
    pub fn server(accept: impl Fn(Member, PeerKind, Link) + Send + Sync + 'static) -> MeshServer<Self> {
        MeshServer::new(Self(Box::new(accept))).max_decoding_message_size(MESSAGE_BYTES)
    }
}

#[tonic::async_trait]
impl Mesh for MeshService {
    type LinkStream = std::pin::Pin<Box<dyn Stream<Item = Result<Envelope, Status>> + Send>>;

    async fn link(
        &self,
        request: tonic::Request<Streaming<Envelope>>,
    ) -> Result<tonic::Response<Self::LinkStream>, Status> {
        let mut inbound = request.into_inner();
        let first = tokio::time::timeout(CONNECT_TIMEOUT, inbound.message()).await.unwrap_or(Ok(None))?;
        let Some(Content::Hello(Hello { version, member: Some(member) })) = first.and_then(|envelope| envelope.content)
        else {
            return Err(Status::invalid_argument("a link opens with a hello"));
        };
        if version != PROTOCOL_VERSION {
            let advice = "run the same release of plywood on every machine";
            return Err(Status::failed_precondition(format!(
                "it speaks protocol version {PROTOCOL_VERSION}, not {version}: {advice}"
            )));
        }
        let kind = member.peer_kind().ok_or_else(|| Status::invalid_argument("the caller does not say what it is"))?;
        let (outbound, queue) = mpsc::channel(QUEUED_MESSAGES);
        (self.0)(member, kind, Link { outbound, inbound });
        Ok(tonic::Response::new(Box::pin(ReceiverStream::new(queue).map(Ok))))
    }
}
