//! The coordinator: it knows the members, queues the analyses and holds the root of each search. It searches nothing.
#![forbid(unsafe_code)]

mod cluster;
mod service;

use std::net::SocketAddr;
use std::sync::Arc;

use plywood_games::Library;
use plywood_proto::wire::analyses_server::AnalysesServer;
use plywood_proto::{ClusterError, MESSAGE_BYTES, MeshService, Security, listen, server};
use plywood_table::Table;

use cluster::Cluster;
use service::AnalysisService;

/// The coordinator's table holds only roots.
const TABLE_BYTES: u64 = 1 << 20;

/// Serves workers, table servers and clients on one port. `listening` is told the address once it is open.
pub async fn serve(
    address: &str,
    security: Security,
    library: Library,
    listening: impl FnOnce(SocketAddr),
) -> Result<(), ClusterError> {
    let (bound, incoming) = listen(address, security).await?;
    let cluster =
        Arc::new(Cluster::new(Table::new(TABLE_BYTES).map_err(|error| ClusterError::Failed(error.to_string()))?));
    tokio::spawn(cluster.clone().keep_time());
    let analyses = AnalysisService { cluster: cluster.clone(), library: Arc::new(library) };
    let mesh =
        MeshService::server(move |member, kind, link| drop(tokio::spawn(cluster.clone().admit(member, kind, link))));
    listening(bound);
    let services =
        server().add_service(mesh).add_service(AnalysesServer::new(analyses).max_decoding_message_size(MESSAGE_BYTES));
    services
        .serve_with_incoming(incoming)
        .await
        .map_err(|error| ClusterError::Listen { address: address.to_owned(), cause: error.to_string() })
}
