//! The journal's format, and opening a file of it.

use std::path::{Path, PathBuf};

use prost::Message;
use rusqlite::{Connection, ErrorCode, Row};
use xxhash_rust::xxh3::xxh3_64;

const FILE: &str = "journal.sqlite";
/// `PLYW`
const APPLICATION_ID: i32 = 0x504c_5957;
const VERSION: i32 = 3;

/// Every blob is a protocol buffer after its 8-byte XXH3 hash, since SQLite does not notice changed contents. They are
/// an `AnalyzeRequest`, a `Position`, an `AnalyzeEvent` and a `Checkpoint`. `cancelled` is 2 for a job that had finished
/// by then, and 1 for one with a `failure` too. `AUTOINCREMENT` never gives out the id of a job that has been removed.
const SCHEMA: &str = "
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL, game TEXT NOT NULL, submitted INTEGER NOT NULL,
        positions INTEGER NOT NULL, finished INTEGER NOT NULL DEFAULT 0, cancelled INTEGER NOT NULL DEFAULT 0,
        stamp INTEGER NOT NULL DEFAULT (random()), request BLOB NOT NULL,
        results INTEGER NOT NULL DEFAULT 0, failure TEXT);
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
const MIGRATION_FROM_2: &str = "
    ALTER TABLE jobs ADD COLUMN results INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE jobs ADD COLUMN failure TEXT;
    UPDATE jobs SET results = (SELECT count(result) FROM positions WHERE job = id);
    PRAGMA user_version = 3;";

/// The journal cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the journal {}: {cause}", path.display())]
pub struct JournalError {
    path: PathBuf,
    cause: String,
    /// Trying again would not help.
    pub is_damage: bool,
}

pub struct Journal {
    connection: Connection,
    path: PathBuf,
}

pub(super) type Stored<T> = Result<T, JournalError>;

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error, rusqlite::Error::FromSqlConversionFailure(..) | rusqlite::Error::InvalidColumnType(..))
        || error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt)
}

fn explain(error: &rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "another coordinator is using it".to_owned(),
        Some(ErrorCode::DiskFull) => "the disk is full".to_owned(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(error),
        _ if is_damage(error) => "a record has changed since it was written".to_owned(),
        _ => error.to_string(),
    }
}

fn damaged(detail: impl std::fmt::Display) -> String {
    format!("it is damaged ({detail}), and has been left as it is: restore it, or move it away to start afresh")
}

pub(super) fn encode(record: &impl Message) -> Vec<u8> {
    let bytes = record.encode_to_vec();
    [&xxh3_64(&bytes).to_le_bytes()[..], &bytes].concat()
}

pub(super) fn decode<T: Message + Default>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let parts = row.get_ref(column)?.as_blob()?.split_first_chunk();
    let whole = parts.filter(|&(hash, bytes)| u64::from_le_bytes(*hash) == xxh3_64(bytes));
    let record = whole.and_then(|(_, bytes)| T::decode(bytes).ok());
    record.ok_or_else(|| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Blob, "bad hash".into())
    })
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
    let migration = [MIGRATION_FROM_1, MIGRATION_FROM_2][number("user_version")? as usize - 1..].concat();
    connection.execute_batch(&format!("BEGIN EXCLUSIVE; {migration} COMMIT;")).map(|()| None)
}

impl Journal {
    /// Opens or makes the journal in a folder. With no folder, it is a temporary file that goes with the process.
    pub fn open(folder: Option<&Path>) -> Stored<Self> {
        let path = folder.map(|folder| folder.join(FILE)).unwrap_or_default();
        let failed = |cause| JournalError { path: path.clone(), cause, is_damage: false };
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

    pub(super) fn transaction<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Stored<T> {
        let done = self.connection.transaction().and_then(|transaction| {
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        });
        done.map_err(|error| JournalError {
            path: self.path.clone(),
            cause: explain(&error),
            is_damage: is_damage(&error),
        })
    }
}

#[cfg(test)]
mod tests {
    use plywood_proto::{JobId, wire};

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
            (overwritten(60, &[0, 0, 0, 4]), "format 4"),
            (overwritten(68, b"ELSE"), "another program"),
        ];
        std::fs::write(&path, overwritten(whole.windows(9).position(|run| run == b"xxxxxxxxx").unwrap(), b"y"))
            .unwrap();
        assert!(open().unwrap().request(JobId(1)).unwrap_err().to_string().contains("a record has changed"));
        for (bytes, reason) in cases {
            std::fs::write(&path, &bytes).unwrap();
            let error = open().err().unwrap().to_string();
            assert!(error.contains(reason) && std::fs::read(&path).unwrap() == bytes, "{error}");
        }
    }
}
