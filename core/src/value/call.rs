//! Method calls: what Go's generated wrappers do between an itab's slot and the method's code.

use std::any::{Any, type_name};
use std::fmt;

use super::descriptor::Class;
use super::error::nil_receiver;
use super::method::{Code, End, Route};
use super::word::{Form, Head};
use super::{Error, Handle, Panic, Result, Results, Runtime, Slot, Value};
use crate::types::{Doubt, Receiver, TypeId};

/// A method and its receiver, ready to be called.
///
/// The receiver is worked out on binding, and Go does that when it calls through an interface. So
/// bind after evaluating the arguments, and keep the method value `i.M` as `i` and a [`Slot`].
#[derive(Clone)]
pub struct Bound<'r> {
    callee: Callee<'r>,
    /// The receiver as the method declares it: promotion and `*` are done.
    pub receiver: Value,
}

impl fmt::Debug for Bound<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bound({}, {:?})", self.callee.describe(), self.receiver)
    }
}

impl<'r> Bound<'r> {
    /// The type that declares the method, with its type arguments if it has any.
    pub fn holder(&self) -> TypeId {
        self.callee.route.holder
    }

    /// What [`Runtime::attach_code`] was given for the method.
    #[inline]
    pub fn code<T: Any>(&self) -> Result<&'r T> {
        let code = match self.callee.code()? {
            Code::Custom(code) => code.downcast_ref(),
            Code::Native(_) => None,
        };
        code.ok_or_else(|| Error::WrongCode(type_name::<T>()))
    }

    /// Runs the function that [`Runtime::attach`] was given. Arguments and results are
    /// [assigned](Runtime::assign) to the types of the signature; `...T` takes one slice.
    pub fn call(&self, arguments: &[Value]) -> Result<Results> {
        self.callee.call(&self.receiver, arguments)
    }
}

/// A declared method, by the route that ends at it.
#[derive(Clone, Copy)]
struct Callee<'r> {
    runtime: &'r Runtime,
    route: &'r Route,
}

impl<'r> Callee<'r> {
    /// The usual case is inline, since each function that results are returned through copies them.
    #[inline(always)]
    fn call(self, receiver: &Value, arguments: &[Value]) -> Result<Results> {
        let (Some(Code::Native(function)), Some(signature)) = (self.route.code(), &self.route.func)
        else {
            return Err(self.not_callable());
        };
        let assigned;
        let arguments = match self.have_types(arguments, signature.params()) {
            true => arguments,
            false => {
                assigned = self.assign_all(arguments, signature.params())?;
                &assigned
            }
        };
        let mut results = function(self.runtime, receiver, arguments);
        if let Ok(values) = &results
            && !self.have_types(values, signature.results())
        {
            results = self.assign_all(values, signature.results());
        }
        results
    }

    #[inline]
    fn have_types(self, values: &[Value], types: &[TypeId]) -> bool {
        let mut pairs = values.iter().zip(types);
        values.len() == types.len() && pairs.all(|(value, &ty)| self.runtime.has_type(value, ty))
    }

    fn assign_all(self, values: &[Value], types: &[TypeId]) -> Result<Results> {
        if values.len() != types.len() {
            let ty = self.runtime.spell(self.route.signature);
            return Err(Error::Count { ty, have: values.len(), want: types.len() });
        }
        let assigned = values.iter().zip(types).map(|(value, &ty)| self.runtime.assign(value, ty));
        assigned.collect::<Result<_>>().map(Results)
    }

    #[inline]
    fn code(self) -> Result<&'r Code> {
        self.route.code().ok_or_else(|| Error::NoCode(self.describe()))
    }

    #[cold]
    fn not_callable(self) -> Error {
        match (self.code(), self.runtime.unknown_cause(self.route.signature)) {
            (Err(error), _) => error,
            (Ok(Code::Custom(_)), _) => Error::WrongCode("Rust function"),
            (_, Some(cause)) => Error::unknown(self.runtime, Doubt::Unreadable(cause)),
            (_, None) => Error::Generic(self.describe()),
        }
    }

    #[cold]
    fn describe(self) -> String {
        let name = self.runtime.name_text(self.route.name);
        format!("{}.{name}", self.runtime.display(self.route.holder))
    }
}

impl Runtime {
    /// `value.M(arguments...)`: [`Runtime::bind`], then [`Bound::call`].
    #[inline]
    pub fn call(&self, value: &Value, slot: Slot, arguments: &[Value]) -> Result<Results> {
        let (ty, route) = self.look_up(value, slot)?;
        if route.takes(ty) {
            let receiver = value.borrow_with_head(self.id, Head::of_type(ty));
            return Callee { runtime: self, route }.call(&receiver, arguments);
        }
        self.follow(self.typed(ty, value.clone()), route)?.call(arguments)
    }

    /// The method and receiver of `value.M(...)`, through the slot of the value's itab. A value
    /// that does not have the slot's interface yet is first converted to it.
    ///
    /// # Errors
    /// Go's panic, if `value` is nil or the way to the receiver follows a nil pointer or
    /// interface. A method with a pointer receiver may itself get nil.
    #[inline]
    pub fn bind(&self, value: &Value, slot: Slot) -> Result<Bound<'_>> {
        let (ty, route) = self.look_up(value, slot)?;
        let receiver = self.typed(ty, value.clone());
        match route.takes(ty) {
            true => Ok(Bound { callee: Callee { runtime: self, route }, receiver }),
            false => self.follow(receiver, route),
        }
    }

    /// Like [`Runtime::bind`], for a call on a concrete type: it searches the method set by name,
    /// and needs no interface. A nil `*T` is then a plain nil dereference for a method of `T`.
    pub fn bind_named(&self, value: &Value, name: &str) -> Result<Bound<'_>> {
        let ty = self.type_of(value)?.ok_or(Panic::NilDereference)?;
        let names = || self.method_set(ty).iter().map(|selection| selection.method.name);
        let found = names().nth(self.find_name(ty, names(), name)?);
        let missing = || Error::NoMember { ty: self.spell(ty), name: name.into() };
        let route = found.and_then(|name| self.route(ty, name)).ok_or_else(missing)?;
        let receiver = self.typed(ty, value.clone());
        match route.is_own() && !route.takes(ty) {
            true => self.follow(self.load(&receiver)?, route),
            false => self.follow(receiver, route),
        }
    }

    /// The dynamic type of `value`, and the route in the slot of its itab.
    #[inline]
    fn look_up(&self, value: &Value, slot: Slot) -> Result<(TypeId, &Route)> {
        if slot.runtime != self.id {
            return Err(Error::Foreign(Handle::Slot));
        }
        if let (Form::Itab(index), true) = (value.head().form(), value.belongs_to(self.id)) {
            let dispatch = self.dispatch(index)?;
            if dispatch.interface == slot.interface {
                let route = dispatch.slots.get(slot.index).and_then(Option::as_deref);
                return Ok((dispatch.ty, route.ok_or_else(|| self.no_route(dispatch.ty, slot))?));
            }
        }
        self.convert_and_look_up(value, slot)
    }

    #[cold]
    fn no_route(&self, ty: TypeId, slot: Slot) -> Error {
        let interface = self.as_interface(slot.interface).ok().flatten();
        let method = interface.and_then(|interface| interface.methods().get(slot.index));
        let name = method.map_or("?", |method| self.name_text(method.name));
        Error::NoMember { ty: self.spell(ty), name: name.into() }
    }

    fn convert_and_look_up(&self, value: &Value, slot: Slot) -> Result<(TypeId, &Route)> {
        match self.assign(value, slot.interface)? {
            converted if converted.is_nil() => Err(Panic::NilDereference.into()),
            converted => self.look_up(&converted, slot),
        }
    }

    fn follow<'r>(&'r self, mut value: Value, mut route: &'r Route) -> Result<Bound<'r>> {
        for _ in 0..=Runtime::MAX_FORWARDS {
            for &index in &route.read {
                value = self.part(&self.dereference(value)?, index)?;
            }
            for &index in &route.addressed {
                value = self.part_pointer(&value, index)?;
            }
            match &route.end {
                End::Declared(receiver, _) => {
                    let receiver = self.receive(value, route, *receiver)?;
                    return Ok(Bound { callee: Callee { runtime: self, route }, receiver });
                }
                End::Forward(slot) => {
                    let (ty, next) = self.look_up(&value, *slot)?;
                    (value, route) = (self.typed(ty, value), next);
                }
            }
        }
        Err(Error::EndlessForwarding)
    }

    /// `value` is the method's holder, or a pointer to it.
    #[inline]
    fn receive(&self, value: Value, route: &Route, receiver: Receiver) -> Result<Value> {
        if receiver == Receiver::Pointer || self.has_type(&value, route.holder) {
            return Ok(value);
        }
        if value.bits() == 0 && route.read.is_empty() {
            return Err(nil_receiver(self, route.holder, route.name).into());
        }
        self.load(&value)
    }

    fn dereference(&self, value: Value) -> Result<Value> {
        match self.class_of(self.type_of(&value)?)? {
            Class::Pointer(_) => self.load(&value),
            _ => Ok(value),
        }
    }
}
