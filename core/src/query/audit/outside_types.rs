//! The signs that an assertion is meant for a type which no build has.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::query::context::QueryContext;
use crate::query::passing::methods_of;
use crate::source::{GoFile, Idiom, Site, SiteKind, is_test_file};
use crate::types::{Name, Origin, PackageId, TypeId, Types};
use crate::workspace::in_bodies::Coverage;

/// The calls by which `reflect` asks whether one type implements another.
const TYPE_COMPARISONS: [&str; 3] = [".Implements(", ".AssignableTo(", ".ConvertibleTo("];

/// The names of the target's methods that the operand lacks. A target that is no interface has none.
pub(super) fn missing_methods(
    types: &Types,
    [target, operand]: [TypeId; 2],
) -> impl Iterator<Item = Name> + Clone {
    let wanted = types.as_interface(target).ok().flatten().map_or(&[][..], |it| it.methods());
    wanted.iter().map(|it| it.name).filter(move |&it| types.method_set(operand).get(it).is_none())
}

/// A type with methods in files that the one build of `-p` leaves out.
struct LeftOut {
    package: PackageId,
    /// The type, if the build declares it.
    built: Option<TypeId>,
    methods: BTreeSet<String>,
}

/// Each search is made once, and only when some site would otherwise be reported.
#[derive(Default)]
pub(super) struct OutsideTypes {
    open: HashMap<(usize, TypeId), bool>,
    /// For each build, what its sites ask for.
    targets: HashMap<usize, HashSet<TypeId>>,
    compares_types: HashMap<(usize, PackageId), bool>,
    generated: Option<HashSet<String>>,
    left_out: HashMap<Origin, Vec<LeftOut>>,
}

impl OutsideTypes {
    /// Whether a site that no type of any build passes may yet do what it is meant to.
    pub(super) fn may_pass(
        &mut self,
        context: &QueryContext<'_>,
        file: GoFile<'_>,
        site: &Site,
        sides: [TypeId; 2],
    ) -> bool {
        self.is_extension_point(context, file, site, sides)
            || context.has_unread_imports(file) && !context.needs_own_code(&sides)
            || !self.needs_implementer(context, file, site)
            || self.is_generated(context, sides)
            || context.snapshot.is_by_patterns() && self.is_left_out(context, file.origin, sides)
    }

    /// Whether the types that pass may well be in modules that import this one.
    fn is_extension_point(
        &mut self,
        context: &QueryContext<'_>,
        file: GoFile<'_>,
        site: &Site,
        sides @ [target, operand]: [TypeId; 2],
    ) -> bool {
        let types = context.types;
        let is_library = types.package(file.package).name != "main" && !is_test_file(file.path);
        // A library uses `reflect` to look into its callers' types, which need not name the target.
        let is_offered = context.is_public(target) == Some(true)
            || site.is_reflected && missing_methods(types, sides).all(|it| it.package().is_none());
        is_library
            && is_offered
            && context.is_public(operand) != Some(false)
            && *self
                .open
                .entry((context.build.number(), operand))
                .or_insert_with(|| context.is_open(operand))
    }

    /// Whether an idiom can only succeed through a type that implements its target.
    fn needs_implementer(
        &mut self,
        context: &QueryContext<'_>,
        file: GoFile<'_>,
        site: &Site,
    ) -> bool {
        let build = context.build;
        match site.kind {
            // An `As` method that asserts a pointer to the target fills it in by itself.
            SiteKind::Idiom(Idiom::ErrorsAs | Idiom::ErrorsAsType) => {
                let targets = self.targets.entry(build.number()).or_insert_with(|| {
                    let all = context.snapshot.sites(build, Coverage::All, |_| true);
                    all.iter().flat_map(|it| &it.1.sites).map(|it| it.target).collect()
                });
                !context.types.pointer(site.target).is_ok_and(|it| targets.contains(&it))
            }
            // A `reflect.Type` may be no more than a name, the key of a map, or a sample in a test.
            SiteKind::Idiom(Idiom::ReflectTypeOf | Idiom::ReflectTypeFor) => {
                let search = || {
                    let package = build.program().sources().get(file.package);
                    let compares =
                        |text: String| TYPE_COMPARISONS.iter().any(|it| text.contains(it));
                    let mut files = package.into_iter().flat_map(|it| &it.files);
                    files.any(|file| context.text_of(&file.path).is_none_or(compares))
                };
                let known = self.compares_types.entry((build.number(), file.package));
                !is_test_file(file.path) && *known.or_insert_with(search)
            }
            _ => true,
        }
    }

    /// Whether a generator of the user's writes the methods, into code that may be anywhere.
    fn is_generated(&mut self, context: &QueryContext<'_>, sides: [TypeId; 2]) -> bool {
        let generated = self.generated.get_or_insert_with(|| {
            let snapshot = context.snapshot;
            let files = snapshot.builds().flat_map(|build| snapshot.files(build, Coverage::Added));
            // The strings of tests are samples of input.
            let own = files.filter(|it| it.origin == Origin::Own && !is_test_file(it.path));
            own.flat_map(|file| snapshot.program().methods_in_strings(file.path)).collect()
        });
        let types = context.types;
        missing_methods(types, sides).all(|name| generated.contains(types.name_text(name)))
    }

    /// Whether files for other platforms, tags or tests give one type methods of all the names.
    fn is_left_out(
        &mut self,
        context: &QueryContext<'_>,
        origin: Origin,
        sides: [TypeId; 2],
    ) -> bool {
        let types = context.types;
        let wanted = methods_of(types, &sides);
        let left_out =
            self.left_out.entry(origin).or_insert_with(|| context.left_out_types(origin));
        left_out.iter().any(|LeftOut { package, built, methods }| {
            let declares = |name: Name| {
                name.package().is_none_or(|it| it == *package)
                    && methods.contains(types.name_text(name))
            };
            let has =
                |name| built.is_some_and(|it| types.pointer_method_set(it).get(name).is_some());
            let mut missing = missing_methods(types, sides);
            // What the operand asks of a type that is wholly left out may be promoted.
            missing.clone().any(declares)
                && missing.all(|name| declares(name) || has(name))
                && (built.is_none() || wanted.iter().all(|it| declares(it.name) || has(it.name)))
        })
    }
}

impl QueryContext<'_> {
    /// Whether other modules are meant to implement an interface. One with unexported methods is
    /// open if some other package has got those by embedding.
    fn is_open(&self, interface: TypeId) -> bool {
        // gRPC's `mustEmbedUnimplemented...` says so itself.
        let seals = |name: &Name| !self.types.name_text(*name).starts_with("mustEmbed");
        let names = methods_of(self.types, &[interface]).into_iter().map(|method| method.name);
        let Some(home) = names.filter(seals).find_map(Name::package) else { return true };
        self.passers([interface]).filter(|it| it.found.is_ok()).any(|it| {
            let decl = it.build.types().decl(it.entry.ty).filter(|decl| !decl.is_alias);
            decl.is_some_and(|decl| decl.package != Some(home))
        })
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

    fn left_out_types(&self, origin: Origin) -> Vec<LeftOut> {
        let (program, types) = (self.snapshot.program(), self.snapshot.primary().types());
        let packages = self.snapshot.builds().flat_map(|it| it.program().sources().packages());
        let read = packages.flat_map(|it| &it.files).map(|file| &*file.path).collect();
        let packages = program.sources().packages().filter(|it| it.origin == origin);
        let each = packages.flat_map(|package| {
            program.methods_left_out(package, &read).into_iter().map(|(receiver, methods)| {
                let decl =
                    types.declared_symbol(&receiver).and_then(|it| types.lookup(package.id, it));
                LeftOut {
                    package: package.id,
                    built: decl.map(|it| it.target.unwrap_or(it.ty)),
                    methods,
                }
            })
        });
        each.collect()
    }
}
