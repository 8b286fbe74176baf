//! Places in a file, named by what stands there, so that they outlast edits to comments and bodies.

use super::{ExprId, InterfaceItem, MAX_ERRORS, ParsedFile, Pos, Tree};

/// Something that has a place. Each number is an index into the file's list of such things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    Expr(ExprId),
    Import(u32),
    Type(u32),
    Method(u32),
    /// The base type of that method's receiver.
    Receiver(u32),
    Field(u32),
    InterfaceItem(u32),
    Error(u32),
    /// An offset within a kept body. Unlike the rest, it fits only one version of the file.
    InBody(u32),
}

/// A file is too short for an index to need these bits.
const KIND_BITS: u32 = 3;

/// Offsets share their kind with errors, of which a file has few, and come after them.
const FIRST_OFFSET: u32 = 2 * MAX_ERRORS as u32;

impl Anchor {
    /// Anchors of one kind keep their order.
    pub fn pack(self) -> u32 {
        let (kind, index) = match self {
            Anchor::Expr(expr) => (0, expr.index() as u32),
            Anchor::Import(index) => (1, index),
            Anchor::Type(index) => (2, index),
            Anchor::Method(index) => (3, index),
            Anchor::Receiver(index) => (4, index),
            Anchor::Field(index) => (5, index),
            Anchor::InterfaceItem(index) => (6, index),
            Anchor::Error(index) => (7, index),
            Anchor::InBody(offset) => (7, (FIRST_OFFSET + offset).min(u32::MAX >> KIND_BITS)),
        };
        index << KIND_BITS | kind
    }

    pub fn unpack(packed: u32) -> Anchor {
        let index = packed >> KIND_BITS;
        match packed % (1 << KIND_BITS) {
            0 => Anchor::Expr(ExprId::from_index(index as usize)),
            1 => Anchor::Import(index),
            2 => Anchor::Type(index),
            3 => Anchor::Method(index),
            4 => Anchor::Receiver(index),
            5 => Anchor::Field(index),
            6 => Anchor::InterfaceItem(index),
            _ => index.checked_sub(FIRST_OFFSET).map_or(Anchor::Error(index), Anchor::InBody),
        }
    }
}

impl Tree {
    pub(crate) fn locate_node(&self, anchor: Anchor) -> Option<Pos> {
        Some(match anchor {
            Anchor::Expr(expr) => *self.positions.get(expr.index())?,
            Anchor::Field(index) => self.lists.fields.get(index as usize)?.name.pos,
            Anchor::InterfaceItem(index) => match *self.lists.items.get(index as usize)? {
                InterfaceItem::Method { name, .. } => name.pos,
                InterfaceItem::Embedded(expr) => self.pos(expr),
            },
            _ => return None,
        })
    }
}

impl ParsedFile {
    pub(crate) fn locate(&self, anchor: Anchor) -> Option<Pos> {
        Some(match anchor {
            Anchor::Import(index) => self.imports.get(index as usize)?.pos,
            Anchor::Type(index) => self.types.get(index as usize)?.name.pos,
            Anchor::Method(index) => self.methods.get(index as usize)?.name.pos,
            Anchor::Receiver(index) => self.methods.get(index as usize)?.receiver.base.pos,
            Anchor::Error(index) => self.errors.get(index as usize)?.pos,
            Anchor::InBody(offset) => self.bodies.as_ref()?.locate(offset)?,
            _ => self.tree.locate_node(anchor)?,
        })
    }

    /// Whether the two differ only in bodies and in where things stand, so that every anchor fits both.
    pub(crate) fn declares_the_same(&self, other: &ParsedFile) -> bool {
        self.without_positions() == other.without_positions()
    }

    fn without_positions(&self) -> ParsedFile {
        let mut file = ParsedFile { bodies: None, ..self.clone() };
        let lists = &mut file.tree.lists;
        let methods = file.methods.iter_mut().flat_map(|it| [&mut it.name, &mut it.receiver.base]);
        let listed_methods = lists.items.iter_mut().filter_map(|item| match item {
            InterfaceItem::Method { name, .. } => Some(name),
            InterfaceItem::Embedded(_) => None,
        });
        let names = (file.package.iter_mut().chain(methods).chain(listed_methods))
            .chain(file.types.iter_mut().map(|it| &mut it.name))
            .chain(file.funcs.iter_mut().map(|it| &mut it.name))
            .chain(file.consts.iter_mut().map(|it| &mut it.name))
            .chain(file.vars.iter_mut().map(|it| &mut it.name))
            .chain(lists.fields.iter_mut().map(|it| &mut it.name))
            .chain(lists.params.iter_mut().map(|it| &mut it.name));
        let others = (file.imports.iter_mut().map(|it| &mut it.pos))
            .chain(file.errors.iter_mut().map(|it| &mut it.pos));
        names.map(|name| &mut name.pos).chain(others).for_each(|pos| *pos = Pos::default());
        file.tree.positions.clear();
        file
    }
}
