//! Pattern databases from other workers, and for them. The coordinator says who has each, and who is to build it.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, unbounded};
use plywood_games::{BuildError, Cache, DatabaseKey, Lender, Progress, Watch};
use plywood_mesh::Links;
use plywood_proto::COORDINATOR;
use plywood_proto::wire::Loan;
use plywood_proto::wire::loan::Step;
use plywood_search::PeerId;

const PIECE_BYTES: u64 = 1 << 20;
const LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// A worker that gets no answer for this long builds the database itself.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Loans {
    pub me: AtomicU64,
    links: Links,
    /// For the databases that are being borrowed.
    answers: Mutex<BTreeMap<DatabaseKey, Sender<(PeerId, Step)>>>,
    /// For the thread that reads the cache, which may be on a slow disk.
    reads: Sender<(PeerId, DatabaseKey, u64)>,
}

impl Loans {
    pub fn start(links: Links, cache: Cache) -> std::io::Result<Self> {
        let ((reads, wanted), outbound) = (unbounded(), links.clone());
        std::thread::Builder::new().name("loans".to_owned()).spawn(move || {
            for (borrower, key, offset) in wanted {
                let piece = cache.piece(key, offset, PIECE_BYTES).unwrap_or_default();
                outbound.send_loan(borrower, Loan::new(key, Step::Piece(piece)));
            }
        })?;
        Ok(Self { me: AtomicU64::new(0), links, answers: Mutex::default(), reads })
    }

    pub fn receive(&self, from: PeerId, loan: Loan) {
        match (loan.key(), loan.step) {
            (key, Some(Step::Read(offset))) => drop(self.reads.send((from, key, offset))),
            (key, Some(step)) if let Some(borrower) = self.answers().get(&key) => drop(borrower.send((from, step))),
            _ => {}
        }
    }

    fn answers(&self) -> MutexGuard<'_, BTreeMap<DatabaseKey, Sender<(PeerId, Step)>>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One database that is being borrowed.
struct Borrowing<'a, 'w> {
    key: DatabaseKey,
    links: &'a Links,
    answers: Receiver<(PeerId, Step)>,
    watch: &'a mut Watch<'w>,
}

impl Borrowing<'_, '_> {
    fn ask(&mut self, peer: PeerId, step: Step) -> Result<Option<Step>, BuildError> {
        self.links.send_loan(peer, Loan::new(self.key, step));
        let asked_at = Instant::now();
        while asked_at.elapsed() < PATIENCE {
            (self.watch)(Progress::Waiting).continue_value().ok_or(BuildError::Interrupted)?;
            if let Ok((from, answer)) = self.answers.recv_timeout(LOOK_INTERVAL)
                && from == peer
            {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    fn copy(&mut self, me: PeerId, copy: &mut dyn Write) -> Result<bool, BuildError> {
        let source = loop {
            match self.ask(COORDINATOR, Step::Wants(true))? {
                Some(Step::Source(0)) => std::thread::sleep(LOOK_INTERVAL),
                Some(Step::Source(source)) if source != me.0 => break PeerId(source),
                _ => return Ok(false),
            }
        };
        let mut offset = 0;
        while let Some(Step::Piece(piece)) = self.ask(source, Step::Read(offset))?
            && copy.write_all(&piece).is_ok()
        {
            offset += piece.len() as u64;
            if piece.is_empty() {
                return Ok(offset > 0);
            }
        }
        Ok(false)
    }
}

impl Lender for Loans {
    fn borrow(&self, key: DatabaseKey, copy: &mut dyn Write, watch: &mut Watch<'_>) -> Result<bool, BuildError> {
        let ((sender, answers), me) = (unbounded(), PeerId(self.me.load(Ordering::Relaxed)));
        self.answers().insert(key, sender);
        let copied = Borrowing { key, links: &self.links, answers, watch }.copy(me, copy);
        self.answers().remove(&key);
        copied
    }

    fn declare(&self, key: DatabaseKey, has_it: bool) {
        self.links.send_loan(COORDINATOR, Loan::new(key, Step::Has(has_it)));
    }

    fn rank(&self) -> usize {
        self.me.load(Ordering::Relaxed) as usize
    }
}
