//! Code for methods, and where each slot of an itab leads.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::rules::expect_interface;
use super::word::{Head, RuntimeId};
use super::{Error, Handle, Result, Runtime, Value};
use crate::itab::Itab;
use crate::itab::slots::Key;
use crate::types::{
    IdMap, Member, MemberKind, Name, Receiver, Selectors, Signature, Type, TypeError, TypeId,
};

/// A method's results. It converts from `()`, one value, and an array or `Vec` of [`Value`]s.
#[derive(Clone, Debug, Default)]
pub struct Results(pub(super) SmallVec<[Value; 2]>);

impl std::ops::Deref for Results {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl From<()> for Results {
    fn from((): ()) -> Results {
        Results::default()
    }
}

impl From<Value> for Results {
    #[inline]
    fn from(value: Value) -> Results {
        Results(SmallVec::from_buf_and_len([value, Value::NIL], 1))
    }
}

impl<const N: usize> From<[Value; N]> for Results {
    fn from(values: [Value; N]) -> Results {
        Results(values.into_iter().collect())
    }
}

impl From<Vec<Value>> for Results {
    fn from(values: Vec<Value>) -> Results {
        Results(values.into())
    }
}

type Native = dyn Fn(&Runtime, &Value, &[Value]) -> Result<Results> + Send + Sync;

pub(super) enum Code {
    Native(Box<Native>),
    Custom(Box<dyn Any + Send + Sync>),
}

/// One method of one interface: an index into the itabs of that interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub(super) runtime: RuntimeId,
    pub(super) interface: TypeId,
    pub(super) index: usize,
}

/// The way from a value to the method that a name selects on it.
pub(super) struct Route {
    pub(super) name: Name,
    pub(super) signature: TypeId,
    /// The same spelled out for calls, unless it is generic or unreadable.
    pub(super) func: Option<Signature>,
    /// The type that declares the method, or the embedded interface that lists it.
    pub(super) holder: TypeId,
    /// The embedded fields that are read, outermost first.
    pub(super) read: Box<[usize]>,
    /// The embedded fields after those, whose address a pointer receiver needs.
    pub(super) addressed: Box<[usize]>,
    pub(super) end: End,
}

impl Route {
    /// Whether the method is reached through no embedded field.
    #[inline]
    pub(super) fn is_own(&self) -> bool {
        self.read.is_empty() && self.addressed.is_empty()
    }

    /// Whether a value of type `ty` is the receiver as it stands.
    #[inline]
    pub(super) fn takes(&self, ty: TypeId) -> bool {
        let End::Declared(receiver, _) = self.end else { return false };
        self.is_own() && (receiver == Receiver::Pointer || ty == self.holder)
    }

    #[inline]
    pub(super) fn code(&self) -> Option<&Code> {
        match &self.end {
            End::Declared(_, code) => code.get(),
            End::Forward(_) => None,
        }
    }
}

pub(super) enum End {
    /// The code is shared by all routes to the method, so it can be attached at any time.
    Declared(Receiver, Arc<OnceLock<Code>>),
    Forward(Slot),
}

/// An itab, with a route in each slot.
pub(super) struct Dispatch {
    pub(super) ty: TypeId,
    pub(super) interface: TypeId,
    /// A method has none if its type also has a field of that name, which Go does not allow.
    pub(super) slots: Box<[Option<Arc<Route>>]>,
}

#[derive(Default)]
pub(super) struct Methods {
    /// By declared type, in the order of its methods.
    code: IdMap<Box<[Arc<OnceLock<Code>>]>>,
    /// By type, for it and its pointer, sorted by name.
    routes: IdMap<Box<[Arc<Route>]>>,
    /// By the number that a value's head has for it.
    dispatches: boxcar::Vec<Dispatch>,
}

impl Runtime {
    /// Gives a Rust function to the method `name` that `ty` declares. A generic type has one for
    /// all its instances. [`Runtime::call`] passes it the receiver and the arguments.
    ///
    /// A method gets its code once, at any time before its first call.
    pub fn attach<R: Into<Results>>(
        &self,
        ty: TypeId,
        name: &str,
        function: impl Fn(&Runtime, &Value, &[Value]) -> Result<R> + Send + Sync + 'static,
    ) -> Result<()> {
        let native = move |rt: &Runtime, receiver: &Value, arguments: &[Value]| {
            function(rt, receiver, arguments).map(Into::into)
        };
        self.set_code(ty, name, Code::Native(Box::new(native)))
    }

    /// Like [`Runtime::attach`], for code that the embedder runs itself, such as the address of
    /// some bytecode. [`Bound::code`](super::Bound::code) gives it back.
    pub fn attach_code(&self, ty: TypeId, name: &str, code: impl Any + Send + Sync) -> Result<()> {
        self.set_code(ty, name, Code::Custom(Box::new(code)))
    }

    fn set_code(&self, ty: TypeId, name: &str, code: Code) -> Result<()> {
        let decl = self.decl(ty).filter(|decl| decl.ty == ty);
        let decl = decl.ok_or_else(|| TypeError::NotDeclared(self.spell(ty)))?;
        let index = self.find_name(ty, decl.methods.iter().map(|it| it.method.name), name)?;
        let taken = |_| Error::CodeAttached(format!("{}.{name}", self.display(ty)));
        self.code_of(ty, decl.methods.len())[index].set(code).map_err(taken)
    }

    /// The slot of the method `name` of `interface`.
    pub fn slot(&self, interface: TypeId, name: &str) -> Result<Slot> {
        let names = expect_interface(self, interface)?.methods().iter().map(|method| method.name);
        self.slot_at(interface, self.find_name(interface, names, name)?)
    }

    /// The slot at `index` of [`Interface::methods`](crate::types::Interface::methods). Only this
    /// reaches unexported methods of one name from several packages.
    pub fn slot_at(&self, interface: TypeId, index: usize) -> Result<Slot> {
        match index < expect_interface(self, interface)?.methods().len() {
            true => Ok(Slot { runtime: self.id, interface, index }),
            false => Err(Error::NoMember { ty: self.spell(interface), name: index.to_string() }),
        }
    }

    /// The place of the only one of `names`, which are members of `ty`, that is spelled `text`.
    pub(super) fn find_name(
        &self,
        ty: TypeId,
        names: impl Iterator<Item = Name>,
        text: &str,
    ) -> Result<usize> {
        let mut found = names.enumerate().filter(|(_, name)| self.name_text(*name) == text);
        match (found.next(), found.next()) {
            (Some((index, _)), None) => Ok(index),
            _ => Err(Error::NoMember { ty: self.spell(ty), name: text.into() }),
        }
    }

    /// The head that values of the pair get, which numbers `itab` the first time.
    pub(super) fn head_of_itab(&self, itab: Itab<'_>) -> Result<Head> {
        let dispatch = self.link(itab);
        let number = || Head::of_itab(self.methods.dispatches.push(dispatch));
        let key = Key::new(itab.ty(), itab.interface());
        self.heads.get_or_insert_with(key, number).ok_or(Error::TooManyItabs)
    }

    #[inline]
    pub(super) fn dispatch(&self, itab: usize) -> Result<&Dispatch> {
        match self.methods.dispatches.get(itab) {
            Some(dispatch) => Ok(dispatch),
            None => Err(Error::Foreign(Handle::Value)),
        }
    }

    #[cold]
    fn link(&self, itab: Itab<'_>) -> Dispatch {
        let slots = itab.methods().map(|it| self.route(itab.ty(), it.method.name).cloned());
        Dispatch { ty: itab.ty(), interface: itab.interface(), slots: slots.collect() }
    }

    /// The route to a method of `ty`, or of the pointer to it.
    pub(super) fn route(&self, ty: TypeId, name: Name) -> Option<&Arc<Route>> {
        let (ty, _) = self.strip_pointer(ty);
        let routes = self.methods.routes.get_or_insert_with(ty, || {
            let selectors = self.selectors(ty);
            let members = selectors.members().iter().filter(|member| !member.ambiguous);
            members
                .filter_map(|member| self.build_route(&selectors, member))
                .map(Arc::new)
                .collect()
        });
        routes.get(routes.binary_search_by_key(&name, |route| route.name).ok()?)
    }

    fn build_route(&self, selectors: &Selectors, member: &Member) -> Option<Route> {
        let MemberKind::Method { signature, receiver } = member.kind else { return None };
        let (name, holder) = (member.name, selectors.holder(member).ty);
        let fields: Vec<_> = selectors.path(member).iter().filter_map(|step| step.field).collect();
        let addressed = fields.iter().rev().take_while(|(_, field)| {
            receiver == Receiver::Pointer && !self.strip_pointer(field.ty).1
        });
        let indexes: Vec<_> = fields.iter().map(|(index, _)| *index).collect();
        let (read, addressed) = indexes.split_at(indexes.len() - addressed.count());
        let end = self.end_at(holder, name, receiver)?;
        let func =
            if let Type::Func(func) = self.get(signature) { Some(func.clone()) } else { None };
        let (read, addressed) = (read.into(), addressed.into());
        Some(Route { name, signature, func, holder, read, addressed, end })
    }

    fn end_at(&self, holder: TypeId, name: Name, receiver: Receiver) -> Option<End> {
        if let Ok(Some(interface)) = self.as_interface(holder) {
            let methods = interface.methods();
            let index = methods.binary_search_by(|it| self.compare_names(it.name, name)).ok()?;
            return Some(End::Forward(Slot { runtime: self.id, interface: holder, index }));
        }
        let decl = self.decl(holder)?;
        let index = decl.methods.binary_search_by_key(&name, |it| it.method.name).ok()?;
        Some(End::Declared(receiver, Arc::clone(&self.code_of(decl.ty, decl.methods.len())[index])))
    }

    fn code_of(&self, declared: TypeId, count: usize) -> &[Arc<OnceLock<Code>>] {
        let unattached = || (0..count).map(|_| Arc::default()).collect();
        self.methods.code.get_or_insert_with(declared, unattached)
    }
}
