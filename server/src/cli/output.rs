//! Sends results to standard output and everything else to standard error.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::{Arc, LazyLock};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use itab_core::query::{Answer, Cause};
use itab_core::workspace::Snapshot;
use serde::Serialize;

use crate::render::{self, NOTHING_FOUND, Printable, Render, Sarif, ShortNames, Text};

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
            names: (!json && io::stdout().is_terminal()).then(Arc::default),
        }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Lets the answers from `snapshot` have short names.
    pub fn shorten_names_of(&mut self, snapshot: &Snapshot) {
        self.names.iter_mut().for_each(|names| *names = ShortNames::new(snapshot).into());
    }

    fn note(&self, note: &str) {
        report("note", &self.names.clone().unwrap_or_default().shorten(note));
    }

    /// Reports each cause that has not been reported yet.
    pub fn warn(&mut self, causes: &[Cause]) {
        for message in causes.iter().map(Cause::to_string) {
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
        unless_closed(render::json_line(&mut self.out, value))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.out.flush())
    }

    pub fn show<Q: Render>(&mut self, answer: &Q::Answer) -> io::Result<()> {
        unless_closed(if self.json {
            render::json_lines(&mut self.out, answer)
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

    pub fn show_sarif<Q: Render>(&mut self, log: &Sarif, answer: &Q::Answer) -> io::Result<()> {
        unless_closed(log.write(&mut self.out, answer.causes()))?;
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
            report("warning", "this listing is incomplete");
        }
        Q::summary(answer).inspect(|summary| self.note(summary));
        Ok(())
    }
}
