//! The commands that are not load: listings, `INFO` and `RELOAD`.
//!
//! Each runs on a thread that is left behind if the service hangs, so none can delay the report.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use itab::client::Client;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::catalog::Catalog;
use crate::driver::Ending;
use crate::failure::{Failure, quote};
use crate::interrupt::Interrupt;
use crate::source;

/// A connection for one such command at a time.
pub struct Control {
    client: Client,
    timeout: Duration,
}

impl Control {
    pub fn connect(
        address: &str,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Control, Failure> {
        let address = address.to_owned();
        interrupt.wait_for(timeout, move || {
            let client = Client::connect(address).map_err(Failure::of_call("HELLO", timeout));
            let mut control = Control { client: client?, timeout };
            control.client.set_timeout(Some(timeout)).map_err(Failure::Lost)?;
            Ok(control)
        })
    }

    fn call<T: DeserializeOwned>(
        &mut self,
        command: &'static str,
        arguments: &[&str],
    ) -> Result<T, Failure> {
        self.client.send(&[&[command], arguments].concat());
        self.client.receive_as().map_err(Failure::of_call(command, self.timeout))
    }

    pub fn catalog(
        mut self,
        with_methods: bool,
        interrupt: &Interrupt,
    ) -> Result<Catalog, Failure> {
        interrupt.wait_for(Duration::MAX, move || {
            let mut catalog =
                Catalog::from_listings(self.call("TYPES", &[])?, self.call("MATRIX", &[])?);
            for interface in &mut catalog.interfaces {
                if with_methods && !interface.implementers.is_empty() {
                    interface.set_listed_methods(self.call("METHODS", &[&interface.name])?);
                }
            }
            Ok(catalog)
        })
    }

    fn info(&mut self) -> Result<Info, Failure> {
        Info::parse(&self.call::<String>("INFO", &[])?)
    }
}

impl Info {
    fn parse(text: &str) -> Result<Info, Failure> {
        let required = |name| {
            field(text, name).ok_or_else(|| Failure::Protocol(format!("its INFO has no {name}")))
        };
        Ok(Info {
            at: Instant::now(),
            hits: required("cache_hits")?,
            misses: required("cache_misses")?,
            entries: required("cache_entries")?,
            slots: required("cache_slots")?,
            bytes: required("cache_bytes")?,
            generation: required("generation")?,
            resident_bytes: field(text, "used_memory_rss"),
        })
    }
}

fn field<T: FromStr>(info: &str, name: &str) -> Option<T> {
    info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.parse().ok())
}

/// What is being loaded.
#[derive(Serialize)]
pub struct ServiceSetup {
    pub version: String,
    pub threads: u64,
    pub source: Option<String>,
}

impl ServiceSetup {
    fn parse(info: &str) -> ServiceSetup {
        let shown = |name| field(info, name).map(|value: String| quote(value.as_bytes()));
        ServiceSetup {
            version: shown("itab_version").unwrap_or_default(),
            threads: field(info, "threads").unwrap_or_default(),
            source: shown("source"),
        }
    }
}

/// What `INFO` said.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    pub at: Instant,
    pub hits: u64,
    pub misses: u64,
    pub entries: u64,
    pub slots: u64,
    pub bytes: u64,
    pub generation: u64,
    pub resident_bytes: Option<u64>,
}

/// Asks for `INFO` before a stage, at intervals during it, and after it.
pub struct Sampler {
    samples: Vec<Info>,
    arriving: Receiver<Info>,
    running: Sender<()>,
}

impl Sampler {
    pub fn start(
        mut control: Control,
        interval: Duration,
        interrupt: &Interrupt,
    ) -> Result<(Sampler, ServiceSetup), Failure> {
        let (text, mut control) = interrupt.wait_for(control.timeout, move || {
            Ok((control.call::<String>("INFO", &[])?, control))
        })?;
        let first = Info::parse(&text)?;
        let (running, stopped) = mpsc::channel();
        let (sender, arriving) = mpsc::channel();
        thread::spawn(move || {
            loop {
                let is_last = stopped.recv_timeout(interval) != Err(RecvTimeoutError::Timeout);
                let delivered = control.info().is_ok_and(|info| sender.send(info).is_ok());
                if is_last || !delivered {
                    break;
                }
            }
        });
        Ok((Sampler { samples: vec![first], arriving, running }, ServiceSetup::parse(&text)))
    }

    /// All samples, of which there is at least one. Waits up to `wait` for the last.
    pub fn finish(self, wait: Duration, interrupt: &Interrupt) -> Vec<Info> {
        let Sampler { mut samples, arriving, running } = self;
        samples.extend(arriving.try_iter());
        drop(running);
        let last = interrupt.wait_for(wait, move || Ok(Vec::from_iter(arriving)));
        samples.extend(last.unwrap_or_default());
        samples
    }
}

/// One `RELOAD`, and the service's state after it.
#[derive(Clone, Copy, Debug)]
pub struct Reload {
    pub took: Duration,
    pub after: Info,
}

/// Sends `RELOAD`s, spread evenly over a stage, each when the one before is done.
pub struct Reloader {
    pub done: Vec<Reload>,
    arriving: Receiver<Result<Reload, Failure>>,
    _running: Sender<()>,
}

impl Reloader {
    /// If the service reads generated source in `folder`, each reload finds it edited.
    pub fn start(
        mut control: Control,
        count: u64,
        span: Duration,
        folder: Option<PathBuf>,
    ) -> Self {
        let (running, stopped) = mpsc::channel();
        let (sender, arriving) = mpsc::channel();
        let start = Instant::now();
        thread::spawn(move || {
            for number in 0..count {
                let due = span.mul_f64((number as f64 + 0.5) / count as f64);
                let slept = stopped.recv_timeout(due.saturating_sub(start.elapsed()));
                if slept != Err(RecvTimeoutError::Timeout) {
                    break;
                }
                let edited = folder.as_ref().map_or(Ok(()), |it| source::revise(it, number));
                let edited = edited.map_err(Failure::local("edit the generated source"));
                if sender.send(edited.and_then(|()| reload(&mut control))).is_err() {
                    break;
                }
            }
        });
        Reloader { done: Vec::new(), arriving, _running: running }
    }

    /// Collects finished reloads, and says whether the stage may end.
    pub fn poll(&mut self) -> Result<Ending, Failure> {
        loop {
            match self.arriving.try_recv() {
                Ok(reload) => self.done.push(reload?),
                Err(TryRecvError::Empty) => return Ok(Ending::NotYet),
                Err(TryRecvError::Disconnected) => return Ok(Ending::OnTime),
            }
        }
    }
}

fn reload(control: &mut Control) -> Result<Reload, Failure> {
    let started = Instant::now();
    control.call::<String>("RELOAD", &[])?;
    Ok(Reload { took: started.elapsed(), after: control.info()? })
}
