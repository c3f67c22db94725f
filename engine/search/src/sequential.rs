//! The sequential search: the root driver and one kernel, with no parallel machinery.

use std::sync::Arc;
use std::time::Duration;

use plywood_game::Fault;
use plywood_table::Table;

use crate::algorithm::Workspace;
use crate::work::Searcher;
use crate::{Progress, Search, Work};

const NODES_BETWEEN_LOOKS_AT_THE_CLOCK: u64 = 4096;

/// Runs a whole analysis on the calling thread. `elapsed` gives the time since it began, or `None` to end it.
pub fn search_sequentially(
    search: &Search,
    table: &Arc<Table>,
    mut elapsed: impl FnMut() -> Option<Duration>,
) -> Result<Progress, Fault> {
    let (mut root, mut kernel) = (search.0.clone().root()?, search.0.kernel());
    let (mut space, limits) = (Workspace::new(search.0.context().clone(), table), search.options().limits);
    table.start_generation();
    'passes: while let Some(task) = root.task() {
        kernel.start(&task)?;
        let give_up_at = root.node_budget().map_or(u64::MAX, |budget| space.work.nodes.saturating_add(budget));
        loop {
            if space.work.nodes >= give_up_at {
                root.change_plan()?;
                break;
            }
            let nodes_left = limits.nodes.unwrap_or(u64::MAX).saturating_sub(space.work.nodes);
            if nodes_left == 0 || elapsed().is_none_or(|time| limits.time.is_some_and(|limit| time >= limit)) {
                break 'passes;
            }
            let pause_at = space.work.nodes + nodes_left.min(NODES_BETWEEN_LOOKS_AT_THE_CLOCK);
            let outcome = kernel.run(&mut space, pause_at);
            if matches!(outcome, Err(Fault::OtherSum)) && root.change_plan()? {
                break;
            }
            if let Some(solved) = outcome? {
                root.absorb(solved)?;
                break;
            }
        }
    }
    let elapsed = elapsed().unwrap_or_default();
    Ok(Progress {
        findings: root.findings(),
        searchers: vec![(Searcher::Processor(0), Work { busy: elapsed, ..space.work })],
        timelines: Vec::new(),
        elapsed,
        critical_path: None,
    })
}
