//! The typed-nil trap: an `error` that holds a nil pointer is not nil.
//!
//! ```go
//! type Timeout int
//! func (Timeout) Error() string { return "timed out" }
//!
//! var none *Timeout
//! var err error = none
//! ```

use itab_core::types::{Builder, Method, Package, Receiver, TypeId};
use itab_core::value::{Error, Iface, Result, Runtime};

fn main() -> Result<()> {
    let mut builder = Builder::default();
    let main = builder.add_package(Package::new("main", "main"));
    let timeout = builder.declare(main, "Timeout")?;
    builder.define(timeout, TypeId::INT)?;
    let signature = builder.func(&[], &[TypeId::STRING])?;
    let method = Method { name: builder.name(main, "Error"), signature };
    builder.add_method(timeout, Receiver::Value, method)?;

    let rt = Runtime::new(builder.finish()?);
    rt.attach(timeout, "Error", |rt, _, _| rt.make(TypeId::STRING, "timed out"))?;
    let slot = rt.slot(TypeId::ERROR, "Error")?;

    let none = rt.zero(rt.pointer(timeout)?)?;
    let some = rt.address(&rt.make(timeout, 30)?)?;
    let errors = [
        ("nil", Iface::NIL),
        ("(*Timeout)(nil)", rt.to_iface(&none, TypeId::ERROR)?),
        ("new(Timeout)", rt.to_iface(&some, TypeId::ERROR)?),
    ];
    for (source, err) in errors {
        println!("var err error = {source}");
        println!("    err == nil: {}; holds a nil pointer: {}", err.is_nil(), rt.holds_nil(&err)?);
        match rt.call(&err, slot, &[]) {
            Ok(results) => println!("    err.Error(): {}", rt.read::<&str>(&results[0])?),
            Err(Error::Panic(panic)) => println!("    err.Error() panics: {panic}"),
            Err(mistake) => return Err(mistake),
        }
    }
    Ok(())
}
