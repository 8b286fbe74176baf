//! The clients that people run from a shell.

use std::process::{Command, Stdio};

use super::program::{Program, run};
use super::{Server, with_and_without_password};
use crate::service::harness::{Ask, eventually, request};

fn valkey(program: &str, server: &Server) -> Command {
    let mut command = Command::new(program);
    command.args(["-p", &server.port()]);
    command
}

fn log_in<'a>(command: &'a mut Command, server: &Server) -> &'a mut Command {
    command.env_remove("REDISCLI_AUTH").env_remove("VALKEYCLI_AUTH");
    command.envs(server.password.map(|password| ("VALKEYCLI_AUTH", password)))
}

#[test]
#[ignore = "needs Go and valkey-cli"]
fn valkey_cli_answers_on_the_standard_library() {
    for password in [None, Some(super::PASSWORD)] {
        let server = Server::start_with(password, |command| {
            command.args(["-p", "std"]).env("PATH", std::env::var_os("PATH").unwrap())
        });
        for (ty, printed) in [("*bytes.Buffer", "1\n"), ("bytes.Buffer", "0\n")] {
            let mut cli = valkey("valkey-cli", &server);
            log_in(&mut cli, &server).args(["IMPLEMENTS", ty, "io.Writer"]);
            assert_eq!(run(&mut cli, ""), printed);
        }
    }
}

#[test]
#[ignore = "needs valkey-cli and script"]
fn valkey_cli_is_interactive_on_a_terminal() {
    with_and_without_password(|server| {
        let mut terminal = Command::new("script");
        terminal.args(["-qec", &format!("stty cols 200; valkey-cli -p {}", server.port())]);
        terminal.arg("/dev/null").envs([("TERM", "xterm"), ("VALKEYCLI_HISTFILE", "/dev/null")]);
        let mut cli = Program::start(log_in(&mut terminal, server), Stdio::piped());
        let prompt = format!("127.0.0.1:{}> ", server.port());
        // It discards what is typed before its prompt.
        let prompted = |cli: &Program, after: &str| {
            cli.output().split_once(after).is_some_and(|(_, rest)| rest.contains(&prompt))
        };
        cli.wait_for(&prompt);
        for (typed, shown) in [
            ("implements *File 'interface{ Close() error }'", "(integer) 1\r\n"),
            ("ITAB *File ReadCloser", "1) \"Close\"\r\n2) \"Read\"\r\n"),
            ("IMPLEMENTS Fiel Reader", "(error) NOTYPE no type named Fiel"),
            ("HELLO 3", "\"proto\" => (integer) 3\r\n"),
            ("CHECK Pipe Closer", "\"implements\" => (true)\r\n"),
        ] {
            cli.send(&format!("{typed}\r"));
            eventually(|| prompted(&cli, shown));
        }
        for (typed, hint) in
            [("mimplements ", "type interface [interface ...]"), ("near I0 ", "[ONLY pattern")]
        {
            cli.send(typed);
            cli.wait_for(hint);
            // Control-U clears the line.
            cli.send("\x15");
        }
        cli.send("quit\r");
        cli.finish();
    });
}

#[test]
#[ignore = "needs valkey-cli"]
fn valkey_cli_pipes_arrays_and_inline_commands() {
    with_and_without_password(|server| {
        let input = [request(&["IMPLEMENTS", "T1", "I8"]), b"IMPLEMENTS T1 I2\n".into()].concat();
        let mut cli = valkey("valkey-cli", server);
        let printed = run(log_in(&mut cli, server).arg("--pipe"), input.repeat(50_000));
        assert!(printed.ends_with("errors: 0, replies: 100000\n"), "{printed}");
    });
}

#[test]
#[ignore = "needs valkey-benchmark"]
fn valkey_benchmark_runs() {
    with_and_without_password(|server| {
        let mut benchmark = valkey("valkey-benchmark", server);
        benchmark.args(server.password.iter().flat_map(|password| ["-a", password]));
        let printed = run(benchmark.args(["IMPLEMENTS", "*File", "Reader"]), "");
        assert!(printed.contains("100000 requests completed"), "{printed}");
        let mut client = server.client();
        assert!(client.figure("cache_hits") + client.figure("cache_misses") >= 100_000);
    });
}

#[test]
#[ignore = "needs nc"]
fn inline_commands_are_typed_into_nc() {
    with_and_without_password(|server| {
        let mut nc = Command::new("nc");
        let mut nc = Program::start(nc.args(["-N", "127.0.0.1", &server.port()]), Stdio::piped());
        let login = server.password.map(|password| format!("auth '{password}'\n"));
        let mut screen = String::new();
        for (typed, shown) in login.iter().map(|line| (&**line, "+OK\r\n")).chain([
            ("implements *File Reader\n", ":1\r\n"),
            ("\nIMPLEMENTS  File 'interface{ Close() error }'\r\n", ":0\r\n"),
            ("get key\n", "-ERR unknown command 'get'\r\n"),
            ("quit\n", "+OK\r\n"),
        ]) {
            nc.send(typed);
            screen += shown;
            nc.wait_for(&screen);
        }
        assert_eq!(nc.finish(), screen);
    });
}
