use super::*;
use crate::outcome::samples::{self, judged, run};
use crate::outcome::{
    Conclusion, Fuzz, FuzzFinding, ItemName, ItemType, Judged, Problem, Transport, Untried, Verdict,
};
use crate::protocol::Revision;
use Conclusion::{Failed, Passed, Untestable};
use Verdict::{Fail, Pass, Skip, Untested, Warn};

fn parse(source: &str) -> Result<Baseline, UsageError> {
    let ids = ["a.one", "a.two", "a.three"].map(String::from).to_vec();
    Baseline::parse(Path::new("known.toml"), source.to_owned(), ids.into_iter().collect())
}

/// A baseline with one entry for `a.one`, and these further keys.
fn listing(keys: &str) -> Baseline {
    parse(&format!("format = 1\n[[known]]\nid = 'a.one'\n{keys}\n")).unwrap()
}

fn conclusion(baseline: &Baseline, mut report: Report) -> Conclusion {
    baseline.apply(&mut report);
    report.status()
}

fn one(verdict: Verdict) -> Report {
    run([judged("a.one", verdict), judged("a.two", Pass)])
}

fn filtered(mut report: Report) -> Report {
    let Job::Run(run) = &mut report.job else { unreachable!() };
    run.filtered = true;
    report
}

fn fuzzed(verdicts: &[Verdict]) -> Report {
    let finding =
        |it: &Verdict| FuzzFinding { judged: judged("a.one", *it), case: "c".into(), hits: 1 };
    let findings = verdicts.iter().map(finding).collect();
    samples::report(Job::Fuzz(Fuzz { inputs: 9, findings, ..Fuzz::default() }))
}

fn updated(baseline: &Baseline, report: &Report) -> Baseline {
    baseline.updated(report).unwrap().unwrap().0
}

#[test]
fn a_listed_finding_keeps_its_verdict_and_fails_nothing() {
    let mut report = Report { strict: true, ..one(Fail) };
    listing("reason = 'the SDK'").apply(&mut report);
    let row = report.job.judged()[0];
    assert_eq!((row.verdict, row.known.as_deref()), (Fail, Some("the SDK")));
    assert_eq!(report.status(), Passed);
}

#[test]
fn a_new_finding_fails() {
    assert_eq!(
        conclusion(&listing(""), run([judged("a.one", Fail), judged("a.two", Fail)])),
        Failed
    );
    assert_eq!(conclusion(&listing("verdict = 'warn'"), one(Fail)), Failed);
    assert_eq!(conclusion(&listing("revision = '2025-11-25'"), one(Fail)), Failed);
    assert_eq!(conclusion(&listing("transport = 'http'"), one(Fail)), Failed);
    assert_eq!(conclusion(&listing("revision = 2026-07-28"), one(Fail)), Passed);
}

#[test]
fn only_a_whole_run_finds_that_an_entry_now_passes() {
    let mut report = one(Pass);
    listing("").apply(&mut report);
    assert_eq!((report.status(), report.stale[0].line), (Failed, 3));
    for report in [filtered(one(Pass)), one(Skip), one(Untested), fuzzed(&[])] {
        assert_eq!(conclusion(&listing(""), report), Passed);
    }
    assert_eq!(conclusion(&listing("transport = 'http'"), one(Pass)), Passed);
}

#[test]
fn an_entry_for_all_revisions_holds_while_one_is_broken() {
    let legacy = Judged { revision: Revision::LEGACY, ..judged("a.one", Fail) };
    assert_eq!(conclusion(&listing(""), run([judged("a.one", Pass), legacy])), Passed);
}

#[test]
fn an_unknown_id_fails_even_a_filtered_run() {
    let mut report = filtered(one(Pass));
    parse("format = 1\nknown = [{ id = 'a.thre' }]").unwrap().apply(&mut report);
    assert_eq!(report.status(), Failed);
    assert!(report.stale[0].reason.contains("did you mean `a.three`"));
}

#[test]
fn a_job_that_did_not_finish_is_not_excused_and_updates_nothing() {
    let dead = Report { problem: Some(Problem::default()), ..one(Fail) };
    assert_eq!(conclusion(&listing(""), dead.clone()), Untestable);
    for report in [dead, Report { interrupted: true, ..one(Pass) }, run([])] {
        assert!(listing("").updated(&report).unwrap().is_none());
    }
}

#[test]
fn a_run_that_was_cut_short_never_passes_and_shows_no_entry_to_be_stale() {
    let cut = |report| Report { cut_short: true, ..report };
    assert_eq!(conclusion(&listing(""), cut(one(Fail))), Untestable);
    assert_eq!(conclusion(&listing("verdict = 'warn'"), cut(one(Fail))), Failed);
    let mut report = cut(run([judged("a.one", Pass), judged("a.two", Fail)]));
    listing("").apply(&mut report);
    assert_eq!(report.stale, []);
    assert!(listing("").updated(&report).unwrap().is_none());
}

#[test]
fn a_mistake_is_shown_with_its_line() {
    let mistakes = [
        ("format = 2\nother = 1", "known.toml:1:10", "format 1; a later one needs an upgrade"),
        ("format = 'one'", "known.toml:1:10", "expected a whole number"),
        ("format = 1\nstrict = true", "known.toml:2:1", "the keys here are format, known"),
        (
            "format = 1\n[[known]]\nid = 'a.one'\nreasn = ''",
            "known.toml:4:1",
            "did you mean `reason`",
        ),
        ("format = 1\n[[known]]\nid = 'a.one'\nrevision = '2026'", "known.toml:4:", "2026-07-28"),
        ("format = 1\n[[known]]\nid = a.one", "known.toml:3:", "quoted"),
        ("[[known]]\nid\u{a0}= 'a.one'", "known.toml:2:", "no-break space"),
    ];
    for (source, place, word) in mistakes {
        let shown = parse(source).unwrap_err().to_string();
        assert!(shown.contains(place) && shown.contains(word), "{shown}");
    }
}

#[test]
fn updating_keeps_what_people_wrote() {
    let source = "# Ours.\nformat = 1\n\n# Upstream knows.\n[[known]]\nid = 'a.one'\n\
                  verdict = 'warn' # so far\nreason = 'the SDK'\n\n[[known]]\nid = 'a.two'\n";
    let report = run([judged("a.one", Fail), judged("a.two", Pass), judged("a.three", Warn)]);
    let (baseline, remark) = parse(source).unwrap().updated(&report).unwrap().unwrap();
    assert_eq!(remark, "Updated known.toml: 1 added, 1 removed (a.two).");
    insta::assert_snapshot!(baseline.source(), @r#"
    # Ours.
    format = 1

    # Upstream knows.
    [[known]]
    id = 'a.one'
    verdict = "fail" # so far
    reason = 'the SDK'
    seen_on = ["stdio"]

    [[known]]
    id = "a.three"
    revision = "2026-07-28"
    seen_on = ["stdio"]
    verdict = "warn"
    reason = ""
    "#);
    assert_eq!(updated(&baseline, &report).source(), baseline.source());
    assert_eq!(conclusion(&baseline, Report { strict: true, ..report }), Passed);
}

#[test]
fn updating_keeps_entries_that_were_not_judged() {
    for report in [filtered(one(Pass)), filtered(one(Warn)), one(Skip), fuzzed(&[])] {
        assert_eq!(updated(&listing(""), &report).source(), listing("").source());
    }
}

#[test]
fn fuzzing_and_runs_share_a_file() {
    let report = fuzzed(&[Warn, Fail]);
    let baseline = updated(&parse(EMPTY).unwrap(), &report);
    assert_eq!(baseline.entries.len(), 1);
    assert_eq!(conclusion(&baseline, report.clone()), Passed);
    assert_eq!(conclusion(&baseline, one(Pass)), Passed);
    assert_eq!(conclusion(&baseline, one(Fail)), Failed);
    assert_eq!(updated(&baseline, &one(Pass)).source(), baseline.source());
    assert_eq!(conclusion(&listing(""), report), Passed);
}

/// A run in which these tools break `a.one`.
fn broken_by(tools: &[(&str, Verdict)]) -> Report {
    let finding = |(name, verdict): &(&str, Verdict)| {
        let row = Judged { reason: Some(format!("{name} broke")), ..judged("a.one", *verdict) };
        row.as_finding_on(ItemName::new(ItemType::Tool, name))
    };
    let mut row = judged("a.one", Pass);
    row.set_item_findings(tools.iter().map(finding).collect());
    row.show_gravest_item();
    run([row])
}

fn over_http(mut report: Report) -> Report {
    report.server.transport = Transport::Http;
    report
}

#[test]
fn an_entry_for_one_item_excuses_no_other() {
    let baseline = updated(&parse(EMPTY).unwrap(), &broken_by(&[("close", Fail)]));
    assert_eq!(conclusion(&baseline, broken_by(&[("close", Fail)])), Passed);
    for (verdict, strict, expected) in
        [(Fail, false, Failed), (Warn, false, Passed), (Warn, true, Failed)]
    {
        let mut report = Report { strict, ..broken_by(&[("close", Fail), ("refund", verdict)]) };
        baseline.apply(&mut report);
        let row = report.job.judged()[0];
        assert_eq!((report.status(), row.reason.as_deref()), (expected, Some("refund broke")));
    }
    assert_eq!(
        conclusion(
            &listing("item = 'close'\nkind = 'prompt'"),
            filtered(broken_by(&[("close", Fail)]))
        ),
        Failed
    );
    assert_eq!(conclusion(&listing("item = 'close'"), filtered(one(Fail))), Failed);
    assert_eq!(conclusion(&listing("item = ''"), one(Fail)), Passed);
}

#[test]
fn an_entry_for_an_item_is_stale_only_if_that_item_was_tried() {
    let both = broken_by(&[("close", Fail), ("refund", Fail)]);
    let baseline = updated(&parse(EMPTY).unwrap(), &both);
    let close = [ItemName::new(ItemType::Tool, "close")].into_iter().collect();
    for (untried, stale) in
        [(None, 1), (Some(Untried::These(std::sync::Arc::new(close))), 0), (Some(Untried::All), 0)]
    {
        let mut report = broken_by(&[("refund", Fail)]);
        report.job.judged_mut()[0].untried = untried;
        assert_eq!(updated(&baseline, &report).entries.len(), 2 - stale);
        baseline.apply(&mut report);
        assert_eq!(report.stale.len(), stale);
    }
}

#[test]
fn an_entry_without_an_item_excuses_all_and_can_be_narrowed() {
    let wide =
        parse("format = 1\n\n# Upstream knows.\n[[known]]\nid = 'a.one'\nreason = 'the SDK'\n")
            .unwrap();
    let report = broken_by(&[("close", Fail), ("refund", Warn)]);
    assert_eq!(updated(&wide, &report).entries.len(), 1);
    let narrow = wide.narrowed(&report).unwrap().unwrap().0;
    insta::assert_snapshot!(narrow.source(), @r#"
    format = 1

    # Upstream knows.
    [[known]]
    id = 'a.one'
    reason = 'the SDK'
    kind = "tool"
    item = "close"
    verdict = "fail"
    seen_on = ["stdio"]

    [[known]]
    id = 'a.one'
    reason = 'the SDK'
    kind = "tool"
    item = "refund"
    verdict = "warn"
    seen_on = ["stdio"]
    "#);
    for (baseline, remarks) in [(wide, 1), (narrow, 0), (listing("all_items = true"), 0)] {
        let mut report = Report { strict: true, ..report.clone() };
        baseline.apply(&mut report);
        assert_eq!((report.status(), report.remarks.len()), (Passed, remarks));
    }
}

#[test]
fn an_update_on_one_transport_leaves_the_other_green() {
    let verdicts = [Pass, Warn, Fail];
    let pairs = || verdicts.into_iter().flat_map(|stdio| verdicts.map(|http| (stdio, http)));
    let strict = |verdict| Report { strict: true, ..one(verdict) };
    for (stdio, http) in pairs() {
        let first = updated(&parse(EMPTY).unwrap(), &strict(stdio));
        let both = updated(&first, &over_http(strict(http)));
        for later in verdicts {
            let after_stdio = updated(&both, &strict(later));
            let after_http = updated(&both, &over_http(strict(later)));
            let conclusions = [
                conclusion(&after_stdio, strict(later)),
                conclusion(&after_stdio, over_http(strict(http))),
                conclusion(&after_http, strict(stdio)),
                conclusion(&after_http, over_http(strict(later))),
            ];
            assert_eq!(conclusions, [Passed; 4], "{stdio:?}, {http:?}, then {later:?}");
        }
    }
}

#[test]
fn a_finding_that_is_fixed_on_one_transport_is_no_longer_excused_there() {
    let baseline = updated(&listing("seen_on = ['stdio', 'http']"), &one(Pass));
    assert_eq!(conclusion(&baseline, one(Fail)), Failed);
    assert_eq!(conclusion(&baseline, over_http(one(Fail))), Passed);
    assert!(updated(&baseline, &over_http(one(Pass))).entries.is_empty());
}
