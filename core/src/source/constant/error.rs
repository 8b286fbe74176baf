//! The limits of constants, and why one has no value.

/// The size of the largest untyped integer, as in the gc compiler.
pub(super) const MAX_INTEGER_BITS: u64 = 512;
/// The size of the largest numerator or denominator. Past it, the gc compiler starts to round.
pub(super) const MAX_FRACTION_BITS: u64 = 4096;
/// The length of the longest string that keeps its bytes.
pub(super) const MAX_KEPT_BYTES: usize = 1024;

/// Why a constant expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(in crate::source) enum ConstantError {
    #[error("a constant needs more than {MAX_INTEGER_BITS} bits")]
    HugeInteger,
    #[error("a constant needs more than {MAX_FRACTION_BITS} bits as a fraction")]
    HugeFraction,
    #[error("cannot compare constant strings of more than {MAX_KEPT_BYTES} bytes")]
    HugeString,
    #[error("a constant overflows its type")]
    Overflow,
    #[error("a constant is not an integer")]
    NotInteger,
    #[error("mismatched types in a constant expression")]
    Mismatch,
    #[error("the operation is not defined on this kind of constant")]
    Undefined,
    #[error("division by zero")]
    DivisionByZero,
    #[error("invalid shift count")]
    ShiftCount,
    #[error("a length or index is negative")]
    Negative,
}

pub(super) type Result<T> = std::result::Result<T, ConstantError>;
