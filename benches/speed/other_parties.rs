//! `client` and `gateway`.

use std::process::Command;
use std::{env, fs, io};

use serde_json::Value;

use crate::measure::*;

/// A life of the client is one tour of a server that is already running.
pub fn clients() -> io::Result<()> {
    let (client, folder) = (launcher("client-ts2"), tempfile::tempdir()?);
    let life = on_new_server(|url| median(|| measure(Command::new(&client).arg(url))))?.took;
    let (lives, path) = (
        format!("{} for one life of the client", seconds(life)),
        folder.path().join("report.json"),
    );
    // Its whole suite at once, which it runs in parallel too.
    let mut official = Command::new(launcher("official"));
    official.args(["client", "--command", &client, "--requirements", "2026-07-28"]);
    let their_count = count_scenarios(official.current_dir(&folder))?;
    let report_option = format!("--report={}", path.display());
    for (work, options, target) in [
        ("`client`, stdio, ts2", &[][..], "{server}"),
        ("`client`, HTTP, ts2", &[], "{url}"),
        ("`client`, HTTP without OAuth, ts2", &["--skip=oauth/*"], "{url}"),
    ] {
        let args = [&["client", &report_option], options, &["--", &client, target]].concat();
        let pairs = trials(|| [measure(&mut official), once(&args)], time_ratio);
        let [least, _, middle @ [theirs, run], _, most] = &pairs;
        run.print(work, &lives, run.took.div_duration_f64(life));
        let report: Value = serde_json::from_slice(&fs::read(&path)?)?;
        let has_verdict =
            |it: &&Value| ["pass", "warn", "fail"].map(Value::from).contains(&it["verdict"]);
        let decided = report["cases"].as_array().unwrap().iter().filter(has_verdict).count() as u32;
        let runs = report["client"]["scenario_runs"].as_u64().unwrap() as u32;
        for (count, unit) in [(runs, "scenario runs"), (decided, "scenarios with a verdict")] {
            let [least, middle, most] = [least, middle, most]
                .map(|pair| time_ratio(pair) * f64::from(count) / f64::from(their_count));
            println!(
                "| The same, for each of {count} {unit} | {} | {} in the official suite, {least:.2} to {most:.2} times as long | {middle:.2} | | |",
                seconds(run.took / count),
                seconds(theirs.took / their_count),
            );
        }
    }
    Ok(())
}

fn count_scenarios(official: &mut Command) -> io::Result<u32> {
    let summary = String::from_utf8_lossy(&official.output()?.stdout).into_owned();
    let is_scenario = |line: &&str| line.contains(" passed, ") && !line.starts_with("Total");
    Ok(summary.lines().filter(is_scenario).count() as u32)
}

/// nginx as the manual sets it up for streaming.
pub fn gateway() -> io::Result<()> {
    let block = |language: &str| {
        let (_, rest) =
            include_str!("../../docs/gateways.md").split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let folder = tempfile::tempdir()?;
    let [script, directives] =
        ["nginx.sh", "streaming.conf"].map(|it| folder.path().join(it).display().to_string());
    fs::write(&script, block("sh"))?;
    fs::write(&directives, block("nginx"))?;
    let (url, path) = (
        "--url=http://127.0.0.1:{port}/mcp",
        format!("PATH={}:{}", launcher(""), env::var("PATH").unwrap()),
    );
    let run = job(&["run", url, "--", BINARY, "reference", "--http={port}"]);
    let nginx =
        job(&["gateway", url, "--env", &path, "--", "sh", &script, "{port}", "{url}", &directives]);
    let theirs = format!("{} for `run` on the reference server over HTTP", seconds(run.took));
    nginx.print("`gateway`, nginx", &theirs, nginx.took.div_duration_f64(run.took));
    Ok(())
}
