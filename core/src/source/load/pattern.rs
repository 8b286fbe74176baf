//! Package patterns, as `go help packages` describes them.

use std::path::{Path, PathBuf};

use super::paths::{FolderAlias, clean_join, relative_path, strip_path};
use crate::types::Origin;

/// A package pattern, as for `go list`.
///
/// ```
/// use itab_core::source::Pattern;
///
/// let pattern = Pattern::new("net/...");
/// assert!(pattern.matches("net") && pattern.matches("net/http"));
/// assert!(!pattern.matches("network"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(pub(super) Form);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Std,
    Cmd,
    All,
    Work,
    Tool,
    /// Import paths.
    Paths(Glob),
    /// The folder `base`, or those under it that fit `below`.
    Folders {
        base: PathBuf,
        below: Option<Glob>,
        /// A folder also matches by these other names.
        aliases: Vec<FolderAlias>,
    },
}

impl Pattern {
    /// Reads a pattern. Every text is one, though it may match nothing.
    pub fn new(text: &str) -> Pattern {
        Pattern(match text {
            "std" => Form::Std,
            "cmd" => Form::Cmd,
            "all" => Form::All,
            "work" => Form::Work,
            "tool" => Form::Tool,
            _ if is_relative(text) || Path::new(text).is_absolute() => folders(text),
            _ => Form::Paths(Glob::new(text)),
        })
    }

    /// The same pattern with its folder, if it is relative, taken from `dir`.
    #[must_use]
    pub fn relative_to(mut self, dir: &Path) -> Pattern {
        if let Form::Folders { base, .. } = &mut self.0 {
            *base = clean_join(dir, &base);
        }
        self
    }

    pub(super) fn with_aliases(mut self, known: &[FolderAlias]) -> Pattern {
        if let Form::Folders { aliases, .. } = &mut self.0 {
            *aliases = known.to_vec();
        }
        self
    }

    /// Whether the pattern matches a package of which only the import path is known. A path with
    /// no dot in its first element counts as standard; `work` and folders match nothing.
    pub fn matches(&self, import_path: &str) -> bool {
        let origin =
            if looks_standard(import_path) { Origin::Standard } else { Origin::Dependency };
        self.matches_package(import_path, origin, None)
    }

    /// Whether the pattern matches a package. A pattern of folders needs `folder`, and
    /// [`Pattern::relative_to`] first. `tool` matches nothing.
    pub fn matches_package(
        &self,
        import_path: &str,
        origin: Origin,
        folder: Option<&Path>,
    ) -> bool {
        let in_cmd = strip_path(import_path, "cmd").is_some();
        match &self.0 {
            Form::Std => origin == Origin::Standard && !in_cmd,
            Form::Cmd => origin == Origin::Standard && in_cmd,
            Form::All => true,
            Form::Work => origin == Origin::Own,
            Form::Tool => false,
            Form::Paths(glob) => glob.matches(import_path),
            Form::Folders { base, below, aliases } => folder.is_some_and(|folder| {
                let fits = |folder: &Path| {
                    let rest = relative_path(base, folder);
                    rest.is_some_and(|rest| {
                        below.as_ref().map_or(rest.is_empty(), |g| g.matches(&rest))
                    })
                };
                fits(folder)
                    || aliases.iter().flat_map(|it| it.to_written(folder)).any(|it| fits(&it))
            }),
        }
    }
}

fn folders(text: &str) -> Form {
    let Some(wildcard) = text.find("...") else {
        return Form::Folders { base: text.into(), below: None, aliases: Vec::new() };
    };
    let (base, below) = text.split_at(text[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    Form::Folders { base: base.into(), below: Some(Glob::new(below)), aliases: Vec::new() }
}

/// Whether a pattern or an import path starts from the current folder.
pub(super) fn is_relative(path: &str) -> bool {
    matches!(path.split('/').next(), Some("." | ".."))
}

/// Whether the standard library could have this import path.
pub(super) fn looks_standard(path: &str) -> bool {
    !path.split('/').next().unwrap_or(path).contains('.')
}

/// A slash-separated path in which `...` stands for any text, but never leads into a `vendor`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Glob {
    text: String,
    /// How many bytes come before the first wildcard.
    fixed: usize,
}

impl Glob {
    pub fn new(text: &str) -> Glob {
        let elements = text.split('/').filter(|element| !matches!(*element, "" | "."));
        let text = elements.collect::<Vec<_>>().join("/");
        Glob { fixed: text.find("...").unwrap_or(text.len()), text }
    }

    /// The one path that fits, if there is no wildcard.
    pub fn literal(&self) -> Option<&str> {
        (self.fixed == self.text.len()).then_some(&self.text)
    }

    pub fn matches(&self, path: &str) -> bool {
        // Most paths fail on the first few bytes, which are far quicker to compare.
        path.starts_with(self.text[..self.fixed].trim_end_matches('/'))
            && (fits(&self.text, path)
                || self.text.strip_suffix("/...").is_some_and(|parent| fits(parent, path)))
    }

    /// Whether `path` or anything under it could fit.
    pub fn may_match_under(&self, path: &str) -> bool {
        let fixed = &self.text[..self.fixed];
        (strip_path(fixed, path).is_some() || path.starts_with(fixed))
            && between_vendors(path).count() <= between_vendors(&self.text).count()
    }
}

/// The stretches of `path` that its inner `vendor` elements divide it into.
fn between_vendors(path: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(path);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let mut found = text.match_indices("vendor/").map(|(at, _)| at);
        let Some(at) = found.find(|&at| at == 0 || text[..at].ends_with('/')) else {
            return Some(text);
        };
        rest = Some(&text[at + "vendor/".len()..]);
        Some(&text[..at])
    })
}

fn fits(pattern: &str, path: &str) -> bool {
    let mut stretches = between_vendors(path);
    between_vendors(pattern).all(|part| stretches.next().is_some_and(|s| fits_stretch(part, s)))
        && stretches.next().is_none()
}

fn fits_stretch(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split("...").peekable();
    let Some(mut rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else {
        return false;
    };
    while let Some(piece) = pieces.next() {
        if pieces.peek().is_none() {
            return rest.ends_with(piece);
        }
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.is_empty()
}
