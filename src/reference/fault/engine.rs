//! Stands between a transport and the server, and plays a fault's rules on what passes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::{BoxFuture, pending};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::outlet::{Outlet, Replacements};
use super::path::Template;
use super::rule::{Rule, Stage};
use super::scene;
use crate::protocol::Revision;
use crate::reference::locked;
use crate::reference::server::{self, Server};
use crate::reference::wire::{Frame, Payload, Request, Service, Sink};

pub struct Engine {
    server: Arc<Server>,
    rules: Vec<Rule>,
    random: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    memory: Value,
    /// For each rule, how often its conditions have held.
    counts: Vec<u64>,
    received: u64,
    warm: bool,
    hung: bool,
    /// Responses that are kept open, by the name that `hold` gave them.
    held: HashMap<String, Arc<Outlet>>,
}

/// What the rules that applied want done, beyond their edits to the scene.
#[derive(Default)]
struct Effects {
    replacements: Replacements,
    answer: Option<Value>,
    drop: bool,
    delay: u64,
    before: Vec<Extra>,
    after: Vec<Extra>,
    detach: bool,
    hang: bool,
    exit: Option<i32>,
}

/// A message of the fault's own.
struct Extra {
    message: Value,
    outlet: Arc<Outlet>,
    wait: u64,
}

impl Engine {
    pub fn new(server: Arc<Server>, rules: Vec<Rule>) -> Self {
        let state = State { memory: json!({}), counts: vec![0; rules.len()], ..State::default() };
        Self { server, rules, random: server::unguessable(), state: Mutex::new(state) }
    }

    /// Tries the rules of `stage` in order; each sees the edits of those before it.
    fn play(&self, stage: Stage, scene: &mut Value, outlet: &Arc<Outlet>) -> Effects {
        let state = &mut *locked(&self.state);
        if state.hung {
            state.held.insert(server::unguessable(), outlet.clone());
            return Effects { drop: true, ..Effects::default() };
        }
        scene["memory"] = state.memory.take();
        scene["random"] = self.random.as_str().into();
        let mut effects = Effects::default();
        for (rule, count) in self.rules.iter().zip(&mut state.counts) {
            if rule.at == stage && rule.applies(scene, count) {
                rule.edit(scene);
                if let Some(name) = &rule.hold {
                    state.held.insert(name.text(scene), outlet.clone());
                }
                let via = rule
                    .via
                    .as_ref()
                    .map_or(Some(outlet), |name| state.held.get(&name.text(scene)));
                effects.add(rule, scene, via);
            }
        }
        state.memory = scene["memory"].take();
        if effects.hang {
            state.hung = true;
            state.held.insert(server::unguessable(), outlet.clone());
        }
        effects
    }

    /// Plays a stage that has no traffic of its own, and says whether it hung.
    fn play_alone(&self, stage: Stage, stdout: Sink) -> bool {
        let outlet = Arc::new(Outlet::new(stdout, false, Revision::MODERN));
        let mut scene = json!({"note": {}, "warm": locked(&self.state).warm});
        let effects = self.play(stage, &mut scene, &outlet);
        let hang = effects.hang;
        effects.around(|_| {});
        hang
    }

    /// Rewrites one frame of the server's. `scene` holds the request that caused it.
    fn reply(&self, frame: Frame, scene: &mut Value, outlet: &Arc<Outlet>) {
        frame.head.iter().for_each(|head| scene::show_head(scene, head));
        let bytes = match frame.payload {
            Payload::Message(message) => {
                locked(&self.state).warm |= message.get("result").is_some();
                scene["reply"] = message;
                Vec::new()
            }
            Payload::Bytes(bytes) => bytes,
        };
        let effects = self.play(Stage::Reply, scene, outlet);
        if let Some(head) = frame.head {
            let extras = effects.before.iter().chain(&effects.after);
            let here = extras.filter(|extra| Arc::ptr_eq(&extra.outlet, outlet)).count();
            if here + usize::from(!effects.drop) > 1 {
                scene["stream"] = true.into();
            }
            outlet.plan(scene::edit_head(head, scene));
        }
        let message = scene.as_object_mut().and_then(|scene| scene.shift_remove("reply"));
        let outlet = outlet.clone();
        effects.around(move |replacements| match message {
            Some(message) => outlet.send(&message, replacements),
            None => outlet.send_bytes(replacements.apply(bytes)),
        });
    }
}

impl Service for Engine {
    fn start(self: Arc<Self>, stdout: Sink) {
        self.play_alone(Stage::Start, stdout);
    }

    fn receive(self: Arc<Self>, mut request: Request, sink: Sink) {
        let json = server::parse(&request.body);
        let revision = self.server.revision_of(&request, json.as_ref().unwrap_or(&Value::Null));
        let outlet = Arc::new(Outlet::new(sink, request.http.is_some(), revision));
        let mut original = scene::of_request(&request, json, revision);
        {
            let mut state = locked(&self.state);
            state.received += 1;
            original["nth"] = state.received.into();
            original["warm"] = state.warm.into();
        }
        let mut edited = original.clone();
        let mut effects = self.play(Stage::Request, &mut edited, &outlet);
        scene::edit_request(&mut request, &original, &edited);
        if effects.detach {
            request.disconnected = CancellationToken::new();
        }
        let answer = effects.answer.take().map(|answer| {
            let answer = addressed(answer, &original["request"], revision);
            Frame::message(
                request.http.as_ref().map(|_| server::head_of(&answer, revision)),
                answer,
            )
        });

        original["note"] = edited["note"].take();
        let (server, scene) = (self.server.clone(), Mutex::new(original));
        let sink: Sink = Arc::new(move |frame| self.reply(frame, &mut locked(&scene), &outlet));
        effects.around(move |replacements| match answer {
            Some(answer) => sink(answer),
            None => {
                server.receive(Request { body: replacements.apply(request.body), ..request }, sink)
            }
        });
    }

    fn finish(self: Arc<Self>, stdout: Sink) -> BoxFuture<'static, ()> {
        if self.play_alone(Stage::Eof, stdout.clone()) {
            return Box::pin(pending());
        }
        self.server.clone().finish(stdout)
    }
}

impl Effects {
    /// `outlet` is `None` if the rule names a response that is not held.
    fn add(&mut self, rule: &Rule, scene: &Value, outlet: Option<&Arc<Outlet>>) {
        let extra = |template: &Template, wait| {
            let mut message = template.render(scene)?;
            if let Some(members) = message.as_object_mut() {
                members.entry("jsonrpc").or_insert("2.0".into());
            }
            Some(Extra { message, outlet: outlet?.clone(), wait })
        };
        self.before.extend(rule.before.iter().filter_map(|template| extra(template, 0)));
        self.after.extend(rule.after.iter().filter_map(|template| extra(template, rule.wait)));
        let patterns = rule.patterns().unwrap_or_default().iter().cloned();
        self.replacements
            .0
            .extend(patterns.zip(rule.replace.values().map(|with| with.text(scene))));
        self.answer = self.answer.take().or_else(|| rule.answer.as_ref()?.render(scene));
        self.drop |= rule.drop || rule.hang;
        self.delay += rule.delay;
        self.detach |= rule.detach;
        self.hang |= rule.hang;
        self.exit = self.exit.or(rule.exit);
        rule.stderr.iter().for_each(|text| eprintln!("{}", text.text(scene)));
    }

    /// Carries out the effects around `pass`, which sends the traffic itself on its way.
    fn around(self, pass: impl FnOnce(&Replacements) + Send + 'static) {
        self.before.into_iter().for_each(Extra::send);
        after(self.delay, move || {
            if let Some(status) = self.exit {
                std::process::exit(status);
            }
            if !self.drop {
                pass(&self.replacements);
            }
            self.after.into_iter().for_each(Extra::send);
        });
    }
}

impl Extra {
    fn send(self) {
        after(self.wait, move || self.outlet.send(&self.message, &Replacements::default()));
    }
}

fn after(milliseconds: u64, action: impl FnOnce() + Send + 'static) {
    if milliseconds == 0 {
        return action();
    }
    tokio::spawn(async move {
        tokio::time::sleep(Duration::from_millis(milliseconds)).await;
        action();
    });
}

/// A bare `{result}` or `{error}`, with all that the server would have added.
fn addressed(answer: Value, request: &Value, revision: Revision) -> Value {
    let Value::Object(members) = answer else { return answer };
    let mut whole = json!({"jsonrpc": "2.0"});
    if let Some(id) = request.get("id") {
        whole["id"] = id.clone();
    }
    for (member, value) in members {
        whole[&member] = if member == "result" { server::complete(value, revision) } else { value };
    }
    whole
}
