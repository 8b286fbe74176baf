//! What every question declares, and how one is asked.

use std::fmt::Debug;
use std::rc::Rc;

use super::context::{QueryContext, ResolvedNames};
use super::filter::CompiledFilter;
use super::operand_forms::OperandRules;
use super::{Answer, Budget, Field, Filter, Parameter, QueryError, Viewpoint};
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
    /// Whether it counts the whole standard library, so that a load of some packages should add that.
    const COUNTS_STD: bool = false;
    /// Whether its only operand may also be a method.
    const TAKES_METHOD: bool = false;
    /// Whether its rows have an [`ImplementerKind`](super::ImplementerKind) to filter by.
    const FILTERS_KINDS: bool = false;

    /// What comes back.
    type Answer: Answer;

    /// Its operands in their order, then its own options.
    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        Vec::new()
    }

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
        self.answer_knowing(query, budget, Rc::default())
    }

    /// Like [`Snapshot::answer_within`] for each of `queries`, with no limit. A name that several
    /// of them have is resolved once.
    pub fn answer_each<Q: Question>(
        &self,
        queries: impl Iterator<Item = Query<Q>>,
    ) -> impl Iterator<Item = Result<Q::Answer, QueryError>> {
        let (budget, resolved) = (Budget::default(), Rc::<ResolvedNames>::default());
        queries.map(move |query| self.answer_knowing(&query, &budget, resolved.clone()))
    }

    fn answer_knowing<Q: Question>(
        &self,
        query: &Query<Q>,
        budget: &Budget,
        resolved: Rc<ResolvedNames>,
    ) -> Result<Q::Answer, QueryError> {
        let filter = CompiledFilter::new(&query.filter, self.program().project(), &query.viewpoint);
        let context = QueryContext::new(self, &query.viewpoint, filter.into(), budget);
        let context = QueryContext { resolved, ..context };
        let rules = OperandRules {
            searches: Q::SEARCHES,
            takes_method: Q::TAKES_METHOD,
            prefers_folder: true,
        };
        let mut question = query.question.clone();
        let context = context.about_operands(type_fields(&mut question), rules)?;
        let mut answer = question.answer(&context);
        if let (Ok(answer), Some(rows)) = (&mut answer, query.filter.limit) {
            answer.limit(rows);
        }
        // A search that ran out of budget has stopped early, so its rows must not be seen.
        budget.check()?;
        answer
    }

    /// Adds similar names to an error from [`Snapshot::resolve`]. This looks at every name of
    /// the program, which is why that method does not.
    pub fn with_suggestions(&self, mut error: QueryError) -> QueryError {
        if let QueryError::NoType { name, suggestions } = &mut error {
            *suggestions = self.widest().program().suggest(self.widest().types(), name);
        }
        error
    }
}
