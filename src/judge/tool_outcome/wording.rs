//! What the text of an error tells of its cause.
//!
//! SDKs turn an exception into an ordinary error, and many tools throw on purpose. So only wording
//! that no author would choose counts as a crash, and any sign of another cause clears the tool.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::ErrorCause;
use crate::protocol::json::strings_in;

/// Past this, a message mostly quotes the input.
const SIGNIFICANT_WORDS: usize = 8;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// What SDKs put before the text of an exception, or in its place.
static SDK_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:Error executing tool|Error calling tool|An error occurred invoking) ")
});

/// The server lacks something, or what it relies on is not there.
static CIRCUMSTANCES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u)
        credential | api[\ _-]?key | token | secret | password | passphrase | unauthori[sz]ed | authenticat
        | authoriz | forbidden | permission | access\ denied | \b(?:log|sign)(?:ged|ed)?[\ -]?in\b
        | not\ configured | not\ set\b | environment\ variable | \benviron\b | licen[cs]e
        | rate[\ _-]?limit | too\ many\ (?:requests|calls|conn) | quota | throttl | overload | \bbusy\b
        | try\ again | \bretry | \blater\b | temporar | unavailable | unreachable | maintenance | offline
        | is\ down\b | upstream | gateway | time[\ d]*out | deadline | \bconnect | network | fetch\ failed
        | socket | getaddrinfo | name\ or\ service | name\ resolution | certificate | cancell?ed\ by
        | \bE(?:CONN[A-Z]+|NOTFOUND|AI_AGAIN|ACCES|NOSPC|HOSTUNREACH)\b | database\ is\ locked
        | \b(?:http|status|code|error)[\ :=(]{1,3}(?:40[13]|429|50[0234])\b",
    )
});

/// The runtimes of Python, JavaScript, Rust, Go, Java, .NET and Ruby, and the SDKs' checks of output.
static RUNTIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
        object\ has\ no\ attribute\ ' | '\ object\ is\ not\ (?:subscriptable|iterable|callable|reversible)
        | \b(?:list|tuple|string|pop|assignment|object)\ index\ out\ of\ range | unsupported\ operand\ type
        | can\ only\ concatenate | not\ supported\ between\ instances\ of | referenced\ before\ assignment
        | cannot\ access\ (?:local|free)\ variable | name\ '\w+'\ is\ not\ defined | values\ to\ unpack
        | \(\)\ missing\ \d+\ required | \(\)\ got\ an\ unexpected\ keyword | maximum\ recursion\ depth
        | \(\)\ (?:arg\ is\ an\ empty\ sequence|iterable\ argument\ is\ empty) | pop\ from\ (?:an\ )?empty
        | math\ (?:domain|range)\ error | int\ too\ large\ to\ convert | cannot\ convert\ float\ (?:infinity|NaN)
        | cannot\ fit\ 'int'\ into | Numerical\ result\ out\ of\ range' | unhashable\ type | has\ no\ len\(\)
        | is\ not\ JSON\ serializable | indices\ must\ be\ integers | cannot\ unpack\ non-iterable
        | codec\ can't\ encode | (?:float|integer)\ (?:floor\ )?(?:division|modulo)\ (?:or\ modulo\ )?by\ zero
        | \b(?:Index|Attribute|ZeroDivision|UnboundLocal|Recursion|Name|Reference)Error\b

        | Cannot\ (?:read|set)\ propert(?:y|ies)\ [\ -~]{0,80}of\ (?:undefined|null) | Cannot\ destructure
        | \w\.\w+(?:\(\.\.\.\))?\ is\ not\ a\ function | is\ not\ iterable | Maximum\ call\ stack\ size
        | ^[A-Za-z_$][\w$]*\ is\ not\ (?:defined|a\ function|a\ constructor)$ | '\ before\ initialization
        | Invalid\ (?:array|string)\ length | Invalid\ count\ value: | Reduce\ of\ empty\ array
        | Cannot\ convert\ undefined\ or\ null | Converting\ circular\ structure | \(\)\ digits\ argument
        | Do\ not\ know\ how\ to\ serialize | Assignment\ to\ constant\ variable
        | (?:undefined|null)\ is\ not\ an\ object

        | panicked\ (?:at|with) | called\ `(?:Option|Result)::\w+\(\)` | index\ out\ of\ bounds:\ the\ len
        | attempt\ to\ (?:divide\ by\ zero|\w+\ with\ overflow)
        | runtime\ error:\ (?:index|slice|invalid\ memory|integer\ divide)
        | \b(?:NullPointer|NullReference|\w*IndexOutOf\w+|ClassCast|DivideByZero)Exception\b
        | Object\ reference\ not\ set | undefined\ method\ [\ -~]{1,80}\ for\ nil

        | Output\ validation\ error: | Handler\ returned\ an\ invalid\ result",
    )
});

/// After an SDK's prefix: all the text of Python's `KeyError` or `ZeroDivisionError`.
static BARE_EXCEPTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:'[^'\s]*'|-?\d+|None|division by zero)$"));

/// A `KeyError` on what looks like an environment variable.
static MISSING_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|KeyError: )'[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+'\s*$"));

/// The tool finds fault with the call, or with the state that it meets.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u)
        \b(?:no|not|none|nothing|never|only|already|must|should|cannot|can't|\w+n't|please|needs?|too)\b
        | notfound | unknown\ (?:[a-df-z']|e[a-qs-z]) | invalid | illegal | missing | requir | \bexpected | unsupported | unrecogni
        | malformed | incorrect | \bwrong\ \w | \bbad\b | empty | blank | exceed | out\ of | at\ (?:least|most)
        | insufficient | duplicate | exists | conflict | expired | closed | locked | disabled | denied
        | rejected | refused | declined | cancell?ed | read-?only | validation | pars(?:e|ing) | syntax
        | \bENOENT\b | \b4\d\d\b",
    )
});

static STACK_TRACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"Traceback \(most recent call last\)|\n\s+at .+:(?:line )?\d+|goroutine \d+ \[running")
});

/// What a tool's own catch-all says.
static INTERNAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u) ^(?:MCP\ error\ -32603
        | (?:error:\ )?(?:an?\ )?(?:internal(?:\ server)?\ error|(?:unhandled|uncaught)\ (?:error|exception))
          (?:$|\ ?[[:punct:]\n]|\ (?:has|occurred|while|when|during|in|at|on)\b))",
    )
});

static PROTOCOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u) elicit | sampling | \broots\b | back-?channel | server-initiated | input_?required
        | protocol\ (?:version|revision) | client\ capabilit | not\ initiali[sz]ed | method\ not\ found",
    )
});

/// The arguments of a tool that runs its caller's program, and rightly passes on that program's errors.
static PROGRAM_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u) ^(?:(?:source|python|js|javascript)_?)?code$
        | (?:^|_)(?:script|command|cmd|expr|expression|formula|function|program|snippet|sql)s?$",
    )
});

/// A report on another program, which may well quote that program's exception.
static OTHER_PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u) \b(?:job|test|build|script|command|process|step|pipeline|workflow|cell)s?\b
          (?:\ [!-9;-~]+){0,3}\ (?:failed|exited|crashed|raised|threw)\b
        | \b\d+\ failed\b | \bexit\ (?:code|status)\b | \bstderr\b",
    )
});

/// What Python and JavaScript say of an unknown variable.
static UNDEFINED_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)([\w$]+)'? is not (?:defined|a function)"));

/// The names from a program that a runtime quotes.
static CODE_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)'[\w$]+'|[\w$]+(?:\.[\w$]+)+|[\w$]+ is not (?:defined|a )"));

static ESCAPE_OR_WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\\(?:[xuU][0-9a-fA-F]+|.)|[\p{L}0-9]+"));

/// `is_internal` tells whether the error's code is that of an internal error.
pub fn cause(text: &str, is_internal: bool, params: &Value) -> ErrorCause {
    let tool = params["name"].as_str().unwrap_or_default();
    let own_text = without_sdk_prefix(text, tool);
    let said = own_text.unwrap_or(text).trim();
    let arguments = &params["arguments"];
    // The tool's name, and the lines of code in a stack trace, may hold any word.
    let is_trace = STACK_TRACE.is_match(said);
    let lines = said.lines().filter(|line| !(is_trace && line.starts_with([' ', '\t'])));
    let words = lines.flat_map(str::split_whitespace);
    let is_name = |word: &str| word.trim_matches(['\'', '"', '`', ':', '.']) == tool;
    let prose = words.filter(|word| !is_name(word)).collect::<Vec<_>>().join(" ");
    let is_own = !is_about_another_program(&prose, arguments);
    let is_echo = |found: &str| strings_in(arguments).iter().any(|it| it.contains(found));
    let shows =
        |pattern: &Regex| is_own && pattern.find(said).is_some_and(|it| !is_echo(it.as_str()));
    let is_runtime = shows(&RUNTIME);
    // A variable named `token` says nothing of credentials.
    let prose = if is_runtime { CODE_NAME.replace_all(&prose, "") } else { prose.as_str().into() };
    // Runtimes speak English, and we cannot tell a refusal in another language from a failure.
    let may_be_english = || fixed_words(said, arguments).is_ascii();
    if own_text.is_some() && said.is_empty() {
        ErrorCause::HiddenException
    } else if CIRCUMSTANCES.is_match(&prose) || MISSING_VARIABLE.is_match(said) {
        ErrorCause::Circumstances
    } else if is_runtime || own_text.is_some() && shows(&BARE_EXCEPTION) {
        ErrorCause::Exception
    } else if REFUSAL.is_match(&prose) {
        ErrorCause::Deliberate
    } else if shows(&STACK_TRACE) {
        ErrorCause::Exception
    } else if is_internal && may_be_english() || shows(&INTERNAL) {
        ErrorCause::Internal
    } else {
        ErrorCause::Deliberate
    }
}

/// Whether an exception in `prose` may be that of a program which the tool runs or reports on.
fn is_about_another_program(prose: &str, arguments: &Value) -> bool {
    let mut names = arguments.as_object().into_iter().flat_map(|all| all.keys());
    let was_given = |name: &str| {
        let is_apart = |sign: char| !sign.is_alphanumeric() && !"_$".contains(sign);
        strings_in(arguments).iter().any(|text| text.split(is_apart).any(|word| word == name))
    };
    names.any(|name| PROGRAM_ARGUMENT.is_match(name))
        || OTHER_PROGRAM.is_match(prose)
        || UNDEFINED_NAME.captures(prose).is_some_and(|found| was_given(&found[1]))
}

pub fn names_protocol(text: &str) -> bool {
    PROTOCOL.is_match(text)
}

/// What follows the SDK's words and the tool's name, if `text` starts with those.
fn without_sdk_prefix<'a>(text: &'a str, tool: &str) -> Option<&'a str> {
    let named = text[SDK_PREFIX.find(text)?.end()..].trim_start_matches('\'');
    let rest = named.strip_prefix(tool)?.trim_start_matches('\'');
    if matches!(rest, "" | ".") { Some("") } else { rest.strip_prefix(':') }
}

/// The first words of `text` that are neither numbers nor parts of these `arguments`.
pub fn fixed_words(text: &str, arguments: &Value) -> String {
    let given = strings_in(arguments);
    let is_fixed = |word: &&str| {
        word.len() > 2
            && word.chars().all(char::is_alphabetic)
            && !given.iter().any(|argument| argument.contains(word))
    };
    let words = ESCAPE_OR_WORD.find_iter(text).map(|word| word.as_str());
    words.filter(is_fixed).take(SIGNIFICANT_WORDS).collect::<Vec<_>>().join(" ")
}
