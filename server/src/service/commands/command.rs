//! The commands' names, their arguments, and what each does.

use std::fmt;
use std::sync::LazyLock;

use itab_core::query::{Budget, Query, QueryError, Question};
use itab_core::workspace::Snapshot;

use super::WorkClass;
use super::argument::{Argument, optional, required};
use crate::resp::{ReplyWriter, Request};
use crate::wire;

/// Reads a question's arguments, and writes the answer. On an error it writes nothing.
pub(super) type Handler =
    fn(&[&[u8]], &Snapshot, &Budget, &mut ReplyWriter<'_>) -> Result<(), QueryError>;

#[derive(Clone, Copy)]
pub(super) enum Command {
    Implements,
    MImplements,
    Itab,
    Assert,
    Switch,
    /// One of the command line's questions, and the class of thread that answers it.
    Question(WorkClass, Handler),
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

const ANY: usize = usize::MAX;

pub(super) struct Spec {
    pub(super) name: &'static str,
    pub(super) command: Command,
    /// The fewest and the most arguments.
    pub(super) arity: (usize, usize),
    pub(super) arguments: &'static [Argument],
    pub(super) summary: &'static str,
}

const fn spec(
    name: &'static str,
    command: Command,
    arity: (usize, usize),
    arguments: &'static [Argument],
    summary: &'static str,
) -> Spec {
    Spec { name, command, arity, arguments, summary }
}

/// Each command that is no question. The busiest come first.
#[rustfmt::skip]
const COMMANDS: &[Spec] = &[
    spec("implements", Command::Implements, (2, 2), &[required("type"), required("interface")], "Say whether a type implements an interface"),
    spec("mimplements", Command::MImplements, (2, ANY), &[required("type"), required("interface").repeated()], "Say which of these interfaces a type implements"),
    spec("itab", Command::Itab, (2, 2), &[required("type"), required("interface")], "List a type's methods in an interface's order"),
    spec("assert", Command::Assert, (3, 3), &[required("static"), required("dynamic"), required("target")], "Say whether a type assertion would panic"),
    spec("switch", Command::Switch, (1, ANY), &[required("dynamic"), optional("case").repeated()], "Find the case that a type switch would take"),
    spec("ping", Command::Ping, (0, 1), &[optional("text")], "Reply PONG, or the text"),
    spec("info", Command::Info, (0, 16), &[optional("section").repeated()], "Show the service's figures"),
    spec("echo", Command::Echo, (1, 1), &[required("text")], "Reply with the text"),
    spec("hello", Command::Hello, (0, 6), &[optional("version"), optional("user-and-password").after("auth"), optional("name").after("setname")], "Choose the protocol, and describe the service"),
    spec("auth", Command::Auth, (1, 2), &[optional("user"), required("password")], "Give the password"),
    spec("client", Command::Client, (1, ANY), &[required("subcommand"), optional("argument").repeated()], "Get the connection's ID; SETNAME and SETINFO change nothing"),
    spec("select", Command::Select, (1, 1), &[required("index")], "Accept database 0, and change nothing"),
    spec("command", Command::Introspect, (0, 256), &[optional("subcommand"), optional("name").repeated()], "Describe the commands: COUNT, LIST, INFO or DOCS"),
    spec("multi", Command::Multi, (0, 0), &[], "Start queueing commands, to answer from one version of the source"),
    spec("exec", Command::Exec, (0, 0), &[], "Run the queued commands"),
    spec("discard", Command::Discard, (0, 0), &[], "Drop the queued commands"),
    spec("unwatch", Command::Unwatch, (0, 0), &[], "Change nothing"),
    spec("reset", Command::Reset, (0, 0), &[], "Make the connection as it was when new"),
    spec("reload", Command::Reload, (0, 0), &[], "Read the source again"),
    spec("quit", Command::Quit, (0, ANY), &[], "Close the connection"),
];

static QUESTIONS: LazyLock<Vec<Spec>> =
    LazyLock::new(|| itab_core::each_question!(question).into());

fn question<Q: Question>() -> Spec {
    let class = if Q::SEARCHES { WorkClass::Listing } else { WorkClass::Short };
    let command = Command::Question(class, |arguments, snapshot, budget, reply| {
        let answer = snapshot.answer_within(&wire::parse::<Q>(arguments)?, budget)?;
        // RESP is up to half as long again as JSON, and growing a long reply would copy it.
        reply.reserve(2 * budget.spent());
        reply.serialize(&answer).map_err(|error| QueryError::Invalid(error.to_string()))
    });
    let arguments = Vec::from_iter(Query::<Q>::default().parameters().iter().map(Argument::from));
    let operands = arguments.iter().filter(|it| !it.is_optional).count();
    spec(Q::NAME, command, (operands, ANY), arguments.leak(), Q::SUMMARY)
}

impl Spec {
    pub(super) fn all() -> impl Iterator<Item = &'static Spec> {
        COMMANDS.iter().chain(QUESTIONS.iter())
    }

    #[inline]
    pub(super) fn named(word: &[u8]) -> Option<&'static Spec> {
        let is_named = |spec: &&Spec| spells(word, spec.name);
        COMMANDS.iter().find(is_named).or_else(|| QUESTIONS.iter().find(is_named))
    }
}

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
        let &Spec { name, command, arity: (fewest, most), .. } =
            Spec::named(word).ok_or(BadCommand::Unknown(Excerpt(word)))?;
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
