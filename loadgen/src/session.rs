//! A run from start to end: find the service, connect, warm up, and measure or sweep.

use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use itab::client::password_from_environment;

use crate::Options;
use crate::built_in::BuiltInService;
use crate::catalog::Catalog;
use crate::control::{Control, Info, Reloader, Sampler};
use crate::driver::{Connection, Driver, Ending, Measurement, Stage, per_second};
use crate::failure::Failure;
use crate::findings::{Findings, Load};
use crate::format;
use crate::interrupt::Interrupt;
use crate::report::Report;
use crate::sweep::Sweep;
use crate::workload::{Keys, Workload};

const FIRST_SWEEP_RATE: u64 = 10_000;
/// Open files beside the connections: pollers, timers, reports, and the service's own reserve.
const SPARE_FILES: u64 = 64;
/// How long the last `INFO` is awaited when the run has failed.
const SHORT_WAIT: Duration = Duration::from_millis(200);
const BAR_STEPS: u64 = 1000;

pub fn run(options: &Options, interrupt: &Interrupt) -> Report {
    let style = ProgressStyle::with_template("{prefix:>12.bold} {bar:32.cyan/blue} {wide_msg}");
    let bar = ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid"));
    let findings = Findings { server: options.server.clone(), ..Findings::default() };
    let mut session = Session { options, interrupt, bar, findings, built_in: None, pairs: 0 };
    let outcome = session.run();
    session.bar.finish_and_clear();
    Report::new(options, session.findings, outcome.err())
}

struct Session<'a> {
    options: &'a Options,
    interrupt: &'a Interrupt,
    bar: ProgressBar,
    findings: Findings,
    built_in: Option<BuiltInService>,
    pairs: usize,
}

impl Session<'_> {
    fn run(&mut self) -> Result<(), Failure> {
        let options = self.options;
        allow_open_files(options.connections + 2 * options.threads() as u64 + SPARE_FILES)?;
        self.bar.set_prefix("preparing");
        let (catalog, copy) = (self.catalog()?, options.clone());
        let workload =
            self.interrupt.wait_for(Duration::MAX, move || Workload::new(catalog, &copy))?;
        self.findings.load = Some(Load::new(options, &workload));
        self.pairs = workload.pair_count();

        self.bar.set_prefix("connecting");
        let mut driver = Driver::new(&workload, self.connect()?, options)?;
        if !options.warmup().is_zero() {
            self.warm_up(&mut driver)?;
        }
        match options.sweep {
            Some(target) => self.sweep(&mut driver, target),
            None => self.measure(&mut driver, options.rate),
        }
    }

    fn address(&self) -> &str {
        self.findings.server.as_deref().unwrap_or_default()
    }

    fn control(&self) -> Result<Control, Failure> {
        Control::connect(self.address(), self.options.timeout, self.interrupt)
    }

    /// Learns the right answers, and starts the service if none was named.
    fn catalog(&mut self) -> Result<Catalog, Failure> {
        let options = self.options.clone();
        if options.server.is_some() {
            let control = self.control()?;
            if !options.generated {
                return control.catalog(options.mix().needs_method_names(), self.interrupt);
            }
        }
        let source =
            self.interrupt.wait_for(Duration::MAX, move || Ok(options.generate_source()))?;
        if self.options.server.is_none() {
            let built_in = self.built_in.insert(BuiltInService::start(&source, self.interrupt)?);
            self.findings.server = Some(built_in.address.clone());
            if self.options.reloads.is_none() {
                built_in.remove_source();
            }
        }
        Ok(source.catalog)
    }

    fn connect(&self) -> Result<Vec<Connection>, Failure> {
        let Options { connections, timeout, .. } = *self.options;
        let (address, bar) = (self.address().to_owned(), self.bar.clone());
        let peer = self.interrupt.wait_for(timeout, move || reachable(address))?;
        let password = password_from_environment();
        self.interrupt.wait_for(Duration::MAX, move || {
            let open = |number| {
                bar.set_position(number * BAR_STEPS / connections);
                Connection::open(peer, password.as_deref(), timeout)
            };
            (0..connections).map(open).collect()
        })
    }

    fn warm_up(&mut self, driver: &mut Driver<'_>) -> Result<(), Failure> {
        self.bar.set_prefix("warming up");
        let rate = self.options.rate.filter(|_| self.options.sweep.is_none());
        let stage = self.stage(rate, self.options.warmup());
        let (measurement, outcome) = self.drive(driver, stage, &mut None);
        self.findings.warmup_requests = measurement.totals.requests;
        self.findings.other_faults.add_faults(&measurement.totals.verdicts);
        outcome
    }

    /// Runs a measured stage, which becomes the one that is reported.
    fn measure(&mut self, driver: &mut Driver<'_>, rate: Option<u64>) -> Result<(), Failure> {
        self.bar
            .set_prefix(rate.map_or("measuring".into(), |it| format!("{}/s", format::count(it))));
        let stage = self.stage(rate, self.options.duration());
        let (sampler, mut setup) = Sampler::start(self.control()?, stage.interval, self.interrupt)?;
        if self.options.server.is_none() || self.options.generated {
            setup.source = Some(format!("generated Go, seed {}", self.options.seed));
        }
        self.findings.service = Some(setup);
        let mut reloader = self.start_reloads(stage.duration)?;
        let (measurement, outcome) = self.drive(driver, stage, &mut reloader);
        let wait = if outcome.is_ok() { self.options.timeout } else { SHORT_WAIT };
        self.findings.reloads = reloader.map(|reloader| reloader.done).unwrap_or_default();
        self.report_on(Some((measurement, sampler.finish(wait, self.interrupt))));
        outcome.and_then(|()| self.interrupt.check())
    }

    fn report_on(&mut self, measured: Option<(Measurement, Vec<Info>)>) {
        if let Some((replaced, _)) = std::mem::replace(&mut self.findings.measured, measured) {
            self.findings.other_faults.add_faults(&replaced.totals.verdicts);
        }
    }

    /// Reports on the best step, or else on the one that went wrong or came last.
    fn sweep(&mut self, driver: &mut Driver<'_>, target: Duration) -> Result<(), Failure> {
        let (mut sweep, mut best) = (Sweep::new(target), None);
        let mut next = Some(self.options.rate.unwrap_or(FIRST_SWEEP_RATE));
        while let Some(rate) = next {
            self.measure(driver, Some(rate))?;
            let Some((step, _)) = &self.findings.measured else { break };
            sweep.add(rate, step);
            self.findings.sweep = Some(sweep.clone());
            if step.totals.verdicts.errors + step.totals.verdicts.wrong_answers > 0 {
                return Ok(());
            }
            if sweep.highest_rate == Some(rate) {
                best.clone_from(&self.findings.measured);
            }
            next = sweep.next_rate();
        }
        if best.is_some() {
            self.report_on(best);
        }
        Ok(())
    }

    fn start_reloads(&self, span: Duration) -> Result<Option<Reloader>, Failure> {
        let Some(count) = self.options.reloads else { return Ok(None) };
        let folder = self.built_in.as_ref().and_then(BuiltInService::folder).map(Into::into);
        Ok(Some(Reloader::start(self.control()?, count, span, folder)))
    }

    /// A timeline has at most 600 intervals, and fine ones if the stage is soon over.
    fn stage(&self, rate: Option<u64>, duration: Duration) -> Stage {
        let ends_soon = self.options.keys == Keys::Cold && rate.is_none();
        let interval = match ends_soon || duration < Duration::from_secs(5) {
            true => Duration::from_millis(20),
            false => Duration::from_millis(100) * duration.as_secs().div_ceil(60) as u32,
        };
        Stage { rate, duration, interval }
    }

    fn drive(
        &self,
        driver: &mut Driver<'_>,
        stage: Stage,
        reloader: &mut Option<Reloader>,
    ) -> (Measurement, Result<(), Failure>) {
        let ending = if reloader.is_some() { Ending::NotYet } else { Ending::OnTime };
        driver.run(stage, ending, |so_far| {
            self.interrupt.check()?;
            self.show_progress(so_far);
            reloader.as_mut().map_or(Ok(Ending::OnTime), Reloader::poll)
        })
    }

    fn show_progress(&self, so_far: &Measurement) {
        let mut done = so_far.start.elapsed().div_duration_f64(so_far.stage.duration);
        if self.options.keys == Keys::Cold {
            done = done.max(so_far.totals.requests as f64 / self.pairs as f64);
        }
        self.bar.set_position((done.min(1.0) * BAR_STEPS as f64) as u64);
        let covered = so_far.stage.interval * so_far.intervals.len() as u32;
        let throughput = per_second(so_far.totals.verdicts.answers, covered);
        self.bar.set_message(format!("{} answers/s", format::count(throughput as u64)));
    }
}

/// The first of a host's addresses that accepts a connection.
fn reachable(address: String) -> Result<SocketAddr, Failure> {
    let peer = TcpStream::connect(&address).and_then(|socket| socket.peer_addr());
    peer.map_err(|error| Failure::Connect { address, error })
}

/// Raises the soft limit, which is 256 on macOS and often 1024 on Linux.
fn allow_open_files(needed: u64) -> Result<(), Failure> {
    let allowed = rlimit::increase_nofile_limit(u64::MAX);
    match allowed.map_err(Failure::local("raise the open-file limit"))? {
        allowed if allowed < needed => Err(Failure::Usage(format!(
            "so many --connections need {needed} open files, and the hard limit is {allowed} \
             (ulimit -Hn)"
        ))),
        _ => Ok(()),
    }
}
