//! The Go installation: which release's source to read, and its build tags.

use std::path::Path;

use super::command;
use super::config::Config;
use super::constraint::Tags;
use super::error::LoadError;
use super::go_command::Running;
use super::main_modules::MainModules;
use super::mod_file::{ModFile, Source};
use super::settings::{Settings, VARIABLES};
use super::version::{GoVersion, Module};
use crate::source::Diagnostic;
use crate::source::fs::FileSystem;

/// The source of a release's own parser of `go.mod` and `go.work`.
const MOD_FILE_PARSER: &str = "src/cmd/vendor/golang.org/x/mod/modfile/rule.go";

/// The Go whose source is read.
#[derive(Debug)]
pub(super) struct Toolchain {
    pub settings: Settings,
    pub notes: Vec<Diagnostic>,
    /// The question about tags, left running until files are to be chosen.
    tags_command: Option<Running>,
    /// What it printed.
    listed_tags: Option<String>,
    has_go: bool,
    switched: bool,
}

impl Toolchain {
    /// Asks the `go` on `PATH`.
    pub fn ask(config: &Config, dir: &Path, fs: &dyn FileSystem) -> Result<Toolchain, LoadError> {
        let Some(go) = command::find(config, "go") else {
            let settings = Settings::without_go(config, fs);
            let note =
                Diagnostic::note("`go` is not on PATH, so the standard library is not loaded");
            let notes = settings.goroot.is_none().then_some(note).into_iter().collect();
            return Ok(Toolchain {
                settings,
                notes,
                tags_command: None,
                listed_tags: None,
                has_go: false,
                switched: false,
            });
        };
        Toolchain::ask_program(&go, &[], config, dir, fs)
    }

    fn ask_program(
        go: &Path,
        env: &[(&str, &str)],
        config: &Config,
        dir: &Path,
        fs: &dyn FileSystem,
    ) -> Result<Toolchain, LoadError> {
        let arguments = [&["-json"], VARIABLES].concat();
        let env_command = Running::start(go, "env", &arguments, env, config, dir)?;
        let tags_command = Some(ask_tags(go, env, config, dir)?);
        let variables = serde_json::from_str(&env_command.output()?)
            .map_err(|error| LoadError::Go { command: "env", message: error.to_string() })?;
        let settings = Settings::new(variables, config, fs);
        Ok(Toolchain {
            settings,
            notes: Vec::new(),
            tags_command,
            listed_tags: None,
            has_go: true,
            switched: false,
        })
    }

    /// Switches to the release that Go would run for `mains`, if it is on this machine. Fails if
    /// their files have a directive that this release does not know.
    pub fn upgrade_for(
        &mut self,
        mains: &MainModules,
        config: &Config,
        dir: &Path,
        fs: &dyn FileSystem,
    ) -> Result<(), LoadError> {
        let file = mains.governing_file();
        let (wanted, name) = wanted_release(file, &self.settings);
        if !self.has_go {
            self.settings.version = self.settings.version.max(wanted);
        } else if wanted != self.settings.version
            && let Some(message) = self.switch_to(wanted, &name, config, dir, fs)?
        {
            let path = file.map(|file| file.path.clone());
            self.notes.push(Diagnostic { path, ..Diagnostic::note(message) });
        }
        self.check_directives(mains, fs)
    }

    /// Fails if the files of `mains` have a directive that their release does not know.
    pub fn check_directives(
        &self,
        mains: &MainModules,
        fs: &dyn FileSystem,
    ) -> Result<(), LoadError> {
        let (wanted, _) = wanted_release(mains.governing_file(), &self.settings);
        let knows = |verb: &str| self.knows_directive(wanted, verb, fs);
        mains.files().try_for_each(|file| file.check_directives(knows))
    }

    /// Looks where Go does: on `PATH`, then in the module cache. Gives a note for the user.
    fn switch_to(
        &mut self,
        wanted: GoVersion,
        name: &str,
        config: &Config,
        dir: &Path,
        fs: &dyn FileSystem,
    ) -> Result<Option<String>, LoadError> {
        if let Some(go) = command::find(config, name) {
            *self = Toolchain::ask_program(&go, &[("GOROOT", "")], config, dir, fs)?;
            return Ok(None);
        }
        let (release, installed) = (wanted.release(), self.settings.version);
        let (os, arch) = (self.settings.get("GOHOSTOS"), self.settings.get("GOHOSTARCH"));
        let version = format!("v0.0.1-{name}.{os}-{arch}");
        let module = Module { path: "golang.org/toolchain".into(), version };
        let Some(goroot) = self.settings.module_cache.folder(&Source::Cache(module), fs) else {
            return Ok(Some(format!(
                "Go {wanted} is wanted but not downloaded; reading the standard library of Go \
                 {installed} (`go version` here downloads it)"
            )));
        };
        // Go makes a downloaded toolchain executable only when it first runs it. Until then the
        // installed one's experiments stand in.
        let go = command::program_in(&goroot.join("bin"), "go");
        if let Ok(command) = ask_tags(&go, &[("GOROOT", &goroot.to_string_lossy())], config, dir) {
            self.tags_command = Some(command);
        }
        self.settings.use_release(goroot, release, fs);
        self.switched = true;
        Ok(Some(format!("reading the standard library of Go {release} from the module cache")))
    }

    /// Whether the release `wanted` has a directive that ours does not. Without its source, any
    /// later release may.
    fn knows_directive(&self, wanted: GoVersion, verb: &str, fs: &dyn FileSystem) -> bool {
        let goroot = self.settings.goroot.as_ref().filter(|_| self.settings.version >= wanted);
        let Some(parser) = goroot.and_then(|root| fs.read(&root.join(MOD_FILE_PARSER)).ok()) else {
            return wanted.minor > GoVersion::ASSUMED.minor;
        };
        let parser = String::from_utf8_lossy(&parser);
        let mut cases = parser.lines().filter_map(|line| line.trim_start().strip_prefix("case "));
        cases.any(|case| case.contains(&format!("\"{verb}\"")))
    }

    /// Every build tag that holds.
    pub fn tags(&mut self, config: &Config) -> Result<Tags, LoadError> {
        let settings = &self.settings;
        if let Some(command) = self.tags_command.take() {
            self.listed_tags = Some(command.output()?);
        }
        let answer = &self.listed_tags;
        let listed = answer.as_deref().unwrap_or_default().split(['[', ']', ' ', '\n']);
        let mut tags: Vec<String> = listed.map(str::to_owned).collect();
        if answer.is_none() || self.switched {
            tags.retain(|tag| !tag.starts_with("go1."));
            // The bound keeps an absurd `go` line cheap.
            tags.extend((1..=settings.version.minor.min(1000)).map(|minor| format!("go1.{minor}")));
        }
        tags.extend(settings.chosen_tags(config).split([',', ' ']).map(str::to_owned));
        tags.retain(|tag| !tag.is_empty());
        Ok(Tags::new(
            settings.get("GOOS"),
            settings.get("GOARCH"),
            settings.cgo(),
            tags,
            settings.platforms.clone(),
        ))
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

/// The release that `GOTOOLCHAIN` and the `go` and `toolchain` lines add up to, and its name.
fn wanted_release(file: Option<&ModFile>, settings: &Settings) -> (GoVersion, String) {
    let setting = settings.get("GOTOOLCHAIN");
    let (least, mode) = setting.split_once('+').unwrap_or((setting, setting));
    // A name is looked up as a program, so it must not lead to another folder.
    let named = |name: &str| {
        let version = GoVersion::of_toolchain(name).filter(|_| !name.contains(['/', '\\']))?;
        Some((version, name.to_owned()))
    };
    let numbered = |version: GoVersion| (version, format!("go{}", version.release()));
    // Releases before 1.21 never switch.
    let switches = settings.version.minor >= 21;
    let base = named(least).filter(|_| switches).unwrap_or_else(|| numbered(settings.version));
    let toolchain = file.and_then(|file| named(file.toolchain.as_ref()?));
    let toolchain = toolchain.filter(|_| switches && matches!(mode, "auto" | "path"));
    let lines = toolchain.into_iter().chain(file.and_then(|file| file.go).map(numbered));
    lines.fold(base, |latest, next| if next.0 > latest.0 { next } else { latest })
}
