//! Reads the files that arguments name, or standard input for `-`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use itab_core::query::{BaselineReader, PairTable};

use super::outcome::Error;

/// A byte order mark decides the encoding, since PowerShell redirects output as UTF-16.
fn open(path: &Path) -> io::Result<impl Read> {
    let bytes: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path)?),
    };
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes))
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = open(path).and_then(|mut text| {
        bytes.try_reserve(path.metadata().map_or(0, |file| file.len() as usize))?;
        text.read_to_end(&mut bytes)
    });
    read.map_err(|error| Error::Read { path: path.into(), error })?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()))
}

pub fn read_baseline(path: &Path) -> Result<PairTable, Error> {
    let unreadable = |error| Error::Read { path: path.into(), error };
    let mut text = BufReader::new(open(path).map_err(unreadable)?);
    let (mut reader, mut line) = (BaselineReader::default(), Vec::new());
    while text.read_until(b'\n', &mut line).map_err(unreadable)? > 0 {
        // The lossy conversion is several times slower.
        let valid = str::from_utf8(&line);
        reader.read_line(&valid.map_or_else(|_| String::from_utf8_lossy(&line), Into::into))?;
        line.clear();
    }
    Ok(reader.finish())
}
