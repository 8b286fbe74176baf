//! The first pass over a component: gives every type a name, and binds the imports of each file.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::report::{Report, position};
use super::scopes::{FileScope, PackageScope};
use crate::source::input::SourcePackage;
use crate::source::syntax::{Anchor, Ident, ParsedFile};
use crate::types::{Builder, Cause, CauseId, FileId, Package, TypeError, TypeId};

/// Where a `type` declaration is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Declaration {
    pub file: FileId,
    /// Its place among the file's types.
    pub index: u32,
    /// Set if the package declares the name again, so that its meaning is unknown.
    pub clash: Option<CauseId>,
}

/// The types of a component, which have names but no meaning yet.
#[derive(Debug, Default)]
pub(super) struct Declared {
    /// In source order, which makes ids and diagnostics the same in every run.
    pub order: Vec<Vec<TypeId>>,
    pub declarations: HashMap<TypeId, Declaration>,
    pub report: Report,
    /// The causes that stand for a package's own diagnostics, with the place of each among those.
    pub given: Vec<(CauseId, Arc<SourcePackage>, usize)>,
}

impl Declared {
    /// Gives the package's scope, with its imports still to be bound.
    pub fn add_package(
        &mut self,
        builder: &mut Builder,
        source: &Arc<SourcePackage>,
    ) -> PackageScope {
        let package = Package { origin: source.origin, ..Package::new(&source.path, &source.name) };
        let id = builder.add_package(package);
        let files = if source.path == "unsafe" { &[] } else { &source.files[..] };
        let count = files.iter().map(|file| file.parsed.types.len()).sum();
        builder.reserve(id, count);
        self.declarations.reserve(count);
        self.order.push(Vec::with_capacity(count));

        let mut incomplete = source.diagnostics.iter().position(|it| it.incomplete).map(|index| {
            let message = source.diagnostics[index].message.clone();
            let cause = builder.add_cause(Cause { message, position: None });
            self.given.push((cause, source.clone(), index));
            cause
        });
        let files = files.iter().zip(0..).map(|(file, index)| {
            self.add_file(builder, FileId { package: id, index }, &file.parsed, &mut incomplete)
        });
        let files = files.collect();
        if let Some(cause) = incomplete {
            builder.mark_incomplete(id, cause).expect("the package was just added");
        }
        PackageScope { source: source.clone(), files, values: OnceLock::new() }
    }

    fn add_file(
        &mut self,
        builder: &mut Builder,
        file: FileId,
        parsed: &Arc<ParsedFile>,
        incomplete: &mut Option<CauseId>,
    ) -> FileScope {
        let mut broken = None;
        for (error, index) in parsed.errors.iter().zip(0..) {
            let at = Some(position(file, Anchor::Error(index)));
            let cause = self.report.problem(builder, at, error.to_string());
            broken = broken.or(error.may_hide_declarations().then_some(cause));
        }
        *incomplete = incomplete.or(broken);
        for (_, index) in parsed.types.iter().zip(0..).filter(|it| it.0.name.ident != Ident::BLANK)
        {
            let declaration = Declaration { file, index, clash: None };
            if let Err(error) = self.add_type(builder, parsed, declaration) {
                let at = Some(position(file, Anchor::Type(index)));
                incomplete.get_or_insert(self.report.problem(builder, at, error.to_string()));
            }
        }
        FileScope { parsed: parsed.clone(), broken, imports: Default::default() }
    }

    fn add_type(
        &mut self,
        builder: &mut Builder,
        parsed: &ParsedFile,
        declaration: Declaration,
    ) -> Result<(), TypeError> {
        let Declaration { file, index, .. } = declaration;
        let (syntax, at) =
            (parsed.types[index as usize], Some(position(file, Anchor::Type(index))));
        let text = &parsed.tree[syntax.name.ident];
        let name = builder.symbol(text);
        if let Some(earlier) = builder.lookup(file.package, name) {
            let message = format!("{text} redeclared in this package; remove or rename one");
            let clash = self.report.problem(builder, at, message);
            self.declarations
                .entry(earlier.ty)
                .and_modify(|it| it.clash = it.clash.or(Some(clash)));
            return Ok(());
        }
        let params = parsed.tree[syntax.params].iter();
        let params: Vec<_> = params.map(|it| builder.symbol(&parsed.tree[it.name.ident])).collect();
        let named = builder.declare_at(Some(file.package), name, &params, at)?;
        if syntax.alias {
            builder.make_alias(named)?;
        }
        self.declarations.insert(named, declaration);
        self.order.last_mut().into_iter().for_each(|order| order.push(named));
        Ok(())
    }
}
