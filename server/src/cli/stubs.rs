//! `itab stubs --write`, the one command that changes a file.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, fchown};
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use itab_core::query::{Answer, FileEdit, Stubs, StubsResult};
use tempfile::NamedTempFile;

use super::outcome::{Error, Status};
use super::output::{self, Label, Output};

const WRITE: &str = "write";

pub fn with_write_option(grammar: Command) -> Command {
    let help = "Add the methods and their imports to the file that declares the type";
    let write = Arg::new(WRITE).long(WRITE).action(ArgAction::SetTrue).help(help);
    grammar.arg(write.conflicts_with("server").help_heading(None))
}

/// Shows `answer`, or with `--write` carries it out.
pub fn conclude(
    matches: &ArgMatches,
    mut answer: StubsResult,
    output: &mut Output,
) -> Result<Status, Error> {
    let edit = answer.edit.take().filter(|_| matches.get_flag(WRITE));
    let path = answer.position.as_ref().map(|it| it.path.clone()).unwrap_or_default();
    let written = edit.map(|edit| edit.map_err(io::Error::other).and_then(|edit| apply(&edit)));
    match written {
        Some(Ok(())) if !output.is_json() => {
            let added = Vec::from_iter(answer.methods.drain(..).map(|it| it.method));
            output::report(
                Label::Note,
                &format!("added {} to {}", added.join(", "), path.display()),
            );
            answer.imports.clear();
            if !answer.problems.is_empty() {
                output.show::<Stubs>(&answer)?;
            }
        }
        _ => output.show::<Stubs>(&answer)?,
    }
    written.transpose().map_err(|error| Error::Edit { path, error })?;
    Ok(answer.verdict().into())
}

/// Replaces the file that the path leads to, unless someone else has changed it.
fn apply(edit: &FileEdit) -> io::Result<()> {
    let path = fs::canonicalize(&edit.path)?;
    let status = fs::metadata(&path)?;
    if status.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // A rename needs no leave of the file itself, so this asks for that.
    let file = File::options().write(true).open(&path)?;
    let is_unchanged = || match fs::read(&path)? == edit.before {
        true => Ok(()),
        false => Err(io::Error::other("it has changed since it was read; run the command again")),
    };
    if status.nlink() > 1 {
        return is_unchanged().and_then(|()| overwrite(&file, edit));
    }
    let draft = draft(&path, &status, &edit.after)?;
    is_unchanged()?;
    Ok(draft.persist(&path).map(drop)?)
}

/// A finished file beside `path`, with its owner and permissions.
fn draft(path: &Path, status: &Metadata, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(content)?;
    // Only root may give a file away, and whoever else may write this one becomes its owner.
    let _ = fchown(&draft, Some(status.uid()), Some(status.gid()))
        .or_else(|_| fchown(&draft, None, Some(status.gid())));
    draft.as_file().set_permissions(status.permissions())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// A rename would part a file from its hard links. It grows first, so a full disk costs nothing.
fn overwrite(file: &File, FileEdit { before, after, .. }: &FileEdit) -> io::Result<()> {
    let (head, tail) = after.split_at(before.len().min(after.len()));
    if let Err(error) = file.write_all_at(tail, head.len() as u64) {
        return file.set_len(before.len() as u64).and(Err(error));
    }
    file.write_all_at(head, 0)?;
    file.set_len(after.len() as u64)?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.go");
        fs::write(&path, "saved meanwhile").unwrap();
        let edit = FileEdit { path: path.clone(), before: "read".into(), after: "edited".into() };
        for files in 1..=2 {
            assert!(apply(&edit).unwrap_err().to_string().contains("has changed"));
            assert_eq!(fs::read_to_string(&path).unwrap(), "saved meanwhile");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), files);
            fs::hard_link(&path, folder.path().join(files.to_string())).unwrap();
        }
    }
}
