//! Turns an ELF, Mach-O or PE file into an [`Image`], with its pointers filled in.

use std::cell::Cell;
use std::ops::Range;

use object::read::macho::{FatArch, Fixup, MachOFatFile32, MachOFile64};
use object::{
    Endianness, File, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol,
    ObjectSymbolTable, ReadRef, RelocationKind, RelocationTarget,
};

use super::error::BinaryError;
use super::image::{Encoding, Image, Segment};

/// A pointer that the system's loader would store: its address, and its value.
type Pointer = (u64, u64);

/// Refuses a file by its first bytes, unless it may be a program.
pub(super) fn check_format(head: &[u8]) -> Result<(), BinaryError> {
    Err(match head {
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] => {
            return Ok(());
        }
        _ if is_universal(head) => return Ok(()),
        [0x1f, 0x8b, ..] => BinaryError::Compressed("gzip"),
        [b'P', b'K', 3, 4, ..] => BinaryError::Compressed("zip"),
        [b'B', b'Z', b'h', ..] => BinaryError::Compressed("bzip2"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => BinaryError::Compressed("xz"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => BinaryError::Compressed("zstd"),
        [0, b'a', b's', b'm', ..] => BinaryError::Unsupported("a WebAssembly module"),
        [0x01, 0xf7, ..] => BinaryError::Unsupported("an XCOFF file"),
        _ if head.starts_with(b"!<arch>\n") => BinaryError::Unsupported("a static library"),
        _ => BinaryError::NotExecutable,
    })
}

/// Java's class files start alike, but have a version of 45 or more where the count is.
fn is_universal(head: &[u8]) -> bool {
    matches!(head, [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..45, ..])
}

pub(super) fn has_upx_mark(file: &[u8]) -> bool {
    memchr::memmem::find(&file[..file.len().min(4096)], b"UPX!").is_some()
}

/// Where the file has code, debugging data and all but the header of the table of functions, in
/// order. There are none if its table of sections cannot be read.
pub(super) fn unneeded_ranges(file: &[u8]) -> Vec<Range<usize>> {
    const FUNCTION_HEADER_BYTES: usize = 128;
    let bytes = Bounded { bytes: file, overrun: &Cell::new(false) };
    let Ok(object) = File::parse(bytes) else { return Vec::new() };
    let ranges = object.sections().filter_map(|section| {
        let Range { start, end } = bytes.range(section.file_range()?).ok()?;
        match section.name().ok()?.trim_start_matches(['.', '_']) {
            "text" | "symtab" | "strtab" => Some(start..end),
            name if name.starts_with("debug_") || name.starts_with("zdebug_") => Some(start..end),
            name if name.ends_with("gopclntab") => Some(start + FUNCTION_HEADER_BYTES..end),
            _ => None,
        }
    });
    let mut ranges = Vec::from_iter(ranges.filter(|range| !range.is_empty()));
    ranges.sort_by_key(|range| range.start);
    ranges
}

/// Bytes that note a read past their end, which tells a short file from a malformed one.
#[derive(Clone, Copy)]
struct Bounded<'a> {
    bytes: &'a [u8],
    overrun: &'a Cell<bool>,
}

impl Bounded<'_> {
    fn range(self, (offset, size): (u64, u64)) -> Result<Range<usize>, BinaryError> {
        let end = offset.checked_add(size).filter(|&end| end <= self.bytes.len() as u64);
        Ok(offset as usize..end.ok_or(BinaryError::CutShort)? as usize)
    }

    fn explain(self, error: object::Error) -> BinaryError {
        match self.overrun.get() {
            true => BinaryError::CutShort,
            false => BinaryError::Damaged(error.to_string()),
        }
    }
}

impl<'a> ReadRef<'a> for Bounded<'a> {
    fn len(self) -> Result<u64, ()> {
        ReadRef::len(self.bytes)
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'a [u8], ()> {
        self.bytes.read_bytes_at(offset, size).inspect_err(|()| self.overrun.set(true))
    }

    /// Only names are read so. The bound keeps many sections with one endless name cheap.
    fn read_bytes_at_until(self, range: Range<u64>, delimiter: u8) -> Result<&'a [u8], ()> {
        let end = range.end.min(range.start.saturating_add(256));
        self.bytes.read_bytes_at_until(range.start..end, delimiter)
    }
}

pub(super) fn load(mut file: Vec<u8>) -> Result<Image, BinaryError> {
    check_format(&file)?;
    let overrun = Cell::new(false);
    if is_universal(&file) {
        let bytes = Bounded { bytes: &file, overrun: &overrun };
        let parts = MachOFatFile32::parse(bytes).map_err(|error| bytes.explain(error))?.arches();
        let ranges = parts.iter().map(|part| bytes.range(part.file_range()));
        let first = ranges.collect::<Result<Vec<_>, _>>()?.swap_remove(0);
        file.truncate(first.end);
        file.drain(..first.start);
    }
    let mut image = Image { file, ..Image::default() };
    let bytes = Bounded { bytes: &image.file, overrun: &overrun };
    let object = File::parse(bytes).map_err(|error| bytes.explain(error))?;
    if object.kind() == ObjectKind::Relocatable {
        return Err(BinaryError::Unsupported("an object file that is not linked yet"));
    }
    image.segments = segments(&object, bytes)?;
    image.encoding = Encoding {
        word: if object.is_64() { 8 } else { 4 },
        big_endian: !object.is_little_endian(),
    };
    let named = [".go.buildinfo", "__go_buildinfo"].map(|name| object.section_by_name(name));
    image.build_info = named.iter().flatten().next().map(|section| section.address());

    let most = image.file.len() / image.encoding.word;
    let pointers = match &object {
        File::MachO64(it) => chained_fixups(it, most).map_err(|error| bytes.explain(error))?,
        _ => relocations(&object, &image, most),
    };
    drop(object);
    pointers.into_iter().for_each(|(address, value)| image.store(address, value));
    Ok(image)
}

fn segments<'a>(
    object: &File<'a, Bounded<'a>>,
    bytes: Bounded<'a>,
) -> Result<Vec<Segment>, BinaryError> {
    // Symbols and debugging data come last, and are in no segment.
    for place in object.sections().filter_map(|it| it.file_range()).filter(|it| it.1 > 0) {
        bytes.range(place)?;
    }
    let mut segments = Vec::new();
    for segment in object.segments().filter(|it| it.file_range().1 > 0) {
        segments.push(Segment {
            address: segment.address(),
            in_file: bytes.range(segment.file_range())?,
            writable: segment.permissions().writable(),
        });
    }
    segments.sort_by_key(|segment| segment.address);
    Ok(segments)
}

/// What ELF's dynamic relocations store, if the program is loaded where it was linked for. Some
/// linkers leave zeros in those places; what others have stored already is left out.
fn relocations<'a>(object: &File<'a, Bounded<'a>>, image: &Image, most: usize) -> Vec<Pointer> {
    let symbols = object.dynamic_symbol_table();
    let relocations = object.dynamic_relocations().into_iter().flatten().take(most);
    let pointers = relocations.filter_map(|(address, it)| {
        let base = match (it.target(), it.kind()) {
            (RelocationTarget::Absolute, _) if !it.has_implicit_addend() => 0,
            (RelocationTarget::Symbol(index), RelocationKind::Absolute) => {
                let symbol = symbols.as_ref()?.symbol_by_index(index).ok();
                symbol.filter(|symbol| !symbol.is_undefined())?.address()
            }
            _ => return None,
        };
        let value = base.wrapping_add_signed(it.addend());
        (value != 0 && image.at(address).ok()?.word(0) != value).then_some((address, value))
    });
    pointers.collect()
}

/// Apple's linker packs each pointer together with the distance to the next.
fn chained_fixups<'a>(
    object: &MachOFile64<'a, Endianness, Bounded<'a>>,
    most: usize,
) -> object::Result<Vec<Pointer>> {
    let (endian, mut commands) = (object.endian(), object.macho_load_commands()?);
    let chains = loop {
        let Some(command) = commands.next()? else { return Ok(Vec::new()) };
        if let Some(command) = command.dyld_chained_fixups()? {
            break command.chained_fixups(endian, object.data())?;
        }
    };
    let segments = Vec::from_iter(object.segments());
    let text = segments.iter().find(|segment| segment.name() == Ok(Some("__TEXT")));
    let (base, mut pointers) = (text.map_or(0, |text| text.address()), Vec::new());
    // Real programs have a handful of segments, and each may take 65,535 steps without a fixup.
    for chain in chains.segments(endian)?.take(256) {
        let chain = chain?;
        let Some(segment) = segments.get(chain.index() as usize) else { continue };
        for fixup in chain.fixups(endian, base, segment.data()?).take(most - pointers.len()) {
            let (offset, fixup) = fixup?;
            let value = match fixup {
                Fixup::Rebase(rebase) => base.wrapping_add(rebase.target_offset),
                _ => 0,
            };
            pointers.push((segment.address().wrapping_add(offset), value));
        }
    }
    Ok(pointers)
}
