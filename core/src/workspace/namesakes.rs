//! Tells apart modules of the repository that have one path, and so give their types the same ids.

use foldhash::HashSet;

use super::{Build, Snapshot};
use crate::source::SourcePackage;
use crate::types::{Origin, PackageId};

impl Build {
    /// What tells a package of the user's from those with its import path in other modules.
    pub(crate) fn namesake_of(&self, package: PackageId) -> Option<&str> {
        let project = Some(self.program().project()).filter(|it| it.has_namesakes())?;
        let package = self.program().package(package).filter(|it| it.origin == Origin::Own)?;
        project.namesake_at(package.folder()?)
    }

    /// Whether `other`, of the same snapshot, takes a package from the same of those modules.
    pub(crate) fn agrees_on_module(&self, other: &Build, package: PackageId) -> bool {
        self.namesake_of(package) == other.namesake_of(package)
    }
}

impl Snapshot {
    /// Whether `build` inherits a package that could never be in one program with its own: that of a
    /// namesake, or one that imports a package for which `build` has a namesake's.
    pub(super) fn is_foreign(&self, build: &Build, package: PackageId) -> bool {
        let (program, project) = (build.program(), build.program().project());
        if !project.has_namesakes() || program.sources().get(package).is_some() {
            return false;
        }
        let ours = project.namesake_at(build.kind().modules.as_deref().unwrap_or(project.dir()));
        if ours.zip(build.namesake_of(package)).is_some_and(|(ours, theirs)| ours != theirs) {
            return true;
        }
        let is_own = |it: &&SourcePackage| it.origin == Origin::Own;
        let is_replaced = |read: &SourcePackage| {
            program.package(read.id).filter(is_own).is_some_and(|it| it.folder() != read.folder())
        };
        let mut all = self.builds().map(|it| it.program().sources());
        let Some(home) = all.find(|it| it.get(package).is_some_and(|it| !is_replaced(it))) else {
            return false;
        };
        let (mut pending, mut seen) = (vec![package], HashSet::default());
        while let Some(id) = pending.pop() {
            let Some(read) = home.get(id).map(|it| &**it).filter(is_own) else { continue };
            if is_replaced(read) {
                return true;
            }
            let imported = read.imports.iter().filter_map(|it| it.target.as_ref().ok());
            pending.extend(imported.filter(|&&id| seen.insert(id)));
        }
        false
    }
}
