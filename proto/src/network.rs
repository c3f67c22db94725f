//! Listening and connecting, and what can go wrong with either.

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, lookup_host};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};

/// The largest message.
pub const MESSAGE_BYTES: usize = 16 << 20;

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// A machine that does not answer a ping for this long is taken to be gone.
const PING_TIMEOUT: Duration = Duration::from_secs(15);

/// Where traffic may go. It is neither encrypted nor authenticated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Security {
    /// Only over loopback.
    #[default]
    LoopbackOnly,
    /// Over any network.
    Insecure,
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
        "{0} is not a loopback address, and anyone on the network could read the traffic or use the cluster: pass --insecure to allow that"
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
    /// No Plywood process answers at an address.
    #[error("cannot reach {what} at {address}: {cause}")]
    Unreachable {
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
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    match (error.source(), error.downcast_ref::<tonic::Status>()) {
        (Some(source), _) => root_cause(source),
        (None, Some(status)) if !status.message().is_empty() => status.message().to_owned(),
        (None, Some(status)) => status.code().to_string(),
        (None, None) => error.to_string(),
    }
}

/// The socket addresses for `HOST:PORT`, IPv4 first. The inner error is the resolver's.
async fn resolve(address: &str, security: Security) -> Result<std::io::Result<Vec<SocketAddr>>, ClusterError> {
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
    if security == Security::LoopbackOnly && !found.iter().all(|socket| socket.ip().is_loopback()) {
        return Err(ClusterError::NotLoopback(address.to_owned()));
    }
    found.sort();
    Ok(Ok(found))
}

/// Opens a port. Gives its address, which matters when port 0 was asked for, and its connections.
pub async fn listen(address: &str, security: Security) -> Result<(SocketAddr, TcpIncoming), ClusterError> {
    let sockets = resolve(address, security).await?;
    let open = async {
        let listener = TcpListener::bind(&sockets?[..]).await?;
        Ok((listener.local_addr()?, TcpIncoming::from(listener).with_nodelay(Some(true))))
    };
    open.await
        .map_err(|error: std::io::Error| ClusterError::Listen { address: address.to_owned(), cause: error.to_string() })
}

/// A gRPC server that notices peers that have gone silent.
pub fn server() -> Server {
    Server::builder().http2_keepalive_interval(Some(PING_INTERVAL)).http2_keepalive_timeout(Some(PING_TIMEOUT))
}

/// Connects to `what`. Gives the channel and the socket address that answered.
pub(crate) async fn connect(
    what: &'static str,
    address: &str,
    security: Security,
) -> Result<(Channel, SocketAddr), ClusterError> {
    let unreachable = |cause: String| ClusterError::Unreachable { what, address: address.to_owned(), cause };
    let mut cause = "the name has no address".to_owned();
    for socket in resolve(address, security).await?.map_err(|error| unreachable(error.to_string()))? {
        let endpoint =
            Endpoint::from_shared(format!("http://{socket}")).map_err(|error| unreachable(root_cause(&error)))?;
        let endpoint = endpoint
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT);
        match endpoint.tcp_nodelay(true).connect().await {
            Ok(channel) => return Ok((channel, socket)),
            Err(error) => cause = root_cause(&error),
        }
    }
    Err(unreachable(cause))
}

/// Waits for the first answer on a new connection, which something other than Plywood may never give.
pub(crate) async fn first_answer<T>(
    what: &'static str,
    address: &str,
    call: impl Future<Output = Result<T, tonic::Status>>,
) -> Result<T, ClusterError> {
    let cause = match tokio::time::timeout(CONNECT_TIMEOUT, call).await {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(status)) if status.code() == tonic::Code::Unimplemented => {
            "what listens there is something else".to_owned()
        }
        Ok(Err(status)) => root_cause(&status),
        Err(_) => format!("no answer in {CONNECT_TIMEOUT:?}"),
    };
    Err(ClusterError::Unreachable { what, address: address.to_owned(), cause })
}
