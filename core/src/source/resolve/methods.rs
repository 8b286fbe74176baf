//! Attaches each method to the named type that its receiver denotes.

use super::fault::Fault;
use super::link::{Linker, Waiting, recovered};
use super::report::position;
use super::session::{Task, Worker};
use crate::source::syntax::{self, Anchor, Ident};
use crate::types::{Cause, FileId, Method, MethodDecl, PackageId, Receiver, TypeError, TypeId};

impl Linker<'_> {
    pub fn add_methods_of(&mut self, package: PackageId) {
        let files = || self.scopes.files_of(package);
        let mut methods = Vec::with_capacity(files().map(|(_, parsed)| parsed.methods.len()).sum());
        for (file, parsed) in files() {
            let numbered = parsed.methods.iter().zip(0..);
            for (_, index) in numbered.filter(|it| it.0.name.ident != Ident::BLANK) {
                methods.extend(self.settle(|linker| linker.method(file, index)));
            }
        }
        // The methods of a type mostly stand together, and the types in the order of their ids.
        methods.sort_by_key(|it| it.0);
        let mut distinct = Vec::new();
        for of_type in methods.chunk_by_mut(|a, b| a.0 == b.0) {
            let named = of_type[0].0;
            of_type.sort_by_key(|it| it.1.method.name);
            for namesakes in of_type.chunk_by(|a, b| a.1.method.name == b.1.method.name) {
                let again = namesakes[1..].iter();
                distinct.push(
                    again.fold(namesakes[0].1, |it, again| self.redeclared(named, it, &again.1)),
                );
            }
            if !self.builder.set_methods(named, &distinct) {
                distinct.iter().for_each(|&method| self.add_method(named, method));
            }
            distinct.clear();
        }
        self.session().selectors.clear();
    }

    pub fn add_early_method(&mut self, file: FileId, index: u32) -> Result<(), Waiting> {
        if let Some((named, method)) = self.method(file, index)? {
            self.add_method(named, method);
        }
        Ok(())
    }

    /// A method that is there already was added early; real duplicates are found by sorting.
    fn add_method(&mut self, named: TypeId, method: MethodDecl) {
        self.session().selectors.clear();
        match self.builder.add_method_decl(named, method) {
            Ok(()) | Err(TypeError::DuplicateMethod(_)) => {}
            Err(error) => drop(self.problem(method.position, error.to_string())),
        }
    }

    /// What is known of a method that is declared twice: only what both declarations agree on.
    #[cold]
    fn redeclared(&mut self, named: TypeId, first: MethodDecl, again: &MethodDecl) -> MethodDecl {
        let (owner, name) = (self.builder.spell(named), self.builder.name_text(first.method.name));
        let message = format!("method {owner}.{name} is declared twice; remove or rename one");
        let cause = self.problem(again.position, message);
        if (first.method, first.receiver) == (again.method, again.receiver) {
            return first;
        }
        let signature = self.builder.unknown(cause, "func(?)").unwrap_or(first.method.signature);
        let receiver =
            if first.receiver == again.receiver { first.receiver } else { Receiver::Value };
        MethodDecl { method: Method { signature, ..first.method }, receiver, ..first }
    }

    fn method(
        &mut self,
        file: FileId,
        index: u32,
    ) -> Result<Option<(TypeId, MethodDecl)>, Waiting> {
        let syntax = &self.scopes.file(file).parsed.methods[index as usize];
        let Some((named, receiver)) = self.receiver(file, index, syntax.receiver)? else {
            return Ok(None);
        };
        let renamed = &self.scopes.file(file).parsed.tree[syntax.receiver.params];
        let want = self.builder.decl(named).map_or(0, |decl| decl.params.len());
        let params = self.bind(named, renamed.iter().copied());
        let mut evaluator = self.evaluator(file).with_params(&params);
        let signature = recovered(if renamed.len() == want {
            evaluator.ty(syntax.signature)
        } else {
            let message = format!(
                "wrong number of type parameters in the receiver: have {}, want {want}",
                renamed.len()
            );
            let position = Some(position(file, Anchor::Receiver(index)));
            let fault = Fault::Invalid(Box::new(Cause { message, position }));
            evaluator.recover(fault, syntax.signature)
        })?;
        let method = Method { name: evaluator.name(syntax.name.ident), signature };
        let position = Some(position(file, Anchor::Method(index)));
        Ok(Some((named, MethodDecl { method, receiver, position })))
    }

    /// The type that a method belongs to, or `None` once its lack of one has been reported.
    fn receiver(
        &mut self,
        file: FileId,
        index: u32,
        receiver: syntax::Receiver,
    ) -> Result<Option<(TypeId, Receiver)>, Waiting> {
        let (package, name) = (file.package, self.evaluator(file).symbol(receiver.base.ident));
        let (base, aliased_pointer) = match self.builder.lookup(package, name) {
            Some(decl) if !decl.is_alias => (Some(decl.ty), false),
            Some(alias) => match alias.target {
                Some(target) => {
                    let (base, pointer) = self.builder.strip_pointer(target);
                    (Some(base), pointer)
                }
                None if self.session.request(Task::Define(alias.ty)) => return Err(Waiting),
                None => return Ok(None),
            },
            None if self.builder.package(package).incomplete.is_some() => return Ok(None),
            None => (None, false),
        };
        let is_local = |&base: &TypeId| {
            self.builder.decl(base).is_some_and(|it| it.ty == base && it.package == Some(package))
        };
        match (base.filter(is_local), receiver.pointer, aliased_pointer) {
            (Some(named), false, false) => Ok(Some((named, Receiver::Value))),
            (Some(named), true, false) | (Some(named), false, true) => {
                Ok(Some((named, Receiver::Pointer)))
            }
            _ => {
                self.refuse_receiver(file, index, base);
                Ok(None)
            }
        }
    }

    #[cold]
    fn refuse_receiver(&mut self, file: FileId, index: u32, base: Option<TypeId>) {
        if let Some(cause) = base.and_then(|base| self.builder.unknown_cause(base)) {
            // The alias may stand for any type of the package.
            self.builder.mark_incomplete(file.package, cause).expect("the package is declared");
            return;
        }
        let parsed = &self.scopes.file(file).parsed;
        let name = &parsed.tree[parsed.methods[index as usize].receiver.base.ident];
        let message = format!("invalid receiver {name}: it is no type defined in this package");
        self.problem(Some(position(file, Anchor::Receiver(index))), message);
    }
}
