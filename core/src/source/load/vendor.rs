//! The `vendor` folder of a module or a workspace.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::error::NotFound;
use super::main_modules::MainModules;
use super::mod_file::{Replace, Source};
use super::settings::Settings;
use super::version::{GoVersion, Module};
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
        let file = mains.governing_file()?;
        let (dir, command) = match &mains.work {
            Some(work) => (work.path.with_file_name("vendor"), "work"),
            None => (mains.modules.first()?.dir.join("vendor"), "mod"),
        };
        let mode = settings.flag("mod").filter(|mode| !mode.is_empty());
        if mode.is_none() && !fs.is_dir(&dir) {
            return None;
        }
        let text = fs.read(&dir.join("modules.txt")).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let used = match mode {
            Some(mode) => mode == "vendor",
            None => {
                let first_line = text.lines().next().unwrap_or_default();
                file.go >= Some(GoVersion::language(14))
                    && is_marked(first_line, "workspace") == mains.work.is_some()
            }
        };
        used.then(|| {
            let manifest = Manifest::parse(&text, &file.dir);
            let stale = manifest.check(mains).err().map(|message| {
                Diagnostic::problem(format!("{message}; run `go {command} vendor`"))
                    .in_file(dir.join("modules.txt"))
            });
            let listed = (file.go >= Some(GoVersion::language(23))).then_some(manifest.packages);
            Vendor { dir, stale, listed, command }
        })
    }

    /// Whether a folder for this import path would count.
    pub fn admits(&self, path: &str) -> bool {
        self.listed.as_ref().is_none_or(|listed| listed.contains(path))
    }

    /// Fails if the copies in the folder may not be what a build would use. One changed line can
    /// change the version of any module, so none of them is trusted.
    pub fn require_current(&self) -> Result<(), NotFound> {
        self.stale.as_ref().map_or(Ok(()), |_| Err(NotFound::StaleVendor(self.command)))
    }

    pub fn not_found(&self) -> NotFound {
        NotFound::NotVendored(self.command)
    }
}

/// Whether `line` is a list of marks, such as `## explicit; go 1.21`, that has `mark`.
fn is_marked(line: &str, mark: &str) -> bool {
    line.strip_prefix("## ").is_some_and(|marks| marks.split(';').any(|it| it.trim() == mark))
}

/// What `modules.txt` records.
#[derive(Default)]
struct Manifest {
    packages: HashSet<String>,
    /// The modules that have packages in the folder.
    providers: Vec<Module>,
    /// The modules that a `go.mod` required.
    explicit: HashSet<Module>,
    replaces: Vec<Replace>,
}

impl Manifest {
    /// Relative folders start at `dir`.
    fn parse(text: &str, dir: &Path) -> Manifest {
        let mut manifest = Manifest::default();
        let mut current = None;
        for (number, line) in (1..).zip(text.lines()) {
            if let Some(heading) = line.strip_prefix("# ") {
                let words: Vec<&str> = heading.split_whitespace().collect();
                manifest.replaces.extend(Replace::parse(number, &words, dir));
                current = match words[..] {
                    [path, version, ..] if version != "=>" => Some(Module::new(path, version)),
                    _ => None,
                };
            } else if is_marked(line, "explicit") {
                manifest.explicit.extend(current.clone());
            } else if !line.starts_with('#') && !line.trim().is_empty() {
                manifest.packages.insert(line.trim().into());
                if current.as_ref() != manifest.providers.last() {
                    manifest.providers.extend(current.clone());
                }
            }
        }
        manifest
    }

    /// Fails with the first difference from the main modules' files for which Go would refuse.
    fn check(&self, mains: &MainModules) -> Result<(), String> {
        let lone_file = mains.governing_file().filter(|_| mains.work.is_none());
        // Before Go 1.14 the file recorded only the modules that provide packages.
        let complete = lone_file.is_none_or(|file| file.go >= Some(GoVersion::language(14)));
        let requires = || mains.files().flat_map(|file| &file.requires);
        for required in requires().filter(|module| !self.explicit.contains(module)) {
            match self.providers.iter().find(|it| it.path == required.path) {
                Some(Module { version, .. }) if *version != required.version => {
                    return Err(format!("go.mod requires {required}, but {version} is vendored"));
                }
                _ if complete => {
                    return Err(format!(
                        "go.mod requires {required}, but that is not recorded here"
                    ));
                }
                _ => {}
            }
        }
        let required: HashSet<&Module> = requires().collect();
        let all_required = lone_file.is_some_and(|file| file.is_pruned());
        let mut must_be_required =
            self.providers.iter().filter(|it| all_required || self.explicit.contains(it));
        if let Some(module) = must_be_required.find(|it| !required.contains(it)) {
            return Err(format!("{module} is vendored, but go.mod does not require it"));
        }
        let mut excluded = self.providers.iter().filter(|it| mains.excludes(it));
        if let Some(module) = excluded.next().filter(|_| all_required) {
            return Err(format!("{module} is vendored, but go.mod excludes it"));
        }
        self.check_replacements(mains, complete)
    }

    fn check_replacements(&self, mains: &MainModules, complete: bool) -> Result<(), String> {
        let current = |replace: &Replace| {
            mains
                .replacement(&replace.path, replace.version.as_deref())
                .map_err(|it| it.to_string())
        };
        for replace in mains.files().flat_map(|file| &file.replaces) {
            let recorded = self.replaces.iter().rfind(|it| it.has_target_of(replace));
            let recorded: Option<&Source> = recorded.map(|it| &it.with);
            let provides = |it: &Module| {
                it.path == replace.path && Some(&it.version) == replace.version.as_ref()
            };
            let is_due = complete || recorded.is_some() || self.providers.iter().any(provides);
            if is_due && recorded != current(replace)? {
                return Err(format!("the replacement of {} is not what is vendored", replace.path));
            }
        }
        for recorded in &self.replaces {
            if current(recorded)?.is_none() {
                return Err(format!(
                    "{} is vendored from a replacement that is gone",
                    recorded.path
                ));
            }
        }
        Ok(())
    }
}
