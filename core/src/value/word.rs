//! The two words of a value.
//!
//! Invariant: the `BOXED` bit of the first word is set exactly when the second is the address of
//! an `Arc<Node>` of which the value owns one count. Only this file reads or writes that bit, and
//! nothing else that the first word says bears on memory safety.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;

use super::node::{self, Node};
use crate::types::TypeId;

// A head has its index between these two bits, which leaves the low bits dense for call sites.
const BOXED: u32 = 1;
const ITAB: u32 = 2 << TypeId::BITS;

/// Tells one [`Runtime`](super::Runtime) from every other of the process.
pub(super) type RuntimeId = NonZeroU32;

/// The index of a type or of an itab, packed. Only nil's is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Head(pub(super) u32);

/// What a [`Head`] names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Nil,
    Type(TypeId),
    Itab(usize),
}

impl Head {
    pub(super) const NIL: Head = Head(0);

    #[inline]
    pub(super) fn of_type(ty: TypeId) -> Head {
        Head(ty.get() << 1)
    }

    pub(super) fn of_itab(index: usize) -> Option<Head> {
        (index < 1 << TypeId::BITS).then_some(Head((index as u32) << 1 | ITAB))
    }

    /// The head as a number that is small if its index is.
    pub(super) fn code(self) -> u32 {
        self.0 & !ITAB | self.0 >> ITAB.ilog2()
    }

    #[inline(always)]
    pub(super) fn from_code(code: u32) -> Head {
        Head(code & !1 | code << ITAB.ilog2())
    }

    #[inline]
    pub(super) fn form(self) -> Form {
        match (self.0 & ITAB, ((self.0 & !ITAB) >> 1) as usize) {
            (ITAB, index) => Form::Itab(index),
            (_, 0) => Form::Nil,
            (_, number) => Form::Type(TypeId::from_index(number - 1)),
        }
    }
}

/// Any Go value, in two words: a value of a concrete type, an interface value, or nil.
///
/// The first word names the value's [`Runtime`](super::Runtime), and its type or its itab. The
/// second is the data: the value itself if it fits, else a counted reference. Values are
/// immutable, so a clone is Go's copy; what changes is a variable, behind a pointer.
///
/// A value borrows nothing. It can be kept anywhere and sent to any thread, and it may outlive
/// its runtime, after which it can only be cloned and dropped. The default is nil.
#[derive(Default)]
pub struct Value {
    tag: u64,
    data: u64,
    owns: PhantomData<Arc<Node>>,
}

/// Stands for every part of a zero value.
pub(super) static ZERO: Value = Value::NIL;

#[inline]
fn tag(runtime: RuntimeId, head: Head) -> u64 {
    u64::from(runtime.get()) << 32 | u64::from(head.0 & !BOXED)
}

impl Value {
    /// The nil interface value. It belongs to every runtime.
    pub const NIL: Value = Value { tag: 0, data: 0, owns: PhantomData };

    /// Go's `x == nil` on an interface. One that holds a nil pointer is not nil: see
    /// [`Runtime::holds_nil`](super::Runtime::holds_nil).
    #[inline]
    pub fn is_nil(&self) -> bool {
        self.head() == Head::NIL
    }

    /// Data with no type yet.
    #[inline]
    pub(super) fn from_bits(data: u64) -> Value {
        Value { tag: 0, data, owns: PhantomData }
    }

    /// Boxed data with no type yet.
    pub(super) fn from_node(node: Node) -> Value {
        let data = Arc::into_raw(Arc::new(node)).expose_provenance() as u64;
        Value { tag: BOXED.into(), data, owns: PhantomData }
    }

    /// The same data under another head.
    #[inline]
    pub(super) fn with_head(mut self, runtime: RuntimeId, head: Head) -> Value {
        self.tag = tag(runtime, head) | self.tag & u64::from(BOXED);
        self
    }

    /// Like [`Value::with_head`], without touching the reference count.
    #[inline]
    pub(super) fn borrow_with_head(&self, runtime: RuntimeId, head: Head) -> Borrowed<'_> {
        let tag = tag(runtime, head) | self.tag & u64::from(BOXED);
        Borrowed::alias(self, tag)
    }

    #[inline]
    pub(super) fn borrowed(&self) -> Borrowed<'_> {
        Borrowed::alias(self, self.tag)
    }

    #[inline]
    pub(super) fn belongs_to(&self, runtime: RuntimeId) -> bool {
        (self.tag >> 32) as u32 == runtime.get()
    }

    /// The first word, less `runtime`. It fits in 32 bits, and is not zero, exactly when the value
    /// is that runtime's own and not nil.
    #[inline]
    pub(super) fn key_in(&self, runtime: RuntimeId) -> u64 {
        self.tag ^ tag(runtime, Head::NIL)
    }

    #[inline]
    pub(super) fn head(&self) -> Head {
        Head(self.tag as u32 & !BOXED)
    }

    /// The data word: a scalar, or an address that identifies the box. Zero values have zero.
    #[inline]
    pub(super) fn bits(&self) -> u64 {
        self.data
    }

    #[inline]
    fn address(&self) -> Option<*const Node> {
        (self.tag as u32 & BOXED != 0).then(|| ptr::with_exposed_provenance(self.data as usize))
    }

    /// The value's own count, which must not be dropped while the value lives.
    #[inline]
    fn count(&self) -> Option<ManuallyDrop<Arc<Node>>> {
        // SAFETY: by the invariant, the address came from `Arc::into_raw` and `self` keeps it live.
        self.address().map(|address| ManuallyDrop::new(unsafe { Arc::from_raw(address) }))
    }

    #[inline]
    pub(super) fn node(&self) -> Option<&Node> {
        // SAFETY: the count that `self` owns keeps the node alive while `self` is borrowed.
        self.address().map(|address| unsafe { &*address })
    }

    /// The node, if nothing else refers to it.
    pub(super) fn node_mut(&mut self) -> Option<&mut Node> {
        let node = ptr::from_mut(Arc::get_mut(&mut *self.count()?)?);
        // SAFETY: `self` has the only count. Any other, and any `Borrowed`, would have to be made
        // through `self`, which stays exclusively borrowed for as long as the result lives.
        Some(unsafe { &mut *node })
    }

    /// Another count on the node.
    #[inline]
    pub(super) fn share(&self) -> Option<Arc<Node>> {
        self.count().map(|count| Arc::clone(&count))
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        // The copy takes over the new count.
        std::mem::forget(self.share());
        Value { tag: self.tag, data: self.data, owns: PhantomData }
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if let Some(count) = self.count() {
            node::release(ManuallyDrop::into_inner(count));
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({:?}, {:#x})", self.head().form(), self.data)
    }
}

/// A [`Value`] that shares the data of another, so that making it writes to no memory.
/// Assertions and type switches return one.
#[derive(Debug)]
pub struct Borrowed<'v> {
    /// Relies on the count of the borrowed value: never dropped, never lent mutably.
    value: ManuallyDrop<Value>,
    source: PhantomData<&'v Value>,
}

impl<'v> Borrowed<'v> {
    #[inline]
    fn alias(source: &'v Value, tag: u64) -> Borrowed<'v> {
        let value = ManuallyDrop::new(Value { tag, data: source.data, owns: PhantomData });
        Borrowed { value, source: PhantomData }
    }

    /// A value that no longer borrows. This allocates nothing.
    #[inline]
    pub fn into_owned(self) -> Value {
        Value::clone(&self)
    }
}

impl Deref for Borrowed<'_> {
    type Target = Value;

    #[inline]
    fn deref(&self) -> &Value {
        &self.value
    }
}

impl From<Borrowed<'_>> for Value {
    fn from(borrowed: Borrowed<'_>) -> Value {
        borrowed.into_owned()
    }
}
