//! What the server does with a missing, a bogus, a weak and a foreign token.

use serde_json::Value;

use crate::checks::legacy::sessions::{bodiless_requests, try_bodiless};
use crate::client::{Callable, Draft, Findings, Flow, MADE_UP, Session};
use crate::judge::{List, rests_on};
use crate::trace::Exchange;

const AUTHORIZATION: &str = "Authorization";
const MISSING: &str = "auth.missing-token-401";
const INVALID: &str = "auth.invalid-token-401";
const CHALLENGE: &str = "auth.error-challenge";
const FIRST: &str = "auth.validate-first";
const MALFORMED: &str = "auth.malformed-400";
const AUDIENCE: &str = "auth.audience";
const WEAK: &str = "auth.insufficient-403";
const WEAK_CHALLENGE: &str = "auth.scope-challenge";
const CONSISTENT: &str = "auth.scope-consistency";

/// Whether the request got past authorization. One for a made-up tool then gets a JSON-RPC error.
pub fn is_served(exchange: &Exchange) -> bool {
    let not_found = exchange.sent.params()["name"] == MADE_UP
        && exchange.error_code().is_some()
        && !exchange.is_unauthorized();
    exchange.result().is_some() || not_found
}

fn expected(status: &str, exchange: &Exchange) -> String {
    format!("expected status {status}, got {}", exchange.outcome())
}

/// Sends one request over and over, with other credentials.
pub struct Prober<'a> {
    pub client: &'a mut Session,
    /// A request that wants a token, if the server has any such.
    protected: Draft,
}

impl<'a> Prober<'a> {
    pub fn new(client: &'a mut Session) -> Self {
        Self { protected: client.control(), client }
    }

    pub fn lists_are_open(&self) -> bool {
        self.protected.json["method"] == "tools/call"
    }

    /// The answer to a caller without credentials. A server may show its lists to all and protect its tools.
    pub async fn find_protected(&mut self) -> Flow<Exchange> {
        let listed = self.anonymously(self.protected.clone().on_new_connection()).await?;
        if is_served(&listed) && self.client.subject().offers(List::Tools) {
            let call = self.client.use_missing_item(List::Tools);
            let called = self.anonymously(call.clone().on_new_connection()).await?;
            if called.status() == Some(401) {
                self.protected = call;
                return Ok(called);
            }
        }
        Ok(listed)
    }

    pub async fn with_bogus_token(&mut self) -> Flow<Exchange> {
        self.bearing(self.protected.clone(), MADE_UP).await
    }

    /// Beside Authorization, the user's other headers may be no credentials at all.
    fn stripped(&self, draft: Draft) -> Draft {
        let mut names: Vec<_> = self.client.credentials(0).into_iter().map(|pair| pair.0).collect();
        if names.iter().any(|name| name.eq_ignore_ascii_case(AUTHORIZATION)) {
            names = vec![AUTHORIZATION.to_owned()];
        }
        names.iter().fold(draft, |draft, name| draft.without_header(name))
    }

    async fn anonymously(&mut self, draft: Draft) -> Flow<Exchange> {
        self.client.ask_anew(&self.stripped(draft)).await
    }

    async fn bearing(&mut self, draft: Draft, token: &str) -> Flow<Exchange> {
        let header = format!("Bearer {token}");
        self.client.ask_anew(&self.stripped(draft).header(AUTHORIZATION, header.trim_end())).await
    }

    pub async fn judge(
        &mut self,
        anonymous: &Exchange,
        bogus: &Exchange,
        findings: &mut Findings,
    ) -> Flow {
        self.judge_missing(anonymous, findings).await?;
        let is_open = is_served(anonymous);
        let refuses_bogus = judge_bogus(bogus, is_open, findings);
        if !refuses_bogus {
            let reason = rests_on(INVALID);
            let rest = [CHALLENGE, FIRST, MALFORMED, AUDIENCE];
            for id in rest.into_iter().chain([WEAK, WEAK_CHALLENGE, CONSISTENT]) {
                findings.untested(id, &reason);
            }
            return Ok(());
        }
        self.judge_other_methods(bogus, findings).await?;
        let garbled = self.bearing(self.protected.clone(), "").await?;
        let fits = matches!(garbled.status(), Some(400 | 401)) || (is_open && is_served(&garbled));
        findings.check(MALFORMED, (!fits).then(|| expected("400", &garbled)), &garbled);
        self.judge_audience(findings).await?;
        self.judge_weak(findings).await?;
        // Last, since it may end the session. Where lists are open to all, the stream may be too.
        if anonymous.status() == Some(401) && !self.lists_are_open() {
            self.judge_get_and_delete(findings).await?;
        }
        Ok(())
    }

    /// A session id is no credential: each request of a legacy session needs the token.
    async fn judge_get_and_delete(&mut self, findings: &mut Findings) -> Flow {
        if self.client.revision().is_modern() {
            return Ok(());
        }
        for draft in bodiless_requests(self.client) {
            let anonymous = self.stripped(draft);
            let forged = anonymous.clone().header(AUTHORIZATION, format!("Bearer {MADE_UP}"));
            for (id, draft, token) in [(MISSING, anonymous, "no"), (INVALID, forged, "a bogus")] {
                if let (exchange, Some(done)) = try_bodiless(self.client, draft).await? {
                    findings.broke(id, format!("{done}, although it had {token} token"), &exchange);
                    break;
                }
            }
        }
        Ok(())
    }

    async fn judge_missing(&mut self, anonymous: &Exchange, findings: &mut Findings) -> Flow {
        if is_served(anonymous) {
            let detail = expected("401", anonymous)
                + ": that is correct only if it is meant to be open to everyone";
            findings.warn(MISSING, detail, anonymous);
        } else if anonymous.status() != Some(401) {
            findings.broke(MISSING, expected("401", anonymous), anonymous);
        } else {
            let known = self.client.sync().await?;
            let after = self.anonymously(self.protected.clone()).await?;
            let flaw = (after.status() != Some(401)).then(|| {
                expected("401", &after) + " on a connection that had sent a valid token before"
            });
            findings.check(MISSING, flaw, [&known, &after]);
        }
        Ok(())
    }

    /// What is served without any token is open to all, and so is not protected.
    async fn judge_other_methods(&mut self, bogus: &Exchange, findings: &mut Findings) -> Flow {
        findings.held(FIRST, bogus);
        for draft in self.harmless_requests() {
            let forged = self.bearing(draft.clone(), MADE_UP).await?;
            let got_in = is_served(&forged) && forged.status() != bogus.status();
            if got_in && !is_served(&self.anonymously(draft).await?) {
                findings.broke(
                    FIRST,
                    "an invalid token got an answer that is refused without a token",
                    &forged,
                );
            }
        }
        Ok(())
    }

    fn harmless_requests(&self) -> Vec<Draft> {
        let subject = self.client.subject();
        let served = subject.inventory.served();
        let mut drafts: Vec<_> =
            served.map(|list| self.client.request(list.method(), Value::Null)).collect();
        drafts.extend(self.client.small_read());
        if subject.offers(List::Tools) {
            drafts.push(self.client.use_missing_item(List::Tools));
        }
        drafts
    }

    async fn judge_audience(&mut self, findings: &mut Findings) -> Flow {
        let Some(token) = self.client.harness.settings.target.tokens.wrong_audience.clone() else {
            findings
                .needs_setup(AUDIENCE, "Set wrong_audience under [tokens] in mcp-conform.toml.");
            return Ok(());
        };
        let foreign = self.bearing(self.protected.clone(), &token).await?;
        match foreign.status() {
            Some(401) => findings.held(AUDIENCE, &foreign),
            _ if is_served(&foreign) => {
                findings.broke(AUDIENCE, expected("401", &foreign), &foreign)
            }
            _ => findings.warn(AUDIENCE, expected("401", &foreign), &foreign),
        }
        Ok(())
    }

    /// We are not told which scope the token lacks, so it is tried on all that may be run.
    async fn judge_weak(&mut self, findings: &mut Findings) -> Flow {
        let reason = match self.client.harness.settings.target.tokens.weak.clone() {
            Some(token) => self.try_weak(&token, findings).await?,
            None => "Set weak under [tokens] in mcp-conform.toml.".to_owned(),
        };
        [WEAK, WEAK_CHALLENGE, CONSISTENT]
            .into_iter()
            .for_each(|id| findings.needs_setup(id, &reason));
        Ok(())
    }

    /// Returns the reason for whatever it leaves unjudged.
    async fn try_weak(&mut self, token: &str, findings: &mut Findings) -> Flow<String> {
        let mut drafts = vec![self.protected.clone()];
        drafts.extend(self.harmless_requests());
        let calls = Callable::all(self.client);
        drafts.extend(calls.iter().map(|call| call.draft(self.client)));
        let (mut served, mut holds_back) = (None, false);
        for draft in drafts {
            let weak = self.bearing(draft.clone(), token).await?;
            match weak.status() {
                Some(403) => {
                    judge_forbidden(&weak, &self.bearing(draft, token).await?, findings);
                    return Ok("The 403 named no scope.".to_owned());
                }
                Some(401) => {
                    findings.broke(WEAK, expected("403", &weak), &weak);
                    return Ok(rests_on(WEAK));
                }
                _ => holds_back |= self.holds_back(&weak),
            }
            served.get_or_insert(weak);
        }
        if let Some(served) = served.filter(|_| !holds_back) {
            let detail = "the weak token was accepted for everything that we may try; if it lacks \
                 only the scope for a tool, allow that tool";
            findings.broke(WEAK, detail, &served);
        }
        Ok("The weak token got no 403; allow a tool for which it lacks the scope.".to_owned())
    }

    /// Hiding what a token may not use is as good as refusing it.
    fn holds_back(&self, weak: &Exchange) -> bool {
        let Some(result) = weak.result() else { return !is_served(weak) };
        let subject = self.client.subject();
        List::of_method(weak.sent.method()).is_some_and(|list| {
            let shown = result[list.member()].as_array().map_or(0, Vec::len);
            subject.inventory.of(list).pages.first().is_some_and(|page| shown < page.items)
        })
    }
}

/// Tells whether the server refused it, so that it does look at tokens.
fn judge_bogus(bogus: &Exchange, is_open: bool, findings: &mut Findings) -> bool {
    if bogus.status() == Some(401) {
        findings.held(INVALID, bogus);
        let flaw = "the 401 has no well-formed Bearer challenge in WWW-Authenticate";
        findings.check(CHALLENGE, bogus.challenge().is_none().then(|| flaw.to_owned()), bogus);
        return true;
    }
    if bogus.status() == Some(400) {
        let challenge = bogus.challenge();
        let in_body = bogus.body().and_then(|body| body.json["error"].as_str());
        let flaw = "expected status 401, got 400, which does not make a client sign in again";
        match challenge.as_ref().and_then(|it| it.get("error")).or(in_body) {
            Some("invalid_token") => findings.broke(INVALID, flaw, bogus),
            _ => findings.warn(INVALID, flaw, bogus),
        }
        findings.feature_unused(
            CHALLENGE,
            "The invalid token got status 400, which needs no challenge.",
        );
        return true;
    }
    if is_open && is_served(bogus) {
        findings.warn(INVALID, expected("401", bogus), bogus);
    } else {
        findings.broke(INVALID, expected("401", bogus), bogus);
    }
    false
}

fn judge_forbidden(first: &Exchange, again: &Exchange, findings: &mut Findings) {
    findings.held(WEAK, first);
    let Some(challenge) = first.challenge() else {
        return findings.broke(WEAK_CHALLENGE, "the 403 has no Bearer challenge", first);
    };
    let parts = [
        ("error=\"insufficient_scope\"", challenge.wants_more_scope()),
        ("scope", !challenge.scopes().is_empty()),
        ("resource_metadata", challenge.get("resource_metadata").is_some()),
    ];
    let lacking: Vec<_> = parts.iter().filter(|(_, has)| !has).map(|(name, _)| *name).collect();
    let flaw = (!lacking.is_empty()).then(|| format!("the challenge lacks {}", lacking.join(", ")));
    findings.check(WEAK_CHALLENGE, flaw, first);
    if let Some(second) = again.challenge().filter(|_| !challenge.scopes().is_empty()) {
        let flaw = (second.scopes() != challenge.scopes()).then(|| {
            "the same request was told to get different scopes the second time".to_owned()
        });
        findings.check(CONSISTENT, flaw, [first, again]);
    }
}
