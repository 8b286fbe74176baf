//! Suggests what to do about a method that a type lacks.

use super::context::QueryContext;
use super::explain::{Fault, Subject, as_method};
use super::{Fix, Reason};
use crate::types::{Method, Type, TypeId, is_exported};

impl QueryContext<'_> {
    pub(super) fn fix(
        &self,
        subject: &Subject<'_>,
        interface: TypeId,
        fault: &Fault,
        by_pointer: Option<TypeId>,
    ) -> Option<Fix> {
        let types = self.types;
        let (method, ty) = (types.name_text(fault.want.name).into(), || types.spell(subject.base));
        let alike = fault.have.as_ref().and_then(as_method);
        let alike = alike.filter(|have| have.signature == fault.want.signature);
        match (fault.reason, alike.map(|have| types.name_text(have.name).into())) {
            (Reason::PointerReceiver, _) if let Some(pointer) = by_pointer => {
                Some(Fix::UsePointer(types.spell(pointer)))
            }
            (Reason::PointerReceiver, Some(_)) => Some(Fix::PointerHas { ty: ty(), method }),
            (Reason::Missing | Reason::WrongCase | Reason::Unexported, _)
                if let Some(embed) = self.embed_for(subject, interface, fault.want) =>
            {
                Some(embed)
            }
            (Reason::WrongCase, Some(from)) => Some(Fix::Rename { from, to: method }),
            (Reason::Missing, Some(method)) => Some(Fix::PointerHasOtherCase { ty: ty(), method }),
            (Reason::Missing, None) => self.not_inherited(subject.ty, fault.want),
            (Reason::Unexported, _) => Some(match types.package_of(fault.want.name) {
                Some(it) => Fix::EmbedExported { package: it.path.clone(), method, ty: None },
                None => Fix::NameTheInterface(method),
            }),
            (Reason::Ambiguous, _) => Some(Fix::Declare { ty: ty(), method }),
            _ => None,
        }
    }

    /// What to embed for an unexported method of another package, which `subject` cannot declare.
    fn embed_for(&self, subject: &Subject<'_>, interface: TypeId, want: Method) -> Option<Fix> {
        let (types, package) = (self.types, self.types.package_of(want.name)?);
        let decl = types.decl(subject.base)?;
        let is_pointer = matches!(types.get(types.underlying(decl.ty).ok()?), Type::Pointer(_));
        if decl.package == want.name.package() || is_pointer {
            return None;
        }
        let is_interface = matches!(types.as_interface(subject.base), Ok(Some(_)));
        let ty = match is_interface {
            true => self.is_exported(interface).then_some(interface),
            false => self.best_to_embed(interface, want),
        };
        let on_value = |ty| types.method_set(ty).get(want.name).is_some();
        let star = |ty| if on_value(ty) || subject.ty != subject.base { "" } else { "*" };
        Some(Fix::EmbedExported {
            package: package.path.clone(),
            method: types.name_text(want.name).into(),
            ty: ty.map(|ty| format!("{}{}", star(ty), self.spell(ty))),
        })
    }

    fn is_exported(&self, ty: TypeId) -> bool {
        self.types.decl(ty).is_some_and(|decl| is_exported(self.types.text(decl.name)))
    }

    /// The exported type that is most plainly meant to supply `want`: a stub with no state, such
    /// as gRPC's `Unimplemented...`; a base that leaves the other methods to be written; the
    /// interface itself; or else any that has it.
    fn best_to_embed(&self, interface: TypeId, want: Method) -> Option<TypeId> {
        let (types, mut known) = (self.types, self.embeddable.borrow_mut());
        *known.entry((interface, want)).or_insert_with(|| {
            let neighbours = want
                .name
                .package()
                .into_iter()
                .flat_map(|it| types.declared_in(it))
                .filter(|it| !it.is_alias);
            let has_it = |ty| {
                let have = types.method_set(ty).get_on_either(want.name);
                have.is_some_and(|have| have.method == want)
            };
            let rank = |ty| {
                let is_concrete = matches!(types.as_interface(ty), Ok(None));
                let is_whole = types.pointer(ty).is_ok_and(|it| self.satisfies(it, interface));
                let is_empty = types.layout(ty).is_ok_and(|layout| layout.size == 0);
                let is_base = is_concrete && (is_empty || !is_whole);
                (!is_base, ty != interface, !is_whole, types.spell(ty))
            };
            let candidates = neighbours.map(|decl| decl.ty).chain([interface]);
            candidates.filter(|&ty| self.is_exported(ty) && has_it(ty)).min_by_key(|&ty| rank(ty))
        })
    }

    /// Explains a method that `ty` might be thought to inherit, from what it is defined as or
    /// points to.
    fn not_inherited(&self, ty: TypeId, want: Method) -> Option<Fix> {
        let types = self.types;
        let has_it = |ty| types.has_method(types.method_set(ty), want) == Ok(true);
        let method = types.name_text(want.name).into();
        if let Type::Pointer(elem) = *types.get(types.underlying(ty).ok()?) {
            let plain = types.pointer(types.strip_pointer(elem).0).ok()?;
            if plain != ty {
                let pointer = has_it(plain).then(|| types.spell(plain))?;
                return Some(Fix::UsePlainPointer { pointer, method });
            }
        }
        let base = types.strip_pointer(ty).0;
        let definition = types.specialize(*types.decl(base)?.inherits.first()?, base).ok()?;
        has_it(types.pointer(definition).ok()?)
            .then(|| Fix::EmbedDefinition { ty: types.spell(definition), method })
    }
}
