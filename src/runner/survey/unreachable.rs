//! What to try when no HTTP response came at all.

use crate::config::Target;
use crate::outcome::Problem;

const PROXY_VARIABLES: [&str; 6] =
    ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];

/// For a connection that failed, and why it did.
pub fn explain(cause: &str) -> Problem {
    let hint = if !cause.starts_with("TLS") {
        "Check the URL, and that the server is running."
    } else if cause.contains("corrupt message") {
        "It may serve plain http; try http://."
    } else if cause.contains("CaUsedAsEndEntity") {
        "Its certificate is marked CA:TRUE, so it is refused even in SSL_CERT_FILE. Make it again \
         with `openssl req -x509 -addext basicConstraints=critical,CA:FALSE`."
    } else {
        "Check that it serves https with a certificate that this system trusts. On Linux, \
         SSL_CERT_FILE names certificates to trust instead of the system's; a self-signed one \
         must be marked CA:FALSE."
    };
    Problem::new(format!("The server cannot be reached: {cause}.")).hint(hint)
}

/// Adds that we use no proxy, where the user may expect one. Its address may hold a password.
pub fn noting_proxy(problem: Problem, target: &Target, is_set: impl Fn(&str) -> bool) -> Problem {
    let variable = PROXY_VARIABLES.into_iter().find(|name| is_set(name));
    let Some(variable) = variable.filter(|_| !target.is_local()) else { return problem };
    let note = format!("{variable} is set, but mcp-conform uses no proxy: it connects directly.");
    let hint = problem.hint.as_ref().map_or(note.clone(), |hint| format!("{hint} {note}"));
    problem.hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_mentioned_only_if_one_is_set_and_the_server_is_remote() {
        let hint = |url: &str, set: &str| {
            let target = Target { url: Some(url.to_owned()), ..Target::default() };
            noting_proxy(explain("cannot connect"), &target, |name| name == set).hint.unwrap()
        };
        let noted = hint("https://server.invalid/mcp", "https_proxy");
        assert!(noted.starts_with("Check the URL") && noted.contains("https_proxy is set"));
        assert!(!hint("https://server.invalid/mcp", "NO_PROXY").contains("proxy"));
        assert!(!hint("http://127.0.0.1:3000/mcp", "https_proxy").contains("proxy"));
    }
}
