//! Reads the types and itabs of a compiled Go program into [`Declarations`].
//!
//! `container` lays the file out as a loader would. `module` finds the runtime's `moduledata` in
//! that image, which leads to the descriptors, and `declare` feeds those to a
//! [`Builder`](crate::types::Builder). All that differs between Go releases is in `release`.
//!
//! Invariant: nothing in the file is trusted. Every read is checked, and the work is bounded by a
//! multiple of the file's size. Nothing of the file is kept once it is read.
//!
//! ```no_run
//! use itab_core::binary::Binary;
//! use itab_core::query::Itabs;
//! use itab_core::source::Program;
//! use itab_core::workspace::Snapshot;
//!
//! let snapshot = Snapshot::from(Program::from(Binary::read("server".as_ref())?));
//! for itab in snapshot.ask(Itabs)?.items {
//!     println!("{} is linked as {}", itab.ty, itab.interface);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build_info;
mod container;
mod contents;
mod declare;
mod descriptor;
mod error;
mod file;
mod gc_program;
mod image;
mod module;
mod names;
mod release;

use std::path::Path;
use std::sync::Arc;

pub use build_info::BuildInfo;
use contents::Contents;
pub use contents::{Flag, LinkedItab, TypeDescriptor};
pub use error::BinaryError;
use module::Module;
pub(crate) use names::BEYOND_IDENTIFIER;
use release::Release;

use crate::types::{Declarations, TypeId, Types};

/// What a compiled program says of its types. It never changes.
#[derive(Debug)]
pub struct Binary {
    build_info: BuildInfo,
    contents: Contents,
}

impl Binary {
    /// Reads the program at `path`. This runs nothing, and needs no Go installation.
    pub fn read(path: &Path) -> Result<Binary, BinaryError> {
        Binary::parse(file::read(path)?)
    }

    /// Reads a program from the bytes of its file.
    pub fn parse(file: Vec<u8>) -> Result<Binary, BinaryError> {
        let is_packed = container::has_upx_mark(&file);
        let parse = || {
            let image = container::load(file)?;
            let build_info = BuildInfo::find(&image)?;
            let module = Module::find(&image, Release::of(&build_info)?)?;
            Ok(Binary { contents: declare::declare(&module, &build_info)?, build_info })
        };
        parse().map_err(|error| if is_packed { BinaryError::Upx } else { error })
    }

    /// The release, modules and settings that it was built with.
    pub fn build_info(&self) -> &BuildInfo {
        &self.build_info
    }

    /// The named types that it has descriptors for, and their methods.
    pub fn declarations(&self) -> &Arc<Declarations> {
        &self.contents.declarations
    }

    /// The itabs that the linker put in it, in no particular order.
    pub fn itabs(&self) -> &[LinkedItab] {
        &self.contents.itabs
    }

    /// The descriptor that the compiler wrote for `ty`, if the linker kept one.
    pub fn descriptor(&self, ty: TypeId) -> Option<&TypeDescriptor> {
        self.contents.descriptors.get(ty.index())?.as_ref()
    }

    /// The local type or the instance with this full name, or a pointer to it. Such a name may be
    /// no Go expression, or may mention types that have no descriptor.
    pub(crate) fn type_named(&self, types: &Types, text: &str) -> Option<TypeId> {
        let bare = text.strip_prefix('*').unwrap_or(text);
        let (path, _) = bare[..bare.find(BEYOND_IDENTIFIER)?].rsplit_once('.')?;
        let package = types.find_package(self.build_info.import_path(path))?;
        let ty = types.lookup(package, types.declared_symbol(&bare[path.len() + 1..])?)?.ty;
        if bare == text { Some(ty) } else { types.pointer(ty).ok() }
    }
}
