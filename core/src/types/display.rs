//! Writes types as text.

use std::cell::Cell;
use std::fmt::{self, Display, Formatter, Write};

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::{
    Basic, ChanDir, Decl, Doubt, Field, Interface, Method, Name, PackageId, Signature, Type,
    TypeError, TypeId, Types,
};

/// A way of spelling types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Go syntax with import paths as qualifiers: `map[string]*net/http.Request`.
    Full,
    /// Like `Full`, with a comment that gives the package of each unexported field or method.
    /// It tells apart types that `Full` spells alike.
    Exact,
    /// Like `Full`, with an import path before each unexported field or method. A type literal that
    /// is spelled so resolves to itself.
    Qualified,
    /// As Go's runtime and `reflect` print them: `map[string]*http.Request`, `interface {}`.
    Runtime,
    /// As the runtime prints type arguments: like `Runtime`, but as the linker spells them, with
    /// escaped import paths, which also qualify unexported fields.
    RuntimeArgument,
}

/// A type or a method, ready to be formatted.
#[derive(Clone, Copy)]
pub struct TypeDisplay<'a> {
    printer: Printer<'a>,
    ty: TypeId,
    method: Option<Name>,
}

impl TypeDisplay<'_> {
    /// The same, spelled in another dialect.
    #[must_use]
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.printer.dialect = dialect;
        self
    }
}

impl Display for TypeDisplay<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.method {
            Some(name) => self.printer.method(f, Method { name, signature: self.ty }),
            None => self.printer.ty(f, self.ty),
        }
    }
}

impl Types {
    /// Formats a type, in [`Dialect::Full`] unless told otherwise.
    pub fn display(&self, ty: TypeId) -> TypeDisplay<'_> {
        TypeDisplay { printer: Printer { types: self, dialect: Dialect::Full }, ty, method: None }
    }

    /// Formats a method as an interface lists it: `Read([]byte) (int, error)`.
    pub fn display_method(&self, method: Method) -> TypeDisplay<'_> {
        TypeDisplay { method: Some(method.name), ..self.display(method.signature) }
    }

    /// The full name of a type.
    pub fn spell(&self, ty: TypeId) -> String {
        const KEPT_BYTES: usize = 1 << 10;
        // A new string would grow in several steps, and keep what it does not need.
        thread_local!(static BUFFER: Cell<String> = const { Cell::new(String::new()) });
        let mut buffer = BUFFER.take();
        write!(buffer, "{}", self.display(ty)).expect("a string takes any text");
        if buffer.len() > KEPT_BYTES {
            return buffer;
        }
        let text = buffer.clone();
        buffer.clear();
        BUFFER.set(buffer);
        text
    }
}

impl Types {
    /// The doubt in words. For unreadable source, [`Types::cause`] also has the place.
    pub fn describe_doubt(&self, doubt: Doubt) -> String {
        match doubt {
            Doubt::Unreadable(cause) => self.cause(cause).message.clone(),
            Doubt::C(ty) => format!("only the C compiler knows what {} is", self.display(ty)),
            Doubt::Param(ty) => format!("it depends on the type parameter {}", self.display(ty)),
            Doubt::Arguments(ty) => {
                format!("type arguments for {} were neither found nor ruled out", self.display(ty))
            }
            Doubt::Undefined(ty) => TypeError::Undefined(self.spell(ty)).to_string(),
            Doubt::Recursive(ty) => format!("invalid recursive type {}", self.display(ty)),
            Doubt::TooLarge(ty) => format!("{} is too large for the target", self.display(ty)),
            Doubt::Limit(limit) => limit.to_string(),
        }
    }
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    types: &'a Types,
    dialect: Dialect,
}

fn separated<T>(
    f: &mut Formatter<'_>,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        f.write_str(if index == 0 { "" } else { separator })?;
        write(f, item)
    })
}

/// An import path as it stands in the linker's symbols: `gopkg.in/yaml%2ev3`.
pub(crate) struct LinkerPath<'a>(pub &'a str);

impl Display for LinkerPath<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (path, mut written) = (self.0, 0);
        let last_element = path.rfind('/').map_or(0, |slash| slash + 1);
        for (index, byte) in path.bytes().enumerate() {
            let special = matches!(byte, b'%' | b'"') || byte == b'.' && index >= last_element;
            if special || !byte.is_ascii_graphic() {
                write!(f, "{}%{byte:02x}", path.get(written..index).unwrap_or_default())?;
                written = index + 1;
            }
        }
        f.write_str(&path[written..])
    }
}

/// Writes the Go string literal that `strconv.Quote` gives.
fn quoted(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    use GeneralCategoryGroup::{Other, Separator};
    f.write_char('"')?;
    for c in text.chars() {
        let code = u32::from(c);
        match c {
            '"' | '\\' => write!(f, "\\{c}"),
            ' '..='~' => f.write_char(c),
            '\x07'..='\r' => write!(f, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
            ..='\x7f' => write!(f, "\\x{code:02x}"),
            _ if !matches!(c.general_category_group(), Other | Separator) => f.write_char(c),
            ..='\u{ffff}' => write!(f, "\\u{code:04x}"),
            _ => write!(f, "\\U{code:08x}"),
        }?;
    }
    f.write_char('"')
}

impl Printer<'_> {
    fn is_runtime(self) -> bool {
        matches!(self.dialect, Dialect::Runtime | Dialect::RuntimeArgument)
    }

    fn ty(self, f: &mut Formatter<'_>, id: TypeId) -> fmt::Result {
        let types = self.types;
        match types.get(id) {
            Type::Basic(basic) => f.write_str(basic.name()),
            Type::Pointer(elem) => f.write_char('*').and_then(|()| self.ty(f, *elem)),
            Type::Slice(elem) => f.write_str("[]").and_then(|()| self.element(f, *elem)),
            Type::Array { len: Type::UNKNOWN_LEN, elem } => self.ty(f, *elem),
            Type::Array { len, elem } => write!(f, "[{len}]").and_then(|()| self.element(f, *elem)),
            Type::Map { key, value } => {
                f.write_str("map[")?;
                self.ty(f, *key)?;
                f.write_char(']')?;
                self.ty(f, *value)
            }
            Type::Chan { dir, elem } => self.chan(f, *dir, *elem),
            Type::Func(signature) => {
                f.write_str("func").and_then(|()| self.signature(f, signature))
            }
            Type::Struct(fields) => self.structure(f, fields),
            Type::Interface(interface) => self.interface(f, interface),
            Type::Named(decl) => match types.decl_by_id(*decl) {
                Some(decl) => self.named(f, decl),
                None => f.write_str("?"),
            },
            Type::Instance { origin, args } => self.instance(f, *origin, args),
            Type::Param { owner, index } => {
                let param = types.decl(*owner).and_then(|decl| decl.params.get(*index as usize));
                f.write_str(param.map_or("?", |param| types.text(param.name)))
            }
            Type::GenericMethod { spelling } => write!(f, "func{}", types.text(*spelling)),
            Type::C { package, name } => {
                write!(f, "C.{}", types.text(*name))?;
                self.package_comment(f, Some(*package))
            }
            Type::Unknown { spelling, .. } => f.write_str(types.text(*spelling)),
        }
    }

    /// People write `[]byte`, though it is the same type as `[]uint8`.
    fn element(self, f: &mut Formatter<'_>, elem: TypeId) -> fmt::Result {
        match self.types.get(elem) {
            Type::Basic(Basic::Uint8) if !self.is_runtime() => f.write_str("byte"),
            _ => self.ty(f, elem),
        }
    }

    fn qualifier(self, f: &mut Formatter<'_>, package: Option<PackageId>) -> fmt::Result {
        let Some(package) = package.and_then(|id| self.types.base.package(id)) else {
            return Ok(());
        };
        match self.dialect {
            Dialect::Full | Dialect::Exact | Dialect::Qualified => f.write_str(&package.path)?,
            Dialect::RuntimeArgument if package.name != "main" => {
                LinkerPath(&package.path).fmt(f)?
            }
            Dialect::Runtime | Dialect::RuntimeArgument => f.write_str(&package.name)?,
        }
        f.write_char('.')
    }

    fn package_comment(self, f: &mut Formatter<'_>, package: Option<PackageId>) -> fmt::Result {
        match package.and_then(|id| self.types.base.package(id)) {
            Some(package) if self.dialect == Dialect::Exact => {
                write!(f, " /* package {} */", package.path)
            }
            _ => Ok(()),
        }
    }

    fn named(self, f: &mut Formatter<'_>, decl: &Decl) -> fmt::Result {
        self.qualifier(f, decl.package)?;
        let local_name = decl.local_name.filter(|_| !self.is_runtime());
        f.write_str(self.types.text(local_name.unwrap_or(decl.name)))
    }

    fn instance(self, f: &mut Formatter<'_>, origin: TypeId, args: &[TypeId]) -> fmt::Result {
        let (inner, separator) = match self.is_runtime() {
            true => (Printer { dialect: Dialect::RuntimeArgument, ..self }, ","),
            false => (self, ", "),
        };
        self.ty(f, origin)?;
        f.write_char('[')?;
        separated(f, separator, args, |f, &arg| inner.ty(f, arg))?;
        f.write_char(']')
    }

    fn chan(self, f: &mut Formatter<'_>, dir: ChanDir, elem: TypeId) -> fmt::Result {
        let receives = matches!(self.types.get(elem), Type::Chan { dir: ChanDir::Receive, .. });
        let (open, close) = match dir {
            ChanDir::Both if receives => ("chan (", ")"),
            ChanDir::Both => ("chan ", ""),
            ChanDir::Send => ("chan<- ", ""),
            ChanDir::Receive => ("<-chan ", ""),
        };
        f.write_str(open)?;
        self.ty(f, elem)?;
        f.write_str(close)
    }

    fn signature(self, f: &mut Formatter<'_>, signature: &Signature) -> fmt::Result {
        let params = signature.params();
        f.write_char('(')?;
        separated(f, ", ", params.iter().enumerate(), |f, (index, &param)| {
            match self.types.get(param) {
                Type::Slice(elem) if signature.variadic && index + 1 == params.len() => {
                    f.write_str("...").and_then(|()| self.element(f, *elem))
                }
                _ => self.ty(f, param),
            }
        })?;
        let (open, close) = match signature.results().len() {
            0 => (")", ""),
            1 => (") ", ""),
            _ => (") (", ")"),
        };
        f.write_str(open)?;
        separated(f, ", ", signature.results(), |f, &result| self.ty(f, result))?;
        f.write_str(close)
    }

    fn method(self, f: &mut Formatter<'_>, method: Method) -> fmt::Result {
        if self.is_runtime() || self.dialect == Dialect::Qualified {
            self.qualifier(f, method.name.package)?;
        }
        f.write_str(self.types.name_text(method.name))?;
        match self.types.get(method.signature) {
            Type::Func(signature) => self.signature(f, signature)?,
            Type::GenericMethod { spelling } => f.write_str(self.types.text(*spelling))?,
            _ => f.write_str("(?)")?,
        }
        self.package_comment(f, method.name.package)
    }

    fn braces(self, empty: bool) -> (&'static str, &'static str) {
        match (self.is_runtime(), empty) {
            (false, _) => ("{", "}"),
            (true, true) => (" {", "}"),
            (true, false) => (" { ", " }"),
        }
    }

    fn structure(self, f: &mut Formatter<'_>, fields: &[Field]) -> fmt::Result {
        let (open, close) = self.braces(fields.is_empty());
        write!(f, "struct{open}")?;
        separated(f, "; ", fields, |f, field| self.field(f, field))?;
        f.write_str(close)
    }

    fn field(self, f: &mut Formatter<'_>, field: &Field) -> fmt::Result {
        let qualifies = matches!(self.dialect, Dialect::RuntimeArgument | Dialect::Qualified);
        let renamed = || match self.dialect {
            Dialect::RuntimeArgument => !self.is_named_after_its_type(field),
            Dialect::Runtime => false,
            Dialect::Qualified if field.name.package.is_some() => {
                let decl = self.types.decl(self.types.strip_pointer(field.ty).0);
                decl.is_none_or(|it| (it.package, it.name) != (field.name.package, field.name.text))
            }
            _ => !self.spells_its_own_name(field),
        };
        if !field.embedded || renamed() {
            self.qualifier(f, field.name.package.filter(|_| qualifies))?;
            f.write_str(self.types.name_text(field.name))?;
            f.write_str(if field.embedded { " = " } else { " " })?;
        }
        self.ty(f, field.ty)?;
        if let Some(tag) = field.tag {
            f.write_char(' ')?;
            quoted(f, self.types.text(tag))?;
        }
        self.package_comment(f, field.name.package)
    }

    /// False for a field embedded through an alias, and for instances and predeclared types.
    fn is_named_after_its_type(self, field: &Field) -> bool {
        let (ty, _) = self.types.strip_pointer(field.ty);
        let decl = self.types.decl(ty).filter(|decl| decl.ty == ty);
        decl.is_some_and(|decl| self.types.name_of(decl.package, decl.name) == field.name)
    }

    /// Whether writing the type of an embedded field gives that field back, as it does unless
    /// it was embedded through an alias.
    fn spells_its_own_name(self, field: &Field) -> bool {
        let (ty, _) = self.types.strip_pointer(field.ty);
        let name = self.types.name_text(field.name);
        match (self.types.decl(ty), self.types.get(ty)) {
            (Some(decl), _) => decl.name == field.name.text,
            (_, Type::Basic(basic)) => basic.name() == name,
            _ => ty == TypeId::ANY && name == "any" || self.types.unknown_cause(ty).is_some(),
        }
    }

    fn interface(self, f: &mut Formatter<'_>, interface: &Interface) -> fmt::Result {
        let empty = *interface == Interface::default();
        if empty && !self.is_runtime() {
            return f.write_str("any");
        }
        let (open, close) = self.braces(empty);
        write!(f, "interface{open}")?;
        let mut separator = "";
        let mut next = |f: &mut Formatter<'_>| f.write_str(std::mem::replace(&mut separator, "; "));
        for &embedded in interface
            .comparable
            .then_some(&TypeId::COMPARABLE)
            .into_iter()
            .chain(&interface.unreadable)
        {
            next(f)?;
            self.ty(f, embedded)?;
        }
        for union in &interface.unions {
            next(f)?;
            separated(f, " | ", union, |f, term| {
                f.write_str(if term.tilde { "~" } else { "" })?;
                self.ty(f, term.ty)
            })?;
        }
        for &method in &interface.methods {
            next(f)?;
            self.method(f, method)?;
        }
        f.write_str(close)
    }
}
