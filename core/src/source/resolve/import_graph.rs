//! Orders packages by their imports, and finds the cycles among them.

use crate::source::input::{Import, SourceFile, SourcePackage};

/// The strongly connected components of the import graph.
pub(super) struct ImportGraph {
    /// Every package, each after those that it imports.
    pub order: Vec<usize>,
    /// For each package, a number that it shares with exactly those in a cycle with it.
    component: Vec<usize>,
}

/// Go builds each package's tests on their own, so two packages' tests may import each other's
/// package.
fn can_form_cycle(file: &SourceFile) -> bool {
    !file.path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

impl ImportGraph {
    /// Kosaraju's algorithm, on the reversed graph first so that dependencies come out first.
    pub fn new(packages: &[SourcePackage]) -> ImportGraph {
        let imports: Vec<Vec<usize>> = packages.iter().map(imports_of).collect();
        let mut importers = vec![Vec::new(); packages.len()];
        for (importer, imported) in imports.iter().enumerate() {
            imported.iter().for_each(|&imported| importers[imported].push(importer));
        }
        let (mut finished, mut seen) = (Vec::new(), vec![false; packages.len()]);
        (0..packages.len()).for_each(|root| post_order(&importers, root, &mut seen, &mut finished));

        let (mut order, mut component) = (Vec::new(), vec![0; packages.len()]);
        seen.fill(false);
        for &root in finished.iter().rev() {
            let start = order.len();
            post_order(&imports, root, &mut seen, &mut order);
            order[start..].iter().for_each(|&member| component[member] = root);
        }
        ImportGraph { order, component }
    }

    /// Whether `file`, of the package `importer`, closes a cycle by importing `imported`.
    pub fn is_cyclic(&self, file: &SourceFile, importer: usize, imported: usize) -> bool {
        self.component[importer] == self.component[imported] && can_form_cycle(file)
    }
}

fn imports_of(package: &SourcePackage) -> Vec<usize> {
    let files = package.files.iter().filter(|file| can_form_cycle(file));
    let paths = files.flat_map(|file| file.parsed.import_paths());
    let found = paths.filter_map(|path| match package.imports.get(path)? {
        Import::Package(index) => Some(*index),
        Import::Missing(_) | Import::Unread => None,
    });
    found.collect()
}

fn post_order(edges: &[Vec<usize>], root: usize, seen: &mut [bool], finished: &mut Vec<usize>) {
    let mut first_visit = |node: usize| !std::mem::replace(&mut seen[node], true);
    let mut stack = Vec::from_iter(first_visit(root).then(|| (root, edges[root].iter())));
    while let Some((node, rest)) = stack.last_mut() {
        match rest.find(|&&next| first_visit(next)) {
            Some(&next) => stack.push((next, edges[next].iter())),
            None => {
                finished.push(*node);
                stack.pop();
            }
        }
    }
}
