//! On `std`, every row of gopls's `implementation` is among ours.

#[path = "../../../benches/peers/service/language_server.rs"]
mod language_server;
#[path = "../../../benches/peers/service/running.rs"]
mod running;

use std::collections::BTreeSet;

use itab_core::query::{AllTypes, Descriptor, Implementers, Interfaces, Methods, Place};
use itab_core::source::Config;
use itab_core::workspace::{Snapshot, Workspace};
use language_server::{LanguageServer, import_all_of_std};
use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Every sample has these, which have many rows.
const CENTRAL: [&str; 4] = ["io.Reader", "fmt.Stringer", "net.Conn", "os.File"];
const SAMPLED_OF_EACH_KIND: usize = 20;

fn theirs(gopls: &mut LanguageServer, at: &Place) -> Result<Vec<Place>> {
    let question = json!({
        "textDocument": {"uri": format!("file://{}", at.path.display())},
        "position": {"line": at.line - 1, "character": at.column - 1},
    });
    let (_, rows) = gopls.call("textDocument/implementation", question)?;
    let place = |row: &Value| {
        let number = |name| row["range"]["start"][name].as_u64().unwrap() as u32 + 1;
        let path = row["uri"].as_str().unwrap().strip_prefix("file://").unwrap().into();
        Place { path, line: number("line"), column: number("character") }
    };
    // It places `error` in a package that only documents it.
    let places = rows.as_array().into_iter().flatten().map(place);
    Ok(places.filter(|it| !it.path.ends_with("builtin/builtin.go")).collect())
}

/// gopls answers in both directions at once, and for a type and its pointer together.
fn ours(snapshot: &Snapshot, at: &Place, is_interface: bool) -> Result<BTreeSet<Place>> {
    let ty = format!("{}{at}", if is_interface { "" } else { "*" });
    let mut rows = snapshot.ask(Interfaces { ty })?.items;
    if is_interface {
        rows.extend(snapshot.ask(Implementers { interface: at.to_string() })?.items);
    }
    Ok(rows.into_iter().filter_map(|row| row.position).collect())
}

/// Some exported types with methods, as many of them interfaces as not.
fn sample(snapshot: &Snapshot) -> Result<Vec<Descriptor>> {
    let mut types = snapshot.ask(AllTypes::default())?.items;
    types.retain(|it| {
        let is_public = |(path, name): (&str, &str)| {
            is_exported(name) && !path.contains("internal") && !path.contains("vendor/")
        };
        !it.ty.contains(['@', '{']) && it.ty.rsplit_once('.').is_some_and(is_public)
    });
    fastrand::Rng::with_seed(17).shuffle(&mut types);
    let of_kind = |wanted| {
        let all = types.iter().filter(move |it| is_interface(it) == wanted);
        all.filter(|it| !own_methods(snapshot, it).is_empty()).take(SAMPLED_OF_EACH_KIND)
    };
    let central = types.iter().filter(|it| CENTRAL.contains(&&*it.ty));
    Ok(central.chain(of_kind(true)).chain(of_kind(false)).cloned().collect())
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn is_interface(ty: &Descriptor) -> bool {
    json!(ty.kind) == "interface"
}

fn own_methods(snapshot: &Snapshot, ty: &Descriptor) -> Vec<String> {
    let methods = snapshot.ask(Methods { ty: ty.ty.clone() }).unwrap().items.into_iter();
    let own = methods.filter(|it| it.promoted_from.is_none() && is_exported(&it.method));
    own.map(|it| it.method).take(3).collect()
}

#[test]
#[ignore = "needs Go and gopls"]
fn every_implementation_that_gopls_finds_is_among_ours() -> Result {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    import_all_of_std(&root)?;
    let mut workspace = Workspace::new(Config { dir: root.clone(), ..Config::default() });
    let snapshot = workspace.load()?;

    // Asked at a declaration, gopls would load that package's tests too. So both are asked at uses.
    let mut uses = Vec::new();
    for (number, ty) in sample(&snapshot)?.iter().enumerate() {
        let (package, name) = ty.ty.rsplit_once('.').unwrap();
        let receiver = if is_interface(ty) { format!("p.{name}") } else { format!("(*p.{name})") };
        let methods =
            own_methods(&snapshot, ty).into_iter().map(|it| format!("var _ = {receiver}.{it}"));
        let lines = Vec::from_iter([format!("var _ p.{name}")].into_iter().chain(methods));
        let path = root.join(format!("use{number}.go"));
        std::fs::write(
            &path,
            format!("package bench\nimport p {package:?}\n{}\n", lines.join("\n")),
        )?;
        for (text, line) in lines.iter().zip(3..) {
            let at = Place { path: path.clone(), line, column: text.len() as u32 };
            uses.push((at, is_interface(ty), format!("{package}: {text}")));
        }
    }
    let (mut gopls, snapshot) = (LanguageServer::start(&root, None)?, workspace.load()?);
    let (mut compared, mut missing) = ([0; 2], Vec::new());
    for (at, is_interface, text) in uses {
        let (theirs, ours) = (theirs(&mut gopls, &at)?, ours(&snapshot, &at, is_interface)?);
        compared[usize::from(at.line > 3)] += theirs.len();
        let lacking = theirs.iter().filter(|it| !ours.contains(it));
        missing.extend(lacking.map(|it| format!("{text}: {it}")));
    }
    println!("compared the rows of types and of methods: {compared:?}");
    assert!(compared.iter().all(|&rows| rows > 300), "gopls found next to nothing");
    assert!(missing.is_empty(), "{missing:#?}");
    Ok(())
}
