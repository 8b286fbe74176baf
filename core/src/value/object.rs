//! The embedder's own slices, maps, channels and functions.

use std::any::Any;

use super::descriptor::Class;
use super::node::Node;
use super::{Result, Runtime, Value};
use crate::types::TypeId;

impl Runtime {
    /// A slice, map, channel, function or pointer of type `ty`, represented by any Rust value.
    ///
    /// Copies share the object, and the last one drops it. Pointers and channels are equal when
    /// they share one. A pointer made here is opaque: methods get it, but it cannot be followed.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// let bytes = rt.make_object(rt.slice(TypeId::BYTE)?, vec![1u8, 2])?;
    /// assert_eq!(rt.object::<Vec<u8>>(&bytes)?, Some(&vec![1, 2]));
    /// assert!(rt.object::<String>(&bytes).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn make_object<T: Any + Send + Sync>(&self, ty: TypeId, object: T) -> Result<Value> {
        self.make_object_holding(ty, object, [])
    }

    /// Like [`Runtime::make_object`], with values that [`Runtime::held`] gives back, such as
    /// pointers to a closure's captured variables or to a slice's array. Unlike values inside
    /// `object`, [`Runtime::collect_cycles`] can see them.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let mut rt = Runtime::new(Builder::default().finish()?);
    /// // var f func(); f = func() { f() }
    /// let func = rt.func(&[], &[])?;
    /// let f = rt.new_variable(func, &Value::NIL)?;
    /// rt.store(&f, &rt.make_object_holding(func, "f()", [f.clone()])?)?;
    /// assert!(rt.equal(&rt.held(&rt.load(&f)?)?[0], &f)?);
    /// drop(f);
    /// assert_eq!(rt.collect_cycles(), 1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn make_object_holding<T: Any + Send + Sync>(
        &self,
        ty: TypeId,
        object: T,
        held: impl Into<Box<[Value]>>,
    ) -> Result<Value> {
        let held = held.into();
        held.iter().try_for_each(|value| self.type_of(value).map(drop))?;
        match self.descriptor(ty)?.class {
            Class::Pointer(_) | Class::Reference => {
                Ok(self
                    .typed(ty, Value::from_node(Node::Object { object: Box::new(object), held })))
            }
            _ => Err(self.wrong_payload::<T>(Some(ty))),
        }
    }

    /// The object that [`Runtime::make_object`] was given, or `None` for its type's nil.
    pub fn object<'v, T: Any>(&self, value: &'v Value) -> Result<Option<&'v T>> {
        let ty = self.type_of(value)?;
        let object = match (self.class_of(ty)?, value.node()) {
            (Class::Pointer(_) | Class::Reference, None) => return Ok(None),
            (Class::Pointer(_) | Class::Reference, Some(Node::Object { object, .. })) => {
                object.downcast_ref()
            }
            _ => None,
        };
        object.map(Some).ok_or_else(|| self.wrong_payload::<T>(ty))
    }

    /// The values that [`Runtime::make_object_holding`] was given. Any other value holds none.
    // The result borrows the runtime, so that no thread can reach into a node while
    // `collect_cycles` is reading counts.
    pub fn held<'v>(&'v self, value: &'v Value) -> Result<&'v [Value]> {
        Ok(match (self.class_of(self.type_of(value)?)?, value.node()) {
            (Class::Pointer(_) | Class::Reference, Some(Node::Object { held, .. })) => held,
            _ => &[],
        })
    }
}
