//! Jobs: each has a task that takes its positions to the cluster in order, and writes down what comes of them.
//!
//! Invariants: a job is in the journal before anybody has its id. Its news is of one position, and moves on only when
//! that position's result is in the journal, so a watcher finds every result in the one or the other.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use plywood_game::Kind;
use plywood_games::Library;
use plywood_proto::wire::analyze_event::Event;
use plywood_proto::wire::{self, AnalyzeEvent};
use plywood_proto::{JobId, Request, report_to_wire};
use plywood_search::{Action, Progress, Search, SearchError};
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tonic::{Code, Status};

use crate::cluster::Cluster;
use crate::journal::{Journal, JournalError};

const MOST_ACTIVE: usize = 10_000;
const MOST_POSITIONS: usize = 100_000;
const LONGEST_NAME: usize = 1024;
/// Checkpoints are written at most this often, so that quick positions cost no writes.
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(200);
const CANCEL_PATIENCE: Duration = Duration::from_millis(1500);
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

pub type Events = mpsc::Sender<Result<AnalyzeEvent, Status>>;

#[derive(Default)]
struct News {
    place: u32,
    /// That position's iterations, and then its result.
    events: Vec<AnalyzeEvent>,
    is_cancelled: bool,
}

pub struct Jobs {
    pub cluster: Arc<Cluster>,
    library: Library,
    journal: Mutex<Journal>,
    is_durable: bool,
    active: Mutex<BTreeMap<JobId, watch::Sender<News>>>,
}

impl Jobs {
    /// Takes up the jobs that the journal has unfinished.
    pub fn resume(
        cluster: Arc<Cluster>,
        library: Library,
        mut journal: Journal,
        is_durable: bool,
    ) -> Result<Arc<Self>, JournalError> {
        let mut unfinished: Vec<wire::Job> = Vec::new();
        while let page =
            journal.jobs(wire::ListJobsRequest { before: unfinished.last().map(|job| job.id), unfinished: true })?
            && !page.is_empty()
        {
            unfinished.extend(page);
        }
        let jobs =
            Arc::new(Self { cluster, library, journal: Mutex::new(journal), is_durable, active: Mutex::default() });
        for job in unfinished.iter().rev() {
            tracing::info!("resuming job {}", job.id);
            jobs.activate(JobId(job.id), job.finished);
        }
        Ok(jobs)
    }

    pub fn active_count(&self) -> usize {
        self.active().len()
    }

    pub async fn submit(
        self: &Arc<Self>,
        mut request: wire::AnalyzeRequest,
        mut positions: Vec<wire::Position>,
    ) -> Result<wire::Accepted, Status> {
        let ahead = self.active_count();
        if ahead >= MOST_ACTIVE {
            return Err(Status::resource_exhausted(format!(
                "the queue is full at {MOST_ACTIVE} jobs: try again later"
            )));
        }
        if positions.len() > MOST_POSITIONS || request.user.len().max(request.rules_name.len()) > LONGEST_NAME {
            return Err(Status::invalid_argument(format!(
                "a job has at most {MOST_POSITIONS} positions, and a name {LONGEST_NAME} bytes"
            )));
        }
        positions.extend(
            positions.is_empty().then(|| wire::Position { text: request.position.clone(), ..Default::default() }),
        );
        let (prepared, _) = self.prepare(&request, &positions[0]).await?;
        self.cluster.check(&prepared)?;
        // A job outlives an upgrade of Plywood, but never goes on with another build of a user's knowledge.
        request.build = build_of(&prepared).filter(|build| build.is_program);
        let id = self.with_journal(move |journal| journal.add(&request, &positions)).await?;
        self.activate(id, 0);
        let stamp = self.job(id).await?.stamp;
        let workers = self.cluster.members().iter().filter(|member| member.is_worker()).count();
        Ok(wire::Accepted { id: id.0, ahead: ahead as u32, workers: workers as u32, durable: self.is_durable, stamp })
    }

    pub async fn job(self: &Arc<Self>, id: JobId) -> Result<wire::Job, Status> {
        self.with_journal(move |journal| journal.job(id))
            .await?
            .ok_or_else(|| Status::not_found(format!("there is no job {id}")))
    }

    /// The search stops even if the journal cannot be written.
    pub async fn cancel(self: &Arc<Self>, id: JobId) -> Result<(), Status> {
        self.job(id).await?;
        let noted = self.with_journal(move |journal| journal.cancel(id)).await;
        let news = self.active().get(&id).map(|news| {
            news.send_modify(|news| news.is_cancelled = true);
            news.subscribe()
        });
        // The news ends once the result is stored.
        if let Some(mut news) = news {
            let _ = tokio::time::timeout(CANCEL_PATIENCE, news.wait_for(|_| false)).await;
        }
        noted
    }

    /// Sends a job's results, and if it is to follow, the iterations and results to come.
    pub async fn watch(self: &Arc<Self>, id: JobId, follow: bool, events: &Events) -> Result<(), Status> {
        let mut receiver = self.active().get(&id).map(watch::Sender::subscribe);
        let (mut place, mut sent) = (0, 0);
        loop {
            let current = receiver.as_mut().map(watch::Receiver::borrow_and_update).filter(|news| news.place <= place);
            let mut batch =
                current.map(|news| if news.place == place { news.events[sent..].to_vec() } else { Vec::new() });
            if batch.is_none() {
                batch = self.with_journal(move |journal| journal.result(id, place)).await?.map(|result| vec![result]);
            }
            let Some(batch) = batch else { return Ok(()) };
            if batch.is_empty() && !follow {
                return Ok(());
            } else if let Some(news) = receiver.as_mut().filter(|_| batch.is_empty())
                && news.changed().await.is_err()
            {
                receiver = None;
            }
            for event in batch {
                let is_iteration = matches!(event.event, Some(Event::Iteration(_)));
                (place, sent) = if is_iteration { (place, sent + 1) } else { (place + 1, 0) };
                if (follow || !is_iteration) && events.send(Ok(event)).await.is_err() {
                    return Ok(());
                }
            }
        }
    }

    /// The journal is too slow for the thread that carries the messages.
    pub async fn with_journal<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Journal) -> Result<T, JournalError> + Send + 'static,
    ) -> Result<T, Status> {
        let jobs = self.clone();
        let work = move || work(&mut jobs.journal.lock().unwrap_or_else(PoisonError::into_inner));
        elsewhere(move || work().map_err(|error| Status::data_loss(error.to_string()))).await
    }

    fn active(&self) -> MutexGuard<'_, BTreeMap<JobId, watch::Sender<News>>> {
        self.active.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn activate(self: &Arc<Self>, id: JobId, place: u32) {
        let (jobs, news) = (self.clone(), watch::Sender::new(News { place, ..News::default() }));
        self.active().insert(id, news.clone());
        tokio::spawn(async move {
            if let Err(status) = jobs.carry_out(id, &news).await {
                tracing::error!("job {id} cannot go on: {}", status.message());
            }
            jobs.active().remove(&id);
        });
    }

    async fn carry_out(self: &Arc<Self>, id: JobId, news: &watch::Sender<News>) -> Result<(), Status> {
        let job = self.job(id).await?;
        let request = job.request.unwrap_or_default();
        for place in job.finished..job.positions {
            let (position, past) = self.with_journal(move |journal| journal.position(id, place)).await?;
            let event = self.analyze(id, &request, &position, past, news).await.map_or_else(
                |status| {
                    let bad_input = matches!(status.code(), Code::InvalidArgument | Code::FailedPrecondition);
                    Event::Failed(wire::Failure { reason: status.message().to_owned(), bad_input })
                },
                Event::Finished,
            );
            let result =
                AnalyzeEvent { event: Some(event), position: Some(position), interrupted: news.borrow().is_cancelled };
            // Watchers get the result even if it cannot be stored yet.
            let publish = || news.send_modify(|news| news.events.push(result.clone()));
            let mut is_published = false;
            while let copy = result.clone()
                && let Err(status) = self.with_journal(move |journal| journal.finish(id, place, &copy)).await
            {
                if !std::mem::replace(&mut is_published, true) {
                    tracing::error!("{}; job {id} waits until it can store its result", status.message());
                    publish();
                }
                tokio::time::sleep(RETRY_INTERVAL).await;
            }
            news.send_modify(|news| (news.place, news.events) = (place + 1, Vec::new()));
            if news.borrow().is_cancelled {
                break;
            }
        }
        Ok(())
    }

    async fn analyze(
        self: &Arc<Self>,
        id: JobId,
        request: &wire::AnalyzeRequest,
        position: &wire::Position,
        mut past: Vec<wire::Checkpoint>,
        news: &watch::Sender<News>,
    ) -> Result<wire::Report, Status> {
        let (request, search) = self.prepare(request, position).await?;
        let search = elsewhere(move || {
            search.prepare_root();
            Ok(search)
        })
        .await?;
        let (build, recorded) = (build_of(&request), past.len());
        past.retain(|checkpoint| still_holds(checkpoint, build, &search));
        if past.len() < recorded {
            tracing::warn!("job {id} searches again what another build had found of its position");
        }
        let (analysis, mut actions) =
            self.cluster.enter(request, search.clone(), past.into_iter().map(Into::into).collect())?;
        let (mut cancellation, mut is_stopped) = (news.subscribe(), false);
        let (mut unsaved, mut save_at) = (Vec::new(), Instant::now() + CHECKPOINT_INTERVAL);
        loop {
            let cancelled = async { cancellation.wait_for(|news| news.is_cancelled).await.is_ok() };
            tokio::select! {
                biased;
                _ = cancelled, if !is_stopped => {
                    self.cluster.stop(analysis);
                    is_stopped = true;
                }
                () = tokio::time::sleep_until(save_at), if self.is_durable && !unsaved.is_empty() => {
                    let batch = std::mem::take(&mut unsaved);
                    if let Err(status) = self.with_journal(move |journal| journal.record(id, &batch)).await {
                        tracing::warn!("{}; job {id} goes on without checkpoints", status.message());
                    }
                    save_at = Instant::now() + CHECKPOINT_INTERVAL;
                }
                action = actions.recv() => match action {
                    Some(Action::Checkpoint(_, checkpoint)) => unsaved.extend(self.is_durable.then(|| wire::Checkpoint { build, ..checkpoint.into() })),
                    Some(Action::Iteration(_, progress)) => {
                        // If the moves cannot be named, the final report says so.
                        let event = report(progress).await.ok().map(Event::Iteration);
                        let position = Some(position.clone());
                        news.send_modify(|news| news.events.extend(event.is_some().then_some(AnalyzeEvent { event, position, interrupted: false })));
                    }
                    Some(Action::Finished(_, Ok(progress))) => {
                        let report = report(progress).await?;
                        if is_stopped && report.depth == 0 {
                            return Err(Status::aborted("it was stopped before its first iteration"));
                        }
                        return Ok(report);
                    }
                    Some(Action::Finished(_, Err(SearchError::Remote(reason)))) => return Err(Status::aborted(reason)),
                    Some(Action::Finished(_, Err(error))) => return Err(Status::invalid_argument(error.to_string())),
                    Some(Action::Send(..)) | None => return Err(Status::internal("the analysis was dropped")),
                },
            }
        }
    }

    async fn prepare(
        self: &Arc<Self>,
        request: &wire::AnalyzeRequest,
        position: &wire::Position,
    ) -> Result<(Request, Search), Status> {
        let (position, moves) = (position.text.clone(), [&position.moves[..], &request.moves].concat());
        let request = Request::try_from(wire::AnalyzeRequest { position, moves, ..request.clone() })?;
        let jobs = self.clone();
        elsewhere(move || {
            let search = request.prepare(&jobs.library).map_err(|error| Status::invalid_argument(error.to_string()))?;
            Ok((request, search))
        })
        .await
    }
}

fn build_of(prepared: &Request) -> Option<wire::Build> {
    prepared.build.get().map(|&build| build.into())
}

/// Whether a search with this build of its knowledge may resume from a checkpoint.
///
/// One that names no build is from release 0.1. Its proofs hold with bundled knowledge, except that a puzzle's could rest
/// on an estimate, and a repetition could be missed.
fn still_holds(checkpoint: &wire::Checkpoint, build: Option<wire::Build>, search: &Search) -> bool {
    let profile = search.game().profile();
    match checkpoint.build {
        Some(_) => checkpoint.build == build,
        None => {
            build.is_some_and(|build| !build.is_program)
                && profile.kind != Kind::Puzzle
                && profile.draws.repetitions.is_none()
        }
    }
}

/// Runs work that is too slow for the thread that carries the messages.
async fn elsewhere<T: Send + 'static>(work: impl FnOnce() -> Result<T, Status> + Send + 'static) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Status::internal(error.to_string()))?
}

async fn report(progress: Progress) -> Result<wire::Report, Status> {
    elsewhere(move || {
        progress.report().map(report_to_wire).map_err(|fault| Status::invalid_argument(fault.to_string()))
    })
    .await
}
