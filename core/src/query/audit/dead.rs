//! Assertions that no type passes, and those that none ever could.

use foldhash::HashMap;

use super::{Rule, Violation};
use crate::query::Cause;
use crate::query::context::QueryContext;
use crate::query::passing::{conflict, methods_of};
use crate::source::{GoFile, Idiom, Site, SiteKind, is_test_file};
use crate::types::{PackageId, TypeId, Types, is_exported};
use crate::workspace::in_bodies::Coverage;

/// The calls by which `reflect` asks whether one type implements another.
const TYPE_COMPARISONS: [&str; 3] = [".Implements(", ".AssignableTo(", ".ConvertibleTo("];

/// Remembers what became of each target and operand, since many sites share them.
#[derive(Default)]
pub(super) struct DeadAssertions {
    known: HashMap<(usize, [TypeId; 2]), Option<Violation>>,
    /// By whether only the user's own source counts.
    unread: HashMap<bool, Option<Cause>>,
    /// What has kept a site from being judged.
    pub(super) causes: Vec<Cause>,
}

impl DeadAssertions {
    pub(super) fn examine(
        &mut self,
        context: &QueryContext<'_>,
        file: GoFile<'_>,
        site: &Site,
    ) -> Option<Violation> {
        let sides = [site.target, site.operand.unwrap_or(TypeId::ANY)];
        // Tests use these to make samples of types, and ask nothing of any value.
        let is_sample = is_test_file(file.path)
            && matches!(site.kind, SiteKind::Idiom(Idiom::ReflectTypeOf | Idiom::ReflectTypeFor));
        if is_sample || !context.asks_for_more(sides) || context.is_extension_point(file, sides) {
            return None;
        }
        let key = (context.build.number(), sides);
        if !self.known.contains_key(&key) {
            let violation = self.is_dead(context, sides).then(|| context.dead(site, sides));
            self.known.insert(key, violation);
        }
        let violation = self.known[&key].as_ref()?;
        let may_be_imported = context.has_unread_imports(file) && !context.needs_own_code(&sides);
        let is_excused = may_be_imported || !context.asks_for_implementer(file, site);
        (!is_excused).then(|| Violation { position: site.position, ..violation.clone() })
    }

    fn is_dead(&mut self, context: &QueryContext<'_>, sides: [TypeId; 2]) -> bool {
        let mut doubt = None;
        for passer in context.passers(sides) {
            match passer.found {
                Ok(_) => return false,
                Err(why) => doubt = doubt.or(Some((passer.build, why))),
            }
        }
        let cause = doubt.map(|(build, why)| context.in_build(build).cause_of(why)).or_else(|| {
            let only_own = context.needs_own_code(&sides);
            self.unread.entry(only_own).or_insert_with(|| context.unread_source(only_own)).clone()
        });
        let is_certain = cause.is_none();
        self.causes.extend(cause);
        is_certain
    }
}

impl QueryContext<'_> {
    /// Whether the target is a readable interface with a method that the operand lacks, and may have.
    fn asks_for_more(&self, [target, operand]: [TypeId; 2]) -> bool {
        let types = self.types;
        let Ok(Some(wanted)) = types.as_interface(target) else { return false };
        let given = types.method_set(operand);
        wanted.methods().iter().any(|want| given.get(want.name).is_none())
            && types.underlying(target).is_ok_and(|shape| !types.has_opaque(shape))
            && conflict(types, target, operand).is_none()
    }

    /// Whether an idiom can only succeed through a type that implements its target.
    fn asks_for_implementer(&self, file: GoFile<'_>, site: &Site) -> bool {
        match site.kind {
            // An `As` method that asserts a pointer to the target fills it in by itself.
            SiteKind::Idiom(Idiom::ErrorsAs | Idiom::ErrorsAsType) => {
                let pointer = self.types.pointer(site.target).ok();
                let all = self.snapshot.sites(self.build, Coverage::All, |_| true);
                !all.iter().flat_map(|it| &it.1.sites).any(|it| Some(it.target) == pointer)
            }
            // A `reflect.Type` may be no more than a name, or the key of a map.
            SiteKind::Idiom(Idiom::ReflectTypeOf | Idiom::ReflectTypeFor) => {
                let package = self.build.program().sources().get(file.package);
                let compares = |text: String| TYPE_COMPARISONS.iter().any(|it| text.contains(it));
                let mut files = package.into_iter().flat_map(|it| &it.files);
                files.any(|file| self.text_of(&file.path).is_none_or(compares))
            }
            _ => true,
        }
    }

    /// Whether the types that pass may well be in modules that import this one.
    fn is_extension_point(&self, file: GoFile<'_>, [target, operand]: [TypeId; 2]) -> bool {
        let types = self.types;
        let is_library = types.package(file.package).name != "main" && !is_test_file(file.path);
        // gRPC's `mustEmbedUnimplemented...` asks for an embedded stub, and keeps no one out.
        let is_open = methods_of(types, &[operand]).iter().all(|method| {
            let name = types.name_text(method.name);
            is_exported(name) || name.starts_with("mustEmbed")
        });
        is_library
            && is_open
            && self.is_public(target) == Some(true)
            && self.is_public(operand) != Some(false)
    }

    /// Whether other modules can name a type, unless it is a literal.
    fn is_public(&self, ty: TypeId) -> Option<bool> {
        Some(self.build.is_importable(self.types.decl(ty)?))
    }

    /// A secondary build reads only those dependencies that its declarations mention.
    fn has_unread_imports(&self, file: GoFile<'_>) -> bool {
        let package = self.build.program().sources().get(file.package);
        let mut imports = package.into_iter().flat_map(|it| &it.imports);
        let is_unread = |&id: &PackageId| {
            self.snapshot.builds().all(|it| it.program().declarations().of_package(id).is_none())
        };
        !self.build.is_primary() && imports.any(|it| it.target.as_ref().is_ok_and(is_unread))
    }

    fn dead(&self, site: &Site, sides @ [target, operand]: [TypeId; 2]) -> Violation {
        let target = self.spell_exactly(target);
        let message = match methods_of(self.types, &[operand]).is_empty() {
            true => format!("no type implements {target}"),
            false => {
                format!("no type implements both {} and {target}", self.spell_exactly(operand))
            }
        };
        let violation = Violation::new(Rule::DeadAssertion, site.position, message);
        match self.nearest(site.position.file.package, sides) {
            Some(nearest) => nearest.added_to(violation),
            None => violation,
        }
    }

    /// A site that fails whatever types are declared.
    pub(super) fn impossible(&self, site: &Site) -> Option<Violation> {
        let (types, sides) = (self.types, [site.target, site.operand?]);
        let in_every_build = |holds: fn(&Types, TypeId, TypeId) -> bool| {
            holds(types, sides[0], sides[1])
                && self.versions(sides).into_iter().all(|(types, [a, b])| holds(types, a, b))
        };
        let [target, operand] = sides.map(|ty| move || self.spell_exactly(ty));
        let message = if in_every_build(|types, a, b| conflict(types, a, b).is_some()) {
            let [ours, theirs] =
                conflict(types, sides[0], sides[1])?.map(|it| types.display_method(it));
            format!(
                "no type can implement both {}, with {theirs}, and {}, with {ours}",
                operand(),
                target()
            )
        } else if site.kind == SiteKind::Idiom(Idiom::ErrorsAs)
            && in_every_build(|types, target, error| {
                matches!(types.as_interface(target), Ok(None))
                    && types.satisfies(target, error) == Ok(Ok(false))
            })
        {
            format!("{} is not an error, so errors.As panics", target())
        } else {
            return None;
        };
        Some(Violation::new(Rule::ImpossibleAssertion, site.position, message))
    }
}
