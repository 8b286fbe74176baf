//! What is kept of a compiled program.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::types::{Declarations, Name, TypeId};

#[derive(Debug)]
pub(super) struct Contents {
    pub declarations: Arc<Declarations>,
    /// Indexed by [`TypeId`].
    pub descriptors: Vec<Option<TypeDescriptor>>,
    pub itabs: Vec<LinkedItab>,
}

/// An itab that the compiler made, so that the running program need not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkedItab {
    /// The interface.
    pub interface: TypeId,
    /// The concrete type.
    pub ty: TypeId,
    /// Each method of the interface, with the address of its code unless the linker dropped that.
    ///
    /// An assertion in generic code gets an itab even if the type does not implement the interface.
    /// That has no methods if the type lacks one of their names.
    pub methods: Box<[(Name, Option<u64>)]>,
}

/// A type's descriptor, as the compiler wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeDescriptor {
    /// The size of a value in bytes.
    pub size: u64,
    /// How many leading bytes hold all its pointers.
    pub ptrdata: u64,
    /// Its alignment in bytes.
    pub align: u8,
    /// What type switches and the itab table go by.
    pub hash: u32,
    /// The offset of each field of a struct.
    pub field_offsets: Box<[u64]>,
    pub(super) flags: u8,
    /// A bit for each of the first `mask_words` words.
    pub(super) mask: SmallVec<[u8; 16]>,
    pub(super) mask_words: u16,
}

impl TypeDescriptor {
    /// How much of a pointer mask is kept.
    pub const MASK_WORDS: usize = 4097;

    /// Whether it has `flag`.
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag.bit() != 0
    }

    /// The flags that it has.
    pub fn flags(&self) -> impl Iterator<Item = Flag> {
        Flag::ALL.into_iter().filter(|&flag| self.has(flag))
    }

    /// For each word within `ptrdata`, up to [`Self::MASK_WORDS`], whether it is a pointer. There
    /// is none if the runtime works it out from the type's parts.
    pub fn pointer_mask(&self) -> Option<Vec<bool>> {
        let bit = |index: usize| self.mask[index / 8] >> (index % 8) & 1 == 1;
        (!self.has(Flag::GcMaskOnDemand)).then(|| (0..self.mask_words.into()).map(bit).collect())
    }
}

/// A flag of a descriptor, whichever bit its release keeps it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flag {
    /// A package path and a list of methods follow the descriptor.
    Uncommon,
    /// The type's string is stored with a `*` before it, to be shared with its pointer.
    ExtraStar,
    /// The type has a name.
    Named,
    /// Values are compared and hashed as plain bytes.
    RegularMemory,
    /// The runtime makes the pointer mask when it is first needed.
    GcMaskOnDemand,
    /// A value sits directly in an interface's data word.
    DirectIface,
    /// The pointer mask is stored as a program that writes it.
    GcProgram,
}

impl Flag {
    const ALL: [Flag; 7] = {
        use Flag::*;
        [Uncommon, ExtraStar, Named, RegularMemory, GcMaskOnDemand, DirectIface, GcProgram]
    };

    /// The first four are where every release has them.
    pub(super) const fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
