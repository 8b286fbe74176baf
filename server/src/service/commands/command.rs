//! The commands' names, and how many arguments each takes.

use std::fmt;

use super::WorkClass;
use crate::resp::Request;
use crate::wire::QuestionCommand;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Implements,
    MImplements,
    Itab,
    Assert,
    Switch,
    /// One of the command line's questions, and the class of thread that answers it.
    Question(WorkClass),
    Reload,
    Info,
    Ping,
    Echo,
    Hello,
    Auth,
    Client,
    Select,
    Multi,
    Exec,
    Discard,
    Quit,
}

const ANY: usize = usize::MAX;

/// Each name that is no question's, with its fewest and most arguments. The busiest come first.
const COMMANDS: &[(&str, Command, usize, usize)] = &[
    ("implements", Command::Implements, 2, 2),
    ("mimplements", Command::MImplements, 2, ANY),
    ("itab", Command::Itab, 2, 2),
    ("assert", Command::Assert, 3, 3),
    ("switch", Command::Switch, 1, ANY),
    ("ping", Command::Ping, 0, 1),
    ("info", Command::Info, 0, 16),
    ("echo", Command::Echo, 1, 1),
    ("hello", Command::Hello, 0, 6),
    ("auth", Command::Auth, 1, 2),
    ("client", Command::Client, 1, ANY),
    ("select", Command::Select, 1, 1),
    ("multi", Command::Multi, 0, 0),
    ("exec", Command::Exec, 0, 0),
    ("discard", Command::Discard, 0, 0),
    ("reload", Command::Reload, 0, 0),
    ("quit", Command::Quit, 0, ANY),
];

/// Why a request is no command. Arguments are never repeated, since one may be a password.
#[derive(Debug, thiserror::Error)]
pub(super) enum BadCommand<'a> {
    #[error("ERR unknown command '{0}'")]
    Unknown(Excerpt<'a>),
    #[error("ERR wrong number of arguments for '{0}' command")]
    Arity(&'static str),
}

impl Command {
    #[inline]
    pub(super) fn of<'a>(request: &Request<'a>) -> Result<Command, BadCommand<'a>> {
        let word = request.argument(0);
        let found = COMMANDS.iter().find(|(name, ..)| spells(word, name));
        let found = found.copied().or_else(|| {
            let question = QuestionCommand::named(word)?;
            let class = if question.searches { WorkClass::Listing } else { WorkClass::Short };
            Some((question.name, Command::Question(class), question.operands.len(), ANY))
        });
        let (name, command, fewest, most) = found.ok_or(BadCommand::Unknown(Excerpt(word)))?;
        let fits = (fewest..=most).contains(&(request.len() - 1));
        if fits { Ok(command) } else { Err(BadCommand::Arity(name)) }
    }
}

/// Whether `word` is `name`, which is all lower-case letters, in any case.
#[inline(always)]
pub(super) fn spells(word: &[u8], name: &str) -> bool {
    let differences = |sum, (a, b): (&u8, u8)| sum | ((a | 0x20) ^ b);
    word.len() == name.len() && word.iter().zip(name.bytes()).fold(0, differences) == 0
}

/// Whether the request is a line of HTTP, by which a web page could reach a local service.
pub(super) fn is_http(request: &Request) -> bool {
    let word = request.argument(0);
    spells(word, "post")
        || word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"host:"))
        || request.len() == 3
            && matches!(request.argument(2), b"HTTP/1.0" | b"HTTP/1.1" | b"HTTP/2.0")
}

/// The start of a client's text, for an error.
#[derive(Debug)]
pub(super) struct Excerpt<'a>(pub(super) &'a [u8]);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(128));
        write!(f, "{}{}", String::from_utf8_lossy(shown), if rest.is_empty() { "" } else { "..." })
    }
}
