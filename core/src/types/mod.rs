//! Go's types: identity, method sets, satisfaction and memory layout.
//!
//! Types are hash-consed into a [`TypeId`], so identity is integer equality. A [`Builder`]
//! declares named types and freezes them into [`Declarations`]. A [`Types`] lies over those and
//! holds everything that is derived on demand: instances, composite types, method sets, layouts.
//!
//! Invariant: nothing that a `Types` has answered ever changes. Where the answer depends on
//! something unreadable it is a [`Doubt`], never a guess.
//!
//! This module imports no other module of the crate.

mod basic;
mod builder;
mod cgo;
mod construct;
mod declarations;
mod display;
mod error;
mod fold;
mod id_map;
mod id_space;
mod identity;
mod ids;
mod inference;
mod instance;
mod interner;
mod layout;
mod linkage;
mod local;
mod method_set;
mod pointers;
mod satisfy;
mod selectors;
mod shape;
mod store;
mod target;
#[cfg(feature = "source")]
mod translate;
mod type_set;
mod unifier;

pub use basic::Basic;
pub use builder::Builder;
pub use construct::InterfaceElement;
pub(crate) use declarations::PackageDeclarations;
#[cfg(feature = "source")]
pub(crate) use declarations::is_internal;
pub use declarations::{Decl, Declarations, MethodDecl, Origin, Package, Receiver, TypeParam};
#[cfg(feature = "source")]
pub(crate) use display::LinkerPath;
pub use display::{Dialect, TypeDisplay};
pub use error::{Doubt, Limit, Truth, TypeError};
pub(crate) use id_map::IdMap;
pub(crate) use id_space::IdSpace;
pub use id_space::{Cause, Position};
pub use ids::{CauseId, DeclId, FileId, PackageId, Symbol, TypeId};
pub use inference::{Argument, Instantiation, OpenType};
pub use layout::Layout;
pub(crate) use linkage::Linkage;
pub use method_set::{MethodSet, Selection};
#[cfg(feature = "source")]
pub(crate) use satisfy::truth_of;
pub use satisfy::{NoItab, NotInterface, Requirements};
pub use selectors::{Embedding, Member, MemberKind, Selectors};
pub(crate) use shape::is_exported;
pub use shape::{ChanDir, Field, Interface, Kind, Method, Name, Signature, Term, Type};
pub use store::Types;
pub use target::{DirectRule, Target};
#[cfg(feature = "source")]
pub(crate) use translate::Translator;
pub(crate) use unifier::Unifier;
