//! Loads as much source as a command needs, with a spinner if that takes a while.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;
use itab_core::source::{
    Config, LoadError, Loader, NameError, Program, Progress, has_bare_names, packages_named,
};
use itab_core::types::Types;

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(80);

/// What a command's answer depends on.
pub struct Needs<'a> {
    /// The type expressions among its arguments.
    pub expressions: Vec<&'a str>,
    /// Import paths to load besides theirs.
    pub packages: Vec<String>,
    /// Whether it searches all types.
    pub searches: bool,
}

impl Needs<'_> {
    /// What looked like a full name may be a short one: `errors.Mine` is none of the standard
    /// package's, but may be of another of that name.
    fn are_met_by(&self, program: &Program) -> bool {
        let types = Types::new(program.declarations().clone());
        let is_unknown =
            |text| matches!(program.resolve(&types, text), Err(NameError::Unknown { .. }));
        !self.expressions.iter().copied().any(is_unknown)
    }
}

pub fn load(mut config: Config, needs: &Needs<'_>) -> Result<Program, LoadError> {
    config.also = needs.expressions.iter().flat_map(|text| packages_named(text)).collect();
    config.also.extend_from_slice(&needs.packages);
    config.also.sort_unstable();
    config.also.dedup();
    // Short names are only known to be unique among all packages, and only the patterns say
    // whose test files count.
    let needs_all =
        needs.searches || config.tests || needs.expressions.iter().any(|text| has_bare_names(text));

    let mut loader = Loader::new(config);
    let progress = loader.progress();
    let program = with_spinner(progress, || match needs_all {
        true => loader.load(),
        false => {
            let named = loader.load_named()?.filter(|program| needs.are_met_by(program));
            named.map_or_else(|| loader.load(), Ok)
        }
    });
    // Freeing the parses one by one takes longer than most questions.
    std::mem::forget(loader);
    program
}

fn with_spinner<T>(progress: Progress, work: impl FnOnce() -> T) -> T {
    let (working, finished) = mpsc::channel::<()>();
    let still_working = move |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    thread::scope(|scope| {
        scope.spawn(move || {
            if still_working(PATIENCE) {
                let spinner = ProgressBar::new_spinner();
                while still_working(TICK) {
                    spinner.set_message(format!("reading Go source: {} files", progress.files()));
                }
                spinner.finish_and_clear();
            }
        });
        let result = work();
        drop(working);
        result
    })
}
