//! Turns one entry of a host's configuration into a target.

use std::borrow::Cow;
use std::env::home_dir;
use std::path::{MAIN_SEPARATOR_STR, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use super::project::{Project, Syntax, with_home};
use super::{env_file, inputs};
use crate::config::variables::{self, Variables};
use crate::config::{Launch, Pairs, Target, target};
use crate::files::{Scalar, Source, UsageError, misread, read_text};

type Result<T> = std::result::Result<T, UsageError>;

const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";

type Env = IndexMap<String, Option<Scalar>>;

/// The keys of every host that say how to reach a server; the others are ignored.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    transport: Option<String>,
    #[serde(alias = "cmd")]
    command: Option<Command>,
    args: Option<Vec<Scalar>>,
    #[serde(alias = "envs", alias = "environment")]
    env: Option<Env>,
    #[serde(rename = "envFile")]
    env_file: Option<String>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl", alias = "uri")]
    url: Option<String>,
    #[serde(alias = "http_headers")]
    headers: Option<IndexMap<String, Scalar>>,
    /// Headers, each with the variable that holds its value.
    env_http_headers: Pairs,
    bearer_token_env_var: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or an array as the command")]
enum Command {
    Line(String),
    Words(Vec<Scalar>),
    /// In Zed's older files.
    Table {
        path: String,
        args: Option<Vec<Scalar>>,
        env: Option<Env>,
    },
}

/// Reads `entry`, which is the server called `name` in `document`.
pub fn read(
    source: &Source,
    document: &Value,
    name: &str,
    entry: &Value,
    variables: &mut Variables,
) -> Result<Target> {
    let project = Project::of(&source.path, document, entry);
    let mut reader = Reader { project, document, variables };
    let entry = Entry::deserialize(entry).map_err(|error| misread(&error.to_string(), &[]));
    entry.and_then(|entry| reader.target(entry)).map_err(|error| {
        // As a key in JSON, TOML and YAML.
        let keys = [("\"", "\":"), (".", "]"), ("\"", "\""), (" ", ":")];
        let start =
            keys.iter().find_map(|(open, close)| source.text.find(&[open, name, close].concat()));
        source.place(start.map_or(0..0, |start| start + 1..start + 1 + name.len()), error)
    })
}

struct Reader<'a> {
    project: Project,
    document: &'a Value,
    variables: &'a mut Variables,
}

impl Reader<'_> {
    fn target(&mut self, entry: Entry) -> Result<Target> {
        let transport = entry.transport.as_deref().unwrap_or("stdio");
        match (&entry.command, &entry.url) {
            (_, Some(_)) if transport == "sse" => {
                Err(UsageError::new("this server uses HTTP+SSE, which cannot be tested")
                    .hint("if it also serves Streamable HTTP, give that address as --url"))
            }
            (Some(command), url) if url.is_none() || transport == "stdio" => {
                Ok(Target { launch: Some(self.launch(command, &entry)?), ..Target::default() })
            }
            (_, Some(url)) => Ok(Target {
                url: Some(target::url(&self.expand(url)?, false)?),
                headers: self.headers(&entry)?,
                ..Target::default()
            }),
            _ => Err(UsageError::new("this server has neither `command` nor `url`")),
        }
    }

    fn launch(&mut self, command: &Command, entry: &Entry) -> Result<Launch> {
        let cwd = entry.cwd.as_ref().map(|cwd| self.path(cwd)).transpose()?;
        let cwd = cwd.or_else(|| self.project.root.clone());
        let (program, own_args, own_env) = match command {
            Command::Line(line) => (line.clone(), &[][..], None),
            Command::Words(words) => match words.split_first() {
                Some((program, args)) => (program.to_string(), args, None),
                None => (String::new(), &[][..], None),
            },
            Command::Table { path, args, env } => {
                (path.clone(), args.as_deref().unwrap_or_default(), env.as_ref())
            }
        };
        let words = self.words(&program, cwd.clone().unwrap_or_default())?;
        let mut launch = Launch { cwd, ..Launch::new(words)? };
        if let Some(plugin) = &self.project.plugin
            && self.variables.get(PLUGIN_ROOT).is_none()
        {
            launch.env.insert(PLUGIN_ROOT.to_owned(), plugin.display().to_string());
        }
        if let Some(file) = &entry.env_file {
            launch.env.extend(env_file::read(&self.path(file)?)?);
        }
        for (name, value) in own_env.into_iter().chain(&entry.env).flatten() {
            if let Some(value) = value {
                launch.env.insert(name.clone(), self.expand(value)?);
            }
        }
        for argument in own_args.iter().chain(entry.args.iter().flatten()) {
            launch.command.push(with_home(&self.argument(argument, &launch.env)?));
        }
        Ok(launch)
    }

    /// A program, or a whole command line, that starts in `folder`.
    fn words(&mut self, command: &str, folder: PathBuf) -> Result<Vec<String>> {
        let command = self.expand(command)?;
        let program = with_home(&command);
        if folder.join(&program).is_file() {
            return Ok(vec![program]);
        }
        Ok(target::split(&command, &folder)?.iter().map(|word| with_home(word)).collect())
    }

    /// A variable that only the entry sets is left for the command to expand, as `mcp-remote` does.
    fn argument(&mut self, text: &Scalar, env: &Pairs) -> Result<String> {
        variables::expand(&self.in_common_syntax(&text.to_string()), |name| {
            match self.look_up(name) {
                Err(_) if env.contains_key(name) => Ok(format!("${{{name}}}")),
                value => value,
            }
        })
    }

    fn headers(&mut self, entry: &Entry) -> Result<Pairs> {
        let mut headers = Pairs::new();
        for (name, value) in entry.headers.iter().flatten() {
            target::set_header(&mut headers, name, &self.header(value, entry)?)?;
        }
        for (name, variable) in &entry.env_http_headers {
            if self.variables.get(variable).is_some_and(|value| !value.trim().is_empty()) {
                target::set_header(&mut headers, name, &self.variables.take(variable)?)?;
            }
        }
        if let Some(variable) = &entry.bearer_token_env_var {
            let token = self.variables.take(variable);
            let token = token.map_err(|error| error.hint("set it to the server's bearer token"))?;
            target::set_header(&mut headers, "Authorization", &format!("Bearer {token}"))?;
        }
        Ok(headers)
    }

    /// Goose takes a header's variables from the entry too.
    fn header(&mut self, text: &Scalar, entry: &Entry) -> Result<String> {
        variables::expand(&self.in_common_syntax(&text.to_string()), |name| {
            self.look_up(name).or_else(|error| {
                let own = entry.env.as_ref().and_then(|env| env.get(name)?.as_ref());
                let value = self.expand(own.ok_or(error)?)?;
                Ok(self.variables.record(name, value))
            })
        })
    }

    fn path(&mut self, text: &str) -> Result<PathBuf> {
        Ok(self.project.workspace().join(with_home(&self.expand(text)?)))
    }

    fn expand(&mut self, text: impl ToString) -> Result<String> {
        variables::expand(&self.in_common_syntax(&text.to_string()), |name| self.look_up(name))
    }

    /// `text` with the host's own kinds of placeholder written as `${...}`.
    fn in_common_syntax<'t>(&self, text: &'t str) -> Cow<'t, str> {
        static GEMINI: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$([[:word:]]+)").expect("a valid pattern"));
        static OPENCODE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$?(\{(?:env|file):)").expect("a valid pattern"));
        match self.project.syntax {
            Syntax::Common => text.into(),
            // It leaves the name of a variable that is not set as it is.
            Syntax::Gemini => GEMINI.replace_all(text, |found: &Captures| {
                let set = self.variables.get(&found[1]);
                set.map_or(found[0].to_owned(), |_| format!("${{{}}}", &found[1]))
            }),
            Syntax::Opencode => OPENCODE.replace_all(text, "$$$1"),
        }
    }

    fn look_up(&mut self, placeholder: &str) -> Result<String> {
        let (project, workspace) = (&self.project, self.project.workspace());
        let (name, rest) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let named = project.named_folders.iter().find(|(name, _)| name == rest);
        let is_unset = self.variables.get(name).is_none();
        let path = match (name, named) {
            ("workspaceFolder", Some((_, folder))) if !rest.is_empty() => folder.clone(),
            (PLUGIN_ROOT, _) if is_unset => {
                project.plugin.as_ref().unwrap_or(&project.file_folder).clone()
            }
            ("CLAUDE_PROJECT_DIR", _) if is_unset => workspace,
            _ if !rest.is_empty() => return self.variable(placeholder),
            ("workspaceFolder" | "workspaceRoot", _) => workspace,
            ("localWorkspaceFolder" | "containerWorkspaceFolder", _) => workspace,
            ("workspaceFolderBasename", _) => workspace.file_name().unwrap_or_default().into(),
            ("userHome", _) => home_dir().unwrap_or_default(),
            ("pathSeparator" | "/", _) => MAIN_SEPARATOR_STR.into(),
            _ => return self.variable(placeholder),
        };
        Ok(path.display().to_string())
    }

    fn variable(&mut self, placeholder: &str) -> Result<String> {
        match placeholder.split_once(':') {
            Some(("env", name)) => self.variables.take(name),
            // In a dev container's file, a default follows a plain colon.
            Some(("localEnv" | "containerEnv", name)) => {
                self.variables.take(&name.replacen(':', ":-", 1))
            }
            Some(("input", id)) => self.input(id),
            Some(("file", path)) if self.project.syntax == Syntax::Opencode => {
                let text = read_text(self.project.file_folder.join(with_home(path)))?;
                Ok(self.variables.record(path, text.trim().to_owned()))
            }
            Some((kind, rest)) if !rest.starts_with('-') => {
                Err(UsageError::new(format!("only the editor can expand ${{{kind}:{rest}}}")))
            }
            _ => self.variables.take(placeholder),
        }
    }

    /// Nobody is there to ask, so the input `api-key` comes from `API_KEY` or from its default.
    fn input(&mut self, id: &str) -> Result<String> {
        let name = id.to_ascii_uppercase().replace(|letter: char| !letter.is_alphanumeric(), "_");
        let input = inputs(self.document).find(|input| input["id"] == id);
        let default = input.and_then(|input| input["default"].as_str());
        let placeholder = default.map_or(name.clone(), |default| format!("{name}:-{default}"));
        self.variables.take(&placeholder).map_err(|_| {
            UsageError::new(format!("the editor would ask for ${{input:{id}}}"))
                .hint(format!("put the answer in the environment variable {name}"))
        })
    }
}
