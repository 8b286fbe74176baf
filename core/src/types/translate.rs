//! Finds a type of one [`Types`] in another, where the two lie on declarations that share their ids.

use foldhash::HashMap;

use super::{Symbol, Type, TypeId, Types};

/// Each type parameter becomes a [placeholder](Types::placeholder), the same one every time.
pub(crate) struct Translator<'a> {
    from: &'a Types,
    to: &'a Types,
    done: HashMap<TypeId, TypeId>,
}

impl<'a> Translator<'a> {
    pub(crate) fn new(from: &'a Types, to: &'a Types) -> Translator<'a> {
        Translator { from, to, done: HashMap::default() }
    }

    /// `None` if `ty` mentions a named type that only its own side has.
    pub(crate) fn translate(&mut self, ty: TypeId) -> Option<TypeId> {
        let (from, to) = (self.from, self.to);
        if std::ptr::eq(from, to) && !from.has_params(ty) {
            return Some(ty);
        }
        if let Some(&known) = self.done.get(&ty) {
            return Some(known);
        }
        let translated = match from.get(ty) {
            Type::Named(id) => to.base.decl(*id)?.ty,
            Type::Param { .. } => to.placeholder(self.done.len() as u32).ok()?,
            shape => {
                let shape = shape.map_parts(|part| self.translate(part).ok_or(())).ok()?;
                to.intern(self.with_names(shape)?).ok()?
            }
        };
        self.done.insert(ty, translated);
        Some(translated)
    }

    /// Translates what a shape holds besides its parts.
    fn with_names(&mut self, mut shape: Type) -> Option<Type> {
        let (from, to) = (self.from, self.to);
        let rename = |symbol: &mut Symbol| *symbol = to.symbol(from.text(*symbol));
        match &mut shape {
            Type::Instance { origin, .. } => *origin = self.translate(*origin)?,
            Type::Interface(it) => it.methods.iter_mut().for_each(|it| rename(&mut it.name.text)),
            Type::Struct(fields) => fields.iter_mut().for_each(|field| {
                rename(&mut field.name.text);
                field.tag.iter_mut().for_each(rename);
            }),
            Type::GenericMethod { spelling: text }
            | Type::Unknown { spelling: text, .. }
            | Type::C { name: text, .. } => rename(text),
            _ => {}
        }
        Some(shape)
    }
}
