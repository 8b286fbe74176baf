//! What `diff` finds, as text and as SARIF.

use std::io::{self, Write};

use itab_core::query::{Diff, Loss, LossRule};

use super::text::{PLAIN, Palette, complaint};
use super::{Render, Sarif, SarifResult, Text};

/// The rule of the losses that only `--all` lists.
const ANY_PAIR: (&str, &str) = ("lost-pair", "A pair of the matrix no longer holds.");

impl Render for Diff {
    const SARIF: Option<fn(&Self::Answer) -> Sarif> = Some(|answer| {
        let rules = LossRule::ALL.map(|rule| (rule.to_string(), rule.summary()));
        let rules = rules.into_iter().chain([(ANY_PAIR.0.into(), ANY_PAIR.1)]).collect();
        Sarif { rules, results: answer.items.lost.iter().map(result).collect() }
    });

    fn render(answer: &Self::Answer, text: &mut Text<impl Write>) -> io::Result<()> {
        answer.items.lost.iter().try_for_each(|loss| text.loss(loss))?;
        answer.items.gained.with_builds().try_for_each(|(interface, ty, labels)| {
            text.verdict((text.palette.good, "gained"), ty, " implements ", interface, labels)
        })
    }

    fn summary(answer: &Self::Answer) -> Option<String> {
        match (answer.items.lost.len(), answer.items.gained.iter().len()) {
            (0, 0) => None,
            (lost, 0) => Some(format!("{lost} lost")),
            (lost, gained) => Some(format!("{lost} lost, {gained} gained")),
        }
    }
}

fn verb(loss: &Loss) -> &'static str {
    match loss.rule {
        Some(LossRule::UnimplementedStub) => " no longer has its own method of ",
        _ => " no longer implements ",
    }
}

/// It stands at the first of its places that is in the repository.
fn result(loss: &Loss) -> SarifResult {
    let problems = loss.reason.problems();
    let faults = problems.iter().map(|problem| match &problem.fix {
        Some(fix) => format!("{} ({fix})", complaint(problem)),
        None => complaint(problem),
    });
    let asserted = loss.asserted_at.first().map(|place| format!("asserted at {place}"));
    let details = Vec::from_iter(faults.chain(loss.reason.cause()).chain(asserted)).join("; ");
    let places = problems.iter().filter_map(|it| it.position.as_ref());
    let mut places = places.chain(&loss.position).chain(&loss.asserted_at);
    SarifResult {
        rule: loss.rule.map_or(ANY_PAIR.0.into(), |rule| rule.to_string()),
        message: format!("{}{}{}: {details}", loss.ty, verb(loss), loss.interface),
        position: places.find(|it| it.path.is_relative()).cloned(),
        related: loss.asserted_at.clone(),
    }
}

impl<W: Write> Text<W> {
    fn loss(&mut self, loss: &Loss) -> io::Result<()> {
        let Palette { bad, place, .. } = self.palette;
        self.verdict((bad, "lost"), &loss.ty, verb(loss), &loss.interface, &loss.builds)?;
        if let Some(cause) = loss.reason.cause() {
            let position = loss.position.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
            self.line(&[(PLAIN, "  "), (place, &position), (PLAIN, &cause)])?;
        }
        self.reasons(loss.reason.problems(), None)?;
        if loss.rule == Some(LossRule::LostImplementation) {
            self.line(&[(PLAIN, "  both are exported, so code that imports them may break")])?;
        }
        self.asserted_at(&loss.asserted_at)
    }
}
