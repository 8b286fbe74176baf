//! Dynamic dispatch: three types behind one interface, one of them by embedding.
//!
//! ```go
//! type Shape interface{ Area() float64 }
//! type Circle struct{ R float64 }
//! type Rect struct{ W, H float64 }
//! type Window struct { Title string; Rect }
//! ```

use itab_core::types::{Builder, Field, Method, Package, Receiver, TypeId};
use itab_core::value::{Result, Runtime, Value};

fn main() -> Result<()> {
    let mut builder = Builder::default();
    let main = builder.add_package(Package::new("main", "main"));
    let signature = builder.func(&[], &[TypeId::FLOAT64])?;
    let area = Method { name: builder.name(main, "Area"), signature };

    let shape = builder.declare(main, "Shape")?;
    builder.define(shape, builder.interface([area])?)?;

    let [r, w, h] = ["R", "W", "H"].map(|it| Field::new(builder.name(main, it), TypeId::FLOAT64));
    let circle = builder.declare(main, "Circle")?;
    builder.define(circle, builder.structure([r])?)?;
    builder.add_method(circle, Receiver::Value, area)?;
    let rect = builder.declare(main, "Rect")?;
    builder.define(rect, builder.structure([w, h])?)?;
    builder.add_method(rect, Receiver::Value, area)?;

    let title = Field::new(builder.name(main, "Title"), TypeId::STRING);
    let embedded = Field::embedded(builder.name(main, "Rect"), rect);
    let window = builder.declare(main, "Window")?;
    builder.define(window, builder.structure([title, embedded])?)?;

    let rt = Runtime::new(builder.finish()?);
    rt.attach(circle, "Area", |rt, this, _| {
        rt.make(TypeId::FLOAT64, std::f64::consts::PI * length(rt, this, "R")?.powi(2))
    })?;
    rt.attach(rect, "Area", |rt, this, _| {
        rt.make(TypeId::FLOAT64, length(rt, this, "W")? * length(rt, this, "H")?)
    })?;

    let float = |float: f64| rt.make(TypeId::FLOAT64, float);
    let frame = rt.compose(rect, [float(4.0)?, float(3.0)?])?;
    let shapes = [
        rt.to_iface(&rt.compose(circle, [float(1.0)?])?, shape)?,
        rt.to_iface(&rt.address(&frame)?, shape)?,
        rt.to_iface(&rt.compose(window, [rt.make(TypeId::STRING, "notes")?, frame])?, shape)?,
    ];

    let slot = rt.slot(shape, "Area")?;
    for value in &shapes {
        let ty = rt.type_of(value)?.expect("no shape is nil");
        let area: f64 = rt.read(&rt.call(value, slot, &[])?[0])?;
        println!("{:<12} area {area:.2}", rt.spell(ty));
    }
    Ok(())
}

fn length(rt: &Runtime, shape: &Value, field: &str) -> Result<f64> {
    rt.read(&rt.field(shape, field)?)
}
