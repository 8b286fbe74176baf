//! Asks a build system for the packages, by the driver protocol of `golang.org/x/tools/go/packages`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize};

use super::command::{self, LONG_OUTPUT_BYTES, Process};
use super::config::Config;
use super::error::LoadError;
use super::overlay::Overlay;
use super::settings::Settings;
use crate::source::fs::FileSystem;

/// `NeedName | NeedFiles | NeedImports | NeedDeps | NeedTypesSizes`.
const LOAD_MODE: u32 = 1 | 1 << 1 | 1 << 3 | 1 << 4 | 1 << 9;

/// What marks the root of a project, in order of preference.
const PROJECT_FILES: [&[&str]; 3] =
    [&["MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE"], &["go.work"], &["go.mod"]];

#[derive(Serialize)]
struct Request {
    mode: u32,
    env: Vec<String>,
    build_flags: Vec<String>,
    tests: bool,
    /// The text of each replaced file, in base 64.
    overlay: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Response {
    not_handled: bool,
    pub arch: String,
    /// The ids of the packages that the patterns match.
    #[serde(deserialize_with = "or_empty")]
    pub roots: Vec<String>,
    #[serde(deserialize_with = "or_empty")]
    pub packages: Vec<Package>,
}

/// A package, or a variant of it for some test.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Package {
    #[serde(rename = "ID")]
    pub id: String,
    pub name: String,
    pub pkg_path: String,
    #[serde(deserialize_with = "or_empty")]
    pub errors: Vec<PackageError>,
    #[serde(deserialize_with = "or_empty")]
    pub go_files: Vec<PathBuf>,
    #[serde(deserialize_with = "or_empty")]
    pub compiled_go_files: Vec<PathBuf>,
    /// The id that each import leads to.
    #[serde(deserialize_with = "or_empty")]
    pub imports: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct PackageError {
    pub pos: String,
    pub msg: String,
}

/// Go writes an empty list or map as `null`.
fn or_empty<'a, D: Deserializer<'a>, T: Default + Deserialize<'a>>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

#[derive(Debug)]
pub(super) struct Driver {
    program: PathBuf,
    /// Where it runs: with no patterns, at the root of the project.
    pub dir: PathBuf,
    /// That root.
    pub project: PathBuf,
}

impl Driver {
    /// The one that `GOPACKAGESDRIVER` names, or else `gopackagesdriver` on `PATH`.
    pub fn find(config: &Config, dir: &Path, fs: &dyn FileSystem) -> Option<Driver> {
        let program = match &*config.var("GOPACKAGESDRIVER") {
            "off" => return None,
            "" => command::find(config, "gopackagesdriver")?,
            path if path.contains(std::path::is_separator) => dir.join(path),
            name => command::find(config, name).unwrap_or_else(|| name.into()),
        };
        let marked = PROJECT_FILES.iter().find_map(|names| {
            dir.ancestors().find(|dir| names.iter().any(|name| fs.is_file(&dir.join(name))))
        });
        let project = marked.or_else(|| super::checkout::root(dir, fs)).unwrap_or(dir);
        let dir = if config.patterns.is_empty() { project } else { dir };
        Some(Driver { program, dir: dir.into(), project: project.into() })
    }

    /// Its answer, or `None` if it leaves the question to Go.
    pub fn ask(
        &self,
        config: &Config,
        settings: &Settings,
        overlay: &Overlay,
        fs: &dyn FileSystem,
    ) -> Result<Option<Response>, LoadError> {
        let failed = |message: String| LoadError::Driver { program: self.program.clone(), message };
        let mut command = command::prepare(&self.program, config, &self.dir);
        command.env("PWD", &self.dir).args(&config.patterns);
        command.args(config.patterns.is_empty().then_some("./..."));

        let mut env: BTreeMap<_, _> = std::env::vars_os().collect();
        env.extend(
            command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into()))),
        );
        let tags = Some(settings.chosen_tags(config)).filter(|tags| !tags.is_empty());
        let text = |path: &PathBuf| {
            Some((path.to_str()?.to_owned(), BASE64_STANDARD.encode(fs.read(path).ok()?)))
        };
        let request = Request {
            mode: LOAD_MODE,
            env: env
                .iter()
                .map(|(name, value)| format!("{}={}", name.display(), value.display()))
                .collect(),
            build_flags: tags.map(|tags| format!("-tags={tags}")).into_iter().collect(),
            tests: config.tests || config.patterns.is_empty() && !config.no_tests,
            overlay: overlay.replaced.keys().filter_map(text).collect(),
        };
        let request = serde_json::to_vec(&request).map_err(|error| failed(error.to_string()))?;

        let output = Process::start(&mut command, request, config);
        let output = output.and_then(|it| it.output(LONG_OUTPUT_BYTES)).map_err(failed)?;
        let response: Response = serde_json::from_slice(&output)
            .map_err(|error| failed(format!("its answer is malformed: {error}")))?;
        match response.not_handled {
            true => Ok(None),
            false if config.platforms.len() > 1 => {
                Err(failed("it describes one platform at a time; give --platform once".into()))
            }
            false => Ok(Some(response)),
        }
    }
}
