//! A program's memory as its file describes it, and checked reads from that.

use std::ops::Range;

use super::error::Damage;

const OUTSIDE: Damage = Damage("an address leads outside the program");

/// The size and byte order of a target's pointers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Encoding {
    /// 4 or 8.
    pub word: usize,
    pub big_endian: bool,
}

/// A stretch of the file that is loaded at an address.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub address: u64,
    pub in_file: Range<usize>,
    pub writable: bool,
}

#[derive(Default)]
pub(super) struct Image {
    pub file: Vec<u8>,
    /// Sorted by address.
    pub segments: Vec<Segment>,
    pub encoding: Encoding,
    /// The address of the section for Go's build information, if the file names one.
    pub build_info: Option<u64>,
}

/// Bytes that hold the target's integers. Whatever lies past their end reads as zero.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub bytes: &'a [u8],
    pub encoding: Encoding,
}

impl Image {
    #[inline]
    fn place_in_file(&self, address: u64) -> Option<Range<usize>> {
        let after = self.segments.partition_point(|segment| segment.address <= address);
        let Segment { address: start, in_file, .. } = self.segments[..after].last()?;
        let offset = usize::try_from(address - start).ok().filter(|&it| it < in_file.len())?;
        Some(in_file.start + offset..in_file.end)
    }

    /// All from `address` to the end of its segment.
    #[inline]
    pub fn at(&self, address: u64) -> Result<Record<'_>, Damage> {
        let place = self.place_in_file(address).ok_or(OUTSIDE)?;
        Ok(Record { bytes: &self.file[place], encoding: self.encoding })
    }

    /// The `count` items of `size` bytes at `address`, which need not be valid if there are none.
    #[inline]
    pub fn array(&self, address: u64, count: u64, size: usize) -> Result<Record<'_>, Damage> {
        match usize::try_from(count).ok().and_then(|count| count.checked_mul(size)) {
            Some(0) => Ok(Record { bytes: &[], encoding: self.encoding }),
            len => self.at(address)?.part(0, len.ok_or(OUTSIDE)?),
        }
    }

    /// The writable segments with their addresses, the last first, since variables follow what is
    /// only relocated. They add up to no more than the file, even if they overlap.
    pub fn writable(&self) -> impl Iterator<Item = (u64, Record<'_>)> {
        let segments = self.segments.iter().rev().filter(|segment| segment.writable);
        segments.scan(self.file.len(), |left, segment| {
            *left = left.checked_sub(segment.in_file.len())?;
            let bytes = &self.file[segment.in_file.clone()];
            Some((segment.address, Record { bytes, encoding: self.encoding }))
        })
    }

    /// Stores a pointer, unless the file has no bytes for its place.
    pub fn store(&mut self, address: u64, value: u64) {
        let Encoding { word, big_endian } = self.encoding;
        let place = self.place_in_file(address).and_then(|it| self.file[it].get_mut(..word));
        match (place, big_endian) {
            (Some(place), true) => place.copy_from_slice(&value.to_be_bytes()[8 - word..]),
            (Some(place), false) => place.copy_from_slice(&value.to_le_bytes()[..word]),
            (None, _) => {}
        }
    }
}

impl<'a> Record<'a> {
    /// The `len` bytes at `offset`.
    #[inline]
    pub fn part(self, offset: usize, len: usize) -> Result<Record<'a>, Damage> {
        Ok(Record { bytes: self.skip(offset).bytes.get(..len).ok_or(OUTSIDE)?, ..self })
    }

    #[inline]
    pub fn skip(self, offset: usize) -> Record<'a> {
        Record { bytes: self.bytes.get(offset..).unwrap_or_default(), ..self }
    }

    pub fn items(self, size: usize) -> impl ExactSizeIterator<Item = Record<'a>> {
        self.bytes.chunks_exact(size).map(move |bytes| Record { bytes, ..self })
    }

    #[inline]
    fn little_endian<const N: usize>(self, offset: usize) -> [u8; N] {
        let mut bytes = self.skip(offset).bytes.first_chunk().copied().unwrap_or([0; N]);
        if self.encoding.big_endian {
            bytes.reverse();
        }
        bytes
    }

    #[inline]
    pub fn u8(self, offset: usize) -> u8 {
        u8::from_le_bytes(self.little_endian(offset))
    }

    #[inline]
    pub fn u16(self, offset: usize) -> u16 {
        u16::from_le_bytes(self.little_endian(offset))
    }

    #[inline]
    pub fn u32(self, offset: usize) -> u32 {
        u32::from_le_bytes(self.little_endian(offset))
    }

    /// The pointer-sized integer that is `index` words in.
    #[inline]
    pub fn word(self, index: usize) -> u64 {
        match self.encoding.word {
            4 => self.u32(4 * index).into(),
            _ => u64::from_le_bytes(self.little_endian(8 * index)),
        }
    }

    /// Takes an integer that has seven bits in each byte.
    #[inline]
    pub fn take_varint(&mut self) -> Result<usize, Damage> {
        let last = self.bytes.iter().take(5).position(|byte| byte & 0x80 == 0).ok_or(OUTSIDE)?;
        let (digits, rest) = self.bytes.split_at(last + 1);
        self.bytes = rest;
        Ok(digits.iter().rfold(0, |high, digit| high << 7 | usize::from(digit & 0x7f)))
    }

    /// Takes a string that starts with its length.
    #[inline]
    pub fn take_string(&mut self) -> Result<&'a [u8], Damage> {
        let len = self.take_varint()?;
        self.bytes.split_off(..len).ok_or(OUTSIDE)
    }
}
