//! The links between a cluster's machines, the credentials that guard them, and how a machine joins.
#![forbid(unsafe_code)]

mod caller;
mod credentials;
mod greeting;
mod links;
mod membership;
mod network;
mod probe;

pub use caller::Caller;
pub use credentials::{Credentials, CredentialsError, UserName};
pub use greeting::{Link, MeshService};
pub use links::{Handler, Links, Part};
pub use membership::{MemberConfig, MemberHandler, serve_as_member};
pub use network::{Callee, ClusterError, MESSAGE_BYTES, Security, bind, listen, root_cause, serve};
pub use probe::{Path, answer_probes, probe};
