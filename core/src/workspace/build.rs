//! One build of a snapshot: a program, and what questions have worked out about it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::build_kind::BuildKind;
use super::delta::{Delta, Holding};
use super::index::Index;
use super::plan::Loaded;
use crate::itab::Universe;
use crate::source::{Program, is_test_file};
use crate::types::{Decl, Origin, PackageId, TypeId, Types, is_exported, is_internal};

/// Called when a table should grow. See [`Universe::with_deferred_growth`].
pub(super) type GrowthDue = Arc<dyn Fn() + Send + Sync>;

/// All that is derived from one set of declarations. It holds no line or column.
#[derive(Default)]
pub(super) struct Caches {
    /// Only the primary build has a table.
    universe: OnceLock<Universe>,
    types: OnceLock<Types>,
    pub(super) index: OnceLock<Index>,
    pub(super) delta: OnceLock<Delta>,
    pub(super) holdings: OnceLock<Box<[Holding]>>,
}

/// What one `go list` sees: some modules, a platform, tags, and perhaps tests.
#[derive(Clone)]
pub struct Build {
    loaded: Loaded,
    /// Its place in its snapshot.
    number: usize,
    pub(super) caches: Arc<Caches>,
    growth_due: Option<GrowthDue>,
}

impl fmt::Debug for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build").field("kind", self.kind()).finish_non_exhaustive()
    }
}

impl Build {
    pub(super) fn new(loaded: Loaded, number: usize, growth_due: Option<GrowthDue>) -> Build {
        Build { loaded, number, caches: Arc::default(), growth_due }
    }

    /// `loaded` with this build's caches, if the two declare the same.
    pub(super) fn succeeded_by(&self, loaded: &Loaded) -> Option<Build> {
        let (old, new) = (self.program(), &loaded.program);
        let [read, reads] = [old, new].map(|it| it.sources().packages().map(|package| package.id));
        let is_same = Arc::ptr_eq(old.declarations(), new.declarations())
            && (self.is_primary()
                || (&self.loaded.kind, self.loaded.parent) == (&loaded.kind, loaded.parent)
                    && read.eq(reads));
        is_same.then(|| Build { loaded: loaded.clone(), ..self.clone() })
    }

    pub(super) fn loaded(&self) -> &Loaded {
        &self.loaded
    }

    pub(super) fn growth_due(&self) -> Option<GrowthDue> {
        self.growth_due.clone()
    }

    pub(crate) fn kind(&self) -> &BuildKind {
        &self.loaded.kind
    }

    pub(crate) fn number(&self) -> usize {
        self.number
    }

    pub(crate) fn is_primary(&self) -> bool {
        self.number == 0
    }

    pub(super) fn shares_caches_with(&self, other: &Build) -> bool {
        Arc::ptr_eq(&self.caches, &other.caches)
    }

    /// The source.
    pub fn program(&self) -> &Arc<Program> {
        &self.loaded.program
    }

    #[inline]
    pub(super) fn universe(&self) -> &Universe {
        self.caches.universe.get_or_init(|| {
            let declarations = self.program().declarations().clone();
            match self.growth_due.clone() {
                Some(due) => Universe::with_deferred_growth(declarations, move || due()),
                None => Universe::new(declarations),
            }
        })
    }

    /// The types. Those that are declared have the same ids in every build of a snapshot.
    pub fn types(&self) -> &Types {
        match self.is_primary() {
            true => self.universe(),
            false => {
                self.caches.types.get_or_init(|| Types::new(self.program().declarations().clone()))
            }
        }
    }

    /// The declaration of a package's type or alias, whose id may come from any build. A local type
    /// is none: its id holds only in its own build, and may be that of a later build's declaration.
    pub(crate) fn named(&self, ty: TypeId) -> Option<&Decl> {
        self.named_or_local(ty).filter(|decl| decl.local_name.is_none())
    }

    /// The same for an id of this build, which may also be that of a local type.
    pub(crate) fn named_or_local(&self, ty: TypeId) -> Option<&Decl> {
        self.types().decl(ty).filter(|decl| decl.ty == ty)
    }

    /// The package of what [`Build::named`] gives.
    pub(crate) fn package_of(&self, ty: TypeId) -> Option<PackageId> {
        self.named(ty)?.package
    }

    /// Whether a type of this build is declared in the user's own packages, as against a copy of them.
    pub(crate) fn owns(&self, ty: TypeId) -> bool {
        let package = self.named_or_local(ty).and_then(|decl| decl.package);
        package.is_some_and(|id| self.types().package(id).origin == Origin::Own)
    }

    /// Whether other modules can name a declaration.
    pub(crate) fn is_importable(&self, decl: &Decl) -> bool {
        let Some(package) = decl.package.map(|id| self.types().package(id)) else { return true };
        let file = || decl.position.and_then(|position| self.program().locate(position));
        is_exported(self.types().text(decl.name))
            && decl.local_name.is_none()
            && package.name != "main"
            && !is_internal(&package.path)
            && !file().is_some_and(|file| is_test_file(file.path))
    }

    pub(super) fn bytes(&self) -> usize {
        let Caches { universe, types, index, delta, holdings } = &*self.caches;
        universe.get().map_or(0, Universe::bytes)
            + types.get().map_or(0, Types::bytes)
            + index.get().map_or(0, Index::bytes)
            + delta.get().map_or(0, Delta::bytes)
            + holdings.get().map_or(0, |all| size_of_val(&**all))
    }
}
