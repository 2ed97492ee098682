//! Messages that must be refused.

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::{expectation, literal, service};
use crate::client::MADE_UP;
use crate::jobs::fuzz::model::Model;
use crate::outcome::Era;
use crate::protocol::code::{
    HEADER_MISMATCH, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR,
    UNSUPPORTED_VERSION,
};
use crate::protocol::headers;
use crate::protocol::meta::{CLIENT_CAPABILITIES, LOG_LEVEL, LogLevel, PROTOCOL_VERSION};
use crate::trace::{HeaderFlaw, Kind, Sent, Validity};

const UNSUPPORTED: &str = "version.unsupported-error";
const UNKNOWN_METHOD: &str = "jsonrpc.unknown-method";

/// One reason for a refusal, and the codes that fit it. With none, any error does.
struct RequiredError {
    requirement: &'static str,
    codes: &'static [i64],
}

fn error(requirement: &'static str, codes: &'static [i64]) -> Option<RequiredError> {
    Some(RequiredError { requirement, codes })
}

/// `None` if nothing demands a refusal.
pub fn expect(sent: &Sent, model: &Model) -> Option<Map<String, Value>> {
    match sent.kind {
        Kind::Request => request(sent, model),
        Kind::Malformed => junk(sent),
        _ => None,
    }
}

/// JSON-RPC names these codes and MCP does not, so only a success fails.
fn junk(sent: &Sent) -> Option<Map<String, Value>> {
    let has = |member| sent.json.get(member).is_some();
    let (requirement, code) = if is_beyond_repair(&sent.bytes) {
        ("jsonrpc.parse-error", PARSE_ERROR)
    } else if has("id")
        && has("method")
        && (sent.json["jsonrpc"] != "2.0" || sent.method().is_none())
    {
        ("jsonrpc.invalid-request", INVALID_REQUEST)
    } else {
        return None;
    };
    // Headers, or a second flaw, may be the reason that the server gives.
    let refused = match code == PARSE_ERROR && sent.http.is_none() {
        true => json!({"error": {"code": code}}),
        false => json!({"error": "$any"}),
    };
    Some(expectation(requirement, json!([refused, {"result": "$absent", "then": "warn"}])))
}

/// Whether no parser in use would read a request from it. Many forgive bad UTF-8, control characters,
/// `NaN`, and what follows the first value.
fn is_beyond_repair(bytes: &[u8]) -> bool {
    let first = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>().next();
    let forgivable = |text: &str| {
        text.contains(char::is_control) || text.contains("NaN") || text.contains("Infinity")
    };
    matches!(first, Some(Err(_))) && str::from_utf8(bytes).is_ok_and(|text| !forgivable(text))
}

fn request(sent: &Sent, model: &Model) -> Option<Map<String, Value>> {
    let mut errors = Vec::new();
    if model.revision().is_modern() {
        errors.extend([version(sent, model), capabilities(sent)]);
        errors.extend(sent.header_flaws.iter().map(|it| header(it, sent, model)));
    }
    let is_made_up = sent.method().is_some_and(|method| method.starts_with(MADE_UP));
    // MCP names the code only for modern HTTP.
    let names_code = sent.http.is_some() && model.revision().is_modern();
    errors.push(
        error(UNKNOWN_METHOD, if names_code { &[METHOD_NOT_FOUND] } else { &[] })
            .filter(|_| is_made_up),
    );
    errors.push(log_level(sent, model));
    let errors: Vec<_> = errors.into_iter().flatten().collect();
    let first = errors.first()?;
    // Nothing orders a server's checks, so a code is certain only for a lone flaw.
    let is_alone = errors.len() == 1
        && sent.validity == Validity::Valid
        && !sent.has_odd_headers()
        && (is_made_up && first.requirement == UNKNOWN_METHOD || model.serves(sent.method()))
        && service::has_valid_content(sent, model);
    let mut alternatives = match first.codes {
        [code] if is_alone => vec![json!({"error": {"code": code}})],
        [_, ..] if is_alone => vec![json!({"error": {"code": {"$one_of": first.codes}}})],
        _ => vec![json!({"result": "$absent"})],
    };
    if first.requirement == UNSUPPORTED && sent.method() == Some("server/discover") {
        alternatives.push(json!({"result": "$any", "then": "warn"}));
    }
    let mut expect = expectation(first.requirement, alternatives.into());
    if is_alone {
        expect.extend(details(first, sent));
    }
    Some(expect)
}

/// What else is fixed about a refusal, once its code is.
fn details(error: &RequiredError, sent: &Sent) -> Map<String, Value> {
    let status = |requirement| match sent.http {
        Some(_) => expectation(requirement, json!({"status": 400})),
        None => Map::new(),
    };
    match (error.requirement, error.codes) {
        (UNSUPPORTED, [UNSUPPORTED_VERSION]) => {
            let requested = literal(&sent.meta()[PROTOCOL_VERSION]);
            let data = json!({"requested": requested, "supported": "$non_empty"});
            let mut all = expectation("version.unsupported-data", json!({"error": {"data": data}}));
            all.extend(status("http.unsupported-version-400"));
            all
        }
        ("meta.required-fields", _) => status("http.missing-meta-400"),
        _ => Map::new(),
    }
}

fn version(sent: &Sent, model: &Model) -> Option<RequiredError> {
    let listed = model.subject.introduction["supportedVersions"].as_array();
    match sent.meta().get(PROTOCOL_VERSION) {
        None if sent.params().get("_meta").is_some_and(|meta| !meta.is_object()) => {
            error("meta.field-types", &[])
        }
        None if sent.http.is_some() => {
            error("meta.required-fields", &[INVALID_PARAMS, HEADER_MISMATCH])
        }
        None => error("meta.required-fields", &[INVALID_PARAMS]),
        Some(version) if *version == model.revision().as_str() => None,
        Some(version) if listed.is_some_and(|listed| listed.contains(version)) => None,
        Some(Value::String(version)) if is_date(version) => {
            error(UNSUPPORTED, &[UNSUPPORTED_VERSION])
        }
        // It may as well be called malformed, or missing.
        Some(Value::String(_)) => error(UNSUPPORTED, &[]),
        Some(_) => error("meta.field-types", &[]),
    }
}

fn is_date(text: &str) -> bool {
    // The parser knows no year before 1970.
    let is_day = |day| humantime::parse_rfc3339(&format!("2001{day}T00:00:00Z")).is_ok();
    let is_year = |year: &str| year.bytes().all(|byte| byte.is_ascii_digit()) && year != "0000";
    text.split_at_checked(4).is_some_and(|(year, day)| is_year(year) && is_day(day))
}

fn capabilities(sent: &Sent) -> Option<RequiredError> {
    match sent.meta().as_object()?.get(CLIENT_CAPABILITIES) {
        None => error("meta.required-fields", &[INVALID_PARAMS]),
        Some(Value::Object(_)) => None,
        Some(_) => error("meta.field-types", &[]),
    }
}

fn log_level(sent: &Sent, model: &Model) -> Option<RequiredError> {
    let level = sent.meta()[LOG_LEVEL].as_str().filter(|_| model.revision().is_modern())?;
    error("logging.invalid-level", &[]).filter(|_| level.parse::<LogLevel>().is_err())
}

/// The requirement that a flaw in one of the mirrored headers falls under.
fn header(flaw: &HeaderFlaw, sent: &Sent, model: &Model) -> Option<RequiredError> {
    use HeaderFlaw::{Missing, Wrong};
    use headers::{METHOD, NAME, PROTOCOL_VERSION as VERSION};
    // A server may be lenient with Base64, and with bytes that no header should hold.
    let is_certain = |name, due: Option<&str>| {
        let found = sent.http.as_ref().and_then(|it| headers::decode(it.header(name)?).ok());
        found.is_some_and(|found| Some(&*found) != due)
    };
    let (method, version) = (sent.method(), sent.meta()[PROTOCOL_VERSION].as_str());
    let requirement = match *flaw {
        // Without the version, a server with older clients may take it for one of theirs.
        Missing(VERSION) if model.subject.era == Some(Era::Modern) => {
            "http.version-header-required"
        }
        Wrong(VERSION) if is_certain(VERSION, version) => "http.version-header-match",
        Missing(METHOD) => "http.method-header-required",
        Wrong(METHOD) if is_certain(METHOD, method) => "http.method-header-match",
        _ if method?.starts_with("tasks/") => return None,
        Missing(NAME) => "http.name-header-required",
        Wrong(NAME) if is_certain(NAME, None) => "http.name-header-match",
        _ => return None,
    };
    error(requirement, &[])
}
