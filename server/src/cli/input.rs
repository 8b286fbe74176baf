//! Reads the files that arguments name, or standard input for `-`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use itab_core::query::{BaselineReader, PairTable};

use super::outcome::Error;

/// Passes each line to `take`. A byte order mark decides the encoding, since PowerShell redirects
/// output as UTF-16.
fn each_line(path: &Path, mut take: impl FnMut(&str) -> Result<(), Error>) -> Result<(), Error> {
    let unreadable = |error| Error::Read { path: path.into(), error };
    let bytes: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(unreadable)?),
    };
    let mut text = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes));
    let mut line = Vec::new();
    while text.read_until(b'\n', &mut line).map_err(unreadable)? > 0 {
        // The lossy conversion is several times slower.
        take(&str::from_utf8(&line).map_or_else(|_| String::from_utf8_lossy(&line), Into::into))?;
        line.clear();
    }
    Ok(())
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut text = String::new();
    each_line(path, |line| {
        text.push_str(line);
        Ok(())
    })?;
    Ok(text)
}

pub fn read_baseline(path: &Path) -> Result<PairTable, Error> {
    let mut reader = BaselineReader::default();
    each_line(path, |line| Ok(reader.read_line(line)?))?;
    Ok(reader.finish())
}
