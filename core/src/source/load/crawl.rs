//! Follows imports from the root packages, in waves.
//!
//! A wave reads all the files of its packages in parallel, and their imports make the next one.
//! So no thread waits on another's package, and the result does not depend on timing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::constraint::Tags;
use super::error::NotFound;
use super::files::{Files, Outcome};
use super::finder::Finder;
use super::location::Location;
use super::mentions::needed_imports;
use crate::source::Diagnostic;
use crate::source::input::{Import, SourceFile, SourcePackage};
use crate::types::Origin;

/// A package to read.
#[derive(Debug)]
pub(super) struct Request {
    pub location: Location,
    /// Whether to read its test files.
    pub tests: bool,
    /// Whether to drop it if it is a command, as the pattern `cmd` does with vendored ones.
    pub library_only: bool,
}

impl Request {
    pub fn new(location: Location, tests: bool) -> Request {
        Request { location, tests, library_only: false }
    }
}

/// Which imports a crawl follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// All that a build needs.
    Build,
    /// Those that declarations mention, and all within the user's own code, where they may form
    /// a cycle.
    Declarations,
    /// Those that files spell out.
    Written,
    /// Those too of the test files of every package on the way.
    WrittenWithTests,
}

pub(super) struct Crawler<'a> {
    pub finder: &'a Finder,
    pub tags: &'a Tags,
    pub files: &'a mut Files,
}

/// The files of one package, and the import path that each of their imports leads to.
#[derive(Debug, Default)]
struct Unit {
    files: Vec<SourceFile>,
    imports: Vec<(String, Result<String, NotFound>)>,
    problems: Vec<Diagnostic>,
}

/// A folder that was read.
#[derive(Debug)]
struct Folder {
    location: Location,
    package: Unit,
    /// The package `x_test` beside `x`.
    external_tests: Unit,
    tests: TestFiles,
}

/// Whether a folder has test files whose names fit the target, read or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TestFiles {
    None,
    /// Beside other Go files, which build constraints may exclude.
    Some,
    Only,
}

/// Every folder that a crawl reached, in order of import path.
#[derive(Debug)]
pub(super) struct Crawled(Vec<Folder>);

impl Crawler<'_> {
    /// Reads `roots` and what they import.
    pub fn crawl(&mut self, roots: Vec<Request>, reach: Reach) -> Crawled {
        let mut seen = HashSet::default();
        let mut wave = roots;
        wave.retain(|request| seen.insert(request.location.path.clone()));
        let mut folders = Vec::new();
        while !wave.is_empty() {
            let mut read = self.read(wave);
            let imported: Vec<Location> = read
                .par_iter_mut()
                .flat_map_iter(|folder| {
                    let imported = self.follow(folder, reach).into_iter();
                    imported.filter(|location| !seen.contains(&location.path))
                })
                .collect();
            let new = imported.into_iter().filter(|location| seen.insert(location.path.clone()));
            wave = new
                .map(|location| Request::new(location, reach == Reach::WrittenWithTests))
                .collect();
            folders.append(&mut read);
        }
        folders.sort_unstable_by(|a, b| a.location.path.cmp(&b.location.path));
        Crawled(folders)
    }

    fn read(&mut self, wave: Vec<Request>) -> Vec<Folder> {
        let mut paths = Vec::new();
        let chosen: Vec<_> = wave.iter().map(|request| self.choose(request, &mut paths)).collect();
        let outcomes = self.files.read(&paths);
        let mut files = paths.into_iter().zip(outcomes);
        let folders = wave.into_iter().zip(chosen).map(|(request, (count, tests))| {
            let (package, external_tests) = Default::default();
            let mut folder = Folder { location: request.location, package, external_tests, tests };
            files
                .by_ref()
                .take(count)
                .for_each(|(path, outcome)| folder.add(path, outcome, self.finder.cgo));
            folder.split_off_external_tests();
            if request.library_only && folder.package.name() == Some("main") {
                (folder.package, folder.external_tests) = Default::default();
            }
            folder
        });
        folders.collect()
    }

    /// Adds the files whose names fit the target, and says how many and whether there are tests.
    fn choose(&self, request: &Request, paths: &mut Vec<PathBuf>) -> (usize, TestFiles) {
        let dir = &request.location.dir;
        let listing = self.finder.folders.list(dir).unwrap_or_default();
        let before = paths.len();
        let mut has_tests = false;
        for name in
            listing.go_files.iter().filter(|name| self.tags.allow_name(&name.to_string_lossy()))
        {
            let test = is_test(Path::new(name));
            has_tests |= test;
            if request.tests || !test {
                paths.push(dir.join(name));
            }
        }
        let tests = match has_tests {
            false => TestFiles::None,
            true if listing.go_files.iter().all(|name| is_test(Path::new(name))) => TestFiles::Only,
            true => TestFiles::Some,
        };
        (paths.len() - before, tests)
    }

    /// Finds what the folder's files import, and gives those packages.
    fn follow(&self, folder: &mut Folder, reach: Reach) -> Vec<Location> {
        let from = &folder.location;
        let mut imported = Vec::new();
        for unit in [&mut folder.package, &mut folder.external_tests] {
            let written: BTreeSet<&str> =
                unit.files.iter().flat_map(|f| f.parsed.import_paths()).collect();
            let paths = written.iter().filter(|&&path| path != "C");
            let mut found: BTreeMap<_, _> =
                paths.map(|&path| (path, self.finder.import(path, Some(from)))).collect();
            for (&path, location) in &found {
                let target = location.as_ref().map(|at| at.path.clone()).map_err(Clone::clone);
                unit.imports.push((path.to_owned(), target));
            }
            if reach == Reach::Declarations {
                keep_mentioned(&unit.files, &mut found);
            }
            imported.extend(found.into_values().flatten());
            if reach != Reach::Build {
                continue;
            }
            let implied =
                self.implied_imports(from, written.contains("C"), unit.name() == Some("main"));
            imported.extend(implied.filter_map(|path| self.finder.import(path, None).ok()));
        }
        imported
    }

    /// The packages that cgo and the linker add to those that a package's files import.
    fn implied_imports(
        &self,
        package: &Location,
        cgo: bool,
        main: bool,
    ) -> impl Iterator<Item = &'static str> {
        let has = |tag| self.tags.has(tag);
        let under_syscall = matches!(
            package.path.as_str(),
            "runtime/cgo" | "runtime/race" | "runtime/msan" | "runtime/asan"
        );
        let links_externally = if has("arm64") { has("ios") } else { has("android") };
        let implied = [
            ("unsafe", cgo),
            ("runtime/cgo", cgo || main && links_externally && self.finder.cgo),
            ("syscall", cgo && !under_syscall),
            ("runtime", main),
            ("math", main && has("arm")),
            ("runtime/race", main && has("race")),
            ("runtime/msan", main && has("msan")),
            ("runtime/asan", main && has("asan")),
        ];
        implied.into_iter().filter(|(_, needed)| *needed).map(|(path, _)| path)
    }
}

fn keep_mentioned(files: &[SourceFile], found: &mut BTreeMap<&str, Result<Location, NotFound>>) {
    let has_origin =
        |found: &Result<Location, _>, origin| found.as_ref().is_ok_and(|at| at.origin == origin);
    let is_standard =
        |path: &str| found.get(path).is_none_or(|at| has_origin(at, Origin::Standard));
    let needed: HashSet<&str> =
        files.iter().flat_map(|file| needed_imports(&file.parsed, is_standard)).collect();
    found.retain(|path, at| needed.contains(path) || has_origin(at, Origin::Own));
}

fn is_test(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

impl Unit {
    fn name(&self) -> Option<&str> {
        self.files.iter().find_map(|file| file.parsed.package_name())
    }

    fn is_empty(&self) -> bool {
        self.files.is_empty() && self.problems.is_empty()
    }
}

impl Folder {
    fn add(&mut self, path: PathBuf, outcome: Outcome, cgo: bool) {
        match outcome {
            Outcome::Excluded => {}
            Outcome::Failed(problem) => {
                self.package.problems.push(problem.in_package(&self.location.path))
            }
            Outcome::Parsed(parsed) => {
                let needs_cgo = parsed.import_paths().any(|path| path == "C");
                if (cgo || !needs_cgo) && parsed.package_name() != Some("documentation") {
                    self.package.files.push(SourceFile { path, parsed });
                }
            }
        }
    }

    fn split_off_external_tests(&mut self) {
        let plain = self.package.files.iter().filter(|file| !is_test(&file.path));
        let name = plain.filter_map(|file| file.parsed.package_name()).next().map(str::to_owned);
        let external = self.package.files.extract_if(.., |file| {
            let clause = file.parsed.package_name().filter(|_| is_test(&file.path));
            clause
                .is_some_and(|clause| clause.ends_with("_test") && name.as_deref() != Some(clause))
        });
        self.external_tests.files = external.collect();
        self.share_unreadable_tests();
    }

    /// A test file whose package clause is unknown may belong to either package.
    fn share_unreadable_tests(&mut self) {
        if self.external_tests.files.is_empty() {
            return;
        }
        let nameless = self.package.files.iter().filter(|file| file.parsed.package.is_none());
        let failed = self.package.problems.iter().filter_map(|problem| problem.path.as_ref());
        let unreadable = nameless.map(|file| &file.path).chain(failed).filter(|path| is_test(path));
        let package = format!("{}_test", self.location.path);
        let problem = Diagnostic::problem("this damaged file may belong to the external tests");
        let problems = unreadable.map(|path| problem.clone().in_file(path).in_package(&package));
        self.external_tests.problems.extend(problems);
    }

    /// Why the folder has no package to import, if it has none.
    fn absence(&self) -> Option<NotFound> {
        let why =
            if self.tests == TestFiles::Only { NotFound::OnlyTests } else { NotFound::Excluded };
        self.package.is_empty().then(|| why(self.location.dir.clone()))
    }
}

impl Crawled {
    /// Why `path` does not count as a match for a pattern, if it does not.
    pub fn unmatched(&self, path: &str) -> Option<NotFound> {
        let at = self.0.binary_search_by(|folder| folder.location.path.as_str().cmp(path)).ok()?;
        self.0[at].absence().filter(|_| self.0[at].tests == TestFiles::None)
    }

    pub fn locations(self) -> impl Iterator<Item = Location> {
        self.0.into_iter().map(|folder| folder.location)
    }

    /// The packages, with each import pointing at its target: first the importable ones, then
    /// the external tests.
    pub fn link(self) -> Vec<SourcePackage> {
        let mut targets: HashMap<String, Result<usize, NotFound>> = HashMap::default();
        let (mut units, mut tests) = (Vec::new(), Vec::new());
        for folder in self.0 {
            let target = folder.absence().map_or(Ok(units.len()), Err);
            let Location { path, origin, .. } = folder.location;
            if !folder.external_tests.is_empty() {
                tests.push((format!("{path}_test"), origin, folder.external_tests));
            }
            if target.is_ok() {
                units.push((path.clone(), origin, folder.package));
            }
            targets.insert(path, target);
        }
        let packages = units.into_iter().chain(tests).map(|(path, origin, unit)| {
            let imports = unit.imports.into_iter().map(|(written, target)| {
                let import = match target.and_then(|path| targets.get(&path).cloned().transpose()) {
                    Ok(Some(index)) => Import::Package(index),
                    Ok(None) => Import::Unread,
                    Err(why) => Import::Missing(format!("cannot import {written:?}: {why}")),
                };
                (written, import)
            });
            let (files, imports, diagnostics) = (unit.files, imports.collect(), unit.problems);
            SourcePackage { path, origin, files, imports, diagnostics }
        });
        packages.collect()
    }
}
