//! Shortens the report of a package's undefined names.

use foldhash::HashSet;

use super::Diagnostic;

/// How many undefined names of one package are reported one by one.
const MAX_UNDEFINED: usize = 10;

/// Keeps the first mention of each of a package's first few undefined names. One typing error has
/// many mentions, and one missing file many names.
pub(super) fn fold_undefined(mut mentions: Vec<Diagnostic>) -> Vec<Diagnostic> {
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
