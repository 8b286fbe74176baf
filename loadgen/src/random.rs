//! The source of every random choice.

/// A generator whose output for a seed is the same on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;
