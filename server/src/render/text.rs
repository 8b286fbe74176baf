//! Writes text for people: styled lines, tables, verdicts and their reasons.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use itab_core::query::{Place, Problem, Question, Reason};

use super::table::{self, Row};
use super::{Printable, Sarif, ShortNames};

pub(super) const PLAIN: Style = Style::new();

/// How a question's answer reads as text. The command line does not compile without it.
pub trait Render: Question {
    /// The answer as findings, if it has such a form. The command then takes `--sarif`.
    const SARIF: Option<fn(&Self::Answer) -> Sarif> = None;

    /// Writes the rows. Causes and notes are the front end's to show.
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()>;

    /// A remark to close with.
    fn summary(_answer: &Self::Answer) -> Option<String> {
        None
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    pub(super) good: Style,
    pub(super) bad: Style,
    pub(super) doubtful: Style,
    pub(super) name: Style,
    pub(super) place: Style,
}

impl Palette {
    const COLOURED: Palette = Palette {
        good: AnsiColor::Green.on_default().bold(),
        bad: AnsiColor::Red.on_default().bold(),
        doubtful: AnsiColor::Yellow.on_default().bold(),
        name: Style::new().bold(),
        place: AnsiColor::Magenta.on_default(),
    };
}

/// Writes answers for people.
pub struct Text<W> {
    pub(super) out: W,
    pub(super) palette: Palette,
    aligned: bool,
    pub(super) names: Arc<ShortNames>,
    /// The remarks so far, if each is to be made once.
    said: Option<HashSet<String>>,
}

/// `[windows; darwin,test]`, or nothing for a row of the primary build.
pub(super) fn builds(labels: &[String]) -> String {
    if labels.is_empty() { String::new() } else { format!("[{}]", labels.join("; ")) }
}

pub(super) fn complaint(problem: &Problem) -> String {
    let method = problem.method.as_deref().unwrap_or_default();
    match problem.reason {
        Reason::Missing => format!("missing method {method}"),
        Reason::WrongCase => format!("{method} is spelled in another letter case"),
        Reason::Unexported => format!("{method} is unexported, and belongs to another package"),
        Reason::WrongSignature => format!("{method} has another signature"),
        Reason::PointerReceiver => format!("{method} has a pointer receiver"),
        Reason::Ambiguous => format!("{method} is ambiguous"),
        Reason::Field => format!("{method} is a field, not a method"),
        Reason::PointerToInterface => "a pointer to an interface has no methods".into(),
        Reason::NotInTypeSet => "the type is not in the constraint's type set".into(),
    }
}

impl<W: Write> Text<W> {
    /// Columns are `aligned` with spaces, or else separated by tabs.
    pub fn new(out: W, coloured: bool, aligned: bool) -> Text<W> {
        Text {
            out,
            palette: if coloured { Palette::COLOURED } else { Palette::default() },
            aligned,
            names: Arc::default(),
            said: None,
        }
    }

    /// The same for a reader who is no program: with short names, and each remark made once.
    #[must_use]
    pub fn concise(self, names: Arc<ShortNames>) -> Text<W> {
        Text { names, said: Some(HashSet::new()), ..self }
    }

    /// Writes one line of styled pieces.
    pub(super) fn line(&mut self, pieces: &[(Style, &str)]) -> io::Result<()> {
        for (style, text) in pieces {
            write!(self.out, "{style}{}{style:#}", Printable(&self.names.shorten(*text)))?;
        }
        writeln!(self.out)
    }

    pub(super) fn verdict(
        &mut self,
        label: (Style, &str),
        ty: &str,
        verb: &str,
        interface: &str,
        labels: &[String],
    ) -> io::Result<()> {
        let name = self.palette.name;
        let only =
            if labels.is_empty() { String::new() } else { format!(" in {}", builds(labels)) };
        self.line(&[
            label,
            (PLAIN, ": "),
            (name, ty),
            (PLAIN, verb),
            (name, interface),
            (PLAIN, &only),
        ])
    }

    pub(super) fn reasons(
        &mut self,
        problems: &[Problem],
        cause: Option<String>,
    ) -> io::Result<()> {
        problems.iter().try_for_each(|problem| self.problem(problem))?;
        cause.map_or(Ok(()), |cause| self.line(&[(PLAIN, "  "), (PLAIN, &cause)]))
    }

    fn problem(&mut self, problem: &Problem) -> io::Result<()> {
        let Palette { good, bad, place, .. } = self.palette;
        let position = problem.position.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
        let (complaint, reason) = (complaint(problem), format!(" [{}]", problem.reason));
        self.line(&[(PLAIN, "  "), (place, &position), (PLAIN, &complaint), (bad, &reason)])?;

        match &problem.have {
            Some(have) if *have == problem.want => {}
            // What a type has is shown beside what is wanted, however often.
            Some(have) => {
                self.detail("have ", PLAIN, have)?;
                self.detail("want ", PLAIN, &problem.want)?;
            }
            None => self.remark("want ", PLAIN, &problem.want)?,
        }
        problem.via.iter().try_for_each(|via| self.detail("via  ", PLAIN, via))?;
        problem.fix.iter().try_for_each(|fix| self.remark("fix  ", good, &fix.to_string()))
    }

    fn detail(&mut self, label: &str, style: Style, text: &str) -> io::Result<()> {
        self.line(&[(PLAIN, "      "), (PLAIN, label), (style, text)])
    }

    /// A detail that concise text gives only once.
    fn remark(&mut self, label: &str, style: Style, text: &str) -> io::Result<()> {
        let is_new = self.said.as_mut().is_none_or(|said| said.insert(text.into()));
        if is_new { self.detail(label, style, text) } else { Ok(()) }
    }

    pub(super) fn table<'a, const N: usize>(
        &mut self,
        rows: impl Iterator<Item = Row<'a, N>> + Clone,
        styles: [Style; N],
    ) -> io::Result<()> {
        let rows = rows.map(|row| row.map(|cell| self.names.shorten(cell)));
        table::write(&mut self.out, rows, styles, self.aligned)
    }

    pub(super) fn asserted_at(&mut self, places: &[Place]) -> io::Result<()> {
        const SHOWN: usize = 3;
        for place in places.iter().take(SHOWN).map(|it| format!("{it}: ")) {
            self.line(&[(PLAIN, "  "), (self.palette.place, &place), (PLAIN, "asserted here")])?;
        }
        match places.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => self.line(&[(PLAIN, &format!("      and in {more} more"))]),
        }
    }
}
