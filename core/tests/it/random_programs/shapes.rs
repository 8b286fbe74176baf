//! The right-hand sides of random declarations.

use super::generator::{Decl, Generator, Kind, MEMBERS};

const COMPARABLE: &[&str] = &[
    "int",
    "int",
    "string",
    "byte",
    "rune",
    "bool",
    "int16",
    "int64",
    "uintptr",
    "float32",
    "float64",
    "complex64",
    "complex128",
    "unsafe.Pointer",
    "*int",
    "struct{}",
];

/// Different underlying types, so that terms made of them never overlap.
pub const TERMS: &[&str] = &["int", "string", "[]byte", "float64", "func()", "[1]any", "struct{}"];

const SYNONYMS: &[(&str, &str)] =
    &[("byte", "uint8"), ("rune", "int32"), ("any", "interface{}"), ("\"t\"", "`t`")];

const LOOKALIKES: &[(&str, &str)] = &[
    ("...", "[]"),
    ("chan<- ", "chan "),
    ("\"t\"", ""),
    ("[1]", "[2]"),
    ("byte", "int8"),
    ("() ", "(int) "),
];

impl Generator {
    /// The same signature in other words.
    pub fn respell(&mut self, signature: &str) -> String {
        let synonyms = self.some_of(SYNONYMS, SYNONYMS.len());
        synonyms.iter().fold(signature.into(), |text: String, (old, new)| text.replace(old, new))
    }

    /// A signature that differs in one detail, if it has such a detail.
    pub fn nearly(&mut self, signature: &str) -> String {
        let found = LOOKALIKES.iter().find(|(old, _)| signature.contains(old));
        found.map_or(signature.into(), |(old, new)| signature.replacen(old, new, 1))
    }

    pub fn signature(&mut self, depth: usize) -> String {
        let mut params: Vec<String> = (0..self.random.usize(..3)).map(|_| self.ty(depth)).collect();
        if self.one_in(4) {
            params.push(format!("...{}", self.ty(0)));
        }
        let results: Vec<String> = (0..self.random.usize(..3)).map(|_| self.ty(depth)).collect();
        format!("({}) ({})", params.join(","), results.join(","))
    }

    pub fn definition(&mut self, decl: &mut Decl) -> String {
        let choice = self.random.usize(..12);
        if choice < 3
            && let Some(other) =
                self.earlier(|other| decl.alias || other.kind != Kind::PointerAlias)
        {
            (decl.kind, decl.members, decl.is_term) =
                (other.kind, other.members.clone(), other.is_term);
            return self.instance(&other, 1);
        }
        if choice == 3
            && let Some(other) = self.earlier(|other| other.kind == Kind::Struct)
        {
            decl.kind = if decl.alias { Kind::PointerAlias } else { Kind::Pointer };
            return format!("*{}", self.instance(&other, 1));
        }
        decl.kind = match choice {
            4..=6 => Kind::Interface,
            7 => Kind::Constraint,
            8 | 9 => Kind::Other,
            _ => Kind::Struct,
        };
        match decl.kind {
            Kind::Struct => self.structure(decl, 2),
            Kind::Other if self.one_in(2) => self.pick(TERMS).into(),
            Kind::Other => self.container(2),
            _ => self.interface(decl),
        }
    }

    pub fn structure(&mut self, decl: &mut Decl, depth: usize) -> String {
        let mut fields = Vec::new();
        for _ in 0..self.random.usize(..=2 * depth) {
            let (name, field) = match self.embedded_field().filter(|_| !self.one_in(3)) {
                Some(embedded) => embedded,
                None => {
                    let name = if self.one_in(3) {
                        self.pick(&MEMBERS)
                    } else {
                        self.pick(&["F", "G", "_"])
                    };
                    (name.into(), format!("{name} {}", self.ty(depth - 1)))
                }
            };
            if name == "_" || decl.members.insert(name, false).is_none() {
                fields.push(format!(" {field} {}", self.pick(&["", "", "", "\"t\""])));
            }
        }
        format!("struct{{{}}}", fields.join(";"))
    }

    /// The field's name, and its text.
    fn embedded_field(&mut self) -> Option<(String, String)> {
        if self.one_in(8) {
            let ahead = self.random.choice(&self.ahead)?;
            return Some((ahead.split_once('.')?.1.into(), format!("*{ahead}")));
        }
        let other =
            self.earlier(|other| !matches!(other.kind, Kind::Constraint | Kind::Pointer))?;
        let star = matches!(other.kind, Kind::Struct | Kind::Other) && self.one_in(2);
        let ty = self.instance(&other, 0);
        Some((other.name, if star { format!("*{ty}") } else { ty }))
    }

    fn interface(&mut self, decl: &mut Decl) -> String {
        let is_constraint = decl.kind == Kind::Constraint;
        let mut items = Vec::new();
        for name in self.some_of(&MEMBERS, if is_constraint { 1 } else { 2 }) {
            let (signature, usual) = self.method_signature(name);
            decl.members.insert(name.into(), usual);
            items.push(format!("{name}{signature}"));
        }
        decl.is_term = is_constraint;
        for _ in 0..self.random.usize(..3) {
            let fits = |other: &Decl| {
                let agrees = |(name, usual)| decl.members.get(name).is_none_or(|own| own & usual);
                let allowed = other.kind == Kind::Interface || other.kind == decl.kind;
                allowed && other.members.iter().all(agrees)
            };
            if let Some(other) = self.earlier(fits).filter(|_| self.one_in(2)) {
                items.push(self.instance(&other, 0));
                decl.is_term &= other.is_term;
                decl.members.extend(other.members);
            }
        }
        if is_constraint {
            let (comparable, unions) =
                self.pick(&[(true, 0), (true, 1), (false, 1), (false, 1), (false, 2)]);
            items.extend(comparable.then(|| "comparable".into()));
            items.extend((0..unions).map(|_| self.union()));
            decl.is_term &= !comparable && decl.members.is_empty();
        }
        format!("interface{{ {} }}", items.join("; "))
    }

    fn union(&mut self) -> String {
        let mut terms = vec![format!("[]{}", self.pick(&[self.params, &["bool"]].concat()))];
        for ty in self.some_of(TERMS, 5) {
            terms.push(format!("{}{ty}", self.pick(&["", "~", "~"])));
        }
        if let Some(other) = self.earlier(|other| other.is_term).filter(|_| self.one_in(3)) {
            terms.push(self.instance(&other, 0));
        }
        if let Some(other) = self.earlier(|other| other.kind == Kind::Struct && !other.alias) {
            terms.push(format!("*{}", self.instance(&other, 0)));
        }
        terms.join(" | ")
    }

    fn instance(&mut self, decl: &Decl, depth: usize) -> String {
        match decl.arity {
            0 => decl.qualified(),
            1 => format!("{}[{}]", decl.qualified(), self.ty(depth)),
            _ => format!("{}[{},{}]", decl.qualified(), self.pick(COMPARABLE), self.ty(depth)),
        }
    }

    fn ty(&mut self, depth: usize) -> String {
        let usable =
            |other: &Decl| other.kind != Kind::Constraint && (depth > 0 || other.arity == 0);
        match self.random.usize(..10) {
            0..=2 if depth > 0 => self.container(depth),
            3 if depth > 0 => format!("*{}", self.ty(depth - 1)),
            4 if !self.params.is_empty() => self.pick(self.params).into(),
            5 | 6 if let Some(other) = self.earlier(usable) => {
                self.instance(&other, depth.saturating_sub(1))
            }
            7 => self.pick(&["any", "error"]).into(),
            _ => self.pick(COMPARABLE).into(),
        }
    }

    /// A type literal that is neither a pointer, an interface, nor a struct with fields that
    /// could clash with methods.
    fn container(&mut self, depth: usize) -> String {
        let elem = self.ty(depth - 1);
        match self.random.usize(..9) {
            0 => format!("[]{elem}"),
            1 => format!("map[{}]{elem}", self.pick(COMPARABLE)),
            2 => format!("{}({elem})", self.pick(&["chan ", "chan<- ", "<-chan "])),
            3 => format!("func{}", self.signature(depth - 1)),
            4 => format!(
                "struct{{ F {elem} {} }}",
                self.pick(&["", "\"t\"", "; _ struct{}", "; G [0]func()"])
            ),
            5 => format!("[]interface{{ {}({elem}) }}", self.pick(&MEMBERS)),
            _ => format!("[{}]{elem}", self.pick(&[0, 1, 1, 2, 3])),
        }
    }
}
