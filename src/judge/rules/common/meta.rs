//! The keys of a `_meta` object.

use serde_json::Value;

use crate::judge::Mark;
use crate::protocol::json::shorten;
use crate::protocol::meta::{self, Key};

const TOP_LEVEL_DOMAINS: &[&str] = &["com", "org", "net", "io", "dev", "ai"];

/// One party's requirements on keys.
pub struct KeyRules {
    pub name_syntax: &'static str,
    pub prefix_syntax: &'static str,
    pub trace_format: &'static str,
    pub reverse_dns: &'static str,
    pub reserved_prefix: &'static str,
    /// The keys with a reserved prefix that MCP defines for this party.
    pub defined_keys: &'static [&'static str],
}

impl KeyRules {
    /// `observe` takes a requirement, its mark, and a detail that is empty if it held.
    pub fn judge(&self, meta: &Value, mut observe: impl FnMut(&'static str, Mark, String)) {
        for (key, value) in meta.as_object().into_iter().flatten() {
            self.entry(key, value, |id, mark, flaw| match flaw {
                Some(flaw) => observe(id, mark, flaw),
                None => observe(id, Mark::Held, String::new()),
            });
        }
    }

    fn entry(
        &self,
        text: &str,
        value: &Value,
        mut check: impl FnMut(&'static str, Mark, Option<String>),
    ) {
        let shown = || shorten(text, 80);
        let key = match Key::parse(text) {
            Ok(key) => key,
            Err(flaw) => {
                let id = if flaw.is_prefix() { self.prefix_syntax } else { self.name_syntax };
                let detail = format!("the `_meta` key `{}`: {flaw}", shown());
                return check(id, Mark::Broken, Some(detail));
            }
        };
        check(self.name_syntax, Mark::Broken, None);
        if let Some(verdict) = meta::check_trace(text, value) {
            let flaw = verdict.err().map(|flaw| format!("`{}`: {flaw}", shown()));
            check(self.trace_format, Mark::Broken, flaw);
        }
        let Some(prefix) = key.prefix() else { return };
        check(self.prefix_syntax, Mark::Broken, None);
        let is_domain =
            |label: Option<&str>| label.is_some_and(|label| TOP_LEVEL_DOMAINS.contains(&label));
        let mut labels = prefix.split('.');
        let unreversed = (!is_domain(labels.next()) && is_domain(labels.next_back())).then(|| {
            format!("The prefix of `{}` looks like a domain that is not reversed.", shown())
        });
        check(self.reverse_dns, Mark::Note, unreversed);
        let coined = (!self.defined_keys.contains(&text) && key.is_reserved()).then(|| {
            format!("`{}` has a reserved prefix; only an official extension may add it.", shown())
        });
        check(self.reserved_prefix, Mark::Note, coined);
    }
}
