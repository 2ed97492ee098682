use bytes::Bytes;
use serde_json::Value;

use super::{Framing, HeaderFlaw, HttpRequest, SeqNo, SessionHeaders};
use crate::protocol::envelope::{EnvelopeError, Message};
use crate::protocol::json::{self, MAX_SAFE_INTEGER};
use crate::protocol::meta::{self, RequestMeta};
use crate::protocol::{Revision, shapes};

/// Input past these is more than a server can be blamed for mishandling.
const ORDINARY_BYTES: usize = 1 << 20;
const ORDINARY_DEPTH: usize = 64;

/// One message of the client, exactly as it left.
#[derive(Debug)]
pub struct Sent {
    pub seq: SeqNo,
    pub bytes: Bytes,
    /// Null if the bytes are not JSON that we can hold.
    pub json: Value,
    pub kind: Kind,
    pub validity: Validity,
    /// The revision by whose rules it was classified.
    pub revision: Revision,
    pub framing: Framing,
    pub http: Option<HttpRequest>,
    pub header_flaws: Vec<HeaderFlaw>,
    /// Kept apart, since each answer is compared with the id of every open request.
    id: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Request,
    Notification,
    /// The answer to a legacy server's request.
    Response,
    Batch,
    /// Anything else that has a body.
    Malformed,
    /// A GET or a DELETE.
    Bodiless,
}

/// How much a server owes to a message, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Validity {
    /// Well formed, though perhaps due a refusal: silence is a failure.
    #[default]
    Valid,
    /// Recognisably a call, with a bad id, `_meta` or parameters: silence only warns.
    Invalid,
    /// Not a JSON-RPC message at all: an exit only warns too.
    Junk,
    /// Huge, deep, or beyond what JSON carries reliably: whatever it draws only warns.
    Extreme,
}

impl Sent {
    /// Classifies `bytes` by the rules of `revision`, whoever built them.
    pub fn new(seq: SeqNo, bytes: Bytes, http: Option<HttpRequest>, revision: Revision) -> Self {
        Self::in_revision(seq, bytes, http, |_, _| revision)
    }

    /// Like [`Self::new`], where the message itself may tell its revision.
    pub fn in_revision(
        seq: SeqNo,
        bytes: Bytes,
        http: Option<HttpRequest>,
        revision: impl FnOnce(&Value, Option<&HttpRequest>) -> Revision,
    ) -> Self {
        let measure = json::measure(&bytes);
        let json = Self::parse(&bytes, &measure);
        let revision = revision(&json, http.as_ref());
        let extreme = bytes.len() > ORDINARY_BYTES
            || measure.depth > ORDINARY_DEPTH
            || !measure.lone_surrogates.is_empty()
            || json["id"].as_f64().is_some_and(|id| id.abs() > MAX_SAFE_INTEGER as f64);
        let (kind, mut validity) = match &http {
            Some(request) if request.verb != http::Method::POST => {
                (Kind::Bodiless, Validity::Valid)
            }
            _ => classify(&json, revision),
        };
        // Parsers disagree on whether 1.0 is an integer, and on which of two equal keys counts.
        let is_ambiguous = || json["id"].is_f64() || measure.repeats_keys(&json);
        if extreme {
            validity = Validity::Extreme;
        } else if is_ambiguous() {
            validity = validity.max(Validity::Invalid);
        }
        let id = json.get("id").filter(|id| !id.is_null() && kind != Kind::Response).cloned();
        let (framing, header_flaws) = Default::default();
        Self { seq, bytes, json, kind, validity, revision, framing, http, header_flaws, id }
    }

    /// Null if the bytes are not JSON that we can hold.
    pub fn parse(bytes: &[u8], measure: &json::Measure) -> Value {
        serde_json::from_slice(&measure.mend(bytes)).unwrap_or(Value::Null)
    }

    /// Compares its HTTP headers with its body, and with what `session` has settled.
    pub fn with_headers_checked(mut self, session: &SessionHeaders) -> Self {
        if let Some(request) = self.http.as_ref().filter(|request| request.path.is_none()) {
            self.header_flaws = request.flaws(&self.json, self.revision, session);
        }
        self
    }

    pub fn method(&self) -> Option<&str> {
        self.json["method"].as_str()
    }

    pub fn id(&self) -> Option<&Value> {
        self.id.as_ref()
    }

    /// Whether an answer with `id` answers this message, or a member of this batch.
    pub fn has_id(&self, id: &Value) -> bool {
        match &self.json {
            Value::Array(batch) => batch.iter().any(|member| json::same(&member["id"], id)),
            _ => self.id().is_some_and(|own| json::same(own, id)),
        }
    }

    pub fn params(&self) -> &Value {
        &self.json["params"]
    }

    pub fn meta(&self) -> &Value {
        &self.params()["_meta"]
    }

    /// The client capabilities that a modern request declares.
    pub fn capabilities(&self) -> &Value {
        &self.meta()[meta::CLIENT_CAPABILITIES]
    }

    pub fn is_listen(&self) -> bool {
        self.method() == Some("subscriptions/listen")
    }

    pub fn is_get(&self) -> bool {
        self.http.as_ref().is_some_and(|it| it.verb == http::Method::GET && it.path.is_none())
    }

    pub fn resumes_stream(&self) -> bool {
        self.http.as_ref().is_some_and(|request| request.header("last-event-id").is_some())
    }

    /// Whether a header is missing or wrong, and not merely unusual.
    pub fn has_mismatched_headers(&self) -> bool {
        self.header_flaws.iter().any(|flaw| !matches!(flaw, HeaderFlaw::Unusual(_)))
    }

    pub fn has_odd_headers(&self) -> bool {
        !self.header_flaws.is_empty()
    }
}

fn classify(json: &Value, revision: Revision) -> (Kind, Validity) {
    let validity = |valid| if valid { Validity::Valid } else { Validity::Invalid };
    let fits = |method| {
        let flaws = shapes::check_client_request(revision, method, &json["params"]);
        flaws.is_none_or(|flaws| flaws.is_empty()) && meta_fits(&json["params"])
    };
    match Message::parse(json) {
        Ok(Message::Request { method, .. }) => (Kind::Request, validity(fits(method))),
        Ok(Message::Notification { method, .. }) => (Kind::Notification, validity(fits(method))),
        Ok(Message::Result { .. } | Message::Error { .. }) if revision.is_modern() => {
            (Kind::Response, Validity::Junk)
        }
        Ok(_) => (Kind::Response, Validity::Valid),
        Err(EnvelopeError::Id) if json["method"].is_string() => {
            (Kind::Malformed, Validity::Invalid)
        }
        Err(_) => match json.as_array().filter(|batch| !batch.is_empty()) {
            Some(batch) if revision == Revision::V2025_03_26 => {
                let members = batch.iter().map(|member| classify(member, revision).1);
                (Kind::Batch, members.fold(Validity::Invalid, Validity::max))
            }
            Some(_) => (Kind::Batch, Validity::Junk),
            None => (Kind::Malformed, Validity::Junk),
        },
    }
}

/// A missing field leaves a request valid here, since MCP prescribes the answer to it.
fn meta_fits(params: &Value) -> bool {
    let flaw = params.get("_meta").and_then(|found| RequestMeta::parse(found).err());
    flaw.is_none_or(|flaw| flaw.is_missing())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn standing_follows_from_the_bytes() {
        let list = |rest: &str| format!(r#"{{"jsonrpc":"2.0","method":"tools/list",{rest}}}"#);
        let deep = format!(r#""id":1,"params":{{"a":{}{}}}"#, "[".repeat(70), "]".repeat(70));
        let expected = [
            (list(r#""id":1"#), Validity::Valid),
            (list(r#""id":9007199254740991"#), Validity::Valid),
            (list(r#""id":1,"params":{"_meta":5}"#), Validity::Invalid),
            (list(r#""id":1,"params":{"cursor":5}"#), Validity::Invalid),
            (list(r#""id":1,"id":2"#), Validity::Invalid),
            (list(r#""id":1.0"#), Validity::Invalid),
            (list(r#""id":null"#), Validity::Invalid),
            (r#"{"jsonrpc":"#.to_owned(), Validity::Junk),
            (list(r#""id":9007199254740993"#), Validity::Extreme),
            (list(r#""id":"\ud800""#), Validity::Extreme),
            (list(&deep), Validity::Extreme),
        ];
        for (text, validity) in expected {
            let sent = Sent::new(0, text.clone().into(), None, Revision::MODERN);
            assert_eq!(sent.validity, validity, "{text}");
        }
    }
}
