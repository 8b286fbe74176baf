//! Sorts what is wrong with a program by kind, for builds in which not every fault matters.

use std::path::Path;

use super::input::SourcePackage;
use super::resolve::ProblemKind;
use super::syntax::Anchor;
use super::{Diagnostic, Program};
use crate::types::{CauseId, Origin, PackageId, Position};

/// Why a part of a package is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// A file cannot be read, or has a syntax error.
    Damaged,
    /// An import leads to no folder.
    MissingDependency,
    /// A name or an imported package is in no file of this build.
    Undefined,
    /// A declaration breaks another rule of the language.
    Invalid,
}

/// One fault of a package that was read for a program.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceFault<'a> {
    pub cause: CauseId,
    pub kind: FaultKind,
    pub package: &'a SourcePackage,
    /// A fault of the whole package has none.
    pub file: Option<&'a Path>,
}

impl Program {
    pub(crate) fn faults(&self) -> impl Iterator<Item = SourceFault<'_>> {
        let ids = &self.declarations().ids;
        let placed = move |cause, at: Position, kind: &dyn Fn(&SourcePackage) -> FaultKind| {
            let package = &**self.sources().get(at.file.package)?;
            let file = package.files.get(at.file.index as usize).map(|file| &*file.path);
            Some(SourceFault { cause, kind: kind(package), package, file })
        };
        self.linked().faulty.iter().flat_map(move |linked| {
            let problems = linked.problems.iter().filter_map(move |problem| {
                let at = ids.cause(problem.cause).position?;
                placed(problem.cause, at, &|_| match (Anchor::unpack(at.anchor), problem.kind) {
                    (Anchor::Error(_), _) => FaultKind::Damaged,
                    (_, ProblemKind::Undefined) => FaultKind::Undefined,
                    _ => FaultKind::Invalid,
                })
            });
            let imports = linked.failed_imports.iter().filter_map(move |&(missing, at)| {
                placed(missing.cause, at, &|package| import_fault(package, at))
            });
            let given = linked.given.iter().map(|(cause, package, _)| SourceFault {
                cause: *cause,
                kind: FaultKind::Damaged,
                package,
                file: None,
            });
            problems.chain(imports).chain(given)
        })
    }

    /// The faults that `cause` stands for. One of an inherited package stands for none.
    pub(crate) fn faults_behind(&self, cause: CauseId) -> impl Iterator<Item = SourceFault<'_>> {
        let original = self.declarations().ids.original_cause(cause);
        self.faults().filter(move |fault| fault.cause == original)
    }

    /// Whether `file` was read for `package`, and all its declarations are sound.
    pub(crate) fn compiles(&self, package: PackageId, file: &Path) -> bool {
        let is_read = |it: &SourcePackage| it.files.iter().any(|read| *read.path == *file);
        self.sources().get(package).is_some_and(|it| is_read(it))
            && !self.faults().any(|it| it.package.id == package && it.file == Some(file))
    }

    /// The user's own files that cannot be read, or have syntax errors.
    pub(crate) fn damage(&self) -> impl Iterator<Item = Diagnostic> {
        let own = self.faults().filter(|fault| fault.package.origin == Origin::Own);
        own.filter(|fault| fault.kind == FaultKind::Damaged).flat_map(|fault| match fault.file {
            Some(_) => vec![self.cause(fault.cause)],
            None => fault.package.diagnostics.iter().filter(|it| it.incomplete).cloned().collect(),
        })
    }
}

fn import_fault(package: &SourcePackage, at: Position) -> FaultKind {
    let import = || {
        let Anchor::Import(index) = Anchor::unpack(at.anchor) else { return None };
        let parsed = &package.files.get(at.file.index as usize)?.parsed;
        let written = &parsed.tree[parsed.imports.get(index as usize)?.path];
        Some(&package.imports[package.import_index(written)?])
    };
    match import().is_some_and(|import| import.target.is_ok()) {
        true => FaultKind::Undefined,
        false => FaultKind::MissingDependency,
    }
}
