//! Legal input at the limits of parsers. Whatever it causes only warns.

use crate::client::{Draft, Findings, Flow, Session};
use crate::trace::Exchange;

pub async fn send(session: &mut Session) -> Flow {
    let deep = format!("{}{}", "[".repeat(125), "]".repeat(125));
    let probes = [
        ("an id above 2^53", session.control().id((1_u64 << 53) + 1)),
        ("`_meta` nested 125 deep", with_raw_meta(session, &deep)),
        ("a lone surrogate in `_meta`", with_raw_meta(session, r#""\ud800""#)),
    ];
    for (what, draft) in probes {
        let seq = session.send_and_follow(draft).await?;
        session.defer(seq, Box::new(move |exchange, findings| judge(what, exchange, findings)));
    }
    Ok(())
}

/// For a value that `serde_json` could not hold.
fn with_raw_meta(session: &Session, value: &str) -> Draft {
    let text = session.control().meta("org.example/value", "@").json.to_string();
    Draft::raw(text.replace("\"@\"", value))
}

fn judge(what: &str, exchange: &Exchange, findings: &mut Findings) {
    // A refusal is fine, and an answer with the wrong id is for the watchers to report.
    let refused = matches!(exchange.status(), Some(400..500));
    let flaw = (exchange.answer.is_none() && !refused)
        .then(|| format!("a request with {what} got {}", exchange.outcome()));
    findings.check("hazard.extreme-input", flaw, exchange);
}
