//! The journal: jobs, their results, and checkpoints of the positions under way, in one SQLite file.
//!
//! Invariants: each change is one transaction, which is on the disk before it returns. A job's `finished` is the place
//! of its first position with no result. A file that is not a whole journal of a known version is never written to.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use plywood_proto::wire::job::State;
use plywood_proto::{JobId, wire};
use plywood_search::Place;
use prost::Message;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, params};
use xxhash_rust::xxh3::xxh3_64;

const FILE: &str = "journal.sqlite";
/// `PLYW`
const APPLICATION_ID: i32 = 0x504c_5957;
const VERSION: i32 = 2;
const ROWS_IN_A_PAGE: u32 = 1000;

/// Every blob is a protocol buffer after its 8-byte XXH3 hash, since SQLite does not notice changed contents. They are
/// an `AnalyzeRequest`, a `Position`, an `AnalyzeEvent` and a `Checkpoint`. `cancelled` is 2 for a job that had finished
/// by then.
const SCHEMA: &str = "
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL, game TEXT NOT NULL, submitted INTEGER NOT NULL,
        positions INTEGER NOT NULL, finished INTEGER NOT NULL DEFAULT 0, cancelled INTEGER NOT NULL DEFAULT 0,
        stamp INTEGER NOT NULL DEFAULT (random()), request BLOB NOT NULL);
    CREATE TABLE positions (
        job INTEGER NOT NULL, place INTEGER NOT NULL, position BLOB NOT NULL, result BLOB, PRIMARY KEY (job, place));
    CREATE TABLE checkpoints (job INTEGER NOT NULL, checkpoint BLOB NOT NULL, place INTEGER NOT NULL);
    CREATE INDEX checkpoints_by_position ON checkpoints (job, place);";
/// In format 1, a job's checkpoints were all of its first unfinished position.
const MIGRATION_FROM_1: &str = "
    ALTER TABLE checkpoints ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
    UPDATE checkpoints SET place = coalesce((SELECT finished FROM jobs WHERE id = job), 0);
    DROP INDEX checkpoints_by_job;
    CREATE INDEX checkpoints_by_position ON checkpoints (job, place);
    PRAGMA user_version = 2;";
const JOB_COLUMNS: &str = "id, user, game, submitted, positions, finished, cancelled, stamp,
    (SELECT count(result) FROM positions WHERE job = id AND place > finished)";

/// The journal cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the journal {}: {cause}", path.display())]
pub struct JournalError {
    path: PathBuf,
    cause: String,
}

pub struct Journal {
    connection: Connection,
    path: PathBuf,
}

type Stored<T> = Result<T, JournalError>;

fn explain(error: &rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "another coordinator is using it".to_owned(),
        Some(ErrorCode::DiskFull) => "the disk is full".to_owned(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(error),
        _ if matches!(error, rusqlite::Error::FromSqlConversionFailure(..)) => damaged("a record has changed"),
        _ => error.to_string(),
    }
}

fn damaged(detail: impl std::fmt::Display) -> String {
    format!("it is damaged ({detail}), and has been left as it is: restore it, or move it away to start afresh")
}

fn encode(record: &impl Message) -> Vec<u8> {
    let bytes = record.encode_to_vec();
    [&xxh3_64(&bytes).to_le_bytes()[..], &bytes].concat()
}

fn decode<T: Message + Default>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let parts = row.get_ref(column)?.as_blob()?.split_first_chunk();
    let whole = parts.filter(|&(hash, bytes)| u64::from_le_bytes(*hash) == xxh3_64(bytes));
    let record = whole.and_then(|(_, bytes)| T::decode(bytes).ok());
    record.ok_or_else(|| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Blob, "bad hash".into())
    })
}

fn job(row: &Row<'_>) -> rusqlite::Result<wire::Job> {
    let (positions, finished) = (row.get(4)?, row.get(5)?);
    let state = match row.get(6)? {
        1 => State::Cancelled,
        _ if finished == positions => State::Finished,
        _ => State::Active,
    };
    let (id, user, game, submitted_unix_seconds) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
    Ok(wire::Job {
        id,
        user,
        game,
        state: state.into(),
        submitted_unix_seconds,
        positions,
        finished,
        results: finished + row.get::<_, u32>(8)?,
        stamp: row.get::<_, i64>(7)? as u64,
        ..wire::Job::default()
    })
}

fn insert_positions(
    journal: &Connection,
    id: JobId,
    first_place: u32,
    positions: &[wire::Position],
) -> rusqlite::Result<()> {
    let mut insert = journal.prepare("INSERT OR IGNORE INTO positions (job, place, position) VALUES (?, ?, ?)")?;
    (first_place..)
        .zip(positions)
        .try_for_each(|(place, it)| insert.execute(params![id.0, place, encode(it)]).map(drop))?;
    let count = first_place as usize + positions.len();
    journal.execute("UPDATE jobs SET positions = max(positions, ?) WHERE id = ?", params![count, id.0]).map(drop)
}

/// Gives the reason why the file is not a journal that this release can use, if it is not.
fn prepare(connection: &Connection, is_durable: bool) -> rusqlite::Result<Option<String>> {
    connection.busy_timeout(std::time::Duration::from_secs(1))?;
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    connection.pragma_update(None, "synchronous", if is_durable { "FULL" } else { "OFF" })?;
    let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (number("application_id")?, number("user_version")?) {
        (0, 0) if number("schema_version")? == 0 => {
            let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};");
            connection.execute_batch(&format!("BEGIN; {SCHEMA} {marks} COMMIT;"))?;
        }
        (APPLICATION_ID, 1..=VERSION) => {}
        (APPLICATION_ID, other) => {
            return Ok(Some(format!(
                "it has format {other}, and this release reads up to format {VERSION}: run a later release"
            )));
        }
        _ => return Ok(Some("it is another program's database".to_owned())),
    }
    let verdict: String = connection.pragma_query_value(None, "integrity_check", |row| row.get(0))?;
    if verdict != "ok" {
        return Ok(Some(damaged(verdict.replace('\n', " "))));
    }
    // This takes the lock, and keeps it.
    let migration = if number("user_version")? == 1 { MIGRATION_FROM_1 } else { "" };
    connection.execute_batch(&format!("BEGIN EXCLUSIVE; {migration} COMMIT;")).map(|()| None)
}

impl Journal {
    /// Opens or makes the journal in a folder. With no folder, it is a temporary file that goes with the process.
    pub fn open(folder: Option<&Path>) -> Stored<Self> {
        let path = folder.map(|folder| folder.join(FILE)).unwrap_or_default();
        let failed = |cause| JournalError { path: path.clone(), cause };
        folder.map(std::fs::create_dir_all).transpose().map_err(|error| failed(error.to_string()))?;
        if path.metadata().is_ok_and(|file| file.len() == 0) {
            return Err(failed(damaged("it is empty")));
        }
        // SQLite would take a relative path that starts with `file:` for a URI.
        let connection = Connection::open(if folder.is_some() { Path::new(".").join(&path) } else { PathBuf::new() });
        let connection = connection.map_err(|error| failed(explain(&error)))?;
        match prepare(&connection, folder.is_some()) {
            Ok(None) => Ok(Self { connection, path }),
            Ok(Some(cause)) => Err(failed(cause)),
            Err(error) => Err(failed(explain(&error))),
        }
    }

    /// Whether it outlasts the process.
    pub fn is_durable(&self) -> bool {
        !self.path.as_os_str().is_empty()
    }

    pub fn add(&mut self, request: &wire::AnalyzeRequest, positions: &[wire::Position]) -> Stored<JobId> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        self.transaction(|journal| {
            let values = params![request.user, request.rules_name, now, positions.len(), encode(request)];
            journal.execute(
                "INSERT INTO jobs (user, game, submitted, positions, request) VALUES (?, ?, ?, ?, ?)",
                values,
            )?;
            let id = JobId(journal.last_insert_rowid() as u64);
            insert_positions(journal, id, 0, positions).map(|()| id)
        })
    }

    /// Positions that it has already are left as they are. False if the job has been cancelled.
    pub fn extend(&mut self, id: JobId, first_place: u32, positions: &[wire::Position]) -> Stored<bool> {
        self.transaction(|journal| {
            let is_open = journal.query_row("SELECT NOT cancelled FROM jobs WHERE id = ?", [id.0], |row| row.get(0))?;
            if is_open { insert_positions(journal, id, first_place, positions).map(|()| true) } else { Ok(false) }
        })
    }

    pub fn job(&mut self, id: JobId) -> Stored<Option<wire::Job>> {
        let with_request = |row: &Row<'_>| Ok(wire::Job { request: Some(decode(row, 9)?), ..job(row)? });
        let query = format!("SELECT {JOB_COLUMNS}, request FROM jobs WHERE id = ?");
        self.transaction(|journal| journal.query_row(&query, [id.0 as i64], with_request).optional())
    }

    /// One page, the newest first.
    pub fn jobs(&mut self, wanted: wire::ListJobsRequest) -> Stored<Vec<wire::Job>> {
        let filter = "id < ? AND (NOT ? OR (finished < positions AND NOT cancelled))";
        let query = format!("SELECT {JOB_COLUMNS} FROM jobs WHERE {filter} ORDER BY id DESC LIMIT {ROWS_IN_A_PAGE}");
        let before = wanted.before.and_then(|id| i64::try_from(id).ok()).unwrap_or(i64::MAX);
        self.transaction(|journal| {
            journal.prepare(&query)?.query_map(params![before, wanted.unfinished], job)?.collect()
        })
    }

    /// Those of a job's positions that have no result, each with its checkpoints.
    pub fn unfinished(
        &mut self,
        id: JobId,
        places: Range<u32>,
    ) -> Stored<Vec<(Place, wire::Position, Vec<wire::Checkpoint>)>> {
        self.transaction(|journal| {
            let query = "SELECT place, position FROM positions WHERE job = ? AND place >= ? AND place < ? AND result IS NULL ORDER BY place";
            let mut past = journal.prepare("SELECT checkpoint FROM checkpoints WHERE job = ? AND place = ? ORDER BY rowid")?;
            let with_past = |row: &Row<'_>| {
                let place: u32 = row.get(0)?;
                let past = past.query_map(params![id.0, place], |row| decode(row, 0))?.collect::<Result<_, _>>()?;
                Ok((Place(place), decode(row, 1)?, past))
            };
            journal.prepare(query)?.query_map(params![id.0, places.start, places.end], with_past)?.collect()
        })
    }

    /// One page of a job's results from a place on, each with its place. They end at the first position that has none
    /// yet, unless it never will.
    pub fn results(&mut self, id: JobId, place: u32) -> Stored<Vec<(u32, wire::AnalyzeEvent)>> {
        let end = "SELECT iif(cancelled, positions, finished) FROM jobs WHERE id = ?1";
        let filter = format!("job = ?1 AND place >= ?2 AND place < ({end}) AND result NOT NULL");
        let query = format!("SELECT place, result FROM positions WHERE {filter} ORDER BY place LIMIT {ROWS_IN_A_PAGE}");
        let result = |row: &Row<'_>| Ok((row.get(0)?, decode(row, 1)?));
        self.transaction(|journal| journal.prepare(&query)?.query_map(params![id.0, place], result)?.collect())
    }

    pub fn record(&mut self, id: JobId, checkpoints: &[(Place, wire::Checkpoint)]) -> Stored<()> {
        self.transaction(|journal| {
            let mut insert = journal.prepare("INSERT INTO checkpoints (job, place, checkpoint) VALUES (?, ?, ?)")?;
            checkpoints.iter().try_for_each(|(place, it)| insert.execute(params![id.0, place.0, encode(it)]).map(drop))
        })
    }

    /// Gives the first place that has no result yet.
    pub fn finish(&mut self, id: JobId, results: &[(Place, wire::AnalyzeEvent)]) -> Stored<u32> {
        self.transaction(|journal| {
            let mut delete = journal.prepare("DELETE FROM checkpoints WHERE job = ? AND place = ?")?;
            let mut update = journal.prepare("UPDATE positions SET result = ? WHERE job = ? AND place = ?")?;
            for (place, result) in results {
                delete.execute(params![id.0, place.0])?;
                update.execute(params![encode(result), id.0, place.0])?;
            }
            let gap = "SELECT min(place) FROM positions WHERE job = id AND place >= finished AND result IS NULL";
            let query =
                format!("UPDATE jobs SET finished = coalesce(({gap}), positions) WHERE id = ? RETURNING finished");
            journal.query_row(&query, [id.0], |row| row.get(0))
        })
    }

    /// A job that has finished stays so, but takes no more positions.
    pub fn cancel(&mut self, id: JobId) -> Stored<()> {
        self.transaction(|journal| {
            journal
                .execute(
                    "UPDATE jobs SET cancelled = iif(finished < positions, 1, 2) WHERE id = ? AND NOT cancelled",
                    [id.0],
                )
                .map(drop)
        })
    }

    fn transaction<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Stored<T> {
        let done = self.connection.transaction().and_then(|transaction| {
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        });
        done.map_err(|error| JournalError { path: self.path.clone(), cause: explain(&error) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(journal: &mut Journal) -> Stored<JobId> {
        journal.add(
            &wire::AnalyzeRequest { rules: "x".repeat(50_000), ..Default::default() },
            &[wire::Position::default()],
        )
    }

    #[test]
    fn a_full_disk_refuses_the_job_and_keeps_the_others() {
        let mut journal = Journal::open(None).unwrap();
        let first = add(&mut journal).unwrap();
        journal.connection.pragma_update(None, "max_page_count", 1).unwrap();
        assert!(add(&mut journal).unwrap_err().to_string().contains("the disk is full"));
        assert_eq!(journal.jobs(Default::default()).unwrap().iter().map(|job| job.id).collect::<Vec<_>>(), [first.0]);
    }

    #[test]
    fn a_file_that_cannot_be_used_is_named_and_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let (open, path) = (|| Journal::open(Some(folder.path())), folder.path().join(FILE));
        let mut first = open().unwrap();
        add(&mut first).unwrap();
        assert!(open().err().unwrap().to_string().contains("another coordinator"));
        drop(first);
        let whole = std::fs::read(&path).unwrap();
        let overwritten = |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
        let cases = [
            (whole[..whole.len() / 2].to_vec(), "damaged"),
            (overwritten(4096, &[0xff; 64]), "damaged"),
            (vec![b'x'; 9000], "damaged"),
            (Vec::new(), "damaged"),
            (overwritten(60, &[0, 0, 0, 3]), "format 3"),
            (overwritten(68, b"ELSE"), "another program"),
        ];
        std::fs::write(&path, overwritten(whole.windows(9).position(|run| run == b"xxxxxxxxx").unwrap(), b"y"))
            .unwrap();
        assert!(open().unwrap().job(JobId(1)).unwrap_err().to_string().contains("a record has changed"));
        for (bytes, reason) in cases {
            std::fs::write(&path, &bytes).unwrap();
            let error = open().err().unwrap().to_string();
            assert!(error.contains(reason) && std::fs::read(&path).unwrap() == bytes, "{error}");
        }
    }
}
