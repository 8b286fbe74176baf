//! The signs that an assertion is meant for a type which no build has.

use foldhash::{HashMap, HashSet};

use crate::query::context::QueryContext;
use crate::query::passing::{Passer, methods_of};
use crate::source::{GoFile, Idiom, LeftOutType, Site, SiteKind, is_test_file};
use crate::types::{Method, Name, Origin, PackageId, Type, TypeId, Types};
use crate::workspace::in_bodies::Coverage;

/// The calls by which `reflect` asks whether one type implements another.
const TYPE_COMPARISONS: [&str; 3] = [".Implements(", ".AssignableTo(", ".ConvertibleTo("];

/// The target's methods that the operand lacks. A target that is no interface has none.
pub(super) fn missing_methods(
    types: &Types,
    [target, operand]: [TypeId; 2],
) -> impl Iterator<Item = Method> {
    let wanted = types.as_interface(target).ok().flatten().map_or(&[][..], |it| it.methods());
    wanted.iter().copied().filter(move |it| types.method_set(operand).get(it.name).is_none())
}

/// A type with methods in files that the one build of `-p` leaves out.
struct LeftOut {
    package: PackageId,
    /// The type, if the build declares it.
    built: Option<TypeId>,
    written: LeftOutType,
}

/// Each search is made once, and only when some site would otherwise be reported.
#[derive(Default)]
pub(super) struct OutsideTypes {
    open: HashMap<(usize, TypeId), bool>,
    /// For each build, each target of its sites, and whether it is asked of a value from `reflect`.
    targets: HashMap<usize, HashMap<TypeId, bool>>,
    compares_types: HashMap<(usize, PackageId), bool>,
    generated: Option<HashSet<(String, usize)>>,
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
            || context.types.package(file.package).name != "main"
                && self.is_generated(context, sides)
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
        // `Type.Implements` mostly guards such an assertion.
        let is_type =
            matches!(site.kind, SiteKind::Idiom(Idiom::ReflectTypeOf | Idiom::ReflectTypeFor));
        let is_reflected =
            site.is_reflected || is_type && self.targets(context).get(&target) == Some(&true);
        // A library uses `reflect` to look into its callers' types, which need not name the target.
        let is_offered = context.is_public(target) == Some(true)
            || is_reflected && missing_methods(types, sides).all(|it| it.name.package().is_none());
        is_library
            && is_offered
            && context.is_public(operand) != Some(false)
            && *self
                .open
                .entry((context.build.number(), operand))
                .or_insert_with(|| context.is_open(operand))
    }

    fn targets(&mut self, context: &QueryContext<'_>) -> &HashMap<TypeId, bool> {
        self.targets.entry(context.build.number()).or_insert_with(|| {
            let (all, mut targets) = (
                context.snapshot.sites(context.build, Coverage::All, |_| true),
                HashMap::default(),
            );
            for site in all.iter().flat_map(|it| &it.1.sites) {
                *targets.entry(site.target).or_default() |= site.is_reflected;
            }
            targets
        })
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
                let targets = self.targets(context);
                !context.types.pointer(site.target).is_ok_and(|it| targets.contains_key(&it))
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
        missing_methods(types, sides).all(|Method { name, signature }| {
            let Type::Func(signature) = types.get(signature) else { return false };
            generated.contains(&(types.name_text(name).into(), signature.params().len()))
        })
    }

    /// Whether files for other platforms, tags or tests may give one type all the methods.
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
        left_out.iter().any(|LeftOut { package, built, written }| {
            let declares = |want: Method| {
                let Type::Func(signature) = types.get(want.signature) else { return false };
                let counts = [signature.params().len(), signature.results().len()];
                want.name.package().is_none_or(|it| it == *package)
                    && written.methods.contains(&(types.name_text(want.name).into(), counts))
            };
            let has = |want| {
                built.is_some_and(|it| {
                    types.has_method(types.pointer_method_set(it), want) != Ok(false)
                })
            };
            missing_methods(types, sides).any(declares)
                && missing_methods(types, sides).all(|it| declares(it) || has(it))
                && (written.embeds || wanted.iter().all(|&it| declares(it) || has(it)))
        })
    }
}

impl QueryContext<'_> {
    /// Whether other modules are meant to implement an interface. One with unexported methods is
    /// open if some other package has got those by embedding a type that is made for it.
    fn is_open(&self, interface: TypeId) -> bool {
        // gRPC's `mustEmbedUnimplemented...` says so itself.
        let seals = |name: &Name| !self.types.name_text(*name).starts_with("mustEmbed");
        let names = methods_of(self.types, &[interface]).into_iter().map(|method| method.name);
        let Some(seal) = names.filter(seals).find(|it| it.package().is_some()) else { return true };
        self.passers([interface]).filter(|it| it.found.is_ok()).any(
            |Passer { build, entry, .. }| {
                let types = build.types();
                // A wrapper or a mock can embed any interface.
                let holder =
                    types.method_set(entry.denoted).get_on_either(seal).map(|it| it.holder);
                holder.is_some_and(|it| types.as_interface(it) == Ok(None))
                    && types
                        .decl(entry.ty)
                        .is_some_and(|it| !it.is_alias && it.package != seal.package())
            },
        )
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
            program.types_left_out(package, &read).into_iter().map(|(receiver, written)| {
                let decl =
                    types.declared_symbol(&receiver).and_then(|it| types.lookup(package.id, it));
                LeftOut {
                    package: package.id,
                    built: decl.map(|it| it.target.unwrap_or(it.ty)),
                    written,
                }
            })
        });
        each.collect()
    }
}
