//! One mock, and the way to it from our client: directly, or through the gateway.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::client::Harness;
use crate::config::{Launch, Principal, Settings, Target};
use crate::hosting::{Host, MakeServer, Mock, SERVER, TraceCopy};
use crate::jobs::judge::Replay;
use crate::judge::{List, Subject};
use crate::mock::{REFERENCE_NAME, Upstream, probes};
use crate::outcome::{Era, Party, Problem, Run, Server, Transport};
use crate::runner::{self, Plan, Progress, Survey};
use crate::secrets::names_credential;

const FIRST_PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Direct,
    Through,
}

pub struct Setup<'a> {
    pub harness: Rc<Harness>,
    pub upstream: Arc<Upstream>,
    host: Host,
    trace: Option<TraceCopy>,
    progress: Progress<'a>,
    /// Whether the target has to offer something of the mock, as one that speaks its era does.
    must_reach_mock: bool,
    /// What the first run's survey found.
    surveyed: Option<(Era, Vec<Rc<Subject>>)>,
}

/// The gateway's command as the user wrote it, with secrets masked.
pub fn command_line(settings: &Settings) -> String {
    let target = Target { url: None, ..settings.target.clone() };
    Settings { target, ..settings.clone() }.describe_target()
}

impl<'a> Setup<'a> {
    /// Starts the mock. The gateway starts with the first connection to it.
    pub async fn start(
        job: &Harness,
        route: Route,
        era: Era,
        is_scripted: bool,
        progress: Progress<'a>,
    ) -> Result<Self, Problem> {
        let upstream =
            Upstream::new(era, is_scripted, job.settings.permissions.fixtures && !is_scripted);
        let served = upstream.clone();
        let server: MakeServer = Arc::new(move |process| served.instance(process));
        let host = Host::start(Mock { server: Some(server), ..Mock::default() }).await?;
        let mut settings = job.settings.clone();
        if route == Route::Direct {
            let url = settings.target.url.as_ref().map(|_| host.url());
            let launch = Launch { command: vec![SERVER.to_owned()], ..Launch::default() };
            settings.target.launch = url.is_none().then_some(launch);
            settings.target.url = url;
        }
        let launch = settings.target.launch.as_ref().map(|it| host.fill(it, Transport::Http));
        settings.target.launch = launch.transpose()?;
        settings.target.behind_gateway = true;
        // The server suite repeats much for each tool, and this one shows it the most.
        let allowed = if is_scripted { probes::PREFIX } else { probes::MIRRORED };
        settings.permissions.tools.push(format!("*{allowed}*"));
        if is_scripted {
            add_principals(&mut settings);
        }
        let trace = job.trace.clone().filter(|_| route == Route::Through);
        let mut harness = Harness::new(&settings, trace.clone());
        harness.command = super::COMMAND;
        (harness.interrupt, harness.upstream) = (job.interrupt.clone(), Some(upstream.clone()));
        let progress = if route == Route::Through { progress } else { &|_, _, _: &str| {} };
        let (harness, trace) = (Rc::new(harness), trace.map(TraceCopy::new));
        let must_reach_mock = era == Era::Dual;
        Ok(Self { harness, upstream, host, trace, progress, must_reach_mock, surveyed: None })
    }

    pub async fn run(&mut self, plan: &Plan) -> Result<Run, Problem> {
        self.run_watched(plan, None).await
    }

    /// Like [`Self::run`], with rows on clients for what reached the mock meanwhile.
    pub async fn run_judging_client(&mut self, plan: &Plan) -> Result<Run, Problem> {
        let mut replay = Replay::default();
        let mut run = self.run_watched(plan, Some(&mut replay)).await?;
        run.requirements.retain(|row| row.party != Party::Client);
        run.requirements.extend(replay.client_rows(&plan.catalog));
        Ok(run)
    }

    async fn run_watched(
        &mut self,
        plan: &Plan,
        mut replay: Option<&mut Replay>,
    ) -> Result<Run, Problem> {
        let Self { harness, host, trace, progress, must_reach_mock, surveyed, .. } = self;
        let cases = async {
            let survey = match surveyed.clone() {
                Some((era, subjects)) => {
                    let (sessions, observations, unspoken) = Default::default();
                    Survey { era, subjects, sessions, observations, unspoken }
                }
                None if *must_reach_mock => survey_until_mock_shows(harness).await?,
                None => runner::survey(harness).await?,
            };
            *surveyed = Some((survey.era, survey.subjects.clone()));
            runner::judge(harness, survey, plan, *progress).await
        };
        let traffic = async {
            loop {
                let recorded = host.next().await;
                trace.iter_mut().for_each(|trace| trace.write(&recorded));
                replay.iter_mut().for_each(|replay| replay.take_live(&recorded.entry()));
            }
        };
        tokio::select! {
            biased;
            never = traffic => never,
            run = cases => run,
        }
    }

    /// Tells `job` what the gateway is.
    pub fn describe_to(&self, job: &Harness) {
        let (mut found, target) = (self.harness.server.borrow().clone(), job.server.take().target);
        // A relay has no name of its own.
        if found.name.as_deref() == Some(REFERENCE_NAME) {
            (found.name, found.version) = (None, None);
        }
        job.server.replace(Server { target, ..found });
    }

    pub async fn stop(&mut self) {
        self.harness.endpoint.shut_down().await;
        for recorded in self.host.drain() {
            self.trace.iter_mut().for_each(|trace| trace.write(&recorded));
        }
    }
}

/// A gateway may listen before it has connected to its servers, and list nothing meanwhile.
async fn survey_until_mock_shows(harness: &Rc<Harness>) -> Result<Survey, Problem> {
    let (deadline, mut pause) = (Instant::now() + harness.settings.timeout, FIRST_PAUSE);
    loop {
        let survey = runner::survey(harness).await?;
        if survey.subjects.iter().any(|subject| offers_mock(subject)) {
            return Ok(survey);
        }
        for session in survey.sessions {
            session.leave().await;
        }
        // On stdio, the next survey would start new processes.
        let is_new_each_time = harness.settings.target.url.is_none();
        if is_new_each_time || Instant::now() + pause > deadline || harness.is_interrupted() {
            let message = "The gateway answers, but lists none of the mock's tools or resources.";
            return Err(Problem::new(message).hint(format!(
                "Check that it connects to the server that {{url}}, {{server}} or {{config}} names, and \
                 that it does not hide the tools named {}*.",
                probes::PREFIX
            )));
        }
        harness.interrupt.run_until_cancelled(sleep(pause)).await;
        pause *= 2;
    }
}

fn offers_mock(subject: &Subject) -> bool {
    let lists = |list, text: &str| {
        subject.inventory.of(list).items.iter().any(|item| item.text.contains(text))
    };
    lists(List::Tools, probes::PREFIX) || lists(List::Templates, probes::template_path())
}

/// Two callers whom the mock tells apart, unless the user has given credentials of their own.
fn add_principals(settings: &mut Settings) {
    let Target { url, headers, .. } = &settings.target;
    let has_credentials = headers.iter().any(|(name, _)| names_credential(name));
    let is_anonymous = url.as_ref().is_some_and(|url| !url.contains('@')) && !has_credentials;
    if is_anonymous && settings.principals.is_empty() {
        settings.principals.extend(["admin", "analyst"].map(|name| {
            Principal {
                name: name.to_owned(),
                headers: [(
                    "Authorization".to_owned(),
                    format!("Bearer {}{name}-token", Upstream::TOKEN_PREFIX),
                )]
                .into(),
                ..Principal::default()
            }
        }));
    }
}
