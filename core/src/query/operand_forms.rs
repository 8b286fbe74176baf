//! Rewrites each operand, whatever its form, as a type expression that the builds can resolve.

use super::QueryError;
use super::context::QueryContext;
use crate::source::{split_method, split_position};
use crate::types::{Selection, TypeId, is_exported};
use crate::workspace::Build;

/// How a question reads its operands.
#[derive(Clone, Copy, Default)]
pub(super) struct OperandRules {
    pub(super) searches: bool,
    pub(super) takes_method: bool,
    /// Whether a short name prefers the package of the asker's folder.
    pub(super) prefers_folder: bool,
}

/// What an operand stands for.
#[derive(Default)]
pub(super) struct Rewritten<'a> {
    pub(super) expression: String,
    pub(super) method: Option<String>,
    /// The number of the first build in which it means that.
    pub(super) earliest: usize,
    /// A build that has read its file or its folder, if it names one.
    pub(super) home: Option<&'a Build>,
}

impl From<&str> for Rewritten<'_> {
    fn from(expression: &str) -> Self {
        Rewritten { expression: expression.into(), ..Rewritten::default() }
    }
}

impl<'a> QueryContext<'a> {
    /// Rewrites `texts`, and gives the context of the first build that has all that they name.
    pub(super) fn about_operands<'t>(
        &self,
        texts: impl IntoIterator<Item = &'t mut String>,
        rules: OperandRules,
    ) -> Result<Self, QueryError> {
        let mut all = Vec::new();
        for text in texts {
            let rewritten = self.rewrite(text, rules)?;
            text.clone_from(&rewritten.expression);
            all.push(rewritten);
        }
        let mut operands = self.operands_of(&all)?;
        operands.earliest = all.iter().map(|it| it.earliest).max().unwrap_or(0);
        operands.method = all.into_iter().find_map(|it| it.method).filter(|_| rules.takes_method);
        self.about(operands, rules.searches)
    }

    /// An operand that stays wrong is left for the question to refuse.
    fn rewrite(&self, written: &str, rules: OperandRules) -> Result<Rewritten<'a>, QueryError> {
        if let Some(position) = split_position(written.trim().trim_start_matches('*')) {
            return self.at_position(written.trim(), position, rules.takes_method);
        }
        let mut operand = Rewritten::from(written);
        if let Some(QueryError::NoType { .. } | QueryError::Invalid(_)) =
            self.expand(&mut operand, rules.prefers_folder)?
            && let Some((ty, method)) =
                split_method(&operand.expression).filter(|_| rules.takes_method)
            && let Some(rewritten) =
                self.as_method_of(Rewritten { home: operand.home, ..ty.into() }, method, rules)?
        {
            return Ok(rewritten);
        }
        Ok(operand)
    }

    /// `None` if `operand` was more likely meant as a package.
    fn as_method_of(
        &self,
        mut operand: Rewritten<'a>,
        method: &str,
        rules: OperandRules,
    ) -> Result<Option<Rewritten<'a>>, QueryError> {
        let written = operand.expression.clone();
        let is_package = || {
            let name = written.trim_start_matches('*');
            let mut packages = self.snapshot.builds().flat_map(|it| it.types().packages());
            packages.any(|(_, it)| it.name == name || it.path == name)
        };
        if let Some(error) = self.expand(&mut operand, rules.prefers_folder)? {
            let name = written.rsplit(['.', '/', '*']).next().unwrap_or(&written);
            let is_type = is_exported(name) || matches!(error, QueryError::Ambiguous(_));
            return if is_type && !is_package() { Err(error) } else { Ok(None) };
        }
        let first = self.about(self.operands_of(std::slice::from_ref(&operand))?, true)?;
        let has_it = |context: &Self| {
            let ty = context.resolve_generic(&operand.expression);
            ty.is_ok_and(|ty| context.method_named(ty, method).is_some())
        };
        let having =
            [first.in_build(first.build)].into_iter().chain(first.later_builds()).find(has_it);
        match having.map(|context| context.build.number()) {
            Some(earliest) => {
                Ok(Some(Rewritten { method: Some(method.into()), earliest, ..operand }))
            }
            None if is_package() => Ok(None),
            None => Err(QueryError::Invalid(format!(
                "{} has no method {method}; `methods` lists those that it has",
                first.spell(first.resolve_generic(&operand.expression)?)
            ))),
        }
    }

    /// The method of `ty`, or of its pointer, that is written `text`.
    pub(super) fn method_named(&self, ty: TypeId, text: &str) -> Option<&'a Selection> {
        self.selections(ty).iter().find(|it| self.types.name_text(it.method.name) == text)
    }

    /// The method of the operand `ty` that the question is about, if it is about one.
    pub(super) fn asked_method(&self, ty: TypeId) -> Option<&'a Selection> {
        self.method_named(ty, self.operands.method.as_ref()?)
    }
}
