//! Reads `go.mod` and `go.work`, which share one syntax.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::error::LoadError;
use super::paths::clean_join;
use super::pattern::is_relative;
use super::version::{GoVersion, Module};
use crate::source::fs::FileSystem;

/// The directives that matter to finding packages. Folders in it are absolute.
#[derive(Debug, Default)]
pub(super) struct ModFile {
    pub path: PathBuf,
    /// Where its relative folders start, with the links that Go would go through.
    pub dir: PathBuf,
    pub module: String,
    pub go: Option<GoVersion>,
    pub toolchain: Option<String>,
    pub requires: Vec<Module>,
    pub excludes: Vec<Module>,
    pub replaces: Vec<Replace>,
    pub ignores: Ignores,
    pub tools: Vec<String>,
    /// Each with its line.
    pub uses: Vec<(u32, PathBuf)>,
    /// The line and the verb of directives that only a later release could know.
    unknown: Vec<(u32, String)>,
}

#[derive(Clone, Debug)]
pub(super) struct Replace {
    pub line: u32,
    pub path: String,
    /// `None` replaces every version.
    pub version: Option<String>,
    pub with: Source,
}

/// Where the files of a module come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Folder(PathBuf),
    Cache(Module),
}

/// The `ignore` directives of a module.
#[derive(Clone, Debug, Default)]
pub(super) struct Ignores(Vec<String>);

impl Ignores {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether wildcards pass over the folder at `relative` from the module's root.
    pub fn cover(&self, relative: &str) -> bool {
        !relative.is_empty()
            && self.0.iter().any(|ignore| {
                let folder = format!("/{relative}/");
                let slashed = |name: &str| format!("/{}/", name.trim_matches('/'));
                match ignore.strip_prefix("./") {
                    Some(from_root) => folder.starts_with(&slashed(from_root)),
                    None => folder.contains(&slashed(ignore)),
                }
            })
    }
}

/// The first line of a file that could not be understood.
type Fault = (u32, String);

impl ModFile {
    /// Reads one of the user's own files, whose relative folders start at `dir`.
    pub fn read(path: &Path, dir: &Path, fs: &dyn FileSystem) -> Result<ModFile, LoadError> {
        match ModFile::parse(path, dir, fs) {
            Ok((file, None)) => Ok(file),
            Ok((file, Some((line, message)))) => Err(file.error(line, message)),
            Err(source) => Err(LoadError::Io { path: path.into(), source }),
        }
    }

    /// Reads what it can of a dependency's file, as Go does.
    pub fn read_leniently(path: &Path, fs: &dyn FileSystem) -> Option<ModFile> {
        Some(ModFile::parse(path, path.parent()?, fs).ok()?.0)
    }

    /// Fails for the first of the directives unknown here that Go does not know either.
    pub fn check_directives(&self, go_knows: impl Fn(&str) -> bool) -> Result<(), LoadError> {
        let mut seen = HashSet::default();
        let refused = self.unknown.iter().find(|(_, verb)| seen.insert(verb) && !go_knows(verb));
        refused.map_or(Ok(()), |(line, verb)| Err(self.error(*line, unknown_directive(verb))))
    }

    /// The line that replaces a version of a module. One for that very version wins.
    pub fn replacement(&self, path: &str, version: Option<&str>) -> Option<&Replace> {
        let find = |version| {
            self.replaces.iter().find(|it| it.path == path && it.version.as_deref() == version)
        };
        find(version).or_else(|| find(None))
    }

    /// An error at a line of this file.
    pub fn error(&self, line: u32, message: String) -> LoadError {
        LoadError::ModFile { path: self.path.clone(), line, message }
    }

    /// Whether it says nothing, as when it only keeps its folder out of the module around it.
    pub fn is_blank(&self) -> bool {
        self.module.is_empty() && self.go.is_none() && self.requires.is_empty()
    }

    /// Whether `require` lists every module that the module's packages need, as since Go 1.17.
    pub fn is_pruned(&self) -> bool {
        self.go >= Some(GoVersion::language(17))
    }

    fn parse(
        path: &Path,
        dir: &Path,
        fs: &dyn FileSystem,
    ) -> std::io::Result<(ModFile, Option<Fault>)> {
        let bytes = fs.read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        let mut file = ModFile { path: path.into(), dir: dir.into(), ..ModFile::default() };
        let mut fault = None;
        let mut block = None;
        let mut line_words = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            line_words.clear();
            line_words.extend(words(line));
            let outcome = match (block, line_words.as_slice()) {
                (_, []) | (None, [_, "(", ")"]) => Ok(()),
                (None, [verb, "("]) => {
                    block = Some((number, *verb));
                    Ok(())
                }
                (Some(_), [")"]) => {
                    block = None;
                    Ok(())
                }
                (Some((_, verb)), arguments) => file.add(number, verb, arguments, dir),
                (None, [verb, arguments @ ..]) => file.add(number, verb, arguments, dir),
            };
            fault = fault.or(outcome.err().map(|message| (number, message)));
        }
        let unclosed = block.map(|(line, verb)| (line, format!("the {verb} block is not closed")));
        Ok((file, fault.or(unclosed)))
    }

    fn add(&mut self, line: u32, verb: &str, arguments: &[&str], dir: &Path) -> Result<(), String> {
        let malformed = || format!("malformed {verb} directive");
        match (verb, arguments) {
            ("module", [path]) => self.module = (*path).into(),
            ("go", [version]) => self.go = Some(GoVersion::parse(version).ok_or_else(malformed)?),
            ("toolchain", [name]) => self.toolchain = Some((*name).into()),
            ("require" | "exclude", [path, version]) => {
                let list = if verb == "require" { &mut self.requires } else { &mut self.excludes };
                let module = Module::new(path, version);
                let checked = module.check();
                list.push(module);
                return checked;
            }
            ("replace", _) => {
                let replace = Replace::parse(line, arguments, dir).ok_or_else(malformed)?;
                // Go is laxer with the versions of a workspace.
                let is_work = self.path.extension().is_some_and(|it| it == "work");
                let checked = if is_work { Ok(()) } else { replace.check_versions() };
                self.replaces.push(replace);
                return checked;
            }
            ("ignore", [folder]) => self.ignores.0.push((*folder).into()),
            ("tool", [path]) => self.tools.push((*path).into()),
            ("use", [folder]) => self.uses.push((line, clean_join(dir, folder))),
            ("retract" | "godebug", _) => {}
            (
                "module" | "go" | "toolchain" | "require" | "exclude" | "ignore" | "tool" | "use",
                _,
            ) => {
                return Err(malformed());
            }
            _ if verb.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                self.unknown.push((line, verb.into()));
            }
            _ => return Err(unknown_directive(verb)),
        }
        Ok(())
    }
}

fn unknown_directive(verb: &str) -> String {
    format!("unknown directive {verb:?}")
}

impl Replace {
    /// Reads the words of `PATH [VERSION] => TARGET`, whose relative folder starts at `dir`.
    pub fn parse(line: u32, arguments: &[&str], dir: &Path) -> Option<Replace> {
        let (path, version, target) = match arguments {
            [path, "=>", target @ ..] => (path, None, target),
            [path, version, "=>", target @ ..] => (path, Some((*version).to_owned()), target),
            _ => return None,
        };
        let is_folder = |path: &str| is_relative(path) || Path::new(path).is_absolute();
        let with = match target {
            [folder] if is_folder(folder) => Source::Folder(clean_join(dir, folder)),
            [path, version] if !is_folder(path) => Source::Cache(Module::new(path, version)),
            _ => return None,
        };
        Some(Replace { line, path: (*path).into(), version, with })
    }

    fn check_versions(&self) -> Result<(), String> {
        self.version.iter().try_for_each(|version| Module::new(&self.path, version).check())?;
        match &self.with {
            Source::Cache(module) => module.check(),
            Source::Folder(_) => Ok(()),
        }
    }

    /// Whether both replace the same version of the same module.
    pub fn has_target_of(&self, other: &Replace) -> bool {
        self.path == other.path && self.version == other.version
    }
}

/// The words of a line up to its comment, without their quotes.
fn words(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_ascii_start();
        let bytes = line.as_bytes();
        let ends_word = |at: usize| {
            matches!(bytes[at], b' ' | b'\t' | b'(' | b')') || bytes[at..].starts_with(b"//")
        };
        let (word, rest) = match *bytes.first()? {
            quote @ (b'"' | b'`') => line[1..].split_once(char::from(quote)).unwrap_or((line, "")),
            b'(' | b')' => line.split_at(1),
            _ if ends_word(0) => return None,
            _ => line.split_at((1..bytes.len()).find(|&at| ends_word(at)).unwrap_or(bytes.len())),
        };
        line = rest;
        Some(word)
    })
}
