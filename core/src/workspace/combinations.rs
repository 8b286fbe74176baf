//! Finds the builds that two files need together, where each alone has a build without the other.
//!
//! Crossing every tag with every platform would multiply the cost of a load. So a file with tags is
//! crossed only with the files of its folder that bear on its types.

use foldhash::HashSet;

use crate::source::{FileFacts, Tags, Variation};

/// A file, and the build that was chosen for it.
pub(super) type Placed = (Variation, FileFacts);

fn declared_types(facts: &FileFacts) -> impl Iterator<Item = &str> {
    let parsed = &facts.file.parsed;
    parsed.types.iter().map(|it| &parsed.tree[it.name.ident])
}

/// The types that a file declares or gives methods to.
fn shaped_types(facts: &FileFacts) -> HashSet<&str> {
    let parsed = &facts.file.parsed;
    let receivers = parsed.methods.iter().map(|it| &parsed.tree[it.receiver.base.ident]);
    declared_types(facts).chain(receivers).collect()
}

fn mentions(facts: &FileFacts, names: &HashSet<&str>) -> bool {
    !names.is_empty() && facts.file.parsed.tree.texts().any(|text| names.contains(text))
}

fn holds(facts: &FileFacts, tags: &Tags) -> bool {
    facts.constraint.holds(&|tag| tags.has(tag))
}

/// The tags of both, on the platform of whichever leaves the first one.
fn joined(first: &Variation, ours: &Variation, theirs: &Variation) -> Variation {
    let mut tags = [&ours.tags[..], &theirs.tags].concat();
    tags.sort();
    tags.dedup_by(|a, b| a.0 == b.0);
    let leaves = (&ours.os, &ours.arch) != (&first.os, &first.arch);
    Variation { tags, ..if leaves { ours } else { theirs }.clone() }
}

/// The further builds of the `files` of one package. Every tag is tried on the `asked` platforms.
pub(super) fn combinations(first: &Tags, asked: &[Variation], files: &[Placed]) -> Vec<Variation> {
    let mut found = Vec::new();
    let mut add = |ours, theirs, needed: &[&FileFacts]| {
        let tags = first.varied(joined(first.variation(), ours, theirs));
        found.extend(needed.iter().all(|it| holds(it, &tags)).then(|| tags.variation().clone()));
    };
    let mut varied = None;
    for (ours, tagged) in files.iter().filter(|it| !it.0.tags.is_empty()) {
        asked.iter().for_each(|platform| add(ours, platform, &[tagged]));
        let shaped = shaped_types(tagged);
        if shaped.is_empty() || ours.tags.iter().any(|(tag, _)| tag == "cgo") {
            continue;
        }
        let tags = first.varied(ours.clone());
        let varied: &Vec<_> = varied.get_or_insert_with(|| {
            let varied = files.iter().filter(|it| it.0 != *first.variation());
            varied.map(|it| (it, shaped_types(&it.1))).filter(|it| !it.1.is_empty()).collect()
        });
        let present = files.iter().filter(|it| holds(&it.1, &tags));
        let present = HashSet::from_iter(present.flat_map(|it| declared_types(&it.1)));
        for ((theirs, other), their_types) in varied.iter().filter(|it| !holds(&it.0.1, &tags)) {
            let is_related = match theirs.tags.is_empty() {
                true => mentions(tagged, their_types) || mentions(other, &shaped),
                // Two tags are set together only if the file does not compile otherwise.
                false => {
                    let lacking = declared_types(other).filter(|it| !present.contains(it));
                    mentions(tagged, &lacking.collect())
                }
            };
            if is_related {
                add(ours, theirs, &[tagged, other]);
            }
        }
    }
    found
}
