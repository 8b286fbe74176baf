//! A file's text beside its parse, for what the parse leaves out: the names of parameters, and
//! where declarations end. Only questions that write Go need this, so no load keeps it.

use std::ops::Range;

use super::scanner::{Kind, Qualifiers, Scanner};
use super::{Anchor, Expr, ExprId, InterfaceItem, Keep, MethodDecl, ParsedFile, Pos, encoding};

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub pos: Pos,
    pub span: Range<usize>,
}

/// The tokens of `text`, without its end.
fn tokens(text: &str, qualifiers: Qualifiers) -> impl Iterator<Item = Token> {
    let mut scanner = Scanner::new(text, qualifiers);
    std::iter::from_fn(move || {
        if scanner.kind == Kind::Name {
            scanner.extend_over_function();
        }
        let (kind, word, start) = (scanner.kind, scanner.word(), scanner.before().len());
        scanner.advance();
        let span = start..start + word.text.len();
        (kind != Kind::End).then_some(Token { kind, pos: word.pos, span })
    })
}

/// Where the qualifier and the name of each `import/path.Name` stand in `text`, which is split
/// into tokens as a type expression is. Strings and comments hold none.
pub fn qualified_names(text: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let tokens = Vec::from_iter(tokens(text, Qualifiers::Paths));
    let qualified = tokens.windows(3).filter(|it| {
        it.iter().map(|token| token.kind).eq([Kind::Name, Kind::Dot, Kind::Name])
            && it[0].span.end + 1 == it[2].span.start
    });
    let name = |token: &Token| token.span.clone();
    qualified.map(|it| (name(&it[0]), name(&it[2]))).collect()
}

/// How a token changes the number of open brackets of any kind.
pub(super) fn nesting(kind: Kind) -> isize {
    match kind {
        Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => 1,
        Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => -1,
        _ => 0,
    }
}

/// A file, read in full.
#[derive(Clone, Debug)]
pub(crate) struct SourceText {
    /// Without a byte order mark.
    pub(super) text: String,
    pub(super) tokens: Vec<Token>,
    pub parsed: ParsedFile,
}

impl SourceText {
    pub fn new(bytes: &[u8]) -> SourceText {
        let text = encoding::decode(bytes).0.unwrap_or_default().into_owned();
        let tokens = tokens(&text, Qualifiers::Names).collect();
        SourceText { text, tokens, parsed: super::parse_file(bytes, Keep::Nothing) }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn index_of(&self, pos: Pos) -> usize {
        self.tokens.partition_point(|token| token.pos < pos)
    }

    fn name_of(&self, token: &Token) -> Option<&str> {
        (token.kind == Kind::Name).then(|| &self.text[token.span.clone()])
    }

    /// The tokens of each declaration, the package clause first. The last of each ends it.
    pub(super) fn declarations(&self) -> impl Iterator<Item = &[Token]> {
        let mut depth = 0;
        self.tokens.split_inclusive(move |token| {
            depth += nesting(token.kind);
            depth == 0 && token.kind == Kind::Semicolon
        })
    }

    /// The signature of the interface's method that is at `anchor`.
    pub fn listed_signature(&self, anchor: Anchor) -> Option<ExprId> {
        let Anchor::InterfaceItem(index) = anchor else { return None };
        match self.parsed.tree.lists.items.get(index as usize)? {
            InterfaceItem::Method { signature, .. } => Some(*signature),
            InterfaceItem::Embedded(_) => None,
        }
    }

    pub fn receiver_name(&self, method: &MethodDecl) -> Option<&str> {
        let before = &self.tokens[..self.index_of(method.receiver.base.pos)];
        self.name_of(before.iter().rfind(|it| !matches!(it.kind, Kind::Star | Kind::OpenParen))?)
    }

    /// The name of each parameter and then of each result of a function type, if it has one.
    pub fn parameter_names(&self, function: ExprId) -> Vec<Option<&str>> {
        let tree = &self.parsed.tree;
        let Expr::Func { types, .. } = tree[function] else { return Vec::new() };
        let rest = &self.tokens[self.index_of(tree.pos(function))..];
        let mut tokens = rest.iter().skip_while(|it| it.kind == Kind::Func).peekable();
        let mut firsts = Vec::new();
        for _list in 0..2 {
            let mut depth = 0;
            while let Some(token) = tokens.next_if(|it| depth > 0 || it.kind == Kind::OpenParen) {
                depth += nesting(token.kind);
                if depth == 1 && matches!(token.kind, Kind::OpenParen | Kind::Comma) {
                    firsts.extend(tokens.peek().copied().filter(|it| it.kind != Kind::CloseParen));
                } else if depth == 0 {
                    break;
                }
            }
        }
        // An entry has a name unless its type starts where it does.
        let name = |(index, &ty): (usize, &ExprId)| {
            self.name_of(firsts.get(index).filter(|first| first.pos != tree.pos(ty))?)
        };
        tree[types].iter().enumerate().map(name).collect()
    }
}
