//! What Redis clients send on connecting: `HELLO`, `AUTH`, `CLIENT` and `SELECT`.

use serde_json::json;

use super::Session;
use super::command::{Excerpt, spells};
use super::turn::{Halt, Turn};
use crate::resp::{Protocol, Request};
use crate::service::counters::Count;

const DEFAULT_USER: &[u8] = b"default";

pub(super) const NO_AUTH: &str = "NOAUTH Authentication required: set ITAB_PASSWORD, or send AUTH";

impl Session {
    pub(super) fn hello(&mut self, turn: &mut Turn, request: &Request) -> Result<(), Halt> {
        let (protocol, version) = match (request.argument(1), turn.protocol) {
            (b"2", _) => (Protocol::Resp2, 2),
            (b"3", _) => (Protocol::Resp3, 3),
            (_, current) if request.len() == 1 => (current, 2 + current as u8),
            _ => return Err(Halt::error("NOPROTO unsupported protocol version")),
        };
        let options = Vec::from_iter(request.arguments(2));
        let mut rest = &options[..];
        while !rest.is_empty() {
            rest = match rest {
                [option, user, password, rest @ ..] if spells(option, "auth") => {
                    self.log_in(turn, user, password)?;
                    rest
                }
                [option, _, rest @ ..] if spells(option, "setname") => rest,
                _ => return Err(Halt::error("ERR syntax error in HELLO's options")),
            };
        }
        if !self.is_authenticated() {
            return Err(Halt::error(NO_AUTH));
        }
        turn.answer_pairs();
        turn.protocol = protocol;
        let greeting = json!({
            "server": "itab",
            "version": env!("CARGO_PKG_VERSION"),
            "proto": version,
            "id": self.id(),
            "mode": "standalone",
            "role": "master",
            "modules": [],
        });
        turn.reply().serialize(&greeting).map_err(|error| Halt::error(format_args!("ERR {error}")))
    }

    pub(super) fn auth(&mut self, turn: &mut Turn, request: &Request) -> Result<(), Halt> {
        match request.len() {
            2 if turn.state.options.password.is_none() => {
                return Err(Halt::error("ERR AUTH called without any password configured"));
            }
            2 => self.log_in(turn, DEFAULT_USER, request.argument(1))?,
            _ => self.log_in(turn, request.argument(1), request.argument(2))?,
        }
        turn.reply().status("OK");
        Ok(())
    }

    fn log_in(&mut self, turn: &Turn, user: &[u8], guess: &[u8]) -> Result<(), Halt> {
        let password = turn.state.options.password.as_ref();
        if password.is_none_or(|password| password.admits(guess)) && user == DEFAULT_USER {
            self.authenticated = true;
            return Ok(());
        }
        turn.tally.add(Count::AuthFailures, 1);
        Err(Halt::error("WRONGPASS invalid username-password pair"))
    }

    pub(super) fn client(&self, turn: &mut Turn, request: &Request) -> Result<(), Halt> {
        match request.argument(1) {
            word if spells(word, "id") => turn.reply().integer(self.id() as i64),
            word if spells(word, "setname") || spells(word, "setinfo") => turn.reply().status("OK"),
            word => {
                return Err(Halt::error(format_args!(
                    "ERR unknown subcommand '{}'",
                    Excerpt(word)
                )));
            }
        }
        Ok(())
    }
}

pub(super) fn select(turn: &mut Turn, request: &Request) -> Result<(), Halt> {
    if request.argument(1) != b"0" {
        return Err(Halt::error("ERR DB index is out of range"));
    }
    turn.reply().status("OK");
    Ok(())
}
