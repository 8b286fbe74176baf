//! Random operations: the Go code of each, and the line that the library says it prints.

use std::collections::HashMap;

use fastrand::Rng;
use itab_core::types::{Kind, TypeId};
use itab_core::value::{AssertSite, Error, Key, Result, Value};

use super::show;
use super::values::Pool;

/// A value of an interface type.
struct Operand {
    interface: TypeId,
    dynamic: Option<TypeId>,
    code: String,
    value: Value,
}

/// The body of a Go function, and its result.
type Operation = (String, Result<String>);

pub struct Operations<'p> {
    pool: &'p Pool<'p>,
    rng: Rng,
    sites: HashMap<(TypeId, TypeId), AssertSite>,
    counts: HashMap<Key, usize>,
}

fn line(result: Result<String>) -> String {
    match result {
        Ok(text) => text,
        Err(Error::Panic(panic)) => format!("panic: {panic}"),
        Err(other) => format!("error: {other}"),
    }
}

/// The one result that the table and a call site must both give.
fn agreed(uncached: Result<String>, cached: Result<String>) -> Result<String> {
    assert_eq!(format!("{uncached:?}"), format!("{cached:?}"));
    cached
}

impl<'p> Operations<'p> {
    pub fn generate(pool: &'p Pool<'p>, count: usize, rng: Rng) -> Vec<(String, String)> {
        let mut all = Operations { pool, rng, sites: HashMap::new(), counts: HashMap::new() };
        let kinds: [fn(&mut Self) -> Operation; 10] = [
            Self::assert,
            Self::assert,
            Self::assert_ok,
            Self::switch,
            Self::convert,
            Self::call,
            Self::call,
            Self::compare,
            Self::compare,
            Self::use_as_key,
        ];
        let operations = kinds.iter().cycle().take(count).map(|kind| kind(&mut all));
        operations.map(|(code, result)| (code, line(result))).collect()
    }

    fn interface(&mut self) -> TypeId {
        *self.rng.choice(&self.pool.interfaces).unwrap()
    }

    fn operand(&mut self) -> Operand {
        let interface = if self.rng.bool() { TypeId::ANY } else { self.interface() };
        self.operand_of(interface, interface)
    }

    /// Nil now and then, else a value that fits `within`.
    fn operand_of(&mut self, interface: TypeId, within: TypeId) -> Operand {
        let sample = self.pool.pick(&mut self.rng, within).filter(|_| self.rng.u8(..20) > 0);
        let value = sample.map_or(Value::NIL, |sample| sample.value.clone());
        Operand {
            interface,
            dynamic: sample.map(|sample| sample.ty),
            code: format!(
                "({})({})",
                self.pool.spell(interface),
                sample.map_or("nil", |it| &it.name)
            ),
            value: self.pool.rt.to_iface(&value, interface).unwrap().into(),
        }
    }

    /// An interface, a type that is spelled as the dynamic one is, or any other.
    fn target(&mut self, x: &Operand) -> TypeId {
        let name = |ty| show::type_name(self.pool.rt, ty);
        let concrete = self.pool.concrete.iter().copied();
        let chosen = match (self.rng.u8(..3), x.dynamic.map(name)) {
            (0, _) => None,
            (1, Some(held)) => {
                self.rng.choice(Vec::from_iter(concrete.filter(|&ty| name(ty) == held)))
            }
            _ => self.rng.choice(concrete),
        };
        chosen.unwrap_or_else(|| self.interface())
    }

    fn is_possible(&self, x: &Operand, target: TypeId) -> bool {
        self.pool.rt.kind(target) == Ok(Kind::Interface) || self.pool.fits(target, x.interface)
    }

    fn possible_target(&mut self, x: &Operand) -> TypeId {
        loop {
            let target = self.target(x);
            if self.is_possible(x, target) {
                return target;
            }
        }
    }

    fn site(&mut self, x: &Operand, target: TypeId) -> &AssertSite {
        let new = || self.pool.rt.assert_site(x.interface, target).unwrap();
        self.sites.entry((x.interface, target)).or_insert_with(new)
    }

    fn assert(&mut self) -> Operation {
        let (rt, x) = (self.pool.rt, self.operand());
        // Only a type parameter lets Go ask the impossible.
        let is_namer = self.pool.spell(x.interface) == "Namer";
        let target = if is_namer { self.target(&x) } else { self.possible_target(&x) };
        let code = match self.is_possible(&x, target) {
            true => format!("{}.({})", x.code, self.pool.spell(target)),
            false => format!("assertNamer[{}]({})", self.pool.spell(target), x.code),
        };
        let cached = self.site(&x, target).assert(&rt.pin(), &x.value);
        let [uncached, cached] = [rt.assert(&x.value, x.interface, target), cached]
            .map(|asserted| show::value(rt, &*asserted?));
        (format!("return show.Value({code})"), agreed(uncached, cached))
    }

    fn assert_ok(&mut self) -> Operation {
        let (rt, x) = (self.pool.rt, self.operand());
        let target = self.possible_target(&x);
        let cached = self.site(&x, target).assert_ok(&rt.pin(), &x.value);
        let [uncached, cached] = [rt.assert_ok(&x.value, target), cached].map(|asserted| {
            Ok(match asserted? {
                Some(value) => format!("true {}", show::value(rt, &value)?),
                None => format!("false {}", show::value(rt, &rt.zero(target)?)?),
            })
        });
        let (x, target) = (x.code, self.pool.spell(target));
        let code = format!(r#"v, ok := {x}.({target}); return fmt.Sprint(ok, " ", show.Value(v))"#);
        (code, agreed(uncached, cached))
    }

    fn clauses(&mut self, x: &Operand) -> Vec<Vec<Option<TypeId>>> {
        let mut cases = Vec::new();
        for _ in 0..6 {
            let case = (self.rng.u8(..8) > 0).then(|| self.possible_target(x));
            cases.extend(Some(case).filter(|case| !cases.contains(case)));
        }
        cases.chunk_by(|_, _| self.rng.u8(..3) == 0).map(<[_]>::to_vec).collect()
    }

    fn switch(&mut self) -> Operation {
        let (rt, x) = (self.pool.rt, self.operand());
        let clauses = self.clauses(&x);
        let mut code = format!("switch v := {}.(type) {{ ", x.code);
        for (index, clause) in clauses.iter().enumerate() {
            let cases = clause.iter().map(|it| it.map_or("nil".into(), |ty| self.pool.spell(ty)));
            let cases = Vec::from_iter(cases).join(", ");
            code += &format!(r#"case {cases}: return "clause {index} " + show.Value(v); "#);
        }
        code += r#"default: return "default " + show.Value(v) }"#;
        let site = rt.switch_site(x.interface, &clauses).unwrap();
        let cached = site.switch(&rt.pin(), &x.value).and(site.switch(&rt.pin(), &x.value));
        let [uncached, cached] = [rt.switch(&x.value, &clauses), cached].map(|matched| {
            let matched = matched?;
            let clause = matched.clause.map_or("default".into(), |index| format!("clause {index}"));
            Ok(format!("{clause} {}", show::value(rt, &matched.value)?))
        });
        (code, agreed(uncached, cached))
    }

    fn convert(&mut self) -> Operation {
        let (pool, rt, x) = (self.pool, self.pool.rt, self.operand());
        let wider = pool.interfaces.iter().filter(|&&wider| pool.fits(x.interface, wider));
        let wider = *self.rng.choice(Vec::from_iter(wider)).unwrap();
        let code = format!("v := ({})({})", pool.spell(wider), x.code);
        let result = rt.to_iface(&x.value, wider).and_then(|converted| {
            let eface = rt.to_eface(&converted)?;
            Ok(format!("{} {}", converted.is_nil(), show::value(rt, &eface)?))
        });
        (code + r#"; return fmt.Sprint(v == nil, " ", show.Value(v))"#, result)
    }

    fn call(&mut self) -> Operation {
        const METHODS: [(&str, &str); 7] = [
            ("Namer", "Name"),
            ("Sizer", "Size"),
            ("Both", "Name"),
            ("Both", "Size"),
            ("Error", "Error"),
            ("Literal", "low"),
            ("StringGetter", "Get"),
        ];
        let (pool, rt) = (self.pool, self.pool.rt);
        let (interface, method) = self.rng.choice(METHODS).unwrap();
        let interface = *pool.interfaces.iter().find(|&&it| pool.spell(it) == interface).unwrap();
        let x = self.operand_of(interface, interface);
        let results = rt.call(&x.value, rt.slot(interface, method).unwrap(), &[]);
        let result = results.and_then(|results| Ok(rt.read::<&str>(&results[0])?.into()));
        // The pointer keeps the compiler from calling the method without the itab.
        (
            format!(
                "held = ptr({}); return (*held.(*{})).{method}()",
                x.code,
                pool.spell(interface)
            ),
            result,
        )
    }

    fn compare(&mut self) -> Operation {
        let a = self.operand();
        let alike = a.dynamic.filter(|_| self.rng.u8(..8) > 0);
        let b = self.operand_of(TypeId::ANY, alike.unwrap_or(TypeId::ANY));
        let equal = self.pool.rt.equal(&a.value, &b.value);
        let code = format!(r#"return fmt.Sprint("equal ", {} == {})"#, a.code, b.code);
        (code, equal.map(|equal| format!("equal {equal}")))
    }

    fn use_as_key(&mut self) -> Operation {
        let (rt, x) = (self.pool.rt, self.operand());
        if self.rng.u8(..4) == 0 {
            let result = rt.check_key_of_empty_map(&x.value).map(|()| "0".into());
            return (format!("return fmt.Sprint(none[{}])", x.code), result);
        }
        let result = rt.key(&x.value).and_then(|key| {
            *self.counts.entry(key).or_default() += 1;
            let count = self.counts.get(&rt.key(&x.value)?).unwrap_or(&0);
            Ok(format!("{count} {}", self.counts.len()))
        });
        (format!("k := {}; counts[k]++; return fmt.Sprint(counts[k], len(counts))", x.code), result)
    }
}
