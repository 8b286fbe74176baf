//! One thread's event loop. The same loop serves closed and open runs: they differ only in what
//! makes a pipeline due, a connection falling idle or the schedule.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use mio::{Events, Interest, Poll, Token};
use rustix::time::{ClockId, clock_gettime};

use super::connection::Connection;
use super::recorder::{Pipeline, Recorder, Totals};
use super::schedule::Schedule;
use super::stage::{Nanos, Settings, Stage, StopFlags};
use super::timer::Timer;
use crate::failure::Failure;
use crate::interrupt::TICK;
use crate::workload::{Request, Stream, Workload};

const TIMER: Token = Token(usize::MAX);
const READ_SIZE: usize = 64 << 10;

/// Writes between two looks at the sockets, so that replies do not lie unread for long.
const WRITES_PER_POLL: usize = 8;
/// The most requests in one write when a paced run catches up.
const CATCH_UP_REQUESTS: usize = 128;
/// Outstanding pairs at which a paced run stops queueing. What is due meanwhile takes no memory,
/// and its latency still counts from the schedule.
const BACKLOG_PAIRS: usize = 1 << 16;
/// How long after the end overdue requests are still sent.
const SENDING_AFTER_END: Nanos = 1_000_000_000;
/// How long replies are awaited once a run is called off.
const WAIT_AFTER_ABORT: Nanos = 500_000_000;

/// What a thread keeps from one stage to the next.
pub struct Worker<'w> {
    index: usize,
    settings: Settings,
    workload: &'w Workload,
    stream: Stream<'w>,
    connections: Vec<Connection>,
    poll: Poll,
    timer: Timer,
}

impl<'w> Worker<'w> {
    pub fn new(
        index: usize,
        settings: Settings,
        workload: &'w Workload,
        mut connections: Vec<Connection>,
    ) -> io::Result<Worker<'w>> {
        let poll = Poll::new()?;
        for (number, connection) in connections.iter_mut().enumerate() {
            let both = Interest::READABLE | Interest::WRITABLE;
            poll.registry().register(&mut connection.socket, Token(number), both)?;
        }
        let timer = Timer::new(poll.registry(), TIMER)?;
        let stream = workload.stream(index, settings.threads);
        Ok(Worker { index, settings, workload, stream, connections, poll, timer })
    }

    /// Sends the stage's load from `start` on, and awaits its replies.
    pub fn run(
        &mut self,
        stage: Stage,
        start: Instant,
        flags: &StopFlags,
        recorder: Recorder,
    ) -> (Totals, Result<(), Failure>) {
        let group = self.settings.pipeline * self.fan_out();
        let mut run = StageRun {
            schedule: stage
                .rate
                .map(|it| Schedule::new(it, group, self.index, self.settings.threads)),
            idle: (0..self.connections.len()).collect(),
            end: stage.duration.as_nanos() as Nanos,
            aborted_at: None,
            next_sender: 0,
            in_flight: 0,
            last_replies: vec![0; self.connections.len()],
            held: false,
            released: 0,
            timer_set_for: 0,
            next_timeout_check: 0,
            waited: 0,
            drawn: Vec::new(),
            wire: Vec::new(),
            due: Vec::new(),
            worker: self,
            start,
            flags,
            recorder,
        };
        std::thread::sleep(start.saturating_duration_since(Instant::now()));
        let cpu_before = thread_cpu();
        let outcome = run.run();
        if outcome.is_err() {
            flags.abort.store(true, Relaxed);
        }
        (run.finish(thread_cpu() - cpu_before), outcome)
    }

    /// How many connections each request is sent on.
    fn fan_out(&self) -> usize {
        if self.settings.stampede { self.connections.len() } else { 1 }
    }
}

/// A worker during one stage. Times count from `start`.
struct StageRun<'s, 'w> {
    worker: &'s mut Worker<'w>,
    flags: &'s StopFlags,
    recorder: Recorder,
    start: Instant,
    end: Nanos,
    aborted_at: Option<Nanos>,
    schedule: Option<Schedule>,
    /// In a closed loop, the connections that await no reply.
    idle: VecDeque<usize>,
    /// In an open loop, the connection that sends next.
    next_sender: usize,
    in_flight: usize,
    /// When each connection last completed a reply.
    last_replies: Vec<Nanos>,
    /// Whether the backlog is full, and when it last stopped being so.
    held: bool,
    released: Nanos,
    timer_set_for: Nanos,
    next_timeout_check: Nanos,
    waited: Nanos,
    /// What is being sent: the requests, their bytes, and in an open loop each pipeline's due time.
    drawn: Vec<Request>,
    wire: Vec<u8>,
    due: Vec<Nanos>,
}

impl StageRun<'_, '_> {
    fn now(&self) -> Nanos {
        self.start.elapsed().as_nanos() as Nanos
    }

    fn run(&mut self) -> Result<(), Failure> {
        let mut events = Events::with_capacity(self.worker.connections.len() + 1);
        let mut buffer = vec![0; READ_SIZE];
        loop {
            let now = self.now();
            self.check_flags(now);
            let wake = match self.is_sending(now) {
                true if self.schedule.is_some() => self.send_overdue(now)?,
                true => self.send_on_idle()?,
                false if self.in_flight == 0 => return Ok(()),
                false if self.aborted_at.is_some_and(|at| now > at + WAIT_AFTER_ABORT) => {
                    return Ok(());
                }
                false => None,
            };
            self.wait(wake, &mut events).map_err(Failure::local("poll the connections"))?;
            for event in events.iter().filter(|event| event.token() != TIMER) {
                let closing = event.is_read_closed() || event.is_error();
                if event.is_readable() || closing {
                    self.receive(event.token().0, closing, &mut buffer)?;
                }
                self.worker.connections[event.token().0].flush()?;
            }
            // `now` precedes the poll, so a pause of this process is not taken for a hung service.
            self.check_timeouts(now)?;
        }
    }

    fn check_flags(&mut self, now: Nanos) {
        if self.aborted_at.is_some() {
            return;
        }
        if self.flags.abort.load(Relaxed) {
            self.aborted_at = Some(now);
            self.end = self.end.min(now);
        } else if now >= self.end && self.flags.extend.load(Relaxed) {
            self.end = now + TICK.as_nanos() as Nanos;
        }
    }

    fn is_sending(&self, now: Nanos) -> bool {
        let owes_requests = match &self.schedule {
            Some(schedule) => schedule.due() < self.end && now < self.end + SENDING_AFTER_END,
            // However short the run, it must not pass without having asked anything.
            None => self.in_flight == 0 && self.recorder.totals.requests == 0,
        };
        let in_time = now < self.end || owes_requests;
        in_time && self.aborted_at.is_none() && self.worker.stream.remaining() != Some(0)
    }

    /// Sends a turn of a closed loop, and returns when to send again, unless a reply decides that.
    fn send_on_idle(&mut self) -> Result<Option<Nanos>, Failure> {
        if self.worker.settings.stampede {
            if self.in_flight == 0 {
                self.idle.clear();
                self.send_next(0..self.worker.connections.len(), 1)?;
            }
            return Ok(None);
        }
        for _ in 0..WRITES_PER_POLL {
            let Some(index) = self.idle.pop_front() else { break };
            self.send_next(index..index + 1, 1)?;
        }
        Ok((!self.idle.is_empty()).then_some(0))
    }

    /// The same for an open loop. What is overdue is shared among the next few connections.
    fn send_overdue(&mut self, now: Nanos) -> Result<Option<Nanos>, Failure> {
        let Settings { pipeline, batch, stampede, .. } = self.worker.settings;
        if self.in_flight * batch >= BACKLOG_PAIRS {
            (self.held, self.recorder.totals.held_back) = (true, true);
            return Ok(None);
        }
        if std::mem::take(&mut self.held) {
            self.released = now;
        }
        let count = self.worker.connections.len();
        let mut overdue = self.pipelines_due_before((now + 1).min(self.end)) as usize;
        let writes = if stampede { 1 } else { WRITES_PER_POLL.min(count) };
        for writes_left in (1..=writes.min(overdue)).rev() {
            let pipelines = overdue.div_ceil(writes_left).min(CATCH_UP_REQUESTS.div_ceil(pipeline));
            self.send_next(
                if stampede { 0..count } else { self.next_sender..self.next_sender + 1 },
                pipelines,
            )?;
            self.next_sender = (self.next_sender + 1) % count;
            overdue -= pipelines;
        }
        Ok(self.schedule.as_ref().map(|schedule| schedule.due().min(self.end)))
    }

    fn pipelines_due_before(&self, time: Nanos) -> u64 {
        self.schedule.as_ref().map_or(0, |schedule| schedule.due_before(time))
    }

    /// Sends the same next `pipelines` on each of `targets`.
    fn send_next(&mut self, targets: Range<usize>, pipelines: usize) -> Result<(), Failure> {
        let pipeline = self.worker.settings.pipeline;
        self.drawn.clear();
        self.drawn.extend(self.worker.stream.by_ref().take(pipelines * pipeline));
        self.wire.clear();
        self.drawn.iter().for_each(|request| self.worker.workload.encode(request, &mut self.wire));

        self.due.clear();
        if let Some(schedule) = &mut self.schedule {
            self.due.extend(self.drawn.chunks(pipeline).map(|_| schedule.take(1)));
        }
        for index in targets {
            let sent = self.now();
            let connection = &mut self.worker.connections[index];
            for (number, group) in self.drawn.chunks(pipeline).enumerate() {
                let (due, requests) = (self.due.get(number).copied(), group.len() as u64);
                if let Some(due) = due {
                    let lag = sent - due.max(self.released);
                    self.recorder.totals.lag.saturating_record_n(lag, requests);
                }
                connection.pipelines.push_back(Pipeline {
                    due: due.unwrap_or(sent),
                    sent,
                    requests,
                });
            }
            connection.requests.extend(&self.drawn);
            self.in_flight += self.drawn.len();
            connection.send(&self.wire)?;
        }
        Ok(())
    }

    /// Waits for a socket, for the time `wake`, or for a tick.
    fn wait(&mut self, wake: Option<Nanos>, events: &mut Events) -> io::Result<()> {
        let now = self.now();
        let timeout = match wake {
            None => TICK,
            Some(wake) if wake <= now => Duration::ZERO,
            Some(wake) => {
                let delay = Duration::from_nanos(wake - now);
                if std::mem::replace(&mut self.timer_set_for, wake) != wake {
                    self.worker.timer.set(delay)?;
                }
                Timer::poll_timeout(delay)
            }
        };
        // A signal empties the events, which must not pass for the service's silence.
        while let Err(error) = self.worker.poll.poll(events, Some(timeout)) {
            if error.kind() != ErrorKind::Interrupted {
                return Err(error);
            }
        }
        if !timeout.is_zero() {
            self.waited += self.now() - now;
        }
        Ok(())
    }

    /// Empties a socket. A short read shows that it is empty, unless its end is still to be read.
    fn receive(&mut self, index: usize, closing: bool, buffer: &mut [u8]) -> Result<(), Failure> {
        loop {
            let count = self.worker.connections[index].read(buffer)?;
            if count == 0 {
                return Ok(());
            }
            let now = self.now();
            self.recorder.advance(now);
            let connection = &mut self.worker.connections[index];
            let awaited = connection.requests.len();
            connection.receive(&buffer[..count], now, self.worker.workload, &mut self.recorder)?;
            if connection.requests.len() < awaited {
                self.in_flight -= awaited - connection.requests.len();
                self.last_replies[index] = now;
            }
            if self.schedule.is_none() && connection.requests.is_empty() {
                self.idle.push_back(index);
            }
            if count < buffer.len() && !closing {
                return Ok(());
            }
        }
    }

    /// Once a tick, looks for a request that has waited too long.
    fn check_timeouts(&mut self, now: Nanos) -> Result<(), Failure> {
        if now < self.next_timeout_check {
            return Ok(());
        }
        self.next_timeout_check = now + TICK.as_nanos() as Nanos;
        self.recorder.advance(now);
        let Settings { timeout, expects_overload, .. } = self.worker.settings;
        let connections = self.worker.connections.iter().zip(&self.last_replies);
        let mut waiting_since = connections.filter_map(|(connection, &last_reply)| {
            let sent = connection.pipelines.front()?.sent;
            Some(if expects_overload { sent.max(last_reply) } else { sent })
        });
        match waiting_since.any(|since| since + (timeout.as_nanos() as Nanos) < now) {
            true => Err(Failure::Hung(timeout)),
            false => Ok(()),
        }
    }

    fn finish(mut self, cpu: Duration) -> Totals {
        let now = self.now();
        self.recorder.advance(now);
        for connection in &mut self.worker.connections {
            connection.pipelines.drain(..).for_each(|group| self.recorder.unanswered(group, now));
        }
        self.record_unsent(now);
        let elapsed = Duration::from_nanos(now);
        let working = cpu.max(Duration::from_nanos(now - self.waited));
        let busy = (working.as_secs_f64() / elapsed.as_secs_f64()).min(1.0);
        Totals { elapsed, cpu, busy, ..self.recorder.finish() }
    }

    /// Records what was due and never sent in a thousand lots, since it may be billions.
    fn record_unsent(&mut self, now: Nanos) {
        let pipeline = self.worker.settings.pipeline as u64;
        let due = self.pipelines_due_before(self.end.min(now)) * pipeline;
        let mut left = due.min(self.worker.stream.remaining().map_or(u64::MAX, |left| left as u64));
        let lot = left.div_ceil(pipeline * 1000);
        while let (1.., Some(schedule)) = (left, &mut self.schedule) {
            let requests = left.min(lot * pipeline);
            let due = schedule.take(requests.div_ceil(pipeline));
            self.recorder.unsent(due, requests * self.worker.fan_out() as u64, now);
            left -= requests;
        }
    }
}

fn thread_cpu() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
