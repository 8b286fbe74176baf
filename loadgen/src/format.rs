//! Numbers as people read them.

use indicatif::HumanCount;

pub fn count(number: u64) -> String {
    HumanCount(number).to_string()
}

pub fn rate(per_second: f64) -> String {
    count(per_second.round() as u64)
}

/// `1 thread`, `2 threads`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Microseconds in the unit that suits them: `87.3 µs`, `1.25 ms`.
pub fn micros(micros: f64) -> String {
    scaled(micros, &[" µs", " ms", " s"])
}

/// `950`, `12.5k`, `2M`.
pub fn compact(number: f64) -> String {
    scaled(number, &["", "k", "M", "G"])
}

/// A power of two: `512`, `8K`, `2M`.
pub fn slots(number: u64) -> String {
    match number {
        ..0x400 => number.to_string(),
        0x400..0x10_0000 => format!("{}K", number >> 10),
        _ => format!("{}M", number >> 20),
    }
}

/// Three significant digits at most, in units that are each a thousand times the last.
fn scaled(value: f64, units: &[&str]) -> String {
    if value >= 999.5 && units.len() > 1 {
        return scaled(value / 1e3, &units[1..]);
    }
    let precision = match value {
        ..10.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    format!("{}{}", (value * precision).round() / precision, units[0])
}

/// Rounded down, so that only everything is 100%.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e4 + 1e-9).floor() / 100.0)
}
