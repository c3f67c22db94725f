//! Plywood in a browser. Pages are static, and fill themselves from a JSON interface that is private to them.
#![forbid(unsafe_code)]

mod analyses;
mod assets;
mod board;
mod guard;
mod matches;
mod problem;
mod routes;
mod rules;
mod saved;
mod scaling;

use std::path::PathBuf;
use std::sync::Arc;

pub use guard::Guard;
use plywood_client::Cluster;
use plywood_games::Library;
use tokio::net::TcpListener;

/// What a server works with.
pub struct Config {
    /// Who may use it.
    pub guard: Guard,
    /// Where it searches.
    pub cluster: Cluster,
    /// Its games.
    pub library: Arc<Library>,
    /// The folder of match records.
    pub records: PathBuf,
    /// The folder of scaling runs.
    pub runs: PathBuf,
}

struct Site {
    config: Config,
    matches: matches::Matches,
    saved: saved::Saved,
    scaling: scaling::Scaling,
}

/// Serves the pages until the future is dropped.
pub async fn serve(listener: TcpListener, config: Config) -> std::io::Result<()> {
    let (matches, saved, scaling) = Default::default();
    let site = Arc::new(Site { config, matches, saved, scaling });
    let _cleanup = Cleanup(site.clone());
    axum::serve(listener, axum::Router::new().fallback(routes::respond).with_state(site)).await
}

/// Ends a scaling run with the server, although connections may keep the site alive.
struct Cleanup(Arc<Site>);

impl Drop for Cleanup {
    fn drop(&mut self) {
        self.0.scaling.cancel();
    }
}
