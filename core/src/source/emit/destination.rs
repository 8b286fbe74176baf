//! The file that gets new methods: which names are taken in it, and what it may import.

use std::fmt;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::source::Program;
use crate::source::fs::FileKind;
use crate::source::input::{SourceFile, SourcePackage, conventional_name, is_test_file};
use crate::source::resolve::is_predeclared;
use crate::source::syntax::{Anchor, ImportName, Keep, ParsedFile, Pos, SourceText, parse_file};
use crate::types::{Decl, FileId, PackageId, Types};

/// Why a file cannot write a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unwritable {
    /// This type or package is out of its reach.
    Hidden(String),
    /// This package imports the file's own.
    ImportCycle(String),
}

/// An import that a file does not have yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewImport {
    /// The import path.
    pub path: String,
    /// The name to import it by, unless that is the usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl NewImport {
    fn qualifier(&self) -> &str {
        self.name.as_deref().unwrap_or_else(|| conventional_name(&self.path))
    }
}

/// As an import declaration lists it.
impl fmt::Display for NewImport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.iter().try_for_each(|name| write!(f, "{name} "))?;
        write!(f, "\"{}\"", self.path)
    }
}

/// A file of the program, read again.
pub(crate) struct ReadFile<'a> {
    pub(super) package: &'a SourcePackage,
    pub path: &'a Path,
    pub bytes: Vec<u8>,
    pub(super) text: SourceText,
}

impl<'a> ReadFile<'a> {
    /// `None` if it cannot be read, or no longer declares what the program has from it.
    pub fn new(program: &'a Program, file: FileId) -> Option<ReadFile<'a>> {
        let package = program.package(file.package)?;
        let SourceFile { path, parsed } = package.files.get(file.index as usize)?;
        let bytes = program.project().read(path).ok()?;
        let text = SourceText::new(&bytes);
        text.parsed.declares_the_same(parsed).then_some(ReadFile { package, path, bytes, text })
    }

    /// The packages that it imports, each with its qualifier, which is empty for a dot import.
    pub(super) fn imports<'s>(
        &'s self,
        program: &'s Program,
    ) -> impl Iterator<Item = (&'s str, &'s str, Option<PackageId>)> {
        let parsed = &self.text.parsed;
        parsed.imports.iter().filter_map(move |import| {
            let path = &parsed.tree[import.path];
            let followed = self.package.import_index(path).map(|it| &self.package.imports[it]);
            let id = followed.and_then(|it| it.target.clone().ok());
            let own_name = id.and_then(|id| program.package(id)).map(|it| it.name.as_str());
            let qualifier = match import.name {
                ImportName::Default => own_name.unwrap_or_else(|| conventional_name(path)),
                ImportName::Renamed(name) => &parsed.tree[name],
                ImportName::Dot => "",
                ImportName::Blank => return None,
            };
            Some((qualifier, path, id))
        })
    }
}

/// The file that declares a type.
pub(crate) struct Destination<'a> {
    pub(super) program: &'a Program,
    pub(super) types: &'a Types,
    pub(super) decl: &'a Decl,
    pub file: ReadFile<'a>,
    /// What the package declares, in any build.
    declared: HashSet<String>,
    /// The type's methods in the files that this build leaves out.
    methods_elsewhere: HashMap<String, (PathBuf, Pos)>,
}

/// The files of the package that are no part of this build, such as tests.
fn left_out(program: &Program, file: &ReadFile<'_>) -> Vec<(PathBuf, ParsedFile)> {
    let (project, mut paths) = (program.project(), Vec::new());
    if let Some((fs, folder)) = project.file_system().zip(file.path.parent()) {
        let _ = fs.read_dir(folder, &mut |name, kind| {
            let bytes = name.as_encoded_bytes();
            let is_go = bytes.ends_with(b".go") && !matches!(bytes[0], b'.' | b'_');
            paths.extend((is_go && kind != FileKind::Other).then(|| folder.join(name)));
        });
    }
    let loaded = HashSet::from_iter(file.package.files.iter().map(|it| &*it.path));
    paths.retain(|path| !loaded.contains(path.as_path()));
    paths.sort();
    let parsed = paths.into_iter().filter_map(|path| {
        let parsed = parse_file(&project.read(&path).ok()?, Keep::Nothing);
        (parsed.package_name() == Some(&file.package.name)).then_some((path, parsed))
    });
    parsed.collect()
}

fn declared_names(file: &ParsedFile) -> impl Iterator<Item = String> {
    let names = (file.types.iter().map(|it| it.name))
        .chain(file.funcs.iter().map(|it| it.name))
        .chain(file.consts.iter().map(|it| it.name))
        .chain(file.vars.iter().map(|it| it.name));
    names.map(|name| file.tree[name.ident].to_owned())
}

impl<'a> Destination<'a> {
    /// `None` if the file cannot be read again as it was.
    pub fn of(program: &'a Program, types: &'a Types, decl: &'a Decl) -> Option<Destination<'a>> {
        let file = ReadFile::new(program, decl.position?.file)?;
        let (others, name) = (left_out(program, &file), types.text(decl.name));
        let files = file.package.files.iter().map(|it| &*it.parsed);
        let declared =
            files.chain(others.iter().map(|it| &it.1)).flat_map(declared_names).collect();
        // Where each platform has a type of this name, the methods there belong to that one.
        let has_twin = others.iter().any(|(_, it)| declared_names(it).any(|it| it == name));
        let others = others.iter().filter(|(path, _)| !has_twin || is_test_file(path));
        let methods = others.flat_map(|(path, it)| {
            let own = it.methods.iter().filter(|method| it[method.receiver.base.ident] == *name);
            own.map(|method| (it[method.name.ident].to_owned(), (path.clone(), method.name.pos)))
        });
        let methods_elsewhere = methods.collect();
        Some(Destination { program, types, decl, file, declared, methods_elsewhere })
    }

    /// The file, line and column at which only other builds declare this method of the type.
    pub fn declared_elsewhere(&self, method: &str) -> Option<(&Path, u32, u32)> {
        self.methods_elsewhere.get(method).map(|(path, pos)| (&**path, pos.line, pos.column))
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.declared.contains(name)
    }

    /// The path by which the file can import `package`.
    fn import_path(&self, package: &'a SourcePackage) -> Result<&'a str, Unwritable> {
        let (own, path) = (self.file.package, package.path.as_str());
        let own_path = format!("/{}/", own.path.strip_suffix("_test").unwrap_or(&own.path));
        let slashed = format!("/{path}/");
        let is_near = |at: usize| match at {
            0 => own.origin == package.origin,
            _ => own_path.starts_with(&slashed[..=at]),
        };
        let vendor = slashed.rfind("/vendor/").filter(|at| at + "/vendor/".len() < slashed.len());
        if package.name == "main"
            || !slashed.rfind("/internal/").into_iter().chain(vendor).all(is_near)
        {
            return Err(Unwritable::Hidden(path.to_owned()));
        }
        let (mut pending, mut seen) = (vec![package], HashSet::default());
        while let Some(importer) = pending.pop() {
            if importer.id == own.id {
                return Err(Unwritable::ImportCycle(path.to_owned()));
            }
            let imports = importer.imports.iter().filter(|it| !it.only_in_tests);
            let ids = imports.filter_map(|it| it.target.clone().ok()).filter(|&id| seen.insert(id));
            pending.extend(ids.filter_map(|id| self.program.package(id)));
        }
        Ok(vendor.map_or(path, |at| &path[at + "vendor/".len()..]))
    }

    /// What stands before the dot of a name of `package`, or of `unsafe` for `None`. It is empty
    /// if no dot is needed. If the file lacks the import, it is among `added` afterwards.
    pub(super) fn qualifier(
        &self,
        package: Option<PackageId>,
        added: &mut Vec<NewImport>,
    ) -> Result<String, Unwritable> {
        let imports = || self.file.imports(self.program);
        let is_wanted = |path, id| if package.is_some() { id == package } else { path == "unsafe" };
        if package == Some(self.file.package.id) {
            return Ok(String::new());
        } else if let Some((qualifier, ..)) = imports().find(|it| is_wanted(it.1, it.2)) {
            return Ok(qualifier.into());
        }
        let (path, name) = match package.and_then(|id| self.program.package(id)) {
            Some(package) => (self.import_path(package)?, package.name.as_str()),
            None => ("unsafe", "unsafe"),
        };
        if let Some(import) = added.iter().find(|it| it.path == path) {
            return Ok(import.qualifier().into());
        }
        let is_taken = |name: &str| {
            self.declares(name)
                || is_predeclared(name)
                || name == "init"
                || imports().any(|it| it.0 == name)
                || added.iter().any(|it| it.qualifier() == name)
        };
        // `htmltemplate`, as people write it.
        let parent = path.rsplit('/').skip_while(|it| !it.contains(name)).nth(1);
        let parent = parent.filter(|it| it.bytes().all(|byte| byte.is_ascii_lowercase()));
        let longer = parent.map(|parent| format!("{parent}{name}")).filter(|it| !is_taken(it));
        let chosen = longer.filter(|_| is_taken(name)).unwrap_or_else(|| unused(name, is_taken));
        let is_usual = chosen == name && name == conventional_name(path);
        added.push(NewImport { path: path.into(), name: (!is_usual).then(|| chosen.clone()) });
        Ok(chosen)
    }

    /// The file's bytes with `methods` after the type's last in it, and with `imports`. `None` if
    /// it has errors, or would have.
    pub fn with_methods(&self, methods: &str, imports: &[NewImport]) -> Option<Vec<u8>> {
        let (text, own) = (&self.file.text, self.decl.position?);
        let places = self.decl.methods.iter().filter_map(|it| it.position).chain([own]);
        let here = places.filter(|it| it.file == own.file);
        let last = here.filter_map(|it| text.parsed.locate(Anchor::unpack(it.anchor))).max()?;
        let edited = imports.iter().fold(text.with_declarations(last, methods), |text, import| {
            text.with_import(&import.path, &import.to_string())
        });
        let mark = self.file.bytes.strip_suffix(text.as_str().as_bytes())?;
        edited.parsed.errors.is_empty().then(|| [mark, edited.as_str().as_bytes()].concat())
    }
}

/// `name`, or else the first of `name2`, `name3`... that is free.
pub(super) fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2u64..).map(|number| format!("{name}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|it| !is_taken(it)).unwrap_or_default()
}
