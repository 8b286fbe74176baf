//! Other people's programs against `itab serve`: clients with their default settings, and the
//! configurations in `docs/operations.md`. `.ci/install` provides the programs.

mod agents;
mod libraries;
mod program;
mod replicas;
mod terminal;
mod unit;

use std::process::Command;

use crate::service::harness::{Endpoint, Module, Process};

/// With characters that a URL, a shell or an inline command would trip over.
const PASSWORD: &str = "pa ss:w/rd@é";

/// The side of the grid of types and interfaces that is served.
const GRID: usize = 50;

struct Server {
    process: Process,
    password: Option<&'static str>,
    _module: Module,
}

impl Server {
    fn start(password: Option<&'static str>) -> Server {
        Server::start_with(password, |command| command)
    }

    fn start_with(
        password: Option<&'static str>,
        adjust: fn(&mut Command) -> &mut Command,
    ) -> Server {
        let module = Module::new().with_grid(GRID);
        let mut command = Process::command(&module.path(""));
        command.envs(password.map(|password| ("ITAB_PASSWORD", password)));
        Server { process: Process::start(adjust(&mut command)), password, _module: module }
    }

    fn port(&self) -> String {
        self.process.address().port().to_string()
    }

    fn client(&self) -> itab::client::Client {
        let password = self.password.map(str::as_bytes);
        itab::client::Client::connect_with_password(self.process.address(), password).unwrap()
    }
}

/// Runs `check` without a password and then with one. No client may give cause for a warning.
fn with_and_without_password(check: impl Fn(&Server)) {
    for password in [None, Some(PASSWORD)] {
        let server = Server::start(password);
        check(&server);
        let log = server.process.log();
        assert!(!log.contains("closed a connection") && !log.contains(PASSWORD), "{log}");
    }
}

/// The one block of that language in `docs/operations.md`.
fn documented(language: &str) -> String {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/operations.md");
    let page = std::fs::read_to_string(page).unwrap();
    let blocks = Vec::from_iter(page.split(&format!("```{language}\n")).skip(1));
    let [block] = blocks[..] else { panic!("expected one {language} block") };
    block.split_once("```").unwrap().0.to_owned()
}
