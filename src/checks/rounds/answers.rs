//! Retries whose answers are missing, surplus, unwelcome or malformed.

use serde_json::{Value, json};

use super::call::{Reaction, Trip, asks_of, attempt, features_of};
use crate::client;
use crate::client::{Flow, MADE_UP, Session};
use crate::generate::Generator;
use crate::judge::ClientFeature;
use crate::trace::Exchange;

/// Fits no field, and shows in a result if the server used it all the same.
const MISFIT: &str = "mcp-conform-misfit";
const MAX_TOOL_TURNS: usize = 25;

/// Each probe is made on the first call that suits it, since any of them may run the tool.
pub async fn vary(session: &mut Session, trips: &[Trip<'_>]) -> Flow {
    let asking = |feature| {
        trips.iter().find_map(|trip| Some(Round { trip, index: trip.first_round_with(feature)? }))
    };
    let deciding = |suits: &dyn Fn(&Exchange) -> bool| {
        let mut all =
            trips.iter().filter_map(|trip| Some(Round { trip, index: trip.deciding_round()? }));
        all.find(|round| suits(&round.trip.rounds[round.index]))
    };
    let deciding_with = |feature| deciding(&|round| features_of(round).any(|used| used == feature));

    if let Some(trip) = trips.iter().find(|trip| !trip.rounds.is_empty()) {
        abandon(session, trip).await?;
    }
    if let Some(round) = deciding(&|round| asks_of(round).next().is_some()) {
        round.leave_out(session).await?;
        round.add_extra(session).await?;
        round.malform(session).await?;
    }
    if let Some(round) = asking(ClientFeature::Elicitation) {
        for action in ["decline", "cancel"] {
            let (id, refusal) = ("elicitation.handles-refusal", json!({"action": action}));
            round.disappoint(session, id, ClientFeature::Elicitation, refusal).await?;
        }
    }
    if let Some(round) = asking(ClientFeature::Roots) {
        let none = json!({"roots": []});
        round.disappoint(session, "roots.handle-unavailable", ClientFeature::Roots, none).await?;
    }
    if let Some(round) = deciding_with(ClientFeature::Form) {
        round
            .misfit(session, "elicitation.validate-answer", ClientFeature::Form, misfit_form)
            .await?;
    }
    if let Some(round) = deciding_with(ClientFeature::Sampling) {
        let id = "sampling.validate-content";
        round.misfit(session, id, ClientFeature::Sampling, misfit_reply).await?;
    }
    match asking(ClientFeature::SamplingTools) {
        Some(round) => round.keep_using_tools(session).await,
        None => Ok(()),
    }
}

/// Walks away from an ask, and sees whether the server goes on as before.
async fn abandon(session: &mut Session, trip: &Trip<'_>) -> Flow {
    const ID: &str = "mrtr.no-retry-assumed";
    let Some(left) = trip.call.reach(session, 0).await? else { return Ok(()) };
    let seq = session.send(session.control())?;
    let meanwhile = match (session.answer(seq).await, session.exchange(seq)) {
        // What looks like an outage may be due to the ask, which answering it will tell.
        (Err(halt), Some(failed)) if halt.is_outage && !failed.is_unavailable() => failed.clone(),
        (outcome, _) => outcome?,
    };
    if meanwhile.result().is_some() {
        session.findings().held(ID, [&left, &meanwhile]);
        return Ok(());
    }
    // The open ask is to blame only if answering it helps.
    attempt(session, trip.call.retry(session, &left)).await?;
    if session.sync().await?.result().is_some() {
        let detail = format!(
            "while an input request was unanswered, another request got {}",
            meanwhile.outcome()
        );
        session.findings().broke(ID, detail, [&left, &meanwhile]);
    }
    Ok(())
}

/// One round of a call, which each probe reaches anew.
struct Round<'a> {
    trip: &'a Trip<'a>,
    index: usize,
}

impl Round<'_> {
    /// Retries with the good `inputResponses` as `change` leaves them.
    async fn retry(
        &self,
        session: &mut Session,
        change: impl FnOnce(&Exchange, &mut Value),
    ) -> Flow<Option<(Reaction, Exchange)>> {
        let Some(round) = self.trip.call.reach(session, self.index).await? else { return Ok(None) };
        let mut draft = self.trip.call.retry(session, &round);
        change(&round, &mut draft.json["params"]["inputResponses"]);
        let exchange = attempt(session, draft).await?;
        let reaction = Reaction::of(&exchange);
        Ok((reaction != Reaction::Unanswered).then_some((reaction, exchange)))
    }

    async fn leave_out(&self, session: &mut Session) -> Flow {
        const ID: &str = "mrtr.ask-again";
        match self.retry(session, |_, answers| *answers = json!({})).await? {
            Some((Reaction::Asked, again)) => session.findings().held(ID, &again),
            Some((Reaction::Finished, _)) => {
                session.findings().feature_unused(ID, "The call finished without the answer.")
            }
            Some((_, failed)) => {
                let detail =
                    format!("expected the input to be requested again, got {}", failed.outcome());
                session.findings().broke(ID, detail, &failed)
            }
            None => {}
        }
        Ok(())
    }

    async fn add_extra(&self, session: &mut Session) -> Flow {
        const ID: &str = "mrtr.ignore-extras";
        let add =
            |_: &Exchange, answers: &mut Value| answers[MADE_UP] = json!({"action": "cancel"});
        let Some((reaction, extra)) = self.retry(session, add).await? else { return Ok(()) };
        if reaction == Reaction::Finished {
            session.findings().held(ID, &extra);
        // A tool with effects may refuse to run twice, so the control comes after.
        } else if let Some((Reaction::Finished, plain)) = self.retry(session, |_, _| {}).await? {
            let detail = format!(
                "an extra entry in inputResponses kept the call from finishing: got {}",
                extra.outcome()
            );
            session.findings().broke(ID, detail, [&extra, &plain]);
        }
        Ok(())
    }

    async fn malform(&self, session: &mut Session) -> Flow {
        let retried = self.retry(session, |_, answers| *answers = MISFIT.into()).await?;
        let Some((reaction, exchange)) = retried else { return Ok(()) };
        let findings = session.findings();
        if reaction == Reaction::Finished {
            let detail = "the call finished although inputResponses was a string";
            findings.broke("mrtr.validate-responses", detail, &exchange);
            return Ok(());
        }
        findings.held("mrtr.validate-responses", &exchange);
        let flaw = exchange.error().is_none().then(|| {
            let got = if reaction == Reaction::Asked {
                "a new input request".into()
            } else {
                exchange.outcome()
            };
            format!("with a string as inputResponses, expected an error, got {got}")
        });
        findings.check("mrtr.protocol-errors", flaw, &exchange);
        Ok(())
    }

    /// Gives a legal answer that the server will not like. Anything but a breakdown will do.
    async fn disappoint(
        &self,
        session: &mut Session,
        id: &str,
        feature: ClientFeature,
        answer: Value,
    ) -> Flow {
        match self.retry(session, replacing(feature, |_| Some(answer.clone()))).await? {
            Some((Reaction::BrokeDown, _))
                if Reaction::of(&self.trip.end) == Reaction::BrokeDown => {}
            Some((Reaction::BrokeDown, exchange)) => {
                let detail = format!("the answer {answer} got {}", exchange.outcome());
                session.findings().warn(id, detail, &exchange)
            }
            Some((_, exchange)) => session.findings().held(id, &exchange),
            None => {}
        }
        Ok(())
    }

    /// A bad answer may be refused, asked for again or ignored, but not used.
    async fn misfit(
        &self,
        session: &mut Session,
        id: &str,
        feature: ClientFeature,
        answer: fn(&Value) -> Option<Value>,
    ) -> Flow {
        let holds_misfit = |json: &Value| json.to_string().contains(MISFIT);
        match self.retry(session, replacing(feature, answer)).await? {
            Some((_, exchange)) if !holds_misfit(&exchange.sent.json) => {}
            Some((Reaction::Finished, exchange)) if exchange.result().is_some_and(holds_misfit) => {
                session.findings().broke(
                    id,
                    "an answer of the wrong type was copied into the result",
                    &exchange,
                )
            }
            Some((Reaction::Finished, exchange)) => {
                let remark = "The call finished after an answer of the wrong type, which it may \
                         have ignored.";
                session.findings().note(id, remark, &exchange)
            }
            Some((_, exchange)) => session.findings().held(id, &exchange),
            None => {}
        }
        Ok(())
    }

    /// Acts as a model that always wants two more tools. A watcher checks the results that it is fed.
    async fn keep_using_tools(&self, session: &mut Session) -> Flow {
        const ID: &str = "sampling.loop-limit";
        let Some(mut round) = self.trip.call.reach(session, self.index).await? else {
            return Ok(());
        };
        for turn in 0..MAX_TOOL_TURNS {
            let mut draft = self.trip.call.retry(session, &round);
            let wish =
                replacing(ClientFeature::SamplingTools, |params| tool_uses(session, params, turn));
            wish(&round, &mut draft.json["params"]["inputResponses"]);
            round = attempt(session, draft).await?;
            if !features_of(&round).any(|used| used == ClientFeature::SamplingTools) {
                if turn > 0 {
                    session.findings().held(ID, &round);
                }
                return Ok(());
            }
        }
        let remark =
            format!("The sampling loop was still calling tools after {MAX_TOOL_TURNS} turns.");
        session.findings().note(ID, remark, &round);
        Ok(())
    }
}

/// Replaces the answer to each ask that uses `feature` with what `answer` makes of its params.
fn replacing(
    feature: ClientFeature,
    answer: impl Fn(&Value) -> Option<Value>,
) -> impl FnOnce(&Exchange, &mut Value) {
    move |round, answers| {
        for (key, ask) in asks_of(round) {
            let suits = ClientFeature::used_by(ask).contains(&feature);
            if let Some(answer) = suits.then(|| answer(&ask["params"])).flatten() {
                answers[key] = answer;
            }
        }
    }
}

fn misfit_form(params: &Value) -> Option<Value> {
    let (name, field) = params["requestedSchema"]["properties"].as_object()?.iter().next()?;
    let mut answer = client::answer("elicitation/create", params)?;
    let misfit = if field["type"] == "string" { json!([MISFIT]) } else { json!(MISFIT) };
    answer.get_mut("content")?.as_object_mut()?.insert(name.clone(), misfit);
    Some(answer)
}

fn misfit_reply(params: &Value) -> Option<Value> {
    let mut reply = client::answer("sampling/createMessage", params)?;
    reply["content"]["text"] = json!([MISFIT]);
    Some(reply)
}

/// The server runs what the model names, so that is an allowed tool or none at all.
fn tool_uses(session: &Session, params: &Value, turn: usize) -> Option<Value> {
    if params["toolChoice"]["mode"] == "none" {
        return None;
    }
    let permissions = &session.harness.settings.permissions;
    let allowed = params["tools"].as_array()?.iter().find_map(|tool| {
        let name = tool["name"].as_str().filter(|name| permissions.allows_tool(name))?;
        Some((name, Generator::new(&tool["inputSchema"]).ok()?.simplest()?))
    });
    let (name, input) = allowed.unwrap_or((MADE_UP, json!({})));
    let tool_use = |side| json!({"type": "tool_use", "id": format!("use-{turn}{side}"), "name": name, "input": input});
    let mut reply = client::answer("sampling/createMessage", params)?;
    reply["content"] = json!([tool_use('a'), tool_use('b')]);
    reply["stopReason"] = "toolUse".into();
    Some(reply)
}
