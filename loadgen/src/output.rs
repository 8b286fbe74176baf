//! Everything that is written to the terminal or to files.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use console::style;

use crate::Options;
use crate::failure::Failure;
use crate::format::count;
use crate::report::{Report, charts, html, interval_log, text};
use crate::source::GeneratedSource;

/// Finds out before the run, not after it, that a report cannot be written.
pub fn check_writable(options: &Options) -> Result<(), Failure> {
    let mut taken = HashSet::new();
    for path in options.report_files() {
        if !taken.insert(try_writing(path).map_err(unwritable(path))?) {
            let problem = "--html, --plot and --hdr-log each need a file of their own";
            return Err(Failure::Usage(problem.into()));
        }
    }
    Ok(())
}

/// Returns the file's one true name, and leaves it as it was: absent or unchanged.
fn try_writing(path: &Path) -> io::Result<PathBuf> {
    let is_new = File::create_new(path).is_ok();
    File::options().create(true).append(true).open(path)?;
    // A pipe has no such name.
    let name = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if is_new {
        fs::remove_file(path)?;
    }
    Ok(name)
}

/// Writes every report that was asked for, even if one of them fails.
pub fn publish(report: &Report, options: &Options) -> Result<(), Failure> {
    let write = |path: &Option<_>, render: fn(&Report) -> io::Result<String>| {
        let Some(path) = path.as_deref() else { return Ok(()) };
        render(report).and_then(|text| fs::write(path, text)).map_err(unwritable(path))
    };
    let summary = match options.json {
        true => serde_json::to_string(report).expect("a report has only string keys") + "\n",
        false => text::render(report),
    };
    print(&summary)
        .and(write(&options.html, html::render))
        .and(write(&options.plot, charts::over_time))
        .and(write(&options.hdr_log, interval_log::render))
}

pub fn write_source(source: &GeneratedSource, folder: &Path) -> Result<(), Failure> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Failure::Usage(format!("{} is not empty", folder.display())));
    }
    source.write(folder).map_err(unwritable(folder))?;
    print(&format!(
        "wrote {} types and {} interfaces to {}\n",
        count(source.catalog.types.len() as u64 / 2),
        count(source.catalog.interfaces.len() as u64),
        folder.display()
    ))
}

/// Prints `text`. A reader that has left, as `head` does, is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Failure::local("write to standard output")),
    }
}

pub fn print_error(problem: &impl Display) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(io::stderr(), "{} {problem}", style("error:").for_stderr().red().bold());
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    Failure::local(format!("write {}", path.display()))
}
