//! Finds a server in the configuration of an editor or a desktop host.

mod entry;

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::Target;
use super::variables::Variables;
use crate::files::{Source, UsageError};

/// Where hosts keep their servers. People mix these up, so any file may use any.
const ROOTS: &[&str] = &["/mcpServers", "/servers", "/mcp_servers", "/mcp/servers"];

type Servers<'a> = IndexMap<&'a str, &'a Value>;

/// The server called `name` in the file, or the only one that is enabled.
pub fn load(
    path: &Path,
    name: Option<&str>,
    variables: &mut Variables,
) -> Result<Target, UsageError> {
    let source = Source::read(path)?;
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let document: Value = if is_toml { source.toml(&[])? } else { source.json()? };
    if is_toml && document.get("server").is_some() {
        return Err(UsageError::new(format!("{} is not a host's file", path.display()))
            .hint("give mcp-conform's own configuration as --config"));
    }
    let servers = servers(&document);
    let name = choose(&servers, name, path)?;
    entry::read(&source, &document, name, servers[name], variables)
}

fn servers(document: &Value) -> Servers<'_> {
    // Claude Code's own file has a section for each project.
    let here = std::env::current_dir().unwrap_or_default();
    let project = &document["projects"][here.to_string_lossy().as_ref()];
    let roots = [document, project]
        .into_iter()
        .flat_map(|section| ROOTS.iter().filter_map(|root| section.pointer(root)));
    let mut servers: Servers = roots.flat_map(tables).collect();
    if servers.is_empty() {
        // A plug-in's file, or an excerpt from a README, has no root key.
        let is_server = |entry: &Value| entry.get("command").or(entry.get("url")).is_some();
        servers.extend(tables(document).filter(|(_, entry)| is_server(entry)));
    }
    servers
}

fn tables(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = value.as_object().into_iter().flatten();
    members.filter(|(_, member)| member.is_object()).map(|(name, member)| (name.as_str(), member))
}

fn choose<'a>(
    servers: &Servers<'a>,
    name: Option<&str>,
    path: &Path,
) -> Result<&'a str, UsageError> {
    let path = path.display();
    if servers.is_empty() {
        return Err(UsageError::new(format!("{path} lists no servers"))
            .hint("they belong under `mcpServers`, `servers` or `mcp_servers`"));
    }
    let is_disabled = |entry: &Value| entry["disabled"] == true || entry["enabled"] == false;
    let wanted = servers.iter().filter(|(other, entry)| match name {
        Some(name) => name == **other,
        None => !is_disabled(entry),
    });
    let problem = match (wanted.map(|(name, _)| *name).collect::<Vec<_>>().as_slice(), name) {
        ([only], _) => return Ok(only),
        (_, Some(name)) => format!("{path} has no server called `{name}`"),
        ([], None) => format!("every server in {path} is disabled"),
        (_, None) => format!("{path} lists several servers"),
    };
    let names = servers.iter().map(|(name, entry)| {
        format!("{}{}", name.escape_debug(), if is_disabled(entry) { " (disabled)" } else { "" })
    });
    let names = names.collect::<Vec<_>>().join(", ");
    Err(UsageError::new(problem).hint(format!("choose one with --server: {names}")))
}
