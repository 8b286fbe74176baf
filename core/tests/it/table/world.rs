//! Types and interfaces with random methods, whose answers follow from bit masks alone.

use std::sync::Arc;

use itab_core::itab::{Itab, NoItab, Reader, Universe, Verdict};
use itab_core::types::{Builder, Declarations, Method, Package, Receiver, TypeId};

/// More than a merge treats as a short list.
const METHODS: usize = 24;

/// A type or an interface, and a bit for each method that it has.
#[derive(Clone, Copy)]
pub struct Subject {
    pub id: TypeId,
    methods: u32,
}

#[derive(Clone, Copy)]
pub struct Pair {
    pub ty: Subject,
    pub interface: Subject,
}

pub struct World {
    pub declarations: Arc<Declarations>,
    /// Every pair once, in random order.
    pub pairs: Vec<Pair>,
}

fn bits(mask: u32) -> impl Iterator<Item = usize> {
    (0..METHODS).filter(move |bit| mask >> bit & 1 == 1)
}

fn method_name(bit: usize) -> String {
    format!("M{bit:02}")
}

impl World {
    pub fn new(types: usize, interfaces: usize) -> World {
        let mut random = fastrand::Rng::with_seed(2);
        let mut builder = Builder::default();
        let package = builder.add_package(Package::new("p", "p"));
        let signature = builder.func(&[], &[]).unwrap();
        // Interned out of order, so that the merge's order is not Go's.
        let mut order: Vec<usize> = (0..METHODS).collect();
        random.shuffle(&mut order);
        order.into_iter().for_each(|bit| _ = builder.symbol(&method_name(bit)));
        let all: [Method; METHODS] = std::array::from_fn(|bit| Method {
            name: builder.name(package, &method_name(bit)),
            signature,
        });
        let mut some_methods =
            |draws| (0..draws).fold(0, |mask, _| mask | 1 << random.usize(..METHODS));

        let mut declare = |name: String, methods: u32, is_interface: bool| {
            let id = builder.declare(package, &name).unwrap();
            let mut listed = bits(methods).map(|bit| all[bit]);
            if is_interface {
                builder.define(id, builder.interface(listed).unwrap()).unwrap();
            } else {
                builder.define(id, TypeId::INT).unwrap();
                listed.try_for_each(|it| builder.add_method(id, Receiver::Value, it)).unwrap();
            }
            Subject { id, methods }
        };
        let types: Vec<_> =
            (0..types).map(|n| declare(format!("T{n}"), some_methods(n % 60), false)).collect();
        let interfaces =
            (0..interfaces).map(|n| declare(format!("I{n}"), some_methods(n % 5), true));
        let mut pairs: Vec<_> = interfaces
            .flat_map(|interface| types.iter().map(move |&ty| Pair { ty, interface }))
            .collect();
        random.shuffle(&mut pairs);
        World { declarations: builder.finish().unwrap(), pairs }
    }

    pub fn universe(&self) -> Universe {
        Universe::new(Arc::clone(&self.declarations))
    }
}

impl Pair {
    pub fn ids(self) -> (TypeId, TypeId) {
        (self.ty.id, self.interface.id)
    }

    fn first_missing(self) -> Option<u32> {
        let missing = bits(self.interface.methods).position(|bit| self.ty.methods >> bit & 1 == 0);
        missing.map(|index| index as u32)
    }

    pub fn verdict(self) -> Verdict {
        self.first_missing().map_or(Verdict::Yes, |_| Verdict::No)
    }

    pub fn check_verdict(self, reader: &mut Reader<'_>) {
        assert_eq!(reader.implements(self.ty.id, self.interface.id), Ok(self.verdict()));
    }

    /// Checks the whole itab, or the failure.
    pub fn check_itab<'u>(self, reader: &mut Reader<'u>) -> Option<Itab<'u>> {
        let answer = reader.getitab(self.ty.id, self.interface.id);
        assert_eq!(answer.err(), self.first_missing().map(NoItab::Missing));
        let (itab, universe) = (answer.ok()?, reader.universe());
        assert_eq!((itab.ty(), itab.interface()), self.ids());
        assert!(itab.methods().all(|found| found.holder == self.ty.id));
        let names = itab.methods().map(|found| universe.name_text(found.method.name));
        assert!(names.eq(bits(self.interface.methods).map(method_name)));
        Some(itab)
    }
}
