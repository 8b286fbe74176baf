//! The packages that a load starts from: those that patterns match, and those that are named.

use std::collections::{BTreeMap, BTreeSet};

use super::config::Config;
use super::crawl::{Crawler, Reach, Request};
use super::error::{LoadError, NotFound};
use super::finder::{Finder, Mode};
use super::location::Location;
use super::pattern::{Form, Pattern};
use super::version::GoVersion;
use super::{main_modules, named_files, search};
use crate::source::Diagnostic;
use crate::source::input::Sources;
use crate::types::Origin;

#[derive(Debug)]
struct Root {
    location: Location,
    tests: bool,
    /// See [`Request::library_only`].
    library_only: bool,
}

impl Root {
    fn new(location: Location, tests: bool) -> Root {
        Root { location, tests, library_only: false }
    }
}

/// The packages that a load starts from. Whether one has files for the target shows only later.
#[derive(Debug, Default)]
pub(super) struct Roots {
    by_path: BTreeMap<String, Root>,
    /// Each of the user's patterns, with the import paths that it may match.
    candidates: Vec<(String, Vec<String>)>,
    named: BTreeSet<String>,
    /// The standard packages that only [`Config::also`] asks for, and not by name.
    unmatched: BTreeSet<String>,
    /// What `all` starts from, in module mode.
    all: Vec<Location>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Roots {
    /// The packages of the main modules, whichever folder of them the working folder is.
    pub fn of_modules(finder: &Finder, with_standard: bool) -> Result<Roots, LoadError> {
        let own = match &finder.mode {
            Mode::Gopath(gopath) => Pattern::new("./...").relative_to(&gopath.own).0,
            _ => Form::Work,
        };
        let mut roots = Roots::default();
        roots.add_defaults(finder, &own, false, with_standard)?;
        Ok(roots)
    }

    pub fn matching(finder: &Finder, config: &Config) -> Result<Roots, LoadError> {
        let mut roots = Roots::default();
        if config.patterns.is_empty() {
            let own = if matches!(finder.mode, Mode::Driver(_)) { "work" } else { "./..." };
            roots.add_defaults(finder, &Pattern::new(own).0, config.tests, true)?;
        } else if let Some(given) = given_packages(finder, config)? {
            let paths = given.iter().map(|it| it.path.clone()).collect();
            roots.candidates.push((config.patterns.join(" "), paths));
            given.into_iter().for_each(|location| roots.add(Root::new(location, config.tests)));
            return Ok(roots);
        }
        for text in &config.patterns {
            let Pattern(form) = Pattern::new(text);
            let found = roots.search(finder, &form).map_err(|why| unmatched(text, &why))?;
            roots.candidates.push((text.clone(), found.iter().map(|at| at.path.clone()).collect()));
            if form == Form::All && matches!(finder.mode, Mode::Modules(_)) {
                roots.all.clone_from(&found);
            }
            for location in found {
                let library_only = form == Form::Cmd && location.path.starts_with("cmd/vendor/");
                roots.add(Root { location, tests: config.tests, library_only });
            }
        }
        Ok(roots)
    }

    fn add_defaults(
        &mut self,
        finder: &Finder,
        own: &Form,
        tests: bool,
        with_standard: bool,
    ) -> Result<(), LoadError> {
        let own = self.search(finder, own);
        let standard = if with_standard { self.search(finder, &Form::Std) } else { Ok(Vec::new()) };
        match &own {
            Err(_) if standard.is_err() => return Err(LoadError::Nothing(finder.dir.clone())),
            Err(why)
                if finder.folders.has_package(&finder.dir)
                    || main_modules::nearest(&finder.dir, "go.mod", finder.folders.fs())
                        .is_some() =>
            {
                let message = format!("the Go files here are not loaded: {why}");
                self.diagnostics.push(Diagnostic::problem(message).in_file(&finder.dir));
            }
            _ => {}
        }
        own.into_iter().flatten().for_each(|location| self.add(Root::new(location, tests)));
        standard.into_iter().flatten().for_each(|location| self.add(Root::new(location, false)));
        Ok(())
    }

    pub fn own_or_named(&self) -> impl Iterator<Item = &Location> {
        let all = self.by_path.values().map(|root| &root.location);
        all.filter(|it| it.origin == Origin::Own || self.named.contains(&it.path))
    }

    /// The import paths of [`Config::also`] that were found.
    pub fn named(&self) -> &BTreeSet<String> {
        &self.named
    }

    /// Adds the packages of [`Config::also`], and says whether all of them exist.
    pub fn add_named(&mut self, finder: &Finder, config: &Config) -> bool {
        let mut all_exist = true;
        for path in &config.also {
            if Pattern::new(path).0 == Form::Std {
                // Without patterns, it is loaded anyway.
                if !config.patterns.is_empty() {
                    self.add_unmatched_standard(finder);
                }
                continue;
            }
            let found = finder.import(path, None).or_else(|why| {
                let tested = path.strip_suffix("_test").filter(|_| config.tests);
                tested.map_or(Err(why), |tested| finder.import(tested, None))
            });
            match found {
                Ok(location) => {
                    let wanted = location.origin != Origin::Standard || !config.patterns.is_empty();
                    self.named.insert(location.path.clone());
                    self.add(Root::new(location, config.tests && wanted));
                }
                Err(why) => {
                    all_exist = false;
                    if matches!(
                        why,
                        NotFound::NotDownloaded(_)
                            | NotFound::NoReplacement(..)
                            | NotFound::StaleVendor(_)
                            | NotFound::ConflictingReplacements(_)
                    ) {
                        let message = format!("cannot load package {path}: {why}");
                        self.diagnostics.push(Diagnostic::problem(message).in_package(path));
                    }
                }
            }
        }
        all_exist
    }

    fn add_unmatched_standard(&mut self, finder: &Finder) {
        for location in self.search(finder, &Form::Std).unwrap_or_default() {
            if !self.by_path.contains_key(&location.path) {
                self.unmatched.insert(location.path.clone());
                self.add(Root::new(location, false));
            }
        }
    }

    /// Whether a pattern or a name has asked for this package among the requests.
    pub fn is_matched(&self, location: &Location) -> bool {
        !self.unmatched.contains(&location.path)
    }

    /// What to read, with `all` completed: everything that the main modules and their tests import.
    pub fn requests(&self, crawler: &mut Crawler<'_>, tests: bool) -> Vec<Request> {
        let request = |&Root { ref location, tests, library_only }| Request {
            id: crawler.graph.add(location.clone()),
            tests,
            library_only,
        };
        let mut requests: Vec<_> = self.by_path.values().map(request).collect();
        let Mode::Modules(modules) = &crawler.graph.finder.mode else { return requests };
        let go = modules.mains.governing_file().and_then(|file| file.go);
        let every_test = go.is_some_and(|go| go < GoVersion::language(16));
        let start = self.all.iter().map(|location| {
            let tests = every_test || location.origin == Origin::Own;
            Request::new(crawler.graph.add(location.clone()), tests)
        });
        let start: Vec<_> = start.collect();
        let reach = if every_test { Reach::WrittenWithTests } else { Reach::Written };
        let reached = crawler.crawl(&start, reach);
        let folders = reached.packages().map(|it| it.id).chain(reached.absent.keys().copied());
        let all = folders.filter(|&id| crawler.graph.contains(id));
        // They come first, since their tests count.
        requests.splice(..0, all.map(|id| Request::new(id, tests)));
        requests
    }

    /// Fails for the first pattern none of whose folders turned out to hold a package.
    pub fn check_matched(
        &self,
        crawler: &mut Crawler<'_>,
        read: &Sources,
    ) -> Result<(), LoadError> {
        let mut why_empty = |path: &String| {
            let id = crawler.graph.add(self.by_path[path].location.clone());
            let (why, has_tests) =
                read.absent.contains_key(&id).then(|| crawler.graph.absence(id, crawler.tags))?;
            (!has_tests).then_some(why)
        };
        for (pattern, paths) in &self.candidates {
            let reasons: Option<Vec<_>> = paths.iter().map(&mut why_empty).collect();
            match reasons.as_deref() {
                None => {}
                Some([why]) => return Err(unmatched(pattern, why)),
                Some(_) => return Err(unmatched(pattern, &NotFound::NoMatch)),
            }
        }
        Ok(())
    }

    /// The first folder to claim an import path keeps it.
    fn add(&mut self, request: Root) {
        let (tests, library_only) = (request.tests, request.library_only);
        let known = self.by_path.entry(request.location.path.clone()).or_insert(request);
        known.tests |= tests;
        known.library_only &= library_only;
    }

    fn search(&mut self, finder: &Finder, form: &Form) -> Result<Vec<Location>, NotFound> {
        let (found, failures) = search::search(finder, form)?;
        if let ([], [why, ..]) = (found.as_slice(), failures.as_slice()) {
            return Err(why.clone());
        }
        self.diagnostics.extend(failures.iter().map(|why| Diagnostic::problem(why.to_string())));
        Ok(found)
    }
}

/// What the patterns mean together, if they are files or a driver has matched them.
fn given_packages(finder: &Finder, config: &Config) -> Result<Option<Vec<Location>>, LoadError> {
    match &finder.mode {
        Mode::Driver(packages) => Ok(Some(packages.roots.clone())),
        _ => Ok(named_files::package(finder, &config.patterns)?.map(|it| vec![it])),
    }
}

/// Catches a mistyped pattern where the packages that it matches are not needed.
pub(super) fn check_patterns(finder: &Finder, config: &Config) -> Result<(), LoadError> {
    if given_packages(finder, config)?.is_some() {
        return Ok(());
    }
    for text in &config.patterns {
        let Pattern(form) = Pattern::new(text);
        let plausible = match &form {
            Form::Paths(_) | Form::Folders { .. } if !search::fits_outermost(finder, &form) => {
                Roots::default().search(finder, &form).map(|found| !found.is_empty())
            }
            _ => Ok(true),
        };
        if !plausible.map_err(|why| unmatched(text, &why))? {
            return Err(unmatched(text, &NotFound::NoMatch));
        }
    }
    Ok(())
}

fn unmatched(pattern: &str, why: &NotFound) -> LoadError {
    LoadError::Pattern { pattern: pattern.into(), reason: why.to_string() }
}
