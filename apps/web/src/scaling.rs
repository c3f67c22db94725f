//! Runs of `plywood scale`. Each is a process of its own with a numbered folder, and one runs at a time.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use plywood_games::Source;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Site;
use crate::board::GameText;
use crate::problem::{Answer, Problem};

const FILES: [(&str, &str); 3] =
    [("speedup.svg", "image/svg+xml"), ("overhead.svg", "image/svg+xml"), ("scale.csv", "text/csv; charset=utf-8")];
const LOG: &str = "log.txt";
const ABOUT: &str = "about.json";
const MOST_LISTED: usize = 20;

/// The latest run.
#[derive(Default)]
pub struct Scaling(Mutex<Option<(u32, Child)>>);

#[derive(Deserialize)]
pub struct Plan {
    game: GameText,
    processors: Vec<u16>,
    simulate: bool,
    positions: u16,
    milliseconds: u32,
}

impl Scaling {
    /// The lock, holding a run only if that is still going.
    fn running(&self) -> MutexGuard<'_, Option<(u32, Child)>> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(_, child)| !matches!(child.try_wait(), Ok(None)));
        latest
    }

    /// Says whether there was a run to end. What it has measured stays.
    pub fn cancel(&self) -> bool {
        self.running().take().is_some_and(|(_, mut child)| child.kill().and_then(|()| child.wait()).is_ok())
    }
}

/// The newest first.
fn runs(site: &Site) -> Vec<(u32, PathBuf)> {
    let entries = site.config.runs.read_dir().into_iter().flatten().flatten();
    let mut runs: Vec<_> =
        entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path()))).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.0));
    runs
}

pub fn start(site: &Site, Plan { game, processors, simulate, positions, milliseconds }: Plan) -> Answer {
    game.load(site)?;
    let (source, mut running) = (game.source(), site.scaling.running());
    if running.is_some() {
        return Err(Problem::input("a run is under way, and two at once would spoil each other's times"));
    }
    let number = runs(site).first().map_or(1, |run| run.0.saturating_add(1));
    let folder = site.config.runs.join(number.to_string());
    std::fs::create_dir_all(&folder)?;
    let is_bundled = Source::bundled(&source.name).as_ref() == Some(&source);
    let argument = if is_bundled { &source.name } else { "rules" };
    std::fs::write(folder.join("rules"), &source.text)?;
    std::fs::write(folder.join(ABOUT), json!({ "game": source.name, "simulated": simulate }).to_string())?;
    let counts = processors.iter().map(u16::to_string).collect::<Vec<_>>().join(",");
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["scale", argument, "--out=.", "--repeat=1"]).args(simulate.then_some("--simulate"));
    command.args([
        format!("--processors={counts}"),
        format!("--suite={positions}"),
        format!("--time={milliseconds}ms"),
    ]);
    command.current_dir(&folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(folder.join(LOG))?);
    *running = Some((number, command.spawn()?));
    Ok(json!({ "id": number }))
}

fn objects(path: &Path) -> Vec<Value> {
    std::fs::read_to_string(path)
        .unwrap_or_default()
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

pub fn list(site: &Site) -> Answer {
    let running = site.scaling.running().as_ref().map(|run| run.0);
    let each = runs(site).into_iter().take(MOST_LISTED).map(|(id, folder)| {
        let log = std::fs::read_to_string(folder.join(LOG)).unwrap_or_default();
        let error = log.lines().find_map(|line| line.strip_prefix("error: "));
        json!({
            "id": id, "about": objects(&folder.join(ABOUT)).pop(), "running": running == Some(id), "error": error,
            "progress": log.lines().next_back(), "rows": objects(&folder.join("scale.json")),
        })
    });
    Ok(each.collect())
}

/// The request picks among known runs and known names, and no path is made of it.
pub fn file(site: &Site, run: &str, name: &str) -> Answer<(&'static str, Vec<u8>)> {
    let folder = runs(site).into_iter().find(|known| known.0.to_string() == run);
    let ((_, folder), (name, kind)) =
        folder.zip(FILES.into_iter().find(|it| it.0 == name)).ok_or_else(|| Problem::missing("file"))?;
    Ok((kind, std::fs::read(folder.join(name)).map_err(|_| Problem::missing("file"))?))
}
