//! One client's socket.
//!
//! A batch is one read into the worker's buffer, the requests that came whole, and one write. The
//! connection itself keeps only what is left over, so an idle one holds no buffer at all.

use std::future::poll_fn;
use std::io::{self, Read};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{Instant, Sleep, sleep, sleep_until, timeout};

use super::byte_queue::ByteQueue;
use super::interruption::{self, Interruption};
use super::worker::{Scratch, Worker};
use crate::job::JobControl;
use crate::service::commands::{Session, Stop, ThreadRole, WorkerContext, write_reload};
use crate::service::counters::Count;
use crate::service::work_class::WorkClass;

/// Unread replies that are always worth computing ahead of the client.
const REPLIES_AHEAD: usize = 1 << 20;

/// A client that holds no more than this is never the one cut off for what all of them hold.
const SMALL_BUFFER: usize = 16 << 10;

/// How long a shutdown waits for the next byte of a request that has begun.
const DRAIN_STALL: Duration = Duration::from_secs(1);

/// How long a client must be silent before closing, and the most time that is spent on that.
const LINGER_SILENCE: Duration = Duration::from_millis(50);
const LINGER_LIMIT: Duration = Duration::from_secs(2);

/// How often the rows of a running listing are counted.
const ROW_COUNT_INTERVAL: Duration = Duration::from_millis(5);

/// The connection is of no further use, and nothing more can be sent on it.
struct Disconnected;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Open,
    /// The client has sent all that it will.
    Ended,
    /// We will answer nothing more.
    Refused,
}

struct Connection {
    worker: Rc<Worker>,
    stream: TcpStream,
    session: Session,
    input: ByteQueue,
    output: ByteQueue,
    reading: Reading,
    /// Whether `input` may begin with a whole request.
    has_requests: bool,
    /// The bytes that this connection has added to its worker's count.
    charged: usize,
    /// Whether the end of its input is known to have arrived, read or not.
    half_closed: bool,
    /// The part of `charged` that is the rows of a running listing.
    row_bytes: usize,
    waiting_since: Option<Instant>,
    timer: Option<Pin<Box<Sleep>>>,
}

pub(super) fn spawn(
    tasks: &mut JoinSet<()>,
    worker: Rc<Worker>,
    stream: std::net::TcpStream,
    id: u64,
) {
    let Ok(stream) = TcpStream::from_std(stream) else {
        return worker.counters().subtract(Count::Clients, 1);
    };
    let mut connection = Connection {
        session: Session::new(id, &worker.state.options),
        worker,
        stream,
        input: ByteQueue::default(),
        output: ByteQueue::default(),
        reading: Reading::Open,
        has_requests: false,
        charged: 0,
        half_closed: false,
        row_bytes: 0,
        waiting_since: None,
        timer: None,
    };
    tasks.spawn_local(async move { _ = connection.serve().await });
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.counters().subtract(Count::BufferBytes, self.charged as u64);
        self.worker.counters().subtract(Count::ListingBytes, self.row_bytes as u64);
        self.worker.counters().subtract(Count::Clients, 1);
    }
}

impl Connection {
    /// The rare waits are boxed, so that they take no room in an idle connection's task.
    async fn serve(&mut self) -> Result<(), Disconnected> {
        let worker = self.worker.clone();
        // One poll has this task woken for a shutdown, at no cost to its batches.
        let mut shutdown = pin!(worker.shutdown.notified());
        poll_fn(|cx| Poll::Ready(_ = shutdown.as_mut().poll(cx))).await;
        loop {
            match poll_fn(|cx| self.poll_batches(cx, &mut worker.scratch.borrow_mut())).await? {
                Stop::NeedsInput | Stop::Yield => tokio::task::yield_now().await,
                Stop::Offload(class) => Box::pin(self.offload(class)).await?,
                Stop::Reload => Box::pin(self.reload()).await,
                Stop::Close => return Box::pin(self.linger()).await,
            }
        }
    }

    /// Answers batches until there is something to wait for besides the socket.
    fn poll_batches(
        &mut self,
        cx: &mut Context,
        scratch: &mut Scratch,
    ) -> Poll<Result<Stop, Disconnected>> {
        loop {
            self.flush(cx)?;
            self.account()?;
            let mut fresh = 0;
            if !self.has_requests || self.is_congested() {
                let Some(count) = self.read(cx, &mut scratch.input)? else {
                    if self.reading != Reading::Open && self.output.is_empty() {
                        return Poll::Ready(Ok(Stop::Close));
                    }
                    return self.poll_stall(cx).map(Err);
                };
                fresh = count;
            }
            match self.answer(cx, scratch, fresh)? {
                Stop::Close => self.refuse(),
                // After a short read the socket is known to be empty, and the next makes no call.
                Stop::NeedsInput if fresh < scratch.input.len() => {}
                stop => return Poll::Ready(Ok(stop)),
            }
        }
    }

    fn answer(
        &mut self,
        cx: &mut Context,
        scratch: &mut Scratch,
        fresh: usize,
    ) -> Result<Stop, Disconnected> {
        let Scratch { input, output, context } = scratch;
        let fresh = &input[..fresh];
        output.clear();
        output.shrink_to(REPLIES_AHEAD);
        let stop = if self.input.is_empty() && self.output.is_empty() {
            let (used, stop) = self.session.run(context, fresh, output);
            self.input.push(&fresh[used..]);
            stop
        } else {
            self.input.push(fresh);
            self.has_requests = true;
            if self.is_congested() {
                return Ok(Stop::Yield);
            }
            let (used, stop) = self.session.run(context, self.input.waiting(), output);
            self.input.consume(used);
            stop
        };
        self.has_requests = stop != Stop::NeedsInput && !self.input.is_empty();
        let written = if self.output.is_empty() { write(&mut self.stream, cx, output)? } else { 0 };
        self.output.push(&output[written..]);
        Ok(stop)
    }

    /// Some clients write a whole pipeline before they read, so one side of it must be kept.
    /// Answering stops only when the replies are the larger side.
    fn is_congested(&self) -> bool {
        self.output.len() > REPLIES_AHEAD + self.input.len()
    }

    /// How many bytes came, or `None` if there are none to be had now.
    fn read(&mut self, cx: &mut Context, buffer: &mut [u8]) -> Result<Option<usize>, Disconnected> {
        let allowance = self.worker.state.options.limits.client_buffer_bytes;
        if self.reading != Reading::Open || self.held() >= allowance {
            return Ok(None);
        }
        let mut filled = ReadBuf::new(buffer);
        let count = match Pin::new(&mut self.stream).poll_read(cx, &mut filled) {
            Poll::Ready(outcome) => {
                outcome.map(|()| filled.filled().len()).map_err(|_| Disconnected)?
            }
            Poll::Pending if self.worker.is_draining() && self.held() == 0 => {
                // The runtime may not have heard yet of requests that came before the shutdown.
                (&*SockRef::from(&self.stream)).read(buffer).unwrap_or(0)
            }
            Poll::Pending => return Ok(None),
        };
        if count == 0 {
            self.reading = Reading::Ended;
            return Ok(None);
        }
        self.waiting_since = None;
        Ok(Some(count))
    }

    #[inline]
    fn flush(&mut self, cx: &mut Context) -> Result<(), Disconnected> {
        if !self.output.is_empty() {
            let written = write(&mut self.stream, cx, self.output.waiting())?;
            self.output.consume(written);
            self.waiting_since = self.waiting_since.filter(|_| written == 0);
        }
        Ok(())
    }

    fn held(&self) -> usize {
        self.input.len() + self.output.len() + self.session.queued_bytes()
    }

    /// Counts this connection's buffers, and cuts it off if they take the total past its limit.
    #[inline]
    fn account(&mut self) -> Result<(), Disconnected> {
        let held = self.input.held() + self.output.held() + self.session.queued_bytes();
        self.charge(held)
    }

    #[inline]
    fn charge(&mut self, held: usize) -> Result<(), Disconnected> {
        let before = std::mem::replace(&mut self.charged, held);
        self.worker.counters().add(Count::BufferBytes, (held as u64).wrapping_sub(before as u64));
        let state = &self.worker.state;
        if held > before.max(SMALL_BUFFER)
            && state.counters.total(Count::BufferBytes)
                > state.options.limits.total_buffer_bytes as u64
        {
            return Err(self.cut_off(Count::Overflowed, "clients' buffers are full"));
        }
        Ok(())
    }

    /// Ready once the client has kept the service waiting too long.
    #[inline]
    fn poll_stall(&mut self, cx: &mut Context) -> Poll<Disconnected> {
        let Some(deadline) = self.deadline() else { return Poll::Pending };
        let timer = self.timer.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
        timer.as_mut().reset(deadline);
        ready!(timer.as_mut().poll(cx));
        Poll::Ready(self.cut_off(Count::Stalled, "timed out waiting for the client"))
    }

    #[inline]
    fn deadline(&mut self) -> Option<Instant> {
        let stall = self.worker.state.options.limits.stall;
        if !self.session.authenticated {
            return self.session.began.map(|began| Instant::from(began) + stall);
        }
        let draining = self.worker.is_draining() && self.output.is_empty();
        // Someone typing a short transaction may take their time.
        let typing = self.session.queued_bytes() <= SMALL_BUFFER && !draining;
        if self.input.is_empty() && self.output.is_empty() && typing {
            return None;
        }
        let since = *self.waiting_since.get_or_insert_with(Instant::now);
        Some(since + if draining { stall.min(DRAIN_STALL) } else { stall })
    }

    #[cold]
    fn cut_off(&self, count: Count, why: &str) -> Disconnected {
        self.report_closing(count, why);
        if self.output.is_empty() {
            let _ = self.stream.try_write(format!("-ERR {why}\r\n").as_bytes());
        }
        Disconnected
    }

    fn report_closing(&self, count: Count, why: impl std::fmt::Display) {
        let peer = self.stream.peer_addr().ok();
        self.worker.state.incident(count, peer, format_args!("closed a connection: {why}"));
    }

    #[cold]
    fn refuse(&mut self) {
        if let Some(why) = self.session.violation.take() {
            self.report_closing(Count::ProtocolErrors, why);
        }
        (self.reading, self.input, self.has_requests) =
            (Reading::Refused, ByteQueue::default(), false);
    }

    /// Answers a batch on a background thread. Nothing else runs for this client meanwhile, which
    /// keeps its replies in order. An interruption leaves the request in hand, to be tried again.
    async fn offload(&mut self, class: WorkClass) -> Result<(), Disconnected> {
        self.account()?;
        self.worker.counters().add(Count::Offloads, 1);
        let (state, deadline) = (self.worker.state.clone(), self.session.exec_deadline());
        let permit = tokio::select! {
            biased;
            news = interruption::next(&self.stream, self.half_closed, deadline) => return self.interrupted(news),
            permit = state.work_queues.enter(class, self.half_closed) => permit.ok_or(Disconnected)?,
        };
        let (mut session, mut input) = (self.session.take(), std::mem::take(&mut self.input));
        let control = JobControl::default();
        let role = ThreadRole::Background(class, control.clone());
        let mut job = tokio::task::spawn_blocking(move || {
            let (mut context, mut output) = (WorkerContext::new(state, role), Vec::new());
            let (used, stop) = session.run(&mut context, input.waiting(), &mut output);
            input.consume(used);
            drop(permit);
            (session, input, output, stop)
        });
        let finished = tokio::select! {
            biased;
            finished = &mut job => finished,
            outcome = self.supervise(&control, deadline) => {
                control.cancel();
                // What the job holds stays counted until it has stopped.
                let finished = job.await;
                outcome.map(|()| finished)?
            }
        };
        self.count_rows(0)?;
        let (output, stop);
        (self.session, self.input, output, stop) = finished.map_err(|_| Disconnected)?;
        self.output.push_owned(output);
        self.has_requests = stop != Stop::NeedsInput && !self.input.is_empty();
        self.waiting_since = None;
        match stop {
            Stop::Close => self.refuse(),
            Stop::Reload => self.reload().await,
            Stop::NeedsInput | Stop::Yield | Stop::Offload(_) => {}
        }
        Ok(())
    }

    /// Counts a job's rows among this client's buffers, and returns when the job should stop.
    async fn supervise(
        &mut self,
        job: &JobControl,
        deadline: Option<std::time::Instant>,
    ) -> Result<(), Disconnected> {
        loop {
            tokio::select! {
                news = interruption::next(&self.stream, self.half_closed, deadline) => return self.interrupted(news),
                () = sleep(ROW_COUNT_INTERVAL) => self.count_rows(job.row_bytes())?,
            }
        }
    }

    fn count_rows(&mut self, bytes: usize) -> Result<(), Disconnected> {
        let before = std::mem::replace(&mut self.row_bytes, bytes);
        self.worker.counters().add(Count::ListingBytes, (bytes as u64).wrapping_sub(before as u64));
        self.charge(self.charged - before + bytes)
    }

    fn interrupted(&mut self, news: Interruption) -> Result<(), Disconnected> {
        match news {
            Interruption::Reset => {
                self.worker.counters().add(Count::Abandoned, 1);
                return Err(Disconnected);
            }
            Interruption::HalfClosed => self.half_closed = true,
            Interruption::Deadline => {}
        }
        Ok(())
    }

    async fn reload(&mut self) {
        let outcome = self.worker.state.reloads.reload().await.map(drop);
        self.output.push_owned(write_reload(outcome));
        self.waiting_since = None;
    }

    /// Closing a socket with unread input resets it, which can destroy replies on their way.
    async fn linger(&mut self) -> Result<(), Disconnected> {
        SockRef::from(&self.stream)
            .shutdown(std::net::Shutdown::Write)
            .map_err(|_| Disconnected)?;
        let discard = async {
            while let Ok(Ok(())) = timeout(LINGER_SILENCE, self.stream.readable()).await {
                match self.stream.try_read(&mut self.worker.scratch.borrow_mut().input) {
                    Ok(1..) => {}
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    Ok(0) | Err(_) => break,
                }
                tokio::task::yield_now().await;
            }
        };
        timeout(LINGER_LIMIT, discard).await.map_err(|_| Disconnected)
    }
}

/// Writes what the socket will take. If that is not all, the task is woken when it takes more.
#[inline]
fn write(stream: &mut TcpStream, cx: &mut Context, bytes: &[u8]) -> Result<usize, Disconnected> {
    let mut written = 0;
    while written < bytes.len() {
        match Pin::new(&mut *stream).poll_write(cx, &bytes[written..]) {
            Poll::Ready(Ok(count @ 1..)) => written += count,
            Poll::Ready(_) => return Err(Disconnected),
            Poll::Pending => break,
        }
    }
    Ok(written)
}
