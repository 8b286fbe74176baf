//! Writes one package of generic types `T0..` and interfaces `I0..` with constrained parameters.
//!
//! Each parameter has a name of its own, which starts with [`PARAM_PREFIX`]. In the templates
//! below, `$` is some parameter of the declaration.

use fastrand::Rng;

pub const DECLARATIONS: usize = 40;
pub const PARAM_PREFIX: &str = "P_";

const PRELUDE: &str = "package g
type Name string;  func (Name) Text() string { panic(0) }
type Rank int;     func (Rank) Less(Rank) bool { panic(0) }
type File struct{}; func (*File) Open() {}
type Box[E any] struct{ f E }; func (Box[E]) Get() E { panic(0) }
type Lesser[E any] interface{ Less(E) bool }
";

/// The terms of a union may not overlap, so it takes at most one of each family.
const TERM_FAMILIES: &[&[&str]] = &[
    &["int", "~int", "~int", "Rank"],
    &["string", "~string", "Name"],
    &["*$", "*$", "~*$", "*File", "~*File"],
    &["~[]$", "~[]$", "[]$", "~[]int"],
    &["~[1]$", "[1]$", "~[1]any"],
    &["~struct{ f $ }", "Box[$]", "Box[int]", "~struct{ Open int }"],
    &["~func() $"],
];

/// A constraint takes at most one method of each name.
const METHOD_FAMILIES: &[&[&str]] = &[
    &["Text() string", "Text() string", "Text() int"],
    &["Less($) bool", "Lesser[$]"],
    &["Get() $", "Get() int"],
    &["Open()"],
];

const OPERANDS: &[&str] = &["$", "$", "$", "$", "$", "$", "[]$", "*$", "Box[$]", "[1]$"];
const PLAIN_OPERANDS: &[&str] = &["int", "Name", "Rank", "File", "*File", "[]int", "any"];
const DEFINITIONS: &[&str] = &["struct{}", "struct{ f $ }", "struct{ f $ }", "[]$", "[1]$", "int"];

/// Each of these gets a named type with all the methods that constraints ask for. `@` is itself.
const POOL_DEFINITIONS: &[&str] =
    &["struct{}", "int", "string", "[]int", "[]@", "[1]int", "struct{ f int }", "func() @"];
const POOL_ELEMENTS: &[&str] = &["int", "Name", "Rank", "File", "any", "Full0", "Full1"];
const POOL_COMPOSITES: &[&str] = &["@", "*@", "[]@", "[1]@", "Box[@]"];
const POOL_OTHERS: &[&str] =
    &["string", "func() int", "struct{ f int }", "struct{ Open int }", "**File", "[][]int"];

struct Generator {
    random: Rng,
    params: Vec<String>,
}

pub fn generate(seed: u64) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), params: Vec::new() };
    let pairs = (0..DECLARATIONS).map(|at| generator.concrete(at) + &generator.interface(at));
    format!("{PRELUDE}{}{}", pool(), pairs.collect::<String>())
}

/// The candidate arguments, as the results of a function.
fn pool() -> String {
    let mut text = String::new();
    let mut members: Vec<String> = POOL_OTHERS.iter().map(|&it| it.into()).collect();
    for (at, definition) in POOL_DEFINITIONS.iter().enumerate() {
        let name = format!("Full{at}");
        text += &format!("type @ {definition}\n").replace('@', &name);
        let get = if at % 2 == 0 { "Get() @" } else { "Get() int" };
        for method in ["Text() string", "Less(@) bool", get, "Open()"] {
            text += &format!("func (@) {method} {{ panic(0) }}\n").replace('@', &name);
        }
        members.push(name);
    }
    for element in POOL_ELEMENTS {
        members.extend(POOL_COMPOSITES.iter().map(|it| it.replace('@', element)));
    }
    members.sort();
    members.dedup();
    text + &format!("func Pool() ({}) {{ panic(0) }}\n", members.join(", "))
}

impl Generator {
    fn fill(&mut self, templates: &[&str]) -> String {
        let param = self.random.choice(&self.params).map_or("int", String::as_str);
        self.random.choice(templates).unwrap().replace('$', param)
    }

    fn one_of_each(&mut self, families: &[&[&str]], count: usize) -> Vec<String> {
        let chosen = self.random.choose_multiple(families, count);
        chosen.into_iter().map(|family| self.fill(family)).collect()
    }

    fn count(&mut self, counts: &[usize]) -> usize {
        *self.random.choice(counts).unwrap()
    }

    fn union(&mut self) -> String {
        let terms = self.count(&[1, 1, 2, 3]);
        self.one_of_each(TERM_FAMILIES, terms).join(" | ")
    }

    fn constraint(&mut self) -> String {
        let methods = self.count(&[0, 0, 0, 1, 1, 2]);
        let mut elements = self.one_of_each(METHOD_FAMILIES, methods);
        for _ in 0..self.count(&[0, 0, 0, 0, 1, 1, 1, 1, 1, 2]) {
            elements.push(self.union());
        }
        elements.extend((self.random.usize(..5) == 0).then(|| "comparable".into()));
        format!("interface{{ {} }}", elements.join("; "))
    }

    /// Brings new parameters into scope, and returns the start of their declaration.
    fn head(&mut self, name: &str, arity: usize) -> String {
        self.params = (0..arity).map(|at| format!("{PARAM_PREFIX}{name}_{at}")).collect();
        let declared = self.params.clone().into_iter().map(|it| it + " " + &self.constraint());
        format!("type {name}{}", bracketed(&declared.collect::<Vec<_>>()))
    }

    fn method(&mut self, name: &str) -> String {
        let plain = self.params.is_empty() || self.random.usize(..6) == 0;
        format!("{name}({})", self.fill(if plain { PLAIN_OPERANDS } else { OPERANDS }))
    }

    fn concrete(&mut self, at: usize) -> String {
        let (name, arity) = (format!("T{at}"), self.count(&[0, 1, 1, 1, 2, 2]));
        let mut text = format!("{} {}\n", self.head(&name, arity), self.fill(DEFINITIONS));
        for method in ["A", "B"] {
            let (star, method) = (self.fill(&["", "", "", "*"]), self.method(method));
            text += &format!(
                "func ({star}{name}{}) {method} {{ panic(0) }}\n",
                bracketed(&self.params)
            );
        }
        text
    }

    fn interface(&mut self, at: usize) -> String {
        let methods = self.count(&[0, 1, 1, 1, 1, 1, 1, 1, 2, 2]);
        // Without a method to go by, the judge must try every instance against every other.
        let arity = self.count(&[0, 1, 1, 1, 2, 2]).min(methods + 1);
        let head = self.head(&format!("I{at}"), arity);
        let mut elements: Vec<_> = ["A", "B"][..methods].iter().map(|it| self.method(it)).collect();
        if methods == 0 || self.random.usize(..6) == 0 {
            elements.push(self.union());
        }
        elements.extend((self.random.usize(..5) == 0).then(|| "comparable".into()));
        format!("{head} interface{{ {} }}\n", elements.join("; "))
    }
}

fn bracketed(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("[{}]", items.join(", ")) }
}
