//! Prints values as `module/show/show.go` does.

use itab_core::types::{Dialect, Kind, Type, TypeId};
use itab_core::value::{Result, Runtime, Scalar, Value};

/// Gives every declared method the body that it has in Go.
pub fn attach_all(rt: &Runtime) {
    for decl in rt.decls() {
        for declared in &decl.methods {
            let name = rt.name_text(declared.method.name);
            let prefix = format!("{name} on ");
            let body = move |rt: &Runtime, receiver: &Value, _: &[Value]| {
                rt.make(TypeId::STRING, &(prefix.clone() + &value(rt, receiver)?))
            };
            rt.attach(decl.ty, name, body).unwrap();
        }
    }
}

pub fn type_name(rt: &Runtime, ty: TypeId) -> String {
    rt.display(ty).dialect(Dialect::Runtime).to_string()
}

pub fn value(rt: &Runtime, x: &Value) -> Result<String> {
    let Some(ty) = rt.type_of(x)? else { return Ok("nil".into()) };
    Ok(format!("{} {}", type_name(rt, ty), content(rt, ty, x)?))
}

/// The type of each field or element, and whether it is blank.
pub fn part_types(rt: &Runtime, ty: TypeId) -> Vec<(TypeId, bool)> {
    match rt.get(rt.underlying(ty).unwrap()) {
        Type::Struct(fields) => {
            fields.iter().map(|f| (f.ty, rt.name_text(f.name) == "_")).collect()
        }
        Type::Array { len, elem } => vec![(*elem, false); *len as usize],
        _ => Vec::new(),
    }
}

fn content(rt: &Runtime, ty: TypeId, x: &Value) -> Result<String> {
    let float = |f: f64| if f.is_nan() { "NaN".into() } else { format!("{:x}", f.to_bits()) };
    Ok(match rt.kind(ty).unwrap() {
        Kind::Interface => value(rt, x)?,
        Kind::Struct | Kind::Array => {
            let parts = part_types(rt, ty).into_iter().enumerate().map(|(index, (ty, blank))| {
                if blank { Ok("_".into()) } else { content(rt, ty, &rt.part(x, index)?) }
            });
            format!("{{{}}}", parts.collect::<Result<Vec<String>>>()?.join(", "))
        }
        Kind::Pointer if rt.holds_nil(x)? => "nil".into(),
        Kind::Pointer => format!("&{}", content(rt, rt.strip_pointer(ty).0, &rt.load(x)?)?),
        Kind::Basic(_) => match rt.read(x)? {
            Scalar::Bool(truth) => truth.to_string(),
            Scalar::Int(int) => int.to_string(),
            Scalar::Float(f) => float(f),
            Scalar::Complex((re, im)) => format!("{}+{}", float(re), float(im)),
            Scalar::Bytes(bytes) => String::from_utf8_lossy(bytes).into(),
        },
        _ => rt.holds_nil(x)?.to_string(),
    })
}
