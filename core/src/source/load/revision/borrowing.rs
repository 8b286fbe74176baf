//! What a revision borrows from the working tree: files that git has no record of, and that a
//! build needs all the same, such as generated code, a `vendor` folder or a private `go.work`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::difference::Difference;
use super::view::RevisionView;
use crate::source::fs::{FileSystem, Replacement};
use crate::source::load::folders::{Folders, is_go_file};
use crate::source::load::mod_file::ModFile;
use crate::source::syntax::{Keep, parse_file};

/// Which files a revision borrows. Those that git ignores it always does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Borrowing {
    /// Files that git merely does not track, most of which are just new.
    pub untracked: BTreeSet<PathBuf>,
    /// Files to leave out after all.
    pub except: BTreeSet<PathBuf>,
}

type Replaced = HashMap<PathBuf, Replacement>;

impl Difference {
    /// The choices of untracked files to try: none, those that a tool wrote, and all.
    pub fn borrowings(&self, fs: &dyn FileSystem) -> impl Iterator<Item = Borrowing> {
        let is_by_tool = |path: &&PathBuf| {
            path.ends_with("go.work")
                || path.strip_prefix(&self.root).is_ok_and(|it| it.iter().any(|it| it == "vendor"))
                || path.file_name().is_some_and(is_go_file)
                    && fs.read(path).is_ok_and(|text| parse_file(&text, Keep::Nothing).generated)
        };
        let mut last = None;
        let choices = (0..3).map(move |choice| match choice {
            0 => BTreeSet::new(),
            1 => self.untracked.iter().filter(is_by_tool).cloned().collect(),
            _ => self.untracked.iter().cloned().collect(),
        });
        let choices = choices.filter(move |it| last.replace(it.len()) != Some(it.len()));
        choices.map(|untracked| Borrowing { untracked, except: BTreeSet::new() })
    }

    /// The revision in place of the working tree of `disk`, and `disk` everywhere else.
    pub fn view(&self, borrowing: &Borrowing, disk: &Arc<dyn FileSystem>) -> Arc<dyn FileSystem> {
        let view = |replaced: &Replaced| {
            RevisionView::new(disk.clone(), self.root.clone(), replaced.clone(), self.links.clone())
        };
        let mut replaced = self.replaced.clone();
        let hidden = self.untracked.iter().filter(|it| !borrowing.untracked.contains(*it));
        replaced.extend(hidden.map(|it| (it.clone(), Replacement::Nothing)));
        self.move_with_their_packages(&mut replaced, disk);
        replaced.extend(borrowing.except.iter().map(|it| (it.clone(), Replacement::Nothing)));

        let revision = view(&replaced);
        let unfit = self.unfit_vendor_folders(&replaced, &revision, &**disk);
        let trimmed = self.trimmed_workspaces(&revision);
        if unfit.is_empty() && trimmed.is_empty() {
            return Arc::new(revision);
        }
        replaced.retain(|path, _| !unfit.iter().any(|dir| path.starts_with(dir)));
        replaced.extend(unfit.into_iter().map(|dir| (dir, Replacement::Nothing)).chain(trimmed));
        Arc::new(view(&replaced))
    }

    /// Puts the borrowed files of a package that has moved where the revision has that package.
    fn move_with_their_packages(&self, replaced: &mut Replaced, disk: &Arc<dyn FileSystem>) {
        let folders = Folders::new(disk.clone());
        for (before, after) in self.moved_folders() {
            for name in &folders.list(after).unwrap_or_default().go_files {
                let (old, new) = (before.join(name), after.join(name));
                if !replaced.contains_key(&new) {
                    if !self.tree.contains(&old) && !disk.is_file(&old) {
                        replaced.insert(old, Replacement::File(new.clone()));
                    }
                    replaced.insert(new, Replacement::Nothing);
                }
            }
        }
    }

    /// The `vendor` folders that the revision lacks, and that are new or were made for other
    /// requirements. Without them, dependencies come from the module cache.
    fn unfit_vendor_folders(
        &self,
        replaced: &Replaced,
        revision: &dyn FileSystem,
        disk: &dyn FileSystem,
    ) -> Vec<PathBuf> {
        let requirements = |path: &Path, fs: &dyn FileSystem| {
            let ModFile { requires, replaces, .. } = ModFile::read_leniently(path, fs)?;
            Some((
                requires,
                Vec::from_iter(replaces.into_iter().map(|it| (it.path, it.version, it.with))),
            ))
        };
        let unfit = replaced.keys().filter_map(|path| {
            if path.ends_with("vendor/modules.txt") {
                return path.parent().map(PathBuf::from);
            }
            let is_manifest = path.ends_with("go.mod") || path.ends_with("go.work");
            let differs = is_manifest && requirements(path, revision) != requirements(path, disk);
            differs.then(|| path.with_file_name("vendor"))
        });
        unfit
            .filter(|dir| disk.is_dir(dir) && !self.tree.iter().any(|it| it.starts_with(dir)))
            .collect()
    }

    /// Each borrowed `go.work` that lists modules which the revision lacks, without their lines.
    fn trimmed_workspaces(&self, revision: &dyn FileSystem) -> Replaced {
        let new_modules = self.changes.iter().filter_map(|it| it.after.as_ref());
        let new_modules = new_modules.filter(|it| it.ends_with("go.mod") && !revision.is_file(it));
        let above: BTreeSet<_> = new_modules.flat_map(|it| it.ancestors().skip(1)).collect();
        let trimmed = |path: PathBuf| {
            let uses = ModFile::read_leniently(&path, revision)?.uses;
            let is_kept = |line| {
                uses.iter().all(|(at, dir)| *at != line || revision.is_file(&dir.join("go.mod")))
            };
            let text = revision.read(&path).ok()?;
            let lines = (1..).zip(text.split_inclusive(|&byte| byte == b'\n'));
            let lines =
                lines.flat_map(|(line, text)| if is_kept(line) { text } else { &b"\n"[..] });
            Some((path, Replacement::Text(lines.copied().collect(), None)))
        };
        let workspaces = above.into_iter().map(|dir| dir.join("go.work"));
        workspaces.filter(|it| !self.tree.contains(it)).filter_map(trimmed).collect()
    }
}
