//! Runs the programs in which releases before Go 1.24 store the pointer masks of large types.

use smallvec::SmallVec;

use super::error::Damage;
use super::image::Record;

const MALFORMED: Damage = Damage("a pointer mask is malformed");
const REPEAT: u8 = 0x80;

/// The first `words` bits of the mask that `program` writes.
///
/// An instruction either gives up to 127 bits, or repeats the last so many bits so many times.
/// Each must add a bit, which bounds the work.
pub(super) fn run(mut program: Record<'_>, words: usize) -> Result<SmallVec<[u8; 16]>, Damage> {
    let bit = |bytes: &[u8], index: usize| bytes[index / 8] >> (index % 8) & 1;
    let (mut mask, mut len) = (SmallVec::from_elem(0, words.div_ceil(8)), 0);
    while len < words {
        let instruction = *program.bytes.split_off_first().ok_or(MALFORMED)?;
        let bits = match instruction {
            0 => break,
            REPEAT => program.take_varint()?,
            _ => usize::from(instruction & !REPEAT),
        };
        let (literal, times) = match instruction & REPEAT {
            0 => (Some(program.bytes.split_off(..bits.div_ceil(8)).ok_or(MALFORMED)?), 1),
            _ => (None, program.take_varint()?),
        };
        if bits == 0 || times == 0 || literal.is_none() && bits > len {
            return Err(MALFORMED);
        }
        for index in 0..bits.saturating_mul(times).min(words - len) {
            let next = literal.map_or_else(|| bit(&mask, len - bits), |given| bit(given, index));
            mask[len / 8] |= next << (len % 8);
            len += 1;
        }
    }
    Ok(mask)
}
