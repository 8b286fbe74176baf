//! Listening, and sharing new connections among the workers.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::time::Duration;

use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};
use tokio::net::{TcpListener, TcpStream};

use super::WorkerHandle;
use crate::service::ServeError;
use crate::service::counters::Count;
use crate::service::state::State;

/// The system lowers this to its own limit.
const LISTEN_QUEUE: i32 = 65_535;
const KEEPALIVE: Duration = Duration::from_secs(300);
const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const LAST_BACKOFF: Duration = Duration::from_millis(500);

/// An address that is ours, but refuses connections until the source has loaded.
pub(in crate::service) struct BoundSocket {
    socket: Socket,
    address: SocketAddr,
}

impl BoundSocket {
    pub(in crate::service) fn new(address: SocketAddr) -> Result<BoundSocket, ServeError> {
        let bind = || {
            let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
            socket.set_reuse_address(true)?;
            socket.set_nonblocking(true)?;
            socket.bind(&address.into())?;
            let address = socket.local_addr()?.as_socket().unwrap_or(address);
            Ok(BoundSocket { socket, address })
        };
        bind().map_err(|error| ServeError::Listen { address, error })
    }

    pub(in crate::service) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(in crate::service) fn listen(self) -> Result<TcpListener, ServeError> {
        let BoundSocket { socket, address } = self;
        let listening = socket.listen(LISTEN_QUEUE);
        let listener = listening.and_then(|()| TcpListener::from_std(socket.into()));
        listener.map_err(|error| ServeError::Listen { address, error })
    }
}

/// The next connection. While there is no descriptor for it, this retries ever more slowly.
pub(in crate::service) async fn accept(listener: &TcpListener, state: &State) -> TcpStream {
    let mut backoff = FIRST_BACKOFF;
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return stream,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                state.incident(Count::AcceptFailures, None, format_args!("cannot accept: {error}"));
                tokio::time::sleep(backoff).await;
                backoff = LAST_BACKOFF.min(backoff * 2);
            }
        }
    }
}

pub(in crate::service) struct Acceptor<'a> {
    pub(in crate::service) state: &'a State,
    pub(in crate::service) workers: &'a [WorkerHandle],
}

impl Acceptor<'_> {
    /// Admits clients until `stop` is ready, and then those that had connected by that time.
    pub(in crate::service) async fn run(&self, listener: TcpListener, stop: impl Future) {
        let admit_all = async {
            loop {
                let stream = accept(&listener, self.state).await;
                self.admit(stream.into_std());
            }
        };
        tokio::select! {
            () = admit_all => {}
            _ = stop => {}
        }
        let Ok(listener) = listener.into_std() else { return };
        for stream in listener.incoming().take(LISTEN_QUEUE as usize).map_while(Result::ok) {
            self.admit(stream.set_nonblocking(true).map(|()| stream));
        }
    }

    fn admit(&self, stream: io::Result<std::net::TcpStream>) {
        // A socket that fails here was reset, as health checks do.
        let Ok(mut stream) = stream.and_then(configure) else { return };
        let counters = &self.state.counters;
        if counters.total(Count::Clients) >= self.state.options.max_clients as u64 {
            let peer = stream.peer_addr().ok();
            self.state.incident(Count::Refused, peer, "refused a client past --max-clients");
            let _ = stream.write(b"-ERR max number of clients reached\r\n");
            return;
        }
        let workers = self.workers.iter().zip(&counters.workers);
        if let Some((worker, own)) = workers.min_by_key(|(_, own)| own.get(Count::Clients)) {
            counters.background.add(Count::Accepted, 1);
            own.add(Count::Clients, 1);
            worker.assign(stream, counters.background.get(Count::Accepted));
        }
    }
}

fn configure(stream: std::net::TcpStream) -> io::Result<std::net::TcpStream> {
    stream.set_nodelay(true)?;
    // Otherwise the kernel takes megabytes for each client that does not read, and tells of a slow
    // reader's progress only once a third of that has gone.
    #[cfg(target_os = "linux")]
    SockRef::from(&stream).set_tcp_notsent_lowat(256 << 10)?;
    SockRef::from(&stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
    Ok(stream)
}
