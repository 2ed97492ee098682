//! One short visit to the server as one principal, in a session of its own.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::view::{Seen, Topic, View};
use crate::client::{Draft, Findings, Flow, Halt, Harness, Session};
use crate::judge::{Evidence, Inventory, List, Observation, Subject};
use crate::protocol::meta::CLIENT_INFO;
use crate::trace::Exchange;

const MAX_READS: usize = 5;
const DISCOVERY: &[&str] = &["capabilities", "instructions", "supportedVersions"];

/// The server, as a place to visit.
pub struct Connections {
    pub harness: Rc<Harness>,
    pub subject: Rc<Subject>,
    reads: Vec<String>,
    /// On stdio, a process of each principal is kept for what needs no fresh one.
    idle: RefCell<Vec<PrincipalSession>>,
    /// What the watchers of the visits found.
    watched: RefCell<Vec<Observation>>,
}

impl Connections {
    pub fn new(session: &Session) -> Self {
        let (harness, subject) = (session.harness.clone(), session.subject());
        let small = subject.inventory.small_resources();
        let hidden = harness.settings.principals.iter().flat_map(|one| &one.hidden.resources);
        let reads = small.map(|item| &item.name).take(MAX_READS).chain(hidden.take(MAX_READS));
        let reads = reads.cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        Self { harness, subject, reads, idle: RefCell::default(), watched: RefCell::default() }
    }

    pub fn principals(&self) -> std::ops::Range<usize> {
        0..self.harness.settings.principals.len()
    }

    pub fn name(&self, principal: usize) -> &str {
        &self.harness.settings.principals[principal].name
    }

    /// The names that the user declared hidden from a principal.
    pub fn hidden(&self, principal: usize, list: List) -> &[String] {
        list.among(&self.harness.settings.principals[principal].hidden)
    }

    /// Whether we can have a shared server that no caller has met yet.
    pub fn restarts(&self) -> bool {
        self.subject.is_http() && self.harness.owns_server()
    }

    /// Makes the server forget its callers, if it is ours to restart.
    pub async fn reset(&self) {
        self.harness.endpoint.stop_http_server().await;
    }

    /// Does `work` as `principal`, on a process that may have served it before.
    pub async fn visit<T>(
        &self,
        principal: usize,
        work: impl AsyncFnOnce(&mut Session) -> Flow<T>,
    ) -> Flow<T> {
        let kept = self.idle.borrow_mut().extract_if(.., |it| it.principal == principal).next();
        let mut caller = match kept {
            Some(caller) => caller,
            None => self.enter(principal, None).await?,
        };
        let outcome = work(&mut caller.session).await;
        self.leave(caller, outcome).await
    }

    /// All that a new client is shown, whose `clientInfo` has the name `claim` if there is one.
    pub async fn look(&self, principal: usize, claim: Option<&str>) -> Flow<(View, Rc<Inventory>)> {
        let mut caller = self.enter(principal, claim).await?;
        let outcome = caller.look(&self.reads).await;
        self.leave(caller, outcome).await
    }

    /// Ends every visit, and hands over what the watchers found.
    pub async fn close(self, findings: &mut Findings) {
        for caller in self.idle.take() {
            self.dismiss(caller).await;
        }
        // Later cases must not meet a cache that another principal has filled.
        self.reset().await;
        for found in self.watched.take() {
            findings
                .record_watched(&found.requirement, found.mark, || (found.detail, found.evidence));
        }
    }

    async fn enter(&self, principal: usize, claim: Option<&str>) -> Flow<PrincipalSession> {
        let session = Session::open(&self.harness, self.subject.clone(), principal).await?;
        let claim = claim.map(|name| json!({"name": name, "version": "1.0.0"}));
        let mut caller = PrincipalSession { session, principal, claim };
        match caller.shake_hands().await {
            Ok(()) => Ok(caller),
            Err(halt) => self.leave(caller, Err(halt)).await,
        }
    }

    async fn leave<T>(&self, mut caller: PrincipalSession, outcome: Flow<T>) -> Flow<T> {
        if let Err(halt) = outcome {
            // What a server does about credentials that it refuses is not held against it.
            caller.session.close().await;
            return Err(Halt::new(format!("As {}: {}", self.name(caller.principal), halt.reason)));
        }
        let is_wanted = {
            let idle = self.idle.borrow();
            let has_room = idle.len() + 1 < self.harness.jobs.get();
            has_room && idle.iter().all(|other| other.principal != caller.principal)
        };
        if is_wanted && caller.claim.is_none() {
            self.idle.borrow_mut().push(caller);
        } else {
            self.dismiss(caller).await;
        }
        outcome
    }

    async fn dismiss(&self, mut caller: PrincipalSession) {
        caller.session.close().await;
        let who = Evidence::remark(format!("as {}", self.name(caller.principal)));
        let found = caller.session.findings().take_findings().into_iter();
        let firm = found.filter(|one| one.watched && !one.tentative);
        let named = firm.map(|one| Observation { evidence: who.clone().and(one.evidence), ..one });
        self.watched.borrow_mut().extend(named);
    }
}

struct PrincipalSession {
    session: Session,
    principal: usize,
    claim: Option<Value>,
}

impl PrincipalSession {
    async fn shake_hands(&mut self) -> Flow {
        if self.session.revision().is_modern() {
            return Ok(());
        }
        let params = self.claim.as_ref().map(|claim| json!({ "clientInfo": claim }));
        let opening = self.session.call("initialize", params.into()).await?;
        opening.result().ok_or_else(|| refused(&opening))?;
        self.session.adopt_opening();
        self.session.finish_handshake().await
    }

    fn claiming(&self) -> impl Fn(Draft) -> Draft + use<> {
        let claim = self.claim.clone().filter(|_| self.session.revision().is_modern());
        move |draft| match &claim {
            Some(claim) => draft.meta(CLIENT_INFO, claim.clone()),
            None => draft,
        }
    }

    async fn ask(&mut self, method: &str, params: Value) -> Flow<Exchange> {
        let draft = self.session.request(method, params);
        self.session.ask(self.claiming()(draft)).await
    }

    async fn look(&mut self, reads: &[String]) -> Flow<(View, Rc<Inventory>)> {
        let mut view = View::new();
        if self.session.revision().is_modern() {
            view.extend(self.discover().await?.map(|seen| (Topic::Discovery, seen)));
        }
        let inventory = Rc::new(self.walk_lists(&mut view).await?);
        self.session.update_subject(|subject| subject.inventory = inventory.clone());
        for uri in reads {
            // Not marked as slow, since that would end the whole audit when one read times out.
            let read = self.ask("resources/read", json!({ "uri": uri })).await?;
            let seen = Seen::of_exchange(&read, &["contents"]);
            view.extend(seen.map(|seen| (Topic::Read(uri.clone()), seen)));
        }
        Ok((view, inventory))
    }

    async fn discover(&mut self) -> Flow<Option<Seen>> {
        let discovered = self.ask("server/discover", Value::Null).await?;
        if discovered.status() == Some(401) {
            return Err(refused(&discovered));
        }
        if discovered.result().is_some() {
            self.session.adopt_opening();
        }
        Ok(Seen::of_exchange(&discovered, DISCOVERY))
    }

    /// Fails if every list is refused: that caller has no view, rather than an empty one.
    async fn walk_lists(&mut self, view: &mut View) -> Flow<Inventory> {
        let (mut inventory, mut refusal) = (Inventory::default(), None);
        for list in List::ALL {
            if !self.session.subject().offers(list) {
                view.insert(Topic::List(list), Seen::default());
                continue;
            }
            let listing = self.session.walk_with(list, self.claiming()).await?;
            let mut seen = Seen::of_listing(&listing);
            if listing.pages.is_empty() {
                let again = refusal.insert(self.ask(list.method(), Value::Null).await?);
                seen = Seen::of_exchange(again, &[]).filter(|seen| !seen.served);
            }
            view.extend(seen.map(|seen| (Topic::List(list), seen)));
            inventory.set(list, listing);
        }
        match refusal.filter(|_| inventory.served().next().is_none()) {
            Some(refusal) => Err(refused(&refusal)),
            None => Ok(inventory),
        }
    }
}

fn refused(exchange: &Exchange) -> Halt {
    Halt::needs_setup(format!("{}; check that principal's credentials.", exchange.summary()))
}
