//! `mcp-conform gateway`: our client in front of a gateway, and our mock behind it.
//!
//! A case that finds something is played again without the gateway, which is blamed only for the
//! difference.

mod rows;
mod setup;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use self::rows::{CLIENT_DUTIES, Rows, SERVER_DUTIES, name_gateway};
use self::setup::{Route, Setup};
use crate::catalog::{Case, Requirement};
use crate::client::Harness;
use crate::config::{Secrets, Settings};
use crate::mock::probes;
use crate::outcome::{Era, Job, Judged, Party, Problem, Report, Run};
use crate::runner::{self, Plan, Progress};

const COMMAND: &str = "gateway";

/// The cases that share one start of the gateway, or a part of one.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// Only valid requests go in, so that the gateway can be judged as a client.
    Valid,
    Odd,
    LegacyServer,
    ModernServer,
    /// Those of `run`.
    ServerSuite,
}

impl Group {
    fn of(case: &Case) -> Self {
        match case.id.split('/').collect::<Vec<_>>()[..] {
            ["gateway", "odd", ..] => Self::Odd,
            ["gateway", "legacy-server", ..] => Self::LegacyServer,
            ["gateway", "modern-server", ..] => Self::ModernServer,
            ["gateway", ..] => Self::Valid,
            _ => Self::ServerSuite,
        }
    }

    fn plan(self, whole: &Plan) -> Plan {
        let is_of_client =
            |it: &Requirement| it.party == Party::Client && whole.filter.is_named(&it.id);
        // Any case of its group may break these requirements.
        let stands_for_all = match self {
            Self::Valid => {
                whole.filter.is_named(CLIENT_DUTIES)
                    || whole.catalog.requirements.values().any(is_of_client)
            }
            Self::ServerSuite => whole.filter.is_named(SERVER_DUTIES),
            _ => false,
        };
        let is_left_out = self == Self::ServerSuite && whole.filter.is_skipped(SERVER_DUTIES);
        whole.part(move |case| Self::of(case) == self && !is_left_out, stands_for_all)
    }
}

struct Gateway<'a> {
    harness: &'a Rc<Harness>,
    plan: &'a Plan,
    progress: Progress<'a>,
    process_starts: &'a Cell<usize>,
    /// The credentials that the gateway presented to each mock.
    secrets: &'a RefCell<Vec<Secrets>>,
}

pub fn gateway(settings: &Settings, plan: &Plan, progress: Progress) -> Report {
    let (process_starts, secrets) = &Default::default();
    let mut report = runner::drive(settings, Job::Gateway(Run::default()), async |harness| {
        let gateway = Gateway { harness, plan, progress, process_starts, secrets };
        gateway.judge().await.map(Job::Gateway)
    });
    report.process_starts = process_starts.get();
    secrets.borrow().iter().for_each(|secrets| report.mask(secrets));
    report
}

impl Gateway<'_> {
    async fn judge(&self) -> Result<Run, Problem> {
        let mut rows = Rows::new(self.plan, &self.harness.settings);
        self.harness.server.borrow_mut().target = setup::command_line(&self.harness.settings);
        self.own_cases(&mut rows).await?;
        self.across_eras(Group::LegacyServer, Era::Legacy, &mut rows).await;
        self.across_eras(Group::ModernServer, Era::Modern, &mut rows).await;
        self.server_suite(&mut rows).await;
        let revisions = self.harness.server.borrow().revisions.clone();
        Ok(rows.finish(&revisions))
    }

    async fn own_cases(&self, rows: &mut Rows<'_>) -> Result<(), Problem> {
        let (valid, odd) = (Group::Valid.plan(self.plan), Group::Odd.plan(self.plan));
        let through = self.with(Route::Through, Era::Dual, true, async |setup| {
            let played =
                async { Ok((setup.run_judging_client(&valid).await?, setup.run(&odd).await?)) };
            let played = played.await;
            setup.describe_to(self.harness);
            played
        });
        let (mut of_valid, of_odd) = through.await?;
        let direct = self.directly(&valid, &of_valid, true).await?;
        let as_client = of_valid.requirements.extract_if(.., |it| it.party == Party::Client);
        let as_client = as_client.collect();
        rows.add(&valid, of_valid, &direct);
        let direct_odd = self.directly(&odd, &of_odd, true).await?;
        rows.add(&odd, of_odd, &direct_odd);
        if valid.cases().next().is_some() {
            rows.add_as_client(as_client, &direct);
        }
        Ok(())
    }

    /// The verdicts without the gateway, on the cases of `part` that found something `through` it.
    async fn directly(
        &self,
        part: &Plan,
        through: &Run,
        is_scripted: bool,
    ) -> Result<Vec<Judged>, Problem> {
        let findings = || through.requirements.iter().filter(|row| row.is_finding());
        let suspects: HashSet<_> = findings().flat_map(|row| row.cases.clone()).collect();
        let again = part.part(move |case| suspects.contains(&case.id), true);
        // What reached the mock belongs to no single case.
        let is_of_client = findings().any(|row| row.party == Party::Client);
        if self.harness.is_interrupted() || !(is_of_client || again.cases().next().is_some()) {
            return Ok(Vec::new());
        }
        let played = self.with(Route::Direct, Era::Dual, is_scripted, async |setup| {
            if is_of_client {
                setup.run_judging_client(part).await
            } else {
                setup.run(&again).await
            }
        });
        Ok(played.await?.requirements)
    }

    /// A gateway need not work at all in front of a server of one `era`.
    async fn across_eras(&self, group: Group, era: Era, rows: &mut Rows<'_>) {
        let (plan, revisions) =
            (group.plan(self.plan), self.harness.server.borrow().revisions.clone());
        let callers: Vec<_> = revisions.into_iter().filter(|it| Era::from(*it) != era).collect();
        if callers.is_empty() || plan.cases().next().is_none() || self.harness.is_interrupted() {
            return;
        }
        // Directly, a caller of the other era gets nowhere, so there is nothing to compare with.
        let played =
            self.with(Route::Through, era, true, async |setup| setup.run(&plan).await).await;
        let reason = match played {
            Ok(run) => {
                rows.add_own(&plan, run);
                "The gateway does not translate between these eras.".to_owned()
            }
            Err(problem) => {
                format!(
                    "It does not work in front of a {} server. {}",
                    era.label(),
                    problem.message
                )
            }
        };
        rows.skip_rest(&plan, &callers, &reason);
    }

    async fn server_suite(&self, rows: &mut Rows<'_>) {
        let plan = Group::ServerSuite.plan(self.plan);
        if plan.cases().next().is_none() || self.harness.is_interrupted() {
            return;
        }
        let played = async {
            let run =
                self.with(Route::Through, Era::Dual, false, async |it| it.run(&plan).await).await?;
            let direct = self.directly(&plan, &run, false).await?;
            Ok((run, direct))
        };
        match played.await {
            Ok((run, direct)) => rows.add_as_server(&plan, run, &direct),
            Err(_) if self.harness.is_interrupted() => {}
            Err(Problem { message, .. }) => {
                self.harness.cut_short.set(true);
                self.harness.remark(format!("The server suite was cut short. {message}"));
            }
        }
    }

    /// Runs `work` on a new mock, with a new gateway in front of it unless the route is direct.
    async fn with<T>(
        &self,
        route: Route,
        era: Era,
        is_scripted: bool,
        work: impl AsyncFnOnce(&mut Setup) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let mut setup = Setup::start(self.harness, route, era, is_scripted, self.progress).await?;
        let mut outcome = work(&mut setup).await;
        setup.stop().await;
        if route == Route::Through {
            self.process_starts.update(|starts| starts + setup.harness.endpoint.process_starts());
            self.secrets.borrow_mut().push(setup.upstream.secrets());
            if let Err(problem) = &mut outcome {
                name_gateway(&mut problem.message);
            }
            if era == Era::Dual {
                // The user did not write the glob that allows the probe tools.
                let remarks = setup.harness.remarks.take().into_iter();
                for mut remark in remarks.filter(|it| !it.contains(probes::PREFIX)) {
                    name_gateway(&mut remark);
                    self.harness.remark(remark);
                }
                self.harness.cut_short.update(|already| already || setup.harness.cut_short.get());
            }
        }
        outcome
    }
}
