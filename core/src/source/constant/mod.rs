//! Go's constants, with exact arithmetic.
//!
//! Invariant: a constant always fits its type, and no number exceeds [`MAX_FRACTION_BITS`], so
//! every operation takes bounded time.

mod error;
mod number;
mod operators;
mod text;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

pub(super) use self::error::ConstantError;
use self::error::{MAX_FRACTION_BITS, MAX_INTEGER_BITS, Result};
use self::number::{Format, Number, Precision};
use self::text::Text;
use super::syntax::NumberKind;
use crate::types::{Basic, Target, TypeId};

/// The kinds of constant. Mixing two numeric kinds gives the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Bool,
    String,
    Int,
    Rune,
    Float,
    Complex,
}

/// A type that constants can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ConstantType {
    id: TypeId,
    format: Format,
}

impl ConstantType {
    /// The type `id`, whose underlying type is `basic`.
    pub fn new(id: TypeId, basic: Basic, target: Target) -> Option<ConstantType> {
        let word = 8 * target.word_size();
        let format = match basic {
            Basic::Bool => Format::Bool,
            Basic::String => Format::String,
            Basic::Int => Format::Signed(word),
            Basic::Int8 => Format::Signed(8),
            Basic::Int16 => Format::Signed(16),
            Basic::Int32 => Format::Signed(32),
            Basic::Int64 => Format::Signed(64),
            Basic::Uint | Basic::Uintptr => Format::Unsigned(word),
            Basic::Uint8 => Format::Unsigned(8),
            Basic::Uint16 => Format::Unsigned(16),
            Basic::Uint32 => Format::Unsigned(32),
            Basic::Uint64 => Format::Unsigned(64),
            Basic::Float32 => Format::Float(Precision::Single),
            Basic::Float64 => Format::Float(Precision::Double),
            Basic::Complex64 => Format::Complex(Precision::Single),
            Basic::Complex128 => Format::Complex(Precision::Double),
            Basic::UnsafePointer => return None,
        };
        Some(ConstantType { id, format })
    }

    pub fn int(target: Target) -> ConstantType {
        ConstantType { id: TypeId::INT, format: Format::Signed(8 * target.word_size()) }
    }

    pub fn uintptr(target: Target) -> ConstantType {
        ConstantType { id: TypeId::UINTPTR, format: Format::Unsigned(8 * target.word_size()) }
    }

    fn kind(self) -> Kind {
        match self.format {
            Format::Bool => Kind::Bool,
            Format::String => Kind::String,
            Format::Signed(_) | Format::Unsigned(_) => Kind::Int,
            Format::Float(_) => Kind::Float,
            Format::Complex(_) => Kind::Complex,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Bool(bool),
    String(Text),
    Number(Box<Number>),
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value::Number(Box::new(number))
    }
}

/// A typed or untyped constant.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Constant {
    value: Value,
    kind: Kind,
    ty: Option<ConstantType>,
}

impl Constant {
    pub fn bool(value: bool) -> Constant {
        Constant { value: Value::Bool(value), kind: Kind::Bool, ty: None }
    }

    pub fn string(bytes: &[u8]) -> Constant {
        Constant { value: Value::String(Text::new(bytes)), kind: Kind::String, ty: None }
    }

    pub fn integer(value: u64) -> Constant {
        Constant { value: Number::integer(value.into()).into(), kind: Kind::Int, ty: None }
    }

    pub fn rune(value: u32) -> Constant {
        Constant { kind: Kind::Rune, ..Constant::integer(value.into()) }
    }

    /// The value of a number literal, written as [`Expr::Number`](super::syntax::Expr) keeps it.
    pub fn literal(kind: NumberKind, text: &str) -> Result<Constant> {
        let magnitude = number::parse(text, kind == NumberKind::Int)?;
        let (number, kind) = match kind {
            NumberKind::Int => (Number::real(magnitude), Kind::Int),
            NumberKind::Float => (Number::real(magnitude), Kind::Float),
            NumberKind::Imaginary => (Number { re: Zero::zero(), im: magnitude }, Kind::Complex),
        };
        Constant::checked(number.into(), kind, None)
    }

    /// The one way to make a constant from a computed value: it rounds, and enforces the limits.
    fn checked(value: Value, kind: Kind, ty: Option<ConstantType>) -> Result<Constant> {
        let value = match (value, ty.map(|ty| ty.format)) {
            (Value::Number(number), None) => {
                if kind <= Kind::Rune && number.re.numer().bits() > MAX_INTEGER_BITS {
                    return Err(ConstantError::HugeInteger);
                }
                if number.bits() > MAX_FRACTION_BITS {
                    return Err(ConstantError::HugeFraction);
                }
                Value::Number(number)
            }
            (Value::Number(number), Some(format)) => number.stored_as(format)?.into(),
            (value @ Value::Bool(_), None | Some(Format::Bool))
            | (value @ Value::String(_), None | Some(Format::String)) => value,
            _ => return Err(ConstantError::Mismatch),
        };
        Ok(Constant { value, kind: ty.map_or(kind, ConstantType::kind), ty })
    }

    /// Its type, if it has one.
    pub fn declared_type(&self) -> Option<TypeId> {
        self.ty.map(|ty| ty.id)
    }

    /// The type of a variable that is initialised with it.
    pub fn default_type(&self) -> TypeId {
        self.declared_type().unwrap_or(match self.kind {
            Kind::Bool => TypeId::BOOL,
            Kind::String => TypeId::STRING,
            Kind::Int => TypeId::INT,
            Kind::Rune => TypeId::RUNE,
            Kind::Float => TypeId::FLOAT64,
            Kind::Complex => TypeId::COMPLEX128,
        })
    }

    /// A measure of what arithmetic on it costs.
    pub fn bits(&self) -> u64 {
        self.number().map_or(0, Number::bits)
    }

    /// `const _ ty = self`
    pub fn assign(self, ty: ConstantType) -> Result<Constant> {
        if self.ty.is_some_and(|own| own != ty) {
            return Err(ConstantError::Mismatch);
        }
        Constant::checked(self.value, self.kind, Some(ty))
    }

    /// `ty(self)`
    pub fn convert(self, ty: ConstantType) -> Result<Constant> {
        if ty.format == Format::String && self.is_integer() {
            let rune = self.whole()?.to_u32().and_then(char::from_u32);
            let text = rune.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
            return Constant::string(text.as_bytes()).assign(ty);
        }
        Constant::checked(self.value, self.kind, Some(ty))
    }

    /// `len(self)`
    pub fn string_len(&self) -> Result<u64> {
        match &self.value {
            Value::String(text) => Ok(text.len()),
            _ => Err(ConstantError::Undefined),
        }
    }

    /// Its value as the length of an array, or as an index into one.
    pub fn length(&self, target: Target) -> Result<u64> {
        if self.ty.is_some() && !self.is_integer() {
            return Err(ConstantError::NotInteger);
        }
        let whole = self.whole()?;
        if whole.is_negative() {
            return Err(ConstantError::Negative);
        }
        let fits = whole.bits() < 8 * target.word_size();
        whole.to_u64().filter(|_| fits).ok_or(ConstantError::Overflow)
    }

    fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Rune)
    }

    fn number(&self) -> Result<&Number> {
        match &self.value {
            Value::Number(number) => Ok(number),
            _ => Err(ConstantError::Undefined),
        }
    }

    fn real(&self) -> Result<&BigRational> {
        self.number()?.as_real().ok_or(ConstantError::Undefined)
    }

    fn whole(&self) -> Result<&BigInt> {
        self.number().ok().and_then(Number::as_integer).ok_or(ConstantError::NotInteger)
    }
}
