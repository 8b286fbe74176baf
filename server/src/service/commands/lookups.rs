//! The commands that go through the table: `IMPLEMENTS`, `MIMPLEMENTS` and `ITAB`.

use itab_core::itab::{Counts, NoItab, Reader, Verdict};
use itab_core::types::{NotInterface, TypeId};
use itab_core::workspace::Snapshot;
use smallvec::SmallVec;

use super::WorkClass;
use super::batch::RequestBatch;
use super::error::CommandError;
use crate::resp::{ReplyWriter, Request, ShortRequest};
use crate::service::counters::Count;
use crate::service::generation::Generation;

/// How many pipelined lookups are held back to be probed together.
const BATCH: usize = 64;

impl RequestBatch<'_> {
    #[inline(always)]
    pub(super) fn implements(&mut self, request: &Request) -> Result<(), CommandError> {
        let (ty, interface) = (request.argument(1), request.argument(2));
        match self.resolve(ty).and_then(|ty| Ok((ty, self.resolve(interface)?))) {
            Ok(pair) => self.look_up(pair),
            Err(error) => self.look_up_elsewhere(error, [ty, interface])?,
        }
        Ok(())
    }

    /// Takes a run of `IMPLEMENTS` requests with known names from the start of `input`, and
    /// returns what follows it.
    #[inline]
    pub(super) fn implements_run<'i>(&mut self, input: &'i [u8]) -> &'i [u8] {
        let (names, before, mut rest) = (&self.generation.names, self.pairs.len(), input);
        while self.pairs.len() < BATCH
            && let Some(ShortRequest { operands: [ty, interface], rest: after }) =
                ShortRequest::at(rest)
            && let (Some(&ty), Some(&interface)) = (names.get(ty), names.get(interface))
        {
            self.pairs.push((ty, interface));
            rest = after;
        }
        self.commands += (self.pairs.len() - before) as u64;
        if self.pairs.len() >= BATCH {
            self.answer_pairs();
        }
        rest
    }

    /// Answers for a pair that did not resolve, if that is only because it needs another build.
    #[cold]
    fn look_up_elsewhere(
        &mut self,
        error: CommandError,
        pair: [&[u8]; 2],
    ) -> Result<(), CommandError> {
        let CommandError::OtherBuild = error else { return Err(error) };
        let texts = self.for_other_build(pair)?;
        let verdict = self.generation.snapshot.implements(texts[0], texts[1])?;
        self.reply().bit(verdict);
        Ok(())
    }

    #[inline(always)]
    fn look_up(&mut self, pair: (TypeId, TypeId)) {
        self.pairs.push(pair);
        if self.pairs.len() >= BATCH {
            self.answer_pairs();
        }
    }

    pub(super) fn mimplements(&mut self, request: &Request) -> Result<(), CommandError> {
        self.require(WorkClass::for_size(request.len(), request.wire_length()))?;
        self.answer_pairs();
        let known = match self.resolve(request.argument(1)) {
            Err(CommandError::OtherBuild) => None,
            resolved => Some(resolved?),
        };
        let Some(ty) = known.filter(|_| self.class == WorkClass::Inline) else {
            self.require(WorkClass::Short)?;
            return self.mimplements_one_by_one(known, request);
        };
        self.pair_with_known_names(ty, request);
        for spelling in request.arguments(2 + self.pairs.len()) {
            let Ok(interface) = self.resolve(spelling) else {
                self.pairs.clear();
                return Err(CommandError::TooSlow(WorkClass::Short));
            };
            self.pairs.push((ty, interface));
        }
        ReplyWriter::new(self.output, self.protocol).array(self.pairs.len());
        Ok(())
    }

    /// Holds back a pair for each interface, up to the first whose spelling is new.
    fn pair_with_known_names(&mut self, ty: TypeId, request: &Request) {
        let mut all_known = true;
        while all_known && 2 + self.pairs.len() < request.len() {
            let spellings = request.arguments(2 + self.pairs.len());
            self.generation.names.get_run(spellings, |found| match found {
                Some(&interface) if all_known => self.pairs.push((ty, interface)),
                _ => all_known = false,
            });
        }
    }

    /// Copes with errors among the elements, and with expressions that together fill the memory.
    fn mimplements_one_by_one(
        &mut self,
        mut known: Option<TypeId>,
        request: &Request,
    ) -> Result<(), CommandError> {
        let start = self.output.len();
        self.reply().array(request.len() - 2);
        for spelling in request.arguments(2) {
            if self.is_cancelled() {
                self.take_back(start);
                return Err(CommandError::Cancelled);
            }
            let ty = known.map_or_else(|| self.resolve(request.argument(1)), Ok);
            known = ty.as_ref().ok().copied();
            match ty.and_then(|ty| Ok((ty, self.resolve(spelling)?))) {
                Ok(pair) => self.look_up(pair),
                Err(error) => {
                    let answered = self.look_up_elsewhere(error, [request.argument(1), spelling]);
                    answered.unwrap_or_else(|error| self.reply_error(error));
                }
            }
            if self.worked && self.make_room() {
                known = None;
            }
            self.limit_reply(start)?;
        }
        Ok(())
    }

    /// Writes the error of a command that is on the class of thread that it needs.
    pub(super) fn reply_error(&mut self, error: CommandError) {
        match error {
            CommandError::Reply(text) => self.reply().error(text),
            CommandError::TooSlow(_) | CommandError::Cancelled | CommandError::OtherBuild => {
                self.reply().error("ERR internal error: misplaced work")
            }
        }
    }

    /// Writes the replies to the lookups that were held back.
    #[inline]
    pub(super) fn answer_pairs(&mut self) {
        if !self.pairs.is_empty() {
            self.answer_batch();
        }
    }

    fn answer_batch(&mut self) {
        let generation = &**self.generation;
        let mut reply = ReplyWriter::new(self.output, self.protocol);
        let mut pairs = self.pairs.iter();
        let counts = self.reader.with(generation.snapshot.universe(), |reader| {
            reader.implements_batch(self.pairs, |answer| match (answer, pairs.next()) {
                (Ok(verdict @ (Verdict::Yes | Verdict::No)), _) => {
                    reply.bit(verdict == Verdict::Yes)
                }
                (answer, Some(&pair)) => explain(generation, pair, answer, &mut reply),
                (_, None) => {}
            });
            reader.take_counts()
        });
        self.pairs.clear();
        self.count(counts);
    }

    #[inline]
    fn count(&mut self, counts: Counts) {
        self.counters.add(Count::Hits, counts.hits);
        self.counters.add(Count::Misses, counts.misses);
        self.worked |= counts.misses > 0;
    }

    /// Runs `answer` in the first build that has all of `spellings`, with its table, the type of
    /// each and the writer of the next reply. `None` stands for `nil`.
    pub(super) fn with_types<'s, T>(
        &mut self,
        spellings: impl Iterator<Item = Option<&'s [u8]>> + Clone,
        answer: impl FnOnce(
            &Snapshot,
            &mut Reader,
            &[Option<TypeId>],
            &mut ReplyWriter,
        ) -> Result<T, CommandError>,
    ) -> Result<T, CommandError> {
        let resolved = spellings.clone().map(|it| it.map(|it| self.resolve(it)).transpose());
        let types = match resolved.collect::<Result<SmallVec<[_; 8]>, _>>() {
            Err(CommandError::OtherBuild) => {
                let texts = self.for_other_build(spellings.clone().flatten())?;
                let (build, types) = self.generation.snapshot.resolve_together(&texts)?;
                let mut types = types.into_iter();
                let types = Vec::from_iter(spellings.map(|it| it.and_then(|_| types.next())));
                return answer(&build, &mut build.universe().reader(), &types, &mut self.reply());
            }
            resolved => resolved?,
        };
        self.answer_pairs();
        let snapshot = &self.generation.snapshot;
        let mut reply = ReplyWriter::new(self.output, self.protocol);
        let (outcome, counts) = self.reader.with(snapshot.universe(), |reader| {
            (answer(snapshot, reader, &types, &mut reply), reader.take_counts())
        });
        self.count(counts);
        outcome
    }

    pub(super) fn itab(&mut self, request: &Request) -> Result<(), CommandError> {
        let spellings = [1, 2].map(|at| Some(request.argument(at)));
        self.with_types(spellings.into_iter(), |snapshot, reader, types, reply| {
            let &[Some(ty), Some(interface)] = types else { unreachable!("neither is nil") };
            match reader.getitab(ty, interface) {
                Ok(itab) => {
                    reply.array(itab.methods().count());
                    for selection in itab.methods() {
                        reply.bulk(snapshot.universe().name_text(selection.method.name).as_bytes());
                    }
                }
                Err(NoItab::Missing(_) | NoItab::NotInTypeSet) => reply.null(),
                Err(NoItab::Unknown(_)) => return Err(snapshot.unknown(ty, interface).into()),
                Err(NoItab::NotInterface(_)) => {
                    return Err(snapshot.not_interface(ty, interface).into());
                }
            }
            Ok(())
        })
    }
}

#[cold]
fn explain(
    Generation { snapshot, .. }: &Generation,
    (ty, interface): (TypeId, TypeId),
    answer: Result<Verdict, NotInterface>,
    reply: &mut ReplyWriter,
) {
    let error = match answer {
        Ok(_) => snapshot.unknown(ty, interface),
        Err(_) => snapshot.not_interface(ty, interface),
    };
    reply.error(crate::wire::error_reply(&error));
}
