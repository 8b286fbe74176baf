//! One client's place in the conversation, and the loop over its requests.

use std::sync::Arc;

use super::Lane;
use super::command::{self, Command};
use super::greeting::{self, NO_AUTH};
use super::transaction::Transaction;
use super::turn::{Desk, Halt, Turn};
use crate::resp::{Progress, Protocol, ProtocolError, ReplyWriter, Request, RequestLimits};
use crate::service::counters::Count;
use crate::service::{Options, figures};

/// Enough for `HELLO` with a password and a name.
const BEFORE_AUTH: RequestLimits =
    RequestLimits { arguments: 10, line_bytes: 4 << 10, request_bytes: 4 << 10 };

/// How many refusals a client may earn by a wrong password, or by having given none. This also
/// bounds the replies that are kept for such a client.
const MAX_STRIKES: u8 = 32;

/// Why a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::service) enum Stop {
    /// Every whole request has been answered.
    NeedsInput,
    /// Other clients are due a turn.
    Yield,
    /// The next request has to run in this lane.
    Offload(Lane),
    /// The last request was `RELOAD`, and its reply is owed.
    Reload,
    /// Nothing more will be answered.
    Close,
}

/// Why a client is turned away.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(in crate::service) enum Offence {
    #[error("Protocol error: {0}")]
    Protocol(ProtocolError),
    #[error("it sent HTTP, as a web page might to reach this service")]
    Http,
    #[error("too many requests without the right password")]
    Guessing,
}

#[derive(Default)]
pub(in crate::service) struct Session {
    id: u64,
    protocol: Protocol,
    progress: Progress,
    pub(super) authenticated: bool,
    strikes: u8,
    pub(super) transaction: Option<Box<Transaction>>,
    offence: Option<Offence>,
}

impl Session {
    pub(in crate::service) fn new(id: u64, options: &Options) -> Session {
        Session { id, authenticated: options.password.is_none(), ..Session::default() }
    }

    /// Moves the session out, leaving one with the same id that allows nothing.
    pub(in crate::service) fn take(&mut self) -> Session {
        std::mem::replace(self, Session { id: self.id, ..Session::default() })
    }

    pub(in crate::service) fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    pub(in crate::service) fn is_authenticated(&self) -> bool {
        self.authenticated
    }

    #[inline]
    pub(in crate::service) fn queued_bytes(&self) -> usize {
        self.transaction.as_ref().map_or(0, |transaction| transaction.bytes())
    }

    /// What the client did wrong, if that is why its turn ended with [`Stop::Close`].
    pub(in crate::service) fn take_offence(&mut self) -> Option<(Count, Offence)> {
        self.offence.take().map(|offence| (Count::ProtocolErrors, offence))
    }

    /// Answers requests from `input` into `output`. Returns how many bytes it has finished with.
    pub(in crate::service) fn run(
        &mut self,
        desk: &mut Desk,
        input: &[u8],
        output: &mut Vec<u8>,
    ) -> (usize, Stop) {
        let (mut turn, parser) = desk.begin(output, self.protocol);
        let mut rest = input;
        let stop = loop {
            let limits =
                if self.authenticated { &turn.state.options.limits.request } else { &BEFORE_AUTH };
            let request = match parser.parse(rest, &mut self.progress, limits) {
                Ok(Some(request)) => request,
                Ok(None) => break Stop::NeedsInput,
                Err(error) => break self.turn_away(&mut turn, Offence::Protocol(error)),
            };
            let stop = match self.execute(&mut turn, &request) {
                Ok(stop) => stop,
                Err(Halt::Needs(lane)) => break Stop::Offload(lane),
                Err(error) => self.reject(&mut turn, error),
            };
            turn.commands += u64::from(!request.is_empty());
            rest = &rest[request.wire_length()..];
            match stop {
                Some(stop) => break stop,
                None if !rest.is_empty() && turn.is_over() => break Stop::Yield,
                None => {}
            }
        };
        turn.settle();
        self.protocol = turn.protocol;
        (input.len() - rest.len(), stop)
    }

    #[inline(always)]
    pub(super) fn execute(
        &mut self,
        turn: &mut Turn,
        request: &Request,
    ) -> Result<Option<Stop>, Halt> {
        let plain = self.authenticated && self.transaction.is_none();
        if plain && request.len() == 3 && command::spells(request.argument(0), "implements") {
            return turn.implements(request).map(|()| None);
        }
        self.admit(turn, request)
    }

    /// Decides whether a request is refused, queued or run.
    #[inline(never)]
    fn admit(&mut self, turn: &mut Turn, request: &Request) -> Result<Option<Stop>, Halt> {
        use Command::{Auth, Discard, Exec, Hello, Multi, Quit};
        if request.is_empty() {
            // It adds no output, so only the clock can end a turn of these.
            turn.worked = true;
            return Ok(None);
        }
        if command::is_http(request) {
            return Ok(Some(self.turn_away(turn, Offence::Http)));
        }
        let command = Command::of(request).map_err(Halt::error);
        match (command, &mut self.transaction) {
            (Ok(command @ (Auth | Hello | Quit)), None) => self.perform(turn, command, request),
            _ if !self.authenticated => Err(Halt::error(NO_AUTH)),
            (Ok(command @ (Multi | Exec | Discard | Quit)), _) => {
                self.perform(turn, command, request)
            }
            (command, None) => self.perform(turn, command?, request),
            (command, Some(transaction)) => {
                let limits = &turn.state.options.limits;
                let queued = command.and_then(|command| transaction.push(command, request, limits));
                queued.inspect_err(|_| transaction.abort())?;
                turn.reply().encoded(b"+QUEUED\r\n");
                Ok(None)
            }
        }
    }

    fn perform(
        &mut self,
        turn: &mut Turn,
        command: Command,
        request: &Request,
    ) -> Result<Option<Stop>, Halt> {
        match command {
            Command::Implements => turn.implements(request)?,
            Command::MImplements => turn.mimplements(request)?,
            Command::Itab => turn.itab(request)?,
            Command::Assert => turn.assert(request)?,
            Command::Switch => turn.switch(request)?,
            Command::Question(lane) => turn.question(request, lane)?,
            Command::Info => info(turn, request),
            Command::Ping if request.len() == 1 => turn.reply().encoded(b"+PONG\r\n"),
            Command::Ping | Command::Echo => {
                turn.require(Lane::for_size(1, request.wire_length()))?;
                turn.reply().bulk(request.argument(1));
            }
            Command::Hello => self.hello(turn, request)?,
            Command::Auth => self.auth(turn, request)?,
            Command::Client => self.client(turn, request)?,
            Command::Select => greeting::select(turn, request)?,
            Command::Multi => self.multi(turn)?,
            Command::Exec => self.exec(turn)?,
            Command::Discard => {
                self.transaction.take().ok_or_else(|| Halt::error("ERR DISCARD without MULTI"))?;
                turn.reply().status("OK");
            }
            Command::Reload => return Ok(Some(Stop::Reload)),
            Command::Quit => {
                turn.reply().status("OK");
                return Ok(Some(Stop::Close));
            }
        }
        Ok(None)
    }

    #[cold]
    fn reject(&mut self, turn: &mut Turn, error: Halt) -> Option<Stop> {
        turn.reply_error(error);
        self.strikes += u8::from(!self.authenticated);
        (self.strikes >= MAX_STRIKES).then(|| self.turn_away(turn, Offence::Guessing))
    }

    #[cold]
    fn turn_away(&mut self, turn: &mut Turn, offence: Offence) -> Stop {
        if let Offence::Protocol(_) = offence {
            turn.reply().error(format_args!("ERR {offence}"));
        }
        (self.offence, self.transaction) = (Some(offence), None);
        Stop::Close
    }
}

fn info(turn: &mut Turn, request: &Request) {
    turn.settle();
    turn.worked = true;
    let text = figures::info(turn.state, &Vec::from_iter(request.arguments(1)));
    turn.reply().bulk(text.as_bytes());
}

/// The reply that is owed after [`Stop::Reload`].
pub(in crate::service) fn write_reload(outcome: Result<(), Arc<str>>) -> Vec<u8> {
    let mut reply = Vec::new();
    let mut writer = ReplyWriter::new(&mut reply, Protocol::Resp2);
    match outcome {
        Ok(()) => writer.status("OK"),
        Err(why) => writer.error(format_args!("ERR cannot reload, so the old source stays: {why}")),
    }
    reply
}
