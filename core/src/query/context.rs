//! The state of one question in one build, and the budget that it keeps to.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::filter::{CompiledFilter, DeclSite, FilterMatch};
use super::json_length::json_length;
use super::operands::Operands;
use super::{Budget, QueryError, Viewpoint};
use crate::types::{
    Doubt, FileId, Instantiation, Method, Name, OpenType, Position, Selection, Type, TypeId, Types,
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
    pub(super) filter: Rc<CompiledFilter>,
    pub(super) budget: &'a Budget,
    pub(super) viewpoint: &'a Viewpoint,
    /// What kept rows out of the listing, with the number of its build.
    pub(super) doubts: Rc<RefCell<HashSet<(usize, Doubt)>>>,
    /// The operands that the primary build has resolved, since reading their forms does that first.
    pub(super) resolved: Rc<ResolvedNames>,
    /// The files that places are in, as the asker sees them.
    pub(super) paths: RefCell<HashMap<FileId, PathBuf>>,
    /// The members of the declarations that have been searched, by owner.
    pub(super) members: RefCell<HashMap<TypeId, HashMap<Name, Declared>>>,
    /// The type to embed for each unexported method of an interface that has been explained.
    pub(super) embeddable: RefCell<HashMap<(TypeId, Method), Option<TypeId>>>,
}

pub(super) type ResolvedNames = RefCell<HashMap<String, TypeId>>;

/// The named type whose declaration spells out a member, and where.
pub(super) type Declared = (TypeId, Position);

impl<'a> QueryContext<'a> {
    /// The context of the primary build, for a question that names nothing.
    pub(super) fn new(
        snapshot: &'a Snapshot,
        viewpoint: &'a Viewpoint,
        filter: Rc<CompiledFilter>,
        budget: &'a Budget,
    ) -> Self {
        let (operands, doubts, resolved, paths, members, embeddable) = Default::default();
        QueryContext {
            snapshot,
            build: snapshot.primary(),
            is_first: true,
            operands,
            types: snapshot.universe(),
            filter,
            budget,
            viewpoint,
            doubts,
            resolved,
            paths,
            members,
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
        QueryContext::new(self.snapshot, self.viewpoint, Rc::default(), self.budget)
    }

    /// The same question in another build.
    pub(super) fn in_build(&self, build: &'a Build) -> Self {
        QueryContext {
            build,
            is_first: false,
            operands: self.operands.clone(),
            types: build.types(),
            filter: self.filter.clone(),
            doubts: self.doubts.clone(),
            resolved: self.resolved.clone(),
            paths: RefCell::default(),
            members: RefCell::default(),
            embeddable: RefCell::default(),
            ..*self
        }
    }

    /// The same question, if it names nothing, in the primary build of another snapshot.
    pub(super) fn in_snapshot(&self, snapshot: &'a Snapshot) -> Self {
        QueryContext::new(snapshot, self.viewpoint, self.filter.clone(), self.budget)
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

    /// The methods of a named type or an alias, and of its pointer.
    pub(super) fn selections(&self, ty: TypeId) -> &'a [Selection] {
        self.types.method_set(self.open(ty).ty).on_either()
    }

    /// The instances with which `ty` or its pointer certainly implements `interface`.
    pub(super) fn implementation(&self, ty: TypeId, interface: TypeId) -> Option<Instantiation> {
        let (ty, interface) = (self.open(ty), self.open(interface));
        self.types.infer_implementation(&ty, &interface, |truth| self.certainly(truth))
    }

    /// What the filter makes of the declaration behind `ty` or `*ty`.
    pub(super) fn match_type(&self, ty: TypeId) -> FilterMatch {
        if !self.filter.narrows_sites() {
            return FilterMatch::KEPT;
        }
        let decl = self.types.decl(self.types.strip_pointer(ty).0);
        let site = decl.map(|decl| DeclSite::of(self.snapshot, self.build, decl));
        self.filter.match_site(site.unwrap_or(DeclSite::LANGUAGE))
    }

    /// Whether a row about `ty` belongs in a listing.
    pub(super) fn keeps(&self, ty: TypeId) -> bool {
        self.match_type(ty).is_kept()
    }

    /// Whether other modules can name a type, unless it is a literal.
    pub(super) fn is_public(&self, ty: TypeId) -> Option<bool> {
        Some(self.build.is_importable(self.types.decl(ty)?))
    }

    /// The steps of a long search, which end early if the answer is given up.
    pub(super) fn within_budget<I: IntoIterator>(&self, steps: I) -> impl Iterator<Item = I::Item> {
        steps.into_iter().take_while(|_| self.budget.check().is_ok())
    }

    /// Counts a row against the budget.
    pub(super) fn spend_on(&self, row: &impl Serialize) -> Result<(), QueryError> {
        Ok(self.budget.spend(std::iter::once_with(|| json_length(row)))?)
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
