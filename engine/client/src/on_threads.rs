//! A batch on the threads of this process.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use plywood_limits::{StopToken, Stopped};
use plywood_proto::{Request, SetUp, SolveFile, wire};
use plywood_search::{BatchId, News, Place, Progress, Report, Search, SearchError, Terms};
use plywood_worker::InProcess;

use crate::batch::{Finished, POLL_INTERVAL};
use crate::{Error, Update, Watch};

/// Setting a search up may take this much longer once it is interrupted, so that there can be a result.
const INTERRUPT_GRACE: Duration = Duration::from_secs(1);

/// A position whose result has not been handed over.
#[derive(Default)]
struct Open {
    position: wire::Position,
    /// Until it is the first.
    iterations: Vec<Progress>,
    file: Option<SolveFile>,
    result: Option<Result<Progress, Error>>,
}

pub(crate) struct OnThreads<'e> {
    threads: &'e InProcess,
    id: BatchId,
    request: Request,
    set_up: SetUp,
    solves: Option<&'e Path>,
    open: BTreeMap<Place, Open>,
    added: u32,
    /// Once it is stopped: the position that was interrupted.
    stopped_at: Option<Option<Place>>,
}

impl<'e> OnThreads<'e> {
    pub fn new(threads: &'e mut InProcess, (request, set_up): (Request, SetUp), solves: Option<&'e Path>) -> Self {
        let id = threads.open(Terms { prepare: Some(wire::Position::trials(set_up.clone())), ..request.terms() });
        Self { threads, id, request, set_up, solves, open: BTreeMap::new(), added: 0, stopped_at: None }
    }

    pub fn add(&mut self, positions: Vec<wire::Position>) {
        let places = (self.added..).map(Place);
        let payloads = places.clone().zip(positions.iter().map(wire::Position::payload)).collect();
        self.added += positions.len() as u32;
        self.open.extend(places.zip(positions).map(|(place, position)| (place, Open { position, ..Open::default() })));
        self.threads.tell(|machine, now| machine.add(self.id, payloads, now));
    }

    pub fn poll(&mut self, watch: &mut Watch<'_>) -> Option<Finished> {
        if self.open.first_key_value()?.1.result.is_none() {
            let flow = match self.threads.news(POLL_INTERVAL) {
                Some((place, news)) => self.take_news(place, news, watch),
                None => ControlFlow::Continue(()),
            };
            let iterations = std::mem::take(&mut self.open.first_entry()?.get_mut().iterations);
            let iterations = iterations.into_iter().map(|progress| tell(progress, |it| Update::Iteration(it), watch));
            let flows = Vec::from_iter(iterations.chain([flow]));
            if (flows.contains(&ControlFlow::Break(())) || watch(Update::Waiting).is_break())
                && self.stopped_at.is_none()
            {
                self.stopped_at = Some(self.threads.tell(|machine, now| machine.stop(self.id, now)));
            }
        }
        let (place, open) = self.open.first_entry().filter(|first| first.get().result.is_some())?.remove_entry();
        let result = open.result?.and_then(|progress| Ok(progress.report()?));
        let interrupted = self.stopped_at.flatten().is_some_and(|first| place >= first);
        // Until now, an interrupt would have lost the result.
        open.file.filter(|_| !interrupted).into_iter().for_each(SolveFile::remove);
        Some(Finished { result, interrupted })
    }

    fn take_news(&mut self, place: Place, news: News, watch: &mut Watch<'_>) -> ControlFlow<()> {
        let is_first = self.open.keys().next() == Some(&place);
        let Some(open) = self.open.get_mut(&place) else { return ControlFlow::Continue(()) };
        match news {
            News::Promoted => {
                let set_up = || (self.set_up)(&open.position).inspect(Search::prepare_root).map_err(Error::from);
                let (search, flow) = while_watching(set_up, watch);
                let search = search.unwrap_or_else(|cause| Err(SearchError::Remote(cause.to_string()).into()));
                let kept = self.solves.filter(|_| search.is_ok());
                let kept = kept.and_then(|folder| SolveFile::open(folder, &self.request.at(&open.position)));
                let past;
                (open.file, past) = kept.map_or_else(Default::default, |(file, past)| (Some(file), past));
                let search = search.map_err(|error| {
                    let reason = SearchError::Remote(error.to_string());
                    open.result = Some(Err(error));
                    reason
                });
                self.threads.tell(|machine, now| machine.start((self.id, place), search, past, now));
                return flow;
            }
            News::Iteration(progress) => open.iterations.push(progress),
            News::Progress(progress) if is_first => return tell(progress, |it| Update::Progress(it), watch),
            News::Progress(_) => {}
            News::Checkpoint(checkpoint) => {
                if let Some(Err(warning)) = open.file.as_mut().map(|file| file.record(checkpoint)) {
                    return watch(Update::Warning(&warning));
                }
            }
            News::Finished(result) => _ = open.result.get_or_insert(result.map_err(Error::from)),
        }
        ControlFlow::Continue(())
    }
}

/// Runs the rules on another thread, and stops them if `watch` breaks.
fn while_watching<T: Send>(
    work: impl FnOnce() -> T + Send,
    watch: &mut Watch<'_>,
) -> (Result<T, Stopped>, ControlFlow<()>) {
    let (stop, (working, done), mut flow) = (&StopToken::default(), channel::<()>(), ControlFlow::Continue(()));
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || stop.run(work).inspect(|_| drop(working)));
        while done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if watch(Update::Waiting).is_break() {
                stop.stop_in(INTERRUPT_GRACE);
                flow = ControlFlow::Break(());
            }
        }
        (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), flow)
    })
}

/// If the moves cannot be named, the search stops, and its final report says so.
fn tell(progress: Progress, update: fn(&Report) -> Update<'_>, watch: &mut Watch<'_>) -> ControlFlow<()> {
    progress.report().map_or(ControlFlow::Break(()), |report| watch(update(&report)))
}

impl Drop for OnThreads<'_> {
    fn drop(&mut self) {
        if !self.threads.has_died() {
            self.threads.tell(|machine, now| machine.close(self.id, now));
        }
    }
}
