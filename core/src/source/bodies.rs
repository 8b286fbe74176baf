//! Reads function bodies on demand, and remembers what it found in each file.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::input::{MovedFiles, SourcePackage};
use super::load::{Project, with_workers};
use super::resolve::{Function, Scopes, Typer};
use super::sites::{Denotation, FileSites, FileTypes, Site};
use super::syntax::{Body, Directive, FileBodies, Holds, Keep, ParsedFile, parse_file};
use crate::types::{FileId, Origin, PackageId, Position, Type, TypeId, Types};

/// Fewer files than this are not worth starting threads for.
const FEWEST_IN_PARALLEL: usize = 32;

/// The function bodies, and the initialisers of variables, of a [`Program`](super::Program).
///
/// Choose among [`Bodies::files`], and ask for their [`sites`](Bodies::sites) or their
/// [`types`](Bodies::types). Only the declarations that may hold such a thing are parsed, from text
/// that was kept when the file was loaded, and each only once for all builds. What is found in a
/// file is kept until that file is saved or the program is linked anew. Builds have many files in
/// common, so to merge them, ask each only for the paths that no earlier one had.
///
/// ```
/// use itab_core::source::Program;
/// use itab_core::types::{TypeId, Types};
///
/// let source = "package m; func F(err error) { type coded interface{ Code() int }; _ = err.(coded) }";
/// let program = Program::from_sources(&[("example.com/m/m.go", source)]);
/// let types = Types::new(program.declarations().clone());
///
/// let bodies = program.bodies(&types)?;
/// let (_, found) = &bodies.sites(bodies.files())[0];
/// assert_eq!(found.sites[0].operand, Some(TypeId::ERROR));
/// assert_eq!(types.spell(found.sites[0].target), "example.com/m.coded@F");
/// assert_eq!(program.resolve(&types, "m.coded@F")?, found.sites[0].target);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Bodies<'a> {
    pub(super) types: &'a Types,
    pub(super) scopes: &'a Scopes,
    pub(super) moved: &'a MovedFiles,
    pub(super) project: &'a Project,
    pub(super) cache: &'a BodyCache,
}

/// A file of a program, as it is now.
#[derive(Clone, Copy)]
pub struct GoFile<'a> {
    /// Its absolute path.
    pub path: &'a Arc<Path>,
    /// Its package.
    pub package: PackageId,
    /// Whose that is.
    pub origin: Origin,
    /// Whether it carries Go's `Code generated ... DO NOT EDIT.` comment.
    pub generated: bool,
    id: FileId,
    parsed: &'a ParsedFile,
    bodies: &'a Arc<FileBodies>,
}

impl fmt::Debug for Bodies<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bodies").finish_non_exhaustive()
    }
}

impl fmt::Debug for GoFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GoFile").field("path", self.path).finish_non_exhaustive()
    }
}

impl<'a> GoFile<'a> {
    /// Its `//sumtype:decl` and `//itab:ignore` comments, in order.
    pub fn directives(&self) -> &'a [Directive] {
        &self.bodies.directives
    }

    fn may_hold(&self, wanted: fn(Holds) -> bool) -> bool {
        self.bodies.bodies.iter().any(|body| wanted(body.holds))
    }
}

/// Why bodies, or a place in one, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BodyError {
    /// See [`Config::declarations_only`](super::Config::declarations_only).
    #[error("the program was loaded without its function bodies")]
    NotLoaded,
    /// The [`Types`] were not laid on this program's declarations.
    #[error("the types are those of another program")]
    ForeignTypes,
    /// The program was read from a compiled file.
    #[error("this needs function bodies, which a compiled program lacks; ask about its source")]
    Compiled,
    /// The program has no file of this path.
    #[error("no build that was loaded has this file")]
    NoFile,
    /// The text had to be read again, and is no longer what was loaded.
    #[error("the file has changed since it was loaded; ask again")]
    Changed,
    /// A keyword, a label or the key of a literal is there, or no identifier at all.
    #[error("no type, method or value is named there")]
    NoName,
    /// The identifier with this text is undefined, or depends on something unreadable.
    #[error("what {0} denotes cannot be known")]
    Unknown(String),
}

/// What one version of a file has given with one [`Types`].
#[derive(Default)]
struct Findings {
    types: OnceLock<Arc<FileTypes>>,
    sites: OnceLock<Arc<FileSites>>,
}

/// A value for each of a few owners, which it does not keep alive.
type ByOwner<K, V> = Vec<(Weak<K>, V)>;
type Versions = ByOwner<FileBodies, Arc<Findings>>;

/// The findings of one link, for each [`Types`] that is laid on it. Those of a `Types` or of a
/// version of a file that is gone are dropped when another is added.
#[derive(Default)]
pub(super) struct BodyCache(Mutex<ByOwner<(), HashMap<FileId, Versions>>>);

/// The value that `entries` holds for `owner`.
fn entry_for<'e, K, V: Default>(entries: &'e mut ByOwner<K, V>, owner: &Arc<K>) -> &'e mut V {
    let known = entries.iter().position(|entry| entry.0.as_ptr() == Arc::as_ptr(owner));
    let index = known.unwrap_or_else(|| {
        entries.retain(|entry| entry.0.strong_count() > 0);
        entries.push((Arc::downgrade(owner), V::default()));
        entries.len() - 1
    });
    &mut entries[index].1
}

impl Findings {
    fn types(&self, typer: &mut Typer<'_>, file: &GoFile<'_>) -> &Arc<FileTypes> {
        self.types.get_or_init(|| typer.file_types(file.id, file.path, file.bodies).into())
    }
}

impl<'a> Bodies<'a> {
    /// Every file, package by package. In a secondary build that includes the packages that it
    /// inherits.
    pub fn files(&self) -> impl Iterator<Item = GoFile<'a>> + use<'a> {
        let this = *self;
        self.scopes.sources().flat_map(move |package| this.files_of(package))
    }

    /// The file that `position` is in.
    pub(crate) fn file_at(self, position: Position) -> Option<GoFile<'a>> {
        self.file(self.scopes.source(position.file.package)?, position.file.index)
    }

    fn files_of(self, package: &'a SourcePackage) -> impl Iterator<Item = GoFile<'a>> + use<'a> {
        let count = if package.path == "unsafe" { 0 } else { package.files.len() as u32 };
        (0..count).filter_map(move |index| self.file(package, index))
    }

    fn file(self, package: &'a SourcePackage, index: u32) -> Option<GoFile<'a>> {
        let file = package.files.get(index as usize)?;
        let parsed = self.moved.get(&file.path).unwrap_or(&file.parsed);
        Some(GoFile {
            path: &file.path,
            package: package.id,
            origin: package.origin,
            generated: parsed.generated,
            id: FileId { package: package.id, index },
            parsed,
            bodies: parsed.bodies.as_ref()?,
        })
    }

    /// The assertions, type switches and idioms of those of `files` that may have any.
    pub fn sites(
        &self,
        files: impl IntoIterator<Item = GoFile<'a>>,
    ) -> Vec<(GoFile<'a>, Arc<FileSites>)> {
        let files = files.into_iter().filter(|file| file.may_hold(Holds::sites));
        let find = |typer: &mut Typer<'_>, file: &GoFile<'_>, findings: &Findings| {
            let types = findings.types(typer, file);
            let found = findings.sites.get_or_init(|| {
                let found = typer.file_sites(file.id, file.bodies, types, |_| true);
                // A case is also in its clause.
                self.types.count_allocation(2 * found.sites.capacity() * size_of::<Site>());
                found.into()
            });
            found.clone()
        };
        self.each(files, |findings| findings.sites.get().is_some(), find)
    }

    /// Each site of `files` that asks for an interface literal, as that and its position. This parses
    /// far fewer functions than [`Bodies::sites`].
    pub(crate) fn literal_sites(
        &self,
        files: Vec<GoFile<'a>>,
    ) -> Vec<(GoFile<'a>, Vec<(TypeId, Position)>)> {
        let types = self.types;
        let is_literal =
            |ty| matches!(types.get(ty), Type::Interface(it) if !it.methods().is_empty());
        let declared = types.packages().flat_map(|(id, _)| types.declared_in(id));
        let aliases = declared.filter(|decl| decl.target.is_some_and(is_literal));
        let aliases = HashSet::from_iter(aliases.map(|decl| types.text(decl.name)));
        let is_wanted = |body: &Body| body.may_ask_for_literal(&aliases);
        let files = files.into_iter().filter(|file| file.bodies.bodies.iter().any(is_wanted));
        self.each(
            files,
            |findings| findings.sites.get().is_some(),
            |typer, file, findings| {
                let known = findings.sites.get().cloned();
                let found = known.unwrap_or_else(|| {
                    let declared = findings.types(typer, file);
                    typer.file_sites(file.id, file.bodies, declared, is_wanted).into()
                });
                let asking = found.sites.iter().filter(|site| is_literal(site.target));
                asking.map(|site| (site.target, site.position)).collect()
            },
        )
    }

    /// The local and literal types of those of `files` that may have any. This parses far fewer
    /// functions than [`Bodies::sites`], and types no operand. The interface literals that are
    /// asserted are not among them.
    pub fn types(
        &self,
        files: impl IntoIterator<Item = GoFile<'a>>,
    ) -> Vec<(GoFile<'a>, Arc<FileTypes>)> {
        let files = files.into_iter().filter(|file| file.may_hold(|holds| holds.types));
        let is_known = |findings: &Findings| findings.types.get().is_some();
        self.each(files, is_known, |typer, file, findings| findings.types(typer, file).clone())
    }

    /// The functions and methods of `files` that have as many parameters and results as `like`.
    pub(crate) fn functions(
        &self,
        files: impl Iterator<Item = GoFile<'a>>,
        like: &crate::types::Signature,
    ) -> Vec<(GoFile<'a>, Function<'a>)> {
        let mut typer = self.typer();
        let of_file = |file: GoFile<'a>| {
            typer.functions(file.id, file.parsed, like).into_iter().map(move |it| (file, it))
        };
        files.flat_map(of_file).collect()
    }

    fn each<T: Send>(
        &self,
        files: impl Iterator<Item = GoFile<'a>>,
        is_known: fn(&Findings) -> bool,
        find: impl Fn(&mut Typer<'_>, &GoFile<'_>, &Findings) -> T + Sync,
    ) -> Vec<(GoFile<'a>, T)> {
        let files: Vec<_> = files.map(|file| (file, self.findings(&file))).collect();
        let find = |typer: &mut Typer<'a>, (file, findings): &(GoFile<'a>, Arc<Findings>)| {
            (*file, find(typer, file, findings))
        };
        if files.iter().filter(|it| !is_known(&it.1)).count() < FEWEST_IN_PARALLEL {
            let mut typer = self.typer();
            return files.iter().map(|file| find(&mut typer, file)).collect();
        }
        with_workers(|| files.par_iter().map_init(|| self.typer(), find).collect())
    }

    fn typer(&self) -> Typer<'a> {
        Typer::for_bodies(self.types, self.scopes)
    }

    fn findings(&self, file: &GoFile<'_>) -> Arc<Findings> {
        let mut cache = self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let versions = entry_for(&mut cache, &self.types.identity).entry(file.id).or_default();
        entry_for(versions, file.bodies).clone()
    }

    /// The type of `package` that has this [`local_name`](crate::types::Decl::local_name).
    pub(super) fn local_type(&self, package: PackageId, local_name: &str) -> Option<TypeId> {
        let found = self.types(self.files_of(self.scopes.source(package)?));
        let name = |ty| Some(self.types.text(self.types.decl(ty)?.local_name?));
        let mut named = found.iter().flat_map(|(_, types)| &types.named).copied();
        named.find(|&ty| name(ty) == Some(local_name))
    }

    /// What the identifier at a place denotes, on a declaration or a use. `path` is absolute.
    /// Without a column it is the method or type that the line declares, or else the first that the
    /// line names, or else its first value.
    ///
    /// Only the declaration around the place is parsed in full. Unless its text was kept, the file
    /// is read again, and must still declare the same things in the same places.
    pub fn denotation(
        &self,
        path: &Path,
        line: u32,
        column: Option<u32>,
    ) -> Result<Denotation, BodyError> {
        let file = self.files().find(|file| &**file.path == path).ok_or(BodyError::NoFile)?;
        let (mut typer, findings) = (self.typer(), self.findings(&file));
        let types = findings.types(&mut typer, &file);
        let mut found = typer.denotation(file.id, file.bodies, Some(types), line, column);
        if found.is_none()
            && let Some(fs) = self.project.file_system()
        {
            let text = fs.read(path).ok();
            let text = text.filter(|text| parse_file(text, Keep::Promising) == *file.parsed);
            let bodies = parse_file(&text.ok_or(BodyError::Changed)?, Keep::Line(line)).bodies;
            found = bodies.and_then(|it| typer.denotation(file.id, &it, None, line, column));
        }
        found.ok_or(BodyError::NoName)?.map_err(BodyError::Unknown)
    }
}
