//! The text form of each question's answer, apart from those of `diff` and `stubs`.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use itab_core::query::{
    AllTypes, Assertions, Audit, Cases, Check, Describe, Env, ImplementerKind, Implementers,
    Interfaces, Itabs, Lost, Matrix, Methods, Mismatch, Near, Pair, Rule,
};

use super::text::{PLAIN, Palette, builds};
use super::{Render, Sarif, SarifResult, Text, table};

impl Render for Check {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        let Palette { good, bad, doubtful, .. } = text.palette;
        let (verdict, verb) = match answer.implements {
            Some(true) => ((good, "yes"), " implements "),
            Some(false) => ((bad, "no"), " does not implement "),
            None => ((doubtful, "unknown"), " may or may not implement "),
        };
        text.verdict(verdict, &answer.ty, verb, &answer.interface, &answer.builds)?;
        text.reasons(&answer.problems, answer.cause.as_ref().map(ToString::to_string))?;
        let but =
            if answer.implements == Some(true) { "  but not in " } else { "  but it does in " };
        match &answer.differs_in[..] {
            [] => Ok(()),
            labels => text.line(&[(PLAIN, but), (doubtful, &builds(labels))]),
        }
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
        let rows = answer.items.iter().map(|it| {
            let remarks = [
                it.promoted_from.as_ref().map(|from| format!("from {from}")),
                it.via.as_ref().map(|via| format!("via {via}")),
                it.pointer_only.then(|| format!("only on {}", it.ty)),
            ];
            let remarks: Vec<String> = remarks.into_iter().flatten().collect();
            [it.signature.as_str().into(), or_empty(&it.position), remarks.join(", ").into()]
        });
        text.table(rows, [text.palette.name, text.palette.place, PLAIN])
    }
}

impl Render for Describe {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        text.line(&[(text.palette.name, &answer.ty)])?;
        let facts = [
            ("declared", or_empty(&answer.position)),
            ("kind", or_unknown(answer.kind.as_ref())),
            ("size", or_unknown(answer.size)),
            ("align", or_unknown(answer.align)),
            ("ptrdata", or_unknown(answer.ptrdata)),
            ("pointer mask", or_unknown(answer.pointer_mask.as_ref())),
            ("comparable", yes_or_no(answer.comparable)),
            ("direct", yes_or_no(answer.direct)),
            ("methods", answer.methods.to_string().into()),
            ("hash", or_empty(&answer.hash.map(|hash| format!("{hash:#010x}")))),
            (
                "flags",
                Vec::from_iter(answer.flags.iter().flatten().map(ToString::to_string))
                    .join(" ")
                    .into(),
            ),
            ("unknown", or_empty(&answer.cause)),
        ];
        let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
        let facts = facts.map(|(label, value)| [format!("  {label}").into(), value]);
        table::write(&mut text.out, facts, [PLAIN; 2], true)?;

        let heading =
            answer.fields.first().map(|_| ["  offset", "size", "field", "type"].map(Cow::from));
        let fields = answer.fields.iter().map(|field| {
            let offset = format!("  {}", or_unknown(field.offset));
            [
                offset.into(),
                or_unknown(field.size),
                field.name.as_str().into(),
                text.names.shorten(&field.ty),
            ]
        });
        table::write(&mut text.out, heading.into_iter().chain(fields), [PLAIN; 4], true)
    }
}

impl Render for AllTypes {
    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        let rows = answer.items.iter().map(|it| {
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
        text.table(rows, [text.palette.name, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN])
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
        let rows = answer.items.iter().map(|it| {
            let methods = it.methods.iter().map(|method| match method.address {
                Some(address) => format!("{}={address:#x}", method.name),
                None => format!("{}=dropped", method.name),
            });
            let methods = methods.chain(it.negative.then(|| "does not implement it".into()));
            [(*it.interface).into(), (*it.ty).into(), Vec::from_iter(methods).join(" ").into()]
        });
        text.table(rows, [text.palette.name, text.palette.name, PLAIN])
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

impl<W: Write> Text<W> {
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
}
