//! Compares today's matrix with a baseline.

use foldhash::{HashMap, HashSet};

use super::baseline::{self, FullName, Line};
use super::context::QueryContext;
use super::filter::{Home, Standing};
use super::index::Index;
use super::matrix::Cell;
use super::{Change, ChangeKind, Listing, Pair, Problem, QueryError};
use crate::source::NameError;
use crate::types::{Decl, Origin, TypeId, is_exported, is_internal};

/// What one side of a baseline's pair is today.
#[derive(Clone, Copy)]
struct Side {
    fate: Fate,
    own: bool,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Exists(TypeId),
    Gone,
    /// Its package is gone, or no pattern or import leads to it.
    Unloaded,
    /// It is of the standard library, and there is no Go installation.
    NeedsGo,
    /// It was a private part of someone else's code, which nobody could depend on by name.
    Withdrawn,
    Unreadable,
}

/// Why a pair no longer holds.
enum Loss {
    Problems(Vec<Problem>),
    Cause(String),
}

fn line_of(index: &Index, cell: Cell) -> Line<'_> {
    let name = |rank| FullName(&index.entry(rank).name);
    Line { interface: name(cell.interface), ty: name(cell.ty), pointer: cell.pointer }
}

impl QueryContext<'_> {
    pub(super) fn diff(&self, baseline: &str) -> Result<Listing<Change>, QueryError> {
        let index = self.analysis.index();
        let mut before: HashSet<Line<'_>> = baseline::parse(baseline)?.into_iter().collect();
        let (is_empty, is_foreign) = (before.is_empty(), !self.names_own_code(&before));
        let mut gained = self.cells();
        gained.retain(|&cell| {
            let line = line_of(index, cell);
            // `*T` in place of `T` is that pair's loss, and no gain.
            let weakened = line.pointer && before.contains(&Line { pointer: false, ..line });
            let own = |rank| index.entry(rank).origin == Origin::Own;
            !before.remove(&line) && !weakened && (own(cell.interface) || own(cell.ty))
        });
        let mut missing: Vec<Line<'_>> = before.into_iter().collect();
        missing.sort_unstable();

        let (mut changes, needs_go) = self.losses(&missing);
        changes.extend(self.pairs(gained).into_iter().map(|pair| Change {
            change: ChangeKind::Gained,
            pair,
            problems: Vec::new(),
            cause: None,
        }));
        let mut listing = self.listing(changes);
        if is_foreign && !(is_empty && listing.items.is_empty()) {
            let note = "the baseline has no pair of your own modules, so it guards nothing";
            listing.notes.push(note.into());
        }
        if needs_go {
            listing.incomplete = true;
            listing.causes.push("the baseline names the standard library; install Go".into());
        }
        Ok(listing)
    }

    fn names_own_code(&self, lines: &HashSet<Line<'_>>) -> bool {
        let own = self.types.packages().filter(|(_, package)| package.origin == Origin::Own);
        let own: HashSet<&str> = own.map(|(_, package)| &*package.path).collect();
        let mut paths =
            lines.iter().flat_map(|it| [it.interface, it.ty].map(FullName::import_path));
        paths.any(|path| own.contains(path) || self.analysis.program().project().owns(path))
    }

    /// The certain losses, and whether a line that counts cannot be judged without Go.
    fn losses(&self, missing: &[Line<'_>]) -> (Vec<Change>, bool) {
        // Any declaration of a package tells which folder and module it is in.
        let by_path = |decl| (Home::of(self.types, decl).import_path, decl);
        let packages: HashMap<&str, &Decl> = self.types.decls().iter().map(by_path).collect();
        let loaded: HashSet<&str> = self.types.packages().map(|(_, it)| &*it.path).collect();
        let (mut sides, mut needs_go) = (HashMap::default(), false);
        let losses = missing.iter().filter_map(|&line| {
            let [interface, ty] = [line.interface, line.ty].map(|name| {
                let path = name.import_path();
                let is_loaded = path.is_empty() || loaded.contains(path);
                let neighbour = packages.get(path).copied();
                *sides.entry(name).or_insert_with(|| self.side(name, is_loaded, neighbour))
            });
            let counts = (interface.own || ty.own) && interface.standing.keeps_pair(ty.standing);
            needs_go |= counts && [ty.fate, interface.fate].contains(&Fate::NeedsGo);
            let loss = counts.then(|| self.loss(line, ty.fate, interface.fate))??;
            Some(lost(line, loss))
        });
        (losses.collect(), needs_go)
    }

    fn side(&self, name: FullName<'_>, is_loaded: bool, neighbour: Option<&Decl>) -> Side {
        let (program, import_path) = (self.analysis.program(), name.import_path());
        let own = match neighbour.map(|decl| decl.package) {
            Some(package) => package.is_some_and(|id| self.types.package(id).origin == Origin::Own),
            None => program.project().owns(import_path),
        };
        let is_private = !is_exported(name.identifier()) || is_internal(import_path);
        let fate = match is_loaded.then(|| program.resolve(self.types, &name.quoted())) {
            Some(Ok(ty)) => Fate::Exists(ty),
            Some(Err(NameError::Unreadable { .. })) => Fate::Unreadable,
            // The import that brought it in may be in the part that could not be read.
            None if program.diagnostics().iter().any(|it| it.incomplete) => Fate::Unreadable,
            None if !own && program.project().lacks_standard(import_path) => Fate::NeedsGo,
            _ if is_private && !own => Fate::Withdrawn,
            None => Fate::Unloaded,
            Some(Err(_)) => Fate::Gone,
        };
        let folder = program.project().folder_of(import_path);
        let origin = if own { Origin::Own } else { Origin::Dependency };
        let home = match (fate, neighbour) {
            (Fate::Exists(ty), _) if let Some(decl) = self.types.decl(ty) => {
                Home::of(self.types, decl)
            }
            (_, Some(decl)) => Home { generated: false, ..Home::of(self.types, decl) },
            _ => Home {
                import_path,
                origin,
                folder: folder.as_deref(),
                generated: false,
                in_test: true,
            },
        };
        Side { fate, own, standing: self.filter.judge(home) }
    }

    /// Why `line` no longer holds, if that is certain. It may well hold and still be missing from
    /// the matrix: `T` may have joined `*T`, or a side may have become an alias.
    fn loss(&self, line: Line<'_>, ty: Fate, interface: Fate) -> Option<Loss> {
        let gone = |name: FullName<'_>| Some(Loss::Cause(format!("{} is gone", name.0)));
        let unloaded = |name: FullName<'_>| {
            Some(Loss::Cause(format!(
                "{} is gone: no package {} is loaded",
                name.0,
                name.import_path()
            )))
        };
        let (ty, interface) = match (ty, interface) {
            (Fate::Exists(ty), Fate::Exists(interface)) => (ty, interface),
            (Fate::Withdrawn, _) | (_, Fate::Withdrawn) => return None,
            (Fate::Gone, _) => return gone(line.ty),
            (_, Fate::Gone) => return gone(line.interface),
            (Fate::Unloaded, _) => return unloaded(line.ty),
            (_, Fate::Unloaded) => return unloaded(line.interface),
            _ => return None,
        };
        if let Some(generic) = [ty, interface].into_iter().find(|&it| self.types.is_generic(it)) {
            return Some(Loss::Cause(format!("{} is now generic", self.spell(generic))));
        }
        let ty = if line.pointer { self.types.pointer(ty).ok()? } else { ty };
        let Ok(truth) = self.types.satisfies(ty, interface) else {
            return Some(Loss::Cause(format!("{} is no longer an interface", line.interface.0)));
        };
        let fails = self.certainly(truth.map(|holds| !holds));
        fails.then(|| Loss::Problems(self.problems(&self.subject(ty), interface)))
    }
}

fn lost(line: Line<'_>, loss: Loss) -> Change {
    let (problems, cause) = match loss {
        Loss::Problems(problems) => (problems, None),
        Loss::Cause(cause) => (Vec::new(), Some(cause)),
    };
    let pair = Pair {
        interface: line.interface.0.into(),
        ty: format!("{}{}", if line.pointer { "*" } else { "" }, line.ty.0).into(),
        position: None,
        bindings: None,
    };
    Change { change: ChangeKind::Lost, pair, problems, cause }
}
