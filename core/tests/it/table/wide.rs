//! Entries that do not fit in a packed slot. These take millions of types, so they are slow.

use itab_core::itab::{NoItab, Universe, Verdict};
use itab_core::types::{Builder, Field, Method, Package, Receiver, TypeId};
use itab_core::value::Runtime;

#[test]
#[ignore = "slow in a debug build"]
fn ids_past_22_bits_get_their_own_answers() {
    let rt = Runtime::new(Builder::default().finish().unwrap());
    let name = rt.name_of(None, rt.symbol("error"));
    let mut arrays = (0..).map(|len| rt.array(len, TypeId::INT).unwrap());
    arrays.find(|array| array.get() == (1 << 22) - 4).unwrap();

    let padding = rt.name_of(None, rt.symbol("X"));
    let fields = |ty| [Field::embedded(name, TypeId::ERROR), Field::new(padding, ty)];
    let wrappers = [TypeId::INT, TypeId::BOOL, TypeId::STRING, TypeId::FLOAT64, TypeId::UINT8]
        .map(|ty| rt.structure(fields(ty)).unwrap());
    let lacking = arrays.next().unwrap();
    let mut reader = rt.reader();
    for _ in 0..2 {
        for ty in wrappers {
            let itab = reader.getitab(ty, TypeId::ERROR).unwrap();
            assert_eq!((itab.ty(), Ok(itab)), (ty, rt.getitab(ty, TypeId::ERROR)));
            assert_eq!(rt.name_text(itab.method(0).unwrap().method.name), "Error");
            let converted = rt.to_iface(&rt.zero(ty).unwrap(), TypeId::ERROR).unwrap();
            assert_eq!(rt.type_of(&converted).unwrap(), Some(ty));
            let passes = |target| rt.assert_ok(&converted, target).unwrap().is_some();
            assert_eq!(wrappers.map(passes), wrappers.map(|target| target == ty));
        }
        assert_eq!(reader.getitab(lacking, TypeId::ERROR), Err(NoItab::Missing(0)));
        assert_eq!(reader.implements(lacking, TypeId::ERROR), Ok(Verdict::No));
    }
    assert_eq!(reader.counts().misses, 6);
}

#[test]
#[ignore = "slow in a debug build"]
fn more_rows_than_a_slot_can_number_stay_apart() {
    let mut builder = Builder::default();
    let package = builder.add_package(Package::new("p", "p"));
    let (ty, signature) = (builder.declare(package, "T").unwrap(), builder.func(&[], &[]).unwrap());
    builder.define(ty, TypeId::INT).unwrap();
    let method = |n| Method { name: builder.name(package, &format!("M{n:04}")), signature };
    let methods: Vec<_> = (0..1030).map(method).collect();
    methods.iter().for_each(|&it| builder.add_method(ty, Receiver::Value, it).unwrap());
    let universe = Universe::new(builder.finish().unwrap());

    let mut reader = universe.reader();
    for _ in 0..2 {
        for (n, &last) in methods.iter().enumerate() {
            for &first in &methods[..n] {
                let itab = reader.getitab(ty, universe.interface([first, last]).unwrap()).unwrap();
                assert!(itab.methods().map(|found| found.method).eq([first, last]));
            }
        }
    }
    assert_eq!(reader.counts().misses, reader.counts().hits);
    assert!(universe.stats().entries > 1 << 19);
}
