//! What every question declares, and how one is asked.

use std::fmt::Debug;

use super::context::QueryContext;
use super::operand_forms::Reading;
use super::operands::Operands;
use super::{Answer, Budget, Cause, Field, Filter, Parameter, QueryError, Viewpoint};
use crate::types::TypeId;
use crate::workspace::Snapshot;

/// Something that can be asked about a program. [`each_question`](crate::each_question) lists
/// them all.
pub trait Question: Clone + Debug + Default + PartialEq {
    /// Its command, in lower-case letters.
    const NAME: &str;
    /// What it does, in one line.
    const SUMMARY: &str;
    /// Command lines that ask it.
    const EXAMPLES: &[&str];
    /// Whether it searches all types. If so it needs the whole program and takes a [`Filter`];
    /// if not, it needs only the types that it names.
    const SEARCHES: bool;
    /// Whether it looks into function bodies, even if no operand is in one.
    const READS_BODIES: bool = Self::SEARCHES;
    /// Whether its only operand may also be a method.
    const TAKES_METHOD: bool = false;
    /// Whether its rows have an [`ImplementerKind`](super::ImplementerKind) to filter by.
    const FILTERS_KINDS: bool = false;

    /// What comes back.
    type Answer: Answer;

    /// Its operands in their order, then its own options.
    fn parameters(&mut self) -> Vec<Parameter<'_>>;

    #[doc(hidden)]
    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError>;

    /// Settles what `answer` leaves open for want of packages. Whoever can load source passes
    /// `ask_again`, which answers a question with these import paths loaded too.
    fn follow_up<E>(
        &self,
        answer: Self::Answer,
        _ask_again: impl FnOnce(Self, Vec<String>) -> Result<Self::Answer, E>,
    ) -> Result<Self::Answer, E> {
        Ok(answer)
    }
}

/// A question, and how its answer should be narrowed and worded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query<Q> {
    /// What is asked.
    pub question: Q,
    /// Which rows of a listing to keep.
    pub filter: Filter,
    /// Where the asker is.
    pub viewpoint: Viewpoint,
}

impl<Q: Question> From<Q> for Query<Q> {
    fn from(question: Q) -> Query<Q> {
        Query { question, ..Query::default() }
    }
}

impl<Q: Question> Query<Q> {
    /// The question's parameters, then the filter's if it takes one.
    pub fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let mut parameters = self.question.parameters();
        parameters
            .extend(self.filter.parameters(Q::FILTERS_KINDS).into_iter().filter(|_| Q::SEARCHES));
        parameters
    }

    /// The type expressions among the operands, whose packages have to be loaded.
    pub fn type_operands(&self) -> Vec<String> {
        type_fields(&mut self.question.clone()).map(std::mem::take).collect()
    }
}

fn type_fields(question: &mut impl Question) -> impl Iterator<Item = &mut String> {
    question.parameters().into_iter().filter_map(|it| match it.field {
        Field::Type(expression) => Some(expression),
        Field::OptionalType(expression) => expression.as_mut(),
        _ => None,
    })
}

impl Snapshot {
    /// Answers a question, with no filter.
    pub fn ask<Q: Question>(&self, question: Q) -> Result<Q::Answer, QueryError> {
        self.answer(&question.into())
    }

    /// Answers a query.
    pub fn answer<Q: Question>(&self, query: &Query<Q>) -> Result<Q::Answer, QueryError> {
        self.answer_within(query, &Budget::default()).map_err(|error| self.with_suggestions(error))
    }

    /// Like [`Snapshot::answer`], but keeps to a budget, and suggests nothing for an unknown name.
    pub fn answer_within<Q: Question>(
        &self,
        query: &Query<Q>,
        budget: &Budget,
    ) -> Result<Q::Answer, QueryError> {
        let context = QueryContext::new(self, &query.viewpoint, &query.filter, budget);
        let reading =
            Reading { searches: Q::SEARCHES, takes_method: Q::TAKES_METHOD, prefers_folder: true };
        let mut question = query.question.clone();
        let context = context.about_operands(type_fields(&mut question), reading)?;
        let mut answer = question.answer(&context);
        if let (Ok(answer), Some(rows)) = (&mut answer, query.filter.limit) {
            answer.limit(rows);
        }
        // A search that ran out of budget has stopped early, so its rows must not be seen.
        budget.check()?;
        answer
    }

    fn with_context<T>(&self, work: impl FnOnce(&QueryContext<'_>) -> T) -> T {
        work(&QueryContext::new(
            self,
            &Viewpoint::default(),
            &Filter::default(),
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
        let (viewpoint, budget) = (Viewpoint::default(), Budget::default());
        let context = QueryContext::new(self, &viewpoint, &Filter::default(), &budget);
        let mut texts = Vec::from_iter(expressions.iter().copied().map(String::from));
        let context = context.about_operands(&mut texts, Reading::default())?;
        let alone = Snapshot::from(context.build.program().clone());
        let types = texts.iter().map(|text| match context.build.is_primary() {
            true => alone.resolve(text),
            false => alone.resolve(&context.operands.in_full(text)),
        });
        let types = types.collect::<Result<_, _>>()?;
        Ok((alone, types))
    }

    /// The full name of what `expression` denotes as an operand, in whichever build.
    pub fn full_name(&self, expression: &str) -> Result<String, QueryError> {
        let (viewpoint, budget) = (Viewpoint::default(), Budget::default());
        let context = QueryContext::new(self, &viewpoint, &Filter::default(), &budget);
        let reading = Reading { searches: true, takes_method: true, prefers_folder: true };
        let mut expression = expression.to_owned();
        let context = context.about_operands([&mut expression], reading)?;
        Ok(context.types.spell(context.resolve_generic(&expression)?))
    }

    /// Whether `ty` implements `interface`, in the first build that has both. As in every lookup,
    /// a short name does not prefer the working folder's package.
    pub fn implements(&self, ty: &str, interface: &str) -> Result<bool, QueryError> {
        let (viewpoint, budget) = (Viewpoint::default(), Budget::default());
        let context = QueryContext::new(self, &viewpoint, &Filter::default(), &budget);
        let mut texts = [ty, interface].map(String::from);
        let context = context.about_operands(&mut texts, Reading::default())?;
        let (ty, interface) = (context.resolve(&texts[0])?, context.resolve(&texts[1])?);
        let truth = context.types.satisfies(ty, interface);
        truth
            .map_err(|_| context.not_interface(ty, interface))?
            .map_err(|_| context.unknown(ty, interface))
    }

    /// Adds similar names to an error from [`Snapshot::resolve`]. This looks at every name of
    /// the program, which is why that method does not.
    pub fn with_suggestions(&self, mut error: QueryError) -> QueryError {
        if let QueryError::NoType { name, suggestions } = &mut error {
            *suggestions = self.widest().program().suggest(self.widest().types(), name);
        }
        error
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
