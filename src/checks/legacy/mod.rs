//! The rules that only the revisions with a handshake have.

pub mod batch;
pub mod fallback;
pub mod handshake;
pub mod sessions;
pub mod streams;
pub mod tasks;

use crate::client::{Flow, Session};

/// Halts unless a new connection takes a plain handshake. Some servers hold one session in all,
/// and then a refusal says nothing of the probe.
async fn control_handshake(session: &mut Session) -> Flow {
    session.reopen(0).await
}
