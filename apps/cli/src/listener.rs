//! An HTTP server of the command line's own.

use std::net::{TcpListener, ToSocketAddrs};

use crate::failure::{Failure, Result};
use crate::interrupt::Interrupt;

/// For work that takes a while, such as reading rules or waiting for a move.
const MOST_HELPER_THREADS: usize = 32;
const HELPER_STACK_BYTES: usize = 8 << 20;

pub fn bind(address: &str) -> Result<TcpListener> {
    let bad_address = |error| Failure::input(format!("`{address}` is no address: write HOST:PORT ({error})"));
    let addresses: Vec<_> = address.to_socket_addrs().map_err(bad_address)?.collect();
    TcpListener::bind(&addresses[..]).map_err(|error| Failure::other(format!("cannot listen on {address}: {error}")))
}

/// Serves until interrupted. Requests that are under way are not waited for.
pub fn serve<Serving: Future<Output = std::io::Result<()>>>(
    listener: TcpListener,
    interrupt: &Interrupt,
    server: impl FnOnce(tokio::net::TcpListener) -> Serving,
) -> Result {
    listener.set_nonblocking(true)?;
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime =
        builder.max_blocking_threads(MOST_HELPER_THREADS).thread_stack_size(HELPER_STACK_BYTES).enable_all().build()?;
    let served = runtime.block_on(async {
        tokio::select! {
            served = server(tokio::net::TcpListener::from_std(listener)?) => served,
            () = interrupt.raised() => Ok(()),
        }
    });
    runtime.shutdown_background();
    Ok(served?)
}
