//! Which of the user's declarations and packages have another name or place today?
//!
//! A declaration that keeps its package and name is itself. The others are matched by an alias that
//! was left behind, then by their folder, as when the module's path changes, and last by likeness.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::fingerprint::{Fingerprint, Fingerprinter};
use super::likeness::{Class, Profile};
use super::renames::Renames;
use super::sides::{Both, Side, own_packages};
use crate::types::{Decl, PackageId};
use crate::workspace::{Build, Snapshot};

/// A feature that more new declarations have is too common to find a match by.
const MOST_HOLDERS: usize = 64;

type Declared<'a> = (&'a Build, &'a Decl);

pub(super) fn find_renames(snapshots: Both<&Snapshot>) -> Renames {
    let Both { old, new } = snapshots;
    let mut left = Both { old: only_in(old, new), new: only_in(new, old) };
    let mut renames = Renames::default();
    renames.pending.extend(left.old.iter().map(|it| (Side::Old, it.1.ty)));
    renames.pending.extend(left.new.iter().map(|it| (Side::New, it.1.ty)));

    let places = Both { old: package_places(old), new: package_places(new) };
    let mut gone = HashSet::from_iter(places.old.values().copied());
    places.new.values().for_each(|package| _ = gone.remove(package));
    let stayed = places.old.iter().filter(|it| gone.contains(it.1));
    renames.packages.extend(stayed.filter_map(|(at, &id)| Some((id, *places.new.get(at)?))));

    renames.match_by_name(&left, new);
    left.old.retain(|it| renames.pending.contains(&(Side::Old, it.1.ty)));
    left.new.retain(|it| renames.pending.contains(&(Side::New, it.1.ty)));
    renames.match_by_likeness(&left, &gone);
    renames.pending.clear();
    renames
}

impl Renames {
    fn match_by_name(&mut self, left: &Both<Vec<Declared<'_>>>, today: &Snapshot) {
        let by_name = left.new.iter().map(|(_, it)| ((it.package, it.name, it.is_alias), it.ty));
        let by_name = HashMap::from_iter(by_name);
        for &(_, decl) in &left.old {
            let aliased = today.builds().find_map(|build| {
                let target = build.named(decl.ty)?.target?;
                Some(build.types().decl(target)?.ty)
            });
            let package = decl.package.and_then(|it| self.packages.get(&it));
            let namesake = || by_name.get(&(Some(*package?), decl.name, decl.is_alias)).copied();
            if let Some(new) = aliased.or_else(namesake) {
                self.add(decl.ty, new);
            }
        }
    }

    fn match_by_likeness(&mut self, left: &Both<Vec<Declared<'_>>>, gone: &HashSet<PackageId>) {
        if left.old.is_empty() || left.new.is_empty() {
            return;
        }
        let [old, new] = [(Side::Old, &left.old), (Side::New, &left.new)].map(|(side, all)| {
            let profiles = all.iter().filter_map(|&(build, decl)| {
                let fingerprinter = Fingerprinter { renames: self, side, types: build.types() };
                Profile::new(build, decl, fingerprinter)
            });
            Vec::from_iter(profiles)
        });
        let mut holders = HashMap::<Fingerprint, Vec<usize>>::default();
        for (index, profile) in new.iter().enumerate() {
            profile.features().for_each(|feature| holders.entry(feature).or_default().push(index));
        }
        let mut matches = Vec::new();
        for before in &old {
            let lists = before.features().filter_map(|feature| holders.get(&feature));
            let mut found = Vec::from_iter(lists.filter(|it| it.len() <= MOST_HOLDERS).flatten());
            found.sort_unstable();
            found.dedup();
            matches.extend(found.into_iter().filter_map(|&index| {
                let after = &new[index];
                Some((before.likeness(after, gone.contains(&before.package))?, before, after))
            }));
        }
        matches.sort_by_key(|&(likeness, a, b)| (Reverse(likeness), a.order(), b.order()));
        for (_, before, after) in matches {
            let ends = [(Side::Old, before.ty), (Side::New, after.ty)];
            if ends.iter().all(|end| self.pending.contains(end)) {
                self.add(before.ty, after.ty);
                if gone.contains(&before.package) {
                    self.packages.entry(before.package).or_insert(after.package);
                }
            }
        }
    }
}

/// The own packages by their folder, and whether they are its external tests.
fn package_places(snapshot: &Snapshot) -> HashMap<(&Path, bool), PackageId> {
    let mut places = HashMap::default();
    for package in snapshot.builds().flat_map(own_packages) {
        if let Some(folder) = package.folder() {
            places.entry((folder, package.name.ends_with("_test"))).or_insert(package.id);
        }
    }
    places
}

/// The own declarations of `ours` that `theirs` lacks, or has as something of another class.
fn only_in<'a>(ours: &'a Snapshot, theirs: &'a Snapshot) -> Vec<Declared<'a>> {
    let versions = |snapshot: &'a Snapshot| {
        snapshot.builds().flat_map(|build| {
            let declarations = build.program().declarations();
            own_packages(build).filter_map(move |it| Some((build, declarations.of_package(it.id)?)))
        })
    };
    let mut seen = HashSet::from_iter(versions(theirs).map(|(_, it)| Arc::as_ptr(it)));
    let differing = versions(ours).filter(|(_, it)| seen.insert(Arc::as_ptr(it)));
    let decls = differing.flat_map(|(build, package)| package.iter().map(move |it| (build, it)));
    let mut listed = HashSet::default();
    let lacking = decls.filter(|&(build, decl)| {
        let class = Class::of(build.types(), decl);
        let has_it = |other: &Build| {
            let same = other.named(decl.ty).filter(|_| other.owns(decl.ty));
            same.is_some_and(|it| Class::of(other.types(), it) == class)
        };
        !theirs.builds().any(has_it) && listed.insert(decl.ty)
    });
    lacking.collect()
}
