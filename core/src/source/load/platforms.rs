//! The operating systems and architectures that a Go release knows, read from its own source.

use std::path::Path;

use super::version::GoVersion;
use crate::source::fs::FileSystem;
use crate::types::Target;

/// Where the releases keep their lists, the latest first.
const LIST_FILES: [&str; 2] = ["src/internal/syslist/syslist.go", "src/go/build/syslist.go"];

// The lists of `GoVersion::ASSUMED`, for when there is no source to read them from.
const UNIX_SYSTEMS: &str =
    "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris";
const OTHER_SYSTEMS: &str = "js nacl plan9 wasip1 windows zos";
const ARCHITECTURES: &str = "386 amd64 amd64p32 arm arm64 arm64be armbe loong64 mips mips64 \
    mips64le mips64p32 mips64p32le mipsle ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc \
    sparc64 wasm";

/// The values of `GOOS` and `GOARCH` that mean something at the end of a file's name. Go does not
/// build for all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Platforms {
    pub systems: Vec<String>,
    /// Those of `systems` for which the tag `unix` holds.
    pub unix_systems: Vec<String>,
    pub architectures: Vec<String>,
}

impl Platforms {
    /// Those of the release `version`, whose source may be in `goroot`.
    pub fn of(goroot: Option<&Path>, version: GoVersion, fs: &dyn FileSystem) -> Platforms {
        let read = |file: &&str| {
            let source = String::from_utf8(fs.read(&goroot?.join(file)).ok()?).ok()?;
            let source = source.to_ascii_lowercase();
            let keys = |map| Some(entries(&source, map)?.map(|(key, _)| key.to_owned()).collect());
            Some(Platforms {
                systems: keys("knownos")?,
                unix_systems: keys("unixos")?,
                architectures: keys("knownarch")?,
            })
        };
        LIST_FILES.iter().find_map(read).unwrap_or_else(|| Platforms::assumed(version))
    }

    fn assumed(version: GoVersion) -> Platforms {
        let words = |list: &str| list.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let mut systems = [words(UNIX_SYSTEMS), words(OTHER_SYSTEMS)].concat();
        systems.retain(|system| system != "wasip1" || version.minor >= 21);
        let unix_systems = if version.minor >= 19 { words(UNIX_SYSTEMS) } else { Vec::new() };
        Platforms { systems, unix_systems, architectures: words(ARCHITECTURES) }
    }

    pub fn is_system(&self, name: &str) -> bool {
        self.systems.iter().any(|system| system == name)
    }

    pub fn is_unix(&self, name: &str) -> bool {
        self.unix_systems.iter().any(|system| system == name)
    }

    pub fn is_architecture(&self, name: &str) -> bool {
        self.architectures.iter().any(|architecture| architecture == name)
    }
}

/// The target of an architecture that [`Target::for_arch`] does not know, from the word size and
/// the largest alignment that `go/types` gives it.
pub(super) fn target_in_source(goroot: &Path, arch: &str, fs: &dyn FileSystem) -> Option<Target> {
    let source = String::from_utf8(fs.read(&goroot.join("src/go/types/sizes.go")).ok()?).ok()?;
    let (_, sizes) = entries(&source, "gcArchSizes")?.find(|&(key, _)| key == arch)?;
    let mut numbers = sizes.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
    let (word, align) = (numbers.next()?, numbers.next()?);
    Target::with_word_size(word).filter(|_| word == align)
}

/// The keys of a map variable in formatted Go source, each with the rest of its line.
fn entries<'a>(source: &'a str, map: &str) -> Option<impl Iterator<Item = (&'a str, &'a str)>> {
    let (_, rest) = source.split_once(&format!("\nvar {map} = map["))?;
    let lines = rest.lines().take_while(|line| !line.starts_with('}'));
    Some(lines.filter_map(|line| line.trim_start().strip_prefix('"')?.split_once("\":")))
}
