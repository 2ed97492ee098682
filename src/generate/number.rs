//! Numbers within a schema's bounds.

use arbitrary::Unstructured;
use serde_json::Value;

use super::Choices;
use super::rules::Rules;
use super::strategy::Strategy;
use crate::protocol::json::MAX_SAFE_INTEGER;

const HUGE: f64 = 1e308;
const SAFE: f64 = MAX_SAFE_INTEGER as f64;
const ORDINARY: [f64; 4] = [1.0, 2.0, 0.0, 10.0];
const EDGES: [f64; 11] =
    [-1.0, 0.5, -0.5, 5e-324, 256.0, 2_147_483_648.0, -2_147_483_649.0, SAFE, -SAFE, HUGE, -HUGE];

pub fn draw(
    rules: &Rules,
    whole: bool,
    strategy: Strategy,
    choices: &mut Unstructured,
) -> Option<Value> {
    let (low, high) = bounds(rules);
    let step = rules.first("multipleOf").and_then(Value::as_f64).or(whole.then_some(1.0));
    let on_grid = |n: f64| step.map_or([n, n], |s| [(n / s).ceil() * s, (n / s).floor() * s]);
    let fitting = |wishes: &[f64]| -> Vec<f64> {
        let fits = |n: &f64| (low..=high).contains(n) && (!whole || n.fract() == 0.0);
        wishes.iter().filter_map(|&wish| on_grid(wish).into_iter().find(fits)).collect()
    };
    let mut numbers = fitting(&ORDINARY);
    if numbers.is_empty() {
        numbers = fitting(&[low + 1.0, high - 1.0, low.midpoint(high), low, high]);
        numbers.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    }
    if strategy != Strategy::Plain {
        numbers.extend(fitting(&EDGES).into_iter().chain(fitting(&[low, high])));
    }
    let number = match strategy {
        Strategy::Greatest => numbers.into_iter().max_by(f64::total_cmp),
        Strategy::Least => numbers.into_iter().min_by(f64::total_cmp),
        Strategy::Plain | Strategy::Mixed => choices.try_pick(&numbers),
    };
    number.map(to_json)
}

/// The least and the greatest number allowed.
fn bounds(rules: &Rules) -> (f64, f64) {
    // An integer that is mirrored in a header must be safe.
    let widest = if rules.first("x-mcp-header").is_some() { SAFE } else { HUGE };
    let stated = |keyword| rules.all(keyword).filter_map(Value::as_f64);
    let lows = stated("minimum").chain(stated("exclusiveMinimum").map(f64::next_up));
    let highs = stated("maximum").chain(stated("exclusiveMaximum").map(f64::next_down));
    (lows.fold(-widest, f64::max), highs.fold(widest, f64::min))
}

/// Spells a whole number without a fraction, as clients do.
pub fn to_json(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() <= SAFE {
        (number as i64).into()
    } else {
        number.into()
    }
}
