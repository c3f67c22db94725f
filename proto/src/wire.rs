//! The code generated from the `.proto` files.

tonic::include_proto!("plywood.v1");

/// Those files, as gRPC's reflection serves them.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
