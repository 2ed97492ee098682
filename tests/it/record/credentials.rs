use super::http::{Ends, response};
use super::*;
use crate::support::{BINARY, reference, verdicts};

const LOGGING: &str = "logging.no-sensitive-data";

/// Different in every part for each `number`.
fn token(number: u64) -> String {
    let mut random = fastrand::Rng::with_seed(number);
    (0..32).map(|_| random.alphanumeric()).collect()
}

#[track_caller]
fn assert_absent(sandbox: &Sandbox, tokens: &[String]) {
    let bodies = ["client", "server"].map(|from| messages(sandbox, from).concat()).concat();
    let all = sandbox.read(TRACE) + &String::from_utf8_lossy(&bodies);
    for token in tokens {
        for form in [token.clone(), BASE64_STANDARD.encode(token)] {
            assert!(!all.contains(&form[4..20]), "{token} is in:\n{all}");
        }
    }
}

fn log(data: &str) -> String {
    let params = json!({"level": "info", "data": data});
    json!({"jsonrpc": "2.0", "method": "notifications/message", "params": params}).to_string()
}

#[test]
fn variables_flags_and_their_echoes_are_replaced_and_messages_stay_valid() {
    let tokens @ [variable, flag, password] = &[1, 2, 3].map(token);
    let sandbox = Sandbox::new()
        .env("SERVICE_TOKEN", variable)
        .env("DATABASE_URL", &format!("postgres://me:{password}@db.test/app"))
        .env("PIN_SECRET", "73916428")
        .env("QUOTED_PASSWORD", "\"a\\b\"9x7Qz");
    let blob = BASE64_STANDARD.encode(format!("x{variable}yz"));
    let echo = json!({"a": variable, flag: [password], "pin": 73916428, "blob": blob, "q": "\"a\\b\"9x7Qz"});
    let input = [format!("{echo}\n{variable}").as_bytes(), b"\xff\n"].concat();
    let output = through(&sandbox, &["sh", "-c", "cat", "--api-key", flag], &input);
    assert_eq!(output.stdout, input);
    assert_absent(&sandbox, tokens);
    let saved = &entries(&sandbox)[1]["json"];
    assert!(saved["pin"].is_u64() && saved["pin"] != 73916428, "{saved}");
    assert!(!saved["q"].as_str().unwrap().contains("9x7Qz"), "{saved}");
    let saved_blob = BASE64_STANDARD.decode(saved["blob"].as_str().unwrap()).unwrap();
    assert!(!String::from_utf8_lossy(&saved_blob).contains(&variable[4..20]));
}

#[test]
fn headers_queries_and_oauth_fields_are_replaced_and_callers_stay_apart() {
    let tokens: Vec<_> = (0..12).map(token).collect();
    let [ann, bob, key, cookie, set, own, query, code, verifier, client, access, refresh] =
        &tokens[..]
    else {
        unreachable!()
    };
    let sandbox = Sandbox::new();
    let ends = Ends::new(&sandbox, &format!("?api_key={own}"));
    for bearer in [ann, bob, ann] {
        let headers = format!(
            "Authorization: Bearer {bearer}\r\nX-Api-Key: {key}\r\nCookie: a=1; sid={cookie}\r\n"
        );
        let echo = json!([bearer, key, cookie, set, own, BASE64_STANDARD.encode(bearer)]);
        let cookie = format!("Set-Cookie: sid={set}; Path=/\r\n");
        let answer = response(&cookie, echo.to_string().as_bytes());
        let got = ends.exchange("POST /mcp", &headers, b"{}", &answer);
        assert!(got.contains(&headers) && got.starts_with(&format!("POST /mcp?api_key={own} ")));
    }
    let form = format!("grant_type=x&code={code}&code_verifier={verifier}&client_secret={client}");
    let issued = json!({"access_token": access, "refresh_token": refresh, "token_type": "Bearer"});
    let answer = response("", format!("{issued:#}").as_bytes());
    ends.exchange(&format!("POST /token?access_token={query}"), "", form.as_bytes(), &answer);
    ends.record.stop();
    assert_absent(&sandbox, &tokens);
    let requests = entries(&sandbox).into_iter().filter(|entry| entry["method"] == "POST");
    let callers: Vec<_> = requests.map(|entry| entry["headers"][1][1].to_string()).collect();
    assert!(callers[0].starts_with("\"Bearer REDACTED"), "{callers:?}");
    assert!(callers[0] == callers[2] && callers[0] != callers[1], "{callers:?}");
    assert!(sandbox.read(TRACE).contains("grant_type=x&code=REDACTED"));
}

#[test]
fn a_credential_in_a_log_or_a_link_is_still_found() {
    let secret = token(1);
    let url = format!("https://example.test/?user={secret}");
    let ask = json!({"method": "elicitation/create", "params": {"mode": "url", "message": "Go", "url": url}});
    let result = json!({"resultType": "input_required", "inputRequests": {"link": ask}});
    let answer = json!({"jsonrpc": "2.0", "id": 1, "result": result});
    let sandbox = Sandbox::new().env("SERVICE_TOKEN", &secret);
    sandbox.write("output", format!("{}\n{answer}\n", log(&secret)));
    let mut call: Value = serde_json::from_str(&request(1, "tools/call")).unwrap();
    call["params"]["name"] = "ask".into();
    let mut child = start(&sandbox, TRACE, &["sh", "-c", "read line; cat output"]);
    let mut open_input = child.stdin.take().unwrap();
    writeln!(open_input, "{call}").unwrap();
    child.wait_with_output().unwrap();
    assert_absent(&sandbox, &[secret]);
    let (_, report) = sandbox.report(["judge", TRACE]);
    for id in [LOGGING, "elicitation.url-no-user-data"] {
        assert!(matches!(verdicts(&report, id)[..], ["fail" | "warn"]), "{id}: {report:#}");
    }
}

#[test]
fn over_http_a_log_is_blamed_for_the_token_and_not_for_an_argument() {
    let [secret, argument] = [1, 2].map(token);
    for (logged, verdict) in [(&secret, "fail"), (&argument, "pass")] {
        let sandbox = Sandbox::new();
        let ends = Ends::new(&sandbox, "");
        let headers = format!(
            "Authorization: Bearer {secret}\r\nMcp-Param-Key: {argument}\r\nMcp-Name: get\r\n\
             Mcp-Method: tools/call\r\nMCP-Protocol-Version: 2026-07-28\r\n\
             Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        );
        let mut call: Value = serde_json::from_str(&request(1, "tools/call")).unwrap();
        call["params"]["name"] = "get".into();
        call["params"]["arguments"] = json!({"key": argument});
        let events = format!("data: {}\n\n", log(logged));
        let answer = response("Content-Type: text/event-stream\r\n", events.as_bytes());
        ends.exchange("POST /mcp", &headers, call.to_string().as_bytes(), &answer);
        ends.record.stop();
        let (_, report) = sandbox.report(["judge", TRACE]);
        assert_eq!(verdicts(&report, LOGGING), [verdict]);
    }
}

#[test]
fn the_trace_of_a_job_holds_no_token() {
    let tokens @ [bearer, flag] = &[1, 2].map(token);
    let sandbox = Sandbox::new();
    let header = format!("--header=Authorization: Bearer {bearer}");
    sandbox
        .run([&["probe", "--trace", TRACE, &header], &reference("dual", "http", &[])[..]].concat());
    assert!(sandbox.read(TRACE).contains("Bearer REDACTEDcredential"));
    assert_absent(&sandbox, tokens);
    let script = r#"echo "$2"; exec "$0" reference"#;
    sandbox.run(["probe", "--trace", TRACE, "--", "sh", "-c", script, BINARY, "--token", flag]);
    assert!(sandbox.read(TRACE).contains(r#""text":"REDACTEDcredential"#));
    assert_absent(&sandbox, tokens);
}
