//! Go judges the stubs: they compile, implement the interface, pass `go vet`, and are as gofmt
//! would leave them.

use std::fs;
use std::process::Command;

use itab_core::query::{AllTypes, Field, Fix, Query, Stubs};
use itab_core::source::Config;
use itab_core::types::Kind;
use itab_core::workspace::{Snapshot, Workspace};

use crate::service::harness::Module;

fn load(module: &Module) -> Snapshot {
    let patterns = vec!["./...".into(), "std".into()];
    Workspace::new(Config { dir: module.path(""), patterns, ..Config::default() }).load().unwrap()
}

#[track_caller]
fn is_silent(module: &Module, program: &str, arguments: &[&str]) {
    let output =
        Command::new(program).args(arguments).current_dir(module.path("")).output().unwrap();
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success() && said.is_empty(), "{}", String::from_utf8_lossy(&said));
}

fn passes_go(module: &Module) {
    fs::remove_file(module.path("files.go")).unwrap();
    is_silent(module, "gofmt", &["-d", "."]);
    is_silent(module, "go", &["vet", "./..."]);
}

#[test]
#[ignore = "needs Go"]
fn stubs_for_the_standard_librarys_interfaces_pass_go_vet() {
    let module = Module::new();
    module.write("go.mod", "module example.com/m\n\ngo 1.26\n");
    let mut query = Query::from(AllTypes::default());
    for parameter in query.parameters() {
        match parameter.field {
            Field::Flag(set) if parameter.name == "generic" => *set = true,
            Field::Patterns(only) if parameter.name == "only" => only.push("std".into()),
            _ => {}
        }
    }
    let mut interfaces = Vec::new();
    for ty in load(&module).answer(&query).unwrap().items {
        let (name, params) = ty.ty.split_once('[').unwrap_or((&ty.ty, ""));
        let Some((path, name)) = name.rsplit_once('.') else { continue };
        if ty.kind == Some(Kind::Interface)
            && !ty.constraint
            && name.starts_with(char::is_uppercase)
            && !ty.ty.contains('@')
            && !path.split('/').any(|element| matches!(element, "internal" | "vendor"))
        {
            let args = Vec::from_iter(params.split_terminator(',').map(|_| "int"));
            let args =
                if args.is_empty() { String::new() } else { format!("[{}]", args.join(", ")) };
            let file = format!("all/t{}.go", interfaces.len());
            module.write(&file, &format!("package all\n\ntype T{} struct{{}}\n", interfaces.len()));
            interfaces.push((path.to_owned(), format!("{name}{args}")));
        }
    }

    let (snapshot, mut implemented) = (load(&module), 0);
    for (index, (path, name)) in interfaces.iter().enumerate() {
        let (ty, interface) = (format!("example.com/m/all.T{index}"), format!("{path}.{name}"));
        let stubs = snapshot.ask(Stubs { ty, interface }).unwrap();
        if !stubs.problems.is_empty() {
            let is_sealed = stubs.problems.iter().any(|it| {
                !it.method.as_deref().unwrap().starts_with(char::is_uppercase)
                    && matches!(it.fix, Some(Fix::EmbedExported { .. }))
            });
            assert!(is_sealed, "{stubs:#?}");
            continue;
        }
        if let Some(edit) = stubs.edit.transpose().unwrap() {
            fs::write(edit.path, edit.after).unwrap();
        }
        let proof = format!("package all\n\nimport p {path:?}\n\nvar _ p.{name} = T{index}{{}}\n");
        module.write(&format!("all/proof{index}.go"), &proof);
        implemented += 1;
    }
    println!("{implemented} of {} interfaces are implemented", interfaces.len());
    assert!(implemented > 150);
    passes_go(&module);
}

const API: &str = r#"package api

import (
	html "html/template"
	"io"
	. "net/url"
	"text/template"
	"unsafe"

	"example.com/m/api/internal/wire"
)

const Size = 4

type (
	Frame       = wire.Frame
	List[T any] = wire.List[T]
	private     = map[string]int
	Literal     = interface{ Named(count int) }
	hidden      struct{}
	Shown       = hidden
)

type Source[K comparable, V any] interface {
	Next(E K, url *URL) (V, bool)
}

type Hard interface {
	Literal
	Source[string, io.Reader]
	Both(a *html.Template, b *template.Template, panic, t int)
	Aliases(wire.Frame, wire.List[any], private, hidden, [Size]byte, unsafe.Pointer)
	Channels(chan (<-chan int), chan<- chan int, func() func(...rune)) (_ error)
	Fields(a struct{ X int }, b struct {
		io.Reader `json:"r"`
		Longer    map[string]string "a:\"`\""
		Y         struct {
			P, Q int
		}
		Z int `json:"z"`
	}) (struct{}, struct{ Wide map[string]map[string]io.ReadCloser })
	Literals(interface{ Len() int }, interface {
		Less(i, j int) bool
		io.Closer
	}) interface{ Overlong(first, second string) (int, error) }
}
"#;

/// What follows the package clause of files that gofmt leaves alone.
const HEADS: &[&str] = &[
    "",
    "import \"os\" // why\n\nvar _ os.File\n\n",
    "import ()\n\n",
    "import \"os\"\nimport \"sort\"\n\nvar _ os.File\nvar _ sort.Interface\n\n",
    "import (\n\t\"bufio\"      // one\n\t_ \"image/png\" // two\n\tt \"time\" // three\n)\n\nvar _ bufio.Reader\nvar _ t.Time\n\n",
    "import (\n\t// Needed.\n\t_ \"unsafe\"\n)\n\n",
    "import (\n\t. \"example.com/m/api\"\n)\n\nvar _ Frame\n\n",
    "import (\n\t. \"io\"\n\turl \"os\"\n)\n\nvar _ Reader = url.Stdin\n\n",
    "var api, io, template, any, unsafe int\n\ntype rune int\n\n",
];

const TYPES: &[(&str, &str)] = &[
    ("type T struct{}\n", "T"),
    ("type (\n\tT    int\n\tLong int\n)\n\nfunc (a *T) M()   {}\nfunc (Long) Mmm() {}\n", "*T"),
    (
        "type T[io, _, E interface{}] struct{}\n\nfunc (url T[_, _, _]) M() {} // last\n",
        "T[int, int, int]",
    ),
];

#[test]
#[ignore = "needs Go"]
fn stubs_for_awkward_interfaces_and_files_pass_go_vet() {
    let module = Module::new();
    module.write("go.mod", "module example.com/m\n\ngo 1.26\n");
    module.write("api/api.go", API);
    module.write(
        "api/internal/wire/wire.go",
        "package wire\n\ntype Frame int\ntype List[T any] []T\n",
    );
    let mut questions = Vec::new();
    for (head, (declaration, value)) in
        HEADS.iter().flat_map(|head| TYPES.iter().map(move |it| (head, it)))
    {
        let name = format!("p{}", questions.len());
        module.write(&format!("{name}/t.go"), &format!("package {name}\n\n{head}{declaration}"));
        let proof = format!("import a \"example.com/m/api\"\n\nvar _ a.Hard = *new({value})\n");
        module.write(&format!("{name}/proof.go"), &format!("package {name}\n\n{proof}"));
        questions.push(Stubs { ty: format!("{name}.T"), interface: "api.Hard".into() });
    }
    let generic = "import \"example.com/m/api\"\n\ntype T[E comparable] int\n\n\
                   func _[E comparable]() api.Source[E, []E] { return T[E](0) }\n";
    module.write("generic/t.go", &format!("package generic\n\n{generic}"));
    questions.push(Stubs { ty: "generic.T".into(), interface: "api.Source[E, []E]".into() });
    assert!(Command::new("gofmt").arg("-w").arg(module.path("")).status().unwrap().success());

    let snapshot = load(&module);
    for question in questions {
        let stubs = snapshot.ask(question).unwrap();
        assert_eq!(stubs.problems, []);
        let edit = stubs.edit.unwrap().unwrap();
        fs::write(edit.path, edit.after).unwrap();
    }
    passes_go(&module);
}

#[test]
fn a_file_that_has_changed_since_the_load_gets_no_stubs() {
    let module = Module::new();
    let snapshot = Workspace::new(module.config()).load().unwrap();
    let ask = || snapshot.ask(Stubs { ty: "Pipe".into(), interface: "Reader".into() });
    assert!(ask().unwrap().methods[0].source.contains("func (Pipe) Read(p []byte) (int, error) {"));
    module.write("files.go", "package m\ntype Pipe int\n");
    assert!(ask().unwrap_err().to_string().contains("has changed since it was read"));
}

#[test]
fn a_module_from_before_generics_gets_no_any() {
    let module = Module::new();
    module.write("go.mod", "module example.com/m\n\ngo 1.16\n");
    let snapshot = Workspace::new(module.config()).load().unwrap();
    let stubs = snapshot.ask(Stubs { ty: "Pipe".into(), interface: "interface{ M(any) }".into() });
    assert!(stubs.unwrap().methods[0].source.starts_with("func (Pipe) M(interface{}) {"));
}
