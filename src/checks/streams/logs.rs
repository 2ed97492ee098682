//! Asks for logs at several levels, and for none.

use std::collections::HashSet;

use serde_json::json;

use super::{is_call, listen, repeatable_requests};
use crate::client::{Draft, Flow, Halt, Session};
use crate::protocol::meta::{LOG_LEVEL, LogLevel};
use crate::trace::{Exchange, Frame};

const OPT_IN: &str = "logging.opt-in";
const THRESHOLD: &str = "logging.level-threshold";
/// How many of the requests that log are looked at more closely.
const MAX_LOGGING: usize = 4;

async fn ask_at(session: &mut Session, level: LogLevel, request: &Draft) -> Flow<Exchange> {
    session.ask_anew(&request.clone().meta(LOG_LEVEL, level.as_str())).await
}

/// In the modern era each request sets its own level. The watchers judge the logs that come.
pub async fn per_request(session: &mut Session) -> Flow {
    let mut logging = Vec::new();
    for request in repeatable_requests(session) {
        let verbose = ask_at(session, LogLevel::Debug, &request).await?;
        if let Some(floor) = floor_above(&verbose) {
            logging.push((request, floor));
        }
    }
    logging.truncate(MAX_LOGGING);
    if !logging.is_empty() {
        listen::to_everything(session).await?;
    }
    for (request, floor) in &logging {
        let terse = ask_at(session, *floor, request).await?;
        if milder_than(*floor, &terse).is_none() {
            session.findings().held(THRESHOLD, &terse);
        }
        // In this order, a level that outlives its request shows.
        let verbose = ask_at(session, LogLevel::Debug, request).await?;
        let silent = session.ask_anew(request).await?;
        if logs(&silent).next().is_none() {
            session.findings().held(OPT_IN, [&verbose, &silent]);
        }
        if is_call(request) && !session.is_http() {
            overlap(session, request, &verbose).await?;
        }
    }
    Ok(())
}

/// In the legacy era the level belongs to the session.
pub async fn per_session(session: &mut Session) -> Flow {
    if session.is_http() && session.session_id().is_none() {
        session
            .findings()
            .skip(THRESHOLD, "The server keeps no sessions, so it cannot remember a log level.");
        return Ok(());
    }
    set_level(session, LogLevel::Debug).await?;
    let mut logging = Vec::new();
    for request in repeatable_requests(session) {
        let verbose = session.ask_anew(&request).await?;
        logging.extend(floor_above(&verbose).map(|floor| (request, floor)));
    }
    for (request, floor) in logging.iter().take(MAX_LOGGING) {
        let setting = set_level(session, *floor).await?;
        // A log may have been on its way.
        session.sync().await?;
        let terse = session.ask_anew(request).await?;
        let flaw = milder_than(*floor, &terse)
            .map(|found| format!("got a log at {found} although {floor} was set"));
        session.findings().check(THRESHOLD, flaw, [&setting, &terse]);
    }
    set_level(session, LogLevel::Info).await.map(drop)
}

async fn set_level(session: &mut Session, level: LogLevel) -> Flow<Exchange> {
    let setting = session.call("logging/setLevel", json!({"level": level.as_str()})).await?;
    match setting.result() {
        Some(_) => Ok(setting),
        None => Err(Halt::new(format!("logging/setLevel got {}.", setting.outcome()))),
    }
}

/// Runs a call that sets no level beside one that does, to show a level kept on the connection.
async fn overlap(session: &mut Session, request: &Draft, alone: &Exchange) -> Flow {
    // Once the list is answered, the watchers know that any further log is unwanted.
    beside(session, request, &session.control()).await?;
    // A log on stdio names no request, so those of two equal calls can only be counted.
    let usual: HashSet<_> = logs(alone).map(gist).collect();
    let count =
        |exchange: &Exchange| logs(exchange).filter(|log| usual.contains(&gist(log))).count();
    let is_doubled = |pair: &[Exchange; 2]| pair.iter().map(count).sum::<usize>() > count(alone);
    if !is_doubled(&beside(session, request, request).await?) {
        return Ok(());
    }
    let again = ask_at(session, LogLevel::Debug, request).await?;
    let pair = beside(session, request, request).await?;
    if count(&again) == count(alone) && is_doubled(&pair) {
        let flaw = "only one of two overlapping calls set a logLevel, but both sent logs";
        session.findings().broke(OPT_IN, flaw, pair.each_ref());
    }
    Ok(())
}

async fn beside(session: &mut Session, quiet: &Draft, verbose: &Draft) -> Flow<[Exchange; 2]> {
    let seq = session.send(quiet.clone().id(session.new_id()))?;
    let verbose = ask_at(session, LogLevel::Debug, verbose).await?;
    session.follow(seq, true).await?;
    Ok([session.answer(seq).await?, verbose])
}

fn logs(exchange: &Exchange) -> impl Iterator<Item = &Frame> {
    exchange.notifications_of("notifications/message")
}

/// A log without its times and counters.
fn gist(log: &Frame) -> String {
    log.params().to_string().replace(|character: char| character.is_ascii_digit(), "")
}

fn mildest(exchange: &Exchange) -> Option<LogLevel> {
    logs(exchange).filter_map(|log| log.params()["level"].as_str()?.parse().ok()).min()
}

/// The lowest level that would hold back one of these logs.
fn floor_above(exchange: &Exchange) -> Option<LogLevel> {
    let mildest = mildest(exchange)?;
    LogLevel::ALL.iter().copied().find(|level| *level > mildest)
}

fn milder_than(floor: LogLevel, exchange: &Exchange) -> Option<LogLevel> {
    mildest(exchange).filter(|found| *found < floor)
}
