//! The end of every command: the baseline, the report files, the terminal and the exit status.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::slice;

use super::Exit;
use super::baseline::{BaselineArgs, BaselineFile};
use super::options::VerdictArgs;
use super::write::{print, write_whole};
use crate::catalog::Catalog;
use crate::config::{Secrets, Settings};
use crate::files::{UsageError, check_writable};
use crate::outcome::Report;
use crate::report::{Format, terminal};
use crate::signals;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write a report: .json, .xml (JUnit), .sarif, .md or .html, or - for JSON on standard output; repeatable
    #[arg(long = "report", value_name = "FILE")]
    reports: Vec<PathBuf>,
    /// Show every verdict and note, with its evidence
    #[arg(short, long)]
    verbose: bool,
}

/// The options of a command whose findings a baseline can excuse.
#[derive(clap::Args)]
pub struct FindingArgs {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    pub verdicts: VerdictArgs,
    #[command(flatten)]
    pub baseline: BaselineArgs,
}

impl FindingArgs {
    /// Checks the report files, and reads the baseline at `path`.
    pub fn prepare(&self, path: Option<&Path>, catalog: &Catalog) -> Result<Output, UsageError> {
        self.output.prepare()?.with_baseline(&self.baseline, path, catalog.requirements.keys())
    }
}

/// Where a report will go, checked before the job starts.
pub struct Output {
    files: Vec<(PathBuf, Format)>,
    /// Whether standard output is for the JSON report, so that the text goes to standard error.
    prints_json: bool,
    verbose: bool,
    baseline: Option<BaselineFile>,
}

impl OutputArgs {
    /// Refuses a report that could not be written, while no time has been spent on it.
    pub fn prepare(&self) -> Result<Output, UsageError> {
        let (dashes, files): (Vec<_>, Vec<_>) =
            self.reports.iter().partition(|path| path.as_os_str() == "-");
        let files = files.into_iter().map(|path| {
            let format = Format::of(path).ok_or_else(|| {
                UsageError::new(format!("cannot tell the format of the report {}", path.display()))
                    .hint(format!(
                        "end its name with {}, or give - for JSON on standard output",
                        Format::CHOICES
                    ))
            })?;
            Ok((path.clone(), format))
        });
        let files = files.collect::<Result<Vec<_>, _>>()?;
        files.iter().try_for_each(|(path, _)| check_writable(path))?;
        Ok(Output { files, prints_json: !dashes.is_empty(), verbose: self.verbose, baseline: None })
    }
}

impl Output {
    /// Reads the baseline, if there is one. `ids` are those of all requirements, selected or not.
    pub fn with_baseline(
        self,
        args: &BaselineArgs,
        path: Option<&Path>,
        ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, UsageError> {
        Ok(Self { baseline: args.read(path, ids)?, ..self })
    }

    /// Applies `--strict` and the baseline, masks secrets, writes the files and prints.
    pub fn finish(self, report: Report, settings: &Settings) -> Result<Exit, UsageError> {
        self.finish_with(Report { strict: settings.strict, ..report }, &settings.secrets)
    }

    /// Like [`Self::finish`], for a report that already says whether it is strict.
    pub fn finish_with(
        mut self,
        mut report: Report,
        secrets: &Secrets,
    ) -> Result<Exit, UsageError> {
        signals::exit_on_signal();
        let settled = self.settle(&mut report, secrets);
        settled.and(self.publish(slice::from_ref(&report)))?;
        Ok(report.status().into())
    }

    /// The report is fit to publish afterwards, even if the baseline could not be written.
    fn settle(&mut self, report: &mut Report, secrets: &Secrets) -> Result<(), UsageError> {
        report.remarks.extend(misplaced_option());
        let updated = self.baseline.as_mut().map_or(Ok(()), |file| file.update(report));
        self.excuse_and_mask(report, secrets);
        updated
    }

    fn excuse_and_mask(&self, report: &mut Report, secrets: &Secrets) {
        self.baseline.iter().for_each(|file| file.known.apply(report));
        report.mask(secrets);
    }

    /// Writes the files while the job goes on.
    pub fn write_interim(&self, mut report: Report, secrets: &Secrets) -> Result<(), UsageError> {
        self.excuse_and_mask(&mut report, secrets);
        self.write_files(slice::from_ref(&report))
    }

    /// One file that cannot be written does not cost the others.
    fn write_files(&self, reports: &[Report]) -> Result<(), UsageError> {
        let written =
            self.files.iter().map(|(path, format)| write_whole(path, &format.render(reports)));
        written.fold(Ok(()), Result::and)
    }

    /// Writes the files and prints.
    pub fn publish(&self, reports: &[Report]) -> Result<(), UsageError> {
        let (written, text) = (self.write_files(reports), terminal::render(reports, self.verbose));
        if !self.prints_json {
            return written.and(print(&text));
        }
        // There is nowhere left to report a failure to write to standard error.
        anstream::stderr().lock().write_all(text.as_bytes()).ok();
        written.and(print(&Format::Json.render(reports)))
    }
}

/// Tells of an option that a server is unlikely to take, and that was typed after its command.
fn misplaced_option() -> Option<String> {
    const OURS: &str = "--report --only --skip --suite --revision --allow-tool --allow-read-only --allow-prompt \
                        --fixtures --baseline --update-baseline --update --breaking-only --trace --clean-env";
    let option = std::env::args_os().skip_while(|word| word != "--").find_map(|word| {
        let name = word.to_str()?.split('=').next()?;
        OURS.split(' ').find(|ours| *ours == name)
    })?;
    Some(format!("{option} went to the server. The options of mcp-conform go before `--`."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Options;
    use crate::outcome::samples::{judged, run};
    use crate::outcome::{Conclusion, Problem, Verdict};

    fn settle(
        path: &Path,
        update_baseline: bool,
        mut report: Report,
    ) -> Result<Report, UsageError> {
        let settings = Settings::resolve(Options {
            command: vec!["server".into(), "--token=hunter2-hunter2".into()],
            ..Options::default()
        })?;
        let output = OutputArgs { reports: Vec::new(), verbose: false }.prepare()?;
        let args = BaselineArgs::updating(update_baseline);
        output
            .with_baseline(&args, Some(path), ["a.old", "a.new"])?
            .settle(&mut report, &settings.secrets)?;
        Ok(report)
    }

    #[test]
    fn a_baseline_takes_a_run_from_red_to_green_and_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ci/known.toml");
        let report = |new| run([judged("a.old", Verdict::Fail), judged("a.new", new)]);
        let conclusion = |update, new| settle(&path, update, report(new)).map(|it| it.status());

        let missing = conclusion(false, Verdict::Pass).unwrap_err().to_string();
        assert!(missing.contains("--update-baseline"), "{missing}");
        assert_eq!(conclusion(true, Verdict::Pass).unwrap(), Conclusion::Passed);
        assert_eq!(conclusion(false, Verdict::Pass).unwrap(), Conclusion::Passed);
        assert_eq!(conclusion(false, Verdict::Fail).unwrap(), Conclusion::Failed);
    }

    #[test]
    fn a_server_that_did_not_start_writes_no_baseline_and_leaks_no_secret() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("known.toml");
        let problem = Problem { message: "bad token hunter2-hunter2".into(), ..Problem::default() };
        let report = settle(&path, true, Report { problem: Some(problem), ..run([]) }).unwrap();
        assert_eq!(report.problem.unwrap().message, "bad token REDACTED");
        assert!(!path.exists());
    }
}
