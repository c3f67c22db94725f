//! `plywood cluster doctor`

use std::time::Duration;

use bytesize::ByteSize;
use plywood_client::Connection;
use plywood_deploy::{Launcher, Needs, Visit, slurm, ssh};
use plywood_proto::PROTOCOL_VERSION;
use plywood_proto::wire::Member;
use serde::Serialize;

use super::FileArgs;
use super::probe::{Findings, Timing, Way, time};
use crate::commands::service::runtime;
use crate::destination::security_of;
use crate::failure::{Failure, Result};
use crate::output::{columns, print, print_either};

/// Jobs between machines last about a millisecond.
const SLOW_ROUND_TRIP: Duration = Duration::from_millis(5);
const HERE: &str = "this machine";

#[derive(clap::Args)]
pub struct Doctor {
    #[command(flatten)]
    file: FileArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warning,
    Problem,
}

#[derive(Serialize)]
struct Check {
    place: String,
    check: &'static str,
    status: Status,
    /// What was found and, unless that is in order, what to do.
    detail: String,
}

#[derive(Default)]
struct Examination {
    is_up: bool,
    checks: Vec<Check>,
    /// For each machine, its way to itself and its slowest to another.
    timings: Vec<[Timing; 2]>,
}

impl Doctor {
    pub fn run(self) -> Result {
        let plan = self.file.launchable_plan()?;
        let (address, security, mut from_here) = (plan.address(), security_of(&plan)?, None);
        let connection = Connection::open(&address, security.clone()).ok();
        let members = connection.as_ref().map(Connection::members).transpose()?.unwrap_or_default();
        let mut arguments = vec!["cluster", "probe", &address];
        arguments.extend(members.iter().map(|member| &*member.address));
        let (runtime, mut examination) =
            (runtime()?, Examination { is_up: connection.is_some(), ..Examination::default() });
        let also = || from_here = Some(runtime.block_on(time("the coordinator", &address, &security)));
        let visits = match plan.launcher {
            Launcher::Ssh => ssh::visit(&plan, !examination.is_up, &arguments, also),
            Launcher::Slurm => slurm::visit(&plan, !examination.is_up, &arguments, also),
        };
        visits.map_err(Failure::other)?.into_iter().for_each(|visit| examination.look_at(visit));
        from_here.iter().for_each(|way| examination.look_at_coordinator(way));
        if examination.is_up {
            examination.look_at_members(&members, plan.member_count());
        }
        examination.print(self.json)
    }
}

fn size(bytes: u64) -> String {
    ByteSize(bytes).display().iec().to_string()
}

impl Examination {
    fn add(&mut self, place: &str, check: &'static str, (status, detail): (Status, String)) {
        self.checks.push(Check { place: place.to_owned(), check, status, detail });
    }

    fn look_at(&mut self, Visit { place, needs, result }: Visit) {
        let read = |said: String| serde_json::from_str(&said).map_err(|_| format!("the binary answers `{said}`"));
        let findings: Findings = match result.map(|it| it.map_err(|error| error.to_string()).and_then(read)) {
            Some(Ok(findings)) => findings,
            Some(Err(error)) => return self.add(&place, "launch", (Status::Problem, error)),
            None => {
                let detail = "Slurm takes the job, but had no node free to look at: try again later".to_owned();
                return self.add(&place, "launch", (Status::Warning, detail));
            }
        };
        self.add(&place, "launch", (Status::Ok, "the binary runs there".to_owned()));
        self.add(&place, "memory", self.judge_memory(&findings, needs));
        let cores = format!("{} cores", findings.cores);
        let crowded = format!("{} threads on {cores}: lower `threads`", needs.threads);
        self.add(
            &place,
            "cores",
            if needs.threads > findings.cores { (Status::Warning, crowded) } else { (Status::Ok, cores) },
        );
        self.add(&place, "network", judge_way(&findings.coordinator));
        for error in findings.members.iter().filter_map(|way| way.as_ref().err()) {
            let detail =
                format!("{error}: open the ports between members, or they go through the coordinator, which is slow");
            self.add(&place, "ports", (Status::Warning, detail));
        }
        let slowest =
            findings.members.into_iter().chain([findings.coordinator]).flatten().max_by_key(|it| it.round_trip);
        self.timings.extend(findings.loopback.ok().zip(slowest).map(<[_; 2]>::from));
    }

    fn judge_memory(&self, Findings { total_bytes, free_bytes, .. }: &Findings, needs: Needs) -> (Status, String) {
        // Members that are running have their tables.
        let free =
            if self.is_up { free_bytes.saturating_add(needs.table_bytes).min(*total_bytes) } else { *free_bytes };
        let (found, tables) =
            (format!("{} free of {}", size(*free_bytes), size(*total_bytes)), size(needs.table_bytes));
        if free <= needs.table_bytes {
            (Status::Problem, format!("{found}, and the tables take {tables}: lower `table_size`"))
        } else if free < needs.bytes {
            (
                Status::Warning,
                format!("{found}, and the tables take {tables}: lower `table_size`, or it will sit large games out"),
            )
        } else {
            (Status::Ok, found)
        }
    }

    fn look_at_coordinator(&mut self, way: &Way) {
        let other = "the coordinator is of another release: run `cluster down` and then `cluster up`";
        match way {
            Ok(it) if it.version == PROTOCOL_VERSION && it.release == env!("CARGO_PKG_VERSION") => {
                self.add(HERE, "version", (Status::Ok, format!("release {}, protocol {}", it.release, it.version)));
            }
            // It answers clients and not probes.
            _ if self.is_up => return self.add(HERE, "version", (Status::Problem, other.to_owned())),
            _ => {}
        }
        self.add(HERE, "network", judge_way(way));
    }

    fn look_at_members(&mut self, members: &[Member], expected: usize) {
        let joined = format!("{} of {expected} have joined", members.len());
        let lacking = format!("{joined}: run `cluster up`, and read the logs of those that stay away");
        self.add(
            "the cluster",
            "members",
            if members.len() < expected { (Status::Warning, lacking) } else { (Status::Ok, joined) },
        );
        for (name, reason) in members.iter().filter_map(|member| Some((member.name(), member.sat_out.as_ref()?))) {
            self.add(&name, "jobs", (Status::Warning, format!("it sat out {reason}")));
        }
    }

    /// A round trip is two times on the wire, and a message's work at each end, twice.
    fn simulation_flags(&self) -> Option<String> {
        let median = |figure: fn(&[Timing; 2]) -> f64| {
            let mut figures = Vec::from_iter(self.timings.iter().map(figure));
            figures.sort_by(f64::total_cmp);
            figures.get(figures.len() / 2).map(|figure| figure.clamp(1.0, 1e6))
        };
        let latency = median(|[own, other]| other.round_trip.saturating_sub(own.round_trip).as_secs_f64() * 1e6 / 2.0)?;
        let jitter = median(|[_, other]| (other.slow_round_trip - other.round_trip).as_secs_f64() * 1e6 / 2.0)?;
        let (message, bandwidth) =
            (median(|[own, _]| own.round_trip.as_secs_f64() * 1e6 / 4.0)?, median(|it| it[1].bits_per_second / 1e6)?);
        Some(format!(
            "--simulate --latency {latency:.0}us --jitter {jitter:.0}us --message-time {message:.0}us --bandwidth {bandwidth:.0}Mbit/s"
        ))
    }

    fn print(&self, is_json: bool) -> Result {
        let row = |it: &Check| {
            let status = serde_json::json!(it.status).as_str().unwrap_or_default().to_owned();
            [it.place.clone(), it.check.to_owned(), status, it.detail.clone()]
        };
        let (table, flags) =
            (columns(["place", "check", "status", "detail"], self.checks.iter().map(row)), self.simulation_flags());
        print_either(
            is_json,
            serde_json::json!({ "up": self.is_up, "checks": self.checks, "scale_flags": flags }),
            table,
        )?;
        if let Some(flags) = flags.filter(|_| !is_json) {
            print(format_args!("\nto simulate this network: plywood scale GAME {flags}"))?;
        }
        match self.checks.iter().filter(|check| check.status == Status::Problem).count() {
            0 => Ok(()),
            count => Err(Failure::other(format!("{count} of the checks found a problem"))),
        }
    }
}

fn judge_way(way: &Way) -> (Status, String) {
    match way {
        Err(error) => (
            Status::Problem,
            format!(
                "{error}: open that port in the firewall, set the coordinator's `address`, or use another `port` if it is taken"
            ),
        ),
        Ok(Timing { round_trip, bits_per_second, .. }) => {
            let found = format!("{round_trip:.1?} to the coordinator and back, {:.0} Mbit/s", bits_per_second / 1e6);
            if *round_trip > SLOW_ROUND_TRIP {
                (Status::Warning, format!("{found}: that suits batches of positions better than one search"))
            } else {
                (Status::Ok, found)
            }
        }
    }
}
