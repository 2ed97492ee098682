//! Walking through the pages of a list.

use std::collections::HashSet;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Flow, Halt, Session};
use crate::client::Draft;
use crate::judge::{End, Evidence, List, Listing};

const MAX_PAGES: usize = 2_000;
const MAX_ITEMS: usize = 200_000;
const MAX_BYTES: usize = 32 << 20;
/// A list that is known to have no end is not followed far a second time.
const PAGES_OF_ENDLESS_LIST: usize = 3;

impl Session {
    pub async fn walk(&mut self, list: List) -> Flow<Listing> {
        self.walk_with(list, |draft| draft).await
    }

    /// Fetches every page, each with a request that `adjust` has changed.
    pub async fn walk_with(
        &mut self,
        list: List,
        adjust: impl Fn(Draft) -> Draft,
    ) -> Flow<Listing> {
        let mut listing = Listing::default();
        self.fill_pages(list, adjust, &mut listing).await.map(|()| listing)
    }

    /// Like [`Self::walk`], but if it cannot go on, returns the pages so far.
    pub async fn walk_as_far_as_possible(&mut self, list: List) -> (Listing, Option<Halt>) {
        let mut listing = Listing::default();
        let halt = self.fill_pages(list, |draft| draft, &mut listing).await.err();
        (Listing { end: if halt.is_some() { End::Unread } else { listing.end }, ..listing }, halt)
    }

    async fn fill_pages(
        &mut self,
        list: List,
        adjust: impl Fn(Draft) -> Draft,
        listing: &mut Listing,
    ) -> Flow {
        let endless = self.subject().inventory.of(list).end == End::Limit;
        let deadline = Instant::now() + 2 * self.harness.settings.timeout;
        let (mut followed, mut bytes) = (HashSet::new(), 0);
        let mut params = Value::Null;
        loop {
            let draft = adjust(self.request(list.method(), params));
            let page = self.ask(draft).await?;
            let cursor = listing.add_page(list, &page);
            bytes += page.body().map_or(0, |body| body.size);
            let pages_allowed = if endless { PAGES_OF_ENDLESS_LIST } else { MAX_PAGES };
            let too_much = listing.pages.len() >= pages_allowed
                || listing.items.len() > MAX_ITEMS
                || bytes > MAX_BYTES;
            listing.end = match &cursor {
                None if page.result().is_none() => End::Refused,
                None => End::Complete,
                Some(cursor) if !followed.insert(cursor.clone()) => End::Cycle,
                Some(_) if too_much || Instant::now() > deadline => End::Limit,
                Some(_) => End::NotWalked,
            };
            if listing.evidence.lines.is_empty() || listing.end != End::NotWalked {
                listing.evidence = std::mem::take(&mut listing.evidence).and(Evidence::from(&page));
            }
            match listing.end {
                End::NotWalked => params = json!({ "cursor": cursor }),
                End::Limit if !endless => {
                    let (method, pages) = (list.method(), listing.pages.len());
                    self.harness.remark(format!(
                        "A limit was hit: {method} had not ended after {pages} pages."
                    ));
                    return Ok(());
                }
                _ => return Ok(()),
            }
        }
    }
}
