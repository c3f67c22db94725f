//! Listening and connecting, and what can go wrong with either.

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, lookup_host};
use tokio_stream::StreamExt;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};

use crate::Credentials;
use crate::caller::Heard;
use crate::credentials::CONNECT_TIMEOUT;

/// The largest message.
pub const MESSAGE_BYTES: usize = 16 << 20;

const PING_INTERVAL: Duration = Duration::from_secs(2);
/// A machine that does not answer a ping for this long is taken to be gone.
const PING_TIMEOUT: Duration = Duration::from_secs(6);
const STREAMS_PER_CONNECTION: u32 = 256;

/// Where traffic may go, and how it is protected.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Security {
    /// Only over loopback, in the clear.
    #[default]
    LoopbackOnly,
    /// Over any network, in the clear.
    Insecure,
    /// Over any network, with TLS. Both ends must show the cluster's certificate.
    Mutual(Arc<Credentials>),
}

/// Something went wrong between machines.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterError {
    /// An address is not of the form `HOST:PORT`.
    #[error("`{}` is not an address: write HOST:PORT, such as 127.0.0.1:7300", .0.escape_debug())]
    BadAddress(String),
    /// An address is not loopback.
    #[error(
        "{0} is not a loopback address, and anyone on the network could read the traffic or use the cluster: pass --credentials (see `plywood cluster init`), or --insecure"
    )]
    NotLoopback(String),
    /// A port could not be opened.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// As it was given.
        address: String,
        /// Why not.
        cause: String,
    },
    /// Nothing answers at an address.
    #[error("cannot reach {what} at {address}: {cause}")]
    Unreachable {
        /// What should be there.
        what: &'static str,
        /// As it was given.
        address: String,
        /// Why not.
        cause: String,
    },
    /// Something answers at an address, and will not deal with this process.
    #[error("cannot use {what} at {address}: {cause}")]
    Refused {
        /// What should be there.
        what: &'static str,
        /// As it was given.
        address: String,
        /// Why not.
        cause: String,
    },
    /// The connection to the coordinator broke.
    #[error("lost the coordinator at {address}: {cause}")]
    Lost {
        /// As it was given.
        address: String,
        /// What happened.
        cause: String,
    },
    /// The coordinator found fault with the rules, the position or the options.
    #[error("{0}")]
    Rejected(String),
    /// The cluster could not carry out an analysis.
    #[error("{0}")]
    Failed(String),
}

/// The innermost cause, since the outer ones only say "transport error".
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    match (error.source(), error.downcast_ref::<tonic::Status>()) {
        (Some(source), _) => root_cause(source),
        (None, Some(status)) if !status.message().is_empty() => status.message().to_owned(),
        (None, Some(status)) => status.code().to_string(),
        // TLS's message for this points to its own manual.
        (None, None) if error.to_string().contains("close_notify") => "it closed the connection".to_owned(),
        (None, None) => error.to_string(),
    }
}

/// The socket addresses for `HOST:PORT`, IPv4 first. The inner error is the resolver's.
async fn resolve(address: &str, security: &Security) -> Result<std::io::Result<Vec<SocketAddr>>, ClusterError> {
    if !address
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok())
    {
        return Err(ClusterError::BadAddress(address.to_owned()));
    }
    let mut found = match lookup_host(address).await {
        Ok(found) => found.collect::<Vec<_>>(),
        Err(error) => return Ok(Err(error)),
    };
    if matches!(security, Security::LoopbackOnly) && !found.iter().all(|socket| socket.ip().is_loopback()) {
        return Err(ClusterError::NotLoopback(address.to_owned()));
    }
    found.sort();
    Ok(Ok(found))
}

/// Opens a port.
pub async fn bind(address: &str, security: &Security) -> Result<TcpListener, ClusterError> {
    let sockets = resolve(address, security).await?;
    async { TcpListener::bind(&sockets?[..]).await }.await.map_err(|error| cannot_listen(address, &error))
}

/// Opens a port for gRPC. Gives its address, which matters when port 0 was asked for, and its connections.
pub async fn listen(address: &str, security: &Security) -> Result<(SocketAddr, TcpIncoming), ClusterError> {
    let listener = bind(address, security).await?;
    let bound = listener.local_addr().map_err(|error| cannot_listen(address, &error))?;
    Ok((bound, TcpIncoming::from(listener).with_nodelay(Some(true))))
}

fn cannot_listen(address: &str, error: &std::io::Error) -> ClusterError {
    ClusterError::Listen { address: address.to_owned(), cause: error.to_string() }
}

/// Serves these services, with gRPC's health and reflection beside them, and notices peers that have gone silent.
pub async fn serve(services: Routes, incoming: TcpIncoming, security: &Security) -> Result<(), ClusterError> {
    let failed = |error: &(dyn Error + 'static)| ClusterError::Failed(format!("cannot serve: {}", root_cause(error)));
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(plywood_proto::wire::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let (_reporter, health) = tonic_health::server::health_reporter();
    let services = services
        .add_service(health)
        .add_service(reflection().build_v1().map_err(|error| failed(&error))?)
        .add_service(reflection().build_v1alpha().map_err(|error| failed(&error))?);
    let mut server = Server::builder()
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PING_TIMEOUT))
        .max_concurrent_streams(STREAMS_PER_CONNECTION);
    if let Security::Mutual(credentials) = security {
        server = server.tls_config(credentials.for_server()).map_err(|error| failed(&error))?;
    }
    let incoming = incoming.map(|connection| connection.map(Heard::new));
    server.add_routes(services).serve_with_incoming(incoming).await.map_err(|error| failed(&error))
}

/// Who is called, for the sake of error messages.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    /// Such as "the coordinator".
    pub what: &'static str,
    /// Its `HOST:PORT`.
    pub address: &'a str,
    /// How to reach it.
    pub security: &'a Security,
}

impl Callee<'_> {
    /// Gives the channel and the socket address that answered.
    pub async fn connect(self) -> Result<(Channel, SocketAddr), ClusterError> {
        let mut failure = self.unreachable("the name has no address".to_owned());
        for socket in
            resolve(self.address, self.security).await?.map_err(|error| self.unreachable(error.to_string()))?
        {
            let endpoint = match self.security {
                Security::Mutual(credentials) => Endpoint::from_shared(format!("https://{socket}"))
                    .and_then(|endpoint| endpoint.tls_config(credentials.for_client())),
                _ => Endpoint::from_shared(format!("http://{socket}")),
            };
            let endpoint = endpoint
                .map_err(|error| self.unreachable(root_cause(&error)))?
                .connect_timeout(CONNECT_TIMEOUT)
                .http2_keep_alive_interval(PING_INTERVAL)
                .keep_alive_timeout(PING_TIMEOUT);
            failure = match endpoint.tcp_nodelay(true).connect().await {
                Ok(channel) => return Ok((channel, socket)),
                Err(error) if is_failed_handshake(&error) => self.mismatch(&root_cause(&error)),
                Err(error) => self.unreachable(root_cause(&error)),
            };
        }
        Err(failure)
    }

    /// Waits for the first answer on a new connection, which something other than Plywood may never give.
    pub async fn first_answer<T>(
        self,
        call: impl Future<Output = Result<T, tonic::Status>>,
    ) -> Result<T, ClusterError> {
        match tokio::time::timeout(CONNECT_TIMEOUT, call).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(status)) => Err(match status.code() {
                tonic::Code::Unimplemented => self.refused("what listens there is something else".to_owned()),
                tonic::Code::FailedPrecondition | tonic::Code::PermissionDenied => {
                    self.refused(status.message().to_owned())
                }
                _ => self.mismatch(&root_cause(&status)),
            }),
            Err(_) => Err(self.unreachable(format!("no answer in {CONNECT_TIMEOUT:?}"))),
        }
    }

    pub(crate) fn refused(self, cause: String) -> ClusterError {
        ClusterError::Refused { what: self.what, address: self.address.to_owned(), cause }
    }

    fn unreachable(self, cause: String) -> ClusterError {
        ClusterError::Unreachable { what: self.what, address: self.address.to_owned(), cause }
    }

    fn mismatch(self, cause: &str) -> ClusterError {
        self.refused(match self.security {
            Security::Mutual(_) => format!("it may have another cluster's credentials, or none ({cause})"),
            _ => format!("it may need --credentials ({cause})"),
        })
    }
}

/// Whether the connection was made, and what came over it was not what TLS expects.
fn is_failed_handshake(error: &(dyn Error + 'static)) -> bool {
    use std::io::ErrorKind::{InvalidData, UnexpectedEof};
    let mut causes = std::iter::successors(Some(error), |&error| error.source());
    causes.any(|cause| {
        cause.downcast_ref::<std::io::Error>().is_some_and(|error| matches!(error.kind(), InvalidData | UnexpectedEof))
    })
}
