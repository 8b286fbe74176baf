//! Which types may have each method.

use foldhash::HashMap;

use crate::types::{Doubt, Method, Name, TypeId, Types};

/// A type's place in the order of listings.
pub(crate) type Rank = u32;

/// A type with fewer methods is not worth a list of its embedders.
const WORTH_SHARING: usize = 16;

/// The run of a sorted list whose key is `wanted`.
pub(super) fn run<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.partition_point(|item| key(item) == wanted)]
}

/// Lists a type under each method of it or its pointer. A struct that promotes many methods is
/// listed once under each large type that it embeds, and so also under the methods that it hides.
#[derive(Debug, Default)]
pub(crate) struct Postings {
    /// Sorted.
    direct: Vec<(Method, Rank)>,
    /// Sorted, each with an index of `embedders`.
    shared: Vec<(Method, u32)>,
    embedders: Vec<Vec<Rank>>,
}

/// The types under one method or name.
#[derive(Clone, Copy)]
pub(crate) struct PostingList<'a> {
    direct: &'a [(Method, Rank)],
    shared: &'a [(Method, u32)],
    embedders: &'a [Vec<Rank>],
}

impl<'a> PostingList<'a> {
    fn groups(self) -> impl Iterator<Item = &'a Vec<Rank>> {
        self.shared.iter().map(move |posting| &self.embedders[posting.1 as usize])
    }

    pub(super) fn len(&self) -> usize {
        self.direct.len() + self.groups().map(Vec::len).sum::<usize>()
    }

    /// Each signature, once or twice.
    pub(crate) fn signatures(self) -> impl Iterator<Item = TypeId> {
        let runs =
            [self.direct, self.shared].into_iter().flat_map(|it| it.chunk_by(|a, b| a.0 == b.0));
        runs.map(|run| run[0].0.signature)
    }

    /// In no order, and perhaps more than once.
    pub(crate) fn ranks(self) -> impl Iterator<Item = Rank> {
        self.direct.iter().map(|posting| posting.1).chain(self.groups().flatten().copied())
    }
}

impl Postings {
    /// Also gives the types that may have more methods, and why.
    pub(super) fn new(
        types: &Types,
        listed: impl Iterator<Item = (TypeId, Rank)>,
    ) -> (Postings, Vec<(Rank, Doubt)>) {
        let (mut postings, mut doubts) = (Postings::default(), Vec::new());
        let mut groups = HashMap::default();
        for (ty, rank) in listed {
            let mut doubt = |doubt: Option<Doubt>| doubts.extend(doubt.map(|it| (rank, it)));
            if let Some(decl) = types.plain_decl(ty) {
                postings.direct.extend(decl.methods.iter().map(|it| (it.method, rank)));
            } else if types.promotes_many(ty) {
                let embedded = types.selectors_among(ty, Some(&[]));
                doubt(embedded.doubt());
                for holder in embedded.holders() {
                    doubt(postings.add_holder(types, holder, rank, &mut groups).err());
                }
            } else {
                let set = types.method_set(ty);
                postings.direct.extend(set.on_either().iter().map(|it| (it.method, rank)));
                doubt(set.doubt());
            }
        }
        for list in [&mut postings.direct, &mut postings.shared] {
            radsort::sort_by_key(list, |(it, _)| (it.name.rank(), it.signature.get()));
            list.shrink_to_fit();
        }
        (postings, doubts)
    }

    fn add_holder(
        &mut self,
        types: &Types,
        holder: TypeId,
        rank: Rank,
        groups: &mut HashMap<TypeId, usize>,
    ) -> Result<(), Doubt> {
        // The instances of a large generic type share its list.
        let large = types.decl(holder).filter(|decl| decl.methods.len() >= WORTH_SHARING);
        let holder = large.map_or(holder, |decl| decl.ty);
        if let Some(&group) = groups.get(&holder) {
            self.embedders[group].push(rank);
            return Ok(());
        }
        let (methods, group) = (types.own_methods(holder)?.into_iter(), self.embedders.len());
        if methods.len() < WORTH_SHARING {
            self.direct.extend(methods.map(|method| (method, rank)));
        } else {
            self.shared.extend(methods.map(|method| (method, group as u32)));
            self.embedders.push(vec![rank]);
            groups.insert(holder, group);
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        let groups = self.embedders.iter().map(|it| size_of_val(it) + size_of_val(&**it));
        size_of_val(&*self.direct) + size_of_val(&*self.shared) + groups.sum::<usize>()
    }

    /// Each method, once or twice.
    pub(super) fn methods(&self) -> impl Iterator<Item = Method> {
        let lists = [&self.direct, &self.shared].into_iter();
        lists.flat_map(|list| list.chunk_by(|a, b| a.0 == b.0).map(|run| run[0].0))
    }

    /// The shared methods of generic types, whose signatures differ from one embedder to the next.
    pub(super) fn unspecialized(&self, types: &Types) -> impl Iterator<Item = Method> {
        self.shared.iter().map(|posting| posting.0).filter(|it| types.has_params(it.signature))
    }

    /// Each name of a method, once or twice.
    pub(crate) fn names(&self) -> impl Iterator<Item = Name> {
        let lists = [&self.direct, &self.shared].into_iter();
        lists.flat_map(|list| list.chunk_by(|a, b| a.0.name == b.0.name).map(|run| run[0].0.name))
    }

    fn list<K: Ord + Copy>(&self, wanted: K, key: impl Fn(Method) -> K) -> PostingList<'_> {
        let [direct, shared] =
            [&self.direct, &self.shared].map(|it| run(it, wanted, |it| key(it.0)));
        PostingList { direct, shared, embedders: &self.embedders }
    }

    pub(super) fn with_method(&self, method: Method) -> PostingList<'_> {
        self.list(method, |method| method)
    }

    /// Whatever the signature.
    pub(crate) fn with_name(&self, name: Name) -> PostingList<'_> {
        self.list(name, |method| method.name)
    }
}
