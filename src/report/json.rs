//! The model itself, from which every other format can be rendered again.

use serde::Serialize;

use super::text::{LOG_COMMAND, is_active, push_escaped};

/// Indented JSON that is safe to print. What is escaped here can occur only inside strings, so a
/// parser reads the same value.
pub fn render(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("reports have only string keys");
    let mut text = String::with_capacity(json.len() + 1);
    for character in LOG_COMMAND.replace_all(&json, r"$1\u005b").chars() {
        if character != '\n' && is_active(character) {
            push_escaped(&mut text, character);
        } else {
            text.push(character);
        }
    }
    text + "\n"
}
