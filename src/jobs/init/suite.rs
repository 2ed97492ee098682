//! A first suite: one case that lists the server's tools, and one that calls each.

use std::fmt::Write;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use crate::catalog::literal;
use crate::generate::Generator;
use crate::judge::{Item, List, Subject};
use crate::outcome::text::inert_json;

/// More would be no help to edit.
const MAX_TOOLS: usize = 100;
const HEADER: &str = "\
# Your own cases, first written by `mcp-conform init` from the server's list of tools.
# A case that calls a tool runs only once you allow that tool. For each one:
#   1. replace the made-up arguments with real ones;
#   2. say what the result must hold, such as `structuredContent: { status: open }`;
#   3. delete the line with `then: untested`, so that an error fails the run.
- format: 1
";

pub fn text(subjects: &[Rc<Subject>]) -> String {
    let mut tools = IndexMap::<&str, Vec<(&Item, &Subject)>>::new();
    for subject in subjects {
        let listed = subject.inventory.of(List::Tools).items.iter();
        // A condition cannot hold a name that starts or ends with white space.
        for tool in listed.filter(|tool| !tool.name.is_empty() && tool.name.trim() == tool.name) {
            tools.entry(&tool.name).or_default().push((tool, subject));
        }
    }
    let mut text = HEADER.to_owned();
    if tools.len() > MAX_TOOLS {
        let _ = writeln!(text, "# Only the first {MAX_TOOLS} of {} tools are here.", tools.len());
        tools.truncate(MAX_TOOLS);
    }
    let is_on_first_page = |name: &str, subject: &Subject| {
        let listing = subject.inventory.of(List::Tools);
        let first_page = listing.pages.first().map_or(0, |page| page.items);
        listing.names().take(first_page).any(|listed| listed == name)
    };
    // With several pages, a new tool may push any other off the first.
    let has_one_page = subjects.iter().all(|it| it.inventory.of(List::Tools).pages.len() == 1);
    let mut everywhere = tools.keys().copied().collect::<Vec<_>>();
    everywhere.retain(|name| has_one_page && subjects.iter().all(|it| is_on_first_page(name, it)));
    text += &listing_case(&everywhere, !tools.is_empty());
    let mut ids = IndexSet::from(["list".to_owned()]);
    for (name, listings) in &tools {
        let is_in = |modern| listings.iter().any(|(_, it)| it.revision.is_modern() == modern);
        let era = match (is_in(true), is_in(false)) {
            _ if listings.len() >= subjects.len() => "",
            (true, _) => "  era: modern\n",
            (false, _) => "  era: legacy\n",
        };
        text += &calling_case(&unique_id(name, &mut ids), listings[0].0, era);
    }
    text
}

fn listing_case(names: &[&str], has_tools: bool) -> String {
    let entry =
        |name: &&str| format!("\n                - $contains: {{ name: {} }}", text_of(name));
    let (method, result) = match names {
        [] if !has_tools => ("$any_list", " $any".to_owned()),
        [] => ("tools/list", " { tools: $non_empty }".to_owned()),
        names => {
            let entries: String = names.iter().map(entry).collect();
            ("tools/list", format!("\n            tools:\n              $all_of:{entries}"))
        }
    };
    format!(
        "
- requirement: own.list
  about: The server still lists what it listed.

- case: own/list
  steps:
    - request: {method}
      expect:
        own.list:
          result:{result}
"
    )
}

fn calling_case(id: &str, tool: &Item, era: &str) -> String {
    let made_up = Generator::new(&tool.json()["inputSchema"]).ok().and_then(|it| it.simplest());
    let arguments = flow(&literal(&made_up.filter(Value::is_object).unwrap_or_else(|| json!({}))));
    let about = flow(&format!("The tool {} succeeds.", tool.name).into());
    let (needs, name) = (flow(&format!("tool {}", tool.name).into()), text_of(&tool.name));
    format!(
        "
- requirement: own.{id}
  about: {about}
{era}
- case: own/{id}
{era}  needs: {needs}
  steps:
    - request: tools/call
      params:
        name: {name}
        arguments: {arguments}
      expect:
        own.{id}:
          - result: {{ content: $array, isError: {{ $one_of: [$absent, false] }} }}
          - {{ then: untested, because: The call failed. Give this case arguments that work. }}
"
    )
}

/// Ids are plain, whatever a tool is called.
fn unique_id(name: &str, taken: &mut IndexSet<String>) -> String {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    stem.truncate(64);
    let stem = if stem.is_empty() { "tool".to_owned() } else { stem };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut ids = [stem.clone()].into_iter().chain(numbered);
    ids.find(|id| taken.insert(id.clone())).expect("some number is free")
}

/// A name where a case would read `$` as a variable.
fn text_of(name: &str) -> String {
    flow(&literal(&name.into()))
}

/// JSON on one line, which is also YAML.
fn flow(value: &Value) -> String {
    inert_json(value).lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
