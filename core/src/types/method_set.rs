//! Method sets, cached once for a type and its pointer.

use smallvec::SmallVec;

use super::{
    CauseId, Decl, Doubt, MemberKind, Method, Name, Receiver, Selectors, Type, TypeId, Types,
};

/// A method of a type or of its pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    /// Its name and signature.
    pub method: Method,
    /// The type that declares it, or the interface that lists it. It is an embedded type if
    /// the method is promoted.
    pub holder: TypeId,
    /// How it takes its receiver.
    pub receiver: Receiver,
    /// Whether `T` has it. If not, only `*T` does.
    pub on_value: bool,
}

/// The methods of `T` and `*T`, sorted by name.
pub(super) struct Methods {
    selections: Box<[Selection]>,
    /// Kept only if something is unreadable, to tell which answers are still certain.
    doubtful: Option<Box<Selectors>>,
    /// False for interfaces and type parameters, whose pointers have no methods.
    reach_pointer: bool,
    vacuous: bool,
}

/// The methods that values of one type have.
#[derive(Clone, Copy, Debug)]
pub struct MethodSet<'a> {
    pub(super) selections: &'a [Selection],
    pub(super) doubtful: Option<&'a Selectors>,
    pub(super) through_pointer: bool,
    /// Whether the type is a constraint that no type meets, which satisfies every interface.
    pub(super) vacuous: bool,
}

impl<'a> MethodSet<'a> {
    /// The methods, sorted by [`Name`].
    pub fn iter(self) -> impl Iterator<Item = &'a Selection> {
        self.selections.iter().filter(move |selection| self.includes(selection))
    }

    /// The method called `name`.
    pub fn get(self, name: Name) -> Option<&'a Selection> {
        self.get_on_either(name).filter(|selection| self.includes(selection))
    }

    /// Like [`MethodSet::iter`], but the set of `T` also gives what only `*T` has.
    pub fn on_either(self) -> &'a [Selection] {
        self.selections
    }

    /// Like [`MethodSet::get`], but the set of `T` also gives what only `*T` has.
    pub fn get_on_either(self, name: Name) -> Option<&'a Selection> {
        let index = self.selections.binary_search_by_key(&name, |found| found.method.name);
        index.ok().map(|index| &self.selections[index])
    }

    /// Why the set may not be the true one.
    pub fn doubt(self) -> Option<Doubt> {
        self.doubtful?.doubt()
    }

    #[inline]
    pub(super) fn includes(self, selection: &Selection) -> bool {
        self.through_pointer || selection.on_value
    }
}

impl Types {
    /// The method set of `ty`.
    #[inline(always)]
    pub fn method_set(&self, ty: TypeId) -> MethodSet<'_> {
        match self.strip_pointer(ty) {
            (elem, true) => self.pointer_method_set(elem),
            (_, false) => {
                let &Methods { ref selections, ref doubtful, vacuous, .. } = self.methods(ty);
                MethodSet {
                    selections,
                    doubtful: doubtful.as_deref(),
                    through_pointer: false,
                    vacuous,
                }
            }
        }
    }

    /// The method set of `*ty`, without making that type.
    #[inline]
    pub fn pointer_method_set(&self, ty: TypeId) -> MethodSet<'_> {
        match self.methods(ty) {
            Methods { selections, doubtful, reach_pointer: true, .. } => MethodSet {
                selections,
                doubtful: doubtful.as_deref(),
                through_pointer: true,
                vacuous: false,
            },
            _ => {
                MethodSet { selections: &[], doubtful: None, through_pointer: true, vacuous: false }
            }
        }
    }

    #[inline(always)]
    fn methods(&self, ty: TypeId) -> &Methods {
        self.derived.methods.get_or_insert_with(ty, || self.collect_methods(ty))
    }

    #[cold]
    fn collect_methods(&self, ty: TypeId) -> Methods {
        let (selections, doubtful) = match self.plain_decl(ty) {
            Some(decl) => (declared_methods(decl), None),
            None => {
                let selectors = self.selectors(ty);
                (selected_methods(&selectors), selectors.doubt().map(|_| Box::new(selectors)))
            }
        };
        let kept = doubtful.as_ref().map_or(0, |kept| size_of::<Selectors>() + kept.heap_bytes());
        self.count_allocation(size_of_val(&*selections) + kept);
        let is_abstract = matches!(self.as_interface(ty), Ok(Some(_)) | Err(Doubt::Param(_)));
        let vacuous = is_abstract && self.has_empty_type_set(ty);
        Methods { selections, doubtful, reach_pointer: !is_abstract, vacuous }
    }

    /// Whether `ty` is a struct that embeds so many methods that a copy of them for each such
    /// struct would be far larger than the source. This is an estimate, and changes no answer.
    pub(crate) fn promotes_many(&self, ty: TypeId) -> bool {
        const MANY: usize = 128;
        if self.linkage().is_some() || !self.underlying(ty).is_ok_and(|it| self.has_embedding(it)) {
            return false;
        }
        let (mut pending, mut promoted) = (SmallVec::<[TypeId; 8]>::from_slice(&[ty]), 0);
        // The bound also ends a cycle of embedded pointers.
        for visited in 0..MANY {
            let Some(holder) = pending.pop() else { break };
            let listed = match self.underlying(holder).map(|it| self.get(it)) {
                Ok(Type::Struct(fields)) => {
                    let embedded = fields.iter().filter(|field| field.embedded);
                    pending.extend(embedded.map(|field| self.strip_pointer(field.ty).0));
                    0
                }
                Ok(Type::Interface(interface)) => interface.methods().len(),
                _ => 0,
            };
            if visited > 0 {
                promoted += listed + self.decl(holder).map_or(0, |decl| decl.methods.len());
            }
        }
        promoted >= MANY
    }

    /// Whether `ty` [promotes many](Self::promotes_many) methods, and has no method set yet.
    pub(crate) fn is_method_set_costly(&self, ty: TypeId) -> bool {
        self.derived.methods.get(ty).is_none() && self.promotes_many(ty)
    }

    /// The methods that `ty` declares, or lists as an interface: those that it does not promote.
    #[cfg(feature = "source")]
    pub(crate) fn own_methods(&self, ty: TypeId) -> Result<Vec<Method>, Doubt> {
        if let Ok(Some(interface)) = self.as_interface(ty) {
            return Ok(interface.methods().to_vec());
        }
        let declared = self.decl(ty).into_iter().flat_map(|decl| &decl.methods);
        let specialize = |Method { name, signature }| {
            Ok(Method { name, signature: self.specialize(signature, ty)? })
        };
        declared.map(|declared| specialize(declared.method)).collect()
    }

    /// Passes `work` a set that has at least the methods of `ty` with the sorted `names`. Where
    /// the whole set would be [large](Self::promotes_many), it is not made.
    pub(super) fn with_methods_among<T>(
        &self,
        ty: TypeId,
        names: impl Iterator<Item = Name>,
        work: impl FnOnce(MethodSet<'_>) -> T,
    ) -> T {
        self.with_uncached_if_large(ty, Some(names), work)
    }

    /// The size of the method set of `ty`, which is not kept if it is [large](Self::promotes_many).
    #[cfg(feature = "source")]
    pub(crate) fn count_methods(&self, ty: TypeId) -> usize {
        self.with_uncached_if_large(ty, None::<[Name; 0]>, |set| set.iter().count())
    }

    #[inline]
    fn with_uncached_if_large<T>(
        &self,
        ty: TypeId,
        only: Option<impl IntoIterator<Item = Name>>,
        work: impl FnOnce(MethodSet<'_>) -> T,
    ) -> T {
        let (base, through_pointer) = self.strip_pointer(ty);
        if !self.is_method_set_costly(base) {
            return work(self.method_set(ty));
        }
        let selectors = self.selectors_among(base, only.map(Vec::from_iter).as_deref());
        let (selections, doubtful) =
            (&selected_methods(&selectors), selectors.doubt().and(Some(&selectors)));
        work(MethodSet { selections, doubtful, through_pointer, vacuous: false })
    }

    /// The declaration of `ty`, in the common case that it lists all the type's methods.
    pub(crate) fn plain_decl(&self, ty: TypeId) -> Option<&Decl> {
        let decl = self.decl(ty).filter(|decl| decl.ty == ty)?;
        let underlying = self.underlying(ty).ok()?;
        let plain = match self.get(underlying) {
            Type::Struct(_) if self.linkage().is_some() || !self.has_embedding(underlying) => true,
            Type::Struct(fields) => !fields.iter().any(|field| field.embedded),
            Type::Interface(_) => false,
            _ => true,
        };
        (plain && self.unread_methods(decl).is_none()).then_some(decl)
    }

    /// Why `decl` may have methods that it does not list.
    pub(super) fn unread_methods(&self, decl: &Decl) -> Option<CauseId> {
        let cause = self.package(decl.package?).incomplete.filter(|_| decl.local_name.is_none())?;
        let underlying = decl.underlying.map(|underlying| self.get(underlying));
        (!matches!(underlying, Some(Type::Interface(_) | Type::Pointer(_)))).then_some(cause)
    }
}

fn declared_methods(decl: &Decl) -> Box<[Selection]> {
    let selections = decl.methods.iter().map(|declared| Selection {
        method: declared.method,
        holder: decl.ty,
        receiver: declared.receiver,
        on_value: declared.receiver == Receiver::Value,
    });
    selections.collect()
}

fn selected_methods(selectors: &Selectors) -> Box<[Selection]> {
    let unambiguous = selectors.members().iter().filter(|member| !member.ambiguous);
    let selections = unambiguous.filter_map(|member| {
        let MemberKind::Method { signature, receiver } = member.kind else { return None };
        let holder = selectors.holder(member);
        Some(Selection {
            method: Method { name: member.name, signature },
            holder: holder.ty,
            receiver,
            on_value: receiver == Receiver::Value || holder.indirect,
        })
    });
    selections.collect()
}
