//! `requestState`: the answers so far, signed for one principal, one request and a few minutes.

use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

use super::call::Call;
use super::input_request::Answers;

/// Fixed, so that any process can finish what another began. A real server keeps its key secret.
const KEY: &[u8] = b"mcp-conform reference server";
const LIFETIME: Duration = Duration::from_secs(300);

pub fn sign(call: &Call, answers: &Answers) -> String {
    let payload = BASE64.encode(json!([now() + LIFETIME.as_secs(), answers]).to_string());
    let signature = BASE64.encode(signer(call, &payload).finalize().into_bytes());
    format!("{payload}.{signature}")
}

/// `None` if `state` was altered, has expired, or was made for another principal or request.
pub fn verify(call: &Call, state: &str) -> Option<Answers> {
    let (payload, signature) = state.split_once('.')?;
    signer(call, payload).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
    let (expiry, answers): (u64, _) = serde_json::from_slice(&BASE64.decode(payload).ok()?).ok()?;
    (now() < expiry).then_some(answers)
}

fn signer(call: &Call, payload: &str) -> Hmac<Sha256> {
    let mut arguments = call.params.get("arguments").cloned().unwrap_or_else(|| json!({}));
    arguments.sort_all_objects();
    let target = [&call.params["name"], &call.params["uri"], &arguments];
    let signed = json!([call.principal.name(), call.method, target, payload]);
    let signer = Hmac::new_from_slice(KEY).expect("HMAC takes a key of any length");
    signer.chain_update(signed.to_string())
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
