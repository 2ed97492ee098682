//! One short visit to the server as one principal.
//!
//! A visit is a session of its own, and what its watchers find is dropped: they know the server as the first principal
//! does, and a process that exits over bad credentials is not at fault.

use std::rc::Rc;

use serde_json::{Value, json};

use super::view::{Seen, Topic, View};
use crate::judge::{Inventory, List, Subject};
use crate::protocol::meta::CLIENT_INFO;
use crate::runner::{Draft, Flow, Halt, Harness, Session};
use crate::transcript::Exchange;

const MAX_READS: usize = 5;
const MAX_READ_BYTES: u64 = 1 << 20;
const DISCOVERY: &[&str] = &["capabilities", "instructions", "supportedVersions"];

/// The server, as a place to visit.
pub struct Venue {
    pub harness: Rc<Harness>,
    pub subject: Rc<Subject>,
    reads: Vec<String>,
}

impl Venue {
    pub fn new(session: &Session) -> Self {
        let (harness, subject) = (session.harness.clone(), session.subject());
        let listed = subject.inventory.of(List::Resources).items.iter();
        let small = listed.filter(|item| item.json()["size"].as_u64() <= Some(MAX_READ_BYTES));
        let hidden = harness.settings.principals.iter().flat_map(|one| &one.hidden.resources);
        let reads = small.map(|item| &item.name).take(MAX_READS).chain(hidden.take(MAX_READS));
        let reads = reads.cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        Self { harness, subject, reads }
    }

    pub fn principals(&self) -> std::ops::Range<usize> {
        0..self.harness.settings.principals.len()
    }

    pub fn name(&self, principal: usize) -> &str {
        &self.harness.settings.principals[principal].name
    }

    /// The names that the user declared hidden from a principal.
    pub fn hidden(&self, principal: usize, list: List) -> &[String] {
        let hidden = &self.harness.settings.principals[principal].hidden;
        match list {
            List::Tools => &hidden.tools,
            List::Resources | List::Templates => &hidden.resources,
            List::Prompts => &hidden.prompts,
        }
    }

    /// Whether we can have a shared server that no caller has met yet.
    pub fn restarts(&self) -> bool {
        self.subject.is_http() && self.harness.owns_server()
    }

    /// Makes the server forget its callers, if it is ours to restart.
    pub async fn reset(&self) {
        self.harness.endpoint.stop_http_server().await;
    }

    /// Does `work` as `principal`, whose `clientInfo` has the name `claim` if there is one.
    pub async fn visit<T>(
        &self,
        principal: usize,
        claim: Option<&str>,
        work: impl AsyncFnOnce(&mut Visitor) -> Flow<T>,
    ) -> Flow<T> {
        let session = Session::open(&self.harness, self.subject.clone(), principal).await?;
        let claim = claim.map(|name| json!({"name": name, "version": "1.0.0"}));
        let mut visitor = Visitor { session, claim };
        let outcome = async {
            visitor.shake_hands().await?;
            work(&mut visitor).await
        };
        let outcome = outcome.await;
        visitor.session.close().await;
        outcome.map_err(|halt| Halt::new(format!("As {}: {}", self.name(principal), halt.reason)))
    }

    /// All that the principal is shown, and its lists in full.
    pub async fn look(&self, principal: usize, claim: Option<&str>) -> Flow<(View, Inventory)> {
        self.visit(principal, claim, async |visitor| visitor.look(&self.reads).await).await
    }
}

pub struct Visitor {
    pub session: Session,
    claim: Option<Value>,
}

impl Visitor {
    async fn shake_hands(&mut self) -> Flow {
        if self.session.revision().is_modern() {
            return Ok(());
        }
        let params = self.claim.as_ref().map(|claim| json!({ "clientInfo": claim }));
        let opening = self.session.call("initialize", params.into()).await?;
        let Some(introduction) = opening.result().cloned() else { return Err(refused(&opening)) };
        self.session.learn(|subject| subject.introduction = introduction);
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

    async fn look(&mut self, reads: &[String]) -> Flow<(View, Inventory)> {
        let mut view = View::new();
        if self.session.revision().is_modern() {
            view.extend(self.discover().await?.map(|seen| (Topic::Discovery, seen)));
        }
        let inventory = self.walk_lists(&mut view).await?;
        for uri in reads {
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
        if let Some(introduction) = discovered.result().cloned() {
            self.session.learn(|subject| subject.introduction = introduction);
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
            inventory.0[list as usize] = listing;
        }
        match refusal.filter(|_| inventory.0.iter().all(|listing| listing.pages.is_empty())) {
            Some(refusal) => Err(refused(&refusal)),
            None => Ok(inventory),
        }
    }
}

fn refused(exchange: &Exchange) -> Halt {
    let method = exchange.sent.method().unwrap_or_default();
    Halt::new(format!("{method} got {}; check that principal's credentials.", exchange.outcome()))
}
