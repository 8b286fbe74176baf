//! What the identifiers of a file have turned out to mean, so that a repeated mention costs an
//! array read. The shared tables are far larger than the processor's caches.

use crate::source::syntax::{Expr, ExprId, Ident, Tree};
use crate::types::{Name, TypeId};

/// A type that is written `T`, `q.T`, `*T` or `*q.T`, as most are.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    qualifier: Option<Ident>,
    name: Ident,
    starred: bool,
}

impl Mention {
    #[inline]
    pub fn of(tree: &Tree, expr: ExprId) -> Option<Mention> {
        let (base, starred) = match tree[expr] {
            Expr::Star(base) => (base, true),
            _ => (expr, false),
        };
        match tree[base] {
            Expr::Name(name) => Some(Mention { qualifier: None, name, starred }),
            Expr::Qualified { qualifier, name, .. } => {
                Some(Mention { qualifier: Some(qualifier), name, starred })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Meaning {
    name: Option<Name>,
    /// The qualifier that it last had, which `types` are for.
    qualifier: Option<Ident>,
    /// The type, and the pointer to it.
    types: [Option<TypeId>; 2],
}

/// The default remembers nothing.
#[derive(Debug, Default)]
pub(super) struct Memo(Box<[Meaning]>);

impl Memo {
    pub fn new(tree: &Tree) -> Memo {
        Memo(vec![Meaning::default(); tree.ident_count()].into())
    }

    #[inline]
    pub fn name(&mut self, ident: Ident) -> Option<&mut Option<Name>> {
        Some(&mut self.0.get_mut(ident.index())?.name)
    }

    #[inline]
    pub fn ty(&mut self, mention: Mention) -> Option<&mut Option<TypeId>> {
        let meaning = self.0.get_mut(mention.name.index())?;
        if meaning.qualifier != mention.qualifier {
            (meaning.qualifier, meaning.types) = (mention.qualifier, [None; 2]);
        }
        Some(&mut meaning.types[usize::from(mention.starred)])
    }
}
