//! Turns one entry of a host's configuration into a target.

use std::env::home_dir;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::config::variables::{self, Variables};
use crate::config::{Launch, Pairs, Target, target};
use crate::files::{Scalar, Source, UsageError, misread, read_text};
use crate::protocol::json;

type Result<T> = std::result::Result<T, UsageError>;

/// The keys of every host that say how to reach a server; the others are ignored.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    transport: Option<String>,
    command: Option<String>,
    args: Option<Vec<Scalar>>,
    env: Option<IndexMap<String, Option<Scalar>>>,
    #[serde(rename = "envFile")]
    env_file: Option<String>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    #[serde(alias = "http_headers")]
    headers: Option<IndexMap<String, Scalar>>,
    /// Headers, each with the variable that holds its value.
    env_http_headers: Pairs,
    bearer_token_env_var: Option<String>,
}

/// Reads `entry`, which is the server called `name` in `document`.
pub fn read(
    source: &Source,
    document: &Value,
    name: &str,
    entry: &Value,
    variables: &mut Variables,
) -> Result<Target> {
    let mut reader =
        Reader { project: project(&source.path), inputs: &document["inputs"], variables };
    let entry = Entry::deserialize(entry).map_err(|error| misread(&error.to_string(), &[]));
    entry.and_then(|entry| reader.target(entry)).map_err(|error| {
        let keys = [format!("\"{name}\":"), format!(".{name}]"), format!("\"{name}\"")];
        let span = keys
            .iter()
            .find_map(|key| source.text.find(key).map(|start| start + 1..start + 1 + name.len()));
        source.place(span.unwrap_or_default(), error)
    })
}

/// The folder of the project that the file belongs to, unless it is a user's own.
fn project(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let folder = path.parent()?;
    if path.ends_with(".mcp.json") {
        return Some(folder.to_owned());
    }
    let is_hosts = [".vscode", ".cursor", ".codex"].iter().any(|host| folder.ends_with(host));
    let above = folder.parent().filter(|above| is_hosts && Some(*above) != home_dir().as_deref());
    above.map(Path::to_owned)
}

struct Reader<'a> {
    project: Option<PathBuf>,
    /// What VS Code would ask its user for.
    inputs: &'a Value,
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

    fn launch(&mut self, command: &str, entry: &Entry) -> Result<Launch> {
        let cwd = entry.cwd.as_ref().map(|cwd| self.path(cwd)).transpose()?;
        let cwd = cwd.or_else(|| self.project.clone());
        let folder = cwd.clone().unwrap_or_default();
        let mut launch =
            Launch { cwd, ..Launch::new(target::split(&self.expand(command)?, &folder)?)? };
        if let Some(file) = &entry.env_file {
            launch.env.extend(read_env_file(&self.path(file)?)?);
        }
        for (name, value) in entry.env.iter().flatten() {
            if let Some(value) = value {
                launch.env.insert(name.clone(), self.expand(value)?);
            }
        }
        for argument in entry.args.iter().flatten() {
            launch.command.push(self.argument(argument, &launch.env)?);
        }
        Ok(launch)
    }

    /// A variable that only the entry sets is left for the command to expand, as `mcp-remote` does.
    fn argument(&mut self, text: &Scalar, env: &Pairs) -> Result<String> {
        variables::expand(&text.to_string(), |name| match self.look_up(name) {
            Err(_) if env.contains_key(name) => Ok(format!("${{{name}}}")),
            value => value,
        })
    }

    fn headers(&mut self, entry: &Entry) -> Result<Pairs> {
        let mut headers = Pairs::new();
        for (name, value) in entry.headers.iter().flatten() {
            target::set_header(&mut headers, name, &self.expand(value)?)?;
        }
        for (name, variable) in &entry.env_http_headers {
            target::set_header(&mut headers, name, &self.variables.take(variable)?)?;
        }
        if let Some(variable) = &entry.bearer_token_env_var {
            let bearer = format!("Bearer {}", self.variables.take(variable)?);
            target::set_header(&mut headers, "Authorization", &bearer)?;
        }
        Ok(headers)
    }

    fn path(&mut self, text: &str) -> Result<PathBuf> {
        Ok(self.workspace().join(self.expand(text)?))
    }

    fn workspace(&self) -> PathBuf {
        self.project.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    fn expand(&mut self, text: impl ToString) -> Result<String> {
        variables::expand(&text.to_string(), |placeholder| self.look_up(placeholder))
    }

    fn look_up(&mut self, placeholder: &str) -> Result<String> {
        let path = match placeholder {
            "workspaceFolder" | "workspaceRoot" => self.workspace(),
            "workspaceFolderBasename" => self.workspace().file_name().unwrap_or_default().into(),
            "userHome" => home_dir().unwrap_or_default(),
            "pathSeparator" | "/" => MAIN_SEPARATOR_STR.into(),
            _ => return self.variable(placeholder),
        };
        Ok(path.display().to_string())
    }

    fn variable(&mut self, placeholder: &str) -> Result<String> {
        match placeholder.split_once(':') {
            Some(("env", name)) => self.variables.take(name),
            Some(("input", id)) => self.input(id),
            Some((kind, rest)) if !rest.starts_with('-') => {
                Err(UsageError::new(format!("only the editor can expand ${{{kind}:{rest}}}")))
            }
            _ => self.variables.take(placeholder),
        }
    }

    /// Nobody is there to ask, so the input `api-key` comes from `API_KEY` or from its default.
    fn input(&mut self, id: &str) -> Result<String> {
        let name = id.to_ascii_uppercase().replace(|letter: char| !letter.is_alphanumeric(), "_");
        let input = json::items(self.inputs).iter().find(|input| input["id"] == id);
        let default = input.and_then(|input| input["default"].as_str());
        let placeholder = default.map_or(name.clone(), |default| format!("{name}:-{default}"));
        self.variables.take(&placeholder).map_err(|_| {
            UsageError::new(format!("the editor would ask for ${{input:{id}}}"))
                .hint(format!("put the answer in the environment variable {name}"))
        })
    }
}

fn read_env_file(path: &Path) -> Result<Pairs> {
    let text = read_text(path)?;
    let pairs: dotenvy::Result<Pairs> = dotenvy::from_read_iter(text.as_bytes()).collect();
    // The parser's own message would quote the line.
    pairs.map_err(|_| UsageError::new(format!("a line of {} is not NAME=value", path.display())))
}
