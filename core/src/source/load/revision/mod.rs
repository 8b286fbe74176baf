//! Shows a git revision in place of the working tree, with no checkout.
//!
//! Git says which files differ (`difference`), and only those are read from it. All others come
//! from the disk with the stamps that they have there (`view`), so a loader that has read the
//! working tree does not read them again. `borrowing` chooses which untracked files stay in sight.

mod borrowing;
mod difference;
mod error;
mod git;
mod view;

pub(crate) use borrowing::Borrowing;
pub(crate) use difference::Difference;
pub use difference::FileChange;
pub use error::RevisionError;
