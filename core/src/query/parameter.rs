//! Describes what a question takes, so that no front end lists it again.

use std::num::NonZeroUsize;

use super::Baseline;

/// An operand or an option, and the field of a question that holds it.
#[derive(Debug)]
pub struct Parameter<'a> {
    /// Its name, in lower case with dashes.
    pub name: &'static str,
    /// What it means, in one line.
    pub help: &'static str,
    /// The field, to read or to fill.
    pub field: Field<'a>,
}

/// The kinds of parameter. Each front end has one way to take each kind.
#[derive(Debug)]
pub enum Field<'a> {
    /// An operand that is a type expression.
    Type(&'a mut String),
    /// The same, as a last operand that may be left out.
    OptionalType(&'a mut Option<String>),
    /// An operand that is `FILE:LINE[:COLUMN]`.
    Position(&'a mut String),
    /// An operand that is a saved matrix.
    Baseline(&'a mut Baseline),
    /// An option with no value.
    Flag(&'a mut bool),
    /// An option that gives a package pattern, and may be repeated.
    Patterns(&'a mut Vec<String>),
    /// An option that gives a positive number.
    Count(&'a mut Option<NonZeroUsize>),
}

impl<'a> Field<'a> {
    pub(super) fn named(self, name: &'static str, help: &'static str) -> Parameter<'a> {
        Parameter { name, help, field: self }
    }

    /// Whether it must be given, by its place and not by its name.
    pub fn is_operand(&self) -> bool {
        match self {
            Field::Type(_) | Field::Position(_) | Field::Baseline(_) => true,
            Field::OptionalType(_) | Field::Flag(_) | Field::Patterns(_) | Field::Count(_) => false,
        }
    }
}
