//! What each chart shows.

use std::io;

use super::Report;
use super::plot::{self, AMBER, AZURE, GREY, Line, Panel, Scale, TEAL};
use crate::driver::{Histogram, Percentiles, per_second};
use crate::format::{compact, slots};
use crate::sweep::Sweep;

const MOST_NINES: u32 = 6;
const POINTS_PER_NINE: u32 = 40;

/// Latency by percentile, on an axis that counts nines.
pub fn percentiles(report: &Report) -> io::Result<String> {
    let measurement = &report.measurement;
    let nines = measurement.latency.len().max(10).ilog10().min(MOST_NINES);
    let curve = |name, color, nanos: &Histogram| {
        let steps = (1..=nines * POINTS_PER_NINE).filter(|_| !nanos.is_empty());
        let points = steps.map(|step| f64::from(step) / f64::from(POINTS_PER_NINE));
        let at = |x: f64| (x, nanos.value_at_quantile(1.0 - 0.1f64.powf(x)) as f64 / 1e3);
        Line { name, color, points: points.map(at).collect() }
    };
    let mut lines = Vec::new();
    if report.offered_rate.is_some() {
        lines.push(curve("generator lag", TEAL, &measurement.totals.lag));
        lines.push(curve("service time", AMBER, &measurement.totals.service_time));
    }
    lines.push(curve("latency", AZURE, &measurement.latency));
    plot::svg(&[Panel {
        title: "By percentile",
        height: 320,
        x: 0.0..nines.into(),
        x_ticks: nines as usize + 1,
        x_label: |&x| format!("{:.*}%", (x - 2.0) as usize, 100.0 - 100.0 * 0.1f64.powf(x)),
        scale: Scale::Latency,
        lines,
        dots: false,
        marks: Vec::new(),
    }])
}

/// Throughput above latency, with the table's growths.
pub fn over_time(report: &Report) -> io::Result<String> {
    let (intervals, length) = (&report.measurement.intervals, report.measurement.stage.interval);
    let middle = |number: usize| ((number as f64 + 0.5) * length.as_secs_f64()).min(report.seconds);
    // The last interval is cut short by the end, so its count is no rate.
    let whole_intervals = (report.seconds / length.as_secs_f64()) as usize;
    let answers = |number: usize| intervals.get(number).map_or(0, |interval| interval.answers);
    let throughput = (0..whole_intervals).map(|it| (middle(it), per_second(answers(it), length)));

    let latencies = intervals.iter().map(|interval| Percentiles::of(&interval.latency()));
    let latencies: Vec<_> = latencies.enumerate().filter(|(_, it)| it.max > 0.0).collect();
    let latency = |name, color, pick: fn(&Percentiles) -> f64| {
        let points = latencies.iter().map(|(number, it)| (middle(*number), pick(it)));
        Line { name, color, points: points.collect() }
    };
    let growths = report.cache.iter().flat_map(|cache| &cache.growths);
    let marks: Vec<_> = growths.map(|it| (it.seconds, slots(it.slots))).collect();
    let panel = |title, height, scale, lines| Panel {
        title,
        height,
        x: 0.0..report.seconds.max(1e-3),
        x_ticks: 12,
        x_label: |&seconds| format!("{} s", (seconds * 1e4).round() / 1e4),
        scale,
        lines,
        dots: false,
        marks: marks.clone(),
    };
    let throughput = vec![Line { name: "answers/s", color: AZURE, points: throughput.collect() }];
    let latency = vec![
        latency("max", AMBER, |it| it.max),
        latency("p99", TEAL, |it| it.p99),
        latency("p50", AZURE, |it| it.p50),
    ];
    plot::svg(&[
        panel("Throughput", 210, Scale::Count, throughput),
        panel("Latency", 290, Scale::Latency, latency),
    ])
}

/// Latency by offered rate, against the target.
pub fn sweep(sweep: &Sweep) -> io::Result<String> {
    let steps = sweep.steps_by_rate();
    let end = steps.last().map_or(1.0, |step| step.offered_rate as f64 * 1.02);
    let curve = |name, color, pick: fn(&Percentiles) -> f64| {
        let points = steps.iter().map(|step| (step.offered_rate as f64, pick(&step.latency_us)));
        Line { name, color, points: points.collect() }
    };
    let target = vec![(0.0, sweep.p99_target_us), (end, sweep.p99_target_us)];
    plot::svg(&[Panel {
        title: "Latency by offered rate",
        height: 320,
        x: 0.0..end,
        x_ticks: 10,
        x_label: |&rate| format!("{}/s", compact(rate)),
        scale: Scale::Latency,
        lines: vec![
            Line { name: "p99 target", color: GREY, points: target },
            curve("p99", TEAL, |it| it.p99),
            curve("p50", AZURE, |it| it.p50),
        ],
        dots: true,
        marks: Vec::new(),
    }])
}
