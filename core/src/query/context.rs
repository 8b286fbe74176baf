//! What answering any one question needs: names in, positions and doubts out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::filter::{CompiledFilter, DeclSite};
use super::{Budget, Cause, Filter, Listing, Note, Place, QueryError, Viewpoint};
use crate::source::{Diagnostic, NameError};
use crate::types::{
    Doubt, Instantiation, Method, Name, Position, Requirements, Truth, Type, TypeId, Types,
};
use crate::workspace::Build;

/// An answer names at most this many problems of one kind.
const MAX_CAUSES: usize = 100;

/// The most that a listing's rows may spend on repeating the names of its operands.
const MAX_REPEATED_BYTES: usize = 64 << 20;

/// The state of one question while it is answered.
pub struct QueryContext<'a> {
    pub(super) build: &'a Build,
    pub(super) types: &'a Types,
    pub(super) filter: CompiledFilter<'a>,
    pub(super) budget: &'a Budget,
    viewpoint: &'a Viewpoint,
    /// What kept rows out of the listing.
    doubts: RefCell<HashSet<Doubt>>,
    /// The members of the declarations that have been searched, by owner.
    places: RefCell<HashMap<TypeId, HashMap<Name, Declared>>>,
    /// The type to embed for each unexported method of an interface that has been explained.
    pub(super) embeddable: RefCell<HashMap<(TypeId, Method), Option<TypeId>>>,
}

/// The named type whose declaration spells out a member, and where.
type Declared = (TypeId, Position);

/// The first few of `problems` as causes, and how many more there are.
pub(super) fn abridge<T>(
    mut problems: impl Iterator<Item = T>,
    cause: impl Fn(T) -> Cause,
) -> Vec<Cause> {
    let mut shown: Vec<Cause> = problems.by_ref().take(MAX_CAUSES).map(cause).collect();
    shown.extend(Some(problems.count()).filter(|&more| more > 0).map(Cause::More));
    shown
}

/// Counts what is written to it.
struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> QueryContext<'a> {
    pub(super) fn new(
        build: &'a Build,
        viewpoint: &'a Viewpoint,
        filter: &Filter,
        budget: &'a Budget,
    ) -> Self {
        let filter = CompiledFilter::new(filter, build.program(), viewpoint);
        let (doubts, places, embeddable) = Default::default();
        QueryContext {
            build,
            types: build.universe(),
            filter,
            budget,
            viewpoint,
            doubts,
            places,
            embeddable,
        }
    }

    /// The type that `expression` denotes, which may be a generic one or a pointer to one.
    pub(super) fn resolve_generic(&self, expression: &str) -> Result<TypeId, QueryError> {
        self.look_up(expression).or_else(|error| {
            let elem =
                expression.trim_start().strip_prefix('*').and_then(|it| self.look_up(it).ok());
            let generic = elem.filter(|&elem| self.types.is_generic(elem));
            generic
                .and_then(|it| self.types.pointer(self.types.with_own_params(it)).ok())
                .ok_or(error)
        })
    }

    fn look_up(&self, expression: &str) -> Result<TypeId, QueryError> {
        self.build.program().resolve(self.types, expression).map_err(|error| match error {
            NameError::Invalid(message) => QueryError::Invalid(message),
            NameError::Ambiguous { .. } => QueryError::Ambiguous(error),
            NameError::Unknown { name } => QueryError::NoType { name, suggestions: Vec::new() },
            NameError::Unreadable { name, cause } => {
                QueryError::Unknown(Cause::Name { name, cause: self.diagnostic(&cause).into() })
            }
        })
    }

    pub(super) fn resolve(&self, expression: &str) -> Result<TypeId, QueryError> {
        let ty = self.look_up(expression)?;
        match self.types.is_generic(ty) {
            true => Err(QueryError::Generic(self.spell(ty))),
            false => Ok(ty),
        }
    }

    /// Resolves the only argument of a question that is about an interface.
    pub(super) fn resolve_interface(&self, expression: &str) -> Result<TypeId, QueryError> {
        let interface = self.look_up(expression)?;
        match self.types.as_interface(interface) {
            Ok(Some(_)) => Ok(interface),
            Ok(None) => Err(QueryError::Invalid(format!(
                "{} is not an interface; `interfaces` lists those that it implements",
                self.spell(interface)
            ))),
            Err(doubt) => Err(QueryError::Unknown(self.cause_of(doubt))),
        }
    }

    /// The error for asking whether `ty` implements `interface`, which is none.
    pub(super) fn not_interface(&self, ty: TypeId, interface: TypeId) -> QueryError {
        let swapped = matches!(self.types.as_interface(ty), Ok(Some(_)));
        QueryError::NotInterface { name: self.types.spell(interface), swapped }
    }

    /// The full name of a type, with the parameters of a generic one.
    pub(super) fn spell(&self, ty: TypeId) -> String {
        self.types.spell(self.types.with_own_params(ty))
    }

    /// The instances with which `ty` or its pointer certainly implements `interface`.
    pub(super) fn implementation(&self, ty: TypeId, interface: TypeId) -> Option<Instantiation> {
        let (ty, interface) = (self.types.open(ty), self.types.open(interface));
        self.types.infer_implementation(&ty, &interface, |truth| self.certainly(truth))
    }

    fn path(&self, path: &Path) -> PathBuf {
        self.viewpoint.show(self.build.program().project(), path)
    }

    /// The one way from a position to a path, a line and a column.
    pub(super) fn place(&self, position: Position) -> Option<Place> {
        let at = self.build.program().locate(position)?;
        Some(Place { path: self.path(at.path), line: at.line, column: at.column })
    }

    /// Where the named type behind `ty` or `*ty` is declared.
    pub(super) fn declared_at(&self, ty: TypeId) -> Option<Place> {
        self.place(self.types.decl(self.types.strip_pointer(ty).0)?.position?)
    }

    /// Where the method or field `name` is declared, which `owner` has without promotion.
    pub(super) fn locate(&self, owner: TypeId, name: Name) -> Option<Declared> {
        let decl = self.types.decl(owner)?;
        if let Ok(index) = decl.methods.binary_search_by_key(&name, |it| it.method.name) {
            return Some((decl.ty, decl.methods[index].position?));
        }
        let mut places = self.places.borrow_mut();
        places
            .entry(decl.ty)
            .or_insert_with(|| self.types.locate_members(owner))
            .get(&name)
            .copied()
    }

    pub(super) fn diagnostic(&self, diagnostic: &Diagnostic) -> Cause {
        let path = diagnostic.path.as_deref().map(|path| self.path(path));
        Cause::Source(Diagnostic { path, ..diagnostic.clone() }.into())
    }

    pub(super) fn cause_of(&self, doubt: Doubt) -> Cause {
        let message = match doubt {
            Doubt::Unreadable(cause) => {
                return self.diagnostic(&self.build.program().cause(cause));
            }
            Doubt::C(ty) if let Type::C { package, .. } = self.types.get(ty) => {
                let path = &self.types.package(*package).path;
                format!("{} in {path}", self.types.describe_doubt(doubt))
            }
            _ => self.types.describe_doubt(doubt),
        };
        Cause::Source(Diagnostic::problem(message).into())
    }

    pub(super) fn cause_of_unknown(&self, ty: TypeId, interface: TypeId) -> Option<Cause> {
        Some(self.cause_of(self.types.satisfies(ty, interface).ok()?.err()?))
    }

    /// Whether `truth` certainly holds. A doubt makes the listing incomplete.
    pub(super) fn certainly(&self, truth: Truth) -> bool {
        truth.unwrap_or_else(|doubt| {
            self.doubts.borrow_mut().insert(doubt);
            false
        })
    }

    /// Whether `ty` certainly implements an interface. Listings never go through the table.
    pub(super) fn implements(&self, ty: TypeId, wanted: &Requirements) -> bool {
        self.certainly(self.types.match_methods(ty, wanted, |_, _| {}))
    }

    /// `ty` if it implements the interface, else its pointer if that does.
    pub(super) fn implementing_form(&self, ty: TypeId, wanted: &Requirements) -> Option<TypeId> {
        if self.implements(ty, wanted) {
            return Some(ty);
        }
        // Every pointer is comparable, which says nothing about `ty`.
        if wanted.method_count() == 0 {
            return None;
        }
        self.types.pointer(ty).ok().filter(|&pointer| self.implements(pointer, wanted))
    }

    /// The program's diagnostics that make listings incomplete, or else the others.
    pub(super) fn diagnostics(&self, incomplete: bool) -> Vec<Cause> {
        let all = self.build.program().diagnostics().iter();
        let chosen = all.filter(|diagnostic| diagnostic.incomplete == incomplete);
        abridge(chosen, |it| self.diagnostic(it))
    }

    /// The steps of a long search, which end early if the answer is given up.
    pub(super) fn within_budget<I: IntoIterator>(&self, steps: I) -> impl Iterator<Item = I::Item> {
        steps.into_iter().take_while(|_| self.budget.check().is_ok())
    }

    /// Counts a row against the budget.
    pub(super) fn spend_on(&self, row: &impl Serialize) -> Result<(), QueryError> {
        Ok(self.budget.spend(|| {
            let mut count = ByteCount(0);
            serde_json::to_writer(&mut count, row).map_or(0, |()| count.0)
        })?)
    }

    /// Collects rows within the budget. Each spells `operands`, which a short expression can make
    /// very long.
    pub(super) fn rows_about<T: Serialize>(
        &self,
        operands: &[TypeId],
        mut rows: impl Iterator<Item = T>,
    ) -> Result<Vec<T>, QueryError> {
        let bytes: usize = operands.iter().map(|&ty| self.spell(ty).len()).sum();
        let allowed = rows.by_ref().take(MAX_REPEATED_BYTES / bytes.max(1));
        let collected =
            allowed.map(|row| self.spend_on(&row).map(|()| row)).collect::<Result<_, _>>()?;
        match rows.next() {
            None => Ok(collected),
            Some(_) => Err(QueryError::Invalid(format!(
                "the rows would repeat a name of {bytes} bytes for more than {} MiB; \
                 declare a type for it",
                MAX_REPEATED_BYTES >> 20
            ))),
        }
    }

    /// A listing that searched the whole program, and so misses whatever could not be read.
    pub(super) fn listing<R>(&self, items: R) -> Listing<R> {
        let mut causes = self.diagnostics(true);
        let mut doubts = self.doubts.take();
        doubts.extend(&self.build.index().doubts);
        doubts.retain(|doubt| causes.is_empty() || !matches!(doubt, Doubt::Unreadable(_)));
        let others = doubts.into_iter().map(|doubt| self.cause_of(doubt));
        let sorted: BTreeMap<String, Cause> = others.map(|it| (it.to_string(), it)).collect();
        causes.extend(abridge(sorted.into_values(), |cause| cause));

        let notes = self
            .filter
            .idle_patterns(DeclSite::all(self.build.program(), self.types))
            .map(Note::IdlePattern);
        Listing { items, incomplete: !causes.is_empty(), causes, notes: notes.collect() }
    }
}
