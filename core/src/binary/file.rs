//! Reads a program's file, without the code and debugging data that make up most of it.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::container;
use super::error::BinaryError;

const MAX_BYTES: u64 = 4 << 30;

/// The table of sections is nearly always this close to one end of the file.
const END_BYTES: usize = 256 << 10;

/// The file's bytes, with zeros in place of some that are not needed. Those take up no memory.
///
/// Mapping the file would be as quick, but would end the process if the file shrank meanwhile.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, BinaryError> {
    // Opening a pipe could wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(BinaryError::NotAFile);
    }
    let (mut file, mut head) = (File::open(path)?, Vec::new());
    file.by_ref().take(END_BYTES as u64).read_to_end(&mut head)?;
    container::check_format(&head)?;
    let len = Some(file.metadata()?.len()).filter(|&len| len <= MAX_BYTES);
    let len = len.and_then(|len| usize::try_from(len).ok());
    let mut bytes = vec![0; len.ok_or(BinaryError::Unsupported("larger than 4 GiB"))?];

    let middle = END_BYTES.min(bytes.len())..bytes.len().saturating_sub(END_BYTES);
    fill(&mut file, &mut bytes, 0..middle.start)?;
    fill(&mut file, &mut bytes, middle.end..usize::MAX)?;
    let mut next = middle.start;
    for unneeded in container::unneeded_ranges(&bytes) {
        fill(&mut file, &mut bytes, next..unneeded.start.min(middle.end))?;
        next = next.max(unneeded.end);
    }
    fill(&mut file, &mut bytes, next..middle.end)?;
    Ok(bytes)
}

fn fill(file: &mut File, bytes: &mut [u8], range: Range<usize>) -> Result<(), BinaryError> {
    let end = range.end.min(bytes.len());
    let Some(part @ [_, ..]) = bytes.get_mut(range.start..end) else { return Ok(()) };
    file.seek(SeekFrom::Start(range.start as u64))?;
    file.read_exact(part).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => BinaryError::CutShort,
        _ => error.into(),
    })
}
