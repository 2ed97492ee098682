//! Bounds the memory of responses that come in side by side: only a few at once may be large.

use tokio::sync::{Semaphore, SemaphorePermit};

const LARGE_BYTES: usize = 1 << 20;
/// More than one, so that a large response that drips does not hold up every other.
static LARGE_MESSAGES: Semaphore = Semaphore::const_new(2);

/// The right to hold one message, until it is dropped.
#[derive(Default)]
pub struct LargeReadPermit(Option<SemaphorePermit<'static>>);

impl LargeReadPermit {
    /// Waits until so many bytes may be held. The rest of the message waits in the socket meanwhile.
    pub async fn fit(&mut self, bytes: usize) {
        if bytes <= LARGE_BYTES {
            self.0 = None;
        } else if self.0.is_none() {
            self.0 = LARGE_MESSAGES.acquire().await.ok();
        }
    }
}
