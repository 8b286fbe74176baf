//! Translates between the source's paths and the asker's.

use std::iter::repeat_n;
use std::path::{Component, Path, PathBuf};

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

    /// A path of the source as the asker wants to see it: relative if it is inside their folder,
    /// or if `may_climb` and both are inside the repository.
    pub(super) fn show(&self, project: &Project, path: &Path, may_climb: bool) -> PathBuf {
        let own_root = Path::new(&project.environment().root);
        let theirs = self.root.as_ref().and_then(|root| moved(path, own_root, root));
        let (folder, path) = (self.folder(project), theirs.as_deref().unwrap_or(path));
        let root = self.root.as_deref().unwrap_or(own_root);
        let above = folder.ancestors().take_while(|it| may_climb && it.starts_with(root));
        let climbed =
            above.enumerate().find_map(|(steps, it)| Some((steps, path.strip_prefix(it).ok()?)));
        match climbed {
            Some((steps @ 1.., rest)) => {
                repeat_n(Component::ParentDir, steps).chain(rest.components()).collect()
            }
            _ => seen_from(folder, path).into(),
        }
    }

    /// A pattern of the asker's, for the source's folders.
    pub(super) fn pattern(&self, project: &Project, text: &str) -> Pattern {
        let folder = self.folder(project);
        let [absolute, start] = [Path::new(text), folder].map(|it| self.to_source(project, it));
        let text = absolute.as_deref().and_then(Path::to_str).unwrap_or(text);
        project.pattern(text, start.as_deref().unwrap_or(folder))
    }
}
