//! The secret that clients prove they know.

use std::fmt;
use std::sync::Arc;

use subtle::ConstantTimeEq;

use crate::client::password_from_environment;

/// A password. It cannot be printed, and is compared only in constant time.
#[derive(Clone)]
pub struct Password(Arc<[u8]>);

impl Password {
    /// The longest that fits in a request from a client that has not authenticated.
    pub const MAX_BYTES: usize = 1024;

    /// A password of these bytes, unless there are none.
    pub fn new(secret: impl AsRef<[u8]>) -> Option<Password> {
        let secret = secret.as_ref();
        (!secret.is_empty()).then(|| Password(secret.into()))
    }

    /// The password in `ITAB_PASSWORD`, unless that is unset or empty.
    pub fn from_environment() -> Option<Password> {
        password_from_environment().and_then(Password::new)
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.0.len() > Password::MAX_BYTES
    }

    /// Takes a time that depends on the length of `guess` alone.
    pub(super) fn admits(&self, guess: &[u8]) -> bool {
        let pairs = guess.iter().zip(self.0.iter().cycle());
        pairs.fold(guess.len().ct_eq(&self.0.len()), |same, (a, b)| same & a.ct_eq(b)).into()
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}
