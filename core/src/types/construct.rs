//! Builds composite types in their one canonical form.

use smallvec::SmallVec;

use super::{
    CauseId, ChanDir, Doubt, Field, Interface, Limit, Method, Name, PackageId, Signature, Term,
    Type, TypeError, TypeId, Types,
};

/// One line of an interface type.
#[derive(Clone, Debug)]
pub enum InterfaceElement {
    /// A method.
    Method(Method),
    /// An embedded interface, or a lone type term. A named type must be defined already.
    Embedded(TypeId),
    /// `A | ~B`. Named types among the terms must be defined already.
    Union(Vec<Term>),
}

/// The parts of an interface, before they are sorted.
#[derive(Default)]
struct Merged {
    methods: Vec<Method>,
    unions: Vec<Box<[Term]>>,
    unreadable: Vec<TypeId>,
    comparable: bool,
}

impl Types {
    /// `*elem`
    pub fn pointer(&self, elem: TypeId) -> Result<TypeId, TypeError> {
        self.intern_checked(Type::Pointer(elem))
    }

    /// `[]elem`
    pub fn slice(&self, elem: TypeId) -> Result<TypeId, TypeError> {
        self.intern_checked(Type::Slice(elem))
    }

    /// `[len]elem`
    pub fn array(&self, len: u64, elem: TypeId) -> Result<TypeId, TypeError> {
        self.intern_checked(Type::Array { len, elem })
    }

    /// An array whose length could not be read. `unknown` stands for all else about it, and takes
    /// the place of its element type.
    pub fn unknown_array(&self, unknown: TypeId) -> Result<TypeId, TypeError> {
        self.array(Type::UNKNOWN_LEN, unknown)
    }

    /// `map[key]value`
    pub fn map(&self, key: TypeId, value: TypeId) -> Result<TypeId, TypeError> {
        self.intern_checked(Type::Map { key, value })
    }

    /// `chan elem`, `chan<- elem` or `<-chan elem`
    pub fn chan(&self, dir: ChanDir, elem: TypeId) -> Result<TypeId, TypeError> {
        self.intern_checked(Type::Chan { dir, elem })
    }

    /// `func(params) results`
    pub fn func(&self, params: &[TypeId], results: &[TypeId]) -> Result<TypeId, TypeError> {
        self.signature(params, results, false)
    }

    /// `func(params) results`, where the last parameter, a slice `[]T`, is written `...T`.
    pub fn variadic_func(
        &self,
        params: &[TypeId],
        results: &[TypeId],
    ) -> Result<TypeId, TypeError> {
        match params.last().map(|&last| self.get(last)) {
            Some(Type::Slice(_)) => self.signature(params, results, true),
            _ => Err(TypeError::NotVariadic),
        }
    }

    fn signature(
        &self,
        params: &[TypeId],
        results: &[TypeId],
        variadic: bool,
    ) -> Result<TypeId, TypeError> {
        let types = params.iter().chain(results).copied().collect();
        let params = u32::try_from(params.len()).map_err(|_| Limit::Parts)?;
        self.intern_checked(Type::Func(Signature { types, params, variadic }))
    }

    /// `struct{ fields }`
    pub fn structure(&self, fields: impl Into<Box<[Field]>>) -> Result<TypeId, TypeError> {
        let fields = fields.into();
        if let Some(name) = self.repeated_field(&fields) {
            return Err(TypeError::DuplicateField(self.name_text(name).into()));
        }
        self.intern_checked(Type::Struct(fields))
    }

    fn repeated_field(&self, fields: &[Field]) -> Option<Name> {
        if fields.len() < 2 {
            return None;
        }
        let mut names: SmallVec<[Name; 32]> = fields.iter().map(|field| field.name).collect();
        names.sort_unstable();
        let mut repeats = names.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        repeats.find(|&name| self.name_text(name) != "_")
    }

    /// `interface{ methods }`
    pub fn interface(
        &self,
        methods: impl IntoIterator<Item = Method>,
    ) -> Result<TypeId, TypeError> {
        self.interface_of(methods.into_iter().map(InterfaceElement::Method))
    }

    /// An interface that may also embed others and restrict its type set.
    pub fn interface_of(
        &self,
        elements: impl IntoIterator<Item = InterfaceElement>,
    ) -> Result<TypeId, TypeError> {
        let mut merged = Merged::default();
        for element in elements {
            match element {
                InterfaceElement::Method(method) => {
                    self.check_signature(method)?;
                    merged.methods.push(method);
                }
                InterfaceElement::Embedded(ty) => self.embed(&mut merged, ty)?,
                InterfaceElement::Union(terms) => match terms[..] {
                    [Term { ty, tilde: false }] => self.embed(&mut merged, ty)?,
                    _ => merged.unions.extend(self.flatten_union(&terms)?),
                },
            }
            if merged.methods.len() > Limit::PARTS {
                return Err(Limit::Parts.into());
            }
        }
        let Merged { methods, mut unions, mut unreadable, comparable } = merged;
        unions.sort_unstable();
        unions.dedup();
        unions
            .sort_by_cached_key(|union| Vec::from_iter(union.iter().map(|&it| self.term_key(it))));
        if unions.iter().map(|union| union.len()).sum::<usize>() > Limit::TERMS {
            return Err(Limit::Terms.into());
        }
        unreadable.sort_unstable();
        unreadable.dedup();
        unreadable.sort_by_cached_key(|&ty| self.term_key(Term { ty, tilde: false }));
        self.intern_checked(Type::Interface(Box::new(Interface {
            methods: self.sort_methods(methods)?,
            unions: unions.into(),
            unreadable: unreadable.into(),
            comparable,
        })))
    }

    pub(super) fn check_signature(&self, method: Method) -> Result<(), TypeError> {
        match self.get(method.signature) {
            Type::Func(_) | Type::GenericMethod { .. } | Type::Unknown { .. } => Ok(()),
            _ => Err(TypeError::NotSignature(self.name_text(method.name).into())),
        }
    }

    /// Embedded interfaces may overlap, as long as they agree.
    fn sort_methods(&self, mut methods: Vec<Method>) -> Result<Box<[Method]>, TypeError> {
        methods.sort_by_cached_key(|method| self.name_order(method.name));
        let clash = methods.windows(2).find(|pair| {
            pair[0].name == pair[1].name
                && self.identical(pair[0].signature, pair[1].signature) == Ok(false)
        });
        if let Some(pair) = clash {
            return Err(TypeError::DuplicateMethod(self.name_text(pair[0].name).into()));
        }
        methods.dedup_by_key(|method| method.name);
        Ok(methods.into())
    }

    fn embed(&self, merged: &mut Merged, ty: TypeId) -> Result<(), TypeError> {
        match self.defined_as(ty)?.map(|underlying| self.get(underlying)) {
            Some(Type::Interface(interface)) => {
                merged.methods.extend(&interface.methods);
                merged.unions.extend_from_slice(&interface.unions);
                merged.unreadable.extend(&interface.unreadable);
                merged.comparable |= interface.comparable;
            }
            Some(_) => merged.unions.push([Term { ty, tilde: false }].into()),
            None => merged.unreadable.push(ty),
        }
        Ok(())
    }

    /// Replaces interfaces among `terms` by their own terms. `None` is the set of all types.
    fn flatten_union(&self, terms: &[Term]) -> Result<Option<Box<[Term]>>, TypeError> {
        let (mut flat, mut unrestricted) = (Vec::new(), false);
        for &term in terms {
            match self.defined_as(term.ty)?.map(|underlying| self.get(underlying)) {
                Some(Type::Interface(inner)) if term.tilde || !inner.methods.is_empty() => {
                    return Err(TypeError::InvalidTerm(self.spell(term.ty)));
                }
                Some(Type::Interface(inner)) => match self.terms(inner) {
                    Ok(Some(terms)) => flat.extend(terms),
                    Ok(None) if inner.comparable => {
                        return Err(TypeError::InvalidTerm(self.spell(term.ty)));
                    }
                    Ok(None) => unrestricted = true,
                    Err(doubt) => flat.push(Term { ty: self.unknown_for(doubt, term.ty)?, ..term }),
                },
                _ => flat.push(term),
            }
            if flat.len() > Limit::TERMS {
                return Err(Limit::Terms.into());
            }
        }
        self.sort_terms(&mut flat);
        Ok((!unrestricted).then(|| flat.into()))
    }

    /// A type that stands for `ty`, and of which nothing is known because of `doubt`.
    fn unknown_for(&self, doubt: Doubt, ty: TypeId) -> Result<TypeId, TypeError> {
        match doubt {
            Doubt::Unreadable(cause) => self.unknown(cause, &self.spell(ty)),
            Doubt::C(ty) => Ok(ty),
            Doubt::Limit(limit) => Err(limit.into()),
            _ => Err(TypeError::InvalidTerm(self.spell(ty))),
        }
    }

    /// The underlying type of an operand of a declaration, or `None` if it is unreadable.
    pub(super) fn defined_as(&self, ty: TypeId) -> Result<Option<TypeId>, TypeError> {
        match self.underlying(ty) {
            Ok(underlying) => Ok(Some(underlying)),
            Err(Doubt::Undefined(named)) => Err(TypeError::Undefined(self.spell(named))),
            Err(Doubt::Param(param)) => Err(TypeError::MisplacedParam(self.spell(param))),
            Err(Doubt::Limit(limit)) => Err(limit.into()),
            Err(_) => Ok(None),
        }
    }

    /// The signature of a generic method, given as what follows the method's name in the source.
    pub fn generic_method(&self, spelling: &str) -> Result<TypeId, TypeError> {
        self.intern_checked(Type::GenericMethod { spelling: self.symbol(spelling) })
    }

    /// `C.name`, as `package` sees it.
    pub fn c_type(&self, package: PackageId, name: &str) -> Result<TypeId, TypeError> {
        self.base.package(package).ok_or(TypeError::ForeignId)?;
        self.intern_checked(Type::C { package, name: self.symbol(name) })
    }

    /// A type that could not be read. The same cause and spelling give the same type, so they
    /// must be shared only by mentions that certainly denote one type.
    pub fn unknown(&self, cause: CauseId, spelling: &str) -> Result<TypeId, TypeError> {
        self.intern_checked(Type::Unknown { cause, spelling: self.symbol(spelling) })
    }
}
