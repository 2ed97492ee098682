//! One YAML file of requirements and cases, and every mistake that it can hold.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_saphyr::{Location, Spanned};

use super::step::one_or_many;
use super::template::{BUILT_IN, references};
use super::{Action, Case, Catalog, Check, Need, Opening, Requirement, Step, Then, pattern};
use crate::config::UsageError;
use crate::outcome::Level;
use crate::protocol::Revision;

const FORMAT: u32 = 1;

pub struct File {
    source: Source,
    items: Vec<Spanned<Item>>,
}

struct Source {
    path: PathBuf,
    text: Cow<'static, str>,
}

/// A `format`, a `requirement` or a `case`; one struct, so that its keys may come in any order.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    format: Option<Format>,
    requirement: Option<String>,
    case: Option<String>,
    #[serde(default)]
    about: String,
    era: Option<Era>,
    since: Option<Revision>,
    until: Option<Revision>,
    #[serde(default, deserialize_with = "one_or_many")]
    needs: Vec<Need>,

    level: Option<Level>,
    fix: Option<String>,
    spec: Option<String>,
    legacy_spec: Option<String>,
    check: Option<CheckedBy>,
    unchecked: Option<String>,
    enable: Option<String>,
    ruling: Option<String>,

    #[serde(default, deserialize_with = "one_or_many")]
    opening: Vec<Opening>,
    #[serde(default, deserialize_with = "one_or_many")]
    covers: Vec<String>,
    #[serde(default)]
    spoils: bool,
    #[serde(default)]
    steps: Vec<Spanned<Step>>,
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct Format;

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(format: u32) -> Result<Self, String> {
        let unknown =
            || format!("this mcp-conform reads format {FORMAT}, not {format}; upgrade it");
        (format == FORMAT).then_some(Self).ok_or_else(unknown)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Era {
    Modern,
    Legacy,
    #[serde(alias = "any")]
    Both,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum CheckedBy {
    Watcher,
    Advisory,
}

impl File {
    pub fn parse(path: &Path, text: Cow<'static, str>) -> Result<Self, UsageError> {
        let source = Source { path: path.to_owned(), text };
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
        let items: Vec<Spanned<Item>> = serde_saphyr::from_str_with_options(&source.text, options)
            .map_err(|flaw| {
                source
                    .error(flaw.location().unwrap_or(Location::UNKNOWN), without_place(&flaw))
                    .noting_slips()
            })?;
        for item in &items {
            item.value.check_kind().map_err(|flaw| source.error(item.referenced, flaw))?;
        }
        Ok(Self { source, items })
    }

    pub fn drop_cases(&mut self) {
        self.items.retain(|item| item.value.case.is_none());
    }

    pub fn declare_requirements(&mut self, catalog: &mut Catalog) -> Result<(), UsageError> {
        for item in self.items.extract_if(.., |item| item.value.requirement.is_some()) {
            let requirement = item.value.into_requirement();
            if let Some(first) = catalog.requirements.insert(requirement.id.clone(), requirement) {
                let flaw = format!("the requirement `{}` is already declared", first.id);
                return Err(self.source.error(item.referenced, flaw));
            }
        }
        Ok(())
    }

    pub fn add_cases(self, catalog: &mut Catalog, routines: &[&str]) -> Result<(), UsageError> {
        let source = &self.source;
        for Spanned { value: item, referenced: place, .. } in self.items {
            let Some(id) = &item.case else { continue };
            if catalog.cases.iter().any(|case| case.id == *id) {
                return Err(source.error(place, format!("the case `{id}` is already defined")));
            }
            for covered in &item.covers {
                source.check_requirement(covered, place, catalog)?;
            }
            let mut scope = Scope {
                source,
                catalog,
                routines,
                variables: BUILT_IN.to_vec(),
                labels: HashSet::new(),
            };
            item.steps.iter().try_for_each(|step| scope.check(&step.value, step.referenced))?;
            catalog.cases.push(item.into_case());
        }
        Ok(())
    }
}

/// The parser ends its messages with the place, which the snippet shows better.
fn without_place(flaw: &serde_saphyr::Error) -> String {
    let message = flaw.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    cause
        .replace("sequence start", "a list, whose items start with `- `")
        .replace("mapping start", "`key: value` pairs")
}

impl Source {
    fn error(&self, place: Location, message: impl Into<String>) -> UsageError {
        let before = (place.line() as usize).saturating_sub(1);
        let line_start: usize = self.text.split_inclusive('\n').take(before).map(str::len).sum();
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let column = line.char_indices().nth((place.column() as usize).saturating_sub(1));
        let start = line_start + column.map_or(0, |(at, _)| at);
        UsageError::at(&self.path, &self.text, start..line_start + line.len(), message)
    }

    fn check_requirement(
        &self,
        id: &str,
        place: Location,
        catalog: &Catalog,
    ) -> Result<(), UsageError> {
        if catalog.requirements.contains_key(id) {
            return Ok(());
        }
        let message = format!(
            "unknown requirement `{id}`, expected a built-in one or a `- requirement: {id}` item"
        );
        Err(self
            .error(place, message)
            .suggesting(id, catalog.requirements.keys().map(String::as_str)))
    }
}

impl Item {
    fn check_kind(&self) -> Result<(), &'static str> {
        let texts =
            [&self.fix, &self.spec, &self.legacy_spec, &self.unchecked, &self.enable, &self.ruling];
        let has_requirement_keys =
            self.level.is_some() || self.check.is_some() || texts.iter().any(|text| text.is_some());
        let has_case_keys = self.spoils
            || !(self.steps.is_empty() && self.opening.is_empty() && self.covers.is_empty());
        match (&self.requirement, &self.case) {
            _ if self.revisions().is_empty() => Err("`era`, `since` and `until` leave no revision"),
            (Some(_), None) if has_case_keys => {
                Err("`steps`, `opening`, `covers` and `spoils` belong to a case")
            }
            (None, Some(_)) if has_requirement_keys => {
                Err("`level`, `fix`, `spec` and the like belong to a requirement")
            }
            (None, Some(_)) if self.steps.is_empty() => Err("expected `steps` in this case"),
            (Some(_), None) | (None, Some(_)) => Ok(()),
            (None, None) if self.format.is_some() && !has_case_keys && !has_requirement_keys => {
                Ok(())
            }
            _ => Err("expected exactly one of `case`, `requirement` and `format`"),
        }
    }

    fn revisions(&self) -> RangeInclusive<Revision> {
        let (first, last) = match self.era.unwrap_or(Era::Both) {
            Era::Modern => (Revision::V2026_07_28, Revision::MODERN),
            Era::Legacy => (Revision::ALL[0], Revision::LEGACY),
            Era::Both => (Revision::ALL[0], Revision::MODERN),
        };
        first.max(self.since.unwrap_or(first))..=last.min(self.until.unwrap_or(last))
    }

    fn into_requirement(self) -> Requirement {
        Requirement {
            revisions: self.revisions(),
            id: self.requirement.unwrap_or_default(),
            level: self.level.unwrap_or(Level::Must),
            about: self.about,
            fix: self.fix,
            needs: self.needs,
            check: match (self.unchecked, self.check) {
                (Some(reason), _) => Check::Unchecked(reason),
                (None, Some(CheckedBy::Watcher)) => Check::Watcher,
                (None, Some(CheckedBy::Advisory)) => Check::Advisory,
                (None, None) => Check::Cases,
            },
            enable: self.enable,
            ruling: self.ruling,
            spec: self.spec,
            legacy_spec: self.legacy_spec,
        }
    }

    fn into_case(self) -> Case {
        Case {
            revisions: self.revisions(),
            id: self.case.unwrap_or_default(),
            about: self.about,
            openings: if self.opening.is_empty() { vec![Opening::Warm] } else { self.opening },
            needs: self.needs,
            covers: self.covers,
            spoils: self.spoils,
            steps: self.steps.into_iter().map(|step| step.value).collect(),
        }
    }
}

/// The names that the next step of a case may use.
struct Scope<'a> {
    source: &'a Source,
    catalog: &'a Catalog,
    routines: &'a [&'a str],
    variables: Vec<&'a str>,
    labels: HashSet<&'a str>,
}

impl<'a> Scope<'a> {
    fn check(&mut self, step: &'a Step, place: Location) -> Result<(), UsageError> {
        let unknown =
            |what, name: &str| self.source.error(place, format!("unknown {what} `{name}`"));
        match &step.action {
            Action::Send(message) => {
                message
                    .templates()
                    .iter()
                    .try_for_each(|template| self.check_variables(template, place))?;
                self.labels.extend(message.label.as_deref());
            }
            Action::Await(label) | Action::Cancel(label)
                if !self.labels.contains(label.as_str()) =>
            {
                return Err(unknown("label", label).hint("give an earlier step this `label`"));
            }
            Action::Routine(name, _) if !self.routines.contains(&name.as_str()) => {
                return Err(
                    unknown("routine", name).suggesting(name, self.routines.iter().copied())
                );
            }
            _ => {}
        }
        for expectation in &step.expect {
            self.source.check_requirement(
                &expectation.requirement,
                expectation.location,
                self.catalog,
            )?;
            let vacuous = |one: &super::Alternative| {
                one.then == Then::Pass && one.silence.is_none() && one.patterns().next().is_none()
            };
            if expectation.alternatives.is_empty() || expectation.alternatives.iter().any(vacuous) {
                let message = "expected an outcome: result, error, id, status, headers, body, notification or silence";
                return Err(self.source.error(expectation.location, message));
            }
            let patterns =
                expectation.alternatives.iter().flat_map(|alternative| alternative.patterns());
            for template in patterns.flat_map(pattern::Pattern::templates) {
                self.check_variables(template, expectation.location)?;
            }
        }
        if let Some(pointer) = step.capture.values().find(|pointer| !pointer.starts_with('/')) {
            return Err(self.source.error(
                place,
                format!("expected a JSON pointer such as /result/nextCursor, not `{pointer}`"),
            ));
        }
        self.variables.extend(step.capture.keys().map(String::as_str));
        Ok(())
    }

    fn check_variables(
        &self,
        template: &serde_json::Value,
        place: Location,
    ) -> Result<(), UsageError> {
        let known = |name: &&str| *name == "absent" || self.variables.contains(name);
        let Some(name) = references(template).into_iter().find(|name| !known(name)) else {
            return Ok(());
        };
        let message = format!(
            "unknown variable `${name}`, expected a captured or built-in one, or `$$` for a dollar sign"
        );
        let words = pattern::WORDS.iter().map(|(word, ..)| *word);
        Err(self
            .source
            .error(place, message)
            .suggesting(name, self.variables.iter().copied().chain(words)))
    }
}
