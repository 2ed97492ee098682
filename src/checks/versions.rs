//! Whether the server says the same about its versions wherever it names them.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::client::{Flow, MADE_UP_VERSION, Session};
use crate::judge::End;
use crate::protocol::json::shorten;
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::protocol::{Revision, code, json};

const REQUIREMENT: &str = "discover.versions-truthful";
const MAX_TRIED: usize = 4;

pub async fn compare(session: &mut Session) -> Flow {
    let subject = session.subject();
    let listed = modern_versions(&subject.introduction["supportedVersions"]);
    // We cannot speak a revision that we do not know, but -32022 is plain in any of them.
    for version in
        listed.iter().filter(|version| **version != subject.revision.as_str()).take(MAX_TRIED)
    {
        let draft =
            session.request("server/discover", Value::Null).meta(PROTOCOL_VERSION, *version);
        let exchange = session.ask(draft).await?;
        if exchange.error_code() == Some(code::UNSUPPORTED_VERSION) {
            let flaw = format!(
                "server/discover lists {}, which is refused with -32022",
                shorten(version, 40)
            );
            session.findings().broke(REQUIREMENT, flaw, &exchange);
        }
    }
    if let Some(list) = subject.inventory.ending_in(End::Refused).next() {
        let exchange = session.call(list.method(), Value::Null).await?;
        if exchange.error_code() == Some(code::UNSUPPORTED_VERSION) {
            let flaw = format!(
                "server/discover lists {}, in which {} is refused",
                subject.revision,
                list.method()
            );
            session.findings().broke(REQUIREMENT, flaw, &exchange);
        }
    }
    let refusal = session.ask(session.control().meta(PROTOCOL_VERSION, MADE_UP_VERSION)).await?;
    let offered = refusal
        .error()
        .map(|error| modern_versions(&error["data"]["supported"]))
        .unwrap_or_default();
    if !offered.is_empty() && !listed.is_empty() {
        let flaw = (offered != listed).then(|| {
            shorten(
                &format!("server/discover lists {listed:?}, but -32022 offers {offered:?}"),
                200,
            )
            .into_owned()
        });
        session.findings().check(REQUIREMENT, flaw, &refusal);
    }
    Ok(())
}

fn modern_versions(versions: &Value) -> BTreeSet<&str> {
    let versions = json::items(versions).iter().filter_map(Value::as_str);
    versions.filter(|version| *version > Revision::LEGACY.as_str()).collect()
}
