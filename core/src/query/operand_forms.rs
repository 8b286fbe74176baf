//! Rewrites each operand, whatever its form, as a type expression that the builds can resolve.

use super::QueryError;
use super::context::QueryContext;
use super::operands::Operands;
use crate::source::{split_method, split_position};
use crate::types::{Selection, TypeId, is_exported};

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
pub(super) struct Rewritten {
    pub(super) expression: String,
    pub(super) method: Option<String>,
    /// The number of the first build in which it means that.
    pub(super) earliest: usize,
}

impl<'a> QueryContext<'a> {
    /// Rewrites `texts`, and gives the context of the first build that has all that they name.
    pub(super) fn about_operands<'t>(
        &self,
        texts: impl IntoIterator<Item = &'t mut String>,
        rules: OperandRules,
    ) -> Result<Self, QueryError> {
        let (mut expressions, mut method, mut earliest) = (Vec::new(), None, 0);
        for text in texts {
            let rewritten = self.rewrite(text, rules)?;
            *text = rewritten.expression;
            expressions.push(text);
            method = method.or(rewritten.method.filter(|_| rules.takes_method));
            earliest = earliest.max(rewritten.earliest);
        }
        let mut operands = Operands::new(self.snapshot, &expressions)?;
        (operands.method, operands.earliest) = (method, earliest);
        self.about(operands, rules.searches)
    }

    /// An operand that stays wrong is left for the question to refuse.
    fn rewrite(&self, written: &str, rules: OperandRules) -> Result<Rewritten, QueryError> {
        if let Some(position) = split_position(written.trim().trim_start_matches('*')) {
            return self.at_position(written.trim(), position, rules.takes_method);
        }
        let mut expression = written.to_owned();
        if let Some(QueryError::NoType { .. } | QueryError::Invalid(_)) =
            self.expand(&mut expression, rules.prefers_folder)?
            && let Some((ty, method)) = split_method(&expression).filter(|_| rules.takes_method)
            && let Some(rewritten) = self.as_method_of(ty, method, rules)?
        {
            return Ok(rewritten);
        }
        Ok(Rewritten { expression, ..Rewritten::default() })
    }

    /// `None` if `written` was more likely meant as a package.
    fn as_method_of(
        &self,
        written: &str,
        method: &str,
        rules: OperandRules,
    ) -> Result<Option<Rewritten>, QueryError> {
        let is_package = || {
            let name = written.trim_start_matches('*');
            let mut packages = self.snapshot.builds().flat_map(|it| it.types().packages());
            packages.any(|(_, it)| it.name == name || it.path == name)
        };
        let mut expression = written.to_owned();
        if let Some(error) = self.expand(&mut expression, rules.prefers_folder)? {
            let name = written.rsplit(['.', '/', '*']).next().unwrap_or(written);
            let is_type = is_exported(name) || matches!(error, QueryError::Ambiguous(_));
            return if is_type && !is_package() { Err(error) } else { Ok(None) };
        }
        let first = self.about(Operands::new(self.snapshot, &[&expression])?, true)?;
        let has_it = |context: &Self| {
            let ty = context.resolve_generic(&expression);
            ty.is_ok_and(|ty| context.method_named(ty, method).is_some())
        };
        let having =
            [first.in_build(first.build)].into_iter().chain(first.later_builds()).find(has_it);
        match having.map(|context| context.build.number()) {
            Some(earliest) => {
                Ok(Some(Rewritten { expression, method: Some(method.into()), earliest }))
            }
            None if is_package() => Ok(None),
            None => Err(QueryError::Invalid(format!(
                "{} has no method {method}; `methods` lists those that it has",
                first.spell(first.resolve_generic(&expression)?)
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
