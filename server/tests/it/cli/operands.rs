//! Operands that depend on where the asker is, from source and through a service.

use super::{Module, finish, without_go};
use crate::service::harness::{Ask, Endpoint, FILES, eventually};

#[test]
fn places_and_short_names_are_the_askers() {
    let module = Module::new();
    module.write(
        "sub/sub.go",
        "package sub\nimport \"example.com/m\"\ntype Pipe struct{ m.Reader }\n",
    );
    let served = module.serve(|_| {});
    let address = served.address().to_string();
    let promoted = "example.com/m/sub.Pipe\t../files.go:2:24\t\t\t\
                    embeds the interface, promoted from example.com/m.Reader, via Reader.Read\n";
    let batch = "Pipe\tReader\tyes\nsub.go:3\t../.Reader\tyes\n../files.go:8\tReader\tno\n";
    let questions: [(&str, &[u8], &str); 5] = [
        ("implementers ../files.go:2:24 --only .", b"", promoted),
        (
            "implementers Reader --no-interfaces --no-embedders",
            b"",
            "*example.com/m.File\t../files.go:5:6\n",
        ),
        (
            "check sub.go:3:6 ../files.go:2:6",
            b"",
            "yes: example.com/m/sub.Pipe implements example.com/m.Reader\n",
        ),
        (
            "check ./.Pipe example.com/m.Reader",
            b"",
            "yes: example.com/m/sub.Pipe implements example.com/m.Reader\n",
        ),
        ("check -", b"Pipe\tReader\nsub.go:3\t../.Reader\n../files.go:8\tReader\n", batch),
    ];
    for (line, input, expected) in questions {
        for place in [&[][..], &["--server", &address]] {
            let mut command = without_go(&served.module.path("sub"));
            let run = finish(command.args(line.split(' ')).args(place), input);
            assert_eq!(run.out, expected, "{line} {place:?}: {}", run.err);
        }
    }
}

#[test]
fn a_position_follows_a_save_that_keeps_the_table() {
    let served = Module::new().serve(|options| options.no_watch = false);
    let mut client = served.client();
    assert_eq!(client.ask("IMPLEMENTS files.go:8 Closer"), 1);
    assert_eq!(client.ask("ITAB files.go:8 Closer")[0], "Close");
    served.module.write("files.go", &format!("\n\n\n{FILES}"));
    eventually(|| client.ask("DESCRIBE files.go:8")["type"] == "example.com/m.File");
    assert_eq!(client.ask("IMPLEMENTS files.go:8 Closer"), 0);
}
