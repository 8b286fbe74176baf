//! The modules that the main ones depend on: which provides a package, and from which folder.
//!
//! A `go.mod` from Go 1.17 or later names every module that a build needs. Go takes it at its word
//! and fetches no other `go.mod`, until a package is not found, or comes from a module that wants
//! later versions. Only then, in a workspace, or for an older `go.mod`, does the whole graph count.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::error::NotFound;
use super::folders::Folders;
use super::main_modules::in_nested_module;
use super::mod_file::Source;
use super::paths::{prefixes, subfolder};
use super::selection::{Selection, Selector};
use super::version::Module;

/// Each method takes the same [`Selector`].
#[derive(Debug)]
pub(super) struct Dependencies {
    /// What the one main module requires, if its `go.mod` is pruned.
    required: Option<BuildList>,
    /// Worked out when `required` first has no answer.
    graph: OnceLock<BuildList>,
    /// Whether Go would have loaded the graph for the packages found so far.
    graph_needed: AtomicBool,
    /// Whether the graph's versions have taken the place of those in `required`.
    tidied: AtomicBool,
}

#[derive(Debug)]
struct BuildList {
    by_path: BTreeMap<String, Dependency>,
    unread: Vec<Module>,
}

/// A module at its selected version.
#[derive(Debug)]
pub(super) struct Dependency {
    pub module: Module,
    source: Result<Source, NotFound>,
    root: OnceLock<Result<PathBuf, NotFound>>,
    /// Whether it wants no later version of a module than the main one requires.
    agrees: OnceLock<bool>,
}

impl Dependencies {
    pub fn new(selector: Selector<'_>) -> Dependencies {
        let mains = selector.mains;
        let lazy = mains.work.is_none() && mains.files().all(|file| file.is_pruned());
        let required = lazy.then(|| BuildList::new(selector.required(), selector));
        let (graph, graph_needed, tidied) = Default::default();
        Dependencies { required, graph, graph_needed, tidied }
    }

    /// The module that has the package `path`, and its folder there.
    pub fn find(
        &self,
        path: &str,
        selector: Selector<'_>,
        folders: &Folders,
    ) -> Result<(&Dependency, PathBuf), NotFound> {
        // One module's path may lie inside another's, so each prefix of `path` is a candidate.
        let prefixes = prefixes(path);
        if let Some(required) = &self.required {
            let list = if self.tidied.load(Relaxed) { self.graph(selector) } else { required };
            let roots = prefixes.clone().filter(|&prefix| required.by_path.contains_key(prefix));
            if let Some((dependency, dir)) = list.provider(path, roots, selector, folders)? {
                if !dependency.agrees_with(required, selector) {
                    self.graph_needed.store(true, Relaxed);
                }
                return Ok((dependency, dir));
            }
        }
        let found = self.graph(selector).provider(path, prefixes, selector, folders).transpose();
        // A path that no module has may be a guess at what a short name means.
        let found = found.ok_or_else(|| NotFound::NotRequired(path.into()))?;
        self.graph_needed.store(true, Relaxed);
        found
    }

    /// The modules that a build takes packages from, unless that depends on which it imports.
    pub fn settled(&self, selector: Selector<'_>) -> Option<impl Iterator<Item = &Dependency>> {
        let list = self.required.as_ref().unwrap_or_else(|| self.graph(selector));
        let agrees = |it: &Dependency| self.required.is_none() || it.agrees_with(list, selector);
        list.by_path.values().all(agrees).then(|| list.by_path.values())
    }

    /// Whether a `go.mod` that should name all that is needed has turned out not to.
    pub fn is_untidy(&self) -> bool {
        self.required.is_some() && self.graph_needed.load(Relaxed)
    }

    /// The first answer that `test` gives for a dependency.
    pub fn find_map<T>(
        &self,
        selector: Selector<'_>,
        test: impl Fn(&Dependency) -> Option<T>,
    ) -> Option<T> {
        let required = self.required.iter().filter(|_| !self.tidied.load(Relaxed));
        required.flat_map(|list| list.by_path.values()).find_map(&test).or_else(|| {
            self.matching(selector, |it| test(it).is_some()).into_iter().find_map(&test)
        })
    }

    /// The dependencies of the whole graph that pass `test`, in order of path.
    pub fn matching(
        &self,
        selector: Selector<'_>,
        test: impl Fn(&Dependency) -> bool,
    ) -> Vec<&Dependency> {
        let found: Vec<_> = self.graph(selector).by_path.values().filter(|it| test(it)).collect();
        self.graph_needed.fetch_or(!found.is_empty(), Relaxed);
        found
    }

    /// Goes over to the versions that tidying would select, if Go would by now have found that
    /// they are not those of `go.mod`. Says whether it did.
    pub fn tidy(&self, selector: Selector<'_>) -> bool {
        let is_raised = |required: &Dependency| {
            let selected = self.graph(selector).by_path.get(&required.module.path);
            selected.is_some_and(|selected| selected.module != required.module)
        };
        self.graph_needed.load(Relaxed)
            && self.required.iter().flat_map(|list| list.by_path.values()).any(is_raised)
            && !self.tidied.swap(true, Relaxed)
    }

    /// A module whose `go.mod` Go would need, and which is missing.
    pub fn unread(&self, selector: Selector<'_>) -> Option<&Module> {
        self.graph_needed.load(Relaxed).then(|| self.graph(selector).unread.first())?
    }

    fn graph(&self, selector: Selector<'_>) -> &BuildList {
        self.graph.get_or_init(|| BuildList::new(selector.select(), selector))
    }
}

impl BuildList {
    fn new(
        Selection { selected, unread, refusal }: Selection,
        selector: Selector<'_>,
    ) -> BuildList {
        let by_path = selected.into_iter().map(|(path, module)| {
            let source = refusal.clone().map_or_else(|| selector.mains.source_of(&module), Err);
            (path, Dependency { module, source, root: OnceLock::new(), agrees: OnceLock::new() })
        });
        BuildList { by_path: by_path.collect(), unread }
    }

    /// Which of the modules `candidates` has the package `path`, and in which folder.
    fn provider<'a>(
        &self,
        path: &str,
        candidates: impl Iterator<Item = &'a str>,
        selector: Selector<'_>,
        folders: &Folders,
    ) -> Result<Option<(&Dependency, PathBuf)>, NotFound> {
        let (mut found, mut absent): (Option<(&Dependency, PathBuf)>, _) = (None, None);
        for dependency in candidates.filter_map(|module| self.by_path.get(module)) {
            let root = match dependency.root(selector) {
                Ok(root) => root,
                Err(why) => {
                    absent = absent.or(Some(why));
                    continue;
                }
            };
            let dir = subfolder(root, path[dependency.module.path.len()..].trim_start_matches('/'));
            let local = matches!(dependency.source, Ok(Source::Folder(_)));
            if folders.has_package(&dir)
                && !(local && in_nested_module(root, &dir, folders))
                && let Some((first, _)) = found.replace((dependency, dir))
            {
                let [first, second] = [first, dependency].map(|it| it.module.to_string());
                return Err(NotFound::Ambiguous(first, second));
            }
        }
        absent.filter(|_| found.is_none()).map_or(Ok(found), Err)
    }
}

impl Dependency {
    /// The folder of the module, free of links.
    pub fn root(&self, selector: Selector<'_>) -> Result<&Path, NotFound> {
        let root = self.root.get_or_init(|| {
            let source = self.source.as_ref().map_err(Clone::clone)?;
            selector.cache.folder(source, selector.fs).ok_or_else(|| match source {
                Source::Folder(dir) => {
                    NotFound::NoReplacement(self.module.path.clone(), dir.clone())
                }
                Source::Cache(module) => NotFound::NotDownloaded(module.to_string()),
            })
        });
        root.as_deref().map_err(Clone::clone)
    }

    /// Where its files come from, in a form that two main modules can compare.
    pub fn real_source(&self, selector: Selector<'_>) -> Option<Source> {
        match self.source.as_ref().ok()? {
            Source::Folder(dir) => Some(Source::Folder(self.root(selector).unwrap_or(dir).into())),
            cached => Some(cached.clone()),
        }
    }

    fn agrees_with(&self, required: &BuildList, selector: Selector<'_>) -> bool {
        *self.agrees.get_or_init(|| {
            let file = self.source.iter().find_map(|it| selector.cache.mod_file(it, selector.fs));
            !file.iter().flat_map(|file| &file.requires).any(|module| {
                let known = required.by_path.get(&module.path);
                known.is_some_and(|it| module.is_later_than(&it.module))
                    && !selector.mains.excludes(module)
            })
        })
    }
}
