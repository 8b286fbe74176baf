//! Writes a method in the style of its type's others.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::destination::Unwritable;
use super::destination::{Destination, NewImport, ReadFile, unused};
use super::speller::{Hint, Speller};
use crate::source::syntax::Anchor;
use crate::types::{FileId, Method, Position, Receiver, Type};

/// What all the new methods have in common.
pub(crate) struct MethodStyle {
    pub receiver: Receiver,
    /// What their comments say that they implement.
    pub interface: Option<String>,
}

pub(crate) struct MethodWriter<'a> {
    speller: Speller<'a>,
    style: MethodStyle,
    /// The files that list the methods, and those with the type's own.
    files: HashMap<FileId, Option<ReadFile<'a>>>,
    receiver: Option<String>,
}

impl<'a> MethodWriter<'a> {
    /// A writer for the methods that an interface lists at `listed`.
    pub fn new(destination: &'a Destination<'a>, style: MethodStyle, listed: &[Position]) -> Self {
        let Destination { program, types, decl, .. } = destination;
        let mut files = HashMap::default();
        for position in
            listed.iter().copied().chain(decl.methods.iter().filter_map(|it| it.position))
        {
            files.entry(position.file).or_insert_with(|| ReadFile::new(program, position.file));
        }
        let params = decl.params.iter().map(|it| types.text(it.name).to_owned()).collect();
        let (imports, used) = Default::default();
        let speller = Speller { destination, params, imports, used };
        let mut writer = MethodWriter { speller, style, files, receiver: None };
        writer.receiver = match decl.methods.is_empty() {
            true => Some(writer.new_receiver_name(listed)),
            false => writer.usual_receiver_name(),
        };
        writer
    }

    fn usual_receiver_name(&self) -> Option<String> {
        let mut counts = HashMap::<&str, usize>::default();
        for position in self.speller.destination.decl.methods.iter().filter_map(|it| it.position) {
            if let Some(Some(ReadFile { text, .. })) = self.files.get(&position.file)
                && let Anchor::Method(index) = Anchor::unpack(position.anchor)
                && let Some(name) = text.receiver_name(text.parsed.methods.get(index as usize)?)
            {
                *counts.entry(name).or_default() += usize::from(name != "_");
            }
        }
        counts.into_iter().max_by_key(|&(name, count)| (count, Reverse(name))).map(|it| it.0.into())
    }

    /// The first letter of the type, or the first two if a parameter has that one.
    fn new_receiver_name(&self, listed: &[Position]) -> String {
        let Destination { types, decl, .. } = self.speller.destination;
        let hints = listed.iter().filter_map(|&position| hint(&self.files, position));
        let names = Vec::from_iter(hints.flat_map(|it| it.file.text.parameter_names(it.expr)));
        let is_taken = |name: &str| names.contains(&Some(name)) || matches!(name, "go" | "if");
        let name = types.text(decl.name).to_lowercase();
        let letters = || name.chars().filter(char::is_ascii_lowercase).chain(['x']);
        let [one, two] = [1, 2].map(|count| String::from_iter(letters().take(count)));
        if is_taken(&one) { unused(&two, is_taken) } else { one }
    }

    /// The declaration of `method`, which an interface lists at `listed`.
    pub fn method(
        &mut self,
        method: Method,
        listed: Option<Position>,
    ) -> Result<String, Unwritable> {
        let (destination, speller) = (self.speller.destination, &mut self.speller);
        let Destination { types, decl, .. } = destination;
        let Type::Func(signature) = types.get(method.signature) else {
            return Err(Unwritable::Hidden(types.spell(method.signature)));
        };
        let hint = listed.and_then(|position| hint(&self.files, position));
        // The first pass finds the names that a type parameter would hide.
        speller.used =
            [types.text(decl.name), "panic", "_"].map(String::from).into_iter().collect();
        speller.attempt(|it| it.signature(signature, hint, &[]))?;
        speller.used.extend(self.receiver.clone());
        let own = Vec::from_iter(decl.params.iter().map(|it| types.text(it.name)));
        speller.params.clear();
        for &name in &own {
            let is_taken = |it: &str| {
                speller.used.contains(it)
                    || speller.params.iter().any(|param| param == it)
                    || it != name && own.contains(&it)
            };
            speller.params.push(unused(if name == "_" { "T" } else { name }, is_taken));
        }
        let mut reserved = speller.params.clone();
        reserved.extend(self.receiver.clone().into_iter().chain(["panic".into()]));
        let signature = speller.signature(signature, hint, &reserved)?;

        let name = types.name_text(method.name);
        let comment =
            self.style.interface.as_ref().map(|it| format!("// {name} implements {it}.\n"));
        let variable = self.receiver.as_ref().map(|name| format!("{name} ")).unwrap_or_default();
        let star = if self.style.receiver == Receiver::Pointer { "*" } else { "" };
        let params = (!own.is_empty()).then(|| format!("[{}]", speller.params.join(", ")));
        let body =
            if destination.declares("panic") { "select {}" } else { "panic(\"not implemented\")" };
        Ok(format!(
            "{}func ({variable}{star}{}{}) {name}{signature} {{\n\t{body}\n}}\n",
            comment.unwrap_or_default(),
            types.text(decl.name),
            params.unwrap_or_default(),
        ))
    }

    /// The imports that the methods so far need, sorted.
    pub fn into_imports(mut self) -> Vec<NewImport> {
        self.speller.imports.sort_by(|a, b| a.path.cmp(&b.path));
        self.speller.imports
    }
}

fn hint<'a>(files: &'a HashMap<FileId, Option<ReadFile<'a>>>, at: Position) -> Option<Hint<'a>> {
    let file = files.get(&at.file)?.as_ref()?;
    Some(Hint { file, expr: file.text.listed_signature(Anchor::unpack(at.anchor))? })
}
