//! Go's rules for assertions and type switches, on types alone. Values go by the same code.

use super::{Error, Result, TypeAssertionError, Wanted};
use crate::itab::{Itab, NoItab, Reader};
use crate::types::{Interface, Name, TypeId, Types};

/// `x.(target)`, where `x` has the static type `operand` and the dynamic type `dynamic`, or is nil.
///
/// Go's compiler refuses a concrete `target` that does not implement `operand`, unless it comes
/// from a type parameter. Here, as there, that is an assertion that fails.
///
/// # Errors
/// [`Error::Panic`] if the assertion fails, and [`Error::Unknown`] if that cannot be known. Any
/// other error says that no Go program could ask: `operand` is no interface, `dynamic` is one or
/// does not implement `operand`, or some type is generic or a constraint.
///
/// ```
/// use itab_core::itab::Universe;
/// use itab_core::types::{Builder, TypeId};
/// use itab_core::value::assert_type;
///
/// let universe = Universe::new(Builder::default().finish()?);
/// let failed = assert_type(&mut universe.reader(), TypeId::ANY, Some(TypeId::INT), TypeId::ERROR);
/// assert_eq!(
///     failed.unwrap_err().to_string(),
///     "interface conversion: int is not error: missing method Error",
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn assert_type(
    reader: &mut Reader<'_>,
    operand: TypeId,
    dynamic: Option<TypeId>,
    target: TypeId,
) -> Result<()> {
    let types = reader.universe();
    let mut rules = Rules { types, getitab: |ty, interface| reader.getitab(ty, interface) };
    rules.assert(operand, dynamic, target)
}

/// The index of the first of `cases` that a value of type `dynamic` matches. `None` is nil, both
/// as the dynamic type and as a case.
///
/// A case may repeat another, as it can in Go through a type parameter.
///
/// # Errors
/// As for [`assert_type`], but never a panic. Every case is checked, even after the match.
///
/// ```
/// use itab_core::itab::Universe;
/// use itab_core::types::{Builder, TypeId};
/// use itab_core::value::switch_type;
///
/// let universe = Universe::new(Builder::default().finish()?);
/// let cases = [Some(TypeId::ERROR), Some(TypeId::ANY), None];
/// assert_eq!(switch_type(&mut universe.reader(), Some(TypeId::INT), &cases)?, Some(1));
/// assert_eq!(switch_type(&mut universe.reader(), None, &cases)?, Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn switch_type(
    reader: &mut Reader<'_>,
    dynamic: Option<TypeId>,
    cases: &[Option<TypeId>],
) -> Result<Option<usize>> {
    let types = reader.universe();
    let mut rules = Rules { types, getitab: |ty, interface| reader.getitab(ty, interface) };
    cases.iter().flatten().try_for_each(|&case| interface_of(types, case).map(drop))?;
    rules.check_operand(TypeId::ANY, dynamic)?;
    first_match(dynamic, cases, |case| Ok(matches!(rules.test(dynamic, case)?, Test::Passed(_))))
}

/// The index of the first of `cases` that is nil as `dynamic` is, or a type for which it `passes`.
#[inline]
pub(super) fn first_match(
    dynamic: Option<TypeId>,
    cases: &[Option<TypeId>],
    mut passes: impl FnMut(TypeId) -> Result<bool>,
) -> Result<Option<usize>> {
    for (index, &case) in cases.iter().enumerate() {
        if case.map_or(Ok(dynamic.is_none()), &mut passes)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The interface that `ty` is, if any. It fails unless values can have that static type.
pub(super) fn interface_of(types: &Types, ty: TypeId) -> Result<Option<&Interface>> {
    if types.is_generic(ty) || types.has_params(ty) {
        return Err(Error::Generic(types.spell(ty)));
    }
    match types.as_interface(ty).map_err(|doubt| Error::unknown(types, doubt))? {
        Some(interface) if interface.is_constraint() => Err(Error::Constraint(types.spell(ty))),
        other => Ok(other),
    }
}

/// Like [`interface_of`], where only an interface will do.
pub(super) fn expect_interface(types: &Types, ty: TypeId) -> Result<&Interface> {
    let wrong = || Error::WrongKind { ty: types.spell(ty), want: Wanted::Interface };
    interface_of(types, ty)?.ok_or_else(wrong)
}

#[cold]
fn not_assignable(types: &Types, ty: TypeId, target: TypeId, missing: Option<Name>) -> Error {
    match missing {
        None => Error::Mismatch { have: types.spell(ty), want: types.spell(target) },
        Some(method) => Error::NotImplemented {
            ty: types.spell(ty).into(),
            interface: types.spell(target).into(),
            method: types.name_text(method).into(),
        },
    }
}

/// Whether a value passes for a target type.
#[derive(Clone, Copy)]
pub(super) enum Test<'u> {
    /// It does, with this itab if the target is an interface that has methods.
    Passed(Option<Itab<'u>>),
    /// It does not, for lack of this method if the target is an interface.
    Failed(Option<Name>),
}

/// Types, and a way into their table.
pub(super) struct Rules<'u, F> {
    pub(super) types: &'u Types,
    pub(super) getitab: F,
}

impl<'u, F: FnMut(TypeId, TypeId) -> Result<Itab<'u>, NoItab>> Rules<'u, F> {
    pub(super) fn assert(
        &mut self,
        operand: TypeId,
        dynamic: Option<TypeId>,
        target: TypeId,
    ) -> Result<()> {
        self.check_operand(operand, dynamic)?;
        match self.test(dynamic, target)? {
            Test::Passed(_) => Ok(()),
            Test::Failed(missing) => {
                Err(TypeAssertionError::new(self.types, operand, dynamic, target, missing).into())
            }
        }
    }

    /// Fails unless a value of the interface type `operand` can hold one of type `dynamic`.
    pub(super) fn check_operand(&mut self, operand: TypeId, dynamic: Option<TypeId>) -> Result<()> {
        expect_interface(self.types, operand)?;
        let Some(dynamic) = dynamic else { return Ok(()) };
        if interface_of(self.types, dynamic)?.is_some() {
            return Err(Error::WrongKind { ty: self.types.spell(dynamic), want: Wanted::Concrete });
        }
        self.check_assignable(dynamic, operand)
    }

    /// Fails unless a value of type `ty` can be assigned to the interface `target`.
    pub(super) fn check_assignable(&mut self, ty: TypeId, target: TypeId) -> Result<()> {
        match self.test(Some(ty), target)? {
            Test::Passed(_) => Ok(()),
            Test::Failed(missing) => Err(not_assignable(self.types, ty, target, missing)),
        }
    }

    pub(super) fn test(&mut self, dynamic: Option<TypeId>, target: TypeId) -> Result<Test<'u>> {
        let types = self.types;
        let unknown = |doubt| Error::unknown(types, doubt);
        let interface = interface_of(types, target)?;
        let Some(dynamic) = dynamic else { return Ok(Test::Failed(None)) };
        let Some(interface) = interface else {
            let same = types.identical(dynamic, target).map_err(unknown)?;
            return Ok(if same { Test::Passed(None) } else { Test::Failed(None) });
        };
        if interface.methods().is_empty() && interface.unreadable().is_empty() {
            return Ok(Test::Passed(None));
        }
        match (self.getitab)(dynamic, target) {
            Ok(itab) => Ok(Test::Passed(Some(itab))),
            Err(NoItab::Missing(index)) => {
                Ok(Test::Failed(interface.methods().get(index as usize).map(|method| method.name)))
            }
            Err(NoItab::Unknown(doubt)) => Err(unknown(doubt)),
            Err(NoItab::NotInTypeSet | NoItab::NotInterface(_)) => Ok(Test::Failed(None)),
        }
    }
}
