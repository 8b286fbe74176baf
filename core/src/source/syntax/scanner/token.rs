//! The tokens of Go. `:=` and the likes of `+=` are two each, which touch.

use crate::source::syntax::{BinaryOp, Pos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier, or an import path that a dot follows.
    Name,
    Number,
    Rune,
    String,

    Chan,
    Const,
    Func,
    Import,
    Interface,
    Map,
    Package,
    Struct,
    Type,
    Var,
    /// `break`, `continue`, `fallthrough` or `goto`
    Branch,
    Case,
    Default,
    /// `defer` or `go`
    Defer,
    Else,
    For,
    If,
    Range,
    Return,
    Select,
    Switch,

    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Colon,
    /// Written, or implied by the end of a line.
    Semicolon,
    Dot,
    Ellipsis,
    Assign,
    Arrow,
    Not,
    Tilde,
    /// `++` or `--`
    Step,
    Star,
    /// Any binary operator but `*`.
    Operator(BinaryOp),

    /// Text that is no token; the scanner knows why.
    Invalid,
    End,
}

/// The token that a byte starts, where the byte alone settles that. Keywords start as names.
pub static FIRST_BYTES: [Option<Kind>; 256] = {
    let mut kinds = [None; 256];
    let mut byte = 0;
    while byte < 0x80 {
        kinds[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Some(Kind::Name),
            b'(' => Some(Kind::OpenParen),
            b')' => Some(Kind::CloseParen),
            b'[' => Some(Kind::OpenBracket),
            b']' => Some(Kind::CloseBracket),
            b'{' => Some(Kind::OpenBrace),
            b'}' => Some(Kind::CloseBrace),
            b',' => Some(Kind::Comma),
            b'*' => Some(Kind::Star),
            b':' => Some(Kind::Colon),
            b';' => Some(Kind::Semicolon),
            b'~' => Some(Kind::Tilde),
            _ => None,
        };
        byte += 1;
    }
    kinds
};

impl Kind {
    #[inline(always)]
    pub fn of_word(word: &[u8]) -> Kind {
        if !word[0].is_ascii_lowercase() || word.len() == 1 {
            return Kind::Name;
        }
        match word {
            b"chan" => Kind::Chan,
            b"const" => Kind::Const,
            b"func" => Kind::Func,
            b"import" => Kind::Import,
            b"interface" => Kind::Interface,
            b"map" => Kind::Map,
            b"package" => Kind::Package,
            b"struct" => Kind::Struct,
            b"type" => Kind::Type,
            b"var" => Kind::Var,
            b"break" | b"continue" | b"fallthrough" | b"goto" => Kind::Branch,
            b"case" => Kind::Case,
            b"default" => Kind::Default,
            b"defer" | b"go" => Kind::Defer,
            b"else" => Kind::Else,
            b"for" => Kind::For,
            b"if" => Kind::If,
            b"range" => Kind::Range,
            b"return" => Kind::Return,
            b"select" => Kind::Select,
            b"switch" => Kind::Switch,
            _ => Kind::Name,
        }
    }

    /// The punctuation that `text` starts with, and its length, if it is not in [`FIRST_BYTES`].
    #[inline]
    pub fn of_punctuation(text: &[u8]) -> Option<(Kind, usize)> {
        Some(match text {
            [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
            [b'.', ..] => (Kind::Dot, 1),
            [b'<', b'-', ..] => (Kind::Arrow, 2),
            [b'<', b'<', ..] => (Kind::Operator(BinaryOp::Shl), 2),
            [b'<', b'=', ..] => (Kind::Operator(BinaryOp::LessEqual), 2),
            [b'<', ..] => (Kind::Operator(BinaryOp::Less), 1),
            [b'>', b'>', ..] => (Kind::Operator(BinaryOp::Shr), 2),
            [b'>', b'=', ..] => (Kind::Operator(BinaryOp::GreaterEqual), 2),
            [b'>', ..] => (Kind::Operator(BinaryOp::Greater), 1),
            [b'=', b'=', ..] => (Kind::Operator(BinaryOp::Equal), 2),
            [b'=', ..] => (Kind::Assign, 1),
            [b'!', b'=', ..] => (Kind::Operator(BinaryOp::NotEqual), 2),
            [b'!', ..] => (Kind::Not, 1),
            [b'&', b'&', ..] => (Kind::Operator(BinaryOp::LogicalAnd), 2),
            [b'&', b'^', ..] => (Kind::Operator(BinaryOp::AndNot), 2),
            [b'&', ..] => (Kind::Operator(BinaryOp::And), 1),
            [b'|', b'|', ..] => (Kind::Operator(BinaryOp::LogicalOr), 2),
            [b'|', ..] => (Kind::Operator(BinaryOp::Or), 1),
            [b'+', b'+', ..] | [b'-', b'-', ..] => (Kind::Step, 2),
            [b'+', ..] => (Kind::Operator(BinaryOp::Add), 1),
            [b'-', ..] => (Kind::Operator(BinaryOp::Sub), 1),
            [b'^', ..] => (Kind::Operator(BinaryOp::Xor), 1),
            [b'/', ..] => (Kind::Operator(BinaryOp::Div), 1),
            [b'%', ..] => (Kind::Operator(BinaryOp::Rem), 1),
            _ => return None,
        })
    }

    /// Whether a line that ends with this token ends with a semicolon.
    #[inline]
    pub fn implies_semicolon(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | Rune | String | CloseParen | CloseBracket | CloseBrace)
            || matches!(self, Branch | Return | Step)
    }

    #[inline]
    pub fn starts_type(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Name | Star | OpenBracket | OpenParen | Arrow | Chan | Func | Interface | Map | Struct
        )
    }

    pub fn starts_declaration(self) -> bool {
        matches!(self, Kind::Const | Kind::Func | Kind::Import | Kind::Type | Kind::Var)
    }

    /// The binary operator that this is, and how tightly it binds.
    pub fn binary(self) -> Option<(BinaryOp, u8)> {
        use BinaryOp::*;
        let op = match self {
            Kind::Star => Mul,
            Kind::Operator(op) => op,
            _ => return None,
        };
        let precedence = match op {
            LogicalOr => 1,
            LogicalAnd => 2,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => 3,
            Add | Sub | Or | Xor => 4,
            Mul | Div | Rem | Shl | Shr | And | AndNot => 5,
        };
        Some((op, precedence))
    }
}

/// A token's text and where it starts.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub pos: Pos,
}
