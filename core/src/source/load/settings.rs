//! Go's settings: what `go env` says, or without Go, what the environment does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::config::Config;
use super::error::LoadError;
use super::module_cache::ModuleCache;
use super::paths::clean_join;
use super::platforms::{self, Platforms};
use super::version::GoVersion;
use crate::source::fs::FileSystem;
use crate::types::{DirectRule, Target};

/// What `go env` is asked for.
pub(super) const VARIABLES: &[&str] = &[
    "CGO_ENABLED",
    "GO111MODULE",
    "GOARCH",
    "GOENV",
    "GOEXPERIMENT",
    "GOFLAGS",
    "GOHOSTARCH",
    "GOHOSTOS",
    "GOMODCACHE",
    "GOOS",
    "GOPATH",
    "GOROOT",
    "GOVERSION",
];

/// Variables that are read without `go env`, since it runs with values of our own for them.
const UNASKED: [&str; 2] = ["GOTOOLCHAIN", "GOWORK"];

/// The values that the environment gives, or else a file of settings. No `go` is run for them.
pub(super) struct GivenSettings<'a> {
    config: &'a Config,
    /// The text of each file. The first with a line for a name decides.
    files: Vec<String>,
}

impl<'a> GivenSettings<'a> {
    fn new(config: &'a Config, paths: impl Iterator<Item = PathBuf>, fs: &dyn FileSystem) -> Self {
        let files = paths.filter_map(|path| fs.read(&path).ok());
        GivenSettings {
            config,
            files: files.map(|it| String::from_utf8_lossy(&it).into()).collect(),
        }
    }

    /// Those of the environment and of `go env -w`.
    pub fn by_user(config: &'a Config, fs: &dyn FileSystem) -> Self {
        let set = |name| Some(config.var(name)).filter(|it| !it.is_empty()).map(PathBuf::from);
        let folder = match std::env::consts::OS {
            "windows" => set("AppData"),
            "macos" => set("HOME").map(|home| home.join("Library/Application Support")),
            _ => set("XDG_CONFIG_HOME").or_else(|| Some(set("HOME")?.join(".config"))),
        };
        let file = set("GOENV").or_else(|| Some(folder?.join("go/env")));
        GivenSettings::new(config, file.into_iter().filter(|it| it != Path::new("off")), fs)
    }

    /// Empty if it is not set.
    pub fn get(&self, name: &str) -> String {
        let saved = || {
            let mut lines = self.files.iter().flat_map(|text| text.lines().rev());
            lines.find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        Some(self.config.var(name)).filter(|it| !it.is_empty()).or_else(saved).unwrap_or_default()
    }
}

/// Nothing here depends on the module that is loaded, except the release.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    variables: HashMap<String, String>,
    pub goroot: Option<PathBuf>,
    pub version: GoVersion,
    pub platforms: Arc<Platforms>,
    /// The shell's folder and the configured one, before links are followed.
    pub named_folders: [PathBuf; 2],
    pub module_cache: ModuleCache,
}

impl Settings {
    /// `variables` are the values of [`VARIABLES`].
    pub fn new(
        mut variables: HashMap<String, String>,
        config: &Config,
        fs: &dyn FileSystem,
    ) -> Settings {
        let path = |name| variables.get(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let goroot = path("GOROOT");
        // What `go env -w` saved comes before the installation's defaults.
        let files = [path("GOENV"), goroot.as_ref().map(|root| root.join("go.env"))];
        let given = GivenSettings::new(config, files.into_iter().flatten(), fs);
        variables.extend(UNASKED.map(|name| (name.into(), given.get(name))));
        let version = variables.get("GOVERSION").and_then(|name| GoVersion::of_toolchain(name));
        let version = version.unwrap_or(GoVersion::ASSUMED);
        let platforms = Arc::new(Platforms::of(goroot.as_deref(), version, fs));
        let by_shell = PathBuf::from(config.var("PWD"));
        let named_folders = [clean_join(&by_shell, ""), clean_join(&by_shell, &config.dir)];
        let module_cache =
            ModuleCache::new(variables.get("GOMODCACHE").map(PathBuf::from).unwrap_or_default());
        Settings { variables, goroot, version, platforms, named_folders, module_cache }
    }

    /// Takes the source of another release.
    pub fn use_release(&mut self, goroot: PathBuf, version: GoVersion, fs: &dyn FileSystem) {
        self.platforms = Arc::new(Platforms::of(Some(&goroot), version, fs));
        (self.goroot, self.version) = (Some(goroot), version);
    }

    pub fn without_go(config: &Config, fs: &dyn FileSystem) -> Settings {
        let mut variables: HashMap<String, String> =
            VARIABLES.iter().map(|&name| (name.to_owned(), config.var(name))).collect();
        let mut or_default = |name: &str, default: String| {
            let value = variables.entry(name.to_owned()).or_default();
            if value.is_empty() {
                *value = default;
            }
            value.clone()
        };
        let (os, arch) = host();
        or_default("GOOS", os.into());
        or_default("GOARCH", arch.into());
        let gopath = or_default("GOPATH", format!("{}/go", config.var("HOME")));
        let first = std::env::split_paths(&gopath).next().unwrap_or_default();
        or_default("GOMODCACHE", format!("{}/pkg/mod", first.display()));
        Settings::new(variables, config, fs)
    }

    pub fn get(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    /// Takes the architecture that a build system builds for.
    pub fn use_architecture(&mut self, arch: &str) {
        self.variables.insert("GOARCH".into(), arch.into());
    }

    pub fn cgo(&self) -> bool {
        self.get("CGO_ENABLED") == "1"
    }

    /// The value of the last `-name=value` in `GOFLAGS`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        flag_in(self.get("GOFLAGS"), name)
    }

    /// The list of build tags that the user asks for.
    pub fn chosen_tags(&self, config: &Config) -> String {
        match config.tags.as_slice() {
            [] => self.flag("tags").unwrap_or_default().to_owned(),
            tags => tags.join(","),
        }
    }

    /// The working folder `dir` as Go sees it: through the links that the shell came by, unless
    /// that was to another folder, as with `-C`.
    pub fn shell_path(&self, dir: &Path, fs: &dyn FileSystem) -> PathBuf {
        let by_shell = &self.named_folders[0];
        let leads_here = || fs.canonicalize(by_shell).is_ok_and(|real| real == dir);
        if by_shell != dir && by_shell.is_absolute() && leads_here() {
            return by_shell.clone();
        }
        dir.into()
    }

    pub fn target(&self, fs: &dyn FileSystem) -> Result<Target, LoadError> {
        self.target_of(self.get("GOOS"), self.get("GOARCH"), fs)
    }

    pub fn target_of(
        &self,
        os: &str,
        arch: &str,
        fs: &dyn FileSystem,
    ) -> Result<Target, LoadError> {
        if !self.platforms.is_system(os) {
            return Err(LoadError::System(os.into()));
        }
        let mut target = Target::for_arch(arch)
            .or_else(|| platforms::target_in_source(self.goroot.as_ref()?, arch, fs))
            .ok_or_else(|| LoadError::Architecture(arch.into()))?;
        if self.version.minor < 26 {
            target.direct = DirectRule::PointerShaped;
        }
        Ok(target)
    }
}

/// This machine, in Go's names.
fn host() -> (&'static str, &'static str) {
    let os = match std::env::consts::OS {
        "macos" => "darwin",
        same => same,
    };
    let arch = match std::env::consts::ARCH {
        "x86" => "386",
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "loongarch64" => "loong64",
        "powerpc64" if cfg!(target_endian = "little") => "ppc64le",
        "powerpc64" => "ppc64",
        same => same,
    };
    (os, arch)
}

/// The value of the last `-name=value` in `flags`.
pub(super) fn flag_in<'a>(flags: &'a str, name: &str) -> Option<&'a str> {
    let values = quoted_words(flags)
        .filter_map(|flag| flag.trim_start_matches('-').strip_prefix(name)?.strip_prefix('='));
    values.last()
}

/// Splits at blanks, except in a word that starts with a quote.
fn quoted_words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let split = match text.chars().next()? {
            quote @ ('"' | '\'') => text[1..].split_once(quote),
            _ => text.split_once(char::is_whitespace),
        };
        let (word, rest) = split.unwrap_or((text, ""));
        text = rest;
        Some(word)
    })
}
