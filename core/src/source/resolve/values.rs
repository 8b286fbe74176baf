//! Evaluates expressions: constants exactly, other values for their type.

use super::evaluator::{Evaluator, sketch};
use super::fault::{Fault, Outcome};
use super::lookup::{Entity, Expect};
use super::operand::{Arguments, Operand};
use super::scopes::{ValueId, ValueKind};
use super::session::{Mode, Reliance, Task};
use crate::source::NameError;
use crate::source::constant::{Constant, ConstantError, ConstantType};
use crate::source::syntax::{
    BinaryOp, ConstDecl, Expr, ExprId, List, Operation, ParsedFile, Run, UnaryOp, VarType,
};
use crate::types::{Basic, Doubt, Type, TypeId};

/// How much work one client's request may spend on values. An operand counts one, and an
/// operation on large numbers counts more.
const MAX_EFFORT: u64 = 1 << 16;

impl<'a> Evaluator<'a> {
    /// The length of an array, or an index into one.
    pub fn length(&mut self, expr: ExprId) -> Outcome<u64> {
        if !matches!(self.tree[expr], Expr::Number { text, .. } if self.tree[text].len() < 8) {
            self.session.rely_on(Reliance::Target);
        }
        let length = self.constant(expr)?.length(self.types.target());
        length.map_err(|error| self.invalid(expr, format_args!("invalid array length: {error}")))
    }

    /// Works out a package-level value of `file`, the file being evaluated.
    pub fn declared_value(mut self, file: &ParsedFile, id: ValueId) -> Outcome<Operand> {
        let index = id.index as usize;
        match id.kind {
            ValueKind::Const => self.declared_constant(file.consts[index]).map(Operand::Constant),
            ValueKind::Var => self.var_type(file.vars[index].ty).map(Operand::Value),
            ValueKind::Func => self.declared_function(file.funcs[index]),
        }
    }

    pub fn var_type(&mut self, ty: VarType) -> Outcome<TypeId> {
        match ty {
            VarType::Written(ty) => self.ty(ty),
            VarType::Of(value) => self.value_type(value),
            VarType::OfResult { value, index } => self.result_type(value, index as usize),
        }
    }

    pub fn declared_constant(&mut self, decl: ConstDecl) -> Outcome<Constant> {
        self.iota = Some(decl.iota);
        let constant = self.constant(decl.value)?;
        let Some(written) = decl.ty else { return Ok(constant) };
        let ty = self.ty(written)?;
        match self.constant_type(ty, written)? {
            Some(ty) => self.computed(constant.assign(ty), decl.value),
            None => Err(self.invalid(written, "invalid type for a constant")),
        }
    }

    fn constant(&mut self, expr: ExprId) -> Outcome<Constant> {
        match self.value(expr)? {
            Operand::Constant(constant) => Ok(constant),
            _ => Err(self.invalid(expr, "the expression is not constant")),
        }
    }

    /// The type of a variable that is initialised with `expr`.
    pub fn value_type(&mut self, expr: ExprId) -> Outcome<TypeId> {
        let operand = self.operand(expr)?;
        self.type_of(&operand, expr)
    }

    pub fn type_of(&mut self, operand: &Operand, at: ExprId) -> Outcome<TypeId> {
        match *operand {
            Operand::Constant(ref constant) => Ok(constant.default_type()),
            Operand::Value(ty) | Operand::Untyped(ty) => Ok(ty),
            // It has no type of its own, and no valid expression takes one from it.
            Operand::Nil => Ok(TypeId::UNSAFE_POINTER),
            Operand::Generic(_) => Err(self.unsupported(at)),
            Operand::Builtin(_) => Err(self.invalid(at, "a built-in function must be called")),
            Operand::Type(ty) => Err(match *self.types.get(ty) {
                // A name that could not be looked up is taken for a type until it is used.
                Type::Unknown { cause, .. } => Fault::Unreadable(cause),
                Type::C { .. } => self.doubted(Doubt::C(ty), at),
                _ => self.invalid(at, format_args!("{} is not a value", sketch(self.tree, at))),
            }),
        }
    }

    /// An operand that is a constant or a value.
    pub fn value(&mut self, expr: ExprId) -> Outcome<Operand> {
        let operand = self.operand(expr)?;
        self.type_of(&operand, expr).map(|_| operand)
    }

    pub fn operand(&mut self, expr: ExprId) -> Outcome<Operand> {
        self.spend(1)?;
        match self.tree[expr] {
            Expr::Number { .. } | Expr::Rune(_) | Expr::String(_) => self.literal(expr),
            Expr::Name(_) | Expr::Local { .. } | Expr::Qualified { .. } => self.named(expr),
            Expr::Unary { op, operand } => self.unary(op, operand),
            Expr::Binary { first, rest } => self.binary(first, rest),
            Expr::Call { callee, args, spread } => {
                self.call(callee, Arguments { exprs: &self.tree[args], spread }, expr)
            }
            Expr::Star(inner) => self.star(inner, expr),
            Expr::Index { base, args } => self.index(base, args, expr),
            Expr::Select { .. } => self.selected_value(expr),
            Expr::Sliced(base) => self.sliced(base).map(Operand::Value),
            Expr::ValueOf(ty) => self.ty(ty).map(Operand::Value),
            Expr::CountedArray { elem, runs } => self.counted_array(elem, runs, expr),
            Expr::Invalid => Err(self.unparsed(expr)),
            _ => self.ty(expr).map(Operand::Type),
        }
    }

    pub fn spend(&mut self, effort: u64) -> Outcome<()> {
        let Mode::Answering { effort: spent } = &mut self.session.mode else { return Ok(()) };
        *spent += effort;
        if *spent > MAX_EFFORT {
            let message = "an array length takes too much work to evaluate".to_owned();
            return Err(Fault::Name(Box::new(NameError::Invalid(message))));
        }
        Ok(())
    }

    /// Takes the result of an operation on constants. Reducing a fraction is quadratic.
    pub fn computed(
        &mut self,
        result: Result<Constant, ConstantError>,
        at: ExprId,
    ) -> Outcome<Constant> {
        let constant = result.map_err(|error| self.invalid(at, error))?;
        self.spend((constant.bits() / 64).pow(2))?;
        Ok(constant)
    }

    fn literal(&mut self, expr: ExprId) -> Outcome<Operand> {
        let constant = match self.tree[expr] {
            Expr::Number { kind, text } => Constant::literal(kind, &self.tree[text]),
            Expr::Rune(value) => Ok(Constant::rune(value)),
            Expr::String(bytes) => Ok(Constant::string(&self.tree[bytes])),
            _ => Err(ConstantError::Undefined),
        };
        self.computed(constant, expr).map(Operand::Constant)
    }

    fn named(&mut self, expr: ExprId) -> Outcome<Operand> {
        if self.is_selection(expr)? {
            return self.selected_value(expr);
        }
        let entity = self.entity(expr, Expect::Anything)?;
        self.entity_operand(entity, expr)
    }

    pub fn entity_operand(&mut self, entity: Entity, at: ExprId) -> Outcome<Operand> {
        match entity {
            Entity::Type(name) => self.plain_type(name, at).map(Operand::Type),
            Entity::Builtin(builtin) => self.builtin_operand(builtin, at),
            Entity::Local(id) => match &self.session.locals.values[id.index()] {
                Some(known) => known.clone(),
                None => Err(self.wait(Task::Local { serial: self.session.locals.serial, id }, at)),
            },
            Entity::Value(id) => match self.session.values.get(&id) {
                Some(known) => known.clone().and_then(|operand| match operand {
                    Operand::Constant(it) => self.computed(Ok(it), at).map(Operand::Constant),
                    other => Ok(other),
                }),
                None => Err(self.wait(Task::Value(id), at)),
            },
        }
    }

    /// The structure of the underlying type of `ty`, or of all the arguments for a parameter.
    pub fn shape(&mut self, ty: TypeId, at: ExprId) -> Outcome<&'a Type> {
        let underlying = self.types.core_type(ty).map_err(|doubt| self.doubted(doubt, at))?;
        match self.types.get(underlying) {
            Type::C { .. } => Err(self.doubted(Doubt::C(underlying), at)),
            shape => Ok(shape),
        }
    }

    /// Like [`Evaluator::shape`], but through a pointer, as `p[i]` and `len(p)` look at arrays.
    pub fn container(&mut self, ty: TypeId, at: ExprId) -> Outcome<&'a Type> {
        self.session.rely_on(Reliance::Everything);
        match self.shape(ty, at)? {
            Type::Pointer(elem) => self.shape(*elem, at),
            shape => Ok(shape),
        }
    }

    fn constant_type(&mut self, ty: TypeId, at: ExprId) -> Outcome<Option<ConstantType>> {
        Ok(match *self.shape(ty, at)? {
            Type::Basic(basic) => ConstantType::new(ty, basic, self.types.target()),
            _ => None,
        })
    }

    #[cold]
    pub fn unsupported(&self, at: ExprId) -> Fault {
        self.invalid(at, "cannot work out the type of this expression, which an array length needs")
    }

    fn unary(&mut self, op: UnaryOp, inner: ExprId) -> Outcome<Operand> {
        let operand = self.value(inner)?;
        let ty = self.type_of(&operand, inner)?;
        match (op, operand) {
            (UnaryOp::Address, _) => self.accept(self.types.pointer(ty), inner).map(Operand::Value),
            (UnaryOp::Receive, _) => match self.shape(ty, inner)? {
                Type::Chan { elem, .. } => Ok(Operand::Value(*elem)),
                _ => Err(self.unsupported(inner)),
            },
            (_, Operand::Constant(it)) => self.computed(it.unary(op), inner).map(Operand::Constant),
            (_, value) => Ok(value),
        }
    }

    fn binary(&mut self, first: ExprId, rest: List<Operation>) -> Outcome<Operand> {
        let rest = &self.tree[rest];
        let exprs = [first].into_iter().chain(rest.iter().map(|step| step.operand));
        let mut operands = self.each(exprs, Self::value)?.into_iter();
        let leftmost = operands.next().ok_or_else(|| self.unsupported(first))?;
        operands
            .zip(rest)
            .try_fold(leftmost, |left, (right, step)| self.operate(left, *step, right))
    }

    fn operate(&mut self, left: Operand, step: Operation, right: Operand) -> Outcome<Operand> {
        use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual, Shl, Shr};
        Ok(match (left, step.op, right) {
            (Operand::Constant(x), op, Operand::Constant(y)) => {
                Operand::Constant(self.computed(x.binary(op, y), step.operand)?)
            }
            (_, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, _) => {
                Operand::Untyped(TypeId::BOOL)
            }
            (left, Shl | Shr, _) => left.varying(),
            (left, _, right) => match (left.varying(), right.varying()) {
                (Operand::Untyped(TypeId::RUNE), Operand::Untyped(_)) => {
                    Operand::Untyped(TypeId::RUNE)
                }
                (Operand::Untyped(_), other) | (other, _) => other,
            },
        })
    }

    fn call(&mut self, callee: ExprId, args: Arguments<'_>, at: ExprId) -> Outcome<Operand> {
        match (self.operand(callee)?, args.exprs) {
            (Operand::Builtin(builtin), args) => self.call_builtin(builtin, args, at),
            (Operand::Type(ty), &[arg]) => self.conversion(ty, arg, callee),
            (function, _) => self.call_result(&function, args, 0, callee).map(Operand::Value),
        }
    }

    fn conversion(&mut self, ty: TypeId, arg: ExprId, at: ExprId) -> Outcome<Operand> {
        if let Type::Param { .. } = self.types.get(ty) {
            return Ok(Operand::Value(ty));
        }
        let Some(target) = self.constant_type(ty, at)? else { return Ok(Operand::Value(ty)) };
        match self.value(arg)? {
            Operand::Constant(it) => self.computed(it.convert(target), arg).map(Operand::Constant),
            _ => Ok(Operand::Value(ty)),
        }
    }

    /// The type of one of the variables in `var a, b = value`.
    fn result_type(&mut self, value: ExprId, index: usize) -> Outcome<TypeId> {
        match self.tree[value] {
            Expr::Call { callee, args, spread } => {
                let function = self.operand(callee)?;
                self.call_result(
                    &function,
                    Arguments { exprs: &self.tree[args], spread },
                    index,
                    callee,
                )
            }
            _ if index == 0 => self.value_type(value),
            _ => Ok(TypeId::BOOL),
        }
    }

    fn star(&mut self, inner: ExprId, at: ExprId) -> Outcome<Operand> {
        match self.operand(inner)? {
            Operand::Type(elem) => self.accept(self.types.pointer(elem), at).map(Operand::Type),
            operand => {
                let pointer = self.type_of(&operand, inner)?;
                match self.shape(pointer, inner)? {
                    Type::Pointer(elem) => Ok(Operand::Value(*elem)),
                    _ => Err(self.unsupported(at)),
                }
            }
        }
    }

    fn index(&mut self, base: ExprId, args: List<ExprId>, at: ExprId) -> Outcome<Operand> {
        let is_name =
            matches!(self.tree[base], Expr::Name(_) | Expr::Local { .. } | Expr::Qualified { .. });
        if is_name
            && !self.is_selection(base)?
            && matches!(self.entity(base, Expect::Anything)?, Entity::Type(_))
        {
            return self.ty(at).map(Operand::Type);
        }
        let ty = match self.operand(base)? {
            Operand::Generic(function) => {
                return self.instantiated(&function, &self.tree[args], at);
            }
            value => self.type_of(&value, base)?,
        };
        Ok(Operand::Value(match *self.container(ty, base)? {
            Type::Array { elem, .. } | Type::Slice(elem) | Type::Map { value: elem, .. } => elem,
            Type::Basic(Basic::String) => TypeId::BYTE,
            _ => return Err(self.unsupported(at)),
        }))
    }

    fn sliced(&mut self, base: ExprId) -> Outcome<TypeId> {
        let ty = self.value_type(base)?;
        match *self.container(ty, base)? {
            Type::Array { elem, .. } => self.accept(self.types.slice(elem), base),
            _ => Ok(ty),
        }
    }

    fn counted_array(&mut self, elem: ExprId, runs: List<Run>, at: ExprId) -> Outcome<Operand> {
        let ends = self.each(&self.tree[runs], |this, run| {
            Ok(run.key.map_or(Ok(0), |key| this.length(key))? + u64::from(run.count))
        })?;
        let (len, elem) = (ends.into_iter().max().unwrap_or(0), self.ty(elem)?);
        self.accept(self.types.array(len, elem), at).map(Operand::Value)
    }
}
