//! Identity of types that mention something opaque, where equal ids are not the whole story.

use super::error::all;
use super::{CauseId, Doubt, Interface, Truth, Type, TypeId, Types};

/// The names that cgo gives C's own numeric types.
const C_NUMBERS: &[&str] = &[
    "char",
    "schar",
    "uchar",
    "short",
    "ushort",
    "int",
    "uint",
    "long",
    "ulong",
    "longlong",
    "ulonglong",
    "float",
    "double",
    "complexfloat",
    "complexdouble",
];

/// Whether `C.name` may be another name for some other C type.
fn is_c_typedef(name: &str) -> bool {
    !C_NUMBERS.contains(&name) && !["struct_", "union_"].iter().any(|tag| name.starts_with(tag))
}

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
        if let Some(cause) = self.unknown_cause(a).or(self.unknown_cause(b)) {
            return Err(Doubt::Unreadable(cause));
        }
        match (self.get(a), self.get(b)) {
            (Type::Array { len: Type::UNKNOWN_LEN, elem }, Type::Array { .. })
            | (Type::Array { .. }, Type::Array { len: Type::UNKNOWN_LEN, elem }) => {
                self.underlying(*elem).map(|_| false)
            }
            (Type::C { package: p, name: x }, Type::C { package: q, name: y }) if p == q => {
                let typedef = [(a, x), (b, y)].into_iter().find(|c| is_c_typedef(self.text(*c.1)));
                typedef.map_or(Ok(false), |(ty, _)| Err(Doubt::C(ty)))
            }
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
