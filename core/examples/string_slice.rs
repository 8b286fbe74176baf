//! Why a `[]string` is not a `[]any`: each element of a `[]any` carries its own type, so the
//! two are laid out differently, and only a copy turns one into the other.

use itab_core::types::{Builder, TypeId};
use itab_core::value::{Eface, Runtime, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rt = Runtime::new(Builder::default().finish()?);
    let (strings, anys) = (rt.slice(TypeId::STRING)?, rt.slice(TypeId::ANY)?);

    // How a slice is stored is the embedder's choice. Here it is a Vec of its elements.
    let words = vec![rt.make(TypeId::STRING, "left")?, rt.make(TypeId::STRING, "right")?];
    let words = rt.make_object(strings, words)?;

    if let Err(refused) = rt.assign(&words, anys) {
        println!("var _ []any = words\n    {refused}");
    }
    if let Err(panic) = rt.assert(&words, TypeId::ANY, anys) {
        println!("any(words).([]any)\n    panic: {panic}");
    }

    println!("An element is two words either way, but not the same two:");
    for (ty, meaning) in [(TypeId::STRING, "bytes, length"), (TypeId::ANY, "type, data")] {
        let traced = rt.pointer_mask(ty, 2).map_err(|doubt| rt.describe_doubt(doubt))?;
        let word = traced.iter().position(|&is_pointer| is_pointer).ok_or("no pointer")?;
        println!("    {:<6} is ({meaning}); Go's collector follows word {word}", rt.spell(ty));
    }

    let elements = rt.object::<Vec<Value>>(&words)?.into_iter().flatten();
    let copy = elements.map(|word| rt.to_eface(word)).collect::<Result<Vec<Eface>, _>>()?;
    let copy = rt.make_object(anys, copy)?;
    println!("A copy, element by element, is a []any: {}", rt.assert_ok(&copy, anys)?.is_some());
    Ok(())
}
