//! What `set` changes.

use std::sync::LazyLock;
use std::time::Duration;

use clap::ValueEnum;
use plywood_search::{Algorithm, Depth, Options};

use super::grammar::{after, nearest};
use crate::arguments::all_cores;
use crate::engine::EngineArgs;
use crate::failure::{Failure, Result};
use crate::quantities::{parse_count, parse_size, parse_time_or_seconds};
use crate::search_arguments::TableName;

/// With no limit set, a search of a game with opponents takes this long.
pub const USUAL_TIME: Duration = Duration::from_secs(3);

/// Each name, with the values that complete it.
pub static NAMES: LazyLock<[(&str, String); 7]> = LazyLock::new(|| {
    [
        ("depth", "N|off".to_owned()),
        ("time", "5s|off".to_owned()),
        ("nodes", "N|off".to_owned()),
        ("algorithm", Vec::from_iter(Algorithm::all().map(Algorithm::name)).join("|")),
        ("knowledge", "NAME|none".to_owned()),
        ("threads", "N".to_owned()),
        ("table", "64MiB|off|private|partitioned|replicated".to_owned()),
    ]
});

#[derive(Clone)]
pub struct Settings {
    pub options: Options,
    pub knowledge: Option<String>,
    pub engine: EngineArgs,
}

pub fn help() -> String {
    NAMES.each_ref().map(|(name, values)| format!("  set {name} {values}")).join("\n")
}

impl Settings {
    /// Says whether the engine must start again.
    pub fn set(&mut self, text: &str) -> Result<bool> {
        let Some((name, rest)) = NAMES.iter().find_map(|(name, _)| Some((*name, after(text, name)?))) else {
            let word = after(text, "search").unwrap_or(text).split_whitespace().next().unwrap_or_default();
            let guess = nearest(word, NAMES.iter().map(|known| known.0));
            return Err(Failure::input(format!(
                "there is no setting `{}`: did you mean `{guess}`?",
                word.escape_debug()
            )));
        };
        let value =
            ["size", "strategy", "limit", "to", "="].iter().fold(rest, |rest, word| after(rest, word).unwrap_or(rest));
        self.assign(name, &value.to_lowercase()).map_err(|why| Failure::input(format!("{name}: {why}")))
    }

    fn assign(&mut self, name: &str, value: &str) -> std::result::Result<bool, String> {
        let (limits, given) = (&mut self.options.limits, Some(value).filter(|value| !["off", "none"].contains(value)));
        let number = |most: u64| {
            let parse = |text: &str| text.parse().ok().filter(|it| (1..=most).contains(it));
            given.map(|text| parse(text).ok_or(format!("give a number from 1 to {most}, or `off`"))).transpose()
        };
        match name {
            "depth" => limits.depth = number(Depth::MAX.plies().into())?.map(|depth| Depth::new(depth as u32)),
            "nodes" => limits.nodes = number(u64::MAX)?,
            "time" => limits.time = given.map(parse_time_or_seconds).transpose()?,
            "knowledge" => self.knowledge = Some(value.to_owned()),
            "algorithm" => {
                let guess = nearest(value, Algorithm::all().map(Algorithm::name));
                let found = Algorithm::named(&value.replace(['-', '*', '(', ')'], ""));
                self.options.algorithm = found.ok_or(format!("there is none of that name: did you mean `{guess}`?"))?;
            }
            "threads" => self.engine.threads = Some(parse_count(value)?),
            _ if given.is_none() => self.options.table = None,
            _ if let Ok(strategy) = TableName::from_str(value, true) => self.options.table = Some(strategy.into()),
            _ if value == "on" => self.options.table = Some(self.options.table.unwrap_or_default()),
            _ => {
                self.engine.table.table_size =
                    Some(parse_size(value).map_err(|why| format!("{why}; or `off`, or a strategy"))?);
                self.options.table = Some(self.options.table.unwrap_or_default());
                return Ok(true);
            }
        }
        Ok(name == "threads")
    }

    pub fn describe(&self) -> String {
        let (limits, off) = (self.options.limits, || "off".to_owned());
        let size = bytesize::ByteSize(self.engine.table.bytes());
        let values = [
            limits.depth.map_or_else(off, |depth| depth.plies().to_string()),
            limits.time.map_or_else(off, |time| humantime::format_duration(time).to_string()),
            limits.nodes.map_or_else(off, |nodes| nodes.to_string()),
            self.options.algorithm.name().to_owned(),
            self.knowledge.clone().unwrap_or_else(|| "the game's own".to_owned()),
            self.engine.threads.unwrap_or_else(all_cores).to_string(),
            self.options.table.map_or_else(off, |strategy| format!("{size}, {} on a cluster", strategy.name())),
        ];
        NAMES.iter().zip(values).map(|((name, _), value)| format!("{name:<11}{value}")).collect::<Vec<_>>().join("\n")
    }
}
