//! The default's rows against the union of the oracle's over modules, platforms, tags and tests.
//!
//! The oracle reads no test file. For the tests of a package it gets a tree in which they are
//! ordinary files, the external ones in a folder of the name that Go gives their package.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use tempfile::TempDir;

use super::{Corpus, variable};

type Pair = (String, String);

/// What the oracle found in the builds so far.
#[derive(Default)]
struct Union {
    pairs: BTreeSet<Pair>,
    /// Those of them whose sides are in one program. A test does not import every interface.
    required: BTreeSet<Pair>,
    /// For each build, the types that are part of it, and the interfaces that it could see.
    programs: Vec<[BTreeSet<String>; 2]>,
}

fn lines(command: &mut Command) -> Vec<String> {
    let output = command.output().unwrap();
    assert!(!output.stdout.is_empty(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

fn pairs(command: &mut Command) -> impl Iterator<Item = Pair> + use<> {
    lines(command)
        .into_iter()
        .map(|it| it.split_once('\t').map(|(a, b)| (a.into(), b.into())).unwrap())
}

impl Union {
    /// The build of `module`, whose types are those that `roots` lead to.
    fn add(&mut self, settings: &Corpus, module: &Path, roots: &[PathBuf]) {
        let names = |patterns: &[PathBuf]| {
            let layouts = pairs(settings.oracle("layout").args(patterns).current_dir(module));
            BTreeSet::from_iter(layouts.map(|layout| layout.0))
        };
        let all = names(&["./...".into()]);
        let types = if roots.is_empty() { all.clone() } else { names(roots) };
        let matrix = pairs(settings.oracle("matrix").arg("./...").current_dir(module));
        for pair in matrix.filter(|(_, ty)| types.contains(ty.trim_start_matches('*'))) {
            self.required.extend(types.contains(&pair.0).then(|| pair.clone()));
            self.pairs.insert(pair);
        }
        self.programs.push([types, all]);
    }

    fn add_tests(&mut self, settings: &Corpus, module: &Path, package: &Path) {
        let external = PathBuf::from(format!("{}_test", package.display()));
        let (mut moves, mut roots) = (Vec::new(), BTreeSet::from([package.to_owned()]));
        fs::create_dir(&external).unwrap();
        for test in test_files(package) {
            let text = fs::read_to_string(&test).unwrap();
            let clause = text.lines().find(|line| line.starts_with("package ")).unwrap();
            let folder = if clause.trim_end().ends_with("_test") { &external } else { package };
            let name = test.file_name().unwrap().to_str().unwrap().replace("_test.go", ".go");
            moves.push((test, folder.join(format!("tested{name}"))));
            roots.insert(folder.into());
        }
        moves.iter().for_each(|(from, to)| fs::rename(from, to).unwrap());
        self.add(settings, module, &Vec::from_iter(roots));
        moves.iter().for_each(|(from, to)| fs::rename(to, from).unwrap());
        fs::remove_dir(external).unwrap();
    }

    /// Ours may also pair types that the oracle never had in one program. Gives how many agree.
    fn assert_equals(&self, ours: &BTreeSet<Pair>, is_own: impl Fn(&str) -> bool) -> usize {
        let is_public = |name: &str| {
            let (path, name) = name.rsplit_once('.').unwrap_or(("", "E"));
            !path.contains('.')
                && !path.contains("internal")
                && name.starts_with(char::is_uppercase)
        };
        let counts = |(interface, ty): &&Pair| {
            is_own(ty.trim_start_matches('*')) && (is_own(interface) || is_public(interface))
        };
        let were_together = |(interface, ty): &&Pair| {
            let ty = ty.trim_start_matches('*');
            self.programs.iter().any(|[types, all]| types.contains(ty) && all.contains(interface))
        };
        let missing = Vec::from_iter(self.required.difference(ours).filter(counts));
        let extra =
            Vec::from_iter(ours.difference(&self.pairs).filter(counts).filter(were_together));
        assert!(missing.is_empty() && extra.is_empty(), "missing: {missing:?}\nextra: {extra:?}");
        self.required.iter().filter(counts).count()
    }
}

fn test_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.to_str().unwrap().ends_with("_test.go")).collect()
}

const SYSTEMS: [&str; 3] = ["linux", "windows", "darwin"];
const PACKAGES: [(&str, &str); 5] = [
    ("a", "ex.com/m/a"),
    ("b", "ex.com/m/b"),
    ("c", "ex.com/m/c"),
    ("plugin/d", "ex.com/plugin/d"),
    ("plugin/e", "ex.com/plugin/e"),
];

/// One file, whose names start with `prefix`. It embeds types of `imports`, and may give the
/// package's type `T0` the method `extra`.
fn file(
    rng: &mut Rng,
    clause: &str,
    prefix: &str,
    imports: &[&str],
    extra: Option<&str>,
) -> String {
    let mut text = format!("{clause}\n");
    let methods = |rng: &mut Rng, count| rng.choose_multiple(["A", "B", "W", "X", "Y", "Z"], count);
    imports
        .iter()
        .enumerate()
        .for_each(|(n, path)| writeln!(text, "import p{n} {path:?}\n").unwrap());
    (0..imports.len()).for_each(|n| writeln!(text, "var _ p{n}.T0").unwrap());
    for n in 0..3 {
        let star = |rng: &mut Rng| if rng.bool() { "*" } else { "" };
        let embedded =
            rng.choice(0..imports.len()).map(|at| format!("{}p{at}.T{}", star(rng), rng.u8(..2)));
        writeln!(text, "type {prefix}T{n} struct{{ {} }}", embedded.unwrap_or_default()).unwrap();
        for name in rng.choose_multiple(["A", "B"], n) {
            writeln!(text, "func ({}{prefix}T{n}) {name}() {{}}", star(rng)).unwrap();
        }
        writeln!(
            text,
            "type {prefix}I{n} interface{{ {}() }}",
            methods(rng, 1 + n / 2).join("(); ")
        )
        .unwrap();
    }
    text.extend(extra.filter(|_| rng.bool()).map(|name| format!("func (T0) {name}() {{}}\n")));
    text
}

fn generate(root: &Path, rng: &mut Rng) {
    let write = |name: &str, text: &str| {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    };
    write(".git/HEAD", "");
    write("go.mod", "module ex.com/m\ngo 1.22\n");
    write(
        "plugin/go.mod",
        "module ex.com/plugin\ngo 1.22\nrequire ex.com/m v0.0.0\nreplace ex.com/m => ../\n",
    );
    for (index, (folder, path)) in PACKAGES.into_iter().enumerate() {
        let clause = format!("package {}", folder.rsplit('/').next().unwrap());
        let imports = rng.choose_multiple(PACKAGES[..index].iter().map(|it| it.1), 2);
        write(&format!("{folder}/p.go"), &file(rng, &clause, "", &imports, None));
        for (name, clause, prefix, extra) in [
            ("p_windows.go", clause.clone(), "Os", Some("W")),
            ("p_darwin.go", clause.clone(), "Os", Some("X")),
            ("slow.go", format!("//go:build slow\n\n{clause}"), "Slow", None),
            ("p_test.go", clause.clone(), "Test", Some("Y")),
            ("p_windows_test.go", clause.clone(), "OsTest", None),
        ] {
            if rng.u8(..3) > 0 {
                write(&format!("{folder}/{name}"), &file(rng, &clause, prefix, &imports, extra));
            }
        }
        write(
            &format!("{folder}/x_test.go"),
            &file(rng, &format!("{clause}_test"), "", &[path], None),
        );
    }
}

#[test]
#[ignore = "needs Go"]
fn a_generated_repository() {
    for seed in 0..3 {
        let guard = TempDir::with_prefix("itab").unwrap();
        let (root, mut union) = (guard.path().canonicalize().unwrap(), Union::default());
        generate(&root, &mut Rng::with_seed(seed));
        let base = Corpus::new(&[]).with("GOWORK", "off");
        let platforms = SYSTEMS.map(|os| base.clone().with("GOOS", os));
        let tagged = platforms.clone().map(|it| it.with("GOFLAGS", "-tags=slow"));
        for settings in platforms.iter().chain(&tagged) {
            for module in [root.clone(), root.join("plugin")] {
                union.add(settings, &module, &[]);
            }
            for (folder, _) in PACKAGES {
                let package = root.join(folder);
                union.add_tests(settings, package.parent().unwrap(), &package);
            }
        }
        for folder in ["", "plugin/e"] {
            let matrix = |options: &[&str]| {
                let mut itab = base.itab(&["matrix", "--only", "work"]);
                itab.args(options).args(SYSTEMS.map(|os| format!("--platform={os}/amd64")));
                BTreeSet::from_iter(pairs(itab.current_dir(root.join(folder))))
            };
            let (mut ours, untested) = (matrix(&[]), matrix(&["--no-tests"]));
            // The tests of `m` are paired with the plugin's interfaces, which they cannot import.
            ours.retain(|pair| {
                let crosses = pair.0.starts_with("ex.com/plugin") && pair.1.contains("ex.com/m/");
                !crosses || untested.contains(pair) || union.pairs.contains(pair)
            });
            let agreed = union.assert_equals(&ours, |name| name.starts_with("ex.com/"));
            assert!(agreed > 200, "seed {seed} has only {agreed} pairs");
        }
    }
}

#[test]
#[ignore = "needs Go, and golang.org/x/net and x/sys in CORPUS_GOPATH"]
fn code_for_several_systems() {
    let guard = TempDir::with_prefix("itab").unwrap();
    let (copy, corpus) = (guard.path().canonicalize().unwrap(), variable("CORPUS_GOPATH"));
    let (root, mut union) = (copy.join("src/golang.org/x"), Union::default());
    fs::create_dir_all(&root).unwrap();
    let originals = ["net", "sys"].map(|name| format!("{corpus}/src/golang.org/x/{name}"));
    assert!(Command::new("cp").arg("-RL").args(originals).arg(&root).status().unwrap().success());

    let base = Corpus::new(&[])
        .with("GO111MODULE", "off")
        .with("GOPATH", format!("{}:{corpus}", copy.display()));
    let mut itab = base.itab(&["matrix", "--only", "work", "--tags", "none"]);
    for (os, arch) in [
        ("linux", "amd64"),
        ("windows", "amd64"),
        ("darwin", "arm64"),
        ("freebsd", "386"),
        ("plan9", "amd64"),
    ] {
        let settings = base.clone().with("GOOS", os).with("GOARCH", arch);
        union.add(&settings, &root, &[]);
        // Only these have that package, whose tests give its types methods.
        if matches!(os, "darwin" | "freebsd") {
            union.add_tests(&settings, &root, &root.join("net/route"));
        }
        itab.arg(format!("--platform={os}/{arch}"));
    }
    let ours = BTreeSet::from_iter(pairs(itab.current_dir(&root)));
    let folders = fs::read_dir(root.join("net")).unwrap().map(|entry| entry.unwrap().path());
    let folders = folders.chain([root.join("net/dns/dnsmessage")]);
    let declares = |test: &PathBuf| {
        fs::read_to_string(test)
            .unwrap()
            .lines()
            .any(|it| it.starts_with("type ") || it.starts_with("func ("))
    };
    for package in
        Vec::from_iter(folders.filter(|it| it.is_dir() && test_files(it).iter().any(declares)))
    {
        union.add_tests(&base, &root, &package);
    }
    let is_own = |name: &str| {
        ["golang.org/x/net/", "golang.org/x/sys/"].iter().any(|it| name.starts_with(it))
    };
    assert!(union.assert_equals(&ours, is_own) > 500);
}
