//! Follows every descriptor of a program, and declares the types that they describe.
//!
//! A named type is declared when it is first met and defined later, so only unnamed types recurse.

use std::borrow::Cow;
use std::mem;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::build_info::BuildInfo;
use super::contents::{Contents, Flag, LinkedItab, TypeDescriptor};
use super::descriptor::{Descriptor, NameEntry};
use super::error::{BinaryError, Damage};
use super::module::Module;
use super::names::{self, InstanceName, LocalNumbers};
use crate::types::{
    Basic, Builder, Cause, CauseId, Field, Kind, Limit, Linkage, Method, Name, Package, PackageId,
    Receiver, Symbol, Target, TypeError, TypeId,
};

/// How many times the file's size may be read. Descriptors that overlap could otherwise make a
/// small file stand for any amount of work and memory.
const READS_PER_BYTE: u64 = 4;
const TOO_MUCH: Damage = Damage("its types describe more than the file can hold");
const MAX_PATH_BYTES: usize = 4096;

const DROPPED_SIGNATURE: &str =
    "the linker dropped the signature of a method that nothing calls; ask about the source";
const NO_INSTANCE: &str = "a compiled program has only those instances of a generic type \
    that it uses; `itab types` lists them";
const UNKNOWN_DEPTH: &str = "a compiled program does not say at which depth a method is promoted";
const NO_POINTER: &str = "the program has no descriptor for a pointer, so its methods are unknown";
const INTERNAL: &str = "a type is of the compiler's own making";

/// The name of a field or method, which many descriptors share.
#[derive(Clone, Copy)]
struct Member {
    text: Symbol,
    package: Option<PackageId>,
    tag: Option<Symbol>,
    embedded: bool,
}

/// A generic type, which has no descriptor but is part of the names of its instances.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Generic<'a> {
    package: PackageId,
    name: &'a str,
    param_count: usize,
}

struct Declarer<'a> {
    module: &'a Module<'a>,
    info: &'a BuildInfo,
    builder: Builder,
    /// How many more bytes may be read.
    allowance: u64,
    /// These three are by address.
    types: HashMap<u64, TypeId>,
    members: HashMap<u64, Member>,
    packages: HashMap<u64, (PackageId, &'a str)>,
    undefined: Vec<(TypeId, Descriptor<'a>)>,
    generics: Vec<Generic<'a>>,
    local_numbers: LocalNumbers,
    descriptors: Vec<Option<TypeDescriptor>>,
    linkage: Linkage,
    internal: CauseId,
    no_pointer: CauseId,
}

/// Either of the two ends the reading of a type, but only damage ends that of the program.
enum Failure {
    Damage(Damage),
    Type(TypeError),
}

impl From<Damage> for Failure {
    fn from(damage: Damage) -> Failure {
        Failure::Damage(damage)
    }
}

impl From<TypeError> for Failure {
    fn from(error: TypeError) -> Failure {
        Failure::Type(error)
    }
}

type Result<T> = std::result::Result<T, Failure>;

pub(super) fn declare(
    module: &Module<'_>,
    info: &BuildInfo,
) -> std::result::Result<Contents, BinaryError> {
    Declarer::new(module, info).and_then(Declarer::run).map_err(|failure| match failure {
        Failure::Damage(damage) => damage.into(),
        Failure::Type(error) => BinaryError::Damaged(error.to_string()),
    })
}

impl<'a> Declarer<'a> {
    fn new(module: &'a Module<'a>, info: &'a BuildInfo) -> Result<Declarer<'a>> {
        let mut target =
            Target::with_word_size(module.image.encoding.word as u8).unwrap_or_default();
        target.direct = module.release.direct_rule();
        let (builder, file_bytes) = (Builder::new(target), module.image.file.len());
        let cause = |it: &str| builder.add_cause(Cause { message: it.into(), position: None });
        Ok(Declarer {
            module,
            info,
            allowance: READS_PER_BYTE * file_bytes as u64,
            types: HashMap::default(),
            members: HashMap::default(),
            packages: HashMap::default(),
            undefined: Vec::new(),
            generics: Vec::new(),
            local_numbers: LocalNumbers::new(module.release, file_bytes),
            descriptors: Vec::new(),
            linkage: Linkage {
                dropped_signature: builder.unknown(cause(DROPPED_SIGNATURE), "func(?)")?,
                kept_signatures: HashSet::default(),
                no_instance: cause(NO_INSTANCE),
                unknown_depth: cause(UNKNOWN_DEPTH),
            },
            internal: cause(INTERNAL),
            no_pointer: cause(NO_POINTER),
            builder,
        })
    }

    fn run(mut self) -> Result<Contents> {
        let listed = self.module.listed_types()?;
        // Growing these by steps would touch twice the memory. Named types are not listed.
        let expected = (2 * listed.len()).min(self.module.image.file.len() / 256);
        self.types.reserve(expected);
        self.descriptors.reserve(expected);
        for address in listed {
            self.ty(address, 0)?;
        }
        let itabs = self.module.itabs()?.into_iter().map(|address| self.itab(address));
        let itabs = itabs.collect::<Result<_>>()?;
        while let Some((named, descriptor)) = self.undefined.pop() {
            self.define(named, &descriptor)?;
        }
        self.declare_generics()?;
        let declarations = self.builder.finish_linked(self.linkage)?;
        Ok(Contents { declarations, descriptors: self.descriptors, itabs })
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.allowance = self.allowance.checked_sub(bytes).ok_or(TOO_MUCH)?;
        Ok(())
    }

    fn descriptor(&mut self, address: u64) -> Result<Descriptor<'a>> {
        let descriptor = self.module.descriptor(address)?;
        self.spend(descriptor.total_bytes())?;
        Ok(descriptor)
    }

    fn name(&mut self, address: u64) -> Result<NameEntry<'a>> {
        let name = NameEntry::read(self.module.image, address)?;
        self.spend((name.text.len() + name.tag.len()) as u64)?;
        Ok(name)
    }

    /// The type as `reflect` spells it.
    fn spelling(&mut self, descriptor: &Descriptor<'a>) -> Result<&'a str> {
        let text = self.name(self.module.address(descriptor.string()))?.text;
        Ok(text.strip_prefix('*').filter(|_| descriptor.has(Flag::ExtraStar)).unwrap_or(text))
    }

    /// The package whose path is at `address`, and that path as the compiler wrote it.
    fn package(&mut self, address: u64) -> Result<(PackageId, &'a str)> {
        if let Some(&known) = self.packages.get(&address) {
            return Ok(known);
        }
        let written = self.name(address)?.text;
        let path = self.info.import_path(written);
        if path.len() > MAX_PATH_BYTES {
            return Err(Damage("an import path is too long").into());
        }
        let id = self.builder.find_package(path).unwrap_or_else(|| {
            let package = Package::new(path, "");
            self.builder.add_package(Package { origin: self.info.origin(written), ..package })
        });
        self.packages.insert(address, (id, written));
        Ok((id, written))
    }

    fn package_at(&mut self, address: Option<u64>) -> Result<Option<PackageId>> {
        address.filter(|&it| it != 0).map(|it| Ok(self.package(it)?.0)).transpose()
    }

    fn member(&mut self, address: u64) -> Result<Member> {
        if let Some(&known) = self.members.get(&address) {
            return Ok(known);
        }
        let NameEntry { text, tag, package, embedded } = self.name(address)?;
        let member = Member {
            text: self.builder.symbol(text),
            package: self.package_at(package.map(|offset| self.module.address(offset)))?,
            tag: (!tag.is_empty()).then(|| self.builder.symbol(&String::from_utf8_lossy(tag))),
            embedded,
        };
        self.members.insert(address, member);
        Ok(member)
    }

    fn method_name(&mut self, offset: u32, owner: Option<PackageId>) -> Result<Name> {
        let member = self.member(self.module.address(offset))?;
        Ok(self.builder.name_of(member.package.or(owner), member.text))
    }

    /// The type whose descriptor is at `address`, inside `depth` unnamed types.
    fn ty(&mut self, address: u64, depth: usize) -> Result<TypeId> {
        if let Some(&known) = self.types.get(&address) {
            return Ok(known);
        }
        let descriptor = self.descriptor(address)?;
        let ty = match descriptor.has(Flag::Named) {
            true => self.named(&descriptor)?,
            false => self.unnamed(&descriptor, depth)?,
        };
        self.types.insert(address, ty);
        if self.descriptors.len() <= ty.index() {
            self.descriptors.resize(ty.index() + 1, None);
        }
        // The compiler also describes some arrays and structs for its own use, without `==`.
        if self.descriptors[ty.index()].is_none() || descriptor.has_equality() {
            let layout = descriptor.layout()?;
            self.spend(layout.mask.len() as u64)?;
            self.descriptors[ty.index()] = Some(layout);
        }
        Ok(ty)
    }

    fn unnamed(&mut self, descriptor: &Descriptor<'a>, depth: usize) -> Result<TypeId> {
        // A map's bucket has no name and yet points to itself.
        if descriptor.kind == Kind::Struct
            && let spelling = self.spelling(descriptor)?
            && !spelling.starts_with("struct")
        {
            return Ok(self.builder.unknown(self.internal, spelling)?);
        }
        let ty = self.structure_or_unknown(descriptor, depth)?;
        if descriptor.kind == Kind::Func && !self.builder.has_opaque(ty) {
            self.linkage.kept_signatures.insert(ty);
        }
        Ok(ty)
    }

    fn structure_or_unknown(
        &mut self,
        descriptor: &Descriptor<'a>,
        depth: usize,
    ) -> Result<TypeId> {
        match self.structure(descriptor, depth) {
            Err(Failure::Type(error)) => {
                let spelling = self.spelling(descriptor)?;
                let cause = Cause { message: error.to_string(), position: None };
                Ok(self.builder.unknown(self.builder.add_cause(cause), spelling)?)
            }
            other => other,
        }
    }

    /// The underlying type.
    fn structure(&mut self, it: &Descriptor<'a>, depth: usize) -> Result<TypeId> {
        // This also ends a cycle of unnamed types.
        if depth >= Limit::NESTING {
            return Err(TypeError::from(Limit::Nesting).into());
        }
        let depth = depth + 1;
        let elem = match it.kind {
            Kind::Basic(basic) => return Ok(basic.id()),
            Kind::Func => return self.signature(it, depth),
            Kind::Struct => return self.fields(it, depth),
            Kind::Interface => return self.interface(it, depth),
            _ => self.ty(it.elem(), depth)?,
        };
        Ok(match it.kind {
            Kind::Pointer => self.builder.pointer(elem),
            Kind::Slice => self.builder.slice(elem),
            Kind::Array => self.builder.array(it.array_len(), elem),
            Kind::Chan => self.builder.chan(it.chan_dir(), elem),
            _ => self.ty(it.map_key(), depth).map(|key| self.builder.map(key, elem))?,
        }?)
    }

    fn signature(&mut self, it: &Descriptor<'a>, depth: usize) -> Result<TypeId> {
        let mut types = SmallVec::<[TypeId; 8]>::new();
        for address in it.params_and_results()? {
            types.push(self.ty(address, depth)?);
        }
        let (params, results) = types.split_at(it.param_count());
        Ok(match it.is_variadic() {
            true => self.builder.variadic_func(params, results),
            false => self.builder.func(params, results),
        }?)
    }

    fn fields(&mut self, it: &Descriptor<'a>, depth: usize) -> Result<TypeId> {
        let (owner, entries) = (self.package_at(Some(it.members_package()))?, it.fields()?);
        let mut fields = Vec::with_capacity(entries.size_hint().0);
        for entry in entries {
            let Member { text, tag, embedded, .. } = self.member(entry.name)?;
            let name = self.builder.name_of(owner, text);
            fields.push(Field { name, ty: self.ty(entry.ty, depth)?, embedded, tag });
        }
        Ok(self.builder.structure(fields)?)
    }

    fn interface(&mut self, it: &Descriptor<'a>, depth: usize) -> Result<TypeId> {
        let (owner, mut methods) = (self.package_at(Some(it.members_package()))?, Vec::new());
        for entry in it.interface_methods()? {
            let signature = entry.signature.ok_or(Damage("an interface lacks a signature"))?;
            let signature = self.ty(self.module.address(signature), depth)?;
            methods.push(Method { name: self.method_name(entry.name, owner)?, signature });
        }
        Ok(self.builder.interface(methods)?)
    }

    /// Declares a named type, and leaves it to be defined.
    fn named(&mut self, descriptor: &Descriptor<'a>) -> Result<TypeId> {
        let spelling = self.spelling(descriptor)?;
        let (Some(offset), Some((package_name, name))) =
            (descriptor.package(), spelling.split_once('.'))
        else {
            let predeclared = TypeId::predeclared(spelling).map(Ok);
            return Ok(
                predeclared.unwrap_or_else(|| self.builder.unknown(self.internal, spelling))?
            );
        };
        let (package, path) = self.package(self.module.address(offset))?;
        if (path, descriptor.kind) == ("unsafe", Kind::Basic(Basic::UnsafePointer)) {
            return Ok(TypeId::UNSAFE_POINTER);
        }
        if names::is_shape(path, name) {
            return Ok(self.builder.unknown(self.internal, spelling)?);
        }
        // Each type's full name repeats the path.
        self.spend(self.builder.package(package).path.len() as u64)?;
        self.builder.name_package(package, package_name)?;

        let local_number = self.local_numbers.find(path, name, descriptor.hash());
        let mut full = Cow::from(name);
        if let Some((generic, _)) = name.split_once('[') {
            let instance =
                InstanceName::new(name, self.info.import_path("main"), self.allowance as usize);
            let InstanceName { text, argument_count } = instance.ok_or(TOO_MUCH)?;
            self.spend(text.len() as u64)?;
            let generic = Generic { package, name: generic, param_count: argument_count };
            self.generics.extend(local_number.is_none().then_some(generic));
            full = text.into();
        }
        if let Some(number) = local_number {
            full = format!("{full}·{number}").into();
        }
        let named = self.builder.declare(package, &full)?;
        self.undefined.push((named, *descriptor));
        Ok(named)
    }

    fn define(&mut self, named: TypeId, descriptor: &Descriptor<'a>) -> Result<()> {
        let underlying = self.structure_or_unknown(descriptor, 0)?;
        self.builder.define(named, underlying)?;
        if let Kind::Interface | Kind::Pointer | Kind::Basic(Basic::UnsafePointer) = descriptor.kind
        {
            return Ok(());
        }
        let package = self.builder.decl(named).and_then(|decl| decl.package);
        let pointer = match (descriptor.pointer_to_this(), package) {
            (Some(offset), _) => Some(self.descriptor(self.module.address(offset))?),
            (None, Some(package)) => {
                self.builder.mark_incomplete(package, self.no_pointer).map(|()| None)?
            }
            (None, None) => None,
        };
        let mut methods = Vec::new();
        for (list, by_pointer) in [(Some(*descriptor), false), (pointer, true)] {
            for entry in list.map(|it| it.methods()).transpose()?.into_iter().flatten() {
                methods.push((self.method_name(entry.name, package)?, by_pointer, entry.signature));
            }
        }
        // The pointer lists the methods of the value too.
        methods.sort_unstable();
        methods.dedup_by_key(|method| method.0);
        for (name, by_pointer, signature) in methods {
            let signature = match signature {
                Some(offset) => self.ty(self.module.address(offset), 0)?,
                None => self.linkage.dropped_signature,
            };
            let receiver = if by_pointer { Receiver::Pointer } else { Receiver::Value };
            self.builder.add_method(named, receiver, Method { name, signature })?;
        }
        Ok(())
    }

    /// Gives each generic type's name a meaning, so that `List[int]` can be written.
    fn declare_generics(&mut self) -> Result<()> {
        let mut generics = mem::take(&mut self.generics);
        generics.sort_unstable();
        generics.dedup_by_key(|it| (it.package, it.name));
        for Generic { package, name, param_count } in generics {
            self.spend(64 * param_count as u64)?;
            let alias = self.builder.declare_generic(package, name, &vec!["_"; param_count])?;
            let unknown = self.builder.unknown(self.linkage.no_instance, name)?;
            self.builder.make_alias(alias)?;
            self.builder.define_alias(alias, unknown)?;
        }
        Ok(())
    }

    fn itab(&mut self, address: u64) -> Result<LinkedItab> {
        let entry = self.module.itab(address)?;
        let (interface, ty) =
            (self.ty(entry.interface_address, 0)?, self.ty(entry.type_address, 0)?);
        // A listing spells out both.
        let parts = self.builder.part_count(interface) + self.builder.part_count(ty);
        self.spend((parts + entry.methods.bytes.len()) as u64)?;

        let concrete = self.descriptor(entry.type_address)?;
        let asker = self.package_at(Some(entry.interface.members_package()))?;
        let owner = self.package_at(concrete.package().map(|it| self.module.address(it)))?;
        let (mut offered, mut methods) = (concrete.methods()?, Vec::new());
        let slots = entry.methods.items(self.module.image.encoding.word);
        // Both lists are in Go's order. The slot of a dropped method leads to a function that
        // throws, so it is the type's own list that tells.
        for (slot, wanted) in slots.zip(entry.interface.interface_methods()?) {
            let name = self.method_name(wanted.name, asker)?;
            let has_code = loop {
                let Some(method) = offered.next() else { break false };
                if self.method_name(method.name, owner)? == name {
                    break method.has_code;
                }
            };
            methods.push((name, has_code.then(|| slot.word(0))));
        }
        Ok(LinkedItab { interface, ty, methods: methods.into() })
    }
}
