//! The packages that a driver gave, each with its test variants folded into it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::checkout;
use super::driver::{Driver, Package, Response};
use super::error::NotFound;
use super::folders::is_go_file;
use super::location::{FileList, Location};
use super::paths::{clean_join, real_path};
use super::pattern::looks_standard;
use crate::source::Diagnostic;
use crate::source::fs::FileSystem;
use crate::source::input::is_test_file;
use crate::types::Origin;

/// The files in which Bazel is told of a folder's packages.
const BUILD_FILES: [&str; 2] = ["BUILD.bazel", "BUILD"];

#[derive(Debug)]
pub(super) struct DriverPackages {
    /// By import path, or by id where an earlier package has that path.
    packages: BTreeMap<String, Location>,
    /// Those that the patterns match.
    pub roots: Vec<Location>,
    /// The root of the repository.
    pub repository: PathBuf,
    /// The `GOROOT/src` of the build system's Go, if it lists any of that.
    pub standard: Option<PathBuf>,
}

impl DriverPackages {
    /// With `roots_are_own`, a matched package is the user's even if all its files are generated
    /// elsewhere. Otherwise it takes a file in the repository, outside the `foreign` trees.
    pub fn new(
        response: Response,
        driver: &Driver,
        roots_are_own: bool,
        foreign: &[PathBuf],
        fs: &dyn FileSystem,
    ) -> DriverPackages {
        let Response { roots, mut packages, .. } = response;
        let repository = checkout::root(&driver.project, fs).unwrap_or(&driver.project).to_owned();
        packages.retain(|it| !(it.name == "main" && it.pkg_path.ends_with(".test")));
        let mut real_folders = HashMap::default();
        for package in &mut packages {
            // The compiled files of a package with cgo are not those that its author wrote.
            if package.go_files.is_empty() {
                package.go_files = std::mem::take(&mut package.compiled_go_files);
            }
            // Bazel may name a file by the links that it lays to the repository.
            let real = package.go_files.iter().filter_map(|file| {
                let file = clean_join(&driver.dir, file);
                let (dir, name) =
                    file.parent().zip(file.file_name().filter(|it| is_go_file(it)))?;
                Some(
                    real_folders
                        .entry(dir.to_owned())
                        .or_insert_with(|| real_path(dir, fs))
                        .join(name),
                )
            });
            package.go_files = real.collect();
            package.go_files.sort_unstable();
        }
        let standard = packages.iter().find_map(|it| standard_root(it, fs));
        let (lists, paths) = fold_variants(packages);

        let roots: HashSet<_> = roots.iter().filter_map(|id| paths.get(id)).collect();
        let is_own = |file: &Path| {
            file.strip_prefix(&repository).is_ok_and(|rest| !rest.iter().any(|it| it == "vendor"))
                && !foreign.iter().any(|tree| file.starts_with(tree))
        };
        let locate = |(path, mut list): (String, FileList)| {
            list.imports.retain(|_, id| paths.get(id).map(|path| id.clone_from(path)).is_some());
            let files = || list.files.iter().map(|(file, _)| &**file);
            let is_standard =
                |file: &Path| standard.as_ref().is_some_and(|it| file.starts_with(it));
            let origin = match () {
                () if path == "unsafe" || files().any(is_standard) => Origin::Standard,
                () if files().any(is_own) || roots_are_own && roots.contains(&path) => Origin::Own,
                () => Origin::Dependency,
            };
            let file = files().find(|it| is_own(it)).or(files().next());
            let dir = file.and_then(Path::parent).unwrap_or(&driver.dir).to_owned();
            (path.clone(), Location { path, dir, origin, listed: Some(Arc::new(list)) })
        };
        let packages: BTreeMap<_, _> = lists.into_iter().map(locate).collect();
        let roots = packages.values().filter(|it| roots.contains(&it.path)).cloned().collect();
        DriverPackages { packages, roots, repository, standard }
    }

    /// The package that `path` means in `from`, if the driver knows of it.
    pub fn import(
        &self,
        path: &str,
        from: Option<&Location>,
    ) -> Option<Result<Location, NotFound>> {
        let given = from.and_then(|it| it.listed.as_ref()?.imports.get(path));
        let found = self.packages.get(given.map_or(path, String::as_str))?;
        let list = found.listed.as_ref()?;
        match list.problems.first() {
            _ if !list.files.is_empty() => Some(Ok(found.clone())),
            Some((problem, _)) => Some(Err(NotFound::ByDriver(problem.message.clone()))),
            // Some drivers give `unsafe` no files.
            None => None,
        }
    }

    pub fn own(&self) -> impl Iterator<Item = &Location> {
        self.packages.values().filter(|it| it.origin == Origin::Own)
    }

    /// The files whose edits may change the driver's answer, as far as they are known.
    pub fn build_files(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.own().map(|it| &it.dir).filter(|dir| dir.starts_with(&self.repository));
        folders.flat_map(|dir| BUILD_FILES.map(|name| dir.join(name)))
    }
}

/// The `GOROOT/src` that `package` is in, if it is standard.
fn standard_root(package: &Package, fs: &dyn FileSystem) -> Option<PathBuf> {
    let path = Some(&package.pkg_path).filter(|it| looks_standard(it))?;
    let dir = package.go_files.first()?.parent().filter(|dir| dir.ends_with(path))?;
    let root = dir.ancestors().nth(path.split('/').count())?;
    (root.ends_with("src") && fs.is_dir(&root.join("unsafe"))).then(|| root.into())
}

/// The packages by import path, with ids for their imports, and the import path of each id.
fn fold_variants(
    mut packages: Vec<Package>,
) -> (BTreeMap<String, FileList>, HashMap<String, String>) {
    let has_tests = |package: &Package| package.go_files.iter().any(|it| is_test_file(it));
    packages.sort_by_cached_key(|it| (has_tests(it), it.id.clone()));
    let (mut lists, mut paths) = (BTreeMap::<String, FileList>::new(), HashMap::default());
    for package in packages {
        let for_tests = has_tests(&package);
        let Package { id, pkg_path, errors, go_files, imports, .. } = package;
        let only_tests = for_tests && go_files.iter().all(|it| is_test_file(it));
        let path = pkg_path.strip_suffix("_test").filter(|_| only_tests).unwrap_or(&pkg_path);
        // Build systems let unrelated packages have one import path, such as `main`.
        let is_variant_of = |known: &FileList| {
            let mut plain = known.files.iter().filter(|it| !it.1).map(|it| &it.0);
            match for_tests {
                true => only_tests || plain.all(|it| go_files.contains(it)),
                false => plain.eq(&go_files),
            }
        };
        let is_free = !path.is_empty() && lists.get(path).is_none_or(is_variant_of);
        let path = if is_free { path } else { &id }.to_owned();

        let is_new = !lists.contains_key(&path);
        let list = lists.entry(path.clone()).or_default();
        list.files.extend(go_files.into_iter().map(|it| {
            let only_in_tests = is_test_file(&it) || for_tests && !is_new;
            (it, only_in_tests)
        }));
        list.files.sort_unstable();
        list.files.dedup_by(|a, b| a.0 == b.0);
        list.problems.extend(errors.into_iter().map(|error| {
            let place = if matches!(&*error.pos, "" | "-") { &path } else { &error.pos };
            (Diagnostic::problem(format!("{place}: {}", error.msg)), for_tests)
        }));
        for (written, id) in imports {
            list.imports.entry(written).or_insert(id);
        }
        paths.insert(id, path);
    }
    (lists, paths)
}
