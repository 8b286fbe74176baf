//! What can end a wait for background work early.

use std::time::{Duration, Instant};

use socket2::{SockRef, TcpKeepalive};
use tokio::io::Interest;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout_at};

/// A socket with unread requests is always ready, so its closing is looked for this often.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The system of a client that has gone resets the connection once it has forgotten it.
const HALF_CLOSED_KEEPALIVE: Duration = Duration::from_secs(2);

pub(super) enum Interruption {
    /// The client has gone.
    Reset,
    /// The client will send no more. It may have gone, or may be waiting for its replies.
    HalfClosed,
    Deadline,
}

/// Waits for news that is not known yet, and reads nothing.
pub(super) async fn next(
    stream: &TcpStream,
    half_closed: bool,
    deadline: Option<Instant>,
) -> Interruption {
    let closing = closing(stream, half_closed);
    match deadline {
        Some(deadline) => {
            timeout_at(deadline.into(), closing).await.unwrap_or(Interruption::Deadline)
        }
        None => closing.await,
    }
}

async fn closing(stream: &TcpStream, half_closed: bool) -> Interruption {
    let interest = if half_closed { Interest::ERROR } else { Interest::ERROR | Interest::READABLE };
    while let Ok(ready) = stream.ready(interest).await
        && !ready.is_error()
    {
        if ready.is_read_closed() {
            let keepalive = TcpKeepalive::new().with_time(HALF_CLOSED_KEEPALIVE);
            let _ = SockRef::from(stream).set_tcp_keepalive(&keepalive);
            return Interruption::HalfClosed;
        }
        sleep(POLL_INTERVAL).await;
    }
    Interruption::Reset
}
