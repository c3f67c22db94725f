//! Sets up the machines of a run.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use plywood_search::{PeerKind, Report, Search, SearchError};
use plywood_table::{Table, TableError};

use crate::host::Hardware;
use crate::run::Run;
use crate::{Model, Observer, Schedule, SimulationError, Speed};

const COORDINATOR_TABLE_BYTES: u64 = 16 << 20;

/// A simulated cluster. Its tables last from one run to the next, unless the search clears them.
pub struct Simulator {
    /// The machines and their network.
    pub model: Model,
    table_bytes: u64,
    /// With the size that was asked for, by machine.
    tables: Vec<(u64, Arc<Table>)>,
}

impl Simulator {
    /// A cluster in which each processor and table server has a table of this size.
    pub fn new(model: Model, table_bytes: u64) -> Self {
        Self { model, table_bytes, tables: Vec::new() }
    }

    /// Refuses a number of processors whose tables do not fit in this machine's memory.
    pub fn require_room(&self, processors: NonZero<usize>) -> Result<(), TableError> {
        Table::require_room(self.table_bytes.saturating_mul((processors.get() + self.model.table_servers) as u64))
    }

    /// Analyses a position. The report's times are virtual.
    pub fn analyze(
        &mut self,
        search: &Search,
        schedule: &Schedule,
        observer: &mut dyn Observer,
    ) -> Result<Report, SimulationError> {
        Ok(self.analyze_batches(&[std::slice::from_ref(search)], schedule, observer)?.swap_remove(0).0)
    }

    /// Analyses batches of positions, each for another user and with the options of its first position. Gives the reports
    /// in order, each with the time at which it came.
    pub fn analyze_batches(
        &mut self,
        batches: &[&[Search]],
        schedule: &Schedule,
        observer: &mut dyn Observer,
    ) -> Result<Vec<(Report, Duration)>, SimulationError> {
        let (processors, per_machine) = (schedule.processors.get(), self.model.processors_per_machine.get());
        let workers =
            (0..processors).step_by(per_machine).map(|first| (PeerKind::Worker, per_machine.min(processors - first)));
        let servers = std::iter::repeat_n((PeerKind::TableServer, 0), self.model.table_servers);
        let machines = [(PeerKind::Coordinator, 0)].into_iter().chain(workers).chain(servers).enumerate();
        let hardware = machines
            .map(|(index, (kind, processors))| self.hardware(index, kind, processors))
            .collect::<Result<_, _>>()?;
        let results = Run::new(&self.model, batches, hardware, schedule, observer).finish()?;
        results.into_iter().map(|(progress, at)| Ok((progress.report().map_err(SearchError::from)?, at))).collect()
    }

    /// Empties every table.
    pub fn clear_tables(&self) {
        self.tables.iter().for_each(|(_, table)| table.clear());
    }

    fn hardware(&mut self, index: usize, kind: PeerKind, processors: usize) -> Result<Hardware, TableError> {
        let (speed, bytes) = match kind {
            PeerKind::Coordinator => (None, COORDINATOR_TABLE_BYTES.min(self.table_bytes)),
            PeerKind::Worker => {
                (self.model.speeds.iter().cycle().nth(index - 1).copied(), self.table_bytes * processors as u64)
            }
            PeerKind::TableServer => (Some(self.model.server_speed), self.table_bytes),
        };
        Ok(Hardware { kind, processors, speed: speed.unwrap_or(Speed::USUAL), table: self.table(index, bytes)? })
    }

    /// Getting memory from the system takes longer than clearing it, so tables are kept.
    fn table(&mut self, machine: usize, bytes: u64) -> Result<Arc<Table>, TableError> {
        if self.tables.get(machine).is_none_or(|kept| kept.0 != bytes) {
            self.tables.truncate(machine);
            self.tables.push((bytes, Arc::new(Table::new(bytes)?)));
        }
        Ok(self.tables[machine].1.clone())
    }
}
