//! The report for a person at a terminal, and the plain text of findings.

mod entry;
mod layout;
mod page;
mod tables;

use self::page::Page;
use super::digest::{self, Digest, Entry, Trouble};
use crate::outcome::{Judged, Report};

/// One report, or several side by side, in colour: print it through `anstream`.
pub fn render(reports: &[Report], verbose: bool) -> String {
    let mut page = Page::coloured(verbose);
    match reports.iter().map(Digest::new).collect::<Vec<_>>().as_slice() {
        [digest] => page.report(digest),
        digests => page.comparison(digests),
    }
    page.text
}

/// Each finding in full, as plain text.
pub fn findings<'a>(rows: impl IntoIterator<Item = &'a Judged>) -> Vec<String> {
    digest::requirements(rows, false, None).iter().map(plain).collect()
}

/// A whole report as plain text.
pub fn uncoloured(report: &Report) -> String {
    Page::plain(|page| page.report(&Digest::new(report)))
}

pub(super) fn plain(entry: &Entry) -> String {
    Page::plain(|page| page.entry(entry))
}

pub(super) fn plain_exchange(entry: &Entry) -> String {
    Page::plain(|page| entry.exchange.iter().for_each(|turn| page.turn("", turn)))
}

pub(super) fn plain_trouble(digest: &Digest, trouble: &Trouble) -> String {
    Page::plain(|page| page.only_trouble(digest, trouble))
}
