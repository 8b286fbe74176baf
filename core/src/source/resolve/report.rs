//! Collects what could not be read while the builder is borrowed for evaluation.

use foldhash::{HashMap, HashSet};

use super::scopes::Scopes;
use crate::source::Diagnostic;
use crate::source::syntax::Pos;
use crate::types::{Builder, Cause, CauseId, FileId, Position, Types};

/// How each message about an undefined name starts.
pub(super) const UNDEFINED: &str = "undefined";
/// How many undefined names of one package are reported one by one.
const MAX_UNDEFINED: usize = 10;

pub(super) fn position(file: FileId, pos: Pos) -> Position {
    Position { file, line: pos.line, column: pos.column }
}

/// The causes that the builder is yet to get, under the ids that it will give them.
#[derive(Debug, Default)]
pub(in crate::source) struct Report {
    causes: Vec<Cause>,
    /// The causes that are also diagnostics. Evaluation is repeated, and reports each only once.
    problems: HashMap<(Option<Position>, String), CauseId>,
    /// Diagnostics that came with the input.
    pub(super) given: Vec<Diagnostic>,
}

impl Report {
    /// A builder starts with one cause of its own.
    const FIRST: usize = 1;

    /// Records a fault in the source.
    pub(super) fn problem(&mut self, position: Option<Position>, message: String) -> CauseId {
        let key = (position, message);
        if let Some(&known) = self.problems.get(&key) {
            return known;
        }
        let id = self.cause(Cause { message: key.1.clone(), position });
        self.problems.insert(key, id);
        id
    }

    /// Records why something is unknown, with no diagnostic.
    pub(super) fn cause(&mut self, cause: Cause) -> CauseId {
        self.causes.push(cause);
        CauseId::from_index(Report::FIRST + self.causes.len() - 1)
    }

    /// The same cause under a new id, for an unknown type that must equal no other.
    pub(super) fn copy(&mut self, id: CauseId) -> CauseId {
        match id.index().checked_sub(Report::FIRST) {
            Some(index) => self.cause(self.causes[index].clone()),
            None => id,
        }
    }

    /// Hands the causes over, and gives the diagnostics in order of file and line.
    pub(super) fn finish(self, builder: &mut Builder, scopes: &Scopes) -> Vec<Diagnostic> {
        for (index, cause) in (Report::FIRST..).zip(self.causes) {
            let id = builder.add_cause(cause);
            debug_assert_eq!(id.index(), index);
        }
        let problems = self.problems.into_keys();
        let (undefined, mut diagnostics): (Vec<_>, Vec<_>) = problems
            .map(|(at, message)| diagnostic(builder, scopes, at, message))
            .partition(|it| it.message.starts_with(UNDEFINED));
        diagnostics.extend(fold_undefined(undefined));
        diagnostics.extend(self.given);
        diagnostics.sort_unstable();
        diagnostics.dedup();
        diagnostics
    }
}

fn diagnostic(types: &Types, scopes: &Scopes, at: Option<Position>, message: String) -> Diagnostic {
    let problem = Diagnostic::problem(message);
    let Some(at) = at else { return problem };
    let package = &types.package(scopes.file(at.file).package).path;
    problem.in_file(&types.file(at.file).path).at(at.line, at.column).in_package(package)
}

/// Keeps the first mention of each of a package's first few undefined names. One typing error has
/// many mentions, and one missing file many names.
fn fold_undefined(mut mentions: Vec<Diagnostic>) -> Vec<Diagnostic> {
    mentions.sort_unstable_by(|a, b| (&a.package, a).cmp(&(&b.package, b)));
    let mut folded = Vec::new();
    for package in mentions.chunk_by(|a, b| a.package == b.package) {
        let mut seen = HashSet::default();
        let mut names = package.iter().filter(|it| seen.insert(&it.message));
        folded.extend(names.by_ref().take(MAX_UNDEFINED).cloned());
        if let Some(next) = names.next() {
            let message = match names.count() {
                0 => next.message.clone(),
                more => format!(
                    "this and {more} more names of the package are undefined; \
                     if a generated file is missing, run `go generate`"
                ),
            };
            folded.push(Diagnostic { message, ..next.clone() });
        }
    }
    folded
}
