//! Patterns are ECMA-262. `jsonschema` translates them for an engine whose backtracking we can
//! limit, which no ECMA-262 engine offers. The few forms that it misreads are respelt first.

use regex::{Captures, regex};

/// `pattern` with the same meaning in ECMA-262, Annex B included, in forms that the engine reads rightly.
pub fn respell(pattern: &str) -> String {
    // A class, an escape, a quantifier in braces, or a bracket or brace that stands alone.
    let tokens =
        regex!(r"(?s)\[(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\.|\{[0-9]*,?[0-9]+,?\}|[{}\]]");
    let respell_token = |token: &Captures| match &token[0] {
        // The engine's own word boundaries know letters beyond ASCII.
        r"\b" => r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))".to_owned(),
        r"\B" => r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))".to_owned(),
        "[^]" => r"[\s\S]".to_owned(),
        "[]" => r"[^\s\S]".to_owned(),
        // It ends a POSIX class, such as `[[:alpha:]]`, which is another dialect's.
        "]" if pattern.contains(":]") => "]".to_owned(),
        alone @ ("{" | "}" | "]") => format!(r"\{alone}"),
        class if class.starts_with('[') => respell_class(&class[1..class.len() - 1]),
        other => respell_escape(other),
    };
    tokens.replace_all(pattern, respell_token).into_owned()
}

/// Whether `pattern` has a meaning in ECMA-262 that its author can have intended.
pub fn is_ecma(pattern: &str) -> bool {
    jsonschema_regex::is_valid_ecma_regex(&respell(pattern))
}

/// Whether JavaScript compiles `pattern` with the `u` flag, under which few signs may be escaped.
pub fn compiles_in_javascript(pattern: &str) -> bool {
    let has_needless_escape = |(rest, in_class): (&str, bool)| {
        let escaped = rest.strip_prefix('\\').and_then(|rest| rest.chars().next());
        let is_syntax = |sign| r"^$\.*+?()[]{}|/".contains(sign) || (in_class && sign == '-');
        escaped.is_some_and(|sign| !sign.is_ascii_alphanumeric() && !is_syntax(sign))
    };
    jsonschema_regex::is_valid_ecma_regex(pattern) && !atom_starts(pattern).any(has_needless_escape)
}

/// Whether `pattern` has a group or an escape that starts with `opening`.
pub fn has_construct(pattern: &str, opening: &str) -> bool {
    atom_starts(pattern)
        .any(|(rest, in_class)| rest.starts_with(opening) && (!in_class || rest.starts_with('\\')))
}

/// The rest of `pattern` from each character that is not escaped, and whether that is in a class.
fn atom_starts(pattern: &str) -> impl Iterator<Item = (&str, bool)> {
    let (mut rest, mut in_class) = (pattern.chars(), false);
    std::iter::from_fn(move || {
        let start = (rest.as_str(), in_class);
        match rest.next()? {
            '\\' => _ = rest.next(),
            bracket @ ('[' | ']') => in_class = bracket == '[',
            _ => {}
        }
        Some(start)
    })
}

fn respell_class(inside: &str) -> String {
    let (opening, inside) = inside.strip_prefix('^').map_or(("[", inside), |rest| ("[^", rest));
    let class_atom =
        regex!(r"(?s)\\[pPu]\{[^}]*\}|\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2}|\\c[A-Za-z]|\\.|.");
    let atoms: Vec<_> = class_atom.find_iter(inside).map(|atom| atom.as_str()).collect();
    let is_set = |atom: &str| {
        atom.strip_prefix('\\').is_some_and(|rest| rest.starts_with(|one| "dDsSwWpP".contains(one)))
    };
    let spell = |atom: &str| match atom {
        "-" | "[" | "&" | "~" | "^" => respell_escape(&format!(r"\{atom}")),
        _ => respell_escape(atom),
    };
    let (mut class, mut rest) = (opening.to_owned(), &atoms[..]);
    loop {
        rest = match rest {
            // Beside a set such as `\w`, a hyphen stands for itself.
            [from, "-", to, rest @ ..] => {
                let hyphen = if is_set(from) || is_set(to) { spell("-") } else { "-".to_owned() };
                class.extend([spell(from), hyphen, spell(to)]);
                rest
            }
            [atom, rest @ ..] => {
                class.push_str(&spell(atom));
                rest
            }
            [] => return class + "]",
        };
    }
}

/// An escaped sign stands for itself, where the engine would take `\<` for the start of a word.
fn respell_escape(token: &str) -> String {
    match token.strip_prefix('\\').and_then(|rest| rest.parse::<char>().ok()) {
        Some(sign) if !sign.is_ascii() => sign.to_string(),
        Some(sign) if !sign.is_ascii_alphanumeric() => format!(r"\x{:02x}", u32::from(sign)),
        _ => token.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use serde_json::json;

    use crate::protocol::schema::{Invalid, Validator};

    const PIECES: &[&str] = &[
        "a",
        "é",
        "-",
        " ",
        ".",
        "^",
        "$",
        "|",
        "+",
        "?",
        "{2}",
        "{",
        "}",
        "]",
        r"\b",
        r"\B",
        r"\w",
        r"\W",
        r"\d",
        r"\s",
        r"\<",
        r"\_",
        r"\-",
        r"\é",
        r"\u00e9",
        "[^]",
        "[]",
        r"[\w-.]",
        r"[.-\d]",
        r"[\s-a-z]",
        "[+--]",
        "[^a-]",
        "[a&&b]",
        "[[]",
        r"[\b\]]",
        "(a|é)",
        "(?=a)",
        r"(?<!\w)",
    ];

    proptest! {
        #![proptest_config(crate::protocol::seeded(400))]

        #[test]
        fn a_pattern_compiles_as_in_an_ecma_262_engine(pieces in vec(select(PIECES), 1..4)) {
            let pattern = pieces.concat();
            let oracle = regress::Regex::with_flags(&pattern, "u").is_ok();
            prop_assert_eq!(super::compiles_in_javascript(&pattern), oracle, "{}", pattern);
        }

        #[test]
        fn patterns_match_as_in_an_ecma_262_engine(
            pieces in vec(select(PIECES), 1..4),
            texts in vec(r"[abé1 \n<_,.&{}\[\]-]{0,3}", 40),
        ) {
            let pattern = pieces.concat();
            let Ok(oracle) = regress::Regex::new(&pattern) else { return Ok(()) };
            // What we cannot compile is not judged, and so never misjudged.
            let Ok(validator) = Validator::new(&json!({"pattern": pattern})) else {
                prop_assert!(pieces.len() > 1, "{}", pattern);
                return Ok(());
            };
            for text in texts {
                let found = validator.validate(&json!(text));
                let fits = oracle.find(&text).is_some();
                let is_undecided = matches!(found, Err(Invalid::Undecided(_)));
                prop_assert!(is_undecided || found.is_ok() == fits, "{} on {:?}", pattern, text);
            }
        }
    }
}
