//! With which settings, and from which repository, was the source read?

use super::context::QueryContext;
use super::{Answer, QueryError, Question};
use crate::source::Environment;

/// With which settings, and from which repository, was the source read?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Env;

impl Question for Env {
    const NAME: &str = "env";
    const SUMMARY: &str = "Show the target, the tags and the repository that answers are about";
    const EXAMPLES: &[&str] = &["itab env --server 127.0.0.1:4822"];
    const SEARCHES: bool = false;
    type Answer = Environment;

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        Ok(context.build.program().project().environment().clone())
    }
}

impl Answer for Environment {
    fn verdict(&self) -> Option<bool> {
        Some(true)
    }
}
