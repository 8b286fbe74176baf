//! The predeclared types, whose ids are the same in every universe.

use super::TypeId;

macro_rules! basics {
    ($($variant:ident $constant:ident $name:literal)*) => {
        /// A predeclared boolean, numeric or string type, or `unsafe.Pointer`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Basic {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Basic {
            /// Every basic type, in the order of their ids.
            pub const ALL: &[Basic] = &[$(Basic::$variant),*];

            /// The type as Go spells it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Basic::$variant => $name,)*
                }
            }
        }

        impl TypeId {
            $(#[doc = concat!("`", $name, "`")] pub const $constant: TypeId = Basic::$variant.id();)*
        }
    };
}

basics! {
    Bool BOOL "bool"
    Int INT "int"
    Int8 INT8 "int8"
    Int16 INT16 "int16"
    Int32 INT32 "int32"
    Int64 INT64 "int64"
    Uint UINT "uint"
    Uint8 UINT8 "uint8"
    Uint16 UINT16 "uint16"
    Uint32 UINT32 "uint32"
    Uint64 UINT64 "uint64"
    Uintptr UINTPTR "uintptr"
    Float32 FLOAT32 "float32"
    Float64 FLOAT64 "float64"
    Complex64 COMPLEX64 "complex64"
    Complex128 COMPLEX128 "complex128"
    String STRING "string"
    UnsafePointer UNSAFE_POINTER "unsafe.Pointer"
}

impl Basic {
    /// The type's id.
    pub const fn id(self) -> TypeId {
        TypeId::from_index(self as usize)
    }
}

impl TypeId {
    /// `byte`, another name for `uint8`.
    pub const BYTE: TypeId = TypeId::UINT8;
    /// `rune`, another name for `int32`.
    pub const RUNE: TypeId = TypeId::INT32;
    /// `any`, the interface with no methods.
    pub const ANY: TypeId = TypeId::from_index(Basic::ALL.len());
    /// `error`
    pub const ERROR: TypeId = TypeId::from_index(Basic::ALL.len() + 1);
    /// `comparable`
    pub const COMPARABLE: TypeId = TypeId::from_index(Basic::ALL.len() + 2);

    /// The type that a predeclared identifier denotes.
    pub fn predeclared(name: &str) -> Option<TypeId> {
        match name {
            "byte" => Some(TypeId::BYTE),
            "rune" => Some(TypeId::RUNE),
            "any" => Some(TypeId::ANY),
            "error" => Some(TypeId::ERROR),
            "comparable" => Some(TypeId::COMPARABLE),
            _ => Basic::ALL.iter().find(|basic| basic.name() == name).map(|basic| basic.id()),
        }
    }
}
