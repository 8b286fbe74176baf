//! The official MCP client against `itab mcp`, and a person's terminal against the command line.

use std::process::Command;

use super::program::{run, script};
use crate::service::harness::Module;

#[test]
#[ignore = "needs Go and the Python MCP client"]
fn the_official_mcp_client_works() {
    // The first discovers the newest protocol, and the second shakes hands as earlier ones do.
    for mode in ["auto", "legacy"] {
        let (module, mut client) = (Module::new(), script("python3", "mcp_client.py", None));
        client.arg(env!("CARGO_BIN_EXE_itab")).arg(module.path("")).arg(mode);
        assert_eq!(run(&mut client, ""), "passed\n");
    }
}

#[test]
#[ignore = "needs script"]
fn only_a_terminal_gets_short_names_and_word_of_an_empty_listing() {
    let module = Module::new();
    let on_terminal = |line: &str| {
        let mut terminal = Command::new("script");
        terminal.args(["-qec", &format!("\"$ITAB\" {line}"), "/dev/null"]);
        terminal.envs([("ITAB", env!("CARGO_BIN_EXE_itab")), ("NO_COLOR", "1")]);
        run(terminal.current_dir(module.path("")), "")
    };
    let readers = "implementers example.com/m.Reader --only ./...";
    assert!(on_terminal(readers).contains("*m.File "));
    assert!(on_terminal(&format!("{readers} --json")).contains("*example.com/m.File"));
    assert!(on_terminal(&format!("{readers} | cat")).contains("*example.com/m.File\t"));
    assert!(on_terminal("implementers 'interface{ Fly() }'").contains("nothing found"));
    assert!(!on_terminal("implementers 'interface{ Fly() }' | cat").contains("nothing found"));
    // This loads one package, and so cannot know that another has no such name.
    assert!(on_terminal("describe example.com/m.File").contains("example.com/m.File"));
}
