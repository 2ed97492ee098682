//! The ids and progress tokens of a client's requests, and the cancellations that name them.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;

use super::message::PARAMS;
use super::{Call, Fault, InRevision, Watch};
use crate::judge::Mark;
use crate::judge::correlate::Tracked;
use crate::protocol::Revision;
use crate::protocol::envelope::is_id;
use crate::protocol::json::{as_integer, brief};
use crate::protocol::meta::PROGRESS_TOKEN;
use crate::trace::{Ending, SeqNo};

const UNIQUE: &str = "client.jsonrpc.unique-ids";
const NEVER_REUSED: &str = "client.legacy.ids-never-reused";
const TOKEN_UNIQUE: &str = "client.progress.token-unique";
const OWN_PENDING: &str = "client.cancel.only-own-pending";
const REMEMBERED_IDS: usize = 1 << 14;
const REMEMBERED_CANCELLATIONS: usize = 16;

#[derive(Default)]
pub struct Used {
    ids: LatestUse,
    tokens: LatestUse,
    /// The latest request with a progress token.
    latest_with_token: Option<SeqNo>,
    /// Cancellations of ids that no request has had. On HTTP, one may overtake its request.
    unmatched: Vec<(u64, InRevision)>,
}

impl Used {
    pub fn finish(self) -> impl Iterator<Item = InRevision> {
        self.unmatched.into_iter().map(|(_, finding)| finding)
    }
}

/// The latest request with each id or token, by its hash.
#[derive(Default)]
struct LatestUse {
    requests: HashMap<u64, SeqNo>,
    has_forgotten: bool,
}

impl LatestUse {
    fn replace(&mut self, id: &Value, seq: SeqNo) -> Option<SeqNo> {
        if self.requests.len() >= REMEMBERED_IDS {
            self.requests.clear();
            self.has_forgotten = true;
        }
        self.requests.insert(hash(id), seq)
    }
}

fn hash(id: &Value) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    as_integer(id).map_or_else(|| hasher.hash_one(id), |integer| hasher.hash_one(integer))
}

pub fn call(watch: &mut Watch, call: Call) {
    if let Some(id) = call.id {
        request(watch, id, call.sent.seq);
        if let Some(token) = call.params["_meta"].get(PROGRESS_TOKEN).filter(|token| is_id(token)) {
            progress_token(watch, token, call.sent.seq);
        }
    } else if call.method == "notifications/cancelled" {
        cancellation(watch, call.params.get("requestId"));
    }
}

fn request(watch: &mut Watch, id: &Value, seq: SeqNo) {
    let earlier = watch.memory.ids.ids.replace(id, seq);
    watch.memory.ids.unmatched.retain(|(cancelled, _)| *cancelled != hash(id));
    let overlapping = earlier.filter(|earlier| overlaps(watch, *earlier, seq));
    if !watch.sees_whole_client() {
        return;
    }
    // A probe, or a handshake that was refused, is outside the session.
    let session = watch.memory.lifecycle.session_start().filter(|_| !watch.is_modern());
    let is_in_session = |earlier: &SeqNo| session.is_none_or(|start| *earlier >= start);
    let track = earlier.and_then(|earlier| watch.correlator.get(earlier));
    if overlapping.filter(is_in_session).is_some() {
        return watch
            .broke(UNIQUE, format!("a request with the id {} is still unanswered", brief(id)));
    } else if watch.is_modern() && track.is_some_and(|track| track.cancelled && !track.answered) {
        watch.note(
            UNIQUE,
            "The id of a cancelled request was used again; its answer may still come.",
        );
    } else if watch.correlator.open_tracks().next().is_some() {
        watch.held(UNIQUE);
    }
    if session.is_some_and(|start| start < seq) {
        let is_reused =
            earlier.filter(is_in_session).is_some() && !track.is_some_and(was_turned_away);
        let flaw =
            is_reused.then(|| format!("the id {} was used before in this session", brief(id)));
        watch.check(NEVER_REUSED, Mark::Broken, flaw);
    }
}

fn progress_token(watch: &mut Watch, token: &Value, seq: SeqNo) {
    let earlier = watch.memory.ids.tokens.replace(token, seq);
    let previous = watch.memory.ids.latest_with_token.replace(seq);
    let is_shared = earlier.is_some_and(|earlier| overlaps(watch, earlier, seq));
    if !watch.sees_whole_client() {
    } else if is_shared {
        let flaw =
            format!("a request with the progress token {} is still unanswered", brief(token));
        watch.broke(TOKEN_UNIQUE, flaw);
    } else if previous.is_some_and(|previous| is_awaited(watch, previous)) {
        watch.held(TOKEN_UNIQUE);
    }
}

/// Whether two requests with one id or token are under way at once, which excuses the server for both.
fn overlaps(watch: &mut Watch, earlier: SeqNo, seq: SeqNo) -> bool {
    let overlaps = earlier == seq || is_awaited(watch, earlier);
    // On HTTP each answer comes on its own request's response, where clients may be several.
    if overlaps && (!watch.state.is_http() || watch.sees_whole_client()) {
        watch.memory.faults.add(earlier, Fault::Ambiguous);
        watch.memory.faults.add(seq, Fault::Ambiguous);
    }
    overlaps
}

/// Whether the client has no reason to think that the request is over.
fn is_awaited(watch: &Watch, seq: SeqNo) -> bool {
    let may_be_garbled = watch.memory.server_faults.garbled_after >= Some(seq);
    let is_open = |track: &Tracked| {
        track.is_open() && !(track.cancelled || track.has_unread || track.ending.is_some())
    };
    !may_be_garbled
        && watch.correlator.get(seq).is_some_and(|it| is_open(it) && !was_turned_away(it))
}

/// Whether HTTP refused, redirected or lost the request, so that the client may send it again.
fn was_turned_away(track: &Tracked) -> bool {
    let is_lost = matches!(track.ending, Some(Ending::Broken(_))) && !track.answered;
    is_lost || track.head.as_ref().is_some_and(|head| !head.is_success())
}

fn cancellation(watch: &mut Watch, id: Option<&Value>) {
    let id = match id {
        Some(id) if is_id(id) => id,
        // This revision alone makes it optional.
        None if watch.revision() == Revision::V2025_11_25 => return,
        _ => return watch.broke(PARAMS, "requestId: expected a string or an integer"),
    };
    let used = &watch.memory.ids;
    let may_be_unseen = used.ids.has_forgotten || watch.memory.faults.has_sent_junk;
    if used.ids.requests.contains_key(&hash(id)) {
        watch.held(OWN_PENDING);
    } else if watch.sees_whole_client()
        && !may_be_unseen
        && used.unmatched.len() < REMEMBERED_CANCELLATIONS
    {
        let detail = format!("no request of the client had the id {}", brief(id));
        if watch.state.is_http() {
            let finding = watch.observation(OWN_PENDING, Mark::Broken, detail);
            watch.memory.ids.unmatched.push((hash(id), finding));
        } else {
            watch.broke(OWN_PENDING, detail);
        }
    }
}
