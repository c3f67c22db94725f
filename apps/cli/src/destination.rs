//! Finds a running cluster: by its address, or by its cluster file.

use std::path::Path;
use std::sync::Arc;

use plywood_client::Connection;
use plywood_deploy::Plan;
use plywood_mesh::{Credentials, Security};

use crate::arguments::SecurityArgs;
use crate::failure::{Failure, Result};
use crate::input;

/// Reads a cluster file, or the one in a folder.
pub fn read_plan(path: &Path) -> Result<Plan> {
    let path = if path.is_dir() { path.join(Plan::FILE) } else { path.to_owned() };
    if !path.exists() {
        let advice = "`plywood cluster init` writes one, and --cluster names a cluster without it";
        return Err(Failure::input(format!("there is no {}: {advice}", path.display())));
    }
    Plan::parse(&input::read_text(&path)?, &path).map_err(Failure::input)
}

pub fn security_of(plan: &Plan) -> Result<Security> {
    Ok(Security::Mutual(Arc::new(Credentials::read(plan.credentials())?)))
}

/// `cluster` is what `--cluster` gives. Without it, the cluster file is looked for here.
pub fn connect(cluster: Option<&str>, flags: &SecurityArgs) -> Result<Connection> {
    match cluster.unwrap_or(Plan::FILE) {
        path if path.ends_with(".toml") || Path::new(path).exists() => connect_by_file(Path::new(path), flags),
        other if !other.contains(':') => Err(Failure::input(format!(
            "`{}` is not an address, and no such file or folder exists: write HOST:PORT, such as 127.0.0.1:7300",
            other.escape_debug()
        ))),
        address => Ok(Connection::open(address, flags.security()?)?),
    }
}

pub fn connect_by_file(path: &Path, flags: &SecurityArgs) -> Result<Connection> {
    let (plan, given) = (read_plan(path)?, flags.security()?);
    let security = if matches!(given, Security::LoopbackOnly) { security_of(&plan)? } else { given };
    Ok(Connection::open(&plan.address(), security)?)
}
