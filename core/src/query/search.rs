//! Chooses the types that one build has to try.
//!
//! The primary build answers for every pair. Another only adds pairs with a changed side: the user's
//! own types against any interface, and the user's own changed interfaces against any type.

use std::path::Path;

use foldhash::HashSet;

use super::context::QueryContext;
use crate::source::is_test_file;
use crate::types::{Origin, TypeId, Types};
use crate::workspace::build_kind::Content;
use crate::workspace::index::{Entry, Index, Rank};

/// What decides whether a build answers for a pair.
#[derive(Clone, Copy, Default)]
pub(super) struct PairSide<'a> {
    pub(super) changed: bool,
    pub(super) own: bool,
    /// The folder whose tests, or the script, it is only part of.
    program: Option<&'a Path>,
}

impl PairSide<'_> {
    const UNRESTRICTED: PairSide<'static> = PairSide { changed: true, own: true, program: None };

    /// Whether the build answers for this type against `interface`.
    pub(super) fn pairs_with(self, interface: PairSide<'_>) -> bool {
        (self.own && self.changed || interface.changed && (self.own || interface.own))
            && self.program.zip(interface.program).is_none_or(|(ours, theirs)| ours == theirs)
    }
}

/// Which side of its pairs a listing searches for.
#[derive(Clone, Copy)]
pub(super) enum Sought {
    Types,
    Interfaces,
}

impl<'a> QueryContext<'a> {
    /// The index of this build.
    pub(super) fn index(&self) -> &'a Index {
        self.build.index(self.snapshot)
    }

    pub(super) fn is_changed(&self, ty: TypeId) -> bool {
        self.build.delta(self.snapshot).changed.contains_key(&ty)
    }

    pub(super) fn pair_side(&self, ty: TypeId) -> PairSide<'a> {
        match self.build.is_primary() {
            true => PairSide::UNRESTRICTED,
            false if self.snapshot.is_by_patterns() => {
                PairSide { changed: self.is_changed(ty), ..PairSide::UNRESTRICTED }
            }
            false => PairSide {
                changed: self.is_changed(ty),
                own: self.build.owns(ty),
                program: self.program_of(ty),
            },
        }
    }

    /// The side of a type of the bodies, if it is listed. Only one build looks at each file.
    pub(super) fn side_in_body(&self, entry: &Entry) -> Option<PairSide<'a>> {
        let position = self.listed_position(entry)?;
        if self.build.is_primary() || self.snapshot.is_by_patterns() {
            return Some(PairSide::UNRESTRICTED);
        }
        let path: &Path = self.file_at(position)?.path;
        let program = match self.build.kind().content {
            Content::Scripts => Some(path),
            _ => path.parent().filter(|_| is_test_file(path)),
        };
        Some(PairSide { changed: true, own: entry.origin == Origin::Own, program })
    }

    fn program_of(&self, ty: TypeId) -> Option<&'a Path> {
        let (program, decl) = (self.build.program(), self.build.named(ty)?);
        let source = self.build.delta(self.snapshot).changed.get(&ty);
        let files = source.and_then(|&id| program.sources().get(id)).map(|it| &it.files);
        match self.build.kind().content {
            Content::Packages => None,
            Content::SharedTests => {
                let path = program.locate(decl.position?)?.path;
                path.parent().filter(|_| is_test_file(path))
            }
            Content::IsolatedTests(_) => files?.iter().find(|it| it.is_test())?.path.parent(),
            Content::Scripts => files.filter(|_| self.build.owns(ty))?.first().map(|it| &*it.path),
        }
    }

    /// The operands as one side. The first build that has them answers all that is asked of them.
    pub(super) fn operand_side(&self) -> PairSide<'a> {
        let start = if self.is_first { PairSide::UNRESTRICTED } else { PairSide::default() };
        let start = PairSide { own: start.own || self.snapshot.is_by_patterns(), ..start };
        self.operands.types.iter().map(|&ty| self.pair_side(ty)).fold(start, |all, it| PairSide {
            changed: all.changed || it.changed,
            own: all.own || it.own,
            program: all.program.or(it.program),
        })
    }

    /// Whether `types` are this build's. If not, only the names in their index hold here.
    pub(super) fn is_own_layer(&self, types: &Types) -> bool {
        std::ptr::eq(types, self.types)
    }

    /// The entries that `find` picks from this build's index, and if `unchanged_too`, the other types
    /// of this build that it picks from those of earlier builds.
    pub(super) fn search(
        &self,
        unchanged_too: bool,
        mut find: impl FnMut(&Types, &Index) -> Vec<Rank>,
    ) -> Vec<&'a Entry> {
        let (snapshot, index) = (self.snapshot, self.index());
        let mut found =
            Vec::from_iter(find(self.types, index).into_iter().map(|it| index.entry(it)));
        let mut seen = HashSet::default();
        for earlier in snapshot.related(self.build).filter(|_| unchanged_too) {
            let index = earlier.index(snapshot);
            let entries = find(earlier.types(), index).into_iter().map(|rank| index.entry(rank));
            found.extend(entries.filter(|entry| {
                self.build.has(snapshot, entry.ty)
                    && !self.is_changed(entry.ty)
                    && entry.describes(self.types)
                    && seen.insert(entry.ty)
            }));
        }
        found
    }

    /// The entries that `find` picks, that this build pairs with the operands and the filter keeps.
    pub(super) fn candidates(
        &self,
        sought: Sought,
        mut find: impl FnMut(&Types, &Index) -> Vec<Rank>,
    ) -> Vec<&'a Entry> {
        let operands = self.operand_side();
        let is_answered = |side: PairSide<'_>| match sought {
            Sought::Types => side.pairs_with(operands),
            Sought::Interfaces => operands.pairs_with(side),
        };
        let mut found = self.search(operands.changed, &mut find);
        found.retain(|it| is_answered(self.pair_side(it.ty)) && self.keeps(it.ty));
        for index in self.body_indexes(sought) {
            let entries = find(self.types, index).into_iter().map(|rank| index.entry(rank));
            found.extend(entries.filter(|entry| self.side_in_body(entry).is_some_and(is_answered)));
        }
        found
    }
}
