//! The command line, its defaults, and the combinations that make no sense.

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;

use crate::source::GeneratedSource;
use crate::workload::{Keys, Mix, PairCounts};

const LONGEST_RUN: Duration = Duration::from_secs(24 * 3600);
const MOST_PAIRS_IN_FLIGHT: u64 = 4_000_000;
/// The highest `--rate`, and the end of a sweep.
pub const HIGHEST_RATE: u64 = 1_000_000_000;

/// Loads an itab service, checks every answer, and reports throughput and latency.
///
/// With no arguments it generates Go source, serves it on loopback, and loads that for ten seconds.
#[derive(Clone, Debug, Parser)]
#[command(name = "itab-loadgen", version, allow_negative_numbers = true)]
#[command(after_help = "Exit status: 0 every answer right; 1 a wrong answer, an error reply, or \
    no rate that holds; 2 cannot run as asked; 3 service unreachable, lost or hung; 130 Ctrl-C.")]
pub struct Options {
    /// Load this running service, with the password in ITAB_PASSWORD
    #[arg(long, value_name = "HOST:PORT", value_parser = address, help_heading = "Service")]
    pub(crate) server: Option<String>,
    /// It serves what --write-source wrote with the same --seed, --pairs and --positive, so judge
    /// it by construction and not by its own listings
    #[arg(long, requires = "server", help_heading = "Service")]
    pub(crate) generated: bool,
    /// Write the generated Go module to a new or empty folder, and send no load
    #[arg(long, value_name = "DIR", help_heading = "Service")]
    #[arg(conflicts_with_all = ["server", "json", "html", "plot", "hdr_log"])]
    pub(crate) write_source: Option<PathBuf>,
    /// How the generator runs its own service, as a child process
    #[arg(long, hide = true, exclusive = true)]
    pub(crate) serve: Option<PathBuf>,

    /// Connections to keep open
    #[arg(long, value_name = "N", default_value = "50", help_heading = "Load")]
    #[arg(value_parser = count(60_000))]
    pub(crate) connections: u64,
    /// Requests sent together on a connection [default: 16, or 1 when paced]
    #[arg(long, value_name = "N", value_parser = count(65_536), help_heading = "Load")]
    pipeline: Option<u64>,
    /// How long to measure [default: 10s; 2s a step of a sweep; to the last pair when cold]
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Load")]
    duration: Option<Duration>,
    /// Requests a second in all, on a fixed schedule that does not wait for replies
    #[arg(long, value_name = "N", value_parser = count(HIGHEST_RATE), help_heading = "Load")]
    pub(crate) rate: Option<u64>,
    /// Find the highest rate whose p99 latency is at most this, starting from --rate or 10k
    #[arg(long, value_name = "P99", value_parser = time, help_heading = "Load")]
    pub(crate) sweep: Option<Duration>,
    /// Load for this long first, checked but not measured [default: 0s, or 1s before a sweep]
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Load")]
    warmup: Option<Duration>,
    /// Reload the source this often during the run, which lasts until all are done
    #[arg(long, value_name = "N", value_parser = count(100_000), help_heading = "Load")]
    #[arg(conflicts_with = "sweep")]
    pub(crate) reloads: Option<u64>,
    /// Threads that send load [default: half of the cores, at most 8]
    #[arg(long, value_name = "N", value_parser = count(256), help_heading = "Load")]
    threads: Option<u64>,
    /// Give up when a reply takes this long
    #[arg(long, value_name = "TIME", default_value = "5s", help_heading = "Load")]
    #[arg(value_parser = time)]
    pub(crate) timeout: Duration,

    /// How pairs are picked
    #[arg(long, value_enum, default_value_t = Keys::Uniform, help_heading = "Workload")]
    pub(crate) keys: Keys,
    /// The exponent of --keys zipf [default: 0.99]
    #[arg(long, value_name = "S", value_parser = real(10.0), help_heading = "Workload")]
    skew: Option<f64>,
    /// Distinct (type, interface) pairs [default: 100k, or 1.1M when cold]
    #[arg(long, value_name = "N", value_parser = count(10_000_000), help_heading = "Workload")]
    pairs: Option<u64>,
    /// The share of pairs that implement, from 0 to 1 [default: as near 0.5 as the source allows]
    #[arg(long, value_name = "SHARE", value_parser = real(1.0), help_heading = "Workload")]
    positive: Option<f64>,
    /// Commands and their weights, such as implements=8,mimplements=1,itab=1; there are also
    /// assert, switch, check and implementers [default: implements, or mimplements with --batch]
    #[arg(long, value_name = "MIX", help_heading = "Workload")]
    mix: Option<Mix>,
    /// Interfaces in each MIMPLEMENTS and SWITCH [default: 16]
    #[arg(long, value_name = "N", value_parser = count(4096), help_heading = "Workload")]
    batch: Option<u64>,
    /// Decides the generated source, the pairs and their order
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Workload")]
    pub(crate) seed: u64,

    /// Print the report as one JSON object
    #[arg(long, help_heading = "Reports")]
    pub(crate) json: bool,
    /// Write the report with its charts as one self-contained page
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    pub(crate) html: Option<PathBuf>,
    /// Write throughput and latency over time as an SVG image
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    pub(crate) plot: Option<PathBuf>,
    /// Write the latencies as an HdrHistogram interval log
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    pub(crate) hdr_log: Option<PathBuf>,
}

impl Options {
    pub(crate) fn pipeline(&self) -> usize {
        let paced = self.rate.is_some() || self.sweep.is_some();
        self.pipeline.unwrap_or(if paced { 1 } else { 16 }) as usize
    }

    pub(crate) fn duration(&self) -> Duration {
        let seconds = match (self.keys, self.rate) {
            (Keys::Cold, Some(rate)) => self.pair_counts().wanted as u64 / rate + 1,
            (Keys::Cold, None) => 60,
            _ if self.sweep.is_some() => 2,
            _ => 10,
        };
        self.duration.unwrap_or(Duration::from_secs(seconds).min(LONGEST_RUN))
    }

    pub(crate) fn warmup(&self) -> Duration {
        self.warmup.unwrap_or(Duration::from_secs(self.sweep.is_some().into()))
    }

    pub(crate) fn threads(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
        let default = if self.keys == Keys::Stampede { 1 } else { (cores / 2).clamp(1, 8) };
        self.threads.unwrap_or(default.min(self.connections)) as usize
    }

    pub(crate) fn skew(&self) -> f64 {
        self.skew.unwrap_or(0.99)
    }

    pub(crate) fn pair_counts(&self) -> PairCounts {
        let default = if self.keys == Keys::Cold { 1_100_000 } else { 100_000 };
        PairCounts {
            wanted: self.pairs.unwrap_or(default) as usize,
            wanted_is_exact: self.pairs.is_some(),
            share: self.positive.unwrap_or(0.5),
            share_is_exact: self.positive.is_some(),
        }
    }

    pub(crate) fn mix(&self) -> Mix {
        self.mix.clone().unwrap_or_else(|| Mix::default_for(self.batch.is_some()))
    }

    /// The most pairs in one request.
    pub(crate) fn batch(&self) -> usize {
        if self.mix().has_batches() { self.batch.unwrap_or(16) as usize } else { 1 }
    }

    pub(crate) fn generate_source(&self) -> GeneratedSource {
        let (positives, negatives) = self.pair_counts().split();
        GeneratedSource::new(self.seed, positives, negatives)
    }

    pub(crate) fn report_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.html, &self.plot, &self.hdr_log].into_iter().flatten()
    }

    /// Refuses what no single option's parser can see.
    pub(crate) fn validate(&self) -> Result<(), String> {
        let once = self.keys.asks_each_pair_once();
        let repeats = self.sweep.is_some() || self.reloads.is_some() || !self.warmup().is_zero();
        let in_flight = self.connections * (self.pipeline() * self.batch()) as u64;
        let refusals = [
            (self.duration().is_zero(), "--duration must be longer than 0s"),
            (self.timeout.is_zero(), "--timeout must be longer than 0s"),
            (self.sweep == Some(Duration::ZERO), "--sweep needs a p99 longer than 0s"),
            (self.threads() as u64 > self.connections, "--threads cannot exceed --connections"),
            (self.skew.is_some() && self.keys != Keys::Zipf, "--skew needs --keys zipf"),
            (
                self.batch.is_some() && !self.mix().has_batches(),
                "--batch needs mimplements or switch in --mix",
            ),
            (
                once && (repeats || self.mix().has_batches()),
                "--keys cold and stampede ask each pair once, on a cold table, so they take no \
                 --warmup, --sweep, --reloads or batches",
            ),
            (
                self.keys == Keys::Stampede && self.threads() > 1,
                "--keys stampede keeps its connections in step from one thread; drop --threads",
            ),
            (
                in_flight > MOST_PAIRS_IN_FLIGHT,
                "--connections times --pipeline times --batch must be at most 4M",
            ),
        ];
        refusals.iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, why)| Err((*why).into()))
    }
}

/// A parser of whole numbers from 1 to `most`, such as `250`, `100k` or `1.5M`.
fn count(most: u64) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |text| {
        let scientific = text.replace(['k', 'K'], "e3").replace('M', "e6");
        let number = scientific.parse::<f64>().ok();
        let whole = number.filter(|n| n.fract() == 0.0 && (1.0..=most as f64).contains(n));
        whole.map(|n| n as u64).ok_or(format!("expected a whole number from 1 to {most}"))
    }
}

fn real(most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|n| (0.0..=most).contains(n));
        number.ok_or(format!("expected a number from 0 to {most}"))
    }
}

fn time(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if time > LONGEST_RUN { Err("expected at most 24h".into()) } else { Ok(time) }
}

fn address(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.into()),
        _ => Err("expected a host and a port, such as 127.0.0.1:4822"),
    }
}
