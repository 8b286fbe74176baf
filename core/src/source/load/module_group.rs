//! Modules that select the same versions, and so are read in one build.
//!
//! Modules join a group by their `go.mod` files. Once the group has been read, each import that a
//! member's packages lead to is held against what that member alone would find, and a member that
//! would find anything else must leave. So grouping changes the cost of a load, and no answer.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::error::NotFound;
use super::folders::Folders;
use super::location::Location;
use super::main_modules::in_nested_module;
use super::mod_file::Source;
use super::modules::Modules;
use super::paths::{prefixes, strip_path, subfolder};
use crate::source::input::SourceImport;
use crate::types::{Origin, PackageId};

#[derive(Debug, Default)]
pub(super) struct ModuleGroup {
    /// Each has one main module.
    pub members: Vec<Modules>,
    by_folder: HashMap<PathBuf, usize>,
    /// By module path.
    selected: HashMap<String, Selected>,
}

/// A module that some members have in their builds.
#[derive(Debug)]
struct Selected {
    source: Source,
    /// Those members, in order.
    by: Vec<usize>,
}

/// What was read of a folder, in all builds.
pub(super) struct ReadFolder<'a> {
    pub location: &'a Location,
    pub imports: Vec<&'a SourceImport>,
}

/// Sorts modules into groups. Those that can share with none, or that `is_apart`, are given back.
pub(super) fn group(
    mut all: Vec<Modules>,
    is_apart: impl Fn(&Path) -> bool,
    folders: &Folders,
) -> (Vec<ModuleGroup>, Vec<Modules>) {
    // A module then comes after those whose paths enclose its own.
    all.sort_by_cached_key(|it| it.mains.modules.first().map(|main| main.file.module.clone()));
    let (mut groups, mut alone) = (Vec::<ModuleGroup>::new(), Vec::new());
    for modules in all {
        let may_share = !modules.mains.modules.iter().any(|main| is_apart(&main.dir));
        let Some(sources) = may_share.then(|| modules.sources()).flatten() else {
            alone.push(modules);
            continue;
        };
        let fitting = groups.iter().position(|it| it.admits(&modules, &sources, folders));
        let index = fitting.unwrap_or_else(|| {
            groups.push(ModuleGroup::default());
            groups.len() - 1
        });
        groups[index].add(modules, sources);
    }
    alone.extend(groups.extract_if(.., |it| it.members.len() == 1).flat_map(|it| it.members));
    (groups, alone)
}

impl ModuleGroup {
    fn admits(&self, new: &Modules, sources: &[(String, Source)], folders: &Folders) -> bool {
        let agrees = |(path, source): &(String, Source)| {
            self.selected.get(path).is_none_or(|it| it.source == *source)
        };
        let path = &new.mains.modules[0].file.module;
        let claims_its_packages = |outer: &str| match self.selected.get(outer).map(|it| &it.source)
        {
            Some(Source::Folder(root)) => {
                let dir = subfolder(root, strip_path(path, outer).unwrap_or_default());
                folders.list(&dir).is_ok() && !in_nested_module(root, &dir, folders)
            }
            _ => false,
        };
        sources.iter().all(agrees) && !prefixes(path).skip(1).any(claims_its_packages)
    }

    fn add(&mut self, new: Modules, sources: Vec<(String, Source)>) {
        let index = self.members.len();
        for (path, source) in sources {
            self.selected.entry(path).or_insert(Selected { source, by: Vec::new() }).by.push(index);
        }
        self.by_folder.insert(new.mains.modules[0].dir.clone(), index);
        self.members.push(new);
    }

    /// The member whose module has the package at `location`.
    fn owner(&self, location: &Location, folders: &Folders) -> Option<usize> {
        let dir = (location.origin == Origin::Own).then_some(&location.dir)?;
        self.by_folder.get(folders.module_around(dir)?).copied()
    }

    /// The modules whose paths let them have the package `path`, the innermost first.
    fn candidates<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Selected> {
        prefixes(path).filter_map(|prefix| self.selected.get(prefix))
    }

    pub fn import(
        &self,
        path: &str,
        from: Option<&Location>,
        folders: &Folders,
    ) -> Result<Location, NotFound> {
        let ask = |member: usize| self.members[member].import(path, folders);
        if let Some(owner) = from.and_then(|from| self.owner(from, folders)) {
            return ask(owner);
        }
        let mut answers = self.candidates(path).map(|it| ask(it.by[0]));
        let first = answers.next().unwrap_or_else(|| Err(NotFound::NotRequired(path.into())));
        first.or_else(|why| answers.find_map(Result::ok).ok_or(why))
    }

    /// The folders of the members for which some import in `read` leads elsewhere than it did.
    pub fn misfits(
        &self,
        read: &HashMap<PackageId, ReadFolder<'_>>,
        folders: &Folders,
    ) -> Vec<PathBuf> {
        let mut own = vec![Vec::new(); self.members.len()];
        for (&id, folder) in read {
            self.owner(folder.location, folders).into_iter().for_each(|it| own[it].push(id));
        }
        let candidates =
            read.iter().map(|(&id, it)| (id, self.candidates(&it.location.path).collect()));
        let mut check =
            Check { read, folders, candidates: candidates.collect(), proven: HashSet::default() };
        let members = self.members.iter().zip(own).enumerate();
        let misfits = members.filter(|(index, (member, own))| !check.fits(member, *index, own));
        misfits.map(|(_, (member, _))| member.mains.modules[0].dir.clone()).collect()
    }
}

struct Check<'a> {
    /// Without the standard library, which is the same for all.
    read: &'a HashMap<PackageId, ReadFolder<'a>>,
    folders: &'a Folders,
    candidates: HashMap<PackageId, Vec<&'a Selected>>,
    /// Packages that are where the group has them for any member that selects just those of their
    /// candidates whose bits are set.
    proven: HashSet<(PackageId, u64)>,
}

impl Check<'_> {
    fn fits(&mut self, member: &Modules, index: usize, own: &[PackageId]) -> bool {
        let (read, mut seen) = (self.read, HashSet::from_iter(own.iter().copied()));
        let mut pending: Vec<_> = own.iter().map(|&id| (id, true)).collect();
        while let Some((id, with_tests)) = pending.pop() {
            for import in read[&id].imports.iter().filter(|it| with_tests || !it.only_in_tests) {
                match import.target {
                    Ok(target) if read.contains_key(&target) && seen.insert(target) => {
                        if !self.finds(member, index, target) {
                            return false;
                        }
                        pending.push((target, false));
                    }
                    Err(_) if member.import(&import.written, self.folders).is_ok() => return false,
                    _ => {}
                }
            }
        }
        !member.is_untidy()
    }

    fn finds(&mut self, member: &Modules, index: usize, id: PackageId) -> bool {
        let (location, candidates) = (self.read[&id].location, &self.candidates[&id]);
        let is_selected = |it: &Selected| u64::from(it.by.binary_search(&index).is_ok());
        let key = (id, candidates.iter().fold(0, |bits, it| bits << 1 | is_selected(it)));
        if candidates.len() <= u64::BITS as usize && self.proven.contains(&key) {
            return true;
        }
        let found = member.import(&location.path, self.folders);
        let is_same = found.is_ok_and(|it| it.dir == location.dir) && !member.is_untidy();
        self.proven.extend(is_same.then_some(key));
        is_same
    }
}
