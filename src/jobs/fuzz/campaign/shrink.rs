//! The inputs that are one step simpler than a given one, boldest first.

use std::iter;

use serde_json::{Map, Value, json};

use crate::client::MADE_UP_VERSION;
use crate::jobs::fuzz::execution::fingerprint;
use crate::jobs::fuzz::model::{Damage, Input, MARK, Message, Model, Style};
use crate::protocol::meta::PROTOCOL_VERSION;

/// Of a long text or list, only so many single items are tried without.
const MAX_CUTS: usize = 24;
/// A sequence that is longer is only cut, and none of its messages is made simpler.
pub const SHORT_SEQUENCE: usize = 8;

/// What a step may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShrinkPass {
    /// Take away, and keep each value's type.
    Reduce,
    /// Put one stock value in place of any, so that the many forms of one cause end up alike.
    Unify,
}

pub fn simpler(input: &Input, model: &Model, pass: ShrinkPass) -> Vec<Input> {
    let mut all = Vec::new();
    let with = |messages| Input { messages, overlapping: input.overlapping };
    if input.overlapping {
        all.push(Input { overlapping: false, ..input.clone() });
    }
    all.extend(cuts(&input.messages).filter(|messages| !messages.is_empty()).map(with));
    let is_short = input.messages.len() <= SHORT_SEQUENCE;
    let mut edits = Vec::new();
    for (at, message) in input.messages.iter().enumerate().filter(|_| is_short) {
        for (rank, simpler) in messages(message, model, pass).into_iter().enumerate() {
            let mut messages = input.messages.clone();
            messages[at] = simpler;
            edits.push((rank, with(messages)));
        }
    }
    // Each try of a sequence costs a restart, so the bold edits of every message come first.
    edits.sort_by_key(|(rank, _)| *rank);
    all.extend(edits.into_iter().map(|(_, input)| input));
    all
}

/// Names the step from one input to a simpler one. In a sequence, an edit that failed would fail
/// again after another message has changed.
pub fn step(from: &Input, to: &Input) -> u64 {
    let is_edit = from.messages.len() == to.messages.len();
    let unchanged = |(at, message): &(usize, &Message)| is_edit && from.messages[*at] == **message;
    let changed: Vec<_> = to.messages.iter().enumerate().filter(|it| !unchanged(it)).collect();
    fingerprint((changed, to.messages.len(), to.overlapping))
}

/// `items` without a half, a quarter and so on, down to single ones.
fn cuts<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let first = Some(items.len().div_ceil(2)).filter(|size| *size > 0);
    let sizes = iter::successors(first, |size| (*size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| {
        let most = if items.len() > 2 * MAX_CUTS { 4 } else { MAX_CUTS };
        let starts = (0..items.len()).step_by(size).take(most);
        starts.map(move |start| [&items[..start], &items[items.len().min(start + size)..]].concat())
    })
}

fn messages(message: &Message, model: &Model, pass: ShrinkPass) -> Vec<Message> {
    let simplest = model.plain(model.simplest_method());
    let plain = message.json["method"].as_str().map_or(simplest.clone(), |it| model.plain(it));
    let with = |json| Message { json, ..message.clone() };
    let mut all = vec![simplest.clone(), with(simplest.json.clone())];
    all.extend(lone_members(message, &simplest));
    all.push(Message { json: message.json.clone(), ..Message::default() });
    all.push(Message { style: Style::Compact, ..message.clone() });
    all.push(Message { damage: None, ..message.clone() });
    let as_read = serde_json::from_slice(&message.bytes(0)).ok();
    all.extend(as_read.map(|json| Message { damage: None, style: Style::Compact, ..with(json) }));
    all.extend(cuts(&message.headers).map(|headers| Message { headers, ..message.clone() }));
    all.push(with(redirected(message, simplest)));
    all.extend(values(&message.json, Some(&plain.json), pass).into_iter().map(with));
    if let Some(damage) = message.damage {
        let cut_off = Damage { at: 0, removed: usize::MAX, inserted: b"" };
        let simpler = [cut_off, Damage { inserted: b"", ..damage }];
        all.extend(simpler.map(|damage| Message { damage: Some(damage), ..message.clone() }));
    }
    all.iter_mut().for_each(Message::settle_damage);
    all.retain(|simpler| simpler != message);
    all
}

/// The simplest request with just one member of this one's `_meta`. Most faults need no more, and a
/// try that fails is cheap, while each that succeeds may cost a restart.
fn lone_members(message: &Message, simplest: &Message) -> Vec<Message> {
    let members = message.json["params"]["_meta"].as_object().into_iter().flatten();
    let odd =
        members.filter(|(key, value)| simplest.json["params"]["_meta"].get(key) != Some(value));
    let alone = |(key, value): (&String, &Value)| {
        let mut alone = simplest.clone();
        alone.meta()?.insert(key.clone(), value.clone());
        Some(alone)
    };
    odd.filter_map(alone).collect()
}

/// The same id and `_meta` on the simplest method.
fn redirected(message: &Message, mut simplest: Message) -> Value {
    if let Some(id) = message.json.get("id") {
        simplest.json["id"] = id.clone();
    }
    match message.json["params"].get("_meta") {
        Some(meta) => simplest.with(json!({ "_meta": meta })).json,
        None => simplest.json,
    }
}

/// `usual` is what a plain request has in this place; a value moves towards it, and never away.
fn values(value: &Value, usual: Option<&Value>, pass: ShrinkPass) -> Vec<Value> {
    if usual == Some(value) {
        return Vec::new();
    }
    let mut all: Vec<_> = usual.cloned().into_iter().collect();
    if pass == ShrinkPass::Unify && *value != 1 {
        all.push(1.into());
    }
    match value {
        Value::Object(members) => all.extend(objects(members, usual, pass)),
        Value::Array(items) => {
            all.extend(cuts(items).map(Value::from));
            all.extend(descendants(value));
            for (at, item) in items.iter().enumerate().take(4) {
                let with = |item| [&items[..at], &[item], &items[at + 1..]].concat().into();
                all.extend(values(item, None, pass).into_iter().map::<Value, _>(with));
            }
        }
        Value::String(text) if text.starts_with(MARK) => {}
        Value::String(text) => all.extend(texts(text).into_iter().map(Value::from)),
        Value::Number(number) if *value != 1 => {
            let sign = if number.as_f64().is_some_and(|it| it < 0.0) { -1 } else { 1 };
            all.extend([1.into(), sign.into()]);
        }
        Value::Number(_) | Value::Bool(_) | Value::Null => {}
    }
    all
}

fn objects(members: &Map<String, Value>, usual: Option<&Value>, pass: ShrinkPass) -> Vec<Value> {
    let edited = |edit: &dyn Fn(&mut Map<String, Value>)| {
        let mut members = members.clone();
        edit(&mut members);
        Value::Object(members)
    };
    let usual_of = |key: &String| usual.and_then(|usual| usual.get(key));
    let own = || members.keys().filter(|key| usual_of(key).is_none());
    let mut all: Vec<_> = own().map(|key| edited(&|all| drop(all.shift_remove(key)))).collect();
    for (key, value) in usual.and_then(Value::as_object).into_iter().flatten() {
        if !members.contains_key(key) {
            all.push(edited(&|all| drop(all.insert(key.clone(), value.clone()))));
        }
    }
    if usual.is_none() {
        all.extend(descendants(&members.clone().into()));
    }
    for (key, value) in members.iter().filter(|(key, _)| *key != "method") {
        if pass == ShrinkPass::Unify && key == PROTOCOL_VERSION && usual_of(key) != Some(value) {
            if value == MADE_UP_VERSION {
                continue;
            }
            all.push(edited(&|all| all[key] = MADE_UP_VERSION.into()));
        }
        let simpler = values(value, usual_of(key), pass).into_iter();
        all.extend(simpler.map(|value| edited(&|all| all[key] = value.clone())));
    }
    for key in own().filter(|key| !key.starts_with(MARK)) {
        for new in texts(key).into_iter().filter(|new| !members.contains_key(new)) {
            let rename = |(old, value): (&String, &Value)| {
                (if old == key { new.clone() } else { old.clone() }, value.clone())
            };
            all.push(members.iter().map(rename).collect());
        }
    }
    all
}

/// What stands halfway down the first branch, a quarter of the way, and so on.
fn descendants(value: &Value) -> Vec<Value> {
    fn first(value: &Value) -> Option<&Value> {
        value.get(0).or_else(|| value.as_object()?.values().next())
    }
    let branch: Vec<_> = iter::successors(first(value), |value| first(value)).collect();
    let depths =
        iter::successors(Some(branch.len() / 2), |depth| (*depth > 0).then_some(depth / 2));
    depths.filter_map(|depth| branch.get(depth).copied().cloned()).collect()
}

/// An `a` is the simplest text: an empty one is a fault's trigger in its own right.
fn texts(text: &str) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    let mut all = vec!["a".to_owned()];
    if characters.len() > 1 {
        all.push("a".repeat(text.len()));
        all.extend(cuts(&characters).map(String::from_iter));
    }
    for at in 0..characters.len().min(MAX_CUTS) {
        let stock = match characters[at] {
            '\u{10000}'.. => &['a', 'é', '🦀'][..],
            '\u{80}'.. => &['a', 'é'],
            _ => &['a'],
        };
        for simpler in stock.iter().take_while(|simpler| **simpler != characters[at]) {
            all.push(
                [&characters[..at], &[*simpler], &characters[at + 1..]].concat().iter().collect(),
            );
        }
    }
    all.retain(|simpler| simpler != text);
    all
}
