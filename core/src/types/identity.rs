//! Identity of types that mention something opaque, where equal ids are not the whole story.

use super::error::all;
use super::{CauseId, Doubt, Interface, Truth, Type, TypeId, Types};

impl Types {
    /// Whether two types are identical. Unless one mentions an unreadable or C type, that is
    /// `a == b`.
    #[inline]
    pub fn identical(&self, a: TypeId, b: TypeId) -> Truth {
        if a == b || !(self.has_opaque(a) || self.has_opaque(b)) {
            return Ok(a == b);
        }
        self.compare_opaque(a, b)
    }

    #[cold]
    fn compare_opaque(&self, a: TypeId, b: TypeId) -> Truth {
        if self.linkage().is_some_and(|linkage| linkage.tells_apart(a, b)) {
            return Ok(false);
        }
        if let Some(cause) = self.unknown_cause(a).or(self.unknown_cause(b)) {
            return Err(Doubt::Unreadable(cause));
        }
        match (self.get(a), self.get(b)) {
            (Type::Array { len: Type::UNKNOWN_LEN, elem }, Type::Array { .. })
            | (Type::Array { .. }, Type::Array { len: Type::UNKNOWN_LEN, elem }) => {
                self.underlying(*elem).map(|_| false)
            }
            (Type::C { .. }, _) => self.c_identical(a, b),
            (_, Type::C { .. }) => self.c_identical(b, a),
            (Type::Interface(x), Type::Interface(y))
                if !(x.unreadable.is_empty() && y.unreadable.is_empty()) =>
            {
                self.all_readable(x).and(self.all_readable(y)).map(|()| false)
            }
            (x, y) => match x.zip_parts(y) {
                Some(pairs) => all(pairs.into_iter().map(|(x, y)| self.identical(x, y))),
                None => Ok(false),
            },
        }
    }

    /// Why `ty` is unknown, if it is an unknown type or an instance of one.
    pub fn unknown_cause(&self, ty: TypeId) -> Option<CauseId> {
        match *self.get(ty) {
            Type::Unknown { cause, .. } => Some(cause),
            Type::Instance { origin, .. } => self.unknown_cause(origin),
            _ => None,
        }
    }

    /// Fails if `interface` embeds something unreadable.
    pub(super) fn all_readable(&self, interface: &Interface) -> Result<(), Doubt> {
        interface.unreadable.iter().try_for_each(|&ty| self.underlying(ty).map(drop))
    }
}
