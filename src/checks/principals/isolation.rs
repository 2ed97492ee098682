//! Whether one principal's view reaches another through a shared server.

use serde_json::Value;

use super::view::Topic;
use super::{Audit, Caller};
use crate::client::{Draft, Flow, Session};
use crate::judge::{Evidence, List};
use crate::trace::Exchange;

const ISOLATED: &str = "principals.isolated";
/// Requests of each caller that are in flight together.
const AT_ONCE: usize = 3;

type Leak = (String, Evidence);

impl Audit<'_> {
    /// Tells whether no leak was found.
    pub(super) async fn judge_isolation(&mut self) -> Flow<bool> {
        if !self.connections.subject.is_http() {
            return Ok(true);
        }
        let mut leaks = match self.connections.restarts() {
            true => self.leaks_to_later_callers(),
            false => Vec::from_iter(self.same_list_despite_hidden()),
        };
        if leaks.is_empty() && self.connections.subject.revision.is_modern() {
            leaks.extend(self.leak_while_mingling().await?);
        }
        if !leaks.is_empty() {
            for (detail, evidence) in leaks {
                self.findings.broke(ISOLATED, detail, evidence);
            }
            return Ok(false);
        }
        let is_telling = |caller: &Caller, topic: &Topic, part: &str| match topic {
            _ if self.connections.restarts() => true,
            Topic::List(list) => {
                self.connections.hidden(caller.principal, *list).contains(&part.into())
            }
            _ => false,
        };
        let apart = self.census.pairs().find_map(|(one, other)| {
            let place =
                one.own.differences(&other.own).find(|at| is_telling(one, at.topic, at.part))?;
            Some(self.shown(other, place.topic).and(self.shown(one, place.topic)))
        });
        match (apart, self.connections.restarts()) {
            (Some(evidence), _) => self.findings.held(ISOLATED, evidence),
            (None, true) => self.findings.needs_setup(
                ISOLATED,
                "All principals get the same results; configure two whose permissions differ.",
            ),
            (None, false) => self.findings.untested(
                ISOLATED,
                "On a running server, a shared cache cannot be told from equal \
                 permissions. Give the server's command so that we can restart it, or \
                 set `hidden`.",
            ),
        }
        Ok(true)
    }

    fn leaks_to_later_callers(&self) -> Vec<Leak> {
        let mut leaks = Vec::new();
        for (caller, lender) in self.census.pairs() {
            for later in &caller.later {
                let places = later.differences(&caller.own).filter(|place| {
                    // A read that is no longer refused is a matter of access control.
                    let refused = matches!(place.topic, Topic::Read(_))
                        && caller.own.holds(place.topic, place.part) == Some(false);
                    !refused && later.borrows(&caller.own, &lender.own, place)
                });
                let mut places: Vec<_> = places.collect();
                places.dedup_by_key(|place| place.topic);
                let [name, first] =
                    [caller, lender].map(|one| self.connections.name(one.principal));
                leaks.extend(places.iter().map(|place| {
                    let what = place.describe();
                    let detail =
                        format!("after {first} has asked, {name} gets {first}'s version of {what}");
                    let afterwards =
                        Evidence::remark(format!("as {name}, after the server has served {first}"));
                    let evidence = self.shown(caller, place.topic).and(afterwards);
                    (detail, place.topic.blame(evidence.and(later.evidence(place.topic))))
                }));
            }
        }
        leaks
    }

    /// Without a restart, a list that was cached cannot be told from one that is never filtered.
    fn same_list_despite_hidden(&self) -> Option<Leak> {
        self.declared_hidden().into_iter().find_map(|(caller, list, name)| {
            let topic = Topic::List(list);
            caller.own.holds(&topic, name).filter(|listed| *listed)?;
            let entitled = |other: &&Caller| {
                !self.connections.hidden(other.principal, list).contains(&name.into())
            };
            let lender = self.census.others(caller).filter(entitled).find(|other| {
                caller.own.differences(&other.own).all(|place| *place.topic != topic)
            })?;
            let [name, first] = [caller, lender].map(|one| self.connections.name(one.principal));
            let detail = format!(
                "{name} gets the same {} as {first}, including hidden items",
                list.method()
            );
            Some((detail, self.shown(lender, &topic).and(self.shown(caller, &topic))))
        })
    }

    /// Behind a proxy, callers share connections and overlap. A leak counts if it shows twice.
    async fn leak_while_mingling(&self) -> Flow<Option<Leak>> {
        let mingle = async |session: &mut Session| {
            for list in List::ALL.into_iter().filter(|list| self.connections.subject.offers(*list))
            {
                if self.mingle(session, list).await?.is_some()
                    && let Some(leak) = self.mingle(session, list).await?
                {
                    return Ok(Some(leak));
                }
            }
            Ok(None)
        };
        self.connections.visit(0, mingle).await
    }

    async fn mingle(&self, session: &mut Session, list: List) -> Flow<Option<Leak>> {
        let callers = &self.census.callers;
        let draft = |session: &mut Session, caller: &Caller| Draft {
            principal: Some(caller.principal),
            ..session.request(list.method(), Value::Null)
        };
        for caller in callers.iter().chain(callers) {
            let draft = draft(session, caller);
            let page = session.ask(draft).await?;
            if let Some(leak) = self.foreign_item(caller, list, &page, "on a shared connection") {
                return Ok(Some(leak));
            }
        }
        let mut seqs = Vec::new();
        for caller in callers.iter().cycle().take(AT_ONCE * callers.len()) {
            let draft = draft(session, caller);
            seqs.push((caller, session.send(draft)?));
        }
        let mut leak = None;
        for (caller, seq) in seqs {
            let page = session.answer(seq).await?;
            leak =
                leak.or_else(|| self.foreign_item(caller, list, &page, "while both ask at once"));
        }
        Ok(leak)
    }

    fn foreign_item(
        &self,
        caller: &Caller,
        list: List,
        page: &Exchange,
        when: &str,
    ) -> Option<Leak> {
        let (topic, items) = (Topic::List(list), page.result()?[list.member()].as_array()?);
        let name = items.iter().filter_map(|item| item[list.key()].as_str()).find(|name| {
            caller.own.holds(&topic, name) == Some(false)
                && self.is_listed_to_others(caller, list, name)
        })?;
        let who = self.connections.name(caller.principal);
        let detail = format!(
            "{who} is shown {} that belongs to another principal, {when}",
            topic.describe(name)
        );
        Some((detail, self.shown(caller, &topic).and(Evidence::remark(when)).and(page)))
    }
}
