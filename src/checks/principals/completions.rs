//! Whether suggestions give away what a principal is not meant to see.

use serde_json::{Value, json};

use super::{Audit, Caller};
use crate::checks::features::completion;
use crate::client::{Flow, MADE_UP, Session};
use crate::judge::{Evidence, List};
use crate::protocol::json;
use crate::protocol::json::shorten;
use crate::trace::Exchange;

const DISCLOSURE: &str = "completion.no-disclosure";
const MAX_PROBES: usize = 10;

/// An exchange that could have disclosed something, and what it did disclose.
type Probed = (Evidence, Option<String>);

impl Audit<'_> {
    pub(super) async fn judge_completions(&mut self) -> Flow {
        let connections = self.connections;
        let hides = |caller: &&Caller| {
            let kinds = [List::Resources, List::Prompts];
            kinds.iter().any(|list| !connections.hidden(caller.principal, *list).is_empty())
        };
        let callers = self.census.callers.iter().filter(hides);
        for caller in callers.filter(|_| connections.subject.declares("/completions")) {
            let probe = async |session: &mut Session| {
                let mut probed = self.complete_hidden_prompts(session, caller).await?;
                probed.extend(self.complete_templates(session, caller).await?);
                Ok(probed)
            };
            for (evidence, disclosed) in connections.visit(caller.principal, probe).await? {
                let who = connections.name(caller.principal);
                let flaw = disclosed.map(|what| format!("{who} is offered {what}"));
                self.findings.check(DISCLOSURE, flaw, self.as_caller(caller).and(evidence));
            }
        }
        let reason = "To test this, declare as `hidden` a prompt that has arguments, or a \
                 resource that fits a template.";
        self.findings.feature_unused(DISCLOSURE, reason);
        Ok(())
    }

    async fn complete_hidden_prompts(
        &self,
        session: &mut Session,
        caller: &Caller,
    ) -> Flow<Vec<Probed>> {
        let mut probed = Vec::new();
        for name in self.connections.hidden(caller.principal, List::Prompts).iter().take(MAX_PROBES)
        {
            let mut others = self.census.others(caller);
            let listed = others.find_map(|other| other.inventory.of(List::Prompts).find(name));
            let prompt = listed.map(|item| item.json()).unwrap_or_default();
            let arguments = json::items(&prompt["arguments"]).iter().take(MAX_PROBES);
            for argument in arguments.filter_map(|argument| argument["name"].as_str()) {
                let of = |name: &str| json!({"type": "ref/prompt", "name": name});
                let hidden = complete(session, of(name), argument).await?;
                // An answer that any name gets says nothing about this prompt.
                let generic = complete(session, of(MADE_UP), argument).await?;
                let tells =
                    values(&hidden).any(|value| values(&generic).all(|other| other != value));
                let what = format!("values for the hidden prompt `{}`", shorten(name, 100));
                probed.push((
                    Evidence::from(&hidden).about(List::Prompts, name),
                    tells.then_some(what),
                ));
            }
        }
        Ok(probed)
    }

    /// Asks for the variable of each template that a hidden resource fits.
    async fn complete_templates(
        &self,
        session: &mut Session,
        caller: &Caller,
    ) -> Flow<Vec<Probed>> {
        let templates = caller.inventory.of(List::Templates);
        let hidden = self.connections.hidden(caller.principal, List::Resources);
        let fits = hidden.iter().flat_map(|uri| {
            templates
                .names()
                .filter_map(move |template| Some((uri, template, variable_in(template, uri)?)))
        });
        let mut probed = Vec::new();
        for (uri, template, (variable, secret)) in fits.take(MAX_PROBES) {
            let reference = json!({"type": "ref/resource", "uri": template});
            let offered = complete(session, reference, variable).await?;
            let tells = values(&offered).any(|value| value == secret);
            let what = format!("the hidden resource `{}`", shorten(uri, 100));
            probed.push((
                Evidence::from(&offered).about(List::Resources, uri),
                tells.then_some(what),
            ));
        }
        Ok(probed)
    }
}

/// The one variable of `template`, and the value with which it gives `uri`.
fn variable_in<'a>(template: &'a str, uri: &'a str) -> Option<(&'a str, &'a str)> {
    let (before, rest) = template.split_once('{')?;
    let (variable, after) = rest.split_once('}')?;
    Some((variable.trim_matches(['+', '*']), uri.strip_prefix(before)?.strip_suffix(after)?))
}

async fn complete(session: &mut Session, reference: Value, argument: &str) -> Flow<Exchange> {
    session.call("completion/complete", completion::params(reference, argument)).await
}

fn values(exchange: &Exchange) -> impl Iterator<Item = &str> {
    json::items(&exchange.in_result("completion")["values"]).iter().filter_map(Value::as_str)
}
