//! Arguments that a tool wants repeated in `Mcp-Param-*` headers.

use serde_json::{Value, json};

use super::answered;
use super::calling::{allowed, call};
use super::refusals::expect_header_refusal;
use crate::client::{Callable, Flow, Halt, Session};
use crate::generate::Generator;
use crate::judge::List;
use crate::protocol::code;
use crate::protocol::headers::{self, Mirrored};
use crate::protocol::json::{as_integer, quoted};
use crate::protocol::schema::Validator;
use crate::trace::Exchange;

const MATCH: &str = "http.param-header-match";
const REQUIRED: &str = "http.param-header-required";
const NOT_EXPECTED: &str = "http.param-header-not-expected";
const CHARACTERS: &str = "http.param-header-invalid-characters";
const NUMERIC: &str = "http.param-header-numeric";
const MAX_PARAMETERS: usize = 6;

/// A mirrored parameter, and a valid call that holds it.
struct Parameter {
    callable: Callable,
    mirrored: Mirrored,
    header: String,
    value: Value,
}

pub async fn probe(session: &mut Session) -> Flow {
    let subject = session.subject();
    let tools = subject.inventory.of(List::Tools);
    let mut annotated = tools.items.iter().filter(|tool| tool.text.contains("x-mcp-header"));
    let Some(example) =
        annotated.find(|tool| !headers::mirrored(&tool.json()["inputSchema"]).is_empty())
    else {
        for id in [MATCH, REQUIRED, NOT_EXPECTED, CHARACTERS, NUMERIC] {
            session.findings().skip(id, "No tool has an argument with x-mcp-header.");
        }
        return Ok(());
    };
    let callables = allowed(session).unwrap_or_default();
    let parameters =
        callables.iter().filter(|callable| callable.any_arguments).flat_map(|callable| {
            let all = headers::mirrored(&callable.definition["inputSchema"]);
            all.into_iter().filter_map(|mirrored| Parameter::new(callable, mirrored))
        });
    let parameters: Vec<_> = parameters.take(MAX_PARAMETERS).collect();
    if parameters.is_empty() {
        let example = quoted(&example.name);
        return Err(Halt::feature_unused(format!(
            "It needs an allowed tool that has an x-mcp-header, such as {example}."
        )));
    }
    for parameter in parameters {
        if parameter.is_served(session).await? {
            parameter.when_present(session).await?;
            parameter.when_absent(session).await?;
            parameter.when_not_ascii(session).await?;
        }
    }
    Ok(())
}

impl Parameter {
    fn new(callable: &Callable, mirrored: Mirrored) -> Option<Self> {
        let mut callable = callable.clone();
        if mirrored.text_in(&callable.arguments).is_none() {
            let mut schema = callable.definition["inputSchema"].clone();
            let mut part = &mut schema;
            for member in &mirrored.path {
                let required =
                    part.as_object_mut()?.entry("required").or_insert(json!([])).as_array_mut()?;
                required.retain(|other| other != member);
                required.push(member.as_str().into());
                part = part.get_mut("properties")?.get_mut(member)?;
            }
            callable.arguments = Generator::new(&schema).ok()?.simplest()?;
            mirrored.text_in(&callable.arguments)?;
        }
        let value =
            mirrored.path.iter().fold(&callable.arguments, |value, member| &value[member]).clone();
        let header = format!("{}{}", headers::PARAM_PREFIX, mirrored.header);
        Some(Self { callable, mirrored, header, value })
    }

    /// The call with another value for the parameter, or with none.
    fn with_value(&self, value: Option<Value>) -> Option<Callable> {
        let mut callable = self.callable.clone();
        let (name, parents) = self.mirrored.path.split_last()?;
        let parent = parents
            .iter()
            .try_fold(&mut callable.arguments, |value, member| value.get_mut(member))?;
        match value {
            Some(value) => parent.as_object_mut()?.insert(name.clone(), value),
            None => parent.as_object_mut()?.shift_remove(name),
        };
        Some(callable)
    }

    async fn send(
        &self,
        session: &mut Session,
        callable: &Callable,
        header: impl AsRef<[u8]>,
    ) -> Flow<Exchange> {
        session.ask(callable.draft(session).header(&self.header, header)).await
    }

    async fn is_served(&self, session: &mut Session) -> Flow<bool> {
        let control = answered(call(session, &self.callable).await?)?;
        if control.error_code() == Some(code::HEADER_MISMATCH) {
            let detail = "a call whose headers all agree with its arguments got -32020";
            session.findings().broke(MATCH, detail, &control);
        }
        Ok(control.result().is_some())
    }

    async fn when_present(&self, session: &mut Session) -> Flow {
        let integer = as_integer(&self.value);
        let other = match (&self.value, integer) {
            (Value::Bool(flag), _) => (!flag).to_string(),
            (_, Some(integer)) => (integer ^ 1).to_string(),
            (value, _) => headers::encode(&format!("not-{}", value.as_str().unwrap_or_default())),
        };
        let probe = self.send(session, &self.callable, other).await?;
        expect_header_refusal(session, MATCH, probe)?;
        let probe = session.ask(self.callable.draft(session).without_header(&self.header)).await?;
        expect_header_refusal(session, REQUIRED, probe)?;
        if let Some(integer) = integer {
            let probe = self.send(session, &self.callable, format!("{integer}.0")).await?;
            expect_no_mismatch(
                session,
                NUMERIC,
                "the same number written differently in its header",
                probe,
            )?;
        } else if let Some(text) = self.value.as_str() {
            let probe = self.send(session, &self.callable, headers::wrap(text)).await?;
            expect_no_mismatch(
                session,
                "http.base64-decoded",
                "the same text in Base64 in its header",
                probe,
            )?;
        }
        Ok(())
    }

    async fn when_absent(&self, session: &mut Session) -> Flow {
        for callable in
            [None, Some(Value::Null)].into_iter().filter_map(|value| self.with_value(value))
        {
            let probe = call(session, &callable).await?;
            expect_no_mismatch(
                session,
                NOT_EXPECTED,
                "no header for an argument that has no value",
                probe,
            )?;
        }
        let text = self.mirrored.text_in(&self.callable.arguments);
        if let Some((callable, text)) = self.with_value(None).filter(is_valid).zip(text) {
            let probe = self.send(session, &callable, headers::encode(&text)).await?;
            if probe.result().is_some() {
                let detail = "a header was accepted for an argument that the call lacks";
                session.findings().warn(MATCH, detail, &probe);
            }
        }
        Ok(())
    }

    /// HTTP stacks read such bytes as Latin-1 or as UTF-8, so both are tried.
    async fn when_not_ascii(&self, session: &mut Session) -> Flow {
        let Some(callable) = self.with_value(Some("café".into())).filter(is_valid) else {
            return Ok(());
        };
        for bytes in [&b"caf\xE9"[..], "café".as_bytes()] {
            let probe = answered(self.send(session, &callable, bytes).await?)?;
            if probe.result().is_some() {
                session.findings().warn(
                    CHARACTERS,
                    "a header with bytes above 0x7F was served",
                    &probe,
                );
            } else if probe.status() == Some(400) {
                session.findings().held(CHARACTERS, &probe);
            }
        }
        Ok(())
    }
}

fn is_valid(callable: &Callable) -> bool {
    let validator = Validator::new(&callable.definition["inputSchema"]);
    validator.is_ok_and(|validator| validator.validate(&callable.arguments).is_ok())
}

fn expect_no_mismatch(session: &mut Session, id: &str, what: &str, probe: Exchange) -> Flow {
    let probe = answered(probe)?;
    let refused = probe.error_code() == Some(code::HEADER_MISMATCH);
    session.findings().check(id, refused.then(|| format!("a call with {what} got -32020")), &probe);
    Ok(())
}
