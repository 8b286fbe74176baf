//! Reads the declarations of Go source into [`Declarations`](crate::types::Declarations).
//!
//! Files are found and parsed, and their names are then resolved into a [`Program`]. Whatever
//! cannot be read becomes a [`Diagnostic`] and an unknown type, and the rest still loads.
//! Function bodies are read on demand, through [`Bodies`].

mod bodies;
mod constant;
mod diagnostic;
pub(crate) mod emit;
mod faults;
pub mod fs;
mod input;
mod load;
mod name_error;
mod program;
mod resolve;
mod sites;
mod syntax;
mod unbuilt;
mod undefined;
mod written_names;
mod written_places;

pub use bodies::{Bodies, BodyError, GoFile};
pub use diagnostic::Diagnostic;
pub(crate) use diagnostic::seen_from;
pub use emit::NewImport;
pub(crate) use faults::{FaultKind, SourceFault};
pub(crate) use input::{SourceFile, SourcePackage, Sources, is_test_file};
pub(crate) use load::{Borrowing, Difference};
pub use load::{
    Changes, Config, Environment, LoadError, Loader, Pattern, Progress, Project, SettingConflict,
    Watch, keep_workers,
};
pub(crate) use load::{
    Constraint, Extent, FileFacts, Staleness, Tags, Variation, clean_join, with_workers,
};
pub use load::{FileChange, RevisionError};
pub use name_error::NameError;
pub use program::{FilePosition, Program};
pub(crate) use resolve::Function;
pub use sites::{Clause, Denotation, FileSites, FileTypes, Site, SiteKind, TypeSwitch};
pub use syntax::{Directive, DirectiveKind, Idiom};
pub(crate) use syntax::{has_bare_names, packages_named};
pub use syntax::{has_computed_length, qualified_names};
pub(crate) use unbuilt::LeftOutType;
pub(crate) use written_names::{WrittenName, names_in};
pub use written_places::names_a_place;
pub(crate) use written_places::{relative_name, split_method, split_position};
