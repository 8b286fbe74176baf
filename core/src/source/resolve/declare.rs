//! The first pass: gives every package, file and type an id, and fills the scopes.

use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::import_graph::ImportGraph;
use super::imports::{Binder, conventional_name};
use super::report::{Report, position};
use super::scopes::{
    Alias, AliasId, Declaration, FileScope, Imported, PackageScope, Scopes, TypeName,
};
use crate::source::Diagnostic;
use crate::source::input::{SourceFile, SourcePackage, Sources};
use crate::source::syntax::{Ident, TypeDecl};
use crate::types::{
    Basic, Builder, Cause, File, FileId, Package, PackageId, Type, TypeError, TypeId,
};

/// A program whose types have names but no meaning yet.
pub(in crate::source) struct Declared {
    pub(super) builder: Builder,
    pub(super) scopes: Scopes,
    pub(super) report: Report,
    /// Every package, each after those that it imports.
    pub(super) order: Vec<PackageId>,
}

pub(in crate::source) fn declare(mut sources: Sources) -> Declared {
    let builder = Builder::new(sources.target);
    let mut scopes = Scopes { definitions: vec![None; builder.decls().len()], ..Scopes::default() };
    let basics = Basic::ALL.iter().map(|basic| basic.name());
    let names = basics.chain(["byte", "rune", "any", "error", "comparable"]);
    let universe =
        names.filter_map(|name| Some((builder.symbol(name), TypeId::predeclared(name)?)));
    scopes.universe = universe.collect();

    let mut report = Report::default();
    report.given = sources.diagnostics;
    let mut declared = Declared { builder, scopes, report, order: Vec::new() };
    sources.packages.iter_mut().for_each(|package| declared.add_package(package));
    declared.bind_imports(&sources.packages);
    declared
}

/// The name of a package, once any file that claims another has been set aside.
fn settle_name(package: &mut SourcePackage) -> String {
    let usual = conventional_name(&package.path);
    let names = || package.files.iter().filter_map(|file| file.parsed.package_name());
    let name = names().find(|&name| name == usual).or(names().next()).unwrap_or(usual).to_owned();
    package.files.retain(|file| {
        let Some(clause) = file.parsed.package else { return true };
        let claimed = &file.parsed.tree[clause.ident];
        if claimed != name {
            let problem = Diagnostic::problem(format!(
                "found packages {name} and {claimed} in one folder; move or rename one of them"
            ));
            let problem = problem.in_file(&file.path).at(clause.pos.line, clause.pos.column);
            package.diagnostics.push(problem.in_package(&package.path));
        }
        claimed == name
    });
    name
}

impl Declared {
    fn add_package(&mut self, source: &mut SourcePackage) {
        let is_unsafe = source.path == "unsafe";
        if is_unsafe {
            source.files.clear();
        }
        let name = settle_name(source);
        let package = Package { origin: source.origin, ..Package::new(&source.path, &name) };
        let id = self.builder.add_package(package);
        self.scopes.by_path.insert(source.path.clone(), Imported::Package(id));
        self.scopes.by_name.entry(name).or_default().push(id);

        let mut scope = PackageScope::default();
        if let Some(problem) = source.diagnostics.iter().find(|it| it.incomplete) {
            let cause = Cause { message: problem.to_string(), position: None };
            self.scopes.load_problems.insert(cause.message.clone(), problem.clone());
            scope.incomplete = Some(self.report.cause(cause));
        }
        self.report.given.append(&mut source.diagnostics);
        scope.files = self.scopes.files.len()..self.scopes.files.len() + source.files.len();
        scope.types.reserve(source.files.iter().map(|file| file.parsed.types.len()).sum());
        source.files.iter().for_each(|file| self.add_file(id, &mut scope, file));
        if let Some(cause) = scope.incomplete {
            self.builder.mark_incomplete(id, cause).expect("the package was just added");
        }
        self.scopes.packages.push(scope);
    }

    fn add_file(&mut self, package: PackageId, scope: &mut PackageScope, source: &SourceFile) {
        let parsed = source.parsed.clone();
        let file = File { path: source.path.clone(), generated: parsed.generated };
        let file = self.builder.add_file(file);
        let mut broken = None;
        for error in &parsed.errors {
            let cause = self.report.problem(Some(position(file, error.pos)), error.to_string());
            broken = broken.or(error.may_hide_declarations().then_some(cause));
        }
        self.scopes.files.push(FileScope { package, parsed, broken, imports: Default::default() });
        scope.incomplete = scope.incomplete.or(broken);

        for &syntax in source.parsed.types.iter().filter(|it| it.name.ident != Ident::BLANK) {
            if let Err(error) = self.add_type(scope, file, syntax) {
                let at = position(file, syntax.name.pos);
                scope.incomplete.get_or_insert(self.report.problem(Some(at), error.to_string()));
            }
        }
    }

    fn add_type(
        &mut self,
        scope: &mut PackageScope,
        file: FileId,
        syntax: TypeDecl,
    ) -> Result<(), TypeError> {
        let FileScope { package, parsed, .. } = &self.scopes.files[file.index()];
        let (text, at) = (&parsed.tree[syntax.name.ident], position(file, syntax.name.pos));
        let name = self.builder.symbol(text);
        let declaration = Declaration { file, syntax, clash: None };
        match scope.types.entry(name) {
            Entry::Occupied(earlier) => {
                let message = format!("{text} redeclared in this package; remove or rename one");
                let clash = self.report.problem(Some(at), message);
                if let Some(earlier) = self.declaration_mut(*earlier.get()) {
                    earlier.clash.get_or_insert(clash);
                }
            }
            Entry::Vacant(entry) if syntax.alias => {
                entry.insert(TypeName::Alias(AliasId(self.scopes.aliases.len() as u32)));
                self.scopes.aliases.push(Alias { declaration, target: OnceLock::new() });
            }
            Entry::Vacant(entry) => {
                let params = parsed.tree[syntax.params].iter();
                let params = params.map(|it| self.builder.symbol(&parsed.tree[it.name.ident]));
                let params: Vec<_> = params.collect();
                let named = self.builder.declare_at(Some(*package), name, &params, Some(at))?;
                entry.insert(TypeName::Defined(named));
                self.scopes.definitions.push(Some(declaration));
            }
        }
        Ok(())
    }

    fn declaration_mut(&mut self, name: TypeName) -> Option<&mut Declaration> {
        match name {
            TypeName::Alias(id) => Some(&mut self.scopes.aliases[id.0 as usize].declaration),
            TypeName::Defined(named) => match self.builder.get(named) {
                Type::Named(decl) => self.scopes.definitions[decl.index()].as_mut(),
                _ => None,
            },
        }
    }

    fn bind_imports(&mut self, packages: &[SourcePackage]) {
        let graph = ImportGraph::new(packages);
        let (types, report) = (&*self.builder, &mut self.report);
        let mut binder =
            Binder { types, packages, graph: &graph, report, missing: HashMap::default() };
        for (index, package) in packages.iter().enumerate() {
            for (id, file) in self.scopes.packages[index].files.clone().zip(&package.files) {
                self.scopes.files[id].imports = binder.bind(index, FileId::from_index(id), file);
            }
        }
        let mut missing: Vec<_> = binder.missing.into_iter().collect();
        missing.sort_unstable_by_key(|(_, missing)| missing.cause);
        for ((path, _), missing) in missing {
            self.scopes.by_path.entry(path.to_owned()).or_insert(Imported::Missing(missing));
        }
        self.order = graph.order.into_iter().map(PackageId::from_index).collect();
    }
}
