//! The CPU time that a running service spends on a save, beside what it spent on starting, and
//! what it spends on polling when idle. The `go` commands of the start are not counted.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{Server, exchange};
use crate::Result;
use crate::corpus::variable;
use crate::row::Row;

const SAVES: usize = 20;
const IDLE: Duration = Duration::from_secs(15);
const PATIENCE: Duration = Duration::from_secs(30);

/// Each writes a project, and gives the file to edit.
type Project = (&'static str, fn(&Path) -> Result<PathBuf>);

pub fn saves() -> Result {
    let projects: [Project; 2] = [("vendored aws-sdk-go", write_app), ("cmd", write_cmd)];
    for (name, write) in projects {
        let folder = tempfile::tempdir()?;
        let root = folder.path().canonicalize()?.join("project");
        let path = write(&root)?;
        let original = fs::read_to_string(&path)?;
        let save = |lines: usize, field: usize| {
            let body = "\tprintln()\n".repeat(lines);
            let added =
                format!("func saved() {{\n{body}}}\n\ntype Saved struct{{ F{field} int }}\n");
            fs::write(&path, original.clone() + &added)
        };
        save(0, 0)?;
        // Files that are younger than this are read twice.
        sleep(Duration::from_millis(100));

        let server = Server::itab_with(Command::new(env!("CARGO_BIN_EXE_itab")), &root, &[])?;
        let (theirs, mut stream) = (server.cpu_ms()?, server.connect()?);
        sleep(Duration::from_secs(2));
        for (kind, target, is_declaration) in [("body", 20.0, 0), ("declaration", 5.0, 1)] {
            let before = server.cpu_ms()?;
            for round in 1..=SAVES {
                show(&mut stream, || save(round, round * is_declaration))?;
            }
            let ours = (server.cpu_ms()? - before) / SAVES as f64;
            let work = &format!("saving a {kind} in {name}");
            println!("{}", Row { work, peer: "starting", theirs, ours, unit: "CPU ms", target });
        }
        let before = server.cpu_ms()?;
        sleep(IDLE);
        let ours = (server.cpu_ms()? - before) / IDLE.as_secs_f64();
        let (work, peer, unit) = (&format!("idling in {name}"), "1% of a core", "CPU ms/s");
        println!("{}", Row { work, peer, theirs: 10.0, ours, unit, target: 1.0 });
    }
    Ok(())
}

/// Saves, and waits until the place or the fields of `Saved` are new.
fn show(stream: &mut TcpStream, save: impl FnOnce() -> std::io::Result<()>) -> Result {
    let mut describe = || exchange(stream, &[vec!["DESCRIBE".into(), "Saved".into()]]);
    let (old, start) = (describe()?, Instant::now());
    save()?;
    while start.elapsed() < PATIENCE {
        sleep(Duration::from_millis(50));
        if describe()? != old {
            return Ok(());
        }
    }
    Err("a save did not show".into())
}

/// The SDK's hand-written helpers and their tests, as an application that vendors all of the SDK.
pub(super) fn write_app(root: &Path) -> Result<PathBuf> {
    const SDK: &str = "github.com/aws/aws-sdk-go";
    let sources = Path::new(&variable("CORPUS_GOPATH")).join("src");
    let (mut go_mod, mut vendored) =
        ("module example.com/app\n\ngo 1.22\n".to_owned(), String::new());
    let mut imports = "package app\n".to_owned();
    for module in [SDK, "github.com/jmespath/go-jmespath"] {
        go_mod += &format!("require {module} v1.0.0\n");
        vendored += &format!("# {module} v1.0.0\n## explicit\n");
        let keep = |name: &str| name.ends_with(".go") && !name.ends_with("_test.go");
        for dir in copy(&sources.join(module), &root.join("vendor").join(module), keep)? {
            let path = dir.strip_prefix(root.join("vendor"))?.display().to_string();
            vendored += &format!("{path}\n");
            if path.starts_with(&format!("{SDK}/service/")) && !path.contains("/internal") {
                imports += &format!("import _ {path:?}\n");
            }
        }
    }
    for own in ["s3/s3manager", "s3/s3crypto", "dynamodb/expression", "dynamodb/dynamodbattribute"]
    {
        let from = sources.join(SDK).join("service").join(own);
        copy(&from, &root.join(own), |name| name.ends_with(".go"))?;
    }
    fs::write(root.join("go.mod"), go_mod)?;
    fs::write(root.join("vendor/modules.txt"), vendored)?;
    fs::write(root.join("imports.go"), imports)?;
    Ok(root.join("s3/s3manager/upload.go"))
}

/// Go's own commands, of which most code is the user's. Many packages import the edited one.
fn write_cmd(root: &Path) -> Result<PathBuf> {
    let goroot = String::from_utf8(Command::new("go").args(["env", "GOROOT"]).output()?.stdout)?;
    let keep = |name: &str| name.ends_with(".go") || name == "go.mod" || name == "modules.txt";
    copy(&Path::new(goroot.trim()).join("src/cmd"), root, keep)?;
    Ok(root.join("internal/obj/link.go"))
}

/// Copies the files of a tree whose names it should `keep`, and gives the new folders with any.
fn copy(from: &Path, to: &Path, keep: fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let (mut folders, mut has_files) = (Vec::new(), false);
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if path.is_dir() && name != "testdata" {
            folders.extend(copy(&path, &to.join(name), keep)?);
        } else if name.to_str().is_some_and(keep) {
            fs::write(to.join(name), fs::read(path)?)?;
            has_files = true;
        }
    }
    folders.extend(has_files.then(|| to.to_owned()));
    Ok(folders)
}
