//! Links one component of the import graph, after all that it imports.

use std::sync::Arc;

use super::declare::Declared;
use super::import_graph::Component;
use super::imports::{Binder, MissingImports};
use super::link::Linker;
use super::recursion::{self, Searched};
use super::report::Problem;
use super::scopes::{Missing, PackageScope, Scopes};
use super::session::{Mode, Reliance, Session};
use crate::source::input::{SourcePackage, Sources};
use crate::types::{
    Builder, CauseId, Declarations, FileId, IdSpace, PackageDeclarations, Position,
};

/// All that linking a component gave. It holds no line or column.
#[derive(Debug)]
pub(in crate::source) struct LinkedComponent {
    pub(super) members: Vec<(Arc<PackageScope>, Arc<PackageDeclarations>)>,
    pub(super) reliance: Reliance,
    pub(super) inherited_methods: usize,
    pub problems: Vec<Problem>,
    /// Each import declaration that leads nowhere.
    pub failed_imports: Vec<(Missing, Position)>,
    /// The causes that stand for a package's own diagnostics, with the place of each among those.
    pub given: Vec<(CauseId, Arc<SourcePackage>, usize)>,
}

/// A build whose components are being linked, one after another.
pub(super) struct PartialBuild<'a> {
    pub sources: &'a Sources,
    pub builder: Builder,
    pub scopes: Scopes,
    pub session: Session,
    pub searched: Searched,
}

impl<'a> PartialBuild<'a> {
    pub fn new(sources: &'a Sources, ids: Arc<IdSpace>) -> PartialBuild<'a> {
        let builder = Builder::in_space(ids, sources.target);
        let (scopes, session, searched) = Default::default();
        PartialBuild { sources, builder, scopes, session, searched }
    }

    pub fn link(&mut self, component: &Component<'_>, missing: &MissingImports) -> LinkedComponent {
        let PartialBuild { sources, builder, scopes, session, searched } = self;
        let (mut declared, mut failed_imports) = (Declared::default(), Vec::new());
        let add = |source: &&Arc<_>| declared.add_package(builder, source);
        let unbound: Vec<PackageScope> = component.members.iter().map(add).collect();

        let mut binder =
            Binder { types: builder, sources, component, missing, failed: &mut failed_imports };
        let bind = |mut scope: PackageScope| {
            let source = &scope.source;
            for ((file, text), index) in scope.files.iter_mut().zip(&source.files).zip(0..) {
                file.imports = binder.bind(source, FileId { package: source.id, index }, text);
            }
            Arc::new(scope)
        };
        let bound: Vec<_> = unbound.into_iter().map(bind).collect();
        bound.iter().for_each(|scope| scopes.insert(scope.clone()));

        let Declared { order, declarations, report, given } = declared;
        let (names, inherited_before) =
            (|| order.iter().flatten().copied(), session.inherited_methods);
        (session.mode, session.reliance) = (Mode::Linking(report), Reliance::default());
        let mut linker = Linker { builder, scopes, session, declarations: &declarations };
        for (package, names) in component.members.iter().zip(&order) {
            linker.link_package(package.id, names);
        }
        let mut report = linker.session.report().map(std::mem::take).unwrap_or_default();
        recursion::invalidate_recursive_types(
            linker.builder,
            names(),
            &declarations,
            searched,
            &mut report,
        );
        linker.finish_aliases(names());

        let linked = LinkedComponent {
            members: (bound.into_iter())
                .filter_map(|it| {
                    Some((it.clone(), builder.package_declarations(it.source.id)?.clone()))
                })
                .collect(),
            reliance: session.reliance,
            inherited_methods: session.inherited_methods - inherited_before,
            problems: report.finish(),
            failed_imports,
            given,
        };
        // Whoever next needs a faulty value must report it too, or the report would go with this link.
        if !linked.problems.is_empty() {
            *session = Session::inheriting(session.inherited_methods);
        }
        linked
    }

    /// Takes the packages of another build that this one has neither read nor ruled out.
    pub fn inherit(&mut self, declarations: &Declarations, scopes: &Scopes) {
        for scope in scopes.packages() {
            let id = scope.source.id;
            if self.scopes.source(id).is_none()
                && !self.sources.absent.contains_key(&id)
                && let Some(package) = declarations.of_package(id)
            {
                self.builder.share_package(id, package.clone());
                self.scopes.insert(scope.clone());
            }
        }
    }

    /// Takes a component that was linked for another build, or by another thread.
    pub fn adopt(&mut self, linked: &LinkedComponent) {
        for (scope, declarations) in &linked.members {
            self.builder.share_package(scope.source.id, declarations.clone());
            self.scopes.insert(scope.clone());
        }
    }
}
