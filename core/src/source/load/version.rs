//! The order of Go releases, and of module versions.

use std::cmp::Ordering;
use std::fmt;

/// A version of Go 1. They order as `1.21 < 1.21rc1 < 1.21.0 < 1.21.1 < 1.22`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GoVersion {
    pub minor: u32,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Language,
    Beta(u32),
    Candidate(u32),
    Patch(u32),
}

impl GoVersion {
    /// The release whose rules apply where no Go is installed.
    pub const ASSUMED: GoVersion = GoVersion::language(26);

    pub const fn language(minor: u32) -> GoVersion {
        GoVersion { minor, stage: Stage::Language }
    }

    /// Reads `1.21`, `1.21rc1` or `1.21.0`.
    pub fn parse(text: &str) -> Option<GoVersion> {
        let text = text.strip_prefix("1.")?;
        let (minor, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let (kind, number) =
            rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let stage = match kind {
            "" => Stage::Language,
            "beta" => Stage::Beta(number.parse().ok()?),
            "rc" => Stage::Candidate(number.parse().ok()?),
            "." => Stage::Patch(number.parse().ok()?),
            _ => return None,
        };
        Some(GoVersion { minor: minor.parse().ok()?, stage })
    }

    /// Reads a toolchain's name: `go1.21.0`, `go1.21.0-custom`, `go1.21.0+auto` or
    /// `devel go1.22-0a1b2c`.
    pub fn of_toolchain(name: &str) -> Option<GoVersion> {
        name.split([' ', '-', '+']).find_map(|word| GoVersion::parse(word.strip_prefix("go")?))
    }

    /// The first release that a `go` line with this version can be downloaded as.
    pub fn release(self) -> GoVersion {
        let unnumbered = self.stage == Stage::Language && self.minor >= 21;
        if unnumbered { GoVersion { stage: Stage::Patch(0), ..self } } else { self }
    }
}

impl fmt::Display for GoVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)?;
        match self.stage {
            Stage::Language => Ok(()),
            Stage::Beta(number) => write!(f, "beta{number}"),
            Stage::Candidate(number) => write!(f, "rc{number}"),
            Stage::Patch(number) => write!(f, ".{number}"),
        }
    }
}

/// A version of a module, such as `golang.org/x/text@v0.3.0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Module {
    pub path: String,
    pub version: String,
}

impl Module {
    pub fn new(path: &str, version: &str) -> Module {
        Module { path: path.into(), version: version.into() }
    }

    /// Fails, with the reason, unless a main module's `go.mod` may name this version of this path.
    pub fn check(&self) -> Result<(), String> {
        let Module { path, version } = self;
        let parsed = version.strip_prefix('v').and_then(|it| semver::Version::parse(it).ok());
        let Some(parsed) = parsed.filter(|it| matches!(it.build.as_str(), "" | "incompatible"))
        else {
            return Err(format!("{self} is not a full version such as v1.2.3; run `go mod tidy`"));
        };
        let (major, is_gopkg) = (parsed.major, path.starts_with("gopkg.in/"));
        let suffix = match is_gopkg {
            true => path.trim_end_matches("-unstable").rsplit_once(".v"),
            false => path.rsplit_once("/v"),
        };
        let is_number =
            |it: &&str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit() || it == b'.');
        let agrees = match suffix.map(|it| it.1).filter(is_number) {
            None => !is_gopkg && (major < 2 || !parsed.build.is_empty()),
            // Old releases of Go gave such a path pseudo-versions of v0.
            Some("1") if is_gopkg && version.starts_with("v0.0.0-") => true,
            Some(number) => number == major.to_string() && (is_gopkg || major >= 2),
        };
        match agrees {
            true => Ok(()),
            false => {
                Err(format!("{self} is invalid: the path is not that of major version {major}"))
            }
        }
    }

    /// Whether this has a later version than `other`. Malformed versions are the earliest.
    pub fn is_later_than(&self, other: &Module) -> bool {
        let parse =
            |module: &Module| semver::Version::parse(module.version.strip_prefix('v')?).ok();
        self.version != other.version
            && parse(self).is_some_and(|this| {
                parse(other).is_none_or(|other| this.cmp_precedence(&other) == Ordering::Greater)
            })
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.path, self.version)
    }
}
