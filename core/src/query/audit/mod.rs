//! Which faults does the user's code have that the compiler cannot see?
//!
//! Each file is examined in the first build that has it. Its rules then look at every build for what
//! would excuse it.

mod dead;
mod finding;
mod impossible;
mod letter_case;
mod nearest;
mod outside_types;
mod switches;

pub use finding::{Finding, Findings, Rule};

use super::context::QueryContext;
use super::{Listing, Place, Problem, QueryError, Question};
use crate::source::DirectiveKind;
use crate::types::{PackageId, Position};

/// Which assertions, switches and methods of the user's own code cannot do what they are meant to?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audit;

impl Question for Audit {
    const NAME: &str = "audit";
    const SUMMARY: &str = "Find dead assertions, misspelt methods and faulty type switches";
    const EXAMPLES: &[&str] = &["itab audit", "itab audit --sarif > itab.sarif"];
    const SEARCHES: bool = true;
    // A library's callers pass it types that it does not import.
    const COUNTS_STD: bool = true;
    type Answer = Listing<Findings>;

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let (only_own, mut findings, mut causes) =
            (context.means_own_code(), Vec::new(), Vec::new());
        let is_chosen = only_own || context.filter.has_patterns();
        if !is_chosen && !context.snapshot.is_by_patterns() {
            let advice = "no package here is your own; choose some with -p or --only";
            return Err(QueryError::Invalid(advice.into()));
        }
        let mut dead = dead::DeadAssertions::default();
        let asserted = letter_case::AssertedMethods::new(context);
        for build in context.within_budget(context.snapshot.builds()) {
            let context = context.in_build(build);
            let is_examined = |package| is_chosen || context.is_matched(package);
            let mut faults = context.misspelt_methods(&asserted, only_own);
            faults.retain(|it| is_examined(it.position.file.package));
            let files = context.kept_sites(only_own)?;
            for (file, found) in files.into_iter().filter(|it| is_examined(it.0.package)) {
                causes.extend(context.body_causes(&found.problems));
                let sites = context.within_budget(&found.sites);
                let sites = sites.filter(|it| !context.ignores(Rule::DeadAssertion, it.position));
                faults.extend(sites.filter_map(|site| dead.examine(&context, file, site)));
                faults.extend(found.sites.iter().filter_map(|site| context.impossible(site)));
                for switch in context.within_budget(&found.switches) {
                    faults.extend(context.unreachable_cases(switch));
                    faults.extend(context.missing_cases(switch));
                }
            }
            let found = faults.into_iter().filter_map(|fault| context.finding(fault));
            findings.extend(context.rows_about(&[], found)?);
        }
        findings.sort_by(|a, b| (&a.position, a.rule).cmp(&(&b.position, b.rule)));
        findings.dedup_by(|a, b| (&a.position, a.rule) == (&b.position, b.rule));
        causes.extend(dead.causes);
        Ok(context.listing(Findings(findings)).with_causes(causes))
    }
}

/// What a rule has found, in the build that it looked at.
#[derive(Clone)]
struct Violation {
    rule: Rule,
    position: Position,
    message: String,
    ty: Option<String>,
    problems: Vec<Problem>,
    related: Vec<Place>,
}

impl Violation {
    fn new(rule: Rule, position: Position, message: String) -> Violation {
        Violation { rule, position, message, ty: None, problems: Vec::new(), related: Vec::new() }
    }
}

impl QueryContext<'_> {
    /// Whether `-p` matches a package, or the one that it has the external tests of.
    fn is_matched(&self, package: PackageId) -> bool {
        let matched = &self.snapshot.program().sources().matched;
        let tested = self.types.package(package).path.strip_suffix("_test");
        let tested = tested.and_then(|path| self.types.find_package(path));
        [package].into_iter().chain(tested).any(|it| matched.contains(&it))
    }

    /// Whether an `//itab:ignore` comment names `rule` for the line of `position`.
    fn ignores(&self, rule: Rule, position: Position) -> bool {
        self.directives_at(DirectiveKind::Ignore, position).any(|argument| {
            let rules = argument.split([',', ':', ';', ' ', '\t']).filter(|word| !word.is_empty());
            let known = |word| Rule::ALL.into_iter().find(|rule| rule.to_string() == word);
            // What follows the rules is the reason.
            rules.map_while(known).any(|named| named == rule)
        })
    }

    /// The arguments of the directives that are about the line of `position`.
    fn directives_at(&self, kind: DirectiveKind, position: Position) -> impl Iterator<Item = &str> {
        let all = self.file_at(position).map_or(&[][..], |file| file.directives());
        let line = all.first().and_then(|_| self.build.program().locate(position));
        let line = line.map_or(0, |at| at.line);
        let rest = &all[all.partition_point(|it| it.subject_line < line)..];
        let about = rest.iter().take_while(move |it| it.subject_line == line);
        about.filter(move |it| it.kind == kind).map(|it| &*it.argument)
    }

    fn finding(&self, violation: Violation) -> Option<Finding> {
        let Violation { rule, position, mut message, ty, problems, related } = violation;
        let file = self.file_at(position).filter(|_| !self.ignores(rule, position))?;
        if self.directives_at(DirectiveKind::Ignore, position).next().is_some() {
            message += " (its //itab:ignore does not name this rule)";
        }
        let builds = self.labels_of_file(file.package, file.path);
        Some(Finding {
            rule,
            position: self.place(position)?,
            message,
            ty,
            problems,
            related,
            builds,
        })
    }
}
