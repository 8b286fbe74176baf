//! Struct and array values.

use super::descriptor::{Class, Composite, Storage};
use super::node::Node;
use super::{Error, Panic, Result, Runtime, Value, Wanted};
use crate::types::{Kind, Type, TypeId};

impl Runtime {
    /// A struct or array of type `ty`, from all its fields or elements, each of which is
    /// [assigned](Runtime::assign) to its type.
    ///
    /// It allocates nothing if all are zero, or if only one has a size and that is no interface.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// let pair = rt.compose(rt.array(2, TypeId::ANY)?, [rt.make(TypeId::INT, 7)?, Value::NIL])?;
    /// assert_eq!(rt.read::<i64>(&rt.part(&pair, 0)?)?, 7);
    /// assert!(rt.part(&pair, 1)?.is_nil());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn compose(&self, ty: TypeId, parts: impl AsRef<[Value]>) -> Result<Value> {
        let (composite, parts) = (self.composite(ty)?, parts.as_ref());
        if parts.len() != composite.len {
            let (have, want) = (parts.len(), composite.len);
            return Err(Error::Count { ty: self.spell(ty), have, want });
        }
        let (mut data, mut boxed) = (Value::NIL, Vec::new());
        for (index, value) in parts.iter().enumerate() {
            let part = composite.part(index);
            let value = self.assign(value, part.ty)?;
            match composite.storage {
                Storage::Sole(sole) if sole == index => data = value,
                Storage::Boxed if !part.is_zero(&value) => {
                    boxed.reserve_exact(parts.len() - boxed.len());
                    boxed.resize(parts.len(), Value::NIL);
                    boxed[index] = value;
                }
                _ => {}
            }
        }
        if !boxed.is_empty() {
            data = Value::from_node(Node::Parts(boxed.into()));
        }
        Ok(self.typed(ty, data))
    }

    /// The field or element at `index` of a struct or array.
    #[inline]
    pub fn part(&self, whole: &Value, index: usize) -> Result<Value> {
        let (ty, _) = self.classify(whole, Wanted::Composite)?;
        let composite = self.composite_with(ty, index)?;
        let (part, stored) = (composite.part(index), composite.stored(whole, index).clone());
        Ok(if part.is_interface { stored } else { self.typed(part.ty, stored) })
    }

    /// Like [`Runtime::part`], for a struct's own field called `name`. It searches, so keep the
    /// [index](Runtime::field_index) where speed matters.
    pub fn field(&self, whole: &Value, name: &str) -> Result<Value> {
        let (ty, _) = self.classify(whole, Wanted::Composite)?;
        self.part(whole, self.field_index(ty, name)?)
    }

    /// The index of the struct `ty`'s own field called `name`, for [`Runtime::part`] and
    /// [`Runtime::part_pointer`].
    pub fn field_index(&self, ty: TypeId, name: &str) -> Result<usize> {
        let underlying = self.underlying(ty).map_err(|doubt| Error::unknown(self, doubt))?;
        let fields =
            if let Type::Struct(fields) = self.get(underlying) { &fields[..] } else { &[] };
        self.find_name(ty, fields.iter().map(|field| field.name), name)
    }

    #[inline]
    fn composite(&self, ty: TypeId) -> Result<&Composite> {
        match &self.descriptor(ty)?.class {
            Class::Composite(composite) => Ok(composite),
            _ => Err(self.wrong_kind(Some(ty), Wanted::Composite)),
        }
    }

    /// The struct or array `ty`, which must have a part at `index`.
    #[inline]
    pub(super) fn composite_with(&self, ty: TypeId, index: usize) -> Result<&Composite> {
        match self.composite(ty)? {
            composite if index < composite.len => Ok(composite),
            composite if self.kind(ty) == Ok(Kind::Array) => {
                Err(Panic::IndexOutOfRange { index, len: composite.len }.into())
            }
            _ => Err(Error::NoMember { ty: self.spell(ty), name: index.to_string() }),
        }
    }
}
