//! Who sees which item, and how a list is cut into pages.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::auth::Principal;
use super::call::{Call, Outcome, Scope, Stop};
use crate::protocol::Revision;
use crate::protocol::meta::LogLevel;

/// A tool, resource or prompt: its listed `definition`, and the `body` that serves it.
pub struct Item<T> {
    pub definition: Value,
    pub body: T,
    since: Revision,
    admin_only: bool,
}

impl<T> Item<T> {
    pub fn new(definition: Value, body: T) -> Self {
        Self { definition, body, since: Revision::V2024_11_05, admin_only: false }
    }

    /// Hides the item from revisions that cannot express what it returns.
    pub fn since(self, since: Revision) -> Self {
        Self { since, ..self }
    }

    pub fn admin_only(self) -> Self {
        Self { admin_only: true, ..self }
    }

    pub fn with(mut self, member: &str, value: Value) -> Self {
        self.definition[member] = value;
        self
    }

    fn is_visible(&self, call: &Call) -> bool {
        call.revision >= self.since && (call.principal == Principal::Admin || !self.admin_only)
    }

    fn listed(&self, revision: Revision) -> Value {
        let mut definition = self.definition.clone();
        if let Some(members) = definition.as_object_mut() {
            members.retain(|member, _| match member.as_str() {
                "annotations" => revision >= Revision::V2025_03_26,
                "title" | "outputSchema" => revision >= Revision::V2025_06_18,
                "execution" => super::legacy_tasks::exist_in(revision),
                _ => true,
            });
        }
        definition
    }
}

/// The item whose `member` is `value`. One that the caller may not see does not exist.
pub fn find<'a, T>(
    items: &'a [Item<T>],
    call: &Call,
    member: &str,
    value: &str,
) -> Option<&'a Item<T>> {
    items.iter().find(|item| item.definition[member] == value && item.is_visible(call))
}

/// The page of `items` that `call` asks for, under the name `member`.
pub fn page<T>(call: &Call, member: &str, items: &[Item<T>], size: usize) -> Outcome {
    let visible: Vec<_> = items.iter().filter(|item| item.is_visible(call)).collect();
    let pages: Vec<_> = visible.chunks(size).collect();
    let cursor = |page: usize| BASE64_URL_SAFE_NO_PAD.encode(format!("{member}:{page}"));
    let number = match call.optional("cursor", Value::is_string)? {
        None => 0,
        Some(given) => (1..pages.len())
            .find(|&page| *given == cursor(page))
            .ok_or_else(|| Stop::invalid("The cursor is not one of this list's."))?,
    };
    call.log(LogLevel::Debug, &format!("Listing page {} of {member}.", number + 1));
    let mut result = json!({});
    result[member] = pages[number].iter().map(|item| item.listed(call.revision)).collect();
    if number + 1 < pages.len() {
        result["nextCursor"] = cursor(number + 1).into();
    }
    let differs = items.iter().any(|item| item.admin_only);
    Ok(call.cacheable(if differs { Scope::Private } else { Scope::Public }, result))
}
