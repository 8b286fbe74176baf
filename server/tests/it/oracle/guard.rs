//! `diff --base` on gRPC, after seeded renames and moves, and then after seeded breaks.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::corpus::Corpus;
use super::printed;

const ROOT: &str = "google.golang.org/grpc";
const LIBRARY: &str =
    "! -name '*_test.go' ! -path './cmd/*' ! -path './test/*' ! -path '*/testdata/*'";

/// Whether each (interface, type) of the oracle's matrix takes the pointer.
type Matrix = HashMap<(String, String), bool>;
type Files = BTreeMap<PathBuf, String>;

fn matrix(text: &str) -> Matrix {
    let pairs = text.lines().map(|line| line.split_once('\t').unwrap());
    pairs.map(|(i, t)| ((i.into(), t.trim_start_matches('*').into()), t.starts_with('*'))).collect()
}

fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

fn read_files(folder: &Path) -> Files {
    let mut git = Command::new("git");
    git.arg("ls-files").current_dir(folder);
    let names = printed(git);
    names
        .lines()
        .map(|name| (name.into(), fs::read_to_string(folder.join(name)).unwrap()))
        .collect()
}

fn write_files(folder: &Path, old: &Files, new: &Files) {
    old.keys().for_each(|name| fs::remove_file(folder.join(name)).unwrap());
    for (name, text) in new {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

/// The text of the packages that the corpus imports.
fn imported_source(corpus: &Corpus) -> String {
    let mut go = corpus.command(Path::new("go"));
    go.args(["list", "-deps", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", "./..."]);
    let paths = printed(go);
    let others = paths.lines().filter(|path| !path.is_empty() && !path.contains(ROOT));
    others.map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// New names for identifiers, and new folders for packages.
struct Renaming {
    words: HashMap<String, String>,
    folders: Vec<(String, String)>,
}

impl Renaming {
    /// Only a name that no imported package has can be replaced wherever it stands.
    fn random(files: &Files, imported: &str, rng: &mut fastrand::Rng) -> Renaming {
        let taken = HashSet::<_>::from_iter(imported.split(is_separator));
        let lines = files.values().flat_map(|text| text.lines());
        let names = lines.filter_map(|line| line.strip_prefix("type ")?.split(' ').next());
        let free = names.filter(|it| it.contains(char::is_uppercase) && !taken.contains(it));
        let mut words = HashMap::new();
        for name in BTreeSet::from_iter(free.filter(|it| !it.contains("Unimplemented"))) {
            let letters = String::from_iter((0..8).map(|_| rng.lowercase()));
            words.extend(
                (rng.u8(..4) > 0).then(|| (name.into(), format!("{}{letters}", &name[..1]))),
            );
        }
        let all =
            BTreeSet::from_iter(files.keys().map(|it| it.parent().unwrap().to_str().unwrap()));
        let movable = all.into_iter().filter(|it| {
            !it.is_empty()
                && !it.ends_with("internal")
                && !imported.contains(&format!("{ROOT}/{it}\""))
        });
        let folders = movable.filter(|_| rng.bool()).map(|it| (it.into(), format!("{it}/moved")));
        Renaming { words, folders: folders.collect() }
    }

    /// In source a path ends with a quote, and in the oracle's output with a dot.
    fn apply(&self, text: &str, path_end: char) -> String {
        let pieces = text.split_inclusive(is_separator).flat_map(|piece| {
            let word = piece.trim_end_matches(is_separator);
            [self.words.get(word).map_or(word, String::as_str), &piece[word.len()..]]
        });
        self.folders.iter().fold(String::from_iter(pieces), |text, (from, to)| {
            text.replace(&format!("{ROOT}/{from}{path_end}"), &format!("{ROOT}/{to}{path_end}"))
        })
    }

    /// Some files also get another name.
    fn apply_to_files(&self, files: &Files, rng: &mut fastrand::Rng) -> Files {
        let renamed = files.iter().map(|(path, text)| {
            let (folder, name) = (path.parent().unwrap(), path.file_name().unwrap().display());
            let moved = self.folders.iter().find(|it| Path::new(&it.0) == folder);
            let prefix = if moved.is_none() && rng.u8(..4) == 0 { "new" } else { "" };
            let folder = moved.map_or(folder, |it| Path::new(&it.1));
            (folder.join(format!("{prefix}{name}")), self.apply(text, '"'))
        });
        renamed.collect()
    }
}

/// The receiver's type and the method's name, if the line starts a method.
fn method_declared(line: &str) -> Option<(&str, &str)> {
    let (receiver, rest) = line.strip_prefix("func (")?.split_once(") ")?;
    Some((receiver.rsplit([' ', '*']).next()?, rest.split_once('(')?.0))
}

/// Renames one method each of some types, and of all that embed a stub. Gives the latter.
fn break_methods(files: &mut Files, rng: &mut fastrand::Rng) -> BTreeSet<String> {
    let (mut broken, mut stubbed) = (HashSet::new(), BTreeSet::new());
    for (path, text) in files {
        let package = Path::new(ROOT).join(path).parent().unwrap().display().to_string();
        let embeds_stub = |ty: &str| {
            let fields = text.split_once(&format!("type {ty} struct {{\n")).map_or("", |it| it.1);
            fields.split("\n}").next().unwrap().contains(".Unimplemented")
        };
        let lines = text.split_inclusive('\n').map(|line| {
            let Some((ty, method)) = method_declared(line) else { return line.into() };
            let (full_name, is_server) = (format!("{package}.{ty}"), embeds_stub(ty));
            let is_chosen =
                method.starts_with(char::is_uppercase) && (is_server || rng.u8(..6) == 0);
            if !is_chosen || is_server && !line.contains("pb.") || !broken.insert(full_name.clone())
            {
                return line.into();
            }
            stubbed.extend(is_server.then_some(full_name));
            line.replacen(&format!(") {method}("), &format!(") Broken{}(", broken.len()), 1)
        });
        *text = Vec::<String>::from_iter(lines).concat();
    }
    stubbed
}

fn output(mut command: Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn is_importable(name: &str) -> bool {
    let is_exported = name.rsplit('.').next().unwrap().starts_with(char::is_uppercase);
    name == "error"
        || is_exported && !name.split(['/', '.']).any(|it| it == "internal" || it == "vendor")
}

#[test]
#[ignore = "needs Go, git and CORPUS_GOPATH"]
fn renames_raise_no_alarm_and_no_break_is_missed() {
    let (gopath, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let (corpus, folder) = Corpus::committed(ROOT, gopath.path(), LIBRARY);
    let (original, base) = (read_files(&folder), printed(corpus.oracle("matrix")));

    let renaming = Renaming::random(&original, &imported_source(&corpus), &mut rng);
    let (renames, moves) = (renaming.words.len(), renaming.folders.len());
    assert!(renames >= 200 && moves >= 20, "{renames} renames, {moves} moves");
    let mut files = renaming.apply_to_files(&original, &mut rng);
    write_files(&folder, &original, &files);
    let before = matrix(&printed(corpus.oracle("matrix")));
    assert!(before == matrix(&renaming.apply(&base, '.')), "the renames were not harmless");
    assert_eq!(printed(corpus.itab(&["diff", "--base", "HEAD"])), "");

    let assertions = output(corpus.oracle("assertions")).1;
    let stubbed = break_methods(&mut files, &mut rng);
    write_files(&folder, &files, &files);
    let after = matrix(&output(corpus.oracle("matrix")).1);
    let lost = before.keys().filter(|it| it.1.starts_with(ROOT) && !after.contains_key(*it));
    let lost = BTreeSet::from_iter(lost.cloned());
    let is_reached = |(interface, ty): &&(String, String)| {
        let mut sites = assertions.lines().map(|line| Vec::from_iter(line.split('\t')));
        sites.any(|site| {
            let fits = matches!(site[2], "any" | "interface{}")
                || after.contains_key(&(site[2].into(), ty.clone()));
            site[1] == "assert" && site[3] == interface && fits
        })
    };
    let asserted = BTreeSet::from_iter(lost.iter().filter(is_reached));
    let exported = lost.iter().filter(|it| is_importable(&it.0) && is_importable(&it.1));
    let exported = BTreeSet::from_iter(exported);
    let counts = [asserted.len(), exported.len(), stubbed.len()];
    assert!(counts[0] >= 10 && counts[1] >= 10 && counts[2] >= 3, "{counts:?}");

    let (status, rows) = output(corpus.itab(&["diff", "--base", "HEAD", "--json"]));
    assert_eq!(status, Some(1));
    let rows = rows.lines().map(|line| {
        let row: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| row[key].as_str().unwrap().trim_start_matches('*').to_owned();
        ((text("interface"), text("type")), text("rule"))
    });
    let (stubs, rows): (BTreeMap<_, _>, _) = rows.partition(|it| it.1 == "unimplemented-stub");
    let unasserted =
        asserted.iter().filter(|it| rows.get(**it).is_none_or(|it| it != "lost-assertion"));
    let missed = unasserted.chain(exported.iter().filter(|it| !rows.contains_key(**it)));
    assert_eq!(Vec::from_iter(missed), Vec::<&&(String, String)>::new(), "missed");
    assert_eq!(BTreeSet::from_iter(stubs.keys().map(|it| it.1.clone())), stubbed);
    // The oracle's matrix has no local or literal interfaces.
    let named = rows.keys().filter(|it| !it.0.contains(['@', '{']) && !it.1.contains('@'));
    assert_eq!(
        Vec::from_iter(named.filter(|it| !lost.contains(*it))),
        Vec::<&(String, String)>::new()
    );
    println!("{renames} renames, {moves} moves; asserted, exported and stubbed breaks: {counts:?}");
}
