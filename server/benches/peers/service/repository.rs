//! What the service spends up to its first listing, with every build beside one.

use std::path::Path;
use std::process::Command;

use super::{Server, exchange, median};
use crate::Result;
use crate::corpus::variable;
use crate::source::{Cost, REPOSITORIES, print_beside_one_build};

const RUNS: usize = 5;

pub fn repository() -> Result {
    let gopath = variable("CORPUS_GOPATH");
    for project in REPOSITORIES {
        let cost = |scope: &[&str]| -> Result<Cost> {
            let (mut times, mut peaks) = (Vec::new(), Vec::new());
            for _ in 0..RUNS {
                let mut itab = Command::new(env!("CARGO_BIN_EXE_itab"));
                itab.env("GO111MODULE", "off").env("GOPATH", &gopath);
                let folder = Path::new(&gopath).join("src").join(project);
                let server = Server::itab_with(itab, &folder, scope)?;
                let request = vec!["IMPLEMENTERS".into(), "io.Closer".into()];
                exchange(&mut server.connect()?, &[request])?;
                times.push(server.cpu_ms()?);
                peaks.push(server.peak_mb()?);
            }
            Ok(Cost { cpu_ms: median(times), peak_mb: median(peaks), output: 0 })
        };
        let (one, all) = (cost(&["-p", "./...", "-p", "std"])?, cost(&[])?);
        print_beside_one_build(&format!("serving every build of {project}"), &one, &all);
    }
    Ok(())
}
