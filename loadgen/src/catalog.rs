//! The names that load is made of, and the right answer for every pair of them.

use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;

/// Concrete types, interfaces, and which implement which.
#[derive(Debug, Default)]
pub struct Catalog {
    /// Full names of concrete types. Each `T` is followed by `*T`.
    pub types: Vec<String>,
    /// Interfaces that have methods.
    pub interfaces: Vec<Interface>,
    /// Some source was unreadable, so a pair that is not listed may be unknown instead of a no.
    pub incomplete: bool,
}

/// An interface of a [`Catalog`].
#[derive(Debug, Default)]
pub struct Interface {
    /// Its full name.
    pub name: String,
    /// Its methods' names, in an itab's order. A service is asked for them only to judge `ITAB`.
    pub methods: Vec<String>,
    /// The types that implement it, as ascending indices into [`Catalog::types`].
    pub implementers: Vec<u32>,
}

impl Interface {
    /// Takes `names` in any order. An itab has the exported ones first, and then goes by name.
    pub(crate) fn set_methods(&mut self, names: impl Iterator<Item = String>) {
        self.methods = names.collect();
        self.methods.sort_unstable();
        self.methods.sort_by_key(|name| !name.starts_with(char::is_uppercase));
    }

    pub(crate) fn set_listed_methods(&mut self, listing: Listing<MethodItem>) {
        self.set_methods(listing.items.into_iter().map(|item| item.method));
    }
}

/// The reply to `TYPES`, `MATRIX` or `METHODS`.
#[derive(Deserialize)]
pub(crate) struct Listing<Item> {
    items: Vec<Item>,
    incomplete: bool,
}

#[derive(Deserialize)]
pub(crate) struct TypeItem {
    #[serde(rename = "type")]
    name: String,
    /// Null if the declaration could not be read.
    kind: Option<String>,
    methods: Option<usize>,
}

#[derive(Deserialize)]
pub(crate) struct MethodItem {
    method: String,
}

#[derive(Deserialize)]
pub(crate) struct MatrixItem {
    #[serde(rename = "type")]
    implementer: String,
    interface: String,
}

impl Catalog {
    /// Whether the type at index `ty` implements the interface at index `interface`.
    pub fn implements(&self, ty: u32, interface: u32) -> bool {
        self.interfaces[interface as usize].implementers.binary_search(&ty).is_ok()
    }

    /// How many pairs implement.
    pub fn positives(&self) -> usize {
        self.interfaces.iter().map(|interface| interface.implementers.len()).sum()
    }

    /// How many pairs do not.
    pub fn negatives(&self) -> usize {
        self.types.len() * self.interfaces.len() - self.positives()
    }

    pub(crate) fn add_type_and_pointer(&mut self, name: &str) {
        self.types.extend([name.to_owned(), format!("*{name}")]);
    }

    /// What a service says that it holds. Its listings come from an index and not from the table,
    /// so they are a second opinion on the answers.
    pub(crate) fn from_listings(types: Listing<TypeItem>, matrix: Listing<MatrixItem>) -> Catalog {
        let incomplete = types.incomplete || matrix.incomplete;
        let mut catalog = Catalog { incomplete, ..Catalog::default() };
        // The matrix has no local types and no literals.
        for item in types.items.into_iter().filter(|item| !item.name.contains(['@', '{'])) {
            match (item.kind.as_deref(), item.methods) {
                (Some("interface"), Some(1..)) => {
                    catalog.interfaces.push(Interface { name: item.name, ..Interface::default() });
                }
                (Some("interface"), _) => {}
                _ => catalog.add_type_and_pointer(&item.name),
            }
        }
        catalog.fill_implementers(&matrix.items);
        catalog
    }

    fn fill_implementers(&mut self, rows: &[MatrixItem]) {
        let index_of: HashMap<&str, u32> = self.types.iter().map(String::as_str).zip(0..).collect();
        let mut listed = HashMap::<&str, Vec<u32>>::new();
        for row in rows {
            if let Some(&ty) = index_of.get(row.implementer.as_str()) {
                // `*T` has every method of `T`, and the matrix lists only the first that fits.
                listed.entry(&row.interface).or_default().extend(ty..=ty | 1);
            }
        }
        for interface in &mut self.interfaces {
            interface.implementers = listed.remove(interface.name.as_str()).unwrap_or_default();
            interface.implementers.sort_unstable();
            interface.implementers.dedup();
        }
    }
}
