//! The flat arenas that hold a file's nodes and names.

use std::marker::PhantomData;
use std::ops::{Index, Range};

use super::{
    Expr, ExprId, Field, Ident, InterfaceItem, List, Operation, Pos, Run, Term, TypeParam,
};

/// What a [`List`] can hold.
pub(super) trait Item: Copy {
    fn arena(arenas: &mut Arenas) -> &mut Vec<Self>;
}

/// Declares the arenas behind [`List`]s, and everything that is done to each of them.
macro_rules! arenas {
    ($($arena:ident: $item:ty,)*) => {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(super) struct Arenas {
            $(pub $arena: Vec<$item>,)*
        }

        impl Arenas {
            pub fn clear(&mut self) {
                $(self.$arena.clear();)*
            }

            fn shrink_to_fit(&mut self) {
                $(self.$arena.shrink_to_fit();)*
            }
        }

        $(impl Item for $item {
            #[inline]
            fn arena(arenas: &mut Arenas) -> &mut Vec<Self> {
                &mut arenas.$arena
            }
        })*

        $(impl Index<List<$item>> for Tree {
            type Output = [$item];

            #[inline]
            fn index(&self, list: List<$item>) -> &[$item] {
                &self.lists.$arena[list.start as usize..][..list.len as usize]
            }
        })*
    };
}

arenas! {
    exprs: ExprId,
    idents: Ident,
    fields: Field,
    items: InterfaceItem,
    terms: Term,
    params: TypeParam,
    operations: Operation,
    runs: Run,
    bytes: u8,
}

/// Nodes and names. Index it with an [`ExprId`], an [`Ident`] or a [`List`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    exprs: Vec<Expr>,
    pub(super) positions: Vec<Pos>,
    pub(super) lists: Arenas,
    text: String,
    /// Where each [`Ident`] starts in `text`, and then where the last one ends.
    bounds: Vec<u32>,
}

impl Tree {
    /// Where an expression starts.
    #[inline]
    pub fn pos(&self, expr: ExprId) -> Pos {
        self.positions[expr.index()]
    }

    /// How many distinct texts there are.
    pub fn ident_count(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    /// Each distinct text.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.ident_count()).map(|index| &self[Ident::from_index(index)])
    }

    /// Every expression, each after its parts.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> + use<> {
        (0..self.exprs.len()).map(ExprId::from_index)
    }

    pub(super) fn exprs_from(&mut self, first: usize) -> &mut [Expr] {
        &mut self.exprs[first..]
    }

    #[inline]
    pub(super) fn add_expr(&mut self, expr: Expr, pos: Pos) -> ExprId {
        self.exprs.push(expr);
        self.positions.push(pos);
        ExprId::from_index(self.exprs.len() - 1)
    }

    #[inline]
    pub(super) fn add_list<T: Item>(&mut self, items: &[T]) -> List<T> {
        let arena = T::arena(&mut self.lists);
        let start = if items.is_empty() { 0 } else { arena.len() as u32 };
        arena.extend_from_slice(items);
        List { start, len: items.len() as u32, item: PhantomData }
    }

    /// The caller has checked that the text is new.
    pub(super) fn add_ident(&mut self, text: &str) -> Ident {
        if self.bounds.is_empty() {
            self.bounds.push(0);
        }
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        Ident::from_index(self.ident_count() - 1)
    }

    /// How many expressions there are, and how many are in lists.
    pub(super) fn size(&self) -> (usize, usize) {
        (self.exprs.len(), self.lists.exprs.len())
    }

    /// Drops the expressions added since the tree had this [`size`](Self::size).
    pub(super) fn truncate(&mut self, (exprs, listed): (usize, usize)) {
        self.exprs.truncate(exprs);
        self.positions.truncate(exprs);
        self.lists.exprs.truncate(listed);
    }

    /// Whether `ident` is `text`.
    #[inline]
    pub(super) fn spells(&self, ident: Ident, text: &str) -> bool {
        self.text.as_bytes()[self.range(ident)] == *text.as_bytes()
    }

    #[inline]
    fn range(&self, ident: Ident) -> Range<usize> {
        self.bounds[ident.index()] as usize..self.bounds[ident.index() + 1] as usize
    }

    pub(super) fn clear(&mut self) {
        self.truncate((0, 0));
        self.lists.clear();
        self.text.clear();
        self.bounds.clear();
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.exprs.shrink_to_fit();
        self.positions.shrink_to_fit();
        self.lists.shrink_to_fit();
        self.text.shrink_to_fit();
        self.bounds.shrink_to_fit();
    }
}

impl Index<ExprId> for Tree {
    type Output = Expr;

    #[inline]
    fn index(&self, expr: ExprId) -> &Expr {
        &self.exprs[expr.index()]
    }
}

impl Index<Ident> for Tree {
    type Output = str;

    #[inline]
    fn index(&self, ident: Ident) -> &str {
        &self.text[self.range(ident)]
    }
}
