//! Hashes the release and the source of the bundled knowledge, so that builds of the same source know each other on any machine.

use std::io;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

const SOURCE: &str = "src/knowledge";

fn absorb(path: &Path, hash: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        let mut entries = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| absorb(entry, hash));
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        // A checkout may have either kind of line end.
        std::fs::read_to_string(path)?.lines().for_each(|line| hash.update(format!("{line}\n").as_bytes()));
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hash = Xxh3::new();
    hash.update(env!("CARGO_PKG_VERSION").as_bytes());
    println!("cargo::rerun-if-changed={SOURCE}");
    absorb(Path::new(SOURCE), &mut hash)?;
    println!("cargo::rustc-env=PLYWOOD_SOURCE_HASH={:016x}", hash.digest());
    Ok(())
}
