//! Whatever a server sends, or a saved report holds, stays text.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;

use super::{FILES, junit, render, samples, sarif};

const HOSTILE: &str = "::error::a <script>alert(1)</script>\"'><img src=x onerror=alert(1)> \
    \x1b[2J\x1b]0;title\x07\u{9b}31m \u{202e}gnirts\u{2066} \0\x08\u{ffff} ]]> &amp; a|b|c \
    [link](https://evil.example) ![i](https://evil.example/i) *em* `code`\n```\n````\n# heading\n\
    ::error::b\r\n   ::warning::c\r::stop-commands::d ##[error]e ##vso[task.complete]f\n\
    </details></pre><!--";

/// Every sample, and all of them together, with the payload in each string that is not an enum.
fn poisoned() -> Vec<Value> {
    let mut reports: Vec<_> = samples().into_values().collect();
    reports.iter_mut().for_each(poison);
    reports.push(reports.clone().into());
    reports
}

fn poison(value: &mut Value) {
    const ENUMS: [&str; 11] = [
        "impact",
        "untested_because",
        "command",
        "transport",
        "era",
        "revision",
        "revisions",
        "level",
        "verdict",
        "from",
        "status",
    ];
    match value {
        Value::String(text) => *text = format!("{HOSTILE}{text}"),
        Value::Array(items) => items.iter_mut().for_each(poison),
        Value::Object(members) => {
            for (name, member) in members.iter_mut().filter(|(name, _)| !ENUMS.contains(&&***name))
            {
                poison(member);
                if ["seen_by", "counts", "capabilities"].contains(&name.as_str()) {
                    let keyed = member.as_object().unwrap().clone().into_iter();
                    *member = keyed.map(|(key, it)| (format!("{HOSTILE}{key}"), it)).collect();
                }
            }
        }
        _ => {}
    }
}

#[track_caller]
fn assert_inert(name: &str, text: &str) {
    let active =
        |it: char| it != '\n' && it.is_control() || "\u{202e}\u{2066}\u{ffff}".contains(it);
    for line in text.split('\n') {
        assert!(!line.contains(active), "{name}: {line:?}");
        assert!(!line.trim_start().starts_with("::"), "{name}: {line}");
        assert!(!line.contains("##[") && !line.contains("##vso["), "{name}: {line}");
    }
    assert!(text.contains("alert(1)"), "{name} lost the text");
}

fn assert_only_our_markdown(markdown: &str) {
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => {
                let ours = html.starts_with("<details><summary>") || html.trim() == "</details>";
                assert!(ours && !html.contains("alert"), "{html}");
            }
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis)) => {
                panic!("{tag:?}")
            }
            Event::Text(text) => assert_ne!(&*text, "heading"),
            _ => {}
        }
    }
    let bars = |row: &str| row.replace(r"\\", "").replace(r"\|", "").matches('|').count();
    for table in markdown.split("\n\n").filter(|block| block.starts_with('|')) {
        assert!(table.lines().all(|row| bars(row) == bars(table.lines().nth(1).unwrap())));
    }
}

#[test]
fn hostile_text_is_inert_in_every_format() {
    for saved in poisoned() {
        let (sandbox, output) = render(&saved, &["-v"]);
        assert_inert("the terminal", &output.stdout);
        for file in FILES {
            assert_inert(file, &sandbox.read(file));
        }
        assert!(junit(&sandbox).tests > 0 && !sarif(&sandbox).runs.is_empty());
        assert_only_our_markdown(&sandbox.read("out.md"));
        let html = sandbox.read("out.html");
        assert_eq!(html.matches("<script").count(), 1);
        assert!(!html.contains("<img") && !html.contains("<!--"));
    }
}

#[test]
fn json_keeps_hostile_text_exactly() {
    let saved = &poisoned()[0];
    assert_eq!(render(saved, &[]).0.json("out.json")["remarks"], saved["remarks"]);
}

#[test]
fn only_a_web_address_becomes_a_link() {
    let mut saved = samples()["run"].clone();
    assert!(render(&saved, &[]).0.read("out.html").contains(r#"href="https://modelcontext"#));
    saved["requirements"][0]["spec"] = "javascript:alert(1)".into();
    let (sandbox, _) = render(&saved, &[]);
    assert!(!sandbox.read("out.html").contains("href="));
    assert!(!sandbox.read("out.sarif").contains("helpUri"));
    assert_only_our_markdown(&sandbox.read("out.md"));
}

#[test]
fn an_error_does_not_repeat_hostile_text_as_it_is() {
    let mut saved = samples()["run"].clone();
    saved["command"] = HOSTILE.into();
    let sandbox = crate::support::Sandbox::new();
    let output = sandbox.write("saved.json", saved.to_string()).run(["report", "saved.json"]);
    assert_inert("the error", &output.exits(2).stderr);
}
