//! What all sessions of one job share.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use indexmap::IndexSet;
use tokio_util::sync::CancellationToken;

use super::sign_in::Account;
use super::timeouts::Timeouts;
use super::tool_counts::ToolCounts;
use crate::catalog::Catalog;
use crate::config::Settings;
use crate::judge::{Circumstances, ServerState, Subject};
use crate::outcome::{Server, Transport, View};
use crate::protocol::Revision;
use crate::trace::file::Writer;
use crate::trace::{ConnectionInfo, Purpose};
use crate::transport::Endpoint;

pub struct Harness {
    pub settings: Settings,
    /// The command that runs one of its cases again.
    pub command: &'static str,
    pub endpoint: Endpoint,
    pub timeouts: Timeouts,
    pub circumstances: Rc<Circumstances>,
    /// What the judges of all sessions have seen.
    pub server_state: Rc<ServerState>,
    /// Where `--trace` saves the traffic.
    pub trace: Option<Rc<Writer>>,
    /// Cancelled on Ctrl-C. Every wait then returns at once, so that the job can wind up.
    pub interrupt: CancellationToken,
    /// Sessions at once; one for a server that allows a single instance, and on HTTP.
    pub jobs: Cell<usize>,
    /// Set when work is given up because of the server, so that the job cannot pass.
    pub cut_short: Cell<bool>,
    /// How many legacy sessions the server has given us, and has not said to have ended.
    pub open_sessions: Cell<usize>,
    /// The sign-in of each principal; empty if nobody has signed in.
    pub(super) accounts: RefCell<Vec<Option<Rc<Account>>>>,
    pub server: RefCell<Server>,
    /// The server in each revision that is judged, once the survey has ended.
    pub subjects: RefCell<Vec<Rc<Subject>>>,
    pub tool_counts: RefCell<ToolCounts>,
    /// Who sees what.
    pub views: RefCell<Vec<View>>,
    /// Set when cases start to run.
    pub catalog: OnceCell<Rc<Catalog>>,
    pub remarks: RefCell<IndexSet<String>>,
    /// Our mock, if the target is a gateway before it.
    #[cfg(feature = "cli")]
    pub upstream: Option<std::sync::Arc<crate::mock::Upstream>>,
}

impl Harness {
    pub fn new(settings: &Settings, trace: Option<Rc<Writer>>) -> Self {
        let mut settings = settings.clone();
        // Each job reads the server's marks anew.
        settings.permissions.marked_read_only = Default::default();
        let target = &settings.target;
        let transport = if target.url.is_some() { Transport::Http } else { Transport::Stdio };
        let circumstances = Circumstances {
            transport,
            loopback: target.is_local(),
            behind_gateway: target.behind_gateway,
            allows_any_origin: target.allows_any_origin,
            principals: settings.principals.len(),
            permissions: settings.permissions.clone(),
            secrets: settings.secrets.clone(),
        };
        Self {
            command: "run",
            endpoint: Endpoint::new(target.clone(), settings.startup_timeout),
            timeouts: Timeouts::new(settings.timeout, settings.startup_timeout),
            circumstances: Rc::new(circumstances),
            server_state: Rc::new(ServerState::new(settings.secrets.clone())),
            trace,
            interrupt: CancellationToken::new(),
            // One shared server that crashed under several cases would not tell which one did it.
            jobs: Cell::new(if transport == Transport::Http { 1 } else { settings.jobs }),
            server: RefCell::new(Server {
                target: settings.describe_target(),
                transport,
                ..Server::default()
            }),
            cut_short: Cell::new(false),
            open_sessions: Cell::new(0),
            accounts: RefCell::default(),
            subjects: RefCell::default(),
            tool_counts: RefCell::default(),
            views: RefCell::default(),
            catalog: OnceCell::new(),
            remarks: RefCell::default(),
            #[cfg(feature = "cli")]
            upstream: None,
            settings,
        }
    }

    /// Adds a line about the job as a whole to the report, once.
    pub fn remark(&self, remark: impl Into<String>) {
        self.remarks.borrow_mut().insert(remark.into());
    }

    /// Like [`Self::remark`], for what the user should see before the job goes on.
    pub fn announce(&self, remark: String) {
        if !self.remarks.borrow().contains(&remark) {
            self.settings.announce.inspect(|show| show(&self.settings.secrets.mask(&remark)));
        }
        self.remark(remark);
    }

    pub(super) fn connection_info(
        &self,
        revision: Option<Revision>,
        principal: usize,
    ) -> ConnectionInfo {
        let is_final = self.timeouts.confirming.get();
        let caller = self.settings.principals.get(principal).map(|it| it.name.clone());
        ConnectionInfo {
            transport: self.circumstances.transport,
            target: self.server.borrow().target.clone(),
            caller: caller.unwrap_or_default(),
            revision,
            purpose: Some(if is_final { Purpose::Confirm } else { Purpose::Check }),
            loopback: self.circumstances.loopback,
            behind_gateway: self.circumstances.behind_gateway,
            partial: false,
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.is_cancelled()
    }

    /// Whether we start the server, and so can have a fresh one.
    pub fn owns_server(&self) -> bool {
        self.settings.target.launch.is_some()
    }
}
