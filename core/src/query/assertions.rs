//! Where does the program ask for a type at run time?

use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::filter::DeclSite;
use super::{Field, Listing, Parameter, Place, QueryError, Question};
use crate::source::{Site, SiteKind};
use crate::types::{Truth, TypeId};
use crate::workspace::in_bodies::Coverage;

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
        context.assertions(self.target.as_deref())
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
    /// The builds that have its file, if the primary one is not among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
}

impl QueryContext<'_> {
    /// Each file is read in the first build that has it.
    fn assertions(&self, target: Option<&str>) -> Result<Listing<Vec<AssertionRow>>, QueryError> {
        let resolve = |context: &Self| target.map(|it| context.resolve_generic(it)).transpose();
        resolve(self)?;
        let (snapshot, only_own) = (self.snapshot, target.is_none() && self.means_own_code());
        let (mut files, mut causes, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        let later = snapshot.builds().skip(self.build.number() + 1).map(|it| self.in_build(it));
        for context in [self].into_iter().chain(&Vec::from_iter(later)) {
            let Ok(target) = resolve(context) else { continue };
            let only_own = only_own || !context.is_first && !snapshot.is_by_patterns();
            let (all, mut names) = (context.kept_sites(only_own)?, HashMap::default());
            for (file, found) in all.iter().filter(|it| seen.insert(it.0.path.clone())) {
                causes.extend(context.body_causes(&found.problems));
                let mut rows = Vec::new();
                for site in context.within_budget(&found.sites) {
                    match target.map_or(Ok(true), |target| context.asks_for(site, target)) {
                        Ok(true) => rows.extend(context.assertion_row(site, &mut names)),
                        Err(doubt) if context.matters(doubt) => {
                            causes.push(context.cause_of(doubt))
                        }
                        _ => {}
                    }
                }
                let builds = rows.first().map(|_| context.labels_of_file(file.package, file.path));
                for row in &mut rows {
                    row.builds = builds.clone().unwrap_or_default();
                    self.spend_on(row)?;
                }
                files.push(((file.origin, file.path.as_os_str()), rows));
            }
        }
        files.sort_unstable_by_key(|file| file.0);
        let items = files.into_iter().flat_map(|file| file.1).collect();
        let sites = snapshot.files(self.build, Coverage::All).into_iter();
        let sites = sites.map(|file| DeclSite::of_file(self.types, file));
        let notes = self.filter.notes(sites.chain(DeclSite::all(snapshot)));
        Ok(Listing::new(items, self.causes_of_source(), notes).with_causes(causes))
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
            let spell = || self.spell_exactly(ty).into();
            names.entry(ty).or_insert_with(spell).clone()
        };
        let (kind, via) = match site.kind {
            SiteKind::Assert => (AssertionKind::Assert, None),
            SiteKind::Case { .. } => (AssertionKind::Case, None),
            SiteKind::Idiom(idiom) => (AssertionKind::Assert, Some(idiom.name().into())),
        };
        let (target, operand) = (name(site.target), site.operand.map(name));
        Some(AssertionRow {
            position: self.place(site.position)?,
            kind,
            operand,
            target,
            via,
            builds: Vec::new(),
        })
    }
}
