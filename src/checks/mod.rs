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

use futures_util::future::{LocalBoxFuture, ready};
use serde_json::Value;

pub use self::rounds::caller::Caller;
#[cfg(feature = "cli")]
pub use self::rounds::caller::{FinishedCall, judge_after_input};
#[cfg(feature = "cli")]
pub use self::rounds::eras::{ASKS_IN_THE_OLD_WAY, ERA_DIFFERENCE};
use crate::client::{Flow, Halt, Session};

macro_rules! routines {
    (
        $session:ident, $with:ident; $($name:literal => $call:expr,)*
        in the binary only: $($cli_name:literal => $cli_call:expr,)*
    ) => {
        pub const NAMES: &[&str] = &[$($name,)* $(#[cfg(feature = "cli")] $cli_name,)*];

        /// `with` is the step's argument, or null.
        pub fn run<'a>(name: &str, $session: &'a mut Session, $with: &'a Value) -> LocalBoxFuture<'a, Flow> {
            match name {
                $($name => Box::pin($call),)*
                $(#[cfg(feature = "cli")] $cli_name => Box::pin($cli_call),)*
                _ => Box::pin(ready(Err(Halt::new(format!("There is no routine `{name}`."))))),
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

    in the binary only:
    "gateway-cache-hints" => gateway::cache::hints(session),
    "gateway-cache-invalidation" => gateway::cache::invalidation(session),
    "gateway-cache-keys" => gateway::cache::keys(session),
    "gateway-cache-private" => gateway::cache::private(session),
    "gateway-cache-round-trip" => gateway::cache::round_trip(session),
    "gateway-cancel" => gateway::streams::cancel(session),
    "gateway-cancel-beside-other" => gateway::callers::cancel(session),
    "gateway-capabilities" => gateway::lists::capabilities(session),
    "gateway-challenge" => gateway::auth::challenge(session),
    "gateway-changes" => gateway::listen::changes(session),
    "gateway-consent" => gateway::consent::register_two(session),
    "gateway-credentials" => gateway::auth::credentials(session),
    "gateway-errors" => gateway::forwarding::errors(session),
    "gateway-expiry" => gateway::failures::expiry(session),
    "gateway-failures" => gateway::failures::provoke(session),
    "gateway-from-legacy" => gateway::bridging::from_legacy(session),
    "gateway-from-modern" => gateway::bridging::from_modern(session),
    "gateway-header-mismatch" => gateway::headers::mismatch(session),
    "gateway-header-policy" => gateway::headers::policy(session),
    "gateway-headers" => gateway::headers::mirrored(session),
    "gateway-ids" => gateway::forwarding::ids(session),
    "gateway-input-beside-other" => gateway::input::beside_other(session),
    "gateway-input-capabilities" => gateway::input::capabilities(session),
    "gateway-input-state" => gateway::input::state(session),
    "gateway-list-expiry" => gateway::list_cache::expiry(session),
    "gateway-list-hints" => gateway::list_cache::hints(session),
    "gateway-list-invalidation" => gateway::list_cache::invalidation(session),
    "gateway-listen" => gateway::listen::two_filters(session),
    "gateway-listen-loss" => gateway::listen::loss(session),
    "gateway-lists" => gateway::lists::compare(session),
    "gateway-logs" => gateway::streams::logs(session),
    "gateway-messages" => gateway::forwarding::messages(session),
    "gateway-modern-caller" => gateway::bridging::modern_caller(session),
    "gateway-notifications" => gateway::streams::notifications(session),
    "gateway-origin" => gateway::headers::origin(session),
    "gateway-progress" => gateway::streams::progress(session),
    "gateway-refusals" => gateway::headers::refusals(session),
    "gateway-same-id" => gateway::callers::same_id(session),
    "gateway-secrets" => gateway::auth::secrets(session),
    "gateway-sessions" => gateway::callers::sessions(session),
    "gateway-task-owner" => gateway::auth::task_owner(session),
    "gateway-tokens" => gateway::auth::tokens(session),
    "gateway-versions" => gateway::bridging::versions(session),
}
