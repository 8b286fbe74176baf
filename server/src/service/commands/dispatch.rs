//! The loop over a client's requests, which finds each one's command and runs it.

use super::WorkClass;
use super::batch::{RequestBatch, WorkerContext};
use super::command::{self, Command};
use super::error::CommandError;
use super::handshake::{self, NO_AUTH};
use super::introspection;
use super::session::{Session, Violation};
use crate::resp::{Progress, Protocol, ReplyWriter, Request, RequestLimits, ShortRequest};
use crate::service::figures;
use crate::watch::ReloadError;

/// Enough for `HELLO` with a password and a name.
const BEFORE_AUTH: RequestLimits =
    RequestLimits { arguments: 10, line_bytes: 4 << 10, request_bytes: 4 << 10 };

/// How many refusals a client may earn by a wrong password, or by having given none. This also
/// bounds the replies that are kept for such a client.
const MAX_REFUSALS: u8 = 32;

/// Why a batch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::service) enum Stop {
    /// Every whole request has been answered.
    NeedsInput,
    /// Other clients are due a turn.
    Yield,
    /// The next request has to run on a thread of this class.
    Offload(WorkClass),
    /// The last request was `RELOAD`, and its reply is owed.
    Reload,
    /// Nothing more will be answered.
    Close,
}

impl Session {
    /// Answers requests from `input` into `output`. Returns how many bytes it has finished with.
    pub(in crate::service) fn run(
        &mut self,
        context: &mut WorkerContext,
        input: &[u8],
        output: &mut Vec<u8>,
    ) -> (usize, Stop) {
        let (mut batch, parser) = context.begin(output, self.protocol);
        let mut rest = input;
        let stop = loop {
            let limits =
                if self.authenticated { &batch.state.options.limits.request } else { &BEFORE_AUTH };
            if self.is_plain() && ShortRequest::is_within(limits) {
                let after = batch.implements_run(rest);
                if after.len() < rest.len() {
                    (rest, self.progress) = (after, Progress::default());
                    match rest.is_empty() {
                        true => break Stop::NeedsInput,
                        false if batch.is_over() => break Stop::Yield,
                        false => continue,
                    }
                }
            }
            let request = match parser.parse(rest, &mut self.progress, limits) {
                Ok(Some(request)) => request,
                Ok(None) => break Stop::NeedsInput,
                Err(error) => break self.disconnect(&mut batch, Violation::Protocol(error)),
            };
            let stop = match self.execute(&mut batch, &request) {
                Ok(stop) => stop,
                Err(CommandError::TooSlow(class)) => break Stop::Offload(class),
                Err(CommandError::Cancelled) => break Stop::Yield,
                Err(error) => self.reject(&mut batch, error),
            };
            batch.commands += u64::from(!request.is_empty());
            rest = &rest[request.wire_length()..];
            match stop {
                Some(stop) => break stop,
                None if !rest.is_empty() && batch.is_over() => break Stop::Yield,
                None => {}
            }
        };
        batch.flush();
        self.protocol = batch.protocol;
        (input.len() - rest.len(), stop)
    }

    /// Whether requests are run as they come, and neither refused nor queued.
    #[inline(always)]
    fn is_plain(&self) -> bool {
        self.authenticated && self.transaction.is_none()
    }

    #[inline(always)]
    pub(super) fn execute(
        &mut self,
        batch: &mut RequestBatch,
        request: &Request,
    ) -> Result<Option<Stop>, CommandError> {
        if self.is_plain()
            && request.len() == 3
            && command::spells(request.argument(0), "implements")
        {
            return batch.implements(request).map(|()| None);
        }
        self.admit(batch, request)
    }

    /// Decides whether a request is refused, queued or run.
    #[inline(never)]
    fn admit(
        &mut self,
        batch: &mut RequestBatch,
        request: &Request,
    ) -> Result<Option<Stop>, CommandError> {
        use Command::{Auth, Discard, Exec, Hello, Multi, Quit, Reset};
        if request.is_empty() {
            // It adds no output, so only the clock can end a batch of these.
            batch.worked = true;
            return Ok(None);
        }
        if command::is_http(request) {
            return Ok(Some(self.disconnect(batch, Violation::Http)));
        }
        let command = Command::of(request).map_err(CommandError::reply);
        match (command, &mut self.transaction) {
            (Ok(command @ (Auth | Hello | Quit)), None) => self.perform(batch, command, request),
            _ if !self.authenticated => Err(CommandError::reply(NO_AUTH)),
            (Ok(command @ (Multi | Exec | Discard | Reset | Quit)), _) => {
                self.perform(batch, command, request)
            }
            (command, None) => self.perform(batch, command?, request),
            (command, Some(transaction)) => {
                let limits = &batch.state.options.limits;
                let queued = command.and_then(|command| transaction.push(command, request, limits));
                queued.inspect_err(|_| transaction.abort())?;
                batch.reply().encoded(b"+QUEUED\r\n");
                Ok(None)
            }
        }
    }

    fn perform(
        &mut self,
        batch: &mut RequestBatch,
        command: Command,
        request: &Request,
    ) -> Result<Option<Stop>, CommandError> {
        match command {
            Command::Implements => batch.implements(request)?,
            Command::MImplements => batch.mimplements(request)?,
            Command::Itab => batch.itab(request)?,
            Command::Assert => batch.assert(request)?,
            Command::Switch => batch.switch(request)?,
            Command::Question(class, handler) => batch.question(request, class, handler)?,
            Command::Info => info(batch, request),
            Command::Ping if request.len() == 1 => batch.reply().encoded(b"+PONG\r\n"),
            Command::Ping | Command::Echo => {
                batch.require(WorkClass::for_size(1, request.wire_length()))?;
                batch.reply().bulk(request.argument(1));
            }
            Command::Hello => self.hello(batch, request)?,
            Command::Auth => self.auth(batch, request)?,
            Command::Client => self.client(batch, request)?,
            Command::Select => handshake::select(batch, request)?,
            Command::Introspect => introspection::command(batch, request)?,
            Command::Reset => self.reset(batch),
            // No key can be watched, but connection pools send this to be sure.
            Command::Unwatch => batch.reply().status("OK"),
            Command::Multi => self.multi(batch)?,
            Command::Exec => self.exec(batch)?,
            Command::Discard => {
                self.transaction
                    .take()
                    .ok_or_else(|| CommandError::reply("ERR DISCARD without MULTI"))?;
                batch.reply().status("OK");
            }
            Command::Reload => return Ok(Some(Stop::Reload)),
            Command::Quit => {
                batch.reply().status("OK");
                return Ok(Some(Stop::Close));
            }
        }
        Ok(None)
    }

    #[cold]
    fn reject(&mut self, batch: &mut RequestBatch, error: CommandError) -> Option<Stop> {
        batch.reply_error(error);
        self.refusals += u8::from(!self.authenticated);
        (self.refusals >= MAX_REFUSALS).then(|| self.disconnect(batch, Violation::Guessing))
    }

    #[cold]
    fn disconnect(&mut self, batch: &mut RequestBatch, violation: Violation) -> Stop {
        if let Violation::Protocol(_) = violation {
            batch.reply().error(format_args!("ERR {violation}"));
        }
        (self.violation, self.transaction) = (Some(violation), None);
        Stop::Close
    }
}

fn info(batch: &mut RequestBatch, request: &Request) {
    batch.flush();
    batch.worked = true;
    let text = figures::info(batch.state, &Vec::from_iter(request.arguments(1)));
    batch.reply().bulk(text.as_bytes());
}

/// The reply that is owed after [`Stop::Reload`].
pub(in crate::service) fn write_reload(outcome: Result<(), ReloadError>) -> Vec<u8> {
    let mut reply = Vec::new();
    let mut writer = ReplyWriter::new(&mut reply, Protocol::Resp2);
    match outcome {
        Ok(()) => writer.status("OK"),
        Err(why) => writer.error(format_args!("ERR cannot reload, so the old source stays: {why}")),
    }
    reply
}
