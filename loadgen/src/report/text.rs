//! The report for a terminal.

use console::style;

use super::Report;
use super::summary::{Fact, Table};

/// Nothing, if the run never got as far as measuring.
pub fn render(report: &Report) -> String {
    if !report.was_measured() {
        return String::new();
    }
    let setting = report.setting().into_iter().map(|(label, text)| format!("{label:<14}{text}\n"));
    let notes = report.notes.iter().map(|note| format!("{}\n", style(note).yellow()));
    let mut paragraphs = vec![
        setting.collect(),
        facts(&report.facts()),
        table(&report.latency_table()),
        report.sweep.as_ref().map(|sweep| table(&sweep.table())).unwrap_or_default(),
        notes.collect(),
    ];
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

fn facts(facts: &[Fact]) -> String {
    let width = facts.iter().map(|fact| fact.figure.len()).max().unwrap_or_default();
    let line = |Fact { label, figure, detail }: &Fact| {
        format!("{label:<14}{:<width$}   {}\n", style(figure).bold(), style(detail).dim())
    };
    facts.iter().map(line).collect()
}

fn table(table: &Table) -> String {
    let line = |(number, row): (usize, &Vec<String>)| {
        let cells: String = row[1..].iter().map(|cell| format!("{cell:>11}")).collect();
        let line = style(format!("{:<13}{cells}", row[0]));
        format!("{}\n", if number == 0 { line.dim() } else { line })
    };
    table.iter().enumerate().map(line).collect()
}
