//! A module on disk, a service on it, and clients that see every byte.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use itab::client::{Client, ClientError};
use itab::resp::{encode_request, reply_length};
use itab::service::{Options, Service};
use itab_core::source::Config;
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

/// Long enough for a busy machine. No test that passes waits for it.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub const GO_MOD: &str = "module example.com/m\n\ngo 1.22\n";

pub const FILES: &str = "package m
type Reader interface{ Read(p []byte) (int, error) }
type Closer interface{ Close() error }
type ReadCloser interface{ Reader; Closer }
type File struct{}
func (*File) Read(p []byte) (int, error) { return 0, nil }
func (*File) Close() error { return nil }
type Pipe struct{}
func (Pipe) Close() error { return nil }
type Box[T any] struct{}
func (Box[T]) Get() T { panic(0) }
";

pub struct Module(TempDir);

impl Module {
    /// The module `example.com/m`, holding [`FILES`].
    pub fn new() -> Module {
        let module = Module(TempDir::new().unwrap());
        module.write("go.mod", GO_MOD);
        module.write("files.go", FILES);
        module
    }

    /// Adds `T0`... and `I0`..., of which `Ta` implements `Ib` when `a % 7 == b % 7`.
    pub fn with_grid(self, side: usize) -> Module {
        let declare = |n: usize| {
            let method = format!("M{}()", n % 7);
            format!("type T{n} int\nfunc (T{n}) {method} {{}}\ntype I{n} interface{{ {method} }}\n")
        };
        self.write("grid.go", &format!("package m\n{}", String::from_iter((0..side).map(declare))));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("m").join(name)
    }

    /// Saves as editors do, by renaming a finished file into place.
    pub fn write(&self, name: &str, text: &str) {
        let (path, draft) = (self.path(name), self.path(&format!("{name}~")));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&draft, text).unwrap();
        fs::rename(draft, path).unwrap();
    }

    pub fn config(&self) -> Config {
        let target = [("GOOS", "linux"), ("GOARCH", "amd64"), ("CGO_ENABLED", "0")];
        let unset = ["PATH", "GOROOT", "GOFLAGS"].map(|name| (name, ""));
        let env = target.into_iter().chain(unset).map(|(name, value)| (name.into(), value.into()));
        Config { dir: self.path(""), env: env.collect(), ..Config::default() }
    }

    pub fn serve(self, adjust: impl FnOnce(&mut Options)) -> Served {
        let mut options = options();
        adjust(&mut options);
        Served { service: Service::start(options, self.config()).unwrap(), module: self }
    }
}

pub fn options() -> Options {
    let (listen, threads) = ("127.0.0.1:0".parse().unwrap(), 2.try_into().ok());
    Options { listen, threads, password: None, no_watch: true, ..Options::default() }
}

pub struct Served {
    pub service: Service,
    pub module: Module,
}

/// A service, in this process or in another.
pub trait Endpoint {
    fn address(&self) -> SocketAddr;

    fn client(&self) -> Client {
        let mut client = Client::connect_with_password(self.address(), None).unwrap();
        client.set_timeout(Some(PATIENCE)).unwrap();
        client
    }

    fn wire(&self) -> Wire {
        let stream = TcpStream::connect(self.address()).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        Wire(stream)
    }
}

impl Endpoint for Served {
    fn address(&self) -> SocketAddr {
        self.service.address()
    }
}

pub trait Ask {
    /// Sends the words of `line`, and gives an error as the string `-CODE message`.
    fn ask(&mut self, line: &str) -> Value;

    fn info(&mut self, field: &str) -> String {
        let text = self.ask("INFO");
        let mut lines = text.as_str().unwrap().lines();
        lines.find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap().to_owned()
    }

    fn figure(&mut self, field: &str) -> usize {
        self.info(field).parse().unwrap()
    }

    /// Whether `line` gets an error that starts so.
    fn fails_with(&mut self, line: &str, start: &str) -> bool {
        self.ask(line).as_str().is_some_and(|text| text.starts_with(&format!("-{start}")))
    }
}

impl Ask for Client {
    fn ask(&mut self, line: &str) -> Value {
        match self.call(&Vec::from_iter(line.split(' '))) {
            Err(ClientError::Reply { code, message }) => format!("-{code} {message}").into(),
            reply => reply.unwrap(),
        }
    }
}

pub struct Wire(pub TcpStream);

impl Wire {
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Wire {
        self.0.write_all(bytes.as_ref()).unwrap();
        self
    }

    /// The next reply, and not a byte more.
    pub fn reply(&mut self) -> String {
        let mut reply = Vec::new();
        while reply_length(&reply).unwrap().is_none() {
            reply.extend(self.take(1).bytes());
        }
        String::from_utf8(reply).unwrap()
    }

    pub fn take(&mut self, count: usize) -> String {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// Everything until the service closes the connection.
    pub fn rest(&mut self) -> String {
        let mut bytes = Vec::new();
        if let Err(error) = self.0.read_to_end(&mut bytes) {
            assert_eq!(error.kind(), ErrorKind::ConnectionReset);
        }
        String::from_utf8(bytes).unwrap()
    }
}

pub fn request(arguments: &[&str]) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_request(&mut bytes, arguments);
    bytes
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came to hold");
        thread::sleep(Duration::from_millis(10));
    }
}

/// `itab serve`, which is killed when this is dropped.
pub struct Process {
    pub child: Child,
    address: SocketAddr,
    log: NamedTempFile,
}

impl Process {
    /// The command, with no Go to be found and no password.
    pub fn command(folder: &Path) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_itab"));
        command.args(["serve", "--listen", "127.0.0.1:0", "--threads", "2"]).current_dir(folder);
        command.env("PATH", "").env_remove("GOROOT").env_remove("ITAB_PASSWORD");
        command
    }

    pub fn start(command: &mut Command) -> Process {
        let log = NamedTempFile::new().unwrap();
        let mut child =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let mut process = Process { child, address: ([127, 0, 0, 1], 0).into(), log };
        let address = line.strip_prefix("listening on ");
        process.address =
            address.unwrap_or_else(|| panic!("{}", process.log())).trim().parse().unwrap();
        process
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        eventually(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Endpoint for Process {
    fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
