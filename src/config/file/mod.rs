//! Reads `mcp-conform.toml`.

mod http_table;
mod schema;

use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use schema::{Command, Table, Text};
use serde_json::Value;
use toml::Spanned;

use super::variables::{self, Variables};
use super::{
    Call, Hidden, HostName, Launch, OAuth, Pairs, Permissions, Principal, Snapshots, Target,
    Tokens, oauth, parse_duration, parse_jobs, target,
};
use crate::files::{Source, UsageError, check_format};
use crate::trace::Transport;

pub const DEFAULT_PATH: &str = "mcp-conform.toml";
const FORMAT: u32 = 1;
/// Added at the end of the file, these land in its last table.
const TOP_KEYS: &[&str] =
    &["suites", "baseline", "reset", "strict", "hosts", "jobs", "timeout", "startup_timeout"];
/// No process can do without these, even where a principal's settings mention them.
const ESSENTIAL_VARIABLES: &[&str] =
    &["PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "TEMP"];

type Result<T> = std::result::Result<T, UsageError>;

/// What the file says, with `${NAME}` expanded and paths made relative to the current folder.
#[derive(Default)]
pub struct Config {
    pub target: Option<Target>,
    pub tokens: Tokens,
    pub oauth: Option<OAuth>,
    pub principals: Vec<Principal>,
    pub permissions: Permissions,
    pub suites: Vec<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub reset: Option<Launch>,
    pub strict: bool,
    pub hosts: Vec<HostName>,
    pub jobs: Option<usize>,
    pub timeout: Option<Duration>,
    pub startup_timeout: Option<Duration>,
    pub snapshot: Snapshots,
}

impl Config {
    /// Without `with_server`, the variables that `[server]` names need not be set.
    pub fn load(
        path: Option<&Path>,
        with_server: bool,
        transport: Option<Transport>,
        variables: &mut Variables,
    ) -> Result<Self> {
        let Some((source, mut file)) = read(path)? else { return Ok(Self::default()) };
        let server = file.server.take().filter(|_| with_server);
        file.server =
            server.map(|it| http_table::on_transport(&source, it, transport)).transpose()?;
        Reader { source: &source, variables }.config(file)
    }
}

/// Only the `suites`, for which no credential need be set.
pub fn configured_suites(path: Option<&Path>) -> Result<Vec<PathBuf>> {
    let Some((source, file)) = read(path)? else { return Ok(Vec::new()) };
    Reader { source: &source, variables: &mut Variables::of_this_process() }.paths(&file.suites)
}

/// Only `strict` and the `baseline`, for which no credential need be set.
pub fn configured_verdicts(path: Option<&Path>) -> Result<(bool, Option<PathBuf>)> {
    let Some((source, file)) = read(path)? else { return Ok((false, None)) };
    let mut reader = Reader { source: &source, variables: &mut Variables::of_this_process() };
    Ok((file.strict, reader.paths(file.baseline.as_slice())?.pop()))
}

/// The file at `path`, or else the default one if there is one.
fn read(path: Option<&Path>) -> Result<Option<(Source, schema::File)>> {
    let default = Some(Path::new(DEFAULT_PATH)).filter(|path| path.exists());
    let Some(path) = path.or(default) else { return Ok(None) };
    let source = Source::read(path)?;
    if source.text.trim_start().starts_with('{') {
        return Err(UsageError::new(format!("{} is JSON, not TOML", path.display()))
            .hint("give the file of an editor or a desktop host as --from"));
    }
    check_format(path, &source.text, FORMAT)?;
    let file = source.toml(TOP_KEYS)?;
    Ok(Some((source, file)))
}

struct Reader<'a> {
    source: &'a Source,
    variables: &'a mut Variables,
}

impl Reader<'_> {
    fn config(&mut self, file: schema::File) -> Result<Config> {
        let schema::Allow { tools, prompts, fixtures, read_only } = file.allow;
        let (tools, prompts) = (self.names(&tools)?, self.names(&prompts)?);
        let calls = file.calls.into_iter().map(|call| self.call(call)).collect::<Result<_>>()?;
        Ok(Config {
            target: file.server.map(|server| self.target(&server)).transpose()?,
            tokens: self.tokens(&file.tokens)?,
            oauth: file.oauth.map(|table| self.oauth(&table)).transpose()?,
            principals: self.principals(&file.principals)?,
            permissions: Permissions {
                tools,
                prompts,
                fixtures,
                read_only,
                calls,
                ..Permissions::default()
            },
            suites: self.paths(&file.suites)?,
            baseline: file.baseline.map(|path| self.path(&path)).transpose()?,
            reset: file.reset.map(|command| self.reset(&command)).transpose()?,
            strict: file.strict,
            hosts: file.hosts,
            jobs: self.limit(file.jobs, parse_jobs)?,
            timeout: self.limit(file.timeout, parse_duration)?,
            startup_timeout: self.limit(file.startup_timeout, parse_duration)?,
            snapshot: Snapshots {
                dir: file.snapshot.dir.map(|path| self.path(&path)).transpose()?,
                read_only: file.snapshot.read_only,
                redact: self.names(&file.snapshot.redact)?,
            },
        })
    }

    fn target(&mut self, table: &Spanned<schema::Server>) -> Result<Target> {
        let server = table.get_ref();
        let launch = server.command.as_ref().map(|command| self.launch(command, server));
        let launch = launch.transpose()?;
        let url = server.url.as_ref().map(|url| {
            let text = self.text(url)?;
            self.at(url, target::url(&text, launch.is_some()))
        });
        let url = url.transpose()?;
        if launch.is_none() && url.is_none() {
            return self.at(table, Err(UsageError::new("[server] needs `command`, `url` or both")));
        }
        Ok(Target {
            launch,
            url,
            headers: self.headers(&server.headers)?,
            behind_gateway: server.behind_gateway,
            allows_any_origin: server.allows_any_origin,
            tokens: self.tokens(&server.tokens)?,
            oauth: None,
        })
    }

    fn launch(&mut self, command: &Spanned<Command>, server: &schema::Server) -> Result<Launch> {
        let cwd = match &server.cwd {
            Some(cwd) => self.path(cwd)?,
            None => self.source.folder().to_owned(),
        };
        let launch = self.words(command.get_ref(), &cwd).and_then(Launch::new);
        let mut launch = self.at(command, launch)?;
        launch.command.extend(self.texts(&server.args)?);
        launch.env.extend(self.pairs(&server.env)?);
        launch.cwd = Some(cwd).filter(|cwd| !cwd.as_os_str().is_empty());
        Ok(launch)
    }

    fn reset(&mut self, command: &Spanned<Command>) -> Result<Launch> {
        let mut launch = self.launch(command, &schema::Server::default())?;
        if launch.wants_folder() {
            let error = UsageError::new("`reset` runs before the server's {tmp} folder exists")
                .hint("fill that folder in the server's own command, before it starts the server");
            return self.at(command, Err(error));
        }
        launch.anchor().map(|()| launch)
    }

    /// A line is split first, so that a variable's spaces and quotes stay inside their word.
    fn words(&mut self, command: &Command, cwd: &Path) -> Result<Vec<String>> {
        let words = match command {
            Command::Line(line) => target::split(line, cwd)?,
            Command::Words(words) => words.iter().map(ToString::to_string).collect(),
        };
        let words = words.iter().map(|word| self.expand(word)).collect::<Result<Vec<_>>>()?;
        target::split_first(&words, cwd)
    }

    fn tokens(&mut self, tokens: &schema::Tokens) -> Result<Tokens> {
        let mut token = |token: &Text| {
            let text = self.text(token)?;
            self.at(token, target::set_header(&mut Pairs::new(), "Authorization", &text))?;
            Ok(text.trim().trim_start_matches("Bearer ").to_owned())
        };
        Ok(Tokens {
            weak: tokens.weak.as_ref().map(&mut token).transpose()?,
            wrong_audience: tokens.wrong_audience.as_ref().map(&mut token).transpose()?,
        })
    }

    fn oauth(&mut self, table: &Spanned<schema::OAuth>) -> Result<OAuth> {
        let written = table.get_ref();
        if written.client_secret.is_some() && written.client_id.is_none() {
            return self.at(table, Err(UsageError::new("`client_secret` needs a `client_id`")));
        }
        let mut read = |value: &Option<Text>, check: fn(String) -> Result<String>| {
            let Some(value) = value else { return Ok(None) };
            // CI systems set a secret that a job may not read to nothing.
            let checked = match self.text(value)?.trim() {
                "" => Err(UsageError::new("the value is empty")),
                text => check(text.to_owned()),
            };
            self.at(value, checked).map(Some)
        };
        Ok(OAuth {
            login: written.login,
            client_id: read(&written.client_id, Ok)?,
            client_secret: read(&written.client_secret, Ok)?,
            issuer: read(&written.issuer, oauth::issuer)?,
            redirect_uri: read(&written.redirect_uri, oauth::redirect_uri)?,
            scopes: oauth::scopes(&self.texts(&written.scopes)?),
        })
    }

    fn principals(
        &mut self,
        tables: &IndexMap<String, schema::Principal>,
    ) -> Result<Vec<Principal>> {
        let read = tables.iter().map(|(name, table)| self.principal(name, table));
        let read = read.collect::<Result<Vec<_>>>()?;
        let mut private: IndexSet<_> = read.iter().flat_map(|(_, own)| own.clone()).collect();
        private.retain(|name| !ESSENTIAL_VARIABLES.contains(&name.to_ascii_uppercase().as_str()));
        let principals = read.into_iter().map(|(principal, own)| Principal {
            withheld_env: private.difference(&own).cloned().collect(),
            ..principal
        });
        Ok(principals.collect())
    }

    /// The principal, and the variables that it reads or sets.
    fn principal(
        &mut self,
        name: &str,
        table: &schema::Principal,
    ) -> Result<(Principal, IndexSet<String>)> {
        let earlier = self.variables.expanded.len();
        let (env, headers) = (self.pairs(&table.env)?, self.headers(&table.headers)?);
        let oauth = table.oauth.as_ref().map(|table| self.oauth(table)).transpose()?;
        let read = self.variables.expanded[earlier..].iter().map(|(name, _)| name);
        let own = read.chain(env.keys()).cloned().collect();
        let hidden = Hidden {
            tools: self.texts(&table.hidden.tools)?,
            resources: self.texts(&table.hidden.resources)?,
            prompts: self.texts(&table.hidden.prompts)?,
        };
        Ok((
            Principal {
                name: name.to_owned(),
                env,
                headers,
                oauth,
                hidden,
                ..Principal::default()
            },
            own,
        ))
    }

    fn call(&mut self, call: schema::Call) -> Result<Call> {
        let tool = self.name(&call.tool)?;
        let arguments = call.arguments.into_iter().map(|(name, value)| {
            let json = self.json(value.get_ref());
            Ok((name, self.at(&value, json)?))
        });
        Ok(Call { tool, arguments: arguments.collect::<Result<_>>()? })
    }

    fn json(&mut self, value: &toml::Value) -> Result<Value> {
        match value {
            toml::Value::String(text) => self.expand(text).map(Value::from),
            toml::Value::Integer(number) => Ok(Value::from(*number)),
            toml::Value::Float(number) if number.is_finite() => Ok(Value::from(*number)),
            toml::Value::Float(_) => Err(UsageError::new("JSON has no `inf` or `nan`")),
            toml::Value::Boolean(switch) => Ok(Value::from(*switch)),
            toml::Value::Datetime(date) => Ok(Value::from(date.to_string())),
            toml::Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            toml::Value::Table(table) => {
                table.iter().map(|(key, value)| Ok((key, self.json(value)?))).collect()
            }
        }
    }

    fn headers(&mut self, table: &Table) -> Result<Pairs> {
        let mut headers = Pairs::new();
        for (name, value) in table {
            let text = self.text(value)?;
            self.at(value, target::set_header(&mut headers, name, &text))?;
        }
        Ok(headers)
    }

    fn pairs(&mut self, table: &Table) -> Result<Pairs> {
        table.iter().map(|(name, value)| Ok((name.clone(), self.text(value)?))).collect()
    }

    fn limit<T>(
        &mut self,
        value: Option<Text>,
        parse: fn(&str) -> std::result::Result<T, String>,
    ) -> Result<Option<T>> {
        let Some(value) = value else { return Ok(None) };
        let parsed = parse(&self.text(&value)?).map_err(UsageError::new);
        self.at(&value, parsed).map(Some)
    }

    fn paths(&mut self, values: &[Text]) -> Result<Vec<PathBuf>> {
        values.iter().map(|value| self.path(value)).collect()
    }

    fn path(&mut self, value: &Text) -> Result<PathBuf> {
        Ok(self.source.folder().join(self.text(value)?))
    }

    fn names(&self, values: &[Spanned<String>]) -> Result<Vec<String>> {
        values.iter().map(|value| self.name(value)).collect()
    }

    /// Takes no variable: its value would be a secret, and so masked in every snapshot and report.
    fn name(&self, value: &Spanned<String>) -> Result<String> {
        let refuse = |_: &str| {
            Err(UsageError::new("a variable cannot be used here")
                .hint("write the name itself, or `$${` for a literal `${`"))
        };
        self.at(value, variables::expand(value.get_ref(), refuse))
    }

    fn texts(&mut self, values: &[Text]) -> Result<Vec<String>> {
        values.iter().map(|value| self.text(value)).collect()
    }

    fn text(&mut self, value: &Text) -> Result<String> {
        let expanded = self.expand(&value.get_ref().to_string());
        self.at(value, expanded)
    }

    fn expand(&mut self, text: &str) -> Result<String> {
        variables::expand(text, |placeholder| self.variables.take(placeholder))
    }

    fn at<T>(&self, value: &Spanned<impl Sized>, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.source.place(value.span(), error))
    }
}
