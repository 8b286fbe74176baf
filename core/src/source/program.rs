//! A program that has been read: its declarations, its problems, and what its names mean.

use std::sync::Arc;

use super::{Diagnostic, NameError};
use crate::types::{Declarations, TypeId, Types};

/// Go source, read and resolved. It never changes, and any number of threads may use it.
#[derive(Debug)]
pub struct Program {
    declarations: Arc<Declarations>,
    diagnostics: Vec<Diagnostic>,
}

impl Program {
    /// Where it was loaded from.
    pub fn project(&self) -> &super::Project {
        todo!()
    }
    pub(crate) fn new(_sources: super::input::Sources) -> Program {
        todo!()
    }

    /// Reads a program from `(path, text)` pairs, with no disk and no Go installation. The
    /// folder of each path is the import path of its package.
    pub fn from_sources(_files: &[(&str, &str)]) -> Program {
        todo!()
    }

    /// The packages, named types and methods, for a [`Types`] to be laid on.
    pub fn declarations(&self) -> &Arc<Declarations> {
        &self.declarations
    }

    /// What could not be read, and notes on what could, in order of file and line.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The type that `expression` denotes in `types`, which must lie on this program's
    /// declarations. The bare name of a generic type gives that type itself.
    pub fn resolve(&self, _types: &Types, _expression: &str) -> Result<TypeId, NameError> {
        todo!()
    }

    /// The full names of a few types that are spelled much like the `name` of a
    /// [`NameError::Unknown`], nearest first. This looks at every name of the program.
    pub fn suggest(&self, _types: &Types, _name: &str) -> Vec<String> {
        todo!()
    }
}
