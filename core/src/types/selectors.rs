//! Go's selector rules: which field or method `x.name` means, through any embedding.
//!
//! The shallowest depth at which a name occurs decides it, and two occurrences there cancel out.

use std::mem;

use foldhash::{HashMap, HashSet};

use super::{Doubt, Field, Limit, Name, PackageId, Receiver, Type, TypeId, Types};

/// The type itself, or a field embedded in it at some depth.
#[derive(Clone, Copy, Debug)]
pub struct Embedding {
    /// The embedded type, without the `*` that the field may have.
    pub ty: TypeId,
    /// The field, and its index in its struct. The type itself has none.
    pub field: Option<(usize, Field)>,
    /// Whether the path to it follows a pointer, which makes it addressable.
    pub indirect: bool,
    parent: usize,
    depth: usize,
    /// Whether several paths of this length lead to it.
    repeated: bool,
    /// The parent and field of a second such path that joins here.
    other_way: Option<(usize, Name)>,
}

/// What a name selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// A method.
    Method {
        /// Its function type, with type arguments filled in.
        signature: TypeId,
        /// How it takes its receiver. A method of an interface takes a value.
        receiver: Receiver,
    },
    /// A field.
    Field {
        /// Its type.
        ty: TypeId,
        /// Its index in its struct.
        index: usize,
    },
}

/// A field or method at the shallowest depth at which its name occurs.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// Its name.
    pub name: Name,
    /// What it is.
    pub kind: MemberKind,
    /// Whether the name occurs more than once at that depth, and so selects nothing.
    pub ambiguous: bool,
    holder: usize,
}

/// A type along the way that may have members which could not be read.
#[derive(Clone, Copy, Debug)]
struct Gap {
    holder: usize,
    /// The only package whose unexported names may hide there, if that is known.
    package: Option<PackageId>,
    doubt: Doubt,
}

impl Gap {
    /// A C struct has fields, which can take a method away, but no methods.
    fn has_only_fields(&self) -> bool {
        matches!(self.doubt, Doubt::C(_))
    }
}

/// Every name that can follow a value of one type.
#[derive(Clone, Debug)]
pub struct Selectors {
    /// In order of depth; the first is the type itself.
    embeddings: Vec<Embedding>,
    /// Sorted by name. An ambiguous name has one member for each occurrence.
    members: Vec<Member>,
    gaps: Vec<Gap>,
    /// The sorted names that may select something else, though every type could be read, and why.
    contested: Option<(Box<[Name]>, Doubt)>,
}

impl Selectors {
    /// All members, sorted by [`Name`]. An ambiguous name has one for each occurrence.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The members called `name`: none, one, or those that make it ambiguous.
    pub fn lookup(&self, name: Name) -> &[Member] {
        let rest = &self.members[self.members.partition_point(|member| member.name < name)..];
        &rest[..rest.partition_point(|member| member.name == name)]
    }

    /// The type itself, and each type that is embedded in it at any depth.
    pub fn holders(&self) -> impl Iterator<Item = TypeId> {
        self.embeddings.iter().map(|embedding| embedding.ty)
    }

    /// The type that has `member` as its own.
    pub fn holder(&self, member: &Member) -> &Embedding {
        &self.embeddings[member.holder]
    }

    /// The embedded fields that lead to `member`, outermost first.
    pub fn path(&self, member: &Member) -> Vec<Embedding> {
        self.path_to(member.holder)
    }

    /// The names of the fields on [`Selectors::path`], and on a second path if the same
    /// declaration is reached twice.
    pub fn routes(&self, member: &Member) -> Vec<Vec<Name>> {
        let names = |path: &[Embedding]| -> Vec<Name> {
            path.iter().filter_map(|step| Some(step.field?.1.name)).collect()
        };
        let path = self.path(member);
        let detour = path.iter().enumerate().find_map(|(index, step)| {
            let (parent, field) = step.other_way?;
            Some([names(&self.path_to(parent)), vec![field], names(&path[index + 1..])].concat())
        });
        [names(&path)].into_iter().chain(detour).collect()
    }

    fn path_to(&self, holder: usize) -> Vec<Embedding> {
        let steps = std::iter::successors(Some(&self.embeddings[holder]), |step| {
            Some(&self.embeddings[step.parent])
        });
        let mut path: Vec<_> = steps.take_while(|step| step.field.is_some()).copied().collect();
        path.reverse();
        path
    }

    /// Why the list of members may be incomplete.
    pub fn doubt(&self) -> Option<Doubt> {
        self.gaps.first().map(|gap| gap.doubt).or(self.contested.as_ref().map(|it| it.1))
    }

    /// Why `name` may select something other than what [`Selectors::lookup`] found.
    pub fn may_be_hidden(&self, name: Name) -> Option<Doubt> {
        if let Some((names, doubt)) = &self.contested
            && names.binary_search(&name).is_ok()
        {
            return Some(*doubt);
        }
        let depth = self.lookup(name).first().map_or(usize::MAX, |found| self.holder(found).depth);
        self.gap_for(name, |gap| {
            !gap.has_only_fields() && self.embeddings[gap.holder].depth < depth
        })
    }

    /// Why `name` may be ambiguous, or a field of a C struct, though [`Selectors::lookup`] found it
    /// once.
    pub fn may_be_ambiguous(&self, name: Name) -> Option<Doubt> {
        let found = self.lookup(name).first()?;
        self.gap_for(name, |gap| self.may_rival(gap, found))
    }

    fn may_rival(&self, gap: &Gap, member: &Member) -> bool {
        let (ours, theirs) = (self.embeddings[gap.holder].depth, self.holder(member).depth);
        gap.holder != member.holder && (ours == theirs || ours < theirs && gap.has_only_fields())
    }

    /// Forgets the C structs whose fields can take no method away.
    fn drop_harmless_gaps(&mut self) {
        let mut gaps = mem::take(&mut self.gaps);
        let methods =
            || self.members.iter().filter(|it| matches!(it.kind, MemberKind::Method { .. }));
        gaps.retain(|gap| !gap.has_only_fields() || methods().any(|it| self.may_rival(gap, it)));
        self.gaps = gaps;
    }

    fn gap_for(&self, name: Name, matters: impl Fn(&Gap) -> bool) -> Option<Doubt> {
        let may_hold = |gap: &Gap| gap.package.zip(name.package).is_none_or(|(a, b)| a == b);
        self.gaps.iter().find(|gap| may_hold(gap) && matters(gap)).map(|gap| gap.doubt)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.embeddings.capacity() * size_of::<Embedding>()
            + self.members.capacity() * size_of::<Member>()
            + self.gaps.capacity() * size_of::<Gap>()
            + self.contested.as_ref().map_or(0, |it| size_of_val(&*it.0))
    }
}

/// A breadth-first search of the embedded fields.
struct Walk<'a> {
    types: &'a Types,
    /// The only names to look for, sorted, if not all.
    only: Option<&'a [Name]>,
    found: Selectors,
    /// The members at the current depth, hidden ones included.
    level: Vec<Member>,
    decided: HashSet<Name>,
    /// Each embedded type's place in `found.embeddings`.
    seen: HashMap<TypeId, usize>,
    instances: usize,
}

impl Walk<'_> {
    fn run(mut self) -> Selectors {
        let mut start = 0;
        while start < self.found.embeddings.len() {
            let end = self.found.embeddings.len();
            (start..end).for_each(|holder| self.visit(holder));
            self.settle_level(self.found.embeddings.len() > end);
            start = end;
        }
        self.found.members.sort_by_key(|member| member.name);
        self.found.drop_harmless_gaps();
        self.found
    }

    fn visit(&mut self, holder: usize) {
        if let Err(doubt) = self.add_methods(holder).and(self.add_contents(holder)) {
            self.found.gaps.push(Gap { holder, package: None, doubt });
        }
    }

    fn wants(&self, name: Name) -> bool {
        self.only.is_none_or(|only| only.binary_search(&name).is_ok())
    }

    fn add(&mut self, holder: usize, name: Name, kind: MemberKind) {
        if !self.wants(name) {
            return;
        }
        let ambiguous = self.found.embeddings[holder].repeated;
        self.level.push(Member { name, kind, ambiguous, holder });
    }

    fn add_methods(&mut self, holder: usize) -> Result<(), Doubt> {
        let (types, ty) = (self.types, self.found.embeddings[holder].ty);
        let Some(decl) = types.decl(ty) else { return Ok(()) };
        if let Some(cause) = types.unread_methods(decl) {
            let doubt = Doubt::Unreadable(cause);
            self.found.gaps.push(Gap { holder, package: decl.package, doubt });
        }
        let find = |name: &Name| decl.methods.binary_search_by_key(name, |it| it.method.name).ok();
        let chosen = self.only.unwrap_or_default().iter().filter_map(find);
        let all = 0..if self.only.is_some() { 0 } else { decl.methods.len() };
        for declared in chosen.chain(all).map(|index| &decl.methods[index]) {
            let signature = types.specialize(declared.method.signature, ty)?;
            let kind = MemberKind::Method { signature, receiver: declared.receiver };
            self.add(holder, declared.method.name, kind);
        }
        Ok(())
    }

    /// Adds the fields of a struct, or the methods of an interface.
    fn add_contents(&mut self, holder: usize) -> Result<(), Doubt> {
        let (types, ty) = (self.types, self.found.embeddings[holder].ty);
        let underlying = types.underlying(types.constraint(ty).unwrap_or(ty))?;
        match types.get(underlying) {
            Type::Struct(fields) => {
                let mut result = Ok(());
                for (index, &field) in fields.iter().enumerate() {
                    self.add(holder, field.name, MemberKind::Field { ty: field.ty, index });
                    if field.embedded {
                        result = result.and(self.descend(holder, index, field));
                    }
                }
                Ok(result?)
            }
            Type::Interface(interface) => {
                for method in &interface.methods {
                    let (signature, receiver) = (method.signature, Receiver::Value);
                    self.add(holder, method.name, MemberKind::Method { signature, receiver });
                }
                types.all_readable(interface)
            }
            Type::C { .. } if let package @ Some(_) = types.c_field_package(underlying) => {
                self.found.gaps.push(Gap { holder, package, doubt: Doubt::C(underlying) });
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn descend(&mut self, parent: usize, index: usize, field: Field) -> Result<(), Limit> {
        let above = self.found.embeddings[parent];
        let (ty, is_pointer) = self.types.strip_pointer(field.ty);
        let depth = above.depth + 1;
        if ty == self.found.embeddings[0].ty {
            return Ok(());
        }
        if let Some(&earlier) = self.seen.get(&ty) {
            // Seen at a shallower depth, all its names are decided already.
            let earlier = &mut self.found.embeddings[earlier];
            if earlier.depth == depth {
                earlier.repeated = true;
                earlier.other_way.get_or_insert((parent, field.name));
            }
            return Ok(());
        }
        self.instances += usize::from(matches!(self.types.get(ty), Type::Instance { .. }));
        if depth > Limit::EMBEDDING {
            return Err(Limit::Embedding);
        }
        if self.instances > Limit::INSTANCES {
            return Err(Limit::Instances);
        }
        self.seen.insert(ty, self.found.embeddings.len());
        self.found.embeddings.push(Embedding {
            ty,
            field: Some((index, field)),
            indirect: above.indirect || is_pointer,
            parent,
            depth,
            repeated: above.repeated,
            other_way: None,
        });
        Ok(())
    }

    fn settle_level(&mut self, deeper: bool) {
        let mut level = mem::take(&mut self.level);
        level.retain(|member| !self.decided.contains(&member.name));
        level.sort_by_key(|member| member.name);
        for namesakes in level.chunk_by_mut(|a, b| a.name == b.name) {
            if namesakes.len() > 1 {
                namesakes.iter_mut().for_each(|member| member.ambiguous = true);
            }
        }
        if deeper {
            self.decided.extend(level.iter().map(|member| member.name));
        }
        self.found.members.append(&mut level);
        self.level = level;
    }
}

impl Types {
    /// Works out every field and method of `ty`, which should not be a pointer: those of `*T`
    /// are those of `T`. Unlike [`Types::method_set`], this is not cached.
    pub fn selectors(&self, ty: TypeId) -> Selectors {
        self.selectors_among(ty, None)
    }

    /// Like [`Types::selectors`], with only the members of the sorted names `only`, if given.
    pub(crate) fn selectors_among(&self, ty: TypeId, only: Option<&[Name]>) -> Selectors {
        let contested = self.linkage().and_then(|linkage| {
            let names = Some(self.contested_names(ty)).filter(|names| !names.is_empty())?;
            Some((names.into(), Doubt::Unreadable(linkage.unknown_depth)))
        });
        Selectors { contested, ..self.walk_selectors(ty, only) }
    }

    /// Selectors of `ty` that have at least its fields and its ambiguous names. The largest group of
    /// methods is not walked, since a name of it is ambiguous only if another holder has it too.
    #[cfg(feature = "source")]
    pub(crate) fn selectors_of_non_methods(&self, ty: TypeId) -> Selectors {
        if !self.promotes_many(ty) {
            return self.selectors(ty);
        }
        let holders = self.walk_selectors(ty, Some(&[])).embeddings;
        let declared = |it: &Embedding| self.decl(it.ty).map_or(&[][..], |decl| &decl.methods);
        let shape = |it: &Embedding| self.underlying(it.ty).ok().map(|it| self.get(it));
        let listed = |it: &Embedding| match shape(it) {
            Some(Type::Interface(interface)) => interface.methods(),
            _ => &[],
        };
        let single = holders.iter().filter(|it| !it.repeated);
        let largest = single.max_by_key(|it| declared(it).len() + listed(it).len()).map(|it| it.ty);
        let mut names = Vec::new();
        for holder in &holders {
            if let Some(Type::Struct(fields)) = shape(holder) {
                names.extend(fields.iter().map(|field| field.name));
            }
            if Some(holder.ty) != largest {
                names.extend(declared(holder).iter().map(|it| it.method.name));
                names.extend(listed(holder).iter().map(|it| it.name));
            }
        }
        names.sort_unstable();
        names.dedup();
        self.selectors_among(ty, Some(&names))
    }

    pub(super) fn walk_selectors(&self, ty: TypeId, only: Option<&[Name]>) -> Selectors {
        let root = Embedding {
            ty,
            field: None,
            indirect: false,
            parent: 0,
            depth: 0,
            repeated: false,
            other_way: None,
        };
        let walk = Walk {
            types: self,
            only,
            found: Selectors {
                embeddings: vec![root],
                members: Vec::new(),
                gaps: Vec::new(),
                contested: None,
            },
            level: Vec::new(),
            decided: HashSet::default(),
            seen: HashMap::default(),
            instances: 0,
        };
        walk.run()
    }

    /// `T` and true for `*T`; any other type and false.
    #[inline]
    pub fn strip_pointer(&self, ty: TypeId) -> (TypeId, bool) {
        match *self.get(ty) {
            Type::Pointer(elem) => (elem, true),
            _ => (ty, false),
        }
    }
}
