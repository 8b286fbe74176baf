//! Where does each type go in one assertion or type switch?

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::labels::{Label, LabelWriter};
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
        let (snapshot, path) = (context.snapshot, context.source_path(path));
        let has_it =
            |build| snapshot.files(build, Coverage::Added).iter().any(|it| **it.path == *path);
        let build = snapshot.builds().find(|&build| has_it(build));
        let build = build.ok_or_else(|| invalid("no build that was read has this file"))?;
        let context = context.in_build(build);
        let found = snapshot.sites(build, Coverage::Added, |file| **file.path == *path);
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

impl<'a> QueryContext<'a> {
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
    fn passed(
        &self,
        listed: TypeId,
        ty: TypeId,
        targets: &[Option<Target>],
    ) -> Vec<(Option<usize>, Arc<str>)> {
        let (types, general) = (self.types, self.spell_listed(listed, ty, &[]));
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
            let name = self.spell_listed(listed, found, &bindings);
            if found == ty || name == general {
                rows.push((Some(index), general));
                return rows;
            }
            let is_taken = !types.has_params(found)
                && targets[..index].iter().any(|it| instance(found, it).is_some());
            rows.extend((!is_taken).then_some((Some(index), name)));
        }
        rows.push((None, general));
        rows
    }

    /// Rows in the order of the cases, and then as in other listings.
    fn destinations(&self, choice: &Choice) -> Result<Vec<CaseRow>, QueryError> {
        // Anything fits `any`, so others' types are only listed if they pass.
        let lists_all = !methods_of(self.types, &[choice.operand]).is_empty();
        let mut translated = HashMap::<usize, Vec<Option<Target>>>::default();
        let mut rows = HashMap::<_, (Option<Origin>, CaseRow, Vec<Label<'a>>)>::default();
        let mut add = |context: &Self, listed: TypeId, ty: TypeId, is_own: bool| {
            let targets = translated.entry(context.build.number()).or_insert_with(|| {
                let each = choice.targets.iter();
                each.map(|target| Target::new(self.types, target.1, context.types)).collect()
            });
            for (passed, name) in context.passed(listed, ty, targets) {
                if !(lists_all || is_own || passed.is_some()) || !context.keeps_listed(listed) {
                    continue;
                }
                let label = context.label(&[listed]);
                let key = (passed.unwrap_or(usize::MAX), name.clone());
                if let Some((_, _, labels)) = rows.get_mut(&key) {
                    labels.extend(label.filter(|_| !labels.is_empty()));
                    continue;
                }
                let case = passed.and_then(|index| self.place(choice.targets[index].0));
                let position = context.listed_at(listed);
                let row = CaseRow { ty: name, case, position, builds: Vec::new() };
                self.spend_on(&row)?;
                rows.insert(key, (context.origin_of(listed), row, Vec::from_iter(label)));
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
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_cached_key(|((case, name), (origin, ..))| {
            (*case, origin.is_none(), *origin, name.trim_start_matches('*').to_owned(), name.len())
        });
        let mut writer = LabelWriter::default();
        let labelled = rows
            .into_iter()
            .map(|(_, (_, row, labels))| CaseRow { builds: writer.write(labels), ..row });
        Ok(labelled.collect())
    }

    fn keeps_listed(&self, listed: TypeId) -> bool {
        match self.body_types().literals.get(&listed) {
            Some(&position) => self.keeps_position(position),
            None => self.filter.keeps(self.types, listed),
        }
    }
}
