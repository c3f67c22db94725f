//! `plywood cluster init`

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::PathBuf;

use plywood_deploy::Plan;
use plywood_mesh::Credentials;

use crate::failure::{Failure, Result};
use crate::output::print;

#[derive(clap::Args)]
pub struct Init {
    /// The folder to write to. What is there already is kept
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub fn run(self) -> Result {
        std::fs::create_dir_all(&self.folder)
            .map_err(|error| Failure::input(format!("cannot make {}: {error}", self.folder.display())))?;
        let file = self.folder.join(Plan::FILE);
        if file.exists() {
            print(format_args!("kept {}", file.display()))?;
        } else {
            let text = Plan::template(RandomState::new().hash_one(()) as u32);
            std::fs::File::create_new(&file)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(|error| Failure::input(format!("cannot write {}: {error}", file.display())))?;
            print(format_args!("wrote {}: name your machines in it, and run `plywood cluster up`", file.display()))?;
        }
        let credentials = self.folder.join(Credentials::FILE);
        if credentials.exists() {
            Credentials::read(&credentials)?;
            return print(format_args!("kept {}", credentials.display()));
        }
        Credentials::create(&self.folder)?;
        print(format_args!(
            "wrote {}: every machine needs it, and whoever has it runs the cluster",
            credentials.display()
        ))?;
        print(format_args!(
            "wrote {}: it stays here, for `plywood cluster add-user`",
            self.folder.join(Credentials::AUTHORITY_FILE).display()
        ))
    }
}
