//! What a request says about itself must not change what the server offers.

use serde_json::json;

use super::features::lists::changes_by_itself;
use crate::client::{Flow, Session};
use crate::judge::End;
use crate::protocol::meta::CLIENT_INFO;

const REQUIREMENT: &str = "meta.client-info-no-behaviour";

/// Lists as another client; on a difference, as both twice over, since a list may also change by itself.
pub async fn compare_client_names(session: &mut Session) -> Flow {
    let subject = session.subject();
    let other = json!({"name": "another-client", "version": "9.9.9"});
    for list in subject.inventory.ending_in(End::Complete) {
        let renamed = async |session: &mut Session| {
            session.walk_with(list, |draft| draft.meta(CLIENT_INFO, other.clone())).await
        };
        let first = renamed(session).await?;
        if first.has_same_items(subject.inventory.of(list)) {
            session.findings().held(REQUIREMENT, first.evidence);
            continue;
        }
        let own = session.walk(list).await?;
        let steady = renamed(session).await?.has_same_items(&first)
            && session.walk(list).await?.has_same_items(&own);
        let method = list.method();
        if steady {
            let flaw = (!own.has_same_items(&first))
                .then(|| format!("{method} differs for a client with another name"));
            session.findings().check(REQUIREMENT, flaw, own.evidence.and(first.evidence));
        } else {
            session.findings().untested(REQUIREMENT, changes_by_itself(list));
        }
    }
    Ok(())
}
