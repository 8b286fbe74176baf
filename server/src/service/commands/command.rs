//! The commands' names, their arguments, and what each does.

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
    Introspect,
    Reset,
    Unwatch,
    Multi,
    Exec,
    Discard,
    Quit,
}

pub(super) const ANY: usize = usize::MAX;

pub(super) struct Spec {
    pub(super) name: &'static str,
    pub(super) command: Command,
    /// The fewest and the most arguments.
    pub(super) arity: (usize, usize),
    /// A word for each argument: `[optional]`, `repeated...`, `TOKEN`, or `TOKEN=value`.
    pub(super) usage: &'static str,
    pub(super) summary: &'static str,
}

const fn spec(
    name: &'static str,
    command: Command,
    arity: (usize, usize),
    usage: &'static str,
    summary: &'static str,
) -> Spec {
    Spec { name, command, arity, usage, summary }
}

/// Each command that is no question. The busiest come first.
#[rustfmt::skip]
pub(super) const COMMANDS: &[Spec] = &[
    spec("implements", Command::Implements, (2, 2), "type interface", "Say whether a type implements an interface"),
    spec("mimplements", Command::MImplements, (2, ANY), "type interface...", "Say which of these interfaces a type implements"),
    spec("itab", Command::Itab, (2, 2), "type interface", "List a type's methods in an interface's order"),
    spec("assert", Command::Assert, (3, 3), "static dynamic target", "Say whether a type assertion would panic"),
    spec("switch", Command::Switch, (1, ANY), "dynamic [case...]", "Find the case that a type switch would take"),
    spec("ping", Command::Ping, (0, 1), "[text]", "Reply PONG, or the text"),
    spec("info", Command::Info, (0, 16), "[section...]", "Show the service's figures"),
    spec("echo", Command::Echo, (1, 1), "text", "Reply with the text"),
    spec("hello", Command::Hello, (0, 6), "[version] [AUTH=user-and-password] [SETNAME=name]", "Choose the protocol, and describe the service"),
    spec("auth", Command::Auth, (1, 2), "[user] password", "Give the password"),
    spec("client", Command::Client, (1, ANY), "subcommand [argument...]", "Get the connection's ID; SETNAME and SETINFO change nothing"),
    spec("select", Command::Select, (1, 1), "index", "Accept database 0, and change nothing"),
    spec("command", Command::Introspect, (0, 256), "[subcommand] [name...]", "Describe the commands: COUNT, LIST, INFO or DOCS"),
    spec("multi", Command::Multi, (0, 0), "", "Start queueing commands, to answer from one version of the source"),
    spec("exec", Command::Exec, (0, 0), "", "Run the queued commands"),
    spec("discard", Command::Discard, (0, 0), "", "Drop the queued commands"),
    spec("unwatch", Command::Unwatch, (0, 0), "", "Change nothing"),
    spec("reset", Command::Reset, (0, 0), "", "Make the connection as it was when new"),
    spec("reload", Command::Reload, (0, 0), "", "Read the source again"),
    spec("quit", Command::Quit, (0, ANY), "", "Close the connection"),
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
        let found = COMMANDS.iter().find(|spec| spells(word, spec.name));
        let found = found.map(|spec| (spec.name, spec.command, spec.arity)).or_else(|| {
            let question = QuestionCommand::named(word)?;
            let class = if question.searches { WorkClass::Listing } else { WorkClass::Short };
            Some((question.name, Command::Question(class), (question.operands.len(), ANY)))
        });
        let (name, command, (fewest, most)) = found.ok_or(BadCommand::Unknown(Excerpt(word)))?;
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
