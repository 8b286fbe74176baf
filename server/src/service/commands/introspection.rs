//! `COMMAND`, from which clients learn the commands and give hints for them.

use super::argument::Argument;
use super::batch::RequestBatch;
use super::command::{Command, Excerpt, Spec, spells};
use super::error::CommandError;
use crate::resp::{ReplyWriter, Request};

pub(super) fn command(batch: &mut RequestBatch, request: &Request) -> Result<(), CommandError> {
    batch.worked = true;
    let chosen: Vec<_> = match request.len() {
        ..=2 => Spec::all().map(Some).collect(),
        _ => request.arguments(2).map(Spec::named).collect(),
    };
    let (word, mut reply) = (request.argument(1), batch.reply());
    if request.len() == 1 || spells(word, "info") {
        reply.array(chosen.len());
        for found in chosen {
            match found {
                Some(spec) => write_info(spec, &mut reply),
                None => reply.null(),
            }
        }
    } else if spells(word, "docs") {
        reply.map(chosen.iter().flatten().count());
        chosen.iter().flatten().for_each(|spec| write_docs(spec, &mut reply));
    } else if spells(word, "count") && request.len() == 2 {
        reply.integer(chosen.len() as i64);
    } else if spells(word, "list") && request.len() == 2 {
        reply.array(chosen.len());
        Spec::all().for_each(|spec| reply.bulk(spec.name.as_bytes()));
    } else {
        let word = Excerpt(word);
        return Err(CommandError::reply(format_args!(
            "ERR unknown subcommand or wrong number of arguments for '{word}'"
        )));
    }
    Ok(())
}

/// Redis's ten fields. No command has keys, categories, tips or subcommands.
fn write_info(spec: &Spec, reply: &mut ReplyWriter) {
    let (fewest, most) = spec.arity;
    reply.array(10);
    reply.bulk(spec.name.as_bytes());
    reply.integer((fewest as i64 + 1) * if fewest == most { 1 } else { -1 });
    reply.array(0);
    (0..3).for_each(|_| reply.integer(0));
    (0..4).for_each(|_| reply.array(0));
}

fn write_docs(spec: &Spec, reply: &mut ReplyWriter) {
    let group = if let Command::Question(..) = spec.command { "question" } else { "service" };
    reply.bulk(spec.name.as_bytes());
    reply.map(3);
    for text in ["summary", spec.summary, "group", group, "arguments"] {
        reply.bulk(text.as_bytes());
    }
    reply.array(spec.arguments.len());
    spec.arguments.iter().for_each(|argument| write_argument(argument, reply));
}

fn write_argument(argument: &Argument, reply: &mut ReplyWriter) {
    let token = argument.token.map(str::to_uppercase);
    let name = argument.value.or(token.as_deref()).unwrap_or_default();
    let kind = if argument.value.is_some() { "string" } else { "pure-token" };
    let flags = [
        ("optional", argument.is_optional),
        ("multiple", argument.repeats),
        ("multiple_token", argument.repeats && token.is_some()),
    ];
    let flags = Vec::from_iter(flags.into_iter().filter_map(|(flag, set)| set.then_some(flag)));
    reply.map(3 + usize::from(token.is_some()));
    let token = token.iter().flat_map(|token| ["token", token]);
    for text in ["name", name, "type", kind].into_iter().chain(token).chain(["flags"]) {
        reply.bulk(text.as_bytes());
    }
    reply.array(flags.len());
    flags.into_iter().for_each(|flag| reply.status(flag));
}
