//! The three kinds of loss.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::comparison::Comparison;
use super::reach::Forms;
use super::report::Report;
use super::sides::{Both, Side};
use super::sites::Assertion;
use crate::query::context::QueryContext;
use crate::query::filter::DeclSite;
use crate::query::passing::methods_of;
use crate::query::{Fix, Loss, LossReason, LossRule, Problem, Reason};
use crate::types::{Decl, Method, OpenType, Origin, Selection, TypeId, Types};
use crate::workspace::build_kind::Content;
use crate::workspace::{Build, Snapshot};

/// How code generators begin the name of a type whose methods only fail.
const STUB_PREFIX: &str = "Unimplemented";

/// What other modules can name today.
#[derive(Default)]
pub(super) struct Exported<'a> {
    /// Anyone's, with a build that has each version.
    pub(super) interfaces: Vec<(&'a Build, TypeId)>,
    /// The user's own.
    pub(super) aliases: Vec<TypeId>,
}

pub(super) fn exported(snapshot: &Snapshot) -> Exported<'_> {
    let (mut exported, mut seen) = (Exported::default(), HashSet::default());
    exported.interfaces.push((snapshot.primary(), TypeId::ERROR));
    for build in snapshot.builds().filter(|it| it.kind().content == Content::Packages) {
        let (types, declarations) = (build.types(), build.program().declarations());
        let packages = types.packages().filter_map(|(id, _)| declarations.of_package(id));
        for package in packages.filter(|&it| seen.insert(Arc::as_ptr(it))) {
            for decl in package.iter() {
                let shape = types.as_interface(decl.target.unwrap_or(decl.ty));
                let is_interface = matches!(shape, Ok(Some(it)) if !it.is_constraint());
                let is_own_alias = decl.is_alias && package.package.origin == Origin::Own;
                if (is_interface || is_own_alias) && build.is_importable(decl) {
                    exported.interfaces.extend(is_interface.then_some((build, decl.ty)));
                    exported.aliases.extend(is_own_alias.then_some(decl.ty));
                }
            }
        }
    }
    exported
}

fn is_concrete(types: &Types, ty: TypeId) -> bool {
    types.alias(ty).is_none() && !matches!(types.as_interface(ty), Ok(Some(_)))
}

impl<'a> QueryContext<'a> {
    fn is_importable(&self, ty: TypeId) -> bool {
        self.is_public(ty) == Some(true)
    }

    /// The named type whose declaration spells out a method that `holder` has without promotion.
    fn declarer(&self, holder: TypeId, method: Method) -> Option<TypeId> {
        let listed = self.member(holder, method.name).map(|it| it.0);
        listed.or(self.types.decl(holder).map(|decl| decl.ty))
    }

    /// The methods that `ty` gets from embedded stubs, each with its stub and what that serves.
    fn stubbed(&self, ty: TypeId) -> HashMap<&'a str, (Method, &'a Decl, &'a str)> {
        let types = self.types;
        let stubbed = self.selections(ty).iter().filter_map(|it| {
            let stub = types.decl(it.holder).filter(|holder| holder.ty != ty)?;
            let name = types.text(stub.name).strip_prefix(STUB_PREFIX)?;
            Some((types.name_text(it.method.name), (it.method, stub, name)))
        });
        stubbed.collect()
    }
}

impl<'a> Comparison<'a> {
    /// Reports the types that can reach an assertion, and no longer pass it.
    pub(super) fn judge_assertion(
        &self,
        assertion: &Assertion<'_>,
        report: &mut Report<'a>,
    ) -> Option<()> {
        let (old, new, at) = (&self.old, &self.new, assertion.new);
        let (file, before) = (at.file().filter(|_| new.has_site(at))?, assertion.old.unwrap_or(at));
        if assertion.old.is_none() {
            // The assertions of a dependency that has just come were never passed.
            let mut builds = old.snapshot.builds().map(|it| it.program().declarations());
            builds.find_map(|it| it.of_package(file.package))?;
        }
        let target = Both {
            old: old.translated(before.build, before.site.target)?,
            new: new.translated(at.build, at.site.target)?,
        };
        let operand = Both { old: old.operand_of(before)?, new: new.operand_of(at)? };
        let site_match = new.filter.match_site(DeclSite::of_file(at.build.types(), file));
        let weakened = self.weakened(target.new.ty);
        for ty in self.candidates(&target) {
            // Other people's types have the methods of the user's interfaces mostly by chance.
            let counts = old.build.owns(ty.old)
                || file.origin == Origin::Own
                    && (at.takes_others_types()
                        || weakened.contains(&ty) && new.is_importable(ty.new));
            if counts
                && is_concrete(old.types, ty.old)
                && is_concrete(new.types, ty.new)
                && new.match_type(ty.new).keeps_pair(site_match)
                && let Some(form) = self.lost_form(ty, &target, Some(&operand), report)
                && !old.is_kept_from(before, ty.old, form)
                && !new.is_kept_from(at, ty.new, form)
            {
                let there = new.in_build(at.build);
                let interface = match there.types.decl(at.site.target) {
                    Some(_) => there.spell(at.site.target),
                    None => there.spell_exactly(at.site.target),
                };
                let problems = LossReason::Problems(self.problems(ty, form, &target.new).into());
                let loss = self.report(
                    LossRule::LostAssertion,
                    (ty.new, form),
                    interface,
                    problems,
                    report,
                );
                let place =
                    there.place(at.site.position).filter(|it| !loss.asserted_at.contains(it));
                loss.asserted_at.extend(place);
            }
        }
        Some(())
    }

    /// Reports the exported types of the user's own that no longer implement an exported interface.
    pub(super) fn judge_exported(&self, interface: TypeId, report: &mut Report<'a>) {
        let (old, new) = (&self.old, &self.new);
        let is_kept = old.build.named(interface).is_some();
        let named = if is_kept {
            Both { old: interface, new: interface }
        } else {
            self.with_earlier(interface)
        };
        if old.build.kind().content != Content::Packages
            || !self.is_comparable(named)
            || !self.is_api(named)
        {
            return;
        }
        let open = Both { old: old.open(named.old), new: new.open(named.new) };
        let interface_match = new.match_type(interface);
        for ty in self.candidates(&open) {
            if old.build.owns(ty.old)
                && self.is_api(ty)
                && new.match_type(ty.new).keeps_pair(interface_match)
                && let Some(form) = self.lost_form(ty, &open, None, report)
            {
                let problems = self.problems(ty, form, &open.new);
                if self.is_users_change(ty, interface, &open, &problems) {
                    let (name, reason) =
                        (new.spell(interface), LossReason::Problems(problems.into()));
                    self.report(LossRule::LostImplementation, (ty.new, form), name, reason, report);
                }
            }
        }
    }

    /// Whether other modules know a declaration by these two names, and by no better one.
    fn is_api(&self, ty: Both<TypeId>) -> bool {
        let (old, new) = (&self.old, &self.new);
        let target = |it: &QueryContext<'_>, ty| it.types.alias(ty).and_then(|alias| alias.target);
        let is_second_name = target(new, ty.new).is_some_and(|it| {
            target(old, ty.old) == Some(it)
                && new.build.named(it).is_some()
                && new.is_importable(it)
        });
        let keeps_name = ty.old != ty.new && new.build.named(ty.old).is_some();
        old.is_importable(ty.old) && new.is_importable(ty.new) && !is_second_name && !keeps_name
    }

    /// Whether some problem comes from the user's code, and not from a new version of a dependency.
    fn is_users_change(
        &self,
        ty: Both<TypeId>,
        named: TypeId,
        interface: &Both<OpenType>,
        problems: &[Problem],
    ) -> bool {
        let (old, new, added) = (&self.old, &self.new, self.added_methods(interface));
        let is_upgraded = |declarer: Option<TypeId>, name: &str| {
            let is_foreign = |&it: &TypeId| {
                [old, new].iter().all(|side| side.build.named(it).is_some() && !side.build.owns(it))
            };
            declarer.filter(is_foreign).is_some_and(|declarer| {
                let [before, after] =
                    [(Side::Old, old), (Side::New, new)].map(|(side, context)| {
                        let found = context.method_named(declarer, name)?;
                        Some((self.fingerprinter(side).of_method(found.method), found.on_value))
                    });
                before != after
            })
        };
        let is_own = |name: &str| match added.iter().find(|it| new.types.name_text(it.name) == name)
        {
            Some(&method) => {
                new.build.owns(named) && !is_upgraded(new.declarer(interface.new.ty, method), name)
            }
            None => {
                let had = old.method_named(ty.old, name);
                !is_upgraded(had.and_then(|it| old.declarer(it.holder, it.method)), name)
            }
        };
        problems.is_empty() || problems.iter().any(|it| it.method.as_deref().is_none_or(is_own))
    }

    /// Reports each method that a type had from the user's code, and now gets from an embedded stub.
    pub(super) fn judge_overrides(&self, report: &mut Report<'a>) {
        let (old, new, types) = (&self.old, &self.new, self.new.types);
        let own =
            self.types.iter().filter(|it| old.build.owns(it.old) && is_concrete(types, it.new));
        for &ty in own.filter(|it| new.keeps(it.new)) {
            let stubbed = new.stubbed(ty.new);
            for had in old.selections(ty.old).iter().filter(|it| self.was_overridden(it, ty.old)) {
                let name = old.types.name_text(had.method.name);
                let Some(&(method, stub, interface)) = stubbed.get(name) else { continue };
                let served = || types.lookup(stub.package?, types.declared_symbol(interface)?);
                let reason = LossReason::Stub {
                    method: name.into(),
                    stub: new.spell(stub.ty).into(),
                    renamed: self
                        .renamed_method(ty, method)
                        .map(|it| types.name_text(it.name).into()),
                };
                let interface = new.spell(served().unwrap_or(stub).ty);
                let form = if had.on_value { Forms::Value } else { Forms::Pointer };
                self.report(LossRule::UnimplementedStub, (ty.new, form), interface, reason, report);
            }
        }
    }

    /// Whether `ty` had the method from the user's own code, and is the first type to lose it.
    fn was_overridden(&self, had: &Selection, ty: TypeId) -> bool {
        let (old, new) = (&self.old, &self.new);
        let Some(holder) = old.types.decl(had.holder) else { return false };
        let is_stubbed_too = || {
            let today = self.types.iter().find(|it| it.old == holder.ty);
            let name = old.types.name_text(had.method.name);
            today.is_some_and(|it| new.stubbed(it.new).contains_key(name))
        };
        holder.ty == ty
            || old.build.owns(holder.ty)
                && !old.types.text(holder.name).starts_with(STUB_PREFIX)
                && !is_stubbed_too()
    }

    /// A new method of a type that has the signature of `want`.
    fn renamed_method(&self, ty: Both<TypeId>, want: Method) -> Option<Method> {
        let (old, types) = (&self.old, self.new.types);
        let had = |name| old.method_named(ty.old, name).is_some();
        let wanted = types.name_text(want.name);
        let declared = types.decl(self.new.open(ty.new).ty)?.methods.iter().map(|it| it.method);
        let added =
            declared.filter(|it| it.signature == want.signature && !had(types.name_text(it.name)));
        let nearest = added.min_by_key(|it| strsim::levenshtein(types.name_text(it.name), wanted));
        nearest.filter(|_| had(wanted))
    }

    /// Why `form` of a type fails `interface` today.
    fn problems(&self, ty: Both<TypeId>, form: Forms, interface: &OpenType) -> Vec<Problem> {
        let (new, types) = (&self.new, self.new.types);
        let Some(closest) = types.infer_closest(&new.open(ty.new), interface) else {
            return Vec::new();
        };
        let pointer = types.pointer(closest.ty).ok().filter(|_| form == Forms::Pointer);
        let mut problems =
            new.problems(&new.subject(pointer.unwrap_or(closest.ty)), closest.interface);
        let wanted = methods_of(types, &[closest.interface]);
        for problem in problems.iter_mut().filter(|it| it.reason == Reason::Missing) {
            let want = wanted
                .iter()
                .find(|it| problem.method.as_deref() == Some(types.name_text(it.name)));
            let Some((want, have)) = want.and_then(|&it| Some((it, self.renamed_method(ty, it)?)))
            else {
                continue;
            };
            let [from, to] = [have, want].map(|it| types.name_text(it.name).to_owned());
            problem.position =
                new.locate(closest.ty, have.name).map(|it| it.1).or(problem.position.take());
            problem.have = Some(types.display_method(have).to_string());
            problem.fix = Some(Fix::Rename { from, to });
        }
        problems
    }

    /// The row of a pair, which an earlier build or assertion may have made.
    fn report<'r>(
        &self,
        rule: LossRule,
        (ty, form): (TypeId, Forms),
        interface: String,
        reason: LossReason,
        report: &'r mut Report<'a>,
    ) -> &'r mut Loss {
        let star = if form == Forms::Pointer { "*" } else { "" };
        let loss = Loss {
            rule: Some(rule),
            position: self.new.declared_at(ty),
            ..Loss::new(interface.into(), format!("{star}{}", self.new.spell(ty)).into(), reason)
        };
        let (old, new) = (self.old.build.kind(), self.new.build.kind());
        report.add(loss, self.new.namesake(ty), if old.is_first() { new } else { old })
    }
}
