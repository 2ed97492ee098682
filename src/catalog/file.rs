//! One YAML file of requirements and cases.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use super::scenario::{Scenario, Setup};
use super::scope::Scope;
use super::source::Source;
use super::step::one_or_many;
use super::{Case, Catalog, Check, HostRule, ItemKind, Need, Opening, Requirement, Step};
use crate::files::{UsageError, any_case, parse_yaml, yaml_cause};
use crate::outcome::{Impact, Level, Party};
use crate::protocol::Revision;
use crate::protocol::era::Era;

const FORMAT: u32 = 1;

pub struct File {
    source: Source,
    items: Vec<Spanned<Item>>,
    is_own: bool,
}

/// A `format`, a `requirement`, a `case` or a `scenario`; one struct, so that its keys may come in any order.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    format: Option<Format>,
    requirement: Option<String>,
    case: Option<String>,
    scenario: Option<String>,
    #[serde(default)]
    about: String,
    #[serde(default, deserialize_with = "any_case")]
    era: Option<Era>,
    since: Option<Revision>,
    until: Option<Revision>,
    #[serde(default, deserialize_with = "one_or_many")]
    needs: Vec<Need>,

    #[serde(default, deserialize_with = "any_case")]
    level: Option<Level>,
    #[serde(default, deserialize_with = "any_case")]
    impact: Option<Impact>,
    fix: Option<String>,
    warm_fix: Option<String>,
    spec: Option<String>,
    legacy_spec: Option<String>,
    #[serde(default, deserialize_with = "any_case")]
    check: Option<CheckedBy>,
    unchecked: Option<String>,
    enable: Option<String>,
    reached_by: Option<ItemKind>,
    ruling: Option<String>,
    host_rule: Option<HostRule>,

    #[serde(default, deserialize_with = "one_or_many")]
    opening: Vec<Opening>,
    #[serde(default, deserialize_with = "one_or_many")]
    covers: Vec<String>,
    #[serde(default, alias = "spoils")]
    run_last: bool,
    fresh: Option<bool>,
    #[serde(default)]
    steps: Vec<Spanned<Step>>,

    control: Option<String>,
    together: Option<String>,
    given: Option<Spanned<Value>>,
    mock: Option<Box<Setup>>,
    #[serde(default)]
    expect: IndexMap<String, Spanned<Value>>,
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

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum CheckedBy {
    Watcher,
    Advisory,
}

impl File {
    pub fn parse(path: &Path, text: Cow<'static, str>) -> Result<Self, UsageError> {
        let source = Source { path: path.to_owned(), text };
        let items: Vec<Spanned<Item>> = parse_yaml(&source.text).map_err(|flaw| {
            source
                .error(flaw.location().unwrap_or(Location::UNKNOWN), yaml_cause(&flaw))
                .noting_slips()
        })?;
        for item in &items {
            item.value.check_kind().map_err(|flaw| source.error(item.referenced, flaw))?;
        }
        Ok(Self { source, items, is_own: false })
    }

    /// Marks it as a user's file.
    pub fn own(self) -> Self {
        Self { is_own: true, ..self }
    }

    pub fn drop_cases(&mut self) {
        self.items.retain(|item| item.value.case.is_none());
    }

    pub fn declare_requirements(
        &mut self,
        catalog: &mut Catalog,
        party: Party,
    ) -> Result<(), UsageError> {
        for item in self.items.extract_if(.., |item| item.value.requirement.is_some()) {
            let requirement =
                Requirement { is_own: self.is_own, ..item.value.into_requirement(party) };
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
            let mut scope = Scope::new(source, catalog, routines);
            item.covers.iter().try_for_each(|covered| scope.check_requirement(covered, place))?;
            item.steps.iter().try_for_each(|step| scope.check(&step.value, step.referenced))?;
            catalog.cases.push(Case { is_own: self.is_own, ..item.into_case() });
        }
        Ok(())
    }

    pub fn has_scenarios(&self) -> bool {
        self.items.iter().any(|item| item.value.scenario.is_some())
    }

    pub fn add_scenarios(self, catalog: &mut Catalog, is_built_in: bool) -> Result<(), UsageError> {
        let source = Arc::new(self.source);
        for Spanned { value: item, referenced: place, .. } in self.items {
            if item.case.is_some() {
                return Err(source.error(place, "a file holds cases or scenarios, not both"));
            }
            if item.scenario.is_none() {
                continue;
            }
            let scenario = Scenario { is_built_in, ..item.into_scenario(source.clone()) };
            scenario.check(catalog, place)?;
            catalog.scenarios.push(scenario);
        }
        Ok(())
    }
}

impl Item {
    fn check_kind(&self) -> Result<(), &'static str> {
        let texts =
            [&self.fix, &self.spec, &self.legacy_spec, &self.unchecked, &self.enable, &self.ruling];
        let has_requirement_keys = self.level.is_some()
            || self.warm_fix.is_some()
            || self.impact.is_some()
            || self.reached_by.is_some()
            || self.check.is_some()
            || self.host_rule.is_some()
            || texts.iter().any(|text| text.is_some());
        let has_case_keys = self.run_last
            || self.fresh.is_some()
            || !(self.steps.is_empty() && self.opening.is_empty() && self.covers.is_empty());
        let has_scenario_keys = self.control.is_some()
            || self.together.is_some()
            || self.given.is_some()
            || self.mock.is_some()
            || !self.expect.is_empty();
        match (&self.requirement, &self.case) {
            _ if self.revisions().is_empty() => Err("`era`, `since` and `until` leave no revision"),
            (None, None)
                if self.scenario.is_some() && !has_requirement_keys && self.steps.is_empty() =>
            {
                Ok(())
            }
            _ if self.scenario.is_some() => Err(
                "a scenario has `mock` and `expect`, and none of the keys of a case or a requirement",
            ),
            _ if has_scenario_keys => {
                Err("`mock`, `expect`, `given`, `control` and `together` belong to a scenario")
            }
            (Some(_), None) if has_case_keys => {
                Err("`steps`, `opening`, `covers`, `fresh` and `run_last` belong to a case")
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
        let (first, last) = match self.era.unwrap_or_default() {
            Era::Modern => (Revision::V2026_07_28, Revision::MODERN),
            Era::Legacy => (Revision::ALL[0], Revision::LEGACY),
            Era::Dual => (Revision::ALL[0], Revision::MODERN),
        };
        first.max(self.since.unwrap_or(first))..=last.min(self.until.unwrap_or(last))
    }

    fn into_requirement(self, party: Party) -> Requirement {
        Requirement {
            revisions: self.revisions(),
            id: self.requirement.unwrap_or_default(),
            party,
            level: self.level.unwrap_or(Level::Must),
            impact: self.impact,
            about: self.about,
            fix: self.fix,
            warm_fix: self.warm_fix,
            needs: self.needs,
            check: match (self.unchecked, self.check) {
                (Some(reason), _) => Check::Unchecked(reason),
                (None, Some(CheckedBy::Watcher)) => Check::Watcher,
                (None, Some(CheckedBy::Advisory)) => Check::Advisory,
                (None, None) => Check::Cases,
            },
            enable: self.enable,
            reached_by: self.reached_by,
            ruling: self.ruling,
            is_own: false,
            host_rule: self.host_rule,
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
            run_last: self.run_last,
            fresh: self.fresh,
            is_own: false,
            steps: self.steps.into_iter().map(|step| step.value).collect(),
        }
    }

    fn into_scenario(self, source: Arc<Source>) -> Scenario {
        Scenario {
            revisions: self.revisions(),
            id: self.scenario.unwrap_or_default(),
            about: self.about,
            needs: self.needs,
            covers: self.covers,
            control: self.control,
            together: self.together,
            given: self.given,
            mock: *self.mock.unwrap_or_default(),
            expect: self.expect,
            is_built_in: false,
            source,
        }
    }
}
