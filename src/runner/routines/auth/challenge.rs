use std::collections::BTreeSet;

use http_auth::ChallengeParser;

use crate::transcript::Exchange;

/// The parameters of the Bearer challenge in a `WWW-Authenticate` header.
pub struct Challenge(Vec<(String, String)>);

impl Challenge {
    pub fn of(exchange: &Exchange) -> Option<Self> {
        let headers = exchange.head.as_ref()?.headers.get_all("www-authenticate");
        headers.iter().find_map(|header| Self::parse(&String::from_utf8_lossy(header.as_bytes())))
    }

    fn parse(header: &str) -> Option<Self> {
        // The parser takes only ASCII, while a description may be in any language.
        let header = header.replace(|character: char| !character.is_ascii(), "?");
        let mut challenges = ChallengeParser::new(&header).flatten();
        let bearer = challenges.find(|one| one.scheme.eq_ignore_ascii_case("bearer"))?;
        let parameters = bearer.params.iter();
        let owned = parameters.map(|(name, value)| (name.to_lowercase(), value.to_unescaped()));
        Some(Self(owned.collect()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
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
}
