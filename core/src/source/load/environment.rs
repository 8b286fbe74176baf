//! What a program was read with and from, so that an asker elsewhere can compare its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::checkout;
use super::config::Config;
use super::mod_file::ModFile;
use super::settings::{GivenSettings, Settings, flag_in};
use crate::binary::BuildInfo;
use crate::source::fs::FileSystem;
use crate::types::Origin;

/// The settings and the repository of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    /// The target's system.
    pub goos: String,
    /// The target's architecture.
    pub goarch: String,
    /// Whether cgo files count.
    pub cgo: bool,
    /// The value of `GOEXPERIMENT`.
    pub goexperiment: String,
    /// The build tags that were asked for, sorted.
    pub tags: Vec<String>,
    /// The root of the repository. It is empty for a program that is not from disk.
    pub root: String,
    /// The folder of each own module below `root`, by the module's path.
    pub modules: BTreeMap<String, String>,
}

/// A setting that an asker's environment gives another value than a program was read with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingConflict {
    /// Its name, such as `GOOS`.
    pub name: &'static str,
    /// The asker's value.
    pub asked: String,
    /// The program's.
    pub actual: String,
}

fn sorted_tags(list: &str) -> Vec<String> {
    let mut tags: Vec<String> = list.split([',', ' ']).map(str::to_owned).collect();
    tags.retain(|tag| !tag.is_empty());
    tags.sort_unstable();
    tags.dedup();
    tags
}

impl Environment {
    /// `own` has the path and the folder of each module. Of two with one path, the first counts.
    pub(super) fn new(
        root: &Path,
        own: &[(String, PathBuf)],
        settings: &Settings,
        config: &Config,
    ) -> Environment {
        let modules = own.iter().rev().filter_map(|(module, dir)| {
            Some((module.clone(), dir.strip_prefix(root).ok()?.to_string_lossy().into_owned()))
        });
        Environment {
            goos: settings.get("GOOS").into(),
            goarch: settings.get("GOARCH").into(),
            cgo: settings.cgo(),
            goexperiment: settings.get("GOEXPERIMENT").into(),
            tags: sorted_tags(&settings.chosen_tags(config)),
            modules: modules.collect(),
            root: root.to_string_lossy().into_owned(),
        }
    }

    pub(super) fn compiled(info: &BuildInfo) -> Environment {
        let own = info.modules.iter().filter(|(_, origin)| **origin == Origin::Own);
        Environment {
            goos: info.setting("GOOS").into(),
            goarch: info.setting("GOARCH").into(),
            cgo: info.setting("CGO_ENABLED") == "1",
            goexperiment: info.setting("GOEXPERIMENT").into(),
            tags: sorted_tags(info.setting("-tags")),
            modules: own.map(|(module, _)| (module.clone(), String::new())).collect(),
            ..Environment::default()
        }
    }

    /// The first setting that is given another value by `config`, this process's environment or
    /// `go env -w`.
    pub fn conflict(&self, config: &Config, fs: &dyn FileSystem) -> Option<SettingConflict> {
        let given = GivenSettings::by_user(config, fs);
        let set = |name| Some(given.get(name)).filter(|value| !value.is_empty());
        let tags = flag_in(&given.get("GOFLAGS"), "tags").map(|it| sorted_tags(it).join(","));
        let settings = [
            ("GOOS", set("GOOS"), self.goos.clone()),
            ("GOARCH", set("GOARCH"), self.goarch.clone()),
            ("CGO_ENABLED", set("CGO_ENABLED"), u8::from(self.cgo).to_string()),
            ("GOEXPERIMENT", set("GOEXPERIMENT"), self.goexperiment.clone()),
            ("GOFLAGS=-tags", tags, self.tags.join(",")),
        ];
        settings.into_iter().find_map(|(name, asked, actual)| {
            Some(SettingConflict { name, asked: asked.filter(|it| *it != actual)?, actual })
        })
    }

    /// The root of another checkout of this repository that holds `dir`: one that has an own
    /// module in the same place. With no modules to go by, it must have the same name.
    pub fn checkout_around<'a>(&self, dir: &'a Path, fs: &dyn FileSystem) -> Option<&'a Path> {
        let has_module = |root: &&Path| {
            self.modules.iter().any(|(module, folder)| {
                let file = ModFile::read_leniently(&root.join(folder).join("go.mod"), fs);
                file.is_some_and(|file| file.module == *module)
            })
        };
        let own_root = Path::new(&self.root);
        let root = match self.modules.is_empty() {
            true => checkout::root(dir, fs).filter(|it| it.file_name() == own_root.file_name()),
            false => dir.ancestors().find(has_module),
        };
        root.filter(|&root| root != own_root)
    }
}
