//! The `plywood` command.

fn main() -> std::process::ExitCode {
    plywood::run(plywood::Registry::default())
}
