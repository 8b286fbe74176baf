//! Where answers come from: source read by this process, or a running service.

use std::collections::HashMap;

use itab_core::itab::Verdict;
use itab_core::query::{Check, CheckResult, Env, Query, QueryError, Question, Viewpoint};
use itab_core::source::fs::Disk;
use itab_core::source::names_a_place;
use itab_core::types::TypeId;
use itab_core::workspace::{Needs, Snapshot};
use serde::de::DeserializeOwned;

use super::args::Common;
use super::load;
use super::outcome::Error;
use super::output::{Label, Output};
use crate::client::{Client, ClientError};
use crate::wire::{self, ErrorCode};

/// How many bytes of a batch's requests are sent together. Twice as many must fit in the sockets'
/// buffers, since the service stops reading while its replies wait.
const PIPELINE_BYTES: usize = 32 << 10;
/// About what the protocol adds to each word of a request.
const FRAMING_BYTES: usize = 8;
/// How many unknown names of a batch get suggestions, each of which takes a search.
const SUGGESTED: usize = 20;

/// What became of one pair of a batch, unless the whole batch failed.
pub type Outcome<T> = Result<Result<T, Refusal>, Error>;

pub enum Backend {
    Local(Box<Snapshot>),
    Remote(Client, Viewpoint),
}

/// Why one pair of a batch is neither yes nor no, in words, since a service sends only those.
#[derive(Clone)]
pub struct Refusal {
    /// Whether the question was sound, and only its answer cannot be known.
    pub unknown: bool,
    pub message: String,
}

impl Refusal {
    pub fn label(&self) -> Label {
        if self.unknown { Label::Unknown } else { Label::Error }
    }
}

impl From<QueryError> for Refusal {
    fn from(error: QueryError) -> Refusal {
        Refusal { unknown: ErrorCode::of(&error) == ErrorCode::Unknown, message: error.to_string() }
    }
}

impl Backend {
    pub fn open(common: Common, needs: Needs<'_>, output: &mut Output) -> Result<Backend, Error> {
        if let Some(address) = common.server {
            let (client, served) = Client::connect_and_ask(address, &Env.into())?;
            if let Some(conflict) = served.conflict(&common.source.into(), &Disk) {
                return Err(Error::Setting(conflict));
            }
            let folder = std::env::current_dir().ok();
            let root =
                folder.as_ref().and_then(|it| served.checkout_around(it, &Disk)).map(Into::into);
            return Ok(Backend::Remote(client, Viewpoint { folder, root }));
        }
        let snapshot = load::load(common.source.into(), &needs)?;
        output.prepare_for(&snapshot);
        Ok(Backend::Local(Box::new(snapshot)))
    }

    pub fn answer<Q: Question>(&mut self, query: &Query<Q>) -> Result<Q::Answer, Error> {
        Ok(match self {
            Backend::Local(snapshot) => snapshot.answer(query)?,
            Backend::Remote(client, viewpoint) => {
                client.answer(&Query { viewpoint: viewpoint.clone(), ..query.clone() })?
            }
        })
    }

    /// Yes or no for each (type, interface), without the reasons.
    pub fn verdicts(
        &mut self,
        pairs: &[(&str, &str)],
    ) -> Result<Vec<Result<bool, Refusal>>, Error> {
        let mut verdicts = self.look_up(pairs)?;
        // A lookup does not know the asker's folder, which places and ambiguous names depend on.
        let is_placed =
            |(ty, interface): (&str, &str)| names_a_place(ty) || names_a_place(interface);
        let mut places: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        for (at, &pair) in pairs.iter().enumerate() {
            if verdicts[at].as_ref().is_err_and(|it| !it.unknown) || is_placed(pair) {
                places.entry(pair).or_default().push(at);
            }
        }
        let again = Vec::from_iter(places.keys().copied());
        for (checked, &pair) in self.checks(&again).zip(&again) {
            let verdict = match checked? {
                Ok(CheckResult { implements, cause, .. }) => implements.ok_or_else(|| Refusal {
                    unknown: true,
                    message: cause.map(|it| it.to_string()).unwrap_or_default(),
                }),
                Err(refusal) if is_placed(pair) => Err(refusal),
                Err(_) => continue,
            };
            places[&pair].iter().for_each(|&at| verdicts[at] = verdict.clone());
        }
        Ok(verdicts)
    }

    fn look_up(&mut self, pairs: &[(&str, &str)]) -> Result<Vec<Result<bool, Refusal>>, Error> {
        match self {
            Backend::Local(snapshot) => Ok(local_verdicts(snapshot, pairs)),
            Backend::Remote(client, _) => {
                let requests = pairs.iter().map(|&(ty, interface)| ["IMPLEMENTS", ty, interface]);
                pipeline(client, requests).map(|reply| Ok(reply?.map(|yes: u8| yes == 1))).collect()
            }
        }
    }

    /// The whole answer for each (type, interface), worked out as it is asked for.
    pub fn checks<'a>(
        &'a mut self,
        pairs: &'a [(&str, &str)],
    ) -> Box<dyn Iterator<Item = Outcome<CheckResult>> + 'a> {
        let ask = |&(ty, interface): &(&str, &str)| {
            Query::from(Check { ty: ty.into(), interface: interface.into() })
        };
        match self {
            Backend::Local(snapshot) => {
                let snapshot = &**snapshot;
                let mut refuse = refuser(snapshot);
                let answers = snapshot.answer_each(pairs.iter().map(ask));
                Box::new(answers.map(move |answer| Ok(answer.map_err(&mut refuse))))
            }
            Backend::Remote(client, viewpoint) => {
                let request =
                    move |pair| wire::encode(&Query { viewpoint: viewpoint.clone(), ..ask(pair) });
                Box::new(pipeline(client, pairs.iter().map(request)))
            }
        }
    }
}

/// Explains the errors of one batch, the first few with suggestions.
fn refuser(snapshot: &Snapshot) -> impl FnMut(QueryError) -> Refusal {
    let mut failures = 0;
    move |error| {
        failures += usize::from(matches!(error, QueryError::NoType { .. }));
        Refusal::from(if failures > SUGGESTED { error } else { snapshot.with_suggestions(error) })
    }
}

fn local_verdicts(snapshot: &Snapshot, pairs: &[(&str, &str)]) -> Vec<Result<bool, Refusal>> {
    let mut reader = snapshot.universe().reader();
    let mut names: HashMap<&str, Option<TypeId>> = HashMap::new();
    let (mut refuse, mut refusals) = (refuser(snapshot), HashMap::new());
    let mut resolve = |name| *names.entry(name).or_insert_with(|| snapshot.resolve_for_table(name));
    let verdicts = pairs.iter().map(|&(ty, interface)| {
        let Some((ty, interface)) = resolve(ty).zip(resolve(interface)) else {
            return snapshot.implements(ty, interface).map_err(|error| {
                refusals.entry(error.to_string()).or_insert_with(|| refuse(error)).clone()
            });
        };
        match reader.implements(ty, interface) {
            Ok(Verdict::Unknown) => Err(snapshot.unknown(ty, interface).into()),
            Ok(verdict) => Ok(verdict == Verdict::Yes),
            Err(_) => Err(snapshot.not_interface(ty, interface).into()),
        }
    });
    verdicts.collect()
}

/// The reply to each request, with many on their way at once.
fn pipeline<T: DeserializeOwned, Word: AsRef<[u8]>>(
    client: &mut Client,
    requests: impl Iterator<Item: AsRef<[Word]>>,
) -> impl Iterator<Item = Outcome<T>> {
    let size = |words: &[Word]| -> usize {
        words.iter().map(|it| it.as_ref().len() + FRAMING_BYTES).sum()
    };
    // The service works on the latest group while the replies to the one before are read.
    let (mut requests, mut awaited, mut latest) = (requests.peekable(), 0usize, 0);
    std::iter::from_fn(move || {
        if awaited <= latest {
            let (mut bytes, earlier) = (0, awaited);
            while let Some(request) =
                requests.next_if(|it| awaited == 0 || bytes + size(it.as_ref()) <= PIPELINE_BYTES)
            {
                client.send(request.as_ref());
                (bytes, awaited) = (bytes + size(request.as_ref()), awaited + 1);
            }
            latest = awaited - earlier;
        }
        awaited = awaited.checked_sub(1)?;
        Some(match client.receive_as() {
            Ok(reply) => Ok(Ok(reply)),
            Err(ClientError::Reply { code, message }) => {
                Ok(Err(Refusal { unknown: code == ErrorCode::Unknown.as_str(), message }))
            }
            Err(error) => Err(error.into()),
        })
    })
}
