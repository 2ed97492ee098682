//! Each kind of client, from its first message to its first useful request.

use std::rc::Rc;

use serde_json::{Value, json};

use crate::client::{Flow, Halt, Harness, Session};
use crate::judge::{End, List, Subject};
use crate::outcome::Problem;
use crate::protocol::json::brief;
use crate::protocol::negotiation::{agreed_in, pick};
use crate::protocol::{Revision, code};
use crate::trace::{Ending, Exchange};

/// How often a client sends a request to a service that is unavailable.
const TRIES: usize = 3;

#[derive(Clone, Copy)]
pub enum Client {
    /// Asks for this revision, and takes the offer of any other legacy one.
    Legacy(Revision),
    /// Opens with `server/discover`.
    Modern,
    /// A modern client that opens with this list, as it may.
    Unprobing(List),
    /// Opens with `server/discover`, and falls back to the handshake.
    Dual,
}

/// How one client fared.
#[derive(Clone)]
pub struct ClientResult {
    /// The revision in which its first useful request was served.
    pub served: Option<Revision>,
    /// Whether the server introduced itself.
    pub greeted: bool,
    /// What its user would see.
    pub story: String,
}

impl Client {
    /// Fails if a rate limit or an outage got in the way, which says nothing of the client.
    pub async fn connect(
        self,
        harness: &Rc<Harness>,
        surveyed: &[Rc<Subject>],
    ) -> Result<ClientResult, Problem> {
        let revision = if let Self::Legacy(asked) = self { asked } else { Revision::MODERN };
        let mut run = match Session::open_as_client(harness, revision).await {
            Ok(session) => ClientRun { session, surveyed, story: Vec::new() },
            Err(problem) => {
                return Ok(ClientResult { served: None, greeted: false, story: problem.message });
            }
        };
        let outcome = match self {
            Self::Legacy(asked) => run.legacy(asked).await,
            Self::Modern => run.modern().await,
            Self::Unprobing(list) => run.unprobing(list).await,
            Self::Dual => run.dual().await,
        };
        let ClientRun { session, mut story, .. } = run;
        let served = outcome.is_ok().then(|| session.revision());
        let greeted = !session.subject().introduction.is_null();
        session.leave().await;
        match outcome {
            Err(halt) if halt.is_outage => return Err(halt.into()),
            Err(halt) => story.push(halt.reason),
            Ok(()) => {}
        }
        Ok(ClientResult { served, greeted, story: story.join(" ") })
    }
}

struct ClientRun<'a> {
    session: Session,
    surveyed: &'a [Rc<Subject>],
    story: Vec<String>,
}

impl ClientRun<'_> {
    async fn legacy(&mut self, asked: Revision) -> Flow {
        self.session.update_subject(|subject| subject.revision = asked);
        let result = self.require("initialize").await?;
        let Some(agreed) = agreed_in(&result) else {
            return Err(Halt::new(format!(
                "The handshake offers {}, which is not a legacy revision, so the client \
                 disconnects.",
                brief(&result["protocolVersion"])
            )));
        };
        self.story.push(format!("The handshake agrees on {agreed}."));
        self.session.adopt_opening();
        self.session.finish_handshake().await?;
        self.first_request().await
    }

    async fn modern(&mut self) -> Flow {
        let discovery = self.discover().await?;
        self.stay_modern(&discovery).await
    }

    async fn unprobing(&mut self, list: List) -> Flow {
        self.require(list.method()).await?;
        self.story.push(format!(
            "Only a client that skips server/discover gets its {} served.",
            list.method()
        ));
        Ok(())
    }

    async fn dual(&mut self) -> Flow {
        let discovery = self.discover().await?;
        let offered = discovery.offered_versions();
        let is_modern = discovery.result().is_some_and(|it| it.get("supportedVersions").is_some())
            || discovery.has_modern_error();
        if !is_modern {
            self.story
                .push(format!("{} The client falls back to initialize.", account(&discovery)));
            return self.legacy(Revision::LEGACY).await;
        }
        match pick(Revision::ALL, offered).filter(|common| !common.is_modern()) {
            Some(common) => {
                self.story.push(format!("The newest revision that both speak is {common}."));
                self.legacy(common).await
            }
            None => self.stay_modern(&discovery).await,
        }
    }

    /// Probes, and once more if a -32022 offers a modern revision that we speak.
    async fn discover(&mut self) -> Flow<Exchange> {
        let discovery = self.ask("server/discover").await?;
        let common = pick(Revision::ALL, discovery.offered_versions()).filter(|it| it.is_modern());
        match common.filter(|_| discovery.error_code() == Some(code::UNSUPPORTED_VERSION)) {
            Some(common) => {
                self.story.push(format!("After error -32022 the client tries {common}."));
                self.session.update_subject(|subject| subject.revision = common);
                self.ask("server/discover").await
            }
            None => Ok(discovery),
        }
    }

    async fn stay_modern(&mut self, discovery: &Exchange) -> Flow {
        discovery.result().ok_or_else(|| Halt::new(account(discovery)))?;
        let revision = self.session.revision();
        if !discovery.offered_versions().contains(&revision.as_str()) {
            return Err(Halt::new(format!(
                "The result of server/discover does not list {revision}."
            )));
        }
        self.story.push(format!("server/discover lists {revision}."));
        self.session.adopt_opening();
        self.first_request().await
    }

    /// The first list that the server declares, if there is one.
    async fn first_request(&mut self) -> Flow {
        let subject = self.session.subject();
        let Some(list) = List::ALL.into_iter().find(|list| subject.offers(*list)) else {
            self.story.push("The server declares no tools, resources or prompts.".to_owned());
            return Ok(());
        };
        let page = self.ask(list.method()).await?;
        let is_same_era =
            |it: &&Rc<Subject>| it.revision.is_modern() == subject.revision.is_modern();
        match self.surveyed.iter().find(is_same_era).map(|it| it.inventory.of(list).end) {
            _ if !page.is_server_error() => {}
            Some(End::Unread) => {
                self.story.push(format!("{} The same happens to every client.", account(&page)));
                return Ok(());
            }
            Some(End::Refused) | None => {}
            Some(_) => return Err(Halt::outage(&page)),
        }
        if !page.result().ok_or_else(|| Halt::new(account(&page)))?[list.member()].is_array() {
            return Err(Halt::new(format!("The result of {} contains no list.", list.method())));
        }
        self.story.push(format!("Then {} is served.", list.method()));
        Ok(())
    }

    async fn require(&mut self, method: &str) -> Flow<Value> {
        let exchange = self.ask(method).await?;
        exchange.result().cloned().ok_or_else(|| Halt::new(account(&exchange)))
    }

    /// Waits as a client does, which sends no control to tell silence from a hang.
    async fn ask(&mut self, method: &str) -> Flow<Exchange> {
        let session = &mut self.session;
        let timeout = session.harness.settings.timeout;
        let (wait, mut retries) = (session.harness.timeouts.start() + timeout, 1..TRIES);
        loop {
            let seq = session.send(session.request(method, json!({})))?;
            session.pump(wait, |session| session.is_settled(seq)).await;
            let mut exchange = session.exchange(seq).cloned().expect("it was just sent");
            session.check_alive().map_err(|halt| match session.exit() {
                Some(exit) => {
                    Halt::new(format!("The server {} before it answered {method}.", exit.how))
                }
                None => halt,
            })?;
            if !exchange.is_settled() {
                exchange.ending = Some(Ending::TimedOut(timeout));
            }
            if !exchange.is_unavailable() {
                return Ok(exchange);
            }
            if retries.next().is_none() || !session.recover(seq).await? {
                return Err(Halt::outage(&exchange));
            }
        }
    }
}

fn account(exchange: &Exchange) -> String {
    let method = exchange.sent.method().unwrap_or_default();
    format!("Its {method} gets {}.", exchange.outcome_with_message())
}
