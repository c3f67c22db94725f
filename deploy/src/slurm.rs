//! Launching through Slurm. It places the workers and table servers, and starts them again if they or their nodes fail, or
//! reach their time limit.
//!
//! The coordinator runs on this machine, so that its address is known and its journal outlasts any allocation. The
//! nodes must see this binary and the cluster's folder at the same paths.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::outcome::{DeployError, Outcome, Visit, failed};
use crate::plan::{Group, Plan, Service};
use crate::{daemon, tool};

const CANCEL_PATIENCE: Duration = Duration::from_secs(60);
/// These say which Slurm to talk to. Other settings in the environment are of the shell's own job, or change what is listed.
const KEPT_VARIABLES: [&str; 3] = ["SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT"];
const DROPPED_PREFIXES: [&str; 5] = ["SLURM_", "SQUEUE_", "SCANCEL_", "SINFO_", "SRUN_"];
/// Slurm sends the script USR1 shortly before its time limit. Status 2 is bad usage or input, which another try would not
/// mend. `srun` does not inherit the number of cores.
const BATCH_SCRIPT: &str = r#"#!/bin/sh
trap 'scontrol requeue "$SLURM_JOB_ID" && exit' USR1
while :; do
  srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}" "$@" &
  wait $!
  [ $? = 2 ] && exit 2
  sleep 2
done
"#;

fn slurm(program: &str) -> Command {
    let mut command = Command::new(program);
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| DROPPED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))) {
        if !KEPT_VARIABLES.contains(&&*name) {
            command.env_remove(name);
        }
    }
    command
}

fn run_folder(plan: &Plan) -> PathBuf {
    plan.folder.join(format!("{}.run", plan.name.0))
}

fn job_prefix(plan: &Plan) -> String {
    format!("plywood/{}/", plan.name.0)
}

/// The ids and names of this cluster's jobs.
fn queued(plan: &Plan) -> Result<Vec<(String, String)>, DeployError> {
    let listing = tool::run(slurm("squeue").args(["--me", "--all", "--noheader", "--format=%F %j"]))?;
    let each = listing.lines().filter_map(|line| line.split_once(' '));
    Ok(each.filter_map(|(id, name)| Some((id.to_owned(), name.strip_prefix(&job_prefix(plan))?.to_owned()))).collect())
}

/// Starts what is neither running nor queued. `report` hears of the coordinator and of each group.
pub fn up(plan: &Plan, report: &dyn Fn(Outcome)) -> Result<(), DeployError> {
    let (folder, queued) = (run_folder(plan), queued(plan)?);
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(folder.join("member.sh"), BATCH_SCRIPT))
        .map_err(failed(format_args!("write to {}", folder.display())))?;
    let coordinator = with_credentials(plan, plan.coordinator_service(&plan.folder.join("journal").to_string_lossy()));
    let started = daemon::start(&folder, &coordinator.name, &coordinator.arguments)?;
    report(Outcome { place: "this machine".to_owned(), members: 0, result: Ok(started) });
    for (group, service) in plan.member_services() {
        let result = match queued.iter().find(|job| job.1 == service.name) {
            Some((id, name)) => Ok(format!("{name} was there, as job {id}")),
            None => submit(plan, group, &with_credentials(plan, service)),
        };
        let members = group.count.map_or(0, |count| count.get().into());
        report(Outcome { place: "Slurm".to_owned(), members, result });
    }
    Ok(())
}

fn with_credentials(plan: &Plan, mut service: Service) -> Service {
    service.arguments.push(format!("--credentials={}", plan.credentials().display()));
    service
}

/// The mebibytes of the largest node that the jobs could get. It is 1 where Slurm has not been told of memory.
fn largest_node(options: &[String]) -> Result<u64, DeployError> {
    let is_flag = |option: &str| ["-p", "--partition"].contains(&option);
    let attached = options
        .iter()
        .find_map(|it| it.strip_prefix("--partition=").or(it.strip_prefix("-p")).filter(|it| !it.is_empty()));
    let named = attached.or(options.windows(2).find(|pair| is_flag(&pair[0])).map(|pair| &*pair[1])).map(str::to_owned);
    let named = named.or(std::env::var("SBATCH_PARTITION").ok());
    let listing = tool::run(slurm("sinfo").args(["--all", "--exact", "--noheader", "--format=%P %m"]))?;
    let is_wanted = |partition: &str| match &named {
        Some(names) => names.split(',').any(|name| name == partition.trim_end_matches('*')),
        None => partition.ends_with('*'),
    };
    let nodes = listing.lines().filter_map(|line| line.split_once(' ')).filter(|(partition, _)| is_wanted(partition));
    Ok(nodes.filter_map(|(_, memory)| memory.parse().ok()).max().unwrap_or(0))
}

/// What one process asks for. The user's own options come last, so that they count.
fn allocation(plan: &Plan, group: &Group, service: &Service) -> Result<Vec<String>, DeployError> {
    let (options, mut flags) = (&plan.slurm.options, vec!["--ntasks=1".to_owned()]);
    flags.extend(group.threads.map(|threads| format!("--cpus-per-task={threads}")));
    let says_memory = |option: &String| option.starts_with("--mem") && !option.starts_with("--mem-bind");
    if !options.iter().any(says_memory)
        && let most @ 2.. = largest_node(options)?
    {
        // To Slurm, 0 is all of a node's memory.
        let is_exclusive = options.iter().any(|option| option == "--exclusive");
        flags
            .push(format!("--mem={}M", if is_exclusive { 0 } else { service.needs.bytes.div_ceil(1 << 20).min(most) }));
    }
    Ok([flags, options.clone()].concat())
}

fn submit(plan: &Plan, group: &Group, service: &Service) -> Result<String, DeployError> {
    let mut sbatch = slurm("sbatch");
    sbatch.current_dir(run_folder(plan)).args(["--parsable", "--requeue", "--signal=B:USR1@10", "--open-mode=append"]);
    sbatch
        .arg(format!("--array=1-{}", group.count.map_or(1, u16::from)))
        .arg(format!("--output={}-%a.log", service.name));
    sbatch.args(allocation(plan, group, service)?);
    sbatch.arg(format!("--job-name={}{}", job_prefix(plan), service.name)).arg("member.sh").arg(tool::this_binary()?);
    // A worker takes its number of threads from the allocation.
    sbatch.args(service.arguments.iter().filter(|argument| !argument.starts_with("--threads=")));
    Ok(format!("{} submitted as job {}", service.name, tool::run(&mut sbatch)?))
}

/// Runs the binary with these arguments on one node for each group. With `stands_in`, something answers in the
/// coordinator's place meanwhile, and while `also` is called.
pub fn visit(plan: &Plan, stands_in: bool, arguments: &[&str], also: impl FnOnce()) -> Result<Vec<Visit>, DeployError> {
    let (binary, folder) = (tool::this_binary()?, tempfile::tempdir().map_err(failed("make a temporary folder"))?);
    if stands_in {
        let Service { name, arguments, .. } = with_credentials(plan, plan.stand_in_service());
        let started = daemon::start(folder.path(), &name, &arguments);
        started.map_err(|it| it.explained("the coordinator could not listen", "free its `port`, or choose another"))?;
    }
    also();
    let try_out = |group, service: &Service| {
        let refused =
            |it: DeployError| it.explained("Slurm would refuse the job", "look at `slurm.options` and `threads`");
        let allocation = allocation(plan, group, service).map_err(refused)?;
        tool::run(slurm("sbatch").arg("--test-only").args(&allocation).arg("--wrap=true")).map_err(refused)?;
        // Only a step that has begun says so, and keeps its own complaints.
        let mut srun = slurm("srun");
        srun.args(["--immediate=10", "--job-name=plywood-doctor"]).args(&allocation);
        srun.args(["sh", "-c", r#""$@" 2>&1 || echo failed"#, "sh"]).arg(&binary).args(arguments);
        match tool::run(srun.arg("--credentials").arg(plan.credentials())) {
            Ok(ref said) if let Some(complaint) = said.strip_suffix("failed") => Err(DeployError(tool::last_lines(
                complaint.as_bytes(),
            ))
            .explained("the binary does not run", "the nodes must see it and the cluster's folder at the same paths")),
            said => Ok(said.ok().map(tool::last_line)),
        }
    };
    let each = plan.member_services();
    let visits = each
        .map(|(group, it)| Visit { result: try_out(group, &it).transpose(), needs: it.needs, place: it.name })
        .collect();
    daemon::stop_all(folder.path()).map(|()| visits)
}

/// Cancels the jobs, stops the coordinator, and removes all but the journal.
pub fn down(plan: &Plan) -> Result<(), DeployError> {
    let (folder, jobs, since) = (run_folder(plan), queued(plan)?, Instant::now());
    daemon::check_host(&folder)?;
    if !jobs.is_empty() {
        tool::run(slurm("scancel").args(jobs.iter().map(|job| &job.0)))?;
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
