//! Header probes whose meaning depends on what else the server does.

use std::rc::Rc;

use serde_json::Value;

use crate::client::{Flow, Halt, MADE_UP, MADE_UP_URI, Session};
use crate::judge::{List, Subject, excuse};
use crate::protocol::{Revision, code, headers};
use crate::trace::Exchange;

const VERSION_REQUIRED: &str = "http.version-header-required";
const DECODED: &str = "http.base64-decoded";
const MARKERS: &str = "http.base64-markers-exact";
const CHARACTERS: &str = "http.header-invalid-characters";

/// A server that serves 2025-03-26, which had no version header, may take the request for one of those.
pub async fn omit_version_header(session: &mut Session) -> Flow {
    let exchange = session.ask(session.control().without_header(headers::PROTOCOL_VERSION)).await?;
    if is_mismatch(&exchange) || session.subject().is_gateway_refusal(&exchange) {
        session.findings().held(VERSION_REQUIRED, &exchange);
    } else if let Some(reason) = excuse::unauthorized(&exchange) {
        session.findings().untested(VERSION_REQUIRED, reason);
    } else if serves_headerless_clients(session).await? {
        let reason = "The server serves 2025-03-26, whose clients send no version header.";
        session.findings().skip(VERSION_REQUIRED, reason);
    } else {
        session.findings().broke(VERSION_REQUIRED, expected_mismatch(&exchange), &exchange);
    }
    Ok(())
}

async fn serves_headerless_clients(session: &Session) -> Flow<bool> {
    let subject = Subject::unknown(Revision::V2025_03_26, session.harness.circumstances.clone());
    let mut old_client = session.open_helper(Rc::new(subject)).await?;
    let opening = old_client.call("initialize", Value::Null).await?;
    old_client.close().await;
    let agreed = opening.in_result("protocolVersion").as_str();
    Ok(agreed.is_some_and(|version| version < Revision::V2025_06_18.as_str()))
}

/// Tries `Mcp-Name` in each encoding, wherever the server compares that header at all.
pub async fn encode_name_header(session: &mut Session) -> Flow {
    let subject = session.subject();
    let offered = [List::Tools, List::Resources, List::Prompts];
    let mut compared = false;
    for list in offered.into_iter().filter(|list| subject.offers(*list)) {
        let mut probe = NameProbe::new(session, list);
        let stem = probe.stem;
        let refusal = probe.send(stem, format!("{stem}-either")).await?;
        let agreed = probe.send(stem, stem).await?;
        let refusal = Refusal::of(&refusal);
        if refusal.status == Some(400) && refusal != Refusal::of(&agreed) {
            probe.try_wrapped(&refusal).await?;
            // Every method shares the decoder, so its finer points are tried once.
            if !std::mem::replace(&mut compared, true) {
                probe.try_miswrapped(&refusal).await?;
            }
        }
    }
    let reason = "The server does not check Mcp-Name when the name in the body does not exist.";
    compared.then_some(()).ok_or_else(|| Halt::feature_unused(reason))
}

/// How this server refuses a wrong name; whether that is the right way is judged elsewhere.
#[derive(PartialEq)]
struct Refusal {
    status: Option<u16>,
    code: Option<i64>,
}

impl Refusal {
    fn of(exchange: &Exchange) -> Self {
        Self { status: exchange.status(), code: exchange.error_code() }
    }

    fn matches(&self, exchange: &Exchange) -> bool {
        *self == Self::of(exchange) || is_mismatch(exchange)
    }
}

/// Requests for something that does not exist, so that a server which fails to refuse them runs nothing.
struct NameProbe<'a> {
    session: &'a mut Session,
    list: List,
    stem: &'static str,
}

impl<'a> NameProbe<'a> {
    fn new(session: &'a mut Session, list: List) -> Self {
        Self { session, list, stem: if list == List::Resources { MADE_UP_URI } else { MADE_UP } }
    }

    async fn send(&mut self, name: &str, header: impl AsRef<[u8]>) -> Flow<Exchange> {
        self.session.ask(self.session.use_item(self.list, name).header(headers::NAME, header)).await
    }

    async fn try_wrapped(&mut self, refusal: &Refusal) -> Flow {
        // Only a decoder that reads UTF-8 gets this name back.
        let name = format!("{}/\u{e9}\u{4e16}", self.stem);
        let same = self.send(&name, headers::wrap(&name)).await?;
        let flaw = refusal.matches(&same).then(|| {
            format!(
                "the header decodes to the name in the body, but the request got {}",
                same.outcome()
            )
        });
        self.session.findings().check(DECODED, flaw, &same);
        Ok(())
    }

    async fn try_miswrapped(&mut self, refusal: &Refusal) -> Flow {
        let stem = self.stem;
        let other = headers::wrap(&format!("{stem}-either"));
        let garbled = format!("=?base64?!{stem}?=");
        let capitals = headers::wrap(stem).replacen("base64", "BASE64", 1);
        for (id, header) in [(DECODED, other), (DECODED, garbled), (MARKERS, capitals)] {
            let exchange = self.send(stem, header).await?;
            let flaw = (!refusal.matches(&exchange)).then(|| expected_mismatch(&exchange));
            self.session.findings().check(id, flaw, &exchange);
        }
        // A server reads the bytes as one or the other, and then finds that they agree with the body.
        let name = format!("{stem}-\u{e9}");
        let latin1 = [stem.as_bytes(), b"-\xe9"].concat();
        for header in [&latin1, name.as_bytes()] {
            let exchange = self.send(&name, header).await?;
            let by_http_stack = exchange.status() == Some(400) && exchange.answer.is_none();
            let findings = self.session.findings();
            if refusal.matches(&exchange) || by_http_stack {
                findings.held(CHARACTERS, &exchange);
            } else {
                findings.warn(CHARACTERS, expected_mismatch(&exchange), &exchange);
            }
        }
        Ok(())
    }
}

fn is_mismatch(exchange: &Exchange) -> bool {
    exchange.error_code() == Some(code::HEADER_MISMATCH)
}

fn expected_mismatch(exchange: &Exchange) -> String {
    format!("expected error -32020, got {}", exchange.outcome())
}
