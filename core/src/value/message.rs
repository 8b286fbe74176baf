//! The text of a failed assertion, to the letter as Go's runtime has it.

use crate::types::{Dialect, Name, Type, TypeId, Types};

/// Go's `*runtime.TypeAssertionError`: why `x.(T)` failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("interface conversion: {text}")]
pub struct TypeAssertionError {
    /// The static type of `x`.
    pub operand: TypeId,
    /// The dynamic type of `x`, unless it is nil.
    pub dynamic: Option<TypeId>,
    /// `T`
    pub target: TypeId,
    /// If `T` is an interface, the first of its methods that the dynamic type lacks.
    pub missing_method: Option<Name>,
    text: String,
}

impl TypeAssertionError {
    #[cold]
    pub(super) fn new(
        types: &Types,
        operand: TypeId,
        dynamic: Option<TypeId>,
        target: TypeId,
        missing_method: Option<Name>,
    ) -> TypeAssertionError {
        let wanted = runtime_name(types, target);
        let text = match (dynamic, missing_method) {
            (None, _) if matches!(types.as_interface(target), Ok(Some(_))) => {
                format!("interface is nil, not {wanted}")
            }
            (None, _) => format!("{} is nil, not {wanted}", runtime_name(types, operand)),
            (Some(dynamic), Some(method)) => {
                let (held, method) = (runtime_name(types, dynamic), types.name_text(method));
                format!("{held} is not {wanted}: missing method {method}")
            }
            (Some(dynamic), None) => {
                let held = runtime_name(types, dynamic);
                let hint = if held == wanted { same_name_hint(types, dynamic, target) } else { "" };
                format!("{} is {held}, not {wanted}{hint}", runtime_name(types, operand))
            }
        };
        TypeAssertionError { operand, dynamic, target, missing_method, text }
    }
}

/// The type as `%T` prints it.
pub(super) fn runtime_name(types: &Types, ty: TypeId) -> String {
    types.display(ty).dialect(Dialect::Runtime).to_string()
}

fn same_name_hint(types: &Types, a: TypeId, b: TypeId) -> &'static str {
    match recorded_path(types, a) == recorded_path(types, b) {
        true => " (types from different scopes)",
        false => " (types from different packages)",
    }
}

/// The import path in a type's descriptor. Among unnamed types, only a pointer with methods and a
/// struct with none record one.
fn recorded_path(types: &Types, ty: TypeId) -> Option<&str> {
    let has_methods = types.method_set(ty).iter().next().is_some();
    let package = match types.get(ty) {
        Type::Pointer(elem) if has_methods => types.decl(*elem)?.package,
        Type::Struct(fields) if !has_methods => fields.iter().find_map(|it| it.name.package()),
        _ => types.decl(ty)?.package,
    };
    Some(&types.package(package?).path)
}
