//! Whoever plays a role in a match.

mod adaptive;
mod baselines;
mod control;
mod engine;
mod local;
mod player;
mod remote;
mod settings;
mod strategy;
mod view;

pub use local::Local;
pub use player::{Clocks, MatchInfo, Player, PlayerError, Turn};
pub use remote::Remote;
pub use settings::{Method, Settings};
