//! Interface values: what the comparison with Go cannot reach, and what must hold without Go.

mod allocation;
mod assertions;
mod calls;
mod differential;
mod memory;
mod misuse;
mod stress;
mod variables;

use std::fmt::Debug;
use std::ops::Deref;

use itab_core::source::Program;
use itab_core::types::TypeId;
use itab_core::value::{Result, Runtime, Value};

const SOURCE: &str = "package main

type Namer interface{ Name() string }
type Adder interface{ Add(int, any) (int, error) }
type Both interface { Namer; Adder }
type Number interface{ ~int }

type Count int
func (Count) Name() string

type Counter struct{ N, Step int }
func (Counter) Name() string
func (*Counter) Add(int, any) (int, error)

type Outer struct{ Tag string; Middle }
type Middle struct{ Flag bool; Counter }
type ByPointer struct{ *Counter }
type Wrapper struct{ Namer }
type Handle struct{ _ struct{}; P *int }
type Link struct{ Next *Link; Held any }
type Box struct{ V any }
type Ints []int
type List[T any] struct{ Head T }
func (List[T]) Name() string
";

/// A runtime on [`SOURCE`], whose types are named as Go names them.
struct World {
    program: Program,
    rt: Runtime,
}

impl Deref for World {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        &self.rt
    }
}

impl World {
    fn new() -> World {
        World::of(SOURCE)
    }

    fn of(source: &str) -> World {
        let program = Program::from_sources(&[("main/main.go", source)]);
        World { rt: Runtime::new(program.declarations().clone()), program }
    }

    fn ty(&self, name: &str) -> TypeId {
        self.program.resolve(&self.rt, name).unwrap()
    }

    fn int(&self, int: i64) -> Value {
        self.make(TypeId::INT, int).unwrap()
    }

    fn nil(&self, ty: &str) -> Value {
        self.zero(self.ty(ty)).unwrap()
    }

    fn of_parts(&self, ty: &str, parts: impl AsRef<[Value]>) -> Value {
        self.compose(self.ty(ty), parts).unwrap()
    }

    /// `new(ty)`
    fn fresh(&self, ty: &str) -> Value {
        self.new_variable(self.ty(ty), &self.nil(ty)).unwrap()
    }

    /// `pointer.field = value`, for the field at `index`.
    fn set(&self, pointer: &Value, index: usize, value: &Value) {
        self.store(&self.part_pointer(pointer, index).unwrap(), value).unwrap();
    }

    /// A `Name` that gives the type of its receiver, for each type that declares one.
    fn with_names(self) -> World {
        for ty in ["Count", "Counter", "List"] {
            let name = |rt: &Runtime, this: &Value, _: &[Value]| {
                rt.make(TypeId::STRING, &rt.spell(rt.type_of(this)?.unwrap()))
            };
            self.attach(self.ty(ty), "Name", name).unwrap();
        }
        self
    }

    fn name_of(&self, value: &Value) -> Result<String> {
        let results = self.call(value, self.slot(self.ty("Namer"), "Name")?, &[])?;
        self.read(&results[0])
    }
}

#[track_caller]
fn fails(result: Result<impl Debug>, message: &str) {
    assert_eq!(result.unwrap_err().to_string(), message);
}
