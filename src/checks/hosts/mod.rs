//! Checks each listed tool against the rules in `suites/host.yaml`.

mod places;
mod search;
#[cfg(test)]
mod tests;

use self::search::Tool;
use super::features::require_served;
use crate::catalog::Finds;
use crate::client::{Flow, Session};
use crate::judge::{Evidence, List};
use crate::protocol::json::quoted;
use crate::trace::abridge;

const PLACES_SHOWN: usize = 3;

pub async fn inspect(session: &mut Session) -> Flow {
    require_served(session, List::Tools)?;
    let (subject, harness) = (session.subject(), session.harness.clone());
    let requirements = harness.catalog.get().into_iter().flat_map(|it| it.requirements.values());
    let mut rules: Vec<_> = requirements
        .filter_map(|it| Some((&it.id, &it.host_rule.as_ref()?.finds, false)))
        .collect();
    let (listing, findings) = (subject.inventory.of(List::Tools), session.findings());
    for item in &listing.items {
        let json = item.json();
        let tool = Tool::new(&json);
        for (id, finds, applied) in &mut rules {
            let Some(found) = tool.search(finds) else { continue };
            *applied = true;
            if !found.is_empty() {
                let evidence = Evidence::remark(format!("tools/list has {}", abridge(&json)))
                    .about(List::Tools, &item.name);
                let name = quoted(&item.name);
                findings.broke(id, format!("the tool {name} has {}", listed(found)), evidence);
            }
        }
    }
    for (id, finds, applied) in rules {
        match (applied, finds) {
            (true, _) => findings.held(id, &listing.evidence),
            (false, Finds::OutputFormat) => {}
            (false, _) => findings.skip(id, "The server lists no tool that this applies to."),
        }
    }
    Ok(())
}

fn listed(mut found: Vec<String>) -> String {
    let more = found.split_off(found.len().min(PLACES_SHOWN)).len();
    found.extend((more > 0).then(|| format!("{more} more like these")));
    found.join(", and ")
}
