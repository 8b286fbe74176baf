//! Finds the folders that a pattern may match.

use std::io::ErrorKind;
use std::path::Path;

use super::error::NotFound;
use super::finder::{Finder, Mode};
use super::folders::{Visit, is_skipped};
use super::location::Location;
use super::mod_file::{Ignores, ModFile};
use super::modules::Modules;
use super::paths::{clean_join, join_path, relative_path};
use super::pattern::{Form, Glob, looks_standard};
use crate::types::Origin;

/// The folders with Go files that fit a pattern, and why others could not be searched.
pub(super) fn search(
    finder: &Finder,
    form: &Form,
) -> Result<(Vec<Location>, Vec<NotFound>), NotFound> {
    let mut search = Search { finder, outermost: false, found: Vec::new(), failures: Vec::new() };
    search.run(form)?;
    Ok((search.found, search.failures))
}

/// Whether a folder that is below no other package fits, which is much quicker to tell.
pub(super) fn fits_outermost(finder: &Finder, form: &Form) -> bool {
    let mut search = Search { finder, outermost: true, found: Vec::new(), failures: Vec::new() };
    search.run(form).is_ok() && !search.found.is_empty()
}

/// The search for one pattern.
struct Search<'a> {
    finder: &'a Finder,
    /// Whether to leave out what is below a package.
    outermost: bool,
    found: Vec<Location>,
    /// Places that may hold matches, but could not be searched.
    failures: Vec<NotFound>,
}

/// A tree of packages whose import paths start with `prefix`.
struct Tree<'a> {
    root: &'a Path,
    prefix: &'a str,
    origin: Origin,
    ignores: &'a Ignores,
}

impl Search<'_> {
    fn run(&mut self, form: &Form) -> Result<(), NotFound> {
        let everything = Glob::new("...");
        match (form, &self.finder.mode) {
            (Form::Std, _) => self.standard("", |path| path != "cmd", |_| true)?,
            (Form::Cmd, _) => self.standard("cmd", |_| true, |_| true)?,
            (Form::Paths(glob), _) => match glob.literal() {
                Some(path) => self.found.push(self.finder.import(path, None)?),
                None => self.everywhere(Some(glob)),
            },
            (Form::Folders { base, below, .. }, _) => self.folders(base, below.as_ref())?,
            (_, Mode::Driver(packages)) => self.found.extend_from_slice(&packages.roots),
            (_, Mode::Group(group)) => {
                group.members.iter().for_each(|member| self.main_modules(member, &everything));
            }
            (Form::All, Mode::Gopath(_)) => self.everywhere(None),
            (_, Mode::Gopath(_)) => return Err(NotFound::NoModule),
            (_, Mode::Modules(modules)) if modules.mains.modules.is_empty() => {
                return Err(NotFound::NoModule);
            }
            (Form::Work, Mode::Modules(modules)) => self.main_modules(modules, &everything),
            (Form::Tool, Mode::Modules(modules)) => self.tools(modules),
            (Form::All, Mode::Modules(modules)) => {
                self.main_modules(modules, &everything);
                self.tools(modules);
            }
        }
        Ok(())
    }

    /// Every import path that fits; `None` takes vendored packages too.
    fn everywhere(&mut self, glob: Option<&Glob>) {
        let enter = |path: &str| glob.is_none_or(|glob| glob.may_match_under(path));
        let fits = |path: &str| glob.is_none_or(|glob| glob.matches(path));
        // Without Go the pattern may still match elsewhere.
        self.standard("", enter, fits).ok();
        match (&self.finder.mode, glob) {
            (Mode::Modules(modules), Some(glob)) => {
                self.main_modules(modules, glob);
                self.dependencies(modules, glob);
            }
            (Mode::Modules(_), None) | (Mode::Group(_) | Mode::Driver(_), _) => {}
            (Mode::Gopath(gopath), _) => {
                for root in &gopath.roots {
                    let visits = self.walk(root, false, enter).into_iter();
                    let visits = visits.filter(|at| !at.relative.is_empty() && fits(&at.relative));
                    self.found.extend(visits.map(|at| gopath.location(at.relative, at.dir)));
                }
            }
        }
    }

    fn standard(
        &mut self,
        prefix: &str,
        enter: impl Fn(&str) -> bool,
        fits: impl Fn(&str) -> bool,
    ) -> Result<(), NotFound> {
        let root = clean_join(self.finder.standard.as_ref().ok_or(NotFound::NoGo)?, prefix);
        let enter = |rest: &str| {
            let path = join_path(prefix, rest);
            looks_standard(&path) && enter(&path)
        };
        for Visit { dir, relative, .. } in self.walk(&root, false, enter) {
            let location = Location::new(join_path(prefix, &relative), dir, Origin::Standard);
            if fits(&location.path) {
                self.keep(self.finder.as_driver_has(location));
            }
        }
        Ok(())
    }

    fn main_modules(&mut self, modules: &Modules, glob: &Glob) {
        for main in &modules.mains.modules {
            let in_goroot =
                self.finder.standard.as_ref().and_then(|root| relative_path(root, &main.dir));
            let origin = if in_goroot.is_some() { Origin::Standard } else { Origin::Own };
            let prefix = in_goroot.as_ref().unwrap_or(&main.file.module);
            self.tree(&Tree { root: &main.dir, prefix, origin, ignores: &main.file.ignores }, glob);
        }
    }

    fn dependencies(&mut self, modules: &Modules, glob: &Glob) {
        let origin = Origin::Dependency;
        if let Some(vendor) = &modules.vendor {
            let visits =
                self.walk(&vendor.dir, false, |path| glob.may_match_under(path)).into_iter();
            let visits =
                visits.filter(|at| glob.matches(&at.relative) && vendor.admits(&at.relative));
            let found = visits.map(|at| Location::new(at.relative, at.dir, origin));
            match vendor.require_current() {
                Ok(()) => self.found.extend(found),
                Err(why) => self.failures.extend((found.count() > 0).then_some(why)),
            }
        }
        for dependency in modules.dependency_roots(|path| glob.may_match_under(path)) {
            match dependency {
                Ok((prefix, root)) => {
                    let file =
                        ModFile::read_leniently(&root.join("go.mod"), self.finder.folders.fs())
                            .unwrap_or_default();
                    self.tree(&Tree { root, prefix, origin, ignores: &file.ignores }, glob);
                }
                Err(why) => self.failures.push(why),
            }
        }
    }

    fn tree(&mut self, tree: &Tree<'_>, glob: &Glob) {
        let enter = |rest: &str| {
            !rest.split('/').rev().skip(1).any(|name| name == "vendor")
                && !tree.ignores.cover(rest)
                && glob.may_match_under(&join_path(tree.prefix, rest))
        };
        for Visit { dir, relative, .. } in self.walk(tree.root, true, enter) {
            let path = join_path(tree.prefix, &relative);
            if glob.matches(&path) {
                self.keep(Location::new(path, dir, tree.origin));
            }
        }
    }

    fn tools(&mut self, modules: &Modules) {
        for path in modules.mains.files().flat_map(|file| &file.tools) {
            self.attempt(self.finder.import(path, None));
        }
    }

    fn folders(&mut self, written: &Path, below: Option<&Glob>) -> Result<(), NotFound> {
        let finder = self.finder;
        let base = finder.real_folder(written);
        let Some(glob) = below else {
            if finder.folders.fs().is_file(&base) {
                return Err(NotFound::File);
            }
            finder.folders.require_package(&base)?;
            self.found.push(finder.locate(&base)?);
            return Ok(());
        };
        finder.folders.list(&base).map_err(|kind| NotFound::listing(&base, kind))?;
        if written.file_name().is_some_and(is_skipped) {
            return Err(NotFound::NoMatch);
        }
        let Mode::Modules(modules) = &finder.mode else {
            self.under(&base, "", glob, None);
            return Ok(());
        };
        match finder.locate(&base) {
            Ok(_) => self.under(&base, "", glob, Some(modules)),
            // The root of a workspace need not be in a module itself.
            Err(why) => {
                let as_written = clean_join(&finder.shell_dir, written);
                let inside = modules.mains.modules.iter().filter_map(|main| {
                    let through_links = || relative_path(&as_written, &main.file.dir);
                    Some((&main.dir, relative_path(&base, &main.dir).or_else(through_links)?))
                });
                let inside: Vec<_> = inside.collect();
                inside.first().ok_or(why)?;
                inside
                    .iter()
                    .for_each(|(dir, prefix)| self.under(dir, prefix, glob, Some(modules)));
            }
        }
        Ok(())
    }

    /// The packages under `root` that fit, where `prefix` leads from the pattern's folder to `root`.
    fn under(&mut self, root: &Path, prefix: &str, glob: &Glob, modules: Option<&Modules>) {
        let main = modules.and_then(|modules| modules.main_around(root));
        let ignores =
            main.and_then(|main| Some((&main.file.ignores, relative_path(&main.dir, root)?)));
        let ignored = |rest: &str| {
            ignores.as_ref().is_some_and(|(all, above)| all.cover(&join_path(above, rest)))
        };
        let enter = |rest: &str| !ignored(rest) && glob.may_match_under(&join_path(prefix, rest));
        for visit in self.walk(root, modules.is_some(), enter) {
            if !ignored(&visit.relative) && glob.matches(&join_path(prefix, &visit.relative)) {
                self.attempt(self.finder.locate(&visit.dir));
            }
        }
    }

    /// The folders with Go files that a walk comes to.
    fn walk(&mut self, root: &Path, one_module: bool, enter: impl Fn(&str) -> bool) -> Vec<Visit> {
        let folders = &self.finder.folders;
        let is_in_package =
            |it: &str| root.join(it).parent().is_some_and(|it| folders.has_package(it));
        let enter = |it: &str| enter(it) && !(self.outermost && is_in_package(it));
        let mut visits = folders.walk(root, one_module, enter);
        visits.retain(|visit| match &visit.listing {
            Ok(listing) => !(listing.go_files.is_empty() || one_module && visit.is_nested_module()),
            Err(ErrorKind::NotFound) => false,
            Err(kind) => {
                self.failures.push(NotFound::Unreadable(visit.dir.clone(), *kind));
                false
            }
        });
        visits
    }

    fn attempt(&mut self, found: Result<Location, NotFound>) {
        match found {
            Ok(location) => self.keep(location),
            Err(why) => self.failures.push(why),
        }
    }

    /// Keeps a package, unless it is one that wildcards never match.
    fn keep(&mut self, location: Location) {
        let hidden = match location.path.as_str() {
            "" | "builtin" => true,
            "runtime/cgo" => !self.finder.cgo,
            _ => false,
        };
        if !(hidden && location.origin == Origin::Standard) {
            self.found.push(location);
        }
    }
}
