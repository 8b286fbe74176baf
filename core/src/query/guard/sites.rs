//! Which assertion of the base does each of today's continue?
//!
//! One that asks for the same interface, wherever it stands. Failing that, an edited one: an
//! assertion that is gone and one that is new, if their interfaces are alike.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::builds::BuildPair;
use super::fingerprint::{Fingerprint, Fingerprinter, hash};
use super::reach::BuildSite;
use super::renames::Renames;
use super::sides::{Both, Side};
use crate::query::passing::methods_of;
use crate::source::SourcePackage;
use crate::types::{Origin, PackageId, TypeId};
use crate::workspace::in_bodies::Coverage;
use crate::workspace::{Build, Snapshot};

/// An assertion of today, and the one of the base that it continues.
pub(super) struct Assertion<'a> {
    pub(super) new: BuildSite<'a>,
    /// `None` in a package that has not changed, where it is the same.
    pub(super) old: Option<BuildSite<'a>>,
}

/// A package, as it is called today, and the name of a file.
type FileKey<'a> = (PackageId, &'a OsStr);

/// An assertion to an interface with methods, and what it is recognised by.
struct Described<'a> {
    at: BuildSite<'a>,
    file: FileKey<'a>,
    is_own: bool,
    target: Fingerprint,
    operand: Option<Fingerprint>,
    /// That of the target, if a function declares it.
    local_name: Option<&'a str>,
    /// Whether both sides declare the target.
    is_established: bool,
    method_names: Vec<&'a str>,
    /// Of the names with their signatures.
    methods: Fingerprint,
    signatures: Fingerprint,
}

/// What makes an assertion worth judging.
pub(super) struct Concern<'a> {
    pub(super) renames: &'a Renames,
    pub(super) changed: &'a HashSet<TypeId>,
    /// The methods that some type no longer has as it had them.
    pub(super) lost_names: HashSet<&'a str>,
}

impl<'a> Concern<'a> {
    pub(super) fn asks_for_lost(&self, build: &Build, interface: TypeId) -> bool {
        let types = build.types();
        let interface = types.alias(interface).and_then(|it| it.target).unwrap_or(interface);
        let mut wanted =
            types.as_interface(interface).into_iter().flatten().flat_map(|it| it.methods());
        wanted.any(|method| self.lost_names.contains(types.name_text(method.name)))
    }

    fn concerns(&self, build: &Build, target: TypeId) -> bool {
        let named = build.types().decl(target).filter(|it| it.local_name.is_none());
        named.is_some_and(|it| self.changed.contains(&it.ty)) || self.asks_for_lost(build, target)
    }

    /// The assertions that some type may have stopped passing, the user's own first.
    pub(super) fn assertions(
        &self,
        snapshots: Both<&'a Snapshot>,
        pairs: &[BuildPair<'a>],
    ) -> Vec<Assertion<'a>> {
        let upgraded = upgraded_packages(pairs);
        let may_differ = |package, origin| origin == Origin::Own || upgraded.contains(&package);
        let [old, new] = [Side::Old, Side::New].map(|it| self.describe(snapshots, it, may_differ));
        let mut continued = same_assertions(&old, &new);
        continued.extend(edited_assertions(&old, &new));
        continued.retain(|Both { old, new }| {
            old.methods != new.methods || self.concerns(new.at.build, new.at.site.target)
        });
        continued.sort_by_key(|it| !it.new.is_own);
        let continued =
            continued.iter().map(|it| Assertion { new: it.new.at, old: Some(it.old.at) });
        let mut found = Vec::from_iter(continued);

        // Most edits give no reason to read the bodies of other people's code.
        if self.lost_names.is_empty() && upgraded.is_empty() {
            return found;
        }
        for build in snapshots.new.builds() {
            let asserted = snapshots.new.asserted(build, Coverage::Added);
            let targets = asserted.targets.iter().filter(|&&it| self.concerns(build, it));
            let sites = targets.flat_map(|target| &asserted.by_target[target]).filter(|site| {
                let package = site.position.file.package;
                !may_differ(package, build.types().package(package).origin)
            });
            found
                .extend(sites.map(|&site| Assertion { new: BuildSite { build, site }, old: None }));
        }
        found
    }

    fn describe(
        &self,
        snapshots: Both<&'a Snapshot>,
        side: Side,
        keep: impl Fn(PackageId, Origin) -> bool,
    ) -> Vec<Described<'a>> {
        let snapshot = if side == Side::Old { snapshots.old } else { snapshots.new };
        let mut described = Vec::new();
        for build in snapshot.builds() {
            let (renames, types) = (self.renames, build.types());
            let fingerprinter = Fingerprinter { renames, side, types };
            let is_local = |ty| types.decl(ty).is_some_and(|it| it.local_name.is_some());
            let fingerprint = |ty| {
                fingerprinter
                    .of_type(types.underlying(ty).ok().filter(|_| is_local(ty)).unwrap_or(ty))
            };
            for (file, found) in
                snapshot.sites(build, Coverage::Added, |it| keep(it.package, it.origin))
            {
                described.extend(found.sites.iter().filter_map(|&site| {
                    let mut methods = methods_of(types, &[site.target]);
                    methods.first()?;
                    methods.sort_by_key(|it| types.name_text(it.name));
                    let mut signatures =
                        Vec::from_iter(methods.iter().map(|it| fingerprint(it.signature)));
                    signatures.sort_unstable();
                    let decl = types.decl(site.target);
                    let in_base = |ty| snapshots.old.builds().any(|it| it.named(ty).is_some());
                    Some(Described {
                        at: BuildSite { build, site },
                        file: (renames.package(side, file.package), file.path.file_name()?),
                        is_own: file.origin == Origin::Own,
                        target: fingerprint(site.target),
                        operand: site.operand.map(fingerprint),
                        local_name: decl.and_then(|it| it.local_name).map(|it| types.text(it)),
                        is_established: decl.is_some_and(|it| {
                            it.local_name.is_none()
                                && (file.origin != Origin::Own
                                    || !build.owns(it.ty)
                                    || in_base(it.ty))
                        }),
                        method_names: methods.iter().map(|it| types.name_text(it.name)).collect(),
                        methods: hash(Vec::from_iter(
                            methods.iter().map(|&it| fingerprinter.of_method(it)),
                        )),
                        signatures: hash(signatures),
                    })
                }));
            }
        }
        described
    }
}

/// The packages of other people that both sides have, in different versions.
fn upgraded_packages(pairs: &[BuildPair<'_>]) -> HashSet<PackageId> {
    let each = pairs.iter().flat_map(|Both { old, new }| {
        new.program().sources().packages().filter(|package| {
            let before = old.program().sources().get(package.id);
            let is_other = |it: &Arc<SourcePackage>| it.files != package.files;
            package.origin == Origin::Dependency && before.is_some_and(is_other)
        })
    });
    each.map(|package| package.id).collect()
}

/// Each new assertion with the nearest old one that has its target.
fn same_assertions<'d, 'a>(
    old: &'d [Described<'a>],
    new: &'d [Described<'a>],
) -> Vec<Both<&'d Described<'a>>> {
    let keys = |it: &Described<'a>| {
        let Described { target, operand, file, .. } = *it;
        let place = it.at.site.position.anchor;
        [
            hash((target, operand, file, place)),
            hash((target, operand, file)),
            hash((target, operand)),
            target,
        ]
    };
    let by_key = old.iter().rev().flat_map(|it| keys(it).map(|key| (key, it)));
    let by_key = HashMap::from_iter(by_key);
    let nearest =
        |new| Some(Both { old: keys(new).iter().find_map(|key| by_key.get(key).copied())?, new });
    new.iter().filter_map(nearest).collect()
}

/// The assertions of one file to one target.
struct Group<'d, 'a> {
    sites: Vec<&'d Described<'a>>,
    /// Whether the other side has that target nowhere.
    is_unique: bool,
}

/// The groups of which `ours` has more than `theirs`, both in their file and in all.
fn surplus<'d, 'a>(ours: &'d [Described<'a>], theirs: &[Described<'a>]) -> Vec<Group<'d, 'a>> {
    let count = |all: &[Described<'a>]| {
        let mut counts = HashMap::<_, usize>::default();
        let keys = all.iter().flat_map(|it| [(it.target, None), (it.target, Some(it.file))]);
        keys.for_each(|key| *counts.entry(key).or_default() += 1);
        counts
    };
    let (our_counts, their_counts, mut groups) = (count(ours), count(theirs), BTreeMap::new());
    let has_more = |key| our_counts.get(&key) > their_counts.get(&key);
    let mut firsts = HashMap::default();
    for (index, site) in ours.iter().enumerate() {
        if has_more((site.target, None)) && has_more((site.target, Some(site.file))) {
            let is_unique = !their_counts.contains_key(&(site.target, None));
            let first = *firsts.entry((site.target, site.file)).or_insert(index);
            groups.entry(first).or_insert(Group { sites: Vec::new(), is_unique }).sites.push(site);
        }
    }
    groups.into_values().collect()
}

/// Each assertion that is gone, with the new ones that are most like it.
fn edited_assertions<'d, 'a>(
    old: &'d [Described<'a>],
    new: &'d [Described<'a>],
) -> Vec<Both<&'d Described<'a>>> {
    let (added, mut edited) = (surplus(new, old), Vec::new());
    for gone in surplus(old, new) {
        let alike = added.iter().filter_map(|it| Some((gone.likeness(it)?, it)));
        if let Some((_, best)) = alike.min_by_key(|it| Reverse(it.0)) {
            edited.extend(best.sites.iter().map(|&new| Both { old: gone.sites[0], new }));
        }
    }
    edited
}

impl Group<'_, '_> {
    /// How much speaks for `added` being an edit of this group, if enough does.
    fn likeness(&self, added: &Self) -> Option<impl Ord + Copy + use<>> {
        let (old, new) = (self.sites[0], added.sites[0]);
        let in_same_file = old.file == new.file;
        let may_have_moved = self.is_unique && added.is_unique && old.is_own && new.is_own;
        if old.operand != new.operand || !(in_same_file || may_have_moved) {
            return None;
        }
        let shared = old.method_names.iter().filter(|it| new.method_names.contains(it)).count();
        let has_same_name = old.local_name.is_some() && old.local_name == new.local_name;
        let has_renamed_methods = old.signatures == new.signatures && !new.is_established;
        let is_alike = match in_same_file {
            true => shared > 0 || has_same_name || has_renamed_methods,
            false => 2 * shared >= old.method_names.len().max(new.method_names.len()),
        };
        let place = |it: &Described<'_>| it.at.site.position.anchor;
        let distance = Reverse(place(old).abs_diff(place(new)));
        is_alike.then_some((
            old.methods == new.methods,
            in_same_file,
            has_same_name,
            shared,
            distance,
        ))
    }
}
