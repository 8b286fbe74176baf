//! The arguments of a command, in the terms of `COMMAND DOCS`.

use itab_core::query::{Field, Parameter};

#[derive(Clone, Copy)]
pub(super) struct Argument {
    /// What its value stands for, unless it is only a token.
    pub(super) value: Option<&'static str>,
    /// The word that introduces it, unless it is known by its place.
    pub(super) token: Option<&'static str>,
    pub(super) is_optional: bool,
    pub(super) repeats: bool,
}

pub(super) const fn required(name: &'static str) -> Argument {
    Argument { value: Some(name), token: None, is_optional: false, repeats: false }
}

pub(super) const fn optional(name: &'static str) -> Argument {
    Argument { is_optional: true, ..required(name) }
}

impl Argument {
    pub(super) const fn repeated(self) -> Argument {
        Argument { repeats: true, ..self }
    }

    pub(super) const fn after(self, token: &'static str) -> Argument {
        Argument { token: Some(token), ..self }
    }
}

impl From<&Parameter<'_>> for Argument {
    fn from(&Parameter { name, ref field, .. }: &Parameter<'_>) -> Argument {
        match field {
            Field::Type(_) | Field::Position(_) | Field::Baseline(_) => required(name),
            Field::OptionalType(_) => optional(name),
            Field::Flag(_) => Argument { value: None, ..optional(name).after(name) },
            Field::Patterns(_) => optional("pattern").after(name).repeated(),
            Field::Count(_) => optional("value").after(name),
        }
    }
}
