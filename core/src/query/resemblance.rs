//! Tells an attempt at an interface from a chance likeness to it.

use std::cell::{OnceCell, RefCell};

use foldhash::{HashMap, HashSet};

use super::context::QueryContext;
use crate::types::{Method, Name, Type, TypeId, Types};
use crate::workspace::index::{Index, Rank, Role, in_order};

/// A name that is declared with more signatures than this is used for unrelated things.
const FEW_SIGNATURES: usize = 5;

/// A method that takes nothing and gives only predeclared types says little once more types than
/// this have it.
const FEW_TYPES: usize = 8;

/// No type has more methods than this in common with an interface by chance.
const MAX_COINCIDENCES: usize = 12;

/// Whether two signatures differ in at most one parameter or result, or in at most half of them.
/// Order does not count, and neither does a `*`.
pub(super) fn are_alike(types: &Types, a: TypeId, b: TypeId) -> bool {
    let (Type::Func(a), Type::Func(b)) = (types.get(a), types.get(b)) else { return a == b };
    let (mut longest, mut differing) = (0, 0);
    for (ours, theirs) in [(a.params(), b.params()), (a.results(), b.results())] {
        let mut surplus: HashMap<TypeId, isize> = HashMap::default();
        for (list, step) in [(ours, 1), (theirs, -1)] {
            list.iter()
                .for_each(|&ty| *surplus.entry(types.strip_pointer(ty).0).or_default() += step);
        }
        let unmatched: usize = surplus.values().map(|it| it.unsigned_abs()).sum();
        longest += ours.len().max(theirs.len());
        differing += (unmatched + ours.len().abs_diff(theirs.len())) / 2;
    }
    differing <= (longest / 2).max(1)
}

/// Whether the signature `wanted` takes or gives types that packages declare, and `have` none of them.
pub(super) fn has_none_of_its_types(types: &Types, have: TypeId, wanted: TypeId) -> bool {
    let declared = |signature| {
        let mut found = HashSet::default();
        types.get(signature).for_each_part(|part| {
            let decl = types.decl(types.strip_pointer(part).0);
            found.extend(decl.filter(|it| it.package.is_some()).map(|it| it.ty));
        });
        found
    };
    let wanted = declared(wanted);
    !wanted.is_empty() && wanted.is_disjoint(&declared(have))
}

/// How common the methods of one interface are in the program.
pub(super) struct Rarity<'c, 'a> {
    context: &'c QueryContext<'a>,
    wanted: &'c [Method],
    /// How many types have all the wanted names.
    complete: OnceCell<usize>,
    commonplace: RefCell<HashMap<Vec<Method>, bool>>,
}

impl<'c, 'a> Rarity<'c, 'a> {
    pub(super) fn new(context: &'c QueryContext<'a>, wanted: &'c [Method]) -> Self {
        Rarity { context, wanted, complete: OnceCell::new(), commonplace: RefCell::default() }
    }

    /// That of the primary build, and that of what this one changes.
    fn indexes(&self) -> impl Iterator<Item = &'a Index> + use<'a> {
        let QueryContext { snapshot, build, .. } = *self.context;
        let own = (!build.is_primary()).then(|| build.index(snapshot));
        [snapshot.primary().index(snapshot)].into_iter().chain(own)
    }

    /// Whether a method of this name is no evidence unless its signature is alike too.
    pub(super) fn is_overloaded(&self, name: Name) -> bool {
        self.indexes()
            .any(|it| it.postings.with_name(name).signatures().nth(FEW_SIGNATURES).is_some())
    }

    /// How many types other than interfaces have all the names of `methods`.
    fn holders(&self, methods: &[Method]) -> usize {
        let count = |index: &Index| {
            let mut ranks: Vec<Rank> = in_order(index.namesakes(methods));
            ranks.retain(|&rank| index.entry(rank).role == Role::Concrete);
            for method in methods.iter().take(MAX_COINCIDENCES) {
                let having = in_order(index.postings.with_name(method.name).ranks());
                ranks.retain(|rank| having.binary_search(rank).is_ok());
            }
            ranks.len()
        };
        self.indexes().map(count).sum()
    }

    /// Whether having just these of the wanted methods is no sign of an attempt at the rest: many
    /// types do, and there is another reason to have each.
    pub(super) fn is_commonplace(&self, shared: Vec<Method>) -> bool {
        shared.len() <= MAX_COINCIDENCES
            && *self.commonplace.borrow_mut().entry(shared).or_insert_with_key(|it| self.judge(it))
    }

    fn judge(&self, shared: &[Method]) -> bool {
        let complete = *self.complete.get_or_init(|| self.holders(self.wanted));
        let partial = self.holders(shared).saturating_sub(complete);
        if partial <= (2 * shared.len()).max(complete / 4) {
            return false;
        }
        let of_others = self.of_smaller_interfaces(shared);
        // Plain methods that nearly always come together were most likely written together.
        let widespread = if shared.len() == 1 { FEW_TYPES } else { FEW_TYPES.max(2 * partial) };
        shared.iter().all(|&method| {
            of_others.contains(&method.name)
                || self.is_plain(method) && self.holders(&[method]) > widespread
        })
    }

    /// The names in the interfaces that ask for nothing but some of `shared`.
    fn of_smaller_interfaces(&self, shared: &[Method]) -> Vec<Name> {
        let (context, mut names) = (self.context, Vec::new());
        for index in self.indexes() {
            let filed = index.interfaces_for(shared.iter().map(|it| it.name)).into_iter();
            let entries = filed.map(|rank| index.entry(rank));
            for entry in entries.filter(|it| context.build.named(it.ty).is_some()) {
                if let Ok(Some(smaller)) = context.types.as_interface(entry.ty)
                    && smaller.methods().iter().all(|it| shared.contains(it))
                {
                    names.extend(smaller.methods().iter().map(|it| it.name));
                }
            }
        }
        names
    }

    /// Like `Close() error` and `Name() string`.
    fn is_plain(&self, method: Method) -> bool {
        let types = self.context.types;
        let is_predeclared =
            |&ty: &TypeId| ty == TypeId::ERROR || matches!(types.get(ty), Type::Basic(_));
        matches!(types.get(method.signature), Type::Func(it)
            if it.params().is_empty() && it.results().iter().all(is_predeclared))
    }
}
