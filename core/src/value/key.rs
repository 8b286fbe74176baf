//! Hashing: a value is flattened to tokens, which are equal exactly when the values are.
//!
//! Whatever equals zero gives no token, so a zero value needs no visit, however large it is.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use smallvec::SmallVec;

use super::descriptor::{Class, Composite};
use super::message::runtime_name;
use super::node::Node;
use super::payload::decode;
use super::pointer::split;
use super::word::RuntimeId;
use super::{Eface, Error, Panic, Result, Runtime, Scalar, Value};
use crate::types::TypeId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Token {
    Type(RuntimeId, TypeId),
    /// What follows is this part, of the struct or array this many levels deep.
    Part {
        depth: usize,
        index: u32,
    },
    Word(u64),
    Bytes(Arc<[u8]>),
    /// Each has a number of its own.
    Nan(u64),
}

/// A value as the key of a Go map, ready for any Rust hash map.
///
/// Two keys are equal when [`Runtime::equal`] says so of their values. So a key with a NaN in it
/// equals no other, and Go's behaviour follows: each store adds an entry, and no lookup finds it.
#[derive(Clone, Debug)]
pub struct Key {
    /// Also keeps the addresses among the tokens from being used again.
    value: Eface,
    tokens: SmallVec<[Token; 2]>,
}

impl Key {
    /// The value that it was made from.
    pub fn value(&self) -> &Eface {
        &self.value
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.tokens == other.tokens
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.tokens.hash(state);
    }
}

/// A struct or array, of which the parts before `next` are done or under way.
struct Frame<'a> {
    composite: &'a Composite,
    whole: &'a Value,
    next: usize,
}

struct Flattener<'a> {
    runtime: &'a Runtime,
    tokens: SmallVec<[Token; 2]>,
    frames: SmallVec<[Frame<'a>; 4]>,
}

impl<'a> Flattener<'a> {
    fn run(&mut self, value: &'a Value) -> Result<()> {
        self.interface(value)?;
        while let depth @ 1.. = self.frames.len() {
            // The part that was just done may have given nothing.
            if matches!(self.tokens.last(), Some(Token::Part { depth: at, .. }) if *at == depth) {
                self.tokens.pop();
            }
            let frame = &mut self.frames[depth - 1];
            let (composite, whole, index) = (frame.composite, frame.whole, frame.next);
            frame.next += 1;
            if index == composite.len {
                self.frames.pop();
            } else if !composite.part(index).blank {
                self.tokens.push(Token::Part { depth, index: index as u32 });
                self.data(composite.part(index).ty, composite.stored(whole, index))?;
            }
        }
        Ok(())
    }

    fn interface(&mut self, value: &'a Value) -> Result<()> {
        let Some(ty) = self.runtime.type_of(value)? else { return Ok(()) };
        if !self.runtime.descriptor(ty)?.comparable {
            return Err(Panic::Unhashable(runtime_name(self.runtime, ty)).into());
        }
        self.tokens.push(Token::Type(self.runtime.id, ty));
        self.data(ty, value)
    }

    fn data(&mut self, ty: TypeId, value: &'a Value) -> Result<()> {
        match (&self.runtime.descriptor(ty)?.class, value.node()) {
            (Class::Interface, _) => self.interface(value)?,
            _ if value.bits() == 0 => {}
            (Class::Composite(composite), _) => {
                self.frames.push(Frame { composite, whole: value, next: 0 });
            }
            (Class::Scalar(_), Some(Node::Bytes(bytes))) => {
                self.tokens.push(Token::Bytes(Arc::clone(bytes)));
            }
            (Class::Scalar(basic), _) => match decode(*basic, value) {
                Scalar::Float(float) => self.floats(&[float]),
                Scalar::Complex((re, im)) => self.floats(&[re, im]),
                _ => self.tokens.push(Token::Word(value.bits())),
            },
            (Class::Pointer(_) | Class::Reference, _) => {
                let (variable, path) = split(value);
                self.tokens.push(Token::Word(variable.bits()));
                self.tokens.extend(path.iter().map(|step| Token::Word(step.index.into())));
            }
        }
        Ok(())
    }

    fn floats(&mut self, floats: &[f64]) {
        static NANS: AtomicU64 = AtomicU64::new(0);
        if floats.iter().any(|float| *float != 0.0) {
            // Adding zero turns -0 into 0.
            self.tokens.extend(floats.iter().map(|float| match float.is_nan() {
                true => Token::Nan(NANS.fetch_add(1, Relaxed)),
                false => Token::Word((float + 0.0).to_bits()),
            }));
        }
    }
}

impl Runtime {
    /// `any(value)` as a map key.
    ///
    /// # Errors
    /// [`Panic::Unhashable`] if it holds, at any depth, a value whose type has no `==`.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// let mut set = std::collections::HashSet::new();
    /// for float in [0.0, -0.0, f64::NAN, f64::NAN] {
    ///     set.insert(rt.key(&rt.make(TypeId::FLOAT64, float)?)?);
    /// }
    /// assert_eq!(set.len(), 3);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn key(&self, value: &Value) -> Result<Key> {
        let mut flattener =
            Flattener { runtime: self, tokens: SmallVec::new(), frames: SmallVec::new() };
        flattener.run(value)?;
        Ok(Key { value: self.to_eface(value)?, tokens: flattener.tokens })
    }

    /// Go's `nilinterhash`, seeded for this runtime. Equal values have one hash, and a NaN a new
    /// one each time. It fails as [`Runtime::key`] does.
    pub fn hash(&self, value: &Value) -> Result<u64> {
        Ok(self.hasher.hash_one(self.key(value)?))
    }

    /// What Go does with the key of a read or a deletion when the map is empty or nil: it fails
    /// where [`Runtime::key`] does, but with [`Panic::UnhashableInEmptyMap`].
    pub fn check_key_of_empty_map(&self, value: &Value) -> Result<()> {
        self.key(value).map(drop).map_err(|error| match error {
            Error::Panic(Panic::Unhashable(ty)) => Panic::UnhashableInEmptyMap(ty).into(),
            other => other,
        })
    }
}
