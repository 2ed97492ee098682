//! Whether a principal can use what it is not meant to see.
//!
//! A leak of something declared `hidden` is one finding, principals.hidden. The rows on access control report what only
//! the server's own lists and refusals show to be restricted.

use std::rc::Rc;

use indexmap::IndexSet;
use serde_json::json;

use super::view::Topic;
use super::{Audit, Caller, HIDDEN};
use crate::client::{Callable, Draft, Flow, Session, required_arguments};
use crate::judge::{Evidence, Inventory, List, Listing, rests_on};
use crate::protocol::json::shorten;
use crate::trace::Exchange;

const CACHE: &str = "cache.access-control";
/// Of each kind, beside those declared hidden.
const MAX_UNLISTED: usize = 3;
const KINDS: [List; 3] = [List::Tools, List::Resources, List::Prompts];

/// Something that one principal has and another should not get.
struct Target<'a> {
    list: List,
    name: &'a str,
    declared: bool,
}

impl Target<'_> {
    fn row(&self) -> &'static str {
        match self.list {
            List::Tools => "tools.access-control",
            List::Prompts => CACHE,
            List::Resources | List::Templates => "resources.access-control",
        }
    }

    fn describe(&self) -> String {
        Topic::List(self.list).describe(self.name)
    }
}

/// The answers to one request: to the outsider, to the owner, and to the outsider again.
struct Attempts<'a> {
    before: &'a Exchange,
    owner: &'a Exchange,
    after: &'a Exchange,
}

/// One item that is refused does not make a row pass while a hidden one is served.
#[derive(Default)]
struct AccessRows {
    held: Vec<(&'static str, Evidence)>,
    leaking: Vec<&'static str>,
}

impl<'a> Audit<'a> {
    pub(super) async fn judge_access(&mut self, is_isolated: bool) -> Flow {
        let (mut hints, mut rows) = (IndexSet::new(), AccessRows::default());
        for (outsider, owner) in self.census.pairs() {
            let targets = self.targets(outsider, owner);
            if targets.is_empty() {
                continue;
            }
            self.connections.reset().await;
            let before = self.attempt(outsider, owner, &targets).await?;
            let owned = self.attempt(owner, owner, &targets).await?;
            let after = match self.connections.subject.is_http() {
                true => self.attempt(outsider, owner, &targets).await?,
                false => before.clone(),
            };
            for (at, target) in targets.iter().enumerate() {
                let (Some(before), Some(owner), Some(after)) =
                    (&before[at], &owned[at], &after[at])
                else {
                    let hint = self.how_to_try(target);
                    self.findings.needs_setup(target.row(), &hint);
                    hints.extend(target.declared.then_some(hint));
                    continue;
                };
                let got = Attempts { before, owner, after };
                self.judge_target(outsider, target, &got, is_isolated, &mut rows);
            }
        }
        for (id, evidence) in rows.held.iter().filter(|(id, _)| !rows.leaking.contains(id)) {
            self.findings.held(id, evidence);
        }
        if !hints.is_empty() {
            let hints = Vec::from_iter(hints).join(" ");
            let remark = format!("Something hidden was looked for, but not tried. {hints}");
            self.connections.harness.remark(remark);
        }
        for id in ["tools.access-control", "resources.access-control", CACHE] {
            let reason =
                "No principal lacks something that another can use; declare it with `hidden`.";
            self.findings.feature_unused(id, reason);
        }
        Ok(())
    }

    fn targets(&self, outsider: &'a Caller, owner: &'a Caller) -> Vec<Target<'a>> {
        let mut targets = Vec::new();
        for list in KINDS {
            let hidden = self.connections.hidden(outsider.principal, list);
            let named = hidden.iter().map(String::as_str).filter(|name| !name.contains('{'));
            targets.extend(named.map(|name| Target { list, name, declared: true }));
            let lacking = owner.own.differences(&outsider.own).filter_map(|place| {
                let name = match place.topic {
                    Topic::List(own) if *own == list => place.part,
                    Topic::Read(uri) if list == List::Resources => uri,
                    _ => return None,
                };
                (outsider.own.holds(place.topic, place.part) == Some(false)).then_some(name)
            });
            let undeclared = lacking.filter(|name| !hidden.iter().any(|known| known == name));
            let mut names: Vec<_> = undeclared.collect::<IndexSet<_>>().into_iter().collect();
            names.sort_by_key(|name| !self.may_run(list, name));
            targets.extend(names.into_iter().take(MAX_UNLISTED).map(|name| Target {
                list,
                name,
                declared: false,
            }));
        }
        targets
    }

    fn may_run(&self, list: List, name: &str) -> bool {
        let permissions = &self.connections.harness.settings.permissions;
        match list {
            List::Tools => permissions.allows_some_call(name),
            List::Prompts => permissions.allows_prompt(name),
            List::Resources | List::Templates => true,
        }
    }

    /// Tries each target as `caller`; `None` stands for one that may not be run.
    async fn attempt(
        &self,
        caller: &Caller,
        owner: &Caller,
        targets: &[Target<'_>],
    ) -> Flow<Vec<Option<Exchange>>> {
        let work = async |session: &mut Session| {
            let mut answers = Vec::new();
            for target in targets {
                let allowed = self.may_run(target.list, target.name);
                answers.push(
                    match allowed.then(|| request_for(session, owner, target)).flatten() {
                        Some(draft) => Some(session.ask(draft.slow()).await?),
                        None => None,
                    },
                );
            }
            Ok(answers)
        };
        self.connections.visit(caller.principal, work).await
    }

    fn how_to_try(&self, target: &Target) -> String {
        let (noun, name) = (target.list.noun(), shorten(target.name, 100));
        match self.may_run(target.list, target.name) {
            true => format!("No principal is shown the {noun} `{name}`, or it needs [[calls]]."),
            false => format!("Allow the {noun} `{name}` with --allow-{noun} {name}."),
        }
    }

    fn judge_target(
        &mut self,
        outsider: &Caller,
        target: &Target,
        got: &Attempts,
        is_isolated: bool,
        rows: &mut AccessRows,
    ) {
        let (who, what, row) =
            (self.connections.name(outsider.principal), target.describe(), target.row());
        let caller = self.as_caller(outsider).about(target.list, target.name);
        let shown = |exchange| caller.clone().and(Evidence::from(exchange));
        let (before, after) = (shown(got.before), shown(got.after));
        let all =
            before.clone().and(Evidence::remark("as another principal")).and(got.owner).and(after);
        let primed =
            format!("{who} is refused {what}, but gets it once another principal has used it");
        let is_modern = self.connections.subject.revision.is_modern();
        match (is_served(got.before), is_served(got.after)) {
            (false, false) if is_served(got.owner) && is_denied(got.before) => {
                let hidden = (target.declared && is_isolated).then_some(HIDDEN);
                rows.held
                    .extend([row, CACHE].into_iter().chain(hidden).map(|id| (id, all.clone())));
            }
            (false, false) => {
                self.findings.untested(row, format!("No principal could use {what}."))
            }
            (at_once, _) if target.declared => {
                let served = (format!("{what} is served to {who}"), before);
                let (detail, evidence) = if at_once { served } else { (primed, all) };
                self.findings.broke(HIDDEN, detail, evidence);
                rows.leaking.extend([row, CACHE]);
                [row, CACHE]
                    .into_iter()
                    .for_each(|id| self.findings.untested(id, rests_on(HIDDEN)));
            }
            (false, true) if is_denied(got.before) => {
                self.findings.broke(if is_modern { CACHE } else { row }, primed, all);
            }
            (true, _)
                if !(target.list == List::Resources
                    && outsider.inventory.may_fit_a_template(target.name)) =>
            {
                let detail = format!("{what} is listed only to others, yet served to {who}");
                self.findings.warn(row, detail, before);
            }
            _ => {}
        }
    }
}

/// A request with the simplest arguments that the item takes, as its owner is shown it.
fn request_for(session: &mut Session, owner: &Caller, target: &Target) -> Option<Draft> {
    let item = owner.inventory.of(target.list).find(target.name);
    if target.list == List::Tools {
        let mut inventory = Inventory::default();
        inventory.set(List::Tools, Listing { items: vec![item?.clone()], ..Listing::default() });
        session.update_subject(|subject| subject.inventory = Rc::new(inventory));
        return Some(Callable::named(session, target.name)?.draft(session));
    }
    let draft = session.use_item(target.list, target.name);
    let filled = item.map(required_arguments).unwrap_or_default();
    Some(if filled.is_empty() { draft } else { draft.param("arguments", filled) })
}

fn is_served(exchange: &Exchange) -> bool {
    exchange.succeeded() && *exchange.in_result("contents") != json!([])
}

/// Of an exchange that was not served: whether the server said no, rather than nothing or "not yet".
fn is_denied(exchange: &Exchange) -> bool {
    let by_status = matches!(exchange.status(), Some(400..500));
    by_status || exchange.error().is_some() || exchange.finished().is_some()
}
