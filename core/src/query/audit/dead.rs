//! Assertions that no type passes.

use foldhash::HashMap;

use super::outside_types::{OutsideTypes, missing_methods};
use super::{Rule, Violation};
use crate::query::Cause;
use crate::query::context::QueryContext;
use crate::query::passing::{conflict, methods_of};
use crate::source::{FaultKind, GoFile, Site};
use crate::types::{self, Origin, TypeId};
use crate::workspace::build_kind::Content;
use crate::workspace::in_bodies::Coverage;

/// Whether a type of some build passes, or why that cannot be known.
type Passed = Result<bool, Cause>;

/// Remembers what became of each target and operand in each build, since many sites share them.
#[derive(Default)]
pub(super) struct DeadAssertions {
    passed: HashMap<(usize, [TypeId; 2]), Passed>,
    violations: HashMap<(usize, [TypeId; 2]), Violation>,
    outside: OutsideTypes,
    /// By whether only the user's own source counts.
    unread: HashMap<bool, Option<Cause>>,
    /// What has kept a site from being judged.
    pub(super) causes: Vec<Cause>,
}

impl DeadAssertions {
    pub(super) fn examine(
        &mut self,
        context: &QueryContext<'_>,
        file: GoFile<'_>,
        site: &Site,
    ) -> Option<Violation> {
        let sides = [site.target, site.operand.unwrap_or(TypeId::ANY)];
        if !context.asks_for_more(sides) {
            return None;
        }
        let key = (context.build.number(), sides);
        let passed = self.passed.entry(key).or_insert_with(|| context.is_passed(sides));
        if *passed == Ok(true) || self.outside.may_pass(context, file, site, sides) {
            return None;
        }
        let unread = || {
            let only_own = context.needs_own_code(&sides);
            self.unread.entry(only_own).or_insert_with(|| context.unread_source(only_own)).clone()
        };
        if let Some(cause) = passed.clone().err().or_else(unread) {
            self.causes.extend([cause, context.undecided(site)]);
            return None;
        }
        let violation = self.violations.entry(key).or_insert_with(|| context.dead(site, sides));
        Some(Violation { position: site.position, ..violation.clone() })
    }
}

impl QueryContext<'_> {
    /// Whether the target is a readable interface with a method that the operand lacks, and may have.
    fn asks_for_more(&self, sides @ [target, operand]: [TypeId; 2]) -> bool {
        let types = self.types;
        missing_methods(types, sides).next().is_some()
            && types.underlying(target).is_ok_and(|shape| !types.has_opaque(shape))
            && conflict(types, target, operand).is_none()
    }

    fn is_passed(&self, sides: [TypeId; 2]) -> Passed {
        let mut doubt = None;
        for passer in self.passers(sides) {
            match passer.found {
                Ok(_) => return Ok(true),
                Err(why) => doubt = doubt.or(Some((passer.build, why))),
            }
        }
        doubt.map_or(Ok(false), |(build, why)| Err(self.in_build(build).cause_of(why)))
    }

    /// Some source that could not be read and may declare types: the user's own, or else anyone's.
    fn unread_source(&self, only_own: bool) -> Option<Cause> {
        let snapshot = self.snapshot;
        let mut problems = snapshot.program().diagnostics().iter().filter(|it| it.incomplete);
        if let Some(problem) = problems.find(|it| it.package.is_none()) {
            return Some(self.diagnostic(problem));
        }
        let mut builds = snapshot.builds().filter(|it| it.kind().content != Content::Scripts);
        builds.find_map(|build| {
            let (context, program) = (self.in_build(build), build.program());
            let counts =
                |package| !only_own || build.types().package(package).origin == Origin::Own;
            let fault = program.faults().find(|&fault| {
                counts(fault.package.id)
                    && !(only_own && fault.kind == FaultKind::MissingDependency)
                    && (build.is_primary() || context.fault_matters(fault))
            });
            let in_body = || {
                let mut problems = snapshot.body_types(build, Coverage::Added).problems.iter();
                let problem =
                    problems.find(|it| it.position.is_some_and(|at| counts(at.file.package)));
                Some(program.describe(problem?))
            };
            let problem = fault.map(|it| program.cause(it.cause)).or_else(in_body)?;
            Some(context.diagnostic(&problem))
        })
    }

    fn undecided(&self, site: &Site) -> Cause {
        let message = "no type that could be read passes this, but one that could not may".into();
        self.diagnostic(
            &self
                .build
                .program()
                .describe(&types::Cause { message, position: Some(site.position) }),
        )
    }

    fn dead(&self, site: &Site, sides @ [target, operand]: [TypeId; 2]) -> Violation {
        let target = self.spell_exactly(target);
        let message = match methods_of(self.types, &[operand]).is_empty() {
            true => format!("no type implements {target}"),
            false => {
                format!("no type implements both {} and {target}", self.spell_exactly(operand))
            }
        };
        let violation = Violation::new(Rule::DeadAssertion, site.position, message);
        match self.nearest(site.position.file.package, sides) {
            Some(nearest) => nearest.added_to(violation),
            None => violation,
        }
    }
}
