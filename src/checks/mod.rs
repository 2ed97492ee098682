//! Steps that need logic, which a case calls with `routine: NAME`.
//!
//! A routine records what it sees with [`Session::findings`]; its case names those requirements in `covers`.

mod auth;
mod every_method;
mod extremes;
mod features;
mod forms;
#[cfg(feature = "cli")]
mod gateway;
mod header_checks;
mod hosts;
mod legacy;
mod misaddressed;
mod principals;
mod rounds;
mod same_id;
mod statelessness;
mod streams;
mod versions;

use serde_json::Value;

pub use self::rounds::caller::Caller;
#[cfg(feature = "cli")]
pub use self::rounds::caller::{FinishedCall, judge_after_input};
#[cfg(feature = "cli")]
pub use self::rounds::eras::{ASKS_IN_THE_OLD_WAY, ERA_DIFFERENCE};
use crate::client::{Flow, Halt, Session};

macro_rules! routines {
    ($session:ident, $with:ident; $($(#[$condition:meta])* $name:literal => $call:expr,)*) => {
        pub const NAMES: &[&str] = &[$($(#[$condition])* $name),*];

        /// `with` is the step's argument, or null.
        pub async fn run(name: &str, $session: &mut Session, $with: &Value) -> Flow {
            match name {
                $($(#[$condition])* $name => Box::pin($call).await,)*
                _ => Err(Halt::new(format!("There is no routine `{name}`."))),
            }
        }
    };
}

routines! {
    session, with;

    "announce-changes" => streams::changes::announce(session),
    "cancel-call" => streams::cancel::slow_call(session),
    "cancel-listen" => streams::cancel::listen(session),
    "cancel-racing" => streams::cancel::race(session),
    "listen" => streams::listen::open_several(session),
    "log-per-request" => streams::logs::per_request(session),
    "log-per-session" => streams::logs::per_session(session),
    "report-progress" => streams::progress::provoke(session),
    "subscribe" => streams::changes::subscribe(session),
    "call-tools" => features::tool_calls::call_each(session),
    "call-with-flipped-name" => features::refusals::flipped_name(session),
    "call-with-mismatched-headers" => features::refusals::mismatched_headers(session),
    "call-with-param-headers" => features::param_headers::probe(session),
    "call-with-unsupported-version" => features::refusals::unsupported_version(session),
    "compare-connections" => features::connections::compare(session),
    "complete-arguments" => features::completion::probe(session),
    "get-prompts" => features::prompts::get_each(session),
    "inspect-for-hosts" => hosts::inspect(session),
    "inspect-header-annotations" => features::definitions::header_annotations(session),
    "inspect-pages" => features::lists::pages(session),
    "inspect-schemas" => features::definitions::schemas(session),
    "inspect-tool-names" => features::definitions::names(session),
    "inspect-uris" => features::reads::uris(session),
    "list-as-declared" => features::lists::declaration(session, with),
    "read-listed" => features::reads::listed(session),
    "read-missing" => features::reads::missing(session),
    "require-list" => features::lists::require(session, with),
    "check-authorization" => auth::check(session, with),
    "compare-client-names" => statelessness::compare_client_names(session),
    "compare-eras" => rounds::eras::compare(session),
    "compare-principals" => principals::compare(session),
    "compare-versions" => versions::compare(session),
    "encode-name-header" => header_checks::encode_name_header(session),
    "explore-input-and-tasks" => rounds::explore(session),
    "explore-server-requests" => rounds::legacy::explore(session),
    "extreme-input" => extremes::send(session),
    #[cfg(feature = "cli")]
    "gateway" => gateway::run(session, with),
    "legacy-batch" => legacy::batch::send(session),
    "legacy-broadcast" => legacy::streams::broadcast(session),
    "legacy-counter-offer" => legacy::handshake::counter_offer(session),
    "legacy-foreign-origin" => legacy::sessions::foreign_origin(session),
    "legacy-get" => legacy::sessions::get(session),
    "legacy-handshake" => legacy::handshake::as_hosts_do(session),
    "legacy-replay" => legacy::streams::replay(session),
    "legacy-reconnect" => legacy::sessions::reconnect(session),
    "legacy-session-end" => legacy::sessions::end(session),
    "legacy-tasks" => legacy::tasks::follow(session),
    "probe-then-fall-back" => legacy::fallback::probe_then_fall_back(session),
    "misaddress-items" => misaddressed::probe(session, with),
    "omit-version-header" => header_checks::omit_version_header(session),
    "on-every-method" => every_method::probe(session, with),
    "omit-arguments" => forms::omissions::arguments(session),
    "omit-params" => forms::omissions::params(session),
    "send-beyond-ascii" => forms::ids::beyond_ascii(session),
    "vary-header-spelling" => forms::spelling::headers(session),
    "vary-ids" => forms::ids::ids(session),
    "vary-progress-tokens" => forms::ids::progress_tokens(session),
    "vary-size" => forms::sizes::probe(session),
    "vary-spelling" => forms::spelling::json(session),
    "same-id-at-once" => same_id::at_once(session),
}
