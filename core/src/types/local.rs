//! Types that functions declare. They are read on demand, so they live in the upper layer.

use std::sync::OnceLock;

use super::{Decl, DeclId, Types};
#[cfg(feature = "source")]
use super::{Limit, PackageId, Position, Symbol, Type, TypeId, TypeParam};

/// The [`DeclId::index`] of the first local type. No package declares so many.
const FIRST_INDEX: u32 = 1 << 31;

/// Only the thread that declares it knows its id until it is defined.
#[derive(Default)]
pub(super) struct LocalDecl {
    declared: OnceLock<Decl>,
    defined: OnceLock<Decl>,
}

impl Types {
    #[inline]
    pub(super) fn decl_by_id(&self, id: DeclId) -> Option<&Decl> {
        self.base.decl(id).or_else(|| {
            let local = self.local_decl(id)?;
            local.defined.get().or(local.declared.get())
        })
    }

    fn local_decl(&self, id: DeclId) -> Option<&LocalDecl> {
        self.locals.get(id.index.checked_sub(FIRST_INDEX)? as usize)
    }

    /// Declares a new local type. Fill in the result, and pass it to [`Types::define_local`].
    #[cfg(feature = "source")]
    pub(crate) fn declare_local(
        &self,
        package: PackageId,
        (name, local_name): (Symbol, Symbol),
        params: &[Symbol],
        position: Position,
    ) -> Result<Decl, Limit> {
        let place = self.locals.push(LocalDecl::default());
        let (package, index) = (Some(package), FIRST_INDEX + place as u32);
        let ty = self.add_unhashed(Type::Named(DeclId { package, index }))?;
        let params = (0..).zip(params).map(|(index, &name)| {
            let ty = self.intern(Type::Param { owner: ty, index })?;
            Ok(TypeParam { name, ty, constraint: TypeId::ANY })
        });
        let decl = Decl {
            local_name: Some(local_name),
            params: params.collect::<Result<_, Limit>>()?,
            ..Decl::new(ty, package, name, Some(position))
        };
        self.count_allocation(2 * size_of::<LocalDecl>() + 2 * size_of_val(&*decl.params));
        Ok(self.locals[place].declared.get_or_init(|| decl).clone())
    }

    #[cfg(feature = "source")]
    pub(crate) fn define_local(&self, mut decl: Decl, definition: TypeId) {
        decl.target = decl.is_alias.then_some(definition);
        decl.underlying = Some(self.underlying_or_unknown(definition).unwrap_or(definition));
        self.count_allocation(size_of_val(&*decl.members));
        if let Type::Named(id) = *self.get(decl.ty)
            && let Some(local) = self.local_decl(id)
        {
            local.defined.get_or_init(|| decl);
        }
    }
}
