//! The build tags that hold, and which file names they allow.

use std::sync::Arc;

use foldhash::HashSet;

use super::platforms::Platforms;

/// The build tags that hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tags {
    holding: HashSet<String>,
    platforms: Arc<Platforms>,
}

impl Tags {
    /// The tags of a target, with those that they imply, and `more`.
    pub fn new(
        os: &str,
        arch: &str,
        cgo: bool,
        more: impl IntoIterator<Item = String>,
        platforms: Arc<Platforms>,
    ) -> Tags {
        let mut tags: HashSet<String> = more.into_iter().collect();
        let implied = [
            (os, true),
            (arch, true),
            ("gc", true),
            ("cgo", cgo),
            ("unix", platforms.is_unix(os)),
            ("linux", os == "android"),
            ("solaris", os == "illumos"),
            ("darwin", os == "ios"),
        ];
        tags.extend(implied.into_iter().filter(|(_, holds)| *holds).map(|(tag, _)| tag.to_owned()));
        Tags { holding: tags, platforms }
    }

    pub fn has(&self, tag: &str) -> bool {
        self.holding.contains(if tag == "boringcrypto" { "goexperiment.boringcrypto" } else { tag })
    }

    /// Whether the `_GOOS`, `_GOARCH` or `_GOOS_GOARCH` that a file name may end in holds.
    pub fn allow_name(&self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or(name);
        let stem = stem.strip_suffix("_test").unwrap_or(stem);
        let Some((_, suffixes)) = stem.split_once('_') else { return true };
        let mut suffixes = suffixes.rsplit('_');
        let last = suffixes.next().unwrap_or_default();
        let system_holds = |name: &str| !self.platforms.is_system(name) || self.has(name);
        if self.platforms.is_architecture(last) {
            self.has(last) && suffixes.next().is_none_or(system_holds)
        } else {
            system_holds(last)
        }
    }
}
