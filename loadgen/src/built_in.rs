//! The built-in service. It is a child process, so that it shares no allocator, memory figure or
//! open-file limit with the generator, and so that its death leaves someone to report it.

use std::io::{self, BufRead, BufReader};
use std::net::Ipv4Addr;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use itab::service::{self, LevelFilter};
use itab_core::source::Config;
use tempfile::TempDir;

use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::source::GeneratedSource;

const LONGEST_START: Duration = Duration::from_secs(120);

/// A service on loopback, on generated source in a temporary folder. Both go when this does.
pub struct BuiltInService {
    pub address: String,
    child: Child,
    folder: Option<TempDir>,
}

impl BuiltInService {
    pub fn start(
        source: &GeneratedSource,
        interrupt: &Interrupt,
    ) -> Result<BuiltInService, Failure> {
        let folder = TempDir::with_prefix("itab-loadgen-")
            .and_then(|folder| source.write(folder.path()).map(|()| folder))
            .map_err(Failure::local("write the generated source"))?;
        let mut child = spawn(folder.path()).map_err(Failure::local("start the service"))?;
        let announcement = child.stdout.take().map(BufReader::new);
        let mut built_in = BuiltInService { address: String::new(), child, folder: Some(folder) };
        built_in.address = interrupt.wait_for(LONGEST_START, move || {
            announcement
                .and_then(|it| {
                    Some(it.lines().next()?.ok()?.strip_prefix("listening on ")?.to_owned())
                })
                .ok_or(Failure::Start)
        })?;
        Ok(built_in)
    }

    /// Removes the source, which only a reload reads again, so that a killed run leaves nothing.
    pub fn remove_source(&mut self) {
        self.folder = None;
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(TempDir::path)
    }
}

impl Drop for BuiltInService {
    fn drop(&mut self) {
        // It holds nothing worth a graceful end, and it may be the thing that hangs.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn spawn(folder: &Path) -> io::Result<Child> {
    Command::new(std::env::current_exe()?)
        .arg("--serve")
        .arg(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        // Out of Ctrl-C's reach, so that it answers what is outstanding.
        .process_group(0)
        .spawn()
}

/// The child's side, which is `itab serve`. Its input ends when the generator does, even if that is killed.
pub fn serve_until_input_ends(folder: &Path) -> Result<(), Failure> {
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(0)
    });
    let options = service::Options {
        listen: (Ipv4Addr::LOCALHOST, 0).into(),
        no_watch: true,
        log_level: LevelFilter::OFF,
        ..Default::default()
    };
    // The user's Go settings are about their code, not about this module.
    let neutral = [("GO111MODULE", "on"), ("GOWORK", "off"), ("GOFLAGS", "-mod=readonly")];
    let config = Config {
        dir: folder.into(),
        patterns: vec!["./...".into()],
        env: neutral.map(|(name, value)| (name.into(), value.into())).into(),
        ..Default::default()
    };
    service::run(options, config).map_err(|error| Failure::local("serve")(io::Error::other(error)))
}
