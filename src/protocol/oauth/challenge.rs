use std::collections::BTreeSet;

use http::HeaderMap;
use http_auth::ChallengeParser;
use regex::{Captures, regex};

/// The parameters of all Bearer challenges in the `WWW-Authenticate` headers, in order.
#[derive(Clone, Default)]
pub struct Challenge(Vec<(String, String)>);

impl Challenge {
    pub fn in_headers(headers: &HeaderMap) -> Option<Self> {
        let headers = headers.get_all("www-authenticate");
        let found =
            headers.iter().filter_map(|it| Self::parse(&String::from_utf8_lossy(it.as_bytes())));
        found.reduce(Self::and)
    }

    pub fn parse(header: &str) -> Option<Self> {
        // The parser takes only ASCII, while a description may be in any language.
        let header = header.replace(|character: char| !character.is_ascii(), "?");
        // One member of a list, up to a comma that is not inside quotes.
        let members = regex!(r#"(?:"(?:[^"\\]|\\.)*"|[^,"])+"#);
        // A challenge in the `token68` form of RFC 9110, such as `Negotiate YWJjZA==`.
        let token68 = regex!(r#"^\s*[^\s="]+ +[\w.~+/-]+=*\s*$"#);
        // It also stops at a token68, which no Bearer challenge has.
        let header = members.replace_all(&header, |member: &Captures| {
            if token68.is_match(&member[0]) { "Other".to_owned() } else { member[0].to_owned() }
        });
        let challenges = ChallengeParser::new(&header).flatten();
        let bearers = challenges.filter(|one| one.scheme.eq_ignore_ascii_case("bearer"));
        let owned = bearers.map(|bearer| {
            let parameters = bearer.params.iter();
            Self(
                parameters
                    .map(|(name, value)| (name.to_lowercase(), value.to_unescaped()))
                    .collect(),
            )
        });
        owned.reduce(Self::and)
    }

    fn and(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn wants_more_scope(&self) -> bool {
        self.get("error") == Some("insufficient_scope")
    }

    pub fn scopes(&self) -> BTreeSet<&str> {
        self.get("scope").unwrap_or_default().split_whitespace().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bearer_challenge_is_found_among_others() {
        let header = r#"Basic realm="a, scope=x", bearer Error_Description="é \"b\"", Scope="b a""#;
        assert_eq!(Challenge::parse(header).unwrap().scopes(), ["a", "b"].into());
        assert!(Challenge::parse("Bearer").unwrap().scopes().is_empty());
        assert!(Challenge::parse(r#"Basic realm="Bearer""#).is_none());
    }

    #[test]
    fn neither_a_token68_nor_an_earlier_bearer_challenge_hides_a_parameter() {
        for header in [
            r#"Negotiate YWJjZA==, Bearer scope="a""#,
            r#"Bearer scope="a", Negotiate YW/+jZA"#,
            r#"NTLM abc,Negotiate x=, Bearer realm="b, Negotiate c=", scope=a"#,
            r#"Bearer realm="gateway", Bearer scope="a""#,
        ] {
            assert_eq!(Challenge::parse(header).unwrap().scopes(), ["a"].into(), "{header}");
        }
        assert!(Challenge::parse("Bearer abc").is_none());
    }
}
