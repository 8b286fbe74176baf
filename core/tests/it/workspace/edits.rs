//! A random project, and the things that people do to one.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::memory::{Entries, Entry};

/// The name, import path and folder of each package that source may mention. One mostly mentions
/// those after it, and so cycles are rare.
const PACKAGES: [(&str, &str, &str); 10] = [
    ("n", "x.io/n", "m/n"),
    ("a", "x.io/m/a", "m/a"),
    ("b", "x.io/m/b", "m/b"),
    ("e", "x.io/m/b/deep/e", "m/b/deep/e"),
    ("c", "x.io/m/c", "m/c"),
    ("made", "x.io/m/_gen/made", "m/_gen/made"),
    ("linked", "x.io/m/linked", "shared/linked"),
    ("r", "x.io/r", "r"),
    ("dep", "x.io/dep", "cache/x.io/dep@v1.0.0"),
    ("io", "io", "go/src/io"),
];

/// Those before this one can be edited.
const FIXED: usize = 8;

/// What each package starts out declaring.
const NAMES: [&str; 12] = ["T0", "T1", "T2", "I0", "I1", "A", "G", "U", "N", "Size", "V", "F"];

const FILE_NAMES: [&str; 8] =
    ["x.go", "y.go", "y_test.go", "z_test.go", "z_windows.go", "z_linux.go", "_z.go", "base.go"];

const CONSTRAINTS: [&str; 6] = ["linux", "windows", "!linux", "ignore", "slow", "linux &&"];

const GO_MOD: &str = "module x.io/m\ngo 1.24\nrequire x.io/r v1.0.0\nrequire x.io/dep v1.0.0\n\
    replace x.io/r => ../r\n";

const VENDORED: &str = "# x.io/dep v1.0.0\n## explicit\nx.io/dep\n\
    # x.io/r v1.0.0 => ../r\n## explicit\nx.io/r\n# x.io/r => ../r\n";

/// The most that an edit may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Nothing,
    KeepsTable,
    Anything,
}

/// A Go file, less the imports that follow from its lines.
#[derive(Default)]
struct GoFile {
    /// Up to the package clause.
    head: Vec<String>,
    lines: Vec<String>,
}

impl GoFile {
    fn parse(text: &str) -> GoFile {
        let mut lines = text.lines().filter(|it| !it.starts_with("import \"")).map(String::from);
        let clause = text.lines().position(|line| line.starts_with("package")).unwrap();
        GoFile { head: lines.by_ref().take(clause + 1).collect(), lines: lines.collect() }
    }

    fn text(&self) -> String {
        let all = PACKAGES.iter().map(|it| (it.0, it.1)).chain([("unsafe", "unsafe")]);
        let words =
            self.lines.iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '.'));
        let used = Vec::from_iter(words.filter_map(|word| Some(word.split_once('.')?.0)));
        let imports = all.filter(|it| used.contains(&it.0)).map(|it| format!("import {:?}", it.1));
        let lines = self.head.iter().cloned().chain(imports).chain(self.lines.iter().cloned());
        lines.map(|line| line + "\n").collect()
    }
}

pub struct Project {
    pub entries: Entries,
    root: PathBuf,
    rng: Rng,
    history: Vec<Entries>,
    /// The package that is being written.
    package: usize,
    /// Whether declarations may be faulty.
    careless: bool,
}

impl Project {
    /// The main module is in `m` under `root`.
    pub fn new(root: &Path, seed: u64) -> Project {
        let (entries, history, package, careless) = Default::default();
        let (root, rng) = (root.to_owned(), Rng::with_seed(seed));
        let mut project = Project { entries, root, rng, history, package, careless };
        for (package, (name, _, dir)) in PACKAGES.into_iter().enumerate() {
            project.package = package;
            let mut lines = Vec::from_iter(NAMES.map(|name| project.declaration(name)));
            lines.extend(["T0", "T1", "T2"].map(|receiver| project.method(receiver)));
            let file = GoFile { head: vec![format!("package {name}")], lines };
            project.write(&format!("{dir}/base.go"), &file.text());
        }
        project.write("m/go.mod", GO_MOD);
        project.write("m/n/go.mod", &project.nested_go_mod());
        project.write("r/go.mod", "module x.io/r\ngo 1.24\nrequire x.io/dep v1.0.0\n");
        project.write("cache/cache/download/x.io/dep/@v/v1.0.0.mod", "module x.io/dep\n");
        project.write("shared/target.go", "package a\ntype Extra int\n");
        project.link("m/linked", "shared/linked");
        project
    }

    fn nested_go_mod(&self) -> String {
        GO_MOD.replace("x.io/m", "x.io/n").replace("../", "../../")
            + "require x.io/m v1.0.0\nreplace x.io/m => ../\n"
    }

    fn write(&mut self, path: &str, text: &str) {
        self.entries.write(&self.root.join(path), text);
    }

    fn link(&mut self, path: &str, target: &str) {
        self.entries.put(&self.root.join(path), Entry::Link(self.root.join(target)));
    }

    /// Removes what is at `path`, and says whether there was anything.
    fn remove(&mut self, path: &str) -> bool {
        !self.entries.take(&self.root.join(path)).is_empty()
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    /// One of `names`, of a later package, or else `otherwise`.
    fn name(&mut self, names: &[&str], otherwise: &str) -> String {
        let name = self.pick(names);
        let package = match self.careless && self.rng.u8(..5) == 0 {
            true => self.rng.usize(1..PACKAGES.len()),
            false => self.package + self.rng.usize(1..4),
        };
        match PACKAGES.get(package) {
            _ if package == self.package => name.into(),
            Some((package, ..)) => format!("{package}.{name}"),
            None => otherwise.into(),
        }
    }

    fn ty(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => self.pick(&["int", "string", "bool", "[]byte", "func()", "*T0", "*T1"]).into(),
            1 | 2 => format!("[{}]int16", self.name(&["N", "Size"], "3")),
            3 => format!("{}[int]", self.name(&["G"], "G")),
            4 if self.careless => self.pick(&["Extra", "Undefined", "T0", "T1", "[N]A"]).into(),
            _ => self.name(&["T0", "T1", "T2", "A", "I0"], "error"),
        }
    }

    fn signature(&mut self) -> String {
        let name = self.pick(&["Get", "Put", "Close", "hidden"]);
        match self.rng.u8(..4) {
            0 => format!("{name}() {}", self.ty()),
            _ => format!("{name}()"),
        }
    }

    fn method(&mut self, receiver: &str) -> String {
        format!("func ({}{receiver}) {} {{ panic(0) }}", self.pick(&["", "*"]), self.signature())
    }

    fn declaration(&mut self, name: &str) -> String {
        let (ty, other, number) = (self.ty(), self.ty(), self.rng.u8(1..5));
        let embedded = self.name(&["T0", "T1", "T2", "A", "I0", "I1"], "error");
        let interface = self.name(&["I0", "I1"], "error");
        match (name, self.rng.u8(..3)) {
            ("N", 0) => format!("const N = {number}"),
            ("N", _) => format!("const N = {} + {number}", self.name(&["N", "Size"], "0")),
            ("Size", 0) => format!("const Size = len({})", self.name(&["V"], "\"go\"")),
            ("Size", 1) => format!("const Size = int(unsafe.Sizeof(*new({ty}))) % 7"),
            ("Size", _) => {
                format!("const Size = int(unsafe.Sizeof({}())) % 5", self.name(&["F"], "F"))
            }
            ("V", _) => format!("var V [{}]{ty}", self.name(&["N"], "2")),
            ("F", _) => format!("func F() {ty} {{ panic(0) }}"),
            ("A", _) => format!("type A = {}", self.name(&["T0", "T1", "A", "I0"], "T2")),
            ("G", 0) => format!("type G[P any] struct{{ p P; {embedded} }}"),
            ("G", 1) => format!("type G[P {}] interface{{ Put() P }}", self.name(&["U"], "U")),
            ("G", _) => format!("type G[P any] interface{{ Get() P; {interface} }}"),
            ("U", 0) => {
                format!("type U interface{{ {}; ~int | []{ty} }}", self.name(&["U"], "any"))
            }
            ("U", _) => format!("type U interface{{ []{ty} | *{other} | ~int | ~string }}"),
            ("I0" | "I1", 0) => {
                format!("type {name} interface{{ {interface}; {} }}", self.signature())
            }
            ("I0" | "I1", _) => format!("type {name} interface{{ {} }}", self.signature()),
            (_, 0) => format!("type {name} {ty}"),
            (_, 1) => format!("type {name} struct{{ f {ty}; {embedded}; {interface} }}"),
            _ => format!("type {name} struct{{ f {ty}; g {other} }}"),
        }
    }

    /// Makes one edit, and says what it was.
    pub fn edit(&mut self) -> (String, Effect) {
        self.history.push(self.entries.clone());
        (self.package, self.careless) = (self.rng.usize(..FIXED), self.rng.u8(..3) == 0);
        let (name, _, dir) = PACKAGES[self.package];
        let dir = match self.entries.0.contains_key(&self.root.join("m/vendor/x.io/r")) {
            true if name == "r" => "m/vendor/x.io/r",
            _ => dir,
        };
        let is_here = |path: &Path| path.parent() == Some(&self.root.join(dir));
        let files = self.entries.0.iter().filter_map(|(path, entry)| match entry {
            Entry::File(text, touches) if is_here(path) && text.contains("package") => {
                Some((path.clone(), GoFile::parse(text), *touches))
            }
            _ => None,
        });
        let mut files = Vec::from_iter(files);
        if files.is_empty() || self.rng.u8(..5) < 2 {
            let file = files.pop().map(|(path, ..)| path);
            let (what, effect) = self.edit_tree(dir, file);
            return (format!("{what}, in {dir}"), effect);
        }
        let (path, mut file, touches) = files.swap_remove(self.rng.usize(..files.len()));
        let (what, effect) = self.edit_file(&mut file);
        let edit = format!("{what}, in {}", path.display());
        self.entries.put(&path, Entry::File(file.text(), touches + 1));
        (edit, effect)
    }

    fn edit_file(&mut self, file: &mut GoFile) -> (&'static str, Effect) {
        let is_sound = !file.lines.iter().any(|line| line.ends_with("// broken"))
            && file.head.iter().all(|line| !line.ends_with("&&"));
        let keeps_table = if is_sound { Effect::KeepsTable } else { Effect::Anything };
        let GoFile { head, lines } = file;
        let first =
            lines.iter().rposition(|line| line.starts_with("import")).map_or(0, |it| it + 1);
        let (gap, line) =
            (self.rng.usize(first..=lines.len()), self.rng.usize(..lines.len().max(1)));
        let what = match self.rng.u8(..20) {
            0 => return ("touch", Effect::Nothing),
            1 | 2 => {
                lines.insert(gap, self.pick(&["", "// A comment", "/* Another */"]).into());
                return ("comment", keeps_table);
            }
            3 | 4 => {
                let body = self.pick(&["panic(0)", "panic(1 + 1)", "println(); panic(0)"]);
                lines.iter_mut().for_each(|line| *line = line.replace("panic(0)", body));
                return ("bodies", keeps_table);
            }
            5..=10 => {
                let name = self.pick(&NAMES);
                let declares =
                    |line: &&mut String| line.split([' ', '[', '(']).nth(1) == Some(name);
                let new = self.declaration(name);
                if let Some(line) = lines.iter_mut().find(declares) {
                    *line = new;
                }
                "changed declaration"
            }
            11 | 12 => {
                let new = self.new_declaration();
                lines.insert(gap, new);
                "new declaration"
            }
            13 if !lines.is_empty() => {
                lines.remove(line);
                "deleted line"
            }
            14 => {
                self.rng.shuffle(&mut lines[first..]);
                "shuffle"
            }
            15 => {
                let path =
                    self.pick(&["x.io/m/a", "x.io/m/c", "x.io/r", "x.io/m/new", "gone", "C"]);
                lines
                    .insert(0, format!("import {} {path:?}", self.pick(&["_", "_", ".", "other"])));
                "import"
            }
            16 | 17 if !is_sound => {
                lines.retain(|line| !line.ends_with("// broken"));
                head.retain(|line| !line.ends_with("&&"));
                "mended syntax"
            }
            16 => {
                let broken = self.pick(&["func (T0) Get( {", "type T9 struct {", "}", "var _ = `"]);
                lines.insert(gap, format!("{broken} // broken"));
                "syntax error"
            }
            17 => {
                head.insert(0, "// Code generated by a test. DO NOT EDIT.".into());
                "generated"
            }
            _ => {
                head.drain(..head.len() - 1);
                if self.rng.bool() {
                    let line = format!("//go:build {}", self.pick(&CONSTRAINTS));
                    head.splice(..0, [line, String::new()]);
                }
                "build constraint"
            }
        };
        (what, Effect::Anything)
    }

    fn new_declaration(&mut self) -> String {
        let (receiver, name) = (self.pick(&["T0", "T1", "T2"]), self.pick(&NAMES));
        match self.rng.u8(..8) {
            0 => self.declaration(name),
            1..=3 => self.declaration(["Extra", "Fake", "Added"][name.len() % 3]),
            _ => self.method(receiver),
        }
    }

    /// `file` is one of the Go files in `dir`.
    fn edit_tree(&mut self, dir: &str, file: Option<PathBuf>) -> (&'static str, Effect) {
        let name = self.pick(&FILE_NAMES);
        let (other_dir, package) = (PACKAGES[self.rng.usize(1..FIXED)].2, PACKAGES[self.package].0);
        let what = match (self.rng.u8(..20), file) {
            (0, _) => {
                let empty =
                    format!("m/{}empty{}", self.pick(&["", "node_modules/"]), self.history.len());
                self.entries.put(&self.root.join(empty), Entry::Folder);
                return ("empty folder", Effect::Nothing);
            }
            (1, _) => {
                let path =
                    self.pick(&["m/node_modules/x/lib/index.js", "m/notes.txt", "m/.idea/x.go"]);
                if !self.remove(path) {
                    self.write(path, "");
                }
                return ("other file", Effect::Nothing);
            }
            (2, Some(file)) => {
                self.entries.take(&file);
                "deleted file"
            }
            (3, Some(file)) => {
                let dir = self.pick(&[dir, dir, other_dir]);
                self.entries.rename(&file, &self.root.join(dir).join(name));
                "renamed file"
            }
            (4, _) => {
                let dir = self.pick(&[dir, dir, "m/b/deep", "m/_gen", "m/node_modules", "m/new"]);
                if !self.remove(dir) || self.rng.bool() {
                    self.entries.put(&self.root.join(dir), Entry::Folder);
                }
                "deleted or emptied folder"
            }
            (5, _) => {
                let from = self.pick(&[dir, "m/b/deep", "m/_gen", "m/moved", "m/new"]);
                let to = self.pick(&["m/moved", "m/new", "m/_hidden", "m/c", "m/_gen"]);
                self.entries.rename(&self.root.join(from), &self.root.join(to));
                "renamed folder"
            }
            (6 | 7, _) => {
                let text = match self.rng.u8(..6) {
                    0 => GO_MOD.replace("replace", "// replace"),
                    1 => GO_MOD.replace("require x.io/dep", "// require"),
                    2 => format!("{GO_MOD}require ("),
                    3 => format!("{GO_MOD}ignore ./c\n"),
                    _ => format!("{GO_MOD}// {}\n", self.history.len()),
                };
                self.write("m/go.mod", &text);
                "go.mod"
            }
            (8, _) => {
                let (path, text) = self.pick(&[
                    ("m/c/go.mod", "module x.io/c\n"),
                    ("m/n/go.mod", "module x.io/n\n"),
                    ("go.work", "go 1.24\nuse ./m\nuse ./r\n"),
                    ("m/.git/HEAD", ""),
                ]);
                if !self.remove(path) {
                    self.write(path, text);
                }
                "other module or workspace"
            }
            (9, _) => {
                if !self.remove("m/vendor") {
                    self.write("m/vendor/modules.txt", VENDORED);
                    for (_, path, dir) in &PACKAGES[FIXED - 1..=FIXED] {
                        let base = self.history[0].0[&self.root.join(dir).join("base.go")].clone();
                        self.entries.put(&self.root.join(format!("m/vendor/{path}/base.go")), base);
                    }
                }
                "vendor"
            }
            (10, _) => {
                match self.rng.u8(..3) {
                    0 => self.link("m/linked", "m/c"),
                    1 => self.link("m/linked", "shared/linked"),
                    _ => self.link("m/a/link.go", "shared/target.go"),
                }
                "link"
            }
            (11, _) => {
                self.link("m/a/link.go", "shared/target.go");
                let text =
                    format!("package a\n{}\n", self.pick(&["type Extra bool", "\ntype Extra int"]));
                if self.rng.bool() || !self.remove("shared/target.go") {
                    self.write("shared/target.go", &text);
                }
                "target of a link"
            }
            (12..=14, _) => {
                self.entries = self.history[self.rng.usize(..self.history.len())].clone();
                "checkout"
            }
            _ => {
                let suffix = match name.ends_with("_test.go") {
                    true => self.pick(&["", "_test"]),
                    false => self.pick(&["", "", "", "", "", "_other"]),
                };
                let head = vec![format!("package {package}{suffix}")];
                let lines = vec![self.new_declaration(), self.new_declaration()];
                let dir = self.pick(&[dir, dir, dir, "m/new", "m/node_modules/x/go"]);
                self.write(&format!("{dir}/{name}"), &GoFile { head, lines }.text());
                "new file"
            }
        };
        (what, Effect::Anything)
    }
}
