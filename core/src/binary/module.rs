//! Finds the runtime's `moduledata`, and through it the descriptors and itabs that it lists.

use super::descriptor::Descriptor;
use super::error::Damage;
use super::image::{Image, Record};
use super::release::{Release, Tables};
use crate::types::Kind;

pub(super) struct Module<'a> {
    pub image: &'a Image,
    pub release: Release,
    /// The `moduledata`.
    data: Record<'a>,
    /// The address from which the offsets of names and types count.
    types: u64,
}

/// An `abi.ITab`.
pub(super) struct ItabEntry<'a> {
    pub interface: Descriptor<'a>,
    pub interface_address: u64,
    pub type_address: u64,
    /// A word for each method of the interface, or none if the type does not implement it.
    pub methods: Record<'a>,
}

impl<'a> Module<'a> {
    /// A stripped file does not say where `moduledata` is, so it is known by its contents.
    pub fn find(image: &'a Image, release: Release) -> Result<Module<'a>, Damage> {
        let word = image.encoding.word;
        let mut candidates = image.writable().flat_map(|(start, segment)| {
            let first = (start.wrapping_neg() % word as u64) as usize;
            (first..segment.bytes.len()).step_by(word).map(move |offset| segment.skip(offset))
        });
        let data = candidates.find(|&it| is_module_data(image, release, it));
        let data = data.ok_or(Damage("the runtime's table of the program is missing"))?;
        Ok(Module { image, release, data, types: data.word(release.types_word()) })
    }

    /// The address that the offset of a name or type stands for.
    pub fn address(&self, offset: u32) -> u64 {
        self.types.wrapping_add_signed(offset.cast_signed().into())
    }

    pub fn descriptor(&self, address: u64) -> Result<Descriptor<'a>, Damage> {
        Descriptor::read(self.image, self.release, address)
    }

    /// The items of the slice that starts at this word of `moduledata`.
    fn slice(&self, index: usize, size: usize) -> Result<impl Iterator<Item = Record<'a>>, Damage> {
        Ok(self.image.array(self.data.word(index), self.data.word(index + 1), size)?.items(size))
    }

    /// The addresses of the records that fill the area of the types from `start` to `end`.
    fn back_to_back(
        &self,
        (mut start, end): (u64, u64),
        size: impl Fn(u64) -> Result<u64, Damage>,
    ) -> Result<Vec<u64>, Damage> {
        self.image.array(self.types, end, 1)?;
        let mut addresses = Vec::new();
        while start < end {
            let address = self.types.wrapping_add(start);
            addresses.push(address);
            start = start.saturating_add(size(address)?);
        }
        Ok(addresses)
    }

    /// The addresses of the unnamed types that `reflect` must be able to find. Among them is the
    /// pointer to each named type.
    pub fn listed_types(&self) -> Result<Vec<u64>, Damage> {
        match self.release.tables() {
            Tables::Links { typelinks, .. } => {
                Ok(self.slice(typelinks, 4)?.map(|it| self.address(it.u32(0))).collect())
            }
            Tables::Runs { descriptors_end, .. } => {
                let area = (self.image.encoding.word as u64, self.data.word(descriptors_end));
                self.back_to_back(area, |address| Ok(self.descriptor(address)?.total_bytes()))
            }
        }
    }

    /// The address of each itab.
    pub fn itabs(&self) -> Result<Vec<u64>, Damage> {
        let word = self.image.encoding.word;
        match self.release.tables() {
            Tables::Links { itablinks, .. } => {
                Ok(self.slice(itablinks, word)?.map(|it| it.word(0)).collect())
            }
            Tables::Runs { itabs_offset, itabs_size, .. } => {
                let start = self.data.word(itabs_offset);
                let area = (start, start.saturating_add(self.data.word(itabs_size)));
                self.back_to_back(area, |address| {
                    let methods = self.itab(address)?.methods.bytes.len().max(word);
                    Ok((self.release.itab_methods_offset(word) + methods) as u64)
                })
            }
        }
    }

    pub fn itab(&self, address: u64) -> Result<ItabEntry<'a>, Damage> {
        let (record, word) = (self.image.at(address)?, self.image.encoding.word);
        let interface = self.descriptor(record.word(0))?;
        if interface.kind != Kind::Interface {
            return Err(Damage("an itab is for no interface"));
        }
        let offset = self.release.itab_methods_offset(word);
        let count = if record.skip(offset).word(0) == 0 { 0 } else { interface.member_count() };
        Ok(ItabEntry {
            interface,
            interface_address: record.word(0),
            type_address: record.word(1),
            methods: self.image.array(address.wrapping_add(offset as u64), count, word)?,
        })
    }
}

/// `moduledata` starts with the address of the table of functions, and then a full slice of the
/// names in that table, whose header says where they are.
#[inline]
fn is_module_data(image: &Image, release: Release, it: Record<'_>) -> bool {
    let (table, names) = (it.word(0), it.word(1));
    table < names
        && it.word(2) == it.word(3)
        && image.at(table).is_ok_and(|header| {
            header.u32(0) == release.pclntab_magic() && header.skip(8).word(3) == names - table
        })
}
