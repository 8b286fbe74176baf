//! What the name of a C type reveals about the Go type that cgo makes of it.
//!
//! cgo turns `C.name` into a type declaration in each package. C's numbers and structs become
//! defined types, which equal nothing else. Enums and unions become aliases of Go types. A typedef
//! or macro becomes either, depending on C source that is never read here.

use super::{Basic, Doubt, PackageId, Truth, Type, TypeId, Types};

/// The types that an enum may be, by its size and whether a value is negative.
const SIZED_INTEGERS: &[Basic] = {
    use Basic::*;
    &[Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// A defined type with one of these underlying types.
    Scalar(&'static [Basic]),
    /// A standard name for some [`Form::Scalar`] of the package, with one of these underlying types.
    ScalarAlias(&'static [Basic]),
    /// A defined array of this many bytes, or another name for one.
    Bytes(u64),
    /// A defined struct.
    Struct,
    /// An alias of one of [`SIZED_INTEGERS`].
    Enum,
    /// An alias of a byte array or, without a definition, of the type for incomplete ones.
    Union,
    /// Any other typedef or macro.
    Typedef,
}

impl Form {
    fn of(name: &str) -> Form {
        use Basic::*;
        match name {
            "char" => Form::Scalar(&[Int8, Uint8]),
            "schar" => Form::Scalar(&[Int8]),
            "uchar" => Form::Scalar(&[Uint8]),
            "short" => Form::Scalar(&[Int16]),
            "ushort" => Form::Scalar(&[Uint16]),
            "int" => Form::Scalar(&[Int32]),
            "uint" => Form::Scalar(&[Uint32]),
            "long" => Form::Scalar(&[Int32, Int64]),
            "ulong" => Form::Scalar(&[Uint32, Uint64]),
            "longlong" => Form::Scalar(&[Int64]),
            "ulonglong" => Form::Scalar(&[Uint64]),
            "float" => Form::Scalar(&[Float32]),
            "double" => Form::Scalar(&[Float64]),
            "complexfloat" => Form::Scalar(&[Complex64]),
            "complexdouble" => Form::Scalar(&[Complex128]),
            "_Bool" => Form::Scalar(&[Bool]),
            "_GoString_" => Form::Scalar(&[String]),
            "int8_t" => Form::ScalarAlias(&[Int8]),
            "uint8_t" => Form::ScalarAlias(&[Uint8]),
            "int16_t" => Form::ScalarAlias(&[Int16]),
            "uint16_t" => Form::ScalarAlias(&[Uint16]),
            "int32_t" | "signed" => Form::ScalarAlias(&[Int32]),
            "uint32_t" | "unsigned" => Form::ScalarAlias(&[Uint32]),
            "int64_t" => Form::ScalarAlias(&[Int64]),
            "uint64_t" => Form::ScalarAlias(&[Uint64]),
            "ssize_t" | "ptrdiff_t" | "intptr_t" => Form::ScalarAlias(&[Int32, Int64]),
            "size_t" | "uintptr_t" => Form::ScalarAlias(&[Uint32, Uint64]),
            "void" => Form::Bytes(0),
            "__int128" | "__int128_t" | "__uint128_t" => Form::Bytes(16),
            _ => match name.split_once('_') {
                Some(("struct", _)) => Form::Struct,
                Some(("enum", _)) => Form::Enum,
                Some(("union", _)) => Form::Union,
                _ => Form::Typedef,
            },
        }
    }

    /// The candidates for the underlying type, if that is certainly a basic one.
    fn basics(self) -> Option<&'static [Basic]> {
        match self {
            Form::Scalar(basics) | Form::ScalarAlias(basics) => Some(basics),
            Form::Enum => Some(SIZED_INTEGERS),
            _ => None,
        }
    }

    /// Whether two different C types, of one package or of two, may be identical.
    fn may_equal(self, other: Form, same_package: bool) -> bool {
        use Form::*;
        match (self, other) {
            (Enum, Enum | Typedef) | (Union, Union | Typedef) => true,
            (Typedef, Enum | Union | Typedef) => true,
            _ if !same_package => false,
            (Typedef, _) | (_, Typedef) => true,
            (ScalarAlias(ours), Scalar(theirs) | ScalarAlias(theirs))
            | (Scalar(ours), ScalarAlias(theirs)) => ours.iter().any(|it| theirs.contains(it)),
            (Bytes(ours), Bytes(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

impl Types {
    fn c_form(&self, ty: TypeId) -> Option<(PackageId, Form)> {
        let Type::C { package, name } = *self.get(ty) else { return None };
        Some((package, Form::of(self.text(name))))
    }

    /// The basic types of which one underlies the C type `c`, if one does.
    #[cold]
    pub(super) fn c_basics(&self, c: TypeId) -> Option<&'static [Basic]> {
        self.c_form(c)?.1.basics()
    }

    /// The package that the fields of `c` belong to, if it is a C type that may have any.
    pub(super) fn c_field_package(&self, c: TypeId) -> Option<PackageId> {
        let (package, form) = self.c_form(c)?;
        matches!(form, Form::Struct | Form::Typedef).then_some(package)
    }

    /// Only a type that holds cgo's own `_GoBytes_`, a slice, is not.
    pub(super) fn c_is_comparable(&self, c: TypeId) -> Truth {
        self.c_field_package(c).map_or(Ok(true), |_| Err(Doubt::C(c)))
    }

    /// Whether the C type `c` is identical to `other`, which has another id. That is never certain.
    pub(super) fn c_identical(&self, c: TypeId, other: TypeId) -> Truth {
        let Some((package, form)) = self.c_form(c) else { return Ok(false) };
        let possible = match (form, self.c_form(other)) {
            (_, Some((theirs, its_form))) => form.may_equal(its_form, package == theirs),
            (Form::Enum, None) => self.is_one_of(other, SIZED_INTEGERS),
            (Form::Union, None) => self.may_be_bytes(other, None) || self.is_incomplete(other),
            // A typedef of one whose name starts with `enum_` or `union_` is an alias too.
            (Form::Typedef, None) => self.may_be_written_by_cgo(other, c, package),
            _ => false,
        };
        let is_vaguer = self.c_form(other).is_some_and(|(_, its_form)| {
            form != Form::Typedef && matches!(its_form, Form::Typedef | Form::ScalarAlias(_))
        });
        if possible { Err(Doubt::C(if is_vaguer { other } else { c })) } else { Ok(false) }
    }

    /// Whether the underlying type of the C type `c` is `wanted`.
    pub(super) fn c_has_underlying(&self, c: TypeId, wanted: TypeId) -> Truth {
        let Some((package, form)) = self.c_form(c).filter(|_| c != wanted) else { return Ok(true) };
        let shape = self.get(wanted);
        let possible = match form {
            _ if self.unknown_cause(wanted).is_some() || self.c_form(wanted).is_some() => true,
            Form::Scalar(basics) | Form::ScalarAlias(basics) => self.is_one_of(wanted, basics),
            Form::Enum => self.is_one_of(wanted, SIZED_INTEGERS),
            Form::Bytes(len) => self.may_be_bytes(wanted, Some(len)),
            Form::Union => self.may_be_bytes(wanted, None) || self.is_incomplete(wanted),
            Form::Struct => matches!(shape, Type::Struct(_)),
            Form::Typedef => match shape {
                Type::Basic(basic) => !matches!(basic, Basic::Int | Basic::Uint),
                Type::Struct(_) => true,
                _ => self.may_be_written_by_cgo(wanted, c, package),
            },
        };
        if possible { Err(Doubt::C(c)) } else { Ok(false) }
    }

    fn is_one_of(&self, ty: TypeId, basics: &[Basic]) -> bool {
        matches!(self.get(ty), Type::Basic(basic) if basics.contains(basic))
    }

    fn may_be_bytes(&self, ty: TypeId, wanted_len: Option<u64>) -> bool {
        let Type::Array { len, elem } = *self.get(ty) else { return false };
        (len == Type::UNKNOWN_LEN || wanted_len.is_none_or(|wanted| wanted == len))
            && self.may_be_byte(elem)
    }

    /// A type parameter may, since inference asks before it has bound one.
    fn may_be_byte(&self, ty: TypeId) -> bool {
        matches!(self.get(ty), Type::Param { .. })
            || self.identical(ty, Basic::Uint8.id()) != Ok(false)
    }

    /// Whether `ty` is what stands for an incomplete type: `struct{}` until Go 1.19.
    fn is_incomplete(&self, ty: TypeId) -> bool {
        matches!(self.get(ty), Type::Struct(fields) if fields.is_empty())
            || self.is_declared_as(ty, "Incomplete", &["runtime/cgo"])
    }

    /// Whether cgo may write `ty` in the declaration of `c`, which is a C type of `package`.
    fn may_be_written_by_cgo(&self, ty: TypeId, c: TypeId, package: PackageId) -> bool {
        match *self.get(ty) {
            Type::Basic(Basic::Uintptr | Basic::UnsafePointer | Basic::String) => true,
            Type::Basic(basic) => SIZED_INTEGERS.contains(&basic),
            Type::Slice(elem) => self.may_be_byte(elem),
            Type::Pointer(elem) | Type::Array { elem, .. } => {
                matches!(self.get(elem), Type::Param { .. })
                    || elem != c && self.may_be_written_by_cgo(elem, c, package)
            }
            Type::C { package: theirs, name } => {
                Form::Typedef.may_equal(Form::of(self.text(name)), package == theirs)
            }
            _ => self.unknown_cause(ty).is_some() || self.is_incomplete(ty),
        }
    }
}
