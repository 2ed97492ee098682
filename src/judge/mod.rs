//! A pure fold from a trace's events to observations, with bounded state.
//!
//! All that it knows of a server, it has read in that server's traffic.

mod client_feature;
mod correlate;
mod evidence;
pub mod excuse;
mod expected;
mod inventory;
mod item;
mod liveness;
mod observation;
mod rules;
mod state;
mod subject;
mod tool_outcome;

use std::rc::Rc;

use bytes::Bytes;

pub use self::client_feature::{ClientFeature, TASKS_EXTENSION};
use self::correlate::Correlator;
pub use self::correlate::Route;
pub use self::evidence::Evidence;
pub use self::expected::judge_expectations;
pub use self::inventory::{End, Inventory, Item, List, Listing};
pub use self::liveness::Liveness;
pub use self::observation::{
    Mark, ONE_RESPONSE, Observation, Origin, SURVIVES, Sink, VALID_REFUSED, concerns_transport,
    drop_explained_refusals, rests_on,
};
pub use self::rules::{ClientJudge, SignIn, SignInHistory, SignInJudge};
use self::rules::{Memory, Watch};
pub use self::state::{ServerState, State, is_modern_answer};
pub use self::subject::{CHEAP_PAGE_BYTES, Circumstances, NOT_ON_STDIO, Subject};
pub use self::tool_outcome::{
    ErrorCause, InputSchema, ToolError, ToolOutcome, VALID_INPUT_FAILS, ordinary_call,
};
use crate::trace::{ConnectionInfo, Event, HttpRequest, Sent, SeqNo};

/// Judges one connection.
pub struct Judge {
    state: State,
    correlator: Correlator,
    liveness: Liveness,
    memory: Memory,
}

impl Judge {
    /// `server` is shared with the judges of the same server's other connections.
    pub fn new(server: Rc<ServerState>, connection: ConnectionInfo) -> Self {
        let correlator = Correlator::new(connection.partial);
        let (liveness, memory) = Default::default();
        Self { state: State::new(server, connection), correlator, liveness, memory }
    }

    /// For traffic from a file. Of one that `is_logged`, only the messages are known.
    pub fn of_saved(server: Rc<ServerState>, connection: ConnectionInfo, is_logged: bool) -> Self {
        let mut judge = Self::new(server, connection);
        judge.state.is_logged = is_logged;
        judge
    }

    /// Reads the client's next message by the rules that hold on this connection now.
    pub fn read(&self, seq: SeqNo, bytes: Bytes, http: Option<HttpRequest>) -> Sent {
        Sent::in_revision(seq, bytes, http, |json, http| self.state.revision_of(json, http))
            .with_headers_checked(&self.state.session)
    }

    /// Judges `event`, and tells which of the client's messages it belongs to.
    pub fn observe(&mut self, event: &Event, sink: &mut dyn Sink) -> Option<Route> {
        let route = self.correlator.route(event);
        let track = route.and_then(|route| self.correlator.get(route.seq));
        self.state.observe(event, track);
        let mut watch = Watch {
            state: &self.state,
            correlator: &self.correlator,
            track,
            route,
            frame: if let Event::Received(_, frame) = event { Some(frame) } else { None },
            sink,
            memory: &mut self.memory,
            has_finding: false,
        };
        watch.judge_server(event);
        self.liveness.observe(event, &mut watch);
        self.correlator.record(event, route);
        route
    }

    /// From here on, a message may follow from one that the judge was not shown.
    pub fn note_missing_message(&mut self) {
        self.correlator.is_partial = true;
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn correlator(&self) -> &Correlator {
        &self.correlator
    }

    pub fn liveness(&self) -> &Liveness {
        &self.liveness
    }

    /// Whether the client cancelled the request, or had another with its id under way.
    pub fn may_refuse(&self, sent: &Sent) -> bool {
        let mut namesakes = self.correlator.tracks().filter(|it| it.sent.has_id(&sent.json["id"]));
        namesakes.any(|track| track.cancelled || track.sent.seq != sent.seq)
    }
}
