//! Keeps the text of the declarations that may have to be parsed in full.

use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::{Parsed, Parser, Scanner};
use crate::source::syntax::scanner::{Holds, scan};
use crate::source::syntax::{Body, FileBodies, Form, Idiom, Keep, directive};

#[derive(Default)]
pub(super) struct Kept {
    pub keep: Keep,
    pub bodies: Vec<Body>,
    /// Known from the first function or variable on, since imports come before.
    idioms: Option<Vec<&'static LazyLock<Finder<'static>>>>,
}

impl Kept {
    pub fn new(keep: Keep) -> Kept {
        Kept { keep, ..Kept::default() }
    }

    pub fn finish(self, text: &str) -> Option<Arc<FileBodies>> {
        let bodies = self.bodies.into();
        let kept = || FileBodies { bodies, directives: directive::find(text).into() };
        (self.keep != Keep::Nothing).then(|| Arc::new(kept()))
    }
}

impl<'a> Parser<'a> {
    /// Reads a spec, and keeps its text if that is wanted.
    pub(super) fn keeping(
        &mut self,
        form: Form,
        spec: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let start = self.token;
        spec(self).map(|()| self.keep_since(start, form))
    }

    pub(super) fn keep_since(&mut self, start: Scanner<'a>, form: Form) {
        let is_wanted = match self.kept.keep {
            Keep::Nothing => return,
            Keep::Promising => false,
            Keep::Line(line) => (start.pos.line..=self.token.pos.line).contains(&line),
            Keep::All => true,
        };
        let (text, range) = (start.text(), start.offset()..self.token.offset());
        let holds = match form {
            Form::Func | Form::Var => {
                let finders = || Idiom::finders(self.file.import_paths());
                scan(text, range.clone(), self.kept.idioms.get_or_insert_with(finders))
            }
            Form::Const | Form::Type => Holds::default(),
        };
        if is_wanted || holds != Holds::default() {
            self.kept.bodies.push(Body::new(form, &text[range], start.offset(), start.pos, holds));
        }
    }
}
