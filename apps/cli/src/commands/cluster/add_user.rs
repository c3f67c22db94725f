//! `plywood cluster add-user`

use std::path::PathBuf;

use plywood_deploy::Plan;
use plywood_mesh::{Credentials, UserName};

use super::FileArgs;
use crate::failure::{Failure, Result};
use crate::output::print;

#[derive(clap::Args)]
pub struct AddUser {
    /// What the cluster is to call them
    name: UserName,
    #[command(flatten)]
    file: FileArgs,
    /// The folder to write to [default: NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl AddUser {
    pub fn run(self) -> Result {
        let (plan, folder) = (self.file.plan()?, self.out.unwrap_or_else(|| self.name.as_ref().into()));
        let unwritable = |error| Failure::input(format!("cannot write to {}: {error}", folder.display()));
        let authority = plan.credentials().with_file_name(Credentials::AUTHORITY_FILE);
        if !authority.exists() {
            let advice = "users are added in the folder that `plywood cluster init` has written";
            return Err(Failure::input(format!("there is no {}: {advice}", authority.display())));
        }
        std::fs::create_dir_all(&folder).map_err(unwritable)?;
        Credentials::create_for(&self.name, &authority.with_file_name(""), &folder)?;
        if !folder.join(Plan::FILE).exists() {
            std::fs::write(folder.join(Plan::FILE), plan.for_clients(Credentials::FILE)).map_err(unwritable)?;
        }
        let (name, folder) = (self.name.as_ref(), folder.display());
        print(format_args!(
            "wrote {folder}: give it to {name}, who runs `analyze` and `jobs` in it, or with --cluster {folder}"
        ))
    }
}
