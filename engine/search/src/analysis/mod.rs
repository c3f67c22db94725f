//! One machine's part in one analysis. Each of these owns its state, and [`part::Analysis`] passes events among them:
//!
//! | Part | What it holds |
//! |---|---|
//! | [`crate::participant::Participant`] | The jobs, the peers and the counts of work |
//! | [`home::Home`] | On the machine with the root: the passes, and the [`status::Status`] of the whole analysis |
//! | [`crate::stealing::Exchange`] | Requests for work, and results on their way back |
//! | [`crate::sharing`] | Table entries and history that wait to be sent |
//! | [`sampling::Sampling`] | News, for an algorithm that has no jobs |

mod home;
mod part;
mod sampling;
mod status;

pub(crate) use home::Home;
pub(crate) use part::Analysis;
