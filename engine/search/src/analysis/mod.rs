//! One machine's part in one analysis. Each of these owns its state, and [`part::Analysis`] passes events among them:
//!
//! | Part | What it holds |
//! |---|---|
//! | [`crate::participant::Participant`] | The jobs, the peers and the counts of work |
//! | [`home::Home`] | On the machine with the root: the passes, the crew, the top of the tree, and the status of the whole |
//! | [`crate::stealing::Exchange`] | Requests for work, and results on their way back |
//! | [`crate::sharing`] | Table entries and history that wait to be sent |
//! | [`surveys::Surveys`] | Entries that wait to be sent to the top of the tree |
//! | [`sampling::Sampling`] | News, for an algorithm that has no jobs |

mod estimate;
mod home;
mod part;
mod passes;
mod roster;
mod sampling;
mod seats;
mod status;
mod surveys;
mod top;

pub(crate) use home::Home;
pub(crate) use part::Analysis;
