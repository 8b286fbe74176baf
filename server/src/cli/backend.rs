//! Where answers come from: source read by this process, or a running service.

use std::collections::HashMap;

use itab_core::itab::Verdict;
use itab_core::query::{Analysis, Answer, Ask, ErrorCode, QueryError, Question};
use itab_core::types::TypeId;
use serde_json::from_value;

use super::Error;
use super::args::Common;
use super::load::{self, Needs};
use super::output::Output;
use crate::client::{Client, ClientError};
use crate::question;

/// How many requests of a batch are on their way at once.
const PIPELINE: usize = 1024;
/// How many unknown names of a batch get suggestions, each of which takes a search.
const SUGGESTED: usize = 20;

pub enum Backend {
    Local(Box<Analysis>),
    Remote(Client),
}

/// Why one pair of a batch is neither yes nor no.
#[derive(Clone)]
pub struct Refusal {
    /// Whether the question was sound, and only its answer cannot be known.
    pub unknown: bool,
    pub message: String,
}

impl From<QueryError> for Refusal {
    fn from(error: QueryError) -> Refusal {
        Refusal { unknown: error.code() == ErrorCode::Unknown, message: error.to_string() }
    }
}

impl TryFrom<Error> for Refusal {
    type Error = Error;

    /// Fails on errors that concern more than one question.
    fn try_from(error: Error) -> Result<Refusal, Error> {
        match error {
            Error::Query(error) => Ok(error.into()),
            Error::Client(ClientError::Reply { code, message }) => {
                Ok(Refusal { unknown: code == ErrorCode::Unknown.as_str(), message })
            }
            other => Err(other),
        }
    }
}

impl Backend {
    pub fn open(common: Common, needs: Needs<'_>, output: &mut Output) -> Result<Backend, Error> {
        if let Some(address) = common.server {
            return Ok(Backend::Remote(Client::connect(address)?));
        }
        let analysis = Analysis::from(load::load(common.source.into(), &needs)?);
        output.warn(analysis.warnings());
        Ok(Backend::Local(Box::new(analysis)))
    }

    pub fn answer(&mut self, mut question: Question) -> Result<Answer, Error> {
        let client = match self {
            Backend::Local(analysis) => return Ok(analysis.answer(&question)?),
            Backend::Remote(client) => client,
        };
        question.folder = std::env::current_dir().ok();
        let reply = client.call(&question::encode(&question))?;
        Ok(match question.ask {
            Ask::Check { .. } => Answer::Check(from_value(reply)?),
            Ask::Describe(_) => Answer::Descriptor(from_value(reply)?),
            Ask::Types { .. } => Answer::Types(from_value(reply)?),
            Ask::Implementers(_) | Ask::Interfaces(_) | Ask::Matrix => {
                Answer::Pairs(from_value(reply)?)
            }
            Ask::Near(_) | Ask::Lost { .. } => Answer::Mismatches(from_value(reply)?),
            Ask::Methods(_) => Answer::Methods(from_value(reply)?),
            Ask::Diff(_) => Answer::Changes(from_value(reply)?),
        })
    }

    /// Yes or no for each (type, interface), without the reasons.
    pub fn verdicts(
        &mut self,
        pairs: &[(&str, &str)],
    ) -> Result<Vec<Result<bool, Refusal>>, Error> {
        match self {
            Backend::Local(analysis) => Ok(local_verdicts(analysis, pairs)),
            Backend::Remote(client) => remote_verdicts(client, pairs),
        }
    }
}

fn local_verdicts(analysis: &Analysis, pairs: &[(&str, &str)]) -> Vec<Result<bool, Refusal>> {
    let mut reader = analysis.universe().reader();
    let mut names: HashMap<&str, Result<TypeId, Refusal>> = HashMap::new();
    let mut failures = 0;
    let mut look_up = |name| {
        analysis.resolve(name).map_err(|error| {
            failures += 1;
            Refusal::from(if failures > SUGGESTED {
                error
            } else {
                analysis.with_suggestions(error)
            })
        })
    };
    let mut resolve = |name| names.entry(name).or_insert_with(|| look_up(name)).clone();
    let verdicts = pairs.iter().map(|&(ty, interface)| {
        let (ty, interface) = (resolve(ty)?, resolve(interface)?);
        match reader.implements(ty, interface) {
            Ok(Verdict::Unknown) => Err(analysis.unknown(ty, interface).into()),
            Ok(verdict) => Ok(verdict == Verdict::Yes),
            Err(_) => Err(analysis.not_interface(ty, interface).into()),
        }
    });
    verdicts.collect()
}

fn remote_verdicts(
    client: &mut Client,
    pairs: &[(&str, &str)],
) -> Result<Vec<Result<bool, Refusal>>, Error> {
    let mut verdicts = Vec::with_capacity(pairs.len());
    for chunk in pairs.chunks(PIPELINE) {
        chunk.iter().for_each(|&(ty, interface)| client.send(&["IMPLEMENTS", ty, interface]));
        for _ in chunk {
            verdicts.push(match client.receive() {
                Ok(reply) => Ok(from_value::<u8>(reply)? == 1),
                Err(error) => Err(Error::from(error).try_into()?),
            });
        }
    }
    Ok(verdicts)
}
