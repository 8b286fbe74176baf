//! Methods that are never called for the sake of their letter case, such as `MarshalJson`.

use foldhash::{HashMap, HashSet};

use super::{Rule, Violation};
use crate::query::context::QueryContext;
use crate::query::passing::{combined, methods_of};
use crate::source::Site;
use crate::types::{Decl, Method, MethodDecl, Origin, Position, Type, TypeId, Types};
use crate::workspace::Build;
use crate::workspace::in_bodies::Coverage;
use crate::workspace::index::Role;

/// A site that asks for a method of this name.
struct Asker<'a> {
    build: &'a Build,
    site: &'a Site,
    name: &'a str,
}

/// The methods that any site of any build asks for, by their names in lower case.
pub(super) struct AssertedMethods<'a>(HashMap<String, Vec<Asker<'a>>>);

impl<'a> AssertedMethods<'a> {
    pub(super) fn new(context: &QueryContext<'a>) -> AssertedMethods<'a> {
        let mut askers = HashMap::<_, Vec<_>>::default();
        for build in context.snapshot.builds() {
            let (types, asserted) =
                (build.types(), context.snapshot.asserted(build, Coverage::Added));
            let mut seen = HashSet::default();
            let sites = asserted.targets.iter().flat_map(|target| &asserted.by_target[target]);
            for site in sites.filter(|site| seen.insert((site.target, site.operand))) {
                for method in methods_of(types, &[site.target]) {
                    let name = types.name_text(method.name);
                    askers.entry(name.to_lowercase()).or_default().push(Asker {
                        build,
                        site,
                        name,
                    });
                }
            }
        }
        // A message names the first, so `fmt.Stringer` comes before its private copies.
        let is_public = |it: &Asker<'_>| {
            it.build.named(it.site.target).is_some_and(|decl| it.build.is_importable(decl))
        };
        askers.values_mut().for_each(|all| all.sort_by_cached_key(|it| !is_public(it)));
        AssertedMethods(askers)
    }
}

/// An unexported method is meant to differ from an exported one, as `close` from `Close`.
fn is_misspelling(types: &Types, have: Method, want: Method) -> bool {
    have.signature == want.signature
        && have.name != want.name
        && have.name.package() == want.name.package()
        && types.name_text(have.name).to_lowercase() == types.name_text(want.name).to_lowercase()
}

fn declares(decl: &Decl, want: Method) -> bool {
    decl.methods.binary_search_by_key(&want.name, |it| it.method.name).is_ok()
}

impl<'a> QueryContext<'a> {
    /// Among the types that this build adds or changes.
    pub(super) fn misspelt_methods(
        &self,
        asserted: &AssertedMethods<'a>,
        only_own: bool,
    ) -> Vec<Violation> {
        let entries = self.index().entries.iter();
        let entries = entries.take_while(|it| !only_own || it.origin == Origin::Own);
        let concrete = entries.filter(|it| it.role == Role::Concrete && !it.is_alias());
        let mut found = Vec::new();
        for decl in self.within_budget(concrete).filter_map(|it| self.types.decl(it.ty)) {
            let stubs = self.promoted_by_letters(decl);
            for declared in &decl.methods {
                let letters = self.types.name_text(declared.method.name).to_lowercase();
                let askers = asserted.0.get(&letters).map_or(&[][..], |it| it);
                let violation = askers.iter().find_map(|it| self.unasked(decl, declared, it));
                let violation = violation
                    .or_else(|| self.not_overriding(decl, declared, *stubs.get(&letters)?));
                found.extend(violation.filter(|it| {
                    self.keeps_position(it.position)
                        && self.file_at(it.position).is_some_and(|file| !file.generated)
                        && !self.serves_an_interface(decl, declared.method, askers)
                        && self.is_deprecated(it.position) != Some(true)
                }));
            }
        }
        found
    }

    /// The promoted methods that have the signature of a declared one, and their holders.
    fn promoted_by_letters(&self, decl: &Decl) -> HashMap<String, (Method, TypeId)> {
        let signatures = HashSet::from_iter(decl.methods.iter().map(|it| it.method.signature));
        let all =
            if signatures.is_empty() { &[] } else { self.types.method_set(decl.ty).on_either() };
        let alike = all.iter().filter(|it| signatures.contains(&it.method.signature));
        let promoted = alike.filter(|it| !declares(decl, it.method));
        promoted
            .map(|it| (self.types.name_text(it.method.name).to_lowercase(), (it.method, it.holder)))
            .collect()
    }

    /// What a type must have to pass the site, in the types of this build.
    fn wanted_by(&self, Asker { build, site, .. }: &Asker<'_>) -> Option<Vec<Method>> {
        let sides = [site.target, site.operand.unwrap_or(TypeId::ANY)];
        Some(methods_of(self.types, &[combined(build.types(), &sides, self.types)?.ty]))
    }

    fn has_on_pointer(&self, decl: &Decl, want: Method) -> bool {
        self.types.has_method(self.types.pointer_method_set(decl.ty), want) == Ok(true)
    }

    /// If the type would pass the site, were this method and any like it spelt as asked.
    fn unasked(&self, decl: &Decl, declared: &MethodDecl, asker: &Asker<'_>) -> Option<Violation> {
        let (types, have) = (self.types, declared.method);
        if types.name_text(have.name) == asker.name {
            return None;
        }
        let wanted = self.wanted_by(asker)?;
        let &want = wanted.iter().find(|&&want| is_misspelling(types, have, want))?;
        let is_misspelt =
            |want| decl.methods.iter().any(|it| is_misspelling(types, it.method, want));
        let would_pass = wanted.iter().all(|&it| self.has_on_pointer(decl, it) || is_misspelt(it));
        if !would_pass || types.pointer_method_set(decl.ty).get(want.name).is_some() {
            return None;
        }
        let asking = self.in_build(asker.build);
        let effect = format!("implement {}", asking.spell_exactly(asker.site.target));
        let violation = self.misspelt(decl, declared, want, &effect)?;
        Some(Violation { related: Vec::from_iter(asking.place(asker.site.position)), ..violation })
    }

    fn not_overriding(
        &self,
        decl: &Decl,
        declared: &MethodDecl,
        (want, holder): (Method, TypeId),
    ) -> Option<Violation> {
        if !is_misspelling(self.types, declared.method, want) {
            return None;
        }
        let effect = format!("override the method of {}", self.spell(holder));
        let related = Vec::from_iter(self.locate(holder, want.name).map(|it| it.1));
        Some(Violation { related, ..self.misspelt(decl, declared, want, &effect)? })
    }

    fn misspelt(
        &self,
        decl: &Decl,
        declared: &MethodDecl,
        want: Method,
        effect: &str,
    ) -> Option<Violation> {
        // A getter such as `Id` cannot take the name of its field.
        if let Type::Struct(fields) = self.types.get(decl.underlying?)
            && fields.iter().any(|field| field.name == want.name)
        {
            return None;
        }
        let [have, want] = [declared.method, want].map(|it| self.types.name_text(it.name));
        let ty = self.spell(decl.ty);
        let message = format!("{ty} does not {effect}: rename {have} to {want}");
        Some(Violation {
            ty: Some(ty),
            ..Violation::new(Rule::WrongCase, declared.position?, message)
        })
    }

    /// Whether the comment above a method says that its spelling is kept only for old callers.
    fn is_deprecated(&self, position: Position) -> Option<bool> {
        let at = self.build.program().locate(position)?;
        let text = self.text_of(at.path)?;
        let above = Vec::from_iter(text.lines().take(at.line.saturating_sub(1) as usize));
        let mut comment = above.iter().rev().map_while(|line| line.strip_prefix("//"));
        Some(comment.any(|line| line.trim_start().starts_with("Deprecated:")))
    }

    /// Whether the method is spelt as some interface wants it, which the type implements.
    fn serves_an_interface(&self, decl: &Decl, method: Method, askers: &[Asker<'_>]) -> bool {
        let types = self.types;
        let is_served = |wanted: Vec<Method>| {
            wanted.contains(&method) && wanted.iter().all(|&it| self.has_on_pointer(decl, it))
        };
        let names = || types.method_set(decl.ty).on_either().iter().map(|it| it.method.name);
        let declared = self.search(true, |_, index| index.interfaces_for(names()));
        let declared = declared.into_iter().map(|entry| methods_of(types, &[entry.denoted]));
        declared.chain(askers.iter().filter_map(|it| self.wanted_by(it))).any(is_served)
    }
}
