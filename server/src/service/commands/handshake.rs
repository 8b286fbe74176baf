//! What Redis clients send on connecting: `HELLO`, `AUTH`, `CLIENT`, `SELECT` and `RESET`.

use serde_json::json;

use super::Session;
use super::batch::RequestBatch;
use super::command::{Excerpt, spells};
use super::error::CommandError;
use crate::resp::{Protocol, Request};
use crate::service::counters::Count;

const DEFAULT_USER: &[u8] = b"default";

pub(super) const NO_AUTH: &str = "NOAUTH Authentication required: set ITAB_PASSWORD, or send AUTH";

impl Session {
    pub(super) fn hello(
        &mut self,
        batch: &mut RequestBatch,
        request: &Request,
    ) -> Result<(), CommandError> {
        let protocol = match request.argument(1) {
            b"2" => Protocol::Resp2,
            b"3" => Protocol::Resp3,
            _ if request.len() == 1 => batch.protocol,
            _ => return Err(CommandError::reply("NOPROTO unsupported protocol version")),
        };
        let options = Vec::from_iter(request.arguments(2));
        let mut rest = &options[..];
        while !rest.is_empty() {
            rest = match rest {
                [option, user, password, rest @ ..] if spells(option, "auth") => {
                    self.log_in(batch, user, password)?;
                    rest
                }
                [option, _, rest @ ..] if spells(option, "setname") => rest,
                _ => return Err(CommandError::reply("ERR syntax error in HELLO's options")),
            };
        }
        if !self.authenticated {
            return Err(CommandError::reply(NO_AUTH));
        }
        batch.answer_pairs();
        batch.protocol = protocol;
        let greeting = json!({
            "server": "itab",
            "version": env!("CARGO_PKG_VERSION"),
            "proto": if protocol == Protocol::Resp3 { 3 } else { 2 },
            "id": self.id,
            "mode": "standalone",
            "role": "master",
            "modules": [],
        });
        batch
            .reply()
            .serialize(&greeting)
            .map_err(|error| CommandError::reply(format_args!("ERR {error}")))
    }

    pub(super) fn auth(
        &mut self,
        batch: &mut RequestBatch,
        request: &Request,
    ) -> Result<(), CommandError> {
        match request.len() {
            2 if batch.state.options.password.is_none() => {
                return Err(CommandError::reply("ERR AUTH called without any password configured"));
            }
            2 => self.log_in(batch, DEFAULT_USER, request.argument(1))?,
            _ => self.log_in(batch, request.argument(1), request.argument(2))?,
        }
        batch.reply().status("OK");
        Ok(())
    }

    /// Makes the connection as it was when new.
    pub(super) fn reset(&mut self, batch: &mut RequestBatch) {
        batch.reply().status("RESET");
        *self = Session::new(self.id, &batch.state.options);
        batch.protocol = Protocol::default();
    }

    fn log_in(
        &mut self,
        batch: &RequestBatch,
        user: &[u8],
        guess: &[u8],
    ) -> Result<(), CommandError> {
        let password = batch.state.options.password.as_ref();
        if password.is_none_or(|password| password.admits(guess)) && user == DEFAULT_USER {
            self.authenticated = true;
            return Ok(());
        }
        batch.counters.add(Count::AuthFailures, 1);
        Err(CommandError::reply("WRONGPASS invalid username-password pair"))
    }

    pub(super) fn client(
        &self,
        batch: &mut RequestBatch,
        request: &Request,
    ) -> Result<(), CommandError> {
        match request.argument(1) {
            word if spells(word, "id") => batch.reply().integer(self.id as i64),
            word if spells(word, "setname") || spells(word, "setinfo") => {
                batch.reply().status("OK")
            }
            word => {
                return Err(CommandError::reply(format_args!(
                    "ERR unknown subcommand '{}'",
                    Excerpt(word)
                )));
            }
        }
        Ok(())
    }
}

pub(super) fn select(batch: &mut RequestBatch, request: &Request) -> Result<(), CommandError> {
    if request.argument(1) != b"0" {
        return Err(CommandError::reply("ERR DB index is out of range"));
    }
    batch.reply().status("OK");
    Ok(())
}
