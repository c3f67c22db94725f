//! The flags that describe a simulated cluster.

use std::time::Duration;

use plywood_sim::{Bandwidth, Model, Speed};
use serde_json::{Value, json};

const LONGEST_COST: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[group(requires = "simulate", multiple = true)]
pub struct ModelArgs {
    /// A message's time on the wire, one way [default: 100us]
    #[arg(long, value_name = "TIME", value_parser = parse_cost)]
    latency: Option<Duration>,
    /// The most that a message is delayed beyond that; few are delayed much [default: 20us]
    #[arg(long, value_name = "TIME", value_parser = parse_cost)]
    jitter: Option<Duration>,
    /// Each machine's network port [default: 1Gbit/s]
    #[arg(long, value_name = "RATE")]
    bandwidth: Option<Bandwidth>,
    /// The processor time for a message, at each end [default: 17us]
    #[arg(long, value_name = "TIME", value_parser = parse_cost)]
    message_time: Option<Duration>,
    /// The processor time for a table entry in a message, at each end [default: 12ns]
    #[arg(long, value_name = "TIME", value_parser = parse_cost)]
    entry_time: Option<Duration>,
    /// The processor time for a node. Give a report's figure to replay it [default: measured first]
    #[arg(long, value_name = "TIME", value_parser = parse_node_time)]
    pub node_time: Option<Duration>,
    /// The workers' speeds, such as 1,1,0.25. The list repeats [default: 1]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    speeds: Vec<Speed>,
    /// The table servers' speed [default: 1]
    #[arg(long, value_name = "SPEED")]
    server_speed: Option<Speed>,
    /// The messages that can wait at a table server before more are dropped [default: 512]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    server_queue: Option<u32>,
}

impl ModelArgs {
    pub fn model(&self) -> Model {
        let mut model = Model::default();
        model.latency = self.latency.unwrap_or(model.latency);
        model.jitter = self.jitter.unwrap_or(model.jitter);
        model.bandwidth = self.bandwidth.unwrap_or(model.bandwidth);
        model.message_time = self.message_time.unwrap_or(model.message_time);
        model.entry_time = self.entry_time.unwrap_or(model.entry_time);
        model.node_time = self.node_time.unwrap_or(model.node_time);
        model.server_speed = self.server_speed.unwrap_or(model.server_speed);
        model.server_queue = self.server_queue.map_or(model.server_queue, |messages| messages as usize);
        if !self.speeds.is_empty() {
            model.speeds.clone_from(&self.speeds);
        }
        model
    }
}

/// A time in the form that its flag takes.
pub fn flag_text(time: Duration) -> String {
    let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "us")];
    let (size, unit) = units.into_iter().find(|(size, _)| time.as_nanos().is_multiple_of(*size)).unwrap_or((1, "ns"));
    format!("{}{unit}", time.as_nanos() / size)
}

pub fn settings(model: &Model) -> Value {
    json!({
        "node_time": flag_text(model.node_time), "latency": flag_text(model.latency), "jitter": flag_text(model.jitter),
        "bandwidth": model.bandwidth.to_string(), "message_time": flag_text(model.message_time),
        "entry_time": flag_text(model.entry_time), "speeds": model.speeds.iter().map(|speed| speed.get()).collect::<Vec<_>>(),
        "server_speed": model.server_speed.get(), "server_queue": model.server_queue,
    })
}

fn parse_cost(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|&time| time <= LONGEST_COST);
    time.ok_or("give a time of up to 1s with its unit, such as 250ns, 100us or 2ms")
}

fn parse_node_time(text: &str) -> Result<Duration, &'static str> {
    Some(parse_cost(text)?).filter(|time| !time.is_zero()).ok_or("a node takes at least 1ns")
}
