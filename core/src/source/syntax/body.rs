//! The text that a file keeps of its bodies, and what parsing one of them gives.
//!
//! Invariant: the text is copied in the pass that reads the declarations, so the two always belong
//! to one version of the file.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::scanner::Holds;
use super::{
    ConstDecl, Declared, Directive, ExprId, List, Pos, Receiver, SyntaxError, Tree, TypeDecl,
    TypeParam, VarType,
};

/// Which declarations of a file keep their text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// None, and bodies are not searched.
    Nothing,
    /// The functions and variables that may hold a site or a type.
    #[default]
    Promising,
    /// Those, and any that touches this line.
    Line(u32),
    All,
}

/// What a file holds besides its declarations.
#[derive(Debug, Default, PartialEq)]
pub struct FileBodies {
    /// In source order.
    pub bodies: Box<[Body]>,
    pub directives: Box<[Directive]>,
}

impl FileBodies {
    pub(super) fn locate(&self, offset: u32) -> Option<Pos> {
        let before = &self.bodies[..self.bodies.partition_point(|body| body.offset <= offset)];
        before.last()?.locate(offset)
    }
}

/// A function from its `func`, or one spec of another declaration, from its first name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Func,
    Var,
    Const,
    Type,
}

/// The whole text of one declaration. Positions in its parse count from its own start.
#[derive(Debug)]
pub struct Body {
    pub holds: Holds,
    pub(super) form: Form,
    pub(super) text: Box<str>,
    /// Where it starts in its file.
    offset: u32,
    pub(super) pos: Pos,
    line_starts: OnceLock<Box<[u32]>>,
    pub(super) parsed: OnceLock<Box<ParsedBody>>,
}

impl PartialEq for Body {
    fn eq(&self, other: &Body) -> bool {
        (self.offset, self.pos, self.holds, &self.text)
            == (other.offset, other.pos, other.holds, &other.text)
    }
}

impl Body {
    pub(super) fn new(form: Form, text: &str, offset: usize, pos: Pos, holds: Holds) -> Body {
        let (line_starts, parsed) = Default::default();
        Body { holds, form, text: text.into(), offset: offset as u32, pos, line_starts, parsed }
    }

    /// Whether a site of it may ask for an interface literal with methods. It must then spell that
    /// out or have one of its `aliases`, except that the target of an idiom can come from anywhere.
    pub fn may_ask_for_literal(&self, aliases: &HashSet<&str>) -> bool {
        static KEYWORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("interface"));
        let may_have_methods = |at| !self.text[at..].starts_with("interface{}");
        let mut words = self.text.split(|it: char| !it.is_alphanumeric() && it != '_');
        self.holds.idioms
            || self.holds.assertions
                && (KEYWORD.find_iter(self.text.as_bytes()).any(may_have_methods)
                    || !aliases.is_empty() && words.any(|word| aliases.contains(word)))
    }

    pub(super) fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let newlines = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter().chain(newlines.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The offset in the file of a position of its parse.
    pub fn offset_of(&self, Pos { line, column }: Pos) -> u32 {
        let start = self.line_starts().get(line.saturating_sub(1) as usize).unwrap_or(&0);
        self.offset + start + column.saturating_sub(1)
    }

    /// The column in the file of a position of its parse.
    pub fn column_of(&self, Pos { line, column }: Pos) -> u32 {
        if line == 1 { self.pos.column + column - 1 } else { column }
    }

    fn locate(&self, offset: u32) -> Option<Pos> {
        let offset = Some(offset - self.offset).filter(|&it| it as usize <= self.text.len())?;
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let inner = Pos { line: line as u32, column: offset - self.line_starts()[line - 1] + 1 };
        Some(Pos { line: self.pos.line + inner.line - 1, column: self.column_of(inner) })
    }
}

/// What matters of a body. Statements leave no trace: each name that they declare is a [`Local`],
/// and each use of one is already bound to it.
#[derive(Debug, Default)]
pub struct ParsedBody {
    pub tree: Tree,
    /// That of the function or method, or the first that the spec declares.
    pub name: Option<Declared>,
    /// Its type parameters are the first locals. A type is its own receiver.
    pub receiver: Option<Receiver>,
    /// The function's own, which are the next locals.
    pub type_params: Option<List<TypeParam>>,
    /// Indexed by [`LocalId`](super::LocalId). A definition uses only earlier locals, and type parameters.
    pub locals: Vec<Local>,
    pub assertions: Vec<Assertion>,
    /// In source order.
    pub switches: Vec<TypeSwitch>,
    /// The identifiers of one line, each with an expression that means what it does. Of two at one
    /// place, the later holds.
    pub mentions: Vec<(Declared, ExprId)>,
    pub errors: Vec<SyntaxError>,
}

/// A name that a function declares.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub name: Declared,
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    Var(VarType),
    /// A parameter `...elem`.
    Variadic(ExprId),
    /// The first or second variable of `range over`.
    Range {
        over: ExprId,
        index: u32,
    },
    /// The variable of a type switch, in a clause that lists `only` or else none or several.
    Clause {
        operand: ExprId,
        only: Option<ExprId>,
    },
    Const(ConstDecl),
    /// Its type parameters are the next locals.
    Type(TypeDecl),
    TypeParam,
    /// A statement that could not be read may have declared it.
    Unread,
}

/// A type that an assertion or a case asks for, and its first byte, which may be a parenthesis.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub ty: ExprId,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug)]
pub struct Assertion {
    pub operand: ExprId,
    pub target: Target,
}

#[derive(Debug)]
pub struct TypeSwitch {
    pub pos: Pos,
    pub operand: ExprId,
    /// Where each starts, and what it lists, `nil` included. The default lists nothing.
    pub clauses: Vec<(Pos, Vec<Target>)>,
    /// Whether the default starts with a call of `panic`.
    pub default_panics: bool,
}
