//! Random values, each made in the library and declared as a Go variable.
//!
//! They are drawn from small ranges, so that many are equal.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;
use itab_core::types::{Basic, Kind, Type, TypeId};
use itab_core::value::{Runtime, Value};

use super::show::part_types;

const ROUNDS: usize = 6;
const FLOATS: [f64; 5] = [0.0, -0.0, 0.1, 0.1, f64::NAN];
const QUALIFIERS: [(&str, &str); 4] = [
    ("example.com/v/a/model.", "amodel."),
    ("example.com/v/b/model.", "bmodel."),
    ("example.com/v/yaml.v3.", "yaml."),
    ("example.com/v.", ""),
];

/// A value of a concrete type, and the Go variable that holds the same.
#[derive(Clone)]
pub struct Sample {
    pub ty: TypeId,
    pub name: String,
    pub value: Value,
}

pub struct Pool<'r> {
    pub rt: &'r Runtime,
    pub concrete: Vec<TypeId>,
    pub interfaces: Vec<TypeId>,
    pub samples: Vec<Sample>,
    /// The declarations of the variables.
    pub source: String,
    names: HashMap<TypeId, String>,
    rng: Rng,
}

impl<'r> Pool<'r> {
    pub fn generate(rt: &'r Runtime, listed: Vec<(TypeId, String)>, rng: Rng) -> Pool<'r> {
        let is_interface = |ty: &TypeId| rt.kind(*ty) == Ok(Kind::Interface);
        let (interfaces, mut concrete): (Vec<_>, Vec<_>) =
            listed.iter().map(|(ty, _)| *ty).partition(is_interface);
        let pointees = concrete.clone().into_iter().chain([TypeId::ERROR]);
        concrete.extend(pointees.map(|ty| rt.pointer(ty).unwrap()));
        let (samples, source, names) = (Vec::new(), String::new(), listed.into_iter().collect());
        let mut pool = Pool { rt, concrete, interfaces, samples, source, names, rng };
        for ty in pool.concrete.repeat(ROUNDS) {
            let (code, value) = pool.fresh(ty);
            pool.declare(ty, &code, value);
        }
        pool
    }

    /// The type as the generated file can write it.
    pub fn spell(&self, ty: TypeId) -> String {
        let qualify = |text: String, (path, name)| text.replace(path, name);
        match (self.names.get(&ty), self.rt.strip_pointer(ty)) {
            (Some(name), _) => name.clone(),
            (None, (elem, true)) => format!("*{}", self.spell(elem)),
            (None, _) => QUALIFIERS.into_iter().fold(self.rt.spell(ty), qualify),
        }
    }

    /// Whether a value of type `ty` may be assigned to `target`. It does not ask the itab table,
    /// and Go's compiler checks each yes.
    pub fn fits(&self, ty: TypeId, target: TypeId) -> bool {
        ty == target || self.rt.satisfies(ty, target) == Ok(Ok(true))
    }

    pub fn pick(&self, rng: &mut Rng, target: TypeId) -> Option<&Sample> {
        let fitting: Vec<_> = self.samples.iter().filter(|it| self.fits(it.ty, target)).collect();
        rng.choice(fitting)
    }

    fn declare(&mut self, ty: TypeId, code: &str, value: Value) {
        let name = format!("v{}", self.samples.len());
        let spelled = self.spell(ty);
        writeln!(self.source, "var {name} {spelled} = {code}").unwrap();
        self.samples.push(Sample { ty, name: name.clone(), value: value.clone() });
        if let Some((code, pointer)) = self.interior_pointer(ty, &name, &value) {
            self.declare(self.rt.type_of(&pointer).unwrap().unwrap(), &code, pointer);
        }
    }

    /// A pointer to the last field behind `pointer`, if Go can take one that has an identity.
    fn interior_pointer(&self, ty: TypeId, name: &str, pointer: &Value) -> Option<(String, Value)> {
        let (elem, true) = self.rt.strip_pointer(ty) else { return None };
        let Type::Struct(fields) = self.rt.get(self.rt.underlying(elem).ok()?) else { return None };
        let field = fields.last().filter(|field| field.name.package().is_none())?;
        let interior = self.rt.part_pointer(pointer, fields.len() - 1).ok()?;
        let code = format!("&{name}.{}", self.rt.name_text(field.name));
        (self.rt.layout(field.ty).ok()?.size > 0).then_some((code, interior))
    }

    /// An earlier value or a zero, which ends every recursion.
    fn earlier(&mut self, ty: TypeId) -> (String, Value) {
        let mut rng = self.rng.fork();
        match self.pick(&mut rng, ty).filter(|_| rng.u8(..4) > 0) {
            Some(sample) => (sample.name.clone(), sample.value.clone()),
            None => self.zero(ty),
        }
    }

    fn zero(&self, ty: TypeId) -> (String, Value) {
        (format!("*new({})", self.spell(ty)), self.rt.zero(ty).unwrap())
    }

    fn part(&mut self, ty: TypeId) -> (String, Value) {
        match self.rt.kind(ty).unwrap() {
            Kind::Interface | Kind::Pointer | Kind::Chan => self.earlier(ty),
            _ => self.fresh(ty),
        }
    }

    fn fresh(&mut self, ty: TypeId) -> (String, Value) {
        let (rt, spelled) = (self.rt, self.spell(ty));
        let object = |code: String| (code, rt.make_object(ty, ()).unwrap());
        match rt.kind(ty).unwrap() {
            _ if self.rng.u8(..4) == 0 => self.zero(ty),
            Kind::Basic(basic) => self.scalar(ty, basic),
            Kind::Struct | Kind::Array => self.composite(ty),
            Kind::Pointer => self.pointer(ty),
            Kind::Slice | Kind::Map => object(format!("{spelled}{{}}")),
            Kind::Chan => object(format!("make({spelled})")),
            Kind::Func | Kind::Interface => self.zero(ty),
        }
    }

    fn pointer(&mut self, ty: TypeId) -> (String, Value) {
        let (elem, _) = self.rt.strip_pointer(ty);
        // Go leaves open whether pointers to empty variables are equal.
        if self.rt.layout(elem).unwrap().size == 0 {
            return self.zero(ty);
        }
        let (code, value) = self.part(elem);
        (format!("ptr[{}]({code})", self.spell(elem)), self.rt.new_variable(elem, &value).unwrap())
    }

    fn composite(&mut self, ty: TypeId) -> (String, Value) {
        let spelled = self.spell(ty);
        if spelled.starts_with("Hidden") {
            return self.zero(ty);
        }
        let parts = part_types(self.rt, ty).into_iter().map(|(ty, _)| self.part(ty));
        let (codes, values): (Vec<_>, Vec<_>) = parts.unzip();
        (format!("{spelled}{{{}}}", codes.join(", ")), self.rt.compose(ty, values).unwrap())
    }

    fn scalar(&mut self, ty: TypeId, basic: Basic) -> (String, Value) {
        let [re, im] = [(); 2].map(|()| self.rng.choice(FLOATS).unwrap());
        let [go_re, go_im] = [re, im].map(|float| format!("bits({:#x})", float.to_bits()));
        let (rt, coin) = (self.rt, self.rng.bool());
        let (code, value) = match basic {
            Basic::Bool => (coin.to_string(), rt.make(ty, coin)),
            Basic::String => {
                let text = if coin { "é" } else { "" };
                (format!("{text:?}"), rt.make(ty, text))
            }
            Basic::Float32 | Basic::Float64 => (go_re, rt.make(ty, re)),
            Basic::Complex64 | Basic::Complex128 => {
                (format!("complex({go_re}, {go_im})"), rt.make(ty, (re, im)))
            }
            Basic::Uint64 if coin => (u64::MAX.to_string(), rt.make(ty, u64::MAX)),
            Basic::Int | Basic::Int8 | Basic::Int16 if coin => ("-1".into(), rt.make(ty, -1)),
            _ => ("1".into(), rt.make(ty, 1)),
        };
        (format!("{}({code})", self.spell(ty)), value.unwrap())
    }
}
