//! A pure fold from a trace's events to observations, with bounded state.
//!
//! All that it knows of a server, it has read in that server's traffic.

mod client_feature;
mod evidence;
pub mod excuse;
mod expect;
mod inventory;
mod ledger;
mod liveness;
mod observation;
mod state;
mod subject;
mod watch;

use std::rc::Rc;

use bytes::Bytes;

pub use self::client_feature::{ClientFeature, TASKS_EXTENSION};
pub use self::evidence::Evidence;
pub use self::expect::judge_expectations;
pub use self::inventory::{End, Inventory, Item, List, Listing};
use self::ledger::Ledger;
pub use self::ledger::Route;
pub use self::liveness::Liveness;
pub use self::observation::{
    Mark, ONE_RESPONSE, Observation, Origin, SURVIVES, Sink, VALID_REFUSED,
    drop_explained_refusals, rests_on,
};
pub use self::state::{ServerState, State, nearest_legacy};
pub use self::subject::{CHEAP_PAGE_BYTES, Circumstances, NOT_ON_STDIO, Subject};
use self::watch::{Memory, Watch};
use crate::transcript::{ConnectionInfo, Event, HttpRequest, Sent, Standing, Ticket};

/// Judges one connection.
pub struct Judge {
    state: State,
    ledger: Ledger,
    liveness: Liveness,
    memory: Memory,
}

impl Judge {
    /// `server` is shared with the judges of the same server's other connections.
    pub fn new(server: Rc<ServerState>, connection: ConnectionInfo) -> Self {
        let ledger = Ledger::new(connection.partial);
        let (liveness, memory) = Default::default();
        Self { state: State::new(server, connection), ledger, liveness, memory }
    }

    /// Reads the client's next message by the rules that hold on this connection now.
    pub fn read(&self, ticket: Ticket, bytes: Bytes, http: Option<HttpRequest>) -> Sent {
        Sent::in_revision(ticket, bytes, http, |json, http| self.state.revision_of(json, http))
            .with_headers_checked(&self.state.session)
    }

    /// Judges `event`, and tells which of the client's messages it belongs to.
    pub fn observe(&mut self, event: &Event, sink: &mut dyn Sink) -> Option<Route> {
        let route = self.ledger.route(event);
        let track = route.and_then(|route| self.ledger.get(route.ticket));
        self.state.observe(event, track);
        let mut watch = Watch {
            state: &self.state,
            ledger: &self.ledger,
            track,
            route,
            frame: if let Event::Received(_, frame) = event { Some(frame) } else { None },
            sink,
            memory: &mut self.memory,
            has_finding: false,
        };
        watch.event(event);
        self.liveness.observe(event, &mut watch);
        self.ledger.record(event, route);
        route
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn liveness(&self) -> &Liveness {
        &self.liveness
    }

    /// A listen or a GET that is still open, and after which no request has been answered.
    pub fn blocking_stream(&self) -> Option<Ticket> {
        self.ledger.blocking_stream().map(|track| track.sent.ticket)
    }

    /// Whether the client cancelled the request, or had another with its id under way.
    pub fn may_refuse(&self, sent: &Sent) -> bool {
        let mut namesakes = self.ledger.tracks().filter(|it| it.sent.has_id(&sent.json["id"]));
        namesakes.any(|track| track.cancelled || track.sent.ticket != sent.ticket)
    }

    /// Whether the server has sent an answer that named no message of the client.
    pub fn has_guessed(&self) -> bool {
        self.ledger.has_guessed
    }

    /// The lowest standing of any message that the connection has carried.
    pub fn worst_sent(&self) -> Standing {
        self.ledger.worst_sent
    }
}
