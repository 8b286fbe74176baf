//! What `go version -m` prints: the release, the modules and the build settings.

use std::collections::BTreeMap;

use super::error::BinaryError;
use super::image::Image;
use crate::types::Origin;

const MAGIC: &[u8] = b"\xff Go buildinf:";
const ALIGNMENT: u64 = 16;
const HEADER_BYTES: usize = 32;
const FLAGS_OFFSET: usize = 15;
/// Since Go 1.18, the two strings follow the header.
const INLINE_STRINGS: u8 = 2;
/// The `go` command puts a marker of this length on each side of its text.
const MARKER_BYTES: usize = 16;

/// How a program was built. One that the `go` command did not build has only a version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildInfo {
    /// The toolchain, such as `go1.26.3`.
    pub version: String,
    /// The import path of its `main` package, unless that was given as a list of files.
    pub main_package: Option<String>,
    /// The path of each module. The main module and those of its workspace are the user's own.
    pub modules: BTreeMap<String, Origin>,
    /// Settings such as `GOOS` and `-tags`.
    pub settings: BTreeMap<String, String>,
}

impl BuildInfo {
    pub(super) fn find(image: &Image) -> Result<BuildInfo, BinaryError> {
        let searched = image.writable().flat_map(|(start, segment)| {
            let offsets = memchr::memmem::find_iter(segment.bytes, MAGIC);
            offsets.map(move |offset| start.wrapping_add(offset as u64))
        });
        let aligned = image.build_info.into_iter().chain(searched).filter(|it| it % ALIGNMENT == 0);
        let mut headers = aligned.filter_map(|address| image.at(address).ok());
        let header = headers.find(|it| it.bytes.starts_with(MAGIC)).ok_or(BinaryError::NotGo)?;
        if header.u8(FLAGS_OFFSET) & INLINE_STRINGS == 0 {
            return Err(BinaryError::TooOld("a release before Go 1.18".into()));
        }
        let mut strings = header.skip(HEADER_BYTES);
        let (version, marked) = (strings.take_string()?, strings.take_string()?);
        let text = marked.get(MARKER_BYTES..marked.len().saturating_sub(MARKER_BYTES));
        let text = String::from_utf8_lossy(text.unwrap_or_default());
        let version = String::from_utf8_lossy(&version[..version.len().min(256)]);
        Ok(BuildInfo::parse(&version, &text))
    }

    fn parse(version: &str, text: &str) -> BuildInfo {
        let mut info = BuildInfo { version: version.into(), ..BuildInfo::default() };
        for line in text.lines() {
            let mut words = line.split('\t');
            match (words.next(), words.next(), words.next()) {
                (_, Some("command-line-arguments"), _) => {}
                (Some("path"), Some(path), _) => info.main_package = Some(path.into()),
                (Some("mod"), Some(path), _) | (Some("dep"), Some(path), Some("(devel)")) => {
                    info.modules.insert(path.into(), Origin::Own);
                }
                (Some("dep"), Some(path), _) => {
                    info.modules.insert(path.into(), Origin::Dependency);
                }
                (Some("build"), Some(setting), _) => {
                    let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
                    info.settings.insert(key.into(), value.trim_matches('"').into());
                }
                _ => {}
            }
        }
        info
    }

    /// The value of a setting; empty if it is not recorded.
    pub fn setting(&self, key: &str) -> &str {
        self.settings.get(key).map_or("", |value| value)
    }

    /// The import path of the package that the compiler calls `path`.
    pub(super) fn import_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.main_package.as_deref().filter(|_| path == "main").unwrap_or(path)
    }

    /// Whose the package is that the compiler calls `path`.
    pub(super) fn origin(&self, path: &str) -> Origin {
        let tested = path.strip_suffix("_test").unwrap_or(path);
        let mut prefixes = std::iter::successors(Some(tested), |it| Some(it.rsplit_once('/')?.0));
        match prefixes.find_map(|prefix| self.modules.get(prefix)) {
            _ if path == "main" => Origin::Own,
            Some(&origin) => origin,
            None if path.split('/').next().is_some_and(|it| it.contains('.')) => Origin::Dependency,
            None => Origin::Standard,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_belongs_to_the_longest_module_around_it() {
        let text = "path\tapp/cmd\nmod\tapp\t(devel)\t\ndep\tapp/sdk\tv1.0.0\th1:x\n\
                    dep\tx.org/sibling\t(devel)\t\ndep\tx.org/fork\tv0.0.0\n=>\t../fork\t(devel)\t\n";
        let info = BuildInfo::parse("go1.26.3", text);
        for (origin, paths) in [
            (Origin::Own, ["main", "app/db", "app_test", "x.org/sibling/a"]),
            (Origin::Dependency, ["app/sdk", "app/sdk/a", "x.org/fork", "y.org/unlisted"]),
            (Origin::Standard, ["io", "apple", "net/http", "vendor/golang.org/x/net/idna"]),
        ] {
            assert_eq!(paths.map(|path| info.origin(path)), [origin; 4]);
        }
        assert_eq!(["main", "io"].map(|path| info.import_path(path)), ["app/cmd", "io"]);
    }
}
