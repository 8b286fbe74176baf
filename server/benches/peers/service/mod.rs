//! The service beside Valkey and gopls. It needs Linux, two cores, `taskset`, and both peers.

mod gopls;
mod language_server;
mod mcp;
mod repository;
mod running;
mod saves;
mod valkey;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

pub use gopls::implementers;
use itab::resp::{encode_request, parse_token};
pub use mcp::agent;
pub use repository::repository;
use running::Running;
pub use saves::saves;
pub use valkey::throughput;

use crate::Result;

/// A server on loopback.
struct Server {
    process: Running,
    port: u16,
}

impl Server {
    /// Runs `itab serve` on the module in `folder`. `command` ends with the program's path.
    fn itab(command: Command, folder: &Path) -> Result<Server> {
        Server::itab_with(command, folder, &["-p", "./..."])
    }

    fn itab_with(mut command: Command, folder: &Path, scope: &[&str]) -> Result<Server> {
        command.args(["serve", "--listen", "127.0.0.1:0", "--log-level", "warn"]).args(scope);
        command.current_dir(folder).env_remove("ITAB_PASSWORD").stdout(Stdio::piped());
        let mut process = Running(command.spawn()?);
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().ok_or("no output")?).read_line(&mut line)?;
        let (_, port) = line.trim().rsplit_once(':').ok_or("itab serve did not start")?;
        Ok(Server { process, port: port.parse()? })
    }

    fn proc_file(&self, name: &str) -> Result<String> {
        Ok(std::fs::read_to_string(format!("/proc/{}/{name}", self.process.0.id()))?)
    }

    /// In user and system mode, of all threads, in steps of 10 ms.
    fn cpu_ms(&self) -> Result<f64> {
        let status = self.proc_file("stat")?;
        let times = status.rsplit_once(") ").ok_or("no status")?.1.split(' ').skip(11).take(2);
        times.map(|ticks| Ok(ticks.parse::<f64>()? * 10.0)).sum()
    }

    fn peak_mb(&self) -> Result<f64> {
        let status = self.proc_file("status")?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak")?;
        Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024e-6)
    }

    fn connect(&self) -> Result<TcpStream> {
        let stream = TcpStream::connect(("127.0.0.1", self.port))?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}

/// Sends a pipeline and returns its replies, of which none may be an error.
fn exchange(stream: &mut TcpStream, requests: &[Vec<String>]) -> Result<Vec<u8>> {
    let (mut bytes, mut chunk) = (Vec::new(), [0; 64 << 10]);
    requests.iter().for_each(|request| encode_request(&mut bytes, request));
    stream.write_all(&bytes)?;
    bytes.clear();
    let (mut parsed, mut awaited) = (0, requests.len());
    while awaited > 0 {
        match parse_token(&bytes[parsed..])? {
            Some((itab::resp::Token::Error(text), _)) => Err(String::from_utf8_lossy(text))?,
            Some((token, length)) => {
                (parsed, awaited) = (parsed + length, awaited - 1 + token.children());
            }
            None => match stream.read(&mut chunk)? {
                0 => Err("the server closed the connection")?,
                count => bytes.extend_from_slice(&chunk[..count]),
            },
        }
    }
    Ok(bytes)
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
