//! What answering any one question needs: names in, positions and doubts out.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::filter::CompiledFilter;
use super::{Analysis, Filter, Listing, QueryError};
use crate::source::{NameError, seen_from};
use crate::types::{
    Cause, Doubt, Instantiation, Name, Position, Requirements, Truth, Type, TypeId, Types,
};

/// An answer names at most this many problems of one kind.
const MAX_CAUSES: usize = 100;

/// The most that a listing's rows may spend on repeating the names of its operands.
const MAX_REPEATED_BYTES: usize = 64 << 20;

/// The state of one question while it is answered.
pub(super) struct QueryContext<'a> {
    pub(super) analysis: &'a Analysis,
    pub(super) types: &'a Types,
    pub(super) filter: CompiledFilter,
    folder: &'a Path,
    /// What kept rows out of the listing.
    doubts: RefCell<HashSet<Doubt>>,
    /// The members of the declarations that have been searched, by owner.
    places: RefCell<HashMap<TypeId, HashMap<Name, Place>>>,
}

/// The named type whose declaration spells out a member, and where.
type Place = (TypeId, Position);

/// The first few of `problems` in words, and how many more there are.
fn abridge<T>(mut problems: impl Iterator<Item = T>, word: impl Fn(T) -> String) -> Vec<String> {
    let mut shown: Vec<String> = problems.by_ref().take(MAX_CAUSES).map(word).collect();
    shown.extend(Some(problems.count()).filter(|&n| n > 0).map(|n| format!("{n} more problems")));
    shown
}

impl<'a> QueryContext<'a> {
    pub(super) fn new(analysis: &'a Analysis, folder: Option<&'a Path>, filter: &Filter) -> Self {
        let folder = folder.unwrap_or(analysis.program().project().dir());
        let filter = CompiledFilter::new(filter, analysis.program().project(), folder);
        let (doubts, places) = Default::default();
        QueryContext { analysis, types: analysis.universe(), filter, folder, doubts, places }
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
        self.analysis.program().resolve(self.types, expression).map_err(|error| match error {
            NameError::Invalid(message) => QueryError::Invalid(message),
            NameError::Ambiguous { .. } => QueryError::Ambiguous(error.to_string()),
            NameError::Unknown { name } => QueryError::NoType { name, suggestions: Vec::new() },
            NameError::Unreadable { name, cause } => {
                QueryError::Unknown(format!("{name} cannot be known: {}", self.cause_text(&cause)))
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
            Err(doubt) => Err(QueryError::Unknown(self.doubt_text(doubt))),
        }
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

    pub(super) fn position(&self, position: Position) -> String {
        let path = seen_from(self.folder, &self.types.file(position.file).path);
        format!("{}:{}:{}", path.display(), position.line, position.column)
    }

    /// Where the named type behind `ty` or `*ty` is declared.
    pub(super) fn declared_at(&self, ty: TypeId) -> Option<String> {
        Some(self.position(self.types.decl(self.types.strip_pointer(ty).0)?.position?))
    }

    /// Where the method or field `name` is declared, which `owner` has without promotion.
    pub(super) fn locate(&self, owner: TypeId, name: Name) -> Option<Place> {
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

    fn cause_text(&self, cause: &Cause) -> String {
        match cause.position {
            Some(position) => format!("{}: {}", self.position(position), cause.message),
            // The message about a file that was never read starts with that file's path.
            None => {
                let folder = format!("{}/", self.folder.display());
                let is_inside = self.folder.file_name().is_some();
                let relative = cause.message.strip_prefix(&folder).filter(|_| is_inside);
                relative.unwrap_or(&cause.message).to_owned()
            }
        }
    }

    pub(super) fn doubt_text(&self, doubt: Doubt) -> String {
        match doubt {
            Doubt::Unreadable(cause) => self.cause_text(self.types.cause(cause)),
            Doubt::C(ty) if let Type::C { package, .. } = self.types.get(ty) => {
                let path = &self.types.package(*package).path;
                format!("{} in {path}", self.types.describe_doubt(doubt))
            }
            _ => self.types.describe_doubt(doubt),
        }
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
    pub(super) fn diagnostics(&self, incomplete: bool) -> Vec<String> {
        let all = self.analysis.program().diagnostics().iter();
        let chosen = all.filter(|diagnostic| diagnostic.incomplete == incomplete);
        abridge(chosen, |it| it.clone().relative_to(self.folder).to_string())
    }

    /// Collects rows that each spell `operands`, which a short expression can make very long.
    pub(super) fn rows_about<T>(
        &self,
        operands: &[TypeId],
        mut rows: impl Iterator<Item = T>,
    ) -> Result<Vec<T>, QueryError> {
        let bytes: usize = operands.iter().map(|&ty| self.spell(ty).len()).sum();
        let collected = rows.by_ref().take(MAX_REPEATED_BYTES / bytes.max(1)).collect();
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
    pub(super) fn listing<T>(&self, items: Vec<T>) -> Listing<T> {
        let mut causes = self.diagnostics(true);
        let mut doubts = self.doubts.take();
        doubts.extend(&self.analysis.index().doubts);
        doubts.retain(|doubt| causes.is_empty() || !matches!(doubt, Doubt::Unreadable(_)));
        let others: BTreeSet<String> = doubts.into_iter().map(|it| self.doubt_text(it)).collect();
        causes.extend(abridge(others.into_iter(), String::from));

        let idle = self.filter.idle_patterns(self.types);
        let notes =
            idle.map(|pattern| format!("no loaded type is in a package that matches {pattern}"));
        Listing { items, incomplete: !causes.is_empty(), causes, notes: notes.collect() }
    }
}
