//! Translates between the source's paths and the asker's.

use std::path::{Path, PathBuf};

use crate::source::{Pattern, Project, seen_from};

/// Where the asker is. Neither folder is ever read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Viewpoint {
    /// The folder that places and relative patterns start from, if not the one that the source
    /// was loaded from.
    pub folder: Option<PathBuf>,
    /// The root of the asker's checkout of the repository, if that is not the one that was loaded.
    pub root: Option<PathBuf>,
}

/// `path` in the checkout at `to`, if it is in the one at `from`.
fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
}

impl Viewpoint {
    fn folder<'a>(&'a self, project: &'a Project) -> &'a Path {
        self.folder.as_deref().or(self.root.as_deref()).unwrap_or(project.dir())
    }

    fn to_source(&self, project: &Project, path: &Path) -> Option<PathBuf> {
        moved(path, self.root.as_ref()?, project.environment().root.as_ref())
    }

    /// A path of the source as the asker wants to see it: relative if it is inside their folder.
    pub(super) fn show(&self, project: &Project, path: &Path) -> PathBuf {
        let own_root = Path::new(&project.environment().root);
        let theirs = self.root.as_ref().and_then(|root| moved(path, own_root, root));
        let folder = self.folder(project);
        seen_from(folder, theirs.as_deref().unwrap_or(path)).into()
    }

    /// A pattern of the asker's, for the source's folders.
    pub(super) fn pattern(&self, project: &Project, text: &str) -> Pattern {
        let folder = self.folder(project);
        let [absolute, start] = [Path::new(text), folder].map(|it| self.to_source(project, it));
        let text = absolute.as_deref().and_then(Path::to_str).unwrap_or(text);
        project.pattern(text, start.as_deref().unwrap_or(folder))
    }
}
