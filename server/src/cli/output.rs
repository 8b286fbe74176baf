//! Sends results to standard output and everything else to standard error.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::LazyLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use itab_core::query::{Answer, Ask, ChangeKind, Listing};
use serde::Serialize;

use super::Status;
use super::text::{Printable, Text};

const BUFFER: usize = 64 << 10;

pub struct Output {
    out: BufWriter<StdoutLock<'static>>,
    json: bool,
    warned: HashSet<String>,
}

/// A reader that has seen enough, as `head` soon has, is no error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// Writes one labelled line to standard error, in one piece.
pub fn report(label: &str, message: &str) {
    static COLOURED: LazyLock<bool> =
        LazyLock::new(|| AutoStream::choice(&io::stderr()) != ColorChoice::Never);
    let colour = if label == "error" { AnsiColor::Red } else { AnsiColor::Yellow };
    let style =
        if *COLOURED { Style::new().bold().fg_color(Some(colour.into())) } else { Style::new() };
    let line = format!("itab: {style}{label}{style:#}: {}\n", Printable(message));
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(line.as_bytes());
}

impl Output {
    pub fn new(json: bool) -> Output {
        Output {
            out: BufWriter::with_capacity(BUFFER, io::stdout().lock()),
            json,
            warned: HashSet::new(),
        }
    }

    /// Reports each message that has not been reported yet.
    pub fn warn(&mut self, messages: impl IntoIterator<Item = String>) {
        for message in messages {
            if !self.warned.contains(&message) {
                report("warning", &message);
                self.warned.insert(message);
            }
        }
    }

    pub fn line(&mut self, line: fmt::Arguments<'_>) -> io::Result<()> {
        unless_closed(writeln!(self.out, "{line}"))
    }

    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        unless_closed(write_json(&mut self.out, value))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.out.flush())
    }

    pub fn show(&mut self, ask: &Ask, answer: &Answer) -> io::Result<Status> {
        unless_closed(if self.json {
            self.write_objects(answer)
        } else {
            self.write_text(ask, answer)
        })?;
        self.flush()?;
        Ok(match answer {
            Answer::Check(check) => {
                check.notes.iter().for_each(|note| report("note", note));
                check.implements.into()
            }
            Answer::Descriptor(it) if it.cause.is_some() && !it.generic => Status::Trouble,
            Answer::Descriptor(_) => Status::Yes,
            Answer::Types(listing) => self.close(listing),
            Answer::Pairs(listing) => self.close(listing),
            Answer::Mismatches(listing) => self.close(listing),
            Answer::Methods(listing) => self.close(listing),
            Answer::Changes(listing) => {
                let lost = listing.items.iter().filter(|it| it.change == ChangeKind::Lost).count();
                let status = self.close(listing).max(Some(lost == 0).into());
                if !listing.items.is_empty() {
                    report("note", &format!("{lost} lost, {} gained", listing.items.len() - lost));
                }
                status
            }
        })
    }

    fn write_text(&mut self, ask: &Ask, answer: &Answer) -> io::Result<()> {
        let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Text::new(&mut self.out, coloured, io::stdout().is_terminal()).answer(ask, answer)
    }

    fn write_objects(&mut self, answer: &Answer) -> io::Result<()> {
        fn each(out: &mut impl Write, listing: &Listing<impl Serialize>) -> io::Result<()> {
            listing.items.iter().try_for_each(|item| write_json(out, item))
        }
        match answer {
            Answer::Check(_) | Answer::Descriptor(_) => write_json(&mut self.out, answer),
            Answer::Types(listing) => each(&mut self.out, listing),
            Answer::Pairs(listing) => each(&mut self.out, listing),
            Answer::Mismatches(listing) => each(&mut self.out, listing),
            Answer::Methods(listing) => each(&mut self.out, listing),
            Answer::Changes(listing) => each(&mut self.out, listing),
        }
    }

    fn close<T>(&mut self, listing: &Listing<T>) -> Status {
        self.warn(listing.causes.iter().cloned());
        listing.notes.iter().for_each(|note| report("note", note));
        if !listing.incomplete {
            return Status::Yes;
        }
        report("warning", "this listing is incomplete");
        Status::Trouble
    }
}

fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
