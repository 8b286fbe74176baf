//! A program that has been read: its declarations, its problems, and what its names mean.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::input::{Import, SourceFile, SourcePackage, Sources};
use super::resolve::{Scopes, declare, link};
use super::syntax::parse_file;
use super::{Diagnostic, NameError, Project};
use crate::types::{Cause, Declarations, Origin, TypeId, Types};

/// Go source, read and resolved. It never changes, and any number of threads may use it.
///
/// ```
/// use itab_core::source::Program;
/// use itab_core::types::Types;
///
/// let source = "package m; type File struct{}; func (*File) Close() error { return nil }";
/// let program = Program::from_sources(&[("example.com/m/file.go", source)]);
/// let types = Types::new(program.declarations().clone());
///
/// let file = program.resolve(&types, "*example.com/m.File")?;
/// let closer = program.resolve(&types, "interface{ Close() error }")?;
/// assert_eq!(types.satisfies(file, closer)?, Ok(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Program {
    declarations: Arc<Declarations>,
    diagnostics: Vec<Diagnostic>,
    scopes: Scopes,
    project: Project,
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program")
            .field("declarations", &self.declarations)
            .field("diagnostics", &self.diagnostics)
            .finish_non_exhaustive()
    }
}

impl Program {
    pub(crate) fn new(mut sources: Sources) -> Program {
        let project = std::mem::take(&mut sources.project);
        let (declarations, scopes, diagnostics) = link(declare(sources));
        Program { declarations, diagnostics, scopes, project }
    }

    /// Reads a program from `(path, text)` pairs, with no disk and no Go installation. The
    /// folder of each path is the import path of its package. Every file is read, whatever its
    /// build constraints, and the target has 64 bits.
    pub fn from_sources(files: &[(&str, &str)]) -> Program {
        let mut folders = BTreeMap::<&str, Vec<SourceFile>>::new();
        for &(path, text) in files {
            let folder = path.rsplit_once('/').map_or("main", |(folder, _)| folder);
            let file = SourceFile { path: path.into(), parsed: parse_file(text.as_bytes()).into() };
            folders.entry(folder).or_default().push(file);
        }
        let paths: Vec<&str> = folders.keys().copied().collect();
        let packages = folders.into_iter().map(|(path, files)| {
            let imported = files.iter().flat_map(|file| file.parsed.import_paths());
            let imports = imported.filter_map(|path| {
                Some((path.to_owned(), Import::Package(paths.binary_search(&path).ok()?)))
            });
            let (path, imports) = (path.to_owned(), imports.collect());
            SourcePackage { path, origin: Origin::Own, files, imports, diagnostics: Vec::new() }
        });
        Program::new(Sources { packages: packages.collect(), ..Sources::default() })
    }

    /// The packages, named types and methods, for a [`Types`] to be laid on.
    pub fn declarations(&self) -> &Arc<Declarations> {
        &self.declarations
    }

    /// What could not be read, and notes on what could, in order of file and line.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The loader's diagnostic that `cause` stands for. It has no position, since its file was
    /// never declared.
    pub(crate) fn diagnostic_behind(&self, cause: &Cause) -> Option<&Diagnostic> {
        self.scopes.load_problems.get(&cause.message).filter(|_| cause.position.is_none())
    }

    /// Where the program was loaded from, and which packages are the user's own.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The type that `expression` denotes in `types`, which must lie on this program's
    /// declarations. The bare name of a generic type gives that type itself.
    ///
    /// The expression stands in no package, so an unexported field or method name that it spells
    /// out equals none that the program declares. Unexported type names work.
    pub fn resolve(&self, types: &Types, expression: &str) -> Result<TypeId, NameError> {
        self.scopes.resolve(types, expression)
    }

    /// The full names of the few types that are spelled most like the `name` of a
    /// [`NameError::Unknown`]. This looks at every name of the program.
    pub fn suggest(&self, types: &Types, name: &str) -> Vec<String> {
        self.scopes.suggest(types, name)
    }
}
