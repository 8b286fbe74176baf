//! Answers as people read them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use itab_core::query::{
    AllTypes, Assertions, Audit, Cases, Check, CheckResult, Describe, Descriptor, Env,
    ImplementerKind, Implementers, Interfaces, ItabRow, Itabs, Lost, Matrix, MethodRow, Methods,
    Mismatch, Near, Pair, Place, Problem, Question, Reason, Rule,
};

use super::table::{self, Row};
use super::{Printable, Sarif, SarifResult, ShortNames};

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

impl Render for Check {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.check(answer)
    }
}

impl Render for Implementers {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.pairs(&answer.items, |pair| &pair.ty)
    }
}

impl Render for Interfaces {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.pairs(&answer.items, |pair| &pair.interface)
    }
}

impl Render for Near {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.mismatches(&answer.items, |pair| &pair.ty)
    }
}

impl Render for Lost {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.mismatches(&answer.items, |pair| &pair.interface)
    }
}

impl Render for Assertions {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        let rows = answer.items.iter().map(|it| {
            [
                it.position.to_string().into(),
                it.kind.to_string().into(),
                it.operand.as_deref().unwrap_or("?").into(),
                Cow::Borrowed(&*it.target),
                it.via.as_ref().map_or("".into(), |via| format!("via {via}").into()),
                builds(&it.builds).into(),
            ]
        });
        text.table(rows, [text.palette.place, PLAIN, PLAIN, text.palette.name, PLAIN, PLAIN])
    }
}

impl Render for Cases {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        let rows = answer.items.iter().map(|it| {
            let case = it.case.as_ref().map_or("none".into(), |case| case.to_string().into());
            [Cow::Borrowed(&*it.ty), case, builds(&it.builds).into()]
        });
        text.table(rows, [text.palette.name, text.palette.place, PLAIN])
    }
}

impl Render for Audit {
    const SARIF: Option<fn(&Self::Answer) -> Sarif> = Some(|answer| {
        let results = answer.items.0.iter().map(|it| SarifResult {
            rule: it.rule.to_string(),
            message: it.message.clone(),
            position: Some(it.position.clone()),
            related: it.related.clone(),
        });
        let rules = Rule::ALL.map(|rule| (rule.to_string(), rule.summary()));
        Sarif { rules: rules.into(), results: results.collect() }
    });

    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        let Palette { bad, place, .. } = text.palette;
        answer.items.0.iter().try_for_each(|it| {
            let (position, rule) = (format!("{}: ", it.position), format!(" [{}]", it.rule));
            text.line(&[(place, &position), (PLAIN, &it.message), (bad, &rule)])
        })
    }
}

impl Render for Methods {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.methods(&answer.items)
    }
}

impl Render for Describe {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.descriptor(answer)
    }
}

impl Render for AllTypes {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.types(&answer.items)
    }
}

impl Render for Matrix {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        // Always bare, since it is a file format.
        write!(text.out, "{}", answer.items)
    }
}

impl Render for Itabs {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.itabs(&answer.items)
    }
}

impl Render for Env {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        let settings = [
            ("GOOS", answer.goos.clone()),
            ("GOARCH", answer.goarch.clone()),
            ("CGO_ENABLED", u8::from(answer.cgo).to_string()),
            ("GOEXPERIMENT", answer.goexperiment.clone()),
            ("tags", answer.tags.join(",")),
            ("root", answer.root.clone()),
        ];
        let modules = answer.modules.keys().map(|module| ("module", module.clone()));
        let rows = settings.into_iter().chain(modules);
        text.table(
            rows.map(|(name, value)| [name.into(), value.into()]),
            [text.palette.name, PLAIN],
        )
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    pub(super) good: Style,
    pub(super) bad: Style,
    doubtful: Style,
    name: Style,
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
    names: Arc<ShortNames>,
    /// The remarks so far, if each is to be made once.
    said: Option<HashSet<String>>,
}

/// The side of a pair that a listing is a list of.
type Side = fn(&Pair) -> &str;

fn or_unknown(value: Option<impl Display>) -> Cow<'static, str> {
    value.map_or("?".into(), |value| value.to_string().into())
}

fn or_empty(value: &Option<impl Display>) -> Cow<'static, str> {
    value.as_ref().map_or("".into(), |value| value.to_string().into())
}

fn yes_or_no(fact: Option<bool>) -> Cow<'static, str> {
    or_unknown(fact.map(|yes| if yes { "yes" } else { "no" }))
}

fn bindings(pair: &Pair) -> String {
    let each = pair.bindings.iter().flatten().map(|(param, arg)| format!("{param} = {arg}"));
    each.collect::<Vec<_>>().join(", ")
}

/// What sets a row apart, and where its method comes from.
fn remarks(pair: &Pair) -> String {
    let kind = match pair.kind {
        Some(ImplementerKind::Interface) => Some("interface".to_owned()),
        Some(ImplementerKind::Embedder) => Some("embeds the interface".to_owned()),
        Some(ImplementerKind::Function | ImplementerKind::Method) | None => None,
    };
    let from = pair.promoted_from.as_ref().map(|from| format!("promoted from {from}"));
    let via = pair.via.as_ref().map(|via| format!("via {via}"));
    Vec::from_iter([kind, from, via].into_iter().flatten()).join(", ")
}

/// `[windows; darwin,test]`, or nothing for a row of the primary build.
fn builds(labels: &[String]) -> String {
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

    fn check(&mut self, check: &CheckResult) -> io::Result<()> {
        let Palette { good, bad, doubtful, .. } = self.palette;
        let (verdict, verb) = match check.implements {
            Some(true) => ((good, "yes"), " implements "),
            Some(false) => ((bad, "no"), " does not implement "),
            None => ((doubtful, "unknown"), " may or may not implement "),
        };
        self.verdict(verdict, &check.ty, verb, &check.interface, &check.builds)?;
        self.reasons(&check.problems, check.cause.as_ref().map(ToString::to_string))?;
        let but =
            if check.implements == Some(true) { "  but not in " } else { "  but it does in " };
        match &check.differs_in[..] {
            [] => Ok(()),
            labels => self.line(&[(PLAIN, but), (doubtful, &builds(labels))]),
        }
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

        let mut detail = |label, style, text: &str| {
            // What a type has is shown beside what is wanted, however often.
            let is_remark = label == "fix  " || label == "want " && problem.have.is_none();
            if is_remark && self.said.as_mut().is_some_and(|said| !said.insert(text.into())) {
                return Ok(());
            }
            self.line(&[(PLAIN, "      "), (PLAIN, label), (style, text)])
        };
        if problem.have.as_ref() != Some(&problem.want) {
            problem.have.iter().try_for_each(|have| detail("have ", PLAIN, have))?;
            detail("want ", PLAIN, &problem.want)?;
        }
        problem.via.iter().try_for_each(|via| detail("via  ", PLAIN, via))?;
        problem.fix.iter().try_for_each(|fix| detail("fix  ", good, &fix.to_string()))
    }

    fn table<'a, const N: usize>(
        &mut self,
        rows: impl Iterator<Item = Row<'a, N>> + Clone,
        styles: [Style; N],
    ) -> io::Result<()> {
        let rows = rows.map(|row| row.map(|cell| self.names.shorten(cell)));
        table::write(&mut self.out, rows, styles, self.aligned)
    }

    fn pairs(&mut self, pairs: &[Pair], side: Side) -> io::Result<()> {
        let rows = pairs.iter().map(|it| {
            [
                side(it).into(),
                or_empty(&it.position),
                bindings(it).into(),
                builds(&it.builds).into(),
                remarks(it).into(),
            ]
        });
        self.table(rows, [self.palette.name, self.palette.place, PLAIN, PLAIN, PLAIN])
    }

    fn mismatches(&mut self, mismatches: &[Mismatch], side: Side) -> io::Result<()> {
        mismatches.iter().try_for_each(|mismatch| {
            self.pairs(std::slice::from_ref(&mismatch.pair), side)?;
            self.asserted_at(&mismatch.pair.asserted_at)?;
            self.reasons(&mismatch.problems, None)
        })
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

    fn methods(&mut self, methods: &[MethodRow]) -> io::Result<()> {
        let rows = methods.iter().map(|it| {
            let remarks = [
                it.promoted_from.as_ref().map(|from| format!("from {from}")),
                it.via.as_ref().map(|via| format!("via {via}")),
                it.pointer_only.then(|| format!("only on {}", it.ty)),
            ];
            let remarks: Vec<String> = remarks.into_iter().flatten().collect();
            [it.signature.as_str().into(), or_empty(&it.position), remarks.join(", ").into()]
        });
        self.table(rows, [self.palette.name, self.palette.place, PLAIN])
    }

    fn itabs(&mut self, itabs: &[ItabRow]) -> io::Result<()> {
        let rows = itabs.iter().map(|it| {
            let methods = it.methods.iter().map(|method| match method.address {
                Some(address) => format!("{}={address:#x}", method.name),
                None => format!("{}=dropped", method.name),
            });
            let methods = methods.chain(it.negative.then(|| "does not implement it".into()));
            [(*it.interface).into(), (*it.ty).into(), Vec::from_iter(methods).join(" ").into()]
        });
        self.table(rows, [self.palette.name, self.palette.name, PLAIN])
    }

    fn types(&mut self, types: &[Descriptor]) -> io::Result<()> {
        let rows = types.iter().map(|it| {
            let fact = |label, value| format!("{label}={value}").into();
            [
                it.ty.as_str().into(),
                or_unknown(it.kind.as_ref()),
                fact("size", or_unknown(it.size)),
                fact("align", or_unknown(it.align)),
                fact("ptrdata", or_unknown(it.ptrdata)),
                fact("comparable", yes_or_no(it.comparable)),
                fact("direct", yes_or_no(it.direct)),
                builds(&it.builds).into(),
            ]
        });
        self.table(rows, [self.palette.name, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN])
    }

    fn descriptor(&mut self, it: &Descriptor) -> io::Result<()> {
        self.line(&[(self.palette.name, &it.ty)])?;
        let facts = [
            ("declared", or_empty(&it.position)),
            ("kind", or_unknown(it.kind.as_ref())),
            ("size", or_unknown(it.size)),
            ("align", or_unknown(it.align)),
            ("ptrdata", or_unknown(it.ptrdata)),
            ("pointer mask", or_unknown(it.pointer_mask.as_ref())),
            ("comparable", yes_or_no(it.comparable)),
            ("direct", yes_or_no(it.direct)),
            ("methods", it.methods.to_string().into()),
            ("hash", or_empty(&it.hash.map(|hash| format!("{hash:#010x}")))),
            (
                "flags",
                Vec::from_iter(it.flags.iter().flatten().map(|it| it.to_string())).join(" ").into(),
            ),
            ("unknown", or_empty(&it.cause)),
        ];
        let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
        let facts = facts.map(|(label, value)| [format!("  {label}").into(), value]);
        table::write(&mut self.out, facts, [PLAIN; 2], true)?;

        let heading =
            it.fields.first().map(|_| ["  offset", "size", "field", "type"].map(Cow::from));
        let fields = it.fields.iter().map(|field| {
            let offset = format!("  {}", or_unknown(field.offset));
            [
                offset.into(),
                or_unknown(field.size),
                field.name.as_str().into(),
                self.names.shorten(&field.ty),
            ]
        });
        table::write(&mut self.out, heading.into_iter().chain(fields), [PLAIN; 4], true)
    }
}
