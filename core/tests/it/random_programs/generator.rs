//! Writes programs that are valid by construction, from so few names that clashes are the rule.
//!
//! Types are spelled with their qualifier, `a.T1`, which is dropped inside that package.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::loading::tree::Tree;

/// Each package may import those before it. They lie in the module `m`.
pub const PACKAGES: [&str; 3] = ["a", "b", "c"];
const TYPES_PER_PACKAGE: usize = 30;
/// Every package can name these, so the usual signatures are built from them.
const SHARED_TYPES: usize = 5;

pub(super) const MEMBERS: [&str; 7] = ["A", "B", "C", "Ä", "a", "b", "ä"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Struct,
    Interface,
    Constraint,
    /// A defined pointer type, which can neither have methods nor be embedded.
    Pointer,
    /// An alias of a pointer to a struct, which is embedded without a star.
    PointerAlias,
    Other,
}

#[derive(Clone)]
pub struct Decl {
    pub package: usize,
    pub name: String,
    pub kind: Kind,
    /// How many type parameters it has. Of two, the first must be comparable.
    pub arity: usize,
    pub alias: bool,
    /// Its own fields or interface methods, and whether each has its name's usual signature.
    pub members: BTreeMap<String, bool>,
    /// Whether it can be a term of a union, as an interface without methods or `comparable` can.
    pub is_term: bool,
}

impl Decl {
    pub fn qualified(&self) -> String {
        format!("{}.{}", PACKAGES[self.package], self.name)
    }

    pub fn is_abstract(&self) -> bool {
        matches!(self.kind, Kind::Interface | Kind::Constraint)
    }
}

pub struct GoProgram {
    /// The text of each of [`PACKAGES`].
    pub packages: Vec<String>,
    pub decls: Vec<Decl>,
}

/// Whether generic aliases, which came with Go 1.24, may be used.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Current,
    Go1_19,
}

pub struct Generator {
    pub random: Rng,
    language: Language,
    pub decls: Vec<Decl>,
    pub package: usize,
    /// The type parameters in scope.
    pub params: &'static [&'static str],
    /// The declarations to come that are plain structs, and may be pointed to already.
    pub ahead: Vec<String>,
    /// For each of [`MEMBERS`], the signature that it mostly has.
    usual: Vec<String>,
}

impl GoProgram {
    pub fn generate(seed: u64, language: Language) -> GoProgram {
        let mut generator = Generator {
            random: Rng::with_seed(seed),
            language,
            decls: Vec::new(),
            package: 0,
            params: &[],
            ahead: Vec::new(),
            usual: Vec::new(),
        };
        let packages = (0..PACKAGES.len()).map(|package| generator.package(package)).collect();
        GoProgram { packages, decls: generator.decls }
    }

    pub fn write(&self, tree: &Tree) {
        for (name, text) in PACKAGES.iter().zip(&self.packages) {
            tree.write(&format!("{name}/{name}.go"), text);
        }
    }
}

impl Generator {
    pub fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    /// Up to `most` different items.
    pub fn some_of<T: Clone>(&mut self, items: &[T], most: usize) -> Vec<T> {
        let mut items = items.to_vec();
        self.random.shuffle(&mut items);
        items.truncate(self.random.usize(..=most));
        items
    }

    /// An earlier declaration that this package can name.
    pub fn earlier(&mut self, wanted: impl Fn(&Decl) -> bool) -> Option<Decl> {
        let visible = |decl: &&Decl| decl.package == self.package || decl.name.starts_with('T');
        let found: Vec<&Decl> = self.decls.iter().filter(visible).filter(|d| wanted(d)).collect();
        // Recent ones are favoured, which makes chains and diamonds.
        let reach = if self.random.bool() { 6 } else { found.len() };
        self.random.choice(&found[found.len().saturating_sub(reach)..]).map(|&decl| decl.clone())
    }

    /// A method's signature, and whether it is the usual one for its name.
    pub fn method_signature(&mut self, name: &str) -> (String, bool) {
        let usual =
            MEMBERS.iter().position(|&member| member == name).and_then(|at| self.usual.get(at));
        match usual.cloned() {
            _ if !self.params.is_empty() && self.one_in(3) => {
                (format!("() {}", self.pick(self.params)), false)
            }
            Some(usual) if !self.one_in(8) => (self.respell(&usual), true),
            Some(usual) if self.one_in(2) => (self.nearly(&usual), false),
            _ => (self.signature(1), false),
        }
    }

    fn package(&mut self, package: usize) -> String {
        self.package = package;
        let own = PACKAGES[package];
        let names: Vec<String> = (0..TYPES_PER_PACKAGE)
            .map(|at| {
                format!("{}{at}", if at >= SHARED_TYPES && self.one_in(6) { 't' } else { 'T' })
            })
            .collect();
        let plain_struct: Vec<bool> = names.iter().map(|_| self.one_in(3)).collect();
        let mut body = String::new();
        for (at, name) in names.iter().enumerate() {
            if package == 0 && at == SHARED_TYPES {
                self.choose_usual_signatures();
            }
            let ahead = (at..names.len()).filter(|&later| plain_struct[later]).take(2);
            self.ahead = ahead.map(|later| format!("{own}.{}", names[later])).collect();
            body += &self.declaration(name, plain_struct[at]);
        }
        let imports = PACKAGES[..package].iter().map(|name| format!("m/{name}"));
        let imports: String = (imports.chain(["unsafe".into()]))
            .filter(|path| body.contains(&format!("{}.", path.trim_start_matches("m/"))))
            .map(|path| format!("import {path:?}\n"))
            .collect();
        format!("package {own}\n{imports}{}", body.replace(&format!("{own}."), ""))
    }

    /// An unexported field or method would make the same text another type in each package.
    fn choose_usual_signatures(&mut self) {
        self.ahead.clear();
        self.usual = vec!["() int".into(), "() string".into()];
        while self.usual.len() < MEMBERS.len() {
            let signature = self.signature(1);
            if !["a", "b", "ä"].iter().any(|name| signature.contains(&format!(" {name}"))) {
                self.usual.push(signature);
            }
        }
        self.random.shuffle(&mut self.usual);
    }

    fn declaration(&mut self, name: &str, plain_struct: bool) -> String {
        let alias = !plain_struct && self.one_in(5);
        let may_be_generic = !plain_struct && (!alias || self.language == Language::Current);
        let arity = if may_be_generic { self.pick(&[0, 0, 0, 0, 1, 1, 2]) } else { 0 };
        let mut decl = Decl {
            package: self.package,
            name: name.into(),
            kind: Kind::Struct,
            arity,
            alias,
            members: BTreeMap::new(),
            is_term: false,
        };
        self.params = &["P", "Q"][..arity];
        if alias {
            self.ahead.clear();
        }
        let definition =
            if plain_struct { self.structure(&mut decl, 2) } else { self.definition(&mut decl) };
        let params = ["", "[P any]", "[P comparable, Q any]"][arity];
        let mut text =
            format!("type {name}{params} {}{definition}\n", if alias { "= " } else { "" });
        if !alias && matches!(decl.kind, Kind::Struct | Kind::Other) {
            text += &self.methods(&decl);
        }
        // The oracle cannot instantiate a constraint, so the program names an instance for it.
        if decl.kind == Kind::Constraint && arity > 0 {
            text +=
                &format!("type {name}Instance = {name}[{}]\n", ["byte", "int"][..arity].join(", "));
        }
        self.params = &[];
        self.decls.push(decl);
        text
    }

    fn methods(&mut self, decl: &Decl) -> String {
        let mut text = String::new();
        let mut names = self.some_of(&MEMBERS, 4);
        names.retain(|&name| !decl.members.contains_key(name));
        names.extend(self.one_in(10).then_some("_"));
        for name in names {
            self.params = &self.pick(&[&["P", "Q"], &["Q", "P"], &["X", "Y"]])[..decl.arity];
            let params = if decl.arity > 0 {
                format!("[{}]", self.params.join(", "))
            } else {
                String::new()
            };
            let star = self.pick(&["", "", "*"]);
            let (signature, _) = self.method_signature(name);
            text +=
                &format!("func ({star}{}{params}) {name}{signature} {{ panic(0) }}\n", decl.name);
        }
        text
    }
}
