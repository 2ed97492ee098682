//! An upper estimate of what a validation would cost.

use serde_json::Value;

use super::graph::{Graph, Matching, Node, Reach, Role};
use super::size::{MAX_NESTING, nodes, own_size, size};
use crate::protocol::json;

/// Subschemas applied within one another. A reference that consumes no input ends here.
const MAX_APPLIED_DEPTH: usize = 256;
const BASE_STEPS: usize = 500_000;
const STEPS_PER_SIZE: usize = 50;
const MAX_STEPS: usize = 20_000_000;
/// The size of the copies that explaining a mismatch may make.
const MAX_COPIED: usize = 500_000;
const STEPS_PER_MATCHED_BYTE: usize = 4;
const STEPS_PER_BACKTRACKING_MATCH: usize = 500;

/// Whether every subschema of `graph` comes to an end on a value that has no parts.
pub fn ends(graph: &Graph) -> bool {
    let mut estimate = Estimate { graph, steps: 2 * BASE_STEPS, copies: None };
    (0..graph.nodes.len()).all(|node| estimate.visit(node, &Value::Null, Trail::START).is_some())
}

/// Whether we can afford to tell if `value` fits.
pub fn can_decide(graph: &Graph, value: &Value) -> bool {
    nodes(value).all(|(depth, _)| depth <= MAX_NESTING) && affordable(graph, value, None)
}

/// Whether we can afford to tell why `value` does not fit, and can trust the answer.
pub fn can_explain(graph: &Graph, value: &Value) -> bool {
    affordable(graph, value, Some(MAX_COPIED))
}

fn affordable(graph: &Graph, value: &Value, copies: Option<usize>) -> bool {
    let steps = MAX_STEPS.min(BASE_STEPS + STEPS_PER_SIZE * size(value));
    Estimate { graph, steps, copies }.visit(0, value, Trail::START).is_some()
}

/// Follows every branch that the validator might. Each method is `None` once a budget is spent.
struct Estimate<'a> {
    graph: &'a Graph,
    steps: usize,
    /// `None` when only a yes or no is wanted.
    copies: Option<usize>,
}

/// How a subschema was reached.
#[derive(Clone, Copy)]
struct Trail {
    depth: usize,
    /// How often the validator may come this way.
    times: usize,
    collected: bool,
    swallowed: bool,
}

impl Trail {
    const START: Self = Self { depth: 0, times: 1, collected: false, swallowed: false };

    fn through(self, role: Role, times: usize) -> Self {
        Self {
            depth: self.depth + 1,
            times: self.times.saturating_mul(times),
            collected: self.collected || role == Role::Collected,
            swallowed: self.swallowed || role == Role::Swallowed,
        }
    }
}

impl Estimate<'_> {
    fn visit(&mut self, index: usize, value: &Value, trail: Trail) -> Option<()> {
        let node = self.graph.nodes.get(index).filter(|_| trail.depth <= MAX_APPLIED_DEPTH)?;
        self.own_keywords(node, value, trail)?;
        let members = || value.as_object().into_iter().flatten();
        for (name, member) in members() {
            if let Some(&property) = node.properties.get(name) {
                self.visit(property, member, trail.through(Role::Reported, 1))?;
            }
        }
        for edge in &node.edges {
            let again = node.reevaluates && edge.reach == Reach::Itself;
            let trail = trail.through(edge.role, if again { 3 } else { 1 });
            let mut visit = |part: &Value| self.visit(edge.to, part, trail);
            match edge.reach {
                Reach::Itself => visit(value)?,
                Reach::Members => members().try_for_each(|(_, member)| visit(member))?,
                Reach::Names => members().try_for_each(|(name, _)| visit(&name.as_str().into()))?,
                Reach::Items => json::items(value).iter().try_for_each(visit)?,
                Reach::Nothing => {}
            }
        }
        Some(())
    }

    fn own_keywords(&mut self, node: &Node, value: &Value, trail: Trail) -> Option<()> {
        let scanned = match value {
            Value::Array(_) if node.unique_items => size(value),
            Value::Array(items) => items.len(),
            Value::Object(members) => members.len() + node.properties.len(),
            _ => own_size(value),
        };
        self.spend(1 + node.bulk + node.edges.len() + scanned, trail)?;
        if let Some((matching, text)) = node.pattern.zip(value.as_str()) {
            self.run_pattern(matching, text, trail)?;
        }
        for (name, _) in value.as_object().into_iter().flatten() {
            let trail = Trail { swallowed: true, ..trail };
            node.name_patterns.iter().try_for_each(|&how| self.run_pattern(how, name, trail))?;
        }
        if let Some(copies) = self.copies.as_mut().filter(|_| trail.collected) {
            *copies = copies.checked_sub(size(value))?;
        }
        Some(())
    }

    fn run_pattern(&mut self, matching: Matching, text: &str, trail: Trail) -> Option<()> {
        let extra = match matching {
            Matching::Linear => 1,
            // If the engine gave up here, that would pass for a mismatch.
            Matching::Backtracking if trail.swallowed && self.copies.is_some() => return None,
            Matching::Backtracking => STEPS_PER_BACKTRACKING_MATCH,
        };
        self.spend(extra + STEPS_PER_MATCHED_BYTE * text.len(), trail)
    }

    fn spend(&mut self, steps: usize, trail: Trail) -> Option<()> {
        self.steps = self.steps.checked_sub(steps.checked_mul(trail.times)?)?;
        Some(())
    }
}
