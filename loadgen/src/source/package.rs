//! Invents one package at a time: its text, and what each of its types can be called with.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rand::RngExt;

use super::vocabulary::{
    BASE_DECLARATIONS, COMMON_METHODS, DOMAINS, FIELDS, INTERFACE_SUFFIXES, LAYERS, NOUNS, ROLES,
    Role,
};
use crate::random::Random;

pub const MODULE: &str = "example.com/shop";
pub const BASE: &str = "base";

const TYPES_PER_PACKAGE: usize = 24;
const COMMON_INTERFACES: usize = 3;
const ROLE_INTERFACES: usize = 5;

/// A method, up to identity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Method {
    signature: &'static str,
    /// The package, if the name is unexported or the signature mentions a type of that package.
    owner: Option<usize>,
}

/// A method's name, with its package if it is unexported.
type Name = (&'static str, Option<usize>);

impl Method {
    pub fn name(self) -> Name {
        let name = self.signature.split('(').next().unwrap_or_default();
        (name, self.owner.filter(|_| name.starts_with(char::is_lowercase)))
    }
}

/// What `x.Name` selects: the shallowest method, or none if two are equally shallow.
#[derive(Clone, Copy)]
struct Selector {
    depth: usize,
    method: Option<Method>,
    needs_pointer: bool,
}

/// A generated named type.
#[derive(Clone)]
pub struct Declared {
    pub name: String,
    pub is_interface: bool,
    selectors: BTreeMap<Name, Selector>,
}

impl Declared {
    fn new(name: String, is_interface: bool) -> Declared {
        Declared { name, is_interface, selectors: BTreeMap::new() }
    }

    /// The sorted method set of the type, or of a pointer to it.
    pub fn method_set(&self, pointer: bool) -> Vec<Method> {
        let reachable = self.selectors.values().filter(|found| pointer || !found.needs_pointer);
        let mut methods: Vec<Method> = reachable.filter_map(|found| found.method).collect();
        methods.sort_unstable();
        methods
    }

    /// Declares `method` on the type itself, unless the name is taken there.
    fn declare(&mut self, method: Method, needs_pointer: bool) -> bool {
        let free = self.selectors.get(&method.name()).is_none_or(|found| found.depth > 0);
        if free {
            let selector = Selector { depth: 0, method: Some(method), needs_pointer };
            self.selectors.insert(method.name(), selector);
        }
        free
    }

    fn promote(&mut self, field: &Declared, through_pointer: bool) {
        for (&name, inner) in &field.selectors {
            let needs_pointer = inner.needs_pointer && !through_pointer;
            let promoted = Selector { depth: inner.depth + 1, needs_pointer, ..*inner };
            match self.selectors.entry(name) {
                Entry::Vacant(free) => drop(free.insert(promoted)),
                Entry::Occupied(mut rival) if promoted.depth < rival.get().depth => {
                    rival.insert(promoted);
                }
                Entry::Occupied(mut rival) if promoted.depth == rival.get().depth => {
                    rival.get_mut().method = None;
                }
                Entry::Occupied(_) => {}
            }
        }
    }
}

/// A generated package.
pub struct Package {
    /// Its folder in the module.
    pub folder: String,
    pub declared: Vec<Declared>,
    pub text: String,
}

impl Package {
    /// The package that follows `earlier`. The first is `base`, which the others import.
    pub fn after(earlier: &[Package], random: &mut Random) -> Package {
        let index = earlier.len();
        let base = earlier.first().map_or(&[][..], |base| &base.declared);
        let entity = *pick(NOUNS, random);
        let mut writer =
            PackageWriter { index, base, random, declared: vec![], body: String::new() };
        (0..COMMON_INTERFACES).for_each(|_| writer.common_interface());
        (0..ROLE_INTERFACES).for_each(|_| writer.role_interface());
        (0..TYPES_PER_PACKAGE).for_each(|_| writer.concrete_type());

        let folder = folder_of(index);
        let name = folder.rsplit('/').next().unwrap_or_default();
        let record = "type Entity struct {\n\tID      base.ID\n\tVersion int\n}\n";
        let body = format!("{record}{}", writer.body).replace("Entity", entity);
        let text = match index {
            0 => format!("package {name}\n\n{BASE_DECLARATIONS}\n{}", body.replace("base.", "")),
            _ => format!("package {name}\n\nimport \"{MODULE}/{BASE}\"\n\n{body}"),
        };
        Package { folder, declared: writer.declared, text }
    }
}

fn folder_of(index: usize) -> String {
    let Some(index) = index.checked_sub(1) else { return BASE.into() };
    let (domain, rest) = (DOMAINS[index % DOMAINS.len()], index / DOMAINS.len());
    match (LAYERS[rest % LAYERS.len()], rest / LAYERS.len()) {
        (layer, 0) => format!("{domain}/{layer}"),
        (layer, round) => format!("{domain}/v{}/{layer}", round + 1),
    }
}

fn pick<'a, T>(items: &'a [T], random: &mut Random) -> &'a T {
    &items[random.random_range(0..items.len())]
}

struct PackageWriter<'a> {
    index: usize,
    base: &'a [Declared],
    random: &'a mut Random,
    declared: Vec<Declared>,
    body: String,
}

impl PackageWriter<'_> {
    fn method(&self, signature: &'static str) -> Method {
        let local = signature.starts_with(char::is_lowercase) || signature.contains("Entity");
        Method { signature, owner: local.then_some(self.index) }
    }

    fn is_taken(&self, name: &str) -> bool {
        self.declared.iter().any(|declared| declared.name == name)
    }

    fn fresh_name(&mut self, suffix: &str) -> String {
        loop {
            let name = format!("{}{suffix}", pick(NOUNS, self.random));
            if !self.is_taken(&name) {
                return name;
            }
        }
    }

    /// A one-method interface, of the sort that many packages declare for themselves.
    fn common_interface(&mut self) {
        let free: Vec<_> = COMMON_METHODS.iter().filter(|(name, _)| !self.is_taken(name)).collect();
        let &&(name, signature) = pick(&free, self.random);
        let mut interface = Declared::new(name.into(), true);
        interface.declare(self.method(signature), false);
        self.body += &format!("\ntype {name} interface {{\n\t{signature}\n}}\n");
        self.declared.push(interface);
    }

    /// Part of what one role offers, often with a small interface embedded.
    fn role_interface(&mut self) {
        let role = pick(ROLES, self.random);
        let suffix = pick(INTERFACE_SUFFIXES, self.random);
        let mut interface = Declared::new(self.fresh_name(suffix), true);
        self.body += &format!("\ntype {} interface {{\n", interface.name);
        if self.random.random_bool(0.4) {
            let embedded = pick(&self.declared[..COMMON_INTERFACES], self.random);
            interface.selectors.clone_from(&embedded.selectors);
            self.body += &format!("\t{}\n", embedded.name);
        }
        for &signature in &role.methods[..self.random.random_range(1..=role.methods.len())] {
            if interface.declare(self.method(signature), false) {
                self.body += &format!("\t{signature}\n");
            }
        }
        self.body += "}\n";
        self.declared.push(interface);
    }

    fn concrete_type(&mut self) {
        let role = pick(ROLES, self.random);
        let mut ty = Declared::new(self.fresh_name(role.suffix), false);
        let underlying = role.underlying.map_or_else(|| self.structure(&mut ty), String::from);
        self.body += &format!("\ntype {} {underlying}\n", ty.name);
        self.methods(&mut ty, role);
        self.declared.push(ty);
    }

    /// The text of a struct for `ty`, which gains the methods of its embedded fields.
    fn structure(&mut self, ty: &mut Declared) -> String {
        let mut text = String::from("struct {\n");
        let mut field_names = Vec::new();
        for _ in 0..*pick(&[0, 0, 0, 1, 1, 2], self.random) {
            let from_base = !self.base.is_empty() && self.random.random_bool(0.4);
            let (qualifier, choice) =
                if from_base { ("base.", self.base) } else { ("", &self.declared[..]) };
            let field = pick(choice, self.random);
            let pointer = !field.is_interface && self.random.random_bool(0.5);
            if !field_names.contains(&&field.name) {
                field_names.push(&field.name);
                ty.promote(field, pointer);
                text += &format!("\t{}{qualifier}{}\n", if pointer { "*" } else { "" }, field.name);
            }
        }
        let fields: Vec<_> = FIELDS.iter().filter(|_| self.random.random_bool(0.35)).collect();
        let width = fields.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
        if !field_names.is_empty() && !fields.is_empty() {
            text += "\n";
        }
        for (name, ty) in fields {
            text += &format!("\t{name:width$} {ty}\n");
        }
        text + "}"
    }

    fn methods(&mut self, ty: &mut Declared, role: &Role) {
        let usually_pointer = role.underlying.is_none() && self.random.random_bool(0.7);
        let typical = role.methods.iter().map(|&signature| (signature, 0.85));
        let common = COMMON_METHODS.iter().map(|&(_, signature)| (signature, 0.25));
        for (signature, likelihood) in typical.chain(common) {
            let pointer = usually_pointer != self.random.random_bool(0.05);
            if self.random.random_bool(likelihood) && ty.declare(self.method(signature), pointer) {
                let star = if pointer { "*" } else { "" };
                self.body += &format!("\nfunc (x {star}{}) {signature} {{\n", ty.name);
                self.body += "\tpanic(\"not implemented\")\n}\n";
            }
        }
    }
}
