//! Spells types as a file has to.

use foldhash::HashSet;

use super::destination::{Destination, NewImport, ReadFile, Unwritable, unused};
use super::layout::{Member, braces};
use crate::source::input::is_test_file;
use crate::source::syntax::{Expr, ExprId, InterfaceItem};
use crate::types::{
    Basic, ChanDir, Decl, Field, Interface, Name, PackageId, Signature, Type, TypeId, is_exported,
};

type Spelled = Result<String, Unwritable>;

/// Where a type was written. It may be a type parameter there.
#[derive(Clone, Copy)]
pub(super) struct Hint<'a> {
    pub file: &'a ReadFile<'a>,
    pub expr: ExprId,
}

impl<'a> Hint<'a> {
    fn syntax(self) -> Expr {
        self.file.text.parsed[self.expr]
    }

    /// The hint for the part at `index`, counted as in [`Type::for_each_part`].
    fn part(self, index: usize) -> Option<Hint<'a>> {
        let tree = &self.file.text.parsed.tree;
        let expr = match self.syntax() {
            Expr::Star(elem) | Expr::Slice(elem) => elem,
            Expr::Array { elem, .. } | Expr::Chan { elem, .. } => elem,
            Expr::Map { key, value } => *[key, value].get(index)?,
            Expr::Func { types, .. } => *tree[types].get(index)?,
            Expr::Index { args, .. } => *tree[args].get(index)?,
            Expr::Struct(fields) => tree[fields].get(index)?.ty,
            _ => return None,
        };
        Some(Hint { expr, ..self })
    }

    fn method(self, wanted: &str) -> Option<Hint<'a>> {
        let (Expr::Interface(items), tree) = (self.syntax(), &self.file.text.parsed.tree) else {
            return None;
        };
        tree[items].iter().find_map(|item| match *item {
            InterfaceItem::Method { name, signature } if tree[name.ident] == *wanted => {
                Some(Hint { expr: signature, ..self })
            }
            _ => None,
        })
    }
}

pub(super) struct Speller<'a> {
    pub destination: &'a Destination<'a>,
    /// What the receiver calls the type's parameters.
    pub params: Vec<String>,
    pub imports: Vec<NewImport>,
    /// The names that have been written, which a type parameter must not hide.
    pub used: HashSet<String>,
}

impl<'a> Speller<'a> {
    /// Runs `spell`, and keeps its imports only if it succeeds.
    pub fn attempt(&mut self, spell: impl FnOnce(&mut Self) -> Spelled) -> Spelled {
        let imports = self.imports.len();
        spell(self).inspect_err(|_| self.imports.truncate(imports))
    }

    fn hidden(&self, ty: TypeId) -> Unwritable {
        Unwritable::Hidden(self.destination.types.spell(ty))
    }

    fn ty(&mut self, ty: TypeId, hint: Option<Hint<'_>>) -> Spelled {
        if let Some(written) = hint.and_then(|hint| self.as_written(ty, hint)) {
            return Ok(written);
        }
        self.attempt(|it| it.structure(ty, hint)).or_else(|error| self.by_alias(ty).ok_or(error))
    }

    /// The package and the name that a plain or qualified name may mean.
    fn meanings<'h>(&self, hint: Hint<'h>) -> Vec<(PackageId, &'h str)>
    where
        'a: 'h,
    {
        let tree = &hint.file.text.parsed.tree;
        let (qualifier, name) = match hint.syntax() {
            Expr::Name(name) => ("", &tree[name]),
            Expr::Qualified { qualifier, name, .. } => (&tree[qualifier], &tree[name]),
            _ => return Vec::new(),
        };
        let imports = hint.file.imports(self.destination.program).filter(|it| it.0 == qualifier);
        let own = qualifier.is_empty().then_some(hint.file.package.id);
        own.into_iter().chain(imports.filter_map(|it| it.2)).map(|id| (id, name)).collect()
    }

    /// The alias that the hint gives for `ty`, if the file can use it.
    fn as_written(&mut self, ty: TypeId, hint: Hint<'_>) -> Option<String> {
        let types = self.destination.types;
        let declared = |(package, name)| types.lookup(package, types.declared_symbol(name)?);
        match (self.meanings(hint).into_iter().find_map(declared), hint.syntax()) {
            (Some(alias), _) if alias.params.is_empty() && alias.target == Some(ty) => {
                self.declared(alias).ok()
            }
            (None, Expr::Name(name)) => self.predeclared(&hint.file.text.parsed[name], ty),
            (None, Expr::Interface(items)) if items.is_empty() && ty == TypeId::ANY => {
                Some("interface{}".into())
            }
            _ => None,
        }
    }

    fn predeclared(&mut self, name: &str, ty: TypeId) -> Option<String> {
        let Destination { program, file, .. } = self.destination;
        let is_too_new = name == "any" && program.project().predates_generics(file.path);
        if TypeId::predeclared(name) != Some(ty) || self.destination.declares(name) || is_too_new {
            return None;
        }
        self.used.insert(name.into());
        Some(name.into())
    }

    /// Any alias of `ty` that the file can use, as packages offer for their internal types.
    fn by_alias(&mut self, ty: TypeId) -> Option<String> {
        let Destination { types, file, .. } = self.destination;
        let (origin, args) = match types.get(ty) {
            Type::Instance { origin, args } => (*origin, &args[..]),
            _ => (ty, &[][..]),
        };
        let stands_for_it = |alias: &&Decl| match (alias.target, &*alias.params) {
            (None, _) => false,
            (Some(target), []) => target == ty,
            (Some(target), params) => {
                let own = Vec::from_iter(params.iter().map(|it| it.ty));
                types.instantiate(origin, &own) == Ok(target)
            }
        };
        let declared = types.packages().flat_map(|(id, _)| types.declared_in(id));
        let mut aliases = Vec::from_iter(declared.filter(stands_for_it));
        aliases.sort_by_key(|alias| {
            let package = alias.package.map(|id| &types.package(id).path);
            (alias.package != Some(file.package.id), package, types.text(alias.name))
        });
        aliases.into_iter().find_map(|alias| {
            let args = if alias.params.is_empty() { &[] } else { args };
            self.attempt(|it| Ok(it.declared(alias)? + &it.arguments(args, None)?)).ok()
        })
    }

    fn qualified(&mut self, package: Option<PackageId>, name: &str) -> Spelled {
        let qualifier = self.destination.qualifier(package, &mut self.imports)?;
        self.used.insert(if qualifier.is_empty() { name.into() } else { qualifier.clone() });
        Ok(if qualifier.is_empty() { name.into() } else { format!("{qualifier}.{name}") })
    }

    fn is_visible(&self, package: Option<PackageId>, name: &str) -> bool {
        is_exported(name) || package == Some(self.destination.file.package.id)
    }

    fn declared(&mut self, decl: &Decl) -> Spelled {
        let Destination { program, types, file, .. } = self.destination;
        let name = types.text(decl.name);
        let place = decl.position.and_then(|it| program.locate(it));
        let needs_test = place.is_some_and(|it| is_test_file(it.path)) && !is_test_file(file.path);
        match decl.package {
            None => self.predeclared(name, decl.ty).ok_or_else(|| self.hidden(decl.ty)),
            package if self.is_visible(package, name) && !needs_test => {
                self.qualified(package, name)
            }
            _ => Err(self.hidden(decl.ty)),
        }
    }

    fn arguments(&mut self, args: &[TypeId], hint: Option<Hint<'_>>) -> Spelled {
        let each = args.iter().enumerate().map(|(index, &arg)| self.part(arg, hint, index));
        let args = each.collect::<Result<Vec<_>, _>>()?;
        Ok(if args.is_empty() { String::new() } else { format!("[{}]", args.join(", ")) })
    }

    fn part(&mut self, ty: TypeId, whole: Option<Hint<'_>>, index: usize) -> Spelled {
        self.ty(ty, whole.and_then(|it| it.part(index)))
    }

    fn structure(&mut self, ty: TypeId, hint: Option<Hint<'_>>) -> Spelled {
        let Destination { program, types, decl, file, .. } = self.destination;
        Ok(match *types.get(ty) {
            Type::Basic(Basic::UnsafePointer) => self.qualified(None, "Pointer")?,
            Type::Basic(basic) => {
                let mut names = [basic.name(), "byte", "rune"].into_iter();
                names.find_map(|it| self.predeclared(it, ty)).ok_or_else(|| self.hidden(ty))?
            }
            Type::Pointer(elem) => format!("*{}", self.part(elem, hint, 0)?),
            Type::Slice(elem) => match hint.and_then(|it| it.part(0)) {
                None if let Some(byte) = self.predeclared("byte", elem) => format!("[]{byte}"),
                hint => format!("[]{}", self.ty(elem, hint)?),
            },
            Type::Array { len, elem } => {
                let len = hint.and_then(|it| self.length(it)).unwrap_or_else(|| len.to_string());
                format!("[{len}]{}", self.part(elem, hint, 0)?)
            }
            Type::Map { key, value } => {
                format!("map[{}]{}", self.part(key, hint, 0)?, self.part(value, hint, 1)?)
            }
            Type::Chan { dir, elem } => match (dir, self.part(elem, hint, 0)?) {
                (ChanDir::Both, elem) if elem.starts_with('<') => format!("chan (<{})", &elem[1..]),
                (ChanDir::Both, elem) => format!("chan {elem}"),
                (ChanDir::Send, elem) => format!("chan<- {elem}"),
                (ChanDir::Receive, elem) => format!("<-chan {elem}"),
            },
            Type::Func(ref signature) => format!("func{}", self.signature(signature, hint, &[])?),
            Type::Struct(ref fields) => {
                let each = fields.iter().enumerate().map(|(at, it)| self.field(ty, it, hint, at));
                braces("struct", each.collect::<Result<_, _>>()?)
            }
            Type::Interface(_) if let Some(any) = self.predeclared("any", ty) => any,
            Type::Interface(ref interface) => self.interface(ty, interface, hint)?,
            Type::Named(_) | Type::Instance { .. } if let Some(decl) = types.decl(ty) => {
                let mut args = Vec::new();
                types.get(ty).for_each_part(|arg| args.push(arg));
                self.declared(decl)? + &self.arguments(&args, hint)?
            }
            Type::Param { owner, index } if owner == decl.ty => self.params[index as usize].clone(),
            Type::C { package, name }
                if package == file.package.id && file.imports(program).any(|it| it.1 == "C") =>
            {
                format!("C.{}", types.text(name))
            }
            _ => return Err(self.hidden(ty)),
        })
    }

    /// The constant that an array's length is written as, which may differ between platforms.
    fn length(&mut self, array: Hint<'_>) -> Option<String> {
        let Expr::Array { len: expr, .. } = array.syntax() else { return None };
        let is_constant = |&(package, name): &(PackageId, &str)| {
            let mut files =
                self.destination.program.package(package).into_iter().flat_map(|it| &it.files);
            files.any(|it| it.parsed.consts.iter().any(|c| it.parsed[c.name.ident] == *name))
        };
        let (package, name) =
            self.meanings(Hint { expr, ..array }).into_iter().find(is_constant)?;
        self.is_visible(Some(package), name).then(|| self.qualified(Some(package), name).ok())?
    }

    fn member_name(&self, owner: TypeId, name: Name) -> Result<&'a str, Unwritable> {
        let text = self.destination.types.name_text(name);
        if self.is_visible(name.package(), text) { Ok(text) } else { Err(self.hidden(owner)) }
    }

    fn field(
        &mut self,
        owner: TypeId,
        field: &Field,
        hint: Option<Hint<'_>>,
        index: usize,
    ) -> Result<Member, Unwritable> {
        let (name, ty) = (self.member_name(owner, field.name)?, self.part(field.ty, hint, index)?);
        let implied = ty.split('[').next().and_then(|it| it.rsplit(['.', '*']).next());
        if field.embedded && implied != Some(name) {
            return Err(self.hidden(owner));
        }
        let tag = field.tag.map(|tag| string_literal(self.destination.types.text(tag)));
        let size = if tag.is_some() { usize::MAX } else { ty.len() + usize::from(!field.embedded) };
        let cells = (!field.embedded).then(|| name.to_owned()).into_iter().chain([ty]).chain(tag);
        Ok(Member { cells: cells.collect(), size })
    }

    fn interface(&mut self, ty: TypeId, interface: &Interface, hint: Option<Hint<'_>>) -> Spelled {
        let mut members = Vec::new();
        for method in interface.methods() {
            let name = self.member_name(ty, method.name)?;
            let Type::Func(signature) = self.destination.types.get(method.signature) else {
                return Err(self.hidden(ty));
            };
            let signature = self.signature(signature, hint.and_then(|it| it.method(name)), &[])?;
            let size = 1 + "func".len() + signature.len();
            members.push(Member { cells: vec![format!("{name}{signature}")], size });
        }
        Ok(braces("interface", members))
    }

    /// Parameters and results, with the names of the hint. One that is `reserved` gets a number.
    pub fn signature(
        &mut self,
        signature: &Signature,
        hint: Option<Hint<'_>>,
        reserved: &[String],
    ) -> Spelled {
        let names = hint.map(|it| it.file.text.parameter_names(it.expr)).unwrap_or_default();
        let expr_at = |index| hint.and_then(|it| it.part(index)).map(|it| it.expr);
        let mut taken = HashSet::from_iter(names.iter().flatten().map(|it| it.to_string()));
        let (params, mut entries) = (signature.params().len(), Vec::new());
        for (index, &ty) in signature.params().iter().chain(signature.results()).enumerate() {
            let ty = match *self.destination.types.get(ty) {
                Type::Slice(elem) if signature.is_variadic() && index + 1 == params => {
                    format!("...{}", self.part(elem, hint, index)?)
                }
                _ => self.part(ty, hint, index)?,
            };
            let is_reserved = |name: &str| name != "_" && reserved.iter().any(|it| it == name);
            let name = names.get(index).copied().flatten().map(|name| match is_reserved(name) {
                true => unused(name, |it| taken.contains(it) || is_reserved(it)),
                false => name.to_owned(),
            });
            taken.extend(name.clone());
            entries.push(match name {
                Some(name) if expr_at(index) == expr_at(index + 1) => name,
                Some(name) => format!("{name} {ty}"),
                None => ty,
            });
        }
        let (list, results) = (entries[..params].join(", "), entries[params..].join(", "));
        Ok(match signature.results().len() {
            0 => format!("({list})"),
            1 if names.get(params).is_none_or(Option::is_none) => format!("({list}) {results}"),
            _ => format!("({list}) ({results})"),
        })
    }
}

fn string_literal(text: &str) -> String {
    let is_special = |c: char| c.is_control() || matches!(c, '`' | '\u{feff}');
    if !text.contains(is_special) {
        return format!("`{text}`");
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_special(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", String::from_iter(escaped))
}
