//! Can a value of a type reach an assertion, and does it pass?

use std::cell::Cell;
use std::path::Path;

use crate::query::context::QueryContext;
use crate::query::passing::{methods_of, with_free_params};
use crate::source::{GoFile, Site, SiteKind, is_test_file};
use crate::types::{Doubt, OpenType, Origin, Translator, TypeId, Types};
use crate::workspace::Build;

/// A site, and the build whose ids it has.
#[derive(Clone, Copy)]
pub(super) struct BuildSite<'a> {
    pub(super) build: &'a Build,
    pub(super) site: Site,
}

/// Which of `T` and `*T` implement an interface.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Forms {
    Neither,
    Pointer,
    Value,
}

impl<'a> BuildSite<'a> {
    pub(super) fn file(self) -> Option<GoFile<'a>> {
        self.build.program().bodies(self.build.types()).ok()?.file_at(self.site.position)
    }

    /// Whether the operand is an interface of someone else's that narrows down what it can hold.
    pub(super) fn takes_others_types(self) -> bool {
        let types = self.build.types();
        self.site.operand.is_some_and(|operand| {
            let named = types.decl(operand).filter(|it| !self.build.owns(it.ty));
            named.is_some() && !methods_of(types, &[operand]).is_empty()
        })
    }

    /// The other types that its switch lists up to the end of its clause.
    fn earlier_cases(self) -> Option<Vec<TypeId>> {
        let SiteKind::Case { switch } = self.site.kind else { return None };
        let bodies = self.build.program().bodies(self.build.types()).ok()?;
        let (_, found) = bodies.sites(self.file()).pop()?;
        let (clauses, own) = (&found.switches.get(switch)?.clauses, self.site.position);
        let last = clauses.iter().position(|it| it.cases.iter().any(|case| case.0 == own))?;
        let cases = clauses[..=last].iter().flat_map(|clause| &clause.cases);
        Some(cases.filter(|case| case.0 != own).filter_map(|case| case.1).collect())
    }
}

/// The folder of a file that no other folder's code can import.
fn program_of<'a>(types: &Types, file: GoFile<'a>) -> Option<&'a Path> {
    file.path
        .parent()
        .filter(|_| is_test_file(file.path) || types.package(file.package).name == "main")
}

impl QueryContext<'_> {
    pub(super) fn forms(&self, ty: TypeId, interface: &OpenType) -> Result<Forms, Doubt> {
        let doubt = Cell::new(None);
        let found = self.types.infer_implementation(&self.open(ty), interface, |truth| {
            doubt.set(doubt.get().or(truth.err()));
            truth == Ok(true)
        });
        match (found, doubt.get()) {
            (Some(found), _) if !found.needs_pointer => Ok(Forms::Value),
            (_, Some(doubt)) => Err(doubt),
            (Some(_), None) => Ok(Forms::Pointer),
            (None, None) => Ok(Forms::Neither),
        }
    }

    /// A type that a site of the build `from` names, as this build has it.
    pub(super) fn translated(&self, from: &Build, ty: TypeId) -> Option<OpenType> {
        let (from, to) = (from.types(), self.types);
        if std::ptr::eq(from, to) && !to.has_params(ty) {
            return Some(OpenType { ty, params: Vec::new() });
        }
        let is_local = from.decl(ty).is_some_and(|it| it.local_name.is_some());
        let nameless = is_local && from.as_interface(ty).ok()?.is_some();
        let ty = if nameless { from.underlying(ty).ok()? } else { ty };
        let ty = Translator::new(from, to).translate(ty)?;
        Some(if to.alias(ty).is_some() { self.open(ty) } else { with_free_params(to, ty) })
    }

    /// The static type of a site's operand, as this build has it. One that is unknown admits any type.
    pub(super) fn operand_of(&self, at: BuildSite<'_>) -> Option<OpenType> {
        self.translated(at.build, at.site.operand.unwrap_or(TypeId::ANY))
    }

    /// Whether this build has the file of a site, or one that it inherits from does.
    pub(super) fn has_site(&self, at: BuildSite<'_>) -> bool {
        let Some(file) = at.file() else { return false };
        match self.build.program().sources().get(file.package) {
            Some(package) => package.files.iter().any(|it| it.path == *file.path),
            None => {
                let mut related = self.snapshot.related(self.build);
                related.any(|it| it.number() == at.build.number())
                    && (file.origin == Origin::Standard
                        || self.build.program().declarations().of_package(file.package).is_some())
            }
        }
    }

    /// Whether `form` of `ty` cannot get to a site although it fits the operand: the two are in
    /// different programs, or an earlier case takes it.
    pub(super) fn is_kept_from(&self, at: BuildSite<'_>, ty: TypeId, form: Forms) -> bool {
        let types = self.types;
        let home = types.decl(ty).and_then(|it| program_of(types, self.file_at(it.position?)?));
        let theirs = at.file().and_then(|file| program_of(at.build.types(), file));
        let takes = |case: OpenType| match types.as_interface(case.ty) {
            Ok(Some(_)) => self.forms(ty, &case).is_ok_and(|forms| forms >= form),
            _ => types.strip_pointer(case.ty) == (ty, form == Forms::Pointer),
        };
        let cases = at.earlier_cases().into_iter().flatten();
        home.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs)
            || cases.filter_map(|case| self.translated(at.build, case)).any(takes)
    }
}
