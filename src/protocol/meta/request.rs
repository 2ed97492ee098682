use serde_json::{Map, Value};

use super::{
    CLIENT_CAPABILITIES, CLIENT_INFO, Key, KeyError, LOG_LEVEL, LogLevel, PROGRESS_TOKEN,
    PROTOCOL_VERSION, TraceError, check_trace, extension_id,
};
use crate::protocol::shapes::{self, Flaw};

/// The `_meta` of a well-formed modern request.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RequestMeta {
    /// The revision asked for, known or not: see [`negotiate`](crate::protocol::negotiation::negotiate).
    pub protocol_version: String,
    /// What the client can do for this request.
    pub client_capabilities: Map<String, Value>,
    /// Who the client claims to be, with at least a `name` and a `version`.
    pub client_info: Option<Map<String, Value>>,
    /// The least severe log message wanted; `None` asks for none.
    pub log_level: Option<LogLevel>,
    /// A string or an integer.
    pub progress_token: Option<Value>,
    /// Every other member, trace context included.
    pub other: Map<String, Value>,
}

/// Why a request has no usable [`RequestMeta`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum MetaError {
    #[error("`_meta` is missing")]
    Absent,
    #[error("`_meta` lacks `{0}`")]
    Missing(&'static str),
    #[error("`_meta` must be an object")]
    NotAnObject,
    #[error("`_meta` key {key:?} is malformed: {reason}")]
    Key { key: String, reason: KeyError },
    #[error("extension id {id:?} is malformed: {reason}")]
    ExtensionId { id: String, reason: KeyError },
    #[error("`{key}` is malformed: {reason}")]
    Trace { key: String, reason: TraceError },
    #[error("in `_meta`, {0}")]
    Field(Flaw),
}

impl MetaError {
    /// Whether something required is absent, while all that is present is well formed.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Absent | Self::Missing(_))
    }
}

impl RequestMeta {
    /// Reads the `_meta` member of a request's `params`.
    pub fn from_params(params: Option<&Map<String, Value>>) -> Result<Self, MetaError> {
        Self::parse(params.and_then(|params| params.get("_meta")).ok_or(MetaError::Absent)?)
    }

    /// Reads a `_meta` value. Any other flaw is reported in preference to a missing field.
    pub fn parse(meta: &Value) -> Result<Self, MetaError> {
        let members = meta.as_object().ok_or(MetaError::NotAnObject)?;
        members.iter().try_for_each(|(key, value)| check_member(key, value))?;
        if let Some(flaw) = shapes::check_request_meta(meta).into_iter().next() {
            return Err(MetaError::Field(flaw));
        }
        check_extension_ids(&meta[CLIENT_CAPABILITIES])?;

        let mut other = members.clone();
        let mut take = |key| other.shift_remove(key);
        let Some(Value::String(protocol_version)) = take(PROTOCOL_VERSION) else {
            return Err(MetaError::Missing(PROTOCOL_VERSION));
        };
        let capabilities = take(CLIENT_CAPABILITIES).and_then(into_object);
        Ok(Self {
            protocol_version,
            client_capabilities: capabilities.ok_or(MetaError::Missing(CLIENT_CAPABILITIES))?,
            client_info: take(CLIENT_INFO).and_then(into_object),
            log_level: take(LOG_LEVEL).and_then(|level| level.as_str()?.parse().ok()),
            progress_token: take(PROGRESS_TOKEN),
            other,
        })
    }

    /// The `_meta` value that [`parse`](Self::parse) reads back as `self`.
    pub fn to_json(&self) -> Value {
        let fields = [
            (PROTOCOL_VERSION, Some(self.protocol_version.as_str().into())),
            (CLIENT_CAPABILITIES, Some(self.client_capabilities.clone().into())),
            (CLIENT_INFO, self.client_info.clone().map(Value::Object)),
            (LOG_LEVEL, self.log_level.map(|level| level.as_str().into())),
            (PROGRESS_TOKEN, self.progress_token.clone()),
        ];
        let present = fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        Value::Object(present.chain(self.other.clone()).collect())
    }
}

fn check_member(key: &str, value: &Value) -> Result<(), MetaError> {
    Key::parse(key).map_err(|reason| MetaError::Key { key: key.into(), reason })?;
    let trace = check_trace(key, value).unwrap_or(Ok(()));
    trace.map_err(|reason| MetaError::Trace { key: key.into(), reason })
}

fn check_extension_ids(capabilities: &Value) -> Result<(), MetaError> {
    for id in capabilities["extensions"].as_object().into_iter().flat_map(Map::keys) {
        extension_id(id).map_err(|reason| MetaError::ExtensionId { id: id.clone(), reason })?;
    }
    Ok(())
}

fn into_object(value: Value) -> Option<Map<String, Value>> {
    match value {
        Value::Object(members) => Some(members),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use serde_json::json;

    use super::*;

    fn valid_meta() -> impl Strategy<Value = Map<String, Value>> {
        let optional = vec![
            (CLIENT_INFO, json!({"name": "desk", "version": "1", "icons": [{"src": "data:,"}]})),
            (PROGRESS_TOKEN, json!(7)),
            ("baggage", json!("tenant=a")),
            ("com.example/anything", json!({"_ nested keys are free": null})),
            ("", json!(null)),
        ];
        let capabilities = vec![
            json!({}),
            json!({"elicitation": {"url": {}}, "unknown": 1}),
            json!({"extensions": {"com.example/a": {"ratio": 0.5}}}),
        ];
        let level = proptest::option::of(select(LogLevel::ALL));
        let parts = (".{0,12}", select(capabilities), level, subsequence(optional, 0..=5));
        parts.prop_map(|(version, capabilities, level, mut members)| {
            members.push((PROTOCOL_VERSION, json!(version)));
            members.push((CLIENT_CAPABILITIES, capabilities));
            members.extend(level.map(|level| (LOG_LEVEL, json!(level.as_str()))));
            members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
        })
    }

    /// A member, a bad value for it, and a word that the error must hold.
    fn flaw() -> impl Strategy<Value = (&'static str, Value, &'static str)> {
        select(vec![
            (PROTOCOL_VERSION, json!(20_260_728), "expected a string"),
            (PROTOCOL_VERSION, json!(null), "got null"),
            (CLIENT_CAPABILITIES, json!([]), "expected an object"),
            (CLIENT_CAPABILITIES, json!({"sampling": {"tools": true}}), "sampling.tools"),
            (CLIENT_CAPABILITIES, json!({"extensions": {"tasks": {}}}), "needs a prefix"),
            (CLIENT_INFO, json!({"name": "desk"}), "version"),
            (LOG_LEVEL, json!("warn"), "\"warning\""),
            (PROGRESS_TOKEN, json!(1.5), "an integer"),
            ("traceparent", json!("00"), "hex"),
            ("_private", json!(1), "must start"),
        ])
    }

    fn required() -> impl Strategy<Value = &'static str> {
        select(&[PROTOCOL_VERSION, CLIENT_CAPABILITIES][..])
    }

    proptest! {
        #![proptest_config(crate::protocol::seeded(200))]

        #[test]
        fn valid_meta_survives_a_round_trip(meta in valid_meta()) {
            let meta = Value::Object(meta);
            prop_assert_eq!(RequestMeta::parse(&meta).unwrap().to_json(), meta);
        }

        #[test]
        fn a_dropped_field_is_named(mut meta in valid_meta(), dropped in required()) {
            meta.remove(dropped);
            prop_assert_eq!(RequestMeta::parse(&meta.into()), Err(MetaError::Missing(dropped)));
        }

        #[test]
        fn any_flaw_outranks_a_missing_field(
            mut meta in valid_meta(),
            dropped in required(),
            (key, value, word) in flaw(),
        ) {
            meta.remove(dropped);
            meta.insert(key.into(), value);
            let error = RequestMeta::parse(&meta.into()).unwrap_err();
            prop_assert!(!error.is_missing() && error.to_string().contains(word), "{}", error);
        }
    }

    #[test]
    fn absent_meta_is_missing_and_null_meta_is_malformed() {
        let read = |params: Value| RequestMeta::from_params(params.as_object());
        assert_eq!(read(json!(null)), Err(MetaError::Absent));
        assert_eq!(read(json!({})), Err(MetaError::Absent));
        assert_eq!(read(json!({"_meta": null})), Err(MetaError::NotAnObject));
    }
}
