//! Go's operators and built-in functions on constants.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use super::number::{Number, Precision};
use super::{Constant, ConstantError, ConstantType, Format, Kind, Result, Value};
use crate::source::syntax::{BinaryOp, UnaryOp};
use crate::types::TypeId;

/// The largest count that Go accepts: enough to write the smallest `float64`.
const MAX_SHIFT: u16 = 1074;

impl Constant {
    /// `op self`
    pub fn unary(self, op: UnaryOp) -> Result<Constant> {
        let value = match (op, &self.value) {
            (UnaryOp::Not, Value::Bool(value)) => Value::Bool(!value),
            (UnaryOp::Plus, Value::Number(_)) => return Ok(self),
            (UnaryOp::Minus, Value::Number(x)) => Number { re: -&x.re, im: -&x.im }.into(),
            (UnaryOp::Complement, _) if self.is_integer() => {
                let ones = match self.ty.map(|ty| ty.format) {
                    Some(Format::Unsigned(bits)) => BigInt::from(u64::MAX >> (64 - bits)),
                    _ => BigInt::from(-1),
                };
                Number::integer(ones ^ self.whole()?).into()
            }
            _ => return Err(ConstantError::Undefined),
        };
        Constant::checked(value, self.kind, self.ty)
    }

    /// `self op other`
    pub fn binary(self, op: BinaryOp, other: Constant) -> Result<Constant> {
        if matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            return self.shift(op, &other);
        }
        let (x, y) = self.matched_with(other)?;
        let holds = match op {
            BinaryOp::Equal => x.equals(&y)?,
            BinaryOp::NotEqual => !x.equals(&y)?,
            BinaryOp::Less => x.order(&y)?.is_lt(),
            BinaryOp::LessEqual => x.order(&y)?.is_le(),
            BinaryOp::Greater => x.order(&y)?.is_gt(),
            BinaryOp::GreaterEqual => x.order(&y)?.is_ge(),
            _ => return Constant::checked(x.arithmetic(op, &y)?, x.kind, x.ty),
        };
        Ok(Constant::bool(holds))
    }

    /// `min(self, other)` for [`Ordering::Less`], and `max` for [`Ordering::Greater`].
    pub fn extreme(self, wanted: Ordering, other: Constant) -> Result<Constant> {
        if self.kind.max(other.kind) == Kind::Complex {
            return Err(ConstantError::Undefined);
        }
        let (x, y) = self.matched_with(other)?;
        Ok(if y.order(&x)? == wanted { y } else { x })
    }

    /// `complex(self, im)`
    pub fn complex(self, im: Constant) -> Result<Constant> {
        let (re, im) = self.matched_with(im)?;
        let ty = re.ty.map(|ty| match ty.format {
            Format::Float(precision) => {
                let single = precision == Precision::Single;
                let id = if single { TypeId::COMPLEX64 } else { TypeId::COMPLEX128 };
                Ok(ConstantType { id, format: Format::Complex(precision) })
            }
            _ => Err(ConstantError::Undefined),
        });
        let number = Number { re: re.real()?.clone(), im: im.real()?.clone() };
        Constant::checked(number.into(), Kind::Complex, ty.transpose()?)
    }

    /// `real(self)` or `imag(self)`
    pub fn component(&self, imaginary: bool) -> Result<Constant> {
        let ty = self.ty.map(|ty| match ty.format {
            Format::Complex(precision) => {
                let single = precision == Precision::Single;
                let id = if single { TypeId::FLOAT32 } else { TypeId::FLOAT64 };
                Ok(ConstantType { id, format: Format::Float(precision) })
            }
            _ => Err(ConstantError::Undefined),
        });
        let Number { re, im } = self.number()?;
        let part = if imaginary { im } else { re };
        Constant::checked(Number::real(part.clone()).into(), Kind::Float, ty.transpose()?)
    }

    /// Gives both operands the same type, or the same kind if neither has one.
    fn matched_with(self, other: Constant) -> Result<(Constant, Constant)> {
        if let Some(ty) = self.ty.or(other.ty) {
            return Ok((self.assign(ty)?, other.assign(ty)?));
        }
        if self.kind != other.kind && self.kind.min(other.kind) < Kind::Int {
            return Err(ConstantError::Mismatch);
        }
        let kind = self.kind.max(other.kind);
        Ok((Constant { kind, ..self }, Constant { kind, ..other }))
    }

    fn equals(&self, other: &Constant) -> Result<bool> {
        match (&self.value, &other.value) {
            (Value::String(x), Value::String(y)) => Ok(x.len() == y.len() && x.compare(y)?.is_eq()),
            (x, y) => Ok(x == y),
        }
    }

    fn order(&self, other: &Constant) -> Result<Ordering> {
        match (&self.value, &other.value) {
            (Value::String(x), Value::String(y)) => x.compare(y),
            _ if self.kind == Kind::Complex => Err(ConstantError::Undefined),
            _ => Ok((self.real()? - other.real()?).numer().cmp(&BigInt::ZERO)),
        }
    }

    fn arithmetic(&self, op: BinaryOp, other: &Constant) -> Result<Value> {
        Ok(match (&self.value, op, &other.value) {
            (Value::Bool(x), BinaryOp::LogicalAnd, Value::Bool(y)) => Value::Bool(*x && *y),
            (Value::Bool(x), BinaryOp::LogicalOr, Value::Bool(y)) => Value::Bool(*x || *y),
            (Value::String(x), BinaryOp::Add, Value::String(y)) => Value::String(x.join(y)?),
            _ if self.is_integer() => {
                Number::integer(integer_arithmetic(self.whole()?, op, other.whole()?)?).into()
            }
            (Value::Number(x), _, Value::Number(y)) => Value::from(match op {
                BinaryOp::Add => Number { re: &x.re + &y.re, im: &x.im + &y.im },
                BinaryOp::Sub => Number { re: &x.re - &y.re, im: &x.im - &y.im },
                BinaryOp::Mul => x.times(y),
                BinaryOp::Div => x.over(y)?,
                _ => return Err(ConstantError::Undefined),
            }),
            _ => return Err(ConstantError::Undefined),
        })
    }

    fn shift(self, op: BinaryOp, count: &Constant) -> Result<Constant> {
        let count = count.whole().ok().and_then(BigInt::to_u16).filter(|&n| n <= MAX_SHIFT);
        let count = count.ok_or(ConstantError::ShiftCount)?;
        if self.ty.is_some() && !self.is_integer() {
            return Err(ConstantError::NotInteger);
        }
        let whole = self.whole()?;
        let shifted = if op == BinaryOp::Shl { whole << count } else { whole >> count };
        let kind = if self.is_integer() { self.kind } else { Kind::Int };
        Constant::checked(Number::integer(shifted).into(), kind, self.ty)
    }
}

fn integer_arithmetic(x: &BigInt, op: BinaryOp, y: &BigInt) -> Result<BigInt> {
    Ok(match op {
        BinaryOp::Div | BinaryOp::Rem if y.is_zero() => return Err(ConstantError::DivisionByZero),
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x * y,
        BinaryOp::Div => x / y,
        BinaryOp::Rem => x % y,
        BinaryOp::And => x & y,
        BinaryOp::AndNot => x & !y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        _ => return Err(ConstantError::Undefined),
    })
}
