//! The limits on values and calls.

pub(super) const MAX_PARTS: usize = 1 << 24;
pub(super) const MAX_FORWARDS: usize = 1 << 20;
