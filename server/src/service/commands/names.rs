//! From a request's bytes to a type.

use itab_core::source::has_computed_length;
use itab_core::types::TypeId;

use super::WorkClass;
use super::batch::RequestBatch;
use super::error::CommandError;
use crate::service::counters::Count;

const MAX_PLAIN_NAME: usize = 256;

/// A short expression can have a huge name, which any error about it has to write out.
const MAX_INLINE_PARTS: usize = 256;

impl RequestBatch<'_> {
    /// A spelling seen before costs one probe, with no lock and no parsing.
    #[inline(always)]
    pub(super) fn resolve(&mut self, spelling: &[u8]) -> Result<TypeId, CommandError> {
        match self.generation.names.get(spelling) {
            Some(&ty) => Ok(ty),
            None => self.resolve_new(spelling),
        }
    }

    #[cold]
    fn resolve_new(&mut self, spelling: &[u8]) -> Result<TypeId, CommandError> {
        let generation = &**self.generation;
        if let Some(&ty) = generation.computed_arrays.get(spelling) {
            return Ok(ty);
        }
        self.worked = true;
        if let Some(refusal) = generation.refusals.get(spelling) {
            return Err(CommandError::reply(String::from_utf8_lossy(refusal)));
        }
        if !is_plain(spelling) {
            self.require(WorkClass::Short)?;
        }
        if let Some(&ty) = generation.large_types.get(spelling) {
            return self.require(WorkClass::Short).map(|()| ty);
        }
        let text = str::from_utf8(spelling)
            .map_err(|_| CommandError::reply("ERR a type must be UTF-8"))?;
        // A save that keeps the table, and these memos, may still change a local type.
        let outlasts_saves = !text.contains('@');
        let error = match generation.snapshot.resolve(text) {
            Ok(ty) => {
                let is_large = generation.snapshot.universe().part_count(ty) > MAX_INLINE_PARTS;
                if is_large {
                    self.require(WorkClass::Short)?;
                }
                if self.class != WorkClass::Inline {
                    // Whoever first uses an expression pays for all that is costly about it.
                    generation.snapshot.universe().method_set(ty);
                    let _ = generation.snapshot.universe().requirements(ty);
                }
                let memo = if is_large {
                    &generation.large_types
                } else if !is_plain(spelling) && has_computed_length(text) {
                    &generation.computed_arrays
                } else {
                    &generation.names
                };
                if outlasts_saves {
                    memo.insert(spelling, ty, 0);
                }
                self.counters.add(Count::NamesParsed, 1);
                return Ok(ty);
            }
            Err(error) => error,
        };
        self.require(WorkClass::Short)?;
        let suggested =
            self.state.if_suggesting(|| generation.snapshot.with_suggestions(error.clone()));
        let Some(suggested) = suggested else { return Err(error.into()) };
        let error = CommandError::from(suggested);
        if outlasts_saves && let CommandError::Reply(text) = &error {
            generation.refusals.offer(spelling, text.as_bytes());
        }
        Err(error)
    }
}

/// Whether it is a declared type or a pointer to one, which is cheap whatever the client sends.
fn is_plain(spelling: &[u8]) -> bool {
    let name = spelling.strip_prefix(b"*").unwrap_or(spelling);
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"./_-~\"".contains(byte);
    name.len() <= MAX_PLAIN_NAME && name.iter().all(in_name)
}
