//! The `spec` link of each requirement leads to its clause, in every revision.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use percent_encoding::percent_decode_str;

use crate::support::{Sandbox, rows};

const SITE: &str = "https://modelcontextprotocol.io/specification/";

/// Every link into the specification in a report on `revision`, without [`SITE`].
fn links(revision: &str) -> BTreeSet<String> {
    let (_, report) = Sandbox::new().report(["run", "--reference", "--revision", revision]);
    let links = rows(&report).filter_map(|row| row["spec"].as_str()?.strip_prefix(SITE));
    links.map(str::to_owned).collect()
}

#[test]
fn the_first_revision_has_its_own_page_on_messages() {
    let links = links("2024-11-05");
    for page in ["messages", "messages#responses", "messages#notifications"] {
        assert!(links.contains(&format!("2024-11-05/basic/{page}")), "{links:#?}");
    }
    assert!(!links.iter().any(|link| link.starts_with("2024-11-05/basic/index#")), "{links:#?}");
}

#[test]
#[ignore = "needs MCP_SPEC_DIR, the folder docs/specification of the specification's repository"]
fn every_link_leads_to_a_heading_of_the_specification() {
    let root = std::env::var("MCP_SPEC_DIR").expect("MCP_SPEC_DIR is set");
    // The site's rule for punctuation in an anchor is not documented, so only the words are compared.
    let words = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let is_alive = |link: &String| {
        let (page, anchor) = link.split_once('#').unwrap_or((link, ""));
        let anchor = words(&percent_decode_str(anchor).decode_utf8().unwrap());
        let read = |file: String| fs::read_to_string(Path::new(&root).join(file));
        let source = read(format!("{page}.mdx")).or_else(|_| read(format!("{page}/index.mdx")));
        let is_heading = |line: &str| line.starts_with('#') && words(line) == anchor;
        source.is_ok_and(|source| anchor.is_empty() || source.lines().any(is_heading))
    };
    let revisions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
    let (alive, dead): (Vec<_>, Vec<_>) = revisions.into_iter().flat_map(links).partition(is_alive);
    assert!(dead.is_empty() && !alive.is_empty(), "{dead:#?}");
}
