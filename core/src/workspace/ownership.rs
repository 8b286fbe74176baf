//! Whose a type is, where one module of the repository depends on a copy of another.

use super::snapshot::Owners;
use super::{Build, Snapshot};
use crate::types::{Decl, Origin, PackageId};

impl Snapshot {
    fn owner(&self, package: PackageId) -> Option<&Build> {
        let owners = self.owners.get_or_init(|| {
            let mut owners = Owners::default();
            for build in self.builds() {
                for own in
                    build.program().sources().packages().filter(|it| it.origin == Origin::Own)
                {
                    owners.entry(own.id).or_insert(build.number());
                }
            }
            owners
        });
        self.build(*owners.get(&package)?)
    }

    /// The declaration that can be edited, if `decl` of `build` is in a copy of an own package.
    pub(crate) fn editable(&self, build: &Build, decl: &Decl) -> Option<(&Build, &Decl)> {
        let is_copy = |&id: &PackageId| build.types().package(id).origin == Origin::Dependency;
        let first =
            self.owner(decl.package.filter(is_copy).filter(|_| decl.local_name.is_none())?)?;
        let mut later = self.builds().skip(first.number());
        later.find_map(|it| Some((it, it.named(decl.ty).filter(|_| it.owns(decl.ty))?)))
    }

    /// Whose `decl` of `build` is, in the repository as a whole.
    pub(crate) fn origin(&self, build: &Build, decl: &Decl) -> Origin {
        match decl.package {
            None => Origin::Standard,
            Some(_) if self.editable(build, decl).is_some() => Origin::Own,
            Some(package) => build.types().package(package).origin,
        }
    }

    /// The module of an own package of `build`, unless that is one of the primary build's.
    pub(crate) fn other_module<'a>(
        &'a self,
        build: &'a Build,
        package: PackageId,
    ) -> Option<&'a str> {
        if build.types().package(package).origin != Origin::Own {
            return None;
        }
        if let Some(name) = build.namesake_of(package) {
            let project = build.program().project();
            let is_working = project.namesake_at(project.dir()) == Some(name);
            return (build.kind().modules.is_some() && !is_working).then_some(name);
        }
        let owner = self.owner(package).filter(|it| it.kind().modules.is_some())?;
        owner.program().project().module_of(&owner.types().package(package).path)
    }
}
