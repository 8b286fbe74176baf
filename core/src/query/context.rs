//! What answering any one question needs: names in, positions and doubts out.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::filter::CompiledFilter;
use super::operands::Operands;
use super::{Budget, Cause, Filter, Place, QueryError, Viewpoint};
use crate::source::{Diagnostic, NameError, Pattern};
use crate::types::{
    Doubt, Instantiation, Method, Name, OpenType, Position, Requirements, Type, TypeId, Types,
};
use crate::workspace::{Build, Snapshot};

/// The most that a listing's rows may spend on repeating the names of its operands.
const MAX_REPEATED_BYTES: usize = 64 << 20;

/// The state of one question while it is answered in one build.
pub struct QueryContext<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) build: &'a Build,
    /// Whether this is the first build that has the operands.
    pub(super) is_first: bool,
    pub(super) operands: Rc<Operands<'a>>,
    pub(super) types: &'a Types,
    pub(super) filter: CompiledFilter<'a>,
    pub(super) budget: &'a Budget,
    viewpoint: &'a Viewpoint,
    /// What kept rows out of the listing, with the number of its build.
    pub(super) doubts: Rc<RefCell<HashSet<(usize, Doubt)>>>,
    /// The members of the declarations that have been searched, by owner.
    places: RefCell<HashMap<TypeId, HashMap<Name, Declared>>>,
    /// The type to embed for each unexported method of an interface that has been explained.
    pub(super) embeddable: RefCell<HashMap<(TypeId, Method), Option<TypeId>>>,
}

/// The named type whose declaration spells out a member, and where.
type Declared = (TypeId, Position);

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
    /// The context of the primary build, for a question that names nothing.
    pub(super) fn new(
        snapshot: &'a Snapshot,
        viewpoint: &'a Viewpoint,
        filter: &Filter,
        budget: &'a Budget,
    ) -> Self {
        let (operands, doubts, places, embeddable) = Default::default();
        QueryContext {
            snapshot,
            build: snapshot.primary(),
            is_first: true,
            operands,
            types: snapshot.universe(),
            filter: CompiledFilter::new(filter, snapshot, viewpoint),
            budget,
            viewpoint,
            doubts,
            places,
            embeddable,
        }
    }

    /// The context of the first build that has all of `operands`.
    pub(super) fn about(&self, operands: Operands<'a>, searches: bool) -> Result<Self, QueryError> {
        let tested = if searches { None } else { operands.tested_build(self.snapshot) };
        let build = tested.map_or_else(|| operands.first_build(self.snapshot), Ok)?;
        Ok(QueryContext { is_first: true, operands: Rc::new(operands), ..self.in_build(build) })
    }

    /// The context of the primary build, with no filter and no operands.
    pub(super) fn unfiltered(&self) -> Self {
        QueryContext::new(self.snapshot, self.viewpoint, &Filter::default(), self.budget)
    }

    /// The same question in another build.
    pub(super) fn in_build(&self, build: &'a Build) -> Self {
        QueryContext {
            build,
            is_first: false,
            operands: self.operands.clone(),
            types: build.types(),
            filter: self.filter.in_build(build),
            doubts: self.doubts.clone(),
            places: RefCell::default(),
            embeddable: RefCell::default(),
            ..*self
        }
    }

    /// The same question, if it names nothing, in the primary build of another snapshot.
    pub(super) fn in_snapshot(&self, snapshot: &'a Snapshot) -> Self {
        QueryContext {
            filter: self.filter.in_snapshot(snapshot),
            ..QueryContext::new(snapshot, self.viewpoint, &Filter::default(), self.budget)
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
        let expression = match self.build.is_primary() {
            true => expression.into(),
            false => self.operands.in_full(expression),
        };
        self.build.program().resolve(self.types, &expression).map_err(|error| match error {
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
        self.spell_as(ty, self.types.with_own_params(ty), &[])
    }

    /// The full name of `instance`, which `bindings` made of `declared` or its pointer. It goes
    /// under the name of an alias.
    pub(super) fn spell_as(
        &self,
        declared: TypeId,
        instance: TypeId,
        bindings: &[(TypeId, TypeId)],
    ) -> String {
        let types = self.types;
        let Some(alias) = types.alias(declared) else { return types.spell(instance) };
        let is_pointer = |ty| types.strip_pointer(ty).1;
        let star =
            if is_pointer(instance) && !alias.target.is_some_and(is_pointer) { "*" } else { "" };
        let argument = |param| bindings.iter().find(|it| it.0 == param).map_or(param, |it| it.1);
        let arguments = Vec::from_iter(alias.params.iter().map(|it| types.spell(argument(it.ty))));
        match arguments.is_empty() {
            true => format!("{star}{}", types.display(declared)),
            false => format!("{star}{}[{}]", types.display(declared), arguments.join(", ")),
        }
    }

    /// `ty`, or what the alias stands for, with the parameters that still need arguments.
    pub(super) fn open(&self, ty: TypeId) -> OpenType {
        let types = self.types;
        let (ty, owner) = match types.alias(ty) {
            Some(alias) => (alias.target.unwrap_or(ty), Some(alias)),
            None if types.has_params(ty) => {
                match types.params_in(ty).first().map(|&it| types.get(it)) {
                    Some(Type::Param { owner, .. }) => (ty, types.decl(*owner)),
                    _ => (ty, None),
                }
            }
            None => return types.open(ty),
        };
        OpenType { ty, params: owner.iter().flat_map(|it| &it.params).map(|it| it.ty).collect() }
    }

    /// The instances with which `ty` or its pointer certainly implements `interface`.
    pub(super) fn implementation(&self, ty: TypeId, interface: TypeId) -> Option<Instantiation> {
        let (ty, interface) = (self.open(ty), self.open(interface));
        self.types.infer_implementation(&ty, &interface, |truth| self.certainly(truth))
    }

    pub(super) fn path(&self, path: &Path) -> PathBuf {
        let may_climb = !self.snapshot.is_by_patterns();
        self.viewpoint.show(self.snapshot.program().project(), path, may_climb)
    }

    /// The file of the source that the asker means by `path`.
    pub(super) fn source_path(&self, path: &Path) -> PathBuf {
        self.viewpoint.source_path(self.snapshot.program().project(), path)
    }

    /// The one way from a position to a path, a line and a column.
    pub(super) fn place(&self, position: Position) -> Option<Place> {
        let at = self.build.program().locate(position)?;
        Some(Place { path: self.path(at.path), line: at.line, column: at.column })
    }

    /// What matches the packages in a folder of the asker's.
    pub(super) fn folder_pattern(&self, folder: &str) -> Pattern {
        self.viewpoint.pattern(self.snapshot.program().project(), folder)
    }

    /// Where the named type behind `ty` or `*ty` is declared, or else can be edited.
    pub(super) fn declared_at(&self, ty: TypeId) -> Option<Place> {
        let decl = self.types.decl(self.types.strip_pointer(ty).0)?;
        match self.snapshot.editable(self.build, decl) {
            Some((build, editable)) => self.in_build(build).place(editable.position?),
            None => self.place(decl.position?),
        }
    }

    /// The named type that spells out the method or field `name`, which `owner` has without
    /// promotion, and where.
    pub(super) fn locate(&self, owner: TypeId, name: Name) -> Option<(TypeId, Place)> {
        let (declarer, position) = self.member(owner, name)?;
        let editable = self.snapshot.editable(self.build, self.types.decl(declarer)?);
        let edited = editable.and_then(|(build, decl)| {
            let context = self.in_build(build);
            context.place(context.member(decl.ty, name)?.1)
        });
        Some((declarer, edited.or_else(|| self.place(position))?))
    }

    pub(super) fn member(&self, owner: TypeId, name: Name) -> Option<Declared> {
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

    /// The error for a pair whose verdict is unknown.
    pub(super) fn unknown(&self, ty: TypeId, interface: TypeId) -> QueryError {
        let doubt = self.types.satisfies(ty, interface).ok().and_then(Result::err);
        let cause = doubt.map(|doubt| Box::new(self.cause_of(doubt)));
        let [ty, interface] = [ty, interface].map(|it| self.types.spell(it));
        QueryError::Unknown(Cause::Pair { ty, interface, cause })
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
}
