//! What a front end needs of a snapshot besides questions, above all to ask its itab table.

use super::context::QueryContext;
use super::operand_forms::OperandRules;
use super::operands::Operands;
use super::{Budget, Cause, QueryError, Viewpoint};
use crate::types::TypeId;
use crate::workspace::Snapshot;

impl Snapshot {
    fn with_context<T>(&self, work: impl FnOnce(&QueryContext<'_>) -> T) -> T {
        work(&QueryContext::new(
            self,
            &Viewpoint::default(),
            Default::default(),
            &Budget::default(),
        ))
    }

    /// The program's diagnostics as people should see them: notes first, paths relative, and
    /// only so many. The problems among them are also the first causes of a listing.
    pub fn warnings(&self) -> Vec<Cause> {
        self.with_context(|context| context.warnings())
    }

    /// The type that `expression` denotes in the primary build. A generic type must have its arguments.
    pub fn resolve(&self, expression: &str) -> Result<TypeId, QueryError> {
        self.with_context(|context| context.resolve(expression))
    }

    /// The same, if lookups about it are for the table to answer. Otherwise
    /// [`Snapshot::resolve_together`] gives its build, or the error.
    pub fn resolve_for_table(&self, expression: &str) -> Option<TypeId> {
        let ty = self.resolve(expression).ok()?;
        let is_tested =
            || Operands::new(self, &[expression]).is_ok_and(|it| it.tested_build(self).is_some());
        (!self.is_by_patterns() || !is_tested()).then_some(ty)
    }

    /// The first build that has all of `expressions`, as a snapshot of its own with an empty table,
    /// and what each denotes there.
    pub fn resolve_together(
        &self,
        expressions: &[&str],
    ) -> Result<(Snapshot, Vec<TypeId>), QueryError> {
        self.with_context(|context| {
            let mut texts = Vec::from_iter(expressions.iter().copied().map(String::from));
            let context = context.about_operands(&mut texts, OperandRules::default())?;
            let alone = Snapshot::from(context.build.program().clone());
            let types = texts.iter().map(|text| match context.build.is_primary() {
                true => alone.resolve(text),
                false => alone.resolve(&context.operands.in_full(text)),
            });
            let types = types.collect::<Result<_, _>>()?;
            Ok((alone, types))
        })
    }

    /// The full name of what `expression` denotes as an operand, in whichever build.
    pub fn full_name(&self, expression: &str) -> Result<String, QueryError> {
        self.with_context(|context| {
            let rules = OperandRules { searches: true, takes_method: true, prefers_folder: true };
            let mut expression = expression.to_owned();
            let context = context.about_operands([&mut expression], rules)?;
            Ok(context.types.spell(context.resolve_generic(&expression)?))
        })
    }

    /// Whether `ty` implements `interface`, in the first build that has both. As in every lookup,
    /// a short name does not prefer the working folder's package.
    pub fn implements(&self, ty: &str, interface: &str) -> Result<bool, QueryError> {
        self.with_context(|context| {
            let mut texts = [ty, interface].map(String::from);
            let context = context.about_operands(&mut texts, OperandRules::default())?;
            let (ty, interface) = (context.resolve(&texts[0])?, context.resolve(&texts[1])?);
            let truth = context.types.satisfies(ty, interface);
            truth
                .map_err(|_| context.not_interface(ty, interface))?
                .map_err(|_| context.unknown(ty, interface))
        })
    }

    /// The error for asking whether `ty` implements `interface`, which is none.
    pub fn not_interface(&self, ty: TypeId, interface: TypeId) -> QueryError {
        self.with_context(|context| context.not_interface(ty, interface))
    }

    /// The error for a pair whose verdict is unknown, with the cause.
    pub fn unknown(&self, ty: TypeId, interface: TypeId) -> QueryError {
        self.with_context(|context| context.unknown(ty, interface))
    }

    /// Puts a compiled program's linked itabs in the table, as Go's `itabsinit` does.
    pub fn preload_linked_itabs(&self) {
        let (itabs, universe) = (self.program().binary().map(|it| it.itabs()), self.universe());
        let pairs = itabs.into_iter().flatten().map(|itab| (itab.ty, itab.interface));
        let _ = universe.preload(pairs);
    }

    /// Fills the table with every implementing pair.
    pub fn preload(&self) {
        let _ = self.universe().preload(self.with_context(|context| context.implementing_pairs()));
    }
}

impl QueryContext<'_> {
    /// The error for a pair whose verdict is unknown.
    fn unknown(&self, ty: TypeId, interface: TypeId) -> QueryError {
        let doubt = self.types.satisfies(ty, interface).ok().and_then(Result::err);
        let cause = doubt.map(|doubt| Box::new(self.cause_of(doubt)));
        let [ty, interface] = [ty, interface].map(|it| self.types.spell(it));
        QueryError::Unknown(Cause::Pair { ty, interface, cause })
    }
}
