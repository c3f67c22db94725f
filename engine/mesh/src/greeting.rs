//! How a link begins: the caller says hello, and is welcomed.

use std::net::SocketAddr;

use plywood_proto::PROTOCOL_VERSION;
use plywood_proto::wire::envelope::Content;
use plywood_proto::wire::mesh_client::MeshClient;
use plywood_proto::wire::mesh_server::{Mesh, MeshServer};
use plywood_proto::wire::{Envelope, Hello, ProbeReply, ProbeRequest, Welcome};
use plywood_search::PeerKind;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::Channel;
use tonic::{Status, Streaming};

use crate::credentials::CONNECT_TIMEOUT;
use crate::{Caller, MESSAGE_BYTES};

pub(crate) const QUEUED_MESSAGES: usize = 1024;

/// A link whose greetings are done or under way.
pub struct Link {
    pub(crate) outbound: mpsc::Sender<Envelope>,
    pub(crate) inbound: Streaming<Envelope>,
}

pub(crate) fn envelope(content: Content) -> Envelope {
    Envelope { analysis: 0, far_end: 0, content: Some(content) }
}

impl Link {
    /// Calls another machine, and waits for its welcome.
    pub(crate) async fn dial(channel: Channel, hello: Hello) -> Result<(Self, Welcome), Status> {
        let (outbound, queue) = mpsc::channel(QUEUED_MESSAGES);
        let _ = outbound.try_send(envelope(Content::Hello(Hello { version: PROTOCOL_VERSION, ..hello })));
        let mut client = MeshClient::new(channel).max_decoding_message_size(MESSAGE_BYTES);
        let mut inbound = client.link(ReceiverStream::new(queue)).await?.into_inner();
        match inbound.message().await?.and_then(|envelope| envelope.content) {
            Some(Content::Welcome(welcome)) => Ok((Self { outbound, inbound }, welcome)),
            _ => Err(Status::aborted("it closed the link")),
        }
    }

    /// Answers a caller. This must be the first thing sent.
    pub fn welcome(&self, welcome: Welcome) {
        let _ = self.outbound.try_send(envelope(Content::Welcome(welcome)));
    }
}

/// Takes calls from other machines, and hands each one whose greeting is in order to a function.
pub struct MeshService {
    bound: SocketAddr,
    accept: Box<dyn Fn(Hello, PeerKind, Link) + Send + Sync>,
}

fn admit<T>(request: &tonic::Request<T>) -> Result<(), Status> {
    Caller::of(request)?.user.map_or(Ok(()), |user| {
        Err(Status::permission_denied(format!(
            "these are the credentials of the user {user}, and a machine needs the cluster's own"
        )))
    })
}

impl MeshService {
    /// The service at this address. `accept` must [`Link::welcome`] the caller, or drop the link.
    pub fn server(
        bound: SocketAddr,
        accept: impl Fn(Hello, PeerKind, Link) + Send + Sync + 'static,
    ) -> MeshServer<Self> {
        MeshServer::new(Self { bound, accept: Box::new(accept) }).max_decoding_message_size(MESSAGE_BYTES)
    }
}

#[tonic::async_trait]
impl Mesh for MeshService {
    type LinkStream = std::pin::Pin<Box<dyn Stream<Item = Result<Envelope, Status>> + Send>>;

    async fn probe(&self, _: tonic::Request<ProbeRequest>) -> Result<tonic::Response<ProbeReply>, Status> {
        let (release, bound) = (env!("CARGO_PKG_VERSION").to_owned(), self.bound.to_string());
        Ok(tonic::Response::new(ProbeReply { version: PROTOCOL_VERSION, release, bound }))
    }

    async fn link(
        &self,
        request: tonic::Request<Streaming<Envelope>>,
    ) -> Result<tonic::Response<Self::LinkStream>, Status> {
        admit(&request)?;
        let mut inbound = request.into_inner();
        let first = tokio::time::timeout(CONNECT_TIMEOUT, inbound.message()).await.unwrap_or(Ok(None))?;
        let Some(Content::Hello(hello)) = first.and_then(|envelope| envelope.content) else {
            return Err(Status::invalid_argument("a link opens with a hello"));
        };
        if hello.version != PROTOCOL_VERSION {
            let (version, advice) = (hello.version, "run the same release of plywood on every machine");
            return Err(Status::failed_precondition(format!(
                "it speaks protocol version {PROTOCOL_VERSION}, not {version}: {advice}"
            )));
        }
        let kind = hello.member.as_ref().and_then(|member| member.peer_kind());
        let kind = kind.ok_or_else(|| Status::invalid_argument("the caller does not say what it is"))?;
        let (outbound, queue) = mpsc::channel(QUEUED_MESSAGES);
        (self.accept)(hello, kind, Link { outbound, inbound });
        Ok(tonic::Response::new(Box::pin(ReceiverStream::new(queue).map(Ok))))
    }
}
