//! A blocking client for the service.

mod deserialize;
mod error;

use std::io::{self, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use itab_core::query::{Query, Question};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::{resp, wire};
use deserialize::Replies;
pub use error::ClientError;

/// The environment variable that holds the password, for the service and its clients.
pub const PASSWORD_VARIABLE: &str = "ITAB_PASSWORD";

/// How long connecting and the greeting may each take.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The password in [`PASSWORD_VARIABLE`], unless it is unset or empty.
pub fn password_from_environment() -> Option<Vec<u8>> {
    let password = std::env::var_os(PASSWORD_VARIABLE)?.into_encoded_bytes();
    (!password.is_empty()).then_some(password)
}

/// One connection to the service, speaking RESP 3.
#[derive(Debug)]
pub struct Client {
    unsent: Vec<u8>,
    replies: Replies,
}

impl Client {
    /// Connects to `address` (`host:port`), with the password in `ITAB_PASSWORD` if there is one.
    pub fn connect(address: impl ToString) -> Result<Client, ClientError> {
        Client::connect_with_password(address, password_from_environment().as_deref())
    }

    /// Connects to `address` (`host:port`) with the given password, or none.
    pub fn connect_with_password(
        address: impl ToString,
        password: Option<&[u8]>,
    ) -> Result<Client, ClientError> {
        Client::greet(address.to_string(), password, None)
    }

    /// Like [`Client::connect`], and asks a first question in the same round trip.
    pub(crate) fn connect_and_ask<Q: Question>(
        address: String,
        query: &Query<Q>,
    ) -> Result<(Client, Q::Answer), ClientError> {
        let password = password_from_environment();
        let mut client = Client::greet(address, password.as_deref(), Some(wire::encode(query)))?;
        let answer = client.receive_as()?;
        Ok((client, answer))
    }

    /// Sends `next` with the greeting, and leaves its reply to be received.
    fn greet(
        address: String,
        password: Option<&[u8]>,
        next: Option<Vec<String>>,
    ) -> Result<Client, ClientError> {
        let stream = open(&address).map_err(|error| ClientError::Connect { address, error })?;
        stream.set_nodelay(true)?;
        let mut client = Client { unsent: Vec::new(), replies: Replies::new(stream) };
        client.set_timeout(Some(CONNECT_TIMEOUT))?;
        match password {
            Some(password) => client.send(&[b"HELLO", &b"3"[..], b"AUTH", b"default", password]),
            None => client.send(&["HELLO", "3"]),
        }
        next.inspect(|request| client.send(request));
        client.receive_as::<IgnoredAny>()?;
        client.set_timeout(None)?;
        Ok(client)
    }

    /// Sets how long a call waits on a silent service. At first it waits for ever.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        self.replies.stream.set_read_timeout(timeout)?;
        self.replies.stream.set_write_timeout(timeout)
    }

    /// Sends one command and returns its reply, as [`Client::receive`] does.
    pub fn call(&mut self, command: &[impl AsRef<[u8]>]) -> Result<Value, ClientError> {
        self.send(command);
        self.receive()
    }

    /// Asks one of the command line's questions.
    pub fn answer<Q: Question>(&mut self, query: &Query<Q>) -> Result<Q::Answer, ClientError> {
        self.send(&wire::encode(query));
        self.receive_as()
    }

    /// Queues a command. The next [`Client::receive`] sends all that are queued, as a pipeline.
    pub fn send(&mut self, command: &[impl AsRef<[u8]>]) {
        resp::encode_request(&mut self.unsent, command);
    }

    /// The next reply. Maps keep their order. An error inside an array, as from `MIMPLEMENTS`,
    /// becomes `{"error": message, "code": code}`.
    pub fn receive(&mut self) -> Result<Value, ClientError> {
        self.receive_as()
    }

    /// The next reply, read straight into a `T` as if it were JSON.
    pub fn receive_as<T: DeserializeOwned>(&mut self) -> Result<T, ClientError> {
        let sent = self.replies.stream.write_all(&self.unsent);
        self.unsent.clear();
        match (sent, self.replies.read()) {
            // A service that hung up has often said why, which tells more than a broken pipe.
            (Err(error), Err(ClientError::Io(_))) => Err(error.into()),
            (_, reply) => reply,
        }
    }
}

fn open(address: &str) -> io::Result<TcpStream> {
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for candidate in address.to_socket_addrs()? {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&candidate, CONNECT_TIMEOUT));
    }
    outcome
}
