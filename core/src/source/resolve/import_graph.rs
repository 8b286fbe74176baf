//! Orders packages by their imports, and finds the cycles among them.

use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::source::input::{SourceImport, SourcePackage, Sources};
use crate::types::PackageId;

/// Packages that have to be linked together, since each leads to all the others. Nearly every
/// component is one package.
pub(super) struct Component<'a> {
    /// Each after those that it imports outside its tests.
    pub members: Vec<&'a Arc<SourcePackage>>,
    /// For each member, a number that it shares with exactly those in a cycle with it. Go builds
    /// each package's tests on their own, so their imports form no cycle.
    cycles: Vec<(PackageId, usize)>,
}

impl Component<'_> {
    fn cycle(&self, id: PackageId) -> Option<usize> {
        Some(self.cycles[self.cycles.binary_search_by_key(&id, |it| it.0).ok()?].1)
    }

    pub fn contains(&self, id: PackageId) -> bool {
        self.cycle(id).is_some()
    }

    /// How many types and methods it declares, which is about what linking it costs.
    pub fn size(&self) -> usize {
        let files = self.members.iter().flat_map(|member| &member.files);
        files.map(|file| file.parsed.types.len() + file.parsed.methods.len()).sum()
    }

    /// Whether a file of the member `importer` that is no test closes a cycle with `imported`.
    pub fn is_cyclic(&self, importer: PackageId, imported: PackageId) -> bool {
        self.cycle(importer) == self.cycle(imported)
    }
}

/// The components of a build, in levels that import only from earlier ones.
pub(super) fn levels(sources: &Sources) -> Vec<Vec<Component<'_>>> {
    let mut levels: Vec<Vec<Component<'_>>> = Vec::new();
    // For each package, the first level that may import it.
    let mut first_importers = vec![0; sources.id_bound()];
    for component in components(sources) {
        let imports = component.members.iter().flat_map(|member| &member.imports);
        let imported = imports.filter_map(|it| it.target.as_ref().ok());
        let level = imported.filter_map(|id| first_importers.get(id.index()).copied()).max();
        let level = level.unwrap_or(0);
        component.members.iter().for_each(|it| first_importers[it.id.index()] = level + 1);
        levels.resize_with(levels.len().max(level + 1), Vec::new);
        levels[level].push(component);
    }
    levels
}

/// The components of a build, each after those that it imports.
fn components(sources: &Sources) -> impl Iterator<Item = Component<'_>> {
    let all: Vec<_> = sources.packages().collect();
    let mut indexes = vec![None; sources.id_bound()];
    all.iter().zip(0..).for_each(|(package, index)| indexes[package.id.index()] = Some(index));
    let groups = strongly_connected(&all, |it| *indexes.get(it.target.as_ref().ok()?.index())?);
    groups.into_iter().map(|mut group| {
        if let [only] = group[..] {
            return Component { cycles: vec![(only.id, 0)], members: group };
        }
        group.sort_unstable_by_key(|package| &package.path);
        let indexes: foldhash::HashMap<_, _> = group.iter().map(|it| it.id).zip(0..).collect();
        let inner = strongly_connected(&group, |it| {
            indexes.get(it.target.as_ref().ok().filter(|_| !it.only_in_tests)?).copied()
        });
        let numbered = inner.iter().enumerate();
        let mut cycles: Vec<_> =
            numbered.flat_map(|(n, cycle)| cycle.iter().map(move |it| (it.id, n))).collect();
        cycles.sort_unstable();
        Component { members: inner.concat(), cycles }
    })
}

fn strongly_connected<'a>(
    packages: &[&'a Arc<SourcePackage>],
    index_of: impl Fn(&SourceImport) -> Option<u32>,
) -> Vec<Vec<&'a Arc<SourcePackage>>> {
    let edges = packages.iter().map(|package| package.imports.len()).sum();
    let mut graph = DiGraph::<(), ()>::with_capacity(packages.len(), edges);
    let nodes: Vec<_> = packages.iter().map(|_| graph.add_node(())).collect();
    for (package, &node) in packages.iter().zip(&nodes) {
        for imported in package.imports.iter().filter_map(&index_of) {
            graph.add_edge(node, imported.into(), ());
        }
    }
    let groups = kosaraju_scc(&graph).into_iter();
    groups.map(|group| group.into_iter().map(|node| packages[node.index()]).collect()).collect()
}
