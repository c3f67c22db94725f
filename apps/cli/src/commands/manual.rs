//! `plywood completions` and `plywood man`

use std::io::Write;
use std::path::PathBuf;

use clap::CommandFactory;

use super::Cli;
use crate::failure::{Failure, Result};

#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct Man {
    /// Write a page for every command to this folder, instead of printing the main one
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Completions {
    pub fn run(self) -> Result {
        // The generator panics if it cannot write, as when its reader has had enough.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "plywood", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}

impl Man {
    pub fn run(self) -> Result {
        let Some(folder) = self.out else {
            return Ok(clap_mangen::Man::new(Cli::command()).render(&mut std::io::stdout())?);
        };
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|error| Failure::input(format!("cannot write to {}: {error}", folder.display())))
    }
}
