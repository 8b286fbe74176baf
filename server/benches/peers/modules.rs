//! A repository of many small modules, beside one module that has the same packages.

use std::path::Path;

use crate::Result;
use crate::corpus::Corpus;
use crate::row::Row;
use crate::source::in_turn;

const MODULES: usize = 300;
const PACKAGES_PER_MODULE: usize = 3;
const TYPES_PER_PACKAGE: usize = 10;
const DEPENDENCIES: usize = 30;

/// How many times the cost of the one module the many may take.
const ALLOWED: f64 = 1.25;

pub fn many_modules() -> Result {
    let scratch = tempfile::tempdir()?;
    let [one, many, cache] = ["one", "many", "cache"].map(|name| scratch.path().join(name));
    write_dependencies(&cache)?;
    write_repository(&one, false)?;
    write_repository(&many, true)?;
    let corpus = Corpus::new(&[]).with("GOMODCACHE", cache.to_string_lossy());
    let commands = [one, many].map(|dir| {
        let mut command = corpus.itab(&["implementers", "x.io/r/port.Store"]);
        command.current_dir(dir);
        command
    });
    let [one, many] = in_turn(commands, "", 11)?;
    let work = &format!("implementers in {MODULES} modules");
    let (peer, target) = ("itab on one module", 1.0 / ALLOWED);
    let cpu = Row { work, peer, theirs: one.cpu_ms, ours: many.cpu_ms, unit: "CPU ms", target };
    println!("{cpu}\n{}", Row { theirs: one.peak_mb, ours: many.peak_mb, unit: "peak MB", ..cpu });
    Ok(())
}

fn write(path: &Path, text: &str) -> Result {
    std::fs::create_dir_all(path.parent().ok_or("a file has a folder")?)?;
    Ok(std::fs::write(path, text)?)
}

fn write_dependencies(cache: &Path) -> Result {
    (0..DEPENDENCIES).try_for_each(|index| {
        let go_mod = format!("module x.io/d{index}\ngo 1.21\n");
        write(&cache.join(format!("cache/download/x.io/d{index}/@v/v1.0.0.mod")), &go_mod)?;
        let source = "package d\nimport \"net/http\"\ntype Client struct{ http.Client }\n";
        write(&cache.join(format!("x.io/d{index}@v1.0.0/d.go")), source)
    })
}

/// Each plugin uses the root module and its own choice of dependencies.
fn write_repository(root: &Path, has_many_modules: bool) -> Result {
    let require = |index: usize| format!("require x.io/d{} v1.0.0\n", index % DEPENDENCIES);
    let all: String = (0..DEPENDENCIES).map(require).collect();
    write(&root.join("go.mod"), &format!("module x.io/r\ngo 1.21\n{all}"))?;
    write(
        &root.join("port/port.go"),
        "package port\ntype Key string\ntype Store interface{ Get(Key) }\n",
    )?;
    for module in 0..MODULES {
        let dir = root.join(format!("plugins/m{module}"));
        if has_many_modules {
            let some: String = (module..module + 10).map(require).collect();
            let own = "require x.io/r v0.0.0\nreplace x.io/r => ../..";
            write(
                &dir.join("go.mod"),
                &format!("module x.io/r/plugins/m{module}\ngo 1.21\n{own}\n{some}"),
            )?;
        }
        for package in 0..PACKAGES_PER_MODULE {
            let dependency = (module + package) % DEPENDENCIES;
            let mut source =
                format!("package p\nimport (\"x.io/r/port\"; d \"x.io/d{dependency}\")\n");
            for ty in 0..TYPES_PER_PACKAGE {
                let method = if ty == 0 { "Get" } else { "Put" };
                source += &format!(
                    "type T{ty} struct{{ c d.Client }}\nfunc (*T{ty}) {method}(port.Key) {{}}\n"
                );
            }
            write(&dir.join(format!("p{package}/p.go")), &source)?;
            write(
                &dir.join(format!("p{package}/p_test.go")),
                "package p\nimport \"testing\"\nfunc Test(*testing.T) {}\n",
            )?;
        }
    }
    Ok(())
}
