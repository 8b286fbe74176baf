//! Finds the type arguments with which a generic type implements a generic interface.

mod search;

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Truth, Type, TypeId, Types, Unifier};

/// A type, and the type parameters in it that may take any argument that their constraints allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenType {
    /// The type, written in terms of `params`.
    pub ty: TypeId,
    /// Its free parameters. A type that is not generic has none.
    pub params: Vec<TypeId>,
}

/// A type and an interface with inferred arguments. A parameter that nothing binds stands as its
/// own argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instantiation {
    /// The type, or its pointer if `needs_pointer`.
    pub ty: TypeId,
    /// Whether only the pointer to the given type implements the interface.
    pub needs_pointer: bool,
    /// The interface.
    pub interface: TypeId,
    /// Each parameter of both sides, with its argument. Empty if neither side was generic.
    pub bindings: Vec<(TypeId, TypeId)>,
}

impl Types {
    /// `List[T]` for the generic type `List`; any other type as it is.
    pub fn with_own_params(&self, ty: TypeId) -> TypeId {
        if self.is_generic(ty) { self.open(ty).ty } else { ty }
    }

    /// `ty` with the parameters that it, or the type that it points to, still needs arguments for.
    pub fn open(&self, ty: TypeId) -> OpenType {
        let is_generic = self.is_generic(ty);
        if !is_generic && !self.has_params(ty) {
            return OpenType { ty, params: Vec::new() };
        }
        let declared = self.decl(self.strip_pointer(ty).0).into_iter().flat_map(|it| &it.params);
        let params: Vec<TypeId> = declared.map(|param| param.ty).collect();
        OpenType { ty: self.instantiate(ty, &params).unwrap_or(ty), params }
    }

    /// The instances with which `ty`, or else its pointer, implements `interface`.
    ///
    /// `certainly` is told whether each of the two does, and so sees any doubt. It returns
    /// whether that is a certain yes.
    pub fn infer_implementation(
        &self,
        ty: &OpenType,
        interface: &OpenType,
        certainly: impl Fn(Truth) -> bool,
    ) -> Option<Instantiation> {
        let attempt = |form: TypeId| {
            let found = search::solve(self, form, &ty.params, interface);
            certainly(found.as_ref().map(Option::is_some).map_err(|&doubt| doubt));
            found.ok()?
        };
        attempt(ty.ty).or_else(|| {
            // Every pointer is comparable, which says nothing about `ty`.
            self.as_interface(interface.ty).ok()??.methods().first()?;
            Some(Instantiation { needs_pointer: true, ..attempt(self.pointer(ty.ty).ok()?)? })
        })
    }

    /// The instances that bring `ty` closest to `interface`, whether or not it implements it.
    pub fn infer_closest(&self, ty: &OpenType, interface: &OpenType) -> Option<Instantiation> {
        search::closest(self, ty, interface)
    }

    /// The bound parameters and their arguments as text, or `None` if neither side was generic.
    ///
    /// Where parameters of one name on both sides mean different types, each gets its owner's.
    pub fn name_bindings(&self, found: &Instantiation) -> Option<BTreeMap<String, String>> {
        found.bindings.first()?;
        let mut namesakes: HashMap<String, Vec<TypeId>> = HashMap::default();
        for &(param, argument) in &found.bindings {
            namesakes.entry(self.spell(param)).or_default().push(argument);
        }
        let bound = found.bindings.iter().filter(|(param, argument)| param != argument);
        let free = |ty: TypeId| found.bindings.contains(&(ty, ty));
        let named = bound.map(|&(param, argument)| {
            let name = self.spell(param);
            let differs =
                |&other: &TypeId| other != argument && (!free(other) || self.has_params(argument));
            let name = match *self.get(param) {
                Type::Param { owner, .. } if namesakes[&name].iter().any(differs) => {
                    format!("{}.{name}", self.display(owner))
                }
                _ => name,
            };
            (name, self.spell(argument))
        });
        Some(named.filter(|(name, argument)| name != argument).collect())
    }
}

impl Instantiation {
    fn new(
        unifier: &Unifier<'_>,
        ty: TypeId,
        interface: TypeId,
        params: &[TypeId],
    ) -> Option<Self> {
        Some(Instantiation {
            ty: unifier.apply(ty)?,
            needs_pointer: false,
            interface: unifier.apply(interface)?,
            bindings: params.iter().map(|&it| (it, unifier.value(it).unwrap_or(it))).collect(),
        })
    }
}
