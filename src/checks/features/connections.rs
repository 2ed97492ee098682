//! Whether a list is the same on every connection, whatever that connection has carried.
//!
//! A list may change at any time, so a difference counts only if it can be seen again.

use std::collections::BTreeSet;
use std::mem;

use serde_json::Value;

use super::answered;
use super::lists::{changes_by_itself, second_page, skip_without_pages};
use crate::client::{Flow, Session};
use crate::judge::{End, Evidence, List, Listing, Mark};
use crate::protocol::json::quoted;

const AFFINITY: &str = "meta.no-connection-affinity";
const ORDER: &str = "tools.list-order";
const INDEPENDENT: &str = ".list-connection-independent";
const NO_SIDE_EFFECTS: &str = ".list-no-side-effects";

pub type Views = Vec<(List, Listing)>;

/// Each list that has an end, as the session sees it now.
pub async fn views(session: &mut Session) -> Flow<Views> {
    let (subject, mut views) = (session.subject(), Vec::new());
    for list in subject.inventory.ending_in(End::Complete) {
        views.push((list, session.walk(list).await?));
    }
    views.retain(|(_, listing)| listing.end == End::Complete);
    Ok(views)
}

/// Two connections. On stdio the second takes the place of the first, since a server may allow one process only.
struct Pair<'a> {
    session: &'a mut Session,
    beside: Option<Session>,
}

impl<'a> Pair<'a> {
    async fn open(session: &'a mut Session) -> Flow<Self> {
        if !session.is_http() {
            session.reopen(0).await?;
            return Ok(Self { session, beside: None });
        }
        let mut beside = Session::open(&session.harness, session.subject(), 0).await?;
        beside.findings().owner = session.findings().owner;
        Ok(Self { session, beside: Some(beside) })
    }

    fn second(&mut self) -> &mut Session {
        self.beside.as_mut().unwrap_or(self.session)
    }

    async fn close(self) {
        if let Some(mut beside) = self.beside {
            beside.close().await;
            self.session.findings().absorb(mem::take(beside.findings()));
        }
    }

    /// Whether both connections, asked in an irregular turn, go on showing what they showed.
    async fn is_steady(&mut self, list: List, ours: &Listing, theirs: &Listing) -> Flow<bool> {
        for is_second in [true, false, false, true] {
            let steady = match (is_second, &self.beside) {
                (true, _) => self.second().walk(list).await?.has_same_items(theirs),
                (false, Some(_)) => self.session.walk(list).await?.has_same_items(ours),
                (false, None) => true,
            };
            if !steady {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Records that the connections differ, unless the list turns out to change by itself.
    async fn blame(&mut self, rule: &str, list: List, ours: &Listing, theirs: &Listing) -> Flow {
        let id = format!("{}{rule}", list.area());
        if theirs.end != End::Complete {
            let reason = format!("{} could not be read to its end a second time.", list.method());
            self.session.findings().untested(&id, reason);
            return Ok(());
        }
        if !self.is_steady(list, ours, theirs).await? {
            self.session.findings().untested(&id, changes_by_itself(list));
            return Ok(());
        }
        let (mark, other) = if self.beside.is_some() {
            (Mark::Broken, "connection")
        } else {
            (Mark::Warn, "process")
        };
        let since = if rule == NO_SIDE_EFFECTS { " changed after other requests, and" } else { "" };
        let detail = format!(
            "{}{since} differs on another {other}: {}",
            list.method(),
            difference(ours, theirs)
        );
        self.session.findings().record(&id, mark, || (detail, both(ours, theirs)));
        Ok(())
    }

    async fn compare(&mut self, ours: &Views, cursors: Vec<(List, Value)>) -> Flow {
        for (list, params) in cursors {
            let page = answered(self.second().call(list.method(), params).await?)?;
            let flaw = page.result().is_none().then(|| {
                format!(
                    "a cursor of {} got {} on another connection",
                    list.method(),
                    page.outcome()
                )
            });
            self.session.findings().check(AFFINITY, flaw, &page);
        }
        for (list, ours) in ours {
            let theirs = self.second().walk(*list).await?;
            if *list == List::Tools {
                check_order(self.session, &theirs);
            }
            self.compare_list(*list, ours, &theirs).await?;
        }
        Ok(())
    }

    async fn compare_list(&mut self, list: List, ours: &Listing, theirs: &Listing) -> Flow {
        let subject = self.session.subject();
        let at_first = subject.inventory.of(list);
        if theirs.end != End::Complete {
            return self.blame(INDEPENDENT, list, ours, theirs).await;
        } else if self.beside.is_some() {
            if !ours.has_same_items(theirs) {
                let rule =
                    if theirs.has_same_items(at_first) { NO_SIDE_EFFECTS } else { INDEPENDENT };
                return self.blame(rule, list, ours, theirs).await;
            }
        } else if !theirs.has_same_names(ours) && !theirs.has_same_names(at_first) {
            // The first process is gone, so only a third tells a difference from a change in between.
            self.session.reopen(0).await?;
            let third = self.session.walk(list).await?;
            if !third.has_same_names(theirs) {
                return self.blame(INDEPENDENT, list, theirs, &third).await;
            }
        }
        self.session.findings().held(&format!("{}{INDEPENDENT}", list.area()), both(ours, theirs));
        Ok(())
    }

    async fn compare_changed(&mut self, changed: &Views) -> Flow {
        for (list, ours) in changed {
            let theirs = self.second().walk(*list).await?;
            if theirs.end == End::Complete && ours.has_same_names(&theirs) {
                let id = format!("{}{NO_SIDE_EFFECTS}", list.area());
                self.session.findings().held(&id, both(ours, &theirs));
            } else {
                self.blame(NO_SIDE_EFFECTS, *list, ours, &theirs).await?;
            }
        }
        Ok(())
    }
}

pub async fn compare(session: &mut Session) -> Flow {
    skip_without_pages(session, AFFINITY);
    match session.subject().inventory.of(List::Tools).end {
        End::Complete => session.findings().skip(ORDER, "The server lists fewer than two tools."),
        _ => session.findings().untested(ORDER, "The list of tools could not be read to its end."),
    }
    let (ours, mut cursors) = (views(session).await?, Vec::new());
    for (list, listing) in &ours {
        if *list == List::Tools {
            let again = session.walk(*list).await?;
            [listing, &again].into_iter().for_each(|listing| check_order(session, listing));
        }
        if listing.pages.len() > 1 {
            cursors.extend(second_page(session, *list).await?.map(|params| (*list, params)));
        }
    }
    if ours.is_empty() {
        return Ok(());
    }
    let mut pair = Pair::open(session).await?;
    let compared = pair.compare(&ours, cursors).await;
    pair.close().await;
    compared
}

/// After real calls: a list that is no longer as `before`, or as at first, must have changed for everyone.
pub async fn check_side_effects(session: &mut Session, before: Views) -> Flow {
    let (subject, mut changed) = (session.subject(), Vec::new());
    for (list, before) in before {
        let (after, id) = (session.walk(list).await?, format!("{}{NO_SIDE_EFFECTS}", list.area()));
        let is_as_before = before.has_same_names(&after);
        if is_as_before && subject.inventory.of(list).has_same_names(&after) {
            session.findings().held(&id, after.evidence);
        } else if is_as_before && !session.is_http() {
            // A new process cannot tell the effect of an earlier call from items that load late.
            let reason =
                "The list of tools had changed before the calls; run with --only tools/calls.";
            session.findings().untested(&id, reason);
        } else if after.end == End::Complete && after.has_same_names(&session.walk(list).await?) {
            changed.push((list, after));
        } else {
            session.findings().untested(&id, changes_by_itself(list));
        }
    }
    if changed.is_empty() {
        return Ok(());
    }
    let mut pair = Pair::open(session).await?;
    let compared = pair.compare_changed(&changed).await;
    pair.close().await;
    compared
}

fn check_order(session: &mut Session, now: &Listing) {
    let subject = session.subject();
    let at_first = subject.inventory.of(List::Tools);
    if !now.has_same_items(at_first) {
        session.findings().untested(ORDER, changes_by_itself(List::Tools));
    } else if now.items.len() > 1 {
        let moved = at_first.names().zip(now.names()).position(|(then, now)| then != now);
        let flaw = moved.map(|at| {
            format!("the same tools came in a different order, starting at position {}", at + 1)
        });
        session.findings().check(ORDER, flaw, both(at_first, now));
    }
}

fn difference(ours: &Listing, theirs: &Listing) -> String {
    let [ours, theirs] =
        [ours, theirs].map(|listing| listing.items.iter().collect::<BTreeSet<_>>());
    let odd = ours.symmetric_difference(&theirs).next();
    odd.map_or("an item is repeated".to_owned(), |item| format!("see {}", quoted(&item.name)))
}

fn both(one: &Listing, other: &Listing) -> Evidence {
    one.evidence.clone().and(&other.evidence)
}
