//! Go's `-overlay`: a JSON file that replaces, adds and deletes files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::config::Config;
use super::error::LoadError;
use super::paths::{clean_join, real_path};
use super::settings::Settings;
use crate::source::fs::{FileSystem, Layer, Replacement};

#[derive(Deserialize)]
struct Json {
    #[serde(default, rename = "Replace", alias = "replace")]
    replace: Option<BTreeMap<String, Option<String>>>,
}

/// The default one changes nothing.
#[derive(Debug, Default)]
pub(super) struct Overlay {
    json: Option<PathBuf>,
    /// For each path, the file that stands in for it, or `None` if it is deleted.
    pub replaced: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl Overlay {
    /// The overlay that the configuration or `GOFLAGS` names. Relative paths start at `dir`. The
    /// JSON is read from `recording`, which shows the same as `fs`.
    pub fn read(
        config: &Config,
        settings: &Settings,
        dir: &Path,
        (fs, recording): (&dyn FileSystem, &dyn FileSystem),
    ) -> Result<Overlay, LoadError> {
        let in_flags = settings.flag("overlay").filter(|it| !it.is_empty()).map(Path::new);
        let Some(path) = config.overlay.as_deref().or(in_flags) else {
            return Ok(Overlay::default());
        };
        let path = real_path(&dir.join(path), fs);
        let text =
            recording.read(&path).map_err(|source| LoadError::Io { path: path.clone(), source })?;
        let refused = |message: String| LoadError::Overlay { path: path.clone(), message };
        let json: Json = serde_json::from_slice(&text).map_err(|it| refused(it.to_string()))?;

        let mut replaced = BTreeMap::new();
        for (from, to) in json.replace.into_iter().flatten() {
            let to = to.filter(|to| !to.is_empty()).map(|to| real_path(&clean_join(dir, to), fs));
            if from.is_empty() {
                return Err(refused("a path to replace is empty".into()));
            } else if replaced.insert(clean_join(dir, &from), to).is_some() {
                return Err(refused(format!("{from} is replaced twice")));
            }
        }
        let is_file = |path: &&Path| replaced.get(*path).is_some_and(Option::is_some);
        let mut files = replaced.keys().map(PathBuf::as_path).filter(is_file);
        if let Some(both) = files.find_map(|file| file.ancestors().skip(1).find(is_file)) {
            return Err(refused(format!("{} is both a file and a folder", both.display())));
        }
        // A load frees the folders of modules of their links.
        for (from, to) in replaced.clone() {
            if let Some((dir, name)) = from.parent().zip(from.file_name()) {
                replaced.entry(real_path(dir, fs).join(name)).or_insert(to);
            }
        }
        Ok(Overlay { json: Some(path), replaced })
    }

    /// `fs` as it looks through the overlay.
    pub fn over(&self, fs: Arc<dyn FileSystem>) -> Arc<dyn FileSystem> {
        if self.replaced.is_empty() {
            return fs;
        }
        let replacement =
            |to: &Option<PathBuf>| to.clone().map_or(Replacement::Nothing, Replacement::File);
        let replaced = self.replaced.iter().map(|(from, to)| (from.clone(), replacement(to)));
        Arc::new(Layer::new(fs, replaced.collect()))
    }

    /// The files that it is made of.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.json.iter().chain(self.replaced.values().flatten())
    }

    /// The paths whose replacements are at or under `changed`, or with `None`, anywhere.
    pub fn affected_by<'a>(
        &'a self,
        changed: Option<&'a BTreeSet<PathBuf>>,
    ) -> impl Iterator<Item = &'a PathBuf> {
        let has_changed =
            move |to: &PathBuf| changed.is_none_or(|all| to.ancestors().any(|it| all.contains(it)));
        self.replaced
            .iter()
            .filter(move |(_, to)| to.as_ref().is_some_and(has_changed))
            .map(|it| it.0)
    }
}
