//! Against `go/types`, through `peers/oracle`.

use std::collections::HashMap;
use std::fs::File;
use std::process::Command;

use itab_core::itab::Verdict;
use itab_core::query::{Check, Matrix};
use itab_core::source::Config;
use itab_core::workspace::Snapshot;

use super::generator::{Decl, GoProgram, Kind, Language};
use super::shapes::TERMS;
use super::{assert_same_lines, load, seeds};
use crate::loading::tree::{Tree, World, go};

struct Oracle {
    tree: Tree,
    config: Config,
}

impl Oracle {
    fn build() -> Oracle {
        let tree = Tree::new(World::WithGo, "go.mod: module m | go 1.24");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/oracle");
        let binary = tree.root.join("oracle");
        go(
            &Config { dir: source.into(), ..Config::default() },
            &["build", "-o", binary.to_str().unwrap()],
        );
        Oracle { config: tree.config("", "./..."), tree }
    }

    fn ask(&self, command: &str, input: &str, program: &GoProgram) -> String {
        self.tree.write("input", input);
        let output = Command::new(self.tree.root.join("oracle"))
            .args([command, "-v", "./..."])
            .current_dir(&self.config.dir)
            .envs(self.config.env.iter().cloned())
            .stdin(File::open(self.tree.root.join("input")).unwrap())
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && errors.is_empty(),
            "{}\n{errors}",
            program.packages.join("\n")
        );
        String::from_utf8(output.stdout).unwrap()
    }
}

fn matrix(snapshot: &Snapshot) -> String {
    snapshot.ask(Matrix).unwrap().items.to_string()
}

/// Our version of the oracle's `layout` lines.
fn layouts(snapshot: &Snapshot, theirs: &str) -> String {
    let types = snapshot.universe();
    let line = |line: &str| {
        let name = line.split('\t').next().unwrap();
        let ty = snapshot.resolve(name).unwrap();
        let (layout, comparable) = (types.layout(ty).unwrap(), types.is_comparable(ty).unwrap());
        format!("{name}\t{}\t{}\t{}\n", layout.size, layout.align, u8::from(comparable))
    };
    theirs.lines().map(line).collect()
}

/// Pairs that the matrix leaves out too: instances, aliases, constraints and unnamed types.
fn pairs(program: &GoProgram, seed: u64) -> Vec<(String, String)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut spell = |decl: &Decl| {
        let mut argument = || random.choice(["int", "string", "byte", "any", "*int"]).unwrap();
        match decl.arity {
            0 => format!("m/{}", decl.qualified()),
            _ if decl.kind == Kind::Constraint => format!("m/{}Instance", decl.qualified()),
            1 => format!("m/{}[{}]", decl.qualified(), argument()),
            _ => format!("m/{}[{}, {}]", decl.qualified(), argument(), argument()),
        }
    };
    let mut types: Vec<String> =
        TERMS.iter().chain(&["[]bool", "any"]).map(|&ty| ty.into()).collect();
    let mut interfaces = vec!["comparable".to_owned()];
    for decl in &program.decls {
        let name = spell(decl);
        interfaces.extend(decl.is_abstract().then(|| name.clone()));
        types.extend((decl.kind != Kind::Constraint).then(|| format!("*{name}")));
        types.push(name);
    }
    types.iter().flat_map(|ty| interfaces.iter().map(|it| (ty.clone(), it.clone()))).collect()
}

fn verdicts(snapshot: &Snapshot, pairs: &[(String, String)]) -> String {
    let mut reader = snapshot.universe().reader();
    let mut ids = HashMap::new();
    let mut lines = String::new();
    for (ty, interface) in pairs {
        let [ty_id, interface_id] = [ty, interface]
            .map(|name| *ids.entry(name).or_insert_with(|| snapshot.resolve(name).unwrap()));
        let verdict = match reader.implements(ty_id, interface_id).unwrap() {
            Verdict::Yes => "yes",
            Verdict::No => "no",
            Verdict::Unknown => "unknown",
        };
        lines += &format!("{ty}\t{interface}\t{verdict}\n");
    }
    lines
}

/// A sample of the pairs: each "no" must come with a reason, and no "yes" may.
fn assert_explained(snapshot: &Snapshot, pairs: &[(String, String)]) {
    for (ty, interface) in pairs.iter().step_by(13).cloned() {
        let check = snapshot.ask(Check { ty, interface }).unwrap();
        assert_eq!(check.implements, Some(check.problems.is_empty()), "{check:?}");
    }
}

#[test]
#[ignore = "needs Go"]
fn random_programs_agree_with_go_types() {
    let oracle = Oracle::build();
    let (mut asked, mut implemented) = (0, 0);
    for seed in seeds(50) {
        let program = GoProgram::generate(seed, Language::Current);
        program.write(&oracle.tree);
        let (their_matrix, their_layouts) =
            (oracle.ask("matrix", "", &program), oracle.ask("layout", "", &program));
        let pairs = pairs(&program, seed);
        let input: String = pairs.iter().map(|(ty, it)| format!("{ty}\t{it}\n")).collect();
        let their_verdicts = oracle.ask("check", &input, &program);

        let snapshot = load(&oracle.config);
        assert_same_lines(&matrix(&snapshot), &their_matrix, &program);
        assert_same_lines(&layouts(&snapshot, &their_layouts), &their_layouts, &program);
        assert_same_lines(&verdicts(&snapshot, &pairs), &their_verdicts, &program);
        assert_explained(&snapshot, &pairs);
        asked += pairs.len();
        implemented += their_verdicts.matches("\tyes\n").count();
    }
    assert!((asked / 20..asked / 2).contains(&implemented), "{implemented} of {asked} is lopsided");
}
