//! Finds where to go on after an error.
//!
//! The search starts from the broken declaration's own start, since the error may have been
//! noticed only well into the next. Brackets show where a declaration ends while they balance;
//! when they do not, a keyword at the margin does.

use super::{Kind, Parser, Scanner};
use crate::source::syntax::{MAX_ERRORS, SyntaxError, SyntaxErrorKind};

/// Where reading goes on after an error in a parenthesised group.
pub(super) enum Resumed {
    InGroup,
    AtTopLevel,
}

/// The state before declarations moved right of the margin, after a function.
///
/// They may be untidy, or they may be the rest of a body that an extra `}` has closed.
#[derive(Clone, Copy)]
pub(super) struct Indented {
    margin: u32,
    types: usize,
    consts: usize,
    vars: usize,
    bodies: usize,
}

impl<'a> Parser<'a> {
    /// Learns from the start of a declaration where the next ones start.
    pub(super) fn note_margin(&mut self) {
        let (column, file) = (self.token.pos.column, &self.file);
        let is_keyword = self.token.kind.starts_declaration() || self.at(Kind::Package);
        if !is_keyword || column > 1 && !self.token.is_first_on_line() {
            return;
        }
        let follows_function = !file.funcs.is_empty() || !file.methods.is_empty();
        let (types, consts, vars) = (file.types.len(), file.consts.len(), file.vars.len());
        let (margin, bodies) = (self.margin, self.kept.bodies.len());
        let before = self.indented.unwrap_or(Indented { margin, types, consts, vars, bodies });
        self.indented = (follows_function && column > before.margin).then_some(before);
        self.margin = column;
    }

    /// A statement at the top level shows that the indented declarations before it were local.
    fn forget_indented(&mut self) {
        if let Some(before) = self.indented.take() {
            self.margin = before.margin;
            self.file.types.truncate(before.types);
            self.file.consts.truncate(before.consts);
            self.file.vars.truncate(before.vars);
            self.kept.bodies.truncate(before.bodies);
        }
    }

    /// Records an error. One too many ends the file.
    pub(super) fn report(&mut self, mut error: SyntaxError) {
        let errors = &mut self.file.errors;
        if errors.len() == MAX_ERRORS {
            error.kind = SyntaxErrorKind::TooManyErrors;
        }
        if errors.len() <= MAX_ERRORS && errors.last() != Some(&error) {
            errors.push(error);
        }
        if errors.len() > MAX_ERRORS {
            self.token.jump_to_end();
        }
    }

    fn restart(&mut self, error: SyntaxError, start: Scanner<'a>) {
        self.words.clear();
        self.rewind(start);
        self.report(error);
    }

    pub(super) fn recover_declaration(&mut self, error: SyntaxError, start: Scanner<'a>) {
        self.restart(error, start);
        if self.token.kind.starts_declaration() || self.at(Kind::Package) {
            self.token.advance();
            let line = self.skip_to_end_of_spec().then_some(self.token.pos.line);
            if self.eat(Kind::Semicolon)
                && self.token.kind.starts_declaration()
                && line == Some(self.token.pos.line)
            {
                return;
            }
        } else {
            self.forget_indented();
        }
        while !self.at_boundary() {
            self.token.advance();
        }
    }

    pub(super) fn recover_spec(&mut self, error: SyntaxError, start: Scanner<'a>) -> Resumed {
        self.restart(error, start);
        // Each side of a conflict may hold any number of lines, so `iota` is lost with the group.
        if self.at(Kind::Invalid) || !self.skip_to_end_of_spec() {
            while !self.at_boundary() {
                self.token.advance();
            }
            return Resumed::AtTopLevel;
        }
        self.eat(Kind::Semicolon);
        Resumed::InGroup
    }

    /// Moves to the `;` or `)` that ends a spec, and says whether it came before a boundary.
    pub(super) fn skip_to_end_of_spec(&mut self) -> bool {
        let mut depth = 0_usize;
        while !self.at_boundary() {
            match self.token.kind {
                Kind::Semicolon | Kind::CloseParen if depth == 0 => return true,
                Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => depth += 1,
                Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => {
                    depth = depth.saturating_sub(1);
                }
                _ => {}
            }
            self.token.advance();
        }
        false
    }

    /// Whether this is the end of the file, or a keyword that starts a line at the margin.
    fn at_boundary(&self) -> bool {
        self.at(Kind::End)
            || self.token.kind.starts_declaration()
                && self.token.pos.column <= self.margin
                && self.token.is_first_on_line()
    }
}
