//! Derives a property of a type from those of the types that it contains by value.

use foldhash::HashSet;

use super::{Doubt, IdMap, Limit, Type, TypeId, Types};

/// Gives the property of a field's or element's type.
pub(super) type Part<'a, T> = &'a dyn Fn(TypeId) -> Result<T, Doubt>;

impl Types {
    /// Applies `combine` to `root` and all that it contains, innermost first, and caches each
    /// result. The stack is explicit because chains of named types have no limit on their length.
    pub(super) fn fold_by_value<T: Copy>(
        &self,
        cache: &IdMap<Result<T, Doubt>>,
        root: TypeId,
        combine: impl Fn(TypeId, Part<'_, T>) -> Result<T, Doubt>,
    ) -> Result<T, Doubt> {
        if let Some(&known) = cache.get(root) {
            return known;
        }
        // A part with no result yet is still on the stack, so it contains itself.
        let part = |ty| cache.get(ty).copied().unwrap_or(Err(Doubt::Recursive(ty)));
        let mut entered = HashSet::from_iter([root]);
        let mut stack = vec![(root, 0)];
        let mut instances = 0;
        while let Some((ty, next)) = stack.last_mut() {
            let Some(inner) = self.contained(*ty, *next)? else {
                let _ = cache.insert(*ty, combine(*ty, &part));
                stack.pop();
                continue;
            };
            *next += 1;
            if cache.get(inner).is_none() && entered.insert(inner) {
                instances += usize::from(matches!(self.get(inner), Type::Instance { .. }));
                if instances > Limit::INSTANCES {
                    return *cache.insert(root, Err(Limit::Instances.into()));
                }
                stack.push((inner, 0));
            }
        }
        part(root)
    }

    /// The type of field `index` of a struct, or at index 0, of an array's elements.
    fn contained(&self, ty: TypeId, index: usize) -> Result<Option<TypeId>, Doubt> {
        Ok(match self.underlying(ty).map(|underlying| self.get(underlying)) {
            Ok(Type::Struct(fields)) => fields.get(index).map(|field| field.ty),
            Ok(Type::Array { elem, .. }) if index == 0 => Some(*elem),
            // A builder may yet define it, so nothing that contains it may be cached.
            Err(doubt @ Doubt::Undefined(_)) => return Err(doubt),
            _ => None,
        })
    }
}
