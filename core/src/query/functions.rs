//! Which declared functions and methods fit a function type?

use std::sync::Arc;

use foldhash::HashSet;

use super::context::QueryContext;
use super::filter::DeclSite;
use super::labels::LabelledRows;
use super::merge::Found;
use super::{ImplementerKind, Listing, Pair, Place, QueryError};
use crate::source::{Function, GoFile};
use crate::types::{Origin, Receiver, Signature, Type, TypeId, Unifier};

/// What tells one row from another, and orders them.
type RowKey = (Origin, Arc<str>, Option<Place>);

impl<'a> QueryContext<'a> {
    /// The underlying type of `ty` and its shape, if that is a function type.
    pub(super) fn as_function(&self, ty: TypeId) -> Option<(TypeId, &'a Signature)> {
        let underlying = self.types.underlying(self.open(ty).ty).ok()?;
        match self.types.get(underlying) {
            Type::Func(signature) => Some((underlying, signature)),
            _ => None,
        }
    }

    /// A later build adds only the user's own files, and only those that the primary one lacks.
    pub(super) fn fitting_functions(
        &self,
        written: &str,
    ) -> Result<Listing<Vec<Pair>>, QueryError> {
        let (mut rows, mut seen) = (LabelledRows::new(), HashSet::default());
        let is_primary = self.build.is_primary();
        self.add_functions(self.resolve_generic(written)?, &mut rows, |file| {
            seen.extend(is_primary.then_some(file.path));
            true
        })?;
        for build in self.within_budget(self.snapshot.builds().skip(self.build.number() + 1)) {
            let context = self.in_build(build);
            if self.operands.mean_the_same_in(build)
                && let Ok(ty) = context.resolve_generic(written)
            {
                context.add_functions(ty, &mut rows, |file| {
                    (file.origin == Origin::Own || self.snapshot.is_by_patterns())
                        && build.program().sources().get(file.package).is_some()
                        && !seen.contains(file.path)
                })?;
            }
        }
        let rows = rows.sorted().map(|(row, builds)| Pair { builds, ..row });
        Ok(self.listing(rows.collect()))
    }

    fn add_functions(
        &self,
        ty: TypeId,
        rows: &mut LabelledRows<'a, RowKey, (RowKey, Pair)>,
        mut is_read: impl FnMut(&GoFile<'a>) -> bool,
    ) -> Result<(), QueryError> {
        let Some((wanted, shape)) = self.as_function(ty) else { return Ok(()) };
        let bodies = self.build.program().bodies(self.types);
        let bodies = bodies.map_err(|error| QueryError::Invalid(error.to_string()))?;
        let files = self.within_budget(bodies.files()).filter(|file| {
            is_read(file) && self.filter.keeps_site(DeclSite::of_file(self.types, *file))
        });
        let (name, params): (Arc<str>, _) = (self.spell(ty).into(), self.open(ty).params);
        let functions = bodies.functions(files, shape).into_iter();
        let fitting = functions.filter(|(_, it)| self.fits_signature(it, wanted, &params));
        let found = fitting.map(|(file, function)| Found {
            listed: ty,
            weight: file.origin,
            row: Pair { interface: name.clone(), ..self.function_row(&file, &function) }.into(),
        });
        let label = self.label(&[]);
        for Found { weight: origin, row, .. } in self.rows_about(&[ty], found)? {
            let key = (origin, row.ty.clone(), row.position.clone());
            rows.add(key.clone(), label, || (key, *row));
        }
        Ok(())
    }

    /// Whether some instance of `function` has the signature `wanted`, whose `params` are free.
    fn fits_signature(&self, function: &Function<'_>, wanted: TypeId, params: &[TypeId]) -> bool {
        let types = self.types;
        if function.params.is_empty() && params.is_empty() {
            return self.certainly(types.identical(function.signature, wanted));
        }
        let free = params.iter().map(|&it| (it, types.constraint(it).unwrap_or(TypeId::ANY)));
        let mut all = function.params.iter().copied().chain(free);
        let mut unifier = Unifier::new(types, all.clone().map(|it| it.0));
        unifier.attempt(function.signature, wanted)
            && all.all(|(param, constraint)| {
                let Some(argument) = unifier.value(param) else { return true };
                // A parameter that is still free can take an argument that suits both.
                params.contains(&argument)
                    || function.params.iter().any(|it| it.0 == argument)
                    || unifier.apply(constraint).is_some_and(|it| self.satisfies(argument, it))
            })
    }

    fn function_row(&self, file: &GoFile<'_>, function: &Function<'_>) -> Pair {
        let &Function { name, line, column, receiver, .. } = function;
        let (owner, kind) = match receiver {
            None => (self.types.package(file.package).path.clone(), ImplementerKind::Function),
            Some((ty, Receiver::Value)) => (self.spell(ty), ImplementerKind::Method),
            Some((ty, Receiver::Pointer)) => {
                (format!("(*{})", self.spell(ty)), ImplementerKind::Method)
            }
        };
        Pair {
            ty: format!("{owner}.{name}").into(),
            position: Some(Place { path: self.path(file.path), line, column }),
            kind: Some(kind),
            ..Pair::default()
        }
    }
}
