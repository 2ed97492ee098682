//! Each script in `rules.txt` breaks the requirements in its heading, and no other.

use std::collections::BTreeSet;

use super::script::Script;
use crate::support::rows;

#[test]
fn a_few_lines_of_trace_break_each_rule_on_servers() {
    // All in one file, so that one start of `judge` is enough.
    let (mut script, mut headings) = (Script::default(), Vec::new());
    for line in include_str!("rules.txt").lines() {
        match line.strip_prefix("# ") {
            Some(ids) => headings.push((script.entries.len() as u64 + 2, ids)),
            None => line.split(" | ").for_each(|line| script.add(line)),
        }
    }
    let (output, report) = super::judge(script.text());
    output.exits(1);
    let mut found = BTreeSet::new();
    for event in report["conversation"]["events"].as_array().unwrap() {
        let (_, heading) =
            headings.iter().rfind(|it| Some(it.0) <= event["line"].as_u64()).unwrap();
        for finding in event["findings"].as_array().unwrap() {
            let row = rows(&report).find(|row| row["id"] == finding["id"]).unwrap();
            found.extend(
                (row["party"] == "server").then(|| (*heading, row["id"].as_str().unwrap())),
            );
        }
    }
    let expected: BTreeSet<_> =
        headings.iter().flat_map(|(_, ids)| ids.split(' ').map(|id| (*ids, id))).collect();
    let (missed, added): (Vec<_>, Vec<_>) =
        (expected.difference(&found).collect(), found.difference(&expected).collect());
    assert!(missed.is_empty() && added.is_empty(), "missed {missed:?}\nadded {added:?}");
}
