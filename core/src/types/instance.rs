//! Generic instances, and looking through names to underlying types.

use foldhash::{HashMap, HashSet};

use super::{Doubt, Interface, Kind, Limit, Type, TypeError, TypeId, Types};

impl Types {
    /// `origin[args]`. The arguments are counted, but not checked against their constraints:
    /// [`Types::unsatisfied_argument`] does that. An unknown type takes any number, and an
    /// alias gives what it stands for.
    pub fn instantiate(&self, origin: TypeId, args: &[TypeId]) -> Result<TypeId, TypeError> {
        let want = match (self.get(origin), self.decl(origin)) {
            (Type::Named(_), Some(decl)) => decl.params.len(),
            (Type::Unknown { .. }, _) => args.len(),
            _ => 0,
        };
        if want == 0 || want != args.len() {
            let name = self.spell(origin);
            return Err(TypeError::ArgumentCount { name, have: args.len(), want });
        }
        match self.alias(origin) {
            Some(generic) if let Some(linkage) = self.linkage() => {
                self.linked_instance(linkage, generic, args)
            }
            Some(alias) => {
                let target =
                    alias.target.ok_or_else(|| TypeError::Undefined(self.spell(origin)))?;
                Ok(self.bind_params(target, origin, args)?)
            }
            None => self.intern_checked(Type::Instance { origin, args: args.into() }),
        }
    }

    /// The first argument of `instance` that certainly fails its constraint, and that constraint.
    pub fn unsatisfied_argument(&self, instance: TypeId) -> Option<(TypeId, TypeId)> {
        let Type::Instance { args, .. } = self.get(instance) else { return None };
        args.iter().zip(&self.decl(instance)?.params).find_map(|(&arg, param)| {
            let constraint = self.specialize(param.constraint, instance).ok()?;
            let truth = self.satisfies(arg, constraint).ok()?;
            (truth == Ok(false)).then_some((arg, constraint))
        })
    }

    /// Whether `id` is a generic type that still needs its arguments.
    pub fn is_generic(&self, id: TypeId) -> bool {
        matches!(self.get(id), Type::Named(_))
            && self.decl(id).is_some_and(|decl| !decl.params.is_empty())
    }

    /// A type parameter that no named type owns, for a generic function. Its
    /// owner reads as `any`.
    pub fn placeholder(&self, index: u32) -> Result<TypeId, Limit> {
        self.intern(Type::Param { owner: TypeId::ANY, index })
    }

    /// `ty` with each type parameter replaced by what `argument` gives for it, if anything.
    pub fn substitute(
        &self,
        ty: TypeId,
        argument: &impl Fn(TypeId) -> Option<TypeId>,
    ) -> Result<TypeId, Limit> {
        self.substitute_once(ty, argument, &mut HashMap::default())
    }

    fn substitute_once(
        &self,
        ty: TypeId,
        argument: &impl Fn(TypeId) -> Option<TypeId>,
        done: &mut HashMap<TypeId, TypeId>,
    ) -> Result<TypeId, Limit> {
        let entry = self.entry(ty);
        if !entry.has_params {
            return Ok(ty);
        }
        if let Type::Param { .. } = entry.ty {
            return Ok(argument(ty).unwrap_or(ty));
        }
        if let Some(&result) = done.get(&ty) {
            return Ok(result);
        }
        let shape = entry.ty.map_parts(|part| self.substitute_once(part, argument, done))?;
        let result = self.intern(shape)?;
        done.insert(ty, result);
        Ok(result)
    }

    /// The type parameters that `ty` mentions, some perhaps more than once.
    pub fn params_in(&self, ty: TypeId) -> Vec<TypeId> {
        let (mut params, mut pending, mut seen) = (Vec::new(), vec![ty], HashSet::default());
        while let Some(ty) = pending.pop() {
            match self.get(ty) {
                Type::Param { .. } => params.push(ty),
                _ if !self.has_params(ty) || !seen.insert(ty) => {}
                shape => shape.for_each_part(|part| pending.push(part)),
            }
        }
        params
    }

    /// `ty`, a part of a generic declaration, as it is in `instance`. Any other type in the
    /// place of `instance` changes nothing.
    pub fn specialize(&self, ty: TypeId, instance: TypeId) -> Result<TypeId, Limit> {
        let Type::Instance { origin, args } = self.get(instance) else { return Ok(ty) };
        self.bind_params(ty, *origin, args)
    }

    /// `ty` with `args` in the place of the parameters of `origin`.
    pub fn bind_params(
        &self,
        ty: TypeId,
        origin: TypeId,
        args: &[TypeId],
    ) -> Result<TypeId, Limit> {
        self.substitute(ty, &|param| match *self.get(param) {
            Type::Param { owner, index } if owner == origin => args.get(index as usize).copied(),
            _ => None,
        })
    }

    /// The underlying type, as Go defines it. A C type stands for its own, unless its name tells.
    #[inline]
    pub fn underlying(&self, id: TypeId) -> Result<TypeId, Doubt> {
        let underlying = self.underlying_or_unknown(id)?;
        match *self.get(underlying) {
            Type::Unknown { cause, .. } => Err(Doubt::Unreadable(cause)),
            Type::Param { .. } => Err(Doubt::Param(underlying)),
            _ => Ok(underlying),
        }
    }

    pub(super) fn underlying_or_unknown(&self, id: TypeId) -> Result<TypeId, Doubt> {
        match *self.get(id) {
            Type::Named(decl) => {
                self.decl_by_id(decl).and_then(|decl| decl.underlying).ok_or(Doubt::Undefined(id))
            }
            Type::Instance { origin, .. } => {
                let generic = self.underlying_or_unknown(origin)?;
                let specialize = || Ok(self.specialize(generic, id)?);
                *self.derived.underlying.get_or_insert_with(id, specialize)
            }
            Type::C { .. } if let Some([only]) = self.c_basics(id) => Ok(only.id()),
            _ => Ok(id),
        }
    }

    /// The interface that `id` is, directly or by definition.
    pub fn as_interface(&self, id: TypeId) -> Result<Option<&Interface>, Doubt> {
        Ok(match self.get(self.underlying(id)?) {
            Type::Interface(interface) => Some(interface),
            _ => None,
        })
    }

    /// The constraint of `id`, if it is a type parameter.
    pub fn constraint(&self, id: TypeId) -> Option<TypeId> {
        let Type::Param { owner, index } = *self.get(id) else { return None };
        Some(self.decl(owner)?.params.get(index as usize)?.constraint)
    }

    /// The kind of the underlying type.
    pub fn kind(&self, id: TypeId) -> Result<Kind, Doubt> {
        let underlying = self.underlying(id)?;
        Ok(match self.get(underlying) {
            Type::Basic(basic) => Kind::Basic(*basic),
            Type::Pointer(_) => Kind::Pointer,
            Type::Slice(_) => Kind::Slice,
            Type::Array { .. } => Kind::Array,
            Type::Map { .. } => Kind::Map,
            Type::Chan { .. } => Kind::Chan,
            Type::Func(_) | Type::GenericMethod { .. } => Kind::Func,
            Type::Struct(_) => Kind::Struct,
            Type::Interface(_) => Kind::Interface,
            _ => return Err(Doubt::C(underlying)),
        })
    }
}
