//! The subcommands: one for each peer, with the work that it is given and the reading of its output.

mod chess;
mod connect_four;
mod ffo;
mod gdl;
mod ida;
mod perft;
mod playouts;

use crate::error::Result;

/// Runs Plywood and a peer in turn on the same work, on one thread, and prints Plywood's figure over the peer's
#[derive(clap::Parser)]
#[command(version)]
pub enum Comparison {
    /// Leaves a second, against Regular Boardgames (uicus/rbg2cpp)
    Perft(perft::Perft),
    /// Random games a second, against hand-written programs (WoojtekP/rbgGameSpecificReasoners)
    Playouts(playouts::Playouts),
    /// Random games a second and the time to compile GDL, against ggplib (richemslie/ggplib)
    Gdl(gdl::Gdl),
    /// Chess leaves a second, against the cozy-chess crate
    Chess(chess::Chess),
    /// Nodes generated a second by Manhattan IDA* on the 15-puzzle, against eaburns/search
    Ida(ida::Ida),
    /// The time to solve Othello endgames, against Zebra (hoshir/zebra)
    Ffo(ffo::Ffo),
    /// The time to solve Connect Four positions, against Pascal Pons's solver (PascalPons/connect4)
    ConnectFour(connect_four::ConnectFour),
}

impl Comparison {
    /// Returns the table to print.
    pub fn run(&self) -> Result<String> {
        Ok(match self {
            Self::Perft(comparison) => comparison.run()?.to_string(),
            Self::Playouts(comparison) => comparison.run()?.to_string(),
            Self::Gdl(comparison) => comparison.run()?.to_string(),
            Self::Chess(comparison) => comparison.run()?.to_string(),
            Self::Ida(comparison) => comparison.run()?.to_string(),
            Self::Ffo(comparison) => comparison.run()?.to_string(),
            Self::ConnectFour(comparison) => comparison.run()?.to_string(),
        })
    }
}
