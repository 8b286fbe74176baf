//! Where does each type go in one assertion or type switch?

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::labels::LabelledRows;
use super::passing::{Passer, combined, methods_of, with_free_params};
use super::{Field, Listing, Parameter, Place, QueryError, Question};
use crate::source::{FileSites, SiteKind, split_position};
use crate::types::{OpenType, Origin, Position, Translator, Type, TypeId, Types};
use crate::workspace::in_bodies::Coverage;

/// Which case of the assertion or the type switch does each possible type take?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cases {
    /// `FILE:LINE` or `FILE:LINE:COLUMN`.
    pub position: String,
}

impl Question for Cases {
    const NAME: &str = "cases";
    const SUMMARY: &str = "Show where each possible type goes in an assertion or a type switch";
    const EXAMPLES: &[&str] = &["itab cases store/store.go:42"];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<CaseRow>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let help = "FILE:LINE[:COLUMN] of the assertion, the switch or one of its cases";
        vec![Field::Position(&mut self.position).named("position", help)]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let invalid = |what: &str| QueryError::Invalid(format!("{}: {what}", self.position));
        let (path, line, column) = split_position(&self.position)
            .ok_or_else(|| invalid("a position is FILE:LINE or FILE:LINE:COLUMN"))?;
        let (build, path) = context.loaded_file(path).map_err(|it| invalid(&it.to_string()))?;
        let context = context.in_build(build);
        let found = context.snapshot.sites(build, Coverage::Added, |file| **file.path == *path);
        let choice = found.first().and_then(|(_, found)| context.choice_at(found, line, column));
        let choice =
            choice.ok_or_else(|| invalid("no assertion or type switch is on this line"))?;
        let problems = context.body_causes(found.iter().flat_map(|(_, found)| &found.problems));
        Ok(context.listing(context.destinations(&choice)?).with_causes(problems))
    }
}

/// A type that the operand can hold, and where it goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseRow {
    /// Its full name.
    #[serde(rename = "type")]
    pub ty: Arc<str>,
    /// The first target that it passes. With none, it fails the assertion or takes the `default`.
    pub case: Option<Place>,
    /// Where it is declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
    /// The builds in which the row holds, if the primary one is not among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
}

/// An assertion or a switch.
struct Choice {
    operand: TypeId,
    targets: Vec<(Position, TypeId)>,
}

/// A target in the types of some build.
enum Target {
    Interface(OpenType),
    Concrete(TypeId),
}

impl Target {
    fn new(from: &Types, target: TypeId, to: &Types) -> Option<Target> {
        match from.as_interface(target) {
            Ok(Some(_)) => combined(from, &[target], to).map(Target::Interface),
            _ if std::ptr::eq(from, to) => Some(Target::Concrete(target)),
            _ => Translator::new(from, to).translate(target).map(Target::Concrete),
        }
    }
}

impl QueryContext<'_> {
    /// The one on `line` that is nearest to `column`.
    fn choice_at(&self, found: &FileSites, line: u32, column: Option<u32>) -> Option<Choice> {
        let distance = |position| {
            let at = self.build.program().locate(position).filter(|at| at.line == line)?;
            Some(at.column.abs_diff(column.unwrap_or(0)))
        };
        let assertions = found.sites.iter().filter(|it| !matches!(it.kind, SiteKind::Case { .. }));
        let assertions = assertions.filter_map(|site| {
            Some((distance(site.position)?, site.operand, vec![(site.position, site.target)]))
        });
        let switches = found.switches.iter().filter_map(|switch| {
            let cases = || switch.clauses.iter().flat_map(|clause| &clause.cases);
            let keywords = switch.clauses.iter().map(|it| it.position).chain([switch.position]);
            let nearest = keywords.chain(cases().map(|case| case.0)).filter_map(distance).min()?;
            let targets = cases().filter_map(|&(position, ty)| Some((position, ty?)));
            Some((nearest, switch.operand, targets.collect()))
        });
        let (_, operand, targets) = switches.chain(assertions).min_by_key(|choice| choice.0)?;
        Some(Choice { operand: operand.unwrap_or(TypeId::ANY), targets })
    }

    /// Each spelling of `ty` with the index of the first of `targets` that it passes. A generic
    /// type has one for each instance that a target singles out, and then one for the rest.
    /// That is left out if it passes none, unless `lists_failing`.
    fn passed(
        &self,
        listed: TypeId,
        ty: TypeId,
        targets: &[Option<Target>],
        lists_failing: bool,
    ) -> Vec<(Option<usize>, Arc<str>)> {
        let (types, general) = (self.types, LazyCell::new(|| self.spell_listed(listed, ty, &[])));
        let origin = |ty| {
            let (base, is_pointer) = types.strip_pointer(ty);
            let mut args = Vec::new();
            types.get(base).for_each_part(|arg| args.push(arg));
            let is_general = args.iter().all(|&it| matches!(types.get(it), Type::Param { .. }));
            types.decl(base).filter(|_| is_general).map(|decl| (decl.ty, is_pointer))
        };
        let instance = |ty, target: &Option<Target>| match target.as_ref()? {
            &Target::Concrete(target) => {
                let is_same = target == ty || origin(ty).is_some() && origin(ty) == origin(target);
                is_same.then(|| (ty, Vec::new()))
            }
            Target::Interface(wanted) => types
                .infer_implementation(&with_free_params(types, ty), wanted, |it| self.certainly(it))
                .filter(|found| !found.needs_pointer)
                .map(|found| (found.ty, found.bindings)),
        };
        let mut rows = Vec::new();
        for (index, target) in targets.iter().enumerate() {
            let Some((found, bindings)) = instance(ty, target) else { continue };
            let name = if found == ty {
                general.clone()
            } else {
                self.spell_listed(listed, found, &bindings)
            };
            if found == ty || name == *general {
                rows.push((Some(index), name));
                return rows;
            }
            let is_taken = !types.has_params(found)
                && targets[..index].iter().any(|it| instance(found, it).is_some());
            rows.extend((!is_taken).then_some((Some(index), name)));
        }
        rows.extend(lists_failing.then(|| (None, general.clone())));
        rows
    }

    /// Rows in the order of the cases, and then as in other listings.
    fn destinations(&self, choice: &Choice) -> Result<Vec<CaseRow>, QueryError> {
        // Anything fits `any`, so others' types are only listed if they pass.
        let lists_all = !methods_of(self.types, &[choice.operand]).is_empty();
        let mut translated = HashMap::<usize, Vec<Option<Target>>>::default();
        let mut rows = LabelledRows::new();
        let mut add = |context: &Self, listed: TypeId, ty: TypeId, is_own: bool| {
            if !context.keeps_listed(listed) {
                return Ok(());
            }
            let targets = translated.entry(context.build.number()).or_insert_with(|| {
                let each = choice.targets.iter();
                each.map(|target| Target::new(self.types, target.1, context.types)).collect()
            });
            for (passed, name) in context.passed(listed, ty, targets, lists_all || is_own) {
                let key = (passed.unwrap_or(usize::MAX), name.clone(), context.namesake(listed));
                let is_new = !rows.contains(&key);
                let (_, row) = rows.add(key.clone(), context.label(&[listed]), || {
                    let origin = context.origin_of(listed);
                    let bare = name.trim_start_matches('*').to_owned();
                    let order = (key.0, origin.is_none(), origin, bare, name.len());
                    let case = passed.and_then(|index| self.place(choice.targets[index].0));
                    let position = context.listed_at(listed);
                    (order, CaseRow { ty: name, case, position, builds: Vec::new() })
                });
                if is_new {
                    self.spend_on(row)?;
                }
            }
            Ok::<_, QueryError>(())
        };
        for Passer { build, entry, found } in self.passers([choice.operand]) {
            let context = self.in_build(build);
            context.certainly(found.as_ref().map(|_| true).map_err(|&doubt| doubt));
            let Ok(found) = found else { continue };
            let has_methods = !context.types.method_set(found.ty).on_either().is_empty();
            let pointer =
                (has_methods && !found.needs_pointer).then(|| context.types.pointer(found.ty));
            for ty in [found.ty].into_iter().chain(pointer.and_then(Result::ok)) {
                add(&context, entry.ty, ty, entry.origin == Origin::Own)?;
            }
        }
        for &(_, target) in &choice.targets {
            if matches!(self.types.as_interface(target), Ok(None)) {
                let decl = self.types.decl(self.types.strip_pointer(target).0);
                add(self, decl.map_or(target, |decl| decl.ty), target, true)?;
            }
        }
        Ok(rows.sorted().map(|(row, builds)| CaseRow { builds, ..row }).collect())
    }

    fn keeps_listed(&self, listed: TypeId) -> bool {
        match self.body_types().literals.get(&listed) {
            Some(&position) => self.keeps_position(position),
            None => self.keeps(listed),
        }
    }
}
