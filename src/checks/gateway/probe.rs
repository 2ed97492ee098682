//! A marked request, which can be followed through a gateway that renames tools and renumbers ids.

use std::sync::Arc;

use serde_json::{Value, json};

use super::passage::Passage;
use super::waiting::{expect, wait};
use crate::client::{Draft, Flow, Halt, Session};
use crate::judge::{Item, List};
use crate::mock::{Arrival, DATA_TEMPLATE, Reply, Upstream, probes};
use crate::trace::{Exchange, Frame, Sent, SeqNo};

/// Ids from here on are far from those that a session gives out.
const SHARED_IDS: u64 = 10_000;

pub struct Probe {
    pub mark: String,
    pub draft: Draft,
    pub upstream: Arc<Upstream>,
    /// Of its latest sending.
    seq: SeqNo,
    /// How many messages had reached the server by then.
    arrived_before: usize,
}

pub fn upstream(session: &Session) -> Flow<Arc<Upstream>> {
    let upstream = session.harness.upstream.clone();
    upstream.ok_or_else(|| Halt::new("Only `mcp-conform gateway` has a server behind the target."))
}

/// The probe tool `name`, as the gateway lists it.
pub fn listed_tool(session: &Session, name: &str) -> Flow<Item> {
    let subject = session.subject();
    let tools = &subject.inventory.of(List::Tools).items;
    let found = tools.iter().find(|tool| tool.text.contains(name)).cloned();
    found.ok_or_else(|| Halt::needs_setup(format!("Let the gateway list the mock's tool {name}.")))
}

/// The URI of the mock's resource `mark`: in front of the gateway, and behind it.
pub fn resource_uris(session: &Session, mark: &str) -> [String; 2] {
    let subject = session.subject();
    let path = probes::template_path();
    let listed = subject.inventory.of(List::Templates).names().find(|it| it.contains(path));
    [listed.unwrap_or(DATA_TEMPLATE), DATA_TEMPLATE].map(|it| it.replace("{id}", mark))
}

/// What has become of the request `seq` so far.
pub fn latest(session: &Session, seq: SeqNo) -> Flow<Exchange> {
    session.exchange(seq).cloned().ok_or_else(|| Halt::new("Its answer had already been taken."))
}

/// An id that this session and another can both use.
pub fn shared_id(session: &mut Session) -> u64 {
    SHARED_IDS + session.new_id()
}

impl Probe {
    /// A call of the plain probe tool.
    pub fn call(session: &mut Session, reply: Reply) -> Flow<Self> {
        Self::call_of(session, probes::PLAIN, reply)
    }

    pub fn call_of(session: &mut Session, tool: &str, reply: Reply) -> Flow<Self> {
        let name = listed_tool(session, tool)?.name;
        Self::new(session, reply, |session, mark| {
            session.request("tools/call", json!({"name": name, "arguments": {"mark": mark}}))
        })
    }

    /// A read of a resource that nobody has read before.
    pub fn read(session: &mut Session, reply: Reply) -> Flow<Self> {
        Self::new(session, reply, |session, mark| {
            let [uri, _] = resource_uris(session, mark);
            session.request("resources/read", json!({ "uri": uri }))
        })
    }

    fn new(
        session: &mut Session,
        reply: Reply,
        draft: impl FnOnce(&mut Session, &str) -> Draft,
    ) -> Flow<Self> {
        let upstream = upstream(session)?;
        let mark = upstream.script.plan(reply);
        Ok(Self { draft: draft(session, &mark), mark, upstream, seq: 0, arrived_before: 0 })
    }

    pub fn with(mut self, change: impl FnOnce(Draft) -> Draft) -> Self {
        self.draft = change(std::mem::take(&mut self.draft));
        self
    }

    /// Sends it and waits for its answer, as any case does.
    pub async fn ask(&mut self, session: &mut Session) -> Flow<Passage> {
        self.arrived_before = self.upstream.arrival_count();
        let front = session.ask(self.draft.clone()).await?;
        Ok(Passage { front, back: self.arrival() })
    }

    /// Like [`Self::ask`], and halts unless the server's result came back.
    pub async fn serve(&mut self, session: &mut Session) -> Flow<Passage> {
        let passage = self.ask(session).await?;
        passage.arrival()?;
        if passage.front.succeeded() { Ok(passage) } else { Err(passage.unserved()) }
    }

    /// Sends it once and takes whatever comes in time, where silence or an outage is itself the finding.
    pub async fn try_once(&mut self, session: &mut Session) -> Flow<Passage> {
        self.send(session)?;
        self.outcome(session).await
    }

    pub fn send(&mut self, session: &mut Session) -> Flow {
        self.arrived_before = self.upstream.arrival_count();
        session.send(self.draft.clone()).map(|seq| self.seq = seq)
    }

    /// Sends a request that is planned to be held, and waits until the server holds it.
    pub async fn hold(&mut self, session: &mut Session) -> Flow {
        self.send(session)?;
        let (script, limit) = (&self.upstream.script, session.harness.timeouts.answer());
        let has_come = |sessions: &[&mut Session]| {
            script.is_holding(&self.mark) || sessions[0].is_settled(self.seq)
        };
        wait(&mut [session], limit, has_come).await?;
        if script.is_holding(&self.mark) { Ok(()) } else { Err(self.passage(session)?.unserved()) }
    }

    pub fn release(&self, reply: Reply) {
        self.upstream.script.release(&self.mark, reply);
    }

    /// Lets a held request have its result, and waits for that.
    pub async fn finish(&self, session: &mut Session) -> Flow<Passage> {
        self.release(Reply::PLAIN);
        self.outcome(session).await
    }

    pub async fn outcome(&self, session: &mut Session) -> Flow<Passage> {
        expect(&mut [session], |sessions| self.is_settled(sessions[0])).await?;
        self.passage(session)
    }

    pub fn is_settled(&self, session: &Session) -> bool {
        session.is_settled(self.seq)
    }

    pub fn cancel(&self, session: &mut Session) -> Flow {
        session.cancel(self.seq)
    }

    pub fn is_cancelled(&self) -> bool {
        self.upstream.script.is_cancelled(&self.mark)
    }

    /// What has become of its latest sending so far.
    pub fn passage(&self, session: &Session) -> Flow<Passage> {
        Ok(Passage { front: latest(session, self.seq)?, back: self.arrival() })
    }

    /// Each time that its latest sending reached the server.
    pub fn arrivals(&self) -> Vec<Arrival> {
        let is_own = |sent: &Sent| {
            matches!(sent.method(), Some("tools/call" | "resources/read")) && self.is_in(&sent.json)
        };
        self.upstream.arrivals(self.arrived_before, is_own)
    }

    fn arrival(&self) -> Option<Arrival> {
        self.arrivals().pop()
    }

    pub fn is_in(&self, json: &Value) -> bool {
        json.to_string().contains(&self.mark)
    }

    /// The first notification or request with its mark that `session` has received.
    pub fn heard_by<'a>(&self, session: &'a Session) -> Option<&'a Frame> {
        session.notifications().find(|frame| self.is_in(frame.params()))
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.release(Reply::PLAIN);
    }
}
