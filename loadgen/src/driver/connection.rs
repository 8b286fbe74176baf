//! One connection under load: what it still has to write, and what it waits for.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::time::Duration;

use itab::resp::{self, ReplyScan, Token};
use mio::net::TcpStream;

use super::recorder::{Pipeline, Recorder};
use super::stage::Nanos;
use crate::failure::{Failure, quote};
use crate::workload::{Request, Workload};

pub struct Connection {
    pub socket: TcpStream,
    /// Requests that await a reply, oldest first, and the pipelines that they were sent in.
    pub requests: VecDeque<Request>,
    pub pipelines: VecDeque<Pipeline>,
    unwritten: VecDeque<u8>,
    partial_reply: Vec<u8>,
    scan: ReplyScan,
}

impl Connection {
    /// Connects, and waits for one reply to know that the service has taken the connection.
    pub fn open(
        address: SocketAddr,
        password: Option<&[u8]>,
        timeout: Duration,
    ) -> Result<Connection, Failure> {
        let socket = std::net::TcpStream::connect_timeout(&address, timeout)
            .map_err(|error| Failure::Connect { address: address.to_string(), error })?;
        let reply =
            greet(&socket, password, timeout).map_err(|e| Failure::of_socket(e, timeout))?;
        match resp::parse_token(&reply) {
            Ok(Some((Token::Status(_), _))) => {}
            Ok(Some((Token::Error(text), _))) => {
                return Err(Failure::refusal("a connection", text));
            }
            _ => return Err(Failure::Protocol(format!("it greeted with {}", quote(&reply)))),
        }
        socket.set_nonblocking(true).map_err(Failure::Lost)?;
        Ok(Connection {
            socket: TcpStream::from_std(socket),
            requests: VecDeque::new(),
            pipelines: VecDeque::new(),
            unwritten: VecDeque::new(),
            partial_reply: Vec::new(),
            scan: ReplyScan::default(),
        })
    }

    /// Writes what the socket takes now, and keeps the rest for [`Connection::flush`].
    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        let written = if self.unwritten.is_empty() { write(&self.socket, bytes)? } else { 0 };
        self.unwritten.extend(&bytes[written..]);
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        while !self.unwritten.is_empty() {
            let front = self.unwritten.as_slices().0;
            let (written, offered) = (write(&self.socket, front)?, front.len());
            self.unwritten.drain(..written);
            if written < offered {
                break;
            }
        }
        Ok(())
    }

    /// Reads into `buffer`, and returns how much there was.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Failure> {
        match self.socket.read(buffer) {
            Ok(0) => Err(Failure::Lost(closed())),
            Ok(count) => Ok(count),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(0),
            Err(error) => Err(Failure::Lost(error)),
        }
    }

    /// Judges and times the replies that `bytes`, read at `now`, complete.
    pub fn receive(
        &mut self,
        bytes: &[u8],
        now: Nanos,
        workload: &Workload,
        recorder: &mut Recorder,
    ) -> Result<(), Failure> {
        let mut joined = std::mem::take(&mut self.partial_reply);
        let mut rest = bytes;
        if !joined.is_empty() {
            joined.extend_from_slice(bytes);
            if self.scan.resume(&joined) == Ok(None) {
                self.partial_reply = joined;
                return self.check_partial_reply().map_err(Failure::Protocol);
            }
            rest = &joined;
        }
        let awaited = self.requests.len();
        let mut outcome = Ok(());
        while let Some(request) = self.requests.front() {
            match workload.judge(request, rest, &mut recorder.totals.verdicts) {
                Ok(Some(length)) => rest = &rest[length..],
                Ok(None) => break,
                Err(error) => {
                    outcome = Err(format!("{error}: {}", quote(rest)));
                    break;
                }
            }
            self.requests.pop_front();
        }
        self.time_replies((awaited - self.requests.len()) as u64, now, recorder);
        self.partial_reply.extend_from_slice(rest);
        self.scan = ReplyScan::default();
        outcome.and_then(|()| self.check_partial_reply()).map_err(Failure::Protocol)
    }

    fn time_replies(&mut self, mut replies: u64, now: Nanos, recorder: &mut Recorder) {
        while let (1.., Some(oldest)) = (replies, self.pipelines.front_mut()) {
            let requests = replies.min(oldest.requests);
            recorder.answered(Pipeline { requests, ..*oldest }, now);
            replies -= requests;
            oldest.requests -= requests;
            if oldest.requests == 0 {
                self.pipelines.pop_front();
            }
        }
    }

    fn check_partial_reply(&self) -> Result<(), String> {
        match self.requests.front().map(Request::longest_reply) {
            _ if self.partial_reply.is_empty() => Ok(()),
            None => Err(format!("a reply to no request: {}", quote(&self.partial_reply))),
            Some(most) if self.partial_reply.len() > most => {
                Err(format!("a reply of more than {most} bytes"))
            }
            Some(_) => Ok(()),
        }
    }
}

/// Writes until the socket would block, so that its next edge is sure to come.
fn write(mut socket: &TcpStream, bytes: &[u8]) -> Result<usize, Failure> {
    let mut written = 0;
    while written < bytes.len() {
        match socket.write(&bytes[written..]) {
            Ok(count) => written += count,
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) => return Err(Failure::Lost(error)),
        }
    }
    Ok(written)
}

/// Sends `AUTH` or `PING`, and returns the line that comes back.
fn greet(
    mut socket: &std::net::TcpStream,
    password: Option<&[u8]>,
    timeout: Duration,
) -> io::Result<Vec<u8>> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(timeout))?;
    let mut request = Vec::new();
    match password {
        // With the user named, as other clients do, a service that needs no password accepts any.
        Some(password) => resp::encode_request(&mut request, &[&b"AUTH"[..], b"default", password]),
        None => resp::encode_request(&mut request, &["PING"]),
    }
    socket.write_all(&request)?;
    let mut line = Vec::new();
    io::BufRead::read_until(&mut io::BufReader::new(socket.take(1024)), b'\n', &mut line)?;
    if line.is_empty() { Err(closed()) } else { Ok(line) }
}

fn closed() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "it was closed")
}
