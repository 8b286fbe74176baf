//! The layout of a type descriptor: `abi.Type`, and what follows it.
//!
//! After the part that all have come the fields of its kind, then `abi.UncommonType` if it has a
//! name or methods, then its parameters, fields or interface methods, and then its own methods.

use smallvec::SmallVec;

use super::contents::{Flag, TypeDescriptor};
use super::error::Damage;
use super::gc_program;
use super::image::{Image, Record};
use super::release::Release;
use crate::types::{Basic, ChanDir, Kind};

const UNCOMMON_BYTES: usize = 16;
const METHOD_BYTES: usize = 16;
const INTERFACE_METHOD_BYTES: usize = 8;
const VARIADIC: u16 = 1 << 15;

/// An offset that the linker has replaced, since nothing needs what it led to.
const DROPPED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Descriptor<'a> {
    image: &'a Image,
    /// From the descriptor's start to the end of its segment.
    record: Record<'a>,
    pub kind: Kind,
    flags: u8,
    /// Where the fields of its kind end.
    kind_end: usize,
}

/// A method of a concrete type or of an interface. Both offsets count from the start of the types.
#[derive(Clone, Copy)]
pub(super) struct MethodEntry {
    pub name: u32,
    pub signature: Option<u32>,
    /// Whether the linker kept the code that an itab calls.
    pub has_code: bool,
}

/// A field of a struct. `name` and `ty` are addresses.
pub(super) struct FieldEntry {
    pub name: u64,
    pub ty: u64,
    pub offset: u64,
}

/// An `abi.Name`.
pub(super) struct NameEntry<'a> {
    pub text: &'a str,
    pub tag: &'a [u8],
    /// The offset of the import path, if that is not the one of the name's owner.
    pub package: Option<u32>,
    pub embedded: bool,
}

impl<'a> NameEntry<'a> {
    pub fn read(image: &'a Image, address: u64) -> Result<NameEntry<'a>, Damage> {
        let record = image.at(address)?;
        let [has_tag, has_package, embedded] = [1, 2, 3].map(|bit| record.u8(0) >> bit & 1 == 1);
        let mut rest = record.skip(1);
        let text = str::from_utf8(rest.take_string()?).map_err(|_| Damage("a name is no text"))?;
        let tag = if has_tag { rest.take_string()? } else { &[] };
        Ok(NameEntry { text, tag, package: has_package.then(|| rest.u32(0)), embedded })
    }
}

fn kind_of(number: u8) -> Option<Kind> {
    use Kind::{Array, Chan, Func, Interface, Map, Pointer, Slice};
    Some(match usize::from(number) {
        // Booleans and numbers have the same order in both lists.
        number @ 1..=16 => Kind::Basic(Basic::ALL[number - 1]),
        number @ 17..=23 => [Array, Chan, Func, Interface, Map, Pointer, Slice][number - 17],
        24 => Kind::Basic(Basic::String),
        25 => Kind::Struct,
        26 => Kind::Basic(Basic::UnsafePointer),
        _ => return None,
    })
}

impl<'a> Descriptor<'a> {
    pub fn read(image: &'a Image, release: Release, address: u64) -> Result<Self, Damage> {
        let (record, word) = (image.at(address)?, image.encoding.word);
        let (tflag, kind_byte) = (record.u8(2 * word + 4), record.u8(2 * word + 7));
        let kind = kind_of(kind_byte & 0x1f).ok_or(Damage("a type is of no known kind"))?;
        let of_kind = match kind {
            Kind::Basic(_) => 0,
            Kind::Pointer | Kind::Slice | Kind::Func => word,
            Kind::Chan => 2 * word,
            Kind::Array => 3 * word,
            Kind::Struct | Kind::Interface => 4 * word,
            Kind::Map => release.map_bytes(word),
        };
        let (flags, kind_end) = (release.flags(tflag, kind_byte), 4 * word + 16 + of_kind);
        let descriptor = Descriptor { image, record, kind, flags, kind_end };
        record.part(0, descriptor.fixed_bytes())?;
        Ok(descriptor)
    }

    fn word_size(&self) -> usize {
        self.record.encoding.word
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag.bit() != 0
    }

    pub fn hash(&self) -> u32 {
        self.record.u32(2 * self.word_size())
    }

    /// Whether it has a function for `==`, which those of the compiler's own making lack.
    pub fn has_equality(&self) -> bool {
        self.record.skip(8).word(2) != 0
    }

    /// The offset of the type's spelling.
    pub fn string(&self) -> u32 {
        self.record.u32(4 * self.word_size() + 8)
    }

    /// The offset of the descriptor of `*T`, if it has one.
    pub fn pointer_to_this(&self) -> Option<u32> {
        kept(self.record.u32(4 * self.word_size() + 12))
    }

    fn of_kind(&self) -> Record<'a> {
        self.record.skip(4 * self.word_size() + 16)
    }

    fn fixed_bytes(&self) -> usize {
        self.kind_end + if self.has(Flag::Uncommon) { UNCOMMON_BYTES } else { 0 }
    }

    /// The address of the element type of a pointer, slice, array, channel or map.
    pub fn elem(&self) -> u64 {
        self.of_kind().word(usize::from(self.kind == Kind::Map))
    }

    pub fn map_key(&self) -> u64 {
        self.of_kind().word(0)
    }

    pub fn array_len(&self) -> u64 {
        self.of_kind().word(2)
    }

    pub fn chan_dir(&self) -> ChanDir {
        match self.of_kind().word(1) {
            1 => ChanDir::Receive,
            2 => ChanDir::Send,
            _ => ChanDir::Both,
        }
    }

    pub fn param_count(&self) -> usize {
        self.of_kind().u16(0).into()
    }

    pub fn is_variadic(&self) -> bool {
        self.of_kind().u16(2) & VARIADIC != 0
    }

    fn param_and_result_count(&self) -> usize {
        self.param_count() + usize::from(self.of_kind().u16(2) & !VARIADIC)
    }

    /// The addresses of a function's parameter types, and then of its result types.
    pub fn params_and_results(&self) -> Result<impl Iterator<Item = u64> + use<'a>, Damage> {
        let word = self.word_size();
        let list = self.record.part(self.fixed_bytes(), self.param_and_result_count() * word)?;
        Ok(list.items(word).map(|it| it.word(0)))
    }

    /// The address of the import path for the unexported names of a struct or interface, or 0.
    pub fn members_package(&self) -> u64 {
        self.of_kind().word(0)
    }

    /// How many fields a struct has, or methods an interface.
    pub fn member_count(&self) -> u64 {
        self.of_kind().word(2)
    }

    fn members(&self, size: usize) -> Result<impl Iterator<Item = Record<'a>> + use<'a>, Damage> {
        Ok(self.image.array(self.of_kind().word(1), self.member_count(), size)?.items(size))
    }

    pub fn fields(&self) -> Result<impl Iterator<Item = FieldEntry> + use<'a>, Damage> {
        let fields = self.members(3 * self.word_size())?;
        Ok(fields.map(|it| FieldEntry { name: it.word(0), ty: it.word(1), offset: it.word(2) }))
    }

    pub fn interface_methods(&self) -> Result<impl Iterator<Item = MethodEntry> + use<'a>, Damage> {
        Ok(self.members(INTERFACE_METHOD_BYTES)?.map(method_entry))
    }

    fn uncommon(&self) -> Record<'a> {
        self.record.skip(if self.has(Flag::Uncommon) { self.kind_end } else { usize::MAX })
    }

    /// The offset of the import path of a named type, or of the type that a pointer leads to.
    pub fn package(&self) -> Option<u32> {
        kept(self.uncommon().u32(0))
    }

    fn method_bytes(&self) -> usize {
        usize::from(self.uncommon().u16(4)) * METHOD_BYTES
    }

    /// The whole method set of a concrete type, with what it promotes, in Go's order.
    pub fn methods(&self) -> Result<impl Iterator<Item = MethodEntry> + use<'a>, Damage> {
        let list = self.uncommon().part(self.uncommon().u32(8) as usize, self.method_bytes())?;
        Ok(list.items(METHOD_BYTES).map(method_entry))
    }

    /// How many bytes it takes, with its lists.
    pub fn total_bytes(&self) -> u64 {
        let word = self.word_size() as u64;
        let list = match self.kind {
            Kind::Func => self.param_and_result_count() as u64 * word,
            Kind::Struct => self.member_count().saturating_mul(3 * word),
            Kind::Interface => self.member_count().saturating_mul(INTERFACE_METHOD_BYTES as u64),
            _ => 0,
        };
        list.saturating_add((self.fixed_bytes() + self.method_bytes()) as u64)
    }

    /// What it says of a value's memory.
    pub fn layout(&self) -> Result<TypeDescriptor, Damage> {
        let (word, ptrdata) = (self.word_size(), self.record.word(1));
        let words = (ptrdata / word as u64).min(TypeDescriptor::MASK_WORDS as u64) as usize;
        let gc_data = self.record.skip(8).word(3);
        let mask = if self.has(Flag::GcMaskOnDemand) {
            SmallVec::new()
        } else if self.has(Flag::GcProgram) {
            // The program comes after its length.
            gc_program::run(self.image.at(gc_data)?.skip(4), words)?
        } else {
            SmallVec::from_slice(self.image.array(gc_data, words.div_ceil(8) as u64, 1)?.bytes)
        };
        Ok(TypeDescriptor {
            size: self.record.word(0),
            ptrdata,
            align: self.record.u8(2 * word + 5),
            hash: self.hash(),
            field_offsets: match self.kind {
                Kind::Struct => self.fields()?.map(|field| field.offset).collect(),
                _ => Box::default(),
            },
            flags: self.flags,
            mask,
            mask_words: words as u16,
        })
    }
}

fn kept(offset: u32) -> Option<u32> {
    Some(offset).filter(|&offset| offset != 0 && offset != DROPPED)
}

fn method_entry(it: Record<'_>) -> MethodEntry {
    MethodEntry { name: it.u32(0), signature: kept(it.u32(4)), has_code: it.u32(8) != DROPPED }
}
