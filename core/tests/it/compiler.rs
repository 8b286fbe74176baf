//! Has the Go compiler judge many declarations in one run.

use std::fs;
use std::process::Command;

use itab_core::source::Config;

/// The compiler's complaint about each of `declarations`, if it has one.
///
/// They form a new package in the module of `config`, which an overlay keeps off the disk. Each
/// of `imports` is a name and an import path. Any other error in the build is a panic.
pub fn complaints(
    config: &Config,
    imports: &[(String, String)],
    declarations: &[String],
) -> Vec<Option<String>> {
    let imports: String =
        imports.iter().map(|(name, path)| format!("import {name} {path:?};")).collect();
    let scratch = tempfile::tempdir().unwrap();
    let (source, overlay) = (scratch.path().join("judged.go"), scratch.path().join("overlay.json"));
    fs::write(&source, format!("package judged;{imports}\n{}\n", declarations.join("\n"))).unwrap();
    let place = config.dir.join("judged/judged.go").display().to_string();
    fs::write(&overlay, serde_json::json!({ "Replace": { place: source } }).to_string()).unwrap();

    let mut go = Command::new("go");
    go.args(["build", "-buildvcs=false", "-gcflags=./judged=-e", "-overlay"])
        .arg(overlay)
        .arg("./...");
    go.current_dir(&config.dir).envs(config.env.iter().cloned());
    let output = go.output().expect("`go` must be on PATH");
    let errors = String::from_utf8(output.stderr).unwrap();

    let mut found = vec![None; declarations.len()];
    for error in errors.lines().filter(|line| !line.starts_with(['#', '\t'])) {
        let parsed = error.split_once("judged.go:").and_then(|(_, rest)| {
            let (line, rest) = rest.split_once(':')?;
            Some((line.parse::<usize>().ok()?.checked_sub(2)?, rest.split_once(": ")?.1))
        });
        let (index, message) =
            parsed.unwrap_or_else(|| panic!("{}: {error}", config.dir.display()));
        found[index] = Some(message.to_owned());
    }
    assert_eq!(output.status.success(), found.iter().all(Option::is_none), "{errors}");
    found
}

/// A declaration that compiles if `ty` satisfies `constraint`. Each needs its own `number`.
pub fn satisfaction(number: usize, ty: &str, constraint: &str) -> String {
    format!("func f{number}[_ {constraint}]() {{}}; var _ = f{number}[{ty}]")
}
