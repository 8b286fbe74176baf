//! What a type that is declared to be an argument must have, and whether Go allows that.

use std::collections::BTreeMap;

use crate::types::{Basic, Doubt, Method, Name, Receiver, Truth, Type, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Comparability {
    /// `==` is defined.
    Defined,
    /// `==` cannot panic either.
    Strict,
}

/// What is asked of a variable that has no value.
#[derive(Clone, Default)]
pub(super) struct Needs {
    pub(super) underlying: Option<TypeId>,
    pub(super) methods: BTreeMap<Name, (Method, Receiver)>,
    pub(super) comparability: Option<Comparability>,
}

impl Needs {
    /// A type declares the unexported methods of one package only. Others must come from embedded
    /// fields, which a new type is free to have unless its underlying type is given. Where that
    /// type may promote enough of them, the answer is `undecided`.
    pub(super) fn fit_one_package(&self, types: &Types, undecided: Doubt) -> Truth {
        let Some(underlying) = self.underlying.filter(|_| self.span_packages(|_| true)) else {
            return Ok(true);
        };
        let promoted = types.method_set(underlying);
        match promoted.doubt() {
            None if self.span_packages(|name| promoted.get_on_either(name).is_none()) => Ok(false),
            doubt => Err(doubt.unwrap_or(undecided)),
        }
    }

    fn span_packages(&self, counts: impl Fn(Name) -> bool) -> bool {
        let names = self.methods.keys().filter(|&&name| counts(name));
        let mut packages = names.filter_map(|name| name.package());
        packages.next().is_some_and(|first| packages.any(|other| other != first))
    }
}

/// Whether a type defined as `underlying` may declare a method called `name`. If not, only
/// `underlying` itself can have that method, as `*T` has those of `T`.
pub(super) fn can_declare(types: &Types, underlying: TypeId, name: Name) -> bool {
    match types.get(underlying) {
        Type::Pointer(_) | Type::Basic(Basic::UnsafePointer) => false,
        Type::Struct(fields) => fields.iter().all(|field| field.name != name),
        _ => true,
    }
}
