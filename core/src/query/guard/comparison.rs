//! One build of the base beside one of today: which pairs may have been lost, and which are?

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::builds::{BuildPair, are_alike};
use super::fingerprint::Fingerprinter;
use super::reach::Forms;
use super::renames::Renames;
use super::report::Report;
use super::sides::{Both, Side, are_namesakes};
use crate::query::Cause;
use crate::query::context::QueryContext;
use crate::query::passing::methods_of;
use crate::types::{Decl, Doubt, Method, OpenType, Origin, TypeId};
use crate::workspace::Build;
use crate::workspace::build_kind::Content;
use crate::workspace::in_bodies::Coverage;
use crate::workspace::index::in_order;

pub(super) struct Comparison<'a> {
    pub(super) old: QueryContext<'a>,
    pub(super) new: QueryContext<'a>,
    pub(super) renames: &'a Renames,
    /// The types whose methods may differ, with local types and exported aliases, which no index has.
    pub(super) types: Vec<Both<TypeId>>,
    /// Those that no longer have the method of a name as they had it.
    by_lost_name: HashMap<&'a str, Vec<Both<TypeId>>>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(
        contexts: Both<&QueryContext<'a>>,
        builds: BuildPair<'a>,
        renames: &'a Renames,
    ) -> Comparison<'a> {
        let (old, new) = (contexts.old.in_build(builds.old), contexts.new.in_build(builds.new));
        Comparison { old, new, renames, types: Vec::new(), by_lost_name: HashMap::default() }
    }

    /// Finds the methods that the `changed`, the renamed and the local types have lost.
    pub(super) fn with_types(mut self, changed: &HashSet<TypeId>, aliases: &[TypeId]) -> Self {
        let named = changed.iter().map(|&ty| Both { old: ty, new: ty }).chain(self.renames.pairs());
        let named = named.chain(aliases.iter().map(|&it| self.with_earlier(it)));
        let mut types = Vec::from_iter(named.filter(|&it| self.is_comparable(it)));
        types.extend(self.local_types());
        types.sort_unstable();
        types.dedup();
        for &ty in &types {
            for name in self.lost_methods(ty) {
                self.by_lost_name.entry(name).or_default().push(ty);
            }
        }
        Comparison { types, ..self }
    }

    pub(super) fn with_earlier(&self, new: TypeId) -> Both<TypeId> {
        Both { old: self.renames.earlier(new), new }
    }

    pub(super) fn lost_names(&self) -> impl Iterator<Item = &'a str> {
        self.by_lost_name.keys().copied()
    }

    pub(super) fn fingerprinter(&self, side: Side) -> Fingerprinter<'a> {
        let types = if side == Side::Old { self.old.types } else { self.new.types };
        Fingerprinter { renames: self.renames, side, types }
    }

    /// Whether both builds have a declaration, and are the ones to answer for it.
    pub(super) fn is_comparable(&self, ty: Both<TypeId>) -> bool {
        let [old, new] = [(&self.old, ty.old), (&self.new, ty.new)].map(|(context, ty)| {
            let (snapshot, build) = (context.snapshot, context.build);
            let decl = build.named(ty).filter(|_| build.has(snapshot, ty))?;
            let file = || build.program().locate(decl.position?)?.path.file_name();
            snapshot.editable(build, decl).is_none().then(file)
        });
        let builds = Both { old: self.old.build, new: self.new.build };
        if builds.old.package_of(ty.old).is_some_and(|it| are_namesakes(builds, it)) {
            return false;
        }
        let is_regrouped = matches!(builds.old.kind().content, Content::IsolatedTests(_));
        if are_alike(builds) && !is_regrouped {
            return old.is_some() && new.is_some();
        }
        // The files that gave the type its methods may be in another build today.
        let varies = |it: &Build| it.delta(self.new.snapshot).changed.contains_key(&ty.new);
        let parent = self.old.snapshot.parent(builds.old);
        let had_no_namesake = parent.is_some_and(|it| it.named(ty.old).is_none());
        old.is_some()
            && new.is_some()
            && (old == new || had_no_namesake)
            && (varies(builds.new) || !self.new.snapshot.builds().any(varies))
    }

    /// The local types that keep their function and their name.
    fn local_types(&self) -> Vec<Both<TypeId>> {
        let [old, new] = [(Side::Old, &self.old), (Side::New, &self.new)].map(|(side, context)| {
            let (types, build) = (context.types, context.build);
            let files = context.snapshot.files(build, Coverage::Added);
            let own = files.into_iter().filter(|file| file.origin == Origin::Own);
            let found = build.program().bodies(types).map(|it| it.types(own)).unwrap_or_default();
            let key = |decl: &Decl| {
                Some((self.renames.package(side, decl.package?), types.text(decl.local_name?)))
            };
            let locals = found.iter().flat_map(|(_, it)| &it.named);
            let mut locals =
                HashMap::from_iter(locals.filter_map(|&ty| Some((key(types.decl(ty)?)?, ty))));
            // Namesakes in one function are only numbered, and a new one shifts the numbers.
            let repeated = locals
                .keys()
                .filter_map(|&(package, name)| Some((package, name.split_once('#')?.0)));
            let repeated = HashSet::from_iter(repeated);
            locals.retain(|key, _| !key.1.contains('#') && !repeated.contains(key));
            locals
        });
        old.iter().filter_map(|(key, &old)| Some(Both { old, new: *new.get(key)? })).collect()
    }

    fn lost_methods(&self, ty: Both<TypeId>) -> Vec<&'a str> {
        let [old, new] = [Side::Old, Side::New].map(|side| self.fingerprinter(side));
        let kept =
            self.new.selections(ty.new).iter().map(|it| (new.of_method(it.method), it.on_value));
        let kept = HashMap::from_iter(kept);
        let lost = self.old.selections(ty.old).iter().filter(|it| {
            kept.get(&old.of_method(it.method)).is_none_or(|&on_value| it.on_value && !on_value)
        });
        lost.map(|it| self.old.types.name_text(it.method.name)).collect()
    }

    /// The methods that an interface did not ask for in the base.
    pub(super) fn added_methods(&self, interface: &Both<OpenType>) -> Vec<Method> {
        let before = methods_of(self.old.types, &[interface.old.ty]);
        let before = HashSet::from_iter(
            before.iter().map(|&it| self.fingerprinter(Side::Old).of_method(it)),
        );
        let mut methods = methods_of(self.new.types, &[interface.new.ty]);
        methods.retain(|&it| !before.contains(&self.fingerprinter(Side::New).of_method(it)));
        methods
    }

    /// The types that have lost a method of an interface of today.
    pub(super) fn weakened(&self, interface: TypeId) -> BTreeSet<Both<TypeId>> {
        let types = self.new.types;
        let names = methods_of(types, &[interface]).into_iter().map(|it| types.name_text(it.name));
        names.filter_map(|name| self.by_lost_name.get(name)).flatten().copied().collect()
    }

    /// The types that may have implemented `interface` in the base, and may not today.
    pub(super) fn candidates(&self, interface: &Both<OpenType>) -> BTreeSet<Both<TypeId>> {
        let before = methods_of(self.old.types, &[interface.old.ty]);
        if before.is_empty() {
            return BTreeSet::new();
        }
        if self.added_methods(interface).is_empty() {
            return self.weakened(interface.new.ty);
        }
        // A type that has not changed still has the methods that used to be asked for.
        let namesakes = self.new.search(true, |types, index| {
            let today = |method: &Method| {
                let package = method.name.package().map(|it| self.renames.package(Side::Old, it));
                let text = types.declared_symbol(self.old.types.name_text(method.name))?;
                Some(Method { name: types.name_of(package, text), ..*method })
            };
            let methods: Option<Vec<_>> = before.iter().map(today).collect();
            in_order(index.namesakes(&methods.unwrap_or_default()))
        });
        let namesakes = namesakes.into_iter().map(|entry| self.with_earlier(entry.ty));
        namesakes.filter(|&it| self.is_comparable(it)).chain(self.types.iter().copied()).collect()
    }

    /// The form of a type that has certainly stopped implementing `interface`, while it implements
    /// `operand` on both sides.
    pub(super) fn lost_form(
        &self,
        ty: Both<TypeId>,
        interface: &Both<OpenType>,
        operand: Option<&Both<OpenType>>,
        report: &mut Report<'_>,
    ) -> Option<Forms> {
        let has = self.new.forms(ty.new, &interface.new);
        let needed = [
            (Side::Old, self.old.forms(ty.old, &interface.old)),
            (Side::Old, operand.map_or(Ok(Forms::Value), |it| self.old.forms(ty.old, &it.old))),
            (Side::New, operand.map_or(Ok(Forms::Value), |it| self.new.forms(ty.new, &it.new))),
        ];
        let had = needed.iter().map(|it| it.1.unwrap_or(Forms::Value)).min()?;
        if had <= has.unwrap_or(Forms::Neither) {
            return None;
        }
        let all = needed.into_iter().chain([(Side::New, has)]);
        let doubts = Vec::from_iter(all.filter_map(|(side, forms)| Some((side, forms.err()?))));
        doubts.iter().for_each(|&(side, doubt)| self.record_doubt(side, doubt, report));
        doubts.is_empty().then_some(had)
    }

    fn record_doubt(&self, side: Side, doubt: Doubt, report: &mut Report<'_>) {
        match side {
            Side::New => _ = self.new.certainly(Err(doubt)),
            // What could not be read in the primary build is reported as a whole.
            Side::Old if self.old.build.is_primary() && matches!(doubt, Doubt::Unreadable(_)) => {}
            Side::Old if self.old.matters(doubt) => {
                report.causes.push(Cause::InBase(self.old.cause_of(doubt).into()));
            }
            Side::Old => {}
        }
    }
}
