//! The project as a git revision has it.

use std::cmp::min_by_key;
use std::collections::BTreeSet;

use super::{Snapshot, Workspace};
use crate::source::{Borrowing, Diagnostic, Difference, FileChange, LoadError, RevisionError};

/// What [`Workspace::load_revision`] gives.
#[derive(Clone, Debug)]
pub struct Revision {
    /// Its source, under the paths of the working tree.
    pub snapshot: Snapshot,
    /// The id of its commit.
    pub commit: String,
    /// The Go files and manifests in which the working tree differs, in order. A rename shows as
    /// one once git tracks the new path.
    pub changes: Vec<FileChange>,
}

/// A load of a revision with one choice of borrowed files.
struct Attempt(Result<Snapshot, LoadError>);

impl Attempt {
    fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        let builds = self.0.iter().flat_map(Snapshot::builds);
        builds.flat_map(|build| build.program().diagnostics()).filter(|it| it.incomplete)
    }

    /// How many problems it has.
    fn faults(&self) -> usize {
        if self.0.is_err() { usize::MAX } else { BTreeSet::from_iter(self.problems()).len() }
    }
}

impl Workspace {
    /// The project at the git revision `name`, read with no checkout. `working` is the latest
    /// snapshot of this workspace. Only files that differ from it are read, and a named type has
    /// the same id in both. The next [`Workspace::update`] returns to the working tree.
    ///
    /// Files that git ignores are taken from the working tree, unless they do not fit the
    /// revision. Other untracked files are taken only if the revision has fewer problems with them.
    pub fn load_revision(
        &mut self,
        working: &Snapshot,
        name: &str,
    ) -> Result<Revision, RevisionError> {
        let disk = self.loader().file_system();
        let difference = Difference::read(name, self.loader().config(), &*disk)?;
        if self.loader().has_driver() && difference.has_other_files() {
            return Err(RevisionError::Driver);
        }
        let mut load = |borrowing: &Borrowing| {
            Attempt(self.load_from(difference.view(borrowing, &disk), working))
        };
        let mut attempt = |mut borrowing: Borrowing| {
            let first = load(&borrowing);
            // Generated code may be about declarations that the revision does not have yet.
            let paths = first.problems().filter_map(|it| it.path.clone());
            let go_files = paths.filter(|it| it.extension().is_some_and(|it| it == "go"));
            borrowing.except = go_files.filter(|it| difference.lacks(it)).collect();
            match borrowing.except.is_empty() {
                true => first,
                false => min_by_key(first, load(&borrowing), Attempt::faults),
            }
        };
        let mut borrowings = difference.borrowings(&*disk);
        let mut best = attempt(borrowings.next().unwrap_or_default());
        while best.faults() > 0
            && let Some(borrowing) = borrowings.next()
        {
            best = min_by_key(best, attempt(borrowing), Attempt::faults);
        }
        let (commit, changes) = (difference.commit.clone(), difference.changes.clone());
        Ok(Revision { snapshot: best.0?, commit, changes })
    }
}
