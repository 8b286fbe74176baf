//! Writes `store.Order` for `example.com/shop/store.Order`, where that means the same.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use itab_core::source::qualified_names;
use itab_core::workspace::{Build, Snapshot};

use crate::threads::lock;

/// Puts package names in the place of import paths. The default leaves every name as it is.
///
/// Invariant: a short name, given back as an operand, denotes what the full one does. The
/// resolver itself is asked, so no rule of its is repeated here.
#[derive(Debug, Default)]
pub struct ShortNames {
    snapshot: Option<Snapshot>,
    known: Mutex<HashMap<String, Option<String>>>,
}

impl ShortNames {
    /// For answers from `snapshot`. One of a few packages cannot tell that a name is unique.
    pub fn new(snapshot: &Snapshot) -> ShortNames {
        let snapshot = (!snapshot.program().project().is_partial()).then(|| snapshot.clone());
        ShortNames { snapshot, known: Mutex::default() }
    }

    /// Whether these also hold for `snapshot`, since it declares the very same.
    pub fn hold_for(&self, snapshot: &Snapshot) -> bool {
        let declarations = |build: &Build| Arc::as_ptr(build.program().declarations());
        let ours = self.snapshot.iter().flat_map(Snapshot::builds);
        ours.map(declarations).eq(snapshot.builds().map(declarations))
    }

    /// `text`, with each token shortened that is the full name of a loaded type.
    pub fn shorten<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let text = text.into();
        let Some(snapshot) = self.snapshot.as_ref().filter(|_| text.contains('.')) else {
            return text;
        };
        let mut known = lock(&self.known);
        let (mut short, mut done) = (String::new(), 0);
        for (path, name) in qualified_names(&text) {
            let package = known
                .entry(text[path.start..name.end].to_owned())
                .or_insert_with(|| package_name(snapshot, &text[path.clone()], &text[name]));
            if let Some(package) = package {
                short.extend([&text[done..path.start], package]);
                done = path.end;
            }
        }
        if done == 0 { text } else { (short + &text[done..]).into() }
    }
}

/// The name of the package at `path`, if it may qualify `name`.
fn package_name(snapshot: &Snapshot, path: &str, name: &str) -> Option<String> {
    let package = snapshot.builds().find_map(|build| {
        let types = build.types();
        Some(&types.package(types.find_package(path)?).name)
    });
    let package = package.filter(|&package| package != path)?;
    let meaning = snapshot.full_name(&format!("{package}.{name}")).ok()?;
    (meaning == format!("{path}.{name}")).then(|| package.clone())
}
