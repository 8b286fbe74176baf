//! The owner of all that values refer to by number.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foldhash::fast::RandomState;

use super::cycle_roots::CycleRoots;
use super::descriptor::{Class, Descriptor};
use super::head_cache::HeadCache;
use super::limits;
use super::method::Methods;
use super::rules::Rules;
use super::word::{Form, Head, RuntimeId};
use super::{Error, Handle, Result, Value, Wanted};
use crate::itab::{Itab, NoItab, Universe};
use crate::types::{Declarations, IdMap, TypeId};

/// A [`Universe`], to which it dereferences, with code for its methods. It makes values and
/// operates on them, from any number of threads.
///
/// Each operation checks that its values are this runtime's own. A [`TypeId`] is only a number,
/// and is taken for the type that has that number here.
pub struct Runtime {
    pub(super) id: RuntimeId,
    universe: Universe,
    pub(super) descriptors: IdMap<Descriptor>,
    pub(super) heads: HeadCache,
    pub(super) methods: Methods,
    pub(super) cycle_roots: CycleRoots,
    pub(super) hasher: RandomState,
}

impl Deref for Runtime {
    type Target = Universe;

    #[inline]
    fn deref(&self) -> &Universe {
        &self.universe
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("id", &self.id).finish_non_exhaustive()
    }
}

impl Runtime {
    /// How many fields or elements a struct or array value may have.
    pub const MAX_PARTS: usize = limits::MAX_PARTS;
    /// Through how many embedded interface values one call may pass.
    pub const MAX_FORWARDS: usize = limits::MAX_FORWARDS;

    /// A runtime on a fresh universe, with no code attached yet.
    ///
    /// # Panics
    /// If the process has made 2³² runtimes, since their numbers are never reused.
    pub fn new(declarations: Arc<Declarations>) -> Runtime {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let made = MADE.fetch_update(Relaxed, Relaxed, |made| made.checked_add(1));
        Runtime {
            id: RuntimeId::MIN.saturating_add(made.expect("too many runtimes")),
            universe: Universe::new(declarations),
            descriptors: IdMap::default(),
            heads: HeadCache::new(),
            methods: Methods::default(),
            cycle_roots: CycleRoots::default(),
            hasher: RandomState::default(),
        }
    }

    /// The concrete type of `value`, which for an interface value is its dynamic type. Nil has
    /// none.
    #[inline]
    pub fn type_of(&self, value: &Value) -> Result<Option<TypeId>> {
        match value.head().form() {
            Form::Nil => Ok(None),
            _ if !value.belongs_to(self.id) => Err(Error::Foreign(Handle::Value)),
            Form::Type(ty) => Ok(Some(ty)),
            Form::Itab(index) => Ok(Some(self.dispatch(index)?.ty)),
        }
    }

    /// The zero value of `ty`, which allocates nothing. That of an interface is [`Value::NIL`].
    pub fn zero(&self, ty: TypeId) -> Result<Value> {
        Ok(match self.descriptor(ty)?.class {
            Class::Interface => Value::NIL,
            _ => self.typed(ty, Value::NIL),
        })
    }

    /// Whether `value` is, or is an interface that holds, a nil pointer, slice, map, channel or
    /// function. Such an interface is not itself nil.
    pub fn holds_nil(&self, value: &Value) -> Result<bool> {
        let Some(ty) = self.type_of(value)? else { return Ok(false) };
        let nilable = matches!(self.descriptor(ty)?.class, Class::Pointer(_) | Class::Reference);
        Ok(nilable && value.bits() == 0)
    }

    #[inline]
    pub(super) fn descriptor(&self, ty: TypeId) -> Result<&Descriptor> {
        match self.descriptors.get(ty) {
            Some(descriptor) => Ok(descriptor),
            None => self.describe(ty),
        }
    }

    #[cold]
    fn describe(&self, ty: TypeId) -> Result<&Descriptor> {
        Ok(self.descriptors.insert(ty, Descriptor::new(self, ty)?))
    }

    /// The type of `value` and its class. Nil has neither, and so is not what is `wanted`.
    #[inline]
    pub(super) fn classify(&self, value: &Value, wanted: Wanted) -> Result<(TypeId, &Class)> {
        let ty = self.type_of(value)?.ok_or_else(|| self.wrong_kind(None, wanted))?;
        Ok((ty, &self.descriptor(ty)?.class))
    }

    /// Makes `data` a value of the concrete type `ty`.
    #[inline]
    pub(super) fn typed(&self, ty: TypeId, data: Value) -> Value {
        data.with_head(self.id, Head::of_type(ty))
    }

    /// For misses of `heads`. It asks through a reader, so that the table can free its old arrays.
    pub(super) fn rules<'r>(
        &'r self,
    ) -> Rules<'r, impl FnMut(TypeId, TypeId) -> Result<Itab<'r>, NoItab>> {
        Rules {
            types: self,
            getitab: |ty, interface| self.universe.reader().getitab(ty, interface),
        }
    }

    #[cold]
    pub(super) fn wrong_kind(&self, ty: Option<TypeId>, want: Wanted) -> Error {
        Error::WrongKind { ty: self.spell_or_nil(ty), want }
    }

    pub(super) fn spell_or_nil(&self, ty: Option<TypeId>) -> String {
        ty.map_or_else(|| "nil".into(), |ty| self.spell(ty))
    }
}
