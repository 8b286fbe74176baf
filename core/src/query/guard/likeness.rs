//! Is a new declaration an old one under another name, or in another package?
//!
//! It is if more speaks for that than against it. For it speak the fields and methods that both have,
//! the name, and the place. Against it speak the members that only one has.

use std::ffi::OsStr;

use super::fingerprint::{Fingerprint, Fingerprinter, hash};
use crate::types::{Decl, Kind, PackageId, Type, TypeId, Types};
use crate::workspace::Build;

/// A declaration is never the continuation of one of another class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Alias,
    Interface,
    Concrete,
}

impl Class {
    pub(super) fn of(types: &Types, decl: &Decl) -> Class {
        match types.as_interface(decl.ty) {
            _ if decl.is_alias => Class::Alias,
            Ok(Some(_)) => Class::Interface,
            _ => Class::Concrete,
        }
    }
}

/// The balance of the evidence, and to break ties, how alike the names and then the paths are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness(usize, usize, usize);

/// What a declaration is recognised by.
pub(super) struct Profile<'a> {
    pub(super) ty: TypeId,
    /// As it is called today.
    pub(super) package: PackageId,
    import_path: &'a str,
    package_name: &'a str,
    name: &'a str,
    file: &'a OsStr,
    line: u32,
    /// Its place among the declarations of the file.
    anchor: u32,
    class: Class,
    kind: Option<Kind>,
    /// A struct's fields, or another composite type as a whole. Sorted.
    parts: Vec<Fingerprint>,
    /// The names and signatures, sorted.
    methods: Vec<(&'a str, Fingerprint)>,
    /// All but its name and place.
    whole: Fingerprint,
}

/// Whether one name looks like an edit of the other.
fn are_similar(a: &str, b: &str) -> bool {
    let (a, b) = (a.to_lowercase(), b.to_lowercase());
    a.len().min(b.len()) >= 3 && (a.contains(&b) || b.contains(&a))
        || strsim::normalized_levenshtein(&a, &b) >= 0.7
}

impl<'a> Profile<'a> {
    pub(super) fn new(
        build: &'a Build,
        decl: &'a Decl,
        fingerprinter: Fingerprinter<'_>,
    ) -> Option<Profile<'a>> {
        let (types, package, position) = (build.types(), decl.package?, decl.position?);
        let (at, shape) = (build.program().locate(position)?, decl.target.or(decl.underlying)?);
        let mut methods = Vec::from_iter(decl.methods.iter().map(|it| it.method));
        let mut parts = Vec::new();
        match types.get(shape) {
            Type::Interface(interface) => methods.extend(interface.methods()),
            Type::Struct(fields) => parts.extend(fields.iter().map(|field| match field.embedded {
                true => fingerprinter.of_type(field.ty),
                false => hash(types.name_text(field.name)),
            })),
            Type::Basic(_) => {}
            _ => parts.push(fingerprinter.of_type(shape)),
        }
        let methods = methods
            .iter()
            .map(|it| (types.name_text(it.name), fingerprinter.of_type(it.signature)));
        let (class, mut methods) = (Class::of(types, decl), Vec::from_iter(methods));
        methods.sort_unstable();
        parts.sort_unstable();
        Some(Profile {
            ty: decl.ty,
            package: fingerprinter.renames.package(fingerprinter.side, package),
            import_path: &types.package(package).path,
            package_name: &types.package(package).name,
            name: types.text(decl.name),
            file: at.path.file_name()?,
            line: at.line,
            anchor: position.anchor,
            class,
            kind: types.kind(shape).ok(),
            whole: hash((class, fingerprinter.of_type(shape), &methods)),
            parts,
            methods,
        })
    }

    /// An order that does not depend on ids.
    pub(super) fn order(&self) -> (&'a str, &'a OsStr, u32) {
        (self.import_path, self.file, self.anchor)
    }

    /// A match has at least one of these too.
    pub(super) fn features(&self) -> impl Iterator<Item = Fingerprint> {
        let Profile { package, package_name, name, file, .. } = *self;
        let places = [
            hash(name),
            hash((package_name, name)),
            hash((package, file)),
            hash((package, file, self.line)),
            hash((package_name, file, self.anchor)),
            hash((package, self.line, self.anchor)),
        ];
        let members = self.methods.iter().map(hash).chain(self.parts.iter().copied());
        places.into_iter().chain([self.whole]).chain(members)
    }

    /// How much speaks for `new` being this declaration, if enough does.
    pub(super) fn likeness(&self, new: &Profile<'_>, package_is_gone: bool) -> Option<Likeness> {
        if self.class != new.class {
            return None;
        }
        let (shared, differing) = self.compare_members(new);
        let context = self.context(new, package_is_gone);
        // Small types are often alike by chance.
        let margin =
            usize::from(context == 0) + usize::from(context == 0 && self.package != new.package);
        let support = shared + context + if self.whole == new.whole { 1 + margin } else { 0 };
        let balance = support.checked_sub(differing + margin).filter(|&it| it > 0)?;
        let percent = |a, b| (100.0 * strsim::normalized_levenshtein(a, b)) as usize;
        Some(Likeness(
            balance,
            percent(self.name, new.name),
            percent(self.import_path, new.import_path),
        ))
    }

    /// The weight of the name and the place.
    fn context(&self, new: &Profile<'_>, package_is_gone: bool) -> usize {
        let is_namesake = self.name == new.name;
        let in_same_file = self.file == new.file
            && (self.package == new.package || package_is_gone || is_namesake);
        let (has_line, has_anchor) = (self.line == new.line, self.anchor == new.anchor);
        // A file that was renamed keeps both.
        let in_same_place = in_same_file && (has_line || has_anchor)
            || self.package == new.package && has_line && has_anchor;
        let name = if is_namesake { 2 } else { usize::from(are_similar(self.name, new.name)) };
        name + usize::from(in_same_file) + 2 * usize::from(in_same_place)
    }

    /// The weights of what the two share, and of what they do not.
    fn compare_members(&self, new: &Profile<'_>) -> (usize, usize) {
        let parts = self.parts.iter().filter(|it| new.parts.binary_search(it).is_ok()).count();
        let other_parts = (self.parts.len() + new.parts.len()).saturating_sub(2 * parts);
        let (lost, mut added) = (self.methods_missing_from(new), new.methods_missing_from(self));
        let (kept, mut renamed, mut dropped) = (self.methods.len() - lost.len(), 0, 0usize);
        for (name, signature) in lost {
            match added.iter().position(|it| it.1 == signature) {
                Some(at) => renamed += if are_similar(name, added.remove(at).0) { 1 } else { 2 },
                None => dropped += 1,
            }
        }
        // The loss of one method is what is looked for, so it speaks least against a match.
        let methods = renamed + (2 * dropped).saturating_sub(1) + 2 * added.len();
        (parts + kept, other_parts + methods + 2 * usize::from(self.kind != new.kind))
    }

    fn methods_missing_from(&self, other: &Profile<'_>) -> Vec<(&'a str, Fingerprint)> {
        let is_missing = |name| other.methods.binary_search_by_key(&name, |it| it.0).is_err();
        self.methods.iter().copied().filter(|it| is_missing(it.0)).collect()
    }
}
