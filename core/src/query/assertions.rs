//! Where does the program ask for a type at run time?

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::completeness::abridge;
use super::context::QueryContext;
use super::filter::DeclSite;
use super::{Cause, Field, Listing, Note, Parameter, Place, QueryError, Question};
use crate::source::{Site, SiteKind};
use crate::types::{Dialect, Origin, Truth, TypeId};

/// Which assertions and type switch cases does the user's own code have, or which anywhere ask for
/// one type?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assertions {
    /// The type that they ask for.
    pub target: Option<String>,
}

impl Question for Assertions {
    const NAME: &str = "assertions";
    const SUMMARY: &str = "List your type assertions and switch cases, or all that ask for a type";
    const EXAMPLES: &[&str] = &["itab assertions", "itab assertions io.WriterTo"];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<AssertionRow>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let help = "List those that ask for this type, in dependencies and std too";
        vec![Field::OptionalType(&mut self.target).named("type", help)]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let target = self.target.as_deref().map(|it| context.resolve_generic(it)).transpose()?;
        context.assertions(target)
    }
}

/// How a program asks for a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AssertionKind {
    /// With `x.(T)`, or a call that does as much.
    Assert,
    /// With a case of a type switch.
    Case,
}

impl fmt::Display for AssertionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// An assertion, or one type of a case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AssertionRow {
    /// The first byte of the target.
    pub position: Place,
    /// Which of the two it is.
    pub kind: AssertionKind,
    /// The static type of the value, if that is known.
    pub operand: Option<Arc<str>>,
    /// The type that it asks for.
    pub target: Arc<str>,
    /// The function that asks, such as `errors.As`, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
}

impl QueryContext<'_> {
    fn assertions(&self, target: Option<TypeId>) -> Result<Listing<Vec<AssertionRow>>, QueryError> {
        let program = self.build.program();
        let bodies =
            program.bodies(self.types).map_err(|it| QueryError::Invalid(it.to_string()))?;
        let site_of = |file| DeclSite::of_file(self.types, file);
        // With no code of the user's own, as under `-p std`, what was loaded is what is meant.
        let only_own = target.is_none()
            && !self.filter.has_patterns()
            && bodies.files().any(|file| file.origin == Origin::Own);
        let files = bodies.files().filter(|file| !only_own || file.origin == Origin::Own);
        let mut found = bodies.sites(files.filter(|&file| self.filter.keeps_site(site_of(file))));
        found.sort_unstable_by(|(a, _), (b, _)| {
            (a.origin, a.path.as_os_str()).cmp(&(b.origin, b.path.as_os_str()))
        });

        let (mut items, mut names, mut doubts) = (Vec::new(), HashMap::default(), BTreeMap::new());
        for site in self.within_budget(found.iter().flat_map(|(_, found)| &found.sites)) {
            match target.map_or(Ok(true), |target| self.asks_for(site, target)) {
                Ok(true) => {
                    let Some(row) = self.assertion_row(site, &mut names) else { continue };
                    self.spend_on(&row)?;
                    items.push(row);
                }
                Ok(false) => {}
                Err(doubt) => {
                    let cause = self.cause_of(doubt);
                    doubts.insert(cause.to_string(), cause);
                }
            }
        }

        let mut causes = abridge(self.problems_of_source().iter(), |it| self.diagnostic(it));
        doubts.retain(|_, cause| !causes.contains(cause));
        let problems = found.iter().flat_map(|(_, found)| &found.problems);
        let problems = problems.map(|it| self.diagnostic(&program.describe(it)));
        let others: Vec<Cause> = problems.filter(|it| !causes.contains(it)).collect();
        causes.extend(abridge(others.into_iter().chain(doubts.into_values()), |cause| cause));
        let notes = self.filter.idle_patterns(bodies.files().map(site_of)).map(Note::IdlePattern);
        Ok(Listing { items, incomplete: !causes.is_empty(), causes, notes: notes.collect() })
    }

    /// A generic type, or a pointer to one, is asked for with any arguments.
    fn asks_for(&self, site: &Site, target: TypeId) -> Truth {
        let types = self.types;
        if !types.is_generic(target) && !types.has_params(target) {
            return types.identical(site.target, target);
        }
        let origin = |ty| {
            let (named, is_pointer) = types.strip_pointer(ty);
            (types.decl(named).map(|decl| decl.ty), is_pointer)
        };
        Ok(origin(site.target) == origin(target))
    }

    fn assertion_row(
        &self,
        site: &Site,
        names: &mut HashMap<TypeId, Arc<str>>,
    ) -> Option<AssertionRow> {
        let mut name = |ty| {
            let spell = || self.types.display(ty).dialect(Dialect::Qualified).to_string().into();
            names.entry(ty).or_insert_with(spell).clone()
        };
        let (kind, via) = match site.kind {
            SiteKind::Assert => (AssertionKind::Assert, None),
            SiteKind::Case { .. } => (AssertionKind::Case, None),
            SiteKind::Idiom(idiom) => (AssertionKind::Assert, Some(idiom.name().into())),
        };
        let (target, operand) = (name(site.target), site.operand.map(name));
        Some(AssertionRow { position: self.place(site.position)?, kind, operand, target, via })
    }
}
