//! Assertions and type switches that remember their answers, one object for each in the program.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::Deref;

use super::assert::{binding, passed};
use super::cache::SiteCache;
use super::epochs::{self, Pin};
use super::rules::{expect_interface, interface_of};
use super::word::{Head, RuntimeId};
use super::{Borrowed, Error, Handle, Matched, Result, Runtime, Value};
use crate::types::TypeId;

/// A [`Runtime`], to which it dereferences, and one thread's right to read its call sites.
///
/// Pinning writes to shared memory, so pin once for a run of lookups. Meanwhile the caches that
/// sites outgrow are kept, even once those sites are dropped. For a live site that at most doubles
/// its memory. Drop the pin now and then, and before the thread sleeps.
pub struct Pinned<'r> {
    runtime: &'r Runtime,
    /// The runtime's, copied so that a loop can keep it in a register.
    id: RuntimeId,
    pin: Pin<'static>,
}

impl Deref for Pinned<'_> {
    type Target = Runtime;

    #[inline]
    fn deref(&self) -> &Runtime {
        self.runtime
    }
}

impl fmt::Debug for Pinned<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pinned").field(self.runtime).finish()
    }
}

/// What both kinds of site have: an operand's static type, and answers by first word.
struct Site {
    runtime: RuntimeId,
    operand: TypeId,
    cache: SiteCache,
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").field("operand", &self.operand).finish_non_exhaustive()
    }
}

impl Site {
    fn new(runtime: &Runtime, operand: TypeId) -> Result<Site> {
        expect_interface(runtime, operand)?;
        Ok(Site { runtime: runtime.id, operand, cache: SiteCache::new() })
    }

    /// The answer for `value`: `for_nil`, a cached one, or what `work_out` says of its type.
    #[inline]
    fn answer(
        &self,
        pinned: &Pinned<'_>,
        value: &Value,
        for_nil: u32,
        work_out: impl FnOnce(TypeId) -> Result<u32>,
    ) -> Result<u32> {
        if pinned.id != self.runtime {
            return Err(Error::Foreign(Handle::Site));
        }
        match self.cache.peek(value.key_in(pinned.id), &pinned.pin) {
            Some(answer) => Ok(answer),
            None if value.is_nil() => Ok(for_nil),
            None => self.miss(pinned, value, work_out),
        }
    }

    #[cold]
    #[inline(never)]
    fn miss(
        &self,
        pinned: &Pinned<'_>,
        value: &Value,
        work_out: impl FnOnce(TypeId) -> Result<u32>,
    ) -> Result<u32> {
        let key = value.key_in(self.runtime).try_into().ok().and_then(NonZeroU32::new);
        let key = key.ok_or(Error::Foreign(Handle::Value))?;
        if let Some(displaced) = self.cache.get(key, &pinned.pin) {
            return Ok(displaced);
        }
        let dynamic = pinned.type_of(value)?.ok_or(Error::Foreign(Handle::Value))?;
        pinned.rules().check_operand(self.operand, Some(dynamic))?;
        let answer = work_out(dynamic)?;
        self.cache.insert(key, answer, &pinned.pin);
        Ok(answer)
    }
}

/// One `x.(T)` of a program, which caches its answer for each dynamic type, failures included.
/// Threads share it. A hit takes no lock and writes to no memory.
///
/// ```
/// # use itab_core::{types::*, value::*};
/// # let rt = Runtime::new(Builder::default().finish()?);
/// let as_int = rt.assert_site(TypeId::ANY, TypeId::INT)?;
/// let values = [rt.make(TypeId::INT, 4)?, rt.make(TypeId::STRING, "5")?, Value::NIL];
///
/// let pinned = rt.pin();
/// let mut sum = 0;
/// for value in &values {
///     if let Some(int) = as_int.assert_ok(&pinned, value)? {
///         sum += rt.read::<i64>(&int)?;
///     }
/// }
/// assert_eq!(sum, 4);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct AssertSite {
    /// Its answers are heads, with nil's for a failure.
    site: Site,
    target: TypeId,
}

impl AssertSite {
    /// Like [`Runtime::assert`].
    #[inline]
    pub fn assert<'v>(&self, pinned: &Pinned<'_>, value: &'v Value) -> Result<Borrowed<'v>> {
        match self.assert_ok(pinned, value)? {
            Some(passed) => Ok(passed),
            None => pinned.assert(value, self.site.operand, self.target),
        }
    }

    /// Like [`Runtime::assert_ok`].
    #[inline]
    pub fn assert_ok<'v>(
        &self,
        pinned: &Pinned<'_>,
        value: &'v Value,
    ) -> Result<Option<Borrowed<'v>>> {
        let test = move |dynamic| Ok(pinned.test(Some(dynamic), self.target)?.0);
        let head = Head(self.site.answer(pinned, value, Head::NIL.0, test)?);
        Ok(passed(pinned.id, value, head))
    }
}

/// One type switch of a program. After the first value of a dynamic type, the time does not
/// depend on the number of clauses. Threads share it.
///
/// ```
/// # use itab_core::{types::*, value::*};
/// # let rt = Runtime::new(Builder::default().finish()?);
/// let site = rt.switch_site(TypeId::ANY, &[[None], [Some(TypeId::STRING)]])?;
/// let value = rt.make(TypeId::STRING, "hi")?;
/// let matched = site.switch(&rt.pin(), &value)?;
/// assert_eq!(matched.clause, Some(1));
/// assert_eq!(rt.read::<&str>(&matched.value)?, "hi");
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct SwitchSite {
    /// Its answers are indexes of clauses, with their number for `default`.
    site: Site,
    for_nil: u32,
    clauses: Box<[Clause]>,
}

#[derive(Debug)]
struct Clause {
    cases: Box<[Option<TypeId>]>,
    /// Gives the variable its type, if the clause lists one.
    binding: Option<AssertSite>,
}

impl AsRef<[Option<TypeId>]> for Clause {
    fn as_ref(&self) -> &[Option<TypeId>] {
        &self.cases
    }
}

fn choose(runtime: &Runtime, dynamic: Option<TypeId>, clauses: &[Clause]) -> Result<u32> {
    Ok(runtime.first_clause(dynamic, clauses)?.unwrap_or(clauses.len()) as u32)
}

impl SwitchSite {
    /// Like [`Runtime::switch`].
    #[inline]
    pub fn switch<'v>(&self, pinned: &Pinned<'_>, value: &'v Value) -> Result<Matched<'v>> {
        let work_out = move |dynamic| choose(pinned, Some(dynamic), &self.clauses);
        let index = self.site.answer(pinned, value, self.for_nil, work_out)? as usize;
        let clause = self.clauses.get(index);
        let bound = match clause.and_then(|clause| clause.binding.as_ref()) {
            Some(binding) => binding.assert_ok(pinned, value)?,
            None => None,
        };
        Ok(Matched { clause: clause.map(|_| index), value: bound.unwrap_or(value.borrowed()) })
    }
}

impl Runtime {
    /// Lets this thread use call sites until the result is dropped.
    pub fn pin(&self) -> Pinned<'_> {
        Pinned { runtime: self, id: self.id, pin: epochs::pin() }
    }

    /// The site of `x.(target)`, where `x` has the static type `operand`.
    pub fn assert_site(&self, operand: TypeId, target: TypeId) -> Result<AssertSite> {
        interface_of(self, target)?;
        Ok(AssertSite { site: Site::new(self, operand)?, target })
    }

    /// The site of a type switch on a value of the static type `operand`, with clauses as for
    /// [`Runtime::switch`].
    pub fn switch_site(
        &self,
        operand: TypeId,
        clauses: &[impl AsRef<[Option<TypeId>]>],
    ) -> Result<SwitchSite> {
        self.check_clauses(clauses)?;
        let clauses = clauses.iter().map(AsRef::as_ref).map(|cases| {
            let binding = binding(cases).map(|target| self.assert_site(operand, target));
            Ok(Clause { cases: cases.into(), binding: binding.transpose()? })
        });
        let clauses: Box<[Clause]> = clauses.collect::<Result<_>>()?;
        let for_nil = choose(self, None, &clauses)?;
        Ok(SwitchSite { site: Site::new(self, operand)?, for_nil, clauses })
    }
}
