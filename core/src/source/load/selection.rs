//! Minimal version selection: of each module, the latest version that anything requires.
//!
//! The graph is pruned as Go prunes it. What a module from Go 1.17 or later requires counts, but
//! those modules' own files are not read; under an older module, every file is.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::error::NotFound;
use super::main_modules::MainModules;
use super::mod_file::ModFile;
use super::module_cache::ModuleCache;
use super::version::Module;
use crate::source::fs::FileSystem;

/// The versions that a build uses.
#[derive(Debug, Default)]
pub(super) struct Selection {
    /// By module path, without the main modules.
    pub selected: HashMap<String, Module>,
    /// Modules of the graph whose `go.mod` is missing.
    pub unread: Vec<Module>,
    /// Why Go refuses the graph, if it does.
    pub refusal: Option<NotFound>,
}

/// Reads what modules require.
#[derive(Clone, Copy)]
pub(super) struct Selector<'a> {
    pub mains: &'a MainModules,
    pub cache: &'a ModuleCache,
    pub fs: &'a dyn FileSystem,
}

/// The part of a `go.mod` that shapes the graph.
#[derive(Default)]
struct Requirements {
    /// Without excluded versions.
    modules: Vec<Module>,
    pruned: bool,
}

impl Selector<'_> {
    /// The versions that the main modules name themselves.
    pub fn required(self) -> Selection {
        let mut graph = Graph::new(self);
        for main in &self.mains.modules {
            self.requirements_in(&main.file).modules.iter().for_each(|it| graph.require(it));
        }
        graph.selection
    }

    /// The versions that the whole graph selects.
    pub fn select(self) -> Selection {
        let mut graph = Graph::new(self);
        let mains = self.mains.modules.iter().map(|main| self.requirements_in(&main.file));
        let mains: Vec<_> = mains.map(Rc::new).collect();
        mains.iter().for_each(|main| graph.add_main(main));
        if self.mains.work.is_some() {
            graph.add_raised_in_workspace(mains);
        } else {
            mains.iter().for_each(|main| graph.add_raised_roots(main));
        }
        graph.selection
    }

    /// What `module` requires, or `None` if its `go.mod` is missing.
    fn requirements(self, module: &Module) -> Result<Option<Requirements>, NotFound> {
        let file = self.cache.mod_file(&self.mains.source_of(module)?, self.fs);
        let found = file.map(|file| self.requirements_in(&file));
        // Modules of a workspace often require each other at versions that were never published.
        Ok(found.or_else(|| self.mains.is_main(&module.path).then(Requirements::default)))
    }

    fn requirements_in(self, file: &ModFile) -> Requirements {
        let modules = file.requires.iter().filter(|module| !self.mains.excludes(module));
        Requirements { modules: modules.cloned().collect(), pruned: file.is_pruned() }
    }
}

struct Graph<'a> {
    selector: Selector<'a>,
    /// Each module that was read. One whose file is missing requires nothing.
    read: HashMap<Module, Rc<Requirements>>,
    /// The modules under which everything was read.
    unpruned: HashSet<Module>,
    selection: Selection,
}

impl<'a> Graph<'a> {
    fn new(selector: Selector<'a>) -> Graph<'a> {
        let (read, unpruned, selection) = Default::default();
        Graph { selector, read, unpruned, selection }
    }

    /// Adds what a main module requires, and what that requires in turn.
    fn add_main(&mut self, main: &Requirements) {
        for module in &main.modules {
            self.require(module);
            self.add_root(module, main.pruned);
        }
    }

    fn add_root(&mut self, root: &Module, pruned: bool) {
        if self.read(root).pruned && pruned {
            return;
        }
        let mut pending = vec![root.clone()];
        while let Some(module) = pending.pop() {
            if self.unpruned.insert(module.clone()) {
                pending.extend_from_slice(&self.read(&module).modules);
            }
        }
    }

    /// Tidying would write the selected version of each root into `go.mod`, which can raise more.
    fn add_raised_roots(&mut self, main: &Requirements) {
        loop {
            let selected =
                main.modules.iter().filter_map(|it| self.selection.selected.get(&it.path));
            let new: Vec<_> = selected.filter(|it| !self.read.contains_key(it)).cloned().collect();
            if new.is_empty() {
                return;
            }
            new.iter().for_each(|module| self.add_root(module, main.pruned));
        }
    }

    /// A `go.mod` that was tidied on its own does not list what the later version of one of its
    /// requirements needs. So Go treats that version like a main module, round after round.
    fn add_raised_in_workspace(&mut self, mains: Vec<Rc<Requirements>>) {
        let mut raised_paths: HashSet<String> = HashSet::default();
        let mut added: HashMap<Module, Rc<Requirements>> = HashMap::default();
        loop {
            let selected = &self.selection.selected;
            let raised = || raised_paths.iter().map(|path| &selected[path]);
            let leading = mains.iter().chain(raised().filter_map(|module| added.get(module)));
            let later = leading.flat_map(|it| &it.modules).filter_map(|required| {
                selected.get(&required.path).filter(|it| it.is_later_than(required))
            });
            let mut new: Vec<Module> =
                raised().chain(later).filter(|it| !added.contains_key(it)).cloned().collect();
            if new.is_empty() {
                return;
            }
            new.sort_unstable();
            for module in new {
                let requirements = self.read(&module);
                self.add_main(&requirements);
                raised_paths.insert(module.path.clone());
                added.insert(module, requirements);
            }
        }
    }

    fn require(&mut self, module: &Module) {
        let selected = &mut self.selection.selected;
        if selected.get(&module.path).is_none_or(|known| module.is_later_than(known))
            && !self.selector.mains.is_main(&module.path)
        {
            selected.insert(module.path.clone(), module.clone());
        }
    }

    /// Reads a module's file once, and counts what it requires.
    fn read(&mut self, module: &Module) -> Rc<Requirements> {
        if let Some(known) = self.read.get(module) {
            return known.clone();
        }
        let found = self.selector.requirements(module).unwrap_or_else(|why| {
            self.selection.refusal.get_or_insert(why);
            Some(Requirements::default())
        });
        self.selection.unread.extend(found.is_none().then(|| module.clone()));
        let requirements = Rc::new(found.unwrap_or_default());
        requirements.modules.iter().for_each(|required| self.require(required));
        self.read.insert(module.clone(), requirements.clone());
        requirements
    }
}
