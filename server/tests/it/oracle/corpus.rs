//! The real code that itab and the oracle both read, and the commands that make them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Built once, by the `go` on `PATH`.
static ORACLE: LazyLock<PathBuf> = LazyLock::new(|| build_oracle("go", "oracle"));

pub fn build_oracle(go: &str, name: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut go = Command::new(go);
    go.args(["build", "-buildvcs=false", "-o"]).arg(&program).env_remove("GOROOT");
    go.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../core/peers/oracle"));
    assert!(go.status().expect("`go` must be installed").success(), "cannot build the oracle");
    program
}

pub fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} must be set"))
}

/// Patterns, and the environment to read them in.
#[derive(Clone)]
pub struct Corpus {
    patterns: &'static [&'static str],
    env: Vec<(&'static str, String)>,
    folder: Option<PathBuf>,
    /// An oracle to use in place of the usual one.
    pub oracle: Option<PathBuf>,
}

impl Corpus {
    /// For linux/amd64 without cgo.
    pub fn new(patterns: &'static [&'static str]) -> Corpus {
        let corpus = Corpus { patterns, env: Vec::new(), folder: None, oracle: None };
        corpus.with("GOOS", "linux").with("GOARCH", "amd64").with("CGO_ENABLED", "0")
    }

    pub fn aws_sdk() -> Corpus {
        Corpus::in_gopath(&["github.com/aws/aws-sdk-go/..."])
    }

    pub fn applications() -> Corpus {
        Corpus::in_gopath(&[
            "github.com/containerd/containerd/...",
            "go.etcd.io/etcd/...",
            "golang.org/x/tools/...",
            "google.golang.org/grpc/...",
        ])
    }

    pub fn in_gopath(patterns: &'static [&'static str]) -> Corpus {
        Corpus::new(patterns).with("GO111MODULE", "off").with("GOPATH", variable("CORPUS_GOPATH"))
    }

    /// Copies the Go files of the installed tree `import_path` that pass the `find` tests `keep` into a new git
    /// repository in `gopath`, and commits them. Gives that folder, and its packages as a corpus.
    pub fn committed(import_path: &str, gopath: &Path, keep: &str) -> (Corpus, PathBuf) {
        let (installed, folder) = (variable("CORPUS_GOPATH"), gopath.join("src").join(import_path));
        std::fs::create_dir_all(&folder).unwrap();
        let script = format!(
            "find . -name '*.go' {keep} -exec cp --parents -t \"$0\" {{}} +; cd \"$0\"; git init -q
            git add -A; git -c user.name=t -c user.email=t@example.com commit -qm base"
        );
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script]).arg(&folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
        assert!(
            shell.current_dir(format!("{installed}/src/{import_path}")).status().unwrap().success()
        );
        let corpus = Corpus { folder: Some(folder.clone()), ..Corpus::in_gopath(&["./..."]) };
        (corpus.with("GOPATH", format!("{}:{installed}", gopath.display())), folder)
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Corpus {
        self.env.push((name, value.into()));
        self
    }

    pub fn oracle(&self, subcommand: &str) -> Command {
        let mut command = self.command(self.oracle.as_ref().unwrap_or_else(|| &ORACLE));
        command.arg(subcommand).args(self.patterns);
        command
    }

    pub fn itab(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(Path::new(env!("CARGO_BIN_EXE_itab")));
        command.args(arguments).args(self.patterns.iter().flat_map(|pattern| ["-p", pattern]));
        command
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        let folder = self.folder.as_deref().unwrap_or(Path::new(env!("CARGO_TARGET_TMPDIR")));
        command.current_dir(folder).envs(self.env.iter().cloned());
        command
    }
}
