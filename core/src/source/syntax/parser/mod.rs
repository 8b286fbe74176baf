//! A recursive-descent parser. This file holds its state and the steps that all rules share.

mod body;
mod buffers;
mod declaration;
mod expression;
mod function;
mod keep;
mod recovery;
mod scope;
mod statement;
mod types;

use std::borrow::Cow;

use buffers::{Buffers, Idents};
use keep::Kept;
use recovery::Indented;
use scope::BodyState;

use super::scanner::{Kind, Qualifiers, Scanner, Word};
use super::tree::{Arenas, Item};
use super::{
    Declared, Expr, ExprId, Ident, Keep, List, MAX_NESTING, ParsedFile, Pos, SyntaxError,
    SyntaxErrorKind, TypeExpr, literal,
};

/// The error is boxed to keep the result in registers.
type Parsed<T> = Result<T, Box<SyntaxError>>;

#[cold]
fn error_at(pos: Pos, kind: impl Into<SyntaxErrorKind>) -> Box<SyntaxError> {
    Box::new(SyntaxError { pos, kind: kind.into() })
}

pub(super) struct Parser<'a> {
    token: Scanner<'a>,
    file: ParsedFile,
    idents: Idents,
    /// The items of the lists being read, innermost last.
    pending: Arenas,
    /// Names whose meaning or type is yet to come, innermost last.
    words: Vec<Word<'a>>,
    depth: u32,
    /// The greatest depth in the operand being read, each suffix of which adds a level.
    deepest: u32,
    /// Whether the values of strings can matter here.
    keeps_strings: bool,
    /// The column in which declarations start.
    margin: u32,
    indented: Option<Indented>,
    kept: Kept,
    /// Whether braces are parsed, and not jumped over.
    in_body: bool,
    body: BodyState,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, qualifiers: Qualifiers, Buffers { file, idents }: Buffers) -> Self {
        let mut parser = Parser {
            token: Scanner::new(text, qualifiers),
            file,
            idents,
            pending: Arenas::default(),
            words: Vec::new(),
            depth: 0,
            deepest: 0,
            keeps_strings: true,
            margin: 1,
            indented: None,
            kept: Kept::default(),
            in_body: false,
            body: BodyState::default(),
        };
        parser.intern("_");
        parser
    }

    /// Reads a text as a file, adding to the errors found in decoding it.
    pub fn parse_file(text: &'a str, errors: Vec<SyntaxError>, keep: Keep) -> ParsedFile {
        let mut parser = Parser::new(text, Qualifiers::Names, Buffers::take());
        (parser.file.errors, parser.kept) = (errors, Kept::new(keep));
        parser.source_file();
        let file = Buffers { file: parser.file, idents: parser.idents }.finish(text.len());
        ParsedFile { bodies: parser.kept.finish(text), ..file }
    }

    /// Reads a text as one type.
    pub fn parse_type(text: &'a str) -> Parsed<TypeExpr> {
        let mut parser = Parser::new(text, Qualifiers::Paths, Buffers::default());
        let root = parser.ty()?;
        if parser.token.word().text.is_empty() {
            parser.eat(Kind::Semicolon);
        }
        parser.expect(Kind::End, "the end of the type")?;
        Ok(TypeExpr { root, tree: parser.file.tree })
    }

    #[inline]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.token.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: Kind, expected: &'static str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    #[cold]
    fn unexpected(&self, expected: &'static str) -> Box<SyntaxError> {
        Box::new(self.token.unexpected(expected))
    }

    /// The current token, moving past it.
    #[inline]
    fn take(&mut self) -> Word<'a> {
        let word = self.token.word();
        self.token.advance();
        word
    }

    #[inline]
    fn name(&mut self) -> Parsed<Word<'a>> {
        if self.at(Kind::Name) { Ok(self.take()) } else { Err(self.unexpected("a name")) }
    }

    fn declared_name(&mut self) -> Parsed<Declared> {
        self.name().map(|word| self.declare(word))
    }

    fn declare(&mut self, word: Word<'a>) -> Declared {
        Declared { ident: self.intern(word.text), pos: word.pos }
    }

    /// Reads the rest of `a, b, c` onto `words`, and gives the index of the first.
    fn name_list(&mut self, first: Word<'a>) -> Parsed<usize> {
        let mark = self.words.len();
        self.words.push(first);
        while self.eat(Kind::Comma) {
            let name = self.name()?;
            self.words.push(name);
        }
        Ok(mark)
    }

    /// Takes the names from `mark` on off `words`, and hands each to `declare`.
    fn declare_each(&mut self, mark: usize, mut declare: impl FnMut(&mut Self, Declared)) {
        for index in mark..self.words.len() {
            let name = self.declare(self.words[index]);
            declare(self, name);
        }
        self.words.truncate(mark);
    }

    fn intern(&mut self, text: &str) -> Ident {
        self.idents.intern(&mut self.file.tree, text)
    }

    /// Reads a string literal that is a tag or a path.
    fn string_as_text(&mut self) -> Parsed<Cow<'a, str>> {
        let Word { text, pos } = self.take();
        literal::string_as_text(text).map_err(|error| error_at(pos, error))
    }

    #[inline]
    fn add(&mut self, expr: Expr, pos: Pos) -> ExprId {
        self.file.tree.add_expr(expr, pos)
    }

    #[inline]
    fn push<T: Item>(&mut self, item: T) {
        T::arena(&mut self.pending).push(item);
    }

    /// Gathers the items that `read` pushes.
    #[inline]
    fn list<T: Item>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<List<T>> {
        let mark = T::arena(&mut self.pending).len();
        read(self)?;
        let pending = T::arena(&mut self.pending);
        let list = self.file.tree.add_list(&pending[mark..]);
        pending.truncate(mark);
        Ok(list)
    }

    /// Reads items up to and including `close`. Commas separate them, and one may end them.
    #[inline]
    fn comma_separated(
        &mut self,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.at(close) {
                let expected = match close {
                    Kind::CloseParen => "a comma or )",
                    Kind::CloseBracket => "a comma or ]",
                    _ => "a comma or }",
                };
                self.expect(Kind::Comma, expected)?;
            }
        }
        Ok(())
    }

    /// Reads one level further down. All recursion passes through here.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.reach(self.depth)?;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn reach(&mut self, depth: u32) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        match depth {
            ..=MAX_NESTING => Ok(()),
            _ => Err(error_at(self.token.pos, SyntaxErrorKind::TooDeep)),
        }
    }

    /// Moves from a `{` past its `}`.
    fn skip_braces(&mut self) -> Parsed<()> {
        self.token.jump_to_closing_brace();
        self.expect(Kind::CloseBrace, "}")
    }

    /// Goes back to a token that is inside no type or expression.
    fn rewind(&mut self, token: Scanner<'a>) {
        self.token = token;
        self.pending.clear();
        self.depth = 0;
        self.keeps_strings = true;
    }
}
