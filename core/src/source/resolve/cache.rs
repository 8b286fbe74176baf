//! Links a build, and uses again each component that an earlier build has linked alike.
//!
//! Named types keep their ids from one version of a package to the next. So a component stays
//! valid when its imports change, unless it spells a name whose meaning has changed.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::component::{LinkedComponent, PartialBuild};
use super::import_graph::{self, Component};
use super::imports::MissingImports;
use super::parallel::ParallelLinker;
use super::scopes::{Imported, Missing, Scopes};
use super::session::Reliance;
use crate::source::input::{SourceImport, SourcePackage, Sources};
use crate::types::{
    Decl, Declarations, IdSpace, PackageDeclarations, PackageId, Target, Types, is_exported,
};

/// What linking a build gives.
#[derive(Debug)]
pub(in crate::source) struct Linked {
    pub declarations: Arc<Declarations>,
    pub scopes: Scopes,
    /// The components that have something to report.
    pub faulty: Vec<Arc<LinkedComponent>>,
}

impl Linked {
    /// Whether the two declare the same, and name the same missing packages.
    pub fn is_same_as(&self, other: &Linked) -> bool {
        self.declarations.is_same_as(&other.declarations)
            && self.scopes.missing == other.scopes.missing
    }
}

/// Where one import led.
#[derive(Clone, Debug)]
enum Input {
    Package(Arc<PackageDeclarations>),
    /// Into the component itself, nowhere, or to a package that was left unread.
    Other(Option<Imported>),
}

impl Input {
    fn is(&self, other: &Input) -> bool {
        match (self, other) {
            (Input::Package(a), Input::Package(b)) => Arc::ptr_eq(a, b),
            (Input::Other(a), Input::Other(b)) => a == b,
            _ => false,
        }
    }
}

/// All that a link can depend on, apart from the component's own files.
#[derive(Debug)]
struct Environment {
    /// For each import of each member.
    inputs: Vec<Input>,
    target: Target,
    /// A hash of the source of the component and of all that it leads to.
    fingerprint: u64,
}

/// A link, and an environment in which it is known to hold.
#[derive(Debug)]
struct Known {
    linked: Arc<LinkedComponent>,
    environment: Environment,
    used: bool,
}

/// The links of earlier builds.
#[derive(Debug, Default)]
pub(crate) struct LinkCache {
    ids: Arc<IdSpace>,
    /// By the component's first member.
    known: HashMap<PackageId, Vec<Known>>,
    missing: MissingImports,
}

impl LinkCache {
    /// The ids that sources must use.
    pub fn ids(&self) -> &Arc<IdSpace> {
        &self.ids
    }

    /// Forgets the links that no build has used since the last call.
    pub fn forget_unused(&mut self) {
        self.known.retain(|_, known| {
            known.retain_mut(|it| std::mem::take(&mut it.used));
            !known.is_empty()
        });
    }

    /// A package that `sources` neither has nor rules out is taken, as it is, from the first of
    /// `inherited` that has it.
    pub(in crate::source) fn link(&mut self, sources: &Sources, inherited: &[&Linked]) -> Linked {
        let mut build = PartialBuild::new(sources, self.ids.clone());
        let finished = self.link_levels(&mut build);
        let mut faulty = Vec::new();
        for linked in finished {
            for (missing, _) in &linked.failed_imports {
                let path = build.builder.text(missing.path);
                let first = build.scopes.missing.entry(path.into()).or_insert(*missing);
                // A path can fail in two ways, and the choice must not depend on the order of links.
                let message = |it: &&Missing| &build.builder.cause(it.cause).message;
                *first = *std::cmp::min_by_key(&*first, missing, message);
            }
            if linked.problems.len() + linked.failed_imports.len() + linked.given.len() > 0 {
                faulty.push(linked);
            }
        }
        inherited.iter().for_each(|other| build.inherit(&other.declarations, &other.scopes));
        let declarations =
            build.builder.finish().expect("every type is defined, if only as unknown");
        Linked { declarations, scopes: build.scopes, faulty }
    }

    /// Gives `build` all of its components, each after those that it imports.
    fn link_levels(&mut self, build: &mut PartialBuild<'_>) -> Vec<Arc<LinkedComponent>> {
        let (mut fingerprints, mut finished) = (vec![0; build.sources.id_bound()], Vec::new());
        let (mut changes, mut linker) = (ChangedExports::default(), ParallelLinker::default());
        for level in import_graph::levels(build.sources) {
            let (first, mut unlinked, mut environments) = (finished.len(), Vec::new(), Vec::new());
            for component in &level {
                let now = self.environment(build, component, &fingerprints);
                component
                    .members
                    .iter()
                    .for_each(|it| fingerprints[it.id.index()] = now.fingerprint);
                match self.find(&build.builder, component, now, &mut changes) {
                    Ok(linked) => {
                        build.session.inherited_methods += linked.inherited_methods;
                        finished.push(linked);
                    }
                    Err(now) => {
                        unlinked.push(component);
                        environments.push(now);
                    }
                }
            }
            let fresh = linker.link(build, &self.ids, &finished, &unlinked, &self.missing);
            for ((mut linked, component), now) in fresh.into_iter().zip(unlinked).zip(environments)
            {
                let known = self.known.entry(component.members[0].id).or_default();
                share_equal_declarations(&mut linked, known);
                let linked = Arc::new(linked);
                known.push(Known { linked: linked.clone(), environment: now, used: true });
                finished.push(linked);
            }
            finished[first..].iter().for_each(|it| build.adopt(it));
        }
        finished
    }

    fn environment(
        &self,
        build: &PartialBuild<'_>,
        component: &Component<'_>,
        fingerprints: &[u64],
    ) -> Environment {
        let mut fingerprint = 0;
        let mut mix = |part: u64| fingerprint = FixedState::default().hash_one((fingerprint, part));
        component.members.iter().for_each(|member| mix(member.serial));
        let inputs = imports(component).map(|(_, import)| {
            match self.missing.follow(&build.builder, build.sources, import) {
                Some(Imported::Package(id))
                    if !component.contains(id)
                        && let Some(package) = build.builder.package_declarations(id) =>
                {
                    mix(fingerprints[id.index()]);
                    Input::Package(package.clone())
                }
                other => {
                    mix(matches!(other, Some(Imported::Missing(_))).into());
                    Input::Other(other)
                }
            }
        });
        Environment { inputs: inputs.collect(), target: build.sources.target, fingerprint }
    }

    /// An earlier link that holds in `now`, or else `now` again.
    fn find(
        &mut self,
        types: &Types,
        component: &Component<'_>,
        now: Environment,
        changes: &mut ChangedExports,
    ) -> Result<Arc<LinkedComponent>, Environment> {
        let known = self.known.entry(component.members[0].id).or_default();
        let same_inputs =
            |it: &Known| it.environment.inputs.iter().zip(&now.inputs).all(|(a, b)| a.is(b));
        if let Some(same) =
            known.iter_mut().find(|it| it.may_hold(component, &now) && same_inputs(it))
        {
            same.used = true;
            return Ok(same.linked.clone());
        }
        let still_valid = known.iter().rev().find(|it| it.may_hold(component, &now)).filter(|it| {
            let mut inputs = imports(component).zip(it.environment.inputs.iter().zip(&now.inputs));
            !inputs.any(|(import, (old, new))| changes.affect(types, import, old, new))
        });
        let Some(linked) = still_valid.map(|it| it.linked.clone()) else { return Err(now) };
        known.push(Known { linked: linked.clone(), environment: now, used: true });
        Ok(linked)
    }
}

fn imports<'a>(
    component: &'a Component<'_>,
) -> impl Iterator<Item = (&'a SourcePackage, &'a SourceImport)> {
    component
        .members
        .iter()
        .flat_map(|&member| member.imports.iter().map(move |it| (&**member, it)))
}

/// An edit that only touches functions, values or imports then changes no declarations.
fn share_equal_declarations(linked: &mut LinkedComponent, known: &[Known]) {
    for (index, (_, declarations)) in linked.members.iter_mut().enumerate() {
        let mut earlier = known.iter().filter_map(|it| Some(&it.linked.members.get(index)?.1));
        if let Some(equal) = earlier.find(|earlier| ***earlier == **declarations) {
            *declarations = equal.clone();
        }
    }
}

impl Known {
    /// Whether this link holds for `component` in `now`, provided that its inputs allow it.
    fn may_hold(&self, component: &Component<'_>, now: &Environment) -> bool {
        let (reliance, then) = (self.linked.reliance, &self.environment);
        let sources = self.linked.members.iter().map(|(scope, _)| scope.source.serial);
        sources.eq(component.members.iter().map(|member| member.serial))
            && (reliance < Reliance::Target || then.target == now.target)
            && (reliance < Reliance::Everything || then.fingerprint == now.fingerprint)
    }
}

/// The exported names that differ between two versions of a package, by their addresses.
#[derive(Default)]
struct ChangedExports(HashMap<[*const PackageDeclarations; 2], HashSet<Box<str>>>);

impl ChangedExports {
    /// Whether a package could link otherwise, now that one of its imports leads to `new`.
    fn affect(
        &mut self,
        types: &Types,
        (importer, import): (&SourcePackage, &SourceImport),
        old: &Input,
        new: &Input,
    ) -> bool {
        let (old, new) = match (old, new) {
            _ if old.is(new) => return false,
            // Only what no declaration mentions is left unread.
            (Input::Package(_), Input::Other(None)) | (Input::Other(None), Input::Package(_)) => {
                return false;
            }
            (Input::Package(old), Input::Package(new)) if old.package == new.package => (old, new),
            _ => return true,
        };
        let changed = self.0.entry([old, new].map(Arc::as_ptr));
        let changed = changed.or_insert_with(|| changed_names(types, old, new));
        let mut files = importer.files.iter().map(|file| &file.parsed);
        !changed.is_empty()
            && files.any(|file| {
                file.import_paths().any(|path| path == &*import.written)
                    && file.tree.texts().any(|text| changed.contains(text))
            })
    }
}

fn changed_names(
    types: &Types,
    old: &PackageDeclarations,
    new: &PackageDeclarations,
) -> HashSet<Box<str>> {
    // Methods and constraints take no part in linking an importer.
    let meaning = |it: &Decl| (it.ty, it.params.len(), it.target, it.underlying);
    let one_way = [(old, new), (new, old)].into_iter().flat_map(|(a, b)| {
        a.iter().filter(move |decl| b.lookup(decl.name).map(meaning) != Some(meaning(decl)))
    });
    let names = one_way.map(|decl| types.text(decl.name));
    names.filter(|name| is_exported(name)).map(Box::from).collect()
}
