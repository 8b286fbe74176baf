//! A program, the universe laid on it, and the way in for every question.

use std::sync::{Arc, OnceLock};

use super::context::QueryContext;
use super::index::Index;
use super::{Answer, Ask, QueryError, Question};
use crate::itab::Universe;
use crate::source::Program;
use crate::types::TypeId;

/// Answers questions about one [`Program`], from any number of threads.
#[derive(Debug)]
pub struct Analysis {
    program: Arc<Program>,
    universe: Universe,
    index: OnceLock<Index>,
}

impl From<Program> for Analysis {
    fn from(program: Program) -> Analysis {
        let universe = Universe::new(program.declarations().clone());
        Analysis::new(Arc::new(program), universe)
    }
}

impl Analysis {
    /// Pairs a program with a universe that lies on its declarations.
    pub fn new(program: Arc<Program>, universe: Universe) -> Analysis {
        Analysis { program, universe, index: OnceLock::new() }
    }

    /// The source.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// The types and the itab table.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The memory that questions have added to the program's.
    pub fn bytes(&self) -> usize {
        self.universe.bytes() + self.index.get().map_or(0, Index::bytes)
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.universe))
    }

    /// Answers a question.
    pub fn answer(&self, question: &Question) -> Result<Answer, QueryError> {
        self.answer_plainly(question).map_err(|error| self.with_suggestions(error))
    }

    /// Like [`Analysis::answer`], but suggests nothing for an unknown name.
    pub fn answer_plainly(&self, question: &Question) -> Result<Answer, QueryError> {
        let context = QueryContext::new(self, question.folder.as_deref(), &question.filter);
        Ok(match &question.ask {
            Ask::Check { ty, interface } => Answer::Check(context.check(ty, interface)?),
            Ask::Describe(ty) => Answer::Descriptor(context.describe(ty)?),
            Ask::Types { generic } => Answer::Types(context.all_types(*generic)),
            Ask::Implementers(interface) => Answer::Pairs(context.implementers(interface)?),
            Ask::Interfaces(ty) => Answer::Pairs(context.interfaces(ty)?),
            Ask::Near(interface) => Answer::Mismatches(context.near(interface)?),
            Ask::Lost { wrapper, inner } => Answer::Mismatches(context.lost(wrapper, inner)?),
            Ask::Methods(ty) => Answer::Methods(context.methods(ty)?),
            Ask::Matrix => Answer::Pairs(context.matrix()),
            Ask::Diff(baseline) => Answer::Changes(context.diff(baseline)?),
        })
    }

    fn plain_context(&self) -> QueryContext<'_> {
        QueryContext::new(self, None, &Default::default())
    }

    /// The program's diagnostics as people should see them: notes first, paths relative, and
    /// only so many. The problems among them are also the first causes of a listing.
    pub fn warnings(&self) -> Vec<String> {
        [false, true].map(|incomplete| self.plain_context().diagnostics(incomplete)).concat()
    }

    /// The type that `expression` denotes. A generic type must have its arguments.
    pub fn resolve(&self, expression: &str) -> Result<TypeId, QueryError> {
        self.plain_context().resolve(expression)
    }

    /// Adds similar names to an error from [`Analysis::resolve`]. This looks at every name of
    /// the program, which is why that method does not.
    pub fn with_suggestions(&self, mut error: QueryError) -> QueryError {
        if let QueryError::NoType { name, suggestions } = &mut error {
            *suggestions = self.program.suggest(&self.universe, name);
        }
        error
    }

    /// The error for asking whether `ty` implements `interface`, which is none.
    pub fn not_interface(&self, ty: TypeId, interface: TypeId) -> QueryError {
        let swapped = matches!(self.universe.as_interface(ty), Ok(Some(_)));
        QueryError::NotInterface { name: self.universe.spell(interface), swapped }
    }

    /// The error for a pair whose verdict is unknown, with the cause.
    pub fn unknown(&self, ty: TypeId, interface: TypeId) -> QueryError {
        let cause = self.plain_context().cause_of_unknown(ty, interface).unwrap_or_default();
        let (ty, interface) = (self.universe.display(ty), self.universe.display(interface));
        QueryError::Unknown(format!("cannot tell whether {ty} implements {interface}: {cause}"))
    }

    /// Fills the table with every implementing pair.
    pub fn preload(&self) {
        let _ = self.universe.preload(self.plain_context().implementing_pairs());
    }
}
