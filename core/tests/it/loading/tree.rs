//! Source trees on disk, and the comparison with `go list`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use itab_core::source::{Config, Loader};
use tempfile::TempDir;

#[derive(Clone, Copy, PartialEq)]
pub enum World {
    WithoutGo,
    WithGo,
}

pub struct Tree {
    pub root: PathBuf,
    world: World,
    _guard: TempDir,
}

impl Tree {
    /// Each line is `path: text`, with `|` for a line break, or just the path of a `package p`.
    pub fn new(world: World, files: &str) -> Tree {
        let guard = tempfile::Builder::new().prefix("itab").tempdir().unwrap();
        let tree = Tree { root: guard.path().canonicalize().unwrap(), world, _guard: guard };
        parse(files).for_each(|(path, text)| tree.write(path, &text));
        tree
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
    }

    /// Puts `path@version` in the module cache: with Go, by having it download from a proxy.
    /// The text of its `go.mod` is `directives` after the module line.
    pub fn publish(&self, module: &str, directives: &str, files: &str) {
        self.offer(module, directives, files);
        if self.world == World::WithGo {
            go(&self.config("", ""), &["mod", "download", module]);
        }
    }

    /// The same, but with Go the module stays in the proxy until Go wants it.
    pub fn offer(&self, module: &str, directives: &str, files: &str) {
        let (path, version) = module.split_once('@').unwrap();
        let go_mod = format!("module {path}\n{}\n", directives.replace(" | ", "\n"));
        let files = parse(files).chain([("go.mod", go_mod.clone())]);
        let escape = |name: &str| name.replace('U', "!u").replace('R', "!r").replace('C', "!c");
        let stem = escape(&format!("{path}/@v/{version}"));
        if self.world == World::WithoutGo {
            self.write(&format!("cache/cache/download/{stem}.mod"), &go_mod);
            let folder = escape(module);
            return files
                .for_each(|(name, text)| self.write(&format!("cache/{folder}/{name}"), &text));
        }
        self.write(&format!("proxy/{stem}.mod"), &go_mod);
        self.write(&format!("proxy/{stem}.info"), &format!(r#"{{"Version": "{version}"}}"#));
        let archive = std::fs::File::create(self.root.join(format!("proxy/{stem}.zip")));
        let mut archive = zip::ZipWriter::new(archive.unwrap());
        for (name, text) in files {
            archive
                .start_file(format!("{module}/{name}"), zip::write::SimpleFileOptions::default())
                .unwrap();
            archive.write_all(text.as_bytes()).unwrap();
        }
        archive.finish().unwrap();
    }

    /// Has Go write the `go.sum` without which it refuses to list.
    pub fn write_sums(&self, dir: &str) {
        if self.world == World::WithGo {
            go(&self.config(dir, ""), &["mod", "download", "all"]);
        }
    }

    /// For linux/amd64 in `dir`. `words` are patterns, `NAME=value`, `--tests` and `--tags=a,b`.
    pub fn config(&self, dir: &str, words: &str) -> Config {
        let root = self.root.to_str().unwrap();
        let mut config = Config { dir: self.root.join(dir), ..Config::default() };
        let hide_go = if self.world == World::WithoutGo { "PATH= GOROOT=" } else { "" };
        let defaults = "GOOS=linux GOARCH=amd64 CGO_ENABLED=0 GOENV=off GOFLAGS=-modcacherw GOWORK= \
            GO111MODULE= GOTOOLCHAIN= GOSUMDB=off GOPROXY=file://$ROOT/proxy GOMODCACHE=$ROOT/cache \
            GOPATH=$ROOT/gopath GOPACKAGESDRIVER=off";
        for word in [defaults, hide_go, words].into_iter().flat_map(str::split_whitespace) {
            match word.replace("$ROOT", root).split_once('=') {
                Some(("--tags", tags)) => config.tags = vec![tags.into()],
                Some((name, value)) => config.env.push((name.into(), value.into())),
                None if word == "--tests" => config.tests = true,
                None => config.patterns.push(word.replace("$ROOT", root)),
            }
        }
        config
    }

    /// Asserts which files of this tree load, each as `import/path:path/in/tree.go`; the import
    /// path is left out where it is `example.com/` and the file's folder.
    #[track_caller]
    pub fn check(&self, dir: &str, words: &str, expected: &str) {
        let config = self.config(dir, words);
        let listed = Loader::new(config.clone()).list().unwrap();
        let mut found = Vec::new();
        for (package, files) in &listed {
            for file in files.iter().filter_map(|file| file.strip_prefix(&self.root).ok()) {
                let usual = *package == format!("example.com/{}", file.parent().unwrap().display());
                let package = package.replace(self.root.to_str().unwrap(), "$ROOT");
                let label = if usual { String::new() } else { format!("{package}:") };
                found.push(format!("{label}{}", file.display()));
            }
        }
        let mut expected: Vec<&str> = expected.split_whitespace().collect();
        found.sort();
        expected.sort_unstable();
        assert_eq!(found, expected, "{words}");
        if self.world == World::WithGo {
            assert_lists_as_go(&config);
        }
    }

    pub fn error(&self, dir: &str, words: &str) -> String {
        self.relative(&Loader::new(self.config(dir, words)).list().unwrap_err().to_string())
    }

    /// The diagnostics of a load, a line each, without the note that Go is absent.
    pub fn diagnostics(&self, dir: &str, words: &str) -> String {
        let program = Loader::new(self.config(dir, words)).load().unwrap();
        let lines = program.diagnostics().iter().map(|diagnostic| format!("{diagnostic}\n"));
        self.relative(&lines.filter(|line| !line.starts_with("`go` is not")).collect::<String>())
    }

    fn relative(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.root.display()), "")
    }
}

fn parse(files: &str) -> impl Iterator<Item = (&str, String)> {
    files.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| {
        let (path, text) = line.split_once(": ").unwrap_or((line, "package p"));
        (path, text.replace(" | | ", "\n\n").replace(" | ", "\n") + "\n")
    })
}

pub fn go(config: &Config, arguments: &[&str]) -> String {
    try_go(config, arguments).unwrap_or_else(|complaint| panic!("go {arguments:?}: {complaint}"))
}

/// What Go prints, or why it refuses.
pub fn try_go(config: &Config, arguments: &[&str]) -> Result<String, String> {
    let program = config.env.iter().rfind(|(name, _)| name == "GOROOT");
    let program = program.map_or("go".into(), |(_, root)| Path::new(root).join("bin/go"));
    let mut command = Command::new(program);
    command.args(arguments).envs(config.env.iter().cloned()).env("GOTOOLCHAIN", "local");
    let output = command.current_dir(&config.dir).output().expect("`go` must be on PATH");
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// Asserts that the loader and `go list -deps` agree on every package and file.
#[track_caller]
pub fn assert_lists_as_go(config: &Config) {
    let real = |files: &mut dyn Iterator<Item = PathBuf>| {
        let mut files: Vec<_> = files.map(|file| file.canonicalize().unwrap_or(file)).collect();
        files.sort();
        files.dedup();
        files
    };
    let template =
        "{{.ImportPath}}\t{{.Dir}}\t{{join .GoFiles \"\\t\"}}\t{{join .CgoFiles \"\\t\"}}";
    let tags = format!("-tags={}", config.tags.join(","));
    let mut arguments = vec!["list", "-e", "-deps", "-buildvcs=false", "-f", template];
    arguments.extend(config.tests.then_some("-test"));
    arguments.extend((!config.tags.is_empty()).then_some(tags.as_str()));
    arguments.extend(config.patterns.iter().map(String::as_str));

    // A package may be listed several times, as "fmt [cmd/compile]" or "x [x.test]".
    let mut theirs: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for line in go(config, &arguments).lines() {
        let mut fields = line.split('\t');
        let (path, dir) = (fields.next().unwrap(), Path::new(fields.next().unwrap()));
        let files = theirs.entry(path.split(' ').next().unwrap().into()).or_default();
        files.extend(fields.filter(|name| !name.is_empty()).map(|name| dir.join(name)));
    }
    theirs.retain(|path, files| !files.is_empty() && !path.ends_with(".test"));
    let ours = Loader::new(config.clone()).list().unwrap();
    if config.tests {
        // Go adds what its generated test program imports.
        let standard = |path: &str| !path.split('/').next().unwrap().contains('.');
        theirs.retain(|path, _| {
            ours.contains_key(path) || !standard(path) || path.ends_with("_test")
        });
    }
    let only = |a: &BTreeMap<_, _>, b: &BTreeMap<_, _>| -> Vec<String> {
        a.keys().filter(|&path| !b.contains_key(path)).cloned().collect()
    };
    assert_eq!((only(&ours, &theirs), only(&theirs, &ours)), (vec![], vec![]), "{config:?}");
    for (path, files) in ours {
        assert_eq!(
            real(&mut files.into_iter()),
            real(&mut theirs[&path].iter().cloned()),
            "{path}"
        );
    }
}
