//! The Go installation: its settings, its build tags, and which release's source to read.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::constraint::{Tags, is_known_system};
use super::go_command::{self, Running};
use super::main_modules::MainModules;
use super::mod_file::ModFile;
use super::module_cache::ModuleCache;
use super::version::{GoVersion, Module};
use super::{Config, LoadError};
use crate::source::Diagnostic;
use crate::source::fs::FileSystem;
use crate::types::{DirectRule, Target};

const VARIABLES: &[&str] = &[
    "CGO_ENABLED",
    "GO111MODULE",
    "GOARCH",
    "GOFLAGS",
    "GOHOSTARCH",
    "GOHOSTOS",
    "GOMODCACHE",
    "GOOS",
    "GOPATH",
    "GOROOT",
    "GOVERSION",
    "GOWORK",
];

/// What `go env` says; without Go, what the environment does.
#[derive(Debug)]
pub(super) struct Settings {
    variables: HashMap<String, String>,
    pub goroot: Option<PathBuf>,
    pub version: GoVersion,
}

impl Settings {
    fn new(variables: HashMap<String, String>) -> Settings {
        let mut settings = Settings { variables, goroot: None, version: GoVersion::ASSUMED };
        let goroot = PathBuf::from(settings.get("GOROOT"));
        settings.goroot = goroot.is_absolute().then_some(goroot);
        settings.version =
            GoVersion::of_toolchain(settings.get("GOVERSION")).unwrap_or(settings.version);
        settings
    }

    fn without_go(config: &Config) -> Settings {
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
        Settings::new(variables)
    }

    pub fn get(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    pub fn cgo(&self) -> bool {
        self.get("CGO_ENABLED") == "1"
    }

    /// The value of the last `-name=value` in `GOFLAGS`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        let values = quoted_words(self.get("GOFLAGS"))
            .filter_map(|flag| flag.trim_start_matches('-').strip_prefix(name)?.strip_prefix('='));
        values.last()
    }

    pub fn module_cache(&self) -> ModuleCache {
        ModuleCache::new(self.get("GOMODCACHE").into())
    }

    pub fn target(&self, fs: &dyn FileSystem) -> Result<Target, LoadError> {
        let (os, arch) = (self.get("GOOS"), self.get("GOARCH"));
        // A later release may have more systems, and has a file for each.
        let in_release =
            |root: &PathBuf| fs.is_file(&root.join(format!("src/internal/goos/zgoos_{os}.go")));
        if !is_known_system(os) && !self.goroot.as_ref().is_some_and(in_release) {
            return Err(LoadError::System(os.into()));
        }
        let mut target =
            Target::for_arch(arch).ok_or_else(|| LoadError::Architecture(arch.into()))?;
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

/// The Go whose source is read.
#[derive(Debug)]
pub(super) struct Toolchain {
    pub settings: Settings,
    pub notes: Vec<Diagnostic>,
    /// The question about tags, left running until files are to be chosen.
    asking: Option<Running>,
    upgraded: bool,
}

impl Toolchain {
    pub fn ask(config: &Config, dir: &Path) -> Result<Toolchain, LoadError> {
        let Some(go) = go_command::find(config) else {
            let settings = Settings::without_go(config);
            let note =
                Diagnostic::note("`go` is not on PATH, so the standard library is not loaded");
            let notes = settings.goroot.is_none().then_some(note).into_iter().collect();
            return Ok(Toolchain { settings, notes, asking: None, upgraded: false });
        };
        let env = Running::start(&go, "env", &[&["-json"], VARIABLES].concat(), &[], config, dir)?;
        let asking = Some(ask_tags(&go, &[], config, dir)?);
        let variables = serde_json::from_str(&env.output()?)
            .map_err(|error| LoadError::Go { command: "env", message: error.to_string() })?;
        Ok(Toolchain {
            settings: Settings::new(variables),
            notes: Vec::new(),
            asking,
            upgraded: false,
        })
    }

    /// Switches to the release that Go would run for `mains`, if the module cache has it.
    pub fn upgrade_for(
        &mut self,
        mains: &MainModules,
        config: &Config,
        dir: &Path,
        fs: &dyn FileSystem,
    ) {
        let Some(file) = mains.governing_file() else { return };
        let installed = self.settings.version;
        let wanted = wanted_release(file, &config.var("GOTOOLCHAIN"), installed);
        if self.asking.is_none() {
            self.settings.version = installed.max(wanted);
            return;
        }
        if wanted == installed {
            return;
        }
        let release = wanted.release();
        let (os, arch) = (self.settings.get("GOHOSTOS"), self.settings.get("GOHOSTARCH"));
        let version = format!("v0.0.1-go{release}.{os}-{arch}");
        let module = Module { path: "golang.org/toolchain".into(), version };
        let message = match self.settings.module_cache().folder(&module, fs) {
            Some(goroot) => {
                self.switch_to(goroot, release, config, dir);
                format!("reading the standard library of Go {release} from the module cache")
            }
            None => format!(
                "Go {wanted} is wanted but not downloaded; reading the standard library of Go \
                 {installed} (`go version` here downloads it)"
            ),
        };
        self.notes.push(Diagnostic::note(message).in_file(&file.path));
    }

    fn switch_to(&mut self, goroot: PathBuf, release: GoVersion, config: &Config, dir: &Path) {
        // Go makes a downloaded toolchain executable only when it first runs it. Until then the
        // installed one's experiments stand in.
        let go = go_command::program_in(&goroot.join("bin"));
        if let Ok(asking) = ask_tags(&go, &[("GOROOT", &goroot.to_string_lossy())], config, dir) {
            self.asking = Some(asking);
        }
        self.settings.goroot = Some(goroot);
        self.settings.version = release;
        self.upgraded = true;
    }

    /// Every build tag that holds.
    pub fn tags(&mut self, config: &Config) -> Result<Tags, LoadError> {
        let settings = &self.settings;
        let answer = self.asking.take().map(Running::output).transpose()?;
        let listed = answer.as_deref().unwrap_or_default().split(['[', ']', ' ', '\n']);
        let mut tags: Vec<String> = listed.map(str::to_owned).collect();
        if answer.is_none() || self.upgraded {
            tags.retain(|tag| !tag.starts_with("go1."));
            // The bound keeps an absurd `go` line cheap.
            tags.extend((1..=settings.version.minor.min(1000)).map(|minor| format!("go1.{minor}")));
        }
        let chosen = match config.tags.as_slice() {
            [] => settings.flag("tags").unwrap_or_default().to_owned(),
            tags => tags.join(","),
        };
        tags.extend(chosen.split([',', ' ']).map(str::to_owned));
        tags.retain(|tag| !tag.is_empty());
        Ok(Tags::new(settings.get("GOOS"), settings.get("GOARCH"), settings.cgo(), tags))
    }
}

fn ask_tags(
    go: &Path,
    env: &[(&str, &str)],
    config: &Config,
    dir: &Path,
) -> Result<Running, LoadError> {
    // The first two undo flags in `GOFLAGS` that this command would refuse.
    let arguments = [
        "-json=false",
        "-modfile=",
        "-f",
        "{{context.ToolTags}} {{context.ReleaseTags}}",
        "unsafe",
    ];
    Running::start(go, "list", &arguments, &[env, &[("GO111MODULE", "off")]].concat(), config, dir)
}

/// The release that `GOTOOLCHAIN` and the `go` and `toolchain` lines add up to.
fn wanted_release(file: &ModFile, setting: &str, installed: GoVersion) -> GoVersion {
    let base = GoVersion::of_toolchain(setting).unwrap_or(installed);
    let may_switch = setting.is_empty() || setting.ends_with("auto") || setting.ends_with("path");
    [file.go, file.toolchain.filter(|_| may_switch)].into_iter().flatten().fold(base, Ord::max)
}
