//! Plywood's gRPC protocol: the generated types, their conversions, and the links between machines.
#![forbid(unsafe_code)]

mod client;
mod convert;
mod credentials;
mod greeting;
mod links;
mod membership;
mod network;
mod request;

pub use client::{Client, Event, Events, JobId};
pub use convert::report_to_wire;
pub use credentials::{Credentials, CredentialsError};
pub use greeting::{Link, MeshService};
pub use links::{Handler, Links};
pub use membership::{MemberConfig, MemberHandler, serve_as_member};
pub use network::{ClusterError, MESSAGE_BYTES, Security, bind, listen, serve};
pub use request::{Request, RequestError};

use plywood_search::PeerId;

/// The coordinator's id.
pub const COORDINATOR: PeerId = PeerId(0);

/// The version of what machines say to each other: the mesh messages, table entries and canonical states.
pub const PROTOCOL_VERSION: u32 = 4;

/// The code generated from the `.proto` files.
#[allow(missing_docs, clippy::large_enum_variant)]
pub mod wire {
    tonic::include_proto!("plywood.v1");
}
