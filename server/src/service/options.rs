//! What can be set about a service.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Parser;
use tracing::level_filters::LevelFilter;

use super::{Password, ServeError};
use crate::resp::RequestLimits;
use crate::watch::WatchOptions;

/// Below this an empty cache would be over its limit, or nearly.
const MIN_MEMORY: usize = 1 << 20;

/// The settings of `itab serve`.
#[derive(Clone, Debug, Parser)]
#[group(id = "service")]
pub struct Options {
    /// Address to listen on; any but loopback needs ITAB_PASSWORD
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4822", value_parser = address)]
    pub listen: SocketAddr,

    /// Most memory for the cache and for what clients' expressions add
    #[arg(long, value_name = "SIZE", default_value = "256MiB", value_parser = size)]
    pub max_memory: usize,

    /// Fill the cache with every implementing pair before answering
    #[arg(long)]
    pub preload: bool,

    /// Do not watch the source; RELOAD and SIGHUP still read it again
    #[arg(long)]
    pub no_watch: bool,

    /// Serve Prometheus metrics at /metrics on this address
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub metrics: Option<SocketAddr>,

    /// Most connections at once
    #[arg(long, value_name = "N", default_value_t = 65_536)]
    pub max_clients: usize,

    /// Threads that answer requests [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,

    /// How much to log on standard error: off, error, warn or info
    #[arg(long, value_name = "LEVEL", default_value_t = LevelFilter::INFO)]
    pub log_level: LevelFilter,

    /// What clients must give to `AUTH`. By default it comes from `ITAB_PASSWORD`.
    #[arg(skip = Password::from_environment())]
    pub password: Option<Password>,

    /// What one client may cost.
    #[arg(skip)]
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Options::parse_from(["serve"])
    }
}

impl Options {
    /// Refuses settings that are unsafe or cannot work.
    pub(super) fn check(&self) -> Result<(), ServeError> {
        if self.max_memory < MIN_MEMORY {
            return Err(ServeError::TooLittleMemory { least: MIN_MEMORY });
        }
        let mut addresses = [self.listen].into_iter().chain(self.metrics);
        match (&self.password, addresses.find(|&address| !is_loopback(address))) {
            (None, Some(address)) => Err(ServeError::NeedsPassword(address)),
            (Some(password), _) if password.is_too_long() => Err(ServeError::PasswordTooLong),
            _ => Ok(()),
        }
    }
}

/// What clients may cost, apart from the cache.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The size of a request, once the client has given any password.
    pub request: RequestLimits,
    /// Commands between `MULTI` and `EXEC`.
    pub transaction_commands: usize,
    /// Bytes between `MULTI` and `EXEC`.
    pub transaction_bytes: usize,
    /// How long `EXEC` may take, its waits for a thread included.
    pub transaction_time: Duration,
    /// One client's unanswered requests and unread replies, and so also the size of one reply.
    pub client_buffer_bytes: usize,
    /// The same for all clients together.
    pub total_buffer_bytes: usize,
    /// How long a client may go without progress inside a request or with replies waiting, and
    /// how long it may take to authenticate.
    pub stall: Duration,
    /// How long a shutdown waits for the requests in hand.
    pub drain: Duration,
    /// How long a reload may take before it counts as failed.
    pub reload_time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            request: RequestLimits::default(),
            transaction_commands: 1 << 22,
            transaction_bytes: 224 << 20,
            transaction_time: Duration::from_secs(60),
            client_buffer_bytes: 256 << 20,
            total_buffer_bytes: 1 << 30,
            stall: Duration::from_secs(30),
            drain: Duration::from_secs(10),
            reload_time: WatchOptions::default().deadline,
        }
    }
}

pub(super) fn is_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

fn address(text: &str) -> io::Result<SocketAddr> {
    let ipv4_first = text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    ipv4_first.ok_or(io::ErrorKind::AddrNotAvailable.into())
}

fn size(text: &str) -> Result<usize, String> {
    Ok(text.parse::<ByteSize>()?.as_u64().try_into().unwrap_or(usize::MAX))
}
