//! Finds the type arguments with which a generic type implements a generic interface.
//!
//! This is a small satisfiability problem. The variables are the parameters of both sides; the
//! type must satisfy the interface, and each variable its constraint. An argument may be any type
//! that could be declared, whether or not the program has it. `state` draws the conclusions that
//! are forced, and `search` chooses among the terms of unions.

mod instantiation;
mod needs;
mod search;
mod state;
mod steps;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub use self::instantiation::{Argument, Instantiation, OpenType};
use self::search::Search;
use super::{Doubt, Truth, Type, TypeId, Types};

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
            let found = self.infer_for(form, ty, interface);
            certainly(found.as_ref().map(Option::is_some).map_err(|&doubt| doubt));
            found.ok()?
        };
        attempt(ty.ty).or_else(|| {
            // Every pointer is comparable, which says nothing about `ty`.
            self.as_interface(interface.ty).ok()??.methods().first()?;
            Some(Instantiation { needs_pointer: true, ..attempt(self.pointer(ty.ty).ok()?)? })
        })
    }

    fn infer_for(
        &self,
        form: TypeId,
        ty: &OpenType,
        interface: &OpenType,
    ) -> Result<Option<Instantiation>, Doubt> {
        if ty.params.is_empty() && interface.params.is_empty() {
            let Ok(truth) = self.satisfies_once(form, interface.ty) else { return Ok(None) };
            return Ok(truth?.then(|| Instantiation::not_generic(form, interface.ty)));
        }
        let search = Search::new(self, form, ty, interface);
        search.solve()?.map(|solution| search.instantiation(&solution)).transpose()
    }

    /// An argument for every parameter of both sides with which `ty` itself implements
    /// `interface`, if there are such: the proof of an [`Instantiation`] that leaves some free.
    /// Tests hand it to the Go compiler.
    #[doc(hidden)]
    pub fn find_witness(
        &self,
        ty: &OpenType,
        interface: &OpenType,
    ) -> Result<Option<Vec<(TypeId, Argument)>>, Doubt> {
        let search = Search::new(self, ty.ty, ty, interface);
        Ok(search.solve()?.map(|solution| search.witness(&solution)))
    }

    /// The instances that bring `ty` closest to `interface`, whether or not it implements it.
    pub fn infer_closest(&self, ty: &OpenType, interface: &OpenType) -> Option<Instantiation> {
        if ty.params.is_empty() && interface.params.is_empty() {
            return Some(Instantiation::not_generic(ty.ty, interface.ty));
        }
        Search::new(self, ty.ty, ty, interface).closest().ok()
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
