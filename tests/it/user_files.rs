//! Whatever happens during a job, users' files stay whole and no server is left behind.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::{fs, thread, time};

use crate::support::{BINARY, ODD, Sandbox, reference};

fn signal(name: &str, process: impl ToString) -> bool {
    let mut kill = Command::new("kill");
    kill.args(["-s", name, &process.to_string()]).stderr(Stdio::null()).status().unwrap().success()
}

fn wait_for_line(sandbox: &Sandbox, file: &str, child: &mut Child) {
    while !fs::read_to_string(sandbox.path(file)).is_ok_and(|text| text.ends_with('\n')) {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(time::Duration::from_millis(20));
    }
}

#[test]
fn each_signal_stops_the_servers_and_leaves_a_report() {
    for name in ["INT", "TERM", "HUP", "QUIT"] {
        let sandbox = Sandbox::new();
        let server = "echo $$ >> started; exec sleep 60";
        let mut command = sandbox.command(["probe", "--report=r.json", "--", "sh", "-c", server]);
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        wait_for_line(&sandbox, "started", &mut child);
        assert!(signal(name, child.id()));
        assert_eq!(child.wait().unwrap().code(), Some(130), "{name}");
        assert_eq!(sandbox.json("r.json")["interrupted"], true);
        assert!(!sandbox.read("started").lines().any(|server| signal("0", server)), "{name}");
    }
}

#[test]
fn a_signal_is_obeyed_after_the_job_too() {
    let sandbox = Sandbox::new();
    let entry = |number| format!("[[known]]\nid = 'gone.{number}'\n");
    sandbox.write("known.toml", (0..5000).map(entry).collect::<String>());
    let args = ["run", "-v", "--reference", "--only=version/unsupported", "--baseline=known.toml"];
    let mut child = sandbox.command(args).stdout(Stdio::piped()).spawn().unwrap();
    // The list of stale entries is more than a pipe holds, so the program is still printing.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert!(signal("TERM", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn updating_a_baseline_keeps_what_was_written_to_it_during_the_run() {
    let update = |edit: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("known.toml", "format = 1\n").write("edit.toml", edit);
        let server = r#"cp edit.toml known.toml; exec "$0" reference --fault=version-checked-once"#;
        let run = ["run", "--only=version/unsupported", "--baseline=known.toml"];
        let args = [&run[..], &["--update-baseline", "--jobs=1", "--", "sh", "-c", server, BINARY]];
        (sandbox.run(args.concat()), sandbox.read("known.toml"))
    };
    let edit = "# Ask the desk team.\n[[known]]\nid = 'jsonrpc.utf8'\nreason = 'typed meanwhile'\n";
    let (output, baseline) = update(edit);
    output.exits(0);
    assert!(
        baseline.contains(edit) && baseline.contains("version.unsupported-error"),
        "{baseline}"
    );

    let half_typed = "[[known]]\nid = 'json";
    let (output, baseline) = update(half_typed);
    output.exits(2).says("known.toml:2").says("version.unsupported-error");
    assert_eq!(baseline, half_typed);
}

#[test]
fn a_snapshot_update_that_runs_out_of_room_changes_nothing() {
    let sandbox = Sandbox::new();
    let files = || {
        let paths = fs::read_dir(sandbox.path("snapshots")).unwrap().map(|it| it.unwrap().path());
        paths.map(|path| (path.clone(), sandbox.read(path))).collect::<BTreeMap<_, _>>()
    };
    let update = [&["snapshot", "--update"], &reference("modern", "stdio", &ODD)[..]].concat();
    let rules = |text| format!("{{ set: {{ result/instructions: {text} }} }}");
    sandbox.rules(&rules("Old.")).run(&update).exits(0);
    let before = files();

    // Every answer changes, and the list of tools, which is written last, is too large.
    sandbox.rules(&rules("New."));
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" "$@""#, BINARY]).args(&update);
    let ended = limited.current_dir(sandbox.path("")).output().unwrap();
    let error = String::from_utf8(ended.stderr).unwrap();
    assert!(error.contains("cannot write") && error.contains("modern.tools.snap"), "{error}");
    assert_eq!((ended.status.code(), files()), (Some(2), before));
}
