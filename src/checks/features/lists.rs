//! Whether each list is served as it is declared, and whether its pages hang together.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{answered, expect_error, require_capabilities, require_served};
use crate::client::{Flow, Halt, Session};
use crate::judge::{End, Evidence, List, Listing, Mark, rests_on};
use crate::protocol::json::quoted;
use crate::protocol::{code, json};
use crate::trace::Exchange;

const UNDECLARED: &str = "jsonrpc.undeclared-feature";
const ENDS: &str = "hazard.cursor-never-ends";
const STABLE: &str = "pagination.stable-cursors";
const SAME_SCOPE: &str = "cache.scope-same-across-pages";
/// Clients give up long before this, whether or not the list has an end.
const HOPELESS_PAGES: usize = 1_000;

/// `with` is the capability: tools, resources or prompts.
pub async fn declaration(session: &mut Session, with: &Value) -> Flow {
    let lists: Vec<_> = List::ALL.into_iter().filter(|list| with == list.area()).collect();
    let list =
        *lists.first().ok_or_else(|| Halt::new("Give it `with: tools`, resources or prompts."))?;
    require_capabilities(session)?;
    if session.subject().offers(list) {
        session.findings().skip(UNDECLARED, "The server declares every feature.");
        return declared(session, list).await;
    }
    for list in lists {
        undeclared(session, list).await?;
    }
    Ok(())
}

/// `with` is the method of a list, without which the steps that follow would prove nothing.
pub async fn require(session: &mut Session, with: &Value) -> Flow {
    let missing = || Halt::new("Give it `with: tools/list` or the like.");
    require_served(session, List::of_method(with.as_str()).ok_or_else(missing)?)
}

/// Like [`first_page`], and keeps the run from passing if the list could not be read.
async fn required_page(session: &mut Session, list: List) -> Flow<(Option<String>, Evidence)> {
    let area = list.area();
    let first = first_page(session, list).await;
    if let Some(reason) = &session.subject().inventory.of(list).unread_because
        && !matches!(first, Ok((Some(_), _)))
    {
        // So much rests on a list that a run without it must not pass.
        session.harness.cut_short.set(true);
        session.harness.remark(format!(
            "The {area} were not all judged, because {} could not be read to its end. \
             {reason} To leave them out, add --skip '{area}/*'.",
            list.method()
        ));
    }
    first
}

async fn declared(session: &mut Session, list: List) -> Flow {
    let area = list.area();
    let id = format!("{area}.list-answered");
    let (flaw, evidence) = required_page(session, list).await?;
    if let Some(flaw) = flaw {
        // The legacy texts take the answer for granted, with no MUST.
        let mark = if session.revision().is_modern() { Mark::Broken } else { Mark::Warn };
        session.findings().record(&id, mark, || (flaw, evidence));
        return Err(Halt::new(rests_on(&id)));
    }
    session.findings().held(&id, &evidence);
    session.findings().held(&format!("{area}.capability-declared"), evidence);
    if list == List::Resources {
        let (flaw, evidence) = required_page(session, List::Templates).await?;
        session.findings().check("hazard.templates-not-served", flaw, evidence);
    }
    Ok(())
}

/// What is wrong if a declared list is not served, at a second try either.
async fn first_page(session: &mut Session, list: List) -> Flow<(Option<String>, Evidence)> {
    let (subject, method) = (session.subject(), list.method());
    let listing = subject.inventory.of(list);
    if !listing.pages.is_empty() {
        return Ok((None, listing.evidence.clone()));
    }
    let again = answered(session.call(method, Value::Null).await?)?;
    if again.error_code() == Some(code::UNSUPPORTED_VERSION) {
        return Err(Halt::new(
            "The server refuses a revision that it says it supports; fix that first.",
        ));
    }
    let flaw = format!("{} is declared, but {method} got {}", list.area(), again.outcome());
    Ok((again.result().is_none().then_some(flaw), Evidence::from(&again)))
}

async fn undeclared(session: &mut Session, list: List) -> Flow {
    let (area, method) = (list.area(), list.method());
    let id = format!("{area}.capability-declared");
    let page = answered(session.call(method, Value::Null).await?)?;
    if page.in_result(list.member()).get(0).is_some() {
        let detail = format!("{method} lists a {}, but {area} is not declared", list.noun());
        session.findings().broke(&id, detail, &page);
    } else {
        session.findings().skip(&id, format!("The server has no {area}."));
        expect_error(session, UNDECLARED, code::METHOD_NOT_FOUND, &page);
    }
    Ok(())
}

pub async fn pages(session: &mut Session) -> Flow {
    let subject = session.subject();
    for id in [STABLE, SAME_SCOPE] {
        skip_without_pages(session, id);
    }
    for list in List::ALL {
        let listing = subject.inventory.of(list);
        ending(session, list, listing);
        same_scope(session, list, listing);
        let has_cursor = listing.pages.first().is_some_and(|page| page.next_cursor.is_some());
        match listing.end {
            End::Refused | End::Unread if has_cursor => walk_again(session, list).await?,
            End::Complete | End::Limit if has_cursor => redeem_twice(session, list).await?,
            _ => {}
        }
    }
    Ok(())
}

/// What stands for `id` unless some list turns out to have a second page.
pub fn skip_without_pages(session: &mut Session, id: &str) {
    match session.subject().inventory.unread_because() {
        Some(reason) => session.findings().untested(id, reason),
        None => session.findings().skip(id, "No list has more than one page."),
    }
}

fn ending(session: &mut Session, list: List, listing: &Listing) {
    let (method, pages) = (list.method(), listing.pages.len());
    let flaw = match listing.end {
        End::NotWalked | End::Refused | End::Unread => return,
        End::Complete => None,
        End::Cycle => {
            Some(format!("page {pages} of {method} repeats the cursor of an earlier page"))
        }
        End::Limit if pages >= HOPELESS_PAGES || has_run_dry(listing) => {
            Some(format!("{method} still had a next cursor after {pages} pages"))
        }
        End::Limit => {
            let reason = format!("{method} was still returning new items when we stopped.");
            return session.findings().untested(ENDS, reason);
        }
    };
    session.findings().check(ENDS, flaw, &listing.evidence);
}

/// Whether the later half of the pages brought nothing new.
fn has_run_dry(listing: &Listing) -> bool {
    let earlier_pages = &listing.pages[..listing.pages.len() / 2];
    let (earlier, later) =
        listing.items.split_at(earlier_pages.iter().map(|page| page.items).sum());
    let seen: HashSet<_> = earlier.iter().map(|item| &item.name).collect();
    !earlier_pages.is_empty() && later.iter().all(|item| seen.contains(&item.name))
}

fn same_scope(session: &mut Session, list: List, listing: &Listing) {
    let scopes: Vec<_> =
        listing.pages.iter().filter_map(|page| page.cache_scope.as_deref()).collect();
    if let [first, rest @ ..] = &scopes[..]
        && !rest.is_empty()
    {
        let flaw = rest.iter().find(|scope| *scope != first).map(|other| {
            format!(
                "the cacheScope of {} is {} on the first page and {} on a later one",
                list.method(),
                quoted(first),
                quoted(other)
            )
        });
        session.findings().check(SAME_SCOPE, flaw, &listing.evidence);
    }
}

/// The `params` for the second page, from a first page fetched just now.
pub async fn second_page(session: &mut Session, list: List) -> Flow<Option<Value>> {
    let first = session.call(list.method(), Value::Null).await?;
    let cursor = first.in_result("nextCursor").as_str();
    Ok(cursor.map(|cursor| json!({ "cursor": cursor })))
}

/// A cursor may lapse when its list changes, so a refusal must show twice.
async fn walk_again(session: &mut Session, list: List) -> Flow {
    let listing = session.walk(list).await?;
    if listing.end != End::Refused || listing.pages.is_empty() {
        return redeem_twice(session, list).await;
    }
    let (method, page) = (list.method(), listing.pages.len() + 1);
    let detail = format!("{method} refused the cursor that it had just given for page {page}");
    session.findings().broke(STABLE, detail, listing.evidence);
    Ok(())
}

async fn redeem_twice(session: &mut Session, list: List) -> Flow {
    let method = list.method();
    let Some(params) = second_page(session, list).await? else { return Ok(()) };
    let once = answered(session.call(method, params.clone()).await?)?;
    let twice = answered(session.call(method, params).await?)?;
    let flaw = match (names_in(&once, list), names_in(&twice, list)) {
        (None, _) => Some(format!("{method} refused a cursor that it had just given")),
        (_, None) => Some(format!("{method} refused a cursor when it was used again")),
        (first, second) if first == second => None,
        _ if session.walk(list).await?.has_same_names(session.subject().inventory.of(list)) => {
            Some(format!("one cursor led to two different pages of {method}"))
        }
        _ => {
            session.findings().untested(STABLE, changes_by_itself(list));
            return Ok(());
        }
    };
    session.findings().check(STABLE, flaw, [&once, &twice]);
    Ok(())
}

fn names_in(page: &Exchange, list: List) -> Option<HashSet<&str>> {
    let items = json::items(&page.result()?[list.member()]).iter();
    Some(items.filter_map(|item| item[list.key()].as_str()).collect())
}

pub fn changes_by_itself(list: List) -> String {
    format!("{} changes from one request to the next, so nothing can be compared.", list.method())
}
