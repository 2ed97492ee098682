//! Steps with `answer`: the same answers go to a legacy server's requests and to a modern one's `inputRequests`.

use serde_json::Map;

use super::CaseRun;
use crate::catalog::{Case, Opening};
use crate::checks::Caller;
use crate::client::{Draft, Flow, GivenAnswers, Session};
use crate::trace::{Exchange, SeqNo};

/// A server may ask for ever. The step's expectations then judge the last result.
const MAX_ROUNDS: usize = 32;

/// Brings a session, which `is_new` if it has carried nothing, to the point at which the case begins.
pub async fn prepare(session: &mut Session, case_run: &CaseRun<'_>, is_new: bool) -> Flow {
    let must_declare = must_declare(session, case_run.case);
    if case_run.opening == Opening::Cold {
        if must_declare {
            session.given_answers = Some(GivenAnswers::default());
            Caller::declare_input(session);
        }
        return Ok(());
    }
    if must_declare && !is_new {
        session.reopen_cold(0).await?;
    }
    if must_declare || is_new { warm_up(session, case_run.case).await } else { Ok(()) }
}

/// A legacy client says in its handshake which input it can give.
fn must_declare(session: &Session, case: &Case) -> bool {
    case.has_answers() && !session.revision().is_modern()
}

/// Opens a session that has carried nothing yet, in the way that `case` needs.
pub async fn warm_up(session: &mut Session, case: &Case) -> Flow {
    if !must_declare(session, case) {
        return session.warm_up().await;
    }
    session.given_answers = Some(GivenAnswers::default());
    Caller::connect(session).await.map(drop)
}

/// Sends `draft`, and again with answers for as long as the result asks for input. Returns the last request.
pub async fn send_and_answer(session: &mut Session, draft: Draft) -> Flow<SeqNo> {
    let mut seq = session.send_and_follow(draft.clone()).await?;
    for _ in 0..MAX_ROUNDS {
        let asks = |it: &&Exchange| it.asks_for_input() && session.revision().is_modern();
        let Some(result) = session.exchange(seq).filter(asks).and_then(Exchange::result).cloned()
        else {
            return Ok(seq);
        };
        session.forget(seq);
        let mut retry = draft.clone().id(session.new_id());
        if let Some(state) = result.get("requestState") {
            retry = retry.param("requestState", state.clone());
        }
        let answers = session.given_answers.get_or_insert_default();
        let requests = result["inputRequests"].as_object().into_iter().flatten();
        let responses: Map<_, _> = requests
            .filter_map(|(key, request)| {
                Some((
                    key.clone(),
                    answers.answer(request["method"].as_str()?, &request["params"])?,
                ))
            })
            .collect();
        if !responses.is_empty() {
            retry = retry.param("inputResponses", responses);
        }
        seq = session.send_and_follow(retry).await?;
    }
    Ok(seq)
}
