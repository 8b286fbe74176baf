//! Draws requests, and encodes them.

use clap::ValueEnum;
use foldhash::HashMap;
use itab::resp::{Protocol, ReplyWriter};
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;

use super::keys::Keys;
use super::mix::{Command, Mix};
use super::pairs::{self, Pair};
use crate::Options;
use crate::catalog::Catalog;
use crate::failure::Failure;
use crate::random::Random;

/// All that it takes to write a request, and later to judge its reply.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub(super) command: Command,
    pub(super) first: Pair,
    /// Where in its type's row the rest of a batch starts.
    offset: u32,
}

impl Request {
    /// Far more bytes than its reply can have. A listing may be as long as the service allows.
    pub fn longest_reply(&self) -> usize {
        if self.command == Command::Implementers { 256 << 20 } else { 4 << 20 }
    }
}

/// The pairs and commands of a run. Threads share it, and each draws from its own [`Stream`].
pub struct Workload {
    pub catalog: Catalog,
    /// The index of each type by its name, if there are listings to judge.
    pub(super) type_index: HashMap<Box<[u8]>, u32>,
    keys: Keys,
    zipf: Option<Zipf<f64>>,
    mix: Mix,
    pub(super) batch: usize,
    pairs: Vec<Pair>,
    /// The pairs of each type, if there are batches to fill.
    rows: Vec<Vec<Pair>>,
    heads: EncodedParts,
    types: EncodedParts,
    interfaces: EncodedParts,
    random: Random,
}

impl Workload {
    pub fn new(catalog: Catalog, options: &Options) -> Result<Workload, Failure> {
        let mut random = Random::seed_from_u64(options.seed);
        let pairs =
            pairs::choose(&catalog, options.pair_counts(), &mut random).map_err(Failure::Usage)?;
        let zipf = Zipf::new(pairs.len() as f64, options.skew())
            .map_err(|error| Failure::Usage(format!("--skew: {error}")))?;
        let batch = options.batch();
        let mut rows = vec![Vec::new(); catalog.types.len()];
        if batch > 1 {
            pairs.iter().for_each(|&pair| rows[pair.ty as usize].push(pair));
        }
        let heads = EncodedParts::new(Command::value_variants(), |out, command| {
            let interfaces = if command.is_batch() { batch } else { 1 };
            out.array(command.words().len() + usize::from(command.takes_type()) + interfaces);
            command.words().iter().for_each(|word| out.bulk(word.as_bytes()));
        });
        let listed =
            if options.mix().has(Command::Implementers) { &catalog.types[..] } else { &[] };
        Ok(Workload {
            type_index: listed.iter().map(|name| name.as_bytes().into()).zip(0..).collect(),
            keys: options.keys,
            zipf: (options.keys == Keys::Zipf).then_some(zipf),
            mix: options.mix(),
            types: EncodedParts::new(&catalog.types, |out, name| out.bulk(name.as_bytes())),
            interfaces: EncodedParts::new(&catalog.interfaces, |out, it| {
                out.bulk(it.name.as_bytes())
            }),
            catalog,
            batch,
            pairs,
            rows,
            heads,
            random,
        })
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    pub fn positive_share(&self) -> f64 {
        self.pairs.iter().filter(|pair| pair.implements).count() as f64 / self.pairs.len() as f64
    }

    /// The requests of thread `index` out of `threads`.
    pub fn stream(&self, index: usize, threads: usize) -> Stream<'_> {
        let seed = self.random.clone().random::<u64>().wrapping_add(index as u64);
        Stream { workload: self, random: Random::seed_from_u64(seed), next: index, step: threads }
    }

    #[inline]
    pub fn encode(&self, request: &Request, out: &mut Vec<u8>) {
        out.extend_from_slice(self.heads.get(request.command as u32));
        if request.command.takes_type() {
            out.extend_from_slice(self.types.get(request.first.ty));
        }
        for pair in self.pairs_of(request) {
            out.extend_from_slice(self.interfaces.get(pair.interface));
        }
    }

    /// A batch goes round its type's row, so it repeats pairs if the row is shorter than it.
    #[inline]
    pub(super) fn pairs_of(&self, request: &Request) -> impl Iterator<Item = Pair> {
        let (rest, row) = match request.command.is_batch() {
            true => (self.batch - 1, &self.rows[request.first.ty as usize][..]),
            false => (0, &[][..]),
        };
        let others = row[request.offset as usize..].iter().chain(row.iter().cycle());
        std::iter::once(request.first).chain(others.take(rest).copied())
    }
}

/// One thread's requests.
pub struct Stream<'w> {
    workload: &'w Workload,
    random: Random,
    next: usize,
    step: usize,
}

impl Stream<'_> {
    /// How many requests are left, if there is an end.
    pub fn remaining(&self) -> Option<usize> {
        let left = self.workload.pairs.len().saturating_sub(self.next).div_ceil(self.step);
        self.workload.keys.asks_each_pair_once().then_some(left)
    }
}

impl Iterator for Stream<'_> {
    type Item = Request;

    #[inline]
    fn next(&mut self) -> Option<Request> {
        let Workload { keys, zipf, mix, batch, pairs, rows, .. } = self.workload;
        let index = match zipf {
            Some(zipf) => (self.random.sample(zipf) as usize).clamp(1, pairs.len()) - 1,
            None if keys.asks_each_pair_once() => {
                self.next += self.step;
                self.next - self.step
            }
            None => self.random.random_range(0..pairs.len()),
        };
        let first = *pairs.get(index)?;
        let command = mix.draw(&mut self.random);
        let offset = match command.is_batch() && *batch > 1 {
            true => self.random.random_range(0..rows[first.ty as usize].len() as u32),
            false => 0,
        };
        Some(Request { command, first, offset })
    }
}

/// Parts of requests, encoded once and kept side by side.
struct EncodedParts {
    bytes: Vec<u8>,
    bounds: Vec<usize>,
}

impl EncodedParts {
    fn new<T>(items: &[T], encode: impl Fn(&mut ReplyWriter<'_>, &T)) -> EncodedParts {
        let mut parts = EncodedParts { bytes: Vec::new(), bounds: vec![0] };
        for item in items {
            encode(&mut ReplyWriter::new(&mut parts.bytes, Protocol::Resp2), item);
            parts.bounds.push(parts.bytes.len());
        }
        parts
    }

    #[inline]
    fn get(&self, index: u32) -> &[u8] {
        &self.bytes[self.bounds[index as usize]..self.bounds[index as usize + 1]]
    }
}
