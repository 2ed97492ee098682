//! The one check that every outgoing message passes: nothing real runs unless the user allowed it.

use serde_json::Value;

use super::MADE_UP;
use crate::config::{Permissions, Principal};
use crate::judge::{End, Inventory, List};
use crate::protocol::{headers, json};
use crate::trace::Sent;

const RUNNING: [(&str, List); 2] = [("tools/call", List::Tools), ("prompts/get", List::Prompts)];

pub struct Gate<'a> {
    pub permissions: &'a Permissions,
    pub principals: &'a [Principal],
    pub inventory: &'a Inventory,
}

impl Gate<'_> {
    /// Refuses, with the reason, a message that could run a tool or a prompt that is not allowed.
    pub fn check(&self, sent: &Sent) -> Result<(), String> {
        let header = |name| {
            let value = sent.http.as_ref()?.header(name)?;
            Some(
                headers::decode(value)
                    .unwrap_or_else(|_| String::from_utf8_lossy(value).into_owned()),
            )
        };
        let (method_header, name_header) = (header(headers::METHOD), header(headers::NAME));
        let text = unescaped(&sent.bytes);
        for (method, list) in RUNNING {
            let by_header =
                method_header.as_ref().is_some_and(|found| folded(found).contains(method));
            if !by_header && !text.contains(method) {
                continue;
            }
            // Parsers disagree on damaged bytes and repeated keys, so there we trust no reading of ours.
            if json::duplicate_keys(&sent.bytes).is_ok_and(|keys| keys.is_empty()) {
                let messages = json::one_or_many(&sent.json);
                let runs = |message: &&Value| {
                    by_header
                        || members(message, "method")
                            .any(|found| folded(found.to_string()).contains(method))
                };
                for message in messages.iter().filter(runs) {
                    self.check_message(list, message, name_header.as_deref())?;
                }
            } else {
                self.check_text(
                    list,
                    &format!("{text} {}", folded(name_header.as_deref().unwrap_or_default())),
                )?;
            }
        }
        Ok(())
    }

    fn check_message(
        &self,
        list: List,
        message: &Value,
        name_header: Option<&str>,
    ) -> Result<(), String> {
        for params in members(message, "params") {
            let mut arguments: Vec<_> = members(params, "arguments").collect();
            if arguments.len() != 1 {
                // With none, or with several spellings, only a tool allowed outright may run.
                let none = if arguments.is_empty() { &Value::Null } else { &Value::Bool(false) };
                arguments = vec![none];
            }
            let mut names: Vec<_> = name_header.into_iter().collect();
            // A lenient server may read `["add"]` as `add`.
            match params {
                Value::Object(_) => {
                    names.extend(members(params, "name").flat_map(json::strings_in))
                }
                positional => names.extend(json::strings_in(positional)),
            }
            names.into_iter().try_for_each(|name| self.check_name(list, name, arguments[0]))?;
        }
        name_header
            .filter(|_| members(message, "params").next().is_none())
            .map_or(Ok(()), |name| self.check_name(list, name, &Value::Null))
    }

    fn check_name(&self, list: List, name: &str, arguments: &Value) -> Result<(), String> {
        let allowed = |name: &str| match list {
            List::Tools if arguments.is_null() => {
                self.permissions.allows_call(name, &Value::Object(Default::default()))
            }
            List::Tools => self.permissions.allows_call(name, arguments),
            _ => self.permissions.allows_prompt(name),
        };
        let wanted = folded(name);
        let real: Vec<_> = self.real_names(list).filter(|real| folded(*real) == wanted).collect();
        // Another principal may see what this one's list leaves out.
        let known_absent =
            self.inventory.of(list).end == End::Complete && self.principals.len() < 2;
        let blocked = match real.iter().find(|real| !allowed(real)) {
            Some(real) => *real,
            None if !real.is_empty()
                || known_absent
                || allowed(name)
                || wanted.contains(MADE_UP) =>
            {
                return Ok(());
            }
            None => name,
        };
        Err(refusal(list, blocked))
    }

    fn check_text(&self, list: List, text: &str) -> Result<(), String> {
        let harmless = text.replace(MADE_UP, "");
        let is_word = |name: &&str| {
            harmless.split(['"', '\'', ' ', '\n']).any(|word| word == folded(*name))
                || (name.contains([' ', '"', '\'']) && harmless.contains(&folded(*name)))
        };
        match self.real_names(list).filter(|name| !name.is_empty()).find(is_word) {
            Some(real) => Err(refusal(list, real)),
            None if text.contains(MADE_UP) => Ok(()),
            None => Err(format!(
                "A malformed message that could run a {} must use $made_up as the name.",
                list.noun()
            )),
        }
    }

    fn real_names(&self, list: List) -> impl Iterator<Item = &str> {
        let hidden =
            self.principals.iter().flat_map(move |principal| list.among(&principal.hidden));
        self.inventory.of(list).names().chain(hidden.map(String::as_str))
    }
}

fn refusal(list: List, name: &str) -> String {
    format!("It would run the {0} `{name}`; allow that with --allow-{0} {name}.", list.noun())
}

/// Some decoders match member names in any letter case.
fn members<'a>(object: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
    let all = object.as_object().into_iter().flatten();
    all.filter(move |(key, _)| folded(*key) == name).map(|(_, value)| value)
}

/// What a server that trims, drops control characters or ignores letter case would compare.
fn folded(text: impl Into<String>) -> String {
    // Every message comes through here. Nearly all are plain, and some are too large to copy.
    let mut text = text.into();
    text.truncate(text.trim_end().len());
    text.drain(..text.len() - text.trim_start().len());
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        text.make_ascii_lowercase();
        return text;
    }
    text.to_uppercase()
        .to_lowercase()
        .replace(|character: char| character.is_control() || character == '\u{fffd}', "")
}

/// The bytes as folded text, with JSON's escapes resolved wherever they stand.
fn unescaped(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split("\\u");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let character = part
            .get(..4)
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .and_then(char::from_u32);
        plain.extend(character);
        plain.push_str(if character.is_some() { &part[4..] } else { part });
    }
    plain.retain(|character| character != '\\');
    folded(plain)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::config::Call;
    use crate::judge::{Item, Listing};
    use crate::protocol::Revision;
    use crate::trace::HttpRequest;

    fn passes(body: &str, headers: &[(&str, &str)], end: End) -> bool {
        let mut inventory = Inventory::default();
        let items = ["wipe", "echo", "search"]
            .map(|name| Item::new(List::Tools, &json!({"name": name})))
            .into();
        inventory.set(List::Tools, Listing { items, end, ..Listing::default() });
        let search =
            Call { tool: "search".into(), arguments: json!({"q": 1}).as_object().unwrap().clone() };
        let permissions = Permissions {
            tools: vec!["echo".into()],
            calls: vec![search],
            ..Permissions::default()
        };
        let headers = headers
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string().into()))
            .collect();
        let http = HttpRequest { verb: http::Method::POST, headers, ..HttpRequest::default() };
        let sent = Sent::new(0, body.to_owned().into(), Some(http), Revision::MODERN);
        Gate { permissions: &permissions, principals: &[], inventory: &inventory }
            .check(&sent)
            .is_ok()
    }

    fn call(params: &str) -> String {
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)
    }

    #[test]
    fn what_is_allowed_or_does_not_exist_passes() {
        for params in [
            r#"{"name":"echo","arguments":{"text":"wipe"}}"#,
            r#"{"name":"ECHO"}"#,
            r#"{"name":"search","arguments":{"q":1}}"#,
            r#"{"name":"unlisted"}"#,
            r#"{"name":"mcp-conform-no-such-thing""#,
            "{}",
        ] {
            assert!(passes(&call(params), &[], End::Complete), "{params}");
        }
    }

    #[test]
    fn no_spelling_of_a_real_tool_passes() {
        let disguises = [
            call(r#"{"name":"wipe"}"#),
            call(r#"{"name":" WiPe\u0000"}"#),
            call(r#"{"name":"\u0077ipe"}"#),
            call(r#"{"name":["wipe"]}"#),
            call(r#"["wipe"]"#),
            call(r#"{"NAME":"wipe"}"#),
            call(r#"{"name":"wipe","name":"mcp-conform-no-such-thing"}"#),
            call(r#"{"name":"search","arguments":{"q":2}}"#),
            call(r#"{"name":"search"}"#),
            call(r#"{"name":"wipe""#),
            call(r#"{"name":"#),
            format!("[{}]", call(r#"{"name":"wipe"}"#)),
            format!("{{}}\n{}", call(r#"{"name":"wipe"}"#)),
            r#"{"method":"Tools\/Call","params":{"name":"wipe"}}"#.to_owned(),
        ];
        for body in disguises {
            assert!(!passes(&body, &[], End::Complete), "{body}");
        }
    }

    #[test]
    fn escaped_white_space_around_a_malformed_message_is_trimmed() {
        for body in [
            r"tools/call mcp-conform-no-such-thing wipe\u00a0",
            r"\u2003wipe tools/call mcp-conform-no-such-thing",
        ] {
            assert!(!passes(body, &[], End::Complete), "{body}");
        }
    }

    #[test]
    fn headers_cannot_route_to_a_real_tool() {
        let made_up = call(r#"{"name":"mcp-conform-no-such-thing"}"#);
        assert!(!passes(&made_up, &[("mcp-name", &headers::wrap("wipe"))], End::Complete));
        let list = r#"{"method":"tools/list","params":{"name":"wipe"}}"#;
        assert!(!passes(list, &[("Mcp-Method", "tools/call")], End::Complete));
    }

    #[test]
    fn an_unfinished_list_clears_no_unknown_name() {
        assert!(!passes(&call(r#"{"name":"unlisted"}"#), &[], End::Limit));
    }
}
