//! Constant strings, which matter for their length and, rarely, their order.

use std::cmp::Ordering;

use super::error::{ConstantError, MAX_KEPT_BYTES, Result};

/// A string. A long one keeps only its length, so that joining strings takes constant time.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Text {
    Short(Box<[u8]>),
    Long(u64),
}

impl Text {
    pub fn new(bytes: &[u8]) -> Text {
        match bytes.len() {
            ..=MAX_KEPT_BYTES => Text::Short(bytes.into()),
            len => Text::Long(len as u64),
        }
    }

    pub fn len(&self) -> u64 {
        match self {
            Text::Short(bytes) => bytes.len() as u64,
            Text::Long(len) => *len,
        }
    }

    pub fn join(&self, other: &Text) -> Result<Text> {
        match (self, other) {
            (Text::Short(a), Text::Short(b)) => Ok(Text::new(&[&**a, b].concat())),
            _ => self.len().checked_add(other.len()).map(Text::Long).ok_or(ConstantError::Overflow),
        }
    }

    pub fn compare(&self, other: &Text) -> Result<Ordering> {
        match (self, other) {
            (Text::Short(a), Text::Short(b)) => Ok(a.cmp(b)),
            _ => Err(ConstantError::HugeString),
        }
    }
}
