//! `tests/programs/linked`, built by three releases for several targets.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use itab_core::binary::Binary;
use itab_core::source::Program;
use itab_core::workspace::Snapshot;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/linked");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Go {
    /// Go 1.19.
    Old,
    /// Go 1.26.
    Current,
    /// Go 1.27.
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Plain,
    PositionIndependent,
    /// Position-independent too, and by the system's linker.
    External,
    /// With the code that prints the program's own table.
    PrintingTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Build(pub Go, pub &'static str, pub Link);

pub const HOST: Build = Build(Go::Current, "linux/amd64", Link::Plain);
pub const PRINTING: Build = Build(Go::New, "linux/amd64", Link::PrintingTable);

/// Each target costs a build of the runtime, so every one differs from the others in several ways.
pub const BUILDS: [Build; 11] = [
    Build(Go::Old, "linux/amd64", Link::Plain),
    Build(Go::Old, "linux/mips", Link::Plain),
    HOST,
    Build(Go::Current, "linux/amd64", Link::PositionIndependent),
    Build(Go::Current, "linux/amd64", Link::External),
    Build(Go::Current, "linux/s390x", Link::Plain),
    Build(Go::Current, "darwin/arm64", Link::Plain),
    Build(Go::Current, "windows/386", Link::Plain),
    PRINTING,
    Build(Go::New, "darwin/amd64", Link::Plain),
    Build(Go::New, "windows/386", Link::Plain),
];

/// What a command prints, to standard output and then to standard error.
pub fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{command:?}: {text}");
    text
}

impl Build {
    pub fn env(self) -> Vec<(String, String)> {
        let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} must be set"));
        let root = match self.0 {
            Go::Old => variable("OLD_GOROOT"),
            Go::Current => printed(Command::new("go").args(["env", "GOROOT"])).trim().into(),
            Go::New => variable("NEW_GOROOT"),
        };
        let path = format!("{root}/bin:{}", variable("PATH"));
        let (os, arch) = self.1.split_once('/').unwrap();
        let cgo = if self.2 == Link::External { "1" } else { "0" };
        let env = [("GOROOT", &*root), ("PATH", &path), ("GOOS", os), ("GOARCH", arch)];
        let env = env.into_iter().chain([("CGO_ENABLED", cgo), ("CC", "gcc")]);
        env.map(|(name, value)| (name.into(), value.into())).collect()
    }

    /// Builds the program, with its symbols or without.
    pub fn link(self, stripped: bool) -> PathBuf {
        let (flag, linker_flags) = match self.2 {
            Link::Plain => ("-buildmode=default", ""),
            Link::PositionIndependent => ("-buildmode=pie", ""),
            Link::External => ("-buildmode=pie", "-linkmode=external"),
            Link::PrintingTable => ("-tags=table", "-checklinkname=0"),
        };
        let name = format!("linked-{:?}-{}-{:?}-{stripped}", self.0, self.1, self.2);
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.replace('/', "-"));
        let linker_flags =
            format!("-ldflags={linker_flags} {}", if stripped { "-s -w" } else { "" });
        let mut go = Command::new("go");
        go.args(["build", "-buildvcs=false", flag, &linker_flags, "-o"]).arg(&path);
        printed(go.current_dir(FOLDER).envs(self.env()));
        path
    }

    /// The stripped program, which is built once.
    pub fn stripped(self) -> &'static Path {
        static PATHS: [OnceLock<PathBuf>; BUILDS.len()] = [const { OnceLock::new() }; _];
        PATHS[BUILDS.iter().position(|&it| it == self).unwrap()].get_or_init(|| self.link(true))
    }

    pub fn snapshot(self) -> Snapshot {
        let binary = Binary::read(self.stripped()).unwrap_or_else(|it| panic!("{self:?}: {it}"));
        Program::from(binary).into()
    }
}
