//! A program that has been read: its declarations, its problems, and what its names mean.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::bodies::{Bodies, BodyCache, BodyError};
use super::input::{MovedFiles, SourceFile, SourcePackage, Sources};
use super::resolve::{Fault, LinkCache, Linked, ProblemKind, suggest};
use super::syntax::{Anchor, Keep, parse_file};
use super::undefined::fold_undefined;
use super::{Diagnostic, NameError, Project};
use crate::binary::Binary;
use crate::types::{
    Cause, CauseId, Declarations, Origin, PackageId, Position, TypeId, TypeParam, Types,
};

/// A place in a source file, as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilePosition<'a> {
    /// The file's absolute path.
    pub path: &'a Arc<Path>,
    /// The line, from 1.
    pub line: u32,
    /// The column in bytes, from 1.
    pub column: u32,
    /// Whether the file carries Go's `Code generated ... DO NOT EDIT.` comment.
    pub generated: bool,
}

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
    /// Shared by programs that differ only in where things stand.
    contents: Arc<Contents>,
    moved: MovedFiles,
    diagnostics: OnceLock<Vec<Diagnostic>>,
    /// See [`Program::placeless_causes`].
    placeless_causes: OnceLock<HashMap<CauseId, Diagnostic>>,
}

struct Contents {
    sources: Sources,
    linked: Linked,
    project: Arc<Project>,
    bodies: BodyCache,
    /// What it was read from, if not from source.
    binary: Option<Binary>,
}

impl From<Binary> for Program {
    /// A program of declarations alone: it has no files, positions, constants or bodies.
    fn from(binary: Binary) -> Program {
        let declarations = binary.declarations().clone();
        let contents = Contents {
            sources: Sources::default(),
            linked: Linked { declarations, scopes: Default::default(), faulty: Vec::new() },
            project: Project::compiled(binary.build_info()).into(),
            bodies: BodyCache::default(),
            binary: Some(binary),
        };
        Program::of(contents.into(), MovedFiles::default())
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("declarations", self.declarations()).finish_non_exhaustive()
    }
}

impl Program {
    /// Links `sources`. If they declare just what `earlier` does, the two share their declarations.
    pub(super) fn link(
        sources: Sources,
        project: Arc<Project>,
        links: &mut LinkCache,
        inherited: &[&Program],
        earlier: Option<&Program>,
    ) -> Program {
        let inherited: Vec<_> = inherited.iter().map(|it| &it.contents.linked).collect();
        let mut linked = links.link(&sources, &inherited);
        if let Some(Contents { linked: earlier, .. }) = earlier.map(|it| &*it.contents)
            && linked.is_same_as(earlier)
        {
            linked.declarations = earlier.declarations.clone();
        }
        Program::of(
            Arc::new(Contents {
                sources,
                linked,
                binary: None,
                project,
                bodies: BodyCache::default(),
            }),
            MovedFiles::default(),
        )
    }

    fn of(contents: Arc<Contents>, moved: MovedFiles) -> Program {
        Program { contents, moved, diagnostics: OnceLock::new(), placeless_causes: OnceLock::new() }
    }

    /// The same program, with the positions that its files have now.
    pub(super) fn with_positions(&self, moved: MovedFiles) -> Program {
        Program::of(self.contents.clone(), moved)
    }

    /// Reads a program from `(path, text)` pairs, with no disk and no Go installation. The
    /// folder of each path is the import path of its package. Every file is read, whatever its
    /// build constraints, and the target has 64 bits.
    pub fn from_sources(files: &[(&str, &str)]) -> Program {
        let mut folders = BTreeMap::<&str, Vec<SourceFile>>::new();
        for &(path, text) in files {
            let folder = path.rsplit_once('/').map_or("main", |(folder, _)| folder);
            let file = SourceFile {
                path: Path::new(path).into(),
                parsed: parse_file(text.as_bytes(), Keep::All).into(),
            };
            folders.entry(folder).or_default().push(file);
        }
        let (mut links, mut sources) = (LinkCache::default(), Sources::default());
        let ids: HashMap<_, _> = folders.keys().map(|&it| (it, links.ids().package(it))).collect();
        let find = |path: &str| {
            ids.get(path).copied().ok_or_else(|| format!("cannot find package {path}").into())
        };
        for (path, files) in folders {
            let identity = (ids[path], path.to_owned(), Origin::Own);
            sources.insert(SourcePackage::new(identity, files, Vec::new(), find).into());
        }
        Program::link(sources, Arc::default(), &mut links, &[], None)
    }

    /// The packages, named types and methods, for a [`Types`] to be laid on.
    pub fn declarations(&self) -> &Arc<Declarations> {
        &self.contents.linked.declarations
    }

    /// What could not be read, and notes on what could, in order of file and line.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.get_or_init(|| {
            let Contents { sources, linked, .. } = &*self.contents;
            let (mut all, mut undefined) = (sources.diagnostics.clone(), Vec::new());
            for problem in linked.faulty.iter().flat_map(|it| &it.problems) {
                let list =
                    if problem.kind == ProblemKind::Undefined { &mut undefined } else { &mut all };
                list.push(self.cause(problem.cause));
            }
            all.extend(fold_undefined(undefined));
            all.extend(self.placeless_causes().values().cloned());
            all.extend(sources.packages().flat_map(|it| it.diagnostics.iter().cloned()));
            all.sort_unstable();
            all.dedup();
            all
        })
    }

    /// Why something is unknown, and where.
    pub fn cause(&self, id: CauseId) -> Diagnostic {
        let ids = &self.declarations().ids;
        let placed = self.placeless_causes().get(&ids.original_cause(id)).cloned();
        placed.unwrap_or_else(|| self.describe(ids.cause(id)))
    }

    /// A cause, with its path, line and column.
    pub fn describe(&self, cause: &Cause) -> Diagnostic {
        let problem = Diagnostic::problem(&cause.message);
        let package =
            cause.position.and_then(|at| self.contents.linked.scopes.source(at.file.package));
        match cause.position.and_then(|at| self.locate(at)).zip(package) {
            Some((at, package)) => {
                problem.in_file(&**at.path).at(at.line, at.column).in_package(&package.path)
            }
            None => problem,
        }
    }

    /// The causes that have no position of their own: files that could not be opened, and missing
    /// packages, each of which is reported at the first import of it.
    fn placeless_causes(&self) -> &HashMap<CauseId, Diagnostic> {
        self.placeless_causes.get_or_init(|| {
            let Contents { sources, linked, .. } = &*self.contents;
            let mut imports: Vec<_> =
                linked.faulty.iter().flat_map(|it| &it.failed_imports).collect();
            imports.sort_by_key(|(_, at)| (sources.get(at.file.package).map(|it| &it.path), *at));
            let mut causes = HashMap::default();
            for &(missing, position) in imports {
                causes.entry(missing.cause).or_insert_with(|| {
                    let cause = self.declarations().ids.cause(missing.cause).clone();
                    self.describe(&Cause { position: Some(position), ..cause })
                });
            }
            let given = linked.faulty.iter().flat_map(|it| &it.given);
            causes.extend(given.map(|(id, package, at)| (*id, package.diagnostics[*at].clone())));
            causes
        })
    }

    /// Where a position of these declarations is.
    pub fn locate(&self, position: Position) -> Option<FilePosition<'_>> {
        let package = self.contents.linked.scopes.source(position.file.package)?;
        let file = package.files.get(position.file.index as usize)?;
        let parsed = self.moved.get(&file.path).unwrap_or(&file.parsed);
        let at = parsed.locate(Anchor::unpack(position.anchor))?;
        Some(FilePosition {
            path: &file.path,
            line: at.line,
            column: at.column,
            generated: parsed.generated,
        })
    }

    /// The files and imports of a package.
    pub(crate) fn package(&self, id: PackageId) -> Option<&SourcePackage> {
        self.contents.linked.scopes.source(id)
    }

    /// The packages that were read for this program, as against those that it inherits.
    pub(crate) fn sources(&self) -> &Sources {
        &self.contents.sources
    }

    /// The function bodies. `types` must lie on this program's declarations, and gets their types.
    pub fn bodies<'a>(&'a self, types: &'a Types) -> Result<Bodies<'a>, BodyError> {
        let Contents { linked: Linked { scopes, .. }, project, bodies: cache, .. } =
            &*self.contents;
        match scopes.sources().flat_map(|package| &package.files).next() {
            _ if !types.lies_on(self.declarations()) => Err(BodyError::ForeignTypes),
            None if self.binary().is_some() => Err(BodyError::Compiled),
            Some(file) if file.parsed.bodies.is_none() => Err(BodyError::NotLoaded),
            _ => Ok(Bodies { types, scopes, moved: &self.moved, project, cache }),
        }
    }

    pub(super) fn linked(&self) -> &Linked {
        &self.contents.linked
    }

    /// The compiled program that it was read from, if it was.
    pub fn binary(&self) -> Option<&Binary> {
        self.contents.binary.as_ref()
    }

    /// Where the program was loaded from, and which packages are the user's own.
    pub fn project(&self) -> &Project {
        &self.contents.project
    }

    /// The type that `expression` denotes in `types`, which must lie on this program's
    /// declarations. The bare name of a generic type gives that type itself.
    ///
    /// The expression stands in no package, so an unexported field or method name that it spells
    /// out needs its package: `interface{ net/http.close() }`. Unexported type names work. A local
    /// type, `net/http.name@Func`, may have another id once its file has been saved.
    pub fn resolve(&self, types: &Types, expression: &str) -> Result<TypeId, NameError> {
        self.resolve_in(types, expression, &[])
    }

    /// Like [`Program::resolve`], with these type parameters in scope.
    pub(crate) fn resolve_in(
        &self,
        types: &Types,
        expression: &str,
        params: &[TypeParam],
    ) -> Result<TypeId, NameError> {
        if !types.lies_on(self.declarations()) {
            return Err(NameError::Invalid(BodyError::ForeignTypes.to_string()));
        }
        if let Some(ty) = self.binary().and_then(|it| it.type_named(types, expression.trim())) {
            return Ok(ty);
        }
        let local_type = |package, name: &str| self.bodies(types).ok()?.local_type(package, name);
        let resolved = self.contents.linked.scopes.resolve(types, expression, params, &local_type);
        resolved.map_err(|fault| {
            let cause = match fault {
                Fault::Name(error) => return *error,
                Fault::Unreadable(cause) => self.cause(cause),
                Fault::Invalid(cause) | Fault::Undefined(cause) | Fault::Foreign(cause) => {
                    self.describe(&cause)
                }
                Fault::Waiting => Diagnostic::problem("it depends on itself"),
            };
            NameError::Unreadable { name: expression.trim().to_owned(), cause: Box::new(cause) }
        })
    }

    /// The full names of the few types that are spelled most like the `name` of a
    /// [`NameError::Unknown`]. This looks at every name of the program.
    pub fn suggest(&self, types: &Types, name: &str) -> Vec<String> {
        suggest(types, name)
    }
}
