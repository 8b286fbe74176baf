//! Sizes, alignments and field offsets, as the gc compiler lays types out.

use super::fold::Part;
use super::{Basic, Doubt, Field, Type, TypeId, Types};

/// The size and alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// `unsafe.Sizeof`
    pub size: u64,
    /// `unsafe.Alignof`
    pub align: u64,
}

/// A layout, and whether the runtime keeps the type off the collected heap.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    size: u64,
    align: u8,
    pub(super) not_in_heap: bool,
}

/// Types that the compiler knows by name, at their import paths across Go releases.
const ALIGN64_PACKAGES: &[&str] =
    &["sync/atomic", "internal/runtime/atomic", "runtime/internal/atomic"];
const NOT_IN_HEAP_PACKAGES: &[&str] = &["internal/runtime/sys", "runtime/internal/sys"];

impl Types {
    /// The size and alignment of `ty`.
    pub fn layout(&self, ty: TypeId) -> Result<Layout, Doubt> {
        self.shape(ty).map(|shape| Layout { size: shape.size, align: shape.align.into() })
    }

    /// The offset of each field of a struct. Other types have none.
    pub fn field_offsets(&self, ty: TypeId) -> Result<Vec<u64>, Doubt> {
        let mut offsets = Vec::new();
        if let Type::Struct(fields) = self.get(self.underlying(ty)?) {
            offsets.reserve_exact(fields.len());
            self.place_fields(ty, fields, &|ty| self.shape(ty), |offset| offsets.push(offset))?;
        }
        Ok(offsets)
    }

    pub(super) fn shape(&self, ty: TypeId) -> Result<Shape, Doubt> {
        self.fold_by_value(&self.derived.shapes, ty, |ty, part| {
            let shape = self.shape_from_parts(ty, part)?;
            let addressable = u64::MAX >> (65 - 8 * self.target().word_size());
            if shape.size > addressable { Err(Doubt::TooLarge(ty)) } else { Ok(shape) }
        })
    }

    fn shape_from_parts(&self, ty: TypeId, part: Part<'_, Shape>) -> Result<Shape, Doubt> {
        let word = self.target().word;
        let scalars = |count: u8, size: u8| Shape {
            size: (count * size).into(),
            align: size.min(word),
            not_in_heap: false,
        };
        let underlying = self.underlying(ty)?;
        Ok(match self.get(underlying) {
            Type::Basic(basic) => match basic {
                Basic::Bool | Basic::Int8 | Basic::Uint8 => scalars(1, 1),
                Basic::Int16 | Basic::Uint16 => scalars(1, 2),
                Basic::Int32 | Basic::Uint32 | Basic::Float32 => scalars(1, 4),
                Basic::Int64 | Basic::Uint64 | Basic::Float64 => scalars(1, 8),
                Basic::Complex64 => scalars(2, 4),
                Basic::Complex128 => scalars(2, 8),
                Basic::Int | Basic::Uint | Basic::Uintptr | Basic::UnsafePointer => {
                    scalars(1, word)
                }
                Basic::String => scalars(2, word),
            },
            Type::Interface(_) => scalars(2, word),
            Type::Slice(_) => scalars(3, word),
            Type::Array { len, elem } => {
                let elem = part(*elem)?;
                Shape { size: elem.size.checked_mul(*len).ok_or(Doubt::TooLarge(ty))?, ..elem }
            }
            Type::Struct(fields) => {
                let mut shape = self.place_fields(ty, fields, part, drop)?;
                if fields.is_empty() {
                    shape.not_in_heap = self.is_declared_as(ty, "nih", NOT_IN_HEAP_PACKAGES);
                    if self.is_declared_as(ty, "align64", ALIGN64_PACKAGES) {
                        shape.align = 8;
                    }
                }
                shape
            }
            Type::C { .. } => return Err(Doubt::C(underlying)),
            _ => scalars(1, word),
        })
    }

    pub(super) fn is_declared_as(&self, ty: TypeId, name: &str, paths: &[&str]) -> bool {
        let decl = self.decl(ty).filter(|decl| self.text(decl.name) == name);
        decl.and_then(|decl| decl.package)
            .is_some_and(|id| paths.contains(&&*self.package(id).path))
    }

    fn place_fields(
        &self,
        ty: TypeId,
        fields: &[Field],
        part: Part<'_, Shape>,
        mut placed: impl FnMut(u64),
    ) -> Result<Shape, Doubt> {
        let fits = |size: Option<u64>| size.ok_or(Doubt::TooLarge(ty));
        let mut whole = Shape { size: 0, align: 1, not_in_heap: false };
        let mut ends_empty = false;
        for field in fields {
            let field = part(field.ty)?;
            let offset = fits(whole.size.checked_next_multiple_of(field.align.into()))?;
            placed(offset);
            whole.size = fits(offset.checked_add(field.size))?;
            whole.align = whole.align.max(field.align);
            whole.not_in_heap |= field.not_in_heap;
            ends_empty = field.size == 0;
        }
        // Padding keeps the address of a final empty field inside the struct.
        let padded = fits(whole.size.checked_add((ends_empty && whole.size > 0).into()))?;
        whole.size = fits(padded.checked_next_multiple_of(whole.align.into()))?;
        Ok(whole)
    }
}
