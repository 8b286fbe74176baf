//! Minimal version selection: of each module, the latest version that anything requires.
//!
//! The graph is pruned as Go prunes it. What a module from Go 1.17 or later requires counts, but
//! those modules' own files are not read; under an older module, every file is.

use foldhash::{HashMap, HashSet};

use super::main_modules::MainModules;
use super::mod_file::{ModFile, Source};
use super::module_cache::ModuleCache;
use super::version::Module;
use crate::source::fs::FileSystem;

/// The versions that a build uses.
#[derive(Debug, Default)]
pub(super) struct Selection {
    /// By module path, without the main modules.
    pub selected: HashMap<String, Module>,
    /// Modules whose `go.mod` is missing although it could change the selection.
    pub unread: Vec<Module>,
}

pub(super) fn select(mains: &MainModules, cache: &ModuleCache, fs: &dyn FileSystem) -> Selection {
    let (visited, selection) = Default::default();
    let mut graph = Graph { mains, cache, fs, visited, selection };
    let mut roots = Vec::new();
    for main in &mains.modules {
        let required = main.file.requires.iter().filter(|module| !mains.excludes(module));
        roots.extend(required.map(|module| (module.clone(), main.file.is_pruned())));
    }
    // A root that something upgrades is a root at its new version too.
    while !roots.is_empty() {
        roots.iter().for_each(|(root, pruned)| graph.visit(root.clone(), *pruned));
        roots = graph.upgraded_roots();
    }
    let mut selection = graph.selection;
    selection.selected.retain(|path, _| !mains.is_main(path));
    selection
}

struct Graph<'a> {
    mains: &'a MainModules,
    cache: &'a ModuleCache,
    fs: &'a dyn FileSystem,
    /// Each module that was read, and whether its requirements were pruned.
    visited: HashSet<(Module, bool)>,
    selection: Selection,
}

impl Graph<'_> {
    fn visit(&mut self, root: Module, pruned: bool) {
        self.require(&root);
        let mut pending = vec![(root, pruned)];
        while let Some((module, pruned)) = pending.pop() {
            if !self.visited.insert((module.clone(), pruned)) {
                continue;
            }
            let Some(file) = self.read(&module) else {
                // A tidy, pruned go.mod has the last word on versions, unless there are several.
                if !pruned || self.mains.modules.len() > 1 {
                    self.selection.unread.push(module);
                }
                continue;
            };
            let descend = !(pruned && file.is_pruned());
            for required in file.requires.into_iter().filter(|m| !self.mains.excludes(m)) {
                self.require(&required);
                if descend {
                    pending.push((required, false));
                }
            }
        }
    }

    fn require(&mut self, module: &Module) {
        let selected = &mut self.selection.selected;
        if selected.get(&module.path).is_none_or(|known| module.is_later_than(known)) {
            selected.insert(module.path.clone(), module.clone());
        }
    }

    fn read(&self, module: &Module) -> Option<ModFile> {
        let file = ModFile::read_leniently(
            &match self.mains.source_of(module) {
                Source::Folder(dir) => dir.join("go.mod"),
                Source::Cache(actual) => self.cache.mod_file(&actual),
            },
            self.fs,
        );
        // Modules of a workspace often require each other at versions that were never published.
        file.or_else(|| self.mains.is_main(&module.path).then(ModFile::default))
    }

    fn upgraded_roots(&self) -> Vec<(Module, bool)> {
        let required = self.mains.files().flat_map(|file| &file.requires);
        let selected = required.filter_map(|module| self.selection.selected.get(&module.path));
        let unvisited = selected.filter(|&module| {
            [true, false].iter().all(|&pruned| !self.visited.contains(&(module.clone(), pruned)))
        });
        unvisited.map(|module| (module.clone(), true)).collect()
    }
}
