//! The conversation in a report, and how each format words a report of `judge`.

use super::script::trace;
use crate::support::Sandbox;

#[test]
fn a_long_conversation_keeps_its_start_and_what_surrounds_each_finding() {
    let pings = |ids: std::ops::Range<u32>| -> String {
        ids.map(|id| format!("> {id} ping\n< {id} {{}}\n")).collect()
    };
    let script = format!(
        "stdio\nlegacy {{resources: {{}}}}
        > read resources/read {{uri: 'a:b'}}
        < read {{contents: [{{uri: 'a:b', text: private}}]}}
        {}<= <script>alert(1)</script>\n{}",
        pings(0..400),
        pings(400..420)
    );
    let sandbox = Sandbox::new();
    let formats = ["--report=a.html", "--report=a.sarif", "--report=a.md"];
    let (output, report) = sandbox
        .write("t.jsonl", trace(&script))
        .report([&["judge", "t.jsonl"], &formats[..]].concat());
    output.exits(1).says("At line 808 of t.jsonl.").never_says("allow").never_says(" start");

    let events = report["conversation"]["events"].as_array().unwrap();
    let numbers: Vec<_> = events.iter().map(|event| event["number"].as_u64().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter((1..=500).chain(801..=811)));
    let schema = serde_json::from_str(include_str!("../../../docs/report.schema.json")).unwrap();
    jsonschema::validate(&schema, &report).unwrap();

    let html = sandbox.read("a.html");
    let in_order = [
        "08:00:00.250",
        "300 events left out",
        "id=\"event-806\"",
        "alert(1)",
        "stdio.stdout-clean",
        "id=\"event-807\"",
        "35 events left out",
    ];
    in_order.iter().fold(html.as_str(), |rest, part| rest.split_once(part).expect(part).1);
    assert!(!html.contains("<script>alert") && !html.contains("private&"));
    assert!(!report.to_string().contains("\\\"private"));
    sandbox.run(["report", "report.json", "--report=b.html"]);
    assert_eq!(sandbox.read("b.html"), html);

    let place =
        &sandbox.json("a.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "t.jsonl");
    assert_eq!(place["region"]["startLine"], 808);
    assert!(sandbox.read("a.md").contains("mcp-conform judge on"));
}
