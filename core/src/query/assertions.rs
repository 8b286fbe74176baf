//! Where does the program ask for a type at run time?

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::completeness::abridge;
use super::context::QueryContext;
use super::filter::DeclSite;
use super::labels::{Label, LabelWriter};
use super::{Cause, Field, Listing, Note, Parameter, Place, QueryError, Question};
use crate::source::{Bodies, GoFile, Site, SiteKind};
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

/// What the builds have given so far.
#[derive(Default)]
struct Findings<'a> {
    /// File by file.
    rows: Vec<(Origin, &'a Path, Vec<AssertionRow>)>,
    /// For each file, the builds that have it, unless the primary one does.
    labels: HashMap<&'a OsStr, Vec<Label<'a>>>,
    /// By their text.
    causes: BTreeMap<String, Cause>,
}

impl<'a> QueryContext<'a> {
    /// Each file is read in the first build that has it.
    fn assertions(&self, target: Option<&str>) -> Result<Listing<Vec<AssertionRow>>, QueryError> {
        let resolve = |context: &Self| target.map(|it| context.resolve_generic(it)).transpose();
        let is_own = |file: GoFile<'_>| file.origin == Origin::Own;
        // With no code of the user's own, as under `-p std`, what was loaded is what is meant.
        let only_own =
            target.is_none() && !self.filter.has_patterns() && self.bodies()?.files().any(is_own);
        let mut found = Findings::default();
        self.add_assertions(resolve(self)?, only_own, &mut found)?;
        for build in self.within_budget(self.snapshot.builds().skip(self.build.number() + 1)) {
            let context = self.in_build(build);
            if let Ok(target) = resolve(&context) {
                context.add_assertions(
                    target,
                    only_own || !self.snapshot.is_by_patterns(),
                    &mut found,
                )?;
            }
        }

        let Findings { mut rows, mut labels, causes: mut others } = found;
        rows.sort_unstable_by(|a, b| (a.0, a.1.as_os_str()).cmp(&(b.0, b.1.as_os_str())));
        let (mut items, mut writer) = (Vec::new(), LabelWriter::default());
        for (_, path, rows) in rows {
            let builds = writer.write(labels.remove(path.as_os_str()).unwrap_or_default());
            items
                .extend(rows.into_iter().map(|row| AssertionRow { builds: builds.clone(), ..row }));
        }
        let mut causes = abridge(self.problems_of_source().iter(), |it| self.diagnostic(it));
        others.retain(|_, cause| !causes.contains(cause));
        causes.extend(abridge(others.into_values(), |cause| cause));
        let sites = self.bodies()?.files().map(|file| DeclSite::of_file(self.types, file));
        let idle = self.filter.idle_patterns(sites.chain(DeclSite::all(self.snapshot)));
        let notes = idle.map(Note::IdlePattern).collect();
        Ok(Listing { items, incomplete: !causes.is_empty(), causes, notes })
    }

    fn bodies(&self) -> Result<Bodies<'a>, QueryError> {
        self.build.program().bodies(self.types).map_err(|it| QueryError::Invalid(it.to_string()))
    }

    /// Adds the files of this build that no earlier one had.
    fn add_assertions(
        &self,
        target: Option<TypeId>,
        only_own: bool,
        found: &mut Findings<'a>,
    ) -> Result<(), QueryError> {
        let (bodies, label) = (self.bodies()?, self.label(&[]));
        let mut files = Vec::new();
        for file in bodies.files().filter(|file| !only_own || file.origin == Origin::Own) {
            if let Some(labels) = found.labels.get_mut(file.path.as_os_str()) {
                labels.extend(label.filter(|_| !labels.is_empty()));
            } else if self.filter.keeps_site(DeclSite::of_file(self.types, file)) {
                found.labels.insert(file.path.as_os_str(), Vec::from_iter(label));
                files.push(file);
            }
        }
        let mut names = HashMap::default();
        for (file, sites) in self.within_budget(bodies.sites(files)) {
            let problems = sites.problems.iter().map(|it| self.build.program().describe(it));
            let mut causes = Vec::from_iter(problems.map(|it| self.diagnostic(&it)));
            let mut rows = Vec::new();
            for site in &sites.sites {
                match target.map_or(Ok(true), |target| self.asks_for(site, target)) {
                    Ok(true) => rows.extend(self.assertion_row(site, &mut names)),
                    Err(doubt) if self.matters(doubt) => causes.push(self.cause_of(doubt)),
                    _ => {}
                }
            }
            rows.iter().try_for_each(|row| self.spend_on(row))?;
            found.rows.push((file.origin, file.path, rows));
            found.causes.extend(causes.into_iter().map(|cause| (cause.to_string(), cause)));
        }
        Ok(())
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
