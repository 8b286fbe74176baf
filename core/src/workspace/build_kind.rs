//! What sets one build apart from the others.

use std::path::PathBuf;

use crate::source::Variation;

/// Which of the user's files a build adds to the packages themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    /// None.
    #[default]
    Packages,
    /// The tests that change no type of their package.
    SharedTests,
    /// The group with this number of the tests that do. Packages that they do not import are no
    /// part of the build.
    IsolatedTests(usize),
    /// Files that are a program of their own.
    Scripts,
}

/// The default is that of the primary build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BuildKind {
    /// The folder of its first main module, unless those are the working folder's.
    pub modules: Option<PathBuf>,
    /// `GOOS`, or `GOOS/GOARCH` if the architecture differs too.
    pub platform: Option<String>,
    /// Tags that are made to hold, or not to.
    pub tags: Vec<(String, bool)>,
    pub content: Content,
    /// Whether patterns chose its packages, so that it is no build of the whole repository.
    pub by_patterns: bool,
}

impl BuildKind {
    /// The same modules, for `variation` instead of `first`.
    pub fn varied(&self, first: &Variation, variation: &Variation) -> BuildKind {
        let Variation { os, arch, tags } = variation;
        let platform = match (*os == first.os, *arch == first.arch) {
            (true, true) => None,
            (false, true) => Some(os.clone()),
            (_, false) => Some(format!("{os}/{arch}")),
        };
        BuildKind { platform, tags: tags.clone(), ..self.clone() }
    }

    /// The reverse of [`BuildKind::varied`].
    pub fn variation(&self, first: &Variation) -> Variation {
        let platform = self.platform.as_deref().unwrap_or(&first.os);
        let (os, arch) = platform.split_once('/').unwrap_or((platform, &first.arch));
        Variation { os: os.into(), arch: arch.into(), tags: self.tags.clone() }
    }

    /// The primary build of a load with patterns.
    pub fn of_patterns() -> BuildKind {
        BuildKind { by_patterns: true, ..BuildKind::default() }
    }

    /// Whether it is the build that its modules have on this machine, without tests.
    pub fn is_first(&self) -> bool {
        self.platform.is_none() && self.tags.is_empty() && self.content == Content::Packages
    }

    /// What sets it apart from the first build of its modules.
    pub fn label_parts(&self) -> impl Iterator<Item = String> {
        let tags = self.tags.iter().map(|(tag, holds)| {
            let not = if *holds { "" } else { "!" };
            if tag == "cgo" { format!("{not}cgo") } else { format!("tags={not}{tag}") }
        });
        let content = match self.content {
            Content::Packages => None,
            Content::SharedTests | Content::IsolatedTests(_) => Some("test".into()),
            Content::Scripts => Some("script".into()),
        };
        self.platform.clone().into_iter().chain(tags).chain(content)
    }

    pub fn with(&self, content: Content) -> BuildKind {
        BuildKind { content, ..self.clone() }
    }
}
