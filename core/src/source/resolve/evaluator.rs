//! The context in which an expression is evaluated.

use std::fmt::Display;

use super::fault::{Fault, Outcome};
use super::memo::{Memo, Mention};
use super::report::{ProblemKind, position};
use super::scopes::{Imports, Scopes};
use super::session::{Mode, Session, Task};
use crate::source::syntax::{Anchor, Body, Expr, ExprId, Ident, Tree};
use crate::types::{Cause, Doubt, FileId, Name, PackageId, Position, Symbol, TypeId, Types};

/// Type parameters by name, sorted for searching.
#[derive(Debug, Default)]
pub(super) struct Params(Vec<(Ident, TypeId)>);

impl Params {
    pub const NONE: &Params = &Params(Vec::new());

    pub fn new(params: impl Iterator<Item = (Ident, TypeId)>) -> Params {
        let mut params: Vec<_> = params.filter(|param| param.0 != Ident::BLANK).collect();
        params.sort_by_key(|param| param.0.index());
        Params(params)
    }

    #[inline]
    pub fn get(&self, name: Ident) -> Option<TypeId> {
        let found = self.0.binary_search_by_key(&name.index(), |param| param.0.index());
        found.ok().map(|index| self.0[index].1)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Whose text is being evaluated, which decides what its names mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Text {
    /// Go's scope rules hold, and checking the types is left to the compiler.
    File(FileId),
    /// It stands in no package, its qualifiers are import paths, and its types are checked.
    Client,
}

/// Finds the type of a package that has a [`local_name`](crate::types::Decl::local_name).
pub(in crate::source) type FindLocalType<'a> = &'a dyn Fn(PackageId, &str) -> Option<TypeId>;

/// Gives meaning to the expressions of one tree.
pub(super) struct Evaluator<'a> {
    pub types: &'a Types,
    pub scopes: &'a Scopes,
    pub session: &'a mut Session,
    pub tree: &'a Tree,
    pub text: Text,
    pub imports: &'a Imports,
    /// The body that `tree` is of, if it is not of a whole file.
    pub body: Option<&'a Body>,
    /// Only a client can name a local type from outside its function.
    pub find_local_type: Option<FindLocalType<'a>>,
    /// The type parameters in scope.
    pub params: &'a Params,
    pub iota: Option<u32>,
}

impl<'a> Evaluator<'a> {
    pub fn in_file(
        types: &'a Types,
        scopes: &'a Scopes,
        session: &'a mut Session,
        file: FileId,
    ) -> Evaluator<'a> {
        let scope = scopes.file(file);
        Evaluator {
            types,
            scopes,
            session,
            tree: &scope.parsed.tree,
            text: Text::File(file),
            imports: &scope.imports,
            body: None,
            find_local_type: None,
            params: Params::NONE,
            iota: None,
        }
    }

    #[inline]
    pub fn file(&self) -> Option<FileId> {
        match self.text {
            Text::File(file) => Some(file),
            Text::Client => None,
        }
    }

    #[inline]
    pub fn package(&self) -> Option<PackageId> {
        Some(self.file()?.package)
    }

    pub fn with_params(self, params: &'a Params) -> Evaluator<'a> {
        Evaluator { params, ..self }
    }

    #[inline]
    pub fn memo(&mut self) -> Option<&mut Memo> {
        let file = self.file()?;
        let (_, memos) = self.session.memos.as_mut().filter(|it| it.0 == file.package)?;
        memos.get_mut(file.index as usize)
    }

    /// The field or method name that `ident` is here.
    #[inline]
    pub fn name(&mut self, ident: Ident) -> Name {
        let (types, package, tree) = (self.types, self.package(), self.tree);
        let intern = || types.name_of(package, types.symbol(&tree[ident]));
        match self.memo().and_then(|memo| memo.name(ident)) {
            Some(known) => *known.get_or_insert_with(intern),
            None => intern(),
        }
    }

    #[inline]
    pub fn symbol(&mut self, ident: Ident) -> Symbol {
        self.name(ident).text()
    }

    /// Where a node of the tree is. A client's text is nowhere.
    pub fn position(&self, anchor: Anchor) -> Option<Position> {
        let anchor = match self.body {
            Some(body) => Anchor::InBody(body.offset_of(self.tree.locate_node(anchor)?)),
            None => anchor,
        };
        Some(position(self.file()?, anchor))
    }

    fn cause(&self, at: ExprId, message: impl Display) -> Box<Cause> {
        let position = self.position(Anchor::Expr(at));
        Box::new(Cause { message: message.to_string(), position })
    }

    #[cold]
    pub fn invalid(&self, at: ExprId, message: impl Display) -> Fault {
        Fault::Invalid(self.cause(at, message))
    }

    #[cold]
    pub fn undefined(&self, at: ExprId, message: impl Display) -> Fault {
        Fault::Undefined(self.cause(at, message))
    }

    /// The fault of an [`Expr::Invalid`].
    pub fn unparsed(&self, at: ExprId) -> Fault {
        match self.file().and_then(|file| self.scopes.file(file).broken) {
            Some(cause) => Fault::Unreadable(cause),
            None => self.invalid(at, "cannot read this expression"),
        }
    }

    /// Asks for `task`, which the expression `at` needs.
    #[cold]
    pub fn wait(&mut self, task: Task, at: ExprId) -> Fault {
        if self.session.request(task) {
            return Fault::Waiting;
        }
        let what = if matches!(task, Task::Value(_)) { "declaration" } else { "type" };
        let name = sketch(self.tree, at);
        self.invalid(at, format_args!("invalid recursive {what}: {name} depends on itself"))
    }

    /// The fault of an expression that needs what `doubt` leaves open.
    #[cold]
    pub fn doubted(&mut self, doubt: Doubt, at: ExprId) -> Fault {
        match doubt {
            Doubt::Undefined(named) => self.wait(Task::Define(named), at),
            Doubt::Unreadable(cause) => Fault::Unreadable(cause),
            Doubt::C(_) => Fault::Foreign(self.cause(at, self.types.describe_doubt(doubt))),
            _ => self.invalid(at, self.types.describe_doubt(doubt)),
        }
    }

    /// Applies `evaluate` to every item, even once one has to wait, so that all their needs are
    /// found in one pass.
    pub fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut evaluate: impl FnMut(&mut Self, I) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let items = items.into_iter();
        let (mut results, mut waiting) = (Vec::with_capacity(items.size_hint().0), false);
        for item in items {
            match evaluate(self, item) {
                Ok(result) => results.push(result),
                Err(Fault::Waiting) => waiting = true,
                Err(fault) => return Err(fault),
            }
        }
        if waiting { Err(Fault::Waiting) } else { Ok(results) }
    }

    /// Gives an unknown type for the expression `at`, unless a client is waiting for `fault`.
    #[cold]
    pub fn recover(&mut self, fault: Fault, at: ExprId) -> Outcome<TypeId> {
        let types = self.types;
        let cause = match (fault, &mut self.session.mode) {
            (fault, Mode::Answering { .. }) | (fault @ (Fault::Waiting | Fault::Name(_)), _) => {
                return Err(fault);
            }
            (Fault::Unreadable(cause), _) => cause,
            (Fault::Invalid(cause), Mode::Linking(report)) => {
                report.add(types, *cause, ProblemKind::Other)
            }
            (Fault::Undefined(cause), Mode::Linking(report)) => {
                report.add(types, *cause, ProblemKind::Undefined)
            }
            (Fault::Invalid(cause) | Fault::Undefined(cause) | Fault::Foreign(cause), _) => {
                types.add_cause(*cause)
            }
        };
        // Each mention gets a cause of its own, since no two are known to be identical.
        let cause = types.ids.copy_cause(cause);
        let unknown = self.types.unknown(cause, &sketch(self.tree, at));
        let unknown = unknown.map_err(|error| self.invalid(at, error))?;
        if self.params.is_empty() || Mention::of(self.tree, at).is_some() {
            return Ok(unknown);
        }
        // It may mention any parameter, and so differs from one instance to the next.
        let params: Vec<TypeId> = self.params.0.iter().map(|param| param.1).collect();
        Ok(self.types.instantiate(unknown, &params).unwrap_or(unknown))
    }
}

/// An outline of an expression, for messages and for the names of unknown types.
pub(super) fn sketch(tree: &Tree, expr: ExprId) -> String {
    match tree[expr] {
        Expr::Name(name) | Expr::Local { name, .. } => tree[name].to_owned(),
        Expr::Qualified { qualifier, name, .. } => format!("{}.{}", &tree[qualifier], &tree[name]),
        Expr::Select { base, name } => format!("{}.{}", sketch(tree, base), &tree[name]),
        Expr::Star(elem) => format!("*{}", sketch(tree, elem)),
        Expr::Slice(elem) => format!("[]{}", sketch(tree, elem)),
        Expr::Array { len, elem } => format!("[{}]{}", sketch(tree, len), sketch(tree, elem)),
        Expr::Index { base, .. } | Expr::ValueOf(base) => sketch(tree, base),
        _ => "?".to_owned(),
    }
}
