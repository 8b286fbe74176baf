//! The upper layer: interning, and access to both layers through ids.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::id_space::Entry;
use super::interner::Interner;
use super::layout::Shape;
use super::local::LocalDecl;
use super::method_set::Methods;
use super::{
    Cause, CauseId, Decl, Declarations, Doubt, IdMap, IdSpace, Limit, Name, Origin, Package,
    PackageId, Position, Requirements, Symbol, Target, Truth, Type, TypeError, TypeId, is_exported,
};

/// An allowance for the allocator's header and rounding, on each allocation.
const ALLOCATION_OVERHEAD: usize = 16;

/// How many types are chained to their newest part. Further ones are hashed.
const CHAINED_USERS: usize = 8;

/// Stands in for an id that other declarations issued.
static FOREIGN: Entry = Entry {
    ty: Type::Unknown { cause: CauseId::from_index(0), spelling: Symbol::from_index(0) },
    parts: 1,
    depth: 0,
    has_embedding: false,
    has_params: false,
    has_opaque: true,
    first_user: OnceLock::new(),
    next_user: OnceLock::new(),
};

/// What has been worked out about each type so far.
#[derive(Default)]
pub(super) struct Derived {
    pub(super) underlying: IdMap<Result<TypeId, Doubt>>,
    pub(super) methods: IdMap<Methods>,
    pub(super) requirements: IdMap<Requirements>,
    pub(super) shapes: IdMap<Result<Shape, Doubt>>,
    pub(super) ptrdata: IdMap<Result<u64, Doubt>>,
    pub(super) comparable: IdMap<Truth>,
    pub(super) strictly_comparable: IdMap<Truth>,
}

impl Derived {
    fn bytes(&self) -> usize {
        self.underlying.bytes()
            + self.methods.bytes()
            + self.requirements.bytes()
            + self.shapes.bytes()
            + self.ptrdata.bytes()
            + self.comparable.bytes()
            + self.strictly_comparable.bytes()
    }
}

/// Frozen [`Declarations`], and all the types and facts derived from them on demand.
///
/// Every method takes `&self` and may be called from any thread. Ids from the declarations hold
/// in every `Types` laid on them; ids that this layer adds hold only here.
pub struct Types {
    pub(super) base: Arc<Declarations>,
    /// That of `base`, one load nearer.
    pub(crate) ids: Arc<IdSpace>,
    symbols: Interner<Box<str>>,
    types: Interner<Entry>,
    pub(super) locals: boxcar::Vec<LocalDecl>,
    /// Lets a cache that holds this layer's ids tell it from others, and know when it is gone.
    #[cfg(feature = "source")]
    pub(crate) identity: Arc<()>,
    pub(super) derived: Derived,
    bytes: AtomicUsize,
}

impl fmt::Debug for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Types").field("declarations", &self.base).finish_non_exhaustive()
    }
}

impl Types {
    /// Lays an empty layer on `declarations`.
    pub fn new(declarations: Arc<Declarations>) -> Types {
        Types {
            symbols: Interner::starting_at(declarations.symbol_count),
            types: Interner::starting_at(declarations.type_count),
            ids: declarations.ids.clone(),
            base: declarations,
            locals: boxcar::Vec::new(),
            #[cfg(feature = "source")]
            identity: Arc::default(),
            derived: Derived::default(),
            bytes: AtomicUsize::new(0),
        }
    }

    /// An estimate, on the high side, of the memory that this layer has added.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed) + self.derived.bytes()
    }

    pub(crate) fn count_allocation(&self, bytes: usize) {
        self.bytes.fetch_add(bytes + ALLOCATION_OVERHEAD, Relaxed);
    }

    /// Whether it was laid on these very declarations.
    #[cfg(feature = "source")]
    pub(crate) fn lies_on(&self, declarations: &Arc<Declarations>) -> bool {
        Arc::ptr_eq(&self.base, declarations)
    }

    /// The architecture that layouts are for.
    pub fn target(&self) -> Target {
        self.base.target
    }

    /// The structure of a type. An id that is none of this universe's reads as unknown.
    #[inline]
    pub fn get(&self, id: TypeId) -> &Type {
        &self.entry(id).ty
    }

    /// Fails if no type has this id, which another universe must then have issued.
    #[inline]
    pub fn check_issued(&self, id: TypeId) -> Result<(), Doubt> {
        let issued = self.types.contains(id.index());
        if issued { Ok(()) } else { Err(Doubt::Unreadable(CauseId::from_index(0))) }
    }

    /// Whether the type mentions a type parameter.
    pub fn has_params(&self, id: TypeId) -> bool {
        self.entry(id).has_params
    }

    /// Whether the type mentions an unreadable or C type, and so may be identical to a type
    /// with another id.
    pub fn has_opaque(&self, id: TypeId) -> bool {
        self.entry(id).has_opaque
    }

    /// Whether the type is, or spells out, a struct with an embedded field.
    pub(crate) fn has_embedding(&self, id: TypeId) -> bool {
        self.entry(id).has_embedding
    }

    /// How many parts the type has when written out, which [`Limit::PARTS`] bounds.
    pub fn part_count(&self, id: TypeId) -> usize {
        self.entry(id).parts as usize
    }

    #[inline]
    pub(super) fn entry(&self, id: TypeId) -> &Entry {
        self.types.get(&self.ids.types, id.index()).unwrap_or(&FOREIGN)
    }

    /// The one id of `ty`.
    ///
    /// Most types are made soon after their newest part, of which few others are made: `*T`, `[]*T`,
    /// `func() *T`. So the first few are chained to that part, in memory that this thread has just
    /// used, and only the rest go through the shared hash table.
    pub(super) fn intern(&self, ty: Type) -> Result<TypeId, Limit> {
        self.intern_after(ty.newest_part(), ty)
    }

    /// Interns a type whose parts came from the caller.
    pub(super) fn intern_checked(&self, ty: Type) -> Result<TypeId, TypeError> {
        let newest = ty.newest_part();
        if newest.is_some_and(|part| std::ptr::eq(self.entry(part), &FOREIGN)) {
            return Err(TypeError::ForeignId);
        }
        Ok(self.intern_after(newest, ty)?)
    }

    fn intern_after(&self, newest: Option<TypeId>, mut ty: Type) -> Result<TypeId, Limit> {
        let (below, first) = (&self.ids.types, self.types.top(&self.ids.types).first());
        let part = newest.filter(|&part| part > TypeId::COMPARABLE).map(TypeId::index);
        if let Some(part) = part
            && let Some(entry) = self.types.get(below, part)
        {
            // A chain lies in one layer, and that of a finished one may go on past what this sees.
            let (mut link, is_frozen) = (&entry.first_user, part < first);
            for _ in 0..CHAINED_USERS {
                if link.get().is_none() && !is_frozen {
                    let mut new = Some(self.measure(ty)?);
                    let user = *link.get_or_init(|| self.push(new.take().expect("this runs once")));
                    // Another thread may have come first.
                    let Some(unused) = new else { return Ok(user) };
                    ty = unused.ty;
                }
                let Some(&user) = link.get().filter(|it| !is_frozen || it.index() < first) else {
                    break;
                };
                let entry = self.entry(user);
                if entry.ty == ty {
                    return Ok(user);
                }
                link = &entry.next_user;
            }
        }
        let hash = self.ids.hasher.hash_one(&ty);
        let same = |entry: &Entry, ty: &Type| entry.ty == *ty;
        let index = self.types.intern(below, hash, ty, same, |ty| self.measure(ty))?;
        Ok(TypeId::from_index(index))
    }

    /// Gives an id to a type that is certain to be new, and that the caller alone will find again.
    pub(super) fn add_unhashed(&self, ty: Type) -> Result<TypeId, Limit> {
        self.measure(ty).map(|entry| self.push(entry))
    }

    fn push(&self, entry: Entry) -> TypeId {
        TypeId::from_index(self.types.top(&self.ids.types).push(entry))
    }

    fn measure(&self, ty: Type) -> Result<Entry, Limit> {
        let (mut parts, mut depth) = (1 + self.parts_of_long_texts(&ty), 0);
        let mut has_embedding =
            matches!(&ty, Type::Struct(fields) if fields.iter().any(|it| it.embedded));
        let mut has_params = matches!(ty, Type::Param { .. });
        let mut has_opaque = match ty {
            Type::Instance { origin, .. } => self.has_opaque(origin),
            Type::Interface(ref interface) => !interface.unreadable.is_empty(),
            _ => matches!(ty, Type::C { .. } | Type::Unknown { .. }),
        };
        ty.for_each_part(|part| {
            let part = self.entry(part);
            parts = parts.saturating_add(part.parts as usize);
            depth = depth.max(usize::from(part.depth) + 1);
            has_embedding |= part.has_embedding;
            has_params |= part.has_params;
            has_opaque |= part.has_opaque;
        });
        const { assert!(Limit::NESTING == u8::MAX as usize + 1) };
        let depth = u8::try_from(depth).map_err(|_| Limit::Nesting)?;
        if parts > Limit::PARTS {
            return Err(Limit::Parts);
        }
        // The margin covers threads that pass this check together.
        if self.types.top(&self.ids.types).end() >= (1 << TypeId::BITS) - (1 << 16) {
            return Err(Limit::Types);
        }
        self.count_allocation(Interner::<Entry>::BYTES_PER_VALUE + ty.heap_bytes());
        let (parts, (first_user, next_user)) = (parts as u32, Default::default());
        Ok(Entry { ty, parts, depth, has_embedding, has_params, has_opaque, first_user, next_user })
    }

    /// Long names and tags count too, or a few parts could take gigabytes to write out.
    fn parts_of_long_texts(&self, ty: &Type) -> usize {
        let parts = |text: Symbol| self.text(text).len() / Limit::BYTES_PER_PART;
        match ty {
            Type::Struct(fields) => {
                fields.iter().map(|field| parts(field.name.text) + field.tag.map_or(0, parts)).sum()
            }
            Type::Interface(interface) => {
                interface.methods.iter().map(|method| parts(method.name.text)).sum()
            }
            _ => 0,
        }
    }

    /// Interns a string.
    pub fn symbol(&self, text: &str) -> Symbol {
        let hash = self.ids.hasher.hash_one(text);
        let make = |text: &str| {
            self.count_allocation(Interner::<Box<str>>::BYTES_PER_VALUE + text.len());
            Ok::<_, Infallible>(text.into())
        };
        let Ok(index) = self.symbols.intern(&self.ids.symbols, hash, text, |a, b| **a == **b, make);
        Symbol::from_index(index)
    }

    /// The symbol for `text`, if the finished declarations have one. This interns nothing.
    pub fn declared_symbol(&self, text: &str) -> Option<Symbol> {
        let hash = self.ids.hasher.hash_one(text);
        self.symbols
            .find_below(&self.ids.symbols, hash, |known| **known == *text)
            .map(Symbol::from_index)
    }

    /// The type `C.name` of a package, if the finished declarations have it. This interns nothing.
    #[cfg(feature = "source")]
    pub(crate) fn declared_c_type(&self, package: PackageId, name: Symbol) -> Option<TypeId> {
        let ty = &Type::C { package, name };
        let hash = self.ids.hasher.hash_one(ty);
        self.types
            .find_below(&self.ids.types, hash, |known| known.ty == *ty)
            .map(TypeId::from_index)
    }

    /// The string behind a symbol.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.get(&self.ids.symbols, symbol.index()).map_or("?", |text| text)
    }

    /// The field or method name `text`, as code in `package` means it.
    pub fn name(&self, package: PackageId, text: &str) -> Name {
        self.name_of(Some(package), self.symbol(text))
    }

    /// Like [`Types::name`], for an interned identifier. An unexported name of no package equals
    /// none that a package declares.
    #[inline]
    pub fn name_of(&self, package: Option<PackageId>, text: Symbol) -> Name {
        Name { text, package: package.filter(|_| !is_exported(self.text(text))) }
    }

    /// The identifier of a name.
    pub fn name_text(&self, name: Name) -> &str {
        self.text(name.text)
    }

    /// Go's order of methods: exported ones first, then by name, then by import path.
    pub fn compare_names(&self, a: Name, b: Name) -> Ordering {
        self.name_order(a).cmp(&self.name_order(b))
    }

    pub(super) fn name_order(&self, name: Name) -> impl Ord {
        let text = self.text(name.text);
        let path = name.package.and_then(|id| self.base.package(id));
        (!is_exported(text), text, path.map(|package| &package.path), name)
    }

    /// Every package.
    pub fn packages(&self) -> impl Iterator<Item = (PackageId, &Package)> {
        let packages = self.base.packages.iter().enumerate();
        packages
            .filter_map(|(index, it)| Some((PackageId::from_index(index), &it.as_ref()?.package)))
    }

    /// A package of these declarations. An id of other declarations reads as a nameless package.
    pub fn package(&self, id: PackageId) -> &Package {
        static NAMELESS: Package = Package {
            path: String::new(),
            name: String::new(),
            origin: Origin::Dependency,
            incomplete: None,
        };
        self.base.package(id).unwrap_or(&NAMELESS)
    }

    /// The package with this import path.
    pub fn find_package(&self, path: &str) -> Option<PackageId> {
        self.ids.find_package(path).filter(|&id| self.base.of_package(id).is_some())
    }

    /// Why something is unreadable.
    pub fn cause(&self, id: CauseId) -> &Cause {
        self.ids.cause(id)
    }

    /// Records something that could not be read.
    pub fn add_cause(&self, cause: Cause) -> CauseId {
        self.ids.add_cause(cause)
    }

    /// Every named type, `error` and `comparable` first, and then package by package.
    pub fn decls(&self) -> impl Iterator<Item = &Decl> {
        let declared = self.base.packages.iter().flatten().flat_map(|package| package.iter());
        self.base.predeclared.iter().chain(declared.filter(|decl| !decl.is_alias))
    }

    /// The named types and the aliases of one package.
    pub fn declared_in(&self, package: PackageId) -> impl Iterator<Item = &Decl> {
        self.base.of_package(package).into_iter().flat_map(|package| package.iter())
    }

    /// The named type or alias that `package` calls `name`.
    #[inline]
    pub fn lookup(&self, package: PackageId, name: Symbol) -> Option<&Decl> {
        self.base.of_package(package)?.lookup(name)
    }

    /// The declaration of the alias that `id` is.
    #[inline]
    pub fn alias(&self, id: TypeId) -> Option<&Decl> {
        self.decl(id).filter(|decl| decl.is_alias)
    }

    /// The declaration of a named type, or of the generic type behind an instance.
    #[inline]
    pub fn decl(&self, id: TypeId) -> Option<&Decl> {
        let named = match self.get(id) {
            Type::Instance { origin, .. } => self.get(*origin),
            other => other,
        };
        match named {
            Type::Named(decl) => self.decl_by_id(*decl),
            _ => None,
        }
    }

    /// The declared package that an unexported name belongs to. A client's text is in none.
    pub fn package_of(&self, name: Name) -> Option<&Package> {
        self.base.package(name.package?)
    }

    /// The fields or interface methods that `owner` has without promotion: for each, the named
    /// type whose declaration spells it out, and where.
    pub fn locate_members(&self, owner: TypeId) -> foldhash::HashMap<Name, (TypeId, Position)> {
        let (mut places, mut seen) = (foldhash::HashMap::default(), foldhash::HashSet::default());
        let mut pending = Vec::from_iter(self.decl(owner));
        while let Some(decl) = pending.pop() {
            for &(name, position) in &decl.members {
                places.entry(name).or_insert((decl.ty, position));
            }
            let inherited = decl.inherits.iter().rev().filter_map(|&ty| self.decl(ty));
            pending.extend(inherited.filter(|decl| seen.insert(decl.ty)));
        }
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Builder;

    /// More types of one newest part than its chain holds.
    fn arrays(types: &Types, elem: TypeId) -> Vec<TypeId> {
        (0..2 * CHAINED_USERS as u64).map(|len| types.array(len, elem).unwrap()).collect()
    }

    #[test]
    fn racing_threads_agree_on_every_id() {
        let builder = Builder::default();
        let elems = Vec::from_iter((0..2000).map(|len| builder.array(len, TypeId::INT).unwrap()));
        let start = std::sync::Barrier::new(2);
        let intern = || {
            start.wait();
            Vec::from_iter(elems.iter().flat_map(|&elem| arrays(&builder, elem)))
        };
        let (ours, theirs) = std::thread::scope(|scope| {
            let theirs = scope.spawn(intern);
            (intern(), theirs.join().unwrap())
        });
        assert_eq!(ours, theirs);
        assert_eq!(foldhash::HashSet::from_iter(&ours).len(), ours.len());
    }

    #[test]
    fn a_layer_keeps_its_ids_while_a_chain_grows_below_it() {
        let first = Builder::default();
        let (ids, elem) = (first.ids.clone(), first.slice(TypeId::INT).unwrap());
        let pointer = first.pointer(elem).unwrap();
        let upper = Types::new(first.finish().unwrap());
        let before = arrays(&upper, elem);

        // The same numbers now stand for other types below.
        let later = Builder::in_space(ids, Target::default());
        later.slice(elem).unwrap();
        assert_ne!(arrays(&later, elem), before);
        assert_eq!((arrays(&upper, elem), upper.pointer(elem)), (before, Ok(pointer)));
        assert_eq!(*upper.get(upper.slice(elem).unwrap()), Type::Slice(elem));
    }
}
