//! Assignment, and variables against a plain model.

use itab_core::types::TypeId;
use itab_core::value::Result;

use super::World;

#[test]
fn assignment_and_conversion_follow_gos_rules() {
    let w = World::new();
    let rows = [
        ("[]int", "Ints", true, true),
        ("Ints", "[]int", true, true),
        ("chan int", "<-chan int", true, true),
        ("<-chan int", "chan int", false, false),
        ("int", "Count", false, true),
        ("*int", "*Count", false, true),
        ("[]int", "[]Count", false, false),
        ("[]string", "[]any", false, false),
        ("any", "*int", true, true),
        ("any", "int", false, false),
    ];
    for (have, want, assignable, convertible) in rows {
        let (value, ty) = (w.nil(have), w.ty(want));
        let results = [w.assign(&value, ty), w.convert(&value, ty)];
        let types = results.map(|result| w.type_of(&result.ok()?).unwrap());
        assert_eq!(types, [assignable, convertible].map(|ok| ok.then_some(ty)), "{have} as {want}");
    }
}

#[test]
fn stores_through_interior_pointers_change_the_variable_and_no_copy() -> Result<()> {
    let w = World::new();
    let grid = w.fresh("[3]struct{ Empty [0]int; Row [1][3]int }");
    let (mut model, mut copies) = ([[0; 3]; 3], Vec::new());
    let mut rng = fastrand::Rng::with_seed(1);
    let cell = |row, column| [row, 1, 0, column];
    for _ in 0..200 {
        let (row, column, int) = (rng.usize(..3), rng.usize(..3), rng.i64(0..2));
        let pointer =
            cell(row, column).iter().try_fold(grid.clone(), |it, &at| w.part_pointer(&it, at))?;
        w.store(&pointer, &w.int(int))?;
        w.set(&w.part_pointer(&grid, row)?, 0, &w.nil("[0]int"));
        model[row][column] = int;
        copies.extend(rng.bool().then_some((w.load(&grid)?, model)));
    }
    for (copy, model) in &copies {
        for (row, column) in (0..9).map(|index| (index / 3, index % 3)) {
            let value =
                cell(row, column).iter().try_fold(copy.clone(), |it, &at| w.part(&it, at))?;
            assert_eq!(w.read::<i64>(&value)?, model[row][column]);
        }
        for (other, other_model) in &copies {
            assert_eq!(w.equal(copy, other)?, model == other_model);
            assert_eq!(w.key(copy)? == w.key(other)?, model == other_model);
        }
    }
    Ok(())
}

#[test]
fn a_variable_set_back_to_zero_equals_the_zero_value() -> Result<()> {
    let w = World::new();
    let (pair, zero) = (w.fresh("[2]float64"), w.nil("[2]float64"));
    w.set(&pair, 1, &w.make(TypeId::FLOAT64, -0.0)?);
    assert!(w.equal(&w.load(&pair)?, &zero)?);
    assert_eq!(w.hash(&w.load(&pair)?)?, w.hash(&zero)?);
    w.set(&pair, 0, &w.make(TypeId::FLOAT64, f64::NAN)?);
    let nan = w.load(&pair)?;
    assert!(!w.equal(&nan, &nan)? && w.key(&nan)? != w.key(&nan)?);
    Ok(())
}

#[test]
fn pointers_to_one_part_are_equal() -> Result<()> {
    let w = World::new();
    let (one, other) = (w.fresh("Counter"), w.fresh("Counter"));
    let first = w.part_pointer(&one, 0)?;
    for (pointer, index, same) in [(&one, 0, true), (&one, 1, false), (&other, 0, false)] {
        let second = w.part_pointer(pointer, index)?;
        assert_eq!((w.equal(&first, &second)?, w.key(&first)? == w.key(&second)?), (same, same));
    }
    Ok(())
}
