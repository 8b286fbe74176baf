//! Finds the types whose names are near one that was not found.

use crate::types::{Basic, Package, Types};

const MAX_SUGGESTIONS: usize = 3;
/// Longer names are no typing errors, and comparing them would be slow.
const MAX_NAME_BYTES: usize = 256;

/// How many edits lie between two names, if they are few for `wanted`, which is in lower case.
/// Letter case counts for nothing.
fn distance(wanted: &str, name: &str) -> Option<usize> {
    let allowed = wanted.len().div_ceil(4).min(3).min(wanted.len().saturating_sub(1));
    if wanted.len().abs_diff(name.len()) > allowed {
        return None;
    }
    // Each letter that `wanted` lacks takes an edit, and these are far quicker to count.
    let is_foreign =
        |byte: &u8| byte.is_ascii() && !wanted.as_bytes().contains(&byte.to_ascii_lowercase());
    if name.bytes().filter(is_foreign).nth(allowed).is_some() {
        return None;
    }
    Some(strsim::osa_distance(wanted, &name.to_lowercase())).filter(|&edits| edits <= allowed)
}

/// How far a package is from a qualifier, which may be its path, the end of that, or its name.
fn package_distance(qualifier: &str, package: &Package) -> Option<usize> {
    let is_suffix = package.path.to_lowercase().ends_with(&format!("/{qualifier}"));
    let last = qualifier.rsplit('/').next().unwrap_or(qualifier);
    let by_last = distance(last, &package.name).map(|edits| edits + 1);
    let by_whole = [distance(qualifier, &package.path), distance(qualifier, &package.name)];
    by_whole.into_iter().chain([is_suffix.then_some(0), by_last]).flatten().min()
}

/// The full names of the few types that are spelled most like `name`.
pub(in crate::source) fn suggest(types: &Types, name: &str) -> Vec<String> {
    /// What it counts to have the very name, but in an unrelated package.
    const ELSEWHERE: usize = 3;
    if name.len() > MAX_NAME_BYTES {
        return Vec::new();
    }
    let name = name.to_lowercase();
    let (qualifier, wanted) = name.rsplit_once('.').unwrap_or(("", &name));
    let mut near = Vec::new();
    for (id, package) in types.packages() {
        let away =
            if qualifier.is_empty() { Some(0) } else { package_distance(qualifier, package) };
        for name in types.declared_in(id).map(|decl| types.text(decl.name)) {
            let score = match away {
                Some(away) => distance(wanted, name).map(|edits| away + edits),
                None => name.eq_ignore_ascii_case(wanted).then_some(ELSEWHERE),
            };
            let full = || format!("{}.{name}", package.path);
            near.extend(score.map(|score| (score, Some(package.origin), full())));
        }
    }
    let basics = Basic::ALL.iter().filter(|&&it| it != Basic::UnsafePointer).map(|it| it.name());
    let predeclared = basics.chain(["byte", "rune", "any", "error", "comparable"]);
    for name in predeclared.filter(|_| qualifier.is_empty()) {
        near.extend(distance(wanted, name).map(|edits| (edits, None, name.to_owned())));
    }
    near.sort_unstable_by(|a, b| (a.0, a.1, a.2.len(), &a.2).cmp(&(b.0, b.1, b.2.len(), &b.2)));
    let best = near.first().map(|nearest| nearest.0);
    let nearest = near.into_iter().take_while(|it| Some(it.0) == best);
    nearest.take(MAX_SUGGESTIONS).map(|it| it.2).collect()
}
