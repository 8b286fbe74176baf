//! Where a value holds pointers: what the garbage collector and the interface word go by.

use smallvec::SmallVec;

use super::{Basic, DirectRule, Doubt, Truth, Type, TypeId, Types};

impl Types {
    /// The length in bytes of the prefix of a value that holds all its pointers.
    pub fn ptrdata(&self, ty: TypeId) -> Result<u64, Doubt> {
        self.layout(ty)?;
        let word = self.target().word_size();
        self.fold_by_value(&self.derived.ptrdata, ty, |ty, part| {
            Ok(match self.get(self.underlying(ty)?) {
                Type::Pointer(elem) | Type::Slice(elem) if self.is_off_heap(*elem) => 0,
                Type::Basic(basic) if !matches!(basic, Basic::String | Basic::UnsafePointer) => 0,
                Type::Interface(_) => 2 * word,
                Type::Array { len, elem } => match (len.checked_sub(1), part(*elem)?) {
                    (None, _) | (_, 0) => 0,
                    (Some(before), last) => before * self.layout(*elem)?.size + last,
                },
                Type::Struct(fields) => {
                    let mut end = 0;
                    for (field, offset) in fields.iter().zip(self.field_offsets(ty)?) {
                        let ptrdata = part(field.ty)?;
                        end = if ptrdata > 0 { offset + ptrdata } else { end };
                    }
                    end
                }
                _ => word,
            })
        })
    }

    /// The collector ignores pointers to the runtime's own off-heap types.
    fn is_off_heap(&self, ty: TypeId) -> bool {
        self.shape(ty).is_ok_and(|shape| shape.not_in_heap)
    }

    /// For each word within [`Types::ptrdata`], up to `max_words`, whether it is a pointer.
    pub fn pointer_mask(&self, ty: TypeId, max_words: usize) -> Result<Vec<bool>, Doubt> {
        let word = self.target().word_size();
        let words = (self.ptrdata(ty)? / word).min(max_words as u64);
        let mut mask = vec![false; words as usize];
        let mut pending = SmallVec::<[_; 32]>::from_slice(&[(ty, 0)]);
        while let Some((ty, at)) = pending.pop() {
            if at >= words || self.ptrdata(ty)? == 0 {
                continue;
            }
            match self.get(self.underlying(ty)?) {
                Type::Array { len, elem } => {
                    let stride = self.layout(*elem)?.size / word;
                    let starts = (0..*len).map(|index| at + index * stride);
                    pending.extend(starts.take_while(|&at| at < words).map(|at| (*elem, at)));
                }
                Type::Struct(fields) => {
                    let starts =
                        self.field_offsets(ty)?.into_iter().map(|offset| at + offset / word);
                    pending.extend(fields.iter().map(|field| field.ty).zip(starts));
                }
                other => {
                    // An interface's first word points to a descriptor, which is never collected.
                    let at = at as usize + usize::from(matches!(other, Type::Interface(_)));
                    if let Some(bit) = mask.get_mut(at) {
                        *bit = true;
                    }
                }
            }
        }
        Ok(mask)
    }

    /// Whether a value of the type sits in an interface's data word, with no allocation.
    pub fn is_direct(&self, mut ty: TypeId) -> Truth {
        let word = self.target().word_size();
        let one_pointer = self.layout(ty)?.size == word && self.ptrdata(ty)? == word;
        if !one_pointer || self.target().direct == DirectRule::OnePointerWord {
            return Ok(one_pointer);
        }
        loop {
            ty = match self.get(self.underlying(ty)?) {
                Type::Array { elem, .. } => *elem,
                Type::Struct(fields) if fields.len() > 1 => return Ok(false),
                Type::Struct(fields) => fields[0].ty,
                _ => return Ok(true),
            };
        }
    }
}
