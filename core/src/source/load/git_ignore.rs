//! Which folders git ignores.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::paths::clean_join;
use crate::source::fs::FileSystem;

/// The rules of one folder, and those that hold above it.
pub(super) struct GitIgnores<'a> {
    rules: Gitignore,
    outer: Option<&'a GitIgnores<'a>>,
}

impl GitIgnores<'_> {
    /// The rules that are kept outside the tree at `root`: the user's, and the checkout's.
    pub fn of_checkout(root: &Path, fs: &dyn FileSystem) -> GitIgnores<'static> {
        let files = common_git_dir(root, fs).into_iter().flat_map(|git| {
            gitconfig_excludes_path().into_iter().chain([git.join("info/exclude")])
        });
        GitIgnores { rules: read(root, files, fs), outer: None }
    }

    /// These rules, overruled by the `.gitignore` in `dir`.
    pub fn within(&self, dir: &Path, fs: &dyn FileSystem) -> GitIgnores<'_> {
        GitIgnores { rules: read(dir, [dir.join(".gitignore")], fs), outer: Some(self) }
    }

    /// Whether `folder` is ignored, given that its parent is not.
    pub fn cover(&self, folder: &Path) -> bool {
        let levels = std::iter::successors(Some(self), |it| it.outer);
        let mut verdicts = levels.map(|it| it.rules.matched(folder, true));
        verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}

/// The folder that all worktrees of the checkout at `root` share.
fn common_git_dir(root: &Path, fs: &dyn FileSystem) -> Option<PathBuf> {
    let text = |path: &Path| String::from_utf8(fs.read(path).ok()?).ok();
    let git = root.join(".git");
    if fs.is_dir(&git) {
        return Some(git);
    }
    let own = clean_join(root, text(&git)?.strip_prefix("gitdir:")?.trim());
    Some(clean_join(&own, text(&own.join("commondir")).unwrap_or_default().trim()))
}

/// Like git, this passes over a file that cannot be read and a line that is malformed.
fn read(dir: &Path, files: impl IntoIterator<Item = PathBuf>, fs: &dyn FileSystem) -> Gitignore {
    let mut builder = GitignoreBuilder::new(dir);
    for bytes in files.into_iter().filter_map(|file| fs.read(&file).ok()) {
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            builder.add_line(None, line).ok();
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
