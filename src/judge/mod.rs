//! A pure fold from a connection's events to findings, with bounded state.

mod client_feature;
mod evidence;
pub mod excuse;
mod expect;
mod findings;
mod inventory;
mod ledger;
mod subject;
mod watch;

use std::rc::Rc;

pub use self::client_feature::{ClientFeature, TASKS_EXTENSION};
pub use self::evidence::Evidence;
pub use self::expect::judge_expectations;
pub use self::findings::{
    Findings, Mark, ONE_RESPONSE, Observation, SURVIVES, VALID_REFUSED, drop_explained_refusals,
    rests_on,
};
pub use self::inventory::{End, Inventory, Item, List, Listing};
use self::ledger::Ledger;
pub use self::subject::{CHEAP_PAGE_BYTES, Circumstances, NOT_ON_STDIO, Subject};
use self::watch::{Memory, Watch};
use crate::transcript::{Event, Sent, Standing, Ticket};

/// Watches one connection.
pub struct Judge {
    pub subject: Rc<Subject>,
    pub findings: Findings,
    ledger: Ledger,
    memory: Memory,
}

impl Judge {
    pub fn new(subject: Rc<Subject>) -> Self {
        Self {
            subject,
            findings: Findings::default(),
            ledger: Ledger::default(),
            memory: Memory::default(),
        }
    }

    /// Judges `event`, and tells which of our messages it belongs to.
    pub fn observe(&mut self, event: &Event) -> Option<Ticket> {
        let route = self.ledger.route(event);
        let track = route.and_then(|route| self.ledger.get(route.ticket));
        let mut watch = Watch {
            subject: &self.subject,
            ledger: &self.ledger,
            track,
            route,
            frame: if let Event::Received(_, frame) = event { Some(frame) } else { None },
            findings: &mut self.findings,
            memory: &mut self.memory,
            has_finding: false,
        };
        watch.event(event);
        self.ledger.record(event, route);
        if let Event::Sent(sent) = event {
            self.findings.only_warn |=
                sent.standing == Standing::Extreme && !self.subject.is_http();
        }
        route.map(|route| route.ticket)
    }

    /// A recent message of ours.
    pub fn sent(&self, ticket: Ticket) -> Option<&Sent> {
        self.ledger.get(ticket).map(|track| &*track.sent)
    }

    /// Whether we cancelled the request, or had another with its id under way.
    pub fn may_refuse(&self, sent: &Sent) -> bool {
        let mut namesakes = self.ledger.tracks().filter(|it| it.sent.has_id(&sent.json["id"]));
        namesakes.any(|track| track.cancelled || track.sent.ticket != sent.ticket)
    }

    /// Whether the server has sent an answer that named no message of ours.
    pub fn has_guessed(&self) -> bool {
        self.ledger.has_guessed
    }

    /// The latest request that has been answered.
    pub fn read_up_to(&self) -> Option<Ticket> {
        self.ledger.read_up_to
    }

    /// The lowest standing of any message that the connection has carried.
    pub fn worst_sent(&self) -> Standing {
        self.ledger.worst_sent
    }
}
