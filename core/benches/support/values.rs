//! The loops that are timed on a `Runtime`. Each returns how many pairs of its stream are positive.

use std::hint::black_box;

use itab_core::types::TypeId;
use itab_core::value::{self, AssertSite, Iface, Runtime, Slot, Value};

use super::Result;
use super::workload::{Pair, Program};

const OWN: &str = "the values are the runtime's own";

const METHOD: &str = "Flush";

/// For how many types that method has code.
pub const MAX_RECEIVERS: usize = 8;

/// A runtime with a nil pointer of each type.
pub struct Values<'p> {
    program: &'p Program,
    pub runtime: Runtime,
    values: Vec<Value>,
}

impl<'p> Values<'p> {
    pub fn new(program: &'p Program) -> Result<Self> {
        let runtime = Runtime::new(program.declarations.clone());
        let values = program.types.iter().map(|&pointer| runtime.zero(pointer));
        Ok(Values { program, values: values.collect::<value::Result<_>>()?, runtime })
    }

    #[inline(always)]
    fn operands(&self, pair: Pair) -> (&Value, TypeId) {
        (&self.values[usize::from(pair.ty)], self.program.interfaces[usize::from(pair.interface)])
    }

    #[inline(never)]
    pub fn assert_at(&self, site: &AssertSite, stream: &[Pair]) -> usize {
        let (pinned, values) = (self.runtime.pin(), &self.values[..]);
        let operands = stream.iter().map(|pair| &values[usize::from(pair.ty)]);
        operands.filter(|value| site.assert_ok(&pinned, value).expect(OWN).is_some()).count()
    }

    #[inline(never)]
    pub fn assert_without_site(&self, stream: &[Pair]) -> usize {
        let operands = stream.iter().map(|&pair| self.operands(pair));
        operands
            .filter(|&(value, target)| self.runtime.assert_ok(value, target).expect(OWN).is_some())
            .count()
    }

    /// Every pair must be positive.
    #[inline(never)]
    pub fn convert(&self, stream: &[Pair]) -> usize {
        for &pair in stream {
            let (value, interface) = self.operands(pair);
            black_box(&self.runtime.to_iface(value, interface).expect(OWN));
        }
        stream.len()
    }

    /// Gives the first even types a function each, as Go has, and puts them in the first interface.
    pub fn receivers(&self) -> Result<Receivers<'_>> {
        fn number<const N: i64>(rt: &Runtime, _: &Value, _: &[Value]) -> value::Result<Value> {
            rt.make(TypeId::INT, N)
        }
        let (runtime, interface) = (&self.runtime, self.program.interfaces[0]);
        let declared = |n: i64| runtime.strip_pointer(self.program.types[n as usize]).0;
        macro_rules! attach {
            ($($n:literal)*) => {$( runtime.attach(declared($n), METHOD, number::<$n>)?; )*};
        }
        attach!(0 2 4 6 8 10 12 14);
        let mut values = vec![Iface::NIL; 2 * MAX_RECEIVERS];
        for (converted, value) in values.iter_mut().zip(&self.values).step_by(2) {
            *converted = runtime.to_iface(value, interface)?;
        }
        Ok(Receivers { runtime, slot: runtime.slot(interface, METHOD)?, values })
    }
}

/// Interface values whose method returns the number of their type.
pub struct Receivers<'r> {
    runtime: &'r Runtime,
    slot: Slot,
    values: Vec<Iface>,
}

impl Receivers<'_> {
    #[inline(never)]
    pub fn call(&self, stream: &[Pair]) -> usize {
        let is_right = |pair: &&Pair| {
            let results = self.runtime.call(&self.values[usize::from(pair.ty)], self.slot, &[]);
            self.runtime.read::<i64>(&results.expect(OWN)[0]).expect(OWN) == i64::from(pair.ty)
        };
        stream.iter().filter(is_right).count()
    }
}
