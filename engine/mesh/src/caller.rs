//! Who makes a call, and whether they have lately been heard from.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tonic::transport::server::{Connected, TlsConnectInfo};
use tonic::{Request, Status};

use crate::credentials::user_in;

/// Two pings have gone unanswered by then.
const SILENCE: Duration = Duration::from_secs(4);

/// The other end of a call.
#[derive(Clone)]
pub struct Caller {
    /// The name in a user's own certificate. Whoever else can call runs the cluster.
    pub user: Option<String>,
    hearing: Hearing,
}

/// When a connection was last read from, and when its last silence ended.
#[derive(Clone)]
pub(crate) struct Hearing(Arc<Mutex<(Instant, Option<Instant>)>>);

/// A connection that keeps its [`Hearing`].
pub(crate) struct Heard(TcpStream, Hearing);

impl Caller {
    /// Of a call to a service of [`serve`](crate::serve).
    pub fn of<T>(request: &Request<T>) -> Result<Self, Status> {
        let (extensions, unknown) = (request.extensions(), || Status::permission_denied("the caller is not known"));
        let Some(tls) = extensions.get::<TlsConnectInfo<Hearing>>() else {
            return Ok(Self { user: None, hearing: extensions.get().cloned().ok_or_else(unknown)? });
        };
        let user = tls.peer_certs().and_then(|chain| user_in(chain.first()?).ok()).ok_or_else(unknown)?;
        Ok(Self { user, hearing: tls.get_ref().clone() })
    }

    /// Whether they may change this user's jobs.
    pub fn acts_for(&self, user: &str) -> bool {
        self.user.as_ref().is_none_or(|own| own == user)
    }

    /// Whether the connection is silent, or just has been: one end was suspended, or the network was down.
    pub fn was_cut_off(&self) -> bool {
        let (heard_at, silent_until) = *self.hearing.0.lock().unwrap_or_else(PoisonError::into_inner);
        heard_at.elapsed() > SILENCE || silent_until.is_some_and(|end| end.elapsed() < SILENCE)
    }
}

impl Heard {
    pub fn new(stream: TcpStream) -> Self {
        Self(stream, Hearing(Arc::new(Mutex::new((Instant::now(), None)))))
    }
}

impl Connected for Heard {
    type ConnectInfo = Hearing;

    fn connect_info(&self) -> Hearing {
        self.1.clone()
    }
}

impl AsyncRead for Heard {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context<'_>, bytes: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let read = std::task::ready!(Pin::new(&mut self.0).poll_read(task, bytes));
        let ((heard_at, silent_until), now) =
            (&mut *self.1.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if now - std::mem::replace(heard_at, now) > SILENCE {
            *silent_until = Some(now);
        }
        Poll::Ready(read)
    }
}

impl AsyncWrite for Heard {
    fn poll_write(mut self: Pin<&mut Self>, task: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(task, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(task)
    }
}
