//! Finds the credentials that an entry itself names as such.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, regex};

use crate::secrets::names_credential;

/// A value, by its place in a text, and the name that it goes by.
pub type Found<'a> = (&'a str, Range<usize>);

const OAUTH_FIELDS: &str = "(?:access|refresh|id|subject|actor|registration_access)_token\
    |client_secret|client_assertion|code_verifier|device_code";

/// Whether a header or a field of a query holds a credential.
fn is_credential(name: &str) -> bool {
    let more = regex!(r"(?i-u)(^|[-_])(auth|authentication|dpop|jwt|sig|signature|assertion)$");
    let harmless = regex!(r"(?i-u)^access-control-|idempotency|rate-?limit");
    (names_credential(name) || more.is_match(name)) && !harmless.is_match(name)
}

/// The scheme of an authorization and the attributes of a cookie are left out.
pub fn in_header<'a>(name: &'a str, value: &'a str) -> Vec<Found<'a>> {
    let scheme = regex!(r"(?i-u)^(bearer|basic|dpop) +");
    let cookie = regex!(r"(?:^|;) *([^=;]*=)?([^;]*)");
    if !is_credential(name) {
        return in_query(value);
    }
    let cookies = cookie.captures_iter(value).filter_map(|it| Some((name, it.get(2)?.range())));
    match name.to_ascii_lowercase().as_str() {
        "cookie" => cookies.collect(),
        "set-cookie" => cookies.take(1).collect(),
        _ => vec![(name, scheme.find(value).map_or(0, |scheme| scheme.end())..value.len())],
    }
}

/// In the query or the fragment of a URL, or in a form.
pub fn in_query(text: &str) -> Vec<Found<'_>> {
    let field = regex!(r##"(?:^|[?&#])([-.0-9A-Z_a-z]+)=([^&#\s"]+)"##);
    // With the PKCE method `plain`, the challenge is the verifier.
    let is_secret =
        |name: &str| matches!(name, "code" | "code_verifier" | "code_challenge" | "device_code");
    let fields = named(field, text).filter(|(name, _)| is_secret(name) || is_credential(name));
    fields.filter(|(name, _)| !name.ends_with("_type") && !name.ends_with("_hint")).collect()
}

/// The fields of OAuth, also in JSON that a string holds, and bearer tokens.
pub fn in_body(text: &str) -> Vec<Found<'_>> {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        let member = r#"\\*"\s*:\s*\\*"((?:[^"\\]|\\[^"\\])+)"#;
        Regex::new(&format!(r#"({OAUTH_FIELDS})(?:{member}|=([^&\s"\\]+))"#))
            .expect("a valid pattern")
    });
    let bearer = regex!(r"(?-u)([Bb]earer) +([\w.~+/-]{16,}=*)");
    let is_random = |(_, span): &Found| text[span.clone()].contains(|it: char| it.is_ascii_digit());
    let form = if text.starts_with(['{', '[']) { Vec::new() } else { in_query(text) };
    named(&FIELD, text).chain(named(bearer, text).filter(is_random)).chain(form).collect()
}

fn named<'a>(pattern: &'static Regex, text: &'a str) -> impl Iterator<Item = Found<'a>> {
    let found = pattern.captures_iter(text);
    found.filter_map(|it| Some((it.get(1)?.as_str(), it.get(2).or(it.get(3))?.range())))
}
