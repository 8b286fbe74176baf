//! Follows imports from the root packages, in waves.
//!
//! A wave reads all the files of its packages in parallel, and their imports make the next one.
//! So no thread waits on another's package, and the result does not depend on timing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::constraint::Tags;
use super::error::NotFound;
use super::files::{Choice, Chosen, Files};
use super::finder::{Finder, Mode};
use super::location::Location;
use super::module_group::ReadFolder;
use super::package_folder::{PackagePool, Variant};
use crate::source::input::{SourceFile, SourcePackage, Sources, is_test_file};
use crate::types::{IdSpace, Origin, PackageId};

/// Choosing the files of fewer folders than this is not worth waking a thread for.
const FEWEST_TO_SHARE: usize = 32;

/// A package to read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub id: PackageId,
    /// Whether to read its test files.
    pub tests: bool,
    /// Whether to drop it if it is a command, as the pattern `cmd` does with vendored ones.
    pub library_only: bool,
}

impl Request {
    pub fn new(id: PackageId, tests: bool) -> Request {
        Request { id, tests, library_only: false }
    }
}

/// Which imports a crawl follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// All that a build needs.
    Build,
    /// Those that declarations mention, and all within the user's own code, where they may form
    /// a cycle.
    Declarations,
    /// Those, and all that the user's own code imports.
    OwnImports,
    /// Those that files spell out.
    Written,
    /// Those too of the test files of every package on the way.
    WrittenWithTests,
}

#[derive(Debug)]
struct Node {
    location: Location,
    variants: Vec<Variant>,
}

/// The folders that imports have led to, for one way of finding them. Builds for other platforms,
/// and later loads, share what is alike.
#[derive(Debug)]
pub(super) struct PackageGraph {
    pub finder: Finder,
    ids: Arc<IdSpace>,
    nodes: HashMap<PackageId, Node>,
}

impl PackageGraph {
    pub fn new(finder: Finder, ids: Arc<IdSpace>) -> PackageGraph {
        PackageGraph { finder, ids, nodes: HashMap::default() }
    }

    /// The first folder to claim an import path keeps it.
    pub fn add(&mut self, location: Location) -> PackageId {
        let id = self.ids.package(&location.path);
        self.nodes.entry(id).or_insert(Node { location, variants: Vec::new() });
        id
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
    }

    /// Whether `id` is that of a folder, and not of the external tests in one.
    pub fn contains(&self, id: PackageId) -> bool {
        self.nodes.contains_key(&id)
    }

    pub fn location(&self, id: PackageId) -> &Location {
        &self.nodes[&id].location
    }

    /// Forgets the choices of files that no build has made since the last call.
    pub fn forget_unused(&mut self) {
        for node in self.nodes.values_mut() {
            node.variants.retain_mut(|variant| std::mem::take(&mut variant.used));
        }
    }

    /// The folders of the modules that turned out not to belong in this group, if it is one.
    pub fn misfits(&self) -> Vec<PathBuf> {
        let Mode::Group(group) = &self.finder.mode else { return Vec::new() };
        let nodes = self.nodes.iter().filter(|(_, it)| it.location.origin != Origin::Standard);
        let read = nodes.map(|(&id, Node { location, variants })| {
            let imports = variants.iter().flat_map(Variant::packages).flat_map(|it| &it.imports);
            (id, ReadFolder { location, imports: imports.collect() })
        });
        group.misfits(&read.collect(), &self.finder.folders)
    }

    /// Why a folder of which a build chose no file has no package, and whether it has tests.
    pub fn absence(&self, id: PackageId, tags: &Tags) -> (NotFound, bool) {
        let Location { dir, listed, .. } = self.location(id);
        if let Some(list) = listed {
            let has_tests = list.files.iter().any(|it| it.1);
            let why = if has_tests { NotFound::OnlyTests } else { NotFound::Excluded };
            return (why(dir.clone()), has_tests);
        }
        let listing = self.finder.folders.list(dir).unwrap_or_default();
        let mut tests = listing.go_files.iter().filter(|name| is_test_file(Path::new(name)));
        let only_tests = tests.clone().count() == listing.go_files.len();
        let has_tests = tests.any(|name| tags.allow_name(&name.to_string_lossy()));
        let why = if has_tests && only_tests { NotFound::OnlyTests } else { NotFound::Excluded };
        (why(dir.clone()), has_tests)
    }
}

pub(super) struct Crawler<'a> {
    pub graph: &'a mut PackageGraph,
    pub tags: &'a Tags,
    pub files: &'a mut Files,
    pub pool: &'a mut PackagePool,
}

impl Crawler<'_> {
    /// Reads `roots` and what they import.
    pub fn crawl(&mut self, roots: &[Request], reach: Reach) -> Sources {
        let (mut sources, mut seen) = (Sources::default(), HashSet::default());
        let mut wave: Vec<_> = roots.iter().copied().filter(|it| seen.insert(it.id)).collect();
        while !wave.is_empty() {
            let (mut imported, mut implied) = (Vec::new(), Vec::new());
            for (request, index) in wave.iter().zip(self.read(&wave)) {
                let node = &self.graph.nodes[&request.id];
                let variant = &node.variants[index];
                let is_command = variant.package.as_ref().is_some_and(|it| it.name == "main");
                if variant.package.is_none() || request.library_only && is_command {
                    let (why, _) = self.graph.absence(request.id, self.tags);
                    sources.absent.insert(request.id, why.to_string().into());
                }
                if request.library_only && is_command {
                    continue;
                }
                variant.packages().for_each(|package| sources.insert(package.clone()));
                match reach {
                    Reach::Declarations => imported.extend(variant.mentioned()),
                    Reach::OwnImports if node.location.origin != Origin::Own => {
                        imported.extend(variant.mentioned())
                    }
                    _ => imported.extend(variant.imported()),
                }
                let built = variant.packages().filter(|_| reach == Reach::Build);
                implied.extend(built.flat_map(|package| self.implied_imports(package)));
            }
            implied.sort_unstable();
            implied.dedup();
            for path in implied {
                let found = self.graph.finder.import(path, None);
                imported.extend(found.map(|location| self.graph.add(location)));
            }
            let new = imported.into_iter().filter(|&id| seen.insert(id));
            wave = new.map(|id| Request::new(id, reach == Reach::WrittenWithTests)).collect();
        }
        sources
    }

    /// Gives the place of each request's variant in its node.
    fn read(&mut self, wave: &[Request]) -> Vec<usize> {
        let PackageGraph { finder, ids, nodes } = &mut *self.graph;
        let for_dependencies = self.tags.for_dependencies();
        let choice = |request: &Request, at: &Location| {
            let tags = if at.origin == Origin::Own { self.tags } else { &for_dependencies };
            Choice { tags, tests: request.tests }
        };
        let list = |dir: &Path| finder.folders.list(dir).unwrap_or_default();
        let located = wave.iter().map(|request| (request, &nodes[&request.id].location));
        let in_folders = located.clone().filter(|(_, at)| at.listed.is_none());
        self.files
            .read(in_folders.map(|(request, at)| (&*at.dir, list(&at.dir), choice(request, at))));
        let listed =
            located.filter_map(|(request, at)| Some(at.listed.as_ref()?.files(request.tests)));
        self.files.read_each(listed.flatten(), list);
        let (files, cgo) = (&*self.files, finder.cgo_of_lists());
        let choose = |request: &Request| {
            let location = &nodes[&request.id].location;
            match &location.listed {
                Some(list) => files.choose_listed(list, request.tests, cgo),
                None => files.choose(&location.dir, choice(request, location)),
            }
        };
        let each: Vec<_> = wave.par_iter().with_min_len(FEWEST_TO_SHARE).map(choose).collect();
        let (mut indexes, mut unknown) = (Vec::with_capacity(wave.len()), Vec::new());
        for (request, chosen) in wave.iter().zip(each) {
            let variants = &mut nodes.get_mut(&request.id).expect("it was added").variants;
            let index = variants.iter().position(|variant| variant.chosen == chosen);
            match index {
                Some(index) => variants[index].used = true,
                None => unknown.push((request.id, chosen)),
            }
            indexes.push(index.unwrap_or(variants.len()));
        }
        let make = |(id, chosen)| (id, Variant::new(chosen, &nodes[&id].location, finder, ids));
        let made: Vec<_> = unknown.into_par_iter().map(make).collect();
        for (id, (mut variant, imported)) in made {
            self.adopt(&mut variant, imported);
            self.graph.nodes.get_mut(&id).expect("it was added").variants.push(variant);
        }
        indexes
    }

    fn adopt(&mut self, variant: &mut Variant, imported: Vec<(PackageId, Location)>) {
        let packages = variant.package.iter_mut().chain(&mut variant.external_tests);
        packages.for_each(|package| self.pool.share(package));
        for (id, location) in imported {
            self.graph.nodes.entry(id).or_insert(Node { location, variants: Vec::new() });
        }
    }

    /// Reads programs that each consist of some files of a folder, and what they mention. Each
    /// is named by its first file.
    pub fn crawl_scripts(&mut self, scripts: &[(PackageId, Vec<SourceFile>)]) -> Sources {
        let (mut packages, mut mentioned) = (Vec::new(), Vec::new());
        for (folder, files) in scripts {
            let name = files.first().and_then(|it| it.path.file_name()).unwrap_or_default();
            let mut location = self.graph.location(*folder).clone();
            location.path = format!("{}/{}", location.path, name.to_string_lossy());
            let chosen = Chosen { files: files.clone(), problems: Vec::new() };
            let (mut variant, imported) =
                Variant::new(chosen, &location, &self.graph.finder, &self.graph.ids);
            self.adopt(&mut variant, imported);
            mentioned.extend(variant.mentioned().iter().map(|&id| Request::new(id, false)));
            packages.extend(variant.packages().cloned());
        }
        let mut sources = self.crawl(&mentioned, Reach::Declarations);
        packages.into_iter().for_each(|package| sources.insert(package));
        sources
    }

    /// The packages that cgo and the linker add to those that a package's files import.
    fn implied_imports(
        &self,
        package: &SourcePackage,
    ) -> impl Iterator<Item = &'static str> + use<> {
        let has = |tag| self.tags.has(tag);
        let (cgo, main) = (
            has("cgo") && package.files.iter().any(|it| it.parsed.imports_c),
            package.name == "main",
        );
        let under_syscall = matches!(
            package.path.as_str(),
            "runtime/cgo" | "runtime/race" | "runtime/msan" | "runtime/asan"
        );
        let links_externally = if has("arm64") { has("ios") } else { has("android") };
        let implied = [
            ("unsafe", cgo),
            ("runtime/cgo", cgo || main && links_externally && has("cgo")),
            ("syscall", cgo && !under_syscall),
            ("runtime", main),
            ("math", main && has("arm")),
            ("runtime/race", main && has("race")),
            ("runtime/msan", main && has("msan")),
            ("runtime/asan", main && has("asan")),
        ];
        implied.into_iter().filter(|(_, needed)| *needed).map(|(path, _)| path)
    }
}
