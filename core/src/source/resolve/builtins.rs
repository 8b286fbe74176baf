//! Evaluates the predeclared values and functions, and those of package `unsafe`.

use super::evaluator::Evaluator;
use super::fault::{Fault, Outcome};
use super::operand::Operand;
use super::predeclared::Builtin;
use super::session::{Reliance, Task};
use crate::source::constant::{Constant, ConstantType};
use crate::source::syntax::ExprId;
use crate::types::{Basic, Doubt, Type, TypeId, Types};

impl Evaluator<'_> {
    pub fn builtin_operand(&mut self, builtin: Builtin, at: ExprId) -> Outcome<Operand> {
        Ok(match (builtin, self.iota) {
            (Builtin::Bool(value), _) => Operand::Constant(Constant::bool(value)),
            (Builtin::Iota, Some(iota)) => Operand::Constant(Constant::integer(iota.into())),
            (Builtin::Iota, None) => return Err(self.invalid(at, "iota outside a constant")),
            (Builtin::Nil, _) => Operand::Nil,
            _ => Operand::Builtin(builtin),
        })
    }

    pub fn call_builtin(
        &mut self,
        builtin: Builtin,
        args: &[ExprId],
        at: ExprId,
    ) -> Outcome<Operand> {
        match (builtin, args) {
            (Builtin::Len | Builtin::Cap, &[arg]) => self.len(arg),
            (Builtin::Sizeof | Builtin::Alignof | Builtin::Offsetof, &[arg]) => {
                self.size(builtin, arg)
            }
            (Builtin::Extreme(_), [_, ..])
            | (Builtin::Complex, [_, _])
            | (Builtin::Component { .. }, [_]) => self.numeric(builtin, args, at),
            _ => self.builtin_result(builtin, args, at).map(Operand::Value),
        }
    }

    fn count(&mut self, count: u64, ty: ConstantType, at: ExprId) -> Outcome<Operand> {
        self.computed(Constant::integer(count).assign(ty), at).map(Operand::Constant)
    }

    fn len(&mut self, arg: ExprId) -> Outcome<Operand> {
        let len = match self.value(arg)? {
            Operand::Constant(text) => {
                text.string_len().map_err(|error| self.invalid(arg, error))?
            }
            operand => {
                let ty = self.type_of(&operand, arg)?;
                match *self.container(ty, arg)? {
                    Type::Array { len: Type::UNKNOWN_LEN, elem } => {
                        return self.shape(elem, arg).and(Err(self.unsupported(arg)));
                    }
                    Type::Array { len, .. } => len,
                    _ => return Ok(Operand::Value(TypeId::INT)),
                }
            }
        };
        self.count(len, ConstantType::int(self.types.target()), arg)
    }

    fn size(&mut self, builtin: Builtin, arg: ExprId) -> Outcome<Operand> {
        let bytes = if builtin == Builtin::Offsetof {
            self.offset_of(arg)?
        } else {
            let ty = self.value_type(arg)?;
            let layout = self.measure(arg, |types| types.layout(ty))?;
            if builtin == Builtin::Sizeof { layout.size } else { layout.align }
        };
        self.count(bytes, ConstantType::uintptr(self.types.target()), arg)
    }

    /// Asks a question about layout, which needs every type that is held by value defined.
    pub fn measure<T>(
        &mut self,
        at: ExprId,
        question: impl FnOnce(&Types) -> Result<T, Doubt>,
    ) -> Outcome<T> {
        self.session.rely_on(Reliance::Everything);
        question(self.types).map_err(|doubt| match doubt {
            Doubt::Undefined(named) if self.session.request(Task::Contents(named)) => {
                Fault::Waiting
            }
            _ => self.doubted(doubt, at),
        })
    }

    /// `min`, `max`, `complex`, `real` and `imag`, which are constant if their arguments are.
    fn numeric(&mut self, builtin: Builtin, args: &[ExprId], at: ExprId) -> Outcome<Operand> {
        let mut constants = Vec::new();
        for operand in self.each(args, |this, &arg| this.value(arg))? {
            match operand {
                Operand::Constant(constant) => constants.push(constant),
                variable => {
                    let ty = self.type_of(&variable, at)?;
                    return self.numeric_result(builtin, ty, at).map(Operand::Value);
                }
            }
        }
        let mut constants = constants.into_iter();
        let first = constants.next().ok_or_else(|| self.unsupported(at))?;
        let result = match builtin {
            Builtin::Component { imaginary } => first.component(imaginary),
            Builtin::Extreme(wanted) => constants.try_fold(first, |x, y| x.extreme(wanted, y)),
            _ => constants.try_fold(first, Constant::complex),
        };
        self.computed(result, at).map(Operand::Constant)
    }

    fn numeric_result(&mut self, builtin: Builtin, arg: TypeId, at: ExprId) -> Outcome<TypeId> {
        Ok(match (builtin, self.shape(arg, at)?) {
            (Builtin::Extreme(_), _) => arg,
            (Builtin::Complex, Type::Basic(Basic::Float32)) => TypeId::COMPLEX64,
            (Builtin::Complex, _) => TypeId::COMPLEX128,
            (_, Type::Basic(Basic::Complex64)) => TypeId::FLOAT32,
            _ => TypeId::FLOAT64,
        })
    }

    /// The type of a call that is never constant.
    fn builtin_result(&mut self, builtin: Builtin, args: &[ExprId], at: ExprId) -> Outcome<TypeId> {
        let built = match (builtin, args) {
            (Builtin::Returns(ty), _) => return Ok(ty),
            (Builtin::Make, &[ty, ..]) => return self.ty(ty),
            (Builtin::Append, &[slice, ..]) => return self.value_type(slice),
            (Builtin::StringData, [_]) => self.types.pointer(TypeId::BYTE),
            (Builtin::New, &[arg]) => match self.operand(arg)? {
                Operand::Type(ty) => self.types.pointer(ty),
                value => self.types.pointer(self.type_of(&value, arg)?),
            },
            (Builtin::UnsafeSlice, &[arg, _]) | (Builtin::SliceData, &[arg]) => {
                let ty = self.value_type(arg)?;
                match *self.shape(ty, arg)? {
                    Type::Pointer(elem) => self.types.slice(elem),
                    Type::Slice(elem) => self.types.pointer(elem),
                    _ => return Err(self.unsupported(at)),
                }
            }
            _ => return Err(self.invalid(at, "wrong number of arguments to a built-in function")),
        };
        self.accept(built, at)
    }
}
