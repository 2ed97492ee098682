//! `mcp-conform init`.

use std::path::{Component, Path, PathBuf, absolute};

use super::Exit;
use super::baseline::BaselineArgs;
use super::options::{self, Group, ServerArgs};
use super::progress::with_bar;
use crate::config::{DEFAULT_PATH, Options, Selection, Settings};
use crate::files::{UsageError, check_writable, write_all};
use crate::jobs::init::{self, Configuration, Paths};
use crate::outcome::Baseline;
use crate::outcome::text::join;
use crate::runner::{Plan, load_catalog};

const PATHS: Paths = Paths { suite: "mcp-conform-cases.yaml", baseline: Baseline::DEFAULT_PATH };

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    server: ServerArgs,
}

/// Here `--config` may name the file that is to be written.
struct NewConfig;

impl Group for NewConfig {
    fn fill(&self, options: &mut Options) {
        options.config.take_if(|path| !exists(path));
    }
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings = options::settings(&[&self.server, &NewConfig])?;
        let config = self.server.target.config.as_deref().unwrap_or(Path::new(DEFAULT_PATH));
        let suite = config.with_file_name(PATHS.suite);
        let baseline = settings.baseline.clone().filter(|_| exists(config));
        let baseline = baseline.unwrap_or_else(|| config.with_file_name(PATHS.baseline));
        let (kept, missing): (Vec<_>, Vec<_>) =
            [config, &suite, &baseline].into_iter().partition(|path| exists(path));
        if missing.is_empty() {
            return Err(UsageError::new(format!("{} exist already", names(&kept)))
                .hint("init overwrites nothing; remove those that it should write again"));
        }
        missing.iter().try_for_each(|path| check_writable(path))?;
        let plan = Plan::new(&Selection::default())?;
        // A baseline may name requirements of the user's own suites, of which ours may be missing.
        let also = settings.selection.also.iter().filter(|path| exists(path)).cloned().collect();
        let own_suites = Selection { also, ..Selection::default() };
        let output = self.server.output.prepare()?.with_baseline(
            &BaselineArgs::updating(!exists(&baseline)),
            Some(&baseline),
            load_catalog(&own_suites)?.requirements.keys(),
        )?;

        let (mut report, cases) = with_bar(|progress| init::run(&settings, &plan, progress));
        match cases.filter(|_| report.is_complete()) {
            Some(cases) => report.remarks.extend(write(&settings, config, (suite.clone(), cases))?),
            None => report.remarks.push("No file was written.".to_owned()),
        }
        if !kept.is_empty() {
            report.remarks.push(format!("Left as it was: {}.", names(&kept)));
        }
        output.finish(report, &settings)
    }
}

/// Writes those of the two files that do not exist, and tells the user what to do next.
fn write(
    settings: &Settings,
    config: &Path,
    suite: (PathBuf, String),
) -> Result<Vec<String>, UsageError> {
    let Configuration { text, variables } =
        Configuration::new(settings, &PATHS, working_folder(settings, config).as_deref());
    let is_new = !exists(config);
    let mut files = vec![(config.to_owned(), text), suite];
    files.retain(|(path, _)| !exists(path));
    write_all(&files, &[])?;
    let written: Vec<_> = files.iter().map(|(path, _)| path.as_path()).collect();
    let mut remarks =
        Vec::from_iter((!files.is_empty()).then(|| format!("Wrote {}.", names(&written))));
    if is_new && !variables.is_empty() {
        let (config, variables) = (config.display(), variables.join(", "));
        remarks.push(format!("{config} holds no secret. Before a run, set {variables}."));
    }
    if !is_new && (settings.selection.also.is_empty() || settings.baseline.is_none()) {
        let Paths { suite, baseline } = PATHS;
        remarks.push(format!(
            "A run uses the other files once {} starts with `suites = [{suite:?}]` and `baseline = {baseline:?}`.",
            config.display()
        ));
    }
    let option = match config == Path::new(DEFAULT_PATH) {
        true => String::new(),
        false => format!(" --config {}", shell_words::quote(&config.to_string_lossy())),
    };
    remarks.push(format!("No tool was run. Next: mcp-conform run --allow-read-only{option}"));
    Ok(remarks)
}

/// Where the server was started, if the configuration has to say so. Its own folder is the default.
/// Within the current folder it is relative, so that the file also works in another checkout.
fn working_folder(settings: &Settings, config: &Path) -> Option<PathBuf> {
    let given = settings.target.launch.as_ref()?.cwd.as_deref().unwrap_or(Path::new("."));
    let (here, folder) = (absolute(".").ok()?, absolute(given).ok()?);
    let config = absolute(config).ok()?;
    let (Ok(down), Some(Ok(up))) =
        (folder.strip_prefix(&here), config.parent().map(|it| it.strip_prefix(&here)))
    else {
        return Some(folder);
    };
    if up.components().any(|step| step == Component::ParentDir) {
        return Some(folder);
    }
    (up != down)
        .then(|| up.components().map(|_| Component::ParentDir).chain(down.components()).collect())
}

/// A link that leads nowhere counts too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn names(paths: &[&Path]) -> String {
    join(paths.iter().map(|path| path.display()), ", ")
}
