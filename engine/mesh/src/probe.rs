//! Measures the way to another machine, with the same kind of connection that links use.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use plywood_proto::wire::mesh_client::MeshClient;
use plywood_proto::wire::{ProbeReply, ProbeRequest};
use tonic::service::Routes;

use crate::{Callee, ClusterError, MeshService, Security, listen, serve};

const ROUND_TRIPS: usize = 101;
/// A slow network gets fewer.
const LONGEST_TIMING: Duration = Duration::from_secs(1);
const BALLAST_BYTES: usize = 1 << 20;
const BALLASTS: usize = 5;

/// The way to another machine.
pub struct Path {
    /// What answers there.
    pub reply: ProbeReply,
    /// The median, with the work of both ends.
    pub round_trip: Duration,
    /// The time that nine in ten stay within.
    pub slow_round_trip: Duration,
    /// Toward it.
    pub bits_per_second: f64,
}

/// Answers probes and nothing else, at an address where a coordinator or a member could be.
pub async fn answer_probes(address: &str, security: &Security, listening: impl FnOnce(SocketAddr)) -> ClusterError {
    let served = async {
        let (bound, incoming) = listen(address, security).await?;
        listening(bound);
        serve(Routes::new(MeshService::server(bound, |_, _, _| ())), incoming, security).await
    };
    served.await.err().unwrap_or_else(|| ClusterError::Failed("its port was closed".to_owned()))
}

/// Times calls to a coordinator, a member or [`answer_probes`].
pub async fn probe(callee: Callee<'_>) -> Result<Path, ClusterError> {
    let mut client = MeshClient::new(callee.connect().await?.0);
    let reply = callee.first_answer(client.probe(ProbeRequest::default())).await?.into_inner();
    let mut time = async |count, bytes| {
        let (mut times, started) = (Vec::new(), Instant::now());
        while times.len() < count && started.elapsed() < LONGEST_TIMING {
            let (request, sent) = (ProbeRequest { ballast: vec![0; bytes] }, Instant::now());
            callee.first_answer(client.probe(request)).await?;
            times.push(sent.elapsed());
        }
        times.sort();
        Ok::<_, ClusterError>(times)
    };
    let (empty, loaded) = (time(ROUND_TRIPS, 0).await?, time(BALLASTS, BALLAST_BYTES).await?);
    let bits_per_second = 8.0 * BALLAST_BYTES as f64 / loaded[0].saturating_sub(empty[0]).as_secs_f64().max(1e-6);
    Ok(Path {
        reply,
        round_trip: empty[empty.len() / 2],
        slow_round_trip: empty[empty.len() * 9 / 10],
        bits_per_second,
    })
}
