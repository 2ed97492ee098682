//! What the name and the place of a host's file tell.

use std::env::home_dir;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::protocol::json;

/// The folders in which hosts keep a project's settings.
const HOST_FOLDERS: &[&str] = &[".vscode", ".cursor", ".codex", ".gemini", ".zed", ".devcontainer"];

/// How a host writes a variable, besides `${NAME}`.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Common,
    /// `$NAME`
    Gemini,
    /// `{env:NAME}` and `{file:PATH}`
    Opencode,
}

pub struct Project {
    /// The folder that holds the file.
    pub file_folder: PathBuf,
    /// The folder of the project that the file belongs to, unless it is a user's own.
    pub root: Option<PathBuf>,
    /// The folders of a VS Code workspace, by name.
    pub named_folders: Vec<(String, PathBuf)>,
    /// The folder of the Claude Code plug-in that the file is part of.
    pub plugin: Option<PathBuf>,
    pub syntax: Syntax,
}

impl Project {
    pub fn of(path: &Path, document: &Value, entry: &Value) -> Self {
        let path = std::path::absolute(path).unwrap_or_default();
        let folder = path.parent().unwrap_or(&path);
        let named_folders = workspace_folders(folder, document);
        let root = if let Some((_, first)) = named_folders.first() {
            Some(first.as_path())
        } else if path.ends_with(".mcp.json") || path.ends_with(".devcontainer.json") {
            Some(folder)
        } else {
            // A project may have several dev containers, each in a folder of its own.
            let depth = if path.ends_with("devcontainer.json") { 2 } else { 1 };
            let is_hosts = |it: &&Path| HOST_FOLDERS.iter().any(|host| it.ends_with(host));
            let above = folder.ancestors().take(depth).find(is_hosts).and_then(Path::parent);
            above.filter(|above| Some(*above) != home_dir().as_deref())
        };
        let plugin = folder.ancestors().find(|folder| folder.join(".claude-plugin").is_dir());
        let is_opencodes = json::items(&entry["command"]).iter().any(Value::is_string)
            || entry["type"] == "remote";
        let syntax = if folder.ends_with(".gemini") || folder.ends_with("gemini-cli") {
            Syntax::Gemini
        } else if is_opencodes {
            Syntax::Opencode
        } else {
            Syntax::Common
        };
        Self {
            file_folder: folder.to_owned(),
            root: root.map(Path::to_owned),
            plugin: plugin.map(Path::to_owned),
            named_folders,
            syntax,
        }
    }

    /// What the host would have open.
    pub fn workspace(&self) -> PathBuf {
        self.root.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }
}

fn workspace_folders(base: &Path, document: &Value) -> Vec<(String, PathBuf)> {
    let named = |folder: &Value| {
        let path: PathBuf = base.join(folder["path"].as_str()?).components().collect();
        let name = folder["name"].as_str().or(path.file_name().and_then(|name| name.to_str()));
        Some((name.unwrap_or_default().to_owned(), path))
    };
    json::items(&document["folders"]).iter().filter_map(named).collect()
}

/// `text` with the home folder in place of a leading `~`.
pub fn with_home(text: &str) -> String {
    let rest = text.strip_prefix('~');
    let rest = rest.filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator));
    rest.zip(home_dir()).map_or(text.to_owned(), |(rest, home)| format!("{}{rest}", home.display()))
}
