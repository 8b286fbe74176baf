//! Interface values, and the conversions that make them.

use std::ops::Deref;

use super::descriptor::Class;
use super::rules::expect_interface;
use super::word::{Form, Head};
use super::{Error, Result, Results, Runtime, Value};
use crate::itab::slots::Key;
use crate::types::{ChanDir, Type, TypeId};

macro_rules! interface_values {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        ///
        /// It dereferences to the [`Value`] that operations take. The default is nil.
        #[derive(Clone, Debug, Default)]
        pub struct $name(Value);

        impl $name {
            /// The nil interface value.
            pub const NIL: $name = $name(Value::NIL);
        }

        impl Deref for $name {
            type Target = Value;

            #[inline]
            fn deref(&self) -> &Value {
                &self.0
            }
        }

        impl From<$name> for Value {
            #[inline]
            fn from(interface: $name) -> Value {
                interface.0
            }
        }

        impl From<$name> for Results {
            #[inline]
            fn from(interface: $name) -> Results {
                interface.0.into()
            }
        }

        const _: () = assert!(size_of::<$name>() == 2 * size_of::<u64>());
    )*};
}

interface_values! {
    /// A value of type `any`, Go's `eface`: nil, or a type and data.
    Eface
    /// A value of an interface type that has methods, Go's `iface`: nil, or an itab and data.
    Iface
}

impl Eface {
    /// Its dynamic type, unless it is nil.
    pub fn dynamic_type(&self) -> Option<TypeId> {
        match self.head().form() {
            Form::Type(ty) => Some(ty),
            Form::Nil | Form::Itab(_) => None,
        }
    }
}

impl Runtime {
    /// `any(value)`, Go's `convT2E`. It allocates nothing, and nil stays nil.
    #[inline]
    pub fn to_eface(&self, value: &Value) -> Result<Eface> {
        Ok(Eface(self.type_of(value)?.map_or(Value::NIL, |ty| self.typed(ty, value.clone()))))
    }

    /// `interface(value)`, Go's `convT2I` and `convI2I`. It allocates nothing once the pair has an
    /// itab, and nil stays nil.
    ///
    /// As in Go, an interface with no methods has no itabs: its values keep their type instead.
    #[inline(always)]
    pub fn to_iface(&self, value: &Value, interface: TypeId) -> Result<Iface> {
        // The cache also has a concrete type as its own target, which is no conversion.
        let have = self.type_of(value)?.filter(|&have| have != interface);
        match have.and_then(|have| self.heads.peek(Key::new(have, interface))) {
            Some(head) if head != Head::NIL => Ok(Iface(value.clone().with_head(self.id, head))),
            _ => self.finish_to_iface(value, interface),
        }
    }

    #[cold]
    #[inline(never)]
    fn finish_to_iface(&self, value: &Value, interface: TypeId) -> Result<Iface> {
        if !self.descriptors.get(interface).is_some_and(|it| matches!(it.class, Class::Interface)) {
            expect_interface(self, interface)?;
        }
        self.assign(value, interface).map(Iface)
    }

    /// `value` as it is after assignment to a variable of type `ty`, by Go's rules.
    ///
    /// An interface value counts as the value that it holds. Nil is also the untyped `nil`.
    #[inline]
    pub fn assign(&self, value: &Value, ty: TypeId) -> Result<Value> {
        if self.has_type(value, ty) {
            return Ok(value.clone());
        }
        self.change_type(value, ty, Runtime::is_assignable)
    }

    /// `ty(value)`, for the conversions that keep the data: those that [`Runtime::assign`] allows,
    /// and those between types with one underlying type, or pointers to such types. Unlike in Go,
    /// the tags of struct fields must agree too.
    pub fn convert(&self, value: &Value, ty: TypeId) -> Result<Value> {
        self.change_type(value, ty, |rt, have, want| {
            let alike = |a, b| rt.underlying(a).is_ok_and(|a| Ok(a) == rt.underlying(b));
            match (rt.get(have), rt.get(want)) {
                (Type::Pointer(have), Type::Pointer(want)) => alike(*have, *want),
                _ => alike(have, want) || rt.is_assignable(have, want),
            }
        })
    }

    fn change_type(
        &self,
        value: &Value,
        want: TypeId,
        allowed: fn(&Runtime, TypeId, TypeId) -> bool,
    ) -> Result<Value> {
        let have = self.type_of(value)?;
        match (have, &self.descriptor(want)?.class) {
            (None, Class::Interface | Class::Pointer(_) | Class::Reference) => self.zero(want),
            (Some(have), Class::Interface) => {
                let head = self.test(Some(have), want)?;
                if head == Head::NIL {
                    self.rules().check_assignable(have, want)?;
                }
                Ok(value.clone().with_head(self.id, head))
            }
            (Some(have), _) if have == want || allowed(self, have, want) => {
                Ok(self.typed(want, value.clone()))
            }
            _ => Err(Error::Mismatch { have: self.spell_or_nil(have), want: self.spell(want) }),
        }
    }

    #[inline]
    pub(super) fn has_type(&self, value: &Value, ty: TypeId) -> bool {
        value.belongs_to(self.id) && value.head() == Head::of_type(ty)
    }

    /// For two concrete types that are not identical.
    fn is_assignable(&self, have: TypeId, want: TypeId) -> bool {
        let is_named = |ty| self.decl(ty).is_some() || matches!(self.get(ty), Type::Basic(_));
        let (Ok(from), Ok(to)) = (self.underlying(have), self.underlying(want)) else {
            return false;
        };
        let fits = match (self.get(from), self.get(to)) {
            (Type::Chan { dir: ChanDir::Both, elem }, Type::Chan { elem: same, .. }) => {
                elem == same
            }
            _ => from == to,
        };
        fits && !(is_named(have) && is_named(want))
    }
}
