//! How a revision differs from the working tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::error::RevisionError;
use super::git::{Git, fields};
use crate::source::fs::{FileStamp, FileSystem, Replacement};
use crate::source::load::config::Config;
use crate::source::load::folders::is_go_file;

const SYMLINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

/// A file that differs between a revision and the working tree. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileChange {
    /// Where the revision has it; `None` if it is new.
    pub before: Option<PathBuf>,
    /// Where the working tree has it; `None` if it was deleted.
    pub after: Option<PathBuf>,
}

/// Covers links, and the files that a load may read.
#[derive(Debug, Default)]
pub(crate) struct Difference {
    /// The id of the revision's commit.
    pub commit: String,
    /// The root of the checkout, free of links.
    pub(super) root: PathBuf,
    /// What makes the tracked files those of the revision.
    pub(super) replaced: HashMap<PathBuf, Replacement>,
    /// Each link of the revision, with its target as written.
    pub(super) links: HashMap<PathBuf, PathBuf>,
    /// The files that git neither tracks nor ignores, and that the revision lacks.
    pub(super) untracked: Vec<PathBuf>,
    /// The paths of all that the revision has.
    pub(super) tree: HashSet<PathBuf>,
    pub changes: Vec<FileChange>,
}

/// Whether a load may read a file of this name.
fn is_source(path: &Path) -> bool {
    path.file_name().is_some_and(|it| is_go_file(it) || it == "modules.txt" || it == ".gitignore")
        || path.extension().is_some_and(|it| it == "mod" || it == "work")
}

/// An entry of a revision's tree.
struct Entry<'a> {
    path: PathBuf,
    mode: &'a str,
    id: &'a str,
}

impl Difference {
    /// Of the revision `name` in the checkout around the working folder, which `fs` shows.
    pub fn read(
        name: &str,
        config: &Config,
        fs: &dyn FileSystem,
    ) -> Result<Difference, RevisionError> {
        let dir = config.folder(fs)?;
        let root = dir.ancestors().find(|it| fs.metadata(&it.join(".git")).is_ok());
        let root = root.ok_or_else(|| RevisionError::NoRepository(dir.clone()))?;
        let git = Git::new(config, root)?;
        if name.starts_with('-') {
            return Err(RevisionError::Unknown(name.into()));
        }
        let commit = git.commit(name)?;
        let mut difference =
            Difference { commit: commit.clone(), root: root.into(), ..Difference::default() };
        difference.add_checkout(&git, &commit, fs)?;
        difference.changes.sort_unstable();
        Ok(difference)
    }

    fn add_checkout(
        &mut self,
        git: &Git<'_>,
        commit: &str,
        fs: &dyn FileSystem,
    ) -> Result<(), RevisionError> {
        let tree = git.ask("ls-tree", &["-r", "-z", commit])?;
        let untracked = git.ask("ls-files", &["-z", "--others", "--exclude-standard"])?;
        let changes = git
            .ask("diff-index", &["--raw", "-z", "-M", "--ignore-submodules=none", commit, "--"])?;
        // Where git may not fetch a file that it needs, it fails in words that vary.
        let explain = |error| {
            let promisors = git.ask("config", &["--get-regexp", r"^remote\..*\.promisor$"]);
            let is_partial = promisors.and_then(|it| it.output()).is_ok();
            if is_partial { RevisionError::MissingFiles(commit.into()) } else { error }
        };
        let blobs = |entries: &[&Entry<'_>]| {
            let blobs =
                git.blobs(&Vec::from_iter(entries.iter().map(|it| it.id))).map_err(explain)?;
            blobs.ok_or_else(|| RevisionError::MissingFiles(commit.into()))
        };

        let tree = tree.output().map_err(explain)?;
        let entries = fields(&tree).filter_map(|line| {
            let (about, path) = line.split_once('\t')?;
            let (mode, id) = (about.split(' ').next()?, about.rsplit(' ').next()?);
            Some(Entry { path: git.dir.join(path), mode, id })
        });
        let entries: Vec<_> = entries.collect();
        self.tree.extend(entries.iter().map(|it| it.path.clone()));

        let links: Vec<_> = entries.iter().filter(|it| it.mode == SYMLINK_MODE).collect();
        for (link, target) in links.iter().zip(blobs(&links)?) {
            self.links.insert(link.path.clone(), String::from_utf8_lossy(&target).as_ref().into());
            self.replaced.insert(link.path.clone(), Replacement::Symlink);
        }
        let linked: HashSet<_> =
            self.links.values().filter_map(|it| Some(it.file_name()?.to_owned())).collect();
        let matters =
            |path: &Path| is_source(path) || path.file_name().is_some_and(|it| linked.contains(it));

        let mut changes = read_changes(&changes.output().map_err(explain)?, &git.dir);
        for path in changes.iter().filter_map(|it| it.after.as_ref()) {
            if !self.tree.contains(path) {
                self.replaced.insert(path.clone(), Replacement::Nothing);
            }
        }
        let changed: HashSet<_> = changes.iter().filter_map(|it| it.before.clone()).collect();
        let changed =
            entries.iter().filter(|it| it.mode != SYMLINK_MODE && changed.contains(&it.path));
        let (submodules, mut files): (Vec<_>, Vec<_>) =
            changed.partition(|it| it.mode == SUBMODULE_MODE);
        files.retain(|it| matters(&it.path));
        let mut same = HashSet::default();
        for (file, text) in files.iter().zip(blobs(&files)?) {
            // Git also names each file whose status alone has changed.
            if !fs.is_symlink(&file.path)
                && fs.read(&file.path).is_ok_and(|it| has_same_lines(&it, &text))
            {
                same.insert(&file.path);
            } else {
                let stamp = Some(FileStamp::from_id(file.id.as_bytes()));
                self.replaced.insert(file.path.clone(), Replacement::Text(text, stamp));
            }
        }
        changes.retain(|it| {
            it.before.iter().chain(&it.after).any(|path| is_source(path))
                && it.before.as_ref().is_none_or(|it| !same.contains(it))
        });

        let untracked = untracked.output()?;
        let untracked = fields(&untracked).filter(|it| !it.is_empty()).map(|it| git.dir.join(it));
        let untracked: Vec<_> =
            untracked.filter(|it| is_source(it) && !self.tree.contains(it)).collect();
        changes.extend(
            untracked.iter().map(|it| FileChange { before: None, after: Some(it.clone()) }),
        );
        self.untracked.extend(untracked);
        self.changes.append(&mut changes);

        for Entry { path, id, .. } in
            submodules.into_iter().filter(|it| fs.metadata(&it.path.join(".git")).is_ok())
        {
            let git = git.in_folder(path.clone());
            let lacking = |_| RevisionError::Submodule { path: path.clone(), commit: (*id).into() };
            self.add_checkout(&git, &git.commit(id).map_err(lacking)?, fs)?;
        }
        Ok(())
    }

    /// Whether some Go file has come, gone or moved.
    pub fn has_other_files(&self) -> bool {
        self.changes.iter().any(|it| it.before != it.after)
    }

    /// Whether `path` is in the checkout, and not in the revision or one of its submodules.
    pub fn lacks(&self, path: &Path) -> bool {
        path.starts_with(&self.root) && !path.ancestors().any(|it| self.tree.contains(it))
    }

    /// The folders from which git finds that files went to one that the revision has no package in.
    pub(super) fn moved_folders(&self) -> BTreeMap<&Path, &Path> {
        let moves = self.changes.iter().filter_map(|it| {
            let (before, after) = it.before.as_ref().zip(it.after.as_ref())?;
            before.parent().zip(after.parent()).filter(|(before, after)| before != after)
        });
        let mut moves: BTreeMap<_, _> = moves.collect();
        if !moves.is_empty() {
            let go_files = self.tree.iter().filter(|it| it.file_name().is_some_and(is_go_file));
            let old: HashSet<_> = go_files.filter_map(|it| it.parent()).collect();
            moves.retain(|_, after| !old.contains(after));
        }
        moves
    }
}

/// Reads what `git diff-index --raw -z` prints in `root`.
fn read_changes(output: &[u8], root: &Path) -> Vec<FileChange> {
    let mut fields = fields(output);
    let next = || {
        let status = fields.next()?.rsplit(' ').next()?.chars().next()?;
        let mut path = || fields.next().map(|it| root.join(it));
        let first = path();
        Some(match status {
            'A' => FileChange { before: None, after: first },
            'D' => FileChange { before: first, after: None },
            'R' => FileChange { before: first, after: path() },
            _ => FileChange { before: first.clone(), after: first },
        })
    };
    std::iter::from_fn(next).collect()
}

/// Whether the two differ at most in the line endings that git converts.
fn has_same_lines(a: &[u8], b: &[u8]) -> bool {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
    }
    lines(a).eq(lines(b))
}
