//! Go's `==` on interface values. The stack is explicit, since values nest without limit.

use smallvec::SmallVec;

use super::descriptor::{Class, Composite};
use super::message::runtime_name;
use super::payload::decode;
use super::pointer::split;
use super::{Error, Panic, Result, Runtime, Value};
use crate::types::TypeId;

/// Two structs or arrays, of which the parts before `next` are equal.
struct Frame<'a> {
    composite: &'a Composite,
    pair: [&'a Value; 2],
    next: usize,
}

type Frames<'a> = SmallVec<[Frame<'a>; 4]>;

impl Runtime {
    /// `any(a) == any(b)`: both are nil, or they have one dynamic type and equal values.
    ///
    /// Fields and elements are compared in order, up to the first difference. NaN equals nothing.
    ///
    /// # Errors
    /// [`Panic::Uncomparable`] on reaching two values of one type that has no `==`.
    ///
    /// ```
    /// # use itab_core::{types::*, value::*};
    /// # let rt = Runtime::new(Builder::default().finish()?);
    /// assert!(!rt.equal(&rt.make(TypeId::INT, 1)?, &rt.make(TypeId::INT64, 1)?)?);
    /// let slice = rt.zero(rt.slice(TypeId::INT)?)?;
    /// assert_eq!(
    ///     rt.equal(&slice, &slice).unwrap_err().to_string(),
    ///     "runtime error: comparing uncomparable type []int",
    /// );
    /// # Ok::<(), Error>(())
    /// ```
    pub fn equal(&self, a: &Value, b: &Value) -> Result<bool> {
        let mut frames = Frames::new();
        let mut equal = self.equal_interfaces([a, b], &mut frames)?;
        while let (true, Some(frame)) = (equal, frames.last_mut()) {
            let (composite, index) = (frame.composite, frame.next);
            let pair = frame.pair.map(|whole| composite.stored(whole, index));
            frame.next += 1;
            if frame.next == composite.len {
                frames.pop();
            }
            let part = composite.part(index);
            equal = part.blank || self.equal_data(part.ty, pair, &mut frames)?;
        }
        Ok(equal)
    }

    fn equal_interfaces<'a>(
        &'a self,
        pair: [&'a Value; 2],
        frames: &mut Frames<'a>,
    ) -> Result<bool> {
        match (self.type_of(pair[0])?, self.type_of(pair[1])?) {
            (Some(ty), Some(same)) if ty == same => match self.descriptor(ty)?.comparable {
                true => self.equal_data(ty, pair, frames),
                false => Err(Panic::Uncomparable(runtime_name(self, ty)).into()),
            },
            (Some(a), Some(b)) => self.identical(a, b).map_err(|doubt| Error::unknown(self, doubt)),
            (a, b) => Ok(a == b),
        }
    }

    /// Whether two values of type `ty` may be equal. Their parts are left to `frames`.
    fn equal_data<'a>(
        &'a self,
        ty: TypeId,
        pair: [&'a Value; 2],
        frames: &mut Frames<'a>,
    ) -> Result<bool> {
        let [a, b] = pair;
        Ok(match &self.descriptor(ty)?.class {
            Class::Interface => self.equal_interfaces(pair, frames)?,
            Class::Scalar(basic) => decode(*basic, a) == decode(*basic, b),
            Class::Pointer(_) | Class::Reference => {
                let ((a, within_a), (b, within_b)) = (split(a), split(b));
                a.bits() == b.bits() && within_a == within_b
            }
            Class::Composite(composite) => {
                // A zero value holds no NaN, and nothing that could panic.
                if a.bits() | b.bits() != 0 {
                    frames.push(Frame { composite, pair, next: 0 });
                }
                true
            }
        })
    }
}
