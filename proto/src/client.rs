//! A client of a coordinator.

use plywood_search::{AnalysisId, Report};
use tonic::transport::Channel;
use tonic::{Code, Status, Streaming};

use crate::convert::report_from_wire;
use crate::network::{MESSAGE_BYTES, connect, first_answer, root_cause};
use crate::wire::analyses_client::AnalysesClient;
use crate::wire::{self, analyze_event};
use crate::{ClusterError, Request, Security};

/// A connection to a coordinator.
#[derive(Clone)]
pub struct Client {
    address: String,
    analyses: AnalysesClient<Channel>,
}

/// News of an analysis.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// It is in the queue. This comes first.
    Accepted {
        /// What [`Client::stop`] takes.
        id: AnalysisId,
        /// The analyses ahead of it.
        ahead: u32,
        /// The workers that have joined.
        workers: u32,
    },
    /// An iteration has finished.
    Iteration(Report),
    /// The result. This comes last.
    Finished(Report),
}

/// The news of one analysis. Dropping it cancels the analysis.
pub struct Events {
    address: String,
    stream: Streaming<wire::AnalyzeEvent>,
}

fn cluster_error(address: &str, status: &Status) -> ClusterError {
    match status.code() {
        Code::InvalidArgument | Code::FailedPrecondition => ClusterError::Rejected(status.message().to_owned()),
        Code::Aborted | Code::ResourceExhausted => ClusterError::Failed(status.message().to_owned()),
        _ => ClusterError::Lost { address: address.to_owned(), cause: root_cause(status) },
    }
}

impl Client {
    /// Connects, and checks that a coordinator answers.
    pub async fn connect(address: &str, security: Security) -> Result<Self, ClusterError> {
        let (channel, _) = connect("the coordinator", address, security).await?;
        let mut analyses = AnalysesClient::new(channel).max_decoding_message_size(MESSAGE_BYTES);
        first_answer("the coordinator", address, analyses.list_members(wire::ListMembersRequest {})).await?;
        Ok(Self { address: address.to_owned(), analyses })
    }

    /// The workers and table servers that have joined.
    pub async fn members(&mut self) -> Result<Vec<wire::Member>, ClusterError> {
        let reply = self.analyses.list_members(wire::ListMembersRequest {}).await;
        Ok(reply.map_err(|status| cluster_error(&self.address, &status))?.into_inner().members)
    }

    /// Submits a position.
    pub async fn analyze(&mut self, request: &Request) -> Result<Events, ClusterError> {
        let reply = self.analyses.analyze(wire::AnalyzeRequest::from(request)).await;
        Ok(Events {
            address: self.address.clone(),
            stream: reply.map_err(|status| cluster_error(&self.address, &status))?.into_inner(),
        })
    }

    /// Ends an analysis early. Its result still arrives.
    pub async fn stop(&mut self, id: AnalysisId) -> Result<(), ClusterError> {
        self.analyses
            .stop(wire::StopRequest { id: id.0 })
            .await
            .map(drop)
            .map_err(|status| cluster_error(&self.address, &status))
    }
}

impl Events {
    /// Waits for the next event. No event is lost if the wait is given up.
    pub async fn next(&mut self) -> Result<Event, ClusterError> {
        loop {
            let next = self
                .stream
                .message()
                .await
                .and_then(|next| next.ok_or_else(|| Status::unavailable("it sent no result")));
            // An event that a later release has added is passed over.
            return Ok(match next.map_err(|status| cluster_error(&self.address, &status))?.event {
                Some(analyze_event::Event::Accepted(wire::Accepted { id, ahead, workers })) => {
                    Event::Accepted { id: AnalysisId(id), ahead, workers }
                }
                Some(analyze_event::Event::Iteration(report)) => Event::Iteration(report_from_wire(report)),
                Some(analyze_event::Event::Finished(report)) => Event::Finished(report_from_wire(report)),
                None => continue,
            });
        }
    }
}
