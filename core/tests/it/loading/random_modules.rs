//! Random module graphs and workspaces, judged by `go list`.
//!
//! The loader sees only what Go itself fetched into an empty module cache.

use std::collections::BTreeMap;

use fastrand::Rng;
use itab_core::source::Loader;

use super::tree::{Tree, World, assert_lists_as_go, go, try_go};

const MODULES: usize = 6;
const VERSIONS: [&str; 3] = ["v1.0.0", "v1.9.0", "v1.10.0"];

struct Generator {
    rng: Rng,
    tree: Tree,
}

impl Generator {
    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn version(&mut self) -> &'static str {
        // Mostly early ones, so that a late one deep in the graph makes a difference.
        VERSIONS[self.rng.usize(..VERSIONS.len()).min(self.rng.usize(..=VERSIONS.len()))]
    }

    /// The directives and the source of a module that imports only modules from `first` on.
    fn module(&mut self, first: usize) -> (String, String) {
        let mut directives = String::from(if self.one_in(6) { "go 1.16" } else { "go 1.17" });
        let mut source = String::from("package p");
        for other in (0..MODULES).filter(|other| other + 1 != first) {
            if self.one_in(if first == 0 {
                2
            } else if other >= first {
                3
            } else {
                10
            }) {
                directives += &format!(" | require x.io/d{other} {}", self.version());
                if other >= first && self.rng.bool() {
                    source += &format!("; import _ \"x.io/d{other}\"");
                }
            }
        }
        (directives, source)
    }

    /// Fills the proxy, and gives a `go.sum` for all of it.
    fn offer_modules(&mut self) -> String {
        let mut names = Vec::new();
        for (index, version) in (0..MODULES).flat_map(|index| VERSIONS.map(|it| (index, it))) {
            let (directives, source) = self.module(index + 1);
            let name = format!("x.io/d{index}@{version}");
            self.tree.offer(&name, &directives, &format!("p.go: {source}"));
            names.push(name);
        }
        let arguments =
            ["mod", "download", "-json"].into_iter().chain(names.iter().map(|it| &**it));
        let json = go(&self.tree.config("", ""), &arguments.collect::<Vec<_>>());
        let modules = serde_json::Deserializer::from_str(&json).into_iter::<serde_json::Value>();
        let sums = modules.map(Result::unwrap).map(|module| {
            let [path, version, zip, go_mod] =
                ["Path", "Version", "Sum", "GoModSum"].map(|key| module[key].as_str().unwrap());
            format!("{path} {version} {zip}\n{path} {version}/go.mod {go_mod}\n")
        });
        sums.collect()
    }

    /// A `replace` line for a file from which `up` leads to the root of the tree.
    fn replacement(&mut self, up: &str) -> String {
        let index = self.rng.usize(..3);
        let old = if self.rng.bool() { self.version() } else { "" };
        if self.rng.bool() {
            return format!("replace x.io/d{index} {old} => x.io/d{index} {}", self.version());
        }
        let (dir, (directives, source)) =
            (format!("fork{}", self.rng.u32(..)), self.module(index + 1));
        self.append(&format!("{dir}/go.mod"), &format!("module x.io/d{index} | {directives}"));
        self.tree.write(&format!("{dir}/p.go"), &source);
        format!("replace x.io/d{index} {old} => {up}/{dir}")
    }

    fn append(&self, path: &str, lines: &str) {
        let before = std::fs::read_to_string(self.tree.root.join(path)).unwrap_or_default();
        self.tree.write(path, &format!("{before}{}\n", lines.replace(" | ", "\n")));
    }

    fn maybe_edit(&mut self, dir: &str) {
        let (index, version) = (self.rng.usize(..MODULES), self.version());
        let line = match self.rng.u32(..8) {
            0 | 1 => self.replacement(".."),
            2 => format!("exclude x.io/d{index} {version}"),
            3 => format!("require x.io/d{index} {version}"),
            _ => return,
        };
        self.append(&format!("{dir}/go.mod"), &line);
    }

    /// Writes the main modules, the first of them in `m0`.
    fn write_project(&mut self) {
        let sums = self.offer_modules();
        let mains: Vec<_> = (0..self.rng.usize(1..=3)).map(|index| format!("m{index}")).collect();
        for dir in &mains {
            let (directives, source) = self.module(0);
            self.append(
                &format!("{dir}/go.mod"),
                &format!("module example.com/{dir} | {directives}"),
            );
            self.tree.write(&format!("{dir}/p.go"), &source);
            self.maybe_edit(dir);
            if !self.one_in(3) {
                drop(try_go(&self.tree.config(dir, ""), &["mod", "tidy", "-compat=1.17"]));
            }
            self.tree.write(&format!("{dir}/go.sum"), &sums);
        }
        let in_workspace = mains.len() > 1 && !self.one_in(4);
        if in_workspace {
            let replace = if self.one_in(4) { self.replacement(".") } else { String::new() };
            self.append(
                "go.work",
                &format!("go 1.22 | use ./{} | {replace}", mains.join(" | use ./")),
            );
        }
        if self.one_in(3) {
            let command = if in_workspace { "work" } else { "mod" };
            drop(try_go(&self.tree.config("m0", ""), &[command, "vendor"]));
            self.maybe_edit("m0");
        }
    }
}

/// What Go made of the project.
fn compare(seed: u64) -> &'static str {
    let mut generator = Generator { rng: Rng::with_seed(seed), tree: Tree::new(World::WithGo, "") };
    generator.write_project();
    let config = generator.tree.config("m0", "work GOMODCACHE=$ROOT/fresh");
    let listed = try_go(&config, &["list", "-deps", "work"]);
    let problems = match Loader::new(config.clone()).load() {
        Ok(program) => program.diagnostics().iter().map(ToString::to_string).collect(),
        Err(error) => vec![error.to_string()],
    };
    match listed {
        Ok(_) => {
            assert_eq!(problems, [""; 0]);
            assert_lists_as_go(&config);
            "accepted"
        }
        Err(why) if why.contains("conflicting replacements") || why.contains("vendor") => {
            assert!(!problems.is_empty(), "{why}");
            "refused"
        }
        // The loader reads what tidying would select.
        Err(_) => "untidy",
    }
}

/// `ITAB_TEST_PROJECTS` asks for a longer run.
#[test]
#[ignore = "needs Go"]
fn random_module_graphs_list_as_in_go() {
    let seeds = std::env::var("ITAB_TEST_PROJECTS").map_or(120, |count| count.parse().unwrap());
    let mut outcomes = BTreeMap::new();
    for seed in 0..seeds {
        let outcome = std::panic::catch_unwind(|| compare(seed));
        *outcomes.entry(outcome.unwrap_or_else(|_| panic!("seed {seed}"))).or_insert(0) += 1;
    }
    println!("{outcomes:?}");
    assert!(outcomes["accepted"] > seeds / 2 && outcomes["refused"] > 0, "{outcomes:?}");
}
