//! Runs another program.

use std::process::Command;

use crate::outcome::{DeployError, failed};

/// Gives its output or, if it fails, the end of what it complained of.
pub fn run(command: &mut Command) -> Result<String, DeployError> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(failed(format_args!("run {program}")))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
    }
    let complaint = last_lines(&output.stderr);
    Err(DeployError(if complaint.is_empty() { format!("{program} ended with {}", output.status) } else { complaint }))
}

/// A login script may have printed something first.
pub fn last_line(output: String) -> String {
    output.lines().last().unwrap_or_default().to_owned()
}

pub fn this_binary() -> Result<std::path::PathBuf, DeployError> {
    std::env::current_exe().map_err(failed("find this binary"))
}

pub fn this_host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub fn last_lines(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let lines: Vec<_> =
        text.lines().map(|line| line.trim().replace(char::is_control, " ")).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(3)..].join("; ")
}
