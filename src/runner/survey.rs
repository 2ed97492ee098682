//! Finds out which eras the server speaks, and what it offers in each.
//!
//! The first message pins a stdio process to an era, so each era is tried on a process of its own.

use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Harness, Session, diagnosis};
use crate::judge::{End, Inventory, List, Listing, Observation, Subject};
use crate::outcome::{Era, Problem};
use crate::protocol::negotiation::{Unsupported, pick};
use crate::protocol::{Revision, code, meta};
use crate::transcript::{Ending, Exchange, Ticket};

/// How long the first process starts alone. Package runners that install side by side slow or break each other.
const HEAD_START: Duration = Duration::from_secs(2);

pub struct Survey {
    pub era: Era,
    /// The revisions to judge, newest first.
    pub subjects: Vec<Rc<Subject>>,
    /// Warm sessions that are still open; the caller uses or closes them.
    pub sessions: Vec<Session>,
    /// What the watchers saw on the way.
    pub observations: Vec<(Revision, Observation)>,
    /// Revisions that the user asked for and the server does not speak, with what it said instead.
    pub unspoken: Vec<(Revision, Exchange)>,
}

/// A first message, and the connection that carries it.
pub(super) struct Attempt {
    pub session: Session,
    ticket: Ticket,
}

impl Attempt {
    async fn begin(harness: &Rc<Harness>, revision: Revision) -> Result<Self, Problem> {
        let subject = Subject::unknown(revision, harness.circumstances.clone());
        let mut session = Session::open(harness, Rc::new(subject), 0).await?;
        let opening = session.request(
            if revision.is_modern() { "server/discover" } else { "initialize" },
            Value::Null,
        );
        let ticket = session.send(opening).map_err(|halt| Problem::new(halt.reason))?;
        Ok(Self { session, ticket })
    }

    /// Begins, and waits as long as a start and an answer may take.
    async fn make(harness: &Rc<Harness>, revision: Revision) -> Result<Self, Problem> {
        let mut attempt = Self::begin(harness, revision).await?;
        attempt.wait(harness.patience.start() + harness.patience.answer()).await;
        Ok(attempt)
    }

    /// Whether the server responded within `wait`.
    async fn wait(&mut self, wait: Duration) -> bool {
        let ticket = self.ticket;
        self.session.pump(wait, |session| session.is_settled(ticket)).await;
        if self.is_gone() {
            self.session.harness.endpoint.stop_http_server().await;
        }
        self.responded()
    }

    pub fn exchange(&self) -> &Exchange {
        self.session.exchange(self.ticket).expect("an opening is kept until the case ends")
    }

    pub fn responded(&self) -> bool {
        let exchange = self.exchange();
        exchange.answer.is_some() || (exchange.is_settled() && !self.is_gone())
    }

    fn is_gone(&self) -> bool {
        let exchange = self.exchange();
        let unreachable =
            exchange.head.is_none() && matches!(exchange.ending, Some(Ending::Broken(_)));
        exchange.answer.is_none() && (unreachable || self.session.exit().is_some())
    }

    fn offered_versions(&self) -> Vec<String> {
        let exchange = self.exchange();
        let listed = exchange.result().map(|result| &result["supportedVersions"]);
        let listed = listed.or(exchange.error().map(|error| &error["data"]["supported"]));
        listed
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect()
    }
}

pub async fn survey(harness: &Rc<Harness>) -> Result<Survey, Problem> {
    let wanted = &harness.settings.selection.revisions;
    let newest_legacy = wanted
        .iter()
        .copied()
        .filter(|revision| !revision.is_modern())
        .max()
        .unwrap_or(Revision::LEGACY);
    let mut surveyor =
        Surveyor { harness, subjects: Vec::new(), sessions: Vec::new(), observations: Vec::new() };
    let (discovery, beside) = first_contact(harness, newest_legacy).await?;
    let discovered = discovery.exchange().clone();
    let is_modern = is_modern_answer(&discovered);
    let offered = discovery.offered_versions();
    let mut undecided = None;
    let mut handshake = match beside {
        None if harness.jobs.get() > 1 && is_modern => {
            Some(Attempt::begin(harness, newest_legacy).await?)
        }
        beside => beside,
    };
    if is_modern {
        surveyor.adopt_modern(discovery).await?;
    } else {
        undecided = Some(diagnosis::Witness::of(&discovery));
        discovery.session.discard().await;
    }
    if let Some(attempt) = &mut handshake {
        attempt.wait(harness.patience.start() + harness.patience.answer()).await;
    }
    let handshake = surveyor.alone_if_need_be(handshake, newest_legacy).await?;
    let greeted = diagnosis::Witness::of(&handshake);
    let is_legacy = surveyor.adopt_legacy(handshake, is_modern).await?;
    if !is_legacy && let Some(probed) = &undecided {
        // Not a word of either opening: it may be a modern server that lacks discovery.
        let lacks_discovery =
            probed.exchange.error().is_some() || probed.exchange.result().is_some();
        if !(lacks_discovery
            && surveyor.adopt_modern(Attempt::make(harness, Revision::MODERN).await?).await?)
        {
            return Err(diagnosis::explain(harness, probed, &greeted).await);
        }
    }
    if surveyor.subjects.is_empty() {
        return Err(diagnosis::no_common_version(&discovered, &offered));
    }
    let speaks_newer =
        is_modern && offered.iter().any(|version| version.as_str() > Revision::LEGACY.as_str());
    let era = match (speaks_newer || surveyor.subjects[0].revision.is_modern(), is_legacy) {
        (true, true) => Era::Dual,
        (true, false) => Era::Modern,
        (false, _) => Era::Legacy,
    };
    let unspoken = surveyor.add_wanted(era, &discovered, &greeted.exchange).await?;
    Ok(surveyor.finish(era, unspoken).await)
}

/// Sends the discovery probe. If that stays unanswered, `initialize` on a second process tells a
/// silent legacy server from a slow start.
async fn first_contact(
    harness: &Rc<Harness>,
    legacy: Revision,
) -> Result<(Attempt, Option<Attempt>), Problem> {
    let settings = &harness.settings;
    let head_start = HEAD_START.min(settings.timeout).min(settings.startup_timeout);
    let mut discovery = Attempt::begin(harness, Revision::MODERN).await?;
    if discovery.wait(head_start).await || discovery.is_gone() {
        return Ok((discovery, None));
    }
    let mut handshake = Attempt::begin(harness, legacy).await?;
    let began = tokio::time::Instant::now();
    let wait = settings.startup_timeout - head_start;
    let is_up = tokio::select! {
        true = discovery.wait(wait) => true,
        true = handshake.wait(wait) => true,
        else => false,
    };
    if is_up
        && !discovery.wait(settings.timeout + began.elapsed().min(head_start)).await
        && !discovery.is_gone()
    {
        harness.patience.saw_wait_expire();
    }
    if !is_up {
        let (probed, greeted) =
            (diagnosis::Witness::of(&discovery), diagnosis::Witness::of(&handshake));
        tokio::join!(discovery.session.discard(), handshake.session.discard());
        if probed.exit.is_none() && greeted.exit.is_none() || probed.exit.is_some() {
            return Err(diagnosis::explain(harness, &probed, &greeted).await);
        }
        // A silent server that allows one instance: the handshake is tried again alone.
        let mut again = Attempt::begin(harness, Revision::MODERN).await?;
        again.wait(Duration::ZERO).await;
        return Ok((again, None));
    }
    if discovery.is_gone() {
        // Either the probe ends it, or it could not start beside the other.
        handshake.session.discard().await;
        discovery = Attempt::make(harness, Revision::MODERN).await?;
        if discovery.responded() {
            go_one_at_a_time(harness);
        }
        return Ok((discovery, None));
    }
    Ok((discovery, Some(handshake)))
}

fn go_one_at_a_time(harness: &Harness) {
    if harness.jobs.replace(1) > 1 {
        harness.remark(
            "The server did not start beside another instance, so it ran one process at a time.",
        );
    }
}

/// Only discovery's result or one of MCP's own codes tells a modern server.
fn is_modern_answer(exchange: &Exchange) -> bool {
    let members = ["supportedVersions", "capabilities", "resultType"];
    let discovers = exchange
        .result()
        .is_some_and(|result| members.iter().any(|member| result.get(member).is_some()));
    discovers || exchange.error_code().is_some_and(|code| code::Band::of(code) == code::Band::Mcp)
}

struct Surveyor<'a> {
    harness: &'a Rc<Harness>,
    subjects: Vec<Rc<Subject>>,
    sessions: Vec<Session>,
    observations: Vec<(Revision, Observation)>,
}

impl Surveyor<'_> {
    /// Whether the server turned out to serve the modern revision.
    async fn adopt_modern(&mut self, attempt: Attempt) -> Result<bool, Problem> {
        let exchange = attempt.exchange().clone();
        let offered = attempt.offered_versions();
        let mut session = attempt.session;
        let introduction = exchange.result().cloned().unwrap_or_default();
        let lists_ours = offered.is_empty()
            || pick(&[Revision::MODERN], offered.iter().map(String::as_str)).is_some();
        let mut speaks = is_modern_answer(&exchange)
            && lists_ours
            && exchange.error().and_then(Unsupported::from_error).is_none();
        session.learn(|subject| subject.introduction = introduction);
        if !speaks || !session.subject().capabilities().is_object() {
            speaks |= infer_capabilities(&mut session).await;
        }
        if !speaks {
            session.discard().await;
            return Ok(false);
        }
        self.adopt(session).await.map(|()| true)
    }

    /// Whether the server agreed on a legacy revision.
    async fn adopt_legacy(&mut self, attempt: Attempt, is_modern: bool) -> Result<bool, Problem> {
        let mut exchange = attempt.exchange().clone();
        let offered = attempt.offered_versions();
        let mut session = attempt.session;
        // Some refuse a revision that they lack, where they should offer another.
        let asked = session.revision();
        for older in Revision::ALL.iter().copied().rev().filter(|older| *older < asked) {
            let worth_trying = offered.iter().any(|version| version == older.as_str())
                || (offered.is_empty() && !is_modern);
            if exchange.error().is_some()
                && worth_trying
                && !matches!(exchange.status(), Some(401 | 403))
            {
                session.learn(|subject| subject.revision = older);
                let Ok(again) = session.call("initialize", Value::Null).await else { break };
                exchange = again;
            }
        }
        let Some(revision) = exchange
            .result()
            .and_then(|result| self.agreed_revision(result, session.revision(), is_modern))
        else {
            session.discard().await;
            return Ok(false);
        };
        let has_sessions = session.session_id().is_some();
        session.learn(|subject| {
            (subject.revision, subject.has_sessions) = (revision, has_sessions);
            subject.introduction = exchange.result().cloned().unwrap_or_default();
        });
        // A failure here shows again, and is judged, in the first case.
        session.finish_handshake().await.ok();
        self.adopt(session).await.map(|()| true)
    }

    /// The legacy revision whose rules govern a session that `result` opened.
    fn agreed_revision(
        &self,
        result: &Value,
        asked: Revision,
        is_modern: bool,
    ) -> Option<Revision> {
        let Some(version) = result["protocolVersion"].as_str() else {
            return (!is_modern).then_some(asked);
        };
        if is_modern && version > Revision::LEGACY.as_str() {
            return None;
        }
        let legacy = Revision::ALL.iter().copied().filter(|revision| !revision.is_modern());
        let nearest =
            legacy.filter(|known| known.as_str() <= version).max().unwrap_or(Revision::ALL[0]);
        if nearest.as_str() != version {
            let version = crate::protocol::json::brief(&version.into());
            self.harness.remark(format!("The handshake agreed on {version}, which is no legacy revision; it is judged as {nearest}."));
        }
        Some(nearest)
    }

    /// Takes the inventory, and keeps the session for the cases if it is still fit for them.
    async fn adopt(&mut self, mut session: Session) -> Result<(), Problem> {
        let mut inventory = Inventory::default();
        for list in
            List::ALL.into_iter().filter(|list| session.subject().offers(*list)).collect::<Vec<_>>()
        {
            if !session.is_reusable() && session.reopen(0).await.is_err() {
                break;
            }
            let refused = Listing { end: End::Refused, ..Listing::default() };
            inventory.0[list as usize] = session.walk(list).await.unwrap_or(refused);
        }
        diagnosis::check_access(self.harness, &mut session, &inventory).await?;
        session.learn(|subject| subject.inventory = Rc::new(inventory));
        self.subjects.push(session.subject());
        session.end_case();
        let keep = session.is_reusable()
            && (session.is_http() || self.sessions.len() + 1 < self.harness.jobs.get());
        if !keep {
            session.close().await;
        }
        // What rests on a timeout or a crash is left to the cases, which confirm it.
        let sound =
            session.findings().take().into_iter().filter(|observation| !observation.tentative);
        self.observations.extend(sound.map(|observation| (session.revision(), observation)));
        self.sessions.extend(keep.then_some(session));
        Ok(())
    }

    /// The handshake attempt; made again by itself if it failed beside another process.
    async fn alone_if_need_be(
        &mut self,
        made: Option<Attempt>,
        revision: Revision,
    ) -> Result<Attempt, Problem> {
        let was_beside = made.is_some();
        match made {
            Some(attempt) if attempt.responded() => return Ok(attempt),
            Some(attempt) if attempt.session.is_http() => return Ok(attempt),
            Some(attempt) => {
                if !attempt.is_gone() {
                    self.harness.patience.saw_wait_expire();
                }
                attempt.session.discard().await;
                self.close_sessions(|_| true).await;
            }
            None => {}
        }
        let attempt = Attempt::make(self.harness, revision).await?;
        if was_beside && attempt.responded() {
            go_one_at_a_time(self.harness);
        }
        Ok(attempt)
    }

    async fn close_sessions(&mut self, unwanted: impl Fn(&Session) -> bool) {
        for mut session in
            self.sessions.extract_if(.., |session| unwanted(session)).collect::<Vec<_>>()
        {
            session.close().await;
            let revision = session.revision();
            self.observations.extend(
                session.findings().take().into_iter().map(|observation| (revision, observation)),
            );
        }
    }

    /// Narrows the subjects to the revisions that the user named, and returns those that are not spoken.
    async fn add_wanted(
        &mut self,
        era: Era,
        discovered: &Exchange,
        greeted: &Exchange,
    ) -> Result<Vec<(Revision, Exchange)>, Problem> {
        let harness = self.harness;
        let wanted = &harness.settings.selection.revisions;
        let mut unspoken = Vec::new();
        for &revision in wanted {
            let is_adopted = |surveyor: &Self| {
                surveyor.subjects.iter().any(|subject| subject.revision == revision)
            };
            let mut said = if revision.is_modern() { discovered.clone() } else { greeted.clone() };
            if !is_adopted(self) && !revision.is_modern() && era != Era::Modern {
                let attempt = Attempt::make(harness, revision).await?;
                said = attempt.exchange().clone();
                if said
                    .result()
                    .is_some_and(|result| result["protocolVersion"] == revision.as_str())
                {
                    self.adopt_legacy(attempt, true).await?;
                } else {
                    attempt.session.discard().await;
                }
            }
            if !is_adopted(self) {
                unspoken.push((revision, said));
            }
        }
        Ok(unspoken)
    }

    async fn finish(mut self, era: Era, unspoken: Vec<(Revision, Exchange)>) -> Survey {
        let harness = self.harness;
        let wanted = &harness.settings.selection.revisions;
        let is_wanted = |revision| wanted.is_empty() || wanted.contains(&revision);
        describe_server(harness, era, &self.subjects[0].introduction);
        self.close_sessions(|session| !is_wanted(session.revision())).await;
        self.subjects.retain(|subject| is_wanted(subject.revision));
        self.subjects.sort_by_key(|subject| std::cmp::Reverse(subject.revision));
        self.subjects.iter_mut().for_each(|subject| Rc::make_mut(subject).era = Some(era));
        self.sessions
            .iter_mut()
            .for_each(|session| session.learn(|subject| subject.era = Some(era)));
        harness.server.borrow_mut().revisions =
            self.subjects.iter().map(|subject| subject.revision).collect();
        Survey {
            era,
            subjects: self.subjects,
            sessions: self.sessions,
            observations: self.observations,
            unspoken,
        }
    }
}

fn describe_server(harness: &Harness, era: Era, introduction: &Value) {
    let info = introduction["_meta"].get(meta::SERVER_INFO).unwrap_or(&introduction["serverInfo"]);
    let text = |member: &str| {
        info[member].as_str().map(|text| crate::protocol::json::shorten(text, 80).into_owned())
    };
    let mut server = harness.server.borrow_mut();
    (server.era, server.name, server.version) = (Some(era), text("name"), text("version"));
    if era == Era::Legacy {
        harness.remark(
            "This server speaks only legacy revisions: modern-only clients cannot connect.",
        );
    }
}

/// For a server whose discovery is of no use: takes each list that it serves the modern way as declared.
async fn infer_capabilities(session: &mut Session) -> bool {
    let mut capabilities = serde_json::Map::new();
    for list in [List::Tools, List::Resources, List::Prompts] {
        let exchange = session.call(list.method(), Value::Null).await;
        if exchange.is_ok_and(|exchange| {
            exchange.result().is_some_and(|result| result.get("resultType").is_some())
        }) {
            capabilities.insert(list.area().to_owned(), json!({}));
        }
    }
    let serves = !capabilities.is_empty();
    if !session.subject().capabilities().is_object() {
        session.learn(|subject| subject.introduction = json!({ "capabilities": capabilities }));
    }
    serves
}
