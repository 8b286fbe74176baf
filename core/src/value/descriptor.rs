//! How the values of each type are represented.

use std::sync::OnceLock;

use super::limits::MAX_PARTS;
use super::node::{Node, Step};
use super::rules::interface_of;
use super::word::ZERO;
use super::{Error, Result, Value};
use crate::types::{Basic, Doubt, Field, Type, TypeId, Types};

/// What operations on values need to know of a type.
pub(super) struct Descriptor {
    pub(super) class: Class,
    pub(super) comparable: bool,
    /// Whether its size is zero, so that it has only one value.
    pub(super) empty: bool,
    /// The type of pointers to it.
    pub(super) pointer: OnceLock<TypeId>,
}

pub(super) enum Class {
    /// A boolean, number or string.
    Scalar(Basic),
    /// A pointer to this type: nil, a variable, a part of one, or an object.
    Pointer(TypeId),
    /// A slice, map, channel, function or `unsafe.Pointer`: nil or an object.
    Reference,
    Interface,
    Composite(Composite),
}

/// A field or an element.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) ty: TypeId,
    /// A part of any other type has its data in the value that stores it, but not its head.
    pub(super) is_interface: bool,
    /// A field named `_`, which comparison and hashing skip.
    pub(super) blank: bool,
}

/// A struct or an array.
pub(super) struct Composite {
    /// One for each field, or one for all the elements.
    parts: Box<[Part]>,
    pub(super) len: usize,
    pub(super) storage: Storage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    /// No part has any size.
    Nothing,
    /// Only this part has, and its data is the whole's. So `struct{ p *T }` needs no box.
    Sole(usize),
    /// In a [`Node::Parts`], unless all are zero.
    Boxed,
}

impl Part {
    pub(super) fn is_zero(self, stored: &Value) -> bool {
        if self.is_interface { stored.is_nil() } else { stored.bits() == 0 }
    }
}

impl Composite {
    /// `index` must be below `len`.
    #[inline]
    pub(super) fn part(&self, index: usize) -> Part {
        self.parts[index.min(self.parts.len() - 1)]
    }

    /// The value in which `whole` stores a part.
    #[inline]
    pub(super) fn stored<'v>(&self, whole: &'v Value, index: usize) -> &'v Value {
        match self.storage {
            Storage::Sole(sole) if sole == index => whole,
            Storage::Boxed => boxed_part(whole, index),
            _ => &ZERO,
        }
    }

    /// The way from the whole's data to a part's, unless they are the same.
    pub(super) fn step(&self, index: usize) -> Option<Step> {
        (self.storage == Storage::Boxed)
            .then_some(Step { index: index as u32, len: self.len as u32 })
    }
}

#[inline]
pub(super) fn boxed_part(whole: &Value, index: usize) -> &Value {
    match whole.node() {
        Some(Node::Parts(parts)) => parts.get(index).unwrap_or(&ZERO),
        _ => &ZERO,
    }
}

impl Descriptor {
    pub(super) fn new(types: &Types, ty: TypeId) -> Result<Descriptor> {
        interface_of(types, ty)?;
        let descriptor = describe(types, ty).map_err(|doubt| Error::unknown(types, doubt))?;
        match &descriptor.class {
            Class::Composite(composite) if composite.len > MAX_PARTS => {
                Err(Error::TooLarge(types.spell(ty)))
            }
            _ => Ok(descriptor),
        }
    }
}

fn describe(types: &Types, ty: TypeId) -> Result<Descriptor, Doubt> {
    let empty = types.layout(ty)?.size == 0;
    let class = match types.get(types.underlying(ty)?) {
        Type::Basic(basic) if *basic != Basic::UnsafePointer => Class::Scalar(*basic),
        Type::Pointer(elem) => Class::Pointer(*elem),
        Type::Interface(_) => Class::Interface,
        Type::Struct(fields) => Class::Composite(structure(types, fields)?),
        Type::Array { len, elem } => Class::Composite(array(types, *len, *elem, empty)?),
        _ => Class::Reference,
    };
    let comparable = types.is_comparable(ty)?;
    Ok(Descriptor { class, comparable, empty, pointer: OnceLock::new() })
}

fn part(types: &Types, ty: TypeId, blank: bool) -> Result<Part, Doubt> {
    Ok(Part { ty, is_interface: types.as_interface(ty)?.is_some(), blank })
}

fn structure(types: &Types, fields: &[Field]) -> Result<Composite, Doubt> {
    let (mut parts, mut sized) = (Vec::with_capacity(fields.len()), Vec::new());
    for (index, field) in fields.iter().enumerate() {
        parts.push(part(types, field.ty, types.name_text(field.name) == "_")?);
        sized.extend((types.layout(field.ty)?.size > 0).then_some(index));
    }
    let storage = match sized[..] {
        [] => Storage::Nothing,
        [sole] if !parts[sole].is_interface => Storage::Sole(sole),
        _ => Storage::Boxed,
    };
    Ok(Composite { parts: parts.into(), len: fields.len(), storage })
}

fn array(types: &Types, len: u64, elem: TypeId, empty: bool) -> Result<Composite, Doubt> {
    let element = part(types, elem, false)?;
    let storage = match len {
        _ if empty => Storage::Nothing,
        1 if !element.is_interface => Storage::Sole(0),
        _ => Storage::Boxed,
    };
    Ok(Composite { parts: [element].into(), len: len.try_into().unwrap_or(usize::MAX), storage })
}
