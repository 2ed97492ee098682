//! Requirements and cases, loaded from `suites/` and from users' files. `docs/cases.md` has the format.

mod case;
mod file;
mod need;
mod pattern;
mod requirement;
mod step;
mod template;

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;

pub use self::case::{Case, Opening};
pub use self::need::{Fact, Need};
pub use self::pattern::{Mismatch, Pattern};
pub use self::requirement::{Check, Requirement};
pub use self::step::{Action, Alternative, Body, Expectation, Message, Step, Then};
pub use self::template::{ABSENT, Variables};
use crate::config::{Selection, UsageError, read_text};

static SUITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/suites");

#[derive(Debug, Default)]
pub struct Catalog {
    pub requirements: IndexMap<String, Requirement>,
    pub cases: Vec<Case>,
}

impl Catalog {
    /// The built-in requirements, with the cases that `selection` asks for. Steps may name `routines`.
    pub fn load(selection: &Selection, routines: &[&str]) -> Result<Self, UsageError> {
        let mut files = Vec::new();
        for built_in in SUITES.files() {
            let text = built_in.contents_utf8().expect("suites are UTF-8");
            files.push(file::File::parse(&Path::new("suites").join(built_in.path()), text.into())?);
        }
        let mut own = &selection.also;
        if !selection.instead.is_empty() {
            files.iter_mut().for_each(file::File::drop_cases);
            own = &selection.instead;
        }
        for path in own {
            for path in case_files(path)? {
                files.push(file::File::parse(&path, read_text(&path)?.into())?);
            }
        }
        let mut catalog = Self::default();
        for file in &mut files {
            file.declare_requirements(&mut catalog)?;
        }
        for file in files {
            file.add_cases(&mut catalog, routines)?;
        }
        Ok(catalog)
    }

    /// The ids of all cases and requirements.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.cases.iter().map(|case| &case.id).chain(self.requirements.keys()).map(String::as_str)
    }

    /// The error for a glob that matches none of [`Self::ids`].
    pub fn no_match(&self, glob: &str) -> UsageError {
        let error = UsageError::new(format!("`{glob}` matches no case and no requirement"));
        error.hint("`mcp-conform explain` lists them").suggesting(glob, self.ids())
    }

    /// The cases that expect or provoke the requirement `id`.
    pub fn cases_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Case> {
        self.cases.iter().filter(move |case| case.requirements().any(|own| own == id))
    }
}

/// `path` itself, or the YAML files below it in order of name.
fn case_files(path: &Path) -> Result<Vec<PathBuf>, UsageError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry =
            entry.map_err(|cause| UsageError::new(format!("cannot read the suite: {cause}")))?;
        let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && (extension == "yaml" || extension == "yml") {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        return Err(UsageError::new(format!("{} holds no .yaml or .yml file", path.display())));
    }
    Ok(found)
}
