//! Why a file cannot be read as a Go program.

use std::io;

/// The minor versions of the oldest and newest Go releases whose layouts are known.
pub(super) const OLDEST: u32 = 19;
pub(super) const NEWEST: u32 = 27;

/// Why a file cannot be read as a Go program.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BinaryError {
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a folder, a pipe or a device.
    #[error("it is not a regular file")]
    NotAFile,
    /// It is in no format that programs have.
    #[error("it is not a Go program: it is no ELF, Mach-O or PE file")]
    NotExecutable,
    /// It is a program, but not one that Go's linker made.
    #[error("it is not a Go program: it has no Go build information")]
    NotGo,
    /// It is compressed in this format.
    #[error("it is packed with {0}; unpack it first")]
    Compressed(&'static str),
    /// It unpacks itself when it runs.
    #[error("it is packed with UPX; unpack it with `upx -d`")]
    Upx,
    /// It is of this kind, which may hold Go code but is not read.
    #[error("it is {0}, which is not supported")]
    Unsupported(&'static str),
    /// Its headers describe more than it holds.
    #[error("it is cut short: its headers point past its end")]
    CutShort,
    /// This release is older than any known one.
    #[error("it was built with {0}, which is too old; Go 1.{OLDEST} to 1.{NEWEST} are supported")]
    TooOld(String),
    /// This release is newer than any known one.
    #[error("it was built with {0}, which is newer than Go 1.{NEWEST}; upgrade itab")]
    TooNew(String),
    /// What stands in the place of its release is none.
    #[error("it names no Go release, but {0:?}; it may be obfuscated")]
    UnknownRelease(String),
    /// It contradicts itself in this way.
    #[error("it is damaged: {0}")]
    Damaged(String),
}

/// A [`BinaryError::Damaged`] that is cheap to pass around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Damage(pub &'static str);

impl From<Damage> for BinaryError {
    fn from(damage: Damage) -> BinaryError {
        BinaryError::Damaged(damage.0.into())
    }
}
