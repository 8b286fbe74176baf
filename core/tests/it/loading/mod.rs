//! Finding packages and choosing files.

/// Runs each scenario twice: with no Go, and with Go, where `go list` must also agree.
macro_rules! scenarios {
    ($(fn $name:ident($world:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn scenario($world: World) $body

            #[test]
            fn without_go() {
                scenario(World::WithoutGo);
            }

            #[test]
            #[ignore = "needs Go"]
            fn as_go_lists() {
                scenario(World::WithGo);
            }
        }
    )*};
}

mod damage;
#[cfg(unix)]
mod driver;
mod elsewhere;
mod faults;
mod file_system;
mod files;
mod guard;
mod installed;
#[cfg(unix)]
mod links;
mod modules;
mod patterns;
mod random_modules;
mod refusals;
mod reload;
mod repository;
#[cfg(unix)]
mod revisions;
#[cfg(unix)]
mod toolchains;
pub mod tree;
