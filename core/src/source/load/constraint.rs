//! Build tags: which of them hold in a build, and the conditions that files put on them.

use std::sync::Arc;

use foldhash::HashSet;

use super::platforms::Platforms;

/// A condition on build tags.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constraint {
    Tag(Box<str>),
    Not(Box<Constraint>),
    All(Vec<Constraint>),
    Any(Vec<Constraint>),
}

impl Constraint {
    pub(super) const ALWAYS: Constraint = Constraint::All(Vec::new());

    pub fn holds(&self, has: &impl Fn(&str) -> bool) -> bool {
        match self {
            Constraint::Tag(tag) => has(tag),
            Constraint::Not(inner) => !inner.holds(has),
            Constraint::All(parts) => parts.iter().all(|part| part.holds(has)),
            Constraint::Any(parts) => parts.iter().any(|part| part.holds(has)),
        }
    }

    /// Calls `visit` with each tag, and with whether the constraint wants it to hold.
    pub fn for_each_tag<'a>(&'a self, wanted: bool, visit: &mut impl FnMut(&'a str, bool)) {
        match self {
            Constraint::Tag(tag) => visit(tag, wanted),
            Constraint::Not(inner) => inner.for_each_tag(!wanted, visit),
            Constraint::All(parts) | Constraint::Any(parts) => {
                parts.iter().for_each(|part| part.for_each_tag(wanted, visit));
            }
        }
    }

    pub(super) fn negated_if(self, negated: bool) -> Constraint {
        if negated { Constraint::Not(Box::new(self)) } else { self }
    }

    /// `// +build a,!b c` means `a && !b || c`.
    pub(super) fn of_plus_build(options: &str) -> Constraint {
        let literal = |literal: &str| match literal.strip_prefix('!') {
            Some(tag) if tag.is_empty() || tag.starts_with('!') => Constraint::Any(Vec::new()),
            Some(tag) => Constraint::Tag(tag.into()).negated_if(true),
            None => Constraint::Tag(literal.into()),
        };
        let option = |option: &str| Constraint::All(option.split(',').map(literal).collect());
        Constraint::Any(options.split_whitespace().map(option).collect())
    }
}

/// The platform of a build, and how its tags differ from those that it would have by default.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variation {
    pub os: String,
    pub arch: String,
    /// Tags that are made to hold, or not to, in order of name.
    pub tags: Vec<(String, bool)>,
}

/// The build tags that hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tags {
    variation: Variation,
    /// The release, the experiments and the user's own.
    general: Arc<HashSet<String>>,
    cgo: bool,
    platforms: Arc<Platforms>,
}

/// The first level of each architecture that has them.
const BASE_LEVELS: [&str; 9] = [
    "386.sse2",
    "amd64.v1",
    "arm.5",
    "arm.6",
    "arm.7",
    "arm64.v8.0",
    "ppc64.power8",
    "ppc64le.power8",
    "riscv64.rva20u64",
];

fn release(tag: &str) -> Option<u32> {
    tag.strip_prefix("go1.")?.parse().ok()
}

impl Tags {
    /// The tags of a target, with those that they imply, and `more`.
    pub(super) fn new(
        os: &str,
        arch: &str,
        cgo: bool,
        more: impl IntoIterator<Item = String>,
        platforms: Arc<Platforms>,
    ) -> Tags {
        let variation = Variation { os: os.into(), arch: arch.into(), tags: Vec::new() };
        Tags { variation, general: Arc::new(more.into_iter().collect()), cgo, platforms }
    }

    pub fn variation(&self) -> &Variation {
        &self.variation
    }

    pub fn systems(&self) -> &[String] {
        &self.platforms.systems
    }

    pub fn architectures(&self) -> &[String] {
        &self.platforms.architectures
    }

    /// The tags of another build. As in Go, cgo is off for another platform.
    pub fn varied(&self, variation: Variation) -> Tags {
        let (mut general, old) = (self.general.clone(), &self.variation);
        if variation.arch != old.arch {
            let is_level =
                |tag: &str, arch: &str| tag.split_once('.').is_some_and(|it| it.0 == arch);
            let levels = BASE_LEVELS.iter().filter(|tag| is_level(tag, &variation.arch));
            let general = Arc::make_mut(&mut general);
            general.retain(|tag| !is_level(tag, &old.arch));
            general.extend(levels.map(|&tag| tag.to_owned()));
        }
        let cgo = self.cgo && (&variation.os, &variation.arch) == (&old.os, &old.arch);
        Tags { variation, general, cgo, platforms: self.platforms.clone() }
    }

    /// The same, with the release and the compiler that are installed. Other people's code, the
    /// standard library's above all, has no files for any others.
    pub(super) fn for_dependencies(&self) -> Tags {
        let mut tags = self.clone();
        tags.variation
            .tags
            .retain(|(tag, _)| !["gc", "gccgo"].contains(&&**tag) && release(tag).is_none());
        tags
    }

    pub fn has(&self, tag: &str) -> bool {
        let tag = if tag == "boringcrypto" { "goexperiment.boringcrypto" } else { tag };
        let Variation { os, arch, tags } = &self.variation;
        let forced = tags.iter().find_map(|(forced, holds)| match (&**forced, tag) {
            _ if forced == tag => Some(*holds),
            ("gc", "gccgo") | ("gccgo", "gc") => Some(!holds),
            // A release has the tags of all before it.
            _ => (release(forced)? > release(tag)?).eq(holds).then_some(*holds),
        });
        let implied = || match tag {
            "gc" => true,
            "cgo" => self.cgo,
            "unix" => self.platforms.is_unix(os),
            _ => matches!(
                (tag, &**os),
                ("linux", "android") | ("solaris", "illumos") | ("darwin", "ios")
            ),
        };
        forced
            .unwrap_or_else(|| tag == os || tag == arch || implied() || self.general.contains(tag))
    }

    /// The `GOOS` and `GOARCH` that a file's name may end in.
    pub(super) fn in_name<'a>(&self, name: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        // Searching so short a text for a single character costs more than looking at each.
        let stem = &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())];
        let mut rest = stem.strip_suffix("_test").unwrap_or(stem);
        let mut suffixes = std::iter::from_fn(|| {
            let at = rest.bytes().rposition(|byte| byte == b'_')?;
            let suffix = &rest[at + 1..];
            rest = &rest[..at];
            Some(suffix)
        });
        let last = suffixes.next();
        let arch = last.filter(|it| self.platforms.is_architecture(it));
        let os = if arch.is_some() { suffixes.next() } else { last };
        arch.into_iter().chain(os.filter(|it| self.platforms.is_system(it)))
    }

    pub(super) fn allow_name(&self, name: &str) -> bool {
        self.in_name(name).all(|tag| self.has(tag))
    }
}
