//! Clients cannot agree on ids, so a server must keep equal ones apart.

use serde_json::Value;

use crate::client::{Flow, Halt, Session};
use crate::judge::{Evidence, List};
use crate::trace::Exchange;

const REQUIREMENT: &str = "http.same-id-separate-clients";
/// Without sessions, each connection is a client.
const CONNECTIONS: usize = 6;
/// Each costs a handshake.
const SESSIONS: usize = 2;

/// The clients are sessions of their own, so that a crossed answer is this one finding and no watcher's.
pub async fn at_once(session: &mut Session) -> Flow {
    let mut clients = Vec::new();
    let judged = judge(session, &mut clients).await;
    for client in &mut clients {
        client.close().await;
    }
    // A server that holds one session at a time may have dropped ours for theirs.
    if judged.is_err() && session.subject().has_sessions && session.sync().await?.result().is_none()
    {
        session.reopen(0).await?;
    }
    judged
}

async fn judge(session: &mut Session, clients: &mut Vec<Session>) -> Flow {
    let subject = session.subject();
    for at in 0..if subject.has_sessions { SESSIONS } else { 1 } {
        clients.push(session.open_helper(subject.clone()).await?);
        if !subject.revision.is_modern() {
            clients[at].warm_up().await?;
        }
    }
    let shared = volley(clients, |_| 1).await?;
    if let Some(shed) = shared.iter().find(|one| one.status() == Some(503)) {
        return Err(Halt::outage(shed));
    }
    let Some((wronged, flaw)) = shared.iter().find_map(|one| Some((one, flaw_of(one)?))) else {
        session.findings().held(REQUIREMENT, [&shared[0], &shared[1]]);
        return Ok(());
    };
    session.sync().await?;
    let distinct = volley(clients, |at| 2 + at).await?;
    if distinct.iter().any(|one| flaw_of(one).is_some()) {
        return Err(Halt::feature_unused(
            "The server does not serve several requests at once, whatever their ids.",
        ));
    }
    session.findings().tentative |= !wronged.is_settled();
    let evidence = Evidence::remark("other clients sent the same id at the same time").and(wronged);
    session.findings().broke(REQUIREMENT, flaw, evidence);
    Ok(())
}

/// Sends two kinds of request in turn, all before any answer is read.
async fn volley(clients: &mut [Session], id: fn(usize) -> usize) -> Flow<Vec<Exchange>> {
    let subject = clients[0].subject();
    let other = if subject.revision.is_modern() { "server/discover" } else { "ping" };
    let mut seqs = Vec::new();
    for at in 0..if subject.has_sessions { SESSIONS } else { CONNECTIONS } {
        let client = &mut clients[at % clients.len()];
        let draft = client.request([subject.control(), other][at % 2], Value::Null);
        seqs.push(client.send(draft.id(id(at)).on_new_connection())?);
    }
    let mut exchanges: Vec<Exchange> = Vec::new();
    for (at, seq) in seqs.into_iter().enumerate() {
        let client = &mut clients[at % clients.len()];
        let timeouts = &client.harness.timeouts;
        let has_waited = exchanges.iter().any(|earlier| !earlier.is_settled());
        let wait = if has_waited { timeouts.grace() } else { timeouts.answer() };
        exchanges.push(client.watch(seq, wait, Exchange::is_settled).await?);
    }
    Ok(exchanges)
}

fn flaw_of(exchange: &Exchange) -> Option<String> {
    let method = exchange.sent.method().unwrap_or_default();
    let Some(result) = exchange.result() else {
        return Some(format!("one client's {}", exchange.summary()));
    };
    let holds = |list: &List| result.get(list.member()).is_some();
    let asked = List::of_method(Some(method));
    let is_own = asked.map_or(!List::ALL.iter().any(holds), |list| holds(&list));
    (!is_own).then(|| format!("one client's {method} got the answer to another's request"))
}
