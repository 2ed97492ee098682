//! A legacy handshake that a case makes by itself.

use serde_json::Value;

use super::Session;

impl Session {
    /// Sets what the next `initialize` declares, and so which of the server's requests are answered.
    pub fn declare(&mut self, capabilities: Value) {
        self.client_capabilities = capabilities;
    }

    /// Stops the server without judging how it ends.
    pub async fn hang_up(&mut self) {
        self.over = true;
        self.connection.stop().await;
    }
}
