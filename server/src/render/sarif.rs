//! Findings as SARIF 2.1.0, which code scanning services and editors read.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use itab_core::query::{Cause, Place};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// What a path cannot have as it is in a URI.
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// One run of a command that finds faults.
#[derive(Debug)]
pub struct Sarif {
    /// The name and the summary of each rule.
    pub rules: Vec<(String, &'static str)>,
    /// What was found.
    pub results: Vec<SarifResult>,
}

/// One fault.
#[derive(Debug)]
pub struct SarifResult {
    /// The name of its rule.
    pub rule: String,
    /// What is wrong.
    pub message: String,
    /// Where to show it.
    pub position: Option<Place>,
    /// The other places that the message speaks of.
    pub related: Vec<Place>,
}

/// Counts columns as SARIF does, in UTF-16 code units.
struct Columns<'a> {
    folder: &'a Path,
    /// The lines of each file, of which one that cannot be read has none.
    files: HashMap<&'a Path, Vec<String>>,
}

impl<'a> Columns<'a> {
    fn of(&mut self, Place { path, line, column }: &'a Place) -> usize {
        let lines = self.files.entry(path).or_insert_with(|| {
            let text = std::fs::read_to_string(self.folder.join(path)).unwrap_or_default();
            text.trim_start_matches('\u{feff}').lines().map(String::from).collect()
        });
        let line = line.checked_sub(1).and_then(|index| lines.get(index as usize));
        let before = line.and_then(|text| text.get(..column.checked_sub(1)? as usize));
        before.map_or(*column as usize, |text| text.encode_utf16().count() + 1)
    }
}

fn location(Place { path, line, .. }: &Place, column: usize) -> Value {
    let uri = percent_encode(path.as_os_str().as_encoded_bytes(), RESERVED);
    let artifact = match path.is_absolute() {
        true => json!({"uri": format!("file://{uri}")}),
        false => json!({"uri": uri.to_string(), "uriBaseId": "%SRCROOT%"}),
    };
    let region = json!({"startLine": line, "startColumn": column});
    json!({"physicalLocation": {"artifactLocation": artifact, "region": region}})
}

impl Sarif {
    /// Writes the log. With any `causes`, the run counts as failed, since findings may be missing.
    /// Paths start at `folder`.
    pub fn write(&self, out: &mut impl Write, causes: &[Cause], folder: &Path) -> io::Result<()> {
        let mut columns = Columns { folder, files: HashMap::new() };
        let mut location = |place| location(place, columns.of(place));
        let rules = self
            .rules
            .iter()
            .map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}));
        let results = self.results.iter().map(|it| {
            json!({
                "ruleId": it.rule,
                "level": "error",
                "message": {"text": it.message},
                "locations": Value::from_iter(it.position.iter().map(&mut location)),
                "relatedLocations": Value::from_iter(it.related.iter().map(&mut location)),
            })
        });
        let notifications =
            causes.iter().map(|it| json!({"level": "error", "message": {"text": it}}));
        let run = json!({
            "tool": {"driver": {
                "name": "itab",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules),
            }},
            "invocations": [{
                "executionSuccessful": causes.is_empty(),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "columnKind": "utf16CodeUnits",
            "results": Value::from_iter(results),
        });
        let log = json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]});
        serde_json::to_writer_pretty(&mut *out, &log)?;
        writeln!(out)
    }
}
