//! GitHub-flavoured Markdown, for a step summary or a comment.

use super::digest::{Digest, Entry, Reason, Table, Tone, Trouble};
use super::text::{count, join, some_of};
use super::{comparison, terminal};
use crate::protocol::json::shorten;

/// GitHub drops a step summary above 1 MiB, and a job may put several reports in one.
const BUDGET: usize = 256 << 10;
const LINE_CHARS: usize = 2000;
const FENCED_LINES: usize = 200;
const TABLE_ROWS: usize = 500;

pub fn render(digests: &[Digest]) -> String {
    let mut blocks = Vec::new();
    if let [digest] = digests {
        blocks.extend(findings(digest));
        blocks.extend(background(digest));
    } else {
        blocks.extend(overview(digests));
        blocks.extend(digests.iter().flat_map(findings));
    }
    within_budget(blocks)
}

/// Blocks come in order of importance, so those that no longer fit matter least.
fn within_budget(blocks: Vec<String>) -> String {
    let (mut page, mut left_out) = (String::new(), 0);
    for block in blocks.iter().map(|block| block.trim_end()).filter(|block| !block.is_empty()) {
        if page.len() + block.len() > BUDGET {
            left_out += 1;
        } else {
            page.extend([block, "\n\n"]);
        }
    }
    if left_out > 0 {
        let sections = count(left_out, "section");
        page += &format!("*{sections} did not fit. The HTML and JSON reports have everything.*\n");
    }
    page.trim_end().to_owned() + "\n"
}

fn overview(digests: &[Digest]) -> Vec<String> {
    let servers = (1..).zip(digests).map(|(number, digest)| {
        let (tone, verdict) = digest.verdict();
        let verdict = format!("{} {verdict}", mark(tone));
        vec![number.to_string(), text(&digest.name), text(&digest.traits), verdict, digest.counts()]
    });
    let mut blocks = vec![
        format!("## mcp-conform: {} side by side", count(digests.len(), "report")),
        grid(["", "Server", "Speaks", "Verdict", "Results"], servers),
    ];
    blocks.extend(table(&comparison::table(digests), "with no finding"));
    blocks
}

fn findings(digest: &Digest) -> Vec<String> {
    let (tone, verdict) = digest.verdict();
    let mut blocks = vec![
        format!("## {} {verdict}: {}", mark(tone), text(&digest.name)),
        bold(&digest.counts()),
        format!(
            "mcp-conform {} on {} ({}; {})",
            digest.command,
            code(&digest.target),
            digest.traits,
            digest.effort
        ),
    ];
    blocks.extend(digest.problem.iter().flat_map(trouble));
    blocks.push(join(digest.facts.iter().map(|(name, value)| item(name, &text(value))), "\n"));
    blocks.extend(digest.remarks.iter().map(|remark| format!("> {}", text(remark))));
    let shown = |it: &&Entry| it.in_full || (it.is_finding() && !it.is_folded());
    blocks.extend(digest.entries.iter().filter(shown).map(entry));
    blocks.extend(digest.about_folded().map(|about| {
        let line = |it: &Entry| {
            let sentences = [it.says.as_ref(), it.reason.as_ref(), it.field("case")];
            format!(
                "- {} {}",
                code(&it.title),
                join(sentences.into_iter().flatten().map(|it| text(it)), " — ")
            )
        };
        folded(&about, &join(digest.folded().into_iter().map(line), "\n"))
    }));
    blocks
}

fn background(digest: &Digest) -> Vec<String> {
    let mut blocks = Vec::new();
    if !digest.tools.rows.is_empty() {
        let rows = digest.tools.rows.iter().map(|row| {
            let errors = join(row.errors.iter().map(|(_, error)| text(error)), "<br>");
            let name = format!("{} {}", mark(row.tone), text(&row.name));
            vec![name, row.calls.to_string(), row.succeeded.to_string(), errors]
        });
        blocks.push("### Tool calls".to_owned());
        blocks.push(grid(["Tool", "Calls", "Succeeded", "Errors"], rows));
        blocks.extend(digest.tools.notes.iter().map(|note| text(note)));
    }
    if let Some(hosts) = &digest.hosts {
        blocks.push("### Tools against hosts".to_owned());
        blocks.extend(table(hosts, "with no warning"));
    }
    if let Some(views) = &digest.views {
        blocks.push("### Who sees what".to_owned());
        blocks.extend(table(views, "that every principal sees"));
    }
    let remedies = reasons(&digest.remedies());
    if !remedies.is_empty() {
        blocks.push(format!("### To test more\n\n{remedies}"));
    }
    if digest.has_coverage() {
        blocks.push(folded("Coverage by area", &coverage(digest)));
    }
    let others = digest.reasons(|it| it.tone == Tone::Untested && !it.has_remedy());
    let counts = digest.without_remedy().into_iter().map(|(number, why)| format!("{number} {why}"));
    blocks.push(folded(&format!("Untested: {}", join(counts, ", and ")), &reasons(&others)));
    blocks
}

fn reasons(reasons: &[Reason]) -> String {
    let lines = reasons.iter().map(|(reason, ids)| {
        let ids: Vec<_> = ids.iter().map(|id| code(id)).collect();
        format!("- {} ({})", text(reason), some_of(&ids, 8))
    });
    join(lines, "\n")
}

fn coverage(digest: &Digest) -> String {
    let rows = digest.areas().into_iter().map(|(area, entries)| {
        let numbers =
            Tone::ALL.map(|tone| match entries.iter().filter(|it| it.tone == tone).count() {
                0 => String::new(),
                number => number.to_string(),
            });
        [text(area)].into_iter().chain(numbers).collect()
    });
    grid(["Area", "Failed", "Warned", "Known", "Passed", "Untested", "Skipped"], rows)
}

fn trouble(trouble: &Trouble) -> Vec<String> {
    let mut blocks: Vec<_> = trouble.message.iter().map(|line| text(line)).collect();
    blocks.push(fenced("text", &trouble.stderr));
    blocks.extend(trouble.hint.iter().map(|hint| item("hint", &text(hint))));
    blocks
}

/// One entry in full.
pub(super) fn entry(entry: &Entry) -> String {
    let tags = entry.tags.as_ref().map(|tags| format!(" ({})", text(tags))).unwrap_or_default();
    let mut parts =
        vec![format!("### {} {} {}{tags}", mark(entry.tone), entry.label, text(&entry.title))];
    parts.extend(entry.says.iter().chain(&entry.context).map(|line| text(line)));
    parts.push(fenced("text", &terminal::plain_exchange(entry).lines().collect::<Vec<_>>()));
    parts.extend(entry.reason.iter().map(|reason| bold(reason)));
    parts.push(fenced("diff", &entry.diff));
    let fields = entry.fields.iter().map(|(name, value)| match (*name, entry.link()) {
        ("spec", Some(link)) => item(name, &format!("<{link}>")),
        ("rerun" | "case", _) => item(name, &code(value)),
        _ => item(name, &text(value)),
    });
    parts.push(join(fields, "\n"));
    join(parts.iter().filter(|part| !part.is_empty()), "\n\n")
}

/// The notable rows, then the others folded away; `others` says what those have in common.
fn table(table: &Table, others: &str) -> [String; 2] {
    let part = |notable| {
        let rows = table.rows.iter().filter(|row| row.notable == notable).map(|row| {
            let cells = row.cells.iter().map(|(tone, word)| match tone {
                Tone::Skip => word.to_lowercase(),
                _ => format!("{} {}", mark(*tone), word.to_lowercase()),
            });
            [text(&row.name)].into_iter().chain(cells).collect()
        });
        grid(table.columns.iter().map(|name| text(name)), rows)
    };
    [part(true), folded(&format!("{} {others}", table.others()), &part(false))]
}

fn grid(
    columns: impl IntoIterator<Item = impl ToString>,
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return String::new();
    }
    let columns: Vec<_> = columns.into_iter().map(|name| name.to_string()).collect();
    let rule = vec!["---".to_owned(); columns.len()];
    let lines = [&columns, &rule].into_iter().chain(rows.iter().take(TABLE_ROWS));
    let grid = join(lines.map(|cells| format!("| {} |", cells.join(" | "))), "\n");
    match rows.len().saturating_sub(TABLE_ROWS) {
        0 => grid,
        more => format!("{grid}\n\nand {more} more"),
    }
}

fn folded(summary: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("<details><summary>{summary}</summary>\n\n{body}\n\n</details>")
}

fn mark(tone: Tone) -> &'static str {
    match tone {
        Tone::Fail => "❌",
        Tone::Warn => "⚠️",
        Tone::Known => "📌",
        Tone::Pass => "✅",
        Tone::Untested => "❔",
        Tone::Skip => "➖",
    }
}

fn item(name: &str, markdown: &str) -> String {
    format!("- **{name}** {markdown}")
}

fn bold(raw: &str) -> String {
    if raw.trim().is_empty() { String::new() } else { format!("**{}**", text(raw)) }
}

/// Escapes whatever could become markup, a link or a block of its own.
fn text(raw: &str) -> String {
    let raw = shorten(raw.trim(), LINE_CHARS);
    let digits = raw.len() - raw.trim_start_matches(|it: char| it.is_ascii_digit()).len();
    let mut escaped = String::new();
    for (at, character) in raw.char_indices() {
        let is_markup = match character {
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '$' => true,
            '-' | '+' | '=' => at == 0,
            ')' => at == digits,
            '.' => at == digits || raw[..at].ends_with("www"),
            ':' => raw[at..].starts_with("://"),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([character]));
    }
    escaped
}

fn code(raw: &str) -> String {
    let raw = shorten(raw, LINE_CHARS);
    let ticks = backticks_around(&raw, 1);
    let space = if ticks.len() > 1 || raw.is_empty() { " " } else { "" };
    format!("{ticks}{space}{raw}{space}{ticks}")
}

fn fenced(language: &str, lines: &[impl std::ops::Deref<Target = str>]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let more = lines.len().saturating_sub(FENCED_LINES);
    let shown = lines.iter().take(FENCED_LINES).map(|line| shorten(line, LINE_CHARS));
    let body =
        join(shown.chain((more > 0).then(|| format!("… and {more} more lines").into())), "\n");
    let fence = backticks_around(&body, 3);
    format!("{fence}{language}\n{body}\n{fence}")
}

/// More backticks than `body` has in a row, so that it cannot close them.
fn backticks_around(body: &str, at_least: usize) -> String {
    let longest = body.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
