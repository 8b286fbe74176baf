//! The methods that a type lacks of an interface, as Go source.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::{Answer, Field, Fix, Parameter, Place, Problem, QueryError, Question, Reason};
use crate::source::NewImport;
use crate::source::emit::{Destination, MethodStyle, MethodWriter, Unwritable};
use crate::types::{Decl, Doubt, Kind, Method, Position, Receiver, TypeId, is_exported};

/// Which methods must be written for the type to implement the interface?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stubs {
    /// The type.
    pub ty: String,
    /// The interface.
    pub interface: String,
}

impl Question for Stubs {
    const NAME: &str = "stubs";
    const SUMMARY: &str = "Print the methods that a type lacks of an interface, as Go source";
    const EXAMPLES: &[&str] = &[
        "itab stubs '*store.Memory' io.ReadCloser",
        "itab stubs queue.Queue 'queue.Source[[]E]' --write",
    ];
    const SEARCHES: bool = false;
    type Answer = StubsResult;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Type(&mut self.ty)
                .named("type", "The type; a generic one without its arguments"),
            Field::Type(&mut self.interface)
                .named("interface", "The interface, which may use the type's own parameters"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.stubs(&self.ty, &self.interface)
    }
}

/// One method to add.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stub {
    /// Its name.
    pub method: String,
    /// Its declaration, formatted as gofmt would.
    pub source: String,
}

/// What a type needs in order to implement an interface.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StubsResult {
    /// The full name of what will implement it, with a `*` if only the pointer will.
    #[serde(rename = "type")]
    pub ty: String,
    /// The interface's full name.
    pub interface: String,
    /// Where the type is declared. The methods are written for that file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
    /// The imports that the methods need, and the file lacks.
    pub imports: Vec<NewImport>,
    /// The methods.
    pub methods: Vec<Stub>,
    /// What no new method can mend.
    pub problems: Vec<Problem>,
    /// The file with the methods in it, unless there are none. It is never serialised.
    #[serde(skip)]
    pub edit: Option<Result<FileEdit, EditRefusal>>,
}

impl Answer for StubsResult {
    fn verdict(&self) -> Option<bool> {
        Some(self.problems.is_empty())
    }
}

/// New content for a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// Its absolute path.
    pub path: PathBuf,
    /// What it held when it was read.
    pub before: Vec<u8>,
    /// What it should hold.
    pub after: Vec<u8>,
}

/// Why a file is not to be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditRefusal {
    /// It says that it is generated.
    #[error("it is generated; put the methods in another file of the package")]
    Generated,
    /// It is of a dependency or of the standard library.
    #[error("it is outside your modules; embed the type in one of your own")]
    Foreign,
    /// It does not parse.
    #[error("it has syntax errors")]
    Broken,
    /// Some methods can never be declared on the type.
    #[error("this package cannot declare all of the interface's methods")]
    Impossible,
}

/// A method to write, where the interface lists it, and what to report if it cannot be written.
type Wanted = (Method, Option<Position>, Problem);

impl<'a> QueryContext<'a> {
    fn stubs(&self, ty: &str, interface: &str) -> Result<StubsResult, QueryError> {
        let types = self.types;
        let (base, is_pointer) = types.strip_pointer(self.resolve_generic(ty)?);
        let base = types.with_own_params(base);
        let decl = self.method_owner(base, interface)?;
        // A module of the repository may also be vendored, or required at some version.
        if !self.build.owns(decl.ty)
            && let Some((build, _)) = self.snapshot.editable(self.build, decl)
            && build.owns(decl.ty)
            && self.operands.are_in(self.snapshot, build)
        {
            return self.in_build(build).stubs(ty, interface);
        }
        let interface = self.interface_for(decl, base, interface)?;
        let pointer = types.pointer(base).map_err(|it| QueryError::Invalid(it.to_string()))?;
        let (wanted, mut problems) = self.lacking(pointer, interface)?;

        let takes = |receiver| decl.methods.iter().any(|it| it.receiver == receiver);
        let receiver = match (takes(Receiver::Pointer), takes(Receiver::Value), is_pointer) {
            (true, false, _) | (true, true, true) | (false, false, true) => Receiver::Pointer,
            _ => Receiver::Value,
        };
        let of_value = self.problems(&self.subject(base), interface);
        let needs_pointer = is_pointer
            || receiver == Receiver::Pointer && !wanted.is_empty()
            || of_value.iter().any(|it| it.reason == Reason::PointerReceiver);
        let form = if needs_pointer { pointer } else { base };
        let of_form = self.problems(&self.subject(form), interface);
        problems.extend(of_form.into_iter().filter(|it| it.reason == Reason::NotInTypeSet));

        let mut result = StubsResult {
            ty: self.spell(form),
            interface: self.spell(interface),
            position: self.declared_at(base),
            imports: Vec::new(),
            methods: Vec::new(),
            problems,
            edit: None,
        };
        if !wanted.is_empty() {
            let style = MethodStyle { receiver, interface: self.name_in_comment(interface, decl) };
            self.write_methods(decl, style, wanted, &mut result)?;
        }
        Ok(result)
    }

    /// The declaration of `ty`, if methods can be declared on it.
    fn method_owner(&self, ty: TypeId, interface: &str) -> Result<&'a Decl, QueryError> {
        let kind = self.types.kind(ty).map_err(|it| QueryError::Unknown(self.cause_of(it)));
        let is_declared = |decl: &&Decl| {
            decl.package.and_then(|it| self.types.lookup(it, decl.name)) == Some(decl)
        };
        let what = match (self.types.decl(ty).filter(is_declared), kind) {
            (_, Ok(Kind::Interface)) => match self.resolve_generic(interface) {
                Ok(other) if self.types.as_interface(other) == Ok(None) => {
                    return Err(self.not_interface(ty, other));
                }
                _ => "an interface",
            },
            (_, Ok(Kind::Pointer)) => "a pointer type",
            (Some(decl), _) => return Ok(decl),
            (None, kind) => kind.map(|_| "not declared at the top level of a package")?,
        };
        Err(QueryError::Invalid(format!("{} is {what}, so it takes no methods", self.spell(ty))))
    }

    /// The interface, in which the parameters of `decl` may stand. A generic one without its
    /// arguments takes those of `ty`.
    fn interface_for(&self, decl: &Decl, ty: TypeId, text: &str) -> Result<TypeId, QueryError> {
        let types = self.types;
        let own = self.build.program().resolve_in(types, text, &decl.params).ok();
        let own =
            own.filter(|&it| types.has_params(it)).and_then(|it| types.specialize(it, ty).ok());
        let mut interface = own.map_or_else(|| self.resolve_generic(text), Ok)?;
        if types.is_generic(interface) {
            let mut args = Vec::new();
            types.get(ty).for_each_part(|arg| args.push(arg));
            let instance = types.instantiate(interface, &args).ok();
            interface = (instance.filter(|&it| types.unsatisfied_argument(it).is_none()))
                .ok_or_else(|| QueryError::Generic(self.spell(interface)))?;
        }
        Ok(interface)
    }

    /// The methods that `pointer` could be given, and what else keeps it from `interface`.
    fn lacking(
        &self,
        pointer: TypeId,
        interface: TypeId,
    ) -> Result<(Vec<Wanted>, Vec<Problem>), QueryError> {
        let (types, subject) = (self.types, self.subject(pointer));
        let unknown = |doubt| QueryError::Unknown(self.cause_of(doubt));
        let listed = types.as_interface(interface).map_err(unknown)?;
        let listed = listed.ok_or_else(|| self.not_interface(pointer, interface))?;
        let mut parts = Vec::from(listed.unreadable());
        for &method in listed.methods() {
            if !types.has_method(types.method_set(pointer), method).map_err(unknown)? {
                parts.push(method.signature);
            }
        }
        while let Some(part) = parts.pop() {
            if types.has_opaque(part) {
                types
                    .unknown_cause(part)
                    .map_or(Ok(()), |it| Err(unknown(Doubt::Unreadable(it))))?;
                types.get(part).for_each_part(|part| parts.push(part));
            }
        }

        // An alias of a literal has the names of the parameters, which the literal has not.
        let aliases = types.packages().flat_map(|(id, _)| types.declared_in(id));
        let mut aliases =
            aliases.filter(|it| it.target == Some(interface) && !it.members.is_empty());
        let owner = types.decl(interface).or_else(|| aliases.next()).map_or(interface, |it| it.ty);
        let package = types.decl(subject.base).and_then(|it| it.package);
        let (mut wanted, mut others) = (Vec::new(), Vec::new());
        let faults = self.faults(&subject, listed.methods());
        for (fault, problem) in faults.into_iter().zip(self.problems(&subject, interface)) {
            let name = fault.want.name;
            let can_declare = is_exported(types.name_text(name)) || name.package() == package;
            match fault.reason {
                Reason::WrongSignature | Reason::Field => others.push(problem),
                _ if !can_declare => others.push(problem),
                _ => {
                    let place = self.member(owner, name);
                    let is_embedded = place.is_none_or(|(declarer, _)| declarer != owner);
                    wanted.push((!is_embedded, (fault.want, place.map(|it| it.1), problem)));
                }
            }
        }
        wanted
            .sort_by_cached_key(|(is_own, (_, at, _))| (*is_own, at.and_then(|it| self.place(it))));
        Ok((wanted.into_iter().map(|it| it.1).collect(), others))
    }

    fn name_in_comment(&self, interface: TypeId, owner: &Decl) -> Option<String> {
        let decl = self.types.decl(interface)?;
        let name = self.types.text(decl.name);
        Some(match decl.package.filter(|_| decl.package != owner.package) {
            Some(package) => format!("{}.{name}", self.types.package(package).name),
            None => name.into(),
        })
    }

    fn write_methods(
        &self,
        decl: &Decl,
        style: MethodStyle,
        wanted: Vec<Wanted>,
        result: &mut StubsResult,
    ) -> Result<(), QueryError> {
        let (program, types) = (self.build.program(), self.types);
        if program.binary().is_some() {
            return Err(QueryError::Invalid("a compiled program has no source to add to".into()));
        }
        let destination = Destination::of(program, types, decl).ok_or_else(|| {
            let ty = self.spell(decl.ty);
            QueryError::Invalid(format!(
                "the file of {ty} is gone, or has changed since it was read"
            ))
        })?;
        let listed = Vec::from_iter(wanted.iter().filter_map(|it| it.1));
        let mut writer = MethodWriter::new(&destination, style, &listed);
        for (method, listed, problem) in self.within_budget(wanted) {
            let name = types.name_text(method.name).to_owned();
            if let Some((path, line, column)) = destination.declared_elsewhere(&name) {
                let position = Some(Place { path: self.path(path), line, column });
                let fix = Some(Fix::DeclareInEachBuild(name));
                result.problems.push(Problem { position, fix, ..problem });
                continue;
            }
            let fix = match writer.method(method, listed) {
                Ok(source) => {
                    self.spend_on(&source)?;
                    result.methods.push(Stub { method: name, source });
                    continue;
                }
                Err(Unwritable::Hidden(hidden)) => Fix::EmbedForHidden { method: name, hidden },
                Err(Unwritable::ImportCycle(package)) => Fix::BreakImportCycle(package),
            };
            result.problems.push(Problem { fix: Some(fix), ..problem });
        }
        result.imports = writer.into_imports();

        let can_be_mended = |it: &Problem| {
            matches!(it.reason, Reason::WrongSignature | Reason::Field)
                || matches!(it.fix, Some(Fix::DeclareInEachBuild(_)))
        };
        let sources = Vec::from_iter(result.methods.iter().map(|it| it.source.as_str()));
        let edit = || match decl.position.and_then(|it| program.locate(it)) {
            _ if !self.build.owns(decl.ty) => Err(EditRefusal::Foreign),
            Some(file) if file.generated => Err(EditRefusal::Generated),
            _ if !result.problems.iter().all(can_be_mended) => Err(EditRefusal::Impossible),
            _ => {
                let after = destination.with_methods(&sources.join("\n"), &result.imports);
                let (path, before) = (destination.file.path.into(), destination.file.bytes.clone());
                Ok(FileEdit { path, before, after: after.ok_or(EditRefusal::Broken)? })
            }
        };
        result.edit = (!sources.is_empty()).then(edit);
        Ok(())
    }
}
