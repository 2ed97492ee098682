//! The HTTP request around a client's message, and how its headers depart from those that are due.

use bytes::Bytes;
use serde_json::Value;

use crate::protocol::headers::{self, METHOD, NAME, PARAM_PREFIX, PROTOCOL_VERSION, SESSION_ID};
use crate::protocol::{Revision, meta};

#[derive(Clone, Debug, Default)]
pub struct HttpRequest {
    pub verb: http::Method,
    /// A path and query on the server's origin; `None` for the endpoint itself.
    pub path: Option<String>,
    /// Names keep their spelling on the wire.
    pub headers: Vec<(String, Bytes)>,
}

/// What a legacy handshake has settled, as far as it is known.
#[derive(Clone, Debug, Default)]
pub struct SessionHeaders {
    pub version: Option<String>,
    pub session_id: Option<String>,
}

/// How the header with this name departs from what a plain, correct client sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderFlaw {
    Missing(&'static str),
    /// It stands for another value than it has to.
    Wrong(&'static str),
    /// It may be legal, but is needless, repeated, wrapped in Base64 or oddly spelt.
    Unusual(&'static str),
}

impl HttpRequest {
    pub fn header(&self, name: &str) -> Option<&[u8]> {
        self.values(name).next()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        let named = self.headers.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name));
        named.map(|(_, value)| &value[..])
    }

    /// Whether some `Accept` header names this media type itself, with a weight above zero.
    pub fn accepts(&self, media_type: &str) -> bool {
        self.stance_on(media_type) == Some(true)
    }

    /// Like [`Self::accepts`], where a wildcard is enough.
    pub fn admits(&self, media_type: &str) -> bool {
        let family = format!("{}/*", media_type.split('/').next().unwrap_or_default());
        [media_type, &family, "*/*"].iter().find_map(|range| self.stance_on(range)) == Some(true)
    }

    /// Whether `Accept` gives this media range a weight above zero, if it names it.
    fn stance_on(&self, name: &str) -> Option<bool> {
        let ranges = self.values("accept").flat_map(|value| value.split(|byte| *byte == b','));
        let named = ranges.filter_map(parse_media_type).filter(|range| range.essence_str() == name);
        let is_refused = |range: mime::Mime| {
            range.get_param("q").is_some_and(|weight| weight.as_str().parse() == Ok(0.0))
        };
        named.map(|range| !is_refused(range)).max()
    }

    pub(super) fn flaws(
        &self,
        body: &Value,
        revision: Revision,
        session: &SessionHeaders,
    ) -> Vec<HeaderFlaw> {
        let is_post = self.verb == http::Method::POST;
        let mut flaws = if is_post { self.media_flaws() } else { Vec::new() };
        let (method, params) = (body["method"].as_str(), &body["params"]);
        let version = params["_meta"].get(meta::PROTOCOL_VERSION);

        let mut compare = |name, due: Option<&str>| flaws.extend(self.compare(name, due));
        if headers::are_modern(body, revision) {
            let own = revision.max(Revision::V2026_07_28).as_str();
            // A body that has no text to mirror differs from any header.
            compare(PROTOCOL_VERSION, Some(version.map_or(own, |it| it.as_str().unwrap_or(""))));
            compare(METHOD, is_post.then(|| method.unwrap_or_default()));
            compare(NAME, method.and_then(|method| headers::name_of(method, params)));
            compare(SESSION_ID, None);
        } else if method != Some("initialize") {
            let is_due = revision >= Revision::V2025_06_18;
            let version = session.version.as_deref();
            if version.is_some() && (is_due || self.header(PROTOCOL_VERSION).is_some()) {
                compare(PROTOCOL_VERSION, version);
            }
            if version.is_some() {
                compare(SESSION_ID, session.session_id.as_deref());
            }
        }
        for name in ["Origin", "Host", "Last-Event-ID"] {
            let is_local = |value: &[u8]| value.starts_with(b"127.") || value.starts_with(b"local");
            if self.header(name).is_some_and(|value| name != "Host" || !is_local(value)) {
                flaws.push(HeaderFlaw::Unusual(name));
            }
        }
        if method != Some("tools/call")
            && self.headers.iter().any(|(name, _)| headers::is_param(name))
        {
            flaws.push(HeaderFlaw::Unusual(PARAM_PREFIX));
        }
        flaws
    }

    fn media_flaws(&self) -> Vec<HeaderFlaw> {
        let label = self.header("content-type").and_then(parse_media_type);
        let is_json = label.is_some_and(|label| label.essence_str() == "application/json");
        let accepts_both = self.accepts("application/json") && self.accepts("text/event-stream");
        let flaw = |name| match self.header(name) {
            Some(_) => HeaderFlaw::Wrong(name),
            None => HeaderFlaw::Missing(name),
        };
        let flawed = [("Content-Type", is_json), ("Accept", accepts_both)];
        flawed.into_iter().filter(|(_, is_right)| !is_right).map(|(name, _)| flaw(name)).collect()
    }

    fn compare(&self, name: &'static str, due: Option<&str>) -> Option<HeaderFlaw> {
        let mut values = self.values(name);
        let (found, due) = match (values.next(), due) {
            (None, None) => return None,
            (None, Some(_)) => return Some(HeaderFlaw::Missing(name)),
            (Some(_), None) => return Some(HeaderFlaw::Unusual(name)),
            (Some(found), Some(due)) => (found, due),
        };
        // Only a name may be wrapped in Base64.
        let (stands_for_it, usual) = match name {
            NAME => (headers::decode(found).is_ok_and(|it| it == due), headers::encode(due).into()),
            _ => (found.trim_ascii() == due.as_bytes(), std::borrow::Cow::from(due)),
        };
        if !stands_for_it {
            return Some(HeaderFlaw::Wrong(name));
        }
        let is_respelt = name == METHOD && self.headers.iter().all(|(own, _)| own != name);
        (is_respelt
            || found.starts_with(b"=?")
            || found != usual.as_bytes()
            || values.next().is_some())
        .then_some(HeaderFlaw::Unusual(name))
    }
}

fn parse_media_type(text: &[u8]) -> Option<mime::Mime> {
    // HTTP allows blanks before a semicolon, and the parser does not.
    str::from_utf8(text).ok()?.replace(headers::BLANKS, "").parse().ok()
}
