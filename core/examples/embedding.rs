//! A small interpreter with types of its own. It keeps methods as syntax trees and runs them
//! itself; the library finds the method and the receiver, and decides assertions.
//!
//! ```go
//! type Speaker interface{ Speak() string }
//! type Dog string                          // says "woof"
//! type Parrot struct{ Heard any }          // says twice what Heard.(Speaker) says
//! ```

use itab_core::types::{Builder, Field, Method, Package, Receiver, TypeId};
use itab_core::value::{AssertSite, Error, Pinned, Result, Runtime, Slot, Value};

/// Values, slots and sites borrow nothing, so they can sit in the tree.
enum Expr {
    Constant(Value),
    Receiver,
    Field(Box<Expr>, usize),
    Assert(Box<Expr>, AssertSite),
    Call(Box<Expr>, Slot),
    Twice(Box<Expr>),
}

fn eval(rt: &Pinned<'_>, expr: &Expr, receiver: &Value) -> Result<Value> {
    let eval_here = |operand| eval(rt, operand, receiver);
    match expr {
        Expr::Constant(value) => Ok(value.clone()),
        Expr::Receiver => Ok(receiver.clone()),
        Expr::Field(operand, index) => rt.part(&eval_here(operand)?, *index),
        Expr::Assert(operand, site) => Ok(site.assert(rt, &eval_here(operand)?)?.into_owned()),
        Expr::Call(operand, slot) => {
            let method = rt.bind(&eval_here(operand)?, *slot)?;
            eval(rt, method.code::<Expr>()?, &method.receiver)
        }
        Expr::Twice(operand) => {
            rt.make(TypeId::STRING, &format!("{0}, {0}", rt.read::<&str>(&eval_here(operand)?)?))
        }
    }
}

/// A runtime, and the types `Speaker`, `Dog` and `Parrot`.
fn declare() -> Result<(Runtime, [TypeId; 3])> {
    let mut builder = Builder::default();
    let zoo = builder.add_package(Package::new("zoo", "zoo"));
    let signature = builder.func(&[], &[TypeId::STRING])?;
    let speak = Method { name: builder.name(zoo, "Speak"), signature };
    let heard = Field::new(builder.name(zoo, "Heard"), TypeId::ANY);

    let speaker = builder.declare(zoo, "Speaker")?;
    builder.define(speaker, builder.interface([speak])?)?;
    let dog = builder.declare(zoo, "Dog")?;
    builder.define(dog, TypeId::STRING)?;
    builder.add_method(dog, Receiver::Value, speak)?;
    let parrot = builder.declare(zoo, "Parrot")?;
    builder.define(parrot, builder.structure([heard])?)?;
    builder.add_method(parrot, Receiver::Value, speak)?;
    Ok((Runtime::new(builder.finish()?), [speaker, dog, parrot]))
}

fn main() -> Result<()> {
    let (rt, [speaker, dog, parrot]) = declare()?;
    let speak = rt.slot(speaker, "Speak")?;

    rt.attach_code(dog, "Speak", Expr::Constant(rt.make(TypeId::STRING, "woof")?))?;
    let heard = Expr::Field(Expr::Receiver.into(), 0);
    let heard = Expr::Assert(heard.into(), rt.assert_site(TypeId::ANY, speaker)?);
    rt.attach_code(parrot, "Speak", Expr::Twice(Expr::Call(heard.into(), speak).into()))?;

    let polly = rt.compose(parrot, [rt.make(dog, "Rex")?])?;
    let animals = [
        ("Parrot{Dog}", polly.clone()),
        ("Parrot{&Parrot{Dog}}", rt.compose(parrot, [rt.address(&polly)?])?),
        ("Parrot{7}", rt.compose(parrot, [rt.make(TypeId::INT, 7)?])?),
        ("Parrot{}", rt.zero(parrot)?),
    ];
    let pinned = rt.pin();
    for (source, animal) in animals {
        match eval(&pinned, &Expr::Call(Expr::Receiver.into(), speak), &animal) {
            Ok(said) => println!("{source} says {}", rt.read::<&str>(&said)?),
            Err(Error::Panic(panic)) => println!("{source} panics: {panic}"),
            Err(mistake) => return Err(mistake),
        }
    }
    Ok(())
}
