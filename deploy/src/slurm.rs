//! Launching through Slurm. It places the workers and table servers, and starts them again if they or their nodes fail.
//!
//! The coordinator runs on this machine, so that its address is known and its journal outlasts any allocation. The
//! nodes must see this binary and the cluster's folder at the same paths.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::outcome::{DeployError, Outcome, failed};
use crate::plan::{Group, Plan, Service};
use crate::{daemon, tool};

const CANCEL_PATIENCE: Duration = Duration::from_secs(60);
/// Status 2 is bad usage or input, which another try would not mend. `srun` does not inherit the number of cores.
const BATCH_SCRIPT: &str = r#"#!/bin/sh
while :; do
  srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "$@"
  [ $? = 2 ] && exit 2
  sleep 2
done
"#;

fn run_folder(plan: &Plan) -> PathBuf {
    plan.folder.join(format!("{}.run", plan.name.0))
}

fn job_prefix(plan: &Plan) -> String {
    format!("plywood/{}/", plan.name.0)
}

/// The ids and names of this cluster's jobs.
fn queued(plan: &Plan) -> Result<Vec<(String, String)>, DeployError> {
    let listing = tool::run(Command::new("squeue").args(["--me", "--noheader", "--format=%F %j"]))?;
    let each = listing.lines().filter_map(|line| line.split_once(' '));
    Ok(each.filter_map(|(id, name)| Some((id.to_owned(), name.strip_prefix(&job_prefix(plan))?.to_owned()))).collect())
}

/// Starts what is neither running nor queued. `report` hears of the coordinator and of each group.
pub fn up(plan: &Plan, report: &dyn Fn(Outcome)) -> Result<(), DeployError> {
    let (folder, queued) = (run_folder(plan), queued(plan)?);
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(folder.join("member.sh"), BATCH_SCRIPT))
        .map_err(failed(format_args!("write to {}", folder.display())))?;
    let with_credentials = |mut service: Service| {
        service.arguments.push(format!("--credentials={}", plan.credentials().display()));
        service
    };
    let coordinator = with_credentials(plan.coordinator_service(&plan.folder.join("journal").to_string_lossy()));
    let started = daemon::start(&folder, &coordinator.name, &coordinator.arguments)?;
    report(Outcome { place: "this machine".to_owned(), members: 0, result: Ok(started) });
    for (group, service) in plan.member_services() {
        let result = match queued.iter().find(|job| job.1 == service.name) {
            Some((id, name)) => Ok(format!("{name} was there, as job {id}")),
            None => submit(plan, group, &with_credentials(service)),
        };
        let members = group.count.map_or(0, |count| count.get().into());
        report(Outcome { place: "Slurm".to_owned(), members, result });
    }
    Ok(())
}

fn submit(plan: &Plan, group: &Group, service: &Service) -> Result<String, DeployError> {
    let mut sbatch = Command::new("sbatch");
    sbatch.current_dir(run_folder(plan)).args(["--parsable", "--requeue", "--ntasks=1", "--open-mode=append"]);
    sbatch
        .arg(format!("--array=1-{}", group.count.map_or(1, u16::from)))
        .arg(format!("--output={}-%a.log", service.name));
    sbatch.args(group.threads.map(|threads| format!("--cpus-per-task={threads}"))).args(&plan.slurm.options);
    sbatch.arg(format!("--job-name={}{}", job_prefix(plan), service.name)).arg("member.sh");
    sbatch.arg(std::env::current_exe().map_err(failed("find this binary"))?);
    // A worker takes its number of threads from the allocation.
    sbatch.args(service.arguments.iter().filter(|argument| !argument.starts_with("--threads=")));
    Ok(format!("{} submitted as job {}", service.name, tool::run(&mut sbatch)?))
}

/// Cancels the jobs, stops the coordinator, and removes all but the journal.
pub fn down(plan: &Plan) -> Result<(), DeployError> {
    let (folder, jobs, since) = (run_folder(plan), queued(plan)?, Instant::now());
    if !jobs.is_empty() {
        tool::run(Command::new("scancel").args(jobs.iter().map(|job| &job.0)))?;
    }
    if folder.join("member.sh").exists() {
        daemon::stop_all(&folder)?;
    }
    while !queued(plan)?.is_empty() {
        if since.elapsed() > CANCEL_PATIENCE {
            return Err(DeployError("Slurm has not ended the jobs yet: try again later".to_owned()));
        }
        std::thread::sleep(Duration::from_millis(500));
    }
    if folder.join("member.sh").exists() {
        std::fs::remove_dir_all(&folder).map_err(failed(format_args!("remove {}", folder.display())))?;
    }
    Ok(())
}
