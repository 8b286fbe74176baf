//! Compares each reply with what the catalog says it must be.

use itab::resp::{self, MalformedReply, Token};
use serde::Serialize;

use super::mix::Command;
use super::pairs::Pair;
use super::requests::{Request, Workload};
use crate::failure::quote;

/// What the replies so far were worth.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verdicts {
    /// Pairs that were decided, rightly or not.
    pub answers: u64,
    pub wrong_answers: u64,
    pub errors: u64,
    /// `UNKNOWN` replies that incomplete listings excuse.
    pub unknown: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_wrong_answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_error: Option<String>,
}

impl Verdicts {
    /// Adds the faults of `other`, which count even where its answers are not measured.
    pub fn add_faults(&mut self, other: &Verdicts) {
        self.wrong_answers += other.wrong_answers;
        self.errors += other.errors;
        self.first_wrong_answer =
            self.first_wrong_answer.take().or(other.first_wrong_answer.clone());
        self.first_error = self.first_error.take().or(other.first_error.clone());
    }

    pub fn add(&mut self, other: &Verdicts) {
        self.answers += other.answers;
        self.unknown += other.unknown;
        self.add_faults(other);
    }
}

const FAILED_ASSERTION: &[u8] = b"PANIC interface conversion: ";

/// One reply, or one element of a batch's reply.
struct Reply<'a> {
    head: Token<'a>,
    bytes: &'a [u8],
}

impl<'a> Reply<'a> {
    /// The reply at the start of `input`, if all of it is there.
    #[inline(always)]
    fn at(input: &'a [u8]) -> Result<Option<Reply<'a>>, MalformedReply> {
        let Some((head, used)) = resp::parse_token(input)? else { return Ok(None) };
        let length = if head.children() == 0 { Some(used) } else { resp::reply_length(input)? };
        Ok(length.map(|length| Reply { head, bytes: &input[..length] }))
    }

    fn elements(&self) -> impl Iterator<Item = Reply<'a>> {
        let header = resp::parse_token(self.bytes).ok().flatten().map_or(0, |(_, used)| used);
        let mut rest = &self.bytes[header..];
        std::iter::from_fn(move || {
            let element = Reply::at(rest).ok()??;
            rest = &rest[element.bytes.len()..];
            Some(element)
        })
    }

    /// The value of `key`, in a map that RESP 2 has flattened.
    fn field(&self, key: &[u8]) -> Option<Reply<'a>> {
        let mut elements = self.elements();
        let mut entries = std::iter::from_fn(|| Some((elements.next()?.head, elements.next()?)));
        entries.find(|(name, _)| *name == Token::Bulk(key)).map(|(_, value)| value)
    }

    fn has(&self, key: &[u8], value: Token) -> bool {
        self.field(key).is_some_and(|field| field.head == value)
    }
}

impl Workload {
    /// Judges the reply to `request` at the start of `input`, and returns its length. `None` means
    /// that it is incomplete, and nothing is counted.
    #[inline]
    pub fn judge(
        &self,
        request: &Request,
        input: &[u8],
        verdicts: &mut Verdicts,
    ) -> Result<Option<usize>, MalformedReply> {
        let Some(reply) = Reply::at(input)? else { return Ok(None) };
        match request.command {
            Command::Mimplements if reply.head == Token::Array(self.batch) => {
                for (pair, element) in self.pairs_of(request).zip(reply.elements()) {
                    match element.head == Token::Integer(pair.implements.into()) {
                        true => verdicts.answers += 1,
                        false => self.record_fault(request, pair, &element, verdicts),
                    }
                }
            }
            _ => match self.answers_if_right(request, &reply) {
                Some(answers) => verdicts.answers += answers,
                None => self.record_fault(request, request.first, &reply, verdicts),
            },
        }
        Ok(Some(reply.bytes.len()))
    }

    #[inline]
    fn answers_if_right(&self, request: &Request, reply: &Reply<'_>) -> Option<u64> {
        let Pair { interface, implements, .. } = request.first;
        let bit = Token::Integer(implements.into());
        let right = match (request.command, reply.head) {
            (Command::Implements, head) => head == bit,
            (Command::Itab, Token::Null) => !implements,
            (Command::Itab, Token::Array(_)) => {
                let names = self.catalog.interfaces[interface as usize].methods.iter();
                let expected = names.map(|name| Token::Bulk(name.as_bytes()));
                implements && reply.elements().map(|element| element.head).eq(expected)
            }
            (Command::Assert, Token::Status(b"OK")) => implements,
            (Command::Assert, Token::Error(text)) => {
                !implements && text.starts_with(FAILED_ASSERTION)
            }
            (Command::Check, Token::Array(_)) => self.is_right_check(request.first, reply),
            (Command::Implementers, Token::Array(_)) => {
                self.listing_fault(interface, reply).is_none()
            }
            (Command::Switch, Token::Integer(chosen)) => {
                let case = self.matching_case(request);
                let tried = case.map_or(self.batch, |index| index + 1) as u64;
                return (chosen == case.map_or(-1, |index| index as i64)).then_some(tried);
            }
            _ => false,
        };
        right.then_some(1)
    }

    /// It is about this pair, has the right verdict, and gives a reason exactly when that is no.
    fn is_right_check(&self, pair: Pair, reply: &Reply<'_>) -> bool {
        let interface = &self.catalog.interfaces[pair.interface as usize].name;
        reply.has(b"type", Token::Bulk(self.catalog.types[pair.ty as usize].as_bytes()))
            && reply.has(b"interface", Token::Bulk(interface.as_bytes()))
            && reply.has(b"implements", Token::Integer(pair.implements.into()))
            && reply
                .field(b"problems")
                .is_some_and(|it| (it.head.children() == 0) == pair.implements)
    }

    /// What is wrong with a reply to `IMPLEMENTERS`. Of the catalog's types it must list each `T`
    /// that implements, or else `*T` if that does, once, and no other.
    fn listing_fault(&self, interface: u32, reply: &Reply<'_>) -> Option<String> {
        let Some(items) = reply.field(b"items") else { return Some("a map with items".into()) };
        let index = |row: Reply| match row.field(b"type")?.head {
            Token::Bulk(name) => self.type_index.get(name).copied(),
            _ => None,
        };
        let mut listed = Vec::from_iter(items.elements().filter_map(index));
        listed.sort_unstable();
        let mut expected = self.catalog.interfaces[interface as usize].implementers.clone();
        expected.dedup_by_key(|ty| *ty / 2);
        let same = listed.iter().zip(&expected).take_while(|(a, b)| a == b).count();
        let name = |ty: &u32| quote(self.catalog.types[*ty as usize].as_bytes());
        match (listed.get(same), expected.get(same)) {
            (extra, Some(missing)) if extra.is_none_or(|extra| missing < extra) => {
                Some(format!("a row for {}", name(missing)))
            }
            (extra, _) => extra.map(|extra| format!("one row fewer for {}", name(extra))),
        }
    }

    fn matching_case(&self, request: &Request) -> Option<usize> {
        self.pairs_of(request).position(|pair| pair.implements)
    }

    #[cold]
    fn record_fault(
        &self,
        request: &Request,
        pair: Pair,
        reply: &Reply<'_>,
        verdicts: &mut Verdicts,
    ) {
        let (is_error, is_unknown) = match reply.head {
            Token::Error(text) => (!text.starts_with(b"PANIC "), text.starts_with(b"UNKNOWN ")),
            _ => (false, reply.has(b"implements", Token::Null)),
        };
        let (count, example) = if is_unknown && self.catalog.incomplete && !pair.implements {
            return verdicts.unknown += 1;
        } else if is_error {
            (&mut verdicts.errors, &mut verdicts.first_error)
        } else {
            verdicts.answers += 1;
            (&mut verdicts.wrong_answers, &mut verdicts.first_wrong_answer)
        };
        *count += 1;
        example.get_or_insert_with(|| self.describe(request, pair, reply));
    }

    fn describe(&self, request: &Request, pair: Pair, reply: &Reply<'_>) -> String {
        let command = request.command.words().join(" ");
        let ty = quote(self.catalog.types[pair.ty as usize].as_bytes());
        let asked = if request.command.takes_type() { format!("{command} {ty}") } else { command };
        let interface = &self.catalog.interfaces[pair.interface as usize];
        let expected = match (request.command, pair.implements) {
            (Command::Switch, _) => match self.matching_case(request) {
                Some(case) => format!("case {case} of those that start so"),
                None => "no case of those that start so".into(),
            },
            (Command::Implementers, _) => {
                self.listing_fault(pair.interface, reply).unwrap_or_default()
            }
            (Command::Itab, true) => quote(interface.methods.join(" ").as_bytes()),
            (_, true) => "yes".into(),
            (_, false) => "no".into(),
        };
        let (interface, reply) = (quote(interface.name.as_bytes()), quote(reply.bytes));
        format!("{asked} {interface}: expected {expected}, got {reply}")
    }
}
