//! Finds the modules of the repository, other than those of the working folder.

use std::path::Path;

use super::environment::checkout_root;
use super::finder::{Finder, Mode};
use super::main_modules;
use super::setup::Setup;
use crate::source::Diagnostic;

/// A finder for each set of the repository's modules that `primary` does not have, and why some
/// modules cannot be read.
pub(super) fn other_modules(setup: &Setup, primary: &Finder) -> (Vec<Finder>, Vec<Diagnostic>) {
    let (mut finders, mut problems) = (Vec::<Finder>::new(), Vec::new());
    let Mode::Modules(modules) = &primary.mode else { return (finders, problems) };
    let (fs, settings) = (setup.folders.fs(), &setup.toolchain.settings);
    let versioned = checkout_root(&primary.dir, fs);
    let governing = modules.mains.governing_file().and_then(|file| file.path.parent());
    let root = versioned.or(governing).unwrap_or(&primary.dir);
    for visit in setup.folders.walk(root, false, |path| !Path::new(path).ends_with("vendor")) {
        let has_it = |finder: &Finder| matches!(&finder.mode, Mode::Modules(it) if it.mains.modules.iter().any(|main| main.dir == visit.dir));
        if !visit.listing.as_ref().is_ok_and(|it| it.has_go_mod)
            || finders.iter().chain([primary]).any(has_it)
        {
            continue;
        }
        match main_modules::find(settings, &visit.dir, fs) {
            Ok(mains) => {
                finders.push(Finder::new(settings, mains, visit.dir, setup.folders.clone()))
            }
            Err(error) => problems.push(Diagnostic::problem(error.to_string())),
        }
    }
    (finders, problems)
}
