//! The names of the predeclared values and functions, and of those of package `unsafe`.

use std::cmp::Ordering;

use crate::types::TypeId;

/// A name that needs no declaration and is no type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    Bool(bool),
    Iota,
    Nil,
    Len,
    Cap,
    /// `min` or `max`
    Extreme(Ordering),
    Complex,
    /// `real` or `imag`
    Component {
        imaginary: bool,
    },
    New,
    Make,
    Append,
    Sizeof,
    Alignof,
    Offsetof,
    UnsafeSlice,
    SliceData,
    StringData,
    /// A function that is never constant and always returns this type.
    Returns(TypeId),
}

/// Whether Go itself declares `name`.
pub(in crate::source) fn is_predeclared(name: &str) -> bool {
    let has_no_result =
        matches!(name, "clear" | "close" | "delete" | "panic" | "print" | "println");
    has_no_result || TypeId::predeclared(name).is_some() || Builtin::predeclared(name).is_some()
}

impl Builtin {
    pub fn predeclared(name: &str) -> Option<Builtin> {
        Some(match name {
            "true" => Builtin::Bool(true),
            "false" => Builtin::Bool(false),
            "iota" => Builtin::Iota,
            "nil" => Builtin::Nil,
            "len" => Builtin::Len,
            "cap" => Builtin::Cap,
            "min" => Builtin::Extreme(Ordering::Less),
            "max" => Builtin::Extreme(Ordering::Greater),
            "complex" => Builtin::Complex,
            "real" => Builtin::Component { imaginary: false },
            "imag" => Builtin::Component { imaginary: true },
            "new" => Builtin::New,
            "make" => Builtin::Make,
            "append" => Builtin::Append,
            "copy" => Builtin::Returns(TypeId::INT),
            "recover" => Builtin::Returns(TypeId::ANY),
            _ => return None,
        })
    }

    pub fn of_unsafe(name: &str) -> Option<Builtin> {
        Some(match name {
            "Sizeof" => Builtin::Sizeof,
            "Alignof" => Builtin::Alignof,
            "Offsetof" => Builtin::Offsetof,
            "Add" => Builtin::Returns(TypeId::UNSAFE_POINTER),
            "String" => Builtin::Returns(TypeId::STRING),
            "Slice" => Builtin::UnsafeSlice,
            "SliceData" => Builtin::SliceData,
            "StringData" => Builtin::StringData,
            _ => return None,
        })
    }
}
