//! Between Rust's values and Go's: booleans, numbers and strings.

use std::any::type_name;

use super::descriptor::Class;
use super::node::Node;
use super::{Error, Result, Runtime, Value};
use crate::types::{Basic, TypeId};

/// The content of a boolean, number or string, whatever its exact type.
///
/// Rust's own booleans, numbers and strings, and `&[u8]`, convert to it and, where they hold it
/// exactly, from it. A pair of `f64` is a complex number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    /// A boolean.
    Bool(bool),
    /// An integer of any size and sign.
    Int(i128),
    /// A floating-point number.
    Float(f64),
    /// A complex number: its real and imaginary parts.
    Complex((f64, f64)),
    /// A string, which in Go need not be UTF-8.
    Bytes(&'a [u8]),
}

/// A [`Scalar`] does not fit the Rust type that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the scalar does not fit that type")]
pub struct DoesNotFit;

macro_rules! scalars {
    ($variant:ident: $($ty:ty),+ => |$it:ident| $into:expr, $back:expr) => {$(
        impl<'a> From<$ty> for Scalar<'a> {
            #[inline]
            fn from($it: $ty) -> Self {
                Scalar::$variant($into)
            }
        }

        impl<'a> TryFrom<Scalar<'a>> for $ty {
            type Error = DoesNotFit;

            #[inline]
            fn try_from(scalar: Scalar<'a>) -> Result<Self, DoesNotFit> {
                let Scalar::$variant($it) = scalar else { return Err(DoesNotFit) };
                $back.ok_or(DoesNotFit)
            }
        }
    )+};
}

scalars!(Bool: bool => |it| it, Some(it));
scalars!(Int: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize
    => |it| it as i128, it.try_into().ok());
scalars!(Float: f32 => |it| it.into(), (f64::from(it as f32) == it || it.is_nan()).then_some(it as f32));
scalars!(Float: f64 => |it| it, Some(it));
scalars!(Complex: (f64, f64) => |it| it, Some(it));
scalars!(Bytes: &'a [u8] => |it| it, Some(it));
scalars!(Bytes: &'a str => |it| it.as_bytes(), str::from_utf8(it).ok());

impl<'a> From<&'a String> for Scalar<'a> {
    fn from(text: &'a String) -> Self {
        Scalar::Bytes(text.as_bytes())
    }
}

impl TryFrom<Scalar<'_>> for String {
    type Error = DoesNotFit;

    fn try_from(scalar: Scalar<'_>) -> Result<String, DoesNotFit> {
        <&str>::try_from(scalar).map(String::from)
    }
}

/// Whether an integer type is signed, and its width in bits.
#[inline]
fn integer(basic: Basic, word_bits: u32) -> Option<(bool, u32)> {
    Some(match basic {
        Basic::Int => (true, word_bits),
        Basic::Int8 => (true, 8),
        Basic::Int16 => (true, 16),
        Basic::Int32 => (true, 32),
        Basic::Int64 => (true, 64),
        Basic::Uint | Basic::Uintptr => (false, word_bits),
        Basic::Uint8 => (false, 8),
        Basic::Uint16 => (false, 16),
        Basic::Uint32 => (false, 32),
        Basic::Uint64 => (false, 64),
        _ => return None,
    })
}

#[inline(always)]
fn encode(basic: Basic, scalar: Scalar<'_>, word_bits: u32) -> Option<Value> {
    let single = |float: f64| f64::from(float as f32);
    Some(match (basic, scalar) {
        (Basic::Bool, Scalar::Bool(truth)) => Value::from_bits(truth.into()),
        (Basic::Float32, Scalar::Float(float)) => Value::from_bits(single(float).to_bits()),
        (Basic::Float64, Scalar::Float(float)) => Value::from_bits(float.to_bits()),
        (Basic::Complex64, Scalar::Complex((re, im))) => complex(single(re), single(im)),
        (Basic::Complex128, Scalar::Complex((re, im))) => complex(re, im),
        (Basic::String, Scalar::Bytes([])) => Value::NIL,
        (Basic::String, Scalar::Bytes(bytes)) => Value::from_node(Node::Bytes(bytes.into())),
        (_, Scalar::Int(int)) => {
            let (signed, bits) = integer(basic, word_bits)?;
            let least = if signed { -1 << (bits - 1) } else { 0 };
            (least..least + (1 << bits)).contains(&int).then(|| Value::from_bits(int as u64))?
        }
        _ => return None,
    })
}

fn complex(re: f64, im: f64) -> Value {
    match re.to_bits() | im.to_bits() {
        0 => Value::NIL,
        _ => Value::from_node(Node::Complex(re, im)),
    }
}

#[inline]
pub(super) fn decode(basic: Basic, data: &Value) -> Scalar<'_> {
    match (basic, data.node()) {
        (_, Some(Node::Bytes(bytes))) => Scalar::Bytes(bytes),
        (_, Some(&Node::Complex(re, im))) => Scalar::Complex((re, im)),
        (Basic::String, _) => Scalar::Bytes(&[]),
        (Basic::Complex64 | Basic::Complex128, _) => Scalar::Complex((0.0, 0.0)),
        (Basic::Float32 | Basic::Float64, _) => Scalar::Float(f64::from_bits(data.bits())),
        (Basic::Bool, _) => Scalar::Bool(data.bits() != 0),
        _ => match integer(basic, u64::BITS) {
            Some((true, _)) => Scalar::Int(data.bits().cast_signed().into()),
            _ => Scalar::Int(data.bits().into()),
        },
    }
}

impl Runtime {
    /// A boolean, number or string of type `ty`. An integer must be in the type's range; a float
    /// is rounded to it. Only strings and complex numbers allocate, unless they are zero.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// let byte = rt.make(TypeId::UINT8, 200)?;
    /// assert_eq!(rt.read::<u32>(&byte)?, 200);
    /// assert!(rt.read::<&str>(&byte).is_err());
    /// assert!(rt.make(TypeId::UINT8, 256).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    #[inline(always)]
    pub fn make<'a, T: Into<Scalar<'a>>>(&self, ty: TypeId, content: T) -> Result<Value> {
        let word_bits = 8 * self.target().word_size() as u32;
        let data = match self.descriptor(ty)?.class {
            Class::Scalar(basic) => encode(basic, content.into(), word_bits),
            _ => None,
        };
        data.map(|data| self.typed(ty, data)).ok_or_else(|| self.wrong_payload::<T>(Some(ty)))
    }

    /// The content of a boolean, number or string, as any Rust type that can hold it. A
    /// [`Scalar`] holds them all.
    #[inline]
    pub fn read<'v, T: TryFrom<Scalar<'v>>>(&self, value: &'v Value) -> Result<T> {
        let ty = self.type_of(value)?;
        let content = match self.class_of(ty)? {
            Class::Scalar(basic) => decode(*basic, value).try_into().ok(),
            _ => None,
        };
        content.ok_or_else(|| self.wrong_payload::<T>(ty))
    }

    #[inline]
    pub(super) fn class_of(&self, ty: Option<TypeId>) -> Result<&Class> {
        Ok(&self.descriptor(ty.unwrap_or(TypeId::ANY))?.class)
    }

    #[cold]
    pub(super) fn wrong_payload<T>(&self, ty: Option<TypeId>) -> Error {
        Error::Payload { ty: self.spell_or_nil(ty), payload: type_name::<T>() }
    }
}
