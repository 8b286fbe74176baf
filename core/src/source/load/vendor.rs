//! The `vendor` folder of a module or a workspace.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::error::NotFound;
use super::main_modules::MainModules;
use super::settings::Settings;
use super::version::GoVersion;
use crate::source::Diagnostic;
use crate::source::fs::FileSystem;

#[derive(Debug)]
pub(super) struct Vendor {
    pub dir: PathBuf,
    /// Set if `modules.txt` disagrees with `go.mod`, in which case Go refuses to build.
    pub stale: Option<Diagnostic>,
    /// From Go 1.23, only the packages that `modules.txt` lists count.
    listed: Option<HashSet<String>>,
    /// The `go` subcommand that refreshes the folder.
    command: &'static str,
}

impl Vendor {
    /// The vendor folder, if Go would use it instead of the module cache.
    pub fn find(mains: &MainModules, settings: &Settings, fs: &dyn FileSystem) -> Option<Vendor> {
        let go = mains.governing_file()?.go;
        let (dir, command) = match &mains.work {
            Some(work) => (work.path.with_file_name("vendor"), "work"),
            None => (mains.modules.first()?.dir.join("vendor"), "mod"),
        };
        let manifest = fs.read(&dir.join("modules.txt")).unwrap_or_default();
        let manifest = String::from_utf8_lossy(&manifest);
        let used = match settings.flag("mod") {
            Some(mode) if !mode.is_empty() => mode == "vendor",
            _ => {
                go >= Some(GoVersion::language(14))
                    && manifest.starts_with("## workspace") == mains.work.is_some()
                    && fs.is_dir(&dir)
            }
        };
        used.then(|| {
            let packages = manifest.lines().filter(|line| !line.starts_with('#'));
            let listed = packages.map(|line| line.trim().to_owned());
            let listed = (go >= Some(GoVersion::language(23))).then(|| listed.collect());
            let stale = disagreement(mains, &manifest).map(|message| {
                Diagnostic::problem(format!("{message}; run `go {command} vendor`"))
                    .in_file(dir.join("modules.txt"))
            });
            Vendor { dir, stale, listed, command }
        })
    }

    /// Whether a folder for this import path would count.
    pub fn admits(&self, path: &str) -> bool {
        self.listed.as_ref().is_none_or(|listed| listed.contains(path))
    }

    pub fn not_found(&self) -> NotFound {
        NotFound::NotVendored(self.command)
    }
}

/// The first requirement that is vendored at another version. In a workspace that is normal.
fn disagreement(mains: &MainModules, manifest: &str) -> Option<String> {
    let [main] = mains.modules.as_slice() else { return None };
    let headings = manifest.lines().filter_map(|line| {
        let mut words = line.strip_prefix("# ")?.split_whitespace();
        Some((words.next()?, words.next().filter(|version| *version != "=>")?))
    });
    let vendored: HashMap<&str, &str> = headings.collect();
    main.file.requires.iter().find_map(|required| {
        let version = vendored.get(required.path.as_str())?;
        (*version != required.version)
            .then(|| format!("go.mod requires {required}, but {version} is vendored"))
    })
}
