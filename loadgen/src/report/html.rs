//! The report as one page that needs no other file, script or network.

use std::io;

use html_escape::encode_text as escaped;

use super::summary::{Fact, Table};
use super::{Report, charts};
use crate::driver::Percentiles;
use crate::format::micros;

const STYLE: &str = include_str!("page.css");

pub fn render(report: &Report) -> io::Result<String> {
    let (class, verdict) = if report.status == 0 { ("pass", "Passed") } else { ("fail", "Failed") };
    let started = humantime::format_rfc3339_seconds(report.measurement.start_time);
    let setting = join(report.setting(), |(label, text)| {
        format!("<dt>{label}</dt><dd>{}</dd>", escaped(&text))
    });
    let problems = join(report.problems(), |it| format!("<p class=problem>{}</p>", escaped(&it)));
    let notes = join(&report.notes, |note| format!("<p class=note>{}</p>", escaped(note)));
    let results = if report.was_measured() { results(report)? } else { String::new() };
    Ok(format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <title>itab load report</title>\n<style>\n{STYLE}</style>\n<main>\n\
         <header><h1>itab load report</h1><b class={class}>{verdict}</b><time>{started}</time>\
         </header>\n<dl>{setting}</dl>\n{problems}{notes}{results}</main>\n</html>\n"
    ))
}

fn results(report: &Report) -> io::Result<String> {
    let Percentiles { p50, p99, max, .. } = report.latency_us;
    let detail = format!("median {}, slowest {}", micros(p50), micros(max));
    let mut facts = report.facts();
    facts.insert(1, Fact { label: "p99 latency", figure: micros(p99), detail });
    let cards = join(facts, |Fact { label, figure, detail }| {
        format!("<li><h3>{label}</h3><b>{}</b><p>{}</p></li>", escaped(&figure), escaped(&detail))
    });
    let mut page = format!("<ul class=facts>{cards}</ul>\n");
    if let Some(sweep) = &report.sweep {
        let about = "Each point is a run at a fixed rate. The other sections show one of them: the \
                     best, unless the sweep failed.";
        page += &section("Sweep", about, charts::sweep(sweep)? + &table(&sweep.table()));
    }
    let about = match report.offered_rate {
        Some(_) => {
            "Counted from when a request was due: the generator's lag in sending it, plus the \
             service time."
        }
        None => {
            "In a closed loop a slow reply delays the requests behind it, which hides most of a \
             stall from the percentiles. Use --rate to measure latency."
        }
    };
    page +=
        &section("Latency", about, charts::percentiles(report)? + &table(&report.latency_table()));
    let about = format!(
        "Each point is {} of replies. Dashed lines mark where the table grew, and to how many slots.",
        micros(report.measurement.stage.interval.as_micros() as f64)
    );
    Ok(page + &section("Over time", &about, charts::over_time(report)?))
}

fn section(title: &str, about: &str, content: String) -> String {
    format!("<section><h2>{title}</h2><p>{about}</p>\n{content}</section>\n")
}

fn table(table: &Table) -> String {
    let rows = join(table.iter().enumerate(), |(number, row)| {
        let tag = if number == 0 { "th" } else { "td" };
        format!("<tr>{}</tr>", join(row, |cell| format!("<{tag}>{}</{tag}>", escaped(cell))))
    });
    format!("<table>{rows}</table>")
}

fn join<T>(items: impl IntoIterator<Item = T>, markup: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| markup(item) + "\n").collect()
}
