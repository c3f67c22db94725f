//! One job's task: it takes the positions to the cluster, and writes down what comes of them.
//!
//! Invariant: the job's standing is of its first unfinished position, and moves on only when that position's result is in
//! the journal. So a watcher finds every result in the one or the other.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use plywood_game::Kind;
use plywood_proto::wire::analyze_event::Event;
use plywood_proto::wire::{self, AnalyzeEvent};
use plywood_proto::{JobId, Request, SolveFile, report_to_wire};
use plywood_search::{BatchId, Checkpoint, News, Place, Progress, Search, SearchError};
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tonic::{Code, Status};

use crate::cluster::Newsfeed;
use crate::jobs::{Activated, Jobs, elsewhere};
use crate::standing::Standing;

/// The positions that are with the cluster at a time, at most.
const WINDOW: usize = 1 << 13;
/// Checkpoints are written at most this often, so that quick positions cost no writes.
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(200);
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// A position that is with the cluster.
#[derive(Default)]
struct Open {
    position: wire::Position,
    /// Until it is the first unfinished one.
    iterations: Vec<AnalyzeEvent>,
    build: Option<wire::Build>,
    file: Option<SolveFile>,
    /// Why its search could not be set up.
    refusal: Option<Status>,
}

pub struct Run {
    jobs: Arc<Jobs>,
    id: JobId,
    standing: watch::Sender<Standing>,
    /// Unless this release cannot read it.
    request: Result<Request, Status>,
    batch: BatchId,
    open: BTreeMap<Place, Open>,
    /// The places before this have been read from the journal.
    read: u32,
    unsaved: Vec<(Place, wire::Checkpoint)>,
    /// Those of solves whose results wait behind an unfinished position, where an interrupt would lose them.
    finished_files: BTreeMap<Place, SolveFile>,
    /// Once it is cancelled: the last position that gets a result.
    last: Option<Option<Place>>,
}

impl Run {
    /// Gives each job that becomes active a task.
    pub async fn serve(jobs: Arc<Jobs>, mut activated: mpsc::UnboundedReceiver<Activated>) {
        while let Some((id, standing)) = activated.recv().await {
            let jobs = jobs.clone();
            tokio::spawn(async move {
                if let Err(status) = Self::carry_out(jobs.clone(), id, standing).await {
                    tracing::error!("job {id} cannot go on: {}", status.message());
                    jobs.retire(id, u32::MAX);
                }
            });
        }
    }

    /// Goes on until the job has been cancelled, or has no unfinished position.
    async fn carry_out(jobs: Arc<Jobs>, id: JobId, standing: watch::Sender<Standing>) -> Result<(), Status> {
        let (job, library) = (jobs.job(id).await?, jobs.library.clone());
        standing.send_modify(|standing| standing.count(0, job.finished));
        let request = elsewhere(move || {
            let request = Request::try_from(job.request.unwrap_or_default())?;
            // Each position's own search says so if this fails.
            let _ = request.identify_knowledge(&library);
            Ok(request)
        })
        .await;
        let nothing = || Request::new(plywood_games::Source { name: String::new(), text: String::new() });
        let (batch, feed) = jobs.cluster.open(request.clone().unwrap_or_else(|_| nothing()));
        let (open, unsaved, read) = (BTreeMap::new(), Vec::new(), job.finished);
        let mut run = Self {
            jobs: jobs.clone(),
            id,
            standing,
            request,
            batch,
            open,
            read,
            unsaved,
            finished_files: BTreeMap::new(),
            last: None,
        };
        let outcome = run.follow(feed).await;
        jobs.cluster.close(batch);
        outcome
    }

    async fn follow(&mut self, mut feed: Newsfeed) -> Result<(), Status> {
        let (mut changes, mut save_at, mut news) =
            (self.standing.subscribe(), Instant::now() + CHECKPOINT_INTERVAL, Vec::new());
        loop {
            let Standing { positions, is_cancelled, .. } = *changes.borrow_and_update();
            while self.last.is_none() && self.read < positions && self.open.len() <= WINDOW / 2 {
                self.read_positions().await?;
            }
            if is_cancelled && self.last.is_none() {
                let last = self.jobs.cluster.tell(|machine, now| machine.stop(self.batch, now));
                self.open.retain(|&place, _| last.is_none_or(|last| place <= last));
                self.last = Some(last);
            }
            if self.open.is_empty() && self.jobs.retire(self.id, if is_cancelled { u32::MAX } else { self.read }) {
                return Ok(());
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = tokio::time::sleep_until(save_at), if !self.unsaved.is_empty() => {
                    let (id, checkpoints) = (self.id, std::mem::take(&mut self.unsaved));
                    if let Err(status) = self.jobs.with_journal(move |journal| journal.record(id, &checkpoints)).await {
                        tracing::warn!("{}; job {id} goes on without checkpoints", status.message());
                    }
                    save_at = Instant::now() + CHECKPOINT_INTERVAL;
                }
                _ = feed.recv_many(&mut news, WINDOW) => self.take_news(std::mem::take(&mut news)).await?,
            }
        }
    }

    async fn read_positions(&mut self) -> Result<(), Status> {
        let (id, first) = (self.id, self.read);
        let places = first..self.standing.borrow().positions.min(first.saturating_add(WINDOW as u32 / 2));
        let (count, mut unbegun) = (places.len(), Vec::new());
        self.read = places.end;
        let unfinished = self.jobs.with_journal(move |journal| journal.unfinished(id, places)).await?;
        self.standing.send_modify(|standing| standing.count_earlier(count - unfinished.len()));
        for (place, position, past) in unfinished {
            let payload = position.payload();
            self.open.insert(place, Open { position, ..Open::default() });
            if past.is_empty() && self.request.is_ok() {
                unbegun.push((place, payload))
            } else {
                self.start(place, past).await
            }
        }
        self.jobs.cluster.tell(|machine, now| machine.add(self.batch, unbegun, now));
        Ok(())
    }

    async fn take_news(&mut self, news: Vec<(Place, News)>) -> Result<(), Status> {
        let mut finished = Vec::new();
        for (place, news) in news {
            let Some(open) = self.open.get_mut(&place) else { continue };
            match news {
                News::Promoted => self.start(place, Vec::new()).await,
                News::Checkpoint(checkpoint) if let Some(file) = &mut open.file => {
                    file.record(checkpoint).unwrap_or_else(|warning| tracing::warn!("{warning}"));
                }
                News::Checkpoint(checkpoint) if self.jobs.is_durable => {
                    self.unsaved.push((place, wire::Checkpoint { build: open.build, ..checkpoint.into() }));
                }
                News::Checkpoint(_) => {}
                // If the moves cannot be named, the final report says so.
                News::Iteration(progress) => {
                    let event = elsewhere(|| report(progress)).await.ok().map(Event::Iteration);
                    open.iterations.extend(event.map(|event| open.event(event, false)));
                    self.publish_iterations();
                }
                News::Progress(progress) if place.0 == self.standing.borrow().place => {
                    let event =
                        elsewhere(|| report(progress)).await.ok().map(|it| open.event(Event::Progress(it), false));
                    self.standing.send_modify(|standing| standing.progress = event);
                }
                News::Progress(_) => {}
                News::Finished(result) => {
                    let interrupted = self.last == Some(Some(place));
                    let file = open.file.take().filter(|_| !interrupted && result.is_ok());
                    self.finished_files.extend(file.map(|file| (place, file)));
                    finished.extend(self.open.remove(&place).map(|open| (place, open, result, interrupted)));
                }
            }
        }
        if finished.is_empty() {
            return Ok(());
        }
        self.unsaved.retain(|(place, _)| self.open.contains_key(place));
        let each =
            finished.into_iter().map(|(place, open, result, interrupted)| (place, open.end(result, interrupted)));
        self.store(Arc::new(elsewhere(|| Ok(each.collect())).await?)).await;
        Ok(())
    }

    async fn store(&mut self, results: Arc<Vec<(Place, AnalyzeEvent)>>) {
        let (id, mut is_published) = (self.id, false);
        let place = loop {
            let copy = results.clone();
            match self.jobs.with_journal(move |journal| journal.finish(id, &copy)).await {
                Ok(place) => break place,
                // Watchers get the result even if it cannot be stored yet.
                Err(status) if !std::mem::replace(&mut is_published, true) => {
                    tracing::error!("{}; job {id} waits until it can store its result", status.message());
                    self.standing.send_modify(|standing| {
                        let first = results.iter().find(|(place, _)| place.0 == standing.place);
                        standing.events.extend(first.map(|(_, result)| result.clone()));
                    });
                }
                Err(_) => {}
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        };
        self.standing.send_modify(|standing| standing.count(results.len(), place));
        let delivered = self.finished_files.extract_if(..Place(place), |_, _| self.last.is_none());
        delivered.for_each(|(_, file)| file.remove());
        self.publish_iterations();
    }

    fn publish_iterations(&mut self) {
        let place = Place(self.standing.borrow().place);
        if let Some(open) = self.open.get_mut(&place).filter(|open| !open.iterations.is_empty()) {
            self.standing.send_modify(|standing| standing.events.append(&mut open.iterations));
        }
    }

    /// Starts a position's analysis, from its checkpoints in the journal or in its solve file.
    async fn start(&mut self, place: Place, mut past: Vec<wire::Checkpoint>) {
        let Some(open) = self.open.get_mut(&place) else { return };
        let prepared = match &self.request {
            Ok(request) => self.jobs.prepare(request.at(&open.position), Search::prepare_root).await,
            Err(status) => Err(status.clone()),
        };
        let mut resumed: Vec<Checkpoint> = Vec::new();
        if let Ok((request, search)) = &prepared {
            open.build = request.build.get().map(|&build| build.into());
            if past.extract_if(.., |checkpoint| !still_holds(checkpoint, open.build, search)).count() > 0 {
                tracing::warn!("job {} searches again what another build had found of its position", self.id);
            }
            let kept = self.jobs.solves.as_ref().and_then(|folder| SolveFile::open(folder, request));
            (open.file, resumed) = kept.map_or_else(Default::default, |(file, past)| (Some(file), past));
        }
        resumed.extend(past.into_iter().map(Checkpoint::from));
        open.refusal = prepared.as_ref().err().cloned();
        let prepared = prepared.map_err(|status| SearchError::Remote(status.message().to_owned()));
        self.jobs.cluster.start((self.batch, place), prepared, resumed);
    }
}

impl Open {
    fn event(&self, event: Event, interrupted: bool) -> AnalyzeEvent {
        AnalyzeEvent { event: Some(event), position: Some(self.position.clone()), interrupted }
    }

    fn end(mut self, result: Result<Progress, SearchError>, interrupted: bool) -> AnalyzeEvent {
        let result = match result {
            Ok(progress) => report(progress).and_then(|report| match report.depth {
                0 if interrupted => Err(Status::aborted("it was stopped before its first iteration")),
                _ => Ok(report),
            }),
            Err(SearchError::Remote(reason)) => Err(self.refusal.take().unwrap_or_else(|| Status::aborted(reason))),
            Err(error) => Err(Status::invalid_argument(error.to_string())),
        };
        let failure = |status: Status| {
            let bad_input = matches!(status.code(), Code::InvalidArgument | Code::FailedPrecondition);
            Event::Failed(wire::Failure { reason: status.message().to_owned(), bad_input })
        };
        self.event(result.map_or_else(failure, Event::Finished), interrupted)
    }
}

fn report(progress: Progress) -> Result<wire::Report, Status> {
    progress.report().map(report_to_wire).map_err(|fault| Status::invalid_argument(fault.to_string()))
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
