use base64::prelude::*;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::config::Launch;
use crate::protocol::json::shorten;
use crate::secrets::{MASK, Secrets};

fn setting(name: &str, value: &str) -> Secrets {
    let mut collector = Collector::default();
    collector.setting(name, value);
    collector.finish()
}

fn percent_encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// A command line, masked by the secrets found in it.
fn masked_command(line: &str) -> String {
    let launch = Launch::new(shell_words::split(line).unwrap()).unwrap();
    let mut collector = Collector::default();
    collector.target(&Target { launch: Some(launch), ..Target::default() });
    collector.finish().mask(line).into_owned()
}

#[test]
fn masks_each_encoders_escapes() {
    let secrets = setting("API_KEY", "k/é+😀 \"9\\x");
    for spelled in [
        r#"k\/\u00e9\u002B\uD83D\uDE00 \"9\\x"#,
        r#"k/\\u00e9+\\ud83d\\ude00 \\\"9\\\\x"#,
        "k%2f%C3%A9%2B%F0%9F%98%80+%229%5Cx",
        "k%252f%25C3%25A9%252B%25F0%259F%2598%2580%2B%25229%255Cx",
        r"k/é+😀 &quot;9\x",
    ] {
        assert_eq!(secrets.mask(&format!("<{spelled}>")), "<REDACTED>");
    }
}

#[test]
fn masks_the_parts_of_an_authorization() {
    let bearer = setting("Authorization", "Bearer sk-12345");
    assert_eq!(bearer.mask("Bearer sk-12345 or sk-12345"), "Bearer REDACTED or REDACTED");
    let pair = BASE64_STANDARD.encode("ann:hunter2");
    let basic = setting("Authorization", &format!("Basic {pair}"));
    assert_eq!(basic.mask(&format!("{pair} is ann:hunter2")), "REDACTED is ann:REDACTED");
    assert_eq!(setting("Cookie", "a=1; sid=f00dcafe").mask("f00dcafe"), "REDACTED");
}

#[test]
fn masks_a_start_only_before_a_cut() {
    let secrets = setting("TOKEN", "sk-12/345");
    assert_eq!(secrets.mask("a sk-1… b sk-12%2… c"), "a REDACTED… b REDACTED… c");
    let harmless = "sk-… and sk-12 and sk-1 …";
    assert_eq!(secrets.mask(harmless), harmless);
}

#[test]
fn masks_a_secret_that_is_wrapped_or_has_a_prefix_on_each_line() {
    let secrets = setting("PASSPHRASE", "tall green\nnarrow");
    for spelled in [
        "ta\nll gre\r\nen\nnarro\nw",
        "tall\ngreen\n\nnarrow",
        "tall green\n12:00:01 WARN [keys] narrow",
        "tall gr   │\n│ een     │\n│ narrow",
        r"tall gree\n> n\n> narrow",
        "tall%0Agreen%250Anarrow",
    ] {
        assert_eq!(secrets.mask(&format!("<{spelled}>\nnarrow")), "<REDACTED>\nnarrow");
    }
    let harmless = "tall and\ngreen\nnarrow";
    assert_eq!(secrets.mask(harmless), harmless);
}

#[test]
fn masks_part_of_a_secret_but_not_the_ordinary_words_in_it() {
    let secrets = setting("HOOK", "http://127.0.0.1:8080/v1/notifications/Zq7hK2/pXw93kfTm4bQ");
    assert_eq!(secrets.mask("no such hook: zq7hk2%2Fpxw93..."), "no such hook: REDACTED...");
    let harmless = "http://127.0.0.1:8080/v1/mcp sent notifications/message";
    assert_eq!(secrets.mask(harmless), harmless);

    let secrets = setting("ACCOUNT_KEY", r#"{"password": "swordfish", "description": 1}"#);
    let mut echoed = json!({"description": "no", "password": "swordfish"});
    secrets.mask_json(&mut echoed);
    assert_eq!(echoed, json!({"description": "no", "password": "REDACTED"}));
}

#[test]
fn a_very_long_secret_is_masked_even_if_it_repeats_itself() {
    let secret = "ab-".repeat(30_000) + "c";
    assert_eq!(setting("DATA", &secret).mask(&format!("<{secret}>")), "<REDACTED>");
}

#[test]
fn text_is_masked_before_it_is_cut() {
    setting("TOKEN", "swordfish").make_current();
    for chars in 5..13 {
        assert_eq!(shorten("bad swordfish given", chars), "bad REDACTED…");
    }
    assert_eq!(shorten("bad swordfish given", 4), "bad …");
}

#[test]
fn an_ordinary_value_is_masked_only_as_its_setting() {
    let folder = env!("CARGO_MANIFEST_DIR");
    for value in ["1", "8080", "true", "admin", "acme", "application/json", "2026-07-28", folder] {
        let secrets = setting("MODE", value);
        let harmless = format!("got {value}, OLDMODE={value}, MODE={value}0");
        assert_eq!(secrets.mask(&harmless), harmless);
        let masked =
            secrets.mask(&format!(r#"MODE={value} mode: {value} \"MODE\":\"{value}"#)).into_owned();
        assert_eq!(masked, r#"MODE=REDACTED mode: REDACTED \"MODE\":\"REDACTED"#);
    }
}

#[test]
fn a_short_password_is_masked_as_a_whole_word() {
    let secrets = setting("DB_PASSWORD", "form");
    assert_eq!(
        secrets.mask(r"form, \nform, conform, formal"),
        r"REDACTED, \nREDACTED, conform, formal"
    );
}

#[test]
fn masks_strings_keys_and_credentials_in_json() {
    let mut value = json!({"4815162342": ["is 4815162342", 4815162342_u64, 7]});
    setting("TOKEN", "4815162342").mask_json(&mut value);
    assert_eq!(value, json!({"REDACTED": ["is REDACTED", "REDACTED", 7]}));

    let mut value = json!({"TOKEN": "http", "transport": "http"});
    setting("TOKEN", "http").mask_json(&mut value);
    setting("transport", "http").mask_json(&mut value);
    assert_eq!(value, json!({"TOKEN": "REDACTED", "transport": "http"}));
}

#[test]
fn finds_the_secrets_of_a_command() {
    for line in [
        "server --api-key # --port 8080",
        "server --apiKey=# --key-file server.pem",
        "API_TOKEN=# server",
        "docker run -e DB_PASSWORD=# image",
        "docker run --env=DB_PASSWORD=# image",
        "mcp-remote --header 'X-Tenant: #'",
        "mcp-remote --header Authorization:#",
        "server postgres://ann:#@localhost/db",
        "server 'http://localhost:{port}/mcp?v=#&w=#'",
        "sh -c 'server --token #'",
        r#"HEADERS='{"Authorization": "Bearer #"}' server"#,
        "server 'Server=db;User=ann;Password=#;Pooling=true'",
    ] {
        for secret in ["abc", "s3cr3t-value", "-s3cr3t/value"] {
            assert_eq!(masked_command(&line.replace('#', secret)), line.replace('#', MASK));
        }
    }
    let harmless = "server --token -v http://localhost:3000/@scope http://[::1]:{port}/@scope";
    assert_eq!(masked_command(harmless), harmless);
}

proptest! {
    #[test]
    fn no_encoding_leaves_a_secret_readable(middle in "[ -~é😀\n]{0,12}", before in "[a-z]{0,3}") {
        let secret = format!("Zq7{middle}9Xw3k");
        let secrets = setting("TOKEN", &secret);
        let once = json!(secret).to_string();
        for spelled in [
            json!(once).to_string(),
            once,
            shell_words::quote(&secret).into_owned(),
            percent_encoded(&secret),
            percent_encoded(&percent_encoded(&secret)),
        ] {
            let masked = secrets.mask(&spelled);
            prop_assert_eq!(masked.trim_matches(['"', '\'', '\\']), MASK);
        }
        let encoded = BASE64_URL_SAFE.encode(format!("{before}{secret}!"));
        prop_assert!(secrets.mask(&encoded).replace(MASK, "").len() <= 10);
    }

    #[test]
    fn any_text_can_be_masked(secret in r"[a\\%u0é…]{0,8}", text in r"[a\\%u025Cé…=\n]{0,24}") {
        let secrets = setting("a", &secret);
        let masked = secrets.mask(&text);
        prop_assert!(masked == text || masked.contains(MASK));
    }
}
