//! Sends results to standard output and everything else to standard error.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use itab_core::query::{Answer, Cause};
use itab_core::workspace::Snapshot;
use serde::Serialize;

use crate::render::{NOTHING_FOUND, Printable, Render, Sarif, ShortNames, Text};

const BUFFER: usize = 64 << 10;

pub struct Output {
    out: BufWriter<StdoutLock<'static>>,
    json: bool,
    warned: HashSet<String>,
    /// Only a person at a terminal gets short ones.
    names: Option<Arc<ShortNames>>,
}

/// A reader that has seen enough, as `head` soon has, is no error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// The kind of a line on standard error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Error,
    Unknown,
    Warning,
    Note,
}

impl Label {
    pub fn as_str(self) -> &'static str {
        match self {
            Label::Error => "error",
            Label::Unknown => "unknown",
            Label::Warning => "warning",
            Label::Note => "note",
        }
    }
}

/// Writes one labelled line to standard error, in one piece.
pub fn report(label: Label, message: &str) {
    static COLOURED: LazyLock<bool> =
        LazyLock::new(|| AutoStream::choice(&io::stderr()) != ColorChoice::Never);
    let colour = if label == Label::Error { AnsiColor::Red } else { AnsiColor::Yellow };
    let style =
        if *COLOURED { Style::new().bold().fg_color(Some(colour.into())) } else { Style::new() };
    let line = format!("itab: {style}{}{style:#}: {}\n", label.as_str(), Printable(message));
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(line.as_bytes());
}

impl Output {
    pub fn new(json: bool) -> Output {
        Output {
            out: BufWriter::with_capacity(BUFFER, io::stdout().lock()),
            json,
            warned: HashSet::new(),
            names: (!json && io::stdout().is_terminal()).then(Arc::default),
        }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Reports the warnings of `snapshot`, and lets its answers have short names.
    pub fn prepare_for(&mut self, snapshot: &Snapshot) {
        self.warn(&snapshot.warnings());
        if let Some(names) = &mut self.names {
            *names = ShortNames::new(snapshot).into();
        }
    }

    fn note(&self, note: &str) {
        report(Label::Note, &self.names.clone().unwrap_or_default().shorten(note));
    }

    /// Reports each cause that has not been reported yet.
    fn warn(&mut self, causes: &[Cause]) {
        for message in causes.iter().map(Cause::to_string) {
            if !self.warned.contains(&message) {
                report(Label::Warning, &message);
                self.warned.insert(message);
            }
        }
    }

    pub fn line(&mut self, line: fmt::Arguments<'_>) -> io::Result<()> {
        unless_closed(writeln!(self.out, "{line}"))
    }

    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        unless_closed(json_line(&mut self.out, value))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.out.flush())
    }

    pub fn show<Q: Render>(&mut self, answer: &Q::Answer) -> io::Result<()> {
        unless_closed(if self.json {
            answer.objects().try_for_each(|object| json_line(&mut self.out, &object))
        } else {
            let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            let mut text = Text::new(&mut self.out, coloured, io::stdout().is_terminal());
            if let Some(names) = self.names.clone() {
                text = text.concise(names);
            }
            Q::render(answer, &mut text)
        })?;
        self.conclude::<Q>(answer)
    }

    pub fn show_sarif<Q: Render>(
        &mut self,
        log: &Sarif,
        answer: &Q::Answer,
        folder: &Path,
    ) -> io::Result<()> {
        unless_closed(log.write(&mut self.out, answer.causes(), folder))?;
        self.conclude::<Q>(answer)
    }

    /// Says what goes beside the rows.
    fn conclude<Q: Render>(&mut self, answer: &Q::Answer) -> io::Result<()> {
        self.flush()?;
        self.warn(answer.causes());
        if self.names.is_some() && answer.objects().next().is_none() {
            self.note(NOTHING_FOUND);
        }
        answer.notes().iter().for_each(|note| self.note(&note.to_string()));
        if !answer.causes().is_empty() {
            report(Label::Warning, "this listing is incomplete");
        }
        if let Some(summary) = Q::summary(answer) {
            self.note(&summary);
        }
        Ok(())
    }
}

fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
