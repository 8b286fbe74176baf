//! Assertions and type switches on values, through the itab table.

use super::rules::{Test, first_match, interface_of};
use super::word::{Head, RuntimeId};
use super::{Borrowed, Error, Result, Runtime, Value};
use crate::itab::slots::Key;
use crate::types::TypeId;

/// What a type switch chose.
#[derive(Debug)]
pub struct Matched<'v> {
    /// The index of the first clause that matches, or `None` for `default`.
    pub clause: Option<usize>,
    /// The switch's variable. If the clause lists one type it has that type; otherwise it is the
    /// operand unchanged.
    pub value: Borrowed<'v>,
}

/// The type of the switch's variable in a clause, unless that is the operand's.
pub(super) fn binding(clause: &[Option<TypeId>]) -> Option<TypeId> {
    if let [only] = clause { *only } else { None }
}

/// `value` under the head that [`Runtime::test`] gave.
#[inline]
pub(super) fn passed(runtime: RuntimeId, value: &Value, head: Head) -> Option<Borrowed<'_>> {
    (head != Head::NIL).then(|| value.borrow_with_head(runtime, head))
}

impl Runtime {
    /// `value.(target)`, Go's `assertE2I` and its assertion to a concrete type. `operand` is the
    /// static type of `value`, which Go's messages name. An [`AssertSite`](super::AssertSite) is
    /// faster where one assertion runs many times.
    ///
    /// # Errors
    /// As for [`assert_type`](super::assert_type).
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// let x = rt.to_eface(&rt.make(TypeId::INT, 1)?)?;
    /// assert_eq!(rt.read::<i64>(&*rt.assert(&x, TypeId::ANY, TypeId::INT)?)?, 1);
    /// assert_eq!(
    ///     rt.assert(&x, TypeId::ANY, TypeId::STRING).unwrap_err().to_string(),
    ///     "interface conversion: interface {} is int, not string",
    /// );
    /// # Ok::<(), Error>(())
    /// ```
    #[inline]
    pub fn assert<'v>(
        &self,
        value: &'v Value,
        operand: TypeId,
        target: TypeId,
    ) -> Result<Borrowed<'v>> {
        let dynamic = self.type_of(value)?;
        let is_held = dynamic != Some(operand) && self.test(dynamic, operand)? != Head::NIL;
        let head = if is_held { self.test(dynamic, target)? } else { Head::NIL };
        passed(self.id, value, head).ok_or_else(|| self.failure(operand, dynamic, target))
    }

    #[cold]
    fn failure(&self, operand: TypeId, dynamic: Option<TypeId>, target: TypeId) -> Error {
        self.rules().assert(operand, dynamic, target).expect_err("`test` goes by the same rules")
    }

    /// `v, ok := value.(target)`, Go's `assertE2I2`. Where `ok` is false this is `None`, and Go's
    /// `v` is [`Runtime::zero`].
    #[inline]
    pub fn assert_ok<'v>(&self, value: &'v Value, target: TypeId) -> Result<Option<Borrowed<'v>>> {
        let head = self.test(self.type_of(value)?, target)?;
        Ok(passed(self.id, value, head))
    }

    /// `switch v := value.(type)`. Each clause lists its types, with `None` for `nil`; `default`
    /// is not listed. A [`SwitchSite`](super::SwitchSite) is faster where one switch runs many
    /// times.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// // case nil, error: ... case int: ... default: ...
    /// let clauses: [&[_]; 2] = [&[None, Some(TypeId::ERROR)], &[Some(TypeId::INT)]];
    /// assert_eq!(rt.switch(&Value::NIL, &clauses)?.clause, Some(0));
    /// assert_eq!(rt.switch(&rt.make(TypeId::INT, 1)?, &clauses)?.clause, Some(1));
    /// assert_eq!(rt.switch(&rt.make(TypeId::BOOL, true)?, &clauses)?.clause, None);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn switch<'v>(
        &self,
        value: &'v Value,
        clauses: &[impl AsRef<[Option<TypeId>]>],
    ) -> Result<Matched<'v>> {
        self.check_clauses(clauses)?;
        let clause = self.first_clause(self.type_of(value)?, clauses)?;
        let bound = match clause.and_then(|index| binding(clauses[index].as_ref())) {
            Some(target) => self.assert_ok(value, target)?,
            None => None,
        };
        Ok(Matched { clause, value: bound.unwrap_or(value.borrowed()) })
    }

    /// The head that a value of type `dynamic` gets as a `target`, or nil's if it is none.
    #[inline(always)]
    pub(super) fn test(&self, dynamic: Option<TypeId>, target: TypeId) -> Result<Head> {
        match dynamic.and_then(|ty| self.heads.peek(Key::new(ty, target))) {
            Some(head) => Ok(head),
            None => self.finish_test(dynamic, target),
        }
    }

    #[cold]
    #[inline(never)]
    fn finish_test(&self, dynamic: Option<TypeId>, target: TypeId) -> Result<Head> {
        let Some(ty) = dynamic else { return interface_of(self, target).map(|_| Head::NIL) };
        let key = Key::new(ty, target);
        if let Some(head) = self.heads.get(key) {
            return Ok(head);
        }
        let head = match self.rules().test(dynamic, target)? {
            Test::Passed(Some(itab)) => return self.head_of_itab(itab),
            Test::Passed(None) => Head::of_type(ty),
            Test::Failed(_) => Head::NIL,
        };
        self.heads.get_or_insert_with(key, || Some(head));
        Ok(head)
    }

    pub(super) fn check_clauses(&self, clauses: &[impl AsRef<[Option<TypeId>]>]) -> Result<()> {
        let mut cases = clauses.iter().flat_map(AsRef::as_ref).flatten();
        cases.try_for_each(|&case| interface_of(self, case).map(drop))
    }

    pub(super) fn first_clause(
        &self,
        dynamic: Option<TypeId>,
        clauses: &[impl AsRef<[Option<TypeId>]>],
    ) -> Result<Option<usize>> {
        for (index, clause) in clauses.iter().enumerate() {
            let passes = |case| Ok(self.test(dynamic, case)? != Head::NIL);
            if first_match(dynamic, clause.as_ref(), passes)?.is_some() {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}
