//! Variables, and pointers to them and to their parts.

use std::mem;

use super::descriptor::{Class, boxed_part};
use super::node::{Node, Step, Variable};
use super::{Error, Panic, Result, Runtime, Value, Wanted};
use crate::types::TypeId;

/// Where a pointer that is neither nil nor opaque points.
struct Place<'v> {
    /// The pointer to the whole variable.
    whole: &'v Value,
    variable: &'v Variable,
    path: &'v [Step],
    ty: TypeId,
}

/// The pointer to the whole variable, and the way from there.
pub(super) fn split(pointer: &Value) -> (&Value, &[Step]) {
    match pointer.node() {
        Some(Node::Interior { variable, path }) => (variable, path),
        _ => (pointer, &[]),
    }
}

impl Runtime {
    /// A pointer to a new variable of type `ty`, to which `initial` is
    /// [assigned](Runtime::assign).
    ///
    /// Threads may share the variable: each load and store is atomic.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// let pair = rt.array(2, TypeId::INT)?;
    /// let pointer = rt.new_variable(pair, &rt.zero(pair)?)?;
    /// let before = rt.load(&pointer)?;
    /// rt.store(&rt.part_pointer(&pointer, 1)?, &rt.make(TypeId::INT, 5)?)?;
    /// assert_eq!(rt.read::<i64>(&rt.part(&rt.load(&pointer)?, 1)?)?, 5);
    /// assert_eq!(rt.read::<i64>(&rt.part(&before, 1)?)?, 0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn new_variable(&self, ty: TypeId, initial: &Value) -> Result<Value> {
        let variable = Node::Variable(Variable::new(self.assign(initial, ty)?));
        Ok(self.typed(self.pointer_type(ty)?, Value::from_node(variable)))
    }

    /// `&T{...}`: a pointer to a new variable that has the concrete type of `initial`.
    pub fn address(&self, initial: &Value) -> Result<Value> {
        self.new_variable(self.classify(initial, Wanted::Concrete)?.0, initial)
    }

    /// `*pointer`
    pub fn load(&self, pointer: &Value) -> Result<Value> {
        let place = self.place(pointer)?;
        let descriptor = self.descriptor(place.ty)?;
        if descriptor.empty {
            return self.zero(place.ty);
        }
        let content = place.variable.lock();
        let stored = place.path.iter().fold(&*content, |it, step| boxed_part(it, step.index as _));
        Ok(match descriptor.class {
            Class::Interface => stored.clone(),
            _ => self.typed(place.ty, stored.clone()),
        })
    }

    /// `*pointer = value`
    pub fn store(&self, pointer: &Value, value: &Value) -> Result<()> {
        let place = self.place(pointer)?;
        let value = self.assign(value, place.ty)?;
        // An empty field may share its pointer's data with a field that is not.
        if self.descriptor(place.ty)?.empty {
            return Ok(());
        }
        if !matches!(value.node(), None | Some(Node::Bytes(_) | Node::Complex(..))) {
            self.cycle_roots.add(place.whole);
        }
        let mut content = place.variable.lock();
        let old = mem::replace(place.path.iter().fold(&mut *content, own_part), value);
        drop(content);
        drop(old);
        Ok(())
    }

    /// `&pointer.field` or `&pointer[index]`, for a pointer to a struct or an array.
    pub fn part_pointer(&self, pointer: &Value, index: usize) -> Result<Value> {
        let place = self.place(pointer)?;
        let composite = self.composite_with(place.ty, index)?;
        let data = match composite.step(index) {
            None => pointer.clone(),
            Some(step) => Value::from_node(Node::Interior {
                variable: place.whole.clone(),
                path: [place.path, &[step]].concat().into(),
            }),
        };
        Ok(self.typed(self.pointer_type(composite.part(index).ty)?, data))
    }

    /// Like [`Types::pointer`](crate::types::Types::pointer), but with no lock after the first time.
    fn pointer_type(&self, elem: TypeId) -> Result<TypeId> {
        let known = &self.descriptor(elem)?.pointer;
        if let Some(&pointer) = known.get() {
            return Ok(pointer);
        }
        let pointer = self.pointer(elem)?;
        Ok(*known.get_or_init(|| pointer))
    }

    fn place<'v>(&self, pointer: &'v Value) -> Result<Place<'v>> {
        let (pointer_type, class) = self.classify(pointer, Wanted::Pointer)?;
        let &Class::Pointer(ty) = class else {
            return Err(self.wrong_kind(Some(pointer_type), Wanted::Pointer));
        };
        let (whole, path) = split(pointer);
        match whole.node() {
            Some(Node::Variable(variable)) => Ok(Place { whole, variable, path, ty }),
            Some(_) => Err(Error::Opaque(self.spell(pointer_type))),
            None => Err(Panic::NilDereference.into()),
        }
    }
}

/// A part to write to. Parts that are zero, or shared with a copy, are first given their own box.
/// Dropping the old box runs no destructor, since the new one holds all that it held.
fn own_part<'v>(whole: &'v mut Value, step: &Step) -> &'v mut Value {
    if whole.node_mut().is_none() {
        let parts = (0..step.len as usize).map(|index| boxed_part(whole, index).clone());
        *whole = Value::from_node(Node::Parts(parts.collect()));
    }
    match whole.node_mut() {
        Some(Node::Parts(parts)) => &mut parts[step.index as usize],
        _ => unreachable!("a path follows the boxes of its variable's type"),
    }
}
