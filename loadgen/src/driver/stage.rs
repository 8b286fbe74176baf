//! What the threads are told about the load to send.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Nanoseconds since a stage began, or between two such times.
pub type Nanos = u64;

/// A stretch of load at one pace. It starts and ends with no request outstanding.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// Requests a second, or `None` for a closed loop.
    pub rate: Option<u64>,
    pub duration: Duration,
    /// The resolution of the timeline.
    pub interval: Duration,
}

/// What all stages of a run share.
#[derive(Clone, Copy)]
pub struct Settings {
    pub threads: usize,
    pub pipeline: usize,
    pub batch: usize,
    pub stampede: bool,
    pub timeout: Duration,
    /// A sweep overloads the service on purpose, so only silence counts toward the timeout.
    pub expects_overload: bool,
}

/// How a running stage is told to end early or late.
pub struct StopFlags {
    pub abort: AtomicBool,
    pub extend: AtomicBool,
}

/// What an observer wants of a stage whose time is up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    OnTime,
    NotYet,
}
