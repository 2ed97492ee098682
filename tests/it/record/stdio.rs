use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

use super::*;
use crate::support::{BINARY, verdicts, with_verdict};

const REFERENCE: [&str; 2] = [BINARY, "reference"];

fn tour(requests: usize) -> Vec<u8> {
    let method = |id| if id == 0 { "server/discover" } else { "tools/list" };
    (0..requests).flat_map(|id| (request(id, method(id)) + "\n").into_bytes()).collect()
}

fn read_exactly(child: &mut Child, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    child.stdout.as_mut().unwrap().read_exact(&mut bytes).unwrap();
    bytes
}

proptest! {
    #![proptest_config(few_cases())]

    /// Each piece must come back before the next is sent, with or without a newline.
    #[test]
    fn what_leaves_is_what_entered_and_leaves_at_once(pieces in pieces()) {
        let sandbox = Sandbox::new();
        let mut child = start(&sandbox, TRACE, &["cat"]);
        for part in pieces.iter().flat_map(|piece| piece.chunks(32 << 10)) {
            child.stdin.as_mut().unwrap().write_all(part).unwrap();
            prop_assert_eq!(read_exactly(&mut child, part.len()), part);
        }
        let output = finish(child, b"\n");
        prop_assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"\n"[..], &b""[..]));
        for from in ["client", "server"] {
            prop_assert_eq!(messages(&sandbox, from).join(&b'\n'), pieces.concat());
        }
    }
}

#[test]
fn stderr_the_end_of_input_and_the_exit_status_pass() {
    let sandbox = Sandbox::new();
    let script = r"cat >/dev/null; printf 'log\377' >&2; printf '{}'; exit 7";
    let output = through(&sandbox, &["sh", "-c", script], b"x\n");
    assert_eq!(output.status.code(), Some(7));
    assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"{}"[..], &b"log\xff"[..]));
    assert_eq!(
        events(&sandbox).join(", "),
        "client open, client message, client close-input, server message, server unterminated, \
         server exit, client close"
    );
    assert_eq!(entries(&sandbox)[5]["problem"], "exited with status 7");
}

#[test]
fn a_signal_reaches_the_server_and_its_death_reaches_the_host() {
    let sandbox = Sandbox::new();
    let script = "trap 'printf b' USR1; printf a; while :; do sleep 0.05; done";
    let mut running = Running(start(&sandbox, TRACE, &["sh", "-c", script]));
    let _open_input = running.0.stdin.take();
    assert_eq!(read_exactly(&mut running.0, 1), b"a");
    running.signal("USR1");
    assert_eq!(read_exactly(&mut running.0, 1), b"b");
    running.signal("TERM");
    assert_eq!(running.0.wait().unwrap().signal(), Some(15));
    assert!(events(&sandbox).contains(&"client signal".to_owned()));
}

#[test]
fn a_file_that_cannot_be_written_is_named_once_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "mine");
    for out in ["missing/trace.jsonl", "notes.txt"] {
        let output = finish(start(&sandbox, out, &["cat"]), &tour(50));
        assert!(output.status.success() && output.stdout == tour(50));
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.lines().count() == 1 && said.contains(out), "{said}");
    }
    assert_eq!(sandbox.read("notes.txt"), "mine");
}

#[test]
fn a_file_that_fills_up_stops_no_traffic() {
    let sandbox = Sandbox::new();
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -f 4; exec "$0" record --out "$1" -- cat"#, BINARY]);
    limited.arg(sandbox.path(TRACE)).stdin(Stdio::piped());
    let child = limited.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let output = finish(child, &tour(2000));
    assert!(output.status.success() && output.stdout == tour(2000));
    assert_eq!(String::from_utf8(output.stderr).unwrap().lines().count(), 1);
}

#[test]
fn starts_at_the_same_time_keep_their_lines_whole_and_in_order() {
    let sandbox = Sandbox::new();
    thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| through(&sandbox, &["cat"], &tour(300)))));
    });
    let mut unanswered = std::collections::HashMap::<_, Vec<_>>::new();
    let all = entries(&sandbox);
    for entry in all.iter().filter(|entry| entry["event"] == "message") {
        let open = unanswered.entry(entry["connection"].to_string()).or_default();
        match entry["from"] == "client" {
            true => open.push(&entry["json"]),
            false => assert_eq!(open.remove(0), &entry["json"]),
        }
    }
    assert_eq!((unanswered.len(), all.len()), (4, 4 * (600 + 4)));
}

#[test]
fn a_kill_leaves_a_trace_that_opens_also_after_a_later_start() {
    let sandbox = Sandbox::new();
    let mut running = Running(start(&sandbox, TRACE, &REFERENCE));
    running.0.stdin.as_mut().unwrap().write_all(&tour(3)).unwrap();
    while sandbox.path(TRACE).metadata().map_or(0, |it| it.len()) == 0
        || sandbox.read(TRACE).matches(r#""from":"server""#).count() < 3
    {
        thread::sleep(std::time::Duration::from_millis(10));
    }
    drop(running);
    // As if the kill had come in the middle of a write.
    sandbox.write(TRACE, sandbox.read(TRACE) + r#"{"time":1.5,"connec"#);
    let (output, report) = sandbox.report(["judge", TRACE]);
    output.exits(0).says("cut off");
    assert_eq!(verdicts(&report, "robustness.survives"), ["pass"]);

    through(&sandbox, &REFERENCE, &tour(3));
    let (output, report) = sandbox.report(["judge", TRACE]);
    output.exits(0);
    assert_eq!(events(&sandbox).iter().filter(|it| *it == "client open").count(), 2);
    assert_eq!(with_verdict(&report, "fail"), [""; 0]);
}

#[test]
fn judge_finds_a_fault_in_a_recording() {
    let sandbox = Sandbox::new();
    through(&sandbox, &["sh", "-c", r#"echo Ready; exec "$0" reference"#, BINARY], &tour(2));
    let (output, report) = sandbox.report(["judge", TRACE]);
    output.exits(1).says("Ready");
    assert_eq!(with_verdict(&report, "fail").len(), 1);
}

#[test]
fn only_its_owner_can_read_a_trace_even_one_that_existed() {
    let sandbox = Sandbox::new();
    let record = ["record", "--out", TRACE, "--", "true"];
    let probe = ["probe", "--trace", TRACE, "--", BINARY, "reference"];
    for args in [&record[..], &record, &probe] {
        sandbox.run(args).exits(0);
        assert_eq!(sandbox.path(TRACE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(sandbox.path(TRACE), fs::Permissions::from_mode(0o644)).unwrap();
    }
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.run(["record", "--out", TRACE, "--", "./absent"]).exits(2).says("command not found");
    sandbox.run(["record", "--out", TRACE, "--listen=0"]).exits(2).says("--url");
    sandbox.run(["record", "--out", TRACE, "--listen=0", "--url=mcp"]).exits(2).says("not valid");
    assert!(!sandbox.path(TRACE).exists());
}
