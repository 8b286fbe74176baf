//! Exact complex fractions: reading them from literals, and fitting them into machine types.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use super::error::{ConstantError, MAX_FRACTION_BITS, Result};

/// How the values of a type are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Bool,
    String,
    Signed(u64),
    Unsigned(u64),
    Float(Precision),
    Complex(Precision),
}

/// An IEEE 754 format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    /// The nearest value of this format, with ties going to the even one.
    fn round(self, exact: &BigRational) -> Result<BigRational> {
        let (digits, min_exponent, max_exponent) = match self {
            Precision::Single => (f32::MANTISSA_DIGITS, f32::MIN_EXP, f32::MAX_EXP),
            Precision::Double => (f64::MANTISSA_DIGITS, f64::MIN_EXP, f64::MAX_EXP),
        };
        let size = exact.abs();
        let estimate = size.numer().bits() as i32 - size.denom().bits() as i32;
        // The least exponent with `size < 2^exponent`.
        let exponent = estimate + i32::from(size >= power(2, estimate));
        let unit = power(2, exponent.max(min_exponent) - digits as i32);
        let units = exact / &unit;
        let floor = units.floor();
        let excess = (units - &floor) * BigInt::from(2);
        let up = excess > One::one() || excess.is_one() && floor.numer().bit(0);
        let rounded = (floor + BigInt::from(up)) * unit;
        if rounded.abs() >= power(2, max_exponent) {
            return Err(ConstantError::Overflow);
        }
        Ok(rounded)
    }
}

fn power(base: u8, exponent: i32) -> BigRational {
    BigRational::from(BigInt::from(base)).pow(exponent)
}

/// `re + im*i`
#[derive(Clone, Debug)]
pub(super) struct Number {
    pub re: BigRational,
    pub im: BigRational,
}

/// Fractions are kept in lowest terms. Their own comparison recurses deeply on close values.
impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        let same =
            |a: &BigRational, b: &BigRational| (a.numer(), a.denom()) == (b.numer(), b.denom());
        same(&self.re, &other.re) && same(&self.im, &other.im)
    }
}

impl Number {
    pub fn real(re: BigRational) -> Number {
        Number { re, im: Zero::zero() }
    }

    pub fn integer(value: BigInt) -> Number {
        Number::real(value.into())
    }

    pub fn as_real(&self) -> Option<&BigRational> {
        self.im.is_zero().then_some(&self.re)
    }

    pub fn as_integer(&self) -> Option<&BigInt> {
        self.as_real().filter(|re| re.is_integer()).map(BigRational::numer)
    }

    /// The size of its largest numerator or denominator.
    pub fn bits(&self) -> u64 {
        let bits = |part: &BigRational| part.numer().bits().max(part.denom().bits());
        bits(&self.re).max(bits(&self.im))
    }

    pub fn times(&self, other: &Number) -> Number {
        let re = &self.re * &other.re - &self.im * &other.im;
        Number { re, im: &self.re * &other.im + &self.im * &other.re }
    }

    pub fn over(&self, other: &Number) -> Result<Number> {
        let (scaled, divisor) = match other.as_real() {
            Some(re) if re.is_zero() => return Err(ConstantError::DivisionByZero),
            Some(re) => (self.clone(), re.clone()),
            None => {
                let conjugate = Number { re: other.re.clone(), im: -&other.im };
                (self.times(&conjugate), other.times(&conjugate).re)
            }
        };
        Ok(Number { re: scaled.re / &divisor, im: scaled.im / divisor })
    }

    /// The value that a type of this format holds for it. Only floating-point types round.
    pub fn stored_as(self, format: Format) -> Result<Number> {
        let whole = self.as_integer().ok_or(ConstantError::NotInteger);
        let fits = match format {
            Format::Signed(bits) if whole?.is_negative() => (!whole?).bits() < bits,
            Format::Signed(bits) => whole?.bits() < bits,
            Format::Unsigned(bits) => !whole?.is_negative() && whole?.bits() <= bits,
            Format::Float(precision) => {
                let re = self.as_real().ok_or(ConstantError::Mismatch)?;
                return Ok(Number::real(precision.round(re)?));
            }
            Format::Complex(precision) => {
                let (re, im) = (precision.round(&self.re)?, precision.round(&self.im)?);
                return Ok(Number { re, im });
            }
            Format::Bool | Format::String => return Err(ConstantError::Mismatch),
        };
        if fits { Ok(self) } else { Err(ConstantError::Overflow) }
    }
}

/// The value of a well-formed literal in lower case, without `_` or a final `i`.
pub(super) fn parse(text: &str, zero_means_octal: bool) -> Result<BigRational> {
    let (radix, rest) = match text.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ if zero_means_octal && text.starts_with('0') => (8, text),
        _ => (10, text),
    };
    let (marker, base, exponent_per_digit) = if radix == 16 { ('p', 2, 4) } else { ('e', 10, 1) };
    let (mantissa, exponent) = rest.split_once(marker).unwrap_or((rest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches('0');
    if digits.is_empty() {
        return Ok(Zero::zero());
    }
    let exponent = exponent.parse::<i32>().map_err(|_| ConstantError::HugeFraction)?;
    let exponent = i64::from(exponent) - exponent_per_digit * fraction.len() as i64;
    if exponent.unsigned_abs().max(digits.len() as u64) > MAX_FRACTION_BITS {
        return Err(ConstantError::HugeFraction);
    }
    let digits = BigInt::parse_bytes(digits.as_bytes(), radix).ok_or(ConstantError::Undefined)?;
    Ok(match exponent {
        0 => digits.into(),
        _ => power(base, exponent as i32) * digits,
    })
}
