//! `COMMAND`, from which clients learn the commands and give hints for them.

use std::sync::LazyLock;

use itab_core::query::{Field, Query, Question};

use super::batch::RequestBatch;
use super::command::{ANY, COMMANDS, Excerpt, Spec, spells};
use super::error::CommandError;
use crate::resp::{ReplyWriter, Request};

struct Description {
    name: &'static str,
    group: &'static str,
    summary: &'static str,
    arity: (usize, usize),
    /// As in [`Spec::usage`].
    usage: Vec<String>,
}

static DESCRIPTIONS: LazyLock<Vec<Description>> = LazyLock::new(|| {
    let describe = |&Spec { name, summary, arity, usage, .. }: &Spec| {
        let usage = usage.split_whitespace().map(String::from).collect();
        Description { name, group: "service", summary, arity, usage }
    };
    COMMANDS.iter().map(describe).chain(itab_core::each_question!(describe_question)).collect()
});

fn describe_question<Q: Question>() -> Description {
    let mut blank = Query::<Q>::default();
    let parameters = blank.parameters();
    let usage = parameters.iter().map(|it| match (&it.field, it.name.to_uppercase()) {
        (field, _) if field.is_operand() => it.name.into(),
        (Field::Flag(_), token) => format!("[{token}]"),
        (Field::Patterns(_), token) => format!("[{token}=pattern...]"),
        (_, token) => format!("[{token}=value]"),
    });
    let arity = (parameters.iter().filter(|it| it.field.is_operand()).count(), ANY);
    Description {
        name: Q::NAME,
        group: "question",
        summary: Q::SUMMARY,
        arity,
        usage: usage.collect(),
    }
}

pub(super) fn command(batch: &mut RequestBatch, request: &Request) -> Result<(), CommandError> {
    batch.worked = true;
    let named = |word| DESCRIPTIONS.iter().find(|it| spells(word, it.name));
    let chosen: Vec<_> = match request.len() {
        ..=2 => DESCRIPTIONS.iter().map(Some).collect(),
        _ => request.arguments(2).map(named).collect(),
    };
    let (word, mut reply) = (request.argument(1), batch.reply());
    if request.len() == 1 || spells(word, "info") {
        reply.array(chosen.len());
        for found in chosen {
            match found {
                Some(description) => description.write_info(&mut reply),
                None => reply.null(),
            }
        }
    } else if spells(word, "docs") {
        reply.map(chosen.iter().flatten().count());
        chosen.iter().flatten().for_each(|description| description.write_docs(&mut reply));
    } else if spells(word, "count") && request.len() == 2 {
        reply.integer(DESCRIPTIONS.len() as i64);
    } else if spells(word, "list") && request.len() == 2 {
        reply.array(DESCRIPTIONS.len());
        DESCRIPTIONS.iter().for_each(|it| reply.bulk(it.name.as_bytes()));
    } else {
        let word = Excerpt(word);
        return Err(CommandError::reply(format_args!(
            "ERR unknown subcommand or wrong number of arguments for '{word}'"
        )));
    }
    Ok(())
}

impl Description {
    /// Redis's ten fields. No command has keys, categories, tips or subcommands.
    fn write_info(&self, reply: &mut ReplyWriter) {
        let (fewest, most) = self.arity;
        reply.array(10);
        reply.bulk(self.name.as_bytes());
        reply.integer((fewest as i64 + 1) * if fewest == most { 1 } else { -1 });
        reply.array(0);
        (0..3).for_each(|_| reply.integer(0));
        (0..4).for_each(|_| reply.array(0));
    }

    fn write_docs(&self, reply: &mut ReplyWriter) {
        reply.bulk(self.name.as_bytes());
        reply.map(3);
        for text in ["summary", self.summary, "group", self.group, "arguments"] {
            reply.bulk(text.as_bytes());
        }
        reply.array(self.usage.len());
        self.usage.iter().for_each(|word| write_argument(word, reply));
    }
}

fn write_argument(word: &str, reply: &mut ReplyWriter) {
    let bare = word.trim_matches(['[', ']', '.']);
    let (kind, token, name) = match bare.split_once('=') {
        Some((token, name)) => ("string", Some(token), name),
        None if bare.starts_with(char::is_uppercase) => ("pure-token", Some(bare), bare),
        None => ("string", None, bare),
    };
    let repeats = word.contains("...");
    let flags = [
        ("optional", word.starts_with('[')),
        ("multiple", repeats),
        ("multiple_token", repeats && token.is_some()),
    ];
    let flags = Vec::from_iter(flags.into_iter().filter_map(|(flag, set)| set.then_some(flag)));
    reply.map(3 + usize::from(token.is_some()));
    let token = token.into_iter().flat_map(|token| ["token", token]);
    for text in ["name", name, "type", kind].into_iter().chain(token).chain(["flags"]) {
        reply.bulk(text.as_bytes());
    }
    reply.array(flags.len());
    flags.into_iter().for_each(|flag| reply.status(flag));
}
