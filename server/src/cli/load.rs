//! Loads as much source as a command needs, with a spinner if that takes a while.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;
use itab_core::source::{Config, LoadError, keep_workers};
use itab_core::workspace::{Needs, Snapshot, Workspace};

use super::outcome::Error;

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(80);

pub fn load(config: Config, needs: &Needs<'_>) -> Result<Snapshot, LoadError> {
    with_workspace(Workspace::for_one_answer(config, needs), |workspace| workspace.load_for(needs))
}

/// The working tree, and the git revision `name`.
pub fn load_with_revision(config: Config, name: &str) -> Result<(Snapshot, Snapshot), Error> {
    with_workspace(Workspace::new(config), |workspace| {
        let working = workspace.load()?;
        let revision = workspace.load_revision(&working, name)?;
        Ok((working, revision.snapshot))
    })
}

fn with_workspace<T>(workspace: Workspace, work: impl FnOnce(&mut Workspace) -> T) -> T {
    keep_workers();
    // Freeing the parses one by one takes longer than most questions.
    let workspace = Box::leak(Box::new(workspace));
    if !io::stderr().is_terminal() {
        return work(workspace);
    }
    let progress = workspace.progress();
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
        let result = work(workspace);
        drop(working);
        result
    })
}
