//! The gRPC service for clients.

use std::sync::Arc;

use plywood_games::Library;
use plywood_proto::wire::analyses_server::Analyses;
use plywood_proto::wire::analyze_event::Event;
use plywood_proto::{Request, report_to_wire, wire};
use plywood_search::{Action, AnalysisId, Context, Progress, SearchError};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status};

use crate::cluster::Cluster;

pub struct AnalysisService {
    pub cluster: Arc<Cluster>,
    pub library: Arc<Library>,
}

type Events = mpsc::Sender<Result<wire::AnalyzeEvent, Status>>;

/// Runs work that is too slow for the thread that carries the messages.
async fn off_the_network_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Status::internal(error.to_string()))?
}

#[tonic::async_trait]
impl Analyses for AnalysisService {
    type AnalyzeStream = ReceiverStream<Result<wire::AnalyzeEvent, Status>>;

    async fn analyze(
        &self,
        request: tonic::Request<wire::AnalyzeRequest>,
    ) -> Result<Response<Self::AnalyzeStream>, Status> {
        let request = Request::try_from(request.into_inner())?;
        let (library, copy) = (self.library.clone(), request.clone());
        let context = off_the_network_thread(move || {
            copy.prepare(&library).map_err(|error| Status::invalid_argument(error.to_string()))
        })
        .await?;
        let (accepted, news) = self.cluster.enqueue(request, context.clone())?;
        let (events, stream) = mpsc::channel(16);
        let cluster = self.cluster.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = relay(accepted, news, context, &events) => {}
                () = events.closed() => {}
            }
            cluster.stop(AnalysisId(accepted.id));
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn stop(&self, request: tonic::Request<wire::StopRequest>) -> Result<Response<wire::StopReply>, Status> {
        self.cluster.stop(AnalysisId(request.into_inner().id));
        Ok(Response::new(wire::StopReply {}))
    }

    async fn list_members(
        &self,
        _: tonic::Request<wire::ListMembersRequest>,
    ) -> Result<Response<wire::ListMembersReply>, Status> {
        Ok(Response::new(wire::ListMembersReply { members: self.cluster.members() }))
    }
}

/// Passes an analysis's news on to its client, until the result or an error.
async fn relay(
    accepted: wire::Accepted,
    mut news: mpsc::UnboundedReceiver<Action>,
    context: Arc<Context>,
    events: &Events,
) {
    let mut next = Ok(Event::Accepted(accepted));
    loop {
        let is_last = !matches!(next, Ok(Event::Accepted(_) | Event::Iteration(_)));
        if events.send(next.map(|event| wire::AnalyzeEvent { event: Some(event) })).await.is_err() || is_last {
            return;
        }
        next = match news.recv().await {
            Some(Action::Iteration(_, progress)) => report(progress, context.clone()).await.map(Event::Iteration),
            Some(Action::Finished(_, Ok(progress))) => report(progress, context.clone()).await.map(Event::Finished),
            Some(Action::Finished(_, Err(SearchError::Remote(reason)))) => Err(Status::aborted(reason)),
            Some(Action::Finished(_, Err(error))) => Err(Status::invalid_argument(error.to_string())),
            Some(Action::Send(..)) | None => Err(Status::internal("the analysis was dropped")),
        };
    }
}

async fn report(progress: Progress, context: Arc<Context>) -> Result<wire::Report, Status> {
    off_the_network_thread(move || {
        progress.report(&context).map(report_to_wire).map_err(|fault| Status::invalid_argument(fault.to_string()))
    })
    .await
}
