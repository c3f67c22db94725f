//! Generates the gRPC code, with a compiler written in Rust so that no `protoc` is needed.

use protox::prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors =
        protox::compile(["plywood/v1/analysis.proto", "plywood/v1/journal.proto", "plywood/v1/mesh.proto"], ["proto"])?;
    std::fs::write(
        std::path::Path::new(&std::env::var("OUT_DIR")?).join("descriptors.bin"),
        descriptors.encode_to_vec(),
    )?;
    Ok(tonic_prost_build::configure().build_transport(false).btree_map(".").compile_fds(descriptors)?)
}
