//! Compares what the server shows and serves to each configured principal.

mod access;
mod census;
mod claims;
mod completions;
mod isolation;
mod view;
mod visit;

use self::census::{Caller, PrincipalViews};
use self::view::{Seen, Topic};
use self::visit::Connections;
use crate::client::{Findings, Flow, Halt, Session};
use crate::judge::{Evidence, List, rests_on};
use crate::protocol::json::shorten;

const SCOPE: &str = "cache.scope-truthful";
const HIDDEN: &str = "principals.hidden";

/// What the checks share.
struct Audit<'a> {
    connections: &'a Connections,
    census: &'a PrincipalViews,
    findings: &'a mut Findings,
}

pub async fn compare(session: &mut Session) -> Flow {
    check_credentials_differ(session)?;
    let connections = Connections::new(session);
    // Some servers allow one process at a time.
    session.close().await;
    let outcome = audit(&connections, session.findings()).await;
    connections.close(session.findings()).await;
    outcome
}

/// Principals that the server cannot tell apart would pass everything.
fn check_credentials_differ(session: &Session) -> Flow {
    let principals = &session.harness.settings.principals;
    let (setting, alike) = match session.is_http() {
        true => (
            "`headers` or `oauth`",
            (1..principals.len()).all(|it| session.credentials(it) == session.credentials(0)),
        ),
        false => ("`env`", principals.iter().all(|one| one.env == principals[0].env)),
    };
    let reason = format!("Give each principal {setting} of its own in mcp-conform.toml.");
    if alike { Err(Halt::needs_setup(reason)) } else { Ok(()) }
}

async fn audit(connections: &Connections, findings: &mut Findings) -> Flow {
    let census = PrincipalViews::take(connections).await?;
    if let Some(halt) = &census.absence {
        connections.harness.remark(format!("A principal was left out. {}", halt.reason));
    }
    if connections.harness.views.borrow().is_empty() {
        connections.harness.views.replace(census.views(connections));
    }
    let mut audit = Audit { connections, census: &census, findings };
    audit.judge_scopes();
    let is_isolated = audit.judge_isolation().await?;
    audit.judge_hidden_lists(is_isolated);
    audit.judge_claims().await?;
    audit.judge_access(is_isolated).await?;
    audit.judge_completions().await
}

impl<'a> Audit<'a> {
    /// The exchange on a topic, under the name of the principal who had it.
    fn shown(&self, caller: &Caller, topic: &Topic) -> Evidence {
        self.as_caller(caller).and(caller.own.evidence(topic))
    }

    fn as_caller(&self, caller: &Caller) -> Evidence {
        Evidence::remark(format!("as {}", self.connections.name(caller.principal)))
    }

    fn judge_scopes(&mut self) {
        for (one, other) in self.census.pairs() {
            let leaks = one.own.differences(&other.own).filter(|place| {
                let is_public = |it: &Seen| it.public || it.on_public_pages.contains(place.part);
                one.own.steady(place.topic, is_public) == Some(true)
            });
            let [name, other_name] =
                [one, other].map(|caller| self.connections.name(caller.principal));
            let mut leaks: Vec<_> = leaks.collect();
            leaks.dedup_by_key(|place| place.topic);
            let shown =
                |audit: &Self, topic| audit.shown(one, topic).and(audit.shown(other, topic));
            for place in &leaks {
                let (what, evidence) =
                    (place.describe(), place.topic.blame(shown(self, place.topic)));
                let flaw = format!(
                    "the result for {name} is marked public, but differs from that for \
                     {other_name} in {what}"
                );
                self.findings.broke(SCOPE, flaw, evidence);
            }
            let is_compared = leaks.is_empty() && one.own.has_steady_topic();
            if let Some(topic) = one.own.topics().next().filter(|_| is_compared) {
                self.findings.held(SCOPE, shown(self, topic));
            }
        }
        self.findings.untested(
            SCOPE,
            "Every result changes from one request to the next, so none can be compared.",
        );
    }

    /// What another caller's cached view lists is that one finding, so only a caller's own view counts here.
    fn judge_hidden_lists(&mut self, is_isolated: bool) {
        let mut reason =
            "Declare what a principal must not see with `hidden` in mcp-conform.toml.".to_owned();
        for (caller, list, name) in self.declared_hidden() {
            let topic = Topic::List(list);
            let lists = |caller: &Caller| caller.own.holds(&topic, name);
            let mut listings = caller.own.0.iter().filter_map(|view| view.get(&topic));
            if let Some(seen) = listings.find(|seen| seen.parts.contains_key(name)) {
                let who = self.connections.name(caller.principal);
                let detail = format!("{} is listed to {who}", topic.describe(name));
                // A long page is folded, and the item may be on one that is not shown.
                let item = caller.inventory.of(list).find(name).map_or(name, |item| &item.text);
                let item = Evidence::remark(format!("the list contains {}", shorten(item, 200)));
                let evidence = self.as_caller(caller).and(&seen.evidence).and(item);
                self.findings.broke(HIDDEN, detail, evidence.about(list, name));
            } else if !is_isolated {
                reason = rests_on("principals.isolated");
            } else if lists(caller).is_some() && self.is_listed_to_others(caller, list, name) {
                self.findings.held(HIDDEN, self.shown(caller, &topic));
            } else {
                reason =
                    "An item in `hidden` is listed to no principal; check its spelling.".to_owned();
            }
        }
        self.findings.needs_setup(HIDDEN, reason);
    }

    fn is_listed_to_others(&self, caller: &Caller, list: List, name: &str) -> bool {
        let topic = Topic::List(list);
        self.census.others(caller).any(|other| other.own.holds(&topic, name) == Some(true))
    }

    fn declared_hidden(&self) -> Vec<(&'a Caller, List, &'a str)> {
        let mut all = Vec::new();
        for caller in &self.census.callers {
            for list in List::ALL {
                let names = self.connections.hidden(caller.principal, list);
                all.extend(names.iter().map(|name| (caller, list, name.as_str())));
            }
        }
        all
    }
}
