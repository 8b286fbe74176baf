//! All that a snapshot says, as lines to compare.

use itab_core::query::{
    AllTypes, Answer, Check, Describe, Implementers, Interfaces, Matrix, Methods, Near, Question,
};
use itab_core::workspace::Snapshot;

/// About one type in so many is asked about by name.
const SAMPLE: usize = 6;

fn ask<Q: Question>(snapshot: &Snapshot, question: Q, lines: &mut Vec<String>) {
    let asked = format!("{question:?}");
    match snapshot.ask(question) {
        Ok(answer) => {
            let rows = answer.objects().map(|row| serde_json::to_string(&row).unwrap());
            lines.extend(rows.map(|row| format!("{asked}: {row}")));
            lines.extend(answer.causes().iter().map(|cause| format!("{asked}: {cause}")));
            lines.extend(answer.notes().iter().map(|note| format!("{asked}: {note}")));
        }
        Err(error) => lines.push(format!("{asked}: {error}")),
    }
}

/// `turn` chooses the types to ask about.
pub fn answers(snapshot: &Snapshot, turn: usize) -> Vec<String> {
    let mut lines = Vec::from_iter(snapshot.warnings().iter().map(|it| format!("warning: {it}")));
    for build in snapshot.builds() {
        lines.extend(build.program().diagnostics().iter().map(|it| format!("{build:?}: {it}")));
        lines.push(format!("{build:?}"));
    }
    if let Some(build) = snapshot.builds().nth(turn % snapshot.builds().count()) {
        let alone = Snapshot::from(build.program().clone());
        ask(&alone, AllTypes { generic: true }, &mut lines);
    }
    ask(snapshot, Matrix, &mut lines);
    ask(snapshot, AllTypes { generic: true }, &mut lines);
    for ty in ["[a.N]int", "[b.Size]T0", "[len(c.V)]a.A", "e.T1", "Extra"] {
        ask(snapshot, Describe { ty: ty.into() }, &mut lines);
    }
    let types = snapshot.ask(AllTypes { generic: true }).unwrap().items;
    let interface = |it: &&itab_core::query::Descriptor| it.ty.contains(".I") || it.constraint;
    let interfaces = Vec::from_iter(types.iter().filter(interface));
    for (at, row) in types.iter().enumerate().skip(turn % SAMPLE).step_by(SAMPLE) {
        let ty = || row.ty.clone();
        ask(snapshot, Methods { ty: ty() }, &mut lines);
        ask(snapshot, Interfaces { ty: ty() }, &mut lines);
        if interface(&row) {
            ask(snapshot, Implementers { interface: ty() }, &mut lines);
            ask(snapshot, Near { interface: ty() }, &mut lines);
        }
        for other in interfaces.iter().skip(at % SAMPLE).step_by(SAMPLE) {
            ask(snapshot, Check { ty: ty(), interface: other.ty.clone() }, &mut lines);
        }
    }
    lines
}
