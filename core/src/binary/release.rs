//! All that differs between the layouts of Go's releases.

use sha2::{Digest, Sha256};

use super::build_info::BuildInfo;
use super::contents::Flag;
use super::error::{BinaryError, NEWEST, OLDEST};
use crate::types::DirectRule;

#[derive(Clone, Copy, Debug)]
pub(super) struct Release {
    minor: u32,
    swiss_maps: bool,
}

/// How `moduledata` leads to descriptors and itabs. Each number is the index of a word in it.
pub(super) enum Tables {
    /// A slice of descriptors' offsets, and one of pointers to itabs.
    Links { typelinks: usize, itablinks: usize },
    /// Each kind lies back to back, in the area of the types.
    Runs { descriptors_end: usize, itabs_offset: usize, itabs_size: usize },
}

impl Release {
    pub fn of(info: &BuildInfo) -> Result<Release, BinaryError> {
        let version = &info.version;
        let rest = version.split_once("go1.").map_or("", |(_, rest)| rest);
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        match digits.parse() {
            Err(_) => Err(BinaryError::UnknownRelease(version.clone())),
            Ok(..OLDEST) => Err(BinaryError::TooOld(version.clone())),
            Ok(OLDEST..=NEWEST) if info.setting("-linkshared") == "true" => {
                Err(BinaryError::Unsupported("linked against shared Go libraries"))
            }
            Ok(minor @ OLDEST..=NEWEST) => {
                Ok(Release { minor, swiss_maps: minor >= 24 && !version.contains("noswissmap") })
            }
            Ok(_) => Err(BinaryError::TooNew(version.clone())),
        }
    }

    /// What the table of functions starts with.
    pub fn pclntab_magic(self) -> u32 {
        if self.minor < 20 { 0xffff_fff0 } else { 0xffff_fff1 }
    }

    /// The word of `moduledata` that holds the address from which names and types are counted.
    pub fn types_word(self) -> usize {
        if self.minor < 20 { 35 } else { 37 }
    }

    pub fn tables(self) -> Tables {
        match self.minor {
            ..20 => Tables::Links { typelinks: 42, itablinks: 45 },
            20..26 => Tables::Links { typelinks: 44, itablinks: 47 },
            26 => Tables::Links { typelinks: 45, itablinks: 48 },
            _ => Tables::Runs { descriptors_end: 38, itabs_offset: 40, itabs_size: 41 },
        }
    }

    /// How many bytes a map's descriptor has beyond those of every descriptor.
    pub fn map_bytes(self, word: usize) -> usize {
        match (self.swiss_maps, self.minor) {
            (false, _) => 4 * word + 8,
            (true, ..27) => 8 * word,
            (true, _) => 11 * word,
        }
    }

    /// Where an itab's methods start: after two pointers and a hash, which was once always padded.
    pub fn itab_methods_offset(self, word: usize) -> usize {
        2 * word + if self.minor < 23 { 8 } else { word }
    }

    pub fn direct_rule(self) -> DirectRule {
        if self.minor < 26 { DirectRule::PointerShaped } else { DirectRule::OnePointerWord }
    }

    /// The flags of a descriptor, some of which used to share a byte with its kind.
    pub fn flags(self, tflag: u8, kind: u8) -> u8 {
        let bit = |flag: Flag, is_set: bool| if is_set { flag.bit() } else { 0 };
        tflag & 0b1111
            | bit(Flag::GcMaskOnDemand, self.minor >= 24 && tflag & 1 << 4 != 0)
            | bit(Flag::DirectIface, if self.minor < 26 { kind } else { tflag } & 1 << 5 != 0)
            | bit(Flag::GcProgram, self.minor < 24 && kind & 1 << 6 != 0)
    }

    /// The hash in the descriptor of the type that the linker calls `name`.
    pub fn type_hash(self, name: &[u8]) -> u32 {
        let sum = Sha256::digest(name);
        let word = |at: usize| u32::from_le_bytes([sum[at], sum[at + 1], sum[at + 2], sum[at + 3]]);
        match self.minor {
            ..24 => !word(0),
            24 => word(8),
            _ => word(0) ^ 0xff,
        }
    }
}
